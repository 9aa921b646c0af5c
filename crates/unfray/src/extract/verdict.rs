//! One value against the schema.

use crate::error::Fault;
use crate::schema::{Wanted, fit};
use crate::tape::Tape;
use crate::{Repair, Rule, Value};

/// A value, or its fitted copy, and whether the schema accepts it.
pub(crate) struct Verdict {
    /// The value's node on the reply's tape.
    pub root: usize,
    /// Where the value is instead, at node 0, if it was fitted.
    pub fitted: Option<Box<Tape>>,
    pub accepted: bool,
}

impl Verdict {
    pub fn on(
        reply: &str,
        value: Value<'_>,
        wanted: Option<Wanted<'_>>,
        strict: bool,
    ) -> Result<Self, Box<Fault>> {
        let as_it_is = |accepted| Self { root: value.index(), fitted: None, accepted };
        let Some(Wanted { guide, validator }) = wanted else { return Ok(as_it_is(true)) };
        let is_settled = strict || fit::is_settled(value, guide);
        let is_valid = is_settled && validator.accepts(value, guide);
        if is_valid || strict {
            return Ok(as_it_is(is_valid));
        }
        let fitted = fit::fit(reply, value, guide)?;
        let accepted = (!is_settled || !fitted.repairs.is_empty())
            && validator.accepts(fitted.value(reply, 0), guide);
        if !accepted && !is_settled && validator.accepts(value, guide) {
            return Ok(as_it_is(true));
        }
        Ok(Self { fitted: Some(Box::new(fitted)), ..as_it_is(accepted) })
    }

    pub fn value<'a>(&'a self, reply: &'a str, tape: &'a Tape) -> Value<'a> {
        self.fitted
            .as_ref()
            .map_or_else(|| tape.value(reply, self.root), |fitted| fitted.value(reply, 0))
    }

    /// Whether the whole value was put in a list of one.
    pub fn is_listed(&self) -> bool {
        self.fitted.as_ref().is_some_and(|fitted| {
            let whole = fitted.nodes[0].span();
            self.fits().iter().any(|fit| fit.rule() == Rule::FitList && fit.span() == whole)
        })
    }

    pub fn fits(&self) -> &[Repair] {
        self.fitted.as_ref().map_or(&[], |fitted| &fitted.repairs)
    }
}

/// The first of `repairs` that shows the text not to be valid as it stands, as a fault.
pub(super) fn strict_fault(repairs: &[Repair]) -> Option<Box<Fault>> {
    let repair = repairs.iter().filter(|repair| repair.rule() != Rule::DuplicateKey).min()?;
    let what =
        format!("the data needs the repair {}, and strict allows none", repair.rule().name());
    Some(Fault::invalid(repair.span(), what))
}
