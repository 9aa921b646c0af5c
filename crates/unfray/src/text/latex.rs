//! LaTeX commands that happen to start like an escape, as `\frac` starts like a form feed.

/// Commands whose other reading is a control character followed by nonsense, such as `rac`.
const UNMISTAKABLE: &[&str] = &[
    "backslash",
    "bar",
    "barwedge",
    "because",
    "begin",
    "beta",
    "beth",
    "between",
    "bf",
    "big",
    "bigcap",
    "bigcirc",
    "bigcup",
    "bigg",
    "biggl",
    "biggr",
    "bigl",
    "bigodot",
    "bigoplus",
    "bigotimes",
    "bigr",
    "bigsqcup",
    "bigstar",
    "bigtriangledown",
    "bigtriangleup",
    "bigvee",
    "bigwedge",
    "binom",
    "blacksquare",
    "blacktriangle",
    "bm",
    "bmod",
    "boldsymbol",
    "bot",
    "bowtie",
    "boxed",
    "bra",
    "braket",
    "breve",
    "bullet",
    "fbox",
    "flat",
    "footnote",
    "footnotesize",
    "forall",
    "frac",
    "frak",
    "frown",
    "nabla",
    "nearrow",
    "newcommand",
    "newline",
    "newpage",
    "nexists",
    "ngeq",
    "nleq",
    "noindent",
    "nolimits",
    "nonumber",
    "normalsize",
    "notin",
    "nparallel",
    "nsubseteq",
    "nsupseteq",
    "nwarrow",
    "rangle",
    "rbrace",
    "rbrack",
    "rceil",
    "renewcommand",
    "rfloor",
    "rho",
    "right",
    "rightarrow",
    "rightharpoonup",
    "rightleftharpoons",
    "rightsquigarrow",
    "rVert",
    "rvert",
    "tbinom",
    "textbf",
    "textcolor",
    "textdegree",
    "textit",
    "textrm",
    "textsc",
    "textsf",
    "textstyle",
    "textsubscript",
    "textsuperscript",
    "texttt",
    "textwidth",
    "tfrac",
    "therefore",
    "theta",
    "thickapprox",
    "tilde",
    "times",
    "triangle",
    "triangledown",
    "triangleleft",
    "triangleq",
    "triangleright",
];

/// Commands whose other reading could be meant, such as a line break and `mid`.
const AMBIGUOUS: &[&str] = &[
    "natural", "ne", "neg", "neq", "ni", "nmid", "not", "nu", "ref", "rm", "root", "rule", "tag",
    "tan", "tanh", "tau", "text", "tiny", "to", "top", "tt",
];

/// A bit for each command's [`slot`], which rules out most words after a line break at once.
const SLOTS: [u64; 64] = {
    let (mut slots, mut n) = ([0; 64], 0);
    while n < UNMISTAKABLE.len() + AMBIGUOUS.len() {
        let name =
            if n < AMBIGUOUS.len() { AMBIGUOUS[n] } else { UNMISTAKABLE[n - AMBIGUOUS.len()] };
        let (word, bit) = slot(name.as_bytes());
        slots[word] |= bit;
        n += 1;
    }
    slots
};

/// Where in [`SLOTS`] a name of two letters or more belongs.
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
    let before = &bytes[at.saturating_sub(REACH)..at];
    let after = &bytes[end..bytes.len().min(end + REACH)];
    let is_latex = match name {
        // A row break, where the environment's own backslash was not doubled.
        [] if after.first() == Some(&b'\\') => {
            return is_row_break(before, after).then_some(at + 2);
        }
        [b'b' | b'f' | b'n' | b'r' | b't', _, ..] => {
            let (word, bit) = slot(name);
            SLOTS[word] & bit != 0
                && (is_in(UNMISTAKABLE, name)
                    || is_in(AMBIGUOUS, name) && is_meant(name, before, after))
        }
        // YAML has escapes for these too, but nobody follows a bell or an escape with a word.
        [b'a' | b'e' | b'v' | b'L' | b'N' | b'P', b'a'..=b'z', ..] => yaml,
        _ => false,
    };
    is_latex.then_some(end)
}

/// Whether `rest`, the text so far after a backslash, might yet spell a command.
pub(super) fn may_start(rest: &[u8]) -> bool {
    UNMISTAKABLE.iter().chain(AMBIGUOUS).any(|name| name.as_bytes().starts_with(rest))
}

fn command(bytes: &[u8], at: usize) -> &[u8] {
    let rest = &bytes[at + 1..];
    &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()]
}

fn is_in(commands: &[&str], name: &[u8]) -> bool {
    commands.iter().any(|command| command.as_bytes() == name)
}

/// The text is short, and a full substring search would add kilobytes to `unfray/lite`.
fn last_of(text: &[u8], part: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(part[0], text).find(|&at| text[at..].starts_with(part))
}

fn is_row_break(before: &[u8], after: &[u8]) -> bool {
    let single = |text: &[u8], at: usize| at == 0 || text[at - 1] != b'\\';
    matches!(after.get(1), Some(b' ' | b'\n' | b'0'..=b'9' | b'-'))
        && last_of(before, b"\\begin{").is_some_and(|at| single(before, at))
}

/// Whether an ambiguous command stands where only LaTeX makes sense.
fn is_meant(name: &[u8], before: &[u8], after: &[u8]) -> bool {
    // A writer who doubles the backslash of other commands means a control character by this one.
    let nearby = [before, after];
    if nearby
        .iter()
        .any(|text| text.windows(3).any(|three| matches!(three, [b'\\', b'\\', b'a'..=b'z'])))
    {
        return false;
    }
    let is_line_break = name[0] == b'n';
    let (previous, next) =
        (before.last().copied().unwrap_or(b' '), after.first().copied().unwrap_or(b' '));
    if next == b'{' && name.len() > 2 {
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
        return between_operands && (name == b"neq" || nearby.into_iter().any(has_command));
    }
    nearby.into_iter().any(has_command) || between_operands && matches!(name, b"to" | b"tan")
}

/// Whether the place between `before` and `after` is inside `$…$`, `$$…$$`, `\(…\)` or `\[…\]`.
fn in_formula(before: &[u8], after: &[u8]) -> bool {
    let last = |pair: &[u8]| last_of(before, pair);
    if last(b"\\(") > last(b"\\)") || last(b"\\[") > last(b"\\]") {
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

/// Whether `text` holds a backslash and a word that can only be a command.
fn has_command(text: &[u8]) -> bool {
    memchr::memchr_iter(b'\\', text).any(|at| match command(text, at) {
        name @ [b'b' | b'f' | b'n' | b'r' | b't' | b'u', ..] => is_in(UNMISTAKABLE, name),
        name => name.len() > 1,
    })
}
