//! Scalars without quotes: where they end, and what type they have.

use std::ops::Range;

use super::line::{self, Line, Token};
use super::{Run, wants_text};
use crate::Rule;
use crate::error::excerpt;
use crate::json::{Ending, peek};
use crate::schema::names::Names;
use crate::schema::shape::{Id, types};
use crate::tape::Tag;
use crate::text::{Input, Step, number, search};

/// The null or boolean that `word` spells in the core schema.
#[inline]
pub(super) fn literal(word: &str) -> Option<Tag> {
    match word {
        "null" | "Null" | "NULL" | "~" => Some(Tag::Null),
        "true" | "True" | "TRUE" => Some(Tag::True),
        "false" | "False" | "FALSE" => Some(Tag::False),
        _ => None,
    }
}

/// Whether a plain scalar that starts with `start` is a string however it goes on.
pub(super) fn is_surely_text(start: &str, wants_text: bool) -> bool {
    let word = start[..start.floor_char_boundary(64)]
        .split(['\n', '#'])
        .next()
        .unwrap_or_default()
        .trim_end();
    let may_spell = |whole: &str| {
        whole.get(..word.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(word))
    };
    let may_be_number = word.starts_with(|c: char| c.is_ascii_digit()) && !word.contains(' ');
    !may_spell("null")
        && (wants_text
            || !may_be_number
                && !["true", "false", "yes", "no", "on", "off"].into_iter().any(may_spell))
}

/// Appends the lines of a plain scalar: one break becomes a space, and each blank line a break.
pub(crate) fn fold(text: &str, out: &mut String) {
    let mut blank_lines = None;
    for line in text.lines().map(|line| line.trim_matches([' ', '\t', '\r'])) {
        if line.is_empty() {
            blank_lines = blank_lines.map(|count| count + 1);
            continue;
        }
        out.extend(blank_lines.into_iter().flat_map(joint));
        out.push_str(line);
        blank_lines = Some(0);
    }
}

/// What a line break folds to, when `blank_lines` follow it.
pub(super) fn joint(blank_lines: usize) -> impl Iterator<Item = char> {
    std::iter::repeat_n(if blank_lines == 0 { ' ' } else { '\n' }, blank_lines.max(1))
}

/// Whether `line` carries on, in lower case, a sentence that the line just above left open.
fn continues_sentence(input: &Input<'_>, line: Line) -> bool {
    let above = input.text[..line.start].trim_end();
    input.char(line.content).is_lowercase()
        && !line.follows_blank_line(input)
        && !above.ends_with(['.', '!', '?'])
}

impl Run<'_, '_> {
    #[inline]
    pub(super) fn read_plain(&mut self, at: usize) -> Step {
        let input = self.input;
        let mark = self.tape.mark();
        let (mut end, mut stop) = self.plain_line(at);
        let (first_end, mut next) = (end, line::next(input, stop));
        while input.byte(stop) != b'#' {
            let below = Line::first_filled(input, next);
            let is_outdented = below.spaces as isize <= self.reader.slot.parent;
            if is_outdented && !self.is_guided() || !self.continues_plain(below, is_outdented) {
                break;
            }
            (end, stop) = self.plain_line(below.content);
            next = line::next(input, stop);
        }
        if let Err(more) = input.settled() {
            self.tape.roll_back(mark);
            return Err(more);
        }
        let slot = &self.reader.slot;
        let (shape, is_text) = (slot.shape, slot.is_key || slot.properties.is_text);
        let comma = usize::from(input.bytes()[end - 1] == b',' && self.is_stray_comma(at..end));
        self.push_plain(at..end - comma, end > first_end, shape, is_text)?;
        if comma > 0 {
            self.tape.repair(Rule::TrailingComma, end - 1..end);
        }
        if self.is_cut_at(end) && self.drop_unfinished(shape) {
            return self.finish(end, Ending::Cut);
        }
        self.fill(mark.nodes, end, next)
    }

    /// Removes the last scalar if the cut may have changed what it is, as `12` of `129`.
    pub(super) fn drop_unfinished(&mut self, shape: Id) -> bool {
        let wants_other = self.shape(shape).is_some_and(|shape| !shape.allows(types::STRING));
        let (text, wants_text) = (self.input.text, self.wants_text(shape));
        let may_be_literal = |word: &str| !wants_text && peek::may_start_literal(word);
        let is_unfinished = |node: &mut crate::tape::Node| match node.tag() {
            Tag::String => wants_other || may_be_literal(&text[node.span()]),
            tag => matches!(tag, Tag::Integer | Tag::Float),
        };
        self.tape.nodes.pop_if(is_unfinished).is_some()
    }

    /// Where the text at `from` ends on its line, and where the comment or line break after it starts.
    #[inline(always)]
    fn plain_line(&mut self, from: usize) -> (usize, usize) {
        let (input, bytes) = (self.input, self.input.bytes());
        let mut at = search::any_of(bytes, from + 1, *b":\n#");
        while input.byte(at) != b'\n' && at < bytes.len() {
            if bytes[at] == b':' {
                if line::is_gap(input, at + 1) {
                    self.tape.repair(Rule::ColonInText, at..at + 1);
                }
            } else if matches!(bytes[at - 1], b' ' | b'\t') {
                if !self.is_hash_text(at, self.reader.slot.shape) {
                    break;
                }
                self.tape.repair(Rule::HashInText, at..at + 1);
            }
            at = search::any_of(bytes, at + 1, *b":\n#");
        }
        let mut end = at;
        while end > from + 1 && matches!(bytes[end - 1], b' ' | b'\t' | b'\r') {
            end -= 1;
        }
        (end, at)
    }

    /// Whether the `#` at `at` is text, as in `Closes #482`, and starts no comment.
    pub(super) fn is_hash_text(&self, at: usize, shape: Id) -> bool {
        !self.reader.setting.strict
            && self.shape_for(shape, types::STRING).is_some_and(|shape| {
                let has_hash = |words: &Names| words.all().iter().any(|word| word.contains('#'));
                wants_text(shape) && shape.words.as_deref().is_none_or(has_hash)
            })
            && !line::is_gap(self.input, at + 1)
    }

    /// Whether `line` is more of the plain scalar above it.
    fn continues_plain(&mut self, line: Line, is_outdented: bool) -> bool {
        let (input, slot, setting) = (self.input, &self.reader.slot, self.reader.setting);
        let wants_text = self.wants_text(slot.shape);
        if is_outdented && !wants_text
            || input.is_end(line.content)
            || input.byte(line.content) == b'#'
            || slot.parent < 0 && setting.among_prose
            || self.reader.frames.last().is_some_and(|frame| frame.is_list)
                && self.is_elided_line(line)
        {
            return false;
        }
        let token = line::token(input, line.content);
        if is_outdented && !matches!(token, Token::Other) || self.is_boundary(line) {
            return false;
        }
        let in_list = self.reader.frames.last().is_some_and(|frame| frame.is_list);
        match self.as_entry(line, token) {
            Token::Other if is_outdented => {
                let is_text = if setting.among_prose {
                    self.keys_follow(line) || continues_sentence(input, line)
                } else {
                    !self.is_cut_at(input.line_end(line.content))
                };
                if is_text {
                    self.tape.repair(Rule::Indent, line.start..line.content);
                }
                is_text
            }
            _ if is_outdented => false,
            Token::Key(key) if self.reader.frames.iter().any(|frame| self.awaits(frame, key)) => {
                false
            }
            Token::Key(key) => wants_text || key.words(input) > 2,
            Token::Dash { .. } => !(in_list && self.shape(slot.shape).is_some()),
            _ => true,
        }
    }

    /// Adds the plain scalar at `span`, typed by the core schema unless text is wanted.
    #[inline(always)]
    pub(super) fn push_plain(
        &mut self,
        span: Range<usize>,
        is_folded: bool,
        shape: Id,
        is_text: bool,
    ) -> Step {
        let word = &self.input.text[span.clone()];
        if is_folded {
            let from = self.tape.arena.len();
            fold(word, &mut self.tape.arena);
            self.tape.push_written(Tag::String, from, span);
            return Ok(());
        }
        let tag = match self.guide {
            _ if is_text => Some(Tag::String),
            Some(_) => self.guided_tag(word, &span, shape),
            None => None,
        };
        let tag = match (tag, word.as_bytes()[0]) {
            (Some(tag), _) => tag,
            (None, b'0'..=b'9' | b'-' | b'+' | b'.') => match number::tag_of(word) {
                Some(tag) => tag,
                None => return self.push_odd_number(span),
            },
            (None, _) => literal(word).unwrap_or(Tag::String),
        };
        self.tape.push(tag, span.clone(), span);
        Ok(())
    }

    /// The type that the schema gives `word`, where it differs from the core schema's.
    fn guided_tag(&mut self, word: &str, span: &Range<usize>, shape: Id) -> Option<Tag> {
        let shape = self
            .shape_for(shape, !(types::ARRAY | types::NULL))
            .filter(|_| !self.reader.setting.strict)?;
        if shape.types & !types::NULL == types::STRING {
            // A text "null" would hide that the model gave no value.
            let is_null = matches!(word, "null" | "~")
                || shape.allows(types::NULL) && literal(word) == Some(Tag::Null);
            return (!is_null).then_some(Tag::String);
        } else if shape.allows(types::STRING) || !shape.allows(types::BOOLEAN) {
            return None;
        }
        let is_any = |words: [&str; 2]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
        let tag = if is_any(["yes", "on"]) {
            Tag::True
        } else {
            is_any(["no", "off"]).then_some(Tag::False)?
        };
        self.tape.repair(Rule::FitBoolean, span.clone());
        Some(tag)
    }

    /// Adds a number that YAML allows and JSON spells otherwise, or else a string.
    fn push_odd_number(&mut self, span: Range<usize>) -> Step {
        let word = &self.input.text[span.clone()];
        if matches!(
            word.trim_start_matches(['+', '-']),
            ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN"
        ) {
            return self
                .invalid(span, format!("{} is not a number that JSON can hold", excerpt(word)));
        }
        match number::respell(word) {
            Some((json, tag)) => self.tape.push_text(tag, &json, span),
            None => self.tape.push(Tag::String, span.clone(), span),
        }
        Ok(())
    }
}
