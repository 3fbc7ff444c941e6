//! Replays: asking for one, following it, and reading its report.

mod links;
mod report;
mod results;
mod store;

use std::time::Duration;

use cuecast_protocol::CaseId;

pub(crate) use report::{CaseReport, Cause, Report, StepReport};
pub(crate) use store::Progress;

use crate::accounts::{Caller, Scope};
use crate::assets::{self, BRACES_HINT, Case, Project};
use crate::ids::JobId;
use crate::jobs::{self, JobKind, JobRow, Options, Submission, Submitted};
use crate::wakeups::{Topic, Watch};
use crate::{Error, Result, Server};

const DEFAULT_CASE_SECONDS: u32 = 600;
const MAX_SECONDS: u32 = 3600;

pub(crate) struct RunRequest {
    pub timeout_seconds: Option<u32>,
    pub healing: Option<bool>,
    pub base_url: Option<String>,
    pub idempotency_key: Option<String>,
}

pub(crate) struct RunState {
    pub job: JobRow,
    pub progress: Progress,
}

/// Follows one run for a caller who may see it.
pub(crate) struct Follower<'a> {
    server: &'a Server,
    run: JobId,
    watch: Watch,
}

impl Server {
    pub(crate) async fn run_case(
        &self,
        caller: &Caller,
        id: &CaseId,
        request: RunRequest,
    ) -> Result<Submitted> {
        let case = self.case(caller, Scope::RunCreate, id).await?;
        let project = self.project(caller, Scope::RunCreate, &case.project_id).await?;
        let timeout_ms =
            jobs::time_limit(request.timeout_seconds.unwrap_or(DEFAULT_CASE_SECONDS), 1..=MAX_SECONDS)?;
        let base_url =
            request.base_url.map(|url| self.checked_base_url(caller, &project, &url)).transpose()?;
        let options = Options { base_url, healing: request.healing, ..Options::default() };
        let submission = Submission {
            kind: JobKind::Run,
            fingerprint: self.vault().sign("run_case", &(id, timeout_ms, &options))?,
            project: project.id,
            name: case.name.clone(),
            options,
            timeout_ms,
            idempotency_key: request.idempotency_key,
        };
        self.submit_run(caller, &submission, &[case]).await
    }

    async fn submit_run(
        &self,
        caller: &Caller,
        submission: &Submission,
        cases: &[Case],
    ) -> Result<Submitted> {
        for case in cases {
            self.check_references(case).await?;
        }
        let mut tx = self.db().begin().await?;
        let run = self.submit(&mut tx, caller, submission).await?;
        if !run.joined {
            for (position, case) in (0..).zip(cases) {
                store::insert_case(&mut tx, &caller.org, &run.id, position, case).await?;
            }
        }
        self.commit_queue(tx, caller).await?;
        Ok(run)
    }

    fn checked_base_url(&self, caller: &Caller, project: &Project, text: &str) -> Result<String> {
        let url = self.checked_url(caller, &project.settings.0, "base_url", text)?;
        if url.query().is_some() || url.fragment().is_some() {
            return Err(Error::invalid(
                "base_url",
                "must have no query or fragment, since paths are added to it",
            ));
        }
        Ok(url.as_str().trim_end_matches('/').to_owned())
    }

    async fn check_references(&self, case: &Case) -> Result<()> {
        let secrets = assets::store::secret_names(self.db().reader(), case.id.as_str()).await?;
        match assets::first_unknown_reference(&case.script.0.steps, &secrets) {
            Some((index, name)) => Err(Error::Conflict(format!(
                "Step {} of \"{}\" uses {name}, which nothing defines. {BRACES_HINT}.",
                index + 1,
                case.name
            ))),
            None => Ok(()),
        }
    }

    /// `patience` of `None` follows the run to its end, which its time limit bounds.
    pub(crate) async fn follow_run(
        &self,
        caller: &Caller,
        id: &JobId,
        patience: Option<Duration>,
    ) -> Result<Follower<'_>> {
        self.job(caller, Scope::RunRead, JobKind::Run, id).await?;
        Ok(Follower {
            server: self,
            run: id.clone(),
            watch: self.wakeups().watch(Topic::Job(id.clone()), patience),
        })
    }
}

impl Follower<'_> {
    pub async fn state(&self) -> Result<RunState> {
        let db = self.server.db().reader();
        Ok(RunState {
            job: jobs::store::reload(db, &self.run).await?,
            progress: store::progress(db, &self.run).await?,
        })
    }

    /// False once there is no more time to wait.
    pub async fn changed(&mut self) -> bool {
        self.watch.next().await
    }
}
