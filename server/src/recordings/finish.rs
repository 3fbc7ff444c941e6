//! Ending a recording: saving it as a case, or throwing it away.

use std::collections::HashSet;
use std::time::Duration;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseId, Scrubber, Secret, Step, Template, Text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::calls::{conceal_defaults, use_inputs};
use super::commands::ensure_not_acting;
use super::resuming::spliced;
use super::{Recordings, ensure_open, given, store};
use crate::accounts::{Caller, Scope};
use crate::cases::editing::overtaken;
use crate::cases::proposals::{self, Change, Changed};
use crate::cases::store::revisions::after_learning;
use crate::cases::{self, Case, Script, flows};
use crate::db::{Json, Tx};
use crate::ids::{OrgId, ProjectId, ProposalId, TaskId, new_id};
use crate::projects::secrets::column_of;
use crate::screenshots::leave_to_sweeper;
use crate::screenshots::store::{ended_jobs_with_drafts, keep_draft};
use crate::status::Status;
use crate::tasks::{self, Options, Resumed, TaskRow};
use crate::text::text;
use crate::{Error, Result, preparation};

const MAX_WARNINGS: usize = 10;
const TIDYING_INTERVAL: Duration = Duration::from_millis(250);
const TIDYING_RETRY: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct Saving {
    /// Detours to leave out, by the step numbers that record_actions gave.
    #[serde(default)]
    pub drop_steps: Vec<u32>,
    /// After start_recording with case_id: the case's later steps that the new ones take the place of, by their numbers
    /// in later_steps. The others are kept.
    #[serde(default)]
    pub replace_steps: Vec<u32>,
    /// true replaces all of the later steps, checks too. The clean-up is kept unless a new one was recorded.
    #[serde(default)]
    pub replace_rest: bool,
    /// Save the recording over this case, rather than add one. Better given to start_recording.
    pub replace_case_id: Option<CaseId>,
    /// Why an existing case changes, for the person who reviews it.
    pub reason: Option<String>,
}

pub(crate) struct Saved {
    pub case_id: CaseId,
    /// With a proposal, the one that it was made on.
    pub revision: u32,
    pub proposal_id: Option<ProposalId>,
}

impl Recordings {
    /// Finishing again gives the same result.
    pub(crate) async fn finish_recording(
        &self,
        caller: &Caller,
        id: &TaskId,
        saving: &Saving,
    ) -> Result<Saved> {
        let (mut tx, task) = self.edit_recording(caller, id).await?;
        let recording = store::recording(&mut *tx, id).await?;
        if let Some((case_id, revision)) = recording.case_id.clone().zip(recording.revision) {
            return Ok(Saved { case_id, revision, proposal_id: task.options.0.proposed_as });
        }
        ensure_open(&task)?;
        ensure_not_acting(&mut tx, id).await?;
        let (old, resumed) = (changed_case(&mut tx, &task, saving).await?, task.options.0.resumed.as_ref());
        let (mut case, secrets) = match old.as_ref().zip(resumed) {
            Some((old, resumed)) => self.resumed_case(&mut tx, &task, (old, resumed), saving).await?,
            None => self.recorded_case(&mut tx, &task, recording, saving).await?,
        };
        if let Some(old) = old.as_ref().filter(|_| resumed.is_none()) {
            cases::editing::inherit_ids(&old.script.0.steps, &mut case.script.0.steps);
        }
        let saved = match old {
            Some(old) if resumed.is_some() || proposals::is_trusted(&mut tx, &old).await? => {
                // The gate has a transaction of its own. If it refuses, the recording is still open.
                tx.commit().await?;
                let saved = self.change(caller, (&old, &case), secrets, saving).await?;
                tx = self.db().begin().await?;
                saved
            }
            old => self.store_case(&mut tx, caller, (old, &mut case), &secrets).await?,
        };
        self.note_saved(&mut tx, &task, &case, &saved).await?;
        self.tasks.commit(tx, id).await?;
        leave_to_sweeper(self.tidy_recording(id).await);
        Ok(saved)
    }

    /// A new case of the recorded steps, and its secrets.
    async fn recorded_case(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        recording: store::Recording,
        saving: &Saving,
    ) -> Result<(Case, Vec<Secret>)> {
        if saving.replace_rest || !saving.replace_steps.is_empty() {
            let field = if saving.replace_rest { "replace_rest" } else { "replace_steps" };
            return Err(Error::invalid(field, text!("recording-needs-case")));
        }
        let (id, options) = (&task.id, &task.options.0);
        let mut steps = without(self.recorded_steps(&mut **tx, id).await?, 1, &saving.drop_steps)?;
        cases::editing::sort_sections(&mut steps);
        let mut table = store::row_table(&mut **tx, id).await?;
        table.follow(0, &mut steps, |_| true, |_| true);
        let secrets = self.projects.open_secrets_and_columns(&mut **tx, id.as_str()).await?;
        let mut secrets = used_by(&recording.start_url, &steps, secrets);
        if let Some((_, name)) = given(tx, task).await?.first_unknown(&steps) {
            return Err(Error::invalid("drop_steps", text!("recording-loses-capture", name = name)));
        }

        let flow = options.flow.clone();
        if flow.is_some() {
            use_inputs(&std::mem::take(&mut table), &mut steps);
            secrets.retain(|secret| column_of(&secret.name).is_none());
        }

        let mut name = task.name.clone();
        Scrubber::new(&secrets).name(&mut name);
        let opening = self.recorded_opening(tx, id).await?;
        let store::Recording { base_url, start_url, group_id, .. } = recording;
        let mut case = Case {
            id: new_id(if flow.is_some() { "flow" } else { "case" }),
            project_id: task.project_id.clone(),
            group_id: group_id.filter(|_| flow.is_none()),
            tags: Json(Vec::new()),
            environment_id: options.environment.clone(),
            keeps_base_url: options.base_url.as_ref().is_some_and(|url| *url != base_url),
            name,
            revision: 1,
            verified_at: None,
            deleted_at: None,
            last_status: None,
            row_table: Json(table),
            script: Json(Script { base_url, start_url, incognito: options.incognito, opening, flow, steps }),
        };
        let of_defaults = conceal_defaults(tx, &mut case, &secrets).await?;
        secrets.extend(of_defaults);
        cases::rows::ensure_own_records(tx, None, &case).await?;
        Ok((case, secrets))
    }

    /// The case with the recorded steps among its own, and the secrets that they bring.
    async fn resumed_case(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        (old, resumed): (&Case, &Resumed),
        saving: &Saving,
    ) -> Result<(Case, Vec<Secret>)> {
        if after_learning(&mut **tx, &old.id, resumed.revision).await? != old.revision {
            return Err(overtaken(resumed.revision));
        }
        // The latest revision has the same steps as the one that was replayed, and what runs have taught them since.
        let source = if resumed.source == resumed.revision { old.revision } else { resumed.source };
        let mut case = old.revised(proposals::content(tx, &old.id, source).await?);
        let recorded = self.recorded_steps(&mut **tx, &task.id).await?;
        let mut new = without(recorded, resumed.replayed + 1, &saving.drop_steps)?;
        let table = store::row_table(&mut **tx, &task.id).await?;
        table.follow(0, &mut new, |_| true, |_| true);
        if old.is_flow() {
            use_inputs(&table, &mut new);
        }
        let secrets = used_by("", &new, self.projects.open_secrets(&mut **tx, task.id.as_str()).await?);
        case.script.0.steps = spliced(&case.script.0.steps, resumed.replayed as usize, new, saving)?;
        Ok((case, secrets))
    }

    async fn change(
        &self,
        caller: &Caller,
        (old, new): (&Case, &Case),
        secrets: Vec<Secret>,
        saving: &Saving,
    ) -> Result<Saved> {
        let group = new.group_id.clone().filter(|_| new.group_id != old.group_id).map(Some);
        let change = Change::Edit { content: new.content(), group, tags: None, secrets };
        let reason = saving.reason.as_deref().unwrap_or_default();
        let (revision, proposal_id) = match self.cases.change_case(caller, old, change, reason).await? {
            Changed::Applied { revision } => (revision, None),
            Changed::Proposed { proposal_id, .. } => (old.revision, Some(proposal_id)),
        };
        Ok(Saved { case_id: old.id.clone(), revision, proposal_id })
    }

    /// As a new case, or over an `old` attempt that nobody relies on, of which nothing is worth keeping.
    async fn store_case(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        (old, case): (Option<Case>, &mut Case),
        secrets: &[Secret],
    ) -> Result<Saved> {
        if let Some(old) = old {
            (case.id, case.revision, case.tags) = (old.id, old.revision + 1, old.tags);
            case.group_id = case.group_id.take().or(old.group_id);
            flows::check(tx, case).await?;
            cases::store::revise(tx, caller, case, self.now()).await?;
            cases::store::set_group(tx, &case.id, case.group_id.as_ref()).await?;
            cases::store::forget_outcome(tx, &case.id).await?;
            self.projects.delete_secrets(tx, caller, case.id.as_str()).await?;
        } else {
            flows::check(tx, case).await?;
            cases::store::insert(tx, caller, case, self.now()).await?;
        }
        self.projects.save_secrets(tx, caller, case.id.as_str(), secrets).await?;
        Ok(Saved { case_id: case.id.clone(), revision: case.revision, proposal_id: None })
    }

    /// Ends the recording. Its name and a flow's defaults become the case's, which have lost their secrets.
    async fn note_saved(&self, tx: &mut Tx, task: &TaskRow, case: &Case, saved: &Saved) -> Result<()> {
        let (flow, proposed_as) = (case.script.0.flow.clone(), saved.proposal_id.clone());
        tasks::store::set_options(tx, &task.id, &Options { flow, proposed_as, ..task.options.0.clone() })
            .await?;
        store::rename(tx, &task.id, &case.name).await?;
        store::set_case(tx, &task.id, &saved.case_id, saved.revision).await?;
        let reason = match &saved.proposal_id {
            Some(proposal) => {
                // No revision of the case refers to them yet.
                for screenshot in case.script.0.steps.iter().filter_map(|step| step.screenshot.as_ref()) {
                    keep_draft(tx, &task.org_id, &screenshot.id).await?;
                }
                text!("reason-proposed", proposal = proposal.as_str())
            }
            None => text!("reason-saved", case = saved.case_id.as_str()),
        };
        self.end_recording(tx, &task.id, Status::Passed, &reason).await
    }

    /// Of a case that the caller has just saved, which needs no right to read cases: the steps that stay on one record in
    /// every row, and any other case of its name.
    pub(crate) async fn warnings_on(&self, caller: &Caller, id: &CaseId) -> Result<Vec<Text>> {
        let case = self.cases.case(caller, Scope::RunCreate, id).await?;
        let fixed = case.row_table.0.steps_on_one_record(&case.script.0.steps).into_iter().take(MAX_WARNINGS);
        let named = (case.name.as_str(), false);
        let namesake = cases::store::namesake(self.db().reader(), &case.project_id, named, Some(id)).await?;
        let twice =
            namesake.map(|other| text!("recording-saved-namesake", name = &case.name, id = other.as_str()));
        Ok(fixed.map(|step| text!("rows-one-record", step = step)).chain(twice).collect())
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

/// The case that the recording goes on from or replaces, if any.
async fn changed_case(tx: &mut Tx, task: &TaskRow, saving: &Saving) -> Result<Option<Case>> {
    let Options { resumed, replaces, flow, .. } = &task.options.0;
    let meant = resumed.as_ref().map(|resumed| &resumed.case_id).or(replaces.as_ref());
    if meant.zip(saving.replace_case_id.as_ref()).is_some_and(|(at_start, now)| at_start != now) {
        return Err(Error::invalid("replace_case_id", text!("recording-is-of-another-case")));
    }
    match meant.or(saving.replace_case_id.as_ref()) {
        Some(id) if resumed.is_some() => {
            let case = cases::store::case(&mut **tx, &task.org_id, id).await?;
            case.ok_or_else(|| Error::unknown("case")).map(Some)
        }
        Some(id) => replaceable(tx, (&task.org_id, &task.project_id), flow.is_some(), id).await.map(Some),
        None => Ok(None),
    }
}

/// Asked when a recording starts, and again when it finishes.
pub(super) async fn replaceable(
    tx: &mut Tx,
    (org, project): (&OrgId, &ProjectId),
    is_flow: bool,
    id: &CaseId,
) -> Result<Case> {
    let refuse = |problem: Text| Error::invalid("replace_case_id", problem);
    let case = cases::store::case(&mut **tx, org, id).await?.filter(|case| case.project_id == *project);
    let case = case.ok_or_else(|| refuse(text!("case-is-foreign")))?;
    case.ensure_not_deleted()?;
    if case.is_flow() != is_flow {
        return Err(refuse(text!("recording-replaces-other-kind")));
    }
    // An attempt's secrets are overwritten, so that job would type the new ones into the old steps.
    if !proposals::is_trusted(tx, &case).await?
        && let Some(other) = preparation::store::unfinished_job_with(&mut **tx, id).await?
    {
        return Err(refuse(text!("recording-case-in-use", task = other.as_str())));
    }
    Ok(case)
}

/// The `steps` are numbered from `first`.
fn without(steps: Vec<Step>, first: u32, numbers: &[u32]) -> Result<Vec<Step>> {
    let recorded = first..first + steps.len() as u32;
    if let Some(index) = numbers.iter().position(|number| !recorded.contains(number)) {
        let problem = text!("recording-not-a-step", first = first, count = steps.len());
        return Err(Error::invalid(format!("drop_steps[{index}]"), problem));
    }
    let numbers: HashSet<_> = numbers.iter().copied().collect();
    let kept: Vec<_> =
        recorded.zip(steps).filter(|(number, _)| !numbers.contains(number)).map(|(_, step)| step).collect();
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
