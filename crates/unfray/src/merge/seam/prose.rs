//! Seams in running text: a sentence that is started again, and the spacing where chatter was.

use super::{Cut, Splice};
use crate::merge::outline::{Body, Item, heading_level};
use crate::merge::{Rule, words};

/// Where the sentence starts that the text ends in.
pub fn sentence_start(cut: &Cut) -> usize {
    sentence_starts(cut).next().unwrap_or(cut.end)
}

/// Where the sentences of the last line start, latest first.
fn sentence_starts(cut: &Cut) -> impl Iterator<Item = usize> {
    let line = words::tail(cut.line(), 1024);
    let base = cut.end - line.len();
    let after_stops =
        line.rmatch_indices(|c| words::is_stop(c) || c == ':').filter_map(move |(at, stop)| {
            let rest = line[at + stop.len()..].trim_start_matches(['"', '”', ')', '*']);
            let sentence = rest.trim_start();
            let is_apart = !stop.is_ascii() || sentence.len() < rest.len();
            (is_apart && !sentence.is_empty()).then_some(line.len() - sentence.len())
        });
    let content =
        Item::parse(line).map_or(line.trim_start_matches([' ', '\t', '>']), |item| item.content);
    after_stops.chain([line.len() - content.len()]).map(move |at| base + at)
}

/// How many words `start`, the part that two texts share, has whole.
pub fn whole_words(start: &str) -> usize {
    words::count(words::head(start, 256).trim_end_matches(words::in_word))
}

/// The join for a chunk that starts the cut sentence again, and words its end differently.
pub fn resume<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let new = if cut.primed { next.trim_ascii_start() } else { next.trim_start_matches(' ') };
    let last = cut.line();
    // After a comma or a stop, a sentence that starts like the one before is a figure of speech.
    if !cut.may_be_cut()
        || !last.ends_with(char::is_alphanumeric)
        || new.starts_with(char::is_lowercase)
    {
        return None;
    }
    let runs_together =
        cut.gap().is_empty() && next.starts_with(words::in_word) && last.ends_with(words::in_word);
    let latest = sentence_start(cut);
    let start = sentence_starts(cut).take(4).find(|&start| {
        let old = &cut.content()[start..];
        let same = words::shared(old, new);
        let count = whole_words(same);
        let reaches = start + same.len() >= latest;
        reaches
            && if cut.primed || runs_together {
                count >= 2 && same.len() >= 8
            } else {
                count >= 4 && same.len() >= 16 && 3 * same.len() >= old.len()
            }
    })?;
    Some(Splice::new(start, new, Rule::Restart))
}

/// The plain join after layers were peeled off, with the whitespace that they stood in for.
pub fn mend<'n>(cut: &Cut, next: &'n str, peeled: &[Rule]) -> Splice<'n> {
    let (old, new) = (cut.line(), words::first_line(words::skip_blank_lines(next)));
    let is_prose = matches!(cut.outline.body, Body::Lines) && !cut.outline.in_code();
    let mid_sentence = is_prose
        && !words::ends_sentence(old)
        && new.trim_start().starts_with(|c: char| c.is_lowercase() || words::is_unspaced(c))
        && heading_level(old).is_none();
    let mut splice = cut.plain(next);
    if cut.loose && mid_sentence {
        splice = Splice {
            keep: if cut.mid_line() { cut.text.len() } else { cut.end },
            ..cut.plain(words::skip_blank_lines(next))
        };
    } else if !cut.mid_line() {
        // The chunk brings its own indentation, and a trailer's blank lines are not doubled.
        let rest =
            if cut.loose && words::breaks(cut.gap()) >= words::breaks(words::leading_space(next)) {
                words::skip_blank_lines(next)
            } else {
                next
            };
        if cut.loose && !is_prose && rest.len() == next.len() {
            return cut.new_line(1, next);
        }
        let keep = if new.starts_with([' ', '\t']) {
            cut.text.len() - words::last_line(cut.gap()).len()
        } else {
            cut.text.len()
        };
        return Splice { keep, ..cut.plain(rest) };
    }
    let kept = &cut.text[..splice.keep];
    if !is_prose || next.starts_with(['\n', '\r']) && !cut.loose {
        return splice;
    } else if kept.ends_with(' ') {
        return Splice { rest: splice.rest.trim_start_matches(' '), ..splice };
    }
    let is_block = heading_level(new).is_some()
        || Item::parse(new).is_some()
        || heading_level(old).is_some() && !mid_sentence;
    let new_paragraph = words::ends_sentence(old) && peeled.contains(&Rule::RepeatedHeading);
    if is_block || new_paragraph {
        return cut.new_line(2, next);
    }
    // Whether a word was cut or a space was lost shows only in punctuation and in the commonest words.
    let first = words::first(splice.rest);
    let is_apart = kept.ends_with(['.', ',', ';', ':', '!', '?'])
        && !first.starts_with(|c: char| c.is_ascii_digit())
        || words::is_connective(first)
        || words::is_connective(words::last(old));
    if is_apart && !first.is_empty() {
        return Splice { glue: " ".into(), rule: Some(Rule::LostSeparator), ..splice };
    }
    Splice { doubtful: kept.ends_with(words::in_word) && !first.is_empty(), ..splice }
}
