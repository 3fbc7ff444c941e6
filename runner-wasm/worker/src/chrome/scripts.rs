//! The core's [`Scripts`].

use cuecast_core::host::{BrowserResult, Process, Script, ScriptEvent, Scripts};
use cuecast_protocol::footprint::{MAX_MAP_BYTES, Position};

use super::Chrome;
use crate::http;

impl Scripts for Chrome {
    fn follow_scripts(&self, follows: bool) {
        self.tabs.scripts.follow_scripts(follows)
    }

    async fn next_script_event(&self) -> ScriptEvent {
        self.tabs.scripts.next_script_event().await
    }

    fn release(&self, process: &Process) {
        self.tabs.scripts.release(process)
    }

    async fn script_text(&self, script: &Script) -> BrowserResult<String> {
        self.tabs.scripts.script_text(script).await
    }

    async fn fetch_map(&self, url: &str) -> Result<String, String> {
        http::download(url, MAX_MAP_BYTES).await.map_err(|why| format!("its map {why}"))
    }

    async fn set_breakpoint(
        &self,
        script: &Script,
        at: Position,
        tag: Option<u32>,
    ) -> BrowserResult<Position> {
        self.tabs.scripts.set_breakpoint(script, at, tag).await
    }

    fn take_hits(&self) -> Vec<u32> {
        self.tabs.scripts.take_hits()
    }
}
