//! The smallest change to a text and its formatting, so that other people's typing merges with it.

use yrs::branch::BranchPtr;
use yrs::types::text::YChange;
use yrs::types::{Attrs, Delta};
use yrs::{Any, In, Text as _, TextRef};

use super::write::{Writer, any, seed};
use crate::Result;
use crate::context::diff::{Hunk, hunks, words};
use crate::context::tree::{Fields, Home, Run, Value};

/// One character or one embedded value.
#[derive(Clone, Copy)]
struct Unit<'a> {
    character: Option<char>,
    run: &'a Run,
}

impl Unit<'_> {
    fn has_content_of(&self, other: &Self) -> bool {
        self.character == other.character
            && (self.character.is_some() || self.run.content == other.run.content)
    }
}

/// The units of a text, and its words with the unit at which each starts.
struct Units<'a> {
    units: Vec<Unit<'a>>,
    words: Vec<String>,
    starts: Vec<usize>,
}

impl<'a> Units<'a> {
    fn new(runs: &'a [Run]) -> Self {
        let mut this = Self { units: Vec::new(), words: Vec::new(), starts: vec![0] };
        // Words span runs, so that formatting half a word does not retype it.
        for runs in runs.chunk_by(|a, b| a.content.as_str().and(b.content.as_str()).is_some()) {
            let Some(text) =
                runs.iter().map(|run| run.content.as_str()).collect::<Option<String>>()
            else {
                this.units.push(Unit { character: None, run: &runs[0] });
                this.words.push(format!("\0{}", runs[0].content.json()));
                this.starts.push(this.units.len());
                continue;
            };
            let mut end = this.units.len();
            for word in words(&text) {
                end += word.chars().count();
                this.words.push(word.into());
                this.starts.push(end);
            }
            for run in runs {
                this.units
                    .extend(run.content.text().chars().map(|c| Unit { character: Some(c), run }));
            }
        }
        this
    }
}

impl Writer<'_> {
    pub(super) fn text(&mut self, branch: BranchPtr, old: &[Run], new: &[Run]) -> Result<()> {
        if old == new {
            return Ok(());
        }
        let (old, new) = (Units::new(old), Units::new(new));
        let mut delta = Vec::new();
        let mut is_inserted = vec![false; new.units.len()];
        let (mut from, mut to) = (0, 0);
        let hunks: Vec<Hunk> =
            hunks(&old.words, &new.words).iter().map(|hunk| narrow(&old, &new, hunk)).collect();
        let text = TextRef::from(branch);
        self.split_coarsely(branch, &hunks, |units| utf16_len(&old.units[units]));
        for hunk in hunks {
            retain(&mut delta, &old.units[from..hunk.old.start], &new.units[to..hunk.new.start])?;
            // Inserting first puts the new text inside the formatting of the text that it replaces.
            insert(&mut delta, &new.units[hunk.new.clone()])?;
            let deleted = utf16_len(&old.units[hunk.old.clone()]);
            delta.extend((deleted > 0).then_some(Delta::Deleted(deleted)));
            is_inserted[hunk.new.clone()].fill(true);
            (from, to) = (hunk.old.end, hunk.new.end);
        }
        retain(&mut delta, &old.units[from..], &new.units[to..])?;
        text.apply_delta(&mut self.txn, delta);

        if new.units.iter().all(|unit| unit.run.content.home() == Home::Plain) {
            return Ok(());
        }
        let shared = new
            .units
            .iter()
            .zip(is_inserted)
            .filter(|(unit, _)| unit.run.content.home() != Home::Plain);
        let pieces = text.diff(&self.txn, YChange::identity);
        let outs =
            pieces.iter().map(|piece| &piece.insert).filter(|out| out.try_branch().is_some());
        let mut empty = shared.zip(outs).filter(|((_, is_inserted), _)| *is_inserted);
        empty.try_for_each(|((unit, _), out)| self.descend(out, None, &unit.run.content))
    }
}

/// A hunk of words as a hunk of units, less the units at either end that are the same.
fn narrow(old: &Units, new: &Units, words: &Hunk) -> Hunk {
    let mut from = old.starts[words.old.start]..old.starts[words.old.end];
    let mut to = new.starts[words.new.start]..new.starts[words.new.end];
    let is_same = |&(a, b): &(usize, usize)| old.units[a].has_content_of(&new.units[b]);
    let head = from.clone().zip(to.clone()).take_while(is_same).count();
    (from.start, to.start) = (from.start + head, to.start + head);
    let tail = from.clone().rev().zip(to.clone().rev()).take_while(is_same).count();
    Hunk { old: from.start..from.end - tail, new: to.start..to.end - tail }
}

fn utf16_len(units: &[Unit]) -> u32 {
    units.iter().map(|unit| unit.character.map_or(1, char::len_utf16) as u32).sum()
}

/// What turns the formatting `old` into `new`.
fn formats(old: &Fields, new: &Fields) -> Result<Option<Box<Attrs>>> {
    let removed = old.keys().filter(|name| !new.contains_key(*name));
    let mut formats: Attrs = removed.map(|name| (name.clone(), Any::Null)).collect();
    for (name, value) in new.iter().filter(|(name, value)| old.get(*name) != Some(value)) {
        formats.insert(name.clone(), any(value)?);
    }
    Ok(Some(formats.into()))
}

fn retain(delta: &mut Vec<Delta<In>>, old: &[Unit], new: &[Unit]) -> Result<()> {
    let mut at = 0;
    for before in old.chunk_by(|a, b| std::ptr::eq(a.run, b.run)) {
        for after in new[at..at + before.len()].chunk_by(|a, b| std::ptr::eq(a.run, b.run)) {
            delta.push(Delta::Retain(
                utf16_len(after),
                formats(&before[0].run.marks, &after[0].run.marks)?,
            ));
        }
        at += before.len();
    }
    Ok(())
}

fn insert(delta: &mut Vec<Delta<In>>, units: &[Unit]) -> Result<()> {
    for units in units.chunk_by(|a, b| std::ptr::eq(a.run, b.run)) {
        let content = match units.iter().map(|unit| unit.character).collect::<Option<String>>() {
            Some(text) => Value::String(text.into()),
            None => units[0].run.content.clone(),
        };
        delta.push(Delta::Inserted(
            seed(&content)?,
            formats(&Fields::default(), &units[0].run.marks)?,
        ));
    }
    Ok(())
}
