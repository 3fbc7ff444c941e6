//! Making what a run saw the thing that its case waits for and expects: one regression, or all of a pass.

use cuecast_protocol::{CaseId, Effects, FailureKind, Step, StepResult, Target, Verdict};

use super::learning::case_of;
use super::store::{self, RunCase};
use super::{Item, Runs};
use crate::accounts::{Caller, Scope};
use crate::cases::editing::{Note, overtaken};
use crate::cases::store::revisions;
use crate::cases::{self, Case, Script};
use crate::db::{Reader, Tx};
use crate::ids::TaskId;
use crate::status::Status;
use crate::tasks::{TaskKind, TaskRow};
use crate::text::text;
use crate::{Error, Result, actions};

/// A case, on its way to the revision that takes what a run saw.
struct Acceptance {
    tx: Tx,
    /// The steps that ran, with whatever they learnt before anyone edited them.
    ran: Script,
    results: Vec<StepResult>,
    case: Case,
}

impl Runs {
    /// "This is expected": the step that regressed, or the start URL, now expects what it did in this run.
    pub(crate) async fn accept_regression(&self, caller: &Caller, run: &TaskId, item: &Item) -> Result<Case> {
        let (tx, task, entries) = self.open_entries(caller, run, item).await?;
        let regression = entries.iter().find_map(|entry| match &entry.verdict.as_ref()?.0 {
            Verdict::Failed { step, failure } if failure.kind == FailureKind::Regression => {
                Some((entry, *step, failure))
            }
            _ => None,
        });
        let (entry, index, failure) =
            regression.ok_or_else(|| Error::Conflict(text!("outcome-no-regression")))?;
        let mut acceptance = Acceptance::begin(tx, &task, entry).await?;
        let step = match index {
            Some(index) => {
                let result = acceptance.results.iter().find(|result| result.index == index).cloned();
                let result = result.filter(|result| result.observed.outcome.is_some());
                Some(acceptance.take_steps(&[result.ok_or_else(nothing_seen)?])?[0])
            }
            None => {
                acceptance.take_opening(*failure.opening.clone().ok_or_else(nothing_seen)?)?;
                None
            }
        };
        self.save_acceptance(caller, acceptance, Note::Expected { run_id: task.id, step }).await
    }

    /// Every step, and the start URL, now waits for and expects what it did in this run, which the case passed.
    pub(crate) async fn refresh_case(&self, caller: &Caller, run: &TaskId, item: &Item) -> Result<Case> {
        let (tx, task, entries) = self.open_entries(caller, run, item).await?;
        let entry = entries.iter().find(|entry| entry.outcome == Some(Status::Passed));
        let entry = entry.ok_or_else(|| Error::Conflict(text!("outcome-not-passed")))?;
        let mut acceptance = Acceptance::begin(tx, &task, entry).await?;
        let mut results = acceptance.results.clone();
        let opening = results.first().map(|first| first.opening.clone()).filter(|it| it.outcome.is_some());
        results.retain(|result| result.observed.outcome.is_some());
        if results.is_empty() && opening.is_none() {
            return Err(nothing_seen());
        }
        acceptance.take_steps(&results)?;
        opening.map(|opening| acceptance.take_opening(opening)).transpose()?;
        self.save_acceptance(caller, acceptance, Note::Refreshed { run_id: task.id }).await
    }

    /// A run may have a case twice, as when it also signs in with it.
    async fn open_entries(
        &self,
        caller: &Caller,
        run: &TaskId,
        item: &Item,
    ) -> Result<(Tx, TaskRow, Vec<RunCase>)> {
        // The new revision shows what the run saw, so it takes the right to read reports as well.
        let task = self.tasks.task(caller, Scope::ReportRead, TaskKind::Run, run).await?;
        caller.authorise(Scope::TestWrite, Some(&task.project_id))?;
        let mut entries = store::cases(self.db().reader(), run).await?;
        entries.retain(|entry| item.includes(entry.position, &entry.case_id));
        let first = entries.first().ok_or_else(|| Error::NotFound(text!("outcome-case-not-in-run")))?;
        self.cases.editable_case(caller, &first.case_id).await?;
        Ok((self.db().begin().await?, task, entries))
    }

    async fn save_acceptance(&self, caller: &Caller, acceptance: Acceptance, note: Note) -> Result<Case> {
        let Acceptance { mut tx, mut case, .. } = acceptance;
        for (index, step) in case.script.0.steps.iter().enumerate() {
            step.validate_size().map_err(|invalid| actions::refusal(&format!("steps[{index}]"), invalid))?;
        }
        case.revision += 1;
        let is_saved = match note {
            // The case has passed in just this way, so it stays verified.
            Note::Refreshed { .. } => cases::store::refine(&mut tx, caller, &mut case, self.now()).await?,
            _ => cases::store::revise(&mut tx, caller, &mut case, self.now()).await?,
        };
        if !is_saved {
            return Err(overtaken(case.revision - 1));
        }
        revisions::set_note(&mut tx, &case.id, case.revision, &note).await?;
        let saved = cases::store::case(&mut *tx, &caller.org, &case.id).await?;
        tx.commit().await?;
        saved.ok_or_else(|| Error::unknown("case"))
    }
}

impl Acceptance {
    async fn begin(mut tx: Tx, task: &TaskRow, entry: &RunCase) -> Result<Self> {
        if let Some(revision) = accepted_in(&mut *tx, &task.id, &entry.case_id).await? {
            return Err(Error::Conflict(text!("outcome-accepted-already", revision = revision)));
        }
        let revision = revisions::after_learning(&mut *tx, &entry.case_id, entry.revision).await?;
        Ok(Self {
            ran: cases::store::script(&mut *tx, &entry.case_id, revision).await?,
            results: store::results(&mut *tx, &task.id, entry.position).await?,
            case: case_of(&mut tx, task, entry).await?,
            tx,
        })
    }

    /// Gives the numbers that the steps have now.
    fn take_steps(&mut self, results: &[StepResult]) -> Result<Vec<u32>> {
        let (ran, steps) = (&self.ran.steps, &mut self.case.script.0.steps);
        let take = |result: &StepResult| {
            let index = result.index as usize;
            let place = ran[index].index_in(steps);
            let place = place.filter(|&place| is_as_it_ran(&steps[place], &ran[index], result));
            let place =
                place.ok_or_else(|| Error::Conflict(text!("outcome-step-changed", step = index + 1)))?;
            steps[place].effects.refresh(&result.observed);
            Ok(place as u32 + 1)
        };
        results.iter().map(take).collect()
    }

    fn take_opening(&mut self, opening: Effects) -> Result<()> {
        let (ran, script) = (&self.ran, &mut self.case.script.0);
        if ran.start_url != script.start_url || ran.opening != script.opening {
            return Err(Error::Conflict(text!("outcome-opening-changed")));
        }
        script.opening = opening.into_opening();
        script.opening.validate_size().map_err(|invalid| actions::refusal("opening", invalid))
    }
}

/// The revision that took what this run saw of the case, if one has.
pub(super) async fn accepted_in(db: impl Reader<'_>, run: &TaskId, case: &CaseId) -> Result<Option<u32>> {
    let is_of_run = |note: &Note| matches!(note, Note::Expected { run_id, .. } | Note::Refreshed { run_id } if run_id == run);
    let mut revisions = revisions::all(db, case).await?.into_iter();
    Ok(revisions.find(|it| it.note.as_ref().is_some_and(|note| is_of_run(&note.0))).map(|it| it.revision))
}

/// Whether it does and expects what it did in the run. Accepting one of the run's repairs changes neither.
fn is_as_it_ran(step: &Step, ran: &Step, result: &StepResult) -> bool {
    let mut healed = ran.action.clone();
    for (target, present) in healed.targets_mut().into_iter().zip(step.action.targets()) {
        if let (Target::Locator(old), Target::Locator(new)) = (&*target, present)
            && result.repairs.iter().any(|repair| repair.old == **old && repair.new.is_same_element(new))
        {
            *target = present.clone();
        }
    }
    healed == step.action && step.dialog == ran.dialog && step.effects == ran.effects
}

fn nothing_seen() -> Error {
    Error::Conflict(text!("outcome-nothing-seen"))
}
