//! Making what a run saw the thing that its case waits for and expects: one regression, or all of a pass.

use cuecast_protocol::{CaseId, Effects, Failure, FailureKind, Step, StepResult, Target, Verdict};

use super::learning::case_of;
use super::store::{self, RunCase};
use super::{Item, Runs};
use crate::accounts::{Caller, Scope};
use crate::cases::editing::{Note, overtaken};
use crate::cases::flows::Source;
use crate::cases::proposals::{self, Change, Filing, Proposal};
use crate::cases::store::revisions;
use crate::cases::{self, Case, Script};
use crate::db::{Reader, Tx};
use crate::ids::{ProposalId, TaskId};
use crate::status::{CleanupStatus, Status};
use crate::tasks::{TaskKind, TaskRow};
use crate::text::text;
use crate::{Error, Result, actions};

/// A case or a flow, on its way to the revision that takes what a run saw.
struct Acceptance {
    /// The steps that ran, with whatever they learnt before anyone edited them.
    ran: Script,
    case: Case,
    /// The proposal whose draft ran. `case` then holds what it proposes.
    extends: Option<Proposal>,
}

impl Runs {
    /// "This is expected": the step that regressed, or the start URL, now expects what it did in this run.
    pub(crate) async fn accept_regression(&self, caller: &Caller, run: &TaskId, item: &Item) -> Result<Case> {
        let (mut tx, task, entries) = self.open_entries(caller, run, item).await?;
        let (acceptance, step) = Acceptance::of_regression(&mut tx, &task, &entries).await?;
        let note = Note::Expected { run_id: task.id, step };
        let saved = self.save_acceptance(&mut tx, caller, acceptance, note).await?;
        tx.commit().await?;
        Ok(saved)
    }

    /// The same for an agent. It replaces a recorded outcome, so it is always a proposal.
    pub(crate) async fn propose_outcome(
        &self,
        caller: &Caller,
        run: &TaskId,
        item: Option<&Item>,
        reason: &str,
    ) -> Result<ProposalId> {
        let task = self.tasks.task(caller, Scope::ReportRead, TaskKind::Run, run).await?;
        caller.authorise(Scope::RunCreate, None)?;
        let entries = self.entries_of(run, item).await?;
        let mut tx = self.db().begin().await?;
        let (Acceptance { case: new, extends, .. }, _) =
            Acceptance::of_regression(&mut tx, &task, &entries).await?;
        let case = case_of(&mut tx, &task, &new.id).await?;
        drop(tx);
        check_sizes(&new)?;
        let filing = extends.as_ref().map(|earlier| earlier.refiled(Filing::of(&case)));
        let (group, tags) = filing.map(|it| (it.group_id, it.tags)).unzip();
        let reason = match extends {
            Some(earlier) if !earlier.reason.contains(reason) => format!("{}\n{reason}", earlier.reason),
            Some(earlier) => earlier.reason,
            None => reason.to_owned(),
        };
        let change = Change::Edit { content: new.content(), group, tags, secrets: Vec::new() };
        self.cases.propose(caller, &case, change, &reason).await
    }

    /// Every step, and the start URL, now waits for and expects what it did in this run, which the case passed.
    pub(crate) async fn refresh_case(&self, caller: &Caller, run: &TaskId, item: &Item) -> Result<Case> {
        let (mut tx, task, entries) = self.open_entries(caller, run, item).await?;
        let entry = entries.iter().find(|entry| entry.outcome == Some(Status::Passed));
        let entry = entry.ok_or_else(|| Error::Conflict(text!("outcome-not-passed")))?;
        let frozen = entry.frozen(&mut *tx, &task.id).await?;
        let mut results = store::results(&mut *tx, &task.id, entry.position).await?;
        let mut opening =
            results.first().map(|first| first.opening.clone()).filter(|it| it.outcome.is_some());
        // A case may pass with a clean-up step that failed, and that is no outcome to expect.
        results.retain(|result| result.observed.outcome.is_some() && result.failure.is_none());
        if results.is_empty() && opening.is_none() {
            return Err(nothing_seen());
        }
        for (owner, results) in frozen.by_owner(&results, |result| result.index)? {
            // Another caller in the same run may have refreshed a flow already.
            if owner.id != entry.case_id && accepted_in(&mut *tx, &task.id, &owner.id).await?.is_some() {
                continue;
            }
            let mut acceptance = Acceptance::begin(&mut tx, &task, owner).await?;
            for (index, result) in results {
                acceptance.take_step(index, result)?;
            }
            opening.take().map(|opening| acceptance.take_opening(opening)).transpose()?;
            self.save_acceptance(&mut tx, caller, acceptance, Note::Refreshed { run_id: task.id.clone() })
                .await?;
        }
        let saved = case_of(&mut tx, &task, &entry.case_id).await?;
        tx.commit().await?;
        Ok(saved)
    }

    /// At least one. A run may have a case twice, as when it also signs in with it.
    async fn entries_of(&self, run: &TaskId, item: Option<&Item>) -> Result<Vec<RunCase>> {
        let mut entries = store::cases(self.db().reader(), run).await?;
        entries.retain(|entry| item.is_none_or(|item| item.includes(entry.position, &entry.case_id)));
        if entries.is_empty() { Err(Error::NotFound(text!("outcome-case-not-in-run"))) } else { Ok(entries) }
    }

    async fn open_entries(
        &self,
        caller: &Caller,
        run: &TaskId,
        item: &Item,
    ) -> Result<(Tx, TaskRow, Vec<RunCase>)> {
        // The new revision shows what the run saw, so it takes the right to read reports as well.
        let task = self.tasks.task(caller, Scope::ReportRead, TaskKind::Run, run).await?;
        caller.authorise(Scope::TestWrite, Some(&task.project_id))?;
        if task.proposal().is_some() {
            return Err(Error::Conflict(text!("proposal-run-changes-no-case")));
        }
        let entries = self.entries_of(run, Some(item)).await?;
        self.cases.editable_case(caller, &entries[0].case_id).await?;
        Ok((self.db().begin().await?, task, entries))
    }

    async fn save_acceptance(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        acceptance: Acceptance,
        note: Note,
    ) -> Result<Case> {
        let mut case = acceptance.case;
        check_sizes(&case)?;
        case.revision += 1;
        let is_saved = match note {
            // The case has passed in just this way, so it stays verified.
            Note::Refreshed { .. } => cases::store::refine(tx, caller, &mut case, self.now()).await?,
            _ => cases::store::revise(tx, caller, &mut case, self.now()).await?,
        };
        if !is_saved {
            return Err(overtaken(case.revision - 1));
        }
        revisions::set_note(tx, &case.id, case.revision, &note).await?;
        let saved = cases::store::case(&mut **tx, &caller.org, &case.id).await?;
        saved.ok_or_else(|| Error::unknown("case"))
    }
}

impl Acceptance {
    /// Takes the first regression of `entries`. Also gives the number of its step, unless it is the start URL's.
    async fn of_regression(tx: &mut Tx, task: &TaskRow, entries: &[RunCase]) -> Result<(Self, Option<u32>)> {
        let regression = entries.iter().find_map(|entry| match &entry.verdict.as_ref()?.0 {
            Verdict::Failed { step, failure } if failure.kind == FailureKind::Regression => {
                Some((entry, *step, failure))
            }
            _ => None,
        });
        let (entry, index, failure) = match regression {
            Some((entry, index, failure)) => (entry, index, failure.clone()),
            None => regression_in_cleanup(tx, task, entries).await?,
        };
        let frozen = entry.frozen(&mut **tx, &task.id).await?;
        Ok(match index {
            Some(index) => {
                let (owner, at) = frozen.origin(index)?.ok_or_else(nothing_seen)?;
                let mut acceptance = Self::begin(tx, task, owner).await?;
                let results = store::results(&mut **tx, &task.id, entry.position).await?;
                let result = results.iter().find(|it| it.index == index && it.observed.outcome.is_some());
                let step = acceptance.take_step(at, result.ok_or_else(nothing_seen)?)?;
                (acceptance, Some(step))
            }
            None => {
                let mut acceptance = Self::begin(tx, task, &frozen.case).await?;
                acceptance.take_opening(*failure.opening.ok_or_else(nothing_seen)?)?;
                (acceptance, None)
            }
        })
    }

    async fn begin(tx: &mut Tx, task: &TaskRow, owner: &Source) -> Result<Self> {
        if let Some(revision) = accepted_in(&mut **tx, &task.id, &owner.id).await? {
            return Err(Error::Conflict(text!("outcome-accepted-already", revision = revision)));
        }
        let revision = revisions::after_learning(&mut **tx, &owner.id, owner.revision).await?;
        let ran = cases::store::script(&mut **tx, &owner.id, revision).await?;
        let case = case_of(tx, task, &owner.id).await?;
        let Some(id) = task.proposal().filter(|_| revisions::is_draft(revision)) else {
            return Ok(Self { ran, case, extends: None });
        };
        let proposal = proposals::store::proposal(&mut **tx, &task.org_id, id).await?;
        let proposal = proposal.ok_or_else(|| Error::unknown("proposal"))?;
        proposal.ensure_waiting()?;
        let proposed = proposal.merged(tx, &case).await?.ok_or_else(|| overtaken(proposal.base_revision))?;
        Ok(Self {
            ran,
            case: Case { revision: case.revision, ..case.revised(proposed) },
            extends: Some(proposal),
        })
    }

    /// `index` is the one that the step had when it ran. Gives the number that it has now.
    fn take_step(&mut self, index: usize, result: &StepResult) -> Result<u32> {
        let (ran, steps) = (&self.ran.steps[index], &mut self.case.script.0.steps);
        let place = ran.index_in(steps).filter(|&place| is_as_it_ran(&steps[place], ran, result));
        let place = place.ok_or_else(|| Error::Conflict(text!("outcome-step-changed", step = index + 1)))?;
        steps[place].effects.refresh(&result.observed);
        Ok(place as u32 + 1)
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

/// The first failure of a case that passed is its clean-up's.
async fn regression_in_cleanup<'a>(
    tx: &mut Tx,
    task: &TaskRow,
    entries: &'a [RunCase],
) -> Result<(&'a RunCase, Option<u32>, Failure)> {
    let no_regression = || Error::Conflict(text!("outcome-no-regression"));
    let is_untidy = |entry: &&RunCase| {
        entry.outcome == Some(Status::Passed) && entry.cleanup == Some(CleanupStatus::Failed)
    };
    let entry = entries.iter().find(is_untidy).ok_or_else(no_regression)?;
    let results = store::results(&mut **tx, &task.id, entry.position).await?;
    match results.into_iter().find_map(|result| Some((result.index, result.failure?))) {
        Some((index, failure)) if failure.kind == FailureKind::Regression => {
            Ok((entry, Some(index), failure))
        }
        _ => Err(no_regression()),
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

fn check_sizes(case: &Case) -> Result<()> {
    for (index, step) in case.script.0.steps.iter().enumerate() {
        step.validate_size().map_err(|invalid| actions::refusal(&format!("steps[{index}]"), invalid))?;
    }
    Ok(())
}

fn nothing_seen() -> Error {
    Error::Conflict(text!("outcome-nothing-seen"))
}
