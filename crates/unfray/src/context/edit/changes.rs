//! A list of changes: modify, add, remove and reorder.

use std::sync::Arc;

use super::draft::{Draft, Place};
use super::fields::{BY_ID, fields_of, locate};
use super::habits::Habits;
use super::patch::{self, Position};
use crate::context::tree::{Element, Fields, Home, Shape, Str, Value};
use crate::context::{invalid, shorten};
use crate::{Error, ErrorKind, Result};

/// Keys that explain a change and do not alter it.
const REMARKS: [&str; 4] = ["type", "reason", "comment", "description"];

/// The map in which a record keeps its lists, where the document has no example.
const LISTS_KEY: &str = "data";

/// Far more than a model writes in one reply; past it, changes to one element grow slow.
const MOST_CHANGES: usize = 10_000;

/// Each change with a path rewrites all of its element's data, so their cost would be quadratic.
const MOST_PATH_CHANGES: usize = 1000;

/// `outline` after the changes in `json`.
pub(super) fn apply(habits: &Habits, outline: &Arc<Element>, json: &Value) -> Result<Arc<Element>> {
    let list = json.get("changes").unwrap_or(json);
    let single = list.get("type").map(|_| std::slice::from_ref(list));
    let changes = list.as_list().or(single).ok_or_else(|| {
        invalid("the reply must be {\"changes\": [...]}, where each change has a type: modify, add, remove or reorder")
    })?;
    if changes.len() > MOST_CHANGES {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("the reply has more than {MOST_CHANGES} changes"),
        ));
    }
    if changes
        .iter()
        .filter(|change| change.get("path").is_some_and(|path| *path != Value::Null))
        .count()
        > MOST_PATH_CHANGES
    {
        let what = format!(
            "more than {MOST_PATH_CHANGES} changes have a path; give the whole new list in one change"
        );
        return Err(Error::new(ErrorKind::Limit, what));
    }
    let mut editor = Editor { habits, draft: Draft::new(habits.profile, outline) };
    for (number, change) in (1..).zip(changes) {
        editor.change(Change(change)).map_err(|error| {
            let target = Change(change)
                .target()
                .map(|name| format!(" of {}", shorten(name, 60)))
                .unwrap_or_default();
            let kind = change
                .get("type")
                .and_then(Value::as_str)
                .map(|kind| format!(" ({}{target})", shorten(kind, 20)));
            invalid(format!("change {number}{}: {error}", kind.unwrap_or_default()))
        })?;
    }
    Ok(editor.draft.element(0))
}

#[derive(Clone, Copy)]
struct Change<'a>(&'a Value);

impl<'a> Change<'a> {
    /// A member, unless it is null: structured outputs fill in every key.
    fn get(self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|value| **value != Value::Null)
    }

    fn name(self, key: &str) -> Result<Option<&'a str>> {
        self.get(key)
            .map(|value| value.as_id().ok_or_else(|| invalid(format!("{key} must be a string"))))
            .transpose()
    }

    fn target(self) -> Result<&'a str> {
        self.name("featureId")?.or(self.name("id")?).ok_or_else(|| invalid("it needs a featureId"))
    }

    fn path(self) -> Result<Vec<&'a str>> {
        Ok(self
            .name("path")?
            .unwrap_or_default()
            .split('/')
            .filter(|step| !step.is_empty())
            .collect())
    }

    fn position(self) -> Result<Position<'a>> {
        let is_given = self.0.get("afterFeatureId").is_some();
        Ok(self
            .name("afterFeatureId")?
            .map_or(if is_given { Position::First } else { Position::Last }, Position::After))
    }

    /// Refuses a key that would be ignored, because the model meant something by it.
    fn allow(self, keys: &[&str]) -> Result<()> {
        let is_known = |key: &str| {
            keys.contains(&key)
                || REMARKS.contains(&key)
                || (key == "id" && keys.contains(&"featureId"))
        };
        match self
            .0
            .as_map()
            .into_iter()
            .flat_map(Fields::keys)
            .find(|key| !is_known(key) && self.get(key).is_some())
        {
            Some(key) => Err(invalid(format!(
                "{key:?} has no meaning here; the keys are {}",
                keys.join(", ")
            ))),
            None => Ok(()),
        }
    }
}

struct Editor<'a> {
    habits: &'a Habits<'a>,
    draft: Draft<'a>,
}

impl Editor<'_> {
    fn change(&mut self, change: Change) -> Result<()> {
        let path = change.path()?;
        match change.name("type")?.unwrap_or_default().to_ascii_lowercase().as_str() {
            "modify" => self.modify(change, &path),
            "add" if path.is_empty() && change.get("item").is_none() => self.add(change),
            "add" => {
                change.allow(&["featureId", "path", "item", "feature", "afterFeatureId"])?;
                let item = change
                    .get("item")
                    .or(change.get("feature"))
                    .ok_or_else(|| invalid("it needs an item"))?;
                let place = self.draft.find(change.target()?)?;
                self.edit_data(place, path.first().copied(), |data| {
                    patch::put(patch::reach(data, &path)?, item.clone(), change.position()?)
                })
            }
            "remove" => {
                change.allow(&["featureId", "path"])?;
                let place = self.draft.find(change.target()?)?;
                match path.split_last() {
                    Some((last, path)) => self.edit_data(place, None, |data| {
                        patch::take(patch::reach(data, path)?, last).map(drop)
                    }),
                    None if self.draft.parent(place) == 0 => {
                        Err(invalid("a part of the document cannot be removed, only what it holds"))
                    }
                    None => {
                        self.draft.remove(place);
                        Ok(())
                    }
                }
            }
            "reorder" => self.reorder(change, &path),
            _ => Err(invalid("its type must be modify, add, remove or reorder")),
        }
    }

    fn modify(&mut self, change: Change, path: &[&str]) -> Result<()> {
        change.allow(&["featureId", "path", "attributes", "text"])?;
        let name = change.target()?;
        let place = self.draft.find(name)?;
        let none = Fields::default();
        let attributes = match (change.get("attributes"), change.get("text")) {
            (None, None) => return Err(invalid("it needs attributes or text")),
            (None, Some(_)) => &none,
            (Some(given), _) => {
                given.as_map().ok_or_else(|| invalid("attributes must be an object"))?
            }
        };
        let mut element = Element::clone(&self.draft.element(place));
        if let Some(text) = change.get("text") {
            element = match path {
                [] => self.with_text(element, text)?,
                _ => self.with_data(element, None, |data| {
                    patch::reach(data, path).map(|old| *old = text.clone())
                })?,
            };
        }
        if path.is_empty() {
            element = self.with_fields(element, attributes)?;
        } else if !attributes.is_empty() {
            element = self.with_data(element, None, |data| {
                patch::patch(patch::reach(data, path)?, attributes)
            })?;
        }
        // An element that is named by its key may be given a new id, to mend a repeated one.
        if self.draft.head(place).id() == Some(name) && element.id() != Some(name) {
            return Err(invalid("an id cannot change"));
        }
        self.draft.replace(place, element.into());
        Ok(())
    }

    /// The parent that `change` names, outright or through the sibling to follow.
    fn parent(&self, change: Change) -> Result<Option<Place>> {
        let named = change.name("parentId")?.map(|name| self.draft.find(name)).transpose()?;
        let Position::After(sibling) = change.position()? else { return Ok(named) };
        if named.is_some_and(|named| self.draft.head(named).data().is_some()) {
            return Ok(named);
        }
        let parent = self.draft.parent(self.draft.find(sibling)?);
        if parent == 0 || named.is_some_and(|named| named != parent) {
            return Err(invalid(format!("{sibling} is not in the list that the change is about")));
        }
        Ok(Some(parent))
    }

    fn add(&mut self, change: Change) -> Result<()> {
        change.allow(&["feature", "afterFeatureId", "parentId"])?;
        let feature = change.get("feature").ok_or_else(|| invalid("it needs a feature"))?;
        let parent = self.parent(change)?.map_or_else(|| self.draft.main_list(), Ok)?;
        if self.draft.head(parent).data().is_some() {
            return self.edit_data(parent, None, |data| {
                patch::put(data, feature.clone(), change.position()?)
            });
        }
        let element = self.create(feature, self.draft.head(parent))?;
        self.draft.insert(parent, change.position()?, element.into())
    }

    fn reorder(&mut self, change: Change, path: &[&str]) -> Result<()> {
        change.allow(&["featureId", "path", "afterFeatureId", "parentId"])?;
        let (place, position) = (self.draft.find(change.target()?)?, change.position()?);
        if matches!(position, Position::Last) && change.get("parentId").is_none() {
            return Err(invalid("it needs an afterFeatureId, which is null for the first place"));
        }
        if let Some((last, path)) = path.split_last() {
            return self.edit_data(place, None, |data| {
                let list = patch::reach(data, path)?;
                let item = patch::take(list, last)?;
                patch::put(list, item, position)
            });
        }
        self.draft.reorder(
            place,
            self.parent(change)?.unwrap_or(self.draft.parent(place)),
            position,
        )
    }

    fn create(&self, feature: &Value, parent: &Element) -> Result<Element> {
        let mut fields =
            feature.as_map().ok_or_else(|| invalid("a new element must be an object"))?.clone();
        let tag = fields
            .shift_remove("type")
            .and_then(|tag| Some(Str::from(tag.as_str()?)))
            .filter(|tag| !tag.is_empty());
        let mut element = self.habits.blank(tag.clone().unwrap_or_else(|| "item".into()), parent);
        let is_xml = matches!(element.shape, Shape::Xml);
        if is_xml && tag.is_none() {
            return Err(invalid("a new element needs a type"));
        }
        let mut take = |key: &str, is_ours: &dyn Fn(&Value) -> bool| {
            let is_a_field = self.habits.example(&element.tag, key).is_some()
                || self.habits.profile.rule(&element.tag, key).is_some();
            (!is_a_field && fields.get(key).is_some_and(is_ours))
                .then(|| fields.shift_remove(key))?
        };
        let grouped =
            ["attributes", "children"].map(|key| take(key, &|value| value.as_map().is_some()));
        let children = take("children", &|value| is_xml && value.as_list().is_some());
        let text = take("text", &|_| is_xml);
        fields.extend(grouped.iter().flatten().filter_map(Value::as_map).flat_map(Fields::clone));

        let declared =
            self.habits.profile.kind(&element.tag).into_iter().flat_map(|kind| kind.lists.keys());
        let example = self
            .habits
            .elements
            .get(&*element.tag)
            .map(|example| fields_of(example))
            .unwrap_or_default();
        let keys =
            example.keys().chain(example.values().filter_map(Value::as_map).flat_map(Fields::keys));
        for list in
            declared.map(String::as_str).chain(keys.filter_map(|key| key.strip_suffix(BY_ID)))
        {
            element = self.with_data(element, Some(list), |_| Ok(()))?;
        }
        element = self.with_fields(element, &fields)?;
        if let Some(text) = text {
            element = self.with_text(element, &text)?;
        }
        for child in children.iter().filter_map(Value::as_list).flatten() {
            let child = self.create(child, &element)?;
            // A list that is given as a child takes the place of the empty one.
            element.children.retain(|old| {
                old.as_element().is_none_or(|old| {
                    old.tag != child.tag || old.plain_text().as_deref() != Some("[]")
                })
            });
            element.children.push(crate::context::tree::Child::Element(child.into()));
        }
        Ok(element)
    }

    fn with_text(&self, mut element: Element, text: &Value) -> Result<Element> {
        if matches!(element.shape, Shape::Xml | Shape::Entry) {
            return self.habits.with_content(&element, text);
        }
        self.habits.set(&mut element, &"text".into(), Some(text))?;
        Ok(element)
    }

    fn with_fields(&self, mut element: Element, fields: &Fields) -> Result<Element> {
        let mut fields = fields.clone();
        if !element.attributes.contains_key("type")
            && fields.get("type").and_then(Value::as_str) == Some(&element.tag)
        {
            fields.shift_remove("type");
        }
        for (name, _) in fields.iter().filter(|(_, value)| {
            value.as_list().is_some() || value.as_str().is_some_and(|text| text.starts_with('['))
        }) {
            element = self.with_data(element, Some(name), |_| Ok(()))?;
        }
        if matches!(element.shape, Shape::Xml) && element.data().is_some() {
            // The element's own JSON is reached by a path, so these are its attributes.
            for (name, value) in &fields {
                self.habits.set(
                    &mut element,
                    name,
                    Some(value).filter(|value| **value != Value::Null),
                )?;
            }
            return Ok(element);
        }
        self.with_data(element, None, |data| patch::patch(data, &fields))
    }

    fn edit_data(
        &mut self,
        place: Place,
        list: Option<&str>,
        edit: impl FnOnce(&mut Value) -> Result<()>,
    ) -> Result<()> {
        let element = self.with_data(Element::clone(&self.draft.element(place)), list, edit)?;
        self.draft.replace(place, element.into());
        Ok(())
    }

    /// `element` after `edit` has changed its own JSON, or else the object of its fields. `list`
    /// names a list that is made first, if such elements have it and this one does not.
    fn with_data(
        &self,
        mut element: Element,
        list: Option<&str>,
        edit: impl FnOnce(&mut Value) -> Result<()>,
    ) -> Result<Element> {
        if let Some(mut data) = element.data() {
            edit(&mut data)?;
            return self.habits.with_content(&element, &data);
        }
        let old = fields_of(&element);
        let mut new = old.clone();
        if let Some(keys) = list
            .filter(|list| locate(&old, list).is_none())
            .and_then(|list| self.usual_place(&element, list))
        {
            add_empty_list(&mut new, &keys);
        }
        let mut new = Value::Map(Home::Plain, new.into());
        edit(&mut new)?;
        let new = new.as_map().ok_or_else(|| invalid("the path must name a field"))?;
        for name in old.keys().filter(|name| !new.contains_key(*name)) {
            self.habits.set(&mut element, name, None)?;
        }
        for (name, value) in new.iter().filter(|(name, value)| old.get(*name) != Some(value)) {
            self.habits.set(&mut element, name, Some(value))?;
        }
        Ok(element)
    }

    /// Where elements like this one keep the list `name`.
    fn usual_place(&self, element: &Element, name: &str) -> Option<Vec<Str>> {
        let example = self
            .habits
            .elements
            .get(&*element.tag)
            .and_then(|example| locate(&fields_of(example), name));
        let is_declared = self
            .habits
            .profile
            .kind(&element.tag)
            .is_some_and(|kind| kind.lists.contains_key(name));
        let by_profile = match element.shape {
            Shape::Xml => vec![name.into()],
            _ => vec![LISTS_KEY.into(), format!("{name}{BY_ID}").into()],
        };
        let is_filed = |keys: &Vec<Str>| is_declared || keys.len() > 1 || keys[0].ends_with(BY_ID);
        example.filter(is_filed).or(is_declared.then_some(by_profile))
    }
}

fn add_empty_list(fields: &mut Fields, keys: &[Str]) {
    match keys {
        [key] if key.ends_with(BY_ID) => {
            _ = fields.insert(key.clone(), Value::map(Fields::default()))
        }
        [key] => _ = fields.insert(key.clone(), Value::list(Vec::new())),
        [outer, rest @ ..] => {
            if let Value::Map(_, inner) =
                fields.entry(outer.clone()).or_insert_with(|| Value::map(Fields::default()))
            {
                add_empty_list(Arc::make_mut(inner), rest);
            }
        }
        [] => {}
    }
}
