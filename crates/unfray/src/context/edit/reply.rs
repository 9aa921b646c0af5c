//! Finding the edit in a reply.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use super::Reply;
use crate::context::tree::layout::ROOT_TAG;
use crate::context::tree::{Element, Value};
use crate::context::xml::{self, Vocabulary};
use crate::context::{HashSet, invalid};
use crate::text::fence::Fence;
use crate::text::reasoning::Tag;
use crate::{Error, ErrorKind, Extractor, FinishReason, Format, MAX_REPLY_BYTES, Report, Result};

pub(super) enum Proposal {
    /// A list of changes, or the document as JSON.
    Json(Value),
    /// The whole document, and any other version of it that came before in the reply.
    Xml(Arc<Element>, Option<Arc<Element>>),
    /// Single elements.
    Fragments(Vec<Arc<Element>>),
}

/// The edit in `reply`. XML beside a list of changes, and single elements beside a whole document,
/// are taken for illustrations.
pub(super) fn read(reply: Reply, vocabulary: &Vocabulary) -> Result<Proposal> {
    if reply.text.len() > MAX_REPLY_BYTES {
        let message = format!("the reply is over the limit of {} MiB", MAX_REPLY_BYTES >> 20);
        return Err(Error::new(ErrorKind::Limit, message));
    }
    if reply.finish_reason == FinishReason::Length {
        return Err(cut("its finish reason says that the model did not stop by itself"));
    }
    let scan = Scan::new(reply.text, vocabulary);
    let (whole, prose) = (scan.whole.transpose()?, &scan.prose);
    let report = Extractor::new().report_with(prose, reply.finish_reason);
    // YAML has no closers to miss, so only its fence shows that it is whole.
    if scan.is_unfinished && report.as_ref().is_ok_and(|report| report.format() == Format::Yaml) {
        return Err(cut("its YAML fence is not closed"));
    }
    let span = report.as_ref().map(Report::span).unwrap_or_default();
    let json = report.map(|report| Value::from(report.value()));
    if let Ok(json) = &json {
        check_one_list(json, prose, span)?;
    }
    let speaks_of_changes = prose.contains("changes") && prose.contains('{');
    // Among words, an empty list is a tick box or a piece of XML that was not recognised.
    let is_stray = |json: &Value| {
        json.as_list().is_some_and(<[Value]>::is_empty)
            && prose.replacen("json", "", 1).contains(char::is_alphabetic)
    };
    match (json, whole) {
        (Ok(json), _) if json.get("changes").is_some() => Ok(Proposal::Json(json)),
        (Err(error), _) if speaks_of_changes && error.kind() != ErrorKind::NotFound => Err(error),
        (_, Some(root)) => {
            let mut earlier = scan.earlier.into_iter().filter(|other| *other != root);
            let first = earlier.next();
            if earlier.any(|other| Some(other) != first) {
                return Err(several_documents());
            }
            Ok(Proposal::Xml(root, first))
        }
        (Ok(json), None) if !is_stray(&json) && scan.fragments.iter().all(Result::is_err) => {
            Ok(Proposal::Json(json))
        }
        (Err(error), None) if error.kind() == ErrorKind::Truncated => Err(error),
        _ if !scan.fragments.is_empty() => {
            let fragments = scan.fragments.into_iter().collect::<Result<_>>()?;
            if scan.is_unfinished {
                Err(cut("it ends among its elements"))
            } else {
                Ok(Proposal::Fragments(fragments))
            }
        }
        (Err(error), None) if error.kind() != ErrorKind::NotFound => Err(error),
        _ if scan.is_unfinished => Err(cut("it ends before its edit starts")),
        _ => Err(Error::new(
            ErrorKind::NotFound,
            "the reply holds no edit; answer with {\"changes\": [...]} or with the edited <model> XML",
        )),
    }
}

/// Refuses a reply with changes that are not in `json`, the value at `span`. Nothing tells whether
/// a second list adds to the first or corrects it.
fn check_one_list(json: &Value, prose: &str, span: Range<usize>) -> Result<()> {
    let several = || {
        invalid(
            "the reply holds more than one list of changes; give all the changes in one \
             {\"changes\": [...]}",
        )
    };
    if json.as_list().is_some_and(|items| items.iter().any(|item| item.get("changes").is_some())) {
        return Err(several());
    }
    let rest = [&prose[..span.start], &prose[span.end..]];
    let mentions = |word| rest.iter().any(|words| words.contains(word));
    if !mentions("type") {
        return Ok(());
    }
    let all = match Extractor::new().all(true).report(prose) {
        Ok(all) => Value::from(all.value()),
        // A list that cannot be read would be lost too, unlike a mention of the format.
        Err(_) if mentions("featureId") || mentions("\"feature\"") => return Err(several()),
        Err(_) => return Ok(()),
    };
    let applied: HashSet<String> = changes_in(json).into_iter().map(Value::json).collect();
    let is_list = !applied.is_empty() || json.get("changes").is_some();
    let loses = changes_in(&all).iter().any(|change| !applied.contains(&change.json()));
    if is_list && loses { Err(several()) } else { Ok(()) }
}

/// The changes in `json`, however they are wrapped in lists.
fn changes_in(json: &Value) -> Vec<&Value> {
    let json = json.get("changes").unwrap_or(json);
    let kind = json.get("type").and_then(Value::as_str).map(str::to_ascii_lowercase);
    match (json.as_list(), kind.as_deref()) {
        (Some(items), _) => items.iter().flat_map(changes_in).collect(),
        (_, Some("modify" | "add" | "remove" | "reorder")) => vec![json],
        _ => Vec::new(),
    }
}

pub(super) fn several_documents() -> Error {
    invalid("the reply holds more than one edited <model>; give all the changes in one")
}

fn cut(why: &str) -> Error {
    Error::new(ErrorKind::Truncated, format!("the reply was cut: {why}"))
}

/// A reply, split into its XML and the rest.
#[derive(Default)]
struct Scan {
    /// All that is neither XML nor reasoning.
    prose: String,
    /// The last whole document.
    whole: Option<Result<Arc<Element>>>,
    /// The well-formed documents before it.
    earlier: Vec<Arc<Element>>,
    fragments: Vec<Result<Arc<Element>>>,
    /// Whether the reply ends inside a fence, a tag or its reasoning.
    is_unfinished: bool,
}

/// How many faulty elements are tried. Each try may read to the end of the reply.
const MOST_FAULTS: usize = 8;

impl Scan {
    fn new(text: &str, vocabulary: &Vocabulary) -> Self {
        let (mut scan, mut at, mut faults) = (Self::default(), 0, 0);
        let mut fence = None::<Fence>;
        while at < text.len() {
            let line = text[at..].split_inclusive(['\n', '\r']).next().unwrap_or_default();
            let mut used = 0;
            // An element may end in the middle of a line, and another follow it.
            while let Some(start) =
                line.get(used..).and_then(|rest| start_of_markup(rest, vocabulary))
            {
                let (before, start) = (&line[used..used + start], at + used + start);
                let end = match Tag::parse(&text.as_bytes()[start..]) {
                    Some(tag) if tag.closing => {
                        // The opening tag was in the prompt's template, so all so far was reasoning.
                        scan = Self::default();
                        start + tag.len
                    }
                    Some(tag) => {
                        let end = tag.end_in(&text.as_bytes()[start..]);
                        scan.is_unfinished = end.is_none();
                        end.map_or(text.len(), |end| start + end)
                    }
                    None if faults == MOST_FAULTS => break,
                    None => {
                        scan.prose += before;
                        let end = scan.element(text, start, vocabulary);
                        faults += usize::from(end.is_none());
                        end.unwrap_or(start + 1)
                    }
                };
                used = end - at;
            }
            if used == 0 {
                fence = match fence {
                    Some(open) => Some(open).filter(|open| !open.is_closed_by(line)),
                    None => Fence::parse(line).map(|(fence, _)| fence),
                };
            }
            scan.prose += line.get(used..).unwrap_or_default();
            at += used.max(line.len());
        }
        let last_line =
            scan.prose.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default().trim_start();
        scan.is_unfinished |=
            fence.is_some() || (last_line.starts_with('<') && !last_line.contains('>'));
        scan
    }

    /// Reads the element at `start`, and gives its end if it is well-formed.
    fn element(&mut self, text: &str, start: usize, vocabulary: &Vocabulary) -> Option<usize> {
        let parsed = xml::parse(text, start, vocabulary);
        let end = parsed.as_ref().ok().map(|(_, end)| *end);
        if tag_name(&text[start..]) == Some(ROOT_TAG) {
            let before = self.whole.replace(parsed.map(|(root, _)| root));
            self.earlier.extend(before.and_then(Result::ok));
        } else {
            self.fragments.push(parsed.map(|(element, _)| element));
        }
        end
    }
}

/// The name in the opening tag that `text` starts with.
fn tag_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('<')?;
    let name = &rest[..rest
        .find(|c: char| c.is_whitespace() || matches!(c, '<' | '>' | '/'))
        .unwrap_or(rest.len())];
    name.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(name)
}

/// Where reasoning or the edit's XML starts in `line`. An element must start the line, so that a tag
/// in a sentence or in a JSON string is passed over; only the whole document may follow some words.
fn start_of_markup(line: &str, vocabulary: &Vocabulary) -> Option<usize> {
    let indent =
        line.len() - line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').len();
    let (mut quotes, mut searched) = (0, 0);
    let last_quote = LazyCell::new(|| line.rfind('"').unwrap_or(0));
    let marks = memchr::memchr2_iter(b'<', b'{', line.as_bytes());
    marks.take_while(|&at| line.as_bytes()[at] == b'<').find(|&at| {
        let rest = &line[at..];
        let mut is_quoted = || {
            quotes += line[searched..at].matches('"').count();
            searched = at;
            line[..at].ends_with('\'') || (quotes % 2 == 1 && at < *last_quote)
        };
        match (Tag::parse(rest.as_bytes()), tag_name(rest)) {
            (_, Some(ROOT_TAG)) => {
                let after = rest[ROOT_TAG.len() + 1..].trim_start_matches('>').trim_start();
                (at == indent || after.is_empty() || after.starts_with('<')) && !is_quoted()
            }
            (Some(tag), _) if !vocabulary.tags.contains_key(tag.name) => {
                at == indent || (tag.closing && !is_quoted())
            }
            (_, Some(name)) if at == indent => {
                vocabulary.tags.contains_key(name)
                    || rest[name.len() + 1..].trim_start().starts_with("id=")
            }
            _ => false,
        }
    })
}
