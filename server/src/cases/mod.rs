//! Cases: finding, editing, moving, deleting and restoring them.

mod choices;
pub(crate) mod credential_inputs;
pub(crate) mod credentials;
mod duplicating;
pub(crate) mod editing;
pub(crate) mod flows;
pub(crate) mod listing;
pub(crate) mod plans;
pub(crate) mod proposals;
pub(crate) mod repairs;
pub(crate) mod rows;
pub(crate) mod secrets;
pub(crate) mod steps;
pub(crate) mod store;
pub(crate) mod subject;
pub(crate) mod tags;
pub(crate) mod weakening;

use std::sync::Arc;

use axum::body::Bytes;
use cuecast_protocol::{CaseId, Effects, ScreenshotId, Step, Template};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::editing::{
    ensure_no_doubts, forget_edited_outcomes, inherit_ids, mark_cut_off, overtaken, sort_sections,
};
use self::flows::Signature;
use self::rows::{RowTable, TableDraft};
pub(crate) use self::store::Case;
pub(crate) use self::store::plans::Plan;
use self::store::revisions::Content;
use crate::accounts::{Accounts, Caller, Scope};
use crate::actions::WrittenAction;
use crate::context::service;
use crate::db::Json;
use crate::error::checked_name;
use crate::ids::{EnvironmentId, ProjectId};
use crate::json::schema::Object;
use crate::projects::{self, Projects};
use crate::screenshots::{self, Screenshots};
use crate::text::text;
use crate::{Error, Result, actions};

service!(Cases { accounts: Arc<Accounts>, screenshots: Arc<Screenshots>, projects: Arc<Projects> });

/// What one revision of a case does. A revision changes only to lose a secret, so a run can refer to it.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Script {
    pub base_url: String,
    /// A path under `base_url`.
    pub start_url: String,
    #[serde(default)]
    pub incognito: bool,
    /// What opening the start URL set off at recording, which replay waits for and expects.
    #[serde(default, skip_serializing_if = "Effects::is_empty")]
    pub opening: Effects,
    /// It is a flow, which cases call. Its URLs then only say where it was recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<Signature>,
    pub steps: Vec<Step>,
}

/// What is left out stays as it is.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CaseEdit {
    /// The revision that the edit was made on.
    pub revision: u32,
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub start_url: Option<String>,
    pub incognito: Option<bool>,
    /// The name or id of the environment for each run that names none, or `""` for none.
    pub environment: Option<String>,
    /// A flow's inputs.
    pub flow: Option<Signature>,
    /// All of the steps. Each is a stored step, or `{"new": ACTION}` with an action as an agent writes it.
    #[schemars(default, schema_with = "edited_steps")]
    pub steps: Option<Vec<Value>>,
    /// Later steps follow an edited value. Where that is doubtful, the edit is refused until this gives the numbers,
    /// from 1, of the doubtful steps that should.
    pub carry: Option<Vec<usize>>,
    /// All of the rows, each as `{column: value}`, or `[]` for none. A secret cell that is sent as it was read stays.
    pub rows: Option<Vec<Object>>,
    /// By default: those that are secret already, and each new column whose name says that it holds a credential.
    pub secret_columns: Option<Vec<String>>,
}

fn edited_steps(types: &mut SchemaGenerator) -> Schema {
    let (stored, action) = (types.subschema_for::<Step>(), types.subschema_for::<WrittenAction>());
    let new = json_schema!({"type": "object", "properties": {"new": action}, "required": ["new"]});
    json_schema!({"type": ["array", "null"], "items": {"oneOf": [stored, new]}})
}

impl CaseEdit {
    fn row_table(&self, old: &RowTable) -> Result<RowTable> {
        let draft = match &self.rows {
            Some(rows) => TableDraft::of_json(rows, old)?,
            None if self.secret_columns.is_some() => old.clone().into(),
            None => return Ok(old.clone()),
        };
        TableDraft { secret_columns: self.secret_columns.clone(), ..draft }.checked(old)
    }

    /// Of the environment and the base URL, the one that was set last says where the case runs.
    fn keeps_base_url(&self, case: &Case) -> bool {
        let is_moved = self.base_url.as_ref().is_some_and(|url| *url != case.script.0.base_url);
        is_moved || (case.keeps_base_url && self.environment.is_none())
    }
}

impl Case {
    pub fn is_flow(&self) -> bool {
        self.script.0.flow.is_some()
    }

    pub fn ensure_not_deleted(&self) -> Result<()> {
        match self.deleted_at {
            Some(_) => {
                Err(Error::Conflict(text!("case-is-deleted", name = &self.name, id = self.id.as_str())))
            }
            None => Ok(()),
        }
    }
}

impl Cases {
    /// Finds a deleted case too.
    pub(crate) async fn case(&self, caller: &Caller, scope: Scope, id: &CaseId) -> Result<Case> {
        let case =
            store::case(self.db().reader(), &caller.org, id).await?.ok_or_else(|| Error::unknown("case"))?;
        caller.authorise(scope, Some(&case.project_id))?;
        Ok(case)
    }

    /// A case that `field` refers to, in a project that the caller is known to reach.
    pub(crate) async fn case_in(
        &self,
        caller: &Caller,
        project: &ProjectId,
        field: &str,
        id: &CaseId,
    ) -> Result<Case> {
        let case = store::case(self.db().reader(), &caller.org, id)
            .await?
            .filter(|case| case.project_id == *project);
        let case = case.ok_or_else(|| Error::invalid(field, text!("case-is-foreign")))?;
        if case.is_flow() {
            return Err(Error::Conflict(text!("flow-is-no-case", name = &case.name)));
        }
        case.ensure_not_deleted().map(|()| case)
    }

    pub(crate) async fn edit_case(&self, caller: &Caller, id: &CaseId, edit: CaseEdit) -> Result<Case> {
        let case = self.editable_case(caller, id).await?;
        self.ensure_unedited_since(&case, edit.revision).await?;
        let content = self.edited_content(caller, &case, &edit).await?;
        self.save_revision(caller, &case, content, None).await?.ok_or_else(|| overtaken(edit.revision))
    }

    pub(super) async fn edited_content(
        &self,
        caller: &Caller,
        case: &Case,
        edit: &CaseEdit,
    ) -> Result<Content> {
        Ok(Content {
            name: edit.name.as_ref().map_or(Ok(case.name.clone()), |name| checked_name("name", name))?,
            script: Json(self.edited_script(caller, case, edit).await?),
            environment_id: self.edited_environment(case, edit).await?,
            keeps_base_url: edit.keeps_base_url(case),
            row_table: Json(edit.row_table(&case.row_table.0)?),
        })
    }

    async fn edited_environment(&self, case: &Case, edit: &CaseEdit) -> Result<Option<EnvironmentId>> {
        let Some(wanted) = edit.environment.as_deref() else { return Ok(case.environment_id.clone()) };
        let found =
            self.projects.environment_in(&case.project_id, (!wanted.is_empty()).then_some(wanted)).await?;
        Ok(found.map(|environment| environment.id))
    }

    async fn edited_script(&self, caller: &Caller, case: &Case, edit: &CaseEdit) -> Result<Script> {
        let mut script = case.script.0.clone();
        let settings =
            self.projects.project(caller, caller.authoring_scope(), &case.project_id).await?.settings.0;
        if let Some(url) = &edit.base_url {
            script.base_url = self.projects.checked_base_url(caller, &settings, url)?;
        }
        if let Some(url) = &edit.start_url {
            actions::validate_url("start_url", url)?;
            let url = Template::new(url);
            self.projects.check_destination(caller, &settings, "start_url", &url)?;
            let path = projects::urls::path_under(&script.base_url, url.source());
            script.start_url = path.unwrap_or_else(|| url.source().to_owned());
        }
        if let Some(written) = &edit.steps {
            script.steps = steps::read(written, &script)?;
            flows::resolve(self.db().reader(), &case.project_id, "steps", &mut script.steps).await?;
            forget_edited_outcomes(&case.script.0.steps, &mut script.steps);
            self.restore_repaired_ids(case, &mut script.steps).await?;
            inherit_ids(&case.script.0.steps, &mut script.steps);
            sort_sections(&mut script.steps);
            mark_cut_off(&case.script.0.steps, &mut script.steps);
        }
        if let Some(signature) = &edit.flow {
            *script.flow.as_mut().ok_or_else(|| Error::invalid("flow", text!("must-be-absent")))? =
                signature.clone();
        }
        let doubts = self.carry_edits(case, &mut script, edit.carry.as_deref()).await?;
        if edit.steps.is_none() {
            // A caller can keep an old default by giving it, so there is nothing to ask.
            flows::ensure_no_callers(&doubts.callers)?;
        }
        ensure_no_doubts(&doubts)?;
        if script.start_url != case.script.0.start_url {
            script.opening = Effects::default();
        }
        script.incognito = edit.incognito.unwrap_or(script.incognito);
        Ok(script)
    }

    /// The screenshot that one of a case's steps was recorded with.
    pub(crate) async fn recorded_screenshot(
        &self,
        caller: &Caller,
        case: &CaseId,
        id: &ScreenshotId,
    ) -> Result<Bytes> {
        self.case(caller, Scope::TestRead, case).await?;
        let recording = screenshots::store::recording_of(self.db().reader(), &caller.org, id, case).await?;
        let recording = recording.ok_or_else(|| Error::NotFound(text!("case-lacks-screenshot")))?;
        self.screenshots.screenshot_of_job(&caller.org, &recording, id).await
    }
}
