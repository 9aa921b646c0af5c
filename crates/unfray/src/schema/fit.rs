//! Fitting: changes of form that lose nothing. What cannot be fitted is copied, for the validator to refuse.

use std::collections::HashMap;

use super::shape::{ANY, Guide, Id, types};
use crate::error::Fault;
use crate::tape::{Tag, Tape};
use crate::text::number;
use crate::{Rule, Value, json};

/// How many values of a fitted copy still do not match their shapes.
type Misses = Result<u32, Box<Fault>>;

/// A fitted copy of `value`, at node 0 of a new tape that also lists the fits.
pub(crate) fn fit(reply: &str, value: Value<'_>, guide: Guide<'_>) -> Result<Tape, Box<Fault>> {
    let mut fitter = Fitter::new(reply, 0);
    fitter.root(value, guide)?;
    Ok(fitter.out)
}

/// Whether a valid `value` surely needs no fitting. It may: `3.0` is a valid integer, and a
/// misspelt optional key passes for an extra one.
pub(crate) fn is_settled(value: Value<'_>, mut guide: Guide<'_>) -> bool {
    let tag = value.tag();
    if tag == Tag::Float {
        return guide.allows(types::FLOAT);
    } else if guide.id == ANY || !matches!(tag, Tag::Array | Tag::Object) {
        return true;
    } else if guide.is_union() {
        let mut branches = guide.alternatives(types::ALL).filter(|branch| branch.allows_tag(tag));
        match (branches.next(), branches.next()) {
            (Some(only), None) => guide = only,
            _ => return false,
        }
    }
    let is_plain = |value: Value<'_>| !matches!(value.tag(), Tag::Float | Tag::Array | Tag::Object);
    if tag == Tag::Array {
        let shape = |index: usize| guide.to(guide.item_shape(index));
        return value
            .items()
            .enumerate()
            .all(|(index, item)| is_plain(item) || is_settled(item, shape(index)));
    }
    // Valid, and with no field optional, it has every key as the schema spells it.
    let keys_are_exact = guide.rest.is_none() || guide.fields.iter().all(|field| field.required);
    value.entries().all(|(key, member)| {
        keys_are_exact && is_plain(member)
            || match guide.keys.exact(key.text()) {
                Some(index) => is_settled(member, guide.to(guide.fields[index].shape)),
                None => {
                    let may_wrap = guide.is_root() && value.len() == 1 && guide.has_keys();
                    !may_wrap
                        && guide.keys.loose(key.text()).is_none()
                        && is_settled(member, guide.to(guide.rest.unwrap_or(ANY)))
                }
            }
    })
}

struct Fitter<'a> {
    reply: &'a str,
    out: Tape,
    /// The branch chosen for a node in a union. Without this, nested unions take exponential time.
    chosen: HashMap<(usize, Id, bool), Option<Id>>,
    /// How many strings deep this JSON was found.
    nesting: u8,
}

impl<'a> Fitter<'a> {
    fn new(reply: &'a str, nesting: u8) -> Self {
        Self { reply, out: Tape::default(), chosen: HashMap::new(), nesting }
    }

    /// Fits `value`, or else what it wraps.
    fn root(&mut self, value: Value<'_>, guide: Guide<'_>) -> Misses {
        let start = self.out.mark();
        let misses = self.value(value, guide, false)?;
        let holds_data = |inner: Value<'_>| {
            inner.node().is_container()
                || inner.as_str().is_some_and(|text| text.starts_with(['{', '[']))
                    && !guide.allows(types::STRING)
        };
        let only_member =
            value.entries().next().filter(|(_, inner)| value.len() == 1 && holds_data(*inner));
        let Some((key, inner)) = only_member else { return Ok(misses) };
        let is_list_of_one = !guide.allows(types::OBJECT)
            && !guide.item(0).knows(key.text())
            && inner.tag() == Tag::Array;
        // Where all keys are optional, a wrapper passes for an object that has none of them.
        let passes_empty = guide.is_foreign(value) && guide.is_filled_by(inner);
        if misses == 0 && !is_list_of_one && !passes_empty {
            return Ok(0);
        }
        self.out.roll_back(start);
        let inner_misses = self.value(inner, guide, false)?;
        // Even a misfit is unwrapped if it is plainly the answer, so that the error is about it.
        if inner_misses == 0 && !guide.is_foreign(inner)
            || !guide.knows(key.text()) && guide.is_filled_by(inner)
        {
            self.out.repair(Rule::FitUnwrap, key.span());
            return Ok(inner_misses);
        }
        self.out.roll_back(start);
        self.value(value, guide, false)
    }

    /// Writes one value. `listed` says that it has just been put in a list, which happens only once.
    fn value(&mut self, value: Value<'_>, guide: Guide<'_>, listed: bool) -> Misses {
        match value.tag() {
            _ if guide.id == ANY => Ok(self.copy(value, true)),
            _ if guide.is_union() => self.union(value, guide, listed),
            tag if !guide.allows_tag(tag) => self.convert(value, guide, listed),
            Tag::Object => self.object(value, guide),
            Tag::Array => self.list(value, value.items(), guide, false),
            Tag::String => Ok(self.word(value, value.text(), guide)),
            _ => Ok(self.copy(value, is_constant(&value.to_string(), guide))),
        }
    }

    fn copy(&mut self, value: Value<'_>, fits: bool) -> u32 {
        self.out.copy(value);
        u32::from(!fits)
    }

    fn rewrite(&mut self, value: Value<'_>, rule: Rule, tag: Tag, text: &str) {
        self.out.push_text(tag, text, value.span());
        self.out.repair(rule, value.span());
    }

    /// Writes `value` as the string `text`, or as the one choice that is spelt almost like it.
    fn word(&mut self, value: Value<'_>, text: &str, guide: Guide<'_>) -> u32 {
        let (rule, word) = match &guide.words {
            Some(words) if words.exact(text).is_none() => {
                let Some(only) = words.loose(text.trim_matches(['“', '”', '‘', '’']))
                else {
                    return self.copy(value, false);
                };
                (Rule::FitEnum, words.all()[only].as_str())
            }
            _ if value.tag() == Tag::String => return self.copy(value, true),
            _ => (Rule::FitString, text),
        };
        self.rewrite(value, rule, Tag::String, word);
        0
    }

    fn list<'v>(
        &mut self,
        value: Value<'_>,
        items: impl Iterator<Item = Value<'v>>,
        guide: Guide<'_>,
        listed: bool,
    ) -> Misses {
        self.out.open(Tag::Array, value.span().start)?;
        let mut misses = 0;
        for (index, item) in items.enumerate() {
            misses += self.value(item, guide.to(guide.item_shape(index)), listed)?;
        }
        self.out.close(self.reply, value.span().end)?;
        Ok(misses)
    }

    fn object(&mut self, value: Value<'_>, guide: Guide<'_>) -> Misses {
        // A key takes a field's name only if no other key has a claim to it.
        let mut claims = vec![0usize; guide.fields.len()];
        let fields: Vec<Option<usize>> =
            value.members().map(|(key, _)| guide.keys.find(key)).collect();
        fields.iter().flatten().for_each(|&index| claims[index] += 1);
        let mut misses = guide
            .fields
            .iter()
            .zip(&claims)
            .filter(|(field, claims)| field.required && **claims == 0)
            .count() as u32;
        self.out.open(Tag::Object, value.span().start)?;
        for ((key, member), index) in value.entries().zip(fields) {
            let names = guide.keys.all();
            let index = index.filter(|&index| claims[index] == 1 || names[index] == key.text());
            let field = index.map(|index| &guide.fields[index]);
            match index {
                Some(index) if names[index] != key.text() => {
                    self.rewrite(key, Rule::FitKey, Tag::String, &names[index])
                }
                _ => misses += self.copy(key, field.is_some() || guide.rest.is_some()),
            }
            misses += self.value(
                member,
                guide.to(field.map_or(guide.rest.unwrap_or(ANY), |field| field.shape)),
                false,
            )?;
        }
        self.out.close(self.reply, value.span().end)?;
        Ok(misses)
    }

    /// Writes `value`, whose type is not wanted, as a type that is.
    fn convert(&mut self, value: Value<'_>, guide: Guide<'_>, listed: bool) -> Misses {
        if let Some((rule, tag, text)) = as_scalar(value, guide) {
            self.rewrite(value, rule, tag, &text);
            return Ok(u32::from(!is_constant(&text, guide)));
        }
        let text = value.as_str().unwrap_or_default();
        let nested = json::parse_whole(text, false)
            .filter(|_| self.nesting < 2 && guide.allows(types::ARRAY | types::OBJECT));
        match (value.tag(), nested) {
            (_, Some(tape))
                if !(guide.item(0).types == types::STRING
                    && tape.nodes[0].tag() == Tag::Object) =>
            {
                let mut inner = Fitter::new(text, self.nesting + 1);
                let misses = inner.value(tape.value(text, 0), guide, listed)?;
                self.out.import(inner.out.value(text, 0), value.span());
                self.out.repair(Rule::FitNestedJson, value.span());
                tape.repairs
                    .iter()
                    .chain(&inner.out.repairs)
                    .for_each(|repair| self.out.repair(repair.rule(), value.span()));
                Ok(misses)
            }
            (Tag::Integer | Tag::Float | Tag::True | Tag::False, _)
                if guide.allows(types::STRING) =>
            {
                Ok(self.word(value, value.source(), guide))
            }
            // A broken list inside a string is not one item.
            (Tag::String, _) if looks_like_list(text) => Ok(self.copy(value, false)),
            (tag, _) if guide.allows(types::ARRAY) && !listed && tag != Tag::Null => {
                let start = self.out.mark();
                let misses = self.list(value, std::iter::once(value), guide, true)?;
                if misses > 0 && !guide.item(0).allows_tag(tag) {
                    self.out.roll_back(start);
                    return Ok(self.copy(value, false));
                }
                self.out.repair(Rule::FitList, value.span());
                Ok(misses)
            }
            _ => Ok(self.copy(value, false)),
        }
    }

    /// Takes the branch that needs the least change, unless two need as little and disagree.
    fn union(&mut self, value: Value<'_>, guide: Guide<'_>, listed: bool) -> Misses {
        let place = (value.index(), guide.id, listed);
        let mut branches =
            guide.alternatives(if value.is_null() { types::NULL } else { !types::NULL });
        let chosen = match (branches.clone().nth(1), self.chosen.get(&place)) {
            (None, _) => branches.next().map(|only| only.id),
            (_, Some(&chosen)) => chosen,
            _ => {
                let (start, mut best) =
                    (self.out.mark(), None::<((u32, usize), Option<Id>, String)>);
                for branch in branches {
                    let misses = self.value(value, branch, listed)?
                        + u32::from(!branch.allows_tag(self.out.nodes[start.nodes].tag()))
                            * u32::from(u16::MAX);
                    let changes = self.out.repairs[start.repairs..]
                        .iter()
                        .map(|repair| 1 + usize::from(repair.rule() == Rule::FitList));
                    let cost = (misses, changes.sum());
                    if cost == (0, 0) {
                        self.chosen.insert(place, Some(branch.id));
                        return Ok(0);
                    }
                    let result = || self.out.value(self.reply, start.nodes).to_string();
                    match &mut best {
                        Some((least, chosen, earlier)) if cost == *least => {
                            *chosen = chosen.filter(|_| misses > 0 || *earlier == result())
                        }
                        Some((least, ..)) if cost > *least => {}
                        _ => {
                            best = Some((
                                cost,
                                Some(branch.id),
                                if misses == 0 { result() } else { String::new() },
                            ))
                        }
                    }
                    self.out.roll_back(start);
                }
                *self.chosen.entry(place).or_insert(best.and_then(|(_, chosen, _)| chosen))
            }
        };
        match chosen {
            Some(branch) => self.value(value, guide.to(branch), listed),
            None => Ok(self.copy(value, false)),
        }
    }
}

/// `["a" "b"]`, `[a, b]` or `[a`, unlike `[draft] Title`.
fn looks_like_list(text: &str) -> bool {
    text.strip_prefix('[').is_some_and(|inside| {
        inside.starts_with(['"', '\'', '{'])
            || !inside.contains(']')
            || inside.ends_with(']') && inside.contains(',')
    })
}

fn is_constant(json: &str, guide: Guide<'_>) -> bool {
    let is_same = |constant: &String| {
        constant == json || constant.parse::<f64>().is_ok_and(|number| Ok(number) == json.parse())
    };
    guide.constants.as_ref().is_none_or(|constants| constants.iter().any(is_same))
}

/// The wanted number or boolean that `value` spells exactly.
fn as_scalar(value: Value<'_>, guide: Guide<'_>) -> Option<(Rule, Tag, String)> {
    let text = value.as_str().map(str::trim);
    if let Some(text) = text.filter(|_| guide.allows(types::BOOLEAN)) {
        for (word, tag) in [("true", Tag::True), ("false", Tag::False)] {
            if text.eq_ignore_ascii_case(word) {
                return Some((Rule::FitBoolean, tag, word.into()));
            }
        }
    }
    let (rule, (json, tag)) = match text {
        // In quotes, the zeros of "007" were written on purpose.
        Some(text)
            if number::has_leading_zero(text) && value.source() != text
                || text.starts_with("0x")
                || text.starts_with('+') =>
        {
            return None;
        }
        Some(text) => (Rule::FitNumber, number::respell(text)?),
        None if value.tag() == Tag::Float => (Rule::FitInteger, (value.text().into(), Tag::Float)),
        None => return None,
    };
    if guide.allows_tag(tag) {
        return Some((rule, tag, json));
    }
    number::as_integer(&json)
        .filter(|_| guide.allows(types::INTEGER))
        .map(|integer| (rule, Tag::Integer, integer))
}
