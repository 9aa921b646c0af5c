//! LaTeX commands that happen to start like an escape, as `\frac` starts like a form feed.

use std::ops::Range;

use super::search;

/// Commands whose other reading is a control character followed by nonsense, such as `rac`.
#[rustfmt::skip]
static UNMISTAKABLE: Commands = Commands::new(&[
    "backslash", "bar", "barwedge", "because", "begin", "beta", "beth", "between", "bf", "big",
    "bigcap", "bigcirc", "bigcup", "bigg", "biggl", "biggr", "bigl", "bigodot", "bigoplus",
    "bigotimes", "bigr", "bigsqcup", "bigstar", "bigtriangledown", "bigtriangleup", "bigvee",
    "bigwedge", "binom", "blacksquare", "blacktriangle", "bm", "bmod", "boldsymbol", "bot",
    "bowtie", "boxed", "bra", "braket", "breve", "bullet", "fbox", "flat", "footnote",
    "footnotesize", "forall", "frac", "frak", "frown", "nabla", "nearrow", "newcommand", "newline",
    "newpage", "noindent", "nolimits", "nonumber", "normalsize", "notin", "nsubseteq", "nsupseteq",
    "nwarrow", "rangle", "rbrace", "rbrack", "rceil", "renewcommand", "rfloor", "rho", "right",
    "rightarrow", "rightharpoonup", "rightleftharpoons", "rightsquigarrow", "rVert", "rvert",
    "tbinom", "textbf", "textcolor", "textdegree", "textit", "textrm", "textsc", "textsf",
    "textstyle", "textsubscript", "textsuperscript", "texttt", "textwidth", "tfrac", "therefore",
    "theta", "thickapprox", "tilde", "times", "triangle", "triangledown", "triangleleft",
    "triangleq", "triangleright",
]);

/// Commands whose other reading could be meant, such as a line break and `mid`.
#[rustfmt::skip]
static AMBIGUOUS: Commands = Commands::new(&[
    "natural", "ne", "neg", "neq", "nexists", "ngeq", "ni", "nleq", "nmid", "not", "nparallel",
    "nu", "ref", "rm", "root", "rule", "tag", "tan", "tanh", "tau", "text", "tiny", "to", "top",
    "tt",
]);

struct Commands {
    names: &'static [&'static str],
    /// A bit for each name's [`slot`], which rules out most words after a line break at once.
    slots: [u64; 64],
}

impl Commands {
    const fn new(names: &'static [&'static str]) -> Self {
        let (mut slots, mut n) = ([0; 64], 0);
        while n < names.len() {
            let (word, bit) = slot(names[n].as_bytes());
            slots[word] |= bit;
            n += 1;
        }
        Self { names, slots }
    }

    #[inline(always)]
    fn may_have(&self, name: &[u8]) -> bool {
        name.len() > 1 && self.slots[slot(name).0] & slot(name).1 != 0
    }

    fn has(&self, name: &[u8]) -> bool {
        self.may_have(name) && self.names.iter().any(|known| known.as_bytes() == name)
    }
}

/// The word and the bit for a name of two letters or more.
const fn slot(name: &[u8]) -> (usize, u64) {
    (
        (name[1] as usize + name.len() * 26) % 64,
        1 << ((name[0] as usize * 7 + name[name.len() - 1] as usize) % 64),
    )
}

/// How far around a backslash evidence is looked for, which keeps the time linear.
const REACH: usize = 160;

/// The end of the command at the backslash `at`, if it is plainly LaTeX and would be misread.
pub(super) fn end(body: &str, at: usize, yaml: bool) -> Option<usize> {
    let bytes = body.as_bytes();
    let name = command(bytes, at);
    let end = at + 1 + name.len();
    let (before, after) = around(bytes, at..end);
    let is_latex = match name {
        // A row break, where the environment's own backslash was not doubled.
        [] if after.first() == Some(&b'\\') => {
            return is_row_break(before, after).then_some(at + 2);
        }
        [b'b' | b'f' | b'n' | b'r' | b't', _, ..] => {
            UNMISTAKABLE.has(name) || AMBIGUOUS.has(name) && is_meant(name, before, after)
        }
        // YAML has escapes for these too, but nobody follows a bell or an escape with a word.
        [b'a' | b'e' | b'v' | b'L' | b'N' | b'P', b'a'..=b'z', ..] => yaml,
        _ => false,
    };
    is_latex.then_some(end)
}

/// As [`end`], for a command that is in no list. It takes a string with stray backslashes to tell.
pub(super) fn end_of_unlisted(body: &str, at: usize) -> Option<usize> {
    let bytes = body.as_bytes();
    let name = command(bytes, at);
    let end = at + 1 + name.len();
    let (before, after) = around(bytes, at..end);
    let is_set_off = matches!(before.last(), None | Some(b' ' | b'$' | b'}'));
    let is_latex = match name {
        [b'n', _, _, ..] => is_set_off && after.starts_with(b"{"),
        [b'b' | b'f' | b'r' | b't', b'a'..=b'z', _, ..] => {
            is_set_off && (after.starts_with(b"{") || has_command(before) || has_command(after))
        }
        _ => false,
    };
    is_latex.then_some(end)
}

fn around(bytes: &[u8], span: Range<usize>) -> (&[u8], &[u8]) {
    let after = &bytes[span.end..];
    (&bytes[span.start.saturating_sub(REACH)..span.start], &after[..after.len().min(REACH)])
}

/// Whether `rest`, the text so far after a backslash, might yet spell a command.
pub(super) fn may_start(rest: &[u8]) -> bool {
    UNMISTAKABLE.names.iter().chain(AMBIGUOUS.names).any(|name| name.as_bytes().starts_with(rest))
}

/// A quick test that fails for most of JSON's escapes, and for none that starts a command.
#[inline(always)]
pub(super) fn may_be_command(bytes: &[u8], at: usize) -> bool {
    match bytes[at + 1..] {
        [b'b' | b'f' | b'n' | b'r' | b't', b'a'..=b'z' | b'V', ..] => {
            let name = command(bytes, at);
            UNMISTAKABLE.may_have(name) || AMBIGUOUS.may_have(name)
        }
        [b'\\', next, ..] => follows_row(next),
        _ => false,
    }
}

#[inline(always)]
fn command(bytes: &[u8], at: usize) -> &[u8] {
    &bytes[at + 1..search::past_letters(bytes, at + 1)]
}

fn follows_row(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'0'..=b'9' | b'-')
}

fn is_row_break(before: &[u8], after: &[u8]) -> bool {
    let single = |text: &[u8], at: usize| at == 0 || text[at - 1] != b'\\';
    after.get(1).copied().is_some_and(follows_row)
        && search::pairs(before, *b"\\b")
            .filter(|&at| before[at..].starts_with(b"\\begin{"))
            .last()
            .is_some_and(|at| single(before, at))
}

/// Whether an ambiguous command stands where only LaTeX makes sense.
fn is_meant(name: &[u8], before: &[u8], after: &[u8]) -> bool {
    // A writer who doubles the backslash of other commands means a control character by this one.
    let nearby = [before, after];
    if nearby.into_iter().any(has_doubled_backslash) {
        return false;
    }
    let is_line_break = name[0] == b'n';
    let (previous, next) =
        (before.last().copied().unwrap_or(b' '), after.first().copied().unwrap_or(b' '));
    if next == b'{' && (name.len() > 2 || !is_line_break) {
        return true;
    }
    // A line break follows a word or a stop at once; a command follows a space or an operator.
    let set_off =
        matches!(previous, b' ' | b'$' | b'{' | b'(' | b'=' | b'+' | b'-' | b'^' | b'_' | b'}');
    if in_formula(before, after) {
        let one_letter_before = !before.iter().rev().nth(1).is_some_and(u8::is_ascii_alphanumeric);
        return !is_line_break || set_off || one_letter_before && previous.is_ascii_alphabetic();
    }
    let between_operands = before.ends_with(b" ") && next == b' ' && after.get(1) != Some(&b'=');
    if is_line_break {
        return between_operands && (name.ends_with(b"eq") || nearby.into_iter().any(has_command));
    }
    nearby.into_iter().any(has_command) || between_operands && matches!(name, b"to" | b"tan")
}

/// Whether the place between `before` and `after` is inside `$…$`, `$$…$$`, `\(…\)` or `\[…\]`.
fn in_formula(before: &[u8], after: &[u8]) -> bool {
    let last = |bracket| search::pairs(before, [b'\\', bracket]).last();
    if last(b'(') > last(b')') || last(b'[') > last(b']') {
        return true;
    }
    // An opening `$` has no space after it and a closing one has none before, nor a digit after.
    let (Some(open), Some(close)) = (memchr::memrchr(b'$', before), memchr::memchr(b'$', after))
    else {
        return false;
    };
    let display = before[..open].ends_with(b"$") && after[close + 1..].starts_with(b"$");
    let opens = before.get(open + 1) != Some(&b' ')
        && !before[..open].last().is_some_and(u8::is_ascii_alphanumeric);
    let closes = !after[..close].ends_with(b" ")
        && !after.get(close + 1).is_some_and(u8::is_ascii_alphanumeric);
    opens && closes && !after[..close].ends_with(b"\\n")
        || display && before[open + 1..].contains(&b' ')
}

fn has_doubled_backslash(text: &[u8]) -> bool {
    search::pairs(text, *b"\\\\").any(|at| text.get(at + 2).is_some_and(u8::is_ascii_lowercase))
}

/// Whether `text` holds a backslash and a word that can only be a command.
fn has_command(text: &[u8]) -> bool {
    search::all(text, b'\\').any(|at| match command(text, at) {
        name @ [b'b' | b'f' | b'n' | b'r' | b't', ..] => UNMISTAKABLE.has(name),
        [b'u', rest @ ..] => !rest.iter().take(4).all(u8::is_ascii_hexdigit) && rest.len() > 3,
        name => name.len() > 1,
    })
}
