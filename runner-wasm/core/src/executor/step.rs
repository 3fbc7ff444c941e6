//! One step's run: picks the action, repeats attempts until the timeout, and marks where its input begins.

use std::cell::RefMut;

use cuecast_protocol::{Action, CLOSE_TAB, Failure, Target, Text, text};
use futures::FutureExt;
use futures::future::{OptionFuture, join};

use super::dialog_answers::DialogPlan;
use super::{InputState, Mode, Recording, StepRun, Trace};
use crate::host::{Button, Host, Millis, Scripts, race};
use crate::oracle::Expectation;
use crate::page::AttemptError;
use crate::page::probe::AwaitChange;

pub(super) const FIRST_PAUSE: Millis = 8;
const LONGEST_PAUSE: Millis = 100;
const MAX_LOG_LINES: usize = 40;

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn execute(self) -> (Trace, Result<(), Failure>) {
        self.page.values.borrow_mut().vocabulary.note_surroundings(self.step);
        let began_at = self.now();
        let result = race(self.executor.stopped().map(Err), Box::pin(self.perform())).await;
        // A skip ends the attempts as a failure would.
        let result = if self.trace().skip_reason.is_some() { Ok(()) } else { result };
        let result = match result.and_then(|()| self.review_dialogs()) {
            Ok(()) => Ok(()),
            Err(failure) => Err(self.explain(failure, began_at).await),
        };
        let (plan, mut trace) = (self.executor.dialogs.plan.take(), self.trace.into_inner());
        trace.notes.secret_answer = plan.secret_text;
        trace.notes.password_origin = trace.notes.password_origin.or(plan.password_origin);
        (trace, result)
    }

    async fn perform(&self) -> Result<(), Failure> {
        self.await_recorded_page().await?;
        Box::pin(self.await_usable_code()).await?;
        match &self.step.action {
            Action::Navigate { url } => self.navigate(url).await,
            Action::Click { target } => self.click(target, Button::Left, 1).await,
            Action::DoubleClick { target } => self.click(target, Button::Left, 2).await,
            Action::RightClick { target } => self.click(target, Button::Right, 1).await,
            Action::Hover { target } => self.hover(target).await,
            Action::Check { target } => self.set_checked(target, true).await,
            Action::Uncheck { target } => self.set_checked(target, false).await,
            Action::Fill { target: target @ Target::Selectors(_), value, keys, held } => {
                self.fill_or_select(target, value, *keys, held.as_ref()).await
            }
            Action::Fill { target, value, keys, held } => {
                self.fill(target, value, *keys, held.as_ref()).await
            }
            Action::Select { target, option } => self.select(target, option).await,
            Action::Press { target: None, key } if key == CLOSE_TAB && self.has_opened_tab() => {
                self.close_tab().await
            }
            Action::Press { target, key } => self.press(target.as_ref(), key).await,
            Action::Scroll { target, top } => self.scroll(target.as_ref(), *top).await,
            Action::Drag { target, to, at } => self.drag(target, to, *at).await,
            Action::Upload { target, files } => self.upload(target, files).await,
            Action::Assert { target, check } => self.assert(target.as_ref(), check).await,
            Action::Capture { target, variable, pattern } => {
                self.capture(target.as_ref(), variable, pattern.as_deref()).await
            }
            Action::Request(request) => Box::pin(self.request(request)).await,
            Action::Call { with, captures, .. } => {
                let defaults = self.step.nesting.as_ref().map(|it| it.defaults.clone()).unwrap_or_default();
                self.page.values.borrow_mut().call((with, &defaults), captures, || self.page.entropy())
            }
            Action::Unsupported { .. } => {
                Err(AttemptError::invalid(text!("failed-unsupported")).into_failure())
            }
        }
    }

    pub(super) fn now(&self) -> Millis {
        self.page.host.now()
    }

    /// Stands still while a coverage run holds the page.
    pub(super) fn page_time(&self) -> Millis {
        self.now() - self.page.pauses.total(self.now())
    }

    pub(super) fn trace(&self) -> RefMut<'_, Trace> {
        self.trace.borrow_mut()
    }

    pub(super) fn recording(&self) -> Option<&Recording> {
        match &self.mode {
            Mode::Record(recording) => Some(recording),
            Mode::Replay(_) => None,
        }
    }

    pub(super) fn expectation(&self) -> Expectation {
        match &self.mode {
            Mode::Replay(replaying) => replaying.expected.clone(),
            Mode::Record(recording) => Expectation::of_recording(recording.index),
        }
    }

    /// The step is recorded, or has selectors or an agent's query and so gets its evidence now.
    pub(super) fn takes_evidence(&self) -> bool {
        self.recording().is_some() || self.step.action.targets().iter().any(|target| self.step.learns(target))
    }

    pub(super) fn log(&self, line: Text) {
        let log = &mut self.trace().log;
        if log.len() < MAX_LOG_LINES && !log.contains(&line) {
            log.push(line);
        }
    }

    /// Repeats `attempt` until it goes through, fails for good, or the step's wait runs out. An attempt that has
    /// sent input may ask to be repeated only if the guard cancelled that input.
    pub(super) async fn until<T>(
        &self,
        awaited: impl Into<Text>,
        mut attempt: impl AsyncFnMut() -> Result<T, AttemptError>,
    ) -> Result<T, Failure> {
        let mut deadline = self.page_time() + self.wait;
        let mut pause = FIRST_PAUSE;
        loop {
            let began_at = self.now();
            let failure = match attempt().await {
                Ok(value) => return Ok(value),
                Err(AttemptError::Fatal(failure)) => return Err(failure),
                Err(AttemptError::Retry(failure)) => failure,
            };
            self.review_dialogs()?;
            self.log(text!("log-waiting", finding = &failure.message));
            // The previous step may be why this one is waiting. Time spent judging it does not count against this
            // step's timeout.
            let judged_from = self.page_time();
            self.executor.judge.judge_again(|line| self.log(line)).await?;
            if Box::pin(self.dismiss_interruption()).await? {
                deadline = self.page_time() + self.wait;
                continue;
            }
            deadline += (self.page_time() - judged_from).saturating_sub(LONGEST_PAUSE);
            if self.page_time() >= deadline {
                let message = waited(self.wait, awaited.into(), failure.message);
                return Err(Failure { message, ..failure });
            }
            // Pause for about as long as the attempt took, so that polling does not starve a busy page.
            let rest = self.now().saturating_sub(began_at).clamp(FIRST_PAUSE, pause);
            join(self.page.host.sleep(rest), self.next_change(pause)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Returns when the top document changes or the tab has news, and after `limit_ms` for what neither shows.
    pub(super) async fn next_change(&self, limit_ms: Millis) {
        let changed = async {
            if let Ok(top) = self.page.top_frame().await {
                self.page.probe(&top.document, AwaitChange { limit_ms }).await.ok();
            }
        };
        race(changed, self.page.tabs.next_event(self.now() + limit_ms)).await;
    }

    /// Call just before any input. From here on, what the tab does is attributed to this step.
    pub(super) async fn begin_input(&self) -> Result<(), Failure> {
        let has_begun = self.trace().began;
        let last_judging =
            OptionFuture::from((!has_begun).then(|| self.executor.judge.judge(|line| self.log(line))));
        join(self.page.screenshots.finish(), last_judging).await.1.transpose()?;
        if !has_begun {
            self.count_input().await;
        }
        self.executor.check_permit()?;
        if !has_begun {
            self.review_dialogs()?;
            self.executor.judge.open_step(self.expectation(), self.wait);
            self.trace().began = true;
            self.executor.dialogs.plan.replace(DialogPlan {
                answer: self.step.dialog.clone(),
                says: self.step.dialog_says.clone(),
                recorded: self.step.effects.dialogs.clone(),
                sensitive: self.recording().is_some_and(|recording| recording.sensitive),
                is_recording: self.recording().is_some(),
                ..DialogPlan::default()
            });
        }
        self.hold_requests().await
    }

    /// So that a watched line which ran before is seen to run again for this input.
    async fn count_input(&self) {
        let input = self.page.inputs.get() + 1;
        self.page.inputs.set(input);
        if self.page.pauses.has_breakpoints.get() {
            let _pause = self.page.pauses.begin(self.page.host);
            self.page.host.scripts().renew_breakpoints(input).await;
        }
    }

    async fn hold_requests(&self) -> Result<(), Failure> {
        let Mode::Replay(replaying) = &self.mode else { return Ok(()) };
        let Some(index) = replaying.expected.index else { return Ok(()) };
        let repair = self.trace().repair();
        self.executor.holds.hold_for(index, repair).await
    }

    /// Names the root cause where there is one, and says if input was left in doubt.
    async fn explain(&self, failure: Failure, began_at: Millis) -> Failure {
        let broken = self.page.activity().broken.clone();
        let failure = broken.or_else(|| self.executor.holds.refusal()).unwrap_or(failure);
        let mut failure = self.executor.root_cause(failure, began_at).await;
        if self.trace().input == InputState::Sent {
            failure.message = text!("failed-input-in-doubt", failure = failure.message);
        }
        failure
    }
}

pub fn waited(duration: Millis, awaited: Text, finding: Text) -> Text {
    text!("failed-waiting", seconds = (duration / 100) as f64 / 10.0, awaited = awaited, finding = finding)
}
