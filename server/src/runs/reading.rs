//! A report as a person reads it: every case in brief, and one of them step by step.

use std::collections::BTreeMap;

use axum::body::Bytes;
use cuecast_protocol::{ScreenshotId, Verdict};

use super::{CaseReport, Cause, Progress, Report, Runs, accepting, store};
use crate::cases::repairs::{self, Sighting};
use crate::queue;
use crate::status::Status;
use crate::tasks::TaskRow;
use crate::text::text;
use crate::{Error, Result, projects};

pub(crate) struct Reading {
    /// Only the case that is open has its steps.
    pub report: Report,
    /// The position of that case.
    open: u32,
    /// The items that its repairs are filed under.
    pub sightings: Vec<Sighting>,
    /// The revision that took what this run saw of it.
    pub accepted_in: Option<u32>,
    /// How many repairs each case had, by position.
    pub healed: BTreeMap<u32, u32>,
    pub progress: Progress,
    pub runner: Option<String>,
    /// The open case's.
    pub environment: Option<String>,
    /// The columns and cells of the open case's row, with a mask for each secret.
    pub cells: Vec<(String, String)>,
}

impl Reading {
    /// The login case, and then the others.
    pub fn all(&self) -> impl Iterator<Item = &CaseReport> {
        self.report.login.iter().chain(&self.report.cases)
    }

    pub fn case(&self) -> &CaseReport {
        self.all().find(|case| case.position == self.open).expect("only a case of the run is opened")
    }

    /// Where and why the open case stopped.
    pub fn cause(&self) -> Option<Cause<'_>> {
        let of_the_run = self.report.cause().filter(|cause| cause.case.position == self.open);
        of_the_run.or_else(|| match &self.case().verdict {
            Some(Verdict::Failed { step, failure }) => Some(Cause {
                case: self.case(),
                step: step.and_then(|index| self.case().steps.get(index as usize)),
                failure: failure.clone(),
            }),
            _ => None,
        })
    }

    /// The one that stopped the run, or is under way, or was healed, or comes first.
    fn most_telling_case(&self) -> u32 {
        let report = &self.report;
        let with_status = |status| self.all().find(|case| report.status_of(case) == Some(status));
        let case = report.cause().map(|cause| cause.case).or_else(|| with_status(Status::Running));
        case.map(|case| case.position).or(self.healed.keys().next().copied()).unwrap_or(1)
    }
}

/// Whoever calls these has been allowed to read the run's report, as a member or by a link.
impl Runs {
    pub(crate) async fn reading(&self, task: TaskRow, position: Option<u32>) -> Result<Reading> {
        let db = self.db().reader();
        let mut reading = Reading {
            open: 0,
            sightings: Vec::new(),
            accepted_in: None,
            healed: repairs::store::count_by_case(db, &task.id).await?,
            progress: self.progress_of(&task).await?,
            runner: queue::store::runners::name(db, task.runner_id.as_ref()).await?,
            environment: None,
            cells: Vec::new(),
            report: self.report_without_steps(task).await?,
        };
        let position = position.unwrap_or_else(|| reading.most_telling_case());
        self.open_case(&mut reading, position).await?;
        Ok(reading)
    }

    /// Turns to another case, and lets go of the steps of the one before.
    pub(crate) async fn open_case(&self, reading: &mut Reading, position: u32) -> Result<()> {
        let Report { task, login, cases, .. } = &mut reading.report;
        login.iter_mut().chain(cases.iter_mut()).for_each(|case| case.steps = Vec::new());
        let case = login.iter_mut().chain(cases).find(|case| case.position == position);
        let case = case.ok_or_else(|| Error::NotFound(text!("error-bad-address")))?;
        self.load_steps(task, case).await?;
        let (db, own) = (self.db().reader(), task.options.0.setting(case.setting).environment);
        let mut environments = projects::store::suites::environments(db, &task.project_id).await?.into_iter();
        reading.environment = environments.find(|it| own.as_ref() == Some(&it.id)).map(|it| it.name);
        reading.cells = match case.row {
            Some(row) => {
                crate::cases::store::row_table(db, &case.case_id, case.revision).await?.shown_row(row)
            }
            None => Vec::new(),
        };
        let failed_in = match &case.verdict {
            Some(Verdict::Failed { step: Some(index), .. }) => case.steps.get(*index as usize),
            _ => None,
        };
        let owner = failed_in.and_then(|step| step.flow.as_ref()).map_or(&case.case_id, |flow| &flow.id);
        reading.accepted_in = accepting::accepted_in(self.db().reader(), &task.id, owner).await?;
        reading.sightings = repairs::store::sightings(self.db().reader(), &task.id, position).await?;
        reading.open = position;
        Ok(())
    }

    /// A screenshot that the run took, or that one of its cases was recorded with.
    pub(crate) async fn report_screenshot(&self, task: &TaskRow, id: &ScreenshotId) -> Result<Bytes> {
        match store::recording_of_screenshot(self.db().reader(), task, id).await? {
            Some(recording) => self.screenshots.screenshot_of_job(&task.org_id, &recording, id).await,
            None => self.screenshots.screenshot_of_job(&task.org_id, &task.id, id).await,
        }
    }

    pub(crate) async fn progress_of(&self, task: &TaskRow) -> Result<Progress> {
        store::progress(self.db().reader(), &task.id).await
    }

    /// How many results the run has, or `None` once no more can come.
    pub(crate) async fn results_so_far(&self, task: &TaskRow) -> Result<Option<u32>> {
        // A runner that is told to stop still sends its last results.
        if task.status.is_final() && self.tasks.may_act_until(task).await?.is_none() {
            return Ok(None);
        }
        store::count_results(self.db().reader(), &task.id).await.map(Some)
    }
}
