//! Tells a continuation that repeats the text from a text that really repeats itself.

use memchr::memmem;

use super::overlap::{self, Overlap, solid};
use super::{Cut, Splice, flaws, json, markdown, resume, rows};
use crate::merge::outline::{Body, Entry, Item, heading_level, is_dashes};
use crate::merge::{Rule, words};

/// An overlap of this many bytes is long: it does not come about by chance.
const LONG: usize = 20;

/// What an overlap shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The model repeated itself.
    Repeat,
    /// The text really goes so.
    Real,
    /// Either may be.
    Doubt,
}

impl Verdict {
    pub fn repeat_if(evident: bool) -> Self {
        if evident { Self::Repeat } else { Self::Doubt }
    }
}

/// The join that drops a repeat of the text's end, or a doubtful plain one.
pub fn find<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    if restarts_marks(cut, next) {
        return Some(cut.restart(cut.line_start(), next));
    }
    let mut doubt = None;
    for overlap in overlap::find(cut.content(), next) {
        let candidate = Candidate::new(cut, next, overlap);
        match candidate.verdict() {
            Verdict::Repeat => return Some(candidate.splice()),
            Verdict::Doubt => doubt = Some(cut.doubt(next)),
            Verdict::Real => {}
        }
    }
    doubt
}

/// An overlap in its surroundings.
struct Candidate<'a, 'n> {
    cut: &'a Cut<'a>,
    next: &'n str,
    overlap: Overlap,
    /// The overlap as the text has it.
    piece: &'a str,
    /// What precedes it on its line.
    before: &'a str,
    /// The whitespace before and after it in the chunk.
    lead: &'n str,
    after: &'n str,
}

impl<'a, 'n> Candidate<'a, 'n> {
    fn new(cut: &'a Cut<'a>, next: &'n str, overlap: Overlap) -> Self {
        Self {
            cut,
            next,
            piece: &cut.content()[overlap.start..],
            before: words::last_line(&cut.text[..overlap.start]),
            lead: words::leading_space(next),
            after: words::leading_space(&next[overlap.len..]),
            overlap,
        }
    }

    fn rest(&self) -> &'n str {
        &self.next[self.overlap.len..]
    }

    fn ends_chunk(&self) -> bool {
        self.after.len() == self.rest().len()
    }

    fn starts_line(&self) -> bool {
        self.before.trim_ascii().is_empty()
    }

    fn same_indent(&self) -> bool {
        words::last_line(self.lead) == self.before
    }

    /// Whether the overlap is whole lines in both the text and the chunk.
    fn is_whole_lines(&self) -> bool {
        let ended = !self.cut.mid_line() || self.lead.contains('\n');
        self.starts_line() && ended && (self.after.contains('\n') || self.ends_chunk())
    }

    fn splice(&self) -> Splice<'n> {
        let Self { cut, next, overlap, .. } = self;
        let is_restart = self.starts_line() && cut.mid_line();
        let rule = match is_restart {
            _ if words::head(&cut.text[..overlap.start], 16).trim_ascii().is_empty() => {
                Rule::FullRestart
            }
            true => Rule::Restart,
            false => Rule::RepeatedTail,
        };
        if is_restart && self.piece != &next[self.lead.len()..overlap.len] {
            return cut.restart(overlap.start, next).by(rule);
        } else if self.ends_chunk() && self.after.len() <= cut.gap().len() {
            return cut.plain("").by(rule);
        }
        let same = words::shared(cut.gap(), self.after).len();
        Splice::new(cut.end + same, &self.rest()[same..], rule)
    }

    fn verdict(&self) -> Verdict {
        let Self { cut, next, .. } = self;
        let size = self.overlap.size;
        let is_json = matches!(&cut.outline.body, Body::Json(_));
        let spacing_matters = !is_json || cut.outline.in_quotes();
        if spacing_matters && !self.spacing_agrees() {
            return Verdict::Real;
        }
        let gap = if cut.loose { "" } else { cut.gap() };
        match (flaws(cut, gap, next), flaws(cut, "", self.rest())) {
            (Some(plain), Some(merged)) if merged < plain && !self.is_lost_break() => {
                return Verdict::Repeat;
            }
            (Some(plain), Some(merged)) if plain < merged && (is_json || size < 2 * LONG) => {
                return Verdict::Real;
            }
            _ => {}
        }
        let restarts_line = self.starts_line()
            && cut.may_be_cut()
            && !self.piece.contains('\n')
            && !self.is_whole_lines();
        if self.has_precedent(restarts_line) {
            Verdict::Real
        } else if restarts_line {
            self.on_line_start()
        } else if is_closers(self.piece) {
            Verdict::Real
        } else if let Body::Json(scan) = &cut.outline.body
            && let Some(verdict) = json::on_items(cut, scan, self.overlap.start)
        {
            verdict
        } else if self.is_whole_lines() {
            self.on_whole_lines()
        } else {
            self.on_words()
        }
    }

    /// Whether the two copies break their lines and words at the same places.
    fn spacing_agrees(&self) -> bool {
        let (cut, count) = (self.cut, words::count(words::head(self.piece, 256)));
        let stops_short = !self.ends_chunk() && !cut.loose;
        let line_goes_on = stops_short && !cut.mid_line() && !self.after.contains('\n');
        let word_goes_on = stops_short && !cut.gap().is_empty() && self.after.is_empty();
        let line_begins = self.lead.contains('\n') && !self.starts_line();
        !((line_goes_on || line_begins) && count < 8 || word_goes_on && count < 4)
    }

    /// Whether the overlap is a whole row among others like it, and so only a line break is missing.
    fn is_lost_break(&self) -> bool {
        self.starts_line() && self.after.contains('\n') && self.overlap.run_on >= self.overlap.size
    }

    /// Whether the text says the overlap twice running somewhere else too.
    fn has_precedent(&self, restarts_line: bool) -> bool {
        let Overlap { size, run_on, .. } = self.overlap;
        // A short piece recurs by chance, so at a line's start only a whole run counts.
        if restarts_line && size < LONG {
            return size > 3 && run_on >= size && self.rest().trim_start().starts_with(self.piece);
        } else if run_on >= size || size > words::LINE / 4 {
            return run_on >= size;
        }
        let nearby = [words::tail(self.cut.text, words::LINE), words::head(self.next, words::LINE)];
        let is_phrase = words::count(self.piece) >= 3 && self.piece.contains(char::is_alphabetic);
        let reduce = |text: &str| match is_phrase {
            true => words::gist(text).into_bytes(),
            false => solid(text).collect(),
        };
        let twice = reduce(self.piece).repeat(2);
        nearby.into_iter().any(|text| memmem::find(&reduce(text), &twice).is_some())
    }

    /// The chunk starts with all there is of the cut line.
    fn on_line_start(&self) -> Verdict {
        let (cut, piece) = (self.cut, self.piece);
        let indented = !self.before.is_empty() && self.same_indent();
        if self.lead.contains('\n') && !cut.primed {
            // The line may have been whole, and the next one may just begin like it.
            let mid_word = piece.ends_with(char::is_alphabetic)
                && self.rest().starts_with(char::is_alphabetic);
            let unfinished = !cut.gap().is_empty() || piece.ends_with([',', '(', '=']) || mid_word;
            let evident = self.overlap.size >= LONG || (unfinished && words::count(piece) >= 3);
            return if evident && self.same_indent() { Verdict::Repeat } else { Verdict::Real };
        }
        if piece.bytes().all(|byte| byte.is_ascii_digit())
            && let Some(verdict) = self.on_number()
        {
            return verdict;
        }
        let is_mark = piece == "#"
            || Item::parse(&format!("{piece} ")).is_some_and(|it| it.content.is_empty());
        let called_out = words::count(piece) == 1 && piece.ends_with(['!', '?', '！', '？']);
        if indented || (cut.primed && !is_closers(piece)) {
            Verdict::Repeat
        } else if is_mark {
            let is_whole = !cut.gap().is_empty() || piece.len() > 1;
            if is_whole && !self.after.is_empty() { Verdict::Repeat } else { Verdict::Real }
        } else if piece.chars().count() < 3 || (is_closers(piece) && !self.lead.is_empty()) {
            Verdict::Real
        } else {
            Verdict::repeat_if(!called_out && !is_closers(piece))
        }
    }

    /// The cut line is only digits: the numbering of the lines above tells whether they came twice.
    fn on_number(&self) -> Option<Verdict> {
        let number = |line: &str| {
            let line = line.trim_start();
            line[..line.find(|c: char| !c.is_ascii_digit())?].parse::<u64>().ok()
        };
        let due = self.cut.lines_above().find_map(number)?.checked_add(1)?;
        let joined = format!("{}{}", self.piece, words::first_line(self.next));
        if number(words::first_line(self.next)) == Some(due) {
            Some(Verdict::Repeat)
        } else {
            (number(&joined)?.checked_ilog10() == due.checked_ilog10()).then_some(Verdict::Real)
        }
    }

    /// The chunk starts with the last whole lines of the text.
    fn on_whole_lines(&self) -> Verdict {
        let (cut, piece) = (self.cut, self.piece);
        let several = piece.contains('\n');
        // A short line at another depth is another line.
        if !(self.same_indent()
            || cut.primed
            || several
            || self.overlap.len + cut.gap().len() > LONG)
        {
            return Verdict::Real;
        }
        let is_named = heading_level(piece).is_some()
            || Item::parse(piece).is_some_and(|item| item.number.is_some());
        let is_phrase = words::count(words::head(piece, 256)) >= 3;
        Verdict::repeat_if(match &cut.outline.body {
            _ if cut.primed || is_named => true,
            _ if several => self.overlap.size >= LONG / 2,
            Body::Rows(table) => rows::is_keyed(cut, table),
            Body::Yaml(_) => is_phrase || Entry::parse(piece).is_some_and(|it| it.key.is_some()),
            _ if markdown::lines_recur(cut) && !cut.outline.in_code() => false,
            _ => is_phrase || piece.starts_with('|') || Item::parse(piece).is_some(),
        })
    }

    /// The overlap starts or ends in the middle of a line.
    fn on_words(&self) -> Verdict {
        let Self { cut, piece, .. } = *self;
        let Overlap { size, run_on, .. } = self.overlap;
        if !piece.contains(char::is_alphanumeric) {
            return Verdict::Real;
        }
        // Among records that are much alike, one can be made of the end of the record before it
        // and the start of the record after it.
        let is_record = !matches!(cut.outline.body, Body::Lines) || piece.contains('\n');
        if is_record && !cut.primed && !self.starts_line() && run_on >= 8 {
            return Verdict::Doubt;
        }
        let starts_word =
            !(self.before.ends_with(words::in_word) && piece.starts_with(words::in_word));
        let runs_together = cut.gap().is_empty()
            && self.lead.is_empty()
            && piece.ends_with(words::in_word)
            && piece.starts_with(words::in_word);
        let has_letters = piece.contains(char::is_alphabetic);
        let count = words::count(words::head(piece, 256)).saturating_sub(usize::from(!starts_word));
        let chars = words::head(piece, 256).chars().count();
        let is_refrain = piece.ends_with([',', '!', '，', '！', '、']);
        let evident = match count {
            _ if size >= LONG && chars >= LONG / 2 => true,
            _ if !has_letters => cut.primed && count >= 2,
            0 => false,
            _ if cut.primed => chars >= 3,
            1 if runs_together => chars >= 5 || (chars >= 3 && self.completes_word()),
            1 => words::is_connective(piece) && !self.rest().starts_with(words::in_word),
            2 if piece.ends_with(words::is_unspaced) => true,
            2 => {
                runs_together || (chars >= 10 && piece.ends_with(words::in_word)) || self.stutters()
            }
            3 => !is_refrain,
            _ => true,
        };
        match evident {
            true => Verdict::Repeat,
            false if count >= 1 && chars >= 4 => Verdict::Doubt,
            false => Verdict::Real,
        }
    }

    /// Whether the chunk carries the overlap on into a word that is well longer, or it is a word
    /// that no other starts with twice.
    fn completes_word(&self) -> bool {
        words::first(self.rest()).chars().count() >= 2 || words::is_connective(self.piece)
    }

    /// Whether the overlap is a phrase such as "of the", which no text says twice running.
    fn stutters(&self) -> bool {
        words::last(self.piece) == "the" || words::first(self.piece) == "the"
    }
}

/// Whether `piece` only closes things, as nested code does line after line.
fn is_closers(piece: &str) -> bool {
    words::head(piece, 1024).split_ascii_whitespace().all(|word| {
        let is_tags = word.starts_with("</") && word.ends_with('>');
        let bare = word.trim_matches([')', ']', '}', ';', ',']);
        is_tags || matches!(bare, "" | "end" | "fi" | "done" | "esac" | "#endif" | "endif" | "END")
    })
}

/// Whether the cut line is only marks, such as `###`, and `next` writes them again. Such a line is
/// periodic, so no overlap speaks for it.
fn restarts_marks(cut: &Cut, next: &str) -> bool {
    let marks = cut.text[cut.line_start()..].trim_ascii_start();
    let line = words::first_line(next);
    if !cut.mid_line()
        || marks.contains(char::is_alphanumeric)
        || !line.starts_with(&cut.text[cut.line_start()..])
        || is_closers(marks)
    {
        return false;
    }
    let after = &line.trim_ascii_start()[marks.len()..];
    let indented = line.starts_with([' ', '\t']);
    match (marks.as_bytes().first(), marks.trim_end().len()) {
        (Some(b'#'), width) if marks.ends_with(' ') || width >= 3 => !after.is_empty() || width > 3,
        (Some(b'`' | b'~'), 3..) => true,
        (Some(b'|'), _) if is_dashes(marks) => false,
        (Some(b'*' | b'-'), _) if Item::parse(marks).is_some() => {
            after.contains(char::is_alphanumeric)
        }
        // A rule of dashes may be of any length, so only its like above tells.
        (_, 3..) => indented || line == "---" || cut.lines_above().any(|above| above == line),
        _ => false,
    }
}

/// How far into the text `next` gets, if it is a restart that was cut before it passed the old end.
pub fn echo(cut: &Cut, next: &str) -> Option<usize> {
    let is_cut = cut.mid_line() && !words::ends_sentence(cut.line());
    let runs_together = cut.text.ends_with(words::in_word) && next.starts_with(words::in_word);
    let least = if runs_together || cut.primed { LONG / 2 } else { 2 * LONG };
    if !is_cut || next.len() < least || matches!(flaws(cut, cut.gap(), next), Some(0)) {
        return None;
    }
    let starts = [0, cut.outline.span.start, cut.line_start(), super::prose::sentence_start(cut)];
    let start = starts.into_iter().find(|&start| cut.text[start..].starts_with(next))?;
    let opening = words::head(next, 2 * LONG).as_bytes();
    let is_refrain =
        memmem::find_iter(words::tail(cut.text, words::LINE).as_bytes(), opening).count() > 1;
    (!is_refrain && words::count(words::head(next, 256)) >= 3).then_some(start + next.len())
}

/// The join for a chunk that repeats whole lines and then words the cut one anew.
pub fn reworded<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    whole_reply(cut, next).or_else(|| {
        let above = cut.text[..cut.line_start()].trim_ascii_end();
        let first = words::first_line(next).trim_ascii();
        let is_above = |line: &str| line.trim_ascii() == first;
        if !cut.may_be_cut() || first.len() < 4 || !cut.lines_above().any(is_above) {
            return None;
        }
        let overlap = overlap::find(above, next).into_iter().next()?;
        let rest = next[overlap.len..].trim_start_matches([' ', '\r']).strip_prefix('\n')?;
        let starts_line = words::last_line(&above[..overlap.start]).trim_ascii().is_empty();
        let primed = Cut { primed: true, ..cut.clone() };
        let splice = resume(&primed, words::skip_blank_lines(rest))?;
        (starts_line && splice.rule == Some(Rule::Restart)).then_some(splice)
    })
}

/// The join for a chunk that starts the reply, or its block, over and then goes another way.
fn whole_reply<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let next = words::skip_blank_lines(next);
    let past_fence = |start: usize| cut.text.len() - words::after_line(&cut.text[start..]).len();
    let reply = cut.text.len() - words::skip_blank_lines(words::head(cut.text, 64)).len();
    let reply = reply - (cut.text.len() - words::head(cut.text, 64).len());
    let block = cut.outline.block.filter(|_| cut.primed).map(|block| past_fence(block.start));
    let start = [Some(reply), block].into_iter().flatten().find(|&start| {
        let old = &cut.content()[start.min(cut.end)..];
        let same = words::shared(old, next);
        let mut lines = words::head(same, words::LINE)
            .lines()
            .filter(|line| line.contains(char::is_alphanumeric));
        let opening = lines.next().unwrap_or_default();
        let is_titled = heading_level(opening).is_some() && !cut.outline.in_code();
        let is_cut = cut.mid_line() && !words::ends_sentence(cut.line());
        // A title or header alone may be repeated above new content.
        let goes_past_title = match &cut.outline.body {
            Body::Lines => lines.map(words::count).sum::<usize>() >= 4,
            Body::Rows(_) => lines.count() >= 2 && cut.may_be_cut(),
            _ => false,
        };
        let opens_alike = !same.contains('\n') && words::count(words::head(same, 256)) >= 8;
        // What is said over must not be much less than what it replaces.
        let replaces = 2 * same.len() >= old.len() || 2 * next.len() >= old.len();
        let is_fresh = cut.primed || is_titled || (is_cut && cut.gap().is_empty());
        same.len() < old.len().min(next.len())
            && replaces
            && is_fresh
            && (goes_past_title || opens_alike)
    })?;
    Some(Splice::new(start, next, Rule::FullRestart))
}
