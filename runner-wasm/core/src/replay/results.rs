//! One case's results on their way to the server. A step's goes out when it ends, and again if what it set off
//! changes before the next input.

use std::cell::RefCell;
use std::collections::BTreeMap;

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{
    Effects, Failure, LearntStep, Repair, Slot, Step, StepResult, StepStatus, Text, Warning, WarningKind,
    text,
};

use super::diagnosing::Clues;
use crate::executor::{Executor, Reporter, Review, StepScreenshot, Trace};
use crate::host::{Host, Millis};
use crate::oracle::Ruling;
use crate::page::Page;

pub struct Results<'a, H> {
    pub(super) executor: &'a Executor<'a, H>,
    pub(super) page: &'a Page<'a, H>,
    pub(super) reporter: &'a dyn Reporter,
    /// With none, nothing is sent.
    pub(super) slot: Option<Slot>,
    pub(super) steps: &'a [Step],
    /// What opening the start URL set off, which goes with the first step's result.
    pub(super) opening: RefCell<(Effects, Vec<Warning>)>,
    /// The latest of each step.
    pub(super) latest: RefCell<BTreeMap<usize, StepResult>>,
    pub(super) clues: Clues<'a, H>,
    /// Those that a review may yet change.
    sent: RefCell<BTreeMap<usize, StepResult>>,
    learnt: RefCell<BTreeMap<usize, LearntStep>>,
    /// Repairs that a later request may still disprove. They are not sent until then, so that nobody can accept them.
    withheld: RefCell<BTreeMap<usize, Vec<Repair>>>,
}

impl<'a, H: Host> Results<'a, H> {
    pub fn new(
        executor: &'a Executor<'a, H>,
        reporter: &'a dyn Reporter,
        slot: Option<Slot>,
        steps: &'a [Step],
        opening: Effects,
    ) -> Self {
        let opening = RefCell::new((opening, Vec::new()));
        let (latest, sent, learnt, withheld) = Default::default();
        let clues = Clues::new(&executor.page, reporter);
        Self {
            executor,
            page: &executor.page,
            reporter,
            slot,
            steps,
            opening,
            latest,
            clues,
            sent,
            learnt,
            withheld,
        }
    }

    pub fn opening(&self) -> Effects {
        let mut opening = self.opening.borrow().0.clone();
        self.page.redact_effects(&mut opening);
        opening
    }

    /// A disabled step needs no reason.
    pub fn add_skipped(&self, index: usize, skip_reason: Option<Text>) {
        self.send(index, StepResult { index: index as u32, skip_reason, ..StepResult::default() });
    }

    /// Fails a step for something that came before or after its own run.
    pub fn fail(&self, index: usize, failure: Failure) {
        let before = self.sent.borrow().get(&index).cloned().unwrap_or_default();
        let (status, failure) = (StepStatus::Failed, Some(self.page.redact_failure(failure)));
        self.send(index, StepResult { index: index as u32, status, failure, skip_reason: None, ..before });
    }

    /// `None` until the step has a result, and once later steps have made that final.
    pub fn status(&self, index: usize) -> Option<StepStatus> {
        self.sent.borrow().get(&index).map(|result| result.status)
    }

    /// Nothing is learnt from the steps at `index` and after it.
    pub fn forget_learnt_from(&self, index: usize) {
        self.learnt.borrow_mut().retain(|each, _| *each < index);
    }

    /// Builds the result now. The returned future sends it once its screenshot is ready, so the next step need not
    /// wait.
    pub fn add(
        &self,
        index: usize,
        (mut trace, review): (Trace, Option<Review>),
        failure: Option<Failure>,
        began_at: Millis,
    ) -> Option<impl Future<Output = ()>> {
        if let Some(learnt) = self.learn(self.slot?, index, &self.steps[index], &mut trace) {
            self.learnt.borrow_mut().insert(index, learnt);
        }
        if trace.notes.password_origin.is_some() {
            // The server drops them, and they must not come back.
            for results in [&self.sent, &self.latest] {
                results.borrow_mut().values_mut().for_each(drop_views_of_page);
            }
        }
        if review.is_some() {
            self.sent.borrow_mut().retain(|index, _| self.withheld.borrow().contains_key(index));
        }
        let (mut result, screenshots) = self.step_result(index, trace, failure, began_at);
        if let Some(review) = review {
            result.observed = review.added_to(result.observed);
            result.warnings.extend(review.warnings);
        }
        if self.executor.holds.is_holding_for(index) && !result.repairs.is_empty() {
            self.withheld.borrow_mut().insert(index, std::mem::take(&mut result.repairs));
        }
        result.repairs.extend(self.send_withheld_repairs(Some(index)));
        Some(async move {
            for screenshot in screenshots {
                if result.screenshot.is_none() {
                    result.screenshot = screenshot.keep(self.page, self.reporter).await;
                }
            }
            self.send(index, result);
        })
    }

    /// Sends the withheld repairs that stand once `step`, or else the case, is over. Gives those of `step` itself.
    pub fn send_withheld_repairs(&self, step: Option<usize>) -> Vec<Repair> {
        let Some(ruling) = self.executor.holds.ruling(step) else { return Vec::new() };
        let mut withheld = self.withheld.take();
        match ruling {
            Ruling::Proved => withheld
                .values_mut()
                .flatten()
                .for_each(|repair| repair.reason = text!("proof-given", reason = &repair.reason)),
            Ruling::Unopposed => {}
            Ruling::Unproved | Ruling::Refuted => withheld.clear(),
        }
        let own = step.and_then(|step| withheld.remove(&step)).unwrap_or_default();
        for (index, repairs) in withheld {
            let earlier = self.sent.borrow().get(&index).cloned();
            earlier
                .into_iter()
                .for_each(|earlier| self.send(index, StepResult { repairs: repairs.clone(), ..earlier }));
        }
        own
    }

    /// For the opening, or a step that has ended.
    pub async fn revise(&self, review: Review) {
        let Some(index) = review.index else { return self.revise_opening(review) };
        let Some(before) = self.sent.borrow().get(&index).cloned() else { return };
        let observed = review.added_to(before.observed.clone());
        let mut result = StepResult { observed, ..before.clone() };
        result.warnings.retain(|warning| warning.kind == WarningKind::Interruption);
        result.warnings.extend(review.warnings);
        if let Some(failure) = review.failure.filter(|_| self.slot.is_some()) {
            (result.status, result.failure) = (StepStatus::Failed, Some(self.page.redact_failure(failure)));
            self.add_late_notes(&mut result);
            result.screenshot =
                StepScreenshot::of_page(self.page).keep(self.page, self.reporter).await.or(result.screenshot);
        }
        if result != before {
            self.send(index, result);
        }
    }

    fn revise_opening(&self, review: Review) {
        let opening = (review.added_to(self.opening.borrow().0.clone()), review.warnings);
        let first = self.sent.borrow().get(&0).cloned();
        if self.opening.replace(opening.clone()) != opening {
            first.into_iter().for_each(|result| self.send(0, result));
        }
    }

    fn send(&self, index: usize, result: StepResult) {
        if self.slot.is_some() {
            self.sent.borrow_mut().insert(index, result.clone());
            self.latest.borrow_mut().insert(index, result);
            self.report(index);
        }
    }

    /// Changes a step's result, even one that no review can change any more, and sends it again.
    pub(super) fn amend(&self, index: usize, change: impl Fn(&mut StepResult)) {
        for results in [&self.sent, &self.latest] {
            results.borrow_mut().get_mut(&index).into_iter().for_each(&change);
        }
        self.report(index);
    }

    pub(super) fn report(&self, index: usize) {
        let latest = self.latest.borrow().get(&index).cloned();
        let Some((slot, mut result)) = self.slot.zip(latest) else { return };
        if index == 0 {
            let (effects, warnings) = self.opening.borrow().clone();
            result.opening = effects.into_opening();
            result.warnings.splice(..0, warnings);
        }
        result.warnings.iter_mut().for_each(|warning| self.clues.add_source(warning));
        self.page.redact_result(&mut result);
        self.note_outcome(index, &result.observed);
        self.reporter.report(Outcome::Step { slot, result: Box::new(result) });
    }

    fn note_outcome(&self, index: usize, observed: &Effects) {
        let (recorded, mut learnt) = (&self.steps[index].effects, self.learnt.borrow_mut());
        let is_new = recorded.outcome.is_none() && observed.outcome.is_some();
        if is_new || learnt.contains_key(&index) {
            let step = learnt
                .entry(index)
                .or_insert_with(|| LearntStep { index: index as u32, ..Default::default() });
            step.effects = observed.clone();
        }
    }

    /// The case has passed. `recorded` is the opening that it has.
    pub fn send_learnt(&self, recorded: &Effects) {
        let Some(slot) = self.slot else { return };
        let opening =
            Some(self.opening()).filter(|seen| recorded.outcome.is_none() && seen.outcome.is_some());
        self.report_learnt(slot, opening.unwrap_or_default(), self.learnt.take().into_values().collect());
    }
}

fn drop_views_of_page(result: &mut StepResult) {
    result.screenshot = None;
    result.failure.iter_mut().for_each(Failure::drop_snapshot);
}
