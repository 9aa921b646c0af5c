//! Attributes and the items of lists, against the profile's rules.

use super::Checker;
use crate::context::edit::fields::{BY_ID, fields_of, items_of};
use crate::context::profile::{Kind, Rule, Type};
use crate::context::references::{Reference, spelt_in};
use crate::context::tree::{Fields, Value};
use crate::context::{HashSet, list_some, shorten};

impl<'a> Checker<'a> {
    pub(super) fn list(&mut self, owner: &str, name: &str, kind: &'a Kind, lists: &Fields) {
        let items = match items_of(lists, name) {
            None => return,
            Some(Ok(items)) => items,
            Some(Err(())) => {
                return self.fault(format!(
                    "{name} of {owner} must be a JSON list of objects, each with its id"
                ));
            }
        };
        let rules = kind.types.values().chain([kind]).flat_map(|kind| kind.attributes.values());
        let known = filed(lists, rules.flat_map(|rule| &rule.within).collect::<HashSet<_>>());
        for item in &items {
            let (Some(id), Some(fields)) = (item.id(), item.as_map()) else {
                self.fault(format!(
                    "{} in {name} of {owner} must be an object with an id",
                    shorten(&item.json(), 60)
                ));
                continue;
            };
            let (label, mut fields) = (format!("{id} in {name} of {owner}"), fields.clone());
            let mut more = Vec::new();
            if !kind.types.is_empty() {
                match fields.shift_remove("type").and_then(|name| kind.types.get(name.as_str()?)) {
                    Some(subtype) => more.extend(&subtype.attributes),
                    None => {
                        self.fault(format!(
                            "the type of {label} must be one of {}",
                            list_some(kind.types.keys(), 30, ", ")
                        ));
                        continue;
                    }
                }
            }
            self.fields(&label, &fields, kind, more, &known);
        }
    }

    /// Checks `fields` against the rules of `kind` and `more`. `lists` has what references within
    /// the element may name.
    pub(super) fn fields(
        &mut self,
        label: &str,
        fields: &Fields,
        kind: &'a Kind,
        more: Vec<(&'a String, &'a Rule)>,
        lists: &Fields,
    ) {
        let rules: Vec<_> = kind.attributes.iter().chain(more).collect();
        let holds_lists = |name: &str, value: &Value| {
            let is_list =
                |name: &str| kind.lists.contains_key(name.strip_suffix(BY_ID).unwrap_or(name));
            is_list(name)
                || (!kind.lists.is_empty()
                    && value.as_map().is_some_and(|inner| {
                        inner.keys().all(|name| name.ends_with(BY_ID) && is_list(name))
                    }))
        };
        for (name, value) in fields.iter().filter(|(name, _)| !kind.open && &***name != "id") {
            if !rules.iter().any(|(known, _)| ***known == **name) && !holds_lists(name, value) {
                let known = list_some(rules.iter().map(|(name, _)| name), 30, ", ");
                self.fault(format!("{label} cannot have {name}; it can have {known}"));
            }
        }
        rules.into_iter().for_each(|(name, rule)| self.value(label, name, rule, fields, lists));
    }

    pub(super) fn value(
        &mut self,
        label: &str,
        name: &str,
        rule: &Rule,
        fields: &Fields,
        lists: &Fields,
    ) {
        let Some(value) = fields.get(name).filter(|value| **value != Value::Null) else {
            let is_excused = rule
                .unless
                .iter()
                .any(|(other, value)| fields.get(&**other).is_some_and(|held| value.matches(held)));
            if rule.required && !is_excused {
                self.fault(format!("{label} needs {name} ({})", rule.expectation()));
            }
            return;
        };
        if !(fits(rule, value) && self.is_within(rule, value, fields, lists)) {
            self.fault(format!(
                "{name} of {label} must be {}, not {}",
                rule.expectation(),
                shorten(&value.json(), 80)
            ));
        }
    }

    /// Whether the items that a reference names are in the lists that the rule names.
    fn is_within(&mut self, rule: &Rule, value: &Value, fields: &Fields, lists: &Fields) -> bool {
        let lists = match &rule.of {
            _ if rule.within.is_empty() => return true,
            None => lists,
            Some(of) => {
                let owner =
                    fields.get(&**of).and_then(|owner| self.index.by_id(spelt_in(owner).first()?));
                // A missing owner is a fault of its own.
                let Some(owner) = owner else { return true };
                let owner_kind = self.profile.kind(&self.index.elements[owner].tag);
                let names = owner_kind.into_iter().flat_map(|kind| kind.lists.keys());
                self.lent.entry(owner).or_insert_with(|| {
                    filed(&fields_of(&self.index.elements[owner]), names.chain(&rule.within))
                })
            }
        };
        spelt_in(value).into_iter().all(|id| {
            let find = |list: &String| match lists.get(&**list).and_then(|filed| filed.as_map()) {
                Some(filed) => filed.get(id).cloned(),
                None => items_of(lists, list)?.ok()?.into_iter().find(|item| item.id() == Some(id)),
            };
            let is_wanted = |item: Value| {
                rule.to.is_empty()
                    || rule.to.iter().any(|to| item.get("type").and_then(Value::as_str) == Some(to))
            };
            rule.within.iter().filter_map(find).any(is_wanted)
        })
    }
}

/// The lists with these names, filed by id so that each look-up is quick.
fn filed<'a>(lists: &Fields, names: impl IntoIterator<Item = &'a String>) -> Fields {
    let filed = names.into_iter().filter_map(|name| {
        let items = items_of(lists, name)?.ok()?.into_iter();
        let items = items.filter_map(|item| Some((item.id()?.into(), item.clone())));
        Some((name.as_str().into(), Value::map(items.collect())))
    });
    filed.collect()
}

/// Whether `value` has the form that `rule` asks for. XML keeps numbers and the like as text.
fn fits(rule: &Rule, value: &Value) -> bool {
    let number = |value: &Value| {
        value.as_id()?.trim().parse::<f64>().ok().filter(|number| number.is_finite())
    };
    match rule.r#type {
        _ if !rule.values.is_empty() => rule.values.iter().any(|allowed| allowed.matches(value)),
        Type::Any => true,
        Type::String => value.is_scalar() || matches!(value, Value::Text(_)),
        Type::Boolean => ["true", "false"].contains(&&*value.text()),
        Type::Number => number(value).is_some_and(|number| {
            rule.above.is_none_or(|bound| number > bound)
                && rule.min.is_none_or(|bound| number >= bound)
                && rule.max.is_none_or(|bound| number <= bound)
        }),
        Type::Vector => {
            let parts = value.as_str().map(|text| text.split(',').map(Value::from).collect());
            let parts: Vec<Value> =
                parts.unwrap_or_else(|| value.as_list().unwrap_or_default().into());
            parts.len() == 3 && parts.iter().all(|part| number(part).is_some())
        }
        Type::Reference => {
            let references = spelt_in(value);
            let has_form = |text: &&str| match Reference::parse(text).part {
                Some(part) if rule.within.is_empty() => {
                    rule.parts.iter().any(|allowed| allowed == part)
                }
                _ => rule.takes_ids(),
            };
            let may_be_empty =
                !rule.required && (value.as_list().is_some() || value.as_str().is_some());
            (references.len() <= 1 || rule.many)
                && (may_be_empty || !references.is_empty())
                && references.iter().all(has_form)
        }
    }
}
