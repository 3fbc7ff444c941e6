//! Replays the first steps of a case, for a recording that goes on from them.

use cuecast_protocol::{CaseJob, Effects, Failure, Prelude, RecordingJob, Verdict};

use super::replay_case;
use crate::executor::{Executor, Reporter};
use crate::host::Host;
use crate::values::Values;

/// Nothing is reported, and the case's clean-up does not run: the recording needs what the steps made. The error has the
/// index of the step that failed, unless it was the start URL.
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
        steps: replayed.steps.clone(),
        rejected_repairs: replayed.rejected_repairs.clone(),
        variables,
        secrets,
    };
    let verdict = Box::pin(replay_case(executor, reporter, &case, None)).await.finish().await;
    page.values.borrow_mut().leave_flows(&replayed.secrets);
    match verdict {
        Verdict::Failed { step, failure } => Err((step, failure)),
        _ => Ok(()),
    }
}
