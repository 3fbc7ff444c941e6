//! A project's runs, newest first.

mod store;

use cuecast_protocol::{CaseId, RunnerId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::store::{ListedRun, Pulse};
use super::{Progress, Runs};
use crate::accounts::{Caller, Scope, Source};
use crate::ids::{PlanId, ProjectId, TaskId};
use crate::page::{Page, unknown_cursor};
use crate::status::Status;
use crate::tasks::{self, TaskRow};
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
    pub id: TaskId,
    pub project_id: ProjectId,
    pub name: String,
    /// The case, group, plan or proposal that was asked for.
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
    pub(super) fn of(task: TaskRow) -> Self {
        Self {
            id: task.id,
            project_id: task.project_id,
            name: task.name,
            subject_id: task.subject_id,
            status: task.status,
            source: task.source,
            requester: task.requester,
            requester_name: task.requester_name,
            runner_id: task.runner_id,
            created_at: task.created_at,
            started_at: task.started_at,
            finished_at: task.finished_at,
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
        Ok(Page { items: items.into_iter().map(|run| RunSummary::of(run.task)).collect(), next_cursor })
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
            let progress = match run.task.status {
                Status::Running => Some(super::store::progress(self.db().reader(), &run.task.id).await?),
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
                    tasks::store::task(db, &id.into()).await?.filter(|task| task.project_id == *project);
                (last_seen.ok_or_else(unknown_cursor)?.created_at, id)
            }
            None => (Timestamp(i64::MAX), ""),
        };
        let before = filter.until.map_or(before, |until| before.min((until, "")));
        Ok(Page::first_of(store::page(db, project, filter, before).await?, |run| run.task.id.as_str()))
    }
}
