//! A conversation, in no provider's form.

use base64::Engine;
use serde_json::Value;

use super::Node;
use crate::{Error, ErrorKind, Result};

/// Who speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The standing instructions.
    System,
    /// The person or program that asks.
    User,
    /// The model.
    Assistant,
}

impl Role {
    /// `system`, `user` or `assistant`.
    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What is said and shown, in order.
    pub parts: Vec<Part>,
}

/// A piece of a [`Message`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Text.
    Text(String),
    /// A picture.
    Image(Image),
    /// A part in the provider's own form, such as a document. It is sent as it is.
    Native(Value),
}

/// A picture for the model to look at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    url: String,
}

impl Message {
    /// A turn that holds `text`.
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, parts: vec![Part::Text(text.into())] }
    }

    /// A system prompt.
    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Role::System, text)
    }

    /// A turn of the user.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    /// An earlier turn of the model.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
    }

    /// Reads a `role` with its `content` or `parts`, as the providers' APIs take them.
    ///
    /// # Errors
    ///
    /// `Invalid` for anything else, such as a tool's call or result.
    pub fn read<'a>(node: &impl Node<'a>) -> Result<Self> {
        let unfit = |why: &str| Error::new(ErrorKind::Invalid, format!("a message {why}"));
        let role = match node.string_at("role").as_deref() {
            Some("system" | "developer") => Role::System,
            Some("user") => Role::User,
            Some("assistant" | "model") => Role::Assistant,
            _ => return Err(unfit("needs the role system, user or assistant")),
        };
        if !node.list_at("tool_calls").is_empty() {
            return Err(unfit("cannot hold tool calls"));
        }
        let content = node.member("content").or_else(|| node.member("parts"));
        let parts: Result<Vec<_>> = match content {
            Some(content) if content.list().next().is_some() => {
                content.list().map(|part| Part::read(&part)).collect()
            }
            content => content
                .and_then(|content| Some(vec![Part::Text(content.string()?.into())]))
                .ok_or_else(|| unfit("needs a string or a list of parts as its content")),
        };
        Ok(Self { role, parts: parts? })
    }

    /// Shows `image` after the earlier images and before the text, where models read it best.
    #[must_use]
    pub fn image(mut self, image: Image) -> Self {
        let at = self.parts.iter().take_while(|part| matches!(part, Part::Image(_))).count();
        self.parts.insert(at, Part::Image(image));
        self
    }

    /// The text parts, with a blank line between them.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    /// The parts as a list in one provider's form.
    pub(super) fn wire_parts(
        &self,
        text: impl Fn(&str) -> Value,
        image: impl Fn(&Image) -> Value,
    ) -> Vec<Value> {
        // Anthropic refuses an empty text beside an image.
        let parts =
            self.parts.iter().filter(|part| !matches!(part, Part::Text(it) if it.is_empty()));
        let parts = parts.map(|part| match part {
            Part::Text(words) => text(words),
            Part::Image(picture) => image(picture),
            Part::Native(part) => part.clone(),
        });
        parts.collect()
    }

    /// A plain string where there is only text, since every compatible server takes that.
    pub(super) fn wire_content(
        &self,
        text: impl Fn(&str) -> Value,
        image: impl Fn(&Image) -> Value,
    ) -> Value {
        if self.parts.iter().all(|part| matches!(part, Part::Text(_))) {
            self.text().into()
        } else {
            self.wire_parts(text, image).into()
        }
    }
}

impl Part {
    /// Text and images are understood, so that they suit every provider, unless that would lose a setting.
    fn read<'a>(part: &impl Node<'a>) -> Result<Self> {
        let image = part.member("image_url");
        let has_setting = part.member("cache_control").is_some()
            || image.iter().chain([part]).any(|node| node.member("detail").is_some());
        let text = part.string().or_else(|| part.string_at("text"));
        let url = image.and_then(|image| image.string().or_else(|| image.string_at("url")));
        match (text, url) {
            (Some(text), _) if !has_setting => Ok(Self::Text(text.into())),
            (_, Some(url)) if !has_setting => Ok(Self::Image(Image::from_url(url))),
            _ => serde_json::from_str(&part.json()).map(Self::Native).map_err(|_| {
                Error::new(ErrorKind::Invalid, "a part of a message must be plain JSON data")
            }),
        }
    }
}

/// The system prompts as one message, for providers that take it apart, and the other turns.
pub(super) fn split_system<'a>(messages: &[&'a Message]) -> (Option<Message>, Vec<&'a Message>) {
    let (system, turns): (Vec<_>, _) =
        messages.iter().copied().partition(|message| message.role == Role::System);
    let parts: Vec<_> = system.into_iter().flat_map(|message| message.parts.clone()).collect();
    ((!parts.is_empty()).then_some(Message { role: Role::System, parts }), turns)
}

impl Image {
    /// A PNG, JPEG, GIF or WebP file.
    ///
    /// # Errors
    ///
    /// `Invalid` if `file` is none of these.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let kind = match file {
            [0x89, b'P', b'N', b'G', ..] => "png",
            [0xff, 0xd8, 0xff, ..] => "jpeg",
            [b'G', b'I', b'F', b'8', ..] => "gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
            _ => {
                let message = "the image is not a PNG, JPEG, GIF or WebP file";
                return Err(Error::new(ErrorKind::Invalid, message));
            }
        };
        let mut url = format!("data:image/{kind};base64,");
        base64::engine::general_purpose::STANDARD.encode_string(file, &mut url);
        Ok(Self { url })
    }

    /// A `data:` URL, or an address that the provider fetches.
    pub fn from_url(url: impl Into<String>) -> Self {
        Self { url: url.into() }
    }

    /// The image as a `data:` URL, or its address.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The media type and the Base64 data, unless the image is elsewhere.
    pub(super) fn inline(&self) -> Option<(&str, &str)> {
        self.url.strip_prefix("data:")?.split_once(";base64,")
    }
}
