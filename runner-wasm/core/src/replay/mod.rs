//! Replays a stored case, step by step.

mod learning;
mod reporting;
mod results;

use std::collections::BTreeSet;

use cuecast_protocol::{Action, CaseJob, Failure, FailureKind, PageUrl, Slot, Step, Verdict};
use futures::future::{OptionFuture, join};

use self::results::Results;
use crate::executor::{Executor, Mode, Replaying, Reporter, Review, Start, Trace};
use crate::host::{Host, Millis};
use crate::oracle::Expectation;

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
    let replayed = async {
        take_reviews(executor, &results, None, began_at).await?;
        opened.map_err(|failure| (None, failure))?;
        visited.insert(executor.page.last_url.borrow().clone());
        run_steps(executor, case, slot.is_some(), &results, visited).await?;
        let (began_at, judged) = (executor.page.host.now(), executor.judge.judge_again(drop).await);
        take_reviews(executor, &results, None, began_at).await?;
        match judged {
            Ok(()) => Ok(()),
            Err(failure) => Err((None, executor.root_cause(failure, began_at).await)),
        }
    };
    let replayed = replayed.await;
    results.send_withheld_repairs(None);
    match replayed {
        Ok(()) => {
            executor.holds.begin_case(&Default::default(), &[]).await;
            results.send_learnt(opening);
            Verdict::Passed
        }
        Err((index, mut failure)) => {
            if index.is_none() && failure.kind == FailureKind::Regression {
                failure.opening = Some(Box::new(results.opening()));
            }
            Verdict::Failed {
                step: index.map(|index| index as u32),
                failure: executor.page.redact_failure(failure),
            }
        }
    }
}

/// The index of the step that failed, unless it was the opening.
type StepFailure = (Option<usize>, Failure);

async fn run_steps<H: Host>(
    executor: &Executor<'_, H>,
    case: &CaseJob,
    is_reported: bool,
    results: &Results<'_, H>,
    visited: &mut BTreeSet<String>,
) -> Result<(), StepFailure> {
    let (mut replaying, mut last_report) = (Replaying::default(), None);
    for (index, step) in case.steps.iter().enumerate() {
        if step.disabled {
            OptionFuture::from(last_report.take()).await;
            replaying.skip(index, step);
            results.add_skipped(index);
            continue;
        }
        let began_at = executor.page.host.now();
        executor.page.answered_by.take();
        let mode = Mode::Replay(Box::new(replaying.clone().for_step(case, Some(index), is_reported)));
        let (_, (trace, result)) =
            join(OptionFuture::from(last_report.take()), executor.run_step(step, mode)).await;
        visited.insert(executor.page.last_url.borrow().clone());
        let review = take_reviews(executor, results, Some(index), began_at).await?;
        let next_recorded = case.steps[index + 1..].iter().find(|next| !next.context.url.is_empty());
        replaying = after(replaying, step, &trace, next_recorded);
        let failure = result
            .and_then(|()| executor.holds.require_proof(index))
            .err()
            .map(|failure| executor.page.redact_failure(failure));
        last_report = results.add(index, (trace, review), failure.clone(), began_at);
        if let Some(failure) = failure {
            OptionFuture::from(last_report).await;
            return Err((Some(index), failure));
        }
    }
    executor.page.screenshots.hurry();
    OptionFuture::from(last_report).await;
    Ok(())
}

/// Gives the review of the step at `current`. Those of earlier steps revise their results, and may fail them.
async fn take_reviews<H: Host>(
    executor: &Executor<'_, H>,
    results: &Results<'_, H>,
    current: Option<usize>,
    began_at: Millis,
) -> Result<Option<Review>, StepFailure> {
    let mut reviews = executor.judge.take_reviews();
    let own = reviews.pop_if(|review| current.is_some() && review.index == current);
    for mut review in reviews {
        if let Some(failure) = review.failure.take() {
            review.failure = Some(executor.root_cause(failure, began_at).await);
        }
        let failure = review.failure.clone().map(|failure| (review.index, failure));
        results.revise(review).await;
        failure.map_or(Ok(()), Err)?;
    }
    Ok(own)
}

impl Replaying {
    /// For the step at `index`, or for the opening. Only a case that is reported can learn, or be green.
    fn for_step(self, case: &CaseJob, index: Option<usize>, is_reported: bool) -> Self {
        let mut expected = Expectation::of_replay(&case.opening, &case.steps, index);
        expected.is_last &= is_reported;
        let rejected = case.rejected_repairs.iter().filter(|each| Some(each.step as usize) == index);
        Self {
            learns: is_reported && expected.recorded.is_none(),
            expected,
            rejected: rejected.cloned().collect(),
            ..self
        }
    }

    fn skip(&mut self, index: usize, step: &Step) {
        // A navigation's context is the page that it led to, which says nothing of the one it left.
        let is_navigation = matches!(step.action, Action::Navigate { .. });
        if step.effects.moves() || is_navigation {
            let left = if is_navigation { "" } else { &step.context.url };
            self.skipped_move.get_or_insert_with(|| (index, left.to_owned()));
        }
    }
}

/// The state for the next step. If this step changed page at recording and has not now, the page that it stayed on may
/// hold a look-alike of the next step's element.
fn after(before: Replaying, step: &Step, trace: &Trace, next: Option<&Step>) -> Replaying {
    let changed_page = step.effects.opens_tab
        || step.effects.closes_tab
        || next.is_some_and(|next| !is_on_same_page(step, next));
    let stayed = step.effects.moves() && changed_page && !trace.effects.moves();
    let left_behind = match &trace.acted_in {
        Some(acted_in) => stayed.then(|| acted_in.clone()),
        None => before.left_behind.filter(|_| !trace.effects.moves()),
    };
    Replaying {
        healed_before: before.healed_before || trace.repairs.iter().any(Option::is_some),
        left_behind,
        // A step that was added in the editor has no recorded page to check, so the next step checks.
        skipped_move: before.skipped_move.filter(|_| step.context.url.is_empty()),
        ..Replaying::default()
    }
}

fn is_on_same_page(one: &Step, other: &Step) -> bool {
    let pages = PageUrl::parse(&one.context.url).zip(PageUrl::parse(&other.context.url));
    pages.is_some_and(|(one, other)| one.is_same_page(&other))
}
