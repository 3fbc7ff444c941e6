//! Replays a stored case, step by step.

mod call;
mod cleanup;
mod diagnosing;
mod history;
mod learning;
mod prelude;
mod reporting;
mod results;
mod returning;
mod setup_values;
mod steps;
mod unsaved;

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::footprint::SourceLine;
use cuecast_protocol::{CaseJob, FailureKind, Section, Slot, Verdict, text};

pub use self::call::replay_call;
pub use self::prelude::replay_prelude;
use self::results::Results;
pub use self::setup_values::SetupValues;
use self::steps::{CaseRun, StepFailure};
use crate::executor::{Executor, Mode, Replaying, Reporter, Start};
use crate::host::Host;

/// A case whose own steps are over. Report its verdict, and then call [`Self::finish`].
pub struct Replayed<'a, H> {
    pub verdict: Verdict,
    run: CaseRun<'a, H>,
}

/// With no `slot`, its steps are not reported, and all of them run as if they were main steps.
pub async fn replay_case<'a, H: Host>(
    executor: &'a Executor<'a, H>,
    reporter: &'a dyn Reporter,
    case: &'a CaseJob,
    slot: Option<Slot>,
) -> Replayed<'a, H> {
    let CaseJob { base_url, start_url, incognito, variables, secrets, opening, steps, .. } = case;
    let start = Start { base_url, start_url, incognito: *incognito, variables, secrets, opening, steps };
    let replaying = Replaying::default().for_step(case, None, slot.is_some());
    let began_at = executor.page.host.now();
    let (observed, opened) = executor.open(start, Mode::Replay(Box::new(replaying))).await;
    let run = CaseRun::new(executor, case, Results::new(executor, reporter, slot, steps, observed));
    let replayed = async {
        run.take_reviews(None, began_at).await?;
        opened.map_err(|failure| (None, failure))?;
        run.history.borrow_mut().note_opening(&executor.page.last_url.borrow());
        let end = if slot.is_some() { Section::cleanup_start(steps) } else { steps.len() };
        run.run_steps(0..end).await
    };
    let mut replayed = replayed.await;
    run.results.send_withheld_repairs(None);
    if let Err((index, failure)) = &mut replayed {
        Box::pin(run.results.diagnose(*index, failure)).await;
    }
    Box::pin(run.results.locate_warnings()).await;
    Replayed { verdict: run.verdict(replayed), run }
}

impl<H: Host> Replayed<'_, H> {
    /// The URL of each page that the case was on.
    pub fn visited(&self) -> BTreeSet<String> {
        self.run.history.borrow().visited.clone()
    }

    /// The number of the last input before its failure.
    pub fn failed_input(&self) -> Option<u32> {
        let Verdict::Failed { step, .. } = &self.verdict else { return None };
        self.run.results.failed_input(step.map(|index| index as usize))
    }

    pub async fn lines_that_threw(&self) -> BTreeSet<SourceLine> {
        self.run.results.lines_that_threw().await
    }

    /// The variables that its steps have captured, including what a flow gave before it failed.
    pub fn captured(&self) -> BTreeMap<String, String> {
        let CaseRun { executor, case, history, .. } = &self.run;
        executor.page.values.borrow_mut().return_to(0);
        history.borrow().captured(&executor.page, &case.steps)
    }

    /// Runs the case's clean-up, and reports what a pass has learnt. A case that signs in for others is not cleaned up,
    /// since that could sign out again.
    pub async fn finish(self) -> Verdict {
        let Self { verdict, run } = self;
        let has_passed = verdict == Verdict::Passed;
        if matches!(run.results.slot, Some(Slot::Case(_)))
            && Section::cleanup_start(&run.case.steps) < run.case.steps.len()
        {
            run.executor.during_cleanup(run.clean_up()).await;
        }
        if has_passed {
            if run.executor.holds.refusal().is_none() {
                run.executor.holds.begin_case(&Default::default(), &[]).await;
            }
            run.results.send_learnt(&run.case.opening);
        }
        verdict
    }
}

impl<H: Host> CaseRun<'_, H> {
    fn verdict(&self, replayed: Result<(), StepFailure>) -> Verdict {
        let Err((index, mut failure)) = replayed else { return Verdict::Passed };
        if index.is_none() && failure.kind == FailureKind::Regression {
            failure.opening = Some(Box::new(self.results.opening()));
        }
        let soft_failures = self.soft_failures.borrow();
        let others: Vec<_> = soft_failures
            .iter()
            .filter(|at| Some(**at) != index)
            .map(|&at| self.case.steps[at].label(at))
            .collect();
        if !others.is_empty() {
            let (count, steps) = (others.len(), others.join(", "));
            failure.message =
                text!("failed-soft-checks-too", failure = failure.message, count = count, steps = steps);
        }
        let failure = self.executor.page.redact_failure(failure);
        Verdict::Failed { step: index.map(|index| index as u32), failure }
    }
}
