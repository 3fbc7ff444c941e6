//! The `host` traits over a fake page. Each call takes effect at once, and its reply takes a moment.

use cuecast_protocol::date::{Date, Offset};
use cuecast_protocol::footprint::Position;
use cuecast_protocol::{Rect, Settings, Text};
use serde_json::Value;

use super::input::InputFault;
use super::page::{FakePage, Loaded, TAB};
use crate::host::*;

const ROUND_TRIP: Millis = 1;
const FRAME: Millis = 16;

/// `machine` has the rest of a host: the clock, the storage, and the way to the server.
pub struct FakeHost<M> {
    pub machine: M,
    page: FakePage,
}

impl<M: Clock> FakeHost<M> {
    pub fn new(machine: M) -> Self {
        Self { machine, page: FakePage::default() }
    }

    /// With every timer that is due run.
    pub fn page(&self) -> &FakePage {
        self.page.advance_to(self.now());
        &self.page
    }

    /// Runs the page's timers for as long as `work` takes.
    pub async fn drive<T>(&self, work: impl Future<Output = T>) -> T {
        let timers = async {
            loop {
                match self.page().next_timer() {
                    Some(due) => drop(within(self, due - self.now(), self.page.changed.raised()).await),
                    None => self.page.changed.raised().await,
                }
            }
        };
        race(work, timers).await
    }

    async fn unblocked(&self) {
        while self.page().is_blocked() {
            self.page.changed.raised().await;
        }
    }

    fn page_of(&self, document: &Document) -> BrowserResult<&FakePage> {
        Some(self.page()).filter(|page| page.document() == *document).ok_or(BrowserError::Gone)
    }
}

/// Declares the methods for what the fake page does not have.
macro_rules! unsupported {
    ($(fn $name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        $(async fn $name(&self, $(_: $parameter),*) -> $result {
            panic!("the fake page has no {}", stringify!($name))
        })*
    };
}

impl<M: Clock> Browser for FakeHost<M> {
    fn scripts(&self) -> &impl Scripts {
        self
    }

    fn inbox(&self) -> &Inbox {
        &self.page.inbox
    }

    async fn open_window(&self, _: bool, _: &Settings) -> BrowserResult<TabId> {
        self.close_tabs().await;
        self.sleep(ROUND_TRIP).await;
        Ok(TAB)
    }

    async fn close_tabs(&self) {
        self.page.loaded.replace(Loaded::default());
        self.page.site.borrow_mut().holds_requests = false;
        self.discard_downloads().await;
        self.page.inbox.take();
    }

    async fn is_quitting(&self) -> bool {
        false
    }

    async fn frames(&self, _: TabId) -> BrowserResult<Vec<FrameInfo>> {
        let page = self.page();
        Ok(vec![FrameInfo { document: page.document(), parent: None, url: page.url(), failed: false }])
    }

    async fn navigate(&self, _: TabId, url: &str) -> BrowserResult<Result<(), Text>> {
        match url {
            "about:blank" => self.page().load(url.to_owned(), ""),
            url => self.page().go_to(url),
        }
        self.sleep(ROUND_TRIP).await;
        Ok(Ok(()))
    }

    async fn flush_events(&self, _: TabId) -> BrowserResult<()> {
        self.sleep(ROUND_TRIP).await;
        Ok(())
    }

    async fn call_probe(&self, document: &Document, request: Value) -> BrowserResult<Value> {
        let (operation, request) = (request["operation"].as_str().unwrap_or_default(), &request["arguments"]);
        self.unblocked().await;
        let page = self.page_of(document)?;
        let before = (operation == "Measure").then(|| page.boxes(request));
        if let Some(frames @ 1..) = request["frames"].as_u64() {
            self.sleep(frames * FRAME).await;
        }
        if let Some(limit) = request["limit_ms"].as_u64() {
            within(self, limit, page.changed.raised()).await;
        }
        let mut reply = self.page_of(document)?.answer(operation, request)?;
        if let Some((before, measurement)) = before.zip(reply.as_object_mut()) {
            measurement.insert("before".into(), before);
        }
        self.sleep(ROUND_TRIP).await;
        Ok(reply)
    }

    async fn reply_text(&self, _: &Process, request: &str) -> BrowserResult<String> {
        self.page.site.borrow().bodies.get(request).cloned().ok_or(BrowserError::Gone)
    }

    async fn hold_requests(&self, is_on: bool) -> BrowserResult<()> {
        self.page.site.borrow_mut().holds_requests = is_on;
        Ok(())
    }

    async fn answer_held(&self, HeldRequest { id, .. }: &HeldRequest, may_be_sent: bool) {
        let send = self.page.site.borrow_mut().held.remove(id);
        let error = Some("net::ERR_BLOCKED_BY_CLIENT".into());
        match send.filter(|_| may_be_sent) {
            Some(send) => send(self.page()),
            None => self.page().emit(BrowserEvent::RequestEnded { id: id.clone(), error }),
        }
    }

    fn is_mac(&self) -> bool {
        false
    }

    async fn send_input(&self, _: TabId, inputs: &[Input]) -> BrowserResult<()> {
        let task = self.page().input().before_input.pop_front();
        task.into_iter().for_each(|task| task(&self.page));
        let fault = self.page.input().fault;
        for input in inputs.iter().filter(|_| fault != Some(InputFault::Swallowed)) {
            self.page.take_input(input);
            self.unblocked().await;
        }
        self.page.input().fault.take_if(|_| fault.is_some());
        self.sleep(ROUND_TRIP).await;
        match fault {
            Some(InputFault::Gone) => Err(BrowserError::Gone),
            Some(InputFault::Unresponsive) => Err(BrowserError::Unresponsive),
            _ => Ok(()),
        }
    }

    async fn answer_dialog(&self, _: TabId, accept: bool, text: Option<&str>) -> BrowserResult<()> {
        let then = self.page().loaded.borrow_mut().dialog.take().ok_or(BrowserError::Gone)?;
        then(&self.page, accept.then(|| text.unwrap_or_default().to_owned()));
        self.page.changed.raise();
        Ok(())
    }

    async fn screenshot(&self, _: TabId) -> BrowserResult<Vec<u8>> {
        Err(BrowserError::Gone)
    }

    unsupported! {
        fn show_tab(TabId) -> BrowserResult<()>;
        fn close_tab(TabId) -> ();
        fn clear_profile() -> BrowserResult<()>;
        fn expect_file_chooser(TabId, bool) -> ();
        fn answer_file_chooser(&FileChooser, &[OfferedFile<'_>]) -> BrowserResult<()>;
        fn paint_over(&[u8], f64, &[Rect]) -> BrowserResult<Vec<u8>>;
    }
}

impl<M> Scripts for FakeHost<M> {
    fn follow_scripts(&self, _: bool) {}

    fn release(&self, _: &Process) {}

    async fn renew_breakpoints(&self, _: u32) {}

    fn take_hits(&self) -> Vec<Hit> {
        Vec::new()
    }

    async fn find_scripts(&self, _: &Process, _: Vec<String>) -> Vec<Script> {
        Vec::new()
    }

    async fn fetch_map(&self, _: &str) -> Result<String, String> {
        Err("the fake page has no scripts to fetch".into())
    }

    fn remove_breakpoint(&self, _: u32) {}

    unsupported! {
        fn next_script_event() -> ScriptEvent;
        fn script_text(&Script) -> BrowserResult<String>;
        fn set_breakpoint(&Script, Position, Option<Tag>) -> BrowserResult<Position>;
    }
}

impl<M> ManualRecording for FakeHost<M> {
    unsupported! {
        fn follow_tab(TabId) -> BrowserResult<()>;
        fn release_tabs() -> ();
        fn open_tab(&str, bool) -> BrowserResult<TabId>;
        fn bring_to_front(TabId) -> ();
        fn inject_probe(&Document) -> BrowserResult<()>;
        fn store_blob(&str, &[u8]) -> ();
        fn load_blob(&str) -> Option<Vec<u8>>;
        fn preserve_draft(&str, &[String]) -> ();
        fn recover_draft() -> Option<String>;
        fn clear_draft_store() -> ();
    }
}

impl<M: Clock> Clock for FakeHost<M> {
    fn now(&self) -> Millis {
        self.machine.now()
    }

    async fn sleep(&self, duration: Millis) {
        self.machine.sleep(duration).await;
    }
}

/// It is in UTC, and knows no zone by name.
impl<M: Clock> Calendar for FakeHost<M> {
    fn today(&self, time_zone: Option<&str>) -> Option<Date> {
        let days = Offset::days((self.now() / (24 * 60 * 60 * 1000)).try_into().ok()?)?;
        days.after(Date::from_ymd_opt(1970, 1, 1)?).filter(|_| time_zone.is_none())
    }
}

impl<M: Device> Device for FakeHost<M> {
    fn random_id(&self) -> String {
        self.machine.random_id()
    }

    async fn recall(&self, memory: Memory) -> Option<String> {
        self.machine.recall(memory).await
    }

    async fn remember(&self, memory: Memory, value: Option<&str>) {
        self.machine.remember(memory, value).await;
    }
}

impl<M: Network> Network for FakeHost<M> {
    async fn call_server(&self, path: &str, body: Body<'_>, limit: Millis) -> Option<Response> {
        self.machine.call_server(path, body, limit).await
    }
}
