//! The loop over a case's steps.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use cuecast_protocol::{Action, CaseJob, Failure, FailureKind, PageUrl, Section, Step};
use futures::future::{OptionFuture, join};

use super::history::{Before, History, is_page_step};
use super::results::Results;
use crate::executor::{Executor, Mode, Replaying, Review, Trace};
use crate::host::{Host, Millis};
use crate::oracle::Expectation;

/// The index of the step that failed, unless it was the opening.
pub(super) type StepFailure = (Option<usize>, Failure);

/// One case, while it is replayed.
pub(super) struct CaseRun<'a, H> {
    pub executor: &'a Executor<'a, H>,
    pub case: &'a CaseJob,
    pub results: Results<'a, H>,
    pub history: RefCell<History>,
    /// What the steps so far mean for the next one.
    pub replaying: RefCell<Replaying>,
    /// The index of each soft check that has failed.
    pub soft_failures: RefCell<Vec<usize>>,
    /// The last steps to run stopped short, so the app is not as it was at recording.
    pub has_stopped: Cell<bool>,
    /// Set once clean-up has begun.
    pub cleanup: Cell<Option<CleanupRules>>,
}

#[derive(Clone, Copy)]
pub(super) struct CleanupRules {
    /// Not after a failure, when a look-alike is more likely than a renamed element.
    pub may_heal: bool,
}

impl<'a, H: Host> CaseRun<'a, H> {
    pub fn new(executor: &'a Executor<'a, H>, case: &'a CaseJob, results: Results<'a, H>) -> Self {
        let (history, replaying, soft_failures, cleanup) = Default::default();
        Self {
            executor,
            case,
            results,
            history,
            replaying,
            soft_failures,
            has_stopped: Cell::new(true),
            cleanup,
        }
    }

    /// Runs the steps in `range` and judges the last. Fails with the step that stopped them, or else with the first soft
    /// check that failed.
    pub async fn run_steps(&self, range: Range<usize>) -> Result<(), StepFailure> {
        let page = &self.executor.page;
        let (mut last_report, mut soft_failure) = (None, None);
        self.has_stopped.set(true);
        for index in range {
            let step = &self.case.steps[index];
            page.values.borrow_mut().return_to(step.depth());
            if step.disabled {
                OptionFuture::from(last_report.take()).await;
                self.replaying.borrow_mut().skip(index, step);
                self.results.add_skipped(index, None);
                continue;
            }
            let began_at = page.host.now();
            let (_, (trace, result)) =
                join(OptionFuture::from(last_report.take()), self.run_step(index)).await;
            let review = self.take_reviews(Some(index), began_at).await?;
            let result = result.and_then(|()| self.executor.holds.require_proof(index));
            let failure = result.err().map(|failure| page.redact_failure(failure));
            last_report = self.results.add(index, (trace, review), failure.clone(), began_at);
            if let Some(mut failure) = failure {
                OptionFuture::from(last_report.take()).await;
                if !self.is_soft_failure(step, &failure) {
                    return Err((Some(index), failure));
                }
                self.soft_failures.borrow_mut().push(index);
                if self.cleanup.get().is_none() {
                    Box::pin(self.results.diagnose(Some(index), &mut failure)).await;
                }
                soft_failure.get_or_insert((Some(index), failure));
            }
        }
        page.screenshots.hurry();
        OptionFuture::from(last_report).await;
        self.judge_last_step().await?;
        self.has_stopped.set(false);
        soft_failure.map_or(Ok(()), Err)
    }

    async fn run_step(&self, index: usize) -> (Trace, Result<(), Failure>) {
        let (page, step) = (&self.executor.page, &self.case.steps[index]);
        page.answered_by.take();
        let before = Before::of(page, step);
        page.note_shown_text().await;
        let replaying = self.replaying.borrow().clone();
        let mode = replaying.clone().for_step(self.case, Some(index), self.results.slot.is_some());
        // A call does not wait for its page, since clean-up opens that for the flow's first page step.
        let in_cleanup = self.cleanup.get().map(|CleanupRules { may_heal }| Step {
            healing: if may_heal { step.healing } else { Some(false) },
            cut_off: step.cut_off && is_page_step(step),
            ..step.clone()
        });
        let (trace, result) =
            self.executor.run_step(in_cleanup.as_ref().unwrap_or(step), Mode::Replay(Box::new(mode))).await;
        let next = self.case.steps[index + 1..].iter().find(|next| !next.context.url.is_empty());
        if trace.skip_reason.is_some() {
            self.replaying.borrow_mut().skip(index, step);
            self.replaying.borrow_mut().after_skip = next.map(|next| next.context.url.clone());
        } else {
            self.replaying.replace(after(replaying, step, &trace, next));
        }
        let has_passed = result.is_ok() && trace.skip_reason.is_none();
        self.history.borrow_mut().note_step(page, (index, step), before, has_passed);
        (trace, result)
    }

    /// Only the check itself may have failed: not the tab, the runner or an earlier repair.
    fn is_soft_failure(&self, step: &Step, failure: &Failure) -> bool {
        step.soft
            && matches!(failure.kind, FailureKind::Assertion | FailureKind::NotFound | FailureKind::Ambiguous)
            && self.executor.holds.refusal().is_none()
    }

    pub async fn judge_last_step(&self) -> Result<(), StepFailure> {
        let executor = self.executor;
        let (began_at, judged) = (executor.page.host.now(), executor.judge.judge_again(drop).await);
        self.take_reviews(None, began_at).await?;
        match judged {
            Ok(()) => Ok(()),
            Err(failure) => Err((None, executor.root_cause(failure, began_at).await)),
        }
    }

    /// Gives the review of the step at `current`. Those of earlier steps revise their results, and may fail them.
    pub async fn take_reviews(
        &self,
        current: Option<usize>,
        began_at: Millis,
    ) -> Result<Option<Review>, StepFailure> {
        let mut reviews = self.executor.judge.take_reviews();
        let own = reviews.pop_if(|review| current.is_some() && review.index == current);
        for mut review in reviews {
            if let Some(failure) = review.failure.take() {
                review.failure = Some(self.executor.root_cause(failure, began_at).await);
            }
            let failure = review.failure.clone().map(|failure| (review.index, failure));
            if failure.is_some() {
                self.history.borrow_mut().disown_after(review.index);
            }
            self.results.revise(review).await;
            failure.map_or(Ok(()), Err)?;
        }
        Ok(own)
    }
}

impl Replaying {
    /// For the step at `index`, or for the opening. Only a case that is reported can learn, or be green.
    pub(super) fn for_step(self, case: &CaseJob, index: Option<usize>, is_reported: bool) -> Self {
        // The case gets its verdict before its clean-up begins.
        let cleanup_start = Section::cleanup_start(&case.steps);
        let end = if index < Some(cleanup_start) { cleanup_start } else { case.steps.len() };
        let mut expected = Expectation::of_replay(&case.opening, &case.steps[..end], index);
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
        // A navigation's context is the page that it led to, which says nothing of the one it left. A flow may go anywhere.
        let is_navigation = matches!(step.action, Action::Navigate { .. } | Action::Call { .. });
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
