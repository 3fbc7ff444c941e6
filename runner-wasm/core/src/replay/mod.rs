//! Replays a stored case, step by step.

mod learning;
mod reporting;
mod results;
mod steps;

use std::collections::BTreeSet;

use cuecast_protocol::{CaseJob, FailureKind, Slot, Verdict};

use self::results::Results;
use self::steps::CaseRun;
use crate::executor::{Executor, Mode, Replaying, Reporter, Start};
use crate::host::Host;

/// With no `slot`, its steps are not reported. `visited` gets the URL of each page that the case was on.
pub async fn replay_case<H: Host>(
    executor: &Executor<'_, H>,
    reporter: &dyn Reporter,
    case: &CaseJob,
    slot: Option<Slot>,
    visited: &mut BTreeSet<String>,
) -> Verdict {
    let CaseJob { base_url, start_url, incognito, variables, secrets, opening, steps, .. } = case;
    let start = Start { base_url, start_url, incognito: *incognito, variables, secrets, opening, steps };
    let replaying = Replaying::default().for_step(case, None, slot.is_some());
    let began_at = executor.page.host.now();
    let (observed, opened) = executor.open(start, Mode::Replay(Box::new(replaying))).await;
    let results = Results::new(executor, reporter, slot, steps, observed);
    let run = CaseRun { executor, case, results, is_reported: slot.is_some(), visited: Default::default() };
    let replayed = async {
        run.take_reviews(None, began_at).await?;
        opened.map_err(|failure| (None, failure))?;
        run.note_page();
        run.run_steps(0..steps.len()).await
    };
    let replayed = replayed.await;
    visited.extend(run.visited.take());
    run.results.send_withheld_repairs(None);
    match replayed {
        Ok(()) => {
            executor.holds.begin_case(&Default::default(), &[]).await;
            run.results.send_learnt(opening);
            Verdict::Passed
        }
        Err((index, mut failure)) => {
            if index.is_none() && failure.kind == FailureKind::Regression {
                failure.opening = Some(Box::new(run.results.opening()));
            }
            Verdict::Failed {
                step: index.map(|index| index as u32),
                failure: executor.page.redact_failure(failure),
            }
        }
    }
}
