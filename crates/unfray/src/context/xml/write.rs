//! Writing elements as well-formed XML.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::{EMBED, GAP, KEY, STUB, VALUE, names};
use crate::context::tree::{Child, Element, Fields, Gap, Str, Value};

/// One element, indented by two spaces a level, with a final line break.
pub(crate) fn to_xml(element: &Element) -> String {
    written(String::new(), false, |writer| writer.block(element, 0))
}

/// [`to_xml`] after an XML declaration.
pub(crate) fn to_xml_document(root: &Element) -> String {
    let declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
    written(declaration.into(), false, |writer| writer.block(root, 0))
}

/// XML on one line that is equal for two elements if they look the same to a model.
pub(crate) fn fingerprint(element: &Element) -> String {
    written(String::new(), true, |writer| writer.element(element, None))
}

/// [`fingerprint`] without the element's own tags.
pub(crate) fn content_fingerprint(element: &Element) -> String {
    written(String::new(), true, |writer| writer.flow(&element.children))
}

/// The tag that opens a mark.
pub(crate) fn mark_tag(name: &str, value: &Value) -> String {
    written(String::new(), true, |writer| writer.open_mark(name, value))
}

/// The bytes that `element` takes at `depth`, if they are at most `limit`. The time this takes
/// depends on the limit, not on the element.
pub(crate) fn size_within(element: &Element, depth: usize, limit: usize) -> Option<usize> {
    struct Meter(usize);
    impl Write for Meter {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
            Ok(())
        }
    }
    let mut writer = Writer { out: Meter(limit), is_canonical: false };
    writer.block(element, depth).ok().map(|()| limit - writer.out.0)
}

/// `text` as a reader of the XML gets it: with a visible sign for each character that XML forbids.
pub(crate) fn as_shown(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| stand_in(c).is_none()) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| stand_in(c).unwrap_or(c)).collect()
}

fn stand_in(c: char) -> Option<char> {
    match c {
        '\t' | '\n' | '\r' => None,
        // The block of control pictures, such as ␛.
        '\0'..' ' => char::from_u32(0x2400 + u32::from(c)),
        '\u{fffe}' | '\u{ffff}' => Some(char::REPLACEMENT_CHARACTER),
        _ => None,
    }
}

fn written(
    out: String,
    is_canonical: bool,
    write: impl FnOnce(&mut Writer<String>) -> fmt::Result,
) -> String {
    let mut writer = Writer { out, is_canonical };
    // Writing to a string cannot fail.
    let _ = write(&mut writer);
    writer.out
}

/// For each byte, the places where the character that it starts may need escaping.
const SPECIAL: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'"' | b'\n' | b'\t' => IN_ATTRIBUTE,
            0..b' ' | b'&' | b'<' | b'>' | 0x7f | 0xc2 | 0xef => IN_ATTRIBUTE | IN_TEXT,
            _ => 0,
        };
        byte += 1;
    }
    table
};
const IN_TEXT: u8 = 1;
const IN_ATTRIBUTE: u8 = 2;

fn first_special(text: &[u8], place: u8) -> Option<usize> {
    let is_special = |byte: &u8| SPECIAL[usize::from(*byte)] & place != 0;
    // Whole chunks are passed over without a branch for each byte.
    let is_plain =
        |chunk: &&[u8; 16]| !chunk.iter().fold(false, |found, byte| found | is_special(byte));
    let start = text.as_chunks().0.iter().take_while(is_plain).count() * 16;
    text[start..].iter().position(is_special).map(|at| start + at)
}

struct Writer<W> {
    out: W,
    /// Whether to leave out what only helps a reader: keys, and the guarding of white space.
    is_canonical: bool,
}

impl<W: Write> Writer<W> {
    fn put<const N: usize>(&mut self, pieces: [&str; N]) -> fmt::Result {
        pieces.into_iter().try_for_each(|piece| self.out.write_str(piece))
    }

    fn indent(&mut self, depth: usize) -> fmt::Result {
        (0..depth).try_for_each(|_| self.put(["  "]))
    }

    fn escaped(&mut self, mut text: &str, place: u8) -> fmt::Result {
        while let Some(at) = first_special(text.as_bytes(), place) {
            self.put([&text[..at]])?;
            let mut rest = text[at..].chars();
            match rest.next().unwrap_or_default() {
                '&' => self.put(["&amp;"]),
                '<' => self.put(["&lt;"]),
                '>' => self.put(["&gt;"]),
                '"' => self.put(["&quot;"]),
                c if c.is_control() && stand_in(c).is_none() => {
                    write!(self.out, "&#{};", u32::from(c))
                }
                c => self.out.write_char(stand_in(c).unwrap_or(c)),
            }?;
            text = rest.as_str();
        }
        self.put([text])
    }

    fn attribute(&mut self, name: &str, value: &str) -> fmt::Result {
        self.put([" ", name, "=\""])?;
        self.escaped(value, IN_ATTRIBUTE)?;
        self.put(["\""])
    }

    fn attributes(&mut self, attributes: &Fields) -> fmt::Result {
        attributes
            .iter()
            .try_for_each(|(name, value)| self.attribute(&names::escape(name), &value.text()))
    }

    fn block(&mut self, element: &Element, depth: usize) -> fmt::Result {
        self.indent(depth)?;
        self.element(element, Some(depth))?;
        self.put(["\n"])
    }

    /// Writes an element, with a line for each child if it has a `depth` and holds no text.
    fn element(&mut self, element: &Element, depth: Option<usize>) -> fmt::Result {
        let tag = names::escape(&element.tag);
        self.put(["<", &tag])?;
        if let Some(key) = element.key.as_ref().filter(|_| !self.is_canonical) {
            self.attribute(KEY, key)?;
        }
        self.attributes(&element.attributes)?;
        if let Some(hint) = &element.stub {
            self.attribute(STUB, hint)?;
        }
        if element.children.iter().all(is_blank) {
            return self.put([" />"]);
        }
        self.put([">"])?;
        match depth.filter(|_| !element.is_inline()) {
            Some(depth) => {
                self.put(["\n"])?;
                for child in &element.children {
                    self.indent(depth + 1)?;
                    match child {
                        Child::Element(child) => self.element(child, Some(depth + 1))?,
                        other => self.flow(std::slice::from_ref(other))?,
                    }
                    self.put(["\n"])?;
                }
                self.indent(depth)?;
            }
            None => self.flow(&element.children)?,
        }
        self.put(["</", &tag, ">"])
    }

    /// Writes content without adding any white space.
    fn flow(&mut self, children: &[Child]) -> fmt::Result {
        let (mut open, unmarked) = (Vec::new(), Fields::default());
        let mut must_guard = !self.is_canonical && looks_like_layout(children);
        for child in children {
            if !matches!(child, Child::Text(_)) {
                self.switch_marks(&mut open, &unmarked)?;
            }
            match child {
                Child::Text(text) => {
                    for run in &text.runs {
                        self.switch_marks(&mut open, &run.marks)?;
                        if let Some(characters) = run.content.as_str() {
                            self.characters(
                                characters,
                                run.marks.is_empty() && std::mem::take(&mut must_guard),
                            )?;
                        } else {
                            self.put(["<", EMBED, ">"])?;
                            self.escaped(&run.content.json(), IN_TEXT)?;
                            self.put(["</", EMBED, ">"])?;
                        }
                    }
                }
                Child::Data(value) => {
                    self.characters(&value.text(), must_guard && value.as_str().is_some())?
                }
                Child::Element(element) => self.element(element, None)?,
                Child::Gap(gap) => self.gap(gap)?,
            }
        }
        self.switch_marks(&mut open, &unmarked)
    }

    /// With `guard`, the first character is a reference, which no reader takes for layout.
    fn characters(&mut self, text: &str, guard: bool) -> fmt::Result {
        let mut rest = text.chars();
        if guard && let Some(first) = rest.next() {
            write!(self.out, "&#{};", u32::from(first))?;
        }
        self.escaped(rest.as_str(), IN_TEXT)
    }

    /// Closes and opens tags until just `marks` are open. A mark that goes on stays open.
    fn switch_marks<'a>(
        &mut self,
        open: &mut Vec<(&'a Str, &'a Value)>,
        marks: &'a Fields,
    ) -> fmt::Result {
        let staying =
            open.iter().take_while(|(name, value)| marks.get(*name) == Some(value)).count();
        for (name, _) in open.drain(staying..).rev() {
            self.put(["</", &names::escape(name), ">"])?;
        }
        for mark in marks {
            if !open[..staying].iter().any(|(name, _)| *name == mark.0) {
                self.open_mark(mark.0, mark.1)?;
                open.push(mark);
            }
        }
        Ok(())
    }

    fn open_mark(&mut self, name: &str, value: &Value) -> fmt::Result {
        self.put(["<", &names::escape(name)])?;
        match value {
            Value::Bool(true) => {}
            Value::Map(_, attributes) => self.attributes(attributes)?,
            other => self.attribute(VALUE, &other.text())?,
        }
        self.put([">"])
    }

    fn gap(&mut self, gap: &Gap) -> fmt::Result {
        match gap {
            Gap::Elements { count, first, last } => {
                write!(self.out, "<{GAP} count=\"{count}\"")?;
                self.attribute("first", first)?;
                self.attribute("last", last)?;
                self.put([" />"])
            }
            Gap::Characters(count) => write!(self.out, "<{GAP} characters=\"{count}\" />"),
            Gap::Remark => Ok(()),
        }
    }
}

/// Whether the unmarked text among `children` could pass for indentation or for an ellipsis.
fn looks_like_layout(children: &[Child]) -> bool {
    let values = children.iter().flat_map(|child| {
        let runs = if let Child::Text(text) = child { &text.runs[..] } else { &[] };
        let data = if let Child::Data(value) = child { Some(value) } else { None };
        runs.iter().filter(|run| run.marks.is_empty()).map(|run| &run.content).chain(data)
    });
    let characters = values.filter_map(Value::as_str).flat_map(str::chars);
    characters.clone().all(|c| " \t\n\r.…".contains(c))
        && (characters.clone().any(|c| c == '\n') || !characters.clone().any(|c| ".…".contains(c)))
}

fn is_blank(child: &Child) -> bool {
    match child {
        Child::Text(text) => text.runs.is_empty(),
        Child::Data(value) => value.as_str() == Some(""),
        Child::Gap(gap) => *gap == Gap::Remark,
        Child::Element(_) => false,
    }
}
