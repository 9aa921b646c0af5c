//! The parts of a prompt, each from a template.

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use super::Part;
use crate::context::{Profile, invalid, list_some};
use crate::{Error, ErrorKind, Result};

/// Each part and its default template. What changes least comes first, so that providers can cache.
const PARTS: [(&str, &str); 7] = [
    ("system", include_str!("templates/system.j2")),
    ("schema", include_str!("templates/schema.j2")),
    ("document", include_str!("templates/document.j2")),
    ("selection", include_str!("templates/selection.j2")),
    ("build", include_str!("templates/build.j2")),
    ("screenshot", include_str!("templates/screenshot.j2")),
    ("request", include_str!("templates/request.j2")),
];

/// Ample for a loop over any build state, and soon spent by one that never ends.
const FUEL: u64 = 10_000_000;

/// minijinja recurses without a limit along a chain of operators, and along one of `elif`s.
const LONGEST_TAG: usize = 1000;
const MOST_ELIFS: usize = 100;

/// What a template may use. A value is written as it is, and never read as a template itself.
#[derive(Default, Serialize)]
pub(super) struct Variables<'a> {
    pub noun: &'a str,
    pub schema: String,
    pub has_text: bool,
    /// The XML, inside a fence that nothing in it can close.
    pub document: String,
    pub abridged: bool,
    pub free_ids: Vec<String>,
    pub selection: &'a [String],
    pub build: &'a [String],
    pub failing: bool,
    pub screenshot: bool,
    pub request: &'a str,
}

pub(crate) struct Templates<'a>(Environment<'a>);

impl<'a> Templates<'a> {
    pub fn new(profile: &'a Profile) -> Result<Self> {
        let own = &profile.spec.prompt;
        if let Some(unknown) = own.keys().find(|name| PARTS.iter().all(|(part, _)| part != name)) {
            let parts = list_some(PARTS.map(|(part, _)| part), PARTS.len(), ", ");
            return Err(invalid(format!(
                "the profile's prompt has no part {unknown:?}; the parts are {parts}"
            )));
        }
        own.iter().try_for_each(|(name, source)| check_chains(name, source))?;
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.map_err(faulty)?);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(FUEL));
        for (name, default) in PARTS {
            environment
                .add_template(name, own.get(name).map_or(default, String::as_str))
                .map_err(faulty)?;
        }
        Ok(Self(environment))
    }

    /// The parts that have something to say.
    pub(super) fn render(&self, variables: &Variables) -> Result<Vec<Part>> {
        let variables = minijinja::Value::from(minijinja::value::Serde(variables));
        let mut parts = Vec::new();
        for (name, _) in PARTS {
            let text = self
                .0
                .get_template(name)
                .and_then(|part| part.render(variables.clone()))
                .map_err(faulty)?;
            let text = text.trim_matches('\n');
            parts.extend((!text.is_empty()).then(|| Part { name, text: text.into() }));
        }
        Ok(parts)
    }
}

fn check_chains(name: &str, source: &str) -> Result<()> {
    let tags = |open, close| {
        source.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0))
    };
    let is_long = tags("{{", "}}").chain(tags("{%", "%}")).any(|tag: &str| tag.len() > LONGEST_TAG);
    if is_long || tags("{%", "%}").filter(|tag| tag.contains("elif")).count() > MOST_ELIFS {
        let message = format!(
            "the profile's prompt {name:?} has a tag of over {LONGEST_TAG} bytes, or over {MOST_ELIFS} elifs"
        );
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(())
}

fn faulty(error: minijinja::Error) -> Error {
    invalid(format!("the profile's prompt is not valid: {error}"))
}

/// `xml` in a code fence that is longer than any run of backticks in it.
pub(super) fn fenced(xml: &str) -> String {
    let longest =
        xml.as_bytes().chunk_by(|a, b| a == b).filter(|run| run[0] == b'`').map(<[u8]>::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}xml\n{xml}{fence}")
}
