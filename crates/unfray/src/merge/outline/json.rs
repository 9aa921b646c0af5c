//! What is open at a point of a JSON text. Faults are counted and passed over.

use crate::MAX_DEPTH;
use crate::merge::words;

/// How many of a container's latest items are remembered.
const RECENT: usize = 8;

/// An open array or object.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Where its bracket is.
    pub start: usize,
    pub is_array: bool,
    /// How many elements or members have started.
    pub count: usize,
    recent: [usize; RECENT],
}

impl Frame {
    /// Where the latest elements or members start, newest first.
    pub fn items(&self) -> impl Iterator<Item = usize> {
        (self.count.saturating_sub(RECENT)..self.count).rev().map(|n| self.recent[n % RECENT])
    }
}

/// What the innermost container takes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// An element or a key.
    Item,
    Colon,
    /// The value of a member.
    Value,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    None,
    String {
        quote: u8,
        escaped: bool,
    },
    Number,
    /// The letters that a literal still needs.
    Literal(&'static [u8]),
    /// A bare word that is already counted as a fault.
    Word,
    Slash,
    LineComment,
    BlockComment {
        star: bool,
    },
}

/// The state of a scan, which can stop and go on at any byte.
#[derive(Clone, Debug)]
pub struct Json {
    pub frames: Vec<Frame>,
    pub expect: Expect,
    pub faults: usize,
    /// Where the latest string or bare word starts.
    pub token_start: usize,
    /// Where the last byte that belongs to the data ends.
    pub end: usize,
    /// Whether the data is over and something else has begun.
    pub over: bool,
    token: Token,
    /// Containers that are open past the depth limit.
    untracked: usize,
}

impl Json {
    pub fn new(start: usize) -> Self {
        Self {
            frames: Vec::new(),
            expect: Expect::Item,
            faults: 0,
            token_start: start,
            end: start,
            over: false,
            token: Token::None,
            untracked: 0,
        }
    }

    /// Whether `line` plainly starts JSON, and not a link, a citation or a template.
    pub fn starts(line: &str) -> bool {
        let inner = line.get(1..).unwrap_or("").trim_ascii_start();
        match line.as_bytes().first() {
            Some(b'{') => inner.is_empty() || inner.starts_with(['"', '\'']),
            Some(b'[') => {
                let is_scalar = |first: &str| {
                    matches!(first, "true" | "false" | "null")
                        || first.parse().is_ok_and(f64::is_finite)
                };
                let first =
                    words::head(inner, 64).split_once(',').map(|(first, _)| first.trim_ascii());
                inner.is_empty()
                    || inner.starts_with(['{', '[', '"'])
                    || first.is_some_and(is_scalar)
            }
            _ => false,
        }
    }

    pub fn in_string(&self) -> bool {
        matches!(self.token, Token::String { .. })
    }

    pub fn in_comment(&self) -> bool {
        matches!(self.token, Token::LineComment | Token::BlockComment { .. })
    }

    /// Whether the innermost container's latest item has begun and is not yet whole.
    pub fn in_item(&self) -> bool {
        matches!(self.expect, Expect::Colon | Expect::Value)
            || matches!(self.token, Token::String { .. } | Token::Literal([_, ..]))
    }

    /// How many faults the scan would find in `parts`.
    pub fn faults_in(&self, parts: [&str; 2]) -> usize {
        let mut trial = self.clone();
        parts.iter().for_each(|part| trial.feed(part.as_bytes(), 0));
        trial.faults - self.faults
    }

    /// Scans `bytes`, which lie at `base` in the text.
    pub fn feed(&mut self, bytes: &[u8], base: usize) {
        let mut at = 0;
        while at < bytes.len() && !self.over {
            if let Token::String { quote, escaped: false } = self.token {
                let plain = |&&byte: &&u8| byte != quote && byte != b'\\' && byte != b'\n';
                at += bytes[at..].iter().take_while(plain).count();
            }
            let Some(&byte) = bytes.get(at) else { break };
            if self.token == Token::None || !self.continue_token(byte) {
                self.start_token(byte, base + at);
            }
            at += 1;
        }
        if !self.frames.is_empty() {
            self.end = base + bytes.len();
        }
    }

    /// Gives `byte` to the token in progress. False if that token ended before it.
    fn continue_token(&mut self, byte: u8) -> bool {
        let in_word = byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-' | 0x80..);
        self.token = match (self.token, byte) {
            (Token::String { quote, escaped: false }, _) if byte == quote => Token::None,
            (Token::String { quote, escaped }, _) => {
                self.faults += usize::from(byte == b'\n');
                Token::String { quote, escaped: !escaped && byte == b'\\' }
            }
            (Token::Slash, b'/') => Token::LineComment,
            (Token::Slash, b'*') => Token::BlockComment { star: false },
            (Token::LineComment, b'\n') | (Token::BlockComment { star: true }, b'/') => Token::None,
            (Token::LineComment, _) => Token::LineComment,
            (Token::BlockComment { .. }, _) => Token::BlockComment { star: byte == b'*' },
            (Token::Number, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-') => Token::Number,
            (Token::Literal([due, rest @ ..]), _) if byte == *due => Token::Literal(rest),
            (token, _) if in_word => {
                self.faults += usize::from(token != Token::Word);
                Token::Word
            }
            (token, _) => {
                self.faults += usize::from(matches!(token, Token::Literal([_, ..]) | Token::Slash));
                self.token = Token::None;
                return false;
            }
        };
        true
    }

    fn start_token(&mut self, byte: u8, at: usize) {
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' => {}
            b'{' | b'[' => {
                self.start_value(at, false);
                self.expect = Expect::Item;
                if self.frames.len() == MAX_DEPTH {
                    self.untracked += 1;
                } else {
                    let is_array = byte == b'[';
                    self.frames.push(Frame { start: at, is_array, count: 0, recent: [0; RECENT] });
                }
            }
            b'}' | b']' => {
                let matched = self.frames.last().is_some_and(|top| top.is_array == (byte == b']'));
                let early = matches!(self.expect, Expect::Colon | Expect::Value);
                self.faults += usize::from(!matched || early);
                match self.untracked {
                    0 => drop(self.frames.pop()),
                    _ => self.untracked -= 1,
                }
                (self.expect, self.end) = (Expect::Comma, at + 1);
            }
            b',' => {
                self.faults += usize::from(self.expect != Expect::Comma || self.frames.is_empty());
                self.expect = Expect::Item;
            }
            // A key after a comma shows that the bracket before them closed too early.
            b'"' if self.frames.is_empty() && self.expect == Expect::Item => {
                self.start_token(b'{', at);
                self.start_token(byte, at);
            }
            _ if self.frames.is_empty() => self.over = true,
            b':' => {
                self.faults += usize::from(self.expect != Expect::Colon);
                self.expect = Expect::Value;
            }
            b'/' => self.token = Token::Slash,
            _ => {
                let apostrophe = byte == b'\'' && self.expect != Expect::Comma;
                self.token = match byte {
                    _ if byte == b'"' || apostrophe => {
                        Token::String { quote: byte, escaped: false }
                    }
                    b'0'..=b'9' | b'-' => Token::Number,
                    b't' => Token::Literal(b"rue"),
                    b'f' => Token::Literal(b"alse"),
                    b'n' => Token::Literal(b"ull"),
                    _ => Token::Word,
                };
                self.faults += usize::from(self.token == Token::Word);
                self.token_start = at;
                self.start_value(at, self.in_string());
            }
        }
    }

    fn start_value(&mut self, at: usize, is_string: bool) {
        let Some(top) = self.frames.last_mut() else { return };
        let starts_item = matches!(self.expect, Expect::Item | Expect::Comma);
        let is_key = starts_item && !top.is_array;
        if starts_item {
            top.recent[top.count % RECENT] = at;
            top.count += 1;
        }
        let unexpected = matches!(self.expect, Expect::Colon | Expect::Comma);
        self.faults += usize::from(unexpected || (is_key && !is_string));
        self.expect = if is_key { Expect::Colon } else { Expect::Comma };
    }
}
