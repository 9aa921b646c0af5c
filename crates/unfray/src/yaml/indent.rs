//! Which open collection a line belongs to, also when its indentation is off, and where prose starts.

use super::line::{self, Key, Line, Token};
use super::{Frame, Run, State};
use crate::Rule;
use crate::error::excerpt;
use crate::json::Ending;
use crate::schema::shape::{Id, types};
use crate::text::Step;

/// How many lines of prose may stand between two keys of one unfenced document.
const MOST_STRAY_LINES: usize = 32;

impl Run<'_, '_> {
    /// Reads the key or dash that starts `line`, which is not the value of the one before.
    #[inline]
    pub(super) fn read_entry(&mut self, line: Line, token: Token) -> Step {
        let column = line.column();
        let is_list = matches!(token, Token::Dash { .. });
        let frames = &self.reader.frames;
        let exact =
            frames.iter().rposition(|frame| frame.indent == column && frame.is_list == is_list);
        // Mostly it is the next key or item of the innermost collection, or of one around it.
        let is_plain = matches!(token, Token::Key(_) | Token::Dash { .. }) && !line.has_tab();
        match exact {
            Some(depth)
                if is_plain
                    && (depth + 1 == frames.len() || !self.is_guided())
                    && (depth > 0 || !self.reader.setting.among_prose) =>
            {
                self.enter_at(depth, line, token)
            }
            _ => self.read_doubtful_entry(line, token),
        }
    }

    #[inline]
    fn enter_at(&mut self, depth: usize, line: Line, token: Token) -> Step {
        self.input.skip_blanks(match token {
            Token::Key(key) => key.after,
            _ => line.content + 1,
        });
        self.input.settled()?;
        self.close_to(depth + 1)?;
        if !matches!(token, Token::ExplicitValue) {
            self.pay_owed_value();
        }
        self.enter(token, line.content, line.column())
    }

    fn read_doubtful_entry(&mut self, line: Line, token: Token) -> Step {
        let input = self.input;
        let token = self.as_entry(line, token);
        let home = self.home_of(line, token);
        if self.is_prose(line, token, home) {
            return self.finish(line.start, Ending::Whole);
        }
        if let (Token::Key(key), Some(0)) = (token, home)
            && self.is_stray_sentence(line, key)
        {
            self.advance(line::next(input, key.after), State::LineStart)?;
            self.tape.repair(Rule::Comment, line.content..key.after);
            return Ok(());
        }
        let Some(depth) = home else {
            let end = input.line_end(line.content);
            if self.is_cut_at(end) {
                return self.finish(end, Ending::Cut);
            }
            let what = match token {
                Token::Other => "is not a key, a list item or part of a value",
                _ => "does not line up with any key or list item above it",
            };
            let text = input.text[line.content..end].trim_end();
            return self.invalid(
                line.content..line.content + text.len(),
                format!("{} {what}", excerpt(text)),
            );
        };
        let is_moved = self.reader.frames[depth].indent != line.column() || line.has_tab();
        self.enter_at(depth, line, token)?;
        if is_moved {
            self.tape.repair(Rule::Indent, line.start..line.content);
        }
        // Only the first line had a stray space before it.
        if depth == 0 && self.reader.frames[0].len == 2 {
            self.reader.frames[0].indent = self.reader.frames[0].indent.min(line.column());
        }
        Ok(())
    }

    /// The dash, or what the schema shows to stand for one, that starts a list at `at`.
    pub(super) fn dash(&self, token: Token, at: usize, shape: Id) -> Option<Token> {
        match token {
            Token::Dash { .. } => Some(token),
            _ => self
                .shape(shape)
                .filter(|shape| shape.allows(types::ARRAY) && !shape.allows(types::STRING))
                .and_then(|_| self.bullet(at)),
        }
    }

    /// `•`, `+`, `1.` and the like, or a dash with no space after it.
    fn bullet(&self, at: usize) -> Option<Token> {
        let input = self.input;
        let digits = input.skip(at, |byte| byte.is_ascii_digit());
        let after = match input.char(at) {
            '-' if input.char(at + 1).is_alphabetic() => {
                return Some(Token::Dash { after: at + 1 });
            }
            bullet @ ('•' | '・' | '·' | '●' | '◦') => {
                return Some(Token::Dash { after: at + bullet.len_utf8() });
            }
            bullet @ ('+' | '–' | '—') => at + bullet.len_utf8(),
            _ if digits > at && matches!(input.byte(digits), b'.' | b')') => digits + 1,
            _ => return None,
        };
        (input.byte(after) == b' ').then_some(Token::Dash { after })
    }

    /// `token`, or the dash or key that `line` starts with once small slips are forgiven.
    pub(super) fn as_entry(&self, line: Line, token: Token) -> Token {
        let frames = || self.reader.frames.iter().filter(|frame| frame.indent == line.column());
        let is_known = |key: &Key| {
            frames().any(|frame| {
                self.knows(frame, *key)
                    .unwrap_or(!frame.is_list && !self.reader.setting.among_prose)
            })
        };
        let bullet = self.bullet(line.content).filter(|_| {
            frames().next_back().is_some_and(|frame| {
                frame.is_list
                    && (line.spaces > 0
                        || !self.reader.setting.among_prose
                        || !line.follows_blank_line(self.input))
            })
        });
        match token {
            Token::Key(key)
                if self
                    .reader
                    .frames
                    .iter()
                    .any(|frame| !frame.is_list && frame.indent == line.column())
                    && !self.is_guided()
                    || is_known(&key) =>
            {
                token
            }
            Token::Key(_) | Token::Other => bullet
                .or_else(|| {
                    line::cramped_key(self.input, line.content)
                        .filter(is_known)
                        .filter(|_| matches!(token, Token::Other) || self.is_guided())
                        .map(Token::Key)
                })
                .unwrap_or(token),
            _ => token,
        }
    }

    /// Whether the schema names `key` in `frame`; `None` if it names no keys there.
    pub(super) fn knows(&self, frame: &Frame, key: Key) -> Option<bool> {
        let shape = self.shape(frame.shape).filter(|shape| !frame.is_list && shape.has_keys())?;
        Some(shape.knows(key.name(self.input)))
    }

    /// Whether the schema names `key` in `frame`, which does not have it yet.
    pub(super) fn awaits(&self, frame: &Frame, key: Key) -> bool {
        let mut members = self.tape.value(self.input.text, frame.node).members();
        self.knows(frame, key) == Some(true)
            && frame.len < 256
            && !members.any(|(name, _)| name == key.name(self.input))
    }

    /// The depth of the collection that `line` is an entry of.
    fn home_of(&self, line: Line, token: Token) -> Option<usize> {
        let (frames, column) = (&self.reader.frames, line.column());
        let is_list = matches!(token, Token::Dash { .. });
        let kin = || (0..frames.len()).rev().filter(move |&depth| frames[depth].is_list == is_list);
        let distance = |depth: &usize| (frames[*depth].indent - column).abs();
        let exact = kin().find(|depth| distance(depth) == 0);
        let near = || {
            let mut near = kin().filter(|depth| distance(depth) == 1);
            near.next().filter(|_| near.next().is_none())
        };
        // The keys of a list item, lined up with its dash.
        let under_dash = || {
            kin().find(|&depth| {
                depth > 0 && frames[depth - 1].is_list && frames[depth - 1].indent == column
            })
        };
        let left_of_root =
            || kin().next_back().filter(|&depth| depth == 0 && column < frames[0].indent);
        match token {
            Token::Key(key) => match exact {
                Some(depth) if self.knows(&frames[depth], key) != Some(false) => exact,
                Some(_) => under_dash().filter(|&depth| self.awaits(&frames[depth], key)).or(exact),
                None => kin()
                    .filter(|&depth| self.awaits(&frames[depth], key))
                    .min_by_key(distance)
                    .or_else(under_dash)
                    .or_else(near)
                    .or_else(left_of_root),
            },
            Token::Dash { .. } => {
                let is_flat = |frame: &Frame| {
                    frame.is_list
                        && self
                            .shape(frame.shape)
                            .is_some_and(|list| !list.item(0).allows(types::ARRAY))
                };
                let only_list = || {
                    kin().next().filter(|&depth| {
                        kin().count() == 1
                            && is_flat(&frames[depth])
                            && !self.reader.setting.among_prose
                            && column < frames[depth].indent
                    })
                };
                exact
                    .or_else(near)
                    .or_else(|| {
                        frames.last().filter(|frame| is_flat(frame)).map(|_| frames.len() - 1)
                    })
                    .or_else(left_of_root)
                    .or_else(only_list)
            }
            Token::ExplicitKey => exact,
            Token::ExplicitValue => exact.filter(|&depth| frames[depth].owes_value),
            Token::Other => None,
        }
    }

    /// Whether `key` is words such as `And the labels:` between two keys of an unfenced document.
    fn is_stray_sentence(&self, line: Line, key: Key) -> bool {
        let input = self.input;
        let key_follows = || {
            let below = Line::first_filled(input, line::next(input, key.after));
            below.column() <= line.column()
                && matches!(line::token(input, below.content), Token::Key(_))
        };
        self.reader.setting.among_prose
            && self.knows(&self.reader.frames[0], key) == Some(false)
            && key.words(input) > 1
            && line::is_spent(input, key.after)
            && key_follows()
    }

    /// Whether the line after `line` is one more item of an open list, by the schema's keys.
    fn item_follows(&self, line: Line) -> bool {
        let input = self.input;
        let below = Line::first_filled(input, line::next(input, line.content));
        let Token::Dash { after } = line::token(input, below.content) else { return false };
        let Token::Key(key) = line::token(input, input.skip_blanks(after)) else { return false };
        let lists = self
            .reader
            .frames
            .iter()
            .skip(1)
            .filter(|it| it.is_list && it.indent == below.column());
        lists
            .filter_map(|list| self.shape(list.shape))
            .any(|list| list.item(0).knows(key.name(input)))
    }

    /// Whether `line` is prose that ends an unfenced document.
    fn is_prose(&self, line: Line, token: Token, home: Option<usize>) -> bool {
        let (input, reader) = (self.input, &*self.reader);
        let Some(root) = reader.frames.first() else { return reader.setting.among_prose };
        let set_apart = line.follows_blank_line(input);
        match (token, home) {
            _ if !reader.setting.among_prose || self.item_follows(line) => false,
            // The last value announces these lines, so to end before them would lose them.
            (Token::Dash { .. }, None) if input.text[..reader.end].ends_with(':') => false,
            (Token::Key(key), Some(0)) => match self.knows(root, key) {
                Some(true) => false,
                Some(false) => {
                    let first = self.tape.value(input.text, root.node + 1).text();
                    let breaks_style = !key.is_identifier(input)
                        && (first.starts_with(char::is_lowercase) || key.words(input) > 2);
                    let is_remark = matches!(key.name(input), "Note" | "Explanation");
                    (breaks_style || is_remark)
                        && (set_apart || is_remark || key.words(input) > 1)
                        && !self.keys_follow(line)
                }
                None => set_apart && line::is_sentence(input, line, key),
            },
            (_, Some(_)) => {
                set_apart
                    && line.column() == 0
                    && home.is_some_and(|depth| reader.frames[depth].indent > 0)
            }
            (Token::Other, None) => {
                set_apart
                    || line.column() <= root.indent && !self.is_cut_at(input.line_end(line.content))
            }
            (_, None) => {
                set_apart && line.column() <= root.indent || self.is_guided() && line.column() == 0
            }
        }
    }

    /// Whether, soon after `line`, a key comes that the root still awaits.
    pub(super) fn keys_follow(&self, mut line: Line) -> bool {
        let input = self.input;
        let Some(root) = self.reader.frames.first().filter(|_| self.is_guided()) else {
            return false;
        };
        for _ in 0..MOST_STRAY_LINES {
            line = Line::first_filled(input, line::next(input, line.content));
            match line::token(input, line.content) {
                _ if input.is_end(line.content) => break,
                Token::Key(key)
                    if line.column() <= root.indent && self.knows(root, key) == Some(true) =>
                {
                    return self.awaits(root, key);
                }
                _ => {}
            }
        }
        false
    }
}
