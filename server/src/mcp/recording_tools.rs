//! The five recording tools.

use cuecast_protocol::{Command, CommandOutcome, SnapshotRequest};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::Effect::{Discards, DrivesTheApp, Reads};
use super::{Call, Deadline, Tool, views};
use crate::actions::{self, MAX_ACTIONS, WrittenAction, WrittenTarget};
use crate::cases::proposals::review_url;
use crate::error::checked_name;
use crate::ids::TaskId;
use crate::json::schema::Object;
use crate::recordings::{RecordingRequest, Saved, Saving};
use crate::text::text;
use crate::{Error, Result};

const MAX_SNAPSHOT_WAIT_SECONDS: u32 = 60;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            start_recording,
            DrivesTheApp,
            "Start recording a new test case: opens start_url in a runner's Chrome and returns a snapshot of the \
             page with element refs. With case_id and from_step, it replays that case up to the step, which really \
             happens, and records on from there. Continue with record_actions, and end with finish_recording or cancel_recording.",
        ),
        Tool::new(
            record_actions,
            DrivesTheApp,
            "Carry out actions in an open recording, in order, and record each as a step. They really happen. \
             `caused` says what changed on the page, with refs, so a snapshot is seldom needed. On \
             needs_attention the first `completed` actions are done and the recording stays open: send only the \
             rest, with a better target. End a case with an assertion. Values may use {{name}} from a capture, and \
             {{$unique}}, {{$digits}}, {{$uuid}}, {{$timestamp}} or {{$today+7}}; write {{{{ for a literal {{.",
        ),
        Tool::new(
            get_snapshot,
            Reads,
            "Read the page of an open recording as a compact outline, with a ref for each element. Records nothing.",
        ),
        Tool::new(
            finish_recording,
            Discards,
            "Save an open recording as a case and free its runner. The case is unverified until run_case passes. \
             A change to an existing case gives its revision, or a proposal_id and a review_url, as update_case does.",
        ),
        Tool::new(
            cancel_recording,
            Discards,
            "Throw an open recording away and free its runner. What its actions did in the app is not undone.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct OfRecording {
    /// From start_recording.
    recording_id: TaskId,
}

#[derive(Deserialize, JsonSchema)]
struct Actions {
    #[schemars(with = "Vec<WrittenAction>", length(min = 1, max = MAX_ACTIONS))]
    actions: Vec<Value>,
    /// Any unique text. Repeating the call with it returns the first call's result, and does nothing twice.
    idempotency_key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct SnapshotPart {
    /// Outline only this element. Give exactly one of ref, role, label, text, placeholder, test_id and css.
    within: Option<WrittenTarget>,
    /// The next_cursor of a snapshot that did not fit.
    cursor: Option<String>,
    /// Wait until this is visible, such as {"text": "Saved"}. It is written as `within` is.
    #[schemars(with = "Option<Object>")]
    wait_for: Option<WrittenTarget>,
    /// How long, up to 60, to wait for wait_for, for within, or for a page that is loading. With wait_for, the default
    /// is a step's wait.
    wait_seconds: Option<u32>,
}

async fn start_recording(
    Call { services, caller, .. }: Call,
    (request, deadline): (RecordingRequest, Deadline),
) -> Result<Value> {
    let timeout = deadline.timeout()?;
    let is_named = request.name.is_some() || request.start_url.is_some();
    let ticket = services.recordings.start_recording(&caller, request).await?;
    let outset = services.recordings.outset(&ticket.recording).await?;
    let answer = services.recordings.await_answer(&ticket, timeout).await?;
    let namesake = outset.namesake.as_ref();
    let warning = namesake.map(|id| text!("recording-namesake", name = &outset.name, id = id.as_str()));
    let warning =
        warning.or_else(|| (is_named && outset.resumed.is_some()).then(|| text!("recording-name-unused")));
    let reply = json!({
        "recording_id": ticket.recording,
        "existing_case_id": namesake,
        "warnings": warning.map(|warning| [warning.to_string()]),
    });
    Ok(views::noting_join(views::started(reply, &outset, answer.as_ref()), ticket.joined))
}

async fn record_actions(
    Call { services, caller, .. }: Call,
    (of, request, deadline): (OfRecording, Actions, Deadline),
) -> Result<Value> {
    let actions = actions::actions(&request.actions)?;
    let key = request.idempotency_key.map(|key| checked_name("idempotency_key", &key)).transpose()?;
    let (count, timeout) = (actions.len(), deadline.timeout()?);
    let ticket = services.recordings.record_actions(&caller, &of.recording_id, actions, key).await?;
    let reply = match services.recordings.await_answer(&ticket, timeout).await? {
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

async fn get_snapshot(
    Call { services, caller, .. }: Call,
    (of, part): (OfRecording, SnapshotPart),
) -> Result<Value> {
    let within = part.within.map(|target| target.into_valid_query("within")).transpose()?;
    let cursor = part.cursor.map(|cursor| checked_name("cursor", &cursor)).transpose()?;
    let wait_for = part.wait_for.map(|target| target.into_valid_query("wait_for")).transpose()?.map(Box::new);
    if part.wait_seconds.is_some_and(|seconds| seconds > MAX_SNAPSHOT_WAIT_SECONDS) {
        let problem = text!("must-be-between", least = 0, most = MAX_SNAPSHOT_WAIT_SECONDS);
        return Err(Error::invalid("wait_seconds", problem));
    }
    let wait_ms = part.wait_seconds.map(|seconds| seconds * 1000);
    let command = Command::Snapshot(SnapshotRequest { within, cursor, wait_for, wait_ms });
    Ok(match services.recordings.ask_runner(&caller, &of.recording_id, &command).await? {
        // The reason and an outline would not both fit, and the outline is not what was asked for.
        CommandOutcome::NeedsAttention { failure, .. } => views::needs_attention(&failure),
        outcome => json!({"status": "ok", "snapshot": views::snapshot_of(&outcome)}),
    })
}

async fn finish_recording(
    Call { services, caller, .. }: Call,
    (of, saving): (OfRecording, Saving),
) -> Result<Value> {
    let Saved { case_id, revision, proposal_id } =
        services.recordings.finish_recording(&caller, &of.recording_id, &saving).await?;
    let outputs = services.recordings.outputs_of(&caller, &case_id).await?;
    if let Some(id) = proposal_id {
        let next = match outputs {
            Some(_) => {
                "Replay it with run_case, this proposal_id and the case_id of a case that calls the flow."
            }
            None => "Replay it with run_case and this proposal_id.",
        };
        let next = format!("{next} Then give the user review_url.");
        return Ok(
            json!({"case_id": case_id, "proposal_id": id, "review_url": review_url(&caller, &id), "next": next}),
        );
    }
    if let Some(outputs) = outputs {
        let next = "A flow runs only inside a case. Record one with the action call, and run that.";
        return Ok(
            json!({"case_id": case_id, "flow_id": case_id, "revision": revision, "outputs": outputs, "next": next}),
        );
    }
    let warnings = services.recordings.warnings_on(&caller, &case_id).await?;
    Ok(json!({
        "case_id": case_id,
        "revision": revision,
        "verified": false,
        "warnings": (!warnings.is_empty()).then(|| Vec::from_iter(warnings.iter().map(ToString::to_string))),
        "next": "Call run_case: only a passing replay verifies a case.",
    }))
}

async fn cancel_recording(Call { services, caller, .. }: Call, (of,): (OfRecording,)) -> Result<Value> {
    services.recordings.cancel_recording(&caller, &of.recording_id).await?;
    let mut reply = json!(services.tasks.await_stop(&of.recording_id).await?);
    reply["recording_id"] = json!(of.recording_id);
    Ok(reply)
}
