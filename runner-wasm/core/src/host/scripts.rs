//! The pages' scripts, as a coverage run follows them and a stack trace names them.

use cuecast_protocol::footprint::Position;

use super::{BrowserResult, Clock, Millis, TabId, race};

/// The browser resumes a paused script after this long, even if the core never releases it.
pub const HOLD_LIMIT: Millis = 25_000;

/// However long coverage keeps a page busy, a call to it ends after this.
const BUSY_LIMIT: Millis = 180_000;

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tag {
    pub number: u32,
    /// Its breakpoint reports once for each input, and not only once.
    pub is_renewed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub tag: u32,
    /// The number that [`Scripts::renew_breakpoints`] was last given.
    pub input: u32,
}

pub trait Scripts {
    /// Applies to the tabs that open from now on. Turning it off lets go of whatever is held.
    fn follow_scripts(&self, follows: bool);
    async fn next_script_event(&self) -> ScriptEvent;
    fn release(&self, process: &Process);

    /// Those of `urls` that the process still has, whether or not scripts are followed.
    async fn find_scripts(&self, process: &Process, urls: Vec<String>) -> Vec<Script>;
    async fn script_text(&self, script: &Script) -> BrowserResult<String>;
    /// Without cookies or redirects. The error says why not.
    async fn fetch_map(&self, url: &str) -> Result<String, String>;

    /// Sets a breakpoint that never pauses, and gives where it landed. With a `tag`, its first hit is reported under
    /// that tag and it is removed. Without one it stays, and keeps a `debugger` statement there from pausing.
    async fn set_breakpoint(
        &self,
        script: &Script,
        at: Position,
        tag: Option<Tag>,
    ) -> BrowserResult<Position>;
    /// Does nothing if it is not set.
    fn remove_breakpoint(&self, tag: u32);
    /// Call before an input. Sets the breakpoints again that were hit and are to be renewed.
    async fn renew_breakpoints(&self, input: u32);
    /// Those since the last call.
    fn take_hits(&self) -> Vec<Hit>;
}

/// The page's answer to `call`, unless none comes within `limit` of the last time that coverage kept it busy.
pub async fn answer_within<T>(
    clock: &impl Clock,
    limit: Millis,
    busy_until: impl Fn() -> Millis,
    call: impl Future<Output = T>,
) -> Option<T> {
    let began_at = clock.now();
    let silence = async {
        let mut left = limit;
        while left > 0 {
            clock.sleep(left.min(limit)).await;
            let busy_until = busy_until().min(began_at + BUSY_LIMIT);
            left = if busy_until > began_at { (busy_until + limit).saturating_sub(clock.now()) } else { 0 };
        }
        None
    };
    race(async { Some(call.await) }, silence).await
}
