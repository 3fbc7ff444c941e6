//! The ports that the side panel and the console's pages open to the worker.
//!
//! Each gets `{status}` on connecting and on every change, and a panel gets the recording controller's `{view}` too. A
//! panel sends `{id, request}`, and is answered with `{id, refusal}`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use cuecast_core::RunnerState;
use cuecast_core::host::{Signal, race};
use cuecast_core::manual::api::{Command, Phase, View};
use cuecast_protocol::runner::Takes;
use cuecast_protocol::{PROTOCOL_VERSION, text};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::Chrome;
use super::link::Refusal;
use crate::api::{self, from_js, property, to_js};
use crate::bridge::Sender;
use crate::status::{Status, show_badge};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Server(String),
    Takes(Takes),
    Stop,
    ConnectAgain,
    Manual(Command),
}

#[derive(Default)]
pub struct Panels {
    panels: RefCell<Vec<JsValue>>,
    consoles: RefCell<Vec<(Rc<Sender>, JsValue)>>,
    /// Absent until the controller has read what an earlier worker left.
    view: RefCell<Option<View>>,
    view_change: Signal,
    commands: RefCell<VecDeque<Command>>,
    command_arrival: Signal,
}

impl Panels {
    /// Gives the recording controller's view to every panel, now and when one opens.
    pub fn show(&self, view: &View) {
        self.view.replace(Some(view.clone()));
        self.panels.borrow_mut().retain(|port| send(port, &json!({ "view": view })));
        self.view_change.raise();
    }

    /// The next of the panels' commands for the recording controller.
    pub async fn next_command(&self) -> Command {
        loop {
            if let Some(command) = self.commands.borrow_mut().pop_front() {
                return command;
            }
            self.command_arrival.raised().await;
        }
    }

    pub fn is_recording(&self) -> bool {
        matches!(*self.view.borrow(), Some(View { phase: Phase::Preparing | Phase::Recording(_), .. }))
    }
}

/// False once the port has closed.
fn send(port: &JsValue, message: &Value) -> bool {
    api::invoke(port, "postMessage", &[to_js(message)]).is_ok()
}

impl Chrome {
    fn status(&self) -> Status {
        let state = match self.control.state() {
            RunnerState::Idle if self.panels.is_recording() => RunnerState::Recording { job: None },
            state => state,
        };
        Status {
            state,
            standing: self.control.standing(),
            is_recording_manually: self.panels.is_recording(),
            server: self.link.server(),
            has_runner_token: self.link.has_runner_token(),
            version: env!("CARGO_PKG_VERSION"),
            protocol: PROTOCOL_VERSION,
        }
    }

    pub async fn keep_showing_status(&self) {
        let mut shown = None;
        loop {
            let status = self.status();
            if shown.as_ref() != Some(&status) {
                let (message, console) = (json!({ "status": status }), self.link.console());
                self.panels.panels.borrow_mut().retain(|port| send(port, &message));
                let mut consoles = self.panels.consoles.borrow_mut();
                consoles
                    .retain(|(sender, port)| sender.is_page_of(console.as_deref()) && send(port, &message));
                show_badge(&status);
                shown = Some(status);
            }
            race(self.control.changed(), self.panels.view_change.raised()).await;
        }
    }

    /// Any content script can open a port, so what it may do depends only on where Chrome says that it came from.
    pub fn admit(self: &Rc<Self>, port: JsValue) {
        let own_origin = property(&js_sys::global(), "origin").as_string();
        match from_js::<Sender>(property(&port, "sender")) {
            Some(sender) if own_origin.as_ref() == Some(&sender.origin) => self.admit_panel(port),
            Some(sender) if sender.is_page_of(self.link.console().as_deref()) => {
                self.admit_console(sender, port)
            }
            _ => drop(api::invoke(&port, "disconnect", &[])),
        }
    }

    fn admit_panel(self: &Rc<Self>, port: JsValue) {
        let chrome = self.clone();
        let on_message = api::callback(move |[message, port, _]| {
            let chrome = chrome.clone();
            spawn_local(async move {
                let refusal = match from_js(property(&message, "request")) {
                    Some(request) => chrome.obey(request).await.err(),
                    None => Some(Refusal::Refused { message: text!("panel-request-unreadable") }),
                };
                send(&port, &json!({ "id": from_js::<u32>(property(&message, "id")), "refusal": refusal }));
            });
        });
        api::invoke(&port, "onMessage.addListener", &[on_message]).ok();
        send(&port, &json!({ "status": self.status(), "view": *self.panels.view.borrow() }));
        self.panels.panels.borrow_mut().push(port);
        let chrome = self.clone();
        spawn_local(async move { drop(chrome.update_standing(None).await) });
    }

    /// The page hears nothing until it has had its chance to pair, so it never shows a passing "signed out".
    fn admit_console(self: &Rc<Self>, sender: Sender, port: JsValue) {
        let (chrome, sender) = (self.clone(), Rc::new(sender));
        spawn_local(async move {
            let ask = async |held| {
                // The server may have been changed while this page waited for its turn.
                sender.is_page_of(chrome.link.console().as_deref()).then_some(())?;
                sender.ask_for_code(held).await
            };
            chrome.pair(ask).await;
            if sender.is_page_of(chrome.link.console().as_deref()) {
                let mut consoles = chrome.panels.consoles.borrow_mut();
                consoles.push((sender, port));
                consoles.retain(|(_, port)| send(port, &json!({ "status": chrome.status() })));
            }
        });
    }

    async fn obey(&self, request: Request) -> Result<(), Refusal> {
        match request {
            Request::Server(typed) => self.choose_server(&typed).await?,
            Request::Takes(takes) => self.update_standing(Some(takes)).await?,
            Request::Stop => self.control.browser_lock.stop_job(),
            Request::ConnectAgain => self.connect_again().await,
            Request::Manual(command) => {
                self.panels.commands.borrow_mut().push_back(command);
                self.panels.command_arrival.raise();
            }
        }
        Ok(())
    }
}
