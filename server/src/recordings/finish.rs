//! Ending a recording: saving it as a case, or throwing it away.

use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseId, Secret, Step, Template};

use super::commands::ensure_not_acting;
use super::{ensure_open, given, store};
use crate::accounts::Caller;
use crate::assets::screenshots::leave_to_sweeper;
use crate::assets::scrub::Scrubber;
use crate::assets::store::cases;
use crate::assets::{Case, Script};
use crate::db::{Json, Tx};
use crate::ids::{JobId, new_id};
use crate::jobs::{self, JobRow, Status};
use crate::{Error, Result, Server, runs};

impl Server {
    /// `drop_steps` counts from 1. Finishing again returns the same case.
    pub(crate) async fn finish_recording(
        &self,
        caller: &Caller,
        id: &JobId,
        drop_steps: &[u32],
        replace: Option<&CaseId>,
    ) -> Result<CaseId> {
        let (mut tx, job) = self.edit_recording(caller, id).await?;
        let recording = store::recording(&mut *tx, id).await?;
        if let Some(case_id) = recording.case_id {
            return Ok(case_id);
        }
        ensure_open(&job)?;
        ensure_not_acting(&mut tx, id).await?;
        let steps = without(self.recorded_steps(&mut *tx, id).await?, drop_steps)?;
        let secrets = used_by(&recording.start_url, &steps, self.open_secrets(&mut *tx, id.as_str()).await?);
        if let Some((_, name)) = given(&mut tx, &job).await?.first_unknown(&steps) {
            return Err(Error::invalid(
                "drop_steps",
                format!("a step that stays uses {name}, so keep its capture"),
            ));
        }

        let mut name = job.name.clone();
        Scrubber::new(&secrets).name(&mut name);
        store::rename(&mut tx, id, &name).await?;
        let store::Recording { base_url, start_url, group_id, .. } = recording;
        let mut case = Case {
            id: new_id("case"),
            project_id: job.project_id.clone(),
            group_id,
            environment_id: job.options.0.environment.clone(),
            keeps_base_url: job.options.0.base_url.as_ref().is_some_and(|url| *url != base_url),
            name,
            revision: 1,
            verified_at: None,
            deleted_at: None,
            last_status: None,
            script: Json(Script { base_url, start_url, incognito: job.options.0.incognito, steps }),
        };
        if let Some(old) = replace {
            let old = replaceable(&mut tx, &job, old).await?;
            case = Case {
                id: old.id,
                revision: old.revision + 1,
                group_id: case.group_id.or(old.group_id),
                ..case
            };
            cases::revise(&mut tx, caller, &case, self.now()).await?;
            cases::set_group(&mut tx, &case.id, case.group_id.as_ref()).await?;
            cases::forget_outcome(&mut tx, &case.id).await?;
            self.delete_secrets(&mut tx, caller, case.id.as_str()).await?;
        } else {
            cases::insert(&mut tx, caller, &case, self.now()).await?;
        }
        self.save_secrets(&mut tx, caller, case.id.as_str(), &secrets).await?;
        store::set_case(&mut tx, id, &case.id, case.revision).await?;
        self.end_job(&mut tx, &job, Status::Passed, &format!("It is now the case {}.", case.id)).await?;
        self.commit_job(tx, id).await?;
        leave_to_sweeper(self.tidy_recording(id).await);
        Ok(case.id)
    }

    /// Returns the final status, which is not `cancelled` if the recording had already ended another way.
    pub(crate) async fn cancel_recording(&self, caller: &Caller, id: &JobId) -> Result<()> {
        let (mut tx, job) = self.edit_recording(caller, id).await?;
        if job.status == Status::Passed {
            ensure_open(&job)?;
        }
        self.end_job(&mut tx, &job, Status::Cancelled, "It was cancelled, and nothing was saved.").await?;
        self.commit_job(tx, id).await?;
        leave_to_sweeper(self.tidy_recording(id).await);
        Ok(())
    }

    /// Deletes an ended recording's screenshots that no saved step refers to. One may have been withdrawn because it
    /// showed a secret.
    pub(crate) async fn tidy_recording(&self, id: &JobId) -> Result<()> {
        let db = self.db().reader();
        let (job, recording) = (jobs::store::reload(db, id).await?, store::recording(db, id).await?);
        let steps = match recording.case_id.zip(recording.revision) {
            Some((case, revision)) => cases::script(db, &case, revision).await?.steps,
            None => Vec::new(),
        };
        let kept: Vec<_> = steps.into_iter().filter_map(|step| Some(step.screenshot?.id)).collect();
        self.settle_screenshots(&job, &kept).await
    }
}

/// Replacing needs no `test:write`, so it is only for an attempt that nobody can rely on yet.
async fn replaceable(tx: &mut Tx, job: &JobRow, id: &CaseId) -> Result<Case> {
    let refuse =
        |problem: &str| Error::invalid("replace_case_id", format!("{problem}. The recording is still open"));
    let case =
        cases::case(&mut **tx, &job.org_id, id).await?.filter(|case| case.project_id == job.project_id);
    let case = case.ok_or_else(|| refuse("is not a case of this project"))?;
    case.ensure_not_deleted()?;
    if cases::has_passed(&mut **tx, id).await? {
        return Err(refuse("has passed before, so it cannot be replaced. Leave it out to save a new case"));
    }
    // That job would type the new secrets into the old steps, and its pass would verify the wrong ones.
    if let Some(other) = runs::store::unfinished_job_with(&mut **tx, id).await? {
        return Err(refuse(&format!("is in use by {other}. Cancel that first")));
    }
    Ok(case)
}

fn without(steps: Vec<Step>, numbers: &[u32]) -> Result<Vec<Step>> {
    if let Some(index) = numbers.iter().position(|&number| !(1..=steps.len()).contains(&(number as usize))) {
        let problem = format!("is not a step: they count from 1, and this recording has {}", steps.len());
        return Err(Error::invalid(format!("drop_steps[{index}]"), problem));
    }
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
    secrets.retain(|secret| references.contains(&Reference::Secret(&secret.name)));
    secrets
}
