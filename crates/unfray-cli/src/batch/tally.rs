//! Counts by outcome and by repair rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use unfray::{Error, Report, Rule};

pub struct Tally {
    clean: u64,
    repaired: u64,
    partial: u64,
    /// By the name of the error's kind.
    errors: BTreeMap<&'static str, u64>,
    /// How often each of [`Rule::ALL`] was used.
    rules: [u64; Rule::ALL.len()],
}

impl Default for Tally {
    fn default() -> Self {
        Self { clean: 0, repaired: 0, partial: 0, errors: BTreeMap::new(), rules: [0; _] }
    }
}

impl Tally {
    pub fn count_report(&mut self, report: &Report<'_>) {
        match (report.is_complete(), report.repairs()) {
            (false, _) => self.partial += 1,
            (true, []) => self.clean += 1,
            (true, _) => self.repaired += 1,
        }
        for repair in report.repairs() {
            self.rules[repair.rule() as usize] += 1;
        }
    }

    pub fn count_error(&mut self, error: &Error) {
        *self.errors.entry(error.kind().name()).or_default() += 1;
    }

    pub fn add(&mut self, more: &Self) {
        self.clean += more.clean;
        self.repaired += more.repaired;
        self.partial += more.partial;
        for (kind, count) in &more.errors {
            *self.errors.entry(kind).or_default() += count;
        }
        self.rules.iter_mut().zip(more.rules).for_each(|(count, more)| *count += more);
    }

    pub fn refused(&self) -> u64 {
        self.errors.values().sum()
    }

    pub fn headline(&self) -> String {
        let replies = self.clean + self.repaired + self.partial + self.refused();
        let noun = if replies == 1 { "reply" } else { "replies" };
        format!("{replies} {noun}, {} refused", self.refused())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut section = |title: &str, counts: Vec<(&str, u64)>| {
            writeln!(f, "{title}")?;
            let mut counts = counts.into_iter().filter(|&(_, count)| count > 0);
            counts.try_for_each(|(name, count)| writeln!(f, "  {name:<20}{count:>10}"))
        };
        let mut outcomes =
            vec![("clean", self.clean), ("repaired", self.repaired), ("partial", self.partial)];
        outcomes.extend(self.errors.clone());
        section(&self.headline(), outcomes)?;

        let mut rules: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).zip(self.rules).collect();
        rules.sort_by_key(|&(_, count)| Reverse(count));
        match self.rules.iter().sum() {
            0u64 => Ok(()),
            1 => section("1 repair", rules),
            repairs => section(&format!("{repairs} repairs"), rules),
        }
    }
}
