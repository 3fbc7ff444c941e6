//! Recording by hand. The draft lives in its user's browser, so the server only prepares one, and saves it.

mod save;
mod start;

use cuecast_protocol::credential;
use cuecast_protocol::manual::{
    AllowOrigin, FlowChoice, GroupChoice, InputChoice, Workspace, WorkspaceProject,
};

pub(crate) use self::start::{ManualRequest, RerecordRequest};
use super::Recordings;
use crate::Result;
use crate::accounts::{Caller, Role, Scope};
use crate::cases::flows::{FlowSummary, Input};
use crate::ids::GroupId;
use crate::projects::{self, Group, groups};

impl Recordings {
    pub(crate) async fn workspace(&self, caller: &Caller) -> Result<Workspace> {
        let mut projects = Vec::new();
        for project in self.projects.projects(caller, Scope::TestWrite).await? {
            let groups = projects::store::suites::groups(self.db().reader(), &project.id).await?;
            let flows = self.cases.callable_flows(&project.id).await?;
            projects.push(WorkspaceProject {
                flows: flows.into_iter().map(flow_choice).collect(),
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
        self.projects.add_allowed_origin(caller, &wish.project.into(), &wish.origin).await?;
        self.workspace(caller).await
    }
}

fn flow_choice(FlowSummary { id, name, inputs, outputs, .. }: FlowSummary) -> FlowChoice {
    let input = |Input { name, default }| InputChoice {
        is_credential: credential::is_named(&name),
        default: default.map(|default| default.to_string()),
        name,
    };
    FlowChoice { id: id.to_string(), name, inputs: inputs.into_iter().map(input).collect(), outputs }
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
