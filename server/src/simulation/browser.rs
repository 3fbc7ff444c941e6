//! A browser that can only open addresses, where opening `/RUN/order/STEP` places an order.

use cuecast_core::host::*;
use cuecast_protocol::footprint::Position;
use cuecast_protocol::{Rect, Settings, Text};
use serde_json::{Value, json};

use super::machine::Chrome;
use super::site::SHOP;
use super::world::Order;

/// Declares the methods that a case of nothing but addresses has no use for.
macro_rules! unused {
    ($(fn $name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        $(async fn $name(&self, $(_: $parameter),*) -> $result { unreachable!(stringify!($name)) })*
    };
}

impl Browser for Chrome {
    fn inbox(&self) -> &Inbox {
        &self.inbox
    }

    async fn open_window(&self, _: bool, _: &Settings) -> BrowserResult<TabId> {
        self.sleep(self.world.roll(1..300)).await;
        Ok(TabId(1))
    }

    async fn close_tabs(&self) {}

    async fn is_quitting(&self) -> bool {
        false
    }

    async fn frames(&self, tab: TabId) -> BrowserResult<Vec<FrameInfo>> {
        let url = self.url.borrow().clone();
        Ok(vec![FrameInfo { document: Document { tab, id: url.clone() }, parent: None, url, failed: false }])
    }

    async fn navigate(&self, _: TabId, url: &str) -> BrowserResult<Result<(), Text>> {
        let world = &self.world;
        self.url.replace(url.to_owned());
        if let Some((run, step)) = url.strip_prefix(SHOP).and_then(|path| path[1..].split_once("/order/")) {
            let (run, step) = (run.parse().unwrap(), step.parse().unwrap());
            world.orders.borrow_mut().push(Order { machine: self.number, run, step });
        }
        self.risk_being_stopped();
        self.sleep(world.roll(if world.chance(0.3) { 1..25_000 } else { 1..200 })).await;
        Ok(Ok(()))
    }

    async fn flush_events(&self, _: TabId) -> BrowserResult<()> {
        Ok(())
    }

    /// The page is always calm, and gives nothing to take a screenshot by.
    async fn call_probe(&self, _: &Document, request: Value) -> BrowserResult<Value> {
        (request["operation"] == "calm").then(|| json!({"animations": []})).ok_or(BrowserError::Gone)
    }

    async fn screenshot(&self, _: TabId) -> BrowserResult<Vec<u8>> {
        Err(BrowserError::Gone)
    }

    fn is_mac(&self) -> bool {
        false
    }

    unused! {
        fn hold_requests(bool) -> BrowserResult<()>;
        fn answer_held(&HeldRequest, bool) -> ();
        fn show_tab(TabId) -> BrowserResult<()>;
        fn close_tab(TabId) -> ();
        fn reply_text(&Process, &str) -> BrowserResult<String>;
        fn clear_profile() -> BrowserResult<()>;
        fn send_input(TabId, &[Input]) -> BrowserResult<()>;
        fn answer_dialog(TabId, bool, Option<&str>) -> BrowserResult<()>;
        fn expect_file_chooser(TabId, bool) -> ();
        fn answer_file_chooser(&FileChooser, &[OfferedFile<'_>]) -> BrowserResult<()>;
        fn paint_over(&[u8], f64, &[Rect]) -> BrowserResult<Vec<u8>>;
    }
}

impl Scripts for Chrome {
    fn follow_scripts(&self, _: bool) {}

    fn release(&self, _: &Process) {}

    fn take_hits(&self) -> Vec<u32> {
        Vec::new()
    }

    unused! {
        fn next_script_event() -> ScriptEvent;
        fn script_text(&Script) -> BrowserResult<String>;
        fn fetch_map(&str) -> Result<String, String>;
        fn set_breakpoint(&Script, Position, Option<u32>) -> BrowserResult<Position>;
    }
}

impl ManualRecording for Chrome {
    unused! {
        fn follow_tab(TabId) -> BrowserResult<()>;
        fn release_tabs() -> ();
        fn open_tab(&str, bool) -> BrowserResult<TabId>;
        fn bring_to_front(TabId) -> ();
        fn inject_probe(&Document) -> BrowserResult<()>;
        fn shelve(&str, &[u8]) -> ();
        fn unshelve(&str) -> Option<Vec<u8>>;
        fn preserve_draft(&str, &[String]) -> ();
        fn recover_draft() -> Option<String>;
        fn clear_shelf() -> ();
    }
}
