//! Code coverage: pauses each script until its breakpoints are set, and notes which of them are hit.

mod footprint;
mod hits;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use cuecast_protocol::footprint::{
    BreakpointPlan, CodeUse, MAX_MAP_BYTES, MAX_SCRIPT_BYTES, MappedScript, Mark, Position, TextFilter,
};
use cuecast_protocol::{Text, without_query};
use futures::future::join_all;
use futures::{StreamExt, stream};

pub use self::footprint::footprint;
use self::hits::HitLog;
use crate::host::{
    BrowserError, HOLD_LIMIT, Host, Millis, Process, Script, ScriptEvent, Scripts, Signal, Tag, within,
};
use crate::page::Page;
use crate::source_maps::{SourceMapLocation, debugger_statements, in_page, locate_source_map};

const ARMING_LIMIT: Millis = HOLD_LIMIT - 2_000;
const FLUSH_LIMIT: Millis = 2_000;
/// Where Next.js and Astro serve their scripts.
const SERVER_RENDERING_PATHS: [&str; 3] = ["/_next/", "/_astro/", "/node_modules/astro/"];

/// What is learnt from a script's text, which is the same at every load.
struct ScriptAnalysis {
    debugger_statements: Vec<Position>,
    /// The error is why its map cannot be used.
    plan: Option<Result<Rc<BreakpointPlan>, String>>,
}

/// Works out where a script's breakpoints go, which the server does.
pub trait Planner {
    async fn plan(&self, script: &MappedScript) -> Result<BreakpointPlan, String>;
}

pub struct Coverage<'a, H> {
    page: &'a Page<'a, H>,
    hits: RefCell<HitLog>,
    /// By a script's hash and URL.
    analyses: RefCell<HashMap<(String, String), Rc<ScriptAnalysis>>>,
    /// One for each script that is getting its breakpoints.
    arming: RefCell<Vec<Process>>,
    armed: Signal,
}

/// However the job ends, no page stays held.
struct Following<'a, H: Host>(&'a H);

impl<H: Host> Drop for Following<'_, H> {
    fn drop(&mut self) {
        self.0.scripts().follow_scripts(false);
    }
}

impl<'a, H: Host> Coverage<'a, H> {
    pub fn new(page: &'a Page<'a, H>) -> Self {
        page.pauses.has_breakpoints.set(true);
        let (hits, analyses, arming, armed) = Default::default();
        Self { page, hits, analyses, arming, armed }
    }

    fn scripts(&self) -> &impl Scripts {
        self.page.host.scripts()
    }

    pub fn begin_case(&self) {
        self.hits.borrow_mut().begin_case();
        self.page.shown.replace(Some(TextFilter::default()));
    }

    async fn until_armed(&self, is_awaited: impl Fn(&Process) -> bool) {
        while self.arming.borrow().iter().any(&is_awaited) {
            self.armed.raised().await;
        }
    }

    /// Starts following scripts at once, and does so until the result is dropped.
    pub fn follow_scripts(&self, planner: &impl Planner) -> impl Future<Output = ()> {
        self.scripts().follow_scripts(true);
        let following = Following(self.page.host);
        let events = stream::unfold(following, |following| async move {
            Some((following.0.scripts().next_script_event().await, following))
        });
        events.for_each_concurrent(None, move |event| {
            // Noted before the next event, which may be this script's hold.
            if let ScriptEvent::Parsed(script) = &event {
                self.arming.borrow_mut().push(script.process.clone());
            }
            async move {
                match event {
                    ScriptEvent::Parsed(script) => self.take_in(planner, script).await,
                    ScriptEvent::Held(process) => self.hold(process).await,
                }
            }
        })
    }

    /// Waits for all of the process's scripts, since modules that import each other run each other's functions.
    async fn hold(&self, process: Process) {
        let _pause = self.page.pauses.begin(self.page.host);
        self.until_armed(|arming| *arming == process).await;
        self.scripts().release(&process);
    }

    async fn take_in(&self, planner: &impl Planner, script: Script) {
        if within(self.page.host, ARMING_LIMIT, self.arm(planner, &script)).await.is_none() {
            self.note_unreadable(&script, "it took too long to set up");
        }
        let mut arming = self.arming.borrow_mut();
        if let Some(index) = arming.iter().position(|process| *process == script.process) {
            arming.swap_remove(index);
        }
        self.armed.raise();
    }

    async fn arm(&self, planner: &impl Planner, script: &Script) {
        // The response that shows a page to be the runner's own console may still be in the inbox.
        drop(self.page.activity());
        if SERVER_RENDERING_PATHS.iter().any(|it| script.url.contains(it)) {
            self.hits.borrow_mut().note_server_rendering();
        }
        let location = locate_source_map(script, |url| self.page.is_allowed(url));
        if matches!(location, SourceMapLocation::Missing | SourceMapLocation::ScriptNotAllowed) {
            self.hits.borrow_mut().note_mapless(without_query(&script.url));
        }
        if matches!(location, SourceMapLocation::FrameNotAllowed | SourceMapLocation::ScriptNotAllowed) {
            return;
        }
        let analysis = match self.analysis(planner, script, location).await {
            Ok(analysis) => analysis,
            Err(BrowserError::Gone) => return,
            Err(error) => return self.note_unreadable(script, &Text::from(error).to_string()),
        };
        let mute = |&at: &Position| self.scripts().set_breakpoint(script, in_page(script, at), None);
        join_all(analysis.debugger_statements.iter().map(mute)).await;
        match &analysis.plan {
            Some(Ok(plan)) => self.set_breakpoints(script, plan).await,
            Some(Err(why)) => self.note_unreadable(script, why),
            None => {}
        }
    }

    async fn set_breakpoints(&self, script: &Script, plan: &Rc<BreakpointPlan>) {
        let wanted = self.hits.borrow_mut().load(plan, self.scripts().take_hits());
        let set = async |(index, tag): (usize, u32)| {
            let breakpoint = &plan.breakpoints[index];
            let is_renewed = breakpoint.marks.iter().any(|(_, mark)| matches!(mark, Mark::Line(_)));
            let (at, tagged) = (in_page(script, breakpoint.at), Tag { number: tag, is_renewed });
            let landed = self.scripts().set_breakpoint(script, at, Some(tagged)).await;
            let is_sound = landed.is_ok_and(|at| at <= in_page(script, breakpoint.until));
            // It may be on a function's return, and Chrome can crash if one is removed from there as it is hit.
            if !is_sound {
                self.scripts().remove_breakpoint(tag);
            }
            self.hits.borrow_mut().note_set(tag, is_sound, script.is_late);
        };
        join_all(wanted.into_iter().map(set)).await;
    }

    async fn analysis(
        &self,
        planner: &impl Planner,
        script: &Script,
        location: SourceMapLocation,
    ) -> Result<Rc<ScriptAnalysis>, BrowserError> {
        let key = (script.hash.clone(), script.url.clone());
        if let Some(analysis) = self.analyses.borrow().get(&key) {
            return Ok(analysis.clone());
        }
        let text = self.scripts().script_text(script).await?;
        let debugger_statements = debugger_statements(&text);
        let plan = match location {
            SourceMapLocation::Inline => {
                Some(plan(planner, &script.url, text, Ok(script.map_url.clone())).await)
            }
            SourceMapLocation::Linked(url) => {
                Some(plan(planner, &url, text, self.scripts().fetch_map(&url).await).await)
            }
            SourceMapLocation::MapNotAllowed => Some(Err("its map is not on an allowed origin".to_owned())),
            _ => None,
        };
        let analysis = Rc::new(ScriptAnalysis { debugger_statements, plan });
        self.analyses.borrow_mut().insert(key, analysis.clone());
        Ok(analysis)
    }

    fn note_unreadable(&self, script: &Script, why: &str) {
        self.hits.borrow_mut().note_unreadable(without_query(&script.url), why);
    }

    /// What the case has run, with its texts still to be redacted. A stopped job must not `wait`
    /// for the last hits. `failed_input` is the number of the last input before the case's failure.
    pub async fn end_case(&self, wait: bool, failed_input: Option<u32>) -> CodeUse {
        if wait {
            let tabs: Vec<_> = self.page.activity().tabs().collect();
            let flushed = join_all(tabs.into_iter().map(|tab| self.page.host.flush_events(tab)));
            within(self.page.host, FLUSH_LIMIT, flushed).await;
            within(self.page.host, ARMING_LIMIT, self.until_armed(|_| true)).await;
            self.page.note_shown_text().await;
        }
        let code = self.hits.borrow_mut().close_case(self.scripts().take_hits(), failed_input);
        CodeUse { shown: self.page.shown.take(), ..code }
    }
}

async fn plan(
    planner: &impl Planner,
    base_url: &str,
    script: String,
    map: Result<String, String>,
) -> Result<Rc<BreakpointPlan>, String> {
    let map = map?;
    if script.len() > MAX_SCRIPT_BYTES || map.len() > MAX_MAP_BYTES {
        return Err("it or its map is too large".into());
    }
    let mapped = MappedScript { base_url: base_url.to_owned(), script, map };
    planner.plan(&mapped).await.map(Rc::new)
}
