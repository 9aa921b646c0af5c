//! Seams in running text: a sentence that is started again, and the spacing where chatter was.

use super::{Cut, Splice};
use crate::merge::outline::{Body, Item, heading_level};
use crate::merge::{Rule, words};

/// Where the sentences of the last line start, latest first.
pub fn sentence_starts(cut: &Cut) -> impl Iterator<Item = usize> {
    let mut line = words::tail(cut.line(), 1024);
    if let Body::Json(json) = &cut.outline.body {
        line = words::tail(line, cut.end.saturating_sub(json.token_start + 1));
    }
    let stops = line.rmatch_indices(|c| words::is_stop(c) || c == ':');
    let after_stops = stops.filter_map(move |(at, stop)| {
        let rest = line[at + stop.len()..].trim_start_matches(['"', '”', ')', '*']);
        let sentence = rest.trim_start();
        let is_apart = !stop.is_ascii() || sentence.len() < rest.len();
        (is_apart && !sentence.is_empty()).then_some(sentence)
    });
    let unmarked = line.trim_start_matches([' ', '\t', '>']);
    let first = Item::parse(line).map_or(unmarked, |item| item.content);
    let end = cut.end;
    after_stops.chain([first]).map(move |sentence| end - sentence.len())
}

/// How many words `start`, the part that two texts share, has whole.
pub fn whole_words(start: &str) -> usize {
    words::count(words::head(start, 256).trim_end_matches(words::in_word))
}

/// The join for a chunk that says the cut sentence, or its end, again with some change.
pub fn resume<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    sentence_anew(cut, next).or_else(|| tail_anew(cut, next))
}

/// The chunk repeats the last words, but starts them with a capital or swaps the word that was cut.
fn tail_anew<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let first =
        next.chars().next().filter(|&c| words::in_word(c) && cut.text.ends_with(words::in_word))?;
    let rest = &next[first.len_utf8()..];
    let line = words::tail(cut.line(), 256);
    let whole = line.trim_end_matches(words::in_word).len();
    let mut starts = line
        .char_indices()
        .filter(|&(at, c)| c.to_lowercase().eq(first.to_lowercase()) && line[..at].ends_with(' '));
    starts.find_map(|(at, c)| {
        let at = at + c.len_utf8();
        let same = words::shared(&line[at..], rest);
        let is_repeat = at + same.len() >= whole && whole_words(same) >= 3;
        let keep = cut.end - line.len() + at + same.len();
        is_repeat.then(|| Splice::new(keep, &rest[same.len()..], Rule::RepeatedTail))
    })
}

/// The chunk starts the cut sentence again, and words its end differently.
fn sentence_anew<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let new = if cut.primed { next.trim_ascii_start() } else { next.trim_start_matches(' ') };
    // After a comma or a stop, a sentence that starts like the one before is a figure of speech.
    let is_cut =
        cut.may_be_cut() && cut.content().ends_with(|c: char| c.is_alphanumeric() || c == ',');
    if !is_cut || !words::starts_sentence(new) {
        return None;
    }
    let runs_together = cut.text.ends_with(words::in_word) && next.starts_with(words::in_word);
    let latest = sentence_starts(cut).next()?;
    let start = sentence_starts(cut).take(4).find(|&start| {
        let old = &cut.content()[start..];
        let same = words::shared(old, new);
        let least = match cut.primed || runs_together {
            _ if old.ends_with(',') && !cut.primed => 6,
            true => 2,
            false if 3 * same.len() >= 2 * old.len() && same.ends_with(words::is_unspaced) => 2,
            false if 2 * same.len() >= old.len() => 3,
            false => 5,
        };
        start + same.len() >= latest && whole_words(same) >= least && same.len() >= 4 * least
    })?;
    Some(Splice::new(start, new, Rule::Restart))
}

/// The plain join after layers were peeled off, with the whitespace that they stood in for.
pub fn mend<'n>(cut: &Cut, next: &'n str, peeled: &[Rule]) -> Splice<'n> {
    let unspaced = words::skip_blank_lines(next);
    let (old, new) = (cut.line(), words::first_line(unspaced));
    let is_row = matches!(cut.outline.body, Body::Rows(_)) && new.contains('|');
    let is_prose = !cut.in_code_or_data() && !is_row;
    let is_title = heading_level(old).is_some();
    let mid_sentence = is_prose
        && !is_title
        && !words::ends_sentence(old)
        && (words::breaks(cut.gap()) > 1 || words::is_connective(words::last(old)))
        && new
            .strip_prefix(' ')
            .unwrap_or(new)
            .starts_with(|c: char| c.is_lowercase() || words::is_unspaced(c));
    if !cut.mid_line() {
        return match (cut.loose, is_prose) {
            (true, _) if mid_sentence => space_words(cut, cut.plain_without_gap(unspaced)),
            (true, false) if unspaced.len() == next.len() => cut.new_line(1, next),
            // The blank lines around a trailer are not doubled.
            (true, _) => {
                cut.new_line(words::breaks(cut.gap()).max(cut.breaks_before(next) - 1).min(2), next)
            }
            _ if words::indent(next) > 0 => {
                let indent = words::last_line(cut.gap()).len();
                Splice { keep: cut.text.len() - indent, ..cut.plain(next) }
            }
            _ => cut.plain(next),
        };
    }
    let is_block = heading_level(new).is_some() || Item::parse(new).is_some() || is_title;
    let is_paragraph = words::ends_sentence(old) && peeled.contains(&Rule::RepeatedHeading);
    if cut.text.ends_with('\r') && !next.starts_with('\n') {
        cut.new_line(1, next)
    } else if !is_prose || unspaced.len() < next.len() {
        cut.plain(next)
    } else if (is_block || is_paragraph) && cut.gap().is_empty() {
        cut.new_line(2, next)
    } else {
        space_words(cut, cut.plain(next))
    }
}

/// Leaves one space between two words. Whether a word was cut or a space was lost shows only in
/// punctuation and in the commonest words.
fn space_words<'n>(cut: &Cut, splice: Splice<'n>) -> Splice<'n> {
    let (kept, first) = (&cut.text[..splice.keep], words::first(splice.rest));
    let after_mark = kept.ends_with(['.', ',', ';', ':', '!', '?']);
    let is_apart = (after_mark && first.starts_with(char::is_alphabetic))
        || words::is_connective(first)
        || words::is_connective(words::last(kept));
    if kept.ends_with(' ') {
        Splice { rest: splice.rest.trim_start_matches(' '), ..splice }
    } else if first.is_empty() {
        splice
    } else if is_apart {
        Splice { glue: " ".into(), ..splice }.by(Rule::LostSeparator)
    } else {
        Splice { doubtful: kept.ends_with(words::in_word), ..splice }
    }
}
