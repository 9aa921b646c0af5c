//! What a model says before it goes on: reasoning, an apology, an announcement.

use super::cues::{self, Cue, Phrase};
use super::{Cut, code, ellipsis, json, repeat, rows};
use crate::merge::outline::{Body, Item, heading_level};
use crate::merge::{Rule, words};
use crate::text::fence::Fence;
use crate::text::reasoning::Tag;

/// What follows the reasoning or chatter that `next` starts with.
pub fn lead<'n>(cut: &Cut, next: &'n str) -> Option<(Rule, &'n str)> {
    let start = next.trim_ascii_start();
    if let Some(rest) = after_reasoning(cut, start) {
        return Some((Rule::Reasoning, words::skip_blank_lines(rest)));
    }
    let line = words::first_line(start);
    let opening =
        Opening { cut, next, line, rest: words::skip_blank_lines(words::after_line(start)) };
    if opening.is_quoted() {
        return None;
    }
    let rest = opening.after_lead_in_line().map(|len| &start[len..]).or_else(|| {
        let is_chatter = opening.is_note() || opening.is_announcement() || opening.is_aside();
        is_chatter.then_some(opening.rest)
    })?;
    Some((Rule::Chatter, rest))
}

fn after_reasoning<'n>(cut: &Cut, start: &'n str) -> Option<&'n str> {
    let tag = Tag::parse(start.as_bytes()).filter(|tag| !tag.closing)?;
    let rest = &start[tag.end_in(start.as_bytes())?..];
    // A text about such tags shows them within a line, or at the top of a block.
    let in_line =
        cut.mid_line() && rest.starts_with([' ', '`', '"', '.', ',']) && !cut.in_code_or_data();
    let tops_block = cut.opens_block() && !rest.trim_ascii_start().starts_with(['`', '~']);
    (cut.outline.reasoning.is_none() && !in_line && !tops_block).then_some(rest)
}

/// The first line of a chunk, between the text and the rest.
struct Opening<'a, 'n> {
    cut: &'a Cut<'a>,
    next: &'n str,
    line: &'n str,
    rest: &'n str,
}

impl Opening<'_, '_> {
    /// Whether the line ends with a colon.
    fn introduces(&self) -> bool {
        self.line.trim_end_matches(['*', '_', ' ']).ends_with([':', '：'])
    }

    /// Whether a blank line follows the line.
    fn is_paragraph(&self) -> bool {
        words::after_line(self.next.trim_ascii_start()).starts_with(['\n', '\r'])
    }

    /// Whether the line closes a quotation that was cut at its start or between two sentences.
    fn is_quoted(&self) -> bool {
        let Self { cut, next, line, .. } = *self;
        let is_closed = |&(open, close): &(char, char)| {
            let Some((before, said)) = cut.line().rsplit_once(open) else { return false };
            let opens = open != close || before.matches(open).count() % 2 == 0;
            let is_between = said.is_empty() || words::ends_sentence(said);
            opens && is_between && !said.contains(close) && line.contains(close)
        };
        let quotes = [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('「', '」')];
        !cut.in_code_or_data() && cut.breaks_before(next) == 0 && quotes.iter().any(is_closed)
    }

    /// Whether the line would be the end of a title, as in "Notes (continued)", or a value.
    fn ends_title(&self) -> bool {
        let Self { cut, next, .. } = self;
        let is_spaced = !cut.gap().is_empty() || next.starts_with(' ');
        let is_awaited = match &cut.outline.body {
            Body::Lines => {
                is_spaced && (heading_level(cut.line()).is_some() || words::count(cut.line()) <= 2)
            }
            Body::Json(_) => cut.outline.in_quotes() && cut.text.ends_with('"'),
            _ => {
                cut.line().ends_with([':', ',', ';', '|', '-', '"']) && words::count(self.line) <= 1
            }
        };
        let is_titled = matches!(cut.outline.body, Body::Lines) && words::count(cut.line()) > 0;
        is_awaited && cut.breaks_before(next) == 0 && (is_titled || !self.is_paragraph())
    }

    /// "(continued)", or under a reopened fence "// ... previous code".
    fn is_note(&self) -> bool {
        let Self { cut, line, .. } = *self;
        let in_code = cut.in_code_or_data();
        let is_dots =
            |text: &str| ellipsis::strip_end(text) == Some("") || text.starts_with("... ");
        let stands_in =
            if in_code { cues::comment(line).is_some_and(is_dots) } else { line == "---" };
        // What promises more, or has nothing after it, is the author's or a trailer.
        let looks_ahead = self.rest.is_empty() || line.contains("be continued");
        (cut.primed && stands_in)
            || (cues::is_note(line, in_code) && !looks_ahead && !self.ends_title())
    }

    /// The length of a note or an announcement that has the continuation on its own line.
    fn after_lead_in_line(&self) -> Option<usize> {
        let line = words::head(self.line, cues::LONGEST);
        if line.starts_with(['(', '[']) {
            let (note, rest) =
                line.split_inclusive([')', ']']).next().map(|note| line.split_at(note.len()))?;
            let is_lead = rest.starts_with(' ') && cues::is_note(note, false) && !self.ends_title();
            return is_lead.then_some(note.len() + 1);
        } else if !line.starts_with(char::is_uppercase) || self.introduces() {
            return None;
        }
        let in_yaml = matches!(self.cut.outline.body, Body::Yaml(_));
        let is_lead = |lead: &&str| {
            let least = if lead.ends_with(':') && !in_yaml { Cue::Plain } else { Cue::Sure };
            let phrase = Phrase::weigh(lead);
            cues::may_be_remark(lead)
                && !lead.contains('"')
                && phrase.is_only(least)
                && phrase.personal
        };
        let ends = line.match_indices([':', '.', '!']).map(|(at, _)| at + 1);
        let leads =
            ends.filter(|&end| line[end..].starts_with(' ')).take(4).map(|end| &line[..end]);
        let lead = leads.filter(is_lead).last().filter(|_| !self.cut.outline.in_quotes())?;
        let is_all_chatter = Phrase::weigh(&line[lead.len()..]).is_only(Cue::Courtesy);
        let is_spoken = self.follows_mark() && !self.cut.gap().is_empty() && !lead.ends_with(':');
        (!is_all_chatter && !is_spoken).then_some(lead.len() + 1)
    }

    /// Whether the line is sentences about going on. The less place prose has at the cut, the more
    /// else they may say.
    fn is_announcement(&self) -> bool {
        let Self { cut, line, rest, .. } = *self;
        let is_said =
            words::starts_sentence(line) && words::ends_sentence(line) && !line.contains('"');
        if !is_said || !cues::may_be_remark(line) || (cut.outline.in_quotes() && rest.is_empty()) {
            return false;
        }
        let (phrase, introduces) = (Phrase::weigh(line), self.introduces());
        let out_of_place = phrase.cue > Cue::None && self.is_out_of_place();
        let is_indented = words::indent(words::skip_blank_lines(self.next)) > 1;
        if !(phrase.personal || introduces && out_of_place)
            || is_indented
            || (self.follows_mark() && !(introduces && self.is_paragraph()))
            || line.contains("be continued")
        {
            return false;
        }
        let is_polite =
            Phrase::weigh(words::first(line.trim_start_matches("Of "))).cue == Cue::Courtesy;
        let topics = 3 * usize::from(introduces);
        let allowed = match phrase.cue {
            Cue::Sure => 1 + topics + 3 * usize::from(out_of_place),
            Cue::Plain | Cue::Faint if out_of_place => topics + usize::from(introduces),
            Cue::Plain | Cue::Faint if is_polite && !apologises_for_more(line) => topics,
            Cue::Plain => 0,
            Cue::Faint if ["the rest", "remainder", " my "].iter().any(|it| line.contains(it)) => 0,
            Cue::Courtesy if out_of_place || announces(rest) => 0,
            _ => return false,
        };
        phrase.others <= allowed
    }

    /// Whether the line is the text of an item, a heading, a quotation or a speaker's turn.
    fn follows_mark(&self) -> bool {
        let last = self.cut.line();
        let is_mark = words::count(last) <= 1 && last.ends_with(['#', '*', '-', ':', '.', '>']);
        is_mark && self.cut.breaks_before(self.next) == 0 && !self.cut.in_code_or_data()
    }

    /// Whether a line of prose makes no sense between the text and the rest.
    fn is_out_of_place(&self) -> bool {
        let Self { cut, next, rest, .. } = *self;
        let breaks = cut.breaks_before(next);
        let in_list = match (Item::parse(cut.line()), Item::parse(words::first_line(rest))) {
            (Some(old), Some(new)) => {
                breaks < 2 && (old.number.is_none() || new.number >= old.number)
            }
            _ => false,
        };
        let runs_together = cut.gap().is_empty() && !next.starts_with(' ');
        let mid_sentence = breaks == 0
            && cut.line().ends_with(char::is_alphanumeric)
            && (runs_together || rest.starts_with(char::is_lowercase));
        cut.primed
            || match &cut.outline.body {
                Body::Json(scan) => !scan.frames.is_empty(),
                Body::Rows(_) => breaks < 2 || cut.outline.block.is_some(),
                // A few words and a colon may be a key.
                Body::Yaml(_) => {
                    !words::after_line(next.trim_ascii_start()).starts_with(' ')
                        || words::count(self.line) > 3
                }
                Body::Lines => cut.outline.in_code() || in_list || mid_sentence,
            }
    }

    /// Whether the line, in whatever language, is a sentence that stands between the text and its
    /// evident continuation.
    fn is_aside(&self) -> bool {
        let Self { cut, next, line, rest } = *self;
        let nests = cut.outline.block.is_some_and(|block| block.nests);
        if nests || rest.is_empty() || !words::is_sentence(line) || !words::ends_sentence(line) {
            return false;
        }
        let has_language =
            Fence::parse(words::first_line(rest)).is_some_and(|(_, info)| !info.is_empty());
        if has_language && cut.in_code_or_data() && code::reopened(cut, rest).is_some() {
            return true;
        }

        let is_cut = cut.mid_line() && cut.gap().is_empty() && !words::ends_sentence(cut.line());
        let repeats = || {
            let splice = repeat::evident(cut, rest);
            let is_long = |splice: &super::Splice| rest.len() - splice.rest.len() >= 16;
            splice.is_some_and(|splice| is_long(&splice) && !splice.rest.starts_with(['\n', '\r']))
        };
        match &cut.outline.body {
            _ if words::leading_space(next).contains(['\n', ' ']) => false,
            Body::Json(scan) if !scan.in_string() => {
                let is_sound =
                    scan.faults == 0 && scan.frames.first().is_some_and(|it| it.count > 0);
                is_sound && !scan.in_comment() && json::flaws(scan, "", line) > 0
            }
            Body::Rows(table) if !cut.mid_line() && !table.in_quotes() => {
                self.introduces()
                    && table.is_csv()
                    && rows::starts_row(cut, table, rest)
                    && !rows::starts_row(cut, table, line)
            }
            _ => self.introduces() && self.is_paragraph() && is_cut && repeats(),
        }
    }
}

/// Whether `line` starts with an apology for something other than the reply, as a letter may.
fn apologises_for_more(line: &str) -> bool {
    let first = line.split_once(['.', '!']).map_or("", |(first, _)| first);
    (first.contains(" for ") || first.contains(" about ")) && Phrase::weigh(first).others > 0
}

/// Whether `chatter` says that the whole reply follows.
pub fn announces_restart(chatter: &str) -> bool {
    let signs = [
        "start over",
        "starting over",
        "start again",
        "the beginning",
        "the whole",
        "the full",
        "the entire",
        "the complete",
    ];
    signs.iter().any(|sign| chatter.to_lowercase().contains(sign))
}

/// Whether the first line of `text` is itself about a continuation.
fn announces(text: &str) -> bool {
    let line = words::head(words::first_line(text), cues::LONGEST);
    let phrase = Phrase::weigh(line);
    phrase.cue >= Cue::Faint && phrase.others <= 1 && words::ends_sentence(line)
}
