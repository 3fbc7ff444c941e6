//! What the runner is doing, as the side panel, the console and the toolbar icon show it.

use cuecast_core::RunnerState;
use cuecast_protocol::runner::{Standing, Takes};
use cuecast_protocol::{Text, text};
use serde::Serialize;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::api;

const GREEN: &str = "#1a7f37";
const RED: &str = "#cf222e";
const VIOLET: &str = "#5656d1";
const GREY: &str = "#59636e";
const AMBER: &str = "#9a6700";

#[derive(Clone, PartialEq, Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub state: RunnerState,
    pub standing: Option<Standing>,
    /// It goes on while the server is out of reach.
    pub is_recording_manually: bool,
    pub server: Option<String>,
    pub has_runner_token: bool,
    pub version: &'static str,
    /// For the console, which compares it with the server's minimum.
    pub protocol: u32,
}

pub fn show_badge(status: &Status) {
    let takes_none = status.standing.as_ref().is_some_and(|standing| standing.takes == Takes::None);
    let (badge, colour) = match status.state {
        _ if status.is_recording_manually => ("badge-recording", RED),
        RunnerState::Idle if takes_none => ("badge-off", GREY),
        RunnerState::Idle => ("badge-on", GREEN),
        RunnerState::Running { .. } => ("badge-running", VIOLET),
        RunnerState::Recording { .. } => ("badge-recording", RED),
        RunnerState::Connecting => ("badge-connecting", GREY),
        _ => ("badge-attention", AMBER),
    };
    let state = json!(status.state)["state"].as_str().map(|state| format!("panel-state-{state}"));
    let say = |text: Text| text.say(api::language());
    let calls = [
        ("action.setBadgeText", json!({ "text": say(text!(badge)) })),
        ("action.setBadgeBackgroundColor", json!({ "color": colour })),
        ("action.setBadgeTextColor", json!({ "color": "#ffffff" })),
        (
            "action.setTitle",
            json!({ "title": format!("CueCast: {}", say(text!(state.unwrap_or_default()))) }),
        ),
    ];
    for (method, details) in calls {
        let done = api::perform(method, &[details]);
        spawn_local(async { drop(done.await) });
    }
}
