//! Telling YAML that no fence marks from the prose around it.

use super::yaml::first_content;
use super::{Candidate, Label, Outcome, Rank, Walk};
use crate::Format;
use crate::json::peek;
use crate::schema::shape::{Guide, types};
use crate::text::{Input, Step};
use crate::yaml::line::{self, Key, Line, Token};

impl<'w> Walk<'w, '_> {
    /// The schema, if it names keys by which YAML can be told from prose.
    pub(super) fn keyed_guide(&self) -> Option<Guide<'w>> {
        let guide = self.search.guide?;
        Some(if guide.allows(types::OBJECT) { guide } else { guide.item(0) })
            .filter(|guide| guide.has_keys())
    }

    /// Whether each line may be the start of YAML.
    pub(super) fn salvages(&self) -> bool {
        let format = self.search.format;
        self.label() != Some(Label::Json)
            && (format == Format::Yaml || format == Format::Auto && self.keyed_guide().is_some())
    }

    /// Starts on the line at `start` if it is YAML and not prose. Says whether it is.
    pub(super) fn try_yaml_line(&mut self, start: usize) -> Step<bool> {
        let input = self.input;
        let is_first = start <= self.locator.block_start + '\u{feff}'.len_utf8()
            && input.text[self.locator.block_start.min(start)..start]
                .trim_matches(['\u{feff}', '\r', '\n'])
                .is_empty();
        let takes_all = self.search.format == Format::Yaml
            && self.search.strict
            && is_first
            && self.locator.fence.is_none();
        if takes_all
            && !(input.text[start..].starts_with("```") || input.text[start..].contains("\n```"))
        {
            let line = first_content(input, start);
            let has_marker =
                input.text[start..line.start].lines().any(|line| line.starts_with("---"));
            if input.is_end(line.content) && !has_marker {
                return Ok(false);
            }
            input.settled()?;
            self.start_yaml(line, false);
            return Ok(true);
        }
        let line = Line::at(input, start);
        if start < self.locator.no_yaml_before
            || input.is_line_end(line.content)
            || peek::is_fence(input, line.content)
        {
            return input.settled().map(|()| false);
        }
        let starts = match self.keyed_guide() {
            Some(guide) => self.starts_with_keys(line, guide)?,
            None => starts_any_yaml(input, line),
        };
        input.settled()?;
        if starts {
            let fills_fence = self.locator.fence.is_some()
                && first_content(input, self.locator.block_start).content == line.content;
            self.start_yaml(line, !fills_fence);
        }
        Ok(starts)
    }

    /// Whether `line` has one of the schema's keys, or starts a run of keys that leads to one.
    fn starts_with_keys(&mut self, line: Line, guide: Guide<'_>) -> Step<bool> {
        let input = self.input;
        let wants_list = self.search.guide.is_some_and(|root| !root.allows(types::OBJECT));
        let key_at =
            |at| if let Token::Key(key) = line::token(input, at) { Some(key) } else { None };
        // In `answer: {"answer": 1}` and `"answer": 1,` the data is JSON.
        let is_known = |key: Key| {
            guide.knows(key.name(input))
                && input.byte(key.start.saturating_sub(1)) != b'"'
                && !input.has(input.skip_blanks(key.after), "{\"")
        };
        let key = match line::token(input, line.content) {
            Token::Dash { after } => {
                return Ok(wants_list && key_at(input.skip_blanks(after)).is_some_and(is_known));
            }
            Token::Key(key) if is_known(key) => return Ok(true),
            Token::Key(key)
                if key.is_identifier(input)
                    && key.is_plain
                    && !input.has(input.skip_blanks(key.after), "{\"") =>
            {
                key
            }
            _ => return Ok(self.search.format == Format::Yaml && input.byte(line.content) == b'{'),
        };
        let mut below = Line::at(input, line::next(input, key.after));
        let wrapped = line::is_spent(input, key.after).then(|| below.column());
        while !input.is_line_end(below.content) {
            let (column, token) = (below.column(), line::token(input, below.content));
            let content = if let Token::Dash { after } = token {
                input.skip_blanks(after)
            } else {
                below.content
            };
            let is_entry = content == below.content || wants_list;
            if (column == line.column() || Some(column) == wrapped)
                && is_entry
                && key_at(content).is_some_and(is_known)
            {
                return Ok(true);
            } else if column <= line.column() && matches!(token, Token::Other) {
                break;
            }
            below = Line::at(input, line::next(input, below.content));
        }
        // What is nested in these lines is no start either.
        input.settled()?;
        self.locator.no_yaml_before = below.start;
        Ok(false)
    }

    /// How far unfenced YAML, which ends at `next`, is believed; `None` if it was prose after all.
    pub(super) fn salvaged_rank(&mut self, candidate: &Candidate, next: usize) -> Option<Rank> {
        let (input, text) = (self.input, self.input.text);
        let value = self.tape.value(text, candidate.root);
        let is_whole = matches!(candidate.outcome, Outcome::Whole);
        if !value.node().is_container() && is_whole {
            return None;
        }
        // A fault such as a repeated key leaves nothing to judge by, but it is worth telling.
        if !is_whole && value.is_null() && self.keyed_guide().is_some() {
            return Some(Rank::Fragment);
        }
        let is_front_matter = text[..candidate.span.start]
            .trim_start_matches(['\u{feff}', '\r', '\n'])
            .strip_prefix("---")
            .is_some_and(|gap| gap.trim().is_empty())
            && text[next..].starts_with("---");
        let (Some(root), Some(guide)) = (self.search.guide, self.keyed_guide()) else {
            let is_one_line = !text[candidate.span.clone()].contains('\n');
            return Some(if is_one_line && !self.locator.candidates.is_empty() {
                Rank::Fragment
            } else {
                Rank::Bare
            });
        };
        let is_filled = root.is_filled_by(value)
            || guide.is_filled_by(value)
            || value.len() == 1 && value.members().any(|(_, inner)| root.is_filled_by(inner));
        let keys_follow = || match line::token(input, first_content(input, next).content) {
            Token::Key(key) => guide.knows(key.name(input)),
            _ => false,
        };
        if is_front_matter && is_filled && !keys_follow() {
            self.locator.no_yaml_before = usize::MAX;
            return Some(Rank::Fenced);
        }
        // Prose that explains the fields writes `Name: …`, or follows an answer that was set apart.
        let is_exact = |(key, _): (&str, _)| {
            guide.alternatives(types::OBJECT).any(|object| object.keys.exact(key).is_some())
        };
        let has_exact_key = value.at(0).unwrap_or(value).members().any(is_exact);
        let follows_answer = self.locator.candidates.last().is_some_and(|last| {
            last.format == Format::Json && root.is_filled_by(self.tape.value(text, last.root))
        });
        let is_alone = self.locator.candidates.is_empty();
        (is_filled || has_exact_key).then_some(if follows_answer || !has_exact_key && !is_alone {
            Rank::Fragment
        } else {
            Rank::Bare
        })
    }
}

pub(super) fn starts_any_yaml(input: &Input<'_>, line: Line) -> bool {
    match line::token(input, line.content) {
        Token::Key(key) => !line::is_sentence(input, line, key),
        Token::Dash { .. } | Token::ExplicitKey => true,
        _ => {
            matches!(input.byte(line.content), b'[' | b'{' | b'&' | b'!')
                || line::marker(input, line) == Some(b'-') && !line::is_spent(input, line.start + 3)
        }
    }
}
