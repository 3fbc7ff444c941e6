//! An agent's commands to a recording runner, and the runner's replies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::request::SentRequest;
use crate::{
    Effects, Expanded, Failure, PageError, Query, ScreenshotId, Secret, Step, Template, Text, is_default,
};

/// Any fill may turn out to hit a password, so a command is as secret as one.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Always the first: prepares the login, opens the start URL, replays any [`Prelude`], and replies with a snapshot.
    Open,
    Act {
        actions: Vec<AgentAction>,
    },
    Snapshot(SnapshotRequest),
    Screenshot,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SnapshotRequest {
    pub within: Option<Query>,
    pub cursor: Option<String>,
    /// It is not taken until this is visible.
    pub wait_for: Option<Box<Query>>,
    /// How long to wait for that, for `within`, and for a page that is loading.
    pub wait_ms: Option<u32>,
}

/// The first steps of a case, which are replayed before a recording goes on from them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prelude {
    /// The case's own.
    pub opening: Effects,
    pub replayed: Expanded,
    /// Those of the inputs, where the case is a flow.
    pub defaults: BTreeMap<String, Template>,
}

impl Prelude {
    /// Not counting those of the flows that they call.
    pub fn step_count(&self) -> usize {
        self.replayed.steps.iter().filter(|step| step.depth() == 0).count()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AgentAction {
    /// What to do. Its targets are queries.
    pub step: Step,
    /// The fill's value is a secret, whatever the field.
    #[serde(default)]
    pub sensitive: bool,
    /// For a call: itself, and then its flow's steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Expanded>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommandReply {
    pub outcome: CommandOutcome,
    /// What opening the start URL set off, as far as is known by now.
    #[serde(default, skip_serializing_if = "Effects::is_empty")]
    pub opening: Effects,
    /// `steps` replace the recording's steps from this index on, where a prelude's do not count. It goes back when the
    /// recorder revises a step, as when it learns that an earlier one shows a secret.
    pub first_step: u32,
    pub steps: Vec<Step>,
    /// The secrets that the recording has learnt so far, without those that came with the job.
    pub secrets: Vec<Secret>,
    /// What the command's request actions sent, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<SentRequest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum CommandOutcome {
    Ok {
        snapshot: Option<Snapshot>,
        /// About steps that were recorded, and will not replay.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<Text>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        caused: Option<Box<Caused>>,
    },
    /// It has been uploaded. Absent if the page could not be masked, or was not drawn.
    Screenshot { id: Option<ScreenshotId> },
    /// The prelude failed, which ends the recording. `step` is the number of the case's step, and absent for the start URL.
    ReplayFailed { step: Option<u32>, failure: Failure },
    /// The recording can go on, unless this answers [`Command::Open`].
    NeedsAttention { completed: u32, failure: Failure, snapshot: Option<Snapshot> },
}

impl CommandOutcome {
    pub fn snapshot(&self) -> Option<&Snapshot> {
        match self {
            Self::Ok { snapshot, .. } | Self::NeedsAttention { snapshot, .. } => snapshot.as_ref(),
            Self::Screenshot { .. } | Self::ReplayFailed { .. } => None,
        }
    }
}

/// A compact outline of the current tab, with a ref for each element that can be a target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub url: String,
    pub title: String,
    pub outline: String,
    /// Asks for the rest of an outline that did not fit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// The page is blank, or says that it is loading.
    #[serde(default, skip_serializing_if = "is_default")]
    pub loading: bool,
}

/// What a command's actions did to the page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Caused {
    pub url: String,
    pub title: String,
    pub loading: bool,
    /// The lines of the outline that are new or changed since the last reply.
    pub appeared: String,
    /// Some of those did not fit.
    pub is_cut: bool,
    /// What is no longer shown, unless the URL has changed.
    pub gone: Vec<String>,
    /// Toasts and the like, including those that have gone again.
    pub notices: Vec<String>,
    /// Error notices, and what alerts, confirms and prompts said.
    pub alerts: Vec<String>,
    /// Those that are invalid now.
    pub invalid_fields: Vec<PageError>,
    pub failed_requests: Vec<String>,
    pub exceptions: Vec<String>,
}
