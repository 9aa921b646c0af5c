//! Merging a reply that holds single elements, and not the whole document.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Merger, conflict};
use crate::Result;
use crate::context::edit::draft::Draft;
use crate::context::edit::order::Position;
use crate::context::invalid;
use crate::context::tree::{Element, Index, Str};
use crate::context::xml::{content_fingerprint, fingerprint};

impl Merger<'_> {
    /// The outline after single elements are merged into it or added to it. Nothing is deleted.
    pub fn fragments(
        &mut self,
        shown: Option<&Arc<Element>>,
        fragments: &[Arc<Element>],
        present: &Arc<Element>,
    ) -> Result<Arc<Element>> {
        let (mut draft, shown) = (Draft::new(self.habits.profile, present), shown.map(Index::new));
        // Of an element that is given twice, as before and after, the last counts.
        let name = |fragment: &Element| {
            (fragment.id().is_some() || fragment.key.is_some()).then(|| fragment.name())
        };
        let last: HashMap<Str, usize> = fragments
            .iter()
            .enumerate()
            .filter_map(|(at, fragment)| Some((name(fragment)?, at)))
            .collect();
        for (at, fragment) in fragments.iter().enumerate() {
            if let Some(name) = name(fragment).filter(|name| last[name] != at) {
                let now = draft.find(&name).ok().map(|place| draft.element(place));
                check_superseded(fragment, &fragments[last[&name]], now.as_deref())?;
                continue;
            }
            let name = fragment.name();
            let before = shown.as_ref().and_then(|shown| {
                let by_tag = || {
                    shown
                        .elements
                        .iter()
                        .find(|element| element.tag == name && element.id().is_none())
                };
                shown
                    .find(&name)
                    .map(|slot| &shown.elements[slot])
                    .or_else(|| (fragment.tag == name).then(by_tag)?)
            });
            let place = draft.contains(&name).then(|| draft.find(&name)).transpose()?;
            // A new element's id may happen to be the key of an entry.
            if let Some(place) =
                place.filter(|&place| fragment.id().is_none() || !draft.head(place).is_named())
            {
                let now = draft.element(place);
                if shown.is_some() && before.is_none() && fingerprint(fragment) != fingerprint(&now)
                {
                    return Err(invalid(format!(
                        "the id {name} belongs to something that you were not shown; give a new element another id, or change that one with a list of changes"
                    )));
                }
                let is_section = draft.parent(place) == 0 && before.is_some();
                draft.replace(
                    place,
                    self.element(before.map(|before| &**before), fragment, &now, is_section)?,
                );
            } else if fragment.id().is_none() {
                return Err(invalid(format!(
                    "{} has no id or _key that says where it belongs; reply with the whole <model>",
                    fragment.label()
                )));
            } else if before.is_some() {
                return Err(conflict(&fragment.label()));
            } else {
                let list = draft.main_list()?;
                let element = self.create(fragment, draft.head(list))?;
                draft.insert(element.into(), list, Position::Last)?;
            }
        }
        Ok(draft.element(0))
    }
}

/// Refuses an `earlier` version of an element that changes something which the `last` is silent on.
fn check_superseded(earlier: &Element, last: &Element, now: Option<&Element>) -> Result<()> {
    let loses_attribute = earlier.attributes.iter().any(|(name, value)| {
        let stored = now.and_then(|now| now.attributes.get(name));
        !last.attributes.contains_key(name)
            && stored.is_none_or(|stored| stored.text() != value.text())
    });
    let loses_content = last.children.is_empty()
        && !earlier.children.is_empty()
        && now.is_none_or(|now| content_fingerprint(now) != content_fingerprint(earlier));
    if loses_attribute || loses_content {
        return Err(invalid(format!(
            "{} is edited twice; give all its changes in one",
            last.label()
        )));
    }
    Ok(())
}
