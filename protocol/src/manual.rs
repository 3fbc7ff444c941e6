//! Manual recording. The draft lives in the browser and holds no lease, so these routes are about its user.
//!
//! | Request, under [`PREFIX`](crate::runner::PREFIX) | Body | Reply |
//! |---|---|---|
//! | `POST /manual/workspace` | `{}` | [`Workspace`] |
//! | `POST /manual/origins` | [`AllowOrigin`] | [`Workspace`] |
//! | `POST /manual/drafts/{draft}` | [`SaveDraft`] | [`SavedDraft`] |
//! | `PUT /manual/drafts/{draft}/pictures/{picture}` | a JPEG | `{}` |
//! | `POST /manual/calls` | [`CallFlow`] | `{}` |
//! | `POST /manual/verify` | [`Verify`] | [`Verification`] |
//! | `POST /manual/runs/{run}` | `{}` | [`Verification`] |
//!
//! They take only the credential of a browser that was paired by signing in. Each can be repeated without harm.
//! Their refusals are in the language of `Accept-Language`, since the side panel shows them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CaseId, Effects, Expanded, Secret, Step, Template};

/// Where the browser's user may record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workspace {
    /// The value of [`SERVER_HEADER`](crate::runner::SERVER_HEADER).
    pub server_id: String,
    pub may_allow_origins: bool,
    pub projects: Vec<WorkspaceProject>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkspaceProject {
    pub id: String,
    pub name: String,
    pub allowed_origins: Vec<String>,
    pub groups: Vec<GroupChoice>,
    #[serde(default)]
    pub flows: Vec<FlowChoice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowChoice {
    pub id: String,
    pub name: String,
    pub inputs: Vec<InputChoice>,
    pub outputs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputChoice {
    pub name: String,
    /// As a person sees it.
    pub default: Option<String>,
    pub is_credential: bool,
}

/// Asks for a job that replays a flow for the browser's open recording.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallFlow {
    pub project: String,
    pub environment: Option<String>,
    pub base_url: String,
    pub call: FlowCall,
}

/// The inputs' values and the page's URL stay in the browser, since either may hold a secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlowCall {
    /// The job acts only while the recording waits for the call with this key.
    pub key: String,
    pub flow: CaseId,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupChoice {
    pub id: String,
    /// With its parents', as in `Orders / Refunds`.
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AllowOrigin {
    pub project: String,
    pub origin: String,
}

/// What a draft is saved as.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Destination {
    pub project: String,
    pub name: String,
    pub group: Option<String>,
    pub environment: Option<String>,
    /// The draft replaces this case's steps. Stored recordings and drafts have it under its first name.
    #[serde(rename = "mends")]
    pub rerecording: Option<Rerecording>,
    /// The job replays this for a draft that is open already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<FlowCall>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rerecording {
    pub case_id: CaseId,
    pub revision: u32,
    /// How many of its steps are replayed before the person takes over.
    pub replayed: u32,
    /// The next step gets a new element, and nothing is recorded.
    pub retargets: bool,
}

/// Makes a recording job one that ends by handing its window to the browser's user.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handover {
    pub destination: Destination,
    /// That of the case to re-record.
    #[serde(default, skip_serializing_if = "Effects::is_empty")]
    pub opening: Effects,
    /// All of those of the case to re-record.
    pub steps: Vec<Step>,
    /// The first of those, or else the destination's call.
    pub replayed: Expanded,
    /// Those of the inputs, where the case to re-record is a flow.
    #[serde(default)]
    pub defaults: BTreeMap<String, Template>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaveDraft {
    pub destination: Destination,
    pub base_url: String,
    pub start_url: String,
    pub incognito: bool,
    /// What opening the start URL set off.
    #[serde(default, skip_serializing_if = "Effects::is_empty")]
    pub opening: Effects,
    pub steps: Vec<Step>,
    /// Those that were typed during the recording.
    pub secrets: Vec<Secret>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedDraft {
    pub case_id: CaseId,
    pub name: String,
    /// The case's page in the console.
    pub url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verify {
    pub case_id: CaseId,
    pub incognito: bool,
    pub idempotency_key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub run_id: String,
    /// `queued`, `running`, `passed`, `failed`, `error`, `cancelled`, `timed_out` or `lost`.
    pub status: String,
    /// Why it ended as it did, in the request's language.
    pub reason: Option<String>,
    /// The run's report in the console.
    pub url: String,
}

impl Verification {
    pub fn has_ended(&self) -> bool {
        !matches!(self.status.as_str(), "queued" | "running")
    }
}
