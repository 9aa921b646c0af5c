//! Anchors, aliases, tags and merge keys, and the keys that carry them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::fast::RandomState;

use super::line::{self, Key};
use super::{Run, flow};
use crate::error::{Fault, excerpt};
use crate::schema::shape::Id;
use crate::tape::{Node, Tag, too_deep};
use crate::text::Step;
use crate::{ErrorKind, MAX_DEPTH, MAX_REPLY_BYTES, Rule, Value};

/// Aliases may add this much to any document, counting 16 bytes a value and the text's length.
const FREE_BYTES: usize = 1 << 20;
/// And this much for each byte of the document read so far.
const BYTES_PER_BYTE: usize = 64;

#[derive(Clone, Debug, Default)]
pub(super) struct Properties {
    pub anchor: Option<Range<usize>>,
    /// The tag says that it is a string.
    pub is_text: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Anchors {
    named: HashMap<String, Anchored, RandomState>,
    spent: usize,
}

/// Each name that follows a `*` anywhere in the reply. It is found once, for all its documents.
pub(crate) type Aliased = OnceLock<HashSet<String, RandomState>>;

/// A copy of an anchored value, since the tape's own may be rearranged.
#[derive(Clone, Debug)]
struct Anchored {
    nodes: Vec<Node>,
    bytes: usize,
    depth: usize,
}

impl Run<'_, '_> {
    /// Whether the `&` or `!` at `at` starts an anchor or a tag, where it might start a text.
    pub(super) fn is_property(&self, at: usize, shape: Id) -> bool {
        let input = self.input;
        let end = line::name_end(input, at);
        let name = &input.text[at + 1..end];
        let is_anchor = input.byte(at) == b'&';
        if is_anchor && name.is_empty()
            || !line::is_gap(input, end) && !matches!(input.byte(end), b',' | b']' | b'}')
        {
            return false;
        }
        !self.wants_text(shape)
            || self.reader.setting.strict
            || if is_anchor {
                self.is_aliased(name)
            } else {
                matches!(
                    name,
                    "!str" | "!binary" | "!int" | "!float" | "!bool" | "!null" | "!timestamp"
                )
            }
    }

    fn is_aliased(&self, name: &str) -> bool {
        let input = self.input;
        let names = || {
            let stands_alone = |end| {
                line::is_spent(input, end)
                    || matches!(input.byte(input.skip_blanks(end)), b',' | b']' | b'}' | b':')
            };
            let is_alias = |&at: &usize| {
                matches!(input.char_before(at), ' ' | '[' | '\n')
                    && stands_alone(line::name_end(input, at))
            };
            let stars = memchr::memchr_iter(b'*', input.bytes()).filter(is_alias);
            stars.map(|at| input.text[at + 1..line::name_end(input, at)].into()).collect()
        };
        // Only the whole reply can tell, so a stream takes it for text until it finishes.
        input.ended && self.reader.aliased.get_or_init(names).contains(name)
    }

    /// Reads the anchor or tag at `at` into `properties`, and gives its end.
    pub(super) fn read_property(&self, at: usize, properties: &mut Properties) -> usize {
        let end = line::name_end(self.input, at);
        match &self.input.text[at..end] {
            anchor if anchor.starts_with('&') => properties.anchor = Some(at + 1..end),
            tag => {
                properties.is_text = tag == "!" || tag.ends_with("!str") || tag.ends_with(":str>")
            }
        }
        end
    }

    /// Whether the `*` at `at` starts an alias. `*.txt` does not, and an unknown `*name` is an error.
    pub(super) fn is_alias(&self, at: usize, shape: Id) -> bool {
        let name = &self.input.text[at + 1..line::name_end(self.input, at)];
        let is_word =
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
        self.reader.anchors.named.contains_key(name) || is_word && !self.wants_text(shape)
    }

    #[inline]
    pub(super) fn remember(&mut self, anchor: Option<Range<usize>>, node: usize) -> Step {
        anchor.map_or(Ok(()), |name| self.keep_copy(name, node))
    }

    fn keep_copy(&mut self, name: Range<usize>, node: usize) -> Step {
        let nodes = self.tape.nodes[node..].to_vec();
        self.spend(size_of_val(&nodes[..]), name.clone())?;
        let bytes = nodes.iter().map(|node| size_of::<Node>() + node.len()).sum();
        let depth = self.tape.value(self.input.text, node).depth();
        self.reader
            .anchors
            .named
            .insert(self.input.text[name].into(), Anchored { nodes, bytes, depth });
        Ok(())
    }

    fn spend(&mut self, bytes: usize, span: Range<usize>) -> Step {
        let allowed = (FREE_BYTES + BYTES_PER_BYTE.saturating_mul(span.end - self.reader.start))
            .min(MAX_REPLY_BYTES);
        self.reader.anchors.spent += bytes;
        if self.reader.anchors.spent > allowed {
            return Err(Fault::new(
                ErrorKind::Limit,
                span,
                "the aliases expand to far more data than the reply holds",
            )
            .into());
        }
        Ok(())
    }

    /// Adds the value that the alias at `span` stands for.
    pub(super) fn push_alias(&mut self, span: Range<usize>, is_key: bool) -> Step {
        let (text, name) = (self.input.text, &self.input.text[span.start + 1..span.end]);
        let Some(&Anchored { bytes, depth, .. }) = self.reader.anchors.named.get(name) else {
            return self.invalid(span, format!("no anchor is named {}", excerpt(name)));
        };
        if is_key && depth > 0 {
            return self.invalid(span, flow::COLLECTION_AS_KEY);
        } else if self.tape.depth() + depth > MAX_DEPTH {
            return Err(too_deep(span.start).into());
        }
        self.input.settled()?;
        self.spend(bytes, span.clone())?;
        self.tape.nodes.extend(&self.reader.anchors.named[name].nodes);
        if is_key && let Some(node) = self.tape.nodes.pop_if(|node| node.tag() != Tag::String) {
            self.tape.push_text(Tag::String, &text[node.span()], span);
        }
        Ok(())
    }

    /// Adds a key that has an anchor, a tag, quotes, emphasis or a slip.
    pub(super) fn push_adorned_key(&mut self, key: Key, mut at: usize) -> Step {
        let (input, node, name) = (self.input, self.tape.nodes.len(), key.start..key.end);
        let mut properties = Properties::default();
        while at + 2 <= key.start && matches!(input.bytes()[at], b'&' | b'!') {
            at = input.skip_blanks(self.read_property(at, &mut properties));
        }
        match (input.bytes()[at], key.start - at) {
            (b'"' | b'\'', 1) => self.push_body(name, at..key.end + 1),
            (b'*', 0) => self.push_alias(name, true)?,
            _ if input.char(at).is_whitespace() && !self.reader.setting.strict => {
                let what =
                    "this line is indented with no-break or full-width spaces; use plain ones";
                return self.invalid(at..at + input.char(at).len_utf8(), what);
            }
            (first, emphasis) => {
                let is_code = first == b'`' && name.len() > 2 && input.bytes()[key.end - 1] == b'`';
                if emphasis > 0 || is_code {
                    self.tape.repair(Rule::BoldKey, at..key.after);
                } else if input.char(key.end) == '：' {
                    self.tape.repair(Rule::Punctuation, key.end..key.after);
                } else if !line::is_gap(input, key.after) {
                    self.tape.repair(Rule::MissingSpace, key.after..key.after);
                } else if matches!(first, b'@' | b'`' | b'%' | b',' | b'&' | b'!') {
                    self.tape.repair(Rule::SigilInText, at..at + 1);
                }
                self.tape.push(
                    Tag::String,
                    name.start + usize::from(is_code)..name.end - usize::from(is_code),
                    name,
                );
            }
        }
        self.remember(properties.anchor, node)
    }

    /// Replaces each `<<` of the innermost mapping with the members it brings that are not there yet.
    pub(super) fn merge_keys(&mut self) {
        let top = self.tape.top();
        let mapping = self.tape.value(self.input.text, top);
        let merges = |(key, value): &(Value<'_>, Value<'_>)| {
            let is_mapping = |value: Value<'_>| value.tag() == Tag::Object;
            key.source() == "<<"
                && (is_mapping(*value)
                    || value.tag() == Tag::Array && value.items().all(is_mapping))
        };
        if !mapping.entries().any(|entry| merges(&entry)) {
            return;
        }
        let mut names: HashSet<&str, RandomState> =
            mapping.entries().filter(|entry| !merges(entry)).map(|(key, _)| key.text()).collect();
        let mut nodes: Vec<Node> = Vec::new();
        let mut keep = |(key, value): (Value<'_>, Value<'_>)| {
            nodes.extend(&self.tape.nodes[key.index()..value.index() + value.node().size()])
        };
        for entry @ (_, value) in mapping.entries() {
            if merges(&entry) {
                let brought = value.items().chain([value]).flat_map(Value::entries);
                brought.filter(|(key, _)| names.insert(key.text())).for_each(&mut keep);
            } else {
                keep(entry);
            }
        }
        self.tape.nodes.splice(top + 1.., nodes);
        self.tape.note_rearranged(top);
    }
}
