//! Ending a recording: saving it as a case, or throwing it away.

use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseId, Secret, Step, Template};

use super::commands::ensure_not_acting;
use super::{ensure_open, store};
use crate::accounts::Caller;
use crate::assets::{self, Case, Script};
use crate::db::Json;
use crate::ids::{JobId, new_id};
use crate::jobs::Status;
use crate::{Error, Result, Server};

impl Server {
    /// `drop_steps` counts from 1. Finishing again returns the same case.
    pub(crate) async fn finish_recording(
        &self,
        caller: &Caller,
        id: &JobId,
        drop_steps: &[u32],
    ) -> Result<CaseId> {
        let (mut tx, job) = self.edit_recording(caller, id).await?;
        let recording = store::recording(&mut *tx, id).await?;
        if let Some(case_id) = recording.case_id {
            return Ok(case_id);
        }
        ensure_open(&job)?;
        ensure_not_acting(&mut tx, id).await?;
        let steps = without(self.recorded_steps(&mut *tx, id).await?, drop_steps)?;
        let secrets = used_by(&steps, self.open_secrets(&mut *tx, id.as_str()).await?);
        let names: Vec<_> = secrets.iter().map(|secret| secret.name.clone()).collect();
        if let Some((_, name)) = assets::first_unknown_reference(&steps, &names) {
            return Err(Error::invalid(
                "drop_steps",
                format!("a step that stays uses {name}, so keep its capture"),
            ));
        }

        let store::Recording { base_url, start_url, .. } = recording;
        let case = Case {
            id: new_id("case"),
            project_id: job.project_id.clone(),
            name: job.name.clone(),
            revision: 1,
            verified_at: None,
            script: Json(Script { base_url, start_url, incognito: job.options.0.incognito, steps }),
        };
        assets::store::insert_case(&mut tx, caller, &case, self.now()).await?;
        self.save_secrets(&mut tx, &caller.org, case.id.as_str(), &secrets).await?;
        store::set_case(&mut tx, id, &case.id).await?;
        self.end_job(&mut tx, &job, Status::Passed, &format!("It is now the case {}.", case.id)).await?;
        self.commit_job(tx, id).await?;
        Ok(case.id)
    }

    /// Returns the final status, which is not `cancelled` if the recording had already ended another way.
    pub(crate) async fn cancel_recording(&self, caller: &Caller, id: &JobId) -> Result<Status> {
        let (mut tx, job) = self.edit_recording(caller, id).await?;
        if job.status == Status::Passed {
            ensure_open(&job)?;
        }
        self.end_job(&mut tx, &job, Status::Cancelled, "It was cancelled, and nothing was saved.").await?;
        self.commit_job(tx, id).await?;
        Ok(if job.status.is_final() { job.status } else { Status::Cancelled })
    }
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

fn used_by(steps: &[Step], mut secrets: Vec<Secret>) -> Vec<Secret> {
    let templates: Vec<_> = steps.iter().flat_map(Step::templates).collect();
    let references: Vec<_> = templates.iter().flat_map(Template::references).collect();
    secrets.retain(|secret| references.contains(&Reference::Secret(&secret.name)));
    secrets
}
