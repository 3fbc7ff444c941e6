//! What callers send to start a run, wait for it, and read its report.

use std::time::Duration;

use cuecast_protocol::{CaseId, RunnerId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::changes::ChangedFile;
use crate::ids::ProposalId;
use crate::{Error, Result};

const MAX_WAIT_SECONDS: u32 = 3600;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunRequest {
    /// Limit for the whole run, counted from now: up to 3600, or 86400 with rows. By default 600 for a case, 3600 for a
    /// group or a plan, and 120 more for each further row.
    pub timeout_seconds: Option<u32>,
    /// false fails a step whose element changed, rather than repairing it.
    pub healing: Option<bool>,
    /// How long a step waits, up to 600000, in place of the project's wait. A step's own timeout_ms stays.
    pub step_timeout_ms: Option<u32>,
    /// An environment's name, from list_projects, or its id. By default the plan's, or else each case's own.
    pub environment: Option<String>,
    /// Replay against this URL in place of the environment's and each case's own, e.g. http://localhost:5173.
    pub base_url: Option<String>,
    /// From list_runners. Needed for localhost when several runners are online.
    pub runner_id: Option<RunnerId>,
    /// In place of `runner_id`: the device id of a runner that registered as reserved, as `cuecast run --local` does.
    pub reservation: Option<String>,
    /// Any unique text. Repeating the call with it returns the first call's result, and does nothing twice.
    pub idempotency_key: Option<String>,
    /// true notes the source files and functions that each passing case runs, for match_cases.
    #[serde(default)]
    pub map: bool,
    /// The output of git diff. report.watched says which changed lines ran, and whether the served build is stale.
    pub watch_diff: Option<String>,
    /// The lines to watch, in place of watch_diff.
    #[serde(default)]
    pub watch_files: Vec<ChangedFile>,
    /// Replay the case as this proposal would leave it. A proposed flow is replayed in a case that calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal_id: Option<ProposalId>,
    /// Starts signed out, whatever the case says. It is for verifying a recording that signed in.
    #[serde(skip)]
    pub incognito: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CasesToRun {
    /// Up to 500, in the order to run them.
    pub case_ids: Vec<CaseId>,
    #[serde(default)]
    pub options: RunRequest,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiting {
    /// Wait up to this long, at most 3600 s, for the run to end. Default 0.
    #[serde(default)]
    pub wait_seconds: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Detail {
    /// Add each step's result: its wait log, console errors, failed requests and repairs.
    #[serde(default)]
    pub detail: bool,
}

impl Waiting {
    pub(crate) fn timeout(&self) -> Result<Duration> {
        if self.wait_seconds > MAX_WAIT_SECONDS {
            let problem = format!("must be a whole number from 0 to {MAX_WAIT_SECONDS}");
            return Err(Error::invalid("wait_seconds", problem));
        }
        Ok(Duration::from_secs(self.wait_seconds.into()))
    }
}
