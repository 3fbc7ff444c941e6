//! Follows the pages' scripts through the debugger, for a coverage run.
//!
//! Each breakpoint has a condition that throws. Chrome tells only the debugger of that, and does not pause.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use cuecast_core::host::{
    BrowserError, BrowserResult, Clock, HOLD_LIMIT, Hit, Process, Script, ScriptEvent, Scripts, Signal, Tag,
};
use cuecast_protocol::Text;
use cuecast_protocol::footprint::MAX_MAP_BYTES;
use cuecast_protocol::footprint::Position;
use futures::FutureExt;
use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use crate::api::property;
use crate::clock::SystemClock;
use crate::debugger::{debuggee, keep_async_stacks, send, send_all};
use crate::{busy, http};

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
    /// Each with its id, by its tag.
    breakpoints: RefCell<HashMap<u32, (String, Breakpoint)>>,
    /// Those that were hit, and are to be set again before the next input.
    spent: RefCell<Vec<Breakpoint>>,
    input: Cell<u32>,
    hits: RefCell<BTreeSet<Hit>>,
    /// The latest at each URL: all while scripts are followed, and otherwise those that are sought.
    parsed: RefCell<HashMap<String, Script>>,
    sought: RefCell<Vec<String>>,
}

struct Breakpoint {
    process: Process,
    script_id: String,
    at: Position,
    tag: Option<Tag>,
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
            "Debugger.scriptParsed" => {
                let is_sought = || self.sought.borrow().iter().any(|url| property(event, "url") == *url);
                if (self.is_on() || is_sought())
                    && let Some(script) = self.script(process, event, origin_of)
                {
                    self.parsed.borrow_mut().insert(script.url.clone(), script.clone());
                    if self.is_on() {
                        self.push(ScriptEvent::Parsed(script));
                    }
                }
            }
            "Runtime.executionContextsCleared" => {
                // Another process may give the same ids to other scripts.
                self.spent.borrow_mut().retain(|breakpoint| breakpoint.process != process);
                return false;
            }
            "Debugger.paused" if self.is_on() && property(event, "reason") == "instrumentation" => {
                self.hold(process)
            }
            "Debugger.paused" => send_and_forget(&process, "Debugger.resume", json!({})),
            "Runtime.exceptionThrown" => {
                let thrown = property(event, "exceptionDetails.exception.value").as_string();
                let tag = thrown.and_then(|text| text.strip_prefix(TAG_PREFIX)?.parse().ok());
                let Some(tag) = tag else { return false };
                self.note_hit(tag);
            }
            _ => return false,
        }
        true
    }

    fn note_hit(&self, tag: u32) {
        self.hits.borrow_mut().insert(Hit { tag, input: self.input.get() });
        let Some(breakpoint) = self.remove(tag) else { return };
        self.note_busy();
        if breakpoint.tag.is_some_and(|tag| tag.is_renewed) {
            self.spent.borrow_mut().push(breakpoint);
        }
    }

    fn remove(&self, tag: u32) -> Option<Breakpoint> {
        let (id, breakpoint) = self.breakpoints.borrow_mut().remove(&tag)?;
        send_and_forget(&breakpoint.process, "Debugger.removeBreakpoint", json!({ "breakpointId": id }));
        Some(breakpoint)
    }

    /// Setting a breakpoint and reporting its hit take the page's own thread, and a hold stops it.
    fn note_busy(&self) {
        busy::note_until(SystemClock.now() + if self.held.borrow().is_empty() { 0 } else { HOLD_LIMIT });
    }

    async fn set(&self, breakpoint: Breakpoint) -> BrowserResult<Position> {
        let Breakpoint { process, script_id, at, tag } = &breakpoint;
        let tag = tag.map(|tag| tag.number);
        let condition = tag.map_or("false".to_owned(), |tag| format!("throw '{TAG_PREFIX}{tag}'"));
        let location = json!({ "scriptId": script_id, "lineNumber": at.0, "columnNumber": at.1 });
        let asked = json!({ "location": location, "condition": condition });
        let set: SetBreakpoint = send(&debuggee_of(process), "Debugger.setBreakpoint", asked).await?;
        self.note_busy();
        self.breakpoints.borrow_mut().extend(tag.map(|tag| (tag, (set.breakpoint_id, breakpoint))));
        Ok((set.actual_location.line_number, set.actual_location.column_number))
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
        self.note_busy();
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
        let was_held = self.held.borrow_mut().remove(process).is_some();
        if was_held {
            self.note_busy();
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
        self.spent.take();
        self.hits.take();
        self.parsed.take();
        busy::note_until(0);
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

    async fn find_scripts(&self, process: &Process, urls: Vec<String>) -> Vec<Script> {
        if !self.is_on() {
            self.parsed.take();
            self.sought.replace(urls.clone());
            // The debugger lists every script as it is enabled. Left on, it would slow the next case down.
            let enable = ("Debugger.enable", json!({ "maxScriptsCacheSize": 0 }));
            let commands = vec![enable, ("Debugger.disable", json!({})), keep_async_stacks()];
            send_all(&debuggee_of(process), commands).await.ok();
            self.sought.take();
        }
        urls.iter().filter_map(|url| self.parsed.borrow().get(url).cloned()).collect()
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
        tag: Option<Tag>,
    ) -> BrowserResult<Position> {
        self.set(Breakpoint { process: script.process.clone(), script_id: script.id.clone(), at, tag }).await
    }

    fn remove_breakpoint(&self, tag: u32) {
        self.remove(tag);
    }

    async fn renew_breakpoints(&self, input: u32) {
        // One whose script has gone cannot be set, and is not missed.
        join_all(self.spent.take().into_iter().map(|breakpoint| self.set(breakpoint))).await;
        self.input.set(input);
    }

    fn take_hits(&self) -> Vec<Hit> {
        self.hits.take().into_iter().collect()
    }
}
