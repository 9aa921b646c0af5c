//! Putting the parts together, within a budget.

use std::cell::OnceCell;

use indexmap::IndexMap;

use super::abridge::Priorities;
use super::fit::{BOUNDLESS, fit};
use super::situation::Situation;
use super::template::{Templates, Variables, fenced};
use super::{Part, Prompt, Request, Screenshot, Shrunk};
use crate::context::tree::{Child, Element, Gap};
use crate::context::{Document, View, invalid, list_some, xml};
use crate::{Error, ErrorKind, Result};

/// One try at a prompt.
pub(super) struct Draft {
    pub xml: String,
    pub is_abridged: bool,
    pub tokens: usize,
    shown: Element,
    parts: Vec<Part>,
    text: String,
    shrunk: Shrunk,
}

impl Document {
    /// The prompt for `request`. With a budget, the selected and failing elements and what they
    /// refer to stay in full; then come what those depend on and the newest elements, and older
    /// ones shrink to stubs and gaps.
    ///
    /// # Errors
    ///
    /// `Limit` if the essentials alone are over the budget; the message says which they are.
    /// `Invalid` if the selection, the build state or a template is malformed, or if there is a
    /// budget but nothing to count with.
    pub fn assemble(&self, request: &Request) -> Result<Prompt> {
        let situation = Situation::new(self, request.selection, request.build)?;
        let focus = situation.selected.iter().chain(&situation.failing).copied();
        let assembler = Assembler {
            document: self,
            request,
            priorities: Priorities::new(self, focus),
            situation,
            templates: Templates::new(&self.profile)?,
            free_ids: OnceCell::new(),
        };
        let draft = match request.budget {
            None if request.is_counted => assembler.counted(BOUNDLESS, false)?,
            None => assembler.draft(BOUNDLESS, false)?,
            Some(budget) => assembler.within(budget)?,
        };
        Ok(Prompt {
            text: draft.text,
            tokens: request.counter().filter(|_| request.is_counted).map(|_| draft.tokens),
            parts: draft.parts,
            shrunk: draft.shrunk,
            screenshot: request.screenshot.cloned(),
            view: View::new(&draft.shown, draft.xml),
        })
    }

    /// For each prefix of the profile that is in use, the first id past all that are taken.
    pub(in crate::context) fn free_ids(&self) -> Vec<String> {
        let prefixes =
            self.profile.spec.elements.values().filter_map(|kind| kind.prefix.as_deref());
        let mut highest: IndexMap<&str, Option<u32>> =
            prefixes.map(|prefix| (prefix, None)).collect();
        for id in self.index().elements.iter().filter_map(|element| element.id()) {
            // A prefix may itself end in a digit, and a number has at most ten.
            let digits = id.bytes().rev().take(10).take_while(u8::is_ascii_digit).count();
            for (prefix, number) in (1..=digits).map(|len| id.split_at(id.len() - len)) {
                if let Some(highest) = highest.get_mut(prefix) {
                    *highest = number.parse().ok().max(*highest);
                }
            }
        }
        highest
            .into_iter()
            .filter_map(|(prefix, highest)| Some(format!("{prefix}{}", u64::from(highest?) + 1)))
            .collect()
    }
}

struct Assembler<'a> {
    document: &'a Document,
    request: &'a Request<'a>,
    priorities: Priorities<'a>,
    situation: Situation,
    templates: Templates<'a>,
    free_ids: OnceCell<Vec<String>>,
}

impl Assembler<'_> {
    fn count(&self, text: &str) -> Result<usize> {
        self.request.counter().map_or(Ok(0), |count| count(text))
    }

    fn within(&self, budget: usize) -> Result<Draft> {
        if self.request.counter().is_none() {
            return Err(invalid("a budget needs a function that counts tokens, and there is none"));
        }
        let is_within = |bytes| xml::size_within(self.document.outline(), 0, bytes).is_some();
        // No o200k token is less than a byte.
        if !self.request.is_counted && self.request.counter.is_none() && is_within(budget) {
            let whole = self.draft(BOUNDLESS, false)?;
            if whole.tokens + whole.text.len() <= budget {
                return Ok(whole);
            }
        }
        let draft = fit(budget, |room, split| self.counted(room, split), is_within)?;
        if draft.tokens > budget { Err(self.over_budget(&draft, budget)?) } else { Ok(draft) }
    }

    fn counted(&self, room: usize, split: bool) -> Result<Draft> {
        let draft = self.draft(room, split)?;
        Ok(Draft { tokens: self.count(&draft.text)?.saturating_add(draft.tokens), ..draft })
    }

    /// A prompt of which only the screenshot is counted.
    fn draft(&self, room: usize, split: bool) -> Result<Draft> {
        let shown = self.priorities.abridge(room, split);
        let (xml, mut shrunk) = (xml::to_xml(&shown), Shrunk::default());
        shrunk.note(&shown);
        let (profile, is_abridged) = (&self.document.profile, !shrunk.is_empty());
        let free_ids =
            is_abridged.then(|| self.free_ids.get_or_init(|| self.document.free_ids()).clone());
        let parts = self.templates.render(&Variables {
            noun: &profile.spec.noun,
            schema: profile.schema_text(),
            has_text: !profile.is_strict()
                || profile.spec.elements.values().any(|kind| kind.content),
            document: fenced(&xml),
            abridged: is_abridged,
            free_ids: free_ids.unwrap_or_default(),
            selection: &self.situation.selection,
            build: &self.situation.build,
            failing: self.situation.has_errors,
            screenshot: self.request.screenshot.is_some(),
            request: self.request.text,
        })?;
        let text = super::join(&parts) + "\n";
        let tokens = self.request.screenshot.map_or(0, Screenshot::tokens);
        Ok(Draft { xml, is_abridged, tokens, shown, parts, text, shrunk })
    }

    /// The refusal that says what `least`, the smallest prompt, is made of.
    fn over_budget(&self, least: &Draft, budget: usize) -> Result<Error> {
        let mut costs = Vec::new();
        for part in least.parts.iter().filter(|part| part.name != "screenshot") {
            costs.push(format!("{} {}", part.name, self.count(&part.text)?));
        }
        costs.extend(self.request.screenshot.map(|image| format!("screenshot {}", image.tokens())));
        let (tokens, excess) = (least.tokens, least.tokens - budget);
        let mut message = format!(
            "the smallest prompt takes {tokens} tokens, {excess} over the budget of {budget} ({})",
            costs.join(", ")
        );
        let mut essentials = Vec::new();
        for element in
            self.priorities.essential.iter().map(|&slot| self.document.index().keyed(slot))
        {
            essentials.push((self.count(&xml::to_xml(&element))?, element.name()));
        }
        essentials.sort_by_key(|(tokens, _)| std::cmp::Reverse(*tokens));
        if !essentials.is_empty() {
            let listed = list_some(
                essentials.iter().map(|(tokens, name)| format!("{name} ({tokens})")),
                20,
                ", ",
            );
            message += &format!(
                "; the document must show in full what is selected or failing, and what that refers to: {listed}"
            );
        }
        Ok(Error::new(ErrorKind::Limit, message))
    }
}

impl Shrunk {
    fn note(&mut self, element: &Element) {
        self.stubs.extend(element.stub.as_ref().map(|_| element.name().to_string()));
        for child in &element.children {
            match child {
                Child::Element(child) => self.note(child),
                Child::Gap(Gap::Elements { count, .. }) => self.omitted += count,
                Child::Gap(_) => self.clipped.push(element.name().to_string()),
                _ => {}
            }
        }
    }
}
