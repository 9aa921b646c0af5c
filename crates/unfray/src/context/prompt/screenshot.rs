//! A screenshot, scaled for a model.

use base64::prelude::{BASE64_STANDARD, Engine};

/// An image of what the user sees, no larger than a model needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Screenshot {
    /// The encoded image.
    pub bytes: Vec<u8>,
    /// `image/png`, `image/jpeg` or `image/webp`.
    pub media_type: &'static str,
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
}

impl Screenshot {
    /// The image as a `data:` URL.
    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, BASE64_STANDARD.encode(&self.bytes))
    }

    /// What the image costs in a prompt: the most that the usual models of OpenAI, Anthropic and
    /// Gemini 2 count for it, so that a budget holds with each.
    pub fn tokens(&self) -> usize {
        let tiles = |side: u32| self.width.div_ceil(side) * self.height.div_ceil(side);
        let openai = 85 + 170 * tiles(512);
        let anthropic = tiles(28).max((self.width * self.height).div_ceil(750));
        let gemini = 258 * tiles(768);
        openai.max(anthropic).max(gemini) as usize
    }
}

#[cfg(feature = "images")]
mod decode {
    use std::io::Cursor;

    use image::metadata::Orientation;
    use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

    use super::{BASE64_STANDARD, Engine, Screenshot};
    use crate::context::invalid;
    use crate::{Error, ErrorKind, Result};

    /// The most pixels that are decoded: twice an 8K screen.
    const MAX_PIXELS: u64 = 1 << 26;

    impl Screenshot {
        /// The usual limit on the longer side, in pixels.
        pub const LARGE: u32 = 1024;
        /// The limit that saves tokens.
        pub const SMALL: u32 = 512;

        /// Reads a PNG, JPEG or WebP image, given as its bytes or as a `data:` URL, and scales it
        /// down to fit `size` pixels: [`LARGE`](Self::LARGE) or [`SMALL`](Self::SMALL).
        ///
        /// # Errors
        ///
        /// `Invalid` for a damaged image or another size, and `Limit` past 64 megapixels.
        pub fn new(image: &[u8], size: u32) -> Result<Self> {
            if ![Self::LARGE, Self::SMALL].contains(&size) {
                return Err(invalid(format!("a screenshot's size is 1024 or 512, not {size}")));
            }
            let bytes = without_url(image)?;
            let format = image::guess_format(&bytes).ok().filter(ImageFormat::reading_enabled);
            let format = format.ok_or_else(|| {
                invalid("the screenshot is no PNG, JPEG or WebP image, nor a data URL of one")
            })?;
            let mut decoder = ImageReader::with_format(Cursor::new(&bytes), format)
                .into_decoder()
                .map_err(damaged)?;
            let (width, height) = decoder.dimensions();
            if u64::from(width) * u64::from(height) > MAX_PIXELS {
                let message = format!(
                    "the screenshot is {width} by {height} pixels, which is over the limit of 64 megapixels"
                );
                return Err(Error::new(ErrorKind::Limit, message));
            }
            let orientation = decoder.orientation().map_err(damaged)?;
            let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
            if width.max(height) > size {
                image = image.thumbnail(size, size);
            } else if orientation == Orientation::NoTransforms {
                return Ok(Self { bytes, media_type: format.to_mime_type(), width, height });
            }
            image.apply_orientation(orientation);
            let format = if format == ImageFormat::Jpeg { format } else { ImageFormat::Png };
            let mut bytes = Vec::new();
            image.write_to(Cursor::new(&mut bytes), format).map_err(damaged)?;
            Ok(Self {
                bytes,
                media_type: format.to_mime_type(),
                width: image.width(),
                height: image.height(),
            })
        }
    }

    fn without_url(image: &[u8]) -> Result<Vec<u8>> {
        let text = image.strip_prefix("\u{feff}".as_bytes()).unwrap_or(image).trim_ascii_start();
        let Some(url) = text.strip_prefix(b"data:") else { return Ok(image.into()) };
        let data = url.splitn(2, |&byte| byte == b',').nth(1).unwrap_or_default();
        let data: Vec<u8> =
            data.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        BASE64_STANDARD
            .decode(data)
            .map_err(|error| invalid(format!("the screenshot's data URL is not base64: {error}")))
    }

    fn damaged(error: ImageError) -> Error {
        let kind = if matches!(error, ImageError::Limits(_)) {
            ErrorKind::Limit
        } else {
            ErrorKind::Invalid
        };
        Error::new(kind, format!("the screenshot cannot be read: {error}"))
    }
}

impl serde::Serialize for Screenshot {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (width, height) = (self.width, self.height);
        serde_json::json!({"url": self.data_url(), "width": width, "height": height, "tokens": self.tokens()})
            .serialize(serializer)
    }
}
