//! Ending a recording: saving it as a case, or throwing it away.

use std::collections::HashSet;
use std::time::Duration;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseId, Scrubber, Secret, Step, Template, text};

use super::calls::use_inputs;
use super::commands::ensure_not_acting;
use super::{Recordings, ensure_open, given, store};
use crate::accounts::{Caller, Scope};
use crate::cases::{self, Case, Script, flows};
use crate::db::{Json, Tx};
use crate::ids::{TaskId, new_id};
use crate::projects::secrets::column_of;
use crate::screenshots::leave_to_sweeper;
use crate::screenshots::store::ended_jobs_with_drafts;
use crate::status::Status;
use crate::tasks::{self, TaskRow};
use crate::{Error, Result, preparation};

const TIDYING_INTERVAL: Duration = Duration::from_millis(250);
const TIDYING_RETRY: Duration = Duration::from_secs(10);

impl Recordings {
    /// `drop_steps` counts from 1. Finishing again returns the same case.
    pub(crate) async fn finish_recording(
        &self,
        caller: &Caller,
        id: &TaskId,
        drop_steps: &[u32],
        replace: Option<&CaseId>,
    ) -> Result<CaseId> {
        let (mut tx, task) = self.edit_recording(caller, id).await?;
        let recording = store::recording(&mut *tx, id).await?;
        if let Some(case_id) = recording.case_id {
            return Ok(case_id);
        }
        ensure_open(&task)?;
        ensure_not_acting(&mut tx, id).await?;
        let mut steps = without(self.recorded_steps(&mut *tx, id).await?, drop_steps)?;
        cases::editing::sort_sections(&mut steps);
        let mut table = store::row_table(&mut *tx, id).await?;
        table.follow(0, &mut steps, |_| true, |_| true);
        let secrets = self.projects.open_secrets_and_columns(&mut *tx, id.as_str()).await?;
        let mut secrets = used_by(&recording.start_url, &steps, secrets);
        if let Some((_, name)) = given(&mut tx, &task).await?.first_unknown(&steps) {
            return Err(Error::invalid(
                "drop_steps",
                format!("a step that stays uses {name}, so keep its capture, in a section that runs first"),
            ));
        }

        let flow = task.options.0.flow.clone();
        if flow.is_some() {
            use_inputs(&std::mem::take(&mut table), &mut steps);
            secrets.retain(|secret| column_of(&secret.name).is_none());
        }

        let mut name = task.name.clone();
        Scrubber::new(&secrets).name(&mut name);
        store::rename(&mut tx, id, &name).await?;
        let opening = self.recorded_opening(&mut tx, id).await?;
        let store::Recording { base_url, start_url, group_id, .. } = recording;
        let mut case = Case {
            id: new_id(if flow.is_some() { "flow" } else { "case" }),
            project_id: task.project_id.clone(),
            group_id: group_id.filter(|_| flow.is_none()),
            tags: Json(Vec::new()),
            environment_id: task.options.0.environment.clone(),
            keeps_base_url: task.options.0.base_url.as_ref().is_some_and(|url| *url != base_url),
            name,
            revision: 1,
            verified_at: None,
            deleted_at: None,
            last_status: None,
            row_table: Json(table),
            script: Json(Script {
                base_url,
                start_url,
                incognito: task.options.0.incognito,
                opening,
                flow,
                steps,
            }),
        };
        let of_defaults = super::calls::conceal_defaults(&mut tx, &mut case, &secrets).await?;
        if !of_defaults.is_empty() {
            let options = tasks::Options { flow: case.script.0.flow.clone(), ..task.options.0.clone() };
            tasks::store::set_options(&mut tx, id, &options).await?;
        }
        secrets.extend(of_defaults);
        cases::rows::ensure_own_records(&mut tx, None, &case).await?;
        if let Some(old) = replace {
            let old = replaceable(&mut tx, &task, old).await?;
            cases::editing::inherit_ids(&old.script.0.steps, &mut case.script.0.steps);
            case = Case {
                id: old.id,
                revision: old.revision + 1,
                group_id: case.group_id.or(old.group_id),
                tags: old.tags,
                ..case
            };
            flows::check(&mut tx, &case).await?;
            cases::store::revise(&mut tx, caller, &mut case, self.now()).await?;
            cases::store::set_group(&mut tx, &case.id, case.group_id.as_ref()).await?;
            cases::store::forget_outcome(&mut tx, &case.id).await?;
            self.projects.delete_secrets(&mut tx, caller, case.id.as_str()).await?;
        } else {
            flows::check(&mut tx, &case).await?;
            cases::store::insert(&mut tx, caller, &mut case, self.now()).await?;
        }
        self.projects.save_secrets(&mut tx, caller, case.id.as_str(), &secrets).await?;
        store::set_case(&mut tx, id, &case.id, case.revision).await?;
        self.end_recording(&mut tx, id, Status::Passed, &text!("reason-saved", case = case.id.as_str()))
            .await?;
        self.tasks.commit(tx, id).await?;
        leave_to_sweeper(self.tidy_recording(id).await);
        Ok(case.id)
    }

    /// Of a case that the caller has just saved, which needs no right to read cases.
    pub(crate) async fn steps_on_one_record(&self, caller: &Caller, id: &CaseId) -> Result<Vec<usize>> {
        let case = self.cases.case(caller, Scope::RunCreate, id).await?;
        Ok(case.row_table.0.steps_on_one_record(&case.script.0.steps))
    }

    /// Returns the final status, which is not `cancelled` if the recording had already ended another way.
    pub(crate) async fn cancel_recording(&self, caller: &Caller, id: &TaskId) -> Result<()> {
        let (mut tx, task) = self.edit_recording(caller, id).await?;
        if task.status == Status::Passed {
            ensure_open(&task)?;
        }
        self.end_recording(&mut tx, id, Status::Cancelled, &text!("reason-discarded")).await?;
        self.tasks.commit(tx, id).await?;
        leave_to_sweeper(self.tidy_recording(id).await);
        Ok(())
    }

    /// Deletes the screenshots that a stopped server or a failing store left behind. It never returns.
    pub(crate) async fn tidy_screenshots(&self) {
        loop {
            tokio::time::sleep(TIDYING_INTERVAL).await;
            if let Err(error) = self.tidy_once().await {
                tracing::error!("Screenshots could not be deleted, and will be tried again. {error}");
                tokio::time::sleep(TIDYING_RETRY).await;
            }
        }
    }

    async fn tidy_once(&self) -> Result<()> {
        for id in ended_jobs_with_drafts(self.db().reader()).await? {
            self.tidy_recording(&id).await?;
        }
        self.screenshots.delete_dropped_screenshots().await
    }

    /// Deletes an ended recording's screenshots that no saved step refers to. One may have been withdrawn because it
    /// showed a secret.
    pub(crate) async fn tidy_recording(&self, id: &TaskId) -> Result<()> {
        let db = self.db().reader();
        let (task, recording) = (tasks::store::reload(db, id).await?, store::recording(db, id).await?);
        let steps = match recording.case_id.zip(recording.revision) {
            Some((case, revision)) => cases::store::script(db, &case, revision).await?.steps,
            None => Vec::new(),
        };
        let kept: Vec<_> = steps.into_iter().filter_map(|step| Some(step.screenshot?.id)).collect();
        self.screenshots.settle_screenshots(&task.org_id, id, &kept).await
    }
}

/// Replacing needs no `test:write`, so it is only for an attempt that nobody can rely on yet.
async fn replaceable(tx: &mut Tx, task: &TaskRow, id: &CaseId) -> Result<Case> {
    let refuse =
        |problem: &str| Error::invalid("replace_case_id", format!("{problem}. The recording is still open"));
    let case = cases::store::case(&mut **tx, &task.org_id, id)
        .await?
        .filter(|case| case.project_id == task.project_id);
    let case = case.ok_or_else(|| refuse("is not a case of this project"))?;
    case.ensure_not_deleted()?;
    if case.is_flow() != task.options.0.flow.is_some() {
        return Err(refuse("must be a flow if a flow was recorded, and otherwise a case"));
    }
    if flows::store::is_relied_on(tx, id).await? {
        return Err(refuse("has passed before, so it cannot be replaced. Leave it out to save a new case"));
    }
    // That job would type the new secrets into the old steps, and its pass would verify the wrong ones.
    if let Some(other) = preparation::store::unfinished_job_with(&mut **tx, id).await? {
        return Err(refuse(&format!("is in use by {other}. Cancel that first")));
    }
    Ok(case)
}

fn without(steps: Vec<Step>, numbers: &[u32]) -> Result<Vec<Step>> {
    if let Some(index) = numbers.iter().position(|&number| !(1..=steps.len()).contains(&(number as usize))) {
        let problem = format!("is not a step: they count from 1, and this recording has {}", steps.len());
        return Err(Error::invalid(format!("drop_steps[{index}]"), problem));
    }
    let numbers: HashSet<_> = numbers.iter().copied().collect();
    let kept: Vec<_> =
        (1..).zip(steps).filter(|(number, _)| !numbers.contains(number)).map(|(_, step)| step).collect();
    if kept.is_empty() {
        return Err(Error::Conflict(
            "There is no step to save. Use record_actions, or cancel_recording.".into(),
        ));
    }
    Ok(kept)
}

pub(super) fn used_by(start_url: &str, steps: &[Step], mut secrets: Vec<Secret>) -> Vec<Secret> {
    let templates: Vec<_> =
        steps.iter().flat_map(Step::templates).chain([Template::new(start_url)]).collect();
    let references: Vec<_> = templates.iter().flat_map(Template::references).collect();
    secrets.retain(|secret| {
        column_of(&secret.name).is_some() || references.contains(&Reference::Secret(&secret.name))
    });
    secrets
}
