//! Reading the XML of a reply or a view. Every value comes out as a string.

use std::sync::Arc;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::{EMBED, GAP, KEY, STUB, VALUE, names};
use crate::context::tree::{Child, Element, Fields, Gap, Run, Str, Text, Value, sort_fields};
use crate::context::{HashMap, HashSet};
use crate::{Error, ErrorKind, MAX_DEPTH, Result};

/// The names that a document uses. XML spells a mark as it spells an element, so only these can
/// tell the two apart.
#[derive(Default)]
pub(crate) struct Vocabulary {
    /// Each tag, with the tags of the elements that it is found in.
    pub tags: HashMap<Str, HashSet<Str>>,
    /// The tags of the elements that hold text.
    pub text_holders: HashSet<Str>,
    /// Each mark, with a value that it has somewhere.
    pub marks: Fields,
}

/// What editors call their marks. These count as marks even where no other text is beside them.
const USUAL_MARKS: [&str; 16] = [
    "a",
    "b",
    "bold",
    "code",
    "em",
    "highlight",
    "i",
    "italic",
    "link",
    "s",
    "strike",
    "strong",
    "subscript",
    "superscript",
    "u",
    "underline",
];

/// The element that starts at byte `start` of `text`, and the offset of its end.
pub(crate) fn parse(
    text: &str,
    start: usize,
    vocabulary: &Vocabulary,
) -> Result<(Arc<Element>, usize)> {
    let mut reader = Reader::from_str(&text[start..]);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Node> = Vec::new();
    loop {
        let at = start + reader.buffer_position() as usize;
        let fault = |mut what: &dyn std::error::Error| {
            while let Some(cause) = what.source() {
                what = cause;
            }
            let line = text[..at].matches('\n').count() + 1;
            Error::new(
                ErrorKind::Invalid,
                format!("the XML is not well-formed at line {line}: {what}"),
            )
        };
        let piece = match reader.read_event() {
            // The reader gives up at the end of the text when a tag or a reference is left open.
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => return Err(cut(open.last())),
            Err(_) if !text[at..].contains('>') => return Err(cut(open.last())),
            Err(error) => return Err(fault(&error)),
            // The document, a section and an entry are levels of the XML alone, and so are marks.
            Ok(Event::Start(_)) if open.len() > MAX_DEPTH + 32 => {
                let message = format!("the XML nests more than {MAX_DEPTH} deep");
                return Err(Error::new(ErrorKind::Limit, message));
            }
            Ok(Event::Start(tag)) => {
                open.push(Node::new(&tag).map_err(|error| fault(&error))?);
                continue;
            }
            Ok(Event::End(_)) => match open.pop() {
                Some(node) if open.is_empty() => {
                    return Ok((
                        node.into_element(vocabulary),
                        start + reader.buffer_position() as usize,
                    ));
                }
                Some(node) => Piece::Node(node),
                None => {
                    return Err(fault(&Error::new(
                        ErrorKind::Invalid,
                        "a closing tag comes first",
                    )));
                }
            },
            Ok(Event::Text(text)) => Piece::Text(text.xml10_content().into(), false),
            Ok(Event::CData(text)) => Piece::Text(text.xml10_content().into(), true),
            Ok(Event::GeneralRef(name)) => {
                let reference = format!("&{};", name.xml10_content());
                Piece::Text(
                    escape::unescape(&reference).map_err(|error| fault(&error))?.into(),
                    true,
                )
            }
            Ok(Event::Comment(_)) => Piece::Remark,
            Ok(_) => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.push(piece);
        }
    }
}

fn cut(innermost: Option<&Node>) -> Error {
    let place = innermost.map_or("a tag".into(), |node| format!("<{}>", node.tag));
    Error::new(ErrorKind::Truncated, format!("the XML was cut: it ends inside {place}"))
}

/// An element or a mark, with its names still escaped.
struct Node {
    tag: String,
    attributes: Vec<(String, Str)>,
    pieces: Vec<Piece>,
}

enum Piece {
    Node(Node),
    /// Characters, and whether some were escaped, which shows that they are no mere indentation.
    Text(String, bool),
    Remark,
}

impl Node {
    fn new(tag: &BytesStart) -> quick_xml::Result<Self> {
        let mut node =
            Self { tag: tag.name().0.into(), attributes: Vec::new(), pieces: Vec::new() };
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            node.attributes.push((attribute.key.0.into(), value.into()));
        }
        Ok(node)
    }

    fn push(&mut self, piece: Piece) {
        match (self.pieces.last_mut(), piece) {
            (Some(Piece::Text(text, is_meant)), Piece::Text(more, escaped)) => {
                *text += &more;
                *is_meant |= escaped;
            }
            (_, piece) => self.pieces.push(piece),
        }
    }

    fn take(&mut self, name: &str) -> Option<Str> {
        let at = self.attributes.iter().position(|(key, _)| key == name)?;
        Some(self.attributes.swap_remove(at).1)
    }

    fn fields(&mut self) -> Fields {
        let attributes = self.attributes.drain(..);
        attributes
            .map(|(name, value)| (names::unescape(&name).into(), Value::String(value)))
            .collect()
    }

    fn nodes(&self) -> impl Iterator<Item = &Self> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Node(node) = piece { Some(node) } else { None })
    }

    /// Whether there is text here that is more than layout.
    fn has_text(&self) -> bool {
        let has_nodes = self.nodes().next().is_some();
        self.pieces.iter().any(|piece| match piece {
            Piece::Text(text, is_meant) => {
                let on_own_line = has_nodes && text.contains('\n');
                *is_meant || !(text.trim_ascii().is_empty() || (on_own_line && is_ellipsis(text)))
            }
            _ => false,
        })
    }

    fn is_mark(&self, parent: &str, is_in_text: bool, vocabulary: &Vocabulary) -> bool {
        let name = names::unescape(&self.tag);
        let is_known_mark = vocabulary.marks.contains_key(&*name);
        !self.pieces.is_empty()
            && self.tag != EMBED
            && match vocabulary.tags.get(&*name) {
                Some(parents) => is_known_mark && !parents.contains(parent),
                None => {
                    is_known_mark
                        || is_in_text
                        || (vocabulary.text_holders.contains(parent)
                            && USUAL_MARKS.contains(&&*name))
                }
            }
    }

    fn into_element(mut self, vocabulary: &Vocabulary) -> Arc<Element> {
        let (key, stub) = (self.take(KEY), self.take(STUB));
        let tag: Str = names::unescape(&self.tag).into();
        let mut element = Element {
            key,
            stub,
            attributes: self.fields(),
            tag: tag.clone(),
            ..Element::default()
        };
        sort_fields(&mut element.attributes);
        let has_text = self.has_text();
        if !has_text {
            let flows = self.nodes().all(|_| false)
                || self
                    .nodes()
                    .any(|node| node.tag == EMBED || node.is_mark(&tag, false, vocabulary));
            for piece in self
                .pieces
                .iter_mut()
                .filter(|piece| matches!(piece, Piece::Text(text, _) if is_ellipsis(text)))
            {
                *piece = Piece::Remark;
            }
            self.pieces.retain(
                |piece| !matches!(piece, Piece::Text(text, _) if !flows || text.contains('\n')),
            );
        }
        let mut flow = Flow {
            parent: &tag,
            vocabulary,
            children: Vec::new(),
            runs: Vec::new(),
            pending: None,
        };
        flow.add(self.pieces, &Fields::default(), has_text);
        flow.end_text();
        element.children = flow.children;
        element.into()
    }

    fn into_gap(mut self) -> Gap {
        let mut number = |name| self.take(name).and_then(|digits| digits.parse().ok());
        match (number("characters"), number("count")) {
            (Some(count), _) => Gap::Characters(count),
            (_, count) => Gap::Elements {
                count: count.unwrap_or_default(),
                first: self.take("first").unwrap_or_default(),
                last: self.take("last").unwrap_or_default(),
            },
        }
    }
}

fn is_ellipsis(text: &str) -> bool {
    matches!(text.trim(), "..." | "…")
}

/// The content of one element, while its marks are turned into runs of text.
struct Flow<'a> {
    parent: &'a str,
    vocabulary: &'a Vocabulary,
    children: Vec<Child>,
    runs: Vec<Run>,
    /// The run that more characters may still join.
    pending: Option<(String, Fields)>,
}

impl Flow<'_> {
    fn add(&mut self, pieces: Vec<Piece>, marks: &Fields, is_in_text: bool) {
        for piece in pieces {
            match piece {
                Piece::Text(more, _) => match &mut self.pending {
                    Some((text, same)) if same == marks => *text += &more,
                    _ => {
                        self.end_run();
                        self.pending = Some((more, marks.clone()));
                    }
                },
                Piece::Remark if is_in_text => {}
                Piece::Remark => self.push(Child::Gap(Gap::Remark)),
                Piece::Node(node) if node.tag == GAP => self.push(Child::Gap(node.into_gap())),
                Piece::Node(node) if node.tag == EMBED => {
                    let embed = node.into_element(self.vocabulary);
                    let json = embed.plain_text().unwrap_or_default();
                    self.end_run();
                    let content = Value::parse(&json).unwrap_or_else(|| Value::from(&*json));
                    self.runs.push(Run { content, marks: marks.clone() });
                }
                Piece::Node(mut node) if node.is_mark(self.parent, is_in_text, self.vocabulary) => {
                    let value = node.take(VALUE).map(Value::String).unwrap_or_else(|| {
                        let mut fields = node.fields();
                        fields.sort_unstable_keys();
                        Value::map(fields)
                    });
                    let mut marks = marks.clone();
                    marks.insert_sorted(names::unescape(&node.tag).into(), value);
                    self.add(node.pieces, &marks, true);
                }
                Piece::Node(node) => self.push(Child::Element(node.into_element(self.vocabulary))),
            }
        }
    }

    fn push(&mut self, child: Child) {
        self.end_text();
        self.children.push(child);
    }

    fn end_run(&mut self) {
        let run = self.pending.take().filter(|(text, _)| !text.is_empty());
        self.runs
            .extend(run.map(|(text, marks)| Run { content: Value::String(text.into()), marks }));
    }

    fn end_text(&mut self) {
        self.end_run();
        if !self.runs.is_empty() {
            let runs = std::mem::take(&mut self.runs);
            self.children.push(Child::Text(Text { is_xml: true, runs, ..Text::default() }.into()));
        }
    }
}
