//! Serves an agent's commands for as long as its recording lasts.

use cuecast_elements::snapshot::{self, FrameOutline};
use cuecast_elements::{Answer, Question, Survey};
use cuecast_protocol::runner::{MAX_WAIT_MS, NextCommand, NextCommandReply, NumberedCommand};
use cuecast_protocol::{
    Action, AgentAction, Command, CommandOutcome, CommandReply, Failure, FailureKind, LoginPreparation,
    Query, RecordingJob, Selector, Snapshot, Step, Target, credential,
};

use crate::executor::{ElementId, InputState, Mode, Recording, run_step, search};
use crate::host::{Host, Millis, race};
use crate::lease::LeaseClient;
use crate::page::{AttemptError, Session};
use crate::recording::RecordedSteps;
use crate::replay::{self, Start, prepare_login};

/// How long a snapshot waits for a page that is being replaced.
const SNAPSHOT_WAIT: Millis = 3_000;
const SNAPSHOT_PAUSE: Millis = 50;

struct Agent<'a, H> {
    session: &'a Session<'a, H>,
    recorder: RecordedSteps,
}

pub async fn serve_commands<H: Host>(
    session: &Session<'_, H>,
    client: &LeaseClient<'_, H>,
    job: RecordingJob,
    login: Option<&LoginPreparation>,
) -> Result<(), Failure> {
    let mut agent = Agent { session, recorder: RecordedSteps::default() };
    session.screenshots.reads_text.set(true);
    let mut after = 0;
    while let Some(NumberedCommand { sequence, command }) = next_command(client, after).await? {
        after = sequence;
        let is_opening = matches!(command, Command::Open);
        let outcome = match command {
            Command::Open => agent.open(&job, login).await,
            Command::Act { actions } => agent.act(&actions).await,
            Command::Snapshot { within, cursor } => agent.look(within.as_ref(), cursor.as_deref()).await,
        };
        let ending = match &outcome {
            CommandOutcome::NeedsAttention { failure, .. } if is_opening => Some(failure.clone()),
            _ => session.activity().broken.clone(),
        };
        let reply = agent.reply_with(outcome);
        session.outbox.emptied().await;
        client
            .send(&format!("commands/{sequence}/reply"), &reply)
            .await
            .map_err(|error| lost_contact(&error))?;
        ending.map_or(Ok(()), Err)?;
    }
    Ok(())
}

/// Each command is taken once: asking again after `after` can only give a later one. `None` ends the recording.
async fn next_command<H: Host>(
    client: &LeaseClient<'_, H>,
    after: u32,
) -> Result<Option<NumberedCommand>, Failure> {
    let poll = async {
        loop {
            let request = NextCommand { after, wait_ms: MAX_WAIT_MS };
            match client.post("commands/next", &request).await.map_err(|error| lost_contact(&error))? {
                NextCommandReply { stop: Some(_), .. } => return Ok(None),
                NextCommandReply { command: Some(command), .. } if command.sequence > after => {
                    return Ok(Some(command));
                }
                NextCommandReply { .. } => {}
            }
        }
    };
    race(poll, async { Err(client.permit.ended(client.host).await) }).await
}

fn lost_contact(error: &impl std::fmt::Display) -> Failure {
    Failure::new(FailureKind::Stopped, format!("The recording could not go on: {error}"))
}

impl<H: Host> Agent<'_, H> {
    fn reply_with(&mut self, outcome: CommandOutcome) -> CommandReply {
        self.recorder.conceal_secrets(self.session);
        let (first_step, steps) = self.recorder.take_unsent();
        CommandReply { outcome, first_step, steps, secrets: self.session.values.borrow().learnt_secrets() }
    }

    async fn open(&mut self, job: &RecordingJob, login: Option<&LoginPreparation>) -> CommandOutcome {
        let RecordingJob { base_url, start_url, incognito, variables, secrets, .. } = job;
        let start = Start { base_url, start_url, incognito: *incognito, variables, secrets, steps: &[] };
        let opened = async {
            prepare_login(self.session, login).await?;
            replay::open_for_recording(self.session, start).await
        };
        match opened.await {
            Ok(effects) => {
                self.recorder.opened(effects);
                self.look(None, None).await
            }
            Err(failure) => self.needs_attention(0, failure, None),
        }
    }

    async fn act(&mut self, actions: &[AgentAction]) -> CommandOutcome {
        for (index, action) in actions.iter().enumerate() {
            if let Err((was_recorded, mut failure)) = self.perform(action, index + 1 == actions.len()).await {
                if was_recorded {
                    failure.message +=
                        " The action itself was carried out and recorded, so do not repeat it.";
                }
                let snapshot = self.snapshot(None, None).await.ok();
                return self.needs_attention(index + usize::from(was_recorded), failure, snapshot);
            }
        }
        let warnings =
            self.recorder.warnings.drain(..).map(|warning| self.session.redact(&warning)).collect();
        CommandOutcome::Ok { snapshot: None, warnings }
    }

    /// The error says whether the action reached the page, and so was recorded, before it failed.
    async fn perform(
        &mut self,
        AgentAction { step, sensitive }: &AgentAction,
        is_last: bool,
    ) -> Result<(), (bool, Failure)> {
        let recording = Recording { is_last, sensitive: *sensitive, ..Recording::default() };
        let opened = self.record(step, recording).await?;
        let (Some(except), Action::Select { option, .. }) = (opened, &step.action) else { return Ok(()) };
        let option =
            Query { selector: Selector::Text(option.source().to_owned()), has_text: None, within: None };
        let choice = Step { action: Action::Click { target: Target::Query(option) }, ..step.clone() };
        self.record(&choice, Recording { is_last, except, ..Recording::default() }).await.map(drop).map_err(
            |(was_recorded, mut failure)| {
                failure.message +=
                    " The click that opened the list was recorded, so click an option to go on.";
                (was_recorded, failure)
            },
        )
    }

    /// If the step only opened a select widget, this gives the matches for its option that were there before.
    async fn record(
        &mut self,
        step: &Step,
        recording: Recording,
    ) -> Result<Option<Vec<ElementId>>, (bool, Failure)> {
        let session = self.session;
        let index = Some(self.recorder.next_index());
        let (mut trace, result) =
            run_step(session, step, Mode::Record(Recording { index, ..recording })).await;
        self.recorder.add_late_alerts(trace.notes.late_alerts);
        let opened = trace.notes.opened_widget.clone();
        let was_recorded = result.is_ok() || trace.input == InputState::Arrived;
        if was_recorded {
            let screenshot = trace.take_screenshot(session).keep(session).await;
            self.recorder.record(
                session,
                step,
                trace,
                screenshot,
                session.context().await.unwrap_or_default(),
            );
        } else if trace.began {
            session.close_step();
        }
        let reviews = session.judging.borrow_mut().take_reviews();
        reviews.iter().for_each(|review| self.recorder.revise(review));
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
            failure: self.session.redact_failure(failure),
            snapshot,
        }
    }

    async fn look(&self, within: Option<&Query>, cursor: Option<&str>) -> CommandOutcome {
        let deadline = self.session.host.now() + SNAPSHOT_WAIT;
        loop {
            match self.snapshot(within, cursor).await {
                Ok(snapshot) => return CommandOutcome::Ok { snapshot: Some(snapshot), warnings: Vec::new() },
                Err(AttemptError::Retry(_)) if self.session.host.now() < deadline => {
                    self.session.host.sleep(SNAPSHOT_PAUSE).await
                }
                Err(error) => return self.needs_attention(0, error.into_failure(), None),
            }
        }
    }

    async fn snapshot(&self, within: Option<&Query>, cursor: Option<&str>) -> Result<Snapshot, AttemptError> {
        let session = self.session;
        let mut frames = session.frame_tree().await?.frames;
        let mut root = None;
        if let Some(query) = within {
            let (frame, handle) = search(session, query).await?.only()?;
            frames.retain(|inner| {
                inner.embeddings().any(|embedding| embedding.parent.document == frame.document)
            });
            frames.insert(0, frame);
            root = Some(handle);
        }
        let mut outlines = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let outline =
                match session.ask(frame, Question::Survey(Survey::Outline { within: root.take() })).await? {
                    Answer::Outline(outline) => outline,
                    other => return Err(other.into()),
                };
            let embedding = frame.embedding.as_ref().filter(|_| index > 0);
            let parent =
                embedding.map(|embedding| (session.number_of(&embedding.parent.document), embedding.iframe));
            outlines.push(FrameOutline { number: session.number_of(&frame.document), parent, outline });
        }
        let page = snapshot::page(&outlines, cursor).map_err(AttemptError::invalid)?;
        let context = session.context().await?;
        // The title may be all that says that the page lists tokens.
        let titled = credential::mask(&format!("{}\n{}", context.title, page.outline));
        let shorten = |text: String, most: usize| text.chars().take(most).collect();
        Ok(Snapshot {
            url: shorten(context.url, 300),
            title: shorten(context.title, 100),
            outline: titled.split_once('\n').unwrap_or_default().1.to_owned(),
            next_cursor: page.next_cursor,
        })
    }
}
