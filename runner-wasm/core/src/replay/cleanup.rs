//! Runs a case's clean-up, whatever became of its other steps. Each of its steps gets a result.

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{
    Action, Failure, FailureKind, PageUrl, Section, Step, StepStatus, Template, Text, text,
};

use super::history::{is_navigation, is_page_step};
use super::returning::{page_for, refuse_order, refuse_unnamed_write};
use super::steps::{CaseRun, CleanupRules, StepFailure};
use super::unsaved::unsaved_by;
use crate::executor::{Mode, Replaying};
use crate::host::{Host, Millis};
use crate::page::AttemptError;

const WRITE_PAUSE: Millis = 50;

struct Cleanup<'r, 'a, H> {
    run: &'r CaseRun<'a, H>,
    /// The case stopped short of its last step, or a soft check failed.
    follows_failure: bool,
    /// It stopped short, so no page is as its steps left it at recording.
    follows_stop: bool,
    /// The tab is as the steps so far left it at recording.
    is_on_course: bool,
    last_page_step: Option<&'a Step>,
    /// The first step that failed. No page step follows it.
    failed: Option<usize>,
    /// A page step that was skipped. The page steps after it are too, up to the next navigation.
    skipped: Option<usize>,
}

impl<H: Host> CaseRun<'_, H> {
    pub(super) async fn clean_up(&self) {
        let (steps, has_stopped) = (&self.case.steps, self.has_stopped.get());
        let follows_failure = has_stopped || !self.soft_failures.borrow().is_empty();
        let start = Section::cleanup_start(steps);
        if has_stopped {
            self.await_writes().await;
        }
        self.close_step();
        self.cleanup.set(Some(CleanupRules { may_heal: !follows_failure }));
        // After a failure a hold may still be keeping back a write, and it ends only with its page.
        if !has_stopped {
            self.executor.holds.begin_case(&self.case.opening, steps).await;
        }
        let mut cleanup = Cleanup {
            run: self,
            follows_failure,
            follows_stop: has_stopped,
            is_on_course: !has_stopped,
            last_page_step: None,
            failed: None,
            skipped: None,
        };
        for index in start..steps.len() {
            cleanup.take_step(index).await;
        }
        self.results.send_withheld_repairs(None);
        if cleanup.failed.is_some() || !self.soft_failures.borrow().is_empty() {
            self.results.forget_learnt_from(start);
        }
        self.results
            .slot
            .into_iter()
            .for_each(|slot| self.results.reporter.report(Outcome::Cleanup { slot }));
    }

    /// A step that was stopped may have a write on its way, which clean-up must not overtake.
    async fn await_writes(&self) {
        let (executor, page) = (self.executor, &self.executor.page);
        let deadline = page.host.now() + Millis::from(executor.settings.step_timeout_ms);
        let is_writing = || page.is_usable() && page.activity().requests.is_writing();
        while is_writing() && page.host.now() < deadline && executor.check_permit().is_ok() {
            page.host.sleep(WRITE_PAUSE).await;
        }
    }

    /// Nothing that the tab does from now on is held against the steps so far.
    fn close_step(&self) {
        self.executor.judge.close_step();
        self.executor.judge.take_reviews();
    }

    /// Drops the page, with whatever it had open, selected or typed.
    async fn leave_page(&self) -> Result<(), Failure> {
        let executor = self.executor;
        self.close_step();
        executor.page.leave(self.case.incognito, &executor.settings).await?;
        executor.holds.begin_case(&self.case.opening, &self.case.steps).await;
        self.replaying.take();
        Ok(())
    }

    /// Fails if the app sends the tab elsewhere, as it does once the session or the record is gone.
    async fn return_to(&self, url: &str) -> Result<(), Failure> {
        self.leave_page().await?;
        let replaying = Replaying { learns: true, ..Replaying::default() };
        let step = Step::from(Action::Navigate { url: Template::literal(url) });
        let (_, opened) = self.executor.run_step(&step, Mode::Replay(Box::new(replaying))).await;
        self.close_step();
        opened?;
        let found = self.executor.page.top_frame().await.map_err(AttemptError::into_failure)?.url;
        let pages = PageUrl::parse(url).zip(PageUrl::parse(&found));
        if pages.is_some_and(|(wanted, found)| wanted.is_same_page(&found)) {
            return Ok(());
        }
        Err(Failure::new(FailureKind::Navigation, text!("cleanup-led-elsewhere", url = url, found = found)))
    }
}

impl<H: Host> Cleanup<'_, '_, H> {
    async fn take_step(&mut self, index: usize) {
        let (run, case) = (self.run, self.run.case);
        let step = &case.steps[index];
        if step.disabled {
            run.run_steps(index..index + 1).await.ok();
            return;
        }
        if !is_page_step(step) {
            self.settle_page_steps().await;
        }
        if let Some(reason) = self.skip_reason(index, step) {
            return run.results.add_skipped(index, Some(reason));
        }
        let ran = match self.prepare(index, step).await.and_then(|()| self.check_record(index, step)) {
            Ok(()) => run.run_steps(index..index + 1).await,
            Err(failure) => {
                run.has_stopped.set(true);
                Err((Some(index), failure))
            }
        };
        if is_page_step(step) {
            self.last_page_step = Some(step);
        }
        if let Err(failure) = ran {
            self.note_failure(index, failure);
        }
    }

    /// Gives the last page step its final result, so that a late error cannot stop a request that is independent of it.
    async fn settle_page_steps(&mut self) {
        if let Err((Some(index), _)) = self.run.judge_last_step().await {
            self.failed.get_or_insert(index);
        }
        self.run.close_step();
    }

    fn skip_reason(&mut self, index: usize, step: &Step) -> Option<Text> {
        let run = self.run;
        let number = |at: usize| run.case.steps[at].number(at);
        let missing = if run.executor.page.values.borrow_mut().return_to(step.depth()) {
            None
        } else {
            let call = run.case.steps[..index].iter().rposition(|earlier| earlier.depth() < step.depth());
            Some(text!("cleanup-after-skipped-step", step = number(call.unwrap_or(index))))
        };
        let missing = missing.or_else(|| {
            let name = run.history.borrow().missing_value(&run.executor.page, &run.case.steps, index)?;
            Some(text!("cleanup-value-missing", name = name))
        });
        let missing = missing.or_else(|| {
            let has_passed = |at: usize| run.results.status(at) == Some(StepStatus::Passed);
            let at = unsaved_by(&run.case.steps, index, has_passed).filter(|_| self.follows_failure)?;
            Some(text!("cleanup-value-unsaved", step = number(at)))
        });
        if !is_page_step(step) {
            return missing;
        }
        if let Some(failed) = self.failed {
            return Some(text!("cleanup-after-failed-step", step = number(failed)));
        }
        self.skipped.take_if(|_| is_navigation(step));
        let reason =
            missing.or(self.skipped.map(|at| text!("cleanup-after-skipped-step", step = number(at))));
        if reason.is_some() {
            self.skipped.get_or_insert(index);
            self.is_on_course = false;
        }
        reason
    }

    /// Puts the tab where the step needs it.
    async fn prepare(&mut self, index: usize, step: &Step) -> Result<(), Failure> {
        let (run, page) = (self.run, &self.run.executor.page);
        run.executor.check_permit()?;
        if !is_page_step(step) {
            self.is_on_course &= !(step.cut_off && matches!(step.action, Action::Call { .. }));
            // A request has a tab of its own, but needs a window in which nothing is being held back.
            let is_broken = page.activity().broken.is_some();
            if is_broken || run.executor.holds.refusal().is_some() {
                self.is_on_course = false;
                run.leave_page().await?;
            }
            return Ok(());
        }
        if self.follows_failure {
            refuse_order(step)?;
        }
        let was_on_course = std::mem::replace(&mut self.is_on_course, true);
        if is_navigation(step) {
            return if was_on_course { Ok(()) } else { run.leave_page().await };
        }
        let is_led_to =
            |last: &Step| is_navigation(last) || last.effects.moves() || last.context.url == step.context.url;
        if was_on_course && (!step.cut_off || self.last_page_step.is_some_and(is_led_to)) {
            return Ok(());
        }
        let url = page_for(run.case, &run.history.borrow(), index)?;
        let is_there = was_on_course && *page.last_url.borrow() == url;
        if is_there { Ok(()) } else { run.return_to(&url).await }
    }

    fn check_record(&self, index: usize, step: &Step) -> Result<(), Failure> {
        match self.follows_stop && step.action.sends_input() && is_page_step(step) && !is_navigation(step) {
            true => refuse_unnamed_write(self.run.case, &self.run.executor.page.last_url.borrow(), index),
            false => Ok(()),
        }
    }

    /// The failure may be that of an earlier step, which showed only while this one waited.
    fn note_failure(&mut self, index: usize, (at, failure): StepFailure) {
        let (results, at) = (&self.run.results, at.unwrap_or(index));
        if at == index && results.status(index) != Some(StepStatus::Failed) {
            results.fail(index, failure);
        } else if results.status(index).is_none() {
            let step = self.run.case.steps[at].number(at);
            results.add_skipped(index, Some(text!("cleanup-after-failed-step", step = step)));
        }
        if self.run.has_stopped.get() {
            self.failed.get_or_insert(at);
            self.run.close_step();
        }
    }
}
