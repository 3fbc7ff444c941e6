//! The five recording tools.

use cuecast_protocol::CommandOutcome;
use serde_json::{Value, json};

use super::{Call, views, wait_seconds};
use crate::fields::{Field, Fields};
use crate::ids::JobId;
use crate::recordings::{Answer, RecordingRequest};
use crate::{Error, Result, actions};

impl Call<'_> {
    pub(super) async fn start_recording(&self, mut arguments: Fields) -> Result<Value> {
        let request = RecordingRequest {
            project_id: arguments.optional("project_id", Field::id)?,
            name: arguments.required("name", Field::text)?,
            start_url: arguments.required("start_url", Field::text)?,
            group_id: arguments.optional("group_id", Field::id)?,
            environment: arguments.optional("environment", Field::text)?,
            runner_id: arguments.optional("runner_id", Field::id)?,
            incognito: arguments.optional("incognito", Field::flag)?.unwrap_or(false),
            timeout_seconds: arguments.optional("timeout_seconds", Field::number)?,
            idempotency_key: arguments.optional("idempotency_key", Field::id)?,
        };
        let patience = wait_seconds(&mut arguments)?;
        arguments.finish()?;

        let ticket = self.services.recordings.start_recording(self.caller, request).await?;
        let mut reply = match self.services.recordings.await_answer(&ticket, patience).await? {
            Some(Answer { outcome, .. }) => {
                json!({"status": "recording", "snapshot": views::snapshot_of(&outcome)})
            }
            None => {
                json!({"status": "opening", "next": "Call get_snapshot: it returns once the page is open."})
            }
        };
        reply["recording_id"] = json!(ticket.recording);
        Ok(views::noting_join(reply, ticket.joined))
    }

    pub(super) async fn record_actions(&self, mut arguments: Fields) -> Result<Value> {
        let id = arguments.required("recording_id", Field::id)?;
        let actions = arguments.required("actions", actions::actions)?;
        let key = arguments.optional("idempotency_key", Field::id)?;
        let patience = wait_seconds(&mut arguments)?;
        arguments.finish()?;

        let count = actions.len();
        let ticket = self.services.recordings.record_actions(self.caller, &id, actions, key).await?;
        let reply = match self.services.recordings.await_answer(&ticket, patience).await? {
            Some(answer) => views::acted(&answer, count),
            None => json!({
                "status": "running",
                "idempotency_key": ticket.idempotency_key,
                "next": "To collect the result, call record_actions again with the same actions and this \
                         idempotency_key. They will not be carried out twice.",
            }),
        };
        Ok(views::noting_join(reply, ticket.joined))
    }

    pub(super) async fn get_snapshot(&self, mut arguments: Fields) -> Result<Value> {
        let id = arguments.required("recording_id", Field::id)?;
        let within = arguments.optional("within", actions::query)?;
        let cursor = arguments.optional("cursor", Field::id)?;
        arguments.finish()?;

        let ticket = self.services.recordings.request_snapshot(self.caller, &id, within, cursor).await?;
        let answer = self.services.recordings.await_answer(&ticket, None).await?;
        let answer = answer
            .ok_or_else(|| Error::Conflict("The server is shutting down. Try again shortly.".into()))?;
        let snapshot = views::snapshot_of(&answer.outcome);
        Ok(match &answer.outcome {
            CommandOutcome::Ok { .. } => json!({"status": "ok", "snapshot": snapshot}),
            CommandOutcome::NeedsAttention { failure, .. } => {
                // The reason and an outline would not both fit, and the outline is not what was asked for.
                views::needs_attention(failure)
            }
        })
    }

    pub(super) async fn finish_recording(&self, mut arguments: Fields) -> Result<Value> {
        let id = arguments.required("recording_id", Field::id)?;
        let drop_steps = arguments.optional("drop_steps", |list| list.list(0, 1000, Field::number))?;
        let replace = arguments.optional("replace_case_id", Field::id)?;
        arguments.finish()?;
        let case_id = self
            .services
            .recordings
            .finish_recording(self.caller, &id, &drop_steps.unwrap_or_default(), replace.as_ref())
            .await?;
        Ok(
            json!({"case_id": case_id, "verified": false, "next": "Call run_case: only a passing replay verifies a case."}),
        )
    }

    pub(super) async fn cancel_recording(&self, mut arguments: Fields) -> Result<Value> {
        let id: JobId = arguments.required("recording_id", Field::id)?;
        arguments.finish()?;
        self.services.recordings.cancel_recording(self.caller, &id).await?;
        let mut reply = json!(self.services.queue.await_stop(&id).await?);
        reply["recording_id"] = json!(id);
        Ok(reply)
    }
}
