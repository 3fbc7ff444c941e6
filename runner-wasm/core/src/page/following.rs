//! A session in tabs that a person is using. It only looks, and hands their events on to the recording.

use super::{Activity, Session};
use crate::host::{BrowserEvent, Host, Millis, TabId};

type Event = (Millis, TabId, BrowserEvent);

impl<H: Host> Session<'_, H> {
    /// `tabs` are oldest first.
    pub fn follow(&self, tabs: &[TabId]) {
        self.followed_events.borrow_mut().get_or_insert_default();
        self.activity.replace(Activity::for_tabs(tabs));
    }

    pub fn take_followed_events(&self) -> Vec<Event> {
        let mut activity = self.activity();
        (activity.requests, activity.observer) = Default::default();
        self.followed_events.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn is_following(&self) -> bool {
        self.followed_events.borrow().is_some()
    }
}

/// The session itself needs to know only which tabs there are, and whether one is on its way to another page.
pub(super) fn divert(activity: &mut Activity, events: &mut Vec<Event>, (at, tab, event): Event) {
    use BrowserEvent::*;
    if !matches!(
        event,
        Probe(..) | DebuggerDetached { .. } | DialogOpened { .. } | ConsoleError { .. } | TabCrashed
    ) {
        activity.apply(at, tab, event.clone());
    }
    events.push((at, tab, event));
}
