//! One job's use of the browser: its tabs, their frames, and the values that its steps share.

mod activity;
mod csp;
mod dialogs;
mod error;
mod following;
mod frames;
mod holding;
mod interruptions;
mod observing;
pub mod probe;
mod requests;
mod screenshot_queue;
mod screenshots;
mod stuck;

use std::cell::{Cell, RefCell, RefMut};
use std::collections::{HashMap, HashSet};

use cuecast_protocol::{Failure, Host as Answerer, Settings, Template};

pub use self::activity::{Activity, Dialog};
pub use self::dialogs::DialogPlan;
pub use self::error::AttemptError;
pub use self::frames::{Frame, FrameTree, SIDE_FRAME_LIMIT};
pub use self::observing::LOOK_PAUSE;
pub use self::probe::Zoom;
pub use self::screenshot_queue::{PendingScreenshot, ScreenshotQueue};
pub use self::screenshots::{CapturedScreenshot, ShownTexts};
use crate::coverage::Coverage;
use crate::executor::Judging;
use crate::host::{
    BrowserError, BrowserEvent, Document, DocumentResponse, Host, Millis, Reply, TabId, within,
};
use crate::lease::{Outbox, Permit};
use crate::urls::{OwnServer, Policy, origin_of};
use crate::values::{Entropy, Values};

/// Steps and the answering of dialogs take turns on one thread, and neither holds a borrow while it waits.
pub struct Session<'a, H> {
    pub host: &'a H,
    pub permit: &'a Permit,
    pub outbox: &'a Outbox,
    pub settings: Settings,
    pub policy: RefCell<Policy>,
    pub values: RefCell<Values>,
    pub base_url: RefCell<String>,
    /// The top frame's URL when it was last looked at.
    pub last_url: RefCell<String>,
    pub dialog_plan: RefCell<DialogPlan>,
    pub answered_by: Cell<Option<Answerer>>,
    /// A step of this case has put text on the clipboard.
    pub has_copied: Cell<bool>,
    pub coverage: Coverage,
    pub judging: RefCell<Judging>,
    holding: RefCell<holding::Holding>,
    /// A document that stopped responding, and has not answered since.
    stuck: RefCell<Option<Document>>,
    pub screenshots: ScreenshotQueue,
    activity: RefCell<Activity>,
    /// Whether the open window is an incognito one.
    window: Cell<Option<bool>>,
    shown_tab: Cell<Option<TabId>>,
    document_numbers: RefCell<HashMap<Document, u32>>,
    /// The origins that have served a page whose policy forbids wasm.
    wasmless_origins: RefCell<HashSet<String>>,
    /// While a person's tabs are followed: the events that their recording has not taken yet.
    followed_events: RefCell<Option<Vec<(Millis, TabId, BrowserEvent)>>>,
}

impl<'a, H: Host> Session<'a, H> {
    pub fn new(
        host: &'a H,
        permit: &'a Permit,
        outbox: &'a Outbox,
        settings: Settings,
        own_server: OwnServer,
    ) -> Self {
        Self {
            host,
            permit,
            outbox,
            policy: RefCell::new(Policy::new(&settings.allowed_origins, own_server)),
            settings,
            values: RefCell::default(),
            base_url: RefCell::default(),
            last_url: RefCell::default(),
            dialog_plan: RefCell::default(),
            answered_by: Cell::default(),
            has_copied: Cell::default(),
            coverage: Coverage::default(),
            judging: RefCell::default(),
            holding: RefCell::default(),
            stuck: RefCell::default(),
            screenshots: ScreenshotQueue::default(),
            activity: RefCell::default(),
            window: Cell::default(),
            shown_tab: Cell::default(),
            document_numbers: RefCell::default(),
            wasmless_origins: RefCell::default(),
            followed_events: RefCell::default(),
        }
    }

    /// The tabs' state, with every event so far taken into account.
    pub fn activity(&self) -> RefMut<'_, Activity> {
        let mut activity = self.activity.borrow_mut();
        for (at, tab, event) in self.host.inbox().take() {
            if let BrowserEvent::ResponseArrived { reply: Reply { document: Some(document), .. }, .. } =
                &event
            {
                self.note_document(document);
            }
            match &mut *self.followed_events.borrow_mut() {
                Some(events) => following::divert(&mut activity, events, (at, tab, event)),
                None => activity.apply(at, tab, event),
            }
        }
        activity
    }

    fn note_document(&self, DocumentResponse { url, server_id, security_policies }: &DocumentResponse) {
        if let Some(server_id) = server_id {
            self.policy.borrow_mut().note_response(url, server_id);
        }
        self.wasmless_origins
            .borrow_mut()
            .extend(origin_of(url).filter(|_| csp::forbids_wasm(security_policies)));
    }

    /// Waits for the browser's next event, but not past `until`.
    pub async fn next_event(&self, until: Millis) {
        within(self.host, until.saturating_sub(self.host.now()), self.host.inbox().next_arrival()).await;
    }

    /// Gets a blank tab ready for a case. Ordinary cases follow each other in one tab, so that a sign-in kept in
    /// `sessionStorage` lasts; an incognito case gets a window, and so a session, of its own.
    pub async fn prepare_window(&self, incognito: bool) -> Result<(), Failure> {
        let is_usable = self.stuck.take().is_none() && self.activity().broken.is_none();
        if is_usable && !incognito && self.window.get() == Some(false) {
            return self.reset_window().await;
        }
        if self.window.take().is_some() {
            self.host.close_tabs().await;
        }
        let tab = self.host.open_window(incognito, &self.settings).await?;
        self.activity.replace(Activity::for_window(tab));
        self.window.set(Some(incognito));
        self.shown_tab.set(Some(tab));
        Ok(())
    }

    async fn reset_window(&self) -> Result<(), Failure> {
        let tabs: Vec<_> = self.activity().tabs().collect();
        let (&first, popups) = tabs.split_first().ok_or(BrowserError::Gone)?;
        for &popup in popups {
            self.host.close_tab(popup).await;
        }
        self.dialog_plan.take();
        // Without this, a start URL that differs only in its fragment would not load the page again.
        self.host.navigate(first, "about:blank").await?.map_err(BrowserError::Failed)?;
        self.host.flush_events(first).await?;
        *self.activity() = Activity::for_window(first);
        Ok(())
    }

    /// The newest open tab, brought to the front of its window so that it draws.
    pub async fn current_tab(&self) -> Result<TabId, AttemptError> {
        let tab = {
            let activity = self.activity();
            activity.broken.clone().map_or(Ok(()), Err)?;
            activity.tabs().next_back().ok_or(BrowserError::Gone)?
        };
        if self.shown_tab.get() != Some(tab) && !self.is_following() {
            self.host.show_tab(tab).await?;
            self.shown_tab.set(Some(tab));
        }
        Ok(tab)
    }

    pub fn expand(&self, template: &Template) -> Result<String, Failure> {
        self.values
            .borrow_mut()
            .expand(template, || Entropy { now: self.host.now(), random: self.host.random_id() })
    }

    pub fn redact(&self, text: &str) -> String {
        self.values.borrow().mask(text)
    }
}
