//! Every byte of a merge is accounted for, deltas add up to the same result, and what is open in
//! JSON agrees with serde_json. A NUL parts the chunks.
#![no_main]

use unfray::merge::{Format, Merger, Rule, merge, open_at_end};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, Ok(text))) = data.split_last().map(|(last, it)| (last, str::from_utf8(it)))
    else {
        return;
    };
    let format = Format::ALL[usize::from(choice & 7) % Format::ALL.len()];
    let chunks: Vec<_> = text.split('\0').map(|it| it.trim_start_matches('\u{FEFF}')).collect();
    let (merged, joined) = (merge(&chunks, format).unwrap(), chunks.concat());

    let (mut removed, mut inserted) = (0, 0);
    for seam in merged.seams() {
        (removed, inserted) = (removed + seam.removed.len(), inserted + seam.inserted.len());
        assert_eq!(seam.rule == Rule::Plain, seam.removed.is_empty() && seam.inserted.is_empty());
        assert!(merged.text().is_char_boundary(seam.offset));
    }
    assert_eq!(merged.reply().len() + removed, joined.len() + inserted);
    assert!(removed + inserted > 0 || merged.reply() == joined);

    let (mut merger, mut shown) = (Merger::new(format), String::new());
    for chunk in &chunks {
        for delta in Vec::from_iter(chunk.chars()).chunks(1 + usize::from(choice >> 3)) {
            merger.feed(&String::from_iter(delta)).unwrap().apply(&mut shown);
        }
        merger.end_chunk().apply(&mut shown);
    }
    let (last, streamed) = merger.finish();
    last.apply(&mut shown);
    assert_eq!((&*shown, streamed.seams()), (merged.text(), merged.seams()));

    let json = joined.trim_ascii();
    if json.starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok() {
        let whole = merge([json], Format::Json).unwrap();
        assert_eq!((whole.text(), whole.is_complete()), (json, true));
        let start = &json[..json.floor_char_boundary(1 + usize::from(choice) % (json.len() - 1))];
        assert!(!open_at_end(start, Format::Json).is_empty());
    }
});
