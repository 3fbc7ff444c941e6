//! What the debugger of each of a tab's frames and workers is told.

use cuecast_core::host::{BrowserEvent, RequestKind};
use serde_json::json;

use super::Use;
use crate::debugger::{Command, keep_async_stacks};

/// For a tab, or a frame with a process of its own.
pub(super) fn frame_commands(used_by: Use) -> Vec<Command> {
    let mut commands = vec![
        ("Page.enable", json!({ "enableFileChooserOpenedEvent": used_by == Use::User })),
        ("Page.setInterceptFileChooserDialog", json!({ "enabled": used_by == Use::Job })),
    ];
    commands.extend(script_commands());
    commands
}

/// For whatever runs the page's scripts, a worker included.
pub(super) fn script_commands() -> Vec<Command> {
    // The browser keeps a durable reply even if the page never reads it, or leaves at once.
    let network = json!({
        "maxPostDataSize": 64 << 10,
        "enableDurableMessages": true,
        "maxTotalBufferSize": 16 << 20,
        "maxResourceBufferSize": 1 << 20,
    });
    vec![
        ("Runtime.enable", json!({})),
        // Only the links between async stacks are needed, and capturing their frames is slow.
        ("Runtime.setMaxCallStackSizeToCapture", json!({ "size": 1 })),
        keep_async_stacks(),
        ("Network.enable", network),
        // Chrome holds every child that starts, also one that a filter keeps us from attaching to and letting go.
        (
            "Target.setAutoAttach",
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
        ),
    ]
}

/// A command that is sent during a navigation reaches the next document before its scripts run. One that misses that
/// moment is made up for when the document is there.
pub(super) fn is_changing_documents(event: &BrowserEvent) -> bool {
    match event {
        BrowserEvent::RequestStarted { request, .. } => request.kind == RequestKind::Document,
        event => *event == BrowserEvent::DocumentReplaced,
    }
}

/// Scripts, styles and images change no data, so they are never held.
pub(super) fn hold_requests(is_on: bool) -> Command {
    let patterns = ["Document", "XHR", "Fetch", "Ping"].map(|kind| json!({ "resourceType": kind }));
    if is_on { ("Fetch.enable", json!({ "patterns": patterns })) } else { ("Fetch.disable", json!({})) }
}
