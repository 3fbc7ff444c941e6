//! The tabs under the runner's control: the one it opened or its user chose to record, and those that their pages
//! open. It touches no other.

mod commands;
mod following;
mod frames;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use cuecast_core::host::{
    Announcer, BrowserError, BrowserEvent, BrowserResult, Clock, Inbox, Millis, Process, TabId, within,
};
use cuecast_core::is_blank;
use cuecast_protocol::{Bypass, Viewport};
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, join_all};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use self::commands::{frame_commands, hold_requests, is_changing_documents, script_commands};
use self::frames::Frames;
use crate::api::{self, from_js, property};
use crate::clock::SystemClock;
use crate::debugger::{debuggee, keep_async_stacks, send, send_all};
use crate::debugger_events::Translator;
use crate::downloads::JobDownloads;
use crate::scripts::Follower;
use crate::storage;

/// Chrome detaches from a closing tab a moment before it says that the tab has closed.
const CLOSING_TIME: Millis = 500;
const CLOSE_LIMIT: Millis = 5_000;
/// A worker may compute or wait for as long as it likes, and answers nothing meanwhile.
const HOLD_LIMIT: Millis = 5_000;

type Attachment = Shared<LocalBoxFuture<'static, BrowserResult<()>>>;

pub struct Tabs {
    pub scripts: Rc<Follower>,
    pub frames: Rc<Frames>,
    pub downloads: Rc<JobDownloads>,
    inbox: Rc<Inbox>,
    own: RefCell<HashMap<TabId, Tab>>,
    /// The job's window, and the viewport that its tabs get. A popup window keeps the size that it asked for.
    window: RefCell<Option<(i32, Viewport)>>,
    holds_requests: Cell<bool>,
}

struct Tab {
    attachment: Attachment,
    translator: Translator,
    closing: bool,
    used_by: Use,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Job,
    User,
}

/// Where a debugger event came from.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    tab_id: i32,
    session_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Navigation {
    tab_id: i32,
    url: String,
    frame_id: Option<i32>,
    source_tab_id: Option<i32>,
    error: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DebugTarget {
    id: String,
    tab_id: Option<i32>,
}

impl Tabs {
    /// Starts listening, and takes over the tabs that a stopped worker left open.
    pub async fn watch(inbox: Rc<Inbox>) -> Rc<Self> {
        let tabs = Rc::new(Self {
            scripts: Rc::default(),
            downloads: JobDownloads::load().await,
            frames: Frames::watch(),
            inbox,
            own: RefCell::default(),
            window: RefCell::default(),
            holds_requests: Cell::default(),
        });
        let on = |event: &str, handler: fn(&Rc<Self>, [JsValue; 3]) -> Option<()>| {
            let tabs = tabs.clone();
            api::listen(event, move |arguments| handler(&tabs, arguments).unwrap_or_default());
        };
        on("debugger.onEvent", Self::on_debugger_event);
        on("debugger.onDetach", Self::on_detach);
        on("tabs.onRemoved", Self::on_removed);
        on("webNavigation.onCreatedNavigationTarget", Self::on_opened);
        on("webNavigation.onCommitted", Self::on_committed);
        on("webNavigation.onErrorOccurred", Self::on_committed);
        for left_open in storage::load::<Vec<i32>>("session", "tabs").await.unwrap_or_default() {
            tabs.adopt(TabId(left_open));
        }
        tabs
    }

    pub fn set_window(&self, window: Option<(i32, Viewport)>) {
        self.window.replace(window);
    }

    pub fn adopt(self: &Rc<Self>, tab: TabId) {
        self.adopt_for(tab, Use::Job);
    }

    fn adopt_for(self: &Rc<Self>, tab: TabId, used_by: Use) {
        let attachment = self.clone().attach(tab, used_by).boxed_local().shared();
        spawn_local(attachment.clone().map(drop));
        self.own
            .borrow_mut()
            .insert(tab, Tab { attachment, translator: Translator::new(tab), closing: false, used_by });
        self.save();
    }

    pub fn of_job(&self) -> Vec<TabId> {
        self.own.borrow().iter().filter(|(_, own)| own.used_by == Use::Job).map(|(tab, _)| *tab).collect()
    }

    fn save(&self) {
        let ids = self.of_job();
        spawn_local(storage::store("session", "tabs", json!(ids)).map(drop));
    }

    async fn attach(self: Rc<Self>, tab: TabId, used_by: Use) -> BrowserResult<()> {
        let debuggee = debuggee(tab, None);
        if used_by == Use::User {
            // Ends what a job, or a worker that was stopped, has set up there.
            api::perform("debugger.detach", std::slice::from_ref(&debuggee)).await.ok();
        }
        api::perform("debugger.attach", &[debuggee.clone(), json!("1.3")]).await?;
        // A tab's top frame has the id of its target.
        let targets: Vec<DebugTarget> = api::call("debugger.getTargets", &[]).await?;
        let top_frame =
            targets.into_iter().find(|target| target.tab_id == Some(tab.0)).ok_or(BrowserError::Gone)?.id;
        self.own.borrow_mut().get_mut(&tab).ok_or(BrowserError::Gone)?.translator.top_frame = top_frame;

        let mut commands = self.frame_commands(used_by);
        if used_by == Use::User {
            return send_all(&debuggee, commands).await;
        }
        commands.push(("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })));
        commands.push(("Input.setInterceptDrags", json!({ "enabled": true })));
        let window_id = api::call::<Value>("tabs.get", &[json!(tab.0)]).await?["windowId"].take();
        if let Some((_, Viewport { width, height })) = self.window.borrow().filter(|(id, _)| window_id == *id)
        {
            let metrics =
                json!({ "width": width, "height": height, "deviceScaleFactor": 0, "mobile": false });
            commands.push(("Emulation.setDeviceMetricsOverride", metrics));
        }
        send_all(&debuggee, commands).await?;
        self.scripts.enable(Process { tab, session: None }).await
    }

    fn frame_commands(&self, used_by: Use) -> Vec<(&'static str, Value)> {
        let mut commands = frame_commands(used_by);
        commands.extend((used_by == Use::Job && self.holds_requests.get()).then(|| hold_requests(true)));
        commands
    }

    pub async fn hold_requests(&self, is_on: bool) -> BrowserResult<()> {
        self.holds_requests.set(is_on);
        for tab in self.of_job() {
            let (method, parameters) = hold_requests(is_on);
            // A frame may be gone by now, and a worker's requests are held with those of its frame.
            join_all(self.debuggees(tab).iter().map(|each| send::<Value>(each, method, parameters.clone())))
                .await;
            self.command::<Value>(tab, method, parameters).await?;
            if is_on {
                self.await_hold(tab).await;
            }
        }
        Ok(())
    }

    /// Chrome answers `Fetch.enable` before the page's processes know of it, and input overtakes that news in a busy
    /// one. A command that each answers by itself queues behind the news.
    async fn await_hold(&self, tab: TabId) {
        let ask = |each: &Value| send::<Value>(each, "Runtime.getIsolateId", json!({}));
        within(&SystemClock, HOLD_LIMIT, join_all(self.debuggees(tab).iter().map(ask))).await;
    }

    /// Returns once `tab` takes commands.
    pub async fn attached(&self, tab: TabId) -> BrowserResult<()> {
        let attachment = self.own.borrow().get(&tab).ok_or(BrowserError::Gone)?.attachment.clone();
        attachment.await
    }

    pub async fn command<T: DeserializeOwned>(
        &self,
        tab: TabId,
        method: &str,
        parameters: Value,
    ) -> BrowserResult<T> {
        self.attached(tab).await?;
        send(&debuggee(tab, None), method, parameters).await
    }

    /// The tab, and each of its frames that has a process of its own.
    pub fn debuggees(&self, tab: TabId) -> Vec<Value> {
        let own = self.own.borrow();
        let sessions = own.get(&tab).into_iter().flat_map(|own| own.translator.sessions());
        sessions.map(|session| debuggee(tab, session)).collect()
    }

    pub async fn close(&self, tab: TabId) {
        let is_own = self.own.borrow_mut().get_mut(&tab).map(|own| own.closing = true).is_some();
        if is_own {
            within(&SystemClock, CLOSE_LIMIT, api::perform("tabs.remove", &[json!(tab.0)])).await;
            self.own.borrow_mut().remove(&tab);
            self.save();
        }
    }

    pub async fn close_all(&self) {
        // Chrome forgets an incognito window's downloads with the window, and leaves their files.
        self.downloads.discard().await;
        join_all(self.of_job().into_iter().map(|tab| self.close(tab))).await;
        self.downloads.discard().await;
        self.downloads.listen(false);
        self.holds_requests.set(false);
    }

    fn emit(&self, tab: TabId, event: BrowserEvent) {
        if self.own.borrow().get(&tab).is_some_and(|own| !own.closing) {
            self.inbox.push(SystemClock.now(), tab, event);
        }
    }

    fn on_debugger_event(self: &Rc<Self>, [source, method, parameters]: [JsValue; 3]) -> Option<()> {
        let (Source { tab_id, session_id }, method) = (from_js(source)?, method.as_string()?);
        let tab = TabId(tab_id);
        let (is_closing, used_by) = self.own.borrow().get(&tab).map(|own| (own.closing, own.used_by))?;
        if method.starts_with("Page.") || method.starts_with("Target.") {
            self.frames.forget();
        }
        if used_by == Use::User {
            self.on_followed_event(tab, session_id.as_deref(), &method, &parameters);
        }
        if used_by == Use::Job && method == "Page.downloadWillBegin" {
            self.downloads.announce(&property(&parameters, "url").as_string()?, Announcer::Debugger);
        }
        let origin_of = |context| self.own.borrow().get(&tab)?.translator.origin(session_id.clone(), context);
        let process = Process { tab, session: session_id.clone() };
        if used_by == Use::Job && self.scripts.take_event(process, &method, &parameters, origin_of) {
            return Some(());
        }
        match method.as_str() {
            "Target.attachedToTarget" => self.set_up_child(tab, used_by, &parameters)?,
            "Page.javascriptDialogOpening" if is_closing => {
                spawn_local(
                    send::<Value>(
                        &debuggee(tab, None),
                        "Page.handleJavaScriptDialog",
                        json!({ "accept": true }),
                    )
                    .map(drop),
                );
            }
            _ => {
                let event = self.own.borrow_mut().get_mut(&tab)?.translator.translate(
                    session_id.clone(),
                    &method,
                    &parameters,
                )?;
                if used_by == Use::Job && matches!(event, BrowserEvent::TabCrashed) {
                    // Chrome keeps the commands under way for a reload of the tab. Detaching ends them.
                    spawn_local(api::perform("debugger.detach", &[debuggee(tab, None)]).map(drop));
                }
                if is_changing_documents(&event) {
                    spawn_local(
                        send_all(&debuggee(tab, session_id.as_deref()), vec![keep_async_stacks()]).map(drop),
                    );
                }
                self.emit(tab, event);
            }
        }
        Some(())
    }

    /// A frame in another process, a worker and a worklet are targets of their own. Each waits until it is told to run.
    fn set_up_child(&self, tab: TabId, used_by: Use, attached: &JsValue) -> Option<()> {
        let session = property(attached, "sessionId").as_string()?;
        let debuggee = debuggee(tab, Some(&session));
        match property(attached, "targetInfo.type").as_string()?.as_str() {
            "iframe" => {
                spawn_local(send_all(&debuggee, self.frame_commands(used_by)).map(drop));
                if used_by == Use::Job {
                    spawn_local(self.scripts.enable(Process { tab, session: Some(session) }).map(drop));
                }
            }
            "worker" => spawn_local(send_all(&debuggee, script_commands()).map(drop)),
            // A service worker serves other tabs too, and the page's own requests show what it answers.
            "service_worker" => self.emit(tab, BrowserEvent::Bypass(Bypass::Open)),
            _ => {}
        }
        spawn_local(send::<Value>(&debuggee, "Runtime.runIfWaitingForDebugger", json!({})).map(drop));
        Some(())
    }

    fn on_detach(self: &Rc<Self>, [source, reason, _]: [JsValue; 3]) -> Option<()> {
        let tab = TabId(from_js::<Source>(source)?.tab_id);
        let by_user = reason.as_string()? == "canceled_by_user";
        if let Some(own) = self.own.borrow_mut().get_mut(&tab).filter(|own| own.used_by == Use::User) {
            own.attachment = std::future::ready(Err(BrowserError::Gone)).boxed_local().shared();
            spawn_local(own.attachment.clone().map(drop));
        }
        let tabs = self.clone();
        spawn_local(async move {
            SystemClock.sleep(if by_user { 0 } else { CLOSING_TIME }).await;
            tabs.emit(tab, BrowserEvent::DebuggerDetached { by_user });
        });
        Some(())
    }

    fn on_removed(self: &Rc<Self>, [tab, ..]: [JsValue; 3]) -> Option<()> {
        let tab = TabId(from_js(tab)?);
        self.frames.forget();
        self.emit(tab, BrowserEvent::TabClosed);
        self.own.borrow_mut().remove(&tab)?;
        self.save();
        Some(())
    }

    fn on_opened(self: &Rc<Self>, [details, ..]: [JsValue; 3]) -> Option<()> {
        let Navigation { tab_id, url, source_tab_id, .. } = from_js(details)?;
        let used_by = self.own.borrow().get(&TabId(source_tab_id?))?.used_by;
        self.adopt_for(TabId(tab_id), used_by);
        self.emit(TabId(tab_id), BrowserEvent::TabOpened { loading: !is_blank(&url) });
        Some(())
    }

    /// Chrome's own error page counts as a document. A navigation that is given up brings none.
    fn on_committed(self: &Rc<Self>, [details, ..]: [JsValue; 3]) -> Option<()> {
        let Navigation { tab_id, frame_id, url, error, .. } = from_js(details)?;
        if self.own.borrow().get(&TabId(tab_id))?.used_by == Use::User {
            self.emit(TabId(tab_id), BrowserEvent::FrameCommitted);
        }
        let is_given_up = error.as_deref() == Some("net::ERR_ABORTED");
        if is_given_up && self.of_job().contains(&TabId(tab_id)) {
            self.downloads.announce(&url, Announcer::Navigation);
        }
        let is_new_page = frame_id == Some(0) && !is_blank(&url) && !is_given_up;
        is_new_page.then(|| self.emit(TabId(tab_id), BrowserEvent::NavigationCommitted))
    }
}
