//! What a model says about its reply at a seam: apologies, announcements, trailers, ellipses.
//!
//! The words of chatter occur in real text too, so a phrase counts only if it has a cue and next to
//! no words that are about anything else.

use super::{Cut, code, repeat, rows};
use crate::locate::fence::Fence;
use crate::locate::reasoning::Tag;
use crate::merge::outline::{Body, Item, content_end, heading_level};
use crate::merge::{Rule, words};

/// The longest line that can be chatter.
const LONGEST: usize = 240;

/// Phrases that are about a cut reply wherever they stand.
const SURE_CUES: &[&str] = &[
    " i left off ",
    " we left off ",
    " it left off ",
    " i stopped ",
    " it stopped ",
    " cut off ",
    " cutoff ",
    " cut short ",
    " truncated ",
    " previous response ",
    " previous message ",
    " previous reply ",
    " previous answer ",
    " last message ",
    " last response ",
    " next message ",
    " next response ",
    " next reply ",
    " token limit ",
    " length limit ",
    " output limit ",
    " character limit ",
    " me to continue ",
    " i continue ",
    " ll continue ",
    " will continue ",
    " me continue ",
    " me to go on ",
    " i go on ",
    " me to keep going ",
    " i keep going ",
    " say continue ",
    " type continue ",
    " reply continue ",
    " ran out of ",
];

/// Words that announce a continuation, and that real text uses as well.
const CUES: &[&str] = &[
    " continued ",
    " continuing ",
    " continuation ",
    " continues ",
    " cont ",
    " contd ",
    " resuming ",
    " resumed ",
    " picking up ",
    " carrying on ",
    " interruption ",
    " interrupted ",
    " starting over ",
    " start over ",
    " more to follow ",
    " more to come ",
];

/// Phrases that introduce the rest of something, which need not be the reply.
const FAINT_CUES: &[&str] = &[
    " the rest ",
    " rest of ",
    " remainder ",
    " remaining ",
    " the whole ",
    " the full ",
    " the complete ",
    " the entire ",
    " part ",
    " continue ",
    " here you go ",
];

/// The stems of "continue" and "the rest" in other languages.
const FOREIGN_CUES: &[&str] = &[
    "continuación",
    "continuando",
    "continúo",
    "continuação",
    "continuo ",
    "continuazione",
    "la suite",
    " suite ",
    "je continue",
    "je reprends",
    "à suivre",
    "fortsetzung",
    "fortgesetzt",
    "geht es weiter",
    "vervolg",
    "продолж",
    "继续",
    "繼續",
    "接上",
    "待续",
    "续 ",
    "続き",
    "続く",
    "つづく",
    "계속",
    "이어서",
];

const COURTESIES: &str = "absolutely alright apologies apologize apologise certainly course got \
    gotcha great ok okay oops problem right sorry sure understood yes";

/// The other words that chatter is made of.
const FILLERS: &str = "a about above again ahead all an and answer any appears are array as at back \
    be because been before beginning below block but by can character characters code complete \
    constraints cont contd content continuation continue continued continues continuing carrying csv \
    cut cutoff d data document due earlier elements end ended entire entries exactly file finish \
    follow following follows for from full function get go goes going happy has have here hit i if \
    in inconvenience interrupted interruption is it items json just keep know last left length let \
    like limit limits line lines list ll long looks m markdown max maximum me message mid more my \
    next no now object of off on out output over part pick picking please point previous \
    previously prior ran reached records remainder remaining reply response rest resume resumed \
    resuming row rows s say script section see seems sentence shall short should so space start \
    starting stopped table text that the there thing this to token tokens too truncated type up \
    ve want was we were when where whole will with would yaml you your come come";

/// How strongly a phrase speaks of a continuation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cue {
    None,
    Courtesy,
    Faint,
    Plain,
    Sure,
}

/// A phrase's strongest cue, and how many of its words are about something else.
fn weigh(phrase: &str) -> (Cue, usize) {
    let lower = phrase.to_lowercase();
    let all: Vec<_> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let spaced = format!(" {} ", all.join(" "));
    let has = |cues: &[&str]| cues.iter().any(|cue| spaced.contains(cue));
    let among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let cue = match () {
        () if has(SURE_CUES) => Cue::Sure,
        () if has(CUES) => Cue::Plain,
        () if has(FOREIGN_CUES) => return (Cue::Plain, words::count(phrase) / 3),
        () if has(FAINT_CUES) => Cue::Faint,
        () if all.iter().any(|word| among(COURTESIES, word)) => Cue::Courtesy,
        () => return (Cue::None, all.len()),
    };
    let is_other = |word: &&&str| {
        !among(FILLERS, word) && !among(COURTESIES, word) && word.parse::<u32>().is_err()
    };
    (cue, all.iter().filter(is_other).count())
}

/// `line` without the emphasis and brackets around it, and whether it had brackets.
fn unwrapped(line: &str) -> (&str, bool) {
    let line = line.trim_matches([' ', '\t', '\r', '*', '_', '.', '…', '-', '—', '>']);
    let inner = line
        .strip_prefix(['(', '[', '（', '【'])
        .and_then(|line| line.strip_suffix([')', ']', '）', '】']));
    (inner.unwrap_or(line), inner.is_some())
}

/// The text of `line`, if it is a comment in some programming language.
fn comment(line: &str) -> Option<&str> {
    let line = line.trim_ascii();
    let marks = ["//", "/*", "<!--", "--", "#", ";", "%"];
    let text = marks.into_iter().find_map(|mark| line.strip_prefix(mark))?;
    Some(text.trim_end_matches("-->").trim_end_matches("*/"))
}

/// Whether `line` is only a note that the reply is cut here, or goes on from here.
fn is_note(line: &str, in_code: bool) -> bool {
    let remark = comment(line).filter(|_| in_code || line.trim_start().starts_with("<!--"));
    let (text, bracketed) = unwrapped(remark.unwrap_or(line));
    let is_set_off =
        bracketed || remark.is_some() || line.trim_start().starts_with(['*', '_', '.', '…']);
    if !is_set_off
        || line.len() > LONGEST
        || text.contains(['{', '=', '|'])
        || text.starts_with('"')
    {
        return false;
    }
    let (cue, others) = weigh(text);
    cue >= Cue::Plain && others <= usize::from(cue == Cue::Sure && bracketed) * 2
}

/// Where the trailer starts that `text` ends with.
pub fn trailer(text: &str) -> Option<usize> {
    find_trailer(&text[..content_end(text)], false)
}

fn find_trailer(content: &str, in_code: bool) -> Option<usize> {
    let line = words::last_line(content);
    let start = content.len() - line.len();
    let is_offer = || {
        let (cue, others) = weigh(line);
        let is_last_word = words::count(line) <= 3 && line.to_lowercase().starts_with("to be");
        (cue == Cue::Sure && others <= 1 || is_last_word && cue == Cue::Plain && others == 0)
            && !line.contains(['{', '=', '|'])
    };
    let is_said = line.len() <= LONGEST && line.starts_with(char::is_uppercase);
    if is_note(line, in_code) || (is_said && words::ends_sentence(line) && is_offer()) {
        // A rule above a trailer only sets it off.
        let above = content[..start].trim_ascii_end();
        let ruled = words::last_line(above) == "---" && !in_code;
        return Some(if ruled { above.len() - 3 } else { start });
    }
    // At the end of a line of text, only a note in brackets that is surely about the cut counts.
    let at = line.rfind(['(', '[']).filter(|_| line.ends_with([')', ']']))?;
    let note = &line[at..];
    let is_sure = is_note(note, false)
        && (weigh(note).0 == Cue::Sure || note.len() > 14 || note.starts_with('['));
    let text = line[..at].trim_end();
    let text = text.strip_suffix("...").or(text.strip_suffix('…')).unwrap_or(&line[..at]);
    (is_sure && heading_level(line).is_none()).then_some(start + text.len())
}

/// Where the trailer starts that the text ends with, now that `next` shows it to be at a seam.
pub fn trailer_at(cut: &Cut, next: &str) -> Option<usize> {
    let content = cut.content();
    let in_code = cut.outline.in_code() || cut.outline.body_format().is_some();
    let bare = content.strip_suffix("...").or(content.strip_suffix('…'));
    // An ellipsis on both sides of the seam marks the seam.
    let paired = bare.filter(|_| after_ellipsis(next.trim_ascii_start()).is_some()).map(str::len);
    let alone = bare.filter(|_| matches!(cut.line().trim(), "..." | "…") && goes_on(cut, next));
    let start = find_trailer(content, in_code).or(paired).or(alone.map(|_| cut.line_start()))?;
    let on_its_line = start == cut.line_start() || !cut.outline.in_quotes();
    // A note that the chunk carries on with is not over, and so is part of the text.
    let carried_on = cut.mid_line()
        && paired.is_none()
        && next.starts_with([' ', '.', ',', ')', '*', '"', '('])
        && !next.starts_with("  ")
        && after_ellipsis(next).is_none()
        && !is_note(words::first_line(next), false)
        && !next.starts_with("* ")
        && cut.outline.body_format().is_none();
    (start > 0 && on_its_line && !carried_on).then_some(start)
}

/// Whether `next` goes straight on, without the line break that would follow a whole line.
fn goes_on(cut: &Cut, next: &str) -> bool {
    cut.mid_line()
        && words::first_line(next).contains(char::is_alphanumeric)
        && !next.starts_with(' ')
        && !cut.outline.in_code()
        && cut.outline.body_format().is_some()
}

/// How much of a growing `text` can be shown: not a last line that may turn out to be a trailer.
pub fn before_possible_trailer(text: &str) -> usize {
    let line = words::last_line(words::tail(text.trim_ascii_end(), 96));
    let opens_note = line.trim_start_matches(['*', '_']).starts_with(['(', '[', '.', '…', '（'])
        && !line.contains(['{', '"']);
    let start = text.trim_ascii_end().len() - line.len();
    if opens_note && text[..start].ends_with('\n') { start } else { text.len() }
}

/// What follows the reasoning, chatter or ellipsis that `next` starts with.
pub fn lead<'n>(cut: &Cut, next: &'n str) -> Option<(Rule, &'n str)> {
    let start = next.trim_ascii_start();
    let in_code = cut.outline.in_code() || cut.outline.body_format().is_some();
    let past_line = || words::skip_blank_lines(words::after_line(start));
    let line = words::first_line(start);
    if let Some(rest) = after_reasoning(cut, start) {
        Some((Rule::Reasoning, words::skip_blank_lines(rest)))
    } else if is_note(line, in_code) && note_is_out_of_place(cut, next) {
        Some((Rule::Chatter, past_line()))
    } else if let Some(rest) =
        after_announcement(cut, next).or_else(|| after_inline_note(cut, start))
    {
        Some((Rule::Chatter, rest))
    } else if cut.primed && line == "---" && !in_code {
        Some((Rule::Chatter, past_line()))
    } else {
        let rest = after_ellipsis(start).filter(|rest| marks_seam(cut, next, rest))?;
        let is_alone = words::first_line(rest).trim().is_empty();
        let spaced = !cut.gap().is_empty() || in_code;
        Some((
            Rule::Ellipsis,
            if is_alone {
                past_line()
            } else if spaced {
                rest.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')).unwrap_or(rest)
            } else {
                rest
            },
        ))
    }
}

fn after_reasoning<'n>(cut: &Cut, start: &'n str) -> Option<&'n str> {
    let tag = Tag::parse(start.as_bytes()).filter(|tag| !tag.closing)?;
    let rest = &start[tag.end_in(start.as_bytes())?..];
    // The tag may be quoted or shown: `<think>…</think>`.
    let is_shown =
        cut.mid_line() && cut.content().ends_with(['`', '"']) && !rest.starts_with(['\n', '\r'])
            || cut.outline.block.is_some_and(|block| {
                words::after_line(&cut.text[block.start..]).trim_ascii_start().is_empty()
            });
    (cut.outline.reasoning.is_none() && !is_shown).then_some(rest)
}

/// Whether a note at the start of `next` is no part of the line before it, as in "Notes (continued)".
fn note_is_out_of_place(cut: &Cut, next: &str) -> bool {
    let space = words::leading_space(next);
    let follows_word =
        cut.mid_line() && !space.contains('\n') && (!cut.gap().is_empty() || !space.is_empty());
    let is_title = heading_level(cut.line()).is_some() || words::count(cut.line()) <= 3;
    !(follows_word && is_title && matches!(cut.outline.body, Body::Lines))
}

/// What follows a note in brackets that has the continuation on the same line.
fn after_inline_note<'n>(cut: &Cut, start: &'n str) -> Option<&'n str> {
    let line = words::first_line(start);
    let len = line.find([')', ']']).filter(|_| line.starts_with(['(', '[']))? + 1;
    let rest = start[len..].strip_prefix(' ')?;
    (is_note(&line[..len], false) && note_is_out_of_place(cut, start)).then_some(rest)
}

/// What follows the sentences with which `next` announces itself.
fn after_announcement<'n>(cut: &Cut, next: &'n str) -> Option<&'n str> {
    let start = next.trim_ascii_start();
    let line = words::head(words::first_line(start), LONGEST + 1);
    let opening = line.trim_start_matches(['*', '_', '¡']);
    if !opening.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase()) {
        return None;
    }
    let past_line = words::skip_blank_lines(words::after_line(start));
    let is_own_line = line.len() <= LONGEST && !line.contains(['{', '=', '|', '"']);
    if is_own_line && words::ends_sentence(line) {
        let (cue, others) = weigh(line);
        let introduces = line.trim_end_matches(['*', '_', ' ']).ends_with([':', '：']);
        let out_of_place = is_out_of_place(cut, next, past_line);
        let allowed = match cue {
            Cue::Sure => Some(1 + 3 * usize::from(introduces) + 3 * usize::from(out_of_place)),
            Cue::Plain if out_of_place => Some(1 + 3 * usize::from(introduces)),
            Cue::Plain => Some(0).filter(|_| starts_afresh(cut, next)),
            Cue::Faint if out_of_place => Some(3 * usize::from(introduces)),
            Cue::Faint => {
                Some(0).filter(|_| introduces && speaks_to_user(line) && starts_afresh(cut, next))
            }
            Cue::Courtesy if out_of_place || announces(past_line) => Some(0),
            _ => None,
        };
        let in_string = cut.outline.in_quotes() && past_line.is_empty();
        if !in_string && allowed.is_some_and(|allowed| others <= allowed)
            || is_plainly_an_aside(cut, next, line, past_line)
        {
            return Some(past_line);
        }
    }
    // "Sorry, I was cut off. Continuing: and so on"
    let ends = line.match_indices([':', '.', '!']).map(|(at, _)| at + 1);
    let ends = ends
        .filter(|&end| line[end..].starts_with(' ') && !line[..end].contains(['{', '=', '|', '"']));
    let is_lead = |&end: &usize| {
        matches!(weigh(&line[..end]), (Cue::Sure, 0))
            || line[..end].ends_with(':')
                && !matches!(cut.outline.body, Body::Yaml(_))
                && matches!(weigh(&line[..end]), (Cue::Plain, 0))
    };
    let end = ends.take(4).filter(is_lead).last().filter(|_| !cut.outline.in_quotes())?;
    Some(&start[end + 1..])
}

/// Whether `line` is addressed to whoever asked, as "Sure, here is the rest:" is.
fn speaks_to_user(line: &str) -> bool {
    weigh(words::first(line)).0 == Cue::Courtesy
        || line.contains("the rest")
        || line.contains("remainder")
}

/// Whether the first line of `text` is itself about a continuation.
fn announces(text: &str) -> bool {
    let line = words::head(words::first_line(text), LONGEST);
    matches!(weigh(line), (Cue::Faint | Cue::Plain | Cue::Sure, 0..=1))
        && words::ends_sentence(line)
}

/// Whether a sentence at the start of `next` cannot be carrying on the last line.
fn starts_afresh(cut: &Cut, next: &str) -> bool {
    !cut.mid_line()
        || words::leading_space(next).contains('\n')
        || !cut.line().ends_with(['#', '*', '-', ':', '.'])
        || words::count(cut.line()) > 1
}

/// Whether a line of prose makes no sense between the text and `rest`.
fn is_out_of_place(cut: &Cut, next: &str, rest: &str) -> bool {
    let breaks = words::breaks(cut.gap()) + words::breaks(words::leading_space(next));
    let item = |line| Item::parse(line).map(|item| item.number);
    let in_list = match (item(cut.line()), item(words::first_line(rest))) {
        (Some(Some(last)), Some(Some(first))) if first.wrapping_sub(last) <= 1 => {
            breaks < 2 || first == last
        }
        (Some(_), Some(_)) => breaks == 1,
        _ => false,
    };
    cut.primed
        || match &cut.outline.body {
            Body::Json(json) => !json.frames.is_empty(),
            Body::Rows(_) => breaks < 2 || cut.outline.block.is_some(),
            Body::Yaml(_) => {
                !rest.starts_with(' ') || words::count(words::first_line(next)) > 3 || breaks == 0
            }
            Body::Lines if cut.outline.in_code() => true,
            Body::Lines => {
                in_list
                    || (breaks == 0
                        && cut.line().ends_with(char::is_alphanumeric)
                        && (cut.gap().is_empty() && !next.starts_with(' ')
                            || rest.starts_with(char::is_lowercase)))
            }
        }
}

/// Whether the sentence `line`, in whatever language, stands between the text and its evident
/// continuation.
fn is_plainly_an_aside(cut: &Cut, next: &str, line: &str, rest: &str) -> bool {
    let is_said = words::is_sentence(line) && !words::leading_space(next).contains('\n');
    if !is_said || rest.is_empty() || cut.outline.block.is_some_and(|block| block.nests) {
        return false;
    }
    let introduces = line.ends_with([':', '：']);
    let set_off = words::first_line(words::after_line(next)).trim().is_empty();
    let in_data = match &cut.outline.body {
        Body::Json(json) => {
            !json.frames.is_empty()
                && !json.in_string()
                && super::json::flaws(json, "", words::head(next, line.len())) > 0
                && !matches!(words::first_line(cut.line().trim_start()).get(..2), Some("//"))
                && set_off
        }
        Body::Rows(table) => {
            cut.outline.format.is_data()
                && !table.in_quotes()
                && introduces
                && !cut.mid_line()
                && rows::starts_row(cut, table, rest)
        }
        _ => false,
    };
    let reopens = Fence::parse(words::first_line(rest)).is_some_and(|(_, info)| !info.is_empty())
        && (cut.outline.in_code() || cut.outline.format.is_data())
        && code::reopened(cut, rest).is_some();
    let restarts = || {
        let splice = repeat::find(cut, rest).filter(|splice| !splice.doubtful);
        splice.is_some_and(|splice| {
            rest.len() - splice.rest.len() >= 16 && !splice.rest.starts_with(['\n', '\r'])
        })
    };
    in_data
        || reopens
        || (introduces
            && set_off
            && cut.mid_line()
            && cut.gap().is_empty()
            && !words::ends_sentence(cut.line())
            && restarts())
}

fn after_ellipsis(text: &str) -> Option<&str> {
    let rest = ["[...]", "[…]", "(...)", "...", "……", "…"]
        .into_iter()
        .find_map(|dots| text.strip_prefix(dots))?;
    (!rest.starts_with(['.', '…'])).then_some(rest)
}

/// Whether the ellipsis between the text and `rest` marks the seam, and is not the author's.
fn marks_seam(cut: &Cut, next: &str, rest: &str) -> bool {
    let primed = Cut { primed: true, ..cut.clone() };
    let repeats = |cut: &Cut| repeat::find(cut, rest).is_some_and(|splice| !splice.doubtful);
    let is_alone = words::first_line(rest).trim().is_empty();
    let is_prose = rest.trim_start_matches(' ').starts_with(char::is_alphanumeric);
    let attached = cut.gap().is_empty() && !next.starts_with(' ');
    match &cut.outline.body {
        _ if cut.content().ends_with('.') && attached && !cut.primed => false,
        Body::Json(json) if !json.in_string() => {
            !rest.trim_ascii_start().starts_with([']', '}', ','])
                && !rest.trim_ascii().is_empty()
                && !json.frames.is_empty()
                && (super::json::flaws(json, "", rest) == 0
                    || repeats(cut)
                    || super::resume(&primed, rest).is_some())
                && !cut.line().contains("//")
        }
        Body::Rows(table) if !cut.mid_line() => {
            !is_alone && rows::starts_row(cut, table, rest) && !rest.starts_with(',')
                || (is_alone && cut.primed)
        }
        Body::Yaml(_) if !cut.mid_line() => !is_alone,
        Body::Lines if cut.outline.in_code() => repeats(cut) || (is_alone && cut.primed),
        _ if is_alone => cut.primed || repeats(cut),
        _ if cut.primed || repeats(&primed) => true,
        // "He paused... then spoke" is how authors write it.
        _ if attached
            && (rest.starts_with(' ')
                || cut.line().ends_with(words::is_unspaced) && next.starts_with("……")) =>
        {
            words::is_connective(words::last(cut.line()))
        }
        _ if words::leading_space(next).contains('\n') || words::ends_sentence(cut.line()) => {
            Item::parse(rest.trim_start()).is_some()
        }
        _ if !cut.mid_line() => {
            Item::parse(rest.trim_start()).is_some() || (is_prose && words::breaks(cut.gap()) == 1)
        }
        _ => {
            is_prose
                && (cut.line().ends_with(char::is_alphanumeric)
                    || cut.line().ends_with([',', '，', '、']))
        }
    }
}
