//! A run's report: its saved results, set beside the revision of each case that it ran.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use axum::body::Bytes;
use cuecast_protocol::{
    CaseId, Effects, Failure, FailureKind, ScreenshotId, Step, StepResult, StepStatus, Verdict,
};

use super::folding::{self, FlowUsed};
use super::store::{self, RunCase};
use super::warnings::{self, RunWarning};
use super::{Item, Runs};
use crate::accounts::{Caller, Scope};
use crate::cases::flows::Frozen;
use crate::changes::Watch;
use crate::ids::TaskId;
use crate::preparation::store::LOGIN_POSITION;
use crate::queue::{self, JobRow};
use crate::status::{CleanupStatus, Ending, Status};
use crate::tasks::{self, TaskKind, TaskRow};
use crate::{Error, Result, Timestamp};

/// Which cases of a report need their steps. The case that stopped the run always has them, or else the last one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum StepsOf {
    Cause,
    Item(Item),
    All,
}

pub(crate) struct Report {
    pub task: TaskRow,
    pub login: Option<CaseReport>,
    pub cases: Vec<CaseReport>,
    pub watch: Option<Watch>,
    pub warnings: Vec<RunWarning>,
    pub may_act_until: Option<Timestamp>,
    /// The run has ended, and its runner is still running clean-up.
    pub is_cleaning_up: bool,
    /// In the order of their items.
    jobs: Vec<JobRow>,
}

pub(crate) struct CaseReport {
    /// Counted from 1, after the login case.
    pub position: u32,
    pub case_id: CaseId,
    pub name: String,
    pub revision: u32,
    /// Of its case's table, from 1.
    pub row: Option<u32>,
    /// An index into the run's `item_settings`.
    pub setting: Option<u32>,
    is_login: bool,
    pub base_url: String,
    pub verdict: Option<Verdict>,
    pub duration_ms: Option<u32>,
    /// What opening the start URL set off at recording. It is loaded with the steps.
    opening: Effects,
    pub steps: Vec<StepReport>,
    /// The soft checks that failed, where `steps` are not loaded.
    pub(super) soft_failures: Vec<StepReport>,
    /// The label of the step that failed, in a run that has flows.
    pub failed_path: Option<String>,
    pub repairs: usize,
    /// What it was tallied as, which is known without reading its steps.
    outcome: Option<Status>,
    /// As it is stored. [`Report::cleanup_of`] says what that means.
    pub(super) cleanup: Option<CleanupStatus>,
    /// Its runner has sent no verdict on an earlier case of the same job.
    is_behind: bool,
}

pub(crate) struct StepReport {
    /// Counted from 1, with the steps of flows. People see [`Self::label`].
    pub number: u32,
    pub step: Step,
    /// The flow that it is a step of.
    pub flow: Option<Arc<FlowUsed>>,
    /// Absent for a step that was not reached, or not reported.
    pub result: Option<StepResult>,
}

/// Where and why a run did not pass.
pub(crate) struct Cause<'a> {
    pub case: &'a CaseReport,
    pub step: Option<&'a StepReport>,
    pub failure: Failure,
}

impl StepReport {
    pub fn passed(&self) -> bool {
        self.result.as_ref().is_some_and(|result| result.status == StepStatus::Passed)
    }

    /// The run went past it.
    pub fn skipped(&self) -> bool {
        self.result.as_ref().is_some_and(|result| result.status == StepStatus::Skipped)
    }
}

impl CaseReport {
    /// What opening the start URL set off: at recording, and in this run.
    pub fn openings(&self) -> [Effects; 2] {
        let observed = match &self.verdict {
            Some(Verdict::Failed { failure: Failure { opening: Some(opening), .. }, .. }) => {
                Some((**opening).clone())
            }
            _ => self.steps.first().and_then(|first| Some(first.result.as_ref()?.opening.clone())),
        };
        [self.opening.clone(), observed.unwrap_or_default()]
    }

    /// The verdict that its runner sent. One that the server gave in its place has no duration.
    fn reported_verdict(&self) -> Option<&Verdict> {
        self.verdict.as_ref().filter(|_| self.duration_ms.is_some())
    }

    pub fn is_login(&self) -> bool {
        self.is_login
    }
}

/// Without its steps.
impl From<RunCase> for CaseReport {
    fn from(case: RunCase) -> Self {
        Self {
            is_login: case.is_login(),
            row: case.table_row,
            setting: case.setting,
            position: case.position,
            case_id: case.case_id,
            name: case.name,
            revision: case.revision,
            base_url: String::new(),
            verdict: case.verdict.map(|verdict| verdict.0),
            duration_ms: case.duration_ms,
            opening: Effects::default(),
            steps: Vec::new(),
            soft_failures: Vec::new(),
            failed_path: None,
            repairs: 0,
            outcome: case.outcome,
            cleanup: case.cleanup,
            is_behind: false,
        }
    }
}

/// The job that carries an item. The login is the first one's.
fn job_at(jobs: &[JobRow], position: u32) -> &JobRow {
    &jobs[jobs.partition_point(|job| job.first_item <= position).saturating_sub(1)]
}

impl Report {
    /// A job's login case, unless the browser was signed in already, and then its others.
    fn attempted(&self, job: &JobRow) -> impl Iterator<Item = &CaseReport> {
        let was_needed =
            |case: &&CaseReport| !case.is_login || !matches!(case.verdict, Some(Verdict::Skipped { .. }));
        let login = self.login.as_ref().filter(|_| job.has_login_item());
        login
            .into_iter()
            // Retention may have deleted the cases since the jobs were read.
            .chain(self.cases.get(job.first_item as usize - 1..job.last_item as usize).unwrap_or_default())
            .filter(was_needed)
    }

    pub fn item(&self, item: &Item) -> Result<&CaseReport> {
        item.find(&self.cases, self.login.as_ref())
    }

    pub fn repairs(&self) -> usize {
        self.login.iter().chain(&self.cases).map(|case| case.repairs).sum()
    }

    pub fn duration_ms(&self) -> Option<u64> {
        Some(self.task.finished_at?.millis_since(self.task.started_at?))
    }

    pub fn cause(&self) -> Option<Cause<'_>> {
        let reason = self.task.reason.as_ref().filter(|_| self.task.status != Status::Passed)?;
        let job = tasks::deciding_job(&self.jobs)?;
        let unpassed = self
            .attempted(job)
            .find(|case| case.verdict != Some(Verdict::Passed) || case.outcome == Some(Status::Error));
        let untidy = self.attempted(job).find(|case| case.cleanup == Some(CleanupStatus::Failed));
        let case = unpassed.or(untidy).or(self.attempted(job).last())?;
        let failed_cleanup =
            case.steps.iter().filter(|step| step.is_cleanup()).find_map(|step| Some((step, step.failure()?)));
        if let Some((step, failure)) = failed_cleanup.filter(|_| unpassed.is_none()) {
            return Some(Cause { case, step: Some(step), failure: failure.clone() });
        }
        let stopped = Failure::new(FailureKind::Stopped, reason.clone());
        let (step, failure) = match &case.verdict {
            Some(Verdict::Failed { step, failure }) => {
                // The server knows why it stopped a job; the runner only knows that it did.
                let we_stopped_it = failure.kind == FailureKind::Stopped && self.task.status != Status::Error;
                let step = step.and_then(|index| case.steps.get(index as usize));
                (step, if we_stopped_it { stopped } else { failure.clone() })
            }
            _ => (case.steps.iter().find(|step| step.result.is_none() && job.started_at.is_some()), stopped),
        };
        Some(Cause { case, step, failure })
    }

    /// Its job ended with no verdict from its runner on this case. A runner goes on while it cannot report, so the steps
    /// that have no result may have acted.
    pub fn is_unreported(&self, case: &CaseReport) -> bool {
        let job = job_at(&self.jobs, case.position);
        let is_unreadable = matches!(job.ending.as_ref().map(|it| &it.0), Some(Ending::Unreadable { .. }));
        let skips_the_rest = |earlier: &CaseReport| match earlier.reported_verdict() {
            Some(Verdict::Failed { failure, .. }) => {
                (earlier.is_login() && earlier.setting == case.setting)
                    || self.task.options.0.stop_on_failure
                    || failure.kind == FailureKind::Stopped
            }
            Some(Verdict::Skipped { .. }) => earlier.setting == case.setting,
            Some(Verdict::Passed) | None => false,
        };
        job.status.is_final()
            && job.started_at.is_some()
            && !is_unreadable
            && case.reported_verdict().is_none()
            && !self.attempted(job).take_while(|other| other.position < case.position).any(skips_the_rest)
    }

    /// It comes after the last case that was heard of, and may or may not have run.
    pub fn is_unknown(&self, case: &CaseReport) -> bool {
        self.status_of(case).is_none() && self.is_unreported(case)
    }

    /// The case under way shares its job's status. `None` means that it was skipped, or [`Self::is_unknown`].
    pub fn status_of(&self, case: &CaseReport) -> Option<Status> {
        let job = job_at(&self.jobs, case.position);
        match &case.verdict {
            Some(Verdict::Passed) if case.outcome == Some(Status::Error) => case.outcome,
            Some(Verdict::Passed)
                if case.steps.iter().all(|step| step.passed() || step.skipped() || step.is_cleanup()) =>
            {
                Some(Status::Passed)
            }
            Some(Verdict::Skipped { .. }) => None,
            Some(Verdict::Failed { failure, .. }) if failure.kind != FailureKind::Stopped => {
                Some(Status::after(failure.kind))
            }
            None if job.started_at.is_some() && case.is_behind => {
                (!job.status.is_final()).then_some(Status::Queued)
            }
            _ => Some(job.status),
        }
    }
}

impl Runs {
    /// All who waited for a run ask for its report at once, and share one.
    pub(crate) async fn report(&self, caller: &Caller, run: &TaskId, steps: StepsOf) -> Result<Arc<Report>> {
        self.tasks.task(caller, Scope::ReportRead, TaskKind::Run, run).await?;
        let read = async { self.load_report(run, &steps).await.map(Arc::new) };
        self.traffic.reports.read((run.clone(), steps.clone()), read).await
    }

    pub(crate) async fn run_screenshot(
        &self,
        caller: &Caller,
        run: &TaskId,
        id: &ScreenshotId,
    ) -> Result<Bytes> {
        self.tasks.task(caller, Scope::ReportRead, TaskKind::Run, run).await?;
        self.screenshots.screenshot_of_job(&caller.org, run, id).await
    }

    async fn load_report(&self, run: &TaskId, steps: &StepsOf) -> Result<Report> {
        let db = self.db().reader();
        let mut report = self.report_without_steps(tasks::store::reload(db, run).await?).await?;
        let mut repairs = HashMap::<_, usize>::new();
        for store::CaseResult { position, result } in store::results_with_repairs(db, run).await? {
            *repairs.entry(position).or_default() += result.0.repairs.len();
        }
        let telling =
            report.cause().map(|cause| cause.case).or(report.cases.last()).map(|case| case.position);
        let named = match steps {
            StepsOf::Item(item) => Some(report.item(item)?.position),
            StepsOf::Cause | StepsOf::All => None,
        };
        let is_untidy = |case: &&CaseReport| {
            report
                .cleanup_of(case)
                .is_some_and(|status| status.needs_attention() || status == CleanupStatus::Skipped)
        };
        let untidy: HashSet<_> = report.cases.iter().filter(is_untidy).map(|case| case.position).collect();
        let mut without_soft_checks = HashSet::new();
        for case in report.login.iter_mut().chain(&mut report.cases) {
            case.repairs = repairs.get(&case.position).copied().unwrap_or_default();
            let is_wanted =
                *steps == StepsOf::All || named == Some(case.position) || untidy.contains(&case.position);
            // A pass that came after the run's end was not tallied, so only its steps tell whether it is one.
            let is_unchecked = case.verdict == Some(Verdict::Passed) && case.outcome != Some(Status::Passed);
            if is_wanted || is_unchecked || telling == Some(case.position) {
                self.load_steps(&report.task, case).await?;
            } else if matches!(case.verdict, Some(Verdict::Failed { .. }))
                && !without_soft_checks.contains(&case.case_id)
            {
                self.load_steps(&report.task, case).await?;
                let steps = std::mem::take(&mut case.steps);
                without_soft_checks
                    .extend(steps.iter().all(|it| !it.step.soft).then(|| case.case_id.clone()));
                case.opening = Effects::default();
                case.soft_failures
                    .extend(steps.into_iter().filter(|it| it.step.soft && it.failure().is_some()));
            }
        }
        Ok(report)
    }

    pub(super) async fn report_without_steps(&self, task: TaskRow) -> Result<Report> {
        // Read before the items, so that a clean-up which ends in between is not taken for one that never ran.
        let is_cleaning_up = self.is_cleaning_up(&task).await?;
        let db = self.db().reader();
        let jobs = queue::store::jobs_of(db, &task.id).await?;
        let mut cases: Vec<_> = store::cases(db, &task.id).await?.into_iter().map(CaseReport::from).collect();
        let (watch, mut warnings) =
            (store::watch(db, &task.id).await?, warnings::of_run(db, &task.id, &cases).await?);
        folding::number_steps(db, &task.id, &mut cases, &mut warnings).await?;
        let mut open_job = None;
        for case in &mut cases {
            let job = Some(&job_at(&jobs, case.position).id);
            case.is_behind = open_job == job;
            if case.reported_verdict().is_none() {
                open_job = job;
            }
        }
        let login =
            cases.first().is_some_and(|case| case.position == LOGIN_POSITION).then(|| cases.remove(0));
        Ok(Report {
            may_act_until: task.may_act_until(&jobs, self.now()),
            is_cleaning_up,
            task,
            login,
            cases,
            watch,
            warnings,
            jobs,
        })
    }

    pub(super) async fn load_steps(&self, task: &TaskRow, case: &mut CaseReport) -> Result<()> {
        let db = self.db().reader();
        let frozen = Frozen::read(db, &task.id, &case.case_id, case.revision).await?;
        let flows = folding::flows_of(&frozen, &task.options.0)?;
        let script = frozen.into_script()?;
        let mut results = store::results(db, &task.id, case.position).await?.into_iter().peekable();
        let steps = (1..).zip(script.steps).zip(flows).map(|((number, step), flow)| StepReport {
            number,
            step,
            flow,
            result: results.next_if(|result| result.index + 1 == number),
        });
        (case.opening, case.steps) = (script.opening, steps.collect());
        folding::fold_results(&mut case.steps);
        case.base_url = task.options.0.setting(case.setting).base_url.unwrap_or(script.base_url);
        Ok(())
    }

    /// With no item named, the one that failed; with no step named, the last that has a screenshot, up to the one that failed.
    /// That of a call is the last of its flow's.
    pub(crate) async fn screenshot(
        &self,
        caller: &Caller,
        run: &TaskId,
        item: Option<Item>,
        number: Option<u32>,
    ) -> Result<Bytes> {
        let report = self.report(caller, run, item.clone().map_or(StepsOf::Cause, StepsOf::Item)).await?;
        let case = match &item {
            Some(item) => Some(report.item(item)?),
            None => report.cause().map(|cause| cause.case).or(report.cases.last()),
        };
        let case = case.ok_or_else(|| Error::unknown("case"))?;
        let count = case.steps.last().map_or(0, StepReport::case_step);
        if number.is_some_and(|number| !(1..=count).contains(&number)) {
            return Err(Error::invalid("step", format!("must be from 1 to {count}")));
        }
        let last = match case.verdict {
            Some(Verdict::Failed { step: Some(index), .. }) => index.saturating_add(1),
            _ => u32::MAX,
        };
        let wanted =
            case.steps.iter().filter(|step| number.map_or(step.number <= last, |it| it == step.case_step()));
        let screenshot = wanted.rev().find_map(|step| step.result.as_ref()?.screenshot.as_ref());
        let screenshot = screenshot
            .ok_or_else(|| Error::NotFound("No screenshot was taken there. See get_report.".into()))?;
        self.screenshots.screenshot_of_job(&report.task.org_id, &report.task.id, &screenshot.id).await
    }
}
