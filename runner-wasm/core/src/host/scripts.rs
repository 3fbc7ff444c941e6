//! The pages' scripts, as a coverage run follows them.

use cuecast_protocol::footprint::Position;

use super::{BrowserResult, Millis, TabId};

/// The browser resumes a paused script after this long, even if the core never releases it.
pub const HOLD_LIMIT: Millis = 25_000;

/// A tab, or one of its frames in another process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Process {
    pub tab: TabId,
    pub session: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Script {
    pub process: Process,
    pub id: String,
    pub url: String,
    /// Empty if it names none.
    pub map_url: String,
    /// The origin of the frame that runs it.
    pub origin: String,
    /// A hash of its text.
    pub hash: String,
    /// Where it begins in its page, if it is inline.
    pub start: Position,
    /// It was there before the debugger, as in a new tab, and so may have run already.
    pub is_late: bool,
}

pub enum ScriptEvent {
    Parsed(Script),
    /// A script with a source map is about to run. Its process takes no task meanwhile, so input waits and none is
    /// lost, as it would be at a breakpoint.
    Held(Process),
}

pub trait Scripts {
    /// Applies to the tabs that open from now on. Turning it off lets go of whatever is held.
    fn follow_scripts(&self, follows: bool);
    async fn next_script_event(&self) -> ScriptEvent;
    fn release(&self, process: &Process);

    async fn script_text(&self, script: &Script) -> BrowserResult<String>;
    /// Without cookies or redirects. The error says why not.
    async fn fetch_map(&self, url: &str) -> Result<String, String>;

    /// Sets a breakpoint that never pauses, and gives where it landed. With a `tag`, its first hit is reported under
    /// that tag and it is removed. Without one it stays, and keeps a `debugger` statement there from pausing.
    async fn set_breakpoint(
        &self,
        script: &Script,
        at: Position,
        tag: Option<u32>,
    ) -> BrowserResult<Position>;
    /// The tags of the breakpoints that were hit since the last call.
    fn take_hits(&self) -> Vec<u32>;
}
