//! Carries out an agent's commands, and records each action that reached the page.

mod calling;
mod caused;
mod looking;
mod steps;

use cuecast_protocol::request::SentRequest;
use cuecast_protocol::{
    Action, AgentAction, CommandOutcome, CommandReply, Expanded, Failure, Query, RecordingJob, Selector,
    Snapshot, Step, Target, Text, credential, text,
};
use futures::future::LocalBoxFuture;

use self::steps::RecordedSteps;
use super::open_start_url;
use crate::executor::{ElementId, Executor, InputState, Mode, Recording, Reporter};
use crate::host::Host;
use crate::page::{AttemptError, Page, View};

/// Replays a called flow as the step of that number. A recording knows nothing else of replay.
type ReplayCall<'a, H> =
    fn(&'a Executor<'a, H>, &'a dyn Reporter, Expanded, u32) -> LocalBoxFuture<'a, Result<(), Failure>>;

pub struct Agent<'a, H> {
    executor: &'a Executor<'a, H>,
    page: &'a Page<'a, H>,
    reporter: &'a dyn Reporter,
    replay_call: ReplayCall<'a, H>,
    steps: RecordedSteps,
    /// Those that the agent has not been told of yet.
    requests: Vec<SentRequest>,
    /// What the dialogs of this command said.
    dialogs: Vec<Text>,
    /// The whole page as it was at the last reply.
    seen: View,
}

impl<'a, H: Host> Agent<'a, H> {
    pub fn new(
        executor: &'a Executor<'a, H>,
        reporter: &'a dyn Reporter,
        replay_call: ReplayCall<'a, H>,
    ) -> Self {
        executor.page.screenshots.reads_text.set(true);
        Self {
            executor,
            page: &executor.page,
            reporter,
            replay_call,
            steps: RecordedSteps::default(),
            requests: Vec::new(),
            dialogs: Vec::new(),
            seen: View::default(),
        }
    }

    pub fn reply_with(&mut self, outcome: CommandOutcome) -> CommandReply {
        self.steps.conceal_secrets(self.page);
        let (first_step, steps) = self.steps.take_unsent();
        let mut opening = self.steps.opening();
        self.page.redact_effects(&mut opening);
        let redacted = |sent: SentRequest| SentRequest {
            url: self.page.redact(&sent.url),
            reply: self.page.redact(&sent.reply),
            ..sent
        };
        CommandReply {
            requests: std::mem::take(&mut self.requests).into_iter().map(redacted).collect(),
            outcome,
            opening,
            first_step,
            steps,
            secrets: self.page.values.borrow().learnt_secrets(),
        }
    }

    /// `login` is how the job's login preparation went.
    pub async fn open(&mut self, job: &RecordingJob, login: Result<(), Failure>) -> CommandOutcome {
        let opened = match login {
            Ok(()) => open_start_url(self.executor, job).await,
            Err(failure) => Err(failure),
        };
        match opened {
            Ok(effects) => {
                self.steps.opened(effects);
                self.look_at_start().await
            }
            Err(failure) => self.needs_attention(0, failure, None),
        }
    }

    /// In place of [`Self::open`], once `count` steps of a case have been replayed.
    pub async fn resume(
        &mut self,
        job: &RecordingJob,
        count: usize,
        replayed: Result<(), (Option<u32>, Failure)>,
    ) -> CommandOutcome {
        if let Err((step, failure)) = replayed {
            return CommandOutcome::ReplayFailed { step, failure };
        }
        self.executor.expect_steps(&[]).await;
        self.page.values.borrow_mut().row_cells.clone_from(&job.row_cells);
        self.steps.replayed = count;
        self.look_at_start().await
    }

    pub async fn act(&mut self, actions: &[AgentAction]) -> CommandOutcome {
        let first = self.steps.next_index();
        self.dialogs.clear();
        for (index, action) in actions.iter().enumerate() {
            if let Err((was_recorded, mut failure)) = self.perform(action, index + 1 == actions.len()).await {
                if was_recorded {
                    failure.message = text!("agent-action-recorded", failure = failure.message);
                }
                let snapshot = self.glance().await;
                return self.needs_attention(index + usize::from(was_recorded), failure, snapshot);
            }
        }
        let warnings =
            self.steps.warnings.drain(..).map(|warning| self.page.redact_message(warning)).collect();
        let caused = Box::pin(self.caused_from(first)).await.map(Box::new);
        CommandOutcome::Ok { snapshot: None, warnings, caused }
    }

    /// The error says whether the action reached the page, and so was recorded, before it failed.
    async fn perform(
        &mut self,
        AgentAction { step, sensitive, call }: &AgentAction,
        is_last: bool,
    ) -> Result<(), (bool, Failure)> {
        if let Some(value) = self.page.values.borrow().flows_value_in(step) {
            return Err((
                false,
                AttemptError::invalid(text!("flow-made-value", value = value)).into_failure(),
            ));
        }
        if let Some(expanded) = call {
            return Box::pin(self.call(step, *sensitive, expanded)).await.map_err(|failure| (false, failure));
        }
        // Only its field can make a typed credential a secret.
        let is_named = |target: &&Target| credential::is_named(&Text::from(*target).to_string());
        let needs_element = *sensitive
            || (matches!(step.action, Action::Fill { .. }) && step.action.targets().iter().any(is_named));
        let recording = Recording { is_last, needs_element, sensitive: *sensitive, ..Recording::default() };
        let opened = self.record(step, recording).await?;
        let (Some(except), Action::Select { option, .. }) = (opened, &step.action) else { return Ok(()) };
        let option =
            Query { selector: Selector::Text(option.source().to_owned()), has_text: None, within: None };
        let choice = Step { action: Action::Click { target: Target::Query(option) }, ..step.clone() };
        self.record(&choice, Recording { is_last, except, needs_element: true, ..Recording::default() })
            .await
            .map(drop)
            .map_err(|(was_recorded, mut failure)| {
                failure.message = text!("agent-list-opened", failure = failure.message);
                (was_recorded, failure)
            })
    }

    /// If the step only opened a select widget, this gives the matches for its option that were there before.
    async fn record(
        &mut self,
        step: &Step,
        recording: Recording,
    ) -> Result<Option<Vec<ElementId>>, (bool, Failure)> {
        let page = self.page;
        let index = Some(self.steps.next_index());
        let (mut trace, result) =
            self.executor.run_step(step, Mode::Record(Recording { index, ..recording })).await;
        self.requests.extend(trace.request.take());
        self.dialogs.append(&mut trace.notes.dialogs);
        self.steps.add_late_alerts(trace.notes.late_alerts);
        self.steps.warnings.extend(trace.interruptions.drain(..).map(|warning| warning.message));
        if let Some(reason) = trace.skip_reason.take() {
            let number = self.steps.next_index() + 1;
            self.steps.warnings.push(text!("agent-optional-skipped", step = number, reason = reason));
        }
        let opened = trace.notes.opened_widget.clone();
        let was_recorded = result.is_ok() || trace.input == InputState::Arrived;
        if was_recorded {
            let screenshot = trace.take_screenshot(page).keep(page, self.reporter).await;
            self.steps.record(
                self.executor,
                step,
                trace,
                screenshot,
                page.context().await.unwrap_or_default(),
            );
        } else if trace.began {
            self.executor.judge.close_step();
        }
        let reviews = self.executor.judge.take_reviews();
        reviews.iter().for_each(|review| self.steps.revise(review));
        result.map(|()| opened).map_err(|failure| (was_recorded, failure))
    }

    fn needs_attention(
        &self,
        completed: usize,
        failure: Failure,
        snapshot: Option<Snapshot>,
    ) -> CommandOutcome {
        CommandOutcome::NeedsAttention {
            completed: completed as u32,
            failure: self.page.redact_failure(failure),
            snapshot,
        }
    }
}
