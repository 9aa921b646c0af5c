//! Any split ends as the whole text does, and the edits and changes on the way are true.
#![no_main]

use unfray_fuzz::{extractor, mirror};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((Ok(text), choice)) =
        data.split_last().map(|(&choice, text)| (str::from_utf8(text), choice))
    else {
        return;
    };
    // serde_json, which holds the mirror, reads no deeper than 128.
    if text.matches(['[', '{', '-', '(', ':', '?', '*']).count() < 100 {
        mirror::check_stream(&extractor(choice), text, &[1 + usize::from(choice >> 5), 2]);
    }
});
