//! Follows the pages' scripts through the debugger, for a coverage run.
//!
//! Each breakpoint has a condition that throws. Chrome tells only the debugger of that, and does not pause.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use crate::http;
use cuecast_core::host::{
    BrowserError, BrowserResult, Clock, HOLD_LIMIT, Process, Script, ScriptEvent, Scripts, Signal,
};
use cuecast_protocol::Text;
use cuecast_protocol::footprint::MAX_MAP_BYTES;
use cuecast_protocol::footprint::Position;
use futures::FutureExt;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use crate::api::property;
use crate::clock::SystemClock;
use crate::debugger::{debuggee, send, send_all};

const TAG_PREFIX: &str = "cuecast-hit-";

#[derive(Default)]
pub struct Follower {
    is_on: Cell<bool>,
    /// The processes that hold their scripts by now.
    ready: RefCell<HashSet<Process>>,
    events: RefCell<VecDeque<ScriptEvent>>,
    arrival: Signal,
    /// Each with the number of its hold.
    held: RefCell<HashMap<Process, u32>>,
    holds: Cell<u32>,
    /// The id of each breakpoint, by its tag.
    breakpoints: RefCell<HashMap<u32, String>>,
    hit_tags: RefCell<Vec<u32>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SetBreakpoint {
    breakpoint_id: String,
    actual_location: Location,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    line_number: u32,
    column_number: u32,
}

fn debuggee_of(process: &Process) -> Value {
    debuggee(process.tab, process.session.as_deref())
}

/// The process may have gone, and then there is nothing left to do.
fn send_and_forget(process: &Process, method: &str, parameters: Value) {
    spawn_local(send::<Value>(&debuggee_of(process), method, parameters).map(drop));
}

impl Follower {
    pub fn is_on(&self) -> bool {
        self.is_on.get()
    }

    /// Sends its commands at once, so that they come before a waiting frame is told to run.
    pub fn enable(self: &Rc<Self>, process: Process) -> impl Future<Output = BrowserResult<()>> + use<> {
        let commands = [
            ("Debugger.enable", json!({ "maxScriptsCacheSize": 0 })),
            // A `debugger` statement in evaluated text, which has no URL to set a breakpoint at, is passed over.
            ("Debugger.setBlackboxPatterns", json!({ "patterns": [], "skipAnonymous": true })),
            (
                "Debugger.setInstrumentationBreakpoint",
                json!({ "instrumentation": "beforeScriptWithSourceMapExecution" }),
            ),
        ];
        let sent = send_all(&debuggee_of(&process), commands.into_iter().filter(|_| self.is_on()).collect());
        let follower = self.clone();
        async move {
            sent.await?;
            follower.ready.borrow_mut().extend(follower.is_on().then_some(process));
            Ok(())
        }
    }

    /// Says whether the event was one of its own. `origin_of` knows the origin of a script context.
    pub fn take_event(
        self: &Rc<Self>,
        process: Process,
        method: &str,
        event: &JsValue,
        origin_of: impl FnOnce(i64) -> Option<String>,
    ) -> bool {
        match method {
            "Debugger.scriptParsed" if self.is_on() => {
                self.script(process, event, origin_of)
                    .into_iter()
                    .for_each(|it| self.push(ScriptEvent::Parsed(it)));
            }
            "Debugger.paused" if self.is_on() && property(event, "reason") == "instrumentation" => {
                self.hold(process)
            }
            "Debugger.paused" => send_and_forget(&process, "Debugger.resume", json!({})),
            "Runtime.exceptionThrown" => {
                let thrown = property(event, "exceptionDetails.exception.value").as_string();
                let tag = thrown.and_then(|text| text.strip_prefix(TAG_PREFIX)?.parse().ok());
                let Some(tag) = tag else { return false };
                if let Some(id) = self.breakpoints.borrow_mut().remove(&tag) {
                    send_and_forget(&process, "Debugger.removeBreakpoint", json!({ "breakpointId": id }));
                }
                self.hit_tags.borrow_mut().push(tag);
            }
            _ => return false,
        }
        true
    }

    fn script(
        &self,
        process: Process,
        event: &JsValue,
        origin_of: impl FnOnce(i64) -> Option<String>,
    ) -> Option<Script> {
        let text = |name| property(event, name).as_string();
        let number = |name| property(event, name).as_f64();
        let is_page_s = property(event, "executionContextAuxData.isDefault").is_truthy();
        Some(Script {
            url: text("url").filter(|url| is_page_s && !url.is_empty())?,
            id: text("scriptId")?,
            map_url: text("sourceMapURL").unwrap_or_default(),
            origin: origin_of(number("executionContextId")? as i64)?,
            hash: text("hash")?,
            start: (number("startLine")? as u32, number("startColumn")? as u32),
            is_late: !self.ready.borrow().contains(&process),
            process,
        })
    }

    fn hold(self: &Rc<Self>, process: Process) {
        let number = self.holds.get() + 1;
        self.holds.set(number);
        self.held.borrow_mut().insert(process.clone(), number);
        self.push(ScriptEvent::Held(process.clone()));
        let follower = self.clone();
        spawn_local(async move {
            SystemClock.sleep(HOLD_LIMIT).await;
            if follower.held.borrow().get(&process) == Some(&number) {
                follower.release(&process);
            }
        });
    }

    fn push(&self, event: ScriptEvent) {
        self.events.borrow_mut().push_back(event);
        self.arrival.raise();
    }
}

impl Scripts for Follower {
    fn release(&self, process: &Process) {
        if self.held.borrow_mut().remove(process).is_some() {
            send_and_forget(process, "Debugger.resume", json!({}));
        }
    }

    async fn fetch_map(&self, url: &str) -> Result<String, String> {
        http::download(url, MAX_MAP_BYTES).await.map_err(|why| format!("its map {why}"))
    }

    fn follow_scripts(&self, follows: bool) {
        self.is_on.set(follows);
        self.held.take().keys().for_each(|process| send_and_forget(process, "Debugger.resume", json!({})));
        self.ready.take().iter().for_each(|process| send_and_forget(process, "Debugger.disable", json!({})));
        self.events.take();
        self.breakpoints.take();
        self.hit_tags.take();
    }

    async fn next_script_event(&self) -> ScriptEvent {
        loop {
            let event = self.events.borrow_mut().pop_front();
            match event {
                Some(event) => return event,
                None => self.arrival.raised().await,
            }
        }
    }

    async fn script_text(&self, script: &Script) -> BrowserResult<String> {
        let asked = json!({ "scriptId": script.id });
        match send::<Value>(&debuggee_of(&script.process), "Debugger.getScriptSource", asked).await {
            Ok(mut reply) => {
                serde_json::from_value(reply["scriptSource"].take()).map_err(|_| BrowserError::Gone)
            }
            Err(BrowserError::Failed(Text::Plain(why))) if why.contains("No script for id") => {
                Err(BrowserError::Gone)
            }
            Err(error) => Err(error),
        }
    }

    async fn set_breakpoint(
        &self,
        script: &Script,
        at: Position,
        tag: Option<u32>,
    ) -> BrowserResult<Position> {
        let condition = tag.map_or("false".to_owned(), |tag| format!("throw '{TAG_PREFIX}{tag}'"));
        let location = json!({ "scriptId": script.id, "lineNumber": at.0, "columnNumber": at.1 });
        let asked = json!({ "location": location, "condition": condition });
        let set: SetBreakpoint = send(&debuggee_of(&script.process), "Debugger.setBreakpoint", asked).await?;
        self.breakpoints.borrow_mut().extend(tag.map(|tag| (tag, set.breakpoint_id)));
        Ok((set.actual_location.line_number, set.actual_location.column_number))
    }

    fn take_hits(&self) -> Vec<u32> {
        self.hit_tags.take()
    }
}
