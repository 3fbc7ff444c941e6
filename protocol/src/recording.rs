//! An agent's commands to a recording runner, and the runner's replies.

use serde::{Deserialize, Serialize};

use crate::request::SentRequest;
use crate::{Effects, Expanded, Failure, Query, Secret, Step, Text};

/// Any fill may turn out to hit a password, so a command is as secret as one.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Always the first: prepares the login, opens the start URL and replies with a snapshot.
    Open,
    Act {
        actions: Vec<AgentAction>,
    },
    Snapshot {
        within: Option<Query>,
        cursor: Option<String>,
    },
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
    /// `steps` replace the recording's steps from this index on. It goes back when the recorder revises a step,
    /// as when it learns that an earlier one shows a secret.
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
    },
    /// The recording can go on, unless this answers [`Command::Open`].
    NeedsAttention { completed: u32, failure: Failure, snapshot: Option<Snapshot> },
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
}
