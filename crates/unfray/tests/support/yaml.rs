//! YAML in every style, and a conforming parser as the oracle for it.

// Each test file uses its own part of this.
#![allow(dead_code)]

use granit_parser::{Event, Parser, ScalarStyle};
use serde_json::Value as Json;

/// `value` as YAML, in styles that `seed` picks. No care is taken that a style suits its text, so
/// the result may be invalid or mean something else: the oracle says what.
pub fn write(value: &Json, seed: u64) -> String {
    let mut writer = Writer { out: String::new(), state: seed | 1 };
    writer.node(value, 0);
    writer.out.trim_start_matches([' ', '\n']).to_owned()
}

struct Writer {
    out: String,
    state: u64,
}

impl Writer {
    fn pick(&mut self, choices: u64) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        ((self.state >> 33) % choices) as usize
    }

    fn node(&mut self, value: &Json, indent: usize) {
        let (pad, step) = (" ".repeat(indent), 1 + self.pick(3));
        let comment = ["", "", "", " # note"][self.pick(4)];
        let is_block = self.pick(5) > 0;
        match value {
            Json::Array(items) if is_block && !items.is_empty() => {
                self.out += &format!("{comment}\n");
                for item in items {
                    self.out += &format!("{pad}-");
                    self.node(item, indent + step);
                }
            }
            Json::Object(members) if is_block && !members.is_empty() => {
                self.out += &format!("{comment}\n");
                for (key, member) in members {
                    let key = self.scalar(key, &pad);
                    self.out += &format!("{pad}{key}:");
                    let is_flush = member.as_array().is_some_and(|items| !items.is_empty())
                        && self.pick(2) == 0;
                    self.node(member, if is_flush { indent } else { indent + step });
                }
            }
            Json::String(text) if self.pick(3) == 0 => {
                let header = ["|", "|-", "|+", ">", ">-", ">+"][self.pick(6)];
                self.out += &format!(
                    " {header}{comment}\n{pad}{}\n",
                    text.replace('\n', &format!("\n{pad}"))
                );
            }
            _ => {
                let text = self.flow(value, &pad);
                self.out += &format!(" {text}{comment}\n");
            }
        }
    }

    fn flow(&mut self, value: &Json, pad: &str) -> String {
        let comma = [", ".into(), ",".into(), format!(",\n {pad}")][self.pick(3)].clone();
        match value {
            Json::Array(items) => format!(
                "[{}]",
                items.iter().map(|item| self.flow(item, pad)).collect::<Vec<_>>().join(&comma)
            ),
            Json::Object(members) => {
                let members: Vec<_> = members
                    .iter()
                    .map(|(key, member)| {
                        format!("{}: {}", self.scalar(key, pad), self.flow(member, pad))
                    })
                    .collect();
                format!("{{{}}}", members.join(&comma))
            }
            Json::String(text) => self.scalar(text, pad),
            other => other.to_string(),
        }
    }

    fn scalar(&mut self, text: &str, pad: &str) -> String {
        let lines = text.replace('\n', &format!("\n{pad}"));
        match self.pick(4) {
            0 => lines,
            1 => format!("'{}'", lines.replace('\'', "''")),
            _ => Json::from(text).to_string(),
        }
    }
}

/// The value of `text`, if it is one valid document without aliases that JSON can hold.
pub fn conforming(text: &str) -> Option<Json> {
    let events: Vec<Event<'_>> = Parser::new_from_str(text)
        .map(|event| event.ok().map(|(event, _)| event))
        .collect::<Option<_>>()?;
    let documents =
        events.iter().filter(|event| matches!(event, Event::DocumentStart { .. })).count();
    let is_node = |event: &Event<'_>| {
        !matches!(
            event,
            Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::Comment { .. }
        )
    };
    let mut events = events.into_iter().filter(is_node).peekable();
    node(&mut events).filter(|value| documents == 1 && (value.is_array() || value.is_object()))
}

fn node<'a>(events: &mut std::iter::Peekable<impl Iterator<Item = Event<'a>>>) -> Option<Json> {
    match events.next()? {
        Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, .. } => typed(&value),
        Event::Scalar { value, tag: None, .. } => Some(value.into()),
        Event::SequenceStart { .. } => {
            let mut items = Vec::new();
            while events.next_if(|event| matches!(event, Event::SequenceEnd { .. })).is_none() {
                items.push(node(events)?);
            }
            Some(items.into())
        }
        Event::MappingStart { .. } => {
            let mut members = serde_json::Map::new();
            while events.next_if(|event| matches!(event, Event::MappingEnd { .. })).is_none() {
                let Event::Scalar { value: key, style, .. } = events.next()? else { return None };
                let is_null =
                    matches!(style, ScalarStyle::Plain { .. }) && matches!(&*key, "" | "~");
                if is_null || key == "<<" || members.insert(key.into(), node(events)?).is_some() {
                    return None;
                }
            }
            Some(members.into())
        }
        _ => None,
    }
}

/// A plain scalar by the core schema; `None` for the numbers that JSON spells otherwise.
fn typed(word: &str) -> Option<Json> {
    match word {
        "" | "~" | "null" | "Null" | "NULL" => Some(Json::Null),
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ if word.parse::<f64>().is_ok() || word.starts_with("0x") || word.starts_with("0o") => {
            serde_json::from_str(word).ok()
        }
        _ => Some(word.into()),
    }
}
