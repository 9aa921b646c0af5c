//! Merging an element that holds text or data.

use std::sync::Arc;

use super::stand_in::{skipped, skips_text};
use super::{Merger, Versions, conflict, data};
use crate::Result;
use crate::context::invalid;
use crate::context::tree::{Child, Element, Shape, Str, Text, Value};
use crate::context::xml::{self, content_fingerprint};

impl Merger<'_> {
    /// The content of `present`, with the changes that lead from `shown` to `edited`.
    pub(super) fn content(&mut self, versions: Versions) -> Result<Vec<Child>> {
        let Versions { shown, edited, present, deletes } = versions;
        let wanted = content_fingerprint(edited);
        if [shown, Some(present)]
            .into_iter()
            .flatten()
            .any(|known| content_fingerprint(known) == wanted)
        {
            return Ok(present.children.clone());
        }
        let is_clipped = shown.is_some_and(Element::is_abridged);
        if !is_clipped && is_left_out(edited, present) {
            let note = format!(
                "the text of {} is given only in part, so it stays as it is",
                present.label()
            );
            self.notes.extend(shown.map(|_| note));
            return Ok(present.children.clone());
        }
        let is_container = present.is_named() && !matches!(present.shape, Shape::Entry);
        // Words in place of all the elements, such as "unchanged", describe them and are no content.
        let is_described = present.blocks().next().is_some()
            && edited.elements().next().is_none()
            && !self.habits.vocabulary.text_holders.contains(&present.tag);
        if edited.is_inline() && (is_container || is_described) {
            return Err(invalid(format!(
                "{} holds elements, and cannot hold text",
                present.label()
            )));
        }
        let edited = &without_indentation(edited, shown.unwrap_or(present));
        let versions = Versions { edited, ..versions };
        let stored = self.habits.data_of(present);
        if let Some(stored) = stored.as_ref().filter(|_| !is_clipped) {
            let wanted = edited
                .data()
                .ok_or_else(|| invalid(format!("{} must be whole, valid JSON", place(present))))?;
            let before = shown.map(|shown| shown.data().unwrap_or(Value::Null));
            let merged = data::merge(before.as_ref(), &wanted, stored, deletes, &place(present))?;
            return Ok(self.habits.with_content(present, &merged)?.children);
        }
        if !is_clipped && skips_text(edited, shown.unwrap_or(present)) {
            return Err(skipped(&format!("text of {}", present.label())));
        }
        if let [Child::Data(value)] = &present.children[..] {
            return self.value(versions, value);
        }
        let merged = present.with_children(self.inline(versions)?);
        if is_clipped && stored.is_some() && merged.data().is_none() {
            return Err(invalid(format!("{} must stay valid JSON", place(present))));
        }
        Ok(merged.children)
    }

    /// A stored `value` is merged as the text that it is shown as, and then typed again.
    fn value(&mut self, versions: Versions, value: &Value) -> Result<Vec<Child>> {
        let Versions { shown, present, .. } = versions;
        // Two changes to the digits of one number would merge into a third number.
        let is_whole = value.is_scalar() && value.as_str().is_none();
        if is_whole
            && shown.is_some_and(|shown| content_fingerprint(shown) != content_fingerprint(present))
        {
            return Err(conflict(&place(present)));
        }
        let as_text = present.with_children(vec![Child::Text(Text::plain(&value.text()).into())]);
        let merged =
            present.with_children(self.inline(Versions { present: &as_text, ..versions })?);
        let text = merged.plain_text().ok_or_else(|| {
            invalid(format!("{} is plain text, so write < as &lt; there", place(present)))
        })?;
        Ok(self.habits.with_content(present, &Value::from(&*text))?.children)
    }
}

fn place(element: &Element) -> String {
    format!("the content of {}", element.label())
}

/// Whether `text` is the start of `whole` and an ellipsis.
pub(super) fn is_start_of(text: &str, whole: &str) -> bool {
    let start = text.strip_suffix('…').or_else(|| text.strip_suffix("..."));
    start.is_some_and(|start| whole.len() > start.len() && whole.starts_with(start.trim_end()))
}

/// Whether `edited` only stands for the text of `present`: by its start and a gap, or by an ellipsis.
fn is_left_out(edited: &Element, present: &Element) -> bool {
    let characters = |element: &Element| {
        let mut text = String::new();
        for child in &element.children {
            match child {
                Child::Text(node) => {
                    text.extend(node.runs.iter().filter_map(|run| run.content.as_str()))
                }
                Child::Data(value) => text += &value.text(),
                Child::Gap(_) => text.push('…'),
                Child::Element(_) => {}
            }
        }
        xml::as_shown(&text).into_owned()
    };
    let (text, whole) = (characters(edited), characters(present));
    let is_gap = matches!(edited.children.last(), Some(Child::Gap(_)))
        && whole.starts_with(&text[..text.len() - '…'.len_utf8()]);
    is_gap
        || (["...", "…", "[...]", "{...}", "[…]"].contains(&text.trim())
            && !present.children.is_empty())
        || is_start_of(&text, &whole)
        || is_start_of(text.trim(), &whole)
}

/// `edited`, less the line breaks and indentation that a model put around a text that had none.
pub(super) fn without_indentation(edited: &Element, before: &Element) -> Element {
    let edge = |element: &Element, is_start: bool| -> Option<Str> {
        let child = if is_start { element.children.first() } else { element.children.last() };
        let content = match child? {
            Child::Text(text) => {
                &if is_start { text.runs.first() } else { text.runs.last() }?.content
            }
            Child::Data(value) => value,
            _ => return None,
        };
        content.as_str().map(Str::from)
    };
    let opens_line = |element| edge(element, true).is_some_and(|text| text.starts_with('\n'));
    let closes_line =
        edge(edited, false).is_some_and(|text| text.trim_end_matches([' ', '\t']).ends_with('\n'));
    let mut trimmed = edited.clone();
    if opens_line(edited) && closes_line && !opens_line(before) {
        let mut trim = |at: usize, is_start: bool| {
            if let Child::Text(text) = &mut trimmed.children[at] {
                let runs = &mut Arc::make_mut(text).runs;
                if let Some(run) = if is_start { runs.first_mut() } else { runs.last_mut() } {
                    let text = run.content.text();
                    run.content =
                        Value::from(if is_start { text.trim_start() } else { text.trim_end() });
                }
            }
        };
        trim(0, true);
        trim(edited.children.len() - 1, false);
    }
    trimmed
}
