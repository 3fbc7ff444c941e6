//! The toolbar icon's badge and tooltip, which say what the side panel says.

use cuecast_core::Activity;
use cuecast_protocol::runner::Takes;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::api;
use crate::panel::Status;

const GREEN: &str = "#1a7f37";
const RED: &str = "#cf222e";
const VIOLET: &str = "#5656d1";
const GREY: &str = "#59636e";
const AMBER: &str = "#9a6700";

pub fn show(status: &Status) {
    let takes_none = status.standing.as_ref().is_some_and(|standing| standing.takes == Takes::None);
    let (badge, colour) = match status.activity {
        _ if status.is_recording_manually => ("badge_recording", RED),
        Activity::Idle if takes_none => ("badge_off", GREY),
        Activity::Idle => ("badge_on", GREEN),
        Activity::Running { .. } => ("badge_running", VIOLET),
        Activity::Recording { .. } => ("badge_recording", RED),
        Activity::Connecting => ("badge_connecting", GREY),
        _ => ("badge_attention", AMBER),
    };
    let state = json!(status.activity)["state"].as_str().map(|state| format!("state_{state}"));
    let calls = [
        ("action.setBadgeText", json!({ "text": message(badge) })),
        ("action.setBadgeBackgroundColor", json!({ "color": colour })),
        ("action.setBadgeTextColor", json!({ "color": "#ffffff" })),
        ("action.setTitle", json!({ "title": format!("CueCast: {}", message(&state.unwrap_or_default())) })),
    ];
    for (method, details) in calls {
        let done = api::perform(method, &[details]);
        spawn_local(async { drop(done.await) });
    }
}

fn message(key: &str) -> String {
    let text = api::invoke(&api::chrome(), "i18n.getMessage", &[key.into()]);
    text.ok().and_then(|text| text.as_string()).unwrap_or_default()
}
