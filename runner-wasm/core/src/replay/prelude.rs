//! Replays the first steps of a case, for a recording that goes on from them.

use cuecast_protocol::footprint::{MappedFrames, SourceLines};
use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{
    CaseJob, Effects, Failure, Prelude, RecordingJob, ScreenshotId, Section, Slot, Step, Verdict,
};
use futures::future::LocalBoxFuture;

use super::replay_case;
use crate::executor::{Executor, Reporter};
use crate::host::Host;
use crate::page::RawScreenshot;
use crate::values::Values;

/// Lets the steps be judged and diagnosed as a run's are, though there is no run to report to.
struct Unreported<'a>(&'a dyn Reporter);

impl Reporter for Unreported<'_> {
    fn report(&self, _: Outcome) {}

    fn upload(&self, _: RawScreenshot) {}

    fn upload_file(&self, _: ScreenshotId, _: Vec<u8>) {}

    fn source_lines(&self, frames: MappedFrames) -> LocalBoxFuture<'_, Option<SourceLines>> {
        self.0.source_lines(frames)
    }
}

/// Nothing is reported, and the case's clean-up does not run: the recording needs what the steps made. The error has the
/// number of the case's step that failed, unless it was the start URL.
pub async fn replay_prelude<H: Host>(
    executor: &Executor<'_, H>,
    reporter: &dyn Reporter,
    job: &RecordingJob,
    Prelude { opening, replayed, defaults }: &Prelude,
) -> Result<(), (Option<u32>, Failure)> {
    let RecordingJob { base_url, start_url, incognito, mut variables, mut secrets, .. } = job.clone();
    let (page, mut scratch) = (&executor.page, Values::default());
    scratch.today = page.host.today(executor.settings.time_zone.as_deref());
    for (name, default) in defaults {
        variables.extend(scratch.expand(default, || page.entropy()).ok().map(|value| (name.clone(), value)));
    }
    secrets.extend_from_slice(&replayed.secrets);
    let case = CaseJob {
        case_id: "".into(),
        rows: Vec::new(),
        setting: 0,
        signed_in_check: None,
        base_url,
        start_url,
        incognito,
        // Whoever records from the first step may be doing so because the start page has changed.
        opening: if replayed.steps.is_empty() { Effects::default() } else { opening.clone() },
        // A recording may go on from the middle of the clean-up.
        steps: replayed.steps.iter().map(|step| Step { section: Section::Main, ..step.clone() }).collect(),
        rejected_repairs: replayed.rejected_repairs.clone(),
        variables,
        secrets,
    };
    let unreported = Unreported(reporter);
    let verdict =
        Box::pin(replay_case(executor, &unreported, &case, Some(Slot::Case(0)))).await.finish().await;
    page.values.borrow_mut().leave_flows(&replayed.secrets);
    match verdict {
        Verdict::Failed { step, failure } => {
            Err((step.map(|index| case.steps[index as usize].path(index as usize)[0]), failure))
        }
        _ => Ok(()),
    }
}
