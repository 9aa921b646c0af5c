//! Text that a model writes in place of content that it does not care to repeat.

use crate::context::tree::{Child, Element};
use crate::{Error, ErrorKind};

/// Words for content that is not shown, for its having stayed, and for both at once.
const REST: [&str; 8] = [
    "rest",
    "remaining",
    "remainder",
    "existing",
    "original",
    "everything",
    "paragraphs",
    "content",
];
const SAME: [&str; 7] = ["same", "before", "continues", "continued", "kept", "here", "follows"];
const SKIPPED: [&str; 6] = ["unchanged", "unmodified", "omitted", "truncated", "elided", "snip"];

/// The most bytes of a stand-in.
const LONGEST: usize = 100;

/// The characters in `element` and in all that it holds. A gap or a comment is an ellipsis.
fn text_of(element: &Element) -> String {
    let piece = |child: &Child| match child {
        Child::Text(text) => text.runs.iter().filter_map(|run| run.content.as_str()).collect(),
        Child::Data(value) => value.as_str().unwrap_or_default().to_owned(),
        Child::Gap(_) => "…".into(),
        Child::Element(inner) => text_of(inner),
    };
    element.children.iter().map(piece).collect()
}

/// Whether `text` is an ellipsis, or a remark such as `[rest unchanged]`.
pub(super) fn is_stand_in(text: &str) -> bool {
    if text.len() > LONGEST {
        return false;
    }
    let text = text.trim().to_lowercase();
    let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let has = |known: &[&str]| words().any(|word| known.contains(&word));
    let has_dots = text.contains("...") || text.contains('…');
    let is_aside = text.starts_with(['[', '(', '<', '/', '.', '…'])
        && (has_dots || text.ends_with([']', ')', '>', '/']));
    match words().count() {
        0 => has_dots,
        _ if is_aside => {
            has(&SKIPPED)
                || (has(&REST) && (has_dots || has(&SAME) || has(&["of"])))
                || words().filter(|word| SAME.contains(word)).count() > 1
        }
        count => count <= 8 && has(&REST) && (has(&SKIPPED) || has(&["same"])),
    }
}

/// The refusal of a stand-in for `what`.
pub(super) fn skipped(what: &str) -> Error {
    let message = format!(
        "a placeholder stands for {what}; write out all that should stay, or reply with a list of changes"
    );
    Error::new(ErrorKind::Truncated, message)
}

/// Whether the id of `element`, or without one all that it holds, is a stand-in.
pub(super) fn stands_in(element: &Element) -> bool {
    !element.is_abridged()
        && element.id().map_or_else(|| is_stand_in(&text_of(element)), is_stand_in)
}

/// Whether `edited` has more stand-ins than `before`, each a line or an aside in brackets.
pub(super) fn adds_stand_in(edited: &Element, before: Option<&Element>) -> bool {
    let count = |element: &Element| {
        let text = text_of(element);
        let asides = text
            .split_inclusive([']', ')'])
            .filter_map(|words| words.rfind(['[', '(']).map(|start| &words[start..]));
        asides.chain(text.lines()).chain(element.id()).filter(|words| is_stand_in(words)).count()
    };
    let added = count(edited);
    added > 0 && !edited.is_abridged() && added > before.map_or(0, count)
}

/// Whether `edited` has a new stand-in where `before` has text that it lacks.
pub(super) fn skips_text(edited: &Element, before: &Element) -> bool {
    adds_stand_in(edited, Some(before)) && {
        let (text, whole) = (text_of(edited), text_of(before));
        !whole.is_empty() && (text.len() < whole.len() || is_stand_in(&text))
    }
}
