//! What a team keeps: projects, cases, their secrets and pictures.

pub(crate) mod addresses;
pub(crate) mod pictures;
mod secrets;
pub(crate) mod store;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseId, Step};
use serde::{Deserialize, Serialize};

pub(crate) use store::{Case, Project};

use crate::accounts::{Caller, Scope};
use crate::ids::ProjectId;
use crate::{Error, Result, Server};

/// What one revision of a case does. A revision never changes, so a run can refer to it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Script {
    pub base_url: String,
    pub start_url: String,
    #[serde(default)]
    pub incognito: bool,
    pub steps: Vec<Step>,
}

pub(crate) const BRACES_HINT: &str = "Capture it in an earlier step, or write {{{{ for a literal {{";

/// The first `{{name}}` that is neither captured earlier nor one of `secrets`, with its step's index.
pub(crate) fn first_unknown_reference<'a>(
    steps: impl IntoIterator<Item = &'a Step>,
    secrets: &[String],
) -> Option<(usize, String)> {
    Step::first_unknown_reference(steps, |reference| {
        secrets.iter().any(|name| reference == Reference::Secret(name))
    })
}

impl Server {
    pub(crate) async fn project(&self, caller: &Caller, scope: Scope, id: &ProjectId) -> Result<Project> {
        let project = store::project(self.db().reader(), &caller.org, id).await?;
        let project = project.ok_or_else(|| Error::unknown("project"))?;
        caller.authorise(scope, Some(id))?;
        Ok(project)
    }

    /// The project that a caller who names none must mean.
    pub(crate) async fn only_project(&self, caller: &Caller, scope: Scope) -> Result<Project> {
        caller.authorise(scope, None)?;
        let mut projects = store::projects(self.db().reader(), &caller.org).await?;
        projects.retain(|project| caller.authorise(scope, Some(&project.id)).is_ok());
        if projects.len() == 1 {
            return Ok(projects.remove(0));
        }
        let choices: Vec<_> =
            projects.iter().map(|project| format!("{} ({})", project.id, project.name)).collect();
        Err(Error::invalid("project_id", format!("is required. This token reaches: {}", choices.join(", "))))
    }

    pub(crate) async fn case(&self, caller: &Caller, scope: Scope, id: &CaseId) -> Result<Case> {
        let case =
            store::case(self.db().reader(), &caller.org, id).await?.ok_or_else(|| Error::unknown("case"))?;
        caller.authorise(scope, Some(&case.project_id))?;
        Ok(case)
    }
}
