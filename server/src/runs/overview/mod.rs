//! How a project is doing. Results are tallied as they arrive, so that reading this never goes through its runs.

mod store;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use self::store::carry_streaks;
pub(crate) use self::store::{FailingCase, FirstSteps, FlakyCase};
use super::Runs;
use super::store::RunCase;
use crate::accounts::{Caller, Scope};
use crate::cases::flows;
use crate::cases::repairs::{self, RepairItem};
use crate::cases::store::revisions;
use crate::db::Tx;
use crate::ids::ProjectId;
use crate::status::Status;
use crate::tasks::TaskRow;
use crate::{Error, Result, Timestamp};

pub(crate) const DAY_MS: i64 = 86_400_000;
/// Nearly every time zone's day begins with one of these periods.
const PERIOD_MS: i64 = 30 * 60_000;
const MAX_DAYS: u32 = 90;
pub(crate) const MAX_OFFSET_MINUTES: i32 = 14 * 60;
pub(crate) const MAX_LISTED: u32 = 500;
/// How many of a case's latest passes and failures are looked at for flakiness.
const STREAK_LENGTH: usize = 10;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Span {
    /// How many days to cover, ending with today: 1 to 90, and by default 30.
    pub days: u32,
    /// The time zone that the days are in, as minutes ahead of UTC.
    pub utc_offset_minutes: i32,
    /// How many of each list to give: 1 to 500, and by default 8.
    pub limit: u32,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Overview {
    /// Oldest first.
    pub days: Vec<Day>,
    /// The cases whose last result was not a pass, latest first.
    pub failing: Vec<FailingCase>,
    pub flaky: Vec<FlakyCase>,
    pub repairs: Vec<RepairItem>,
    pub failing_total: u32,
    pub flaky_total: u32,
    pub repairs_total: u32,
}

/// Counts results of cases, so a plan of ten adds ten. Those that were skipped or cancelled are left out.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub(crate) struct Day {
    pub begins_at: Timestamp,
    pub results: u64,
    pub passed: u64,
    /// What the passes took, in all.
    pub passed_ms: u64,
}

impl Default for Span {
    fn default() -> Self {
        Self { days: 30, utc_offset_minutes: 0, limit: 8 }
    }
}

impl Span {
    fn check(self) -> Result<()> {
        let ranges = [
            ("days", i64::from(self.days), 1, i64::from(MAX_DAYS)),
            ("limit", self.limit.into(), 1, MAX_LISTED.into()),
            (
                "utc_offset_minutes",
                self.utc_offset_minutes.into(),
                (-MAX_OFFSET_MINUTES).into(),
                MAX_OFFSET_MINUTES.into(),
            ),
        ];
        match ranges.into_iter().find(|(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((field, _, least, most)) => {
                Err(Error::invalid(field, format!("must be from {least} to {most}")))
            }
            None => Ok(()),
        }
    }

    fn begins_at(self, now: Timestamp) -> Timestamp {
        let today = now.0 - (now.0 + i64::from(self.utc_offset_minutes) * 60_000).rem_euclid(DAY_MS);
        Timestamp(today - i64::from(self.days - 1) * DAY_MS)
    }
}

impl Runs {
    pub(crate) async fn overview(
        &self,
        caller: &Caller,
        project: &ProjectId,
        span: Span,
    ) -> Result<Overview> {
        self.projects.project(caller, Scope::ReportRead, project).await?;
        span.check()?;
        let (db, since) = (self.db().reader(), span.begins_at(self.now()));
        let empty_day = |index| {
            let begins_at = Timestamp(since.0 + i64::from(index) * DAY_MS);
            Day { begins_at, results: 0, passed: 0, passed_ms: 0 }
        };
        let mut days: Vec<_> = (0..span.days).map(empty_day).collect();
        for sum in store::sums_by_day(db, project, since).await? {
            if let Some(day) = days.get_mut(sum.day as usize) {
                (day.results, day.passed, day.passed_ms) = (sum.results, sum.passed, sum.passed_ms);
            }
        }
        let (repairs, repairs_total) = repairs::waiting(db, project, span.limit).await?;
        Ok(Overview {
            days,
            failing: store::failing(db, project, span.limit).await?,
            flaky: store::flaky(db, project, since, span.limit).await?,
            repairs,
            failing_total: store::count_failing(db, project).await?,
            flaky_total: store::count_flaky(db, project, since).await?,
            repairs_total,
        })
    }

    pub(crate) async fn first_steps(&self, caller: &Caller, project: &ProjectId) -> Result<FirstSteps> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        store::first_steps(self.db().reader(), project).await
    }

    /// Counts what came of one of a run's cases, unless something has been counted for it already.
    pub(super) async fn tally(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        case: &RunCase,
        status: Status,
    ) -> Result<()> {
        if status == Status::Cancelled {
            return Ok(());
        }
        let Some(duration_ms) = store::set_outcome(tx, &task.id, case.position, status).await? else {
            return Ok(());
        };
        if task.proposal().is_some() {
            return Ok(());
        }
        let (now, pass_ms) = (self.now(), (status == Status::Passed).then_some(duration_ms));
        store::add_to_tally(tx, task, Timestamp(now.0 - now.0 % PERIOD_MS), pass_ms).await?;
        if matches!(status, Status::Passed | Status::Failed)
            && !flows::store::is_edited_since(&mut **tx, &task.id, &case.case_id).await?
        {
            let setting = task.options.0.setting(case.setting);
            let mut place =
                self.vault().fingerprint("place of a streak", &(&setting.environment, &setting.base_url))?;
            // Each row has a streak of its own, so one that always fails among others that pass is not flaky.
            place.extend(case.table_row.map(|row| format!(" row {row}")));
            let case =
                (&case.case_id, revisions::after_learning(&mut **tx, &case.case_id, case.revision).await?);
            let earlier = store::streak(&mut **tx, case, &place).await?.unwrap_or_default();
            let (recent, flips) = extended(earlier, status == Status::Passed);
            store::set_streak(tx, task, case, &place, (&recent, flips), now).await?;
        }
        Ok(())
    }
}

/// A streak with one more result, and how often it then changes between a pass and a failure.
fn extended(mut streak: String, passed: bool) -> (String, u32) {
    streak.push(if passed { 'P' } else { 'F' });
    let streak = streak.split_off(streak.len().saturating_sub(STREAK_LENGTH));
    let flips = streak.as_bytes().windows(2).filter(|pair| pair[0] != pair[1]).count();
    (streak, flips as u32)
}
