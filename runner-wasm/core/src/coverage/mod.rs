//! A coverage run: holds each script until it has its breakpoints, and notes which of them spring.

mod footprint;
mod hits;
mod scripts;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use cuecast_protocol::footprint::{CodeUse, MAX_MAP_BYTES, MAX_SCRIPT_BYTES, Position, Survey, TrapPlan};
use futures::future::join_all;
use futures::{StreamExt, stream};

use self::hits::HitLog;
use self::scripts::{SourceMapLocation, debugger_statements, in_page, locate_source_map, without_query};
use crate::host::{BrowserError, HOLD_LIMIT, Host, Millis, Process, Script, ScriptEvent, Signal, within};
use crate::lease::LeaseClient;
use crate::page::Session;

const ARMING_LIMIT: Millis = HOLD_LIMIT - 2_000;
const FLUSH_LIMIT: Millis = 2_000;

/// What is learnt from a script's text, which is the same at every load.
struct ScriptAnalysis {
    debugger_statements: Vec<Position>,
    /// The error is why its map cannot be used.
    plan: Option<Result<Rc<TrapPlan>, String>>,
}

#[derive(Default)]
pub struct Coverage {
    is_on: Cell<bool>,
    hits: RefCell<HitLog>,
    /// By a script's hash and URL.
    analyses: RefCell<HashMap<(String, String), Rc<ScriptAnalysis>>>,
    /// One for each script that is getting its breakpoints.
    arming: RefCell<Vec<Process>>,
    armed: Signal,
    holds: Cell<u32>,
    /// The time for which pages have been held, up to a moment.
    held: Cell<(Millis, Millis)>,
}

/// However the job ends, no page stays held.
struct Following<'a, H: Host>(&'a H);

impl<H: Host> Drop for Following<'_, H> {
    fn drop(&mut self) {
        self.0.follow_scripts(false);
    }
}

impl Coverage {
    /// A step does not count this against its wait.
    pub fn time_held(&self, now: Millis) -> Millis {
        let (total, since) = self.held.get();
        total + if self.holds.get() > 0 { now.saturating_sub(since) } else { 0 }
    }

    fn count_holds(&self, now: Millis, change: i32) {
        self.held.set((self.time_held(now), now));
        self.holds.set(self.holds.get().saturating_add_signed(change));
    }

    pub fn begin_case(&self) {
        self.hits.borrow_mut().begin_case();
    }

    async fn until_armed(&self, is_awaited: impl Fn(&Process) -> bool) {
        while self.arming.borrow().iter().any(&is_awaited) {
            self.armed.raised().await;
        }
    }
}

impl<H: Host> Session<'_, H> {
    /// Starts following scripts at once, and does so until the result is dropped.
    pub fn follow_scripts(&self, client: &LeaseClient<'_, H>) -> impl Future<Output = ()> {
        self.coverage.is_on.set(true);
        self.host.follow_scripts(true);
        let following = Following(self.host);
        let events = stream::unfold(following, |following| async move {
            Some((following.0.next_script_event().await, following))
        });
        events.for_each_concurrent(None, move |event| {
            // Noted before the next event, which may be this script's hold.
            if let ScriptEvent::Parsed(script) = &event {
                self.coverage.arming.borrow_mut().push(script.process.clone());
            }
            async move {
                match event {
                    ScriptEvent::Parsed(script) => self.take_in(client, script).await,
                    ScriptEvent::Held(process) => self.hold(process).await,
                }
            }
        })
    }

    /// Modules that import each other run each other's functions, so it waits for all of the process's scripts.
    async fn hold(&self, process: Process) {
        self.coverage.count_holds(self.host.now(), 1);
        self.coverage.until_armed(|arming| *arming == process).await;
        self.host.release(&process);
        self.coverage.count_holds(self.host.now(), -1);
    }

    async fn take_in(&self, client: &LeaseClient<'_, H>, script: Script) {
        if within(self.host, ARMING_LIMIT, self.arm(client, &script)).await.is_none() {
            self.note_unreadable(&script, "it took too long to set up");
        }
        let mut arming = self.coverage.arming.borrow_mut();
        if let Some(index) = arming.iter().position(|process| *process == script.process) {
            arming.swap_remove(index);
        }
        self.coverage.armed.raise();
    }

    async fn arm(&self, client: &LeaseClient<'_, H>, script: &Script) {
        // The response that shows a page to be the runner's own console may still be in the inbox.
        drop(self.activity());
        let location = locate_source_map(script, |url| self.policy.borrow().admit(url).is_ok());
        if matches!(location, SourceMapLocation::Missing | SourceMapLocation::ScriptNotAllowed) {
            self.coverage.hits.borrow_mut().note_mapless(without_query(&script.url));
        }
        if matches!(location, SourceMapLocation::FrameNotAllowed | SourceMapLocation::ScriptNotAllowed) {
            return;
        }
        let analysis = match self.analysis(client, script, location).await {
            Ok(analysis) => analysis,
            Err(BrowserError::Gone) => return,
            Err(error) => return self.note_unreadable(script, &error.to_string()),
        };
        let mute = |&at: &Position| self.host.set_trap(script, in_page(script, at), None);
        join_all(analysis.debugger_statements.iter().map(mute)).await;
        match &analysis.plan {
            Some(Ok(plan)) => self.set_breakpoints(script, plan).await,
            Some(Err(why)) => self.note_unreadable(script, why),
            None => {}
        }
    }

    async fn set_breakpoints(&self, script: &Script, plan: &Rc<TrapPlan>) {
        let wanted = self.coverage.hits.borrow_mut().load(plan, self.host.take_signals());
        let set = async |(index, signal): (usize, u32)| {
            let trap = &plan.traps[index];
            let landed = self.host.set_trap(script, in_page(script, trap.at), Some(signal)).await;
            let is_sound = landed.is_ok_and(|at| at <= in_page(script, trap.until));
            self.coverage.hits.borrow_mut().note_set(signal, is_sound, script.is_late);
        };
        join_all(wanted.into_iter().map(set)).await;
    }

    async fn analysis(
        &self,
        client: &LeaseClient<'_, H>,
        script: &Script,
        location: SourceMapLocation,
    ) -> Result<Rc<ScriptAnalysis>, BrowserError> {
        let key = (script.hash.clone(), script.url.clone());
        if let Some(analysis) = self.coverage.analyses.borrow().get(&key) {
            return Ok(analysis.clone());
        }
        let text = self.host.script_text(script).await?;
        let debugger_statements = debugger_statements(&text);
        let plan = match location {
            SourceMapLocation::Inline => {
                Some(survey(client, &script.url, text, Ok(script.map_url.clone())).await)
            }
            SourceMapLocation::Linked(url) => {
                Some(survey(client, &url, text, self.host.fetch_map(&url).await).await)
            }
            SourceMapLocation::MapNotAllowed => Some(Err("its map is not on an allowed origin".to_owned())),
            _ => None,
        };
        let analysis = Rc::new(ScriptAnalysis { debugger_statements, plan });
        self.coverage.analyses.borrow_mut().insert(key, analysis.clone());
        Ok(analysis)
    }

    fn note_unreadable(&self, script: &Script, why: &str) {
        self.coverage.hits.borrow_mut().note_unreadable(without_query(&script.url), why);
    }

    /// What the case has run, with its texts still to be redacted. `None` unless this is a coverage run.
    pub async fn code_use(&self) -> Option<CodeUse> {
        self.coverage.is_on.get().then_some(())?;
        if self.permit.check(self.host.now()).is_ok() {
            let tabs: Vec<_> = self.activity().tabs().collect();
            let flushed = join_all(tabs.into_iter().map(|tab| self.host.flush_events(tab)));
            within(self.host, FLUSH_LIMIT, flushed).await;
            within(self.host, ARMING_LIMIT, self.coverage.until_armed(|_| true)).await;
        }
        Some(self.coverage.hits.borrow_mut().close_case(self.host.take_signals()))
    }
}

async fn survey<H: Host>(
    client: &LeaseClient<'_, H>,
    base_url: &str,
    script: String,
    map: Result<String, String>,
) -> Result<Rc<TrapPlan>, String> {
    let map = map?;
    if script.len() > MAX_SCRIPT_BYTES || map.len() > MAX_MAP_BYTES {
        return Err("it or its map is too large".into());
    }
    let survey = Survey { base_url: base_url.to_owned(), script, map };
    client.post("survey", &survey).await.map(Rc::new).map_err(|error| error.to_string())
}
