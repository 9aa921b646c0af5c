//! An object's keys, or the choices for a string, to be found as spelt or nearly so.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::text::plain_name;

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    list: Vec<String>,
    exact: HashMap<String, usize, RandomState>,
    /// By [`plain_name`]; `None` where two share one.
    loose: HashMap<String, Option<usize>, RandomState>,
}

impl Names {
    /// The index of `name`, which is added if it is new.
    pub fn add(&mut self, name: &str) -> usize {
        let next = self.list.len();
        let index = *self.exact.entry(name.into()).or_insert(next);
        if index == next {
            self.list.push(name.into());
            let loose = self.loose.entry(plain_name(name).collect());
            loose.and_modify(|index| *index = None).or_insert(Some(next));
        }
        index
    }

    pub fn all(&self) -> &[String] {
        &self.list
    }

    #[inline]
    pub fn exact(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    /// The one that differs from `name` only in case, spaces or underscores.
    pub fn loose(&self, name: &str) -> Option<usize> {
        if self.list.is_empty() {
            return None;
        }
        self.loose.get(&plain_name(name).collect::<String>()).copied().flatten()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact(name).or_else(|| self.loose(name))
    }
}

impl<'a> FromIterator<&'a str> for Names {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let mut all = Self::default();
        names.into_iter().for_each(|name| _ = all.add(name));
        all
    }
}
