//! What a model, or the program around it, adds after the cut: "(to be continued)".

use super::cues::{self, Cue, Phrase};
use super::{Cut, ellipsis};
use crate::merge::outline::{content_end, heading_level};
use crate::merge::words;

/// Whether `text` ends by promising more.
pub fn promises_more(text: &str) -> bool {
    note_at_end(&text[..content_end(text)], false).is_some()
}

/// Where the trailer starts that the text ends with, now that `next` shows it to be at a seam.
pub fn find(cut: &Cut, next: &str) -> Option<usize> {
    let start = note_at_end(cut.content(), cut.in_code_or_data())
        .filter(|_| !is_carried_on(cut, next))
        .or_else(|| ellipsis::trailing(cut, next))?;
    (start > 0).then_some(start)
}

/// Whether `next` goes on with the line that the note is in, so that the note is part of the text.
fn is_carried_on(cut: &Cut, next: &str) -> bool {
    let line = words::first_line(next);
    let is_punctuation = line.starts_with([',', '.', ')', ':', ';']) && !line.starts_with("...");
    let is_word = line.strip_prefix(' ').is_some_and(|it| it.starts_with(char::is_lowercase))
        && !cut.in_code_or_data();
    let is_link = cut.line().ends_with(']') && line.starts_with('(') && !cues::is_note(line, false);
    let is_quoted = cut.outline.in_quotes() && cut.line().contains('"') && line.starts_with('"');
    let is_unfinished = cut.line().ends_with(char::is_alphanumeric)
        && line.starts_with([' ', '_'])
        && words::indent(line) < 2;
    cut.mid_line() && (is_punctuation || is_word || is_link || is_quoted || is_unfinished)
}

fn note_at_end(content: &str, in_code: bool) -> Option<usize> {
    let line = words::last_line(content);
    let start = content.len() - line.len();
    if cues::is_note(line, in_code) || is_offer(line) {
        // A rule above a trailer only sets it off.
        let above = content[..start].trim_ascii_end();
        let ruled = words::last_line(above) == "---" && !in_code;
        return Some(if ruled { above.len() - 3 } else { start });
    }
    // At the end of a line of text, "(continued)" may be the author's. A longer note is not.
    let at =
        memchr::memrchr2(b'(', b'[', line.as_bytes()).filter(|_| heading_level(line).is_none())?;
    let (text, note) = line.split_at(at);
    let before_dots = ellipsis::strip_end(text.trim_end());
    let is_apart = text.ends_with(' ') || !in_code;
    let is_marked =
        before_dots.is_some() || (is_apart && (note.starts_with('[') || note.contains(' ')));
    (is_marked && cues::is_note(note, false)).then(|| start + before_dots.unwrap_or(text).len())
}

/// Whether `line` is a sentence such as "Shall I continue?" or "To be continued."
fn is_offer(line: &str) -> bool {
    if !(line.starts_with(char::is_uppercase) && cues::may_be_remark(line)) {
        return false;
    }
    let phrase = Phrase::weigh(line);
    let is_stock = words::gist(line) == "tobecontinued"
        || line == "Continue?"
        || (line.starts_with("Continued ") && phrase.others == 0);
    let is_asked = phrase.personal || line.contains("ontinue");
    is_stock
        || (phrase.cue == Cue::Sure && phrase.others <= 1 && is_asked && words::ends_sentence(line))
}

/// How much of a growing `text` can be shown: not a last line that may turn out to be a trailer.
pub fn before_possible_trailer(text: &str) -> usize {
    let end = content_end(text);
    let line = words::last_line(words::tail(&text[..end], 96));
    let opens_note = line.trim_start_matches(['*', '_']).starts_with(['(', '[', '.', '…', '（']);
    let start = end - line.len();
    if opens_note && !line.contains('{') && text[..start].ends_with('\n') {
        start
    } else {
        text.len()
    }
}
