//! Why there is no answer.

use super::choose::{Choice, Tried};
use super::{FinishReason, Format};
use crate::error::{Fault, excerpt};
use crate::schema::Wanted;
use crate::tape::Tape;
use crate::text::Input;
use crate::yaml::line::{self, Token};
use crate::{Error, ErrorKind};

impl Choice<'_, '_> {
    pub(super) fn refusal(&self, tape: &Tape, tried: Tried) -> Error {
        match (tried.result, self.wanted) {
            (Err(fault), _) => fault.to_error(self.reply),
            (Ok(verdict), Some(Wanted { guide, validator })) => {
                let value = verdict.value(self.reply, tape);
                let fault = if self.is_stranger(value) && validator.accepts(value, guide) {
                    Fault::invalid(value.span(), "at $: the object has none of the schema's keys")
                } else {
                    validator.objection(value, guide)
                };
                fault.to_error(self.reply)
            }
            (Ok(_), None) => self.nothing_found(),
        }
    }

    pub(super) fn nothing_found(&self) -> Error {
        let is_cut = self.finish == FinishReason::Length
            || self.finish != FinishReason::Stop && self.locator.awaits_data(self.reply);
        let notation = match self.extractor.format {
            Format::Auto => "JSON or YAML",
            Format::Json => "JSON",
            Format::Yaml => "YAML",
        };
        let kind = if is_cut { ErrorKind::Truncated } else { ErrorKind::NotFound };
        Error::new(
            kind,
            match self.reply.trim() {
                _ if self.locator.is_in_reasoning() => {
                    format!("the reply ends inside its reasoning, before any {notation}")
                }
                _ if is_cut => format!("the reply ends before its {notation} starts"),
                "" => "the reply is empty".into(),
                text if self.wanted.is_none()
                    && self.extractor.format == Format::Auto
                    && starts_with_key(text) =>
                {
                    format!(
                        "the reply holds no JSON or fenced YAML; it starts {}. \
                         For YAML with no fence, give a schema or the format yaml",
                        excerpt(text)
                    )
                }
                text => format!("the reply holds no {notation}; it starts {}", excerpt(text)),
            },
        )
    }
}

fn starts_with_key(text: &str) -> bool {
    let input = Input::whole(text, false);
    matches!(line::token(&input, 0), Token::Key(key) if key.is_identifier(&input))
}
