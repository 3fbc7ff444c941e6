//! Tabs that a user is using. The debugger only listens there: dialogs, choosers and drags stay theirs.

use std::rc::Rc;

use cuecast_core::host::{BrowserEvent, BrowserResult, TabId};
use cuecast_core::without_credentials;
use futures::future::join_all;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::{Tabs, Use};
use crate::api::{self, from_js, property};
use crate::debugger::{debuggee, send};

impl Tabs {
    /// Attaches anew unless it is attached as a followed tab already.
    pub async fn follow(self: &Rc<Self>, tab: TabId) -> BrowserResult<()> {
        let is_attached =
            self.own.borrow().get(&tab).is_some_and(|own| {
                own.used_by == Use::User && own.attachment.peek().is_none_or(Result::is_ok)
            });
        if !is_attached {
            self.adopt_for(tab, Use::User);
        }
        self.attached(tab).await
    }

    pub async fn release_followed(&self) {
        let followed: Vec<_> =
            self.own.borrow_mut().extract_if(|_, own| own.used_by == Use::User).map(|(tab, _)| tab).collect();
        join_all(followed.into_iter().map(|tab| api::perform("debugger.detach", &[debuggee(tab, None)])))
            .await;
    }

    /// For the debugger's events that matter only in a followed tab.
    pub(super) fn on_followed_event(
        &self,
        tab: TabId,
        session: Option<&str>,
        method: &str,
        event: &JsValue,
    ) -> Option<()> {
        let text = |name| property(event, name).as_string();
        let own = self.own.borrow();
        let translator = &own.get(&tab)?.translator;
        match method {
            "Page.frameStartedNavigating" if text("frameId")? == translator.top_frame => {
                self.emit(tab, BrowserEvent::Departing { url: without_credentials(text("url")?) })
            }
            "Page.javascriptDialogClosed" if session.is_none() => {
                let accept = property(event, "result").is_truthy();
                self.emit(tab, BrowserEvent::DialogAnswered { accept, text: text("userInput")? })
            }
            "Page.fileChooserOpened" => {
                let (world, node) = (
                    translator.probe_world(session, &text("frameId")?)?,
                    from_js(property(event, "backendNodeId"))?,
                );
                let debuggee = debuggee(tab, session);
                spawn_local(async move { drop(follow_file_input(&debuggee, world, node).await) });
            }
            _ => {}
        }
        Some(())
    }
}

/// Only the debugger knows a chooser's input, which may not be in the document.
async fn follow_file_input(debuggee: &Value, world: i64, node: i64) -> BrowserResult<Value> {
    let input: Value =
        send(debuggee, "DOM.resolveNode", json!({ "backendNodeId": node, "executionContextId": world }))
            .await?;
    let call = json!({ "objectId": input["object"]["objectId"], "functionDeclaration": "function () { followFileInput(this) }" });
    send(debuggee, "Runtime.callFunctionOn", call).await
}
