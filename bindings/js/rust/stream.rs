//! Streams. A delta costs a few calls with numbers for arguments, and no allocation.

use unfray::{Change, Data, Edit, Place};
use wasm_bindgen::prelude::*;

use crate::extract::{extractor, finish_reason, js_report};
use crate::{errors, inbox, values};

#[wasm_bindgen]
extern "C" {
    /// The `LiveValue` of live.ts. Text goes to it as an address and a length.
    pub type LiveValue;
    #[wasm_bindgen(method)]
    fn reset(this: &LiveValue);
    #[wasm_bindgen(method, js_name = goToIndex)]
    fn go_to_index(this: &LiveValue, depth: usize, index: usize);
    #[wasm_bindgen(method, js_name = goToKey)]
    fn go_to_key(this: &LiveValue, depth: usize, key: *const u8, len: usize);
    #[wasm_bindgen(method)]
    fn set(this: &LiveValue, value: &JsValue);
    #[wasm_bindgen(method, js_name = set)]
    fn set_integer(this: &LiveValue, value: i32);
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &LiveValue, text: *const u8, len: usize);
    #[wasm_bindgen(method)]
    fn open(this: &LiveValue, is_list: bool);
    #[wasm_bindgen(method)]
    fn append(this: &LiveValue, text: *const u8, len: usize);
}

/// The core's stream, and the JavaScript objects that it keeps up to date.
#[wasm_bindgen]
pub struct Stream {
    core: unfray::Stream,
    live: LiveValue,
    #[cfg(feature = "main")]
    events: unfray::provider::Events,
}

#[wasm_bindgen]
impl Stream {
    /// A stream that gives the finished items at the path `items`, if there is one.
    #[wasm_bindgen(constructor)]
    pub fn new(
        flags: u32,
        slot: u32,
        items: Option<String>,
        live: LiveValue,
    ) -> Result<Self, JsValue> {
        let core = extractor(flags, slot).stream();
        let core = items.iter().try_fold(core, |core, path| core.items(path));
        Ok(Self {
            core: core.map_err(errors::misuse)?,
            live,
            #[cfg(feature = "main")]
            events: Default::default(),
        })
    }

    /// Takes the `len` bytes in the inbox, and brings the live value up to date. Gives 0 if nothing
    /// shows, 1 for growth, 2 for a reset and 3 for a refusal: a `Result` would cost an array a call.
    pub fn feed(&mut self, len: usize, is_text: bool) -> u8 {
        let fed = if is_text {
            inbox::with_text(len, |delta| self.core.feed(delta))
        } else {
            inbox::with_bytes(len, |delta| self.core.feed_bytes(delta))
        };
        let code = match fed {
            Ok(Change::None) => return 0,
            Ok(Change::Grew) => 1,
            Ok(Change::Reset) => 2,
            Err(_) => return 3,
        };
        self.core.edits(|edit| self.live.apply(edit));
        code
    }

    /// The error of the delta that was refused, which the core gives again for any other.
    pub fn refusal(&mut self) -> JsValue {
        self.core.feed("").err().map(|error| errors::refusal(&error, self.core.reply())).into()
    }

    /// The next finished item, or its error, or `undefined`.
    #[wasm_bindgen(js_name = nextItem)]
    pub fn next_item(&mut self) -> JsValue {
        match self.core.next_item() {
            Some(Ok((_, item))) => {
                values::build_checked(item.value()).unwrap_or_else(|error| error)
            }
            Some(Err(error)) => errors::refusal(&error, self.core.reply()),
            None => JsValue::UNDEFINED,
        }
    }

    /// The report on the whole reply.
    pub fn finish(&mut self, finish: Option<String>) -> Result<JsValue, JsValue> {
        let finish = finish_reason(finish);
        #[cfg(feature = "main")]
        let finish = self.events.finish(finish).map_err(|error| errors::refusal(&error, ""))?;
        let report = self.core.finish(finish).map(|report| js_report(&report));
        report.map_err(|error| errors::refusal(&error, self.core.reply()))?
    }
}

/// The text in a provider's event, if `json` is one. What it says of the end is kept for `finish`.
#[cfg(feature = "main")]
#[wasm_bindgen(js_name = readEvent)]
pub fn read_event(stream: &mut Stream, json: &str) -> Option<String> {
    let body = unfray::provider::Body::parse(json).ok()?;
    stream.events.read(&body.value()).map(Into::into)
}

impl LiveValue {
    pub(crate) fn apply(&self, edit: Edit<'_>) {
        let (depth, place, value) = match edit {
            Edit::Reset => return self.reset(),
            Edit::Append(text) => return self.append(text.as_ptr(), text.len()),
            Edit::Set { depth, place, value } => (depth, place, value),
        };
        match place {
            Place::Root => self.reset(),
            Place::Key(key) => self.go_to_key(depth, key.as_ptr(), key.len()),
            Place::Index(index) => self.go_to_index(depth, index),
        }
        match value.data() {
            Data::Null => self.set(&JsValue::NULL),
            Data::Bool(flag) => self.set(&JsValue::from_bool(flag)),
            Data::Integer(text)
                if text != "-0"
                    && let Ok(small) = text.parse() =>
            {
                self.set_integer(small);
            }
            Data::String(text) => self.set_text(text.as_ptr(), text.len()),
            Data::Array(_) if value.is_empty() => self.open(true),
            Data::Object(_) if value.is_empty() => self.open(false),
            _ => self.set(&values::build(value)),
        }
    }
}
