//! Compares what a step caused with its recording, until the next step sends input.
//!
//! A step is judged when it has settled. It then stays open: it is judged again while a later step waits, and once more
//! just before the next input, so that a late error still fails the step that caused it.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use cuecast_protocol::{Effects, Failure, FailureKind, StepOutcome, Text, Warning, WarningKind, text};

use super::request_holds::RequestHolds;
use super::settle::RECORDED_MOVE_BUDGET;
use crate::host::{Host, Millis};
use crate::oracle::{Expectation, Finding, Oracle, Times, findings, warnings};
use crate::page::{LOOK_PAUSE, Page};

const SHORT_PAUSE: Millis = 50;

pub struct Judge<'a, H> {
    page: Rc<Page<'a, H>>,
    holds: Rc<RequestHolds<'a, H>>,
    state: RefCell<State>,
}

/// The case's oracle, and the step to which the tab's activity is attributed.
#[derive(Default)]
struct State {
    oracle: Oracle,
    open: Option<OpenStep>,
    /// The latest of each step that has been judged since they were last taken.
    reviews: Vec<Review>,
}

#[derive(Clone)]
struct OpenStep {
    expected: Expectation,
    wait: Millis,
    /// Absent until it has settled: before that, some of its input may still be unsent.
    judged_at: Option<Millis>,
    /// How long a coverage run had held the page before the step. The time that it adds is not the app's.
    paused_before: Millis,
}

/// A step as it was last judged.
pub struct Review {
    /// As in its [`Expectation`].
    pub index: Option<usize>,
    /// Only what the tab's activity shows: its moves and its outcome.
    pub effects: Effects,
    pub warnings: Vec<Warning>,
    pub failure: Option<Failure>,
}

impl Review {
    /// `own` with what this has seen.
    pub fn added_to(&self, own: Effects) -> Effects {
        let seen = &self.effects;
        Effects {
            navigates: own.navigates || seen.navigates,
            routes: own.routes || seen.routes,
            opens_tab: own.opens_tab || seen.opens_tab,
            closes_tab: own.closes_tab || seen.closes_tab,
            outcome: seen.outcome.clone(),
            ..own
        }
    }
}

impl<'a, H: Host> Judge<'a, H> {
    pub(super) fn new(page: Rc<Page<'a, H>>, holds: Rc<RequestHolds<'a, H>>) -> Self {
        Self { page, holds, state: RefCell::default() }
    }

    pub(super) fn begin_case(&self, oracle: Oracle) {
        self.state.replace(State { oracle, ..State::default() });
    }

    pub(super) fn oracle(&self) -> Ref<'_, Oracle> {
        Ref::map(self.state.borrow(), |state| &state.oracle)
    }

    /// Judges the open step for the last time, if there is one.
    pub(super) async fn finish_step(&self, log: impl Fn(Text)) -> Result<(), Failure> {
        let is_open = self.state.borrow().open.is_some();
        if is_open {
            self.judge(log).await?;
            self.close_step();
        }
        Ok(())
    }

    pub fn take_reviews(&self) -> Vec<Review> {
        std::mem::take(&mut self.state.borrow_mut().reviews)
    }

    /// Judges the open step, and gives the app time to put right whatever is wrong. `log` is told what is awaited.
    /// Says whether it had to wait.
    pub async fn judge(&self, log: impl Fn(Text)) -> Result<bool, Failure> {
        let (judged_from, mut has_waited) = (self.page.host.now(), false);
        loop {
            self.page.look().await;
            self.page.activity().broken.clone().map_or(Ok(()), Err)?;
            let Some(Finding { awaited, .. }) = self.review(judged_from)? else { return Ok(has_waited) };
            has_waited = true;
            log(text!("log-waiting-for", awaited = awaited));
            self.page.host.sleep(SHORT_PAUSE).await;
        }
    }

    /// Whether the open step can end without a look at the page, which the next input or wait brings anyway. It must
    /// have stayed on its page, shown nothing at recording, and have no reply left to read.
    pub(super) fn passes_unseen(&self) -> bool {
        let is_plain = |OpenStep { expected, .. }: &OpenStep| {
            let shows_nothing =
                |was: &StepOutcome| was.notices.is_empty() && was.errors.is_empty() && was.page.is_none();
            expected.index.is_some()
                && !expected.is_last
                && expected.recorded.as_ref().is_some_and(shows_nothing)
        };
        let is_quiet = {
            let mut activity = self.page.activity();
            activity.broken.is_none()
                && !activity.step.effects.moves()
                && activity.observer.traffic.unread().is_empty()
        };
        let is_plain = self.state.borrow().open.as_ref().is_some_and(is_plain);
        let passes = is_quiet && is_plain && matches!(self.review(self.page.host.now()), Ok(None));
        // Make `judge_again` read the page on its next call.
        self.state.borrow_mut().open.iter_mut().filter(|_| passes).for_each(|open| open.judged_at = Some(0));
        passes
    }

    /// [`Self::judge`], for a step that has settled, unless that has just been done.
    pub async fn judge_again(&self, log: impl Fn(Text)) -> Result<(), Failure> {
        let judged_at = self.state.borrow().open.as_ref().and_then(|open| open.judged_at);
        match judged_at.is_some_and(|at| self.page.host.now() >= at + LOOK_PAUSE) {
            true => self.judge(log).await.map(drop),
            false => Ok(()),
        }
    }

    /// Reviews a step that has already failed, so that its report shows what it caused. For a failed navigation, the
    /// review's failure is the more exact one.
    pub(super) fn review_failed_step(&self, failure: Failure) -> Failure {
        let regression = self.review(self.page.host.now()).err();
        let regression = regression.filter(|_| failure.kind == FailureKind::Navigation);
        if regression.is_none() {
            self.state.borrow_mut().reviews.iter_mut().for_each(|review| review.failure = None);
        }
        regression.unwrap_or(failure)
    }

    /// From now on, what the tab does is attributed to this step.
    pub(super) fn open_step(&self, expected: Expectation, wait: Millis) {
        self.close_step();
        let (now, mut state) = (self.page.host.now(), self.state.borrow_mut());
        self.page.activity().begin_step(now);
        let (expected, paused_before) = (state.oracle.complete(expected), self.page.pauses.total(now));
        state.open = Some(OpenStep { expected, wait, judged_at: None, paused_before });
    }

    /// The open step is over.
    pub fn close_step(&self) {
        let state = &mut *self.state.borrow_mut();
        let Some(OpenStep { expected, .. }) = state.open.take() else { return };
        let review = state.reviews.iter().find(|review| review.index == expected.index);
        if let Some(seen) = review.and_then(|review| review.effects.outcome.as_ref()) {
            state.oracle.close(&expected, seen);
        }
    }

    /// Judges by what has been seen so far. Gives what the step is still to wait for.
    fn review(&self, judged_from: Millis) -> Result<Option<Finding>, Failure> {
        let (now, activity, mut state) =
            (self.page.host.now(), self.page.activity(), self.state.borrow_mut());
        let Some(OpenStep { expected, wait, judged_at, paused_before }) = &mut state.open else {
            return Ok(None);
        };
        *judged_at = Some(now);
        let step = &activity.step;
        let seen = self.page.observe(&activity.observer, expected, step.effects.moves());
        let last_change =
            step.began_at.max(step.committed_at.max(activity.requests.last_change()).unwrap_or(0));
        let wait = *wait + self.page.pauses.total(now).saturating_sub(*paused_before);
        let times = Times { now, input_at: step.began_at, last_change, judged_from, wait };
        let mut findings = findings(&seen, expected, times);
        let mut warnings = warnings(&seen, expected);
        if expected.is_opted_out {
            let failures =
                findings.extract_if(.., |finding| finding.failure.is_some()).flat_map(|each| each.failure);
            warnings.splice(..0, failures.map(|message| Warning { kind: WarningKind::OptedOut, message }));
        }
        let is_due = findings.iter().any(|finding| finding.failure.is_some() && finding.until <= now);
        let message = findings.iter().find_map(|finding| finding.failure.clone()).filter(|_| is_due);
        let failure =
            self.holds.refusal().or(message.map(|message| Failure::new(FailureKind::Regression, message)));

        let is_its_move = step.moved_at.is_some_and(|at| at < step.began_at + RECORDED_MOVE_BUDGET);
        let moves = if is_its_move { step.effects.clone() } else { Effects::default() };
        let effects = Effects { outcome: Some(Box::new(seen.outcome)), ..moves };
        let is_a_step = !expected.is_interruption;
        let review = Review { index: expected.index, effects, warnings, failure: failure.clone() };
        if is_a_step {
            state.reviews.retain(|earlier| earlier.index != review.index);
            state.reviews.push(review);
        }
        failure.map_or(Ok(findings.into_iter().find(|finding| now < finding.until)), Err)
    }
}
