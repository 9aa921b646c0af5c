//! The record of what a model was shown. Users store these, so the XML of version 1, with its keys,
//! stubs and gaps, must always be read as it is today. Unknown members are passed over.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::tree::layout::ROOT_TAG;
use super::tree::{Child, Element, Home};
use super::xml::{self, Vocabulary};
use super::{check_version, invalid};
use crate::Result;

/// What a model was shown of a document. An edit is compared with it, so that nothing which the
/// model did not see, or which changed since, is lost. Store it between the prompt and the reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct View {
    version: u64,
    xml: String,
    /// A word for each element of the XML, in order: its handle if the XML has nothing to name it
    /// by, and else `-`. This tells nested elements apart at no cost in tokens.
    handles: String,
}

impl View {
    /// The view of `shown`, which `xml` spells.
    pub(super) fn new(shown: &Element, xml: String) -> Self {
        let mut handles = String::new();
        write_handles(shown, &mut handles);
        handles.pop();
        Self { version: 1, xml, handles }
    }

    /// The XML that the prompt held.
    pub fn xml(&self) -> &str {
        &self.xml
    }

    /// The document as it was shown.
    pub(super) fn outline(&self, vocabulary: &Vocabulary) -> Result<Arc<Element>> {
        match xml::parse(&self.xml, 0, vocabulary) {
            Ok((root, end)) if &*root.tag == ROOT_TAG && self.xml[end..].trim().is_empty() => {
                // The handles fit no longer if a mark's name has since become an element's.
                let mut handles = self.handles.split(' ');
                let keyed = with_handles(&root, &mut handles).filter(|_| handles.next().is_none());
                Ok(keyed.map_or(root, Arc::new))
            }
            Ok(_) => Err(invalid("the view is damaged: its XML is not one <model>")),
            Err(error) => Err(invalid(format!("the view is damaged: {error}"))),
        }
    }

    /// The view as JSON, to be stored: `{"version": 1, "xml": …, "handles": …}`.
    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    ///
    /// `Invalid` if `json` is no view, or one from a later release.
    pub fn from_json(json: &str) -> Result<Self> {
        let json = serde_json::from_str::<serde_json::Value>(json.trim_start_matches('\u{feff}'));
        json.map_err(|error| invalid(format!("the view is not JSON: {error}")))?.try_into()
    }
}

impl TryFrom<serde_json::Value> for View {
    type Error = crate::Error;

    fn try_from(json: serde_json::Value) -> Result<Self> {
        check_version("view", &json["version"])?;
        let xml =
            json["xml"].as_str().ok_or_else(|| invalid("this is no view: it has no \"xml\""))?;
        Ok(Self {
            version: 1,
            xml: xml.into(),
            handles: json["handles"].as_str().unwrap_or_default().into(),
        })
    }
}

fn write_handles(element: &Element, handles: &mut String) {
    let is_nameless = element.id().is_none() && element.key.is_none();
    handles
        .extend([is_nameless.then(|| element.handle()).flatten().as_deref().unwrap_or("-"), " "]);
    element.elements().for_each(|child| write_handles(child, handles));
}

fn with_handles<'a>(
    element: &Element,
    handles: &mut impl Iterator<Item = &'a str>,
) -> Option<Element> {
    let home = Home::from_handle(handles.next()?).unwrap_or(element.home);
    let children = element.children.iter().map(|child| match child {
        Child::Element(child) => Some(Child::Element(with_handles(child, handles)?.into())),
        other => Some(other.clone()),
    });
    Some(Element { home, ..element.with_children(children.collect::<Option<_>>()?) })
}
