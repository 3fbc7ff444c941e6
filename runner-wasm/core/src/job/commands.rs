//! Fetches an agent's commands from the server and sends the replies, for as long as its recording lasts.

use cuecast_protocol::runner::{MAX_WAIT_MS, NextCommand, NextCommandReply, NumberedCommand};
use cuecast_protocol::{Command, CommandOutcome, Failure, FailureKind, RecordingJob, text};

use super::{JobRun, LeaseClient};
use crate::host::{CallError, Host, race};
use crate::recording::Agent;
use crate::replay::{replay_call, replay_prelude};

impl<H: Host> JobRun<'_, H> {
    pub(super) async fn serve_commands(&self, job: &RecordingJob) -> Result<(), Failure> {
        let mut agent = Agent::new(self.executor, self.outbox, |executor, reporter, call, number| {
            Box::pin(replay_call(executor, reporter, call, number))
        });
        let mut after = 0;
        while let Some(NumberedCommand { sequence, command }) = next_command(self.client, after).await? {
            after = sequence;
            let is_opening = matches!(command, Command::Open);
            let outcome = match command {
                Command::Open => Box::pin(self.open(&mut agent, job)).await,
                Command::Act { actions } => agent.act(&actions).await,
                Command::Snapshot(request) => agent.look(&request).await,
                Command::Screenshot => agent.take_screenshot().await,
            };
            let ending = match &outcome {
                CommandOutcome::NeedsAttention { failure, .. } if is_opening => Some(failure.clone()),
                CommandOutcome::ReplayFailed { failure, .. } => Some(failure.clone()),
                _ => self.executor.page.activity().broken.clone(),
            };
            let (route, reply) = (format!("commands/{sequence}/reply"), agent.reply_with(outcome));
            self.outbox.emptied().await;
            self.client.send(&route, &reply).await.map_err(lost_contact)?;
            ending.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    async fn open(&self, agent: &mut Agent<'_, H>, job: &RecordingJob) -> CommandOutcome {
        match (self.prepare_login().await, &job.prelude) {
            (Ok(()), Some(prelude)) => {
                let replayed = replay_prelude(self.executor, self.outbox, job, prelude).await;
                agent.resume(job, prelude.step_count(), replayed).await
            }
            (login, _) => agent.open(job, login).await,
        }
    }
}

/// Each command is taken once: asking again after `after` can only give a later one. `None` ends the recording.
async fn next_command<H: Host>(
    client: &LeaseClient<'_, H>,
    after: u32,
) -> Result<Option<NumberedCommand>, Failure> {
    let poll = async {
        loop {
            let request = NextCommand { after, wait_ms: MAX_WAIT_MS };
            match client.post("commands/next", &request).await.map_err(lost_contact)? {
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

fn lost_contact(error: CallError) -> Failure {
    Failure::new(FailureKind::Stopped, text!("stopped-recording", cause = error))
}
