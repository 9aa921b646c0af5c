//! The record of what a model was shown. Users store these, so the XML of version 1, with its keys,
//! stubs and gaps, must always be read as it is today. Unknown members are passed over.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::tree::Element;
use super::tree::layout::ROOT_TAG;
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
}

impl View {
    pub(super) fn new(xml: String) -> Self {
        Self { version: 1, xml }
    }

    /// The XML that the prompt held.
    pub fn xml(&self) -> &str {
        &self.xml
    }

    /// The document as it was shown.
    pub(super) fn outline(&self, vocabulary: &Vocabulary) -> Result<Arc<Element>> {
        match xml::parse(&self.xml, 0, vocabulary) {
            Ok((root, end)) if &*root.tag == ROOT_TAG && self.xml[end..].trim().is_empty() => {
                Ok(root)
            }
            Ok(_) => Err(invalid("the view is damaged: its XML is not one <model>")),
            Err(error) => Err(invalid(format!("the view is damaged: {error}"))),
        }
    }

    /// The view as JSON, to be stored: `{"version": 1, "xml": …}`.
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
        Ok(Self::new(xml.into()))
    }
}
