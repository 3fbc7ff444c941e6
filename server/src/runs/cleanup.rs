//! What became of a run's clean-ups. Each has a verdict of its own, which leaves its case's as it is.

use cuecast_protocol::{
    Action, Failure, FailureKind, RequestRole, Section, Step, StepResult, StepStatus, Verdict,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::steps_of;
use super::store::{self, RunCase};
use super::{CaseReport, Report, Runs, StepReport};
use crate::Result;
use crate::db::Tx;
use crate::ids::TaskId;
use crate::preparation::store::LOGIN_POSITION;
use crate::queue::{self, JobRow};
use crate::status::{CleanupStatus, Status};
use crate::tasks::{self, Cancellation, TaskRow};
use crate::text::{Text, text};

pub(super) const CLEANING_UP: &str = "Its runner is running clean-up in the app, for two minutes at most. Wait for the run again before you check the \
    app's data or start it again.";

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CleanupView {
    pub status: CleanupStatus,
    /// Why what the case made may still be in the app.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// With `reason`: the writes that the case made, or may have made, and that may need undoing by hand.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<String>,
}

/// The runner says that the item's clean-up is over. Its status follows from the results of its steps.
pub(super) async fn conclude(tx: &mut Tx, task: &TaskRow, case: &RunCase) -> Result<()> {
    let (steps, results) = results_of(tx, task, case).await?;
    let has = |status| results.iter().any(|result| result.status == status);
    let was_stopped = failures(&results).all(|(_, failure)| failure.kind == FailureKind::Stopped);
    let is_left_out = |result: &StepResult| {
        let step = &steps[result.index as usize];
        result.status == StepStatus::Skipped && !step.disabled && !step.optional
    };
    let count = steps.len() - Section::cleanup_start(&steps);
    let status = match () {
        () if has(StepStatus::Failed) && !was_stopped => CleanupStatus::Failed,
        () if has(StepStatus::Failed) || results.len() < count => CleanupStatus::NotRun,
        () if results.iter().any(is_left_out) => CleanupStatus::Skipped,
        () => CleanupStatus::Passed,
    };
    store::set_cleanup(tx, &task.id, case.position, Some(status)).await.map(drop)
}

/// What the item's clean-up makes of a job whose runner has finished. A run that may have left data behind is not green.
pub(super) async fn fault(tx: &mut Tx, task: &TaskRow, case: &RunCase) -> Result<Option<(Status, Text)>> {
    let has_begun = case.verdict.is_some();
    if !case
        .cleanup
        .is_some_and(|status| status.needs_attention() || (status == CleanupStatus::Pending && has_begun))
    {
        return Ok(None);
    }
    let (steps, results) = results_of(tx, task, case).await?;
    let first = failures(&results).next();
    Ok(Some((
        first.map_or(Status::Error, |(_, failure)| Status::after(failure.kind)),
        reason(first, |index| &steps[index]),
    )))
}

/// The job has clean-up, and each of its own cases has got its verdict in time, or is to be skipped whatever the time.
pub(super) async fn is_all_that_is_left(tx: &mut Tx, job: &JobRow) -> Result<bool> {
    let task = tasks::store::reload(&mut **tx, &job.task_id).await?;
    let (options, cases) = (&task.options.0, store::cases_at(&mut **tx, &task.id, &job.items()).await?);
    let is_plans =
        |case: &RunCase| !case.is_login() && case.position + options.cleanup_items > task.cases_total;
    if !cases.iter().any(|case| case.cleanup.is_some() || is_plans(case)) {
        return Ok(false);
    }
    for case in cases.iter().filter(|case| !is_plans(case)) {
        match case.verdict.as_ref().map(|verdict| &verdict.0) {
            None => return Ok(false),
            Some(Verdict::Failed { failure, .. }) if failure.kind == FailureKind::Stopped => {
                return Ok(false);
            }
            Some(Verdict::Skipped { reason }) if *reason == text!("stopped-timed-out") => return Ok(false),
            Some(Verdict::Failed { .. })
                if options.stop_on_failure || case.position <= options.setup_items =>
            {
                break;
            }
            Some(_) => {}
        }
    }
    Ok(true)
}

/// All of the item's steps, and the results that there are of its clean-up.
async fn results_of(tx: &mut Tx, task: &TaskRow, case: &RunCase) -> Result<(Vec<Step>, Vec<StepResult>)> {
    let steps = steps_of(tx, task, case).await?;
    let start = Section::cleanup_start(&steps);
    let mut results = store::results(&mut **tx, &task.id, case.position).await?;
    results.retain(|result| result.index as usize >= start);
    Ok((steps, results))
}

/// Each with its step's index.
fn failures<'a>(
    results: impl IntoIterator<Item = &'a StepResult>,
) -> impl Iterator<Item = (usize, &'a Failure)> {
    results.into_iter().filter_map(|result| Some((result.index as usize, result.failure.as_ref()?)))
}

fn reason<'a>(first_failure: Option<(usize, &Failure)>, step_at: impl Fn(usize) -> &'a Step) -> Text {
    match first_failure.map(|(index, failure)| (step_at(index).number(index), failure)) {
        Some((step, Failure { kind: FailureKind::Stopped, message, .. })) => {
            text!("reason-cleanup-stopped", step = step, failure = message)
        }
        Some((step, failure)) => text!("reason-cleanup-failed", step = step, failure = &failure.message),
        None => text!("reason-cleanup-not-run"),
    }
}

impl StepReport {
    pub fn is_cleanup(&self) -> bool {
        self.step.section == Section::Cleanup
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.result.as_ref()?.failure.as_ref()
    }

    /// The writes that it was seen to make or, with no result, made at recording.
    fn writes(&self) -> Vec<String> {
        let effects = self.result.as_ref().map_or(&self.step.effects, |result| &result.observed);
        let requests = effects.outcome.iter().flat_map(|outcome| &outcome.requests);
        let seen: Vec<_> =
            requests.filter(|it| it.role == RequestRole::Write).map(ToString::to_string).collect();
        match &self.step.action {
            Action::Request(request)
                if seen.is_empty() && !matches!(&*request.method, "GET" | "HEAD" | "OPTIONS") =>
            {
                vec![format!("{} {}", request.method, request.url.source())]
            }
            _ => seen,
        }
    }
}

impl Report {
    /// The section of its plan that an item is in.
    pub fn section_of(&self, case: &CaseReport) -> Section {
        let options = &self.task.options.0;
        match case.position {
            LOGIN_POSITION => Section::Main,
            position if position <= options.setup_items => Section::Setup,
            position if position + options.cleanup_items > self.cases.len() as u32 => Section::Cleanup,
            _ => Section::Main,
        }
    }

    /// `None` if it has no clean-up, or never began. A plan's set-up shares the fate of a plan's clean-up that went wrong.
    pub fn cleanup_of(&self, case: &CaseReport) -> Option<CleanupStatus> {
        let is_setup = self.section_of(case) == Section::Setup;
        if case.cleanup.is_none() && !is_setup {
            return None;
        }
        let has_begun = match &case.verdict {
            Some(verdict) => !matches!(verdict, Verdict::Skipped { .. }),
            None => self.status_of(case).is_some() && self.is_unreported(case),
        };
        let own = match case.cleanup {
            Some(CleanupStatus::Pending) if self.is_over() => has_begun.then_some(CleanupStatus::NotRun),
            status => status,
        };
        let of_plan = (is_setup && has_begun)
            .then(|| self.plan_cleanup())
            .flatten()
            .filter(|status| status.needs_attention());
        own.filter(|status| status.needs_attention()).or(of_plan).or(own)
    }

    /// The run has ended, and no clean-up is under way.
    fn is_over(&self) -> bool {
        self.task.status.is_final() && !self.is_cleaning_up
    }

    /// Of the cases in the plan's clean-up section.
    fn plan_cleanup(&self) -> Option<CleanupStatus> {
        let first = self.cases.iter().find(|case| !case.is_login())?;
        if self.task.started_at.is_none() || matches!(first.verdict, Some(Verdict::Skipped { .. })) {
            return None;
        }
        let items = self.cases.iter().rev().take(self.task.options.0.cleanup_items as usize);
        worst(items.map(|case| match &case.verdict {
            Some(Verdict::Passed) => CleanupStatus::Passed,
            Some(Verdict::Skipped { .. }) if case.is_login() => CleanupStatus::Passed,
            Some(Verdict::Failed { failure, .. }) if failure.kind != FailureKind::Stopped => {
                CleanupStatus::Failed
            }
            None if !self.is_over() => CleanupStatus::Pending,
            _ => CleanupStatus::NotRun,
        }))
    }

    /// The worst of all the run's clean-ups.
    pub fn cleanup(&self) -> Option<CleanupStatus> {
        worst(self.cases.iter().filter_map(|case| self.cleanup_of(case)).chain(self.plan_cleanup()))
    }

    /// Why what the item made may still be in the app. Its steps must be loaded.
    pub fn cleanup_reason(&self, case: &CaseReport) -> Option<Text> {
        match self.cleanup_of(case)? {
            CleanupStatus::Pending | CleanupStatus::Passed => return None,
            CleanupStatus::Skipped => {
                return (!self.writes_of(case).is_empty()).then(|| text!("reason-cleanup-skipped"));
            }
            CleanupStatus::Failed | CleanupStatus::NotRun => {}
        }
        if matches!(case.cleanup, None | Some(CleanupStatus::Passed | CleanupStatus::Skipped)) {
            return Some(text!("reason-plan-cleanup"));
        }
        let results =
            case.steps.iter().filter(|step| step.is_cleanup()).filter_map(|step| step.result.as_ref());
        Some(reason(failures(results).next(), |index| &case.steps[index].step))
    }

    /// What an item wrote before its clean-up. A runner goes on while it cannot report, so a step with no result counts.
    pub fn writes_of(&self, case: &CaseReport) -> Vec<Text> {
        let is_unreported = self.is_unreported(case);
        let may_have_acted = |step: &&StepReport| {
            !step.is_cleanup()
                && !step.step.disabled
                && !step.skipped()
                && (step.result.is_some() || is_unreported)
        };
        let mut lines = Vec::new();
        for step in case.steps.iter().filter(may_have_acted) {
            lines.extend(step.writes().into_iter().map(|request| match step.passed() {
                true => text!(
                    "cleanup-write",
                    step = step.step.number(step.number as usize - 1),
                    request = request
                ),
                false => text!(
                    "cleanup-write-in-doubt",
                    step = step.step.number(step.number as usize - 1),
                    request = request
                ),
            }));
        }
        lines
    }

    pub(super) fn cleanup_view(&self, case: &CaseReport) -> Option<CleanupView> {
        let status = self.cleanup_of(case)?;
        let reason = self.cleanup_reason(case);
        let writes = if reason.is_some() { self.writes_of(case) } else { Vec::new() };
        Some(CleanupView {
            status,
            reason: reason.as_ref().map(Text::to_string),
            writes: writes.iter().map(Text::to_string).collect(),
        })
    }
}

fn worst(statuses: impl Iterator<Item = CleanupStatus>) -> Option<CleanupStatus> {
    statuses.max_by_key(|status| match status {
        CleanupStatus::Passed => 0,
        CleanupStatus::Skipped => 1,
        CleanupStatus::Pending => 2,
        CleanupStatus::Failed => 3,
        CleanupStatus::NotRun => 4,
    })
}

impl Runs {
    /// The run was cancelled or ran out of time, and a runner that has clean-up to do still holds its lease.
    pub(super) async fn is_cleaning_up(&self, task: &TaskRow) -> Result<bool> {
        if !matches!(task.status, Status::Cancelled | Status::TimedOut) {
            return Ok(false);
        }
        let db = self.db().reader();
        let jobs = queue::store::jobs_of(db, &task.id).await?;
        Ok(jobs.iter().any(|job| job.cleanup_ms(self.now()) > 0)
            && (task.options.0.cleanup_items > 0 || store::has_pending_cleanup(db, &task.id).await?))
    }

    /// For a caller who has just cancelled the run.
    pub(crate) async fn await_stop(&self, id: &TaskId) -> Result<Cancellation> {
        let stop = self.tasks.await_stop(id).await?;
        if stop.may_act_until.is_some()
            && self.is_cleaning_up(&tasks::store::reload(self.db().reader(), id).await?).await?
        {
            return Ok(Cancellation { cleaning_up: true, warning: Some(CLEANING_UP.to_owned()), ..stop });
        }
        Ok(stop)
    }
}
