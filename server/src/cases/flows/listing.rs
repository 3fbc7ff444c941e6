//! A project's flows, and each one's callers.

use std::collections::HashMap;

use cuecast_protocol::{CaseId, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::signature::Input;
use super::store::{self, FlowCaller};
use crate::accounts::{Caller, Scope};
use crate::cases::Cases;
use crate::ids::ProjectId;
use crate::page::Page;
use crate::{Error, Result};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FlowFilter {
    /// Lists the deleted flows instead.
    #[serde(default)]
    pub deleted: bool,
    /// The next_cursor of the page before.
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct FlowSummary {
    /// The routes for a case take it too.
    pub id: CaseId,
    pub name: String,
    pub revision: u32,
    pub inputs: Vec<Input>,
    /// The variables that its steps capture.
    pub outputs: Vec<String>,
    pub step_count: usize,
    /// The cases and flows that call it themselves.
    pub caller_count: usize,
}

impl Cases {
    pub(crate) async fn list_flows(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        filter: &FlowFilter,
    ) -> Result<Page<FlowSummary>> {
        let project = self.projects.meant_project(caller, Scope::TestRead, project).await?.id;
        let mut names = store::names(self.db().reader(), &project).await?;
        names.retain(|flow| flow.deleted_at.is_some() == filter.deleted);
        let Page { items, next_cursor } =
            Page::within(names, filter.cursor.as_deref(), |flow| flow.id.as_str())?;
        let mut summaries = Vec::new();
        for flow in items {
            summaries.push(self.flow_summary(&project, &flow.id).await?);
        }
        Ok(Page { items: summaries, next_cursor })
    }

    /// All that can be called, for a list to choose from. The caller is known to reach the project.
    pub(crate) async fn callable_flows(&self, project: &ProjectId) -> Result<Vec<FlowSummary>> {
        let mut summaries = Vec::new();
        for flow in store::names(self.db().reader(), project).await? {
            if flow.deleted_at.is_none() {
                summaries.push(self.flow_summary(project, &flow.id).await?);
            }
        }
        Ok(summaries)
    }

    async fn flow_summary(&self, project: &ProjectId, id: &CaseId) -> Result<FlowSummary> {
        let db = self.db().reader();
        let flow = store::latest(db, project, id).await?.ok_or_else(|| Error::unknown("case"))?;
        let (caller_count, script) = (store::callers(db, id).await?.len(), flow.script.0);
        Ok(FlowSummary {
            id: flow.id,
            name: flow.name,
            revision: flow.revision,
            inputs: script.inputs().to_vec(),
            outputs: script.outputs().into_iter().map(str::to_owned).collect(),
            step_count: script.steps.len(),
            caller_count,
        })
    }

    /// Of deleted flows too, in a project that the caller is known to reach.
    pub(crate) async fn flow_names(&self, project: &ProjectId) -> Result<HashMap<String, String>> {
        let flows = store::names(self.db().reader(), project).await?;
        Ok(flows.into_iter().map(|flow| (flow.id.to_string(), flow.name)).collect())
    }

    pub(crate) async fn flow_callers(&self, caller: &Caller, id: &CaseId) -> Result<Vec<FlowCaller>> {
        self.case(caller, Scope::TestRead, id).await?;
        store::callers(self.db().reader(), id).await
    }

    /// [`super::show_names`], in a project that the caller is known to reach.
    pub(crate) async fn show_flow_names(&self, project: &ProjectId, steps: &mut [Step]) -> Result<()> {
        super::show_names(self.db().reader(), project, steps).await
    }
}
