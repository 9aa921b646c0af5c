//! Scalars in quotes, and text that only starts with one.

use std::ops::Range;

use super::line::{self, Line, Token};
use super::{Run, plain};
use crate::json::Ending;
use crate::tape::Tag;
use crate::text::escape::{self, Decoder, Dialect};
use crate::text::{Input, Step, search};
use crate::{Repair, Rule};

/// The next quote that is not escaped, or line feed, from `at` on.
#[inline]
pub(crate) fn next_stop(input: &Input<'_>, mut at: usize, quote: u8) -> usize {
    loop {
        at = search::any_of(
            input.bytes(),
            at,
            [quote, b'\n', if quote == b'"' { b'\\' } else { quote }],
        );
        match input.byte(at) {
            b'\\' => at += 1 + usize::from(matches!(input.byte(at + 1), b'"' | b'\\')),
            b'\'' if input.byte(at + 1) == b'\'' => at += 2,
            _ => return at,
        }
    }
}

/// The quote that closes the one at `start` on the same line.
pub(super) fn end_on_line(input: &Input<'_>, start: usize) -> Option<usize> {
    let quote = input.byte(start);
    Some(next_stop(input, start + 1, quote)).filter(|&end| input.byte(end) == quote)
}

/// Appends the text that `body`, which stands at `offset` between two of `quote`, spells.
pub(crate) fn decode(
    body: &str,
    offset: usize,
    quote: u8,
    strict: bool,
    out: &mut String,
    repairs: &mut Vec<Repair>,
) {
    let mut decoder = Decoder {
        body,
        offset,
        dialect: Dialect { strict, codes: true, yaml: true },
        out,
        repairs,
    };
    let (mut from, mut blank_lines, mut is_joined) = (0, None, false);
    for line in body.split('\n') {
        let (is_first, is_last) = (from == 0, from + line.len() == body.len());
        let text = if is_first { line } else { line.trim_start_matches([' ', '\t']) };
        let start = from + line.len() - text.len();
        let text = if is_last { text } else { text.trim_end_matches('\r') };
        from += line.len() + 1;
        let mut kept = if is_last { text } else { text.trim_end_matches([' ', '\t']) };
        if kept.is_empty() && !is_first && !is_last {
            blank_lines = blank_lines.map(|count| count + 1);
            continue;
        }
        decoder.out.extend(
            blank_lines.filter(|&count| count > 0 || !is_joined).into_iter().flat_map(plain::joint),
        );
        // A last backslash escapes the blank after it, or else the line break.
        let is_escape =
            quote == b'"' && !is_last && (kept.len() - kept.trim_end_matches('\\').len()) % 2 == 1;
        is_joined = is_escape && kept.len() == text.len();
        if is_escape {
            kept = &text[..if is_joined { kept.len() - 1 } else { kept.len() + 1 }];
        }
        if quote == b'"' {
            decoder.decode(start..start + kept.len());
        } else {
            write_single_quoted(kept, decoder.out);
        }
        blank_lines = Some(0);
    }
}

/// `''` is YAML's way to write a quote, and `\'` is a slip for it.
fn write_single_quoted(text: &str, out: &mut String) {
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\'') {
        let doubled = after.strip_prefix('\'');
        out.push_str(before.strip_suffix('\\').filter(|_| doubled.is_none()).unwrap_or(before));
        out.push('\'');
        rest = doubled.unwrap_or(after);
    }
    out.push_str(rest);
}

/// Appends what is certain of the first line of the string at `start`, past `from`. Gives how far that is.
pub(super) fn write_arriving(
    text: &str,
    start: usize,
    from: usize,
    strict: bool,
    out: &mut String,
) -> usize {
    let (quote, offset) = (text.as_bytes()[start], start + 1);
    let end = next_stop(&Input::so_far(text), from, quote).min(text.len());
    let end = from + text[from..end].trim_end_matches([' ', '\t', '\r']).len();
    if quote == b'\'' {
        let certain = text[from..end].trim_end_matches('\\');
        write_single_quoted(certain, out);
        return from + certain.len();
    }
    let body = &text[offset..end];
    let body = &body[..escape::decided_len(body, from - offset)];
    let mut decoder = Decoder {
        body,
        offset,
        dialect: Dialect { strict, codes: true, yaml: true },
        out,
        repairs: &mut Vec::new(),
    };
    offset + decoder.decode(from - offset..body.len())
}

/// How the search for a closing quote ended.
pub(super) enum Found {
    /// At this quote, with so many before it that are part of the text.
    Quote(usize, usize),
    /// The quote is missing, and the text ends here.
    Missing(usize),
    /// The reply ends first.
    Cut,
    /// The first quote only opens a quoted phrase in a plain text.
    Phrase,
}

impl Run<'_, '_> {
    #[inline]
    pub(super) fn read_quoted(&mut self, at: usize) -> Step {
        let (input, node) = (self.input, self.tape.nodes.len());
        let shape = self.reader.slot.shape;
        let found = self.find_closing_quote(at, |after| {
            let after = self.past_comma(after);
            let next = input.skip_blanks(after);
            line::is_spent(input, after)
                && !(input.byte(next) == b'#' && self.is_hash_text(next, shape))
        });
        let end = match found {
            Found::Phrase => return self.read_signed_text(at),
            Found::Quote(quote, _) => quote + 1,
            Found::Missing(end) => end,
            Found::Cut => input.len(),
        };
        let next = line::next(input, end);
        input.settled()?;
        self.push_quoted(at, &found);
        if let Found::Quote(..) = found {
            self.drop_comma(end);
        }
        match found {
            Found::Cut if self.reader.slot.is_key => {
                self.tape.nodes.pop();
                self.finish(end, Ending::Cut)
            }
            Found::Cut => self.finish(end, Ending::Cut),
            _ => self.fill(node, end, next),
        }
    }

    /// Looks for the end of the string at `start`. A quote ends it if `closes` says so of what follows.
    #[inline]
    pub(super) fn find_closing_quote(&self, start: usize, closes: impl Fn(usize) -> bool) -> Found {
        let (input, quote) = (self.input, self.input.byte(start));
        let (mut at, mut inner, mut ends_phrase, mut is_first_line) = (start, 0, false, true);
        // Those within a word, as in `don't`, open and close nothing.
        let mut apostrophes = 0;
        loop {
            at = next_stop(input, at + 1, quote);
            if input.byte(at) == quote {
                if closes(at + 1) {
                    // `"Save" and "Load"` has two phrases, where `'the users' files'` has a slip.
                    return if ends_phrase && (inner - apostrophes) % 2 == 0 && is_first_line {
                        Found::Phrase
                    } else {
                        Found::Quote(at, inner)
                    };
                }
                let is_closing = !matches!(input.char_before(at), ' ' | '(' | '=' | '\\')
                    && !input.char(at + 1).is_alphanumeric();
                ends_phrase |= inner == 0 && is_closing && at > start + 1;
                inner += 1;
                apostrophes += usize::from(input.is_apostrophe(at));
                continue;
            }
            let text = input.text[start..at].trim_end();
            let end = start + text.len();
            // The last quote passed for half of `''`, or for the end of `"C:\dir\"`.
            let hides_quote = || match quote {
                b'"' => {
                    !self.reader.setting.strict
                        && text
                            .strip_suffix('"')
                            .is_some_and(|body| escape::ends_in_path(&body[1..]))
                }
                _ => inner % 2 == 1 && text.ends_with('\''),
            };
            if text.len() > 2 && hides_quote() {
                return Found::Quote(end - 1, inner);
            } else if ends_phrase && is_first_line {
                return Found::Phrase;
            }
            let below = Line::first_filled(input, line::next(input, at));
            if input.is_end(below.content) && !input.stopped {
                return Found::Cut;
            } else if input.is_end(below.content) || self.interrupts_quotes(below) {
                // `'90s music` and `'Tis` start with an apostrophe.
                let is_elision = quote == b'\''
                    && (input.byte(start + 1).is_ascii_digit()
                        || text.starts_with("'Tis ")
                        || text.starts_with("'Twas "));
                return if is_first_line && (inner > 0 || is_elision) {
                    Found::Phrase
                } else {
                    Found::Missing(end)
                };
            }
            (at, is_first_line) = (below.start - 1, false);
        }
    }

    /// Whether `line` is plainly structure, so that the quotes above it were never closed.
    fn interrupts_quotes(&self, line: Line) -> bool {
        let (input, frames) = (self.input, &self.reader.frames);
        let lines_up = |is_list| {
            frames
                .iter()
                .filter(move |frame| frame.is_list == is_list && frame.indent == line.column())
        };
        if line.column() > self.reader.slot.parent.max(0) {
            return false;
        }
        match line::token(input, line.content) {
            Token::Key(key) => lines_up(false).any(|frame| {
                self.knows(frame, key) != Some(false)
                    || key.is_identifier(input)
                    || matches!(input.byte(key.after + 1), b'"' | b'\'')
            }),
            Token::Dash { .. } => lines_up(true).next().is_some(),
            _ => self.is_boundary(line),
        }
    }

    /// Adds the string that starts with the quote at `start`.
    #[inline]
    pub(super) fn push_quoted(&mut self, start: usize, found: &Found) {
        let text = self.input.text;
        let (body_end, end) = match *found {
            Found::Quote(quote, 0) => (quote, quote + 1),
            Found::Quote(quote, _) => {
                self.tape.repair(Rule::InnerQuote, start..quote + 1);
                (quote, quote + 1)
            }
            Found::Missing(end) => {
                self.tape.repair(Rule::MissingQuote, end..end);
                (end, end)
            }
            Found::Cut | Found::Phrase => {
                (start + 1 + escape::whole_escapes_len(&text[start + 1..]), text.len())
            }
        };
        self.push_body(start + 1..body_end, start..end);
    }

    #[inline]
    pub(super) fn push_body(&mut self, body: Range<usize>, span: Range<usize>) {
        let (text, quote) = (self.input.text, self.input.bytes()[body.start - 1]);
        if search::any_of(text.as_bytes(), body.start, [quote, b'\n', b'\\']) >= body.end {
            return self.tape.push(Tag::String, body, span);
        }
        let (from, tape) = (self.tape.arena.len(), &mut *self.tape);
        decode(
            &text[body.clone()],
            body.start,
            quote,
            self.reader.setting.strict,
            &mut tape.arena,
            &mut tape.repairs,
        );
        tape.push_written(Tag::String, from, span);
    }
}
