//! The export format. What is written here must import in every later release: add optional fields, and raise
//! [`FORMAT_VERSION`] for one that an earlier release must not ignore.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use cuecast_protocol::{Effects, FORMAT_VERSION, Settings, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cases::flows::Signature;
use crate::cases::plans::Policy;
use crate::cases::rows::RowTable;

pub(super) const FORMAT: &str = "cuecast-project";

/// Under the REST API's prefix.
pub(crate) const SCHEMA_PATH: &str = "/export.schema.json";
pub(crate) static SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(Document).to_value());

/// A CueCast project. It holds no ids, times, screenshots or values of secrets.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "CueCast project")]
pub(super) struct Document {
    #[schemars(extend("const" = FORMAT))]
    pub format: String,
    #[schemars(range(min = 1, max = FORMAT_VERSION))]
    pub version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// Each group as its path of names, outermost first.
    #[serde(default)]
    pub groups: Vec<Vec<String>>,
    #[serde(default)]
    pub environments: Vec<EnvironmentEntry>,
    #[serde(default)]
    pub plans: Vec<PlanEntry>,
    #[serde(default)]
    pub cases: Vec<CaseEntry>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Case")]
pub(super) struct CaseEntry {
    /// What plans, login preparation and calls in this file know it by.
    pub key: String,
    pub name: String,
    /// It is a flow, which steps call, and which is in no group or plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<Signature>,
    /// The path of its group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub group: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// A deleted case is exported only while a plan, a login preparation or a call names it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub deleted: bool,
    /// The name of the environment for each run that names none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    /// Such a run stays at the case's own base URL.
    #[serde(default, skip_serializing_if = "is_false")]
    pub keeps_base_url: bool,
    pub base_url: String,
    /// A path under `base_url`, or a whole URL.
    pub start_url: String,
    #[serde(default, skip_serializing_if = "is_false")]
    pub incognito: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<SecretEntry>,
    /// The case runs once for each row. A secret cell is a mask, and its value has to be entered again.
    #[serde(default, skip_serializing_if = "RowTable::is_empty")]
    pub table: RowTable,
    /// What opening the start URL set off at recording.
    #[serde(default, skip_serializing_if = "Effects::is_empty")]
    pub opening: Effects,
    pub steps: Vec<Step>,
}

/// What steps refer to as `{{secret:NAME}}`, without its value.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Secret")]
pub(super) struct SecretEntry {
    pub name: String,
    /// Where it may be typed.
    pub origins: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Environment")]
pub(super) struct EnvironmentEntry {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<SecretEntry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub login: Option<LoginEntry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Plan")]
pub(super) struct PlanEntry {
    pub name: String,
    /// The keys of its cases, in the order in which they run.
    pub cases: Vec<String>,
    /// The keys of the cases that run first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup: Vec<String>,
    /// The keys of the cases that run last, whatever happened.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cleanup: Vec<String>,
    #[schemars(with = "String", extend("enum" = ["run_all", "stop_on_first_failure"]))]
    pub policy: Policy,
    /// The name of the environment for each run that names none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub login: Option<LoginEntry>,
}

/// Open `path` and make `check`. If it fails, run the case, and check again.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Login")]
pub(super) struct LoginEntry {
    /// The key of the case that signs in.
    pub case: String,
    pub path: String,
    /// An `assert` or `assert_text` action, as an agent writes it.
    #[schemars(extend("type" = "object"))]
    pub check: Value,
}

impl Document {
    pub fn empty() -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: FORMAT_VERSION,
            settings: None,
            groups: Vec::new(),
            environments: Vec::new(),
            plans: Vec::new(),
            cases: Vec::new(),
        }
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}
