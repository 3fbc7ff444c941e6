//! A project's runs, newest first.

mod store;

use cuecast_protocol::{CaseId, RunnerId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::store::{ListedRun, Pulse};
use super::{Progress, Runs};
use crate::accounts::{Caller, Scope, Source};
use crate::ids::{JobId, PlanId, ProjectId};
use crate::page::{Page, unknown_cursor};
use crate::queue::{self, JobRow};
use crate::status::Status;
use crate::{Result, Timestamp};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunFilter {
    pub status: Option<Status>,
    pub source: Option<Source>,
    /// Only the runs that include this case.
    pub case_id: Option<CaseId>,
    /// Only the runs of this plan.
    pub plan_id: Option<PlanId>,
    /// The runs asked for at this time or later.
    pub since: Option<Timestamp>,
    /// The runs asked for before this time.
    pub until: Option<Timestamp>,
    /// The next_cursor of the page before.
    pub cursor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RunSummary {
    pub id: JobId,
    pub project_id: ProjectId,
    pub name: String,
    /// The case, group or plan that was asked for.
    pub subject_id: Option<String>,
    pub status: Status,
    pub source: Source,
    /// A token's id or a user's.
    pub requester: String,
    pub requester_name: String,
    pub runner_id: Option<RunnerId>,
    pub created_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}

impl RunSummary {
    pub(super) fn of(job: JobRow) -> Self {
        Self {
            id: job.id,
            project_id: job.project_id,
            name: job.name,
            subject_id: job.subject_id,
            status: job.status,
            source: job.source,
            requester: job.requester,
            requester_name: job.requester_name,
            runner_id: job.runner_id,
            created_at: job.created_at,
            started_at: job.started_at,
            finished_at: job.finished_at,
        }
    }
}

impl Runs {
    pub(crate) async fn list_runs(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        filter: &RunFilter,
    ) -> Result<Page<RunSummary>> {
        let project = self.projects.meant_project(caller, Scope::RunRead, project).await?.id;
        let Page { items, next_cursor } = self.page_of_runs(&project, filter).await?;
        Ok(Page { items: items.into_iter().map(|run| RunSummary::of(run.job)).collect(), next_cursor })
    }

    /// A page of runs, with the progress of each that is under way.
    pub(crate) async fn history(
        &self,
        caller: &Caller,
        project: &ProjectId,
        filter: &RunFilter,
    ) -> Result<Page<(ListedRun, Option<Progress>)>> {
        self.projects.project(caller, Scope::RunRead, project).await?;
        let Page { items: runs, next_cursor } = self.page_of_runs(project, filter).await?;
        let mut items = Vec::new();
        for run in runs {
            let progress = match run.job.status {
                Status::Running => Some(super::store::progress(self.db().reader(), &run.job.id).await?),
                _ => None,
            };
            items.push((run, progress));
        }
        Ok(Page { items, next_cursor })
    }

    pub(crate) async fn pulse(&self, caller: &Caller, project: &ProjectId) -> Result<Pulse> {
        self.projects.project(caller, Scope::RunRead, project).await?;
        store::pulse(self.db().reader(), project).await
    }

    async fn page_of_runs(&self, project: &ProjectId, filter: &RunFilter) -> Result<Page<ListedRun>> {
        let db = self.db().reader();
        let before = match filter.cursor.as_deref() {
            Some(id) => {
                let last_seen =
                    queue::store::job(db, &id.into()).await?.filter(|job| job.project_id == *project);
                (last_seen.ok_or_else(unknown_cursor)?.created_at, id)
            }
            None => (Timestamp(i64::MAX), ""),
        };
        let before = filter.until.map_or(before, |until| before.min((until, "")));
        Ok(Page::first_of(store::page(db, project, filter, before).await?, |run| run.job.id.as_str()))
    }
}
