//! Every way in which a returned value may differ from the reply's text.

use std::ops::Range;

use serde::ser::{Serialize, SerializeStruct, Serializer};

macro_rules! rules {
    ($($rule:ident $name:literal $summary:literal)*) => {
        /// A named repair or fit. `docs/repairs.md` has an example of each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $summary] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            /// The name that reports use, such as `trailing-comma`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$rule => $name,)* }
            }

            /// What the rule does, in a few words.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$rule => $summary,)* }
            }
        }
    };
}

rules! {
    ControlCharacter "control-character" "kept a raw line break or tab in a string"
    InvalidEscape "invalid-escape" "kept a backslash that starts no escape"
    NeedlessEscape "needless-escape" "dropped a backslash that escapes nothing"
    Latex "latex" "kept the backslash of a LaTeX command"
    WindowsPath "windows-path" "kept the backslashes of a Windows path"
    Regex "regex" "kept a backslash in a string that has others which start no escape"
    LoneSurrogate "lone-surrogate" "replaced half a surrogate pair with U+FFFD"
    OverEscaped "over-escaped" "undid one escaping too many"
    InnerQuote "inner-quote" "read a quote as part of its string"
    MissingQuote "missing-quote" "supplied a missing quote"
    QuoteStyle "quote-style" "read other quotes as double quotes"
    Concatenation "concatenation" "joined strings"
    BareKey "bare-key" "read a word as a key"
    BareString "bare-string" "read words as a string"
    Literal "literal" "read another language's true, false or null"
    NumberSpelling "number-spelling" "respelt a number"
    Tuple "tuple" "read a tuple as a list"
    Comment "comment" "skipped a comment"
    InvisibleCharacter "invisible-character" "skipped an invisible character"
    Blockquote "blockquote" "skipped the mark of a Markdown quotation"
    Punctuation "punctuation" "read other punctuation as JSON's"
    TrailingComma "trailing-comma" "dropped a comma before a closer"
    ExtraComma "extra-comma" "dropped a comma that separates nothing"
    MissingComma "missing-comma" "supplied a missing comma"
    MissingColon "missing-colon" "supplied a missing colon"
    MissingOpener "missing-opener" "supplied the brace before the first key"
    MissingCloser "missing-closer" "closed a list or object"
    ExtraCloser "extra-closer" "dropped a closer that closes nothing"
    WrongCloser "wrong-closer" "read a closer as the one that was due"
    DoubledBraces "doubled-braces" "read doubled braces as single"
    DuplicateKey "duplicate-key" "dropped a repeat of a key and its value"
    ValuesInARow "values-in-a-row" "read objects or documents in a row as one list"
    LeftOut "left-out" "passed a place where the model left data out"
    ColonInText "colon-in-text" "read a colon as text"
    HashInText "hash-in-text" "read a hash sign as text"
    SigilInText "sigil-in-text" "read a leading sign, bracket or quote as text"
    BlockIndent "block-indent" "kept a line that fell out of its block of text"
    Indent "indent" "moved a line to the level it belongs to"
    MissingSpace "missing-space" "supplied the space after a colon or dash"
    Bullet "bullet" "read a Markdown bullet as a list item"
    BoldKey "bold-key" "dropped Markdown emphasis from a key"
    FitNumber "fit-number" "read a string as the number it spells"
    FitInteger "fit-integer" "read a whole number as an integer"
    FitBoolean "fit-boolean" "read a word as true or false"
    FitString "fit-string" "kept a number or boolean as the text it was written as"
    FitEnum "fit-enum" "matched a choice that differs in case, spaces or underscores"
    FitKey "fit-key" "matched a key that differs in case, spaces or underscores"
    FitList "fit-list" "put one item in a list"
    FitNestedJson "fit-nested-json" "read the JSON inside a string"
    FitUnwrap "fit-unwrap" "removed a wrapper object"
}

/// One use of a [`Rule`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Repair {
    start: u32,
    end: u32,
    rule: Rule,
}

impl Repair {
    pub(crate) fn new(rule: Rule, span: Range<usize>) -> Self {
        Self { start: span.start as u32, end: span.end as u32, rule }
    }

    /// What was done.
    pub fn rule(self) -> Rule {
        self.rule
    }

    /// The bytes of the reply that it was done to; empty where something was missing.
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Serialize for Repair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Repair", 2)?;
        fields.serialize_field("rule", self.rule.name())?;
        fields.serialize_field("span", &[self.start, self.end])?;
        fields.end()
    }
}
