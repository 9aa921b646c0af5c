//! A missing `}` shows only at the end, when the next one has been taken for it. By then the
//! members between the two are in the wrong object, and indentation tells which they are.

use super::Run;
use crate::Value;
use crate::text::{Input, Step};

impl Run<'_, '_> {
    /// Gives the open object those members of its last one that line up with its own. Says where
    /// the closer was missing, if there are any.
    pub(super) fn unnest(&mut self) -> Step<Option<usize>> {
        let input = self.input;
        input.settled()?;
        let last = self.tape.value(input.text, self.tape.top()).entries().last();
        let Some((key, inner)) = last else { return Ok(None) };
        let stray = first_stray(input, key, inner);
        // Each object further in has taken the closer of the one around it, too.
        let kept =
            inner.entries().take_while(|(key, _)| stray.is_none_or(|it| key.index() < it.index()));
        let mut deeper = std::iter::successors(kept.last(), |(_, inner)| inner.entries().last());
        if let Some(stray) = deeper.find_map(|(key, inner)| first_stray(input, key, inner)) {
            return self.invalid(stray.span(), "a } is missing before this key");
        }
        let Some(stray) = stray else { return Ok(None) };
        let (object, first) = (inner.index(), stray.index());
        let end =
            input.text[..stray.span().start].trim_end_matches([' ', '\t', '\r', '\n', ',']).len();
        self.tape.end_object_before(object, first, end);
        Ok(Some(end))
    }
}

/// The first key of `object`, the value of `key`, that is not indented from `key` although the first is.
fn first_stray<'a>(input: &Input<'_>, key: Value<'_>, object: Value<'a>) -> Option<Value<'a>> {
    let indent = |key: Value<'_>| {
        let start = key.span().start;
        input
            .starts_line(start)
            .then(|| start - input.text[..start].trim_end_matches([' ', '\t']).len())
    };
    let (own, mut keys) = (indent(key)?, object.entries().map(|(key, _)| key));
    keys.next().filter(|&first| indent(first).is_some_and(|inner| inner > own))?;
    keys.find(|&key| indent(key).is_some_and(|inner| inner <= own))
}
