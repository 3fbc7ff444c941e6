//! Recording by hand. The draft lives in its user's browser, so the server only prepares one, and saves it.

mod save;
mod start;

use cuecast_protocol::manual::{AllowOrigin, GroupChoice, Verification, Verify, Workspace, WorkspaceProject};

pub(crate) use self::start::{ManualRequest, MendRequest};
use crate::accounts::{Caller, Role, Scope};
use crate::assets::{self, Group, groups};
use crate::ids::{GroupId, JobId};
use crate::jobs::JobKind;
use crate::runs::{RunRequest, Subject};
use crate::{Result, Server};

impl Server {
    pub(crate) async fn workspace(&self, caller: &Caller) -> Result<Workspace> {
        let mut projects = Vec::new();
        for project in self.projects(caller, Scope::TestWrite).await? {
            let groups = assets::store::suites::groups(self.db().reader(), &project.id).await?;
            projects.push(WorkspaceProject {
                id: project.id.to_string(),
                name: project.name,
                allowed_origins: project.settings.0.allowed_origins,
                groups: choices(&groups),
            });
        }
        let may_allow_origins = caller.authorise(Role::Admin, None).is_ok();
        Ok(Workspace { server_id: self.id().to_owned(), may_allow_origins, projects })
    }

    pub(crate) async fn allow_for_recording(&self, caller: &Caller, wish: AllowOrigin) -> Result<Workspace> {
        self.add_allowed_origin(caller, &wish.project.into(), &wish.origin).await?;
        self.workspace(caller).await
    }

    /// The caller is a browser's owner, so the run goes to that browser.
    pub(crate) async fn verify_case(&self, caller: &Caller, wish: Verify) -> Result<Verification> {
        let request = RunRequest {
            idempotency_key: Some(wish.idempotency_key),
            incognito: wish.incognito,
            ..RunRequest::default()
        };
        let run = self.start_run(caller, &Subject::Case(wish.case_id), request).await?;
        self.verification(caller, &run.id).await
    }

    pub(crate) async fn verification(&self, caller: &Caller, run: &JobId) -> Result<Verification> {
        let job = self.job(caller, Scope::RunRead, JobKind::Run, run).await?;
        let url = format!("{}runs/{run}", caller.server_url);
        Ok(Verification { run_id: run.to_string(), status: job.status.to_string(), reason: job.reason, url })
    }
}

/// Each group before its subgroups, named by its whole path.
fn choices(all: &[Group]) -> Vec<GroupChoice> {
    let mut path = Vec::new();
    let choice = |(id, depth): (&GroupId, usize)| {
        path.truncate(depth - 1);
        path.extend(all.iter().find(|group| group.id == *id).map(|group| group.name.as_str()));
        GroupChoice { id: id.to_string(), name: path.join(" / ") }
    };
    groups::subtree(all, None).into_iter().map(choice).collect()
}
