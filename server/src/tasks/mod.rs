//! What runs and recordings have in common. A task is asked for once, owns one or more jobs on the queue, and takes its
//! status from them.

mod settling;
pub(crate) mod stopping;
pub(crate) mod store;
mod submit;

use std::collections::BTreeMap;
use std::sync::Arc;

use cuecast_protocol::manual::Destination;
use cuecast_protocol::{CaseId, LeaseId};
use serde::{Deserialize, Serialize};

pub(crate) use self::settling::deciding_job;
pub(crate) use self::stopping::{CONFIRMATION_WAIT, Cancellation, may_act_warning};
pub(crate) use self::store::TaskRow;
pub(crate) use self::submit::{Submission, Submitted, time_limit};
use crate::accounts::{Caller, RunnerCaller, Scope};
use crate::cases::flows::Signature;
use crate::cases::store::revisions::is_draft;
use crate::cases::subject::Asked;
use crate::context::service;
use crate::db::wakeups::Topic;
use crate::db::{Tx, text_enum};
use crate::ids::{EnvironmentId, ProposalId, TaskId};
use crate::projects::login::Login;
use crate::queue::{JobRow, Queue};
use crate::{Error, Result};

service!(Tasks { queue: Arc<Queue> });

text_enum!(TaskKind { Run = "run", Recording = "recording" });

/// Where a task departs from its project's settings and its cases. It is settled at submission.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub base_url: Option<String>,
    pub healing: Option<bool>,
    pub step_timeout_ms: Option<u32>,
    pub incognito: bool,
    /// Its secrets are read when a job is claimed.
    pub environment: Option<EnvironmentId>,
    pub variables: BTreeMap<String, String>,
    pub login: Option<Login>,
    /// Where a run's cases have different environments, each item has one of these in place of the fields above.
    pub item_settings: Vec<ItemSetting>,
    pub stop_on_failure: bool,
    /// How many of a run's first items are its plan's set-up.
    pub setup_items: u32,
    /// How many of its last items are its plan's clean-up.
    pub cleanup_items: u32,
    pub map: bool,
    /// A run's, for running it again.
    pub asked: Option<Asked>,
    /// The recording is a person's, and the job only prepares its window.
    #[serde(rename = "by_hand")]
    pub manual: Option<Destination>,
    /// The recording is of a flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<Signature>,
    /// The run replays a proposal, and so says nothing about any case as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposed>,
    /// The case that the recording takes the place of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<CaseId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed: Option<Resumed>,
    /// What finishing the recording made, if that was not a revision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposed_as: Option<ProposalId>,
}

/// An agent's recording that goes on from a step of a case.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Resumed {
    pub case_id: CaseId,
    /// The latest when the recording began.
    pub revision: u32,
    /// The revision whose steps it goes on from: that one, or a proposal's draft.
    pub source: u32,
    /// How many of those are replayed first.
    pub replayed: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Proposed {
    pub id: ProposalId,
    pub base_revision: u32,
}

/// Where one item runs. The fields mean what they do in [`Options`].
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ItemSetting {
    pub base_url: Option<String>,
    pub environment: Option<EnvironmentId>,
    pub variables: BTreeMap<String, String>,
    pub login: Option<Login>,
}

impl Options {
    /// A draft's number means nothing to a reader, so it is shown as the revision that its proposal was made on.
    pub fn shown_revision(&self, revision: u32) -> u32 {
        self.proposal.as_ref().filter(|_| is_draft(revision)).map_or(revision, |it| it.base_revision)
    }

    /// How many of a case's steps come before those that the recording makes.
    pub fn replayed(&self) -> u32 {
        self.resumed.as_ref().map_or(0, |resumed| resumed.replayed)
    }

    /// The setting that an item names, or else the task's own.
    pub fn setting(&self, index: Option<u32>) -> ItemSetting {
        index.and_then(|index| self.item_settings.get(index as usize)).cloned().unwrap_or_else(|| {
            ItemSetting {
                base_url: self.base_url.clone(),
                environment: self.environment.clone(),
                variables: self.variables.clone(),
                login: self.login.clone(),
            }
        })
    }
}

impl TaskRow {
    pub fn proposal(&self) -> Option<&ProposalId> {
        self.options.0.proposal.as_ref().map(|it| &it.id)
    }

    /// Whoever asked for it, to credit with what it finds out.
    pub fn requester(&self) -> Caller {
        Caller::credited(&self.org_id, &self.requester, &self.requester_name, self.source)
    }
}

impl Tasks {
    pub(crate) async fn task(
        &self,
        caller: &Caller,
        scope: Scope,
        kind: TaskKind,
        id: &TaskId,
    ) -> Result<TaskRow> {
        let task = store::task(self.db().reader(), id).await?;
        let task = task.filter(|task| task.org_id == caller.org && task.kind == kind);
        let task = task.ok_or_else(|| Error::unknown(&kind.to_string()))?;
        caller.authorise(scope, Some(&task.project_id))?;
        Ok(task)
    }

    /// Opens a transaction in which the job under a lease that still holds is locked, and its task too.
    pub(crate) async fn edit_leased(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
    ) -> Result<(Tx, JobRow, TaskRow)> {
        let (mut tx, job) = self.queue.edit_leased(caller, lease).await?;
        let task = store::lock(&mut tx, &job.task_id).await?;
        Ok((tx, job, task))
    }

    /// Commits a change to a task, and tells those who wait on it.
    pub(crate) async fn commit(&self, mut tx: Tx, id: &TaskId) -> Result<()> {
        tx.announce(Topic::Task(id.clone()));
        Ok(tx.commit().await?)
    }
}
