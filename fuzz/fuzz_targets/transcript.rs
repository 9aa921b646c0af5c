//! Any text survives being written as a block, and renders as inert HTML that a cut does not change.

#![no_main]

use unfray::transcript::{self, Version};

#[path = "../../crates/unfray/tests/support/html.rs"]
mod html;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let version = Version::new(text, text, text);
    let before = transcript::parse(text).unwrap();
    let notes = transcript::append(text, &version);
    let line = transcript::parse(&notes).unwrap()[before.len()].line;
    let after =
        transcript::parse(&transcript::add_version(&notes, line, &version).unwrap()).unwrap();

    let (added, kept) = after.split_last().unwrap();
    assert_eq!(added.versions.as_ref().unwrap(), &[version.clone(), version]);
    assert_eq!(format!("{kept:?}"), format!("{before:?}"));
    html::check_rendering(text, text.len() % 4);
});
