//! What the markdown-it plugin asks of the core.

use unfray::transcript::{self, Layout, Target};
use wasm_bindgen::prelude::*;

use crate::{errors, limits};

/// The layout as JSON with its long strings left empty, and then each of those after a NUL, in
/// the order that layout.ts reads them. Escaping and parsing them would double the time.
/// `markdown` is UTF-8, since a `&str` would be copied in a character at a time.
#[wasm_bindgen]
pub fn layout(markdown: &[u8], limits: &str) -> Result<String, JsValue> {
    let markdown = str::from_utf8(markdown).map_err(errors::misuse)?;
    let layout = Layout::new(markdown, &limits::read(limits)?);
    let mut layout = layout.map_err(|error| errors::refusal(&error, ""))?;
    let mut strings = vec![String::new(), std::mem::take(&mut layout.document)];
    for frame in &mut layout.frames {
        let slots = frame.slots.iter_mut().flat_map(|slot| [&mut slot.before, &mut slot.markdown]);
        strings.extend(slots.chain([&mut frame.after]).map(std::mem::take));
    }
    strings[0] = serde_json::to_string(&layout).map_err(errors::misuse)?;
    for string in strings.iter_mut().filter(|string| string.contains('\0')) {
        // As CommonMark asks of any renderer.
        *string = string.replace('\0', "\u{fffd}");
    }
    Ok(strings.join("\0"))
}

#[wasm_bindgen]
pub fn highlight(code: &str, language: &str) -> Option<String> {
    transcript::highlight(code, language)
}

#[wasm_bindgen(js_name = isRefused)]
pub fn is_refused(url: &str) -> bool {
    Target::of(url) == Target::Refused
}

#[wasm_bindgen(js_name = isLocal)]
pub fn is_local(url: &str) -> bool {
    Target::of(url) == Target::Local
}
