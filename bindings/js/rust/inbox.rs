//! Replies and deltas coming in. inbox.ts encodes them straight into a buffer that is kept, which
//! saves the allocation and the slow first pass of a `&str` argument.

use std::cell::UnsafeCell;

use wasm_bindgen::prelude::*;

thread_local! {
    static INBOX: UnsafeCell<Vec<u8>> = const { UnsafeCell::new(Vec::new()) };
}

/// The module's memory.
#[wasm_bindgen(js_name = getMemory)]
pub fn get_memory() -> JsValue {
    wasm_bindgen::memory()
}

/// Makes the inbox `bytes` long, and gives its address.
#[wasm_bindgen(js_name = resizeInbox)]
pub fn resize(bytes: usize) -> *mut u8 {
    INBOX.with(|inbox| {
        // SAFETY: there is one thread, and JavaScript never calls this from within `with_bytes`.
        let inbox = unsafe { &mut *inbox.get() };
        // Freed first, so that the new buffer can take the old one's place.
        *inbox = Vec::new();
        inbox.reserve_exact(bytes);
        inbox.as_mut_ptr()
    })
}

/// Reads the `len` bytes that JavaScript has just written.
pub fn with_bytes<T>(len: usize, read: impl FnOnce(&[u8]) -> T) -> T {
    INBOX.with(|inbox| {
        // SAFETY: as in `resize`.
        let inbox = unsafe { &*inbox.get() };
        // SAFETY: the bytes are within the allocation, and JavaScript has set them.
        read(unsafe { std::slice::from_raw_parts(inbox.as_ptr(), len.min(inbox.capacity())) })
    })
}

/// Reads the string that JavaScript has just encoded into `len` bytes.
pub fn with_text<T>(len: usize, read: impl FnOnce(&str) -> T) -> T {
    // SAFETY: `TextEncoder` writes only whole characters of UTF-8.
    with_bytes(len, |bytes| read(unsafe { std::str::from_utf8_unchecked(bytes) }))
}
