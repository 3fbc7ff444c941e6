//! Waiting for a run. It outlasts a database that is away, since a caller who got an error would start the run again.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cleanup::CLEANING_UP;
use super::{Progress, RunSummary, Runs, store};
use crate::accounts::{Caller, Scope};
use crate::db::wakeups::{Topic, Watch};
use crate::ids::TaskId;
use crate::tasks::{self, CONFIRMATION_WAIT, TaskKind, TaskRow, may_act_warning};
use crate::{Error, Result, Timestamp};

/// A frozen database gives no error, and a pool gives its own only after most clients have stopped waiting.
const READ_LIMIT: Duration = Duration::from_secs(10);

const STALE: &str = "The server cannot read its database, so this is the last that it knew of the run. The run may \
    be going on, or have ended. Do not start it again: ask for it by its id.";

#[derive(Clone)]
pub(crate) struct RunState {
    pub task: TaskRow,
    pub progress: Progress,
    pub may_act_until: Option<Timestamp>,
    pub is_cleaning_up: bool,
    /// The last try to read it again failed.
    pub is_stale: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Run")]
pub struct RunView {
    #[serde(flatten)]
    pub summary: RunSummary,
    pub reason: Option<String>,
    pub progress: Progress,
    /// The call repeated an earlier one, and this is that call's run.
    pub joined: bool,
    /// The run has ended, but its runner has not confirmed that it stopped, and may act until then.
    pub may_act_until: Option<Timestamp>,
    /// The run was cancelled or ran out of time, and its runner is still running clean-up.
    #[serde(default)]
    pub cleaning_up: bool,
    /// The server cannot read its database, and this is the last that it knew.
    pub stale: bool,
    /// Says any of those in words.
    pub warning: Option<String>,
}

/// Follows one run for a caller who may see it.
pub(crate) struct Follower<'a> {
    runs: &'a Runs,
    watch: Watch,
    pub state: RunState,
}

impl From<RunState> for RunView {
    fn from(
        RunState { mut task, progress, may_act_until, is_cleaning_up: cleaning_up, is_stale: stale }: RunState,
    ) -> Self {
        let acting = cleaning_up.then(|| CLEANING_UP.to_owned()).or(may_act_until.map(may_act_warning));
        let warning = acting.or_else(|| stale.then(|| STALE.to_owned()));
        let reason = task.reason.take().map(|reason| reason.to_string());
        Self {
            summary: RunSummary::of(task),
            reason,
            progress,
            joined: false,
            may_act_until,
            cleaning_up,
            stale,
            warning,
        }
    }
}

impl Runs {
    /// `patience` of `None` follows the run to its end, which its time limit bounds.
    pub(crate) async fn follow_run(
        &self,
        caller: &Caller,
        id: &TaskId,
        patience: Option<Duration>,
    ) -> Result<Follower<'_>> {
        let watch = self.wakeups().watch(Topic::Task(id.clone()), patience);
        let state =
            in_time(self.run_state(self.tasks.task(caller, Scope::RunRead, TaskKind::Run, id))).await?;
        Ok(Follower { runs: self, watch, state })
    }

    async fn run_state(&self, task: impl Future<Output = Result<TaskRow>>) -> Result<RunState> {
        let task = task.await?;
        let progress = store::progress(self.db().reader(), &task.id).await?;
        Ok(RunState {
            may_act_until: self.tasks.may_act_until(&task).await?,
            is_cleaning_up: self.is_cleaning_up(&task).await?,
            task,
            progress,
            is_stale: false,
        })
    }
}

async fn in_time(reading: impl Future<Output = Result<RunState>>) -> Result<RunState> {
    let silent = |_| Error::Unreachable("The database does not answer.".into());
    tokio::time::timeout(READ_LIMIT, reading).await.map_err(silent)?
}

impl Follower<'_> {
    /// Waits for a change, and reads the run again. False once there is nothing more, or no more time, to wait for.
    pub async fn advance(&mut self) -> Result<bool> {
        let (runs, RunState { task, may_act_until, is_cleaning_up, is_stale, .. }) = (self.runs, &self.state);
        if may_act_until.is_some() {
            // Clean-up has a limit of its own, and the report is not complete until it is over.
            if !is_cleaning_up || *is_stale {
                self.watch.end_within(CONFIRMATION_WAIT);
            }
        } else if task.status.is_final()
            || *is_stale && task.created_at + Duration::from_millis(task.timeout_ms.into()) <= runs.now()
        {
            return Ok(false);
        }
        if !self.watch.next().await {
            return Ok(false);
        }
        let reload = async {
            tasks::store::task(runs.db().reader(), &task.id).await?.ok_or_else(|| Error::unknown("run"))
        };
        match in_time(runs.traffic.states.read(task.id.clone(), runs.run_state(reload))).await {
            Ok(state) => self.state = state,
            Err(Error::Storage(problem) | Error::Unreachable(problem)) => {
                if !std::mem::replace(&mut self.state.is_stale, true) {
                    tracing::error!("A run that is waited for cannot be read. {problem}");
                }
            }
            Err(refusal) => return Err(refusal),
        }
        Ok(true)
    }
}
