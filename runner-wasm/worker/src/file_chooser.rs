//! Giving files to the input whose chooser the debugger held back.

use cuecast_core::host::{BrowserError, BrowserResult, FileChooser, OfferedFile};
use cuecast_protocol::text;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::api::property;
use crate::debugger::{debuggee, keep_async_stacks, send, send_all};

/// Runs in a world of its own, with the file input as `this`. The input may not be in the document, so the probe
/// cannot reach it, and only the debugger knows which it is.
const ATTACH_FILES: &str = include_str!("../../../extension/probe/files.js");

/// The ways in which a script opens a chooser.
const OPENERS: [&str; 3] = [
    "HTMLElement.prototype.click",
    "HTMLInputElement.prototype.showPicker",
    "EventTarget.prototype.dispatchEvent",
];

/// An open chooser keeps its input alive. One that is held back does not, so an input that the page made for it, and
/// kept no hold of, could be collected before it gets its files. The debugger does keep whatever a breakpoint's
/// condition throws. The page sees none of this, and is never paused.
///
/// A coverage run has the debugger on already and must go on holding scripts. It keeps these breakpoints to its end.
pub async fn keep_inputs(debuggee: Value, is_coverage_run: bool) -> BrowserResult<()> {
    if !is_coverage_run {
        let skip = ("Debugger.setSkipAllPauses", json!({ "skip": true }));
        send_all(&debuggee, vec![skip, ("Debugger.enable", json!({}))]).await?;
    }
    for opener in OPENERS {
        let function: Value =
            send(&debuggee, "Runtime.evaluate", json!({ "expression": opener, "silent": true })).await?;
        let condition = "if (this?.type === 'file') throw this; false";
        let breakpoint = json!({ "objectId": function["result"]["objectId"], "condition": condition });
        send::<Value>(&debuggee, "Debugger.setBreakpointOnFunctionCall", breakpoint).await?;
    }
    Ok(())
}

pub async fn stop_keeping_inputs(debuggee: Value) -> BrowserResult<()> {
    send_all(&debuggee, vec![("Debugger.disable", json!({})), keep_async_stacks()]).await
}

/// Whether an exception is one of [`keep_inputs`], and so no error of the page's.
pub fn is_kept_input(exception: &JsValue) -> bool {
    property(exception, "className") == "HTMLInputElement"
}

pub async fn answer(chooser: &FileChooser, files: &[OfferedFile<'_>]) -> BrowserResult<()> {
    let debuggee = debuggee(chooser.tab, chooser.session.as_deref());
    let world: Value =
        send(&debuggee, "Page.createIsolatedWorld", json!({ "frameId": chooser.frame })).await?;
    let node = json!({ "backendNodeId": chooser.node, "executionContextId": world["executionContextId"] });
    let input: Value = send(&debuggee, "DOM.resolveNode", node).await?;
    let call = json!({ "objectId": input["object"]["objectId"], "functionDeclaration": ATTACH_FILES, "arguments": [{ "value": files }] });
    let reply: Value = send(&debuggee, "Runtime.callFunctionOn", call).await?;
    reply
        .get("exceptionDetails")
        .map_or(Ok(()), |_| Err(BrowserError::Failed(text!("browser-files-unattached"))))
}
