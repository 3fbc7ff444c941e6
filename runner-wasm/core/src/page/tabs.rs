//! The tabs that a job or a manual recording uses: which there are, what they are doing, and where they may go.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::HashSet;

use cuecast_protocol::{Failure, Settings};

use super::signatures::Signatures;
use super::{Activity, AttemptError, csp};
use crate::host::{BrowserError, BrowserEvent, DocumentResponse, Host, Millis, Reply, TabId, within};
use crate::urls::{Policy, origin_of};

type Event = (Millis, TabId, BrowserEvent);

pub struct Tabs<'a, H> {
    host: &'a H,
    pub policy: RefCell<Policy>,
    activity: RefCell<Activity>,
    /// They outlast the activity, since clean-up may need them after it has left a page.
    pub(super) signatures: RefCell<Signatures>,
    /// Whether the open window is an incognito one.
    window: Cell<Option<bool>>,
    shown_tab: Cell<Option<TabId>>,
    /// The origins that have served a page whose Content Security Policy forbids wasm.
    wasmless_origins: RefCell<HashSet<String>>,
    /// Set while a user's own tabs are followed: the events that the manual recording has not taken yet.
    followed_events: RefCell<Option<Vec<Event>>>,
}

impl<'a, H: Host> Tabs<'a, H> {
    pub(super) fn new(host: &'a H, policy: Policy) -> Self {
        let (activity, window, shown_tab, wasmless_origins, followed_events) = Default::default();
        let (policy, signatures) = (policy.into(), RefCell::default());
        Self { host, policy, activity, signatures, window, shown_tab, wasmless_origins, followed_events }
    }

    pub(super) fn allows_wasm(&self, origin: &str) -> bool {
        !self.wasmless_origins.borrow().contains(origin)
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
                Some(events) => divert(&mut activity, events, (at, tab, event)),
                None => {
                    self.signatures.borrow_mut().note(&event);
                    activity.apply(at, tab, event);
                }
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

    /// Ordinary cases follow each other in one tab, so that a sign-in kept in
    /// `sessionStorage` lasts; an incognito case gets a window, and so a session, of its own.
    pub(super) async fn prepare_window(
        &self,
        incognito: bool,
        settings: &Settings,
        is_stuck: bool,
    ) -> Result<(), Failure> {
        // Leaving a page does not stop such a download, which would then pass for the next case's.
        let awaits_download = self.activity().awaited_downloads > 0;
        let is_usable = !is_stuck && !awaits_download && self.activity().broken.is_none();
        if is_usable && !incognito && self.window.get() == Some(false) {
            return self.reset_window().await;
        }
        if self.window.take().is_some() {
            self.host.close_tabs().await;
        }
        let tab = self.host.open_window(incognito, settings).await?;
        self.activity.replace(Activity::for_tabs(&[tab]));
        self.window.set(Some(incognito));
        self.shown_tab.set(Some(tab));
        Ok(())
    }

    pub(super) async fn reset_window(&self) -> Result<(), Failure> {
        let tabs: Vec<_> = self.activity().tabs().collect();
        let (&first, popups) = tabs.split_first().ok_or(BrowserError::Gone)?;
        for &popup in popups {
            self.host.close_tab(popup).await;
        }
        // Without this, a start URL that differs only in its fragment would not load the page again.
        self.host.navigate(first, "about:blank").await?.map_err(BrowserError::Failed)?;
        self.host.flush_events(first).await?;
        self.host.discard_downloads().await;
        *self.activity() = Activity::for_tabs(&[first]);
        Ok(())
    }

    /// The newest open tab, brought to the front of its window so that it draws.
    pub async fn current(&self) -> Result<TabId, AttemptError> {
        let tab = {
            let activity = self.activity();
            activity.broken.clone().map_or(Ok(()), Err)?;
            activity.tabs().next_back().ok_or(BrowserError::Gone)?
        };
        if self.shown_tab.get() != Some(tab) && self.followed_events.borrow().is_none() {
            self.host.show_tab(tab).await?;
            self.shown_tab.set(Some(tab));
        }
        Ok(tab)
    }

    /// Watches a user's own tabs, given oldest first, and keeps their events for [`Self::take_followed_events`].
    pub fn follow(&self, tabs: &[TabId]) {
        self.followed_events.borrow_mut().get_or_insert_default();
        self.activity.replace(Activity::for_tabs(tabs));
    }

    pub fn take_followed_events(&self) -> Vec<Event> {
        let mut activity = self.activity();
        (activity.requests, activity.observer) = Default::default();
        self.followed_events.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// Of followed tabs, the activity tracks only which there are, and whether one is navigating.
fn divert(activity: &mut Activity, events: &mut Vec<Event>, (at, tab, event): Event) {
    use BrowserEvent::*;
    if !matches!(
        event,
        Probe(..)
            | InputPosted(..)
            | DebuggerDetached { .. }
            | DialogOpened { .. }
            | ConsoleError { .. }
            | TabCrashed
    ) {
        activity.apply(at, tab, event.clone());
    }
    events.push((at, tab, event));
}
