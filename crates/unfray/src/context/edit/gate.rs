//! The rebuild gate, which names the last element that the app builds.

use std::sync::Arc;

use super::Change;
use crate::context::Document;
use crate::context::tree::{Index, Value};

impl Document {
    /// The state, with a gate on a removed element moved so that the same elements stay unbuilt.
    pub(super) fn with_gate_kept(
        &self,
        state: &Value,
        new: &Index,
        changes: &mut Vec<Change>,
    ) -> Value {
        let (key, old) = (&*self.profile.spec.layout.gate, self.index());
        let gate = state.get(key).and_then(Value::as_id).filter(|id| new.by_id(id).is_none());
        let (Some(slot), Value::Map(home, fields)) = (gate.and_then(|id| old.by_id(id)), state)
        else {
            return state.clone();
        };
        let later = old.later_siblings(slot);
        let first_unbuilt = later.filter_map(|slot| new.by_id(old.elements[slot].id()?)).next();
        let list = first_unbuilt
            .map(|slot| new.parents[slot])
            .or_else(|| new.find(&old.elements[old.parents[slot]].name()));
        let built = list
            .into_iter()
            .flat_map(|list| new.children(list))
            .take_while(|&slot| Some(slot) != first_unbuilt);
        let gate = built
            .filter_map(|slot| new.elements[slot].id())
            .last()
            .map_or(Value::Null, Value::from);
        changes.push(Change::of_state(key, &fields[key], &gate));
        let mut fields = fields.clone();
        Arc::make_mut(&mut fields).insert(key.into(), gate);
        Value::Map(*home, fields)
    }
}
