//! Targets, as an agent writes them.

use cuecast_protocol::{Query, Selector, Target};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::json::schema::Object;
use crate::text::text;
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenTarget {
    /// From a snapshot or a candidate.
    r#ref: Option<String>,
    /// An ARIA role, such as button or row.
    role: Option<String>,
    /// With role: the whole accessible name.
    name: Option<String>,
    /// A field's whole label.
    label: Option<String>,
    /// The element's whole text.
    text: Option<String>,
    placeholder: Option<String>,
    test_id: Option<String>,
    css: Option<String>,
    /// Keep the matches that contain this text.
    has_text: Option<String>,
    /// Another target to search inside: a row, dialog or iframe.
    #[schemars(with = "Option<Object>")]
    within: Option<Box<WrittenTarget>>,
}

impl WrittenTarget {
    /// For a query that is no step's, and so is not validated with one.
    pub fn into_valid_query(self, path: &str) -> Result<Query> {
        let query = self.into_query(path)?;
        query.validate().map_err(|invalid| super::refusal(path, invalid))?;
        Ok(query)
    }

    pub(super) fn into_target(self, path: &str) -> Result<Target> {
        self.into_query(path).map(Target::Query)
    }

    fn into_query(mut self, path: &str) -> Result<Query> {
        let role =
            |role: String| Selector::Role { role: role.trim().to_ascii_lowercase(), name: self.name.take() };
        let selectors = [
            self.r#ref.map(Selector::Ref),
            self.role.map(role),
            self.label.map(Selector::Label),
            self.text.filter(|text| !text.is_empty()).map(Selector::Text),
            self.placeholder.map(Selector::Placeholder),
            self.test_id.map(Selector::TestId),
            self.css.map(Selector::Css),
        ];
        let [selector] = <[_; 1]>::try_from(Vec::from_iter(selectors.into_iter().flatten()))
            .map_err(|given| Error::invalid(path, text!("must-have-one-selector", count = given.len())))?;
        if self.name.is_some() {
            return Err(Error::invalid(format!("{path}.name"), text!("is-only-for-a-role")));
        }
        let within = self.within.map(|within| within.into_query(&format!("{path}.within"))).transpose()?;
        Ok(Query { selector, has_text: self.has_text, within: within.map(Box::new) })
    }
}
