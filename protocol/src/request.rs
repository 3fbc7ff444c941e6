//! An HTTP request that a step sends, and what it expects of the reply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Template, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HttpRequest {
    /// In capitals.
    pub method: String,
    /// A path when it lies under the case's base URL, or else a whole URL.
    pub url: Template,
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, Template>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Template>,
    /// It also carries the credential headers that the page adds to its own requests to that origin.
    #[serde(default, skip_serializing_if = "is_default")]
    pub signed: bool,
    /// The status to expect. By default any success.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Vec<ExpectedValue>,
    /// For each variable, the JSONPath of its value in the reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub captures: BTreeMap<String, Template>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ExpectedValue {
    /// A JSONPath into the reply.
    pub path: Template,
    pub value: Template,
}
