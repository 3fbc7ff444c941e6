//! Attributes each browser event to the last step, to the page itself, or to the user.

use cuecast_protocol::{DialogAnswer, DialogKind, Step, Template, credential};

use super::api::EntryId;
use crate::host::{BrowserEvent, Millis, TabId};
use crate::oracle::Observer;
use crate::page::Activity;

/// A request that begins this soon after the input is the input's own.
const IMMEDIATE: Millis = 60;
/// A step has set off all that it will once its page has been quiet for this long, or has had this long in all.
const QUIET: Millis = 700;
const BUDGET: Millis = 5_000;
/// A page's request to go somewhere accounts for a departure within this time.
const REQUEST_TO_DEPARTURE: Millis = 2_000;

#[derive(Default)]
pub struct Timeline {
    activity: Activity,
    /// The step to which events are attributed.
    owner: Option<EntryId>,
    input_at: Millis,
    /// The owner takes no more requests, which by now are the page's own.
    is_quiet: bool,
    /// The owner was restored, but its activity had already been replaced by another step's.
    was_given_back: bool,
    /// When a page last asked to go somewhere, or a new tab began on its first page.
    page_asked_at: Option<Millis>,
    /// With whether it asks for a credential.
    open_dialog: Option<(DialogKind, bool)>,
}

/// What an event shows that the user did.
#[derive(Debug, PartialEq)]
pub enum UserAction {
    /// By typing a URL, a bookmark, reloading, or going back or forward.
    Navigated(String),
    Answered {
        kind: DialogKind,
        answer: DialogAnswer,
        is_credential: bool,
    },
}

impl Timeline {
    pub fn new(tabs: &[TabId]) -> Self {
        Self { activity: Activity::for_tabs(tabs), is_quiet: true, ..Self::default() }
    }

    pub fn owner(&self) -> Option<EntryId> {
        self.owner
    }

    /// As of the event that is being taken in.
    pub fn newest_tab(&self) -> Option<TabId> {
        self.activity.tabs().next_back()
    }

    pub fn observer(&mut self) -> &mut Observer {
        &mut self.activity.observer
    }

    pub fn has_owners_activity(&self) -> bool {
        !self.was_given_back
    }

    /// Whether the page that the owner led to has been looked at.
    pub fn has_seen_page(&self) -> bool {
        self.activity.step.committed_at <= self.activity.observer.screen.looked_at
    }

    pub fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    /// Whether the newest tab is on its way to another document, or has only just reached one.
    pub fn is_travelling(&self, now: Millis) -> bool {
        self.activity.leaving(now).is_some()
            || self.activity.step.committed_at.is_some_and(|at| now < at + QUIET)
    }

    pub fn begin(&mut self, at: Millis, owner: Option<EntryId>) {
        self.activity.begin_step(at);
        (self.owner, self.input_at, self.is_quiet) = (owner, at, owner.is_none());
        self.was_given_back = false;
    }

    /// A press goes on until its release, and that may be what the page acts on.
    pub fn prolong(&mut self, at: Millis, owner: EntryId) {
        if self.is_quiet || self.owner != Some(owner) {
            self.begin(at, Some(owner));
        }
        self.input_at = at;
    }

    /// The last navigation was the page's own after all, so it belongs to the earlier step.
    pub fn give_back(&mut self, owner: Option<EntryId>) {
        (self.owner, self.is_quiet, self.was_given_back) = (owner, true, true);
    }

    pub fn note_page_traversal(&mut self, at: Millis) {
        self.page_asked_at = Some(at);
    }

    pub fn apply(&mut self, at: Millis, tab: TabId, event: BrowserEvent) -> Option<UserAction> {
        match event {
            BrowserEvent::NavigationRequested | BrowserEvent::TabOpened { .. } => {
                self.page_asked_at = Some(at)
            }
            BrowserEvent::NavigationCommitted | BrowserEvent::Routed => self.page_asked_at = None,
            BrowserEvent::Departing { url } => {
                let was_asked = self.page_asked_at.is_some_and(|asked| at < asked + REQUEST_TO_DEPARTURE);
                return (!was_asked).then_some(UserAction::Navigated(url));
            }
            BrowserEvent::DialogOpened { kind, message, .. } => {
                self.open_dialog = Some((kind, credential::is_named(&message)));
                return None;
            }
            BrowserEvent::DialogAnswered { accept, text } => {
                let (kind, asks_credential) = self.open_dialog.take()?;
                // The page has stood still for as long as the user took to answer.
                self.page_asked_at = self.page_asked_at.map(|_| at);
                // What the step did before it asked is still its outcome.
                let observer = std::mem::take(&mut self.activity.observer);
                self.begin(at, self.owner);
                self.activity.observer = observer;
                self.activity.observer.traffic.listen(true);
                let text = (kind == DialogKind::Prompt && accept).then(|| Template::literal(&text));
                let is_credential = asks_credential && text.is_some();
                return Some(UserAction::Answered {
                    kind,
                    answer: DialogAnswer { accept, text },
                    is_credential,
                });
            }
            _ => {}
        }
        self.activity.step.sending = at < self.input_at + IMMEDIATE;
        self.activity.apply(at, tab, event);
        None
    }

    /// Writes into the owner what it has caused by `now`.
    pub fn write(&mut self, now: Millis, step: &mut Step) {
        let (seen, requests, effects) = (&self.activity.step, &self.activity.requests, &mut step.effects);
        let since = self.input_at.max(seen.committed_at.unwrap_or(0));
        effects.navigates |= seen.effects.navigates;
        effects.opens_tab |= seen.effects.opens_tab;
        effects.closes_tab |= seen.effects.closes_tab;
        // Some pages rewrite their URL as one scrolls.
        effects.routes |= seen.effects.routes && seen.moved_at.is_some_and(|at| at < since + BUDGET);
        if self.is_quiet {
            return;
        }
        effects.requests = requests.effects(seen.began_at);
        let is_busy = !requests.outstanding(now, &[]).is_empty() || self.activity.leaving(now).is_some();
        let last_change = since.max(requests.last_change().unwrap_or(0));
        self.is_quiet = now >= since + BUDGET || (!is_busy && now >= last_change + QUIET);
        if self.is_quiet {
            self.activity.observer.stop_listening();
        }
    }
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::Action;

    use super::*;
    use crate::host::BrowserEvent::*;
    use crate::host::NewRequest;

    const TAB: TabId = TabId(1);

    fn departure() -> BrowserEvent {
        Departing { url: "http://a.test/b".into() }
    }

    #[test]
    fn a_departure_is_the_persons_unless_a_page_has_just_asked_for_it() {
        let mut timeline = Timeline::new(&[TAB]);
        timeline.apply(0, TAB, NavigationRequested);
        assert_eq!(timeline.apply(5, TAB, departure()), None);
        timeline.apply(20, TAB, NavigationCommitted);
        assert_eq!(
            timeline.apply(30, TAB, departure()),
            Some(UserAction::Navigated("http://a.test/b".into()))
        );
        // As for a `mailto:` link, which leads nowhere.
        timeline.apply(40, TAB, NavigationRequested);
        assert!(timeline.apply(40 + REQUEST_TO_DEPARTURE, TAB, departure()).is_some());
    }

    #[test]
    fn a_request_long_after_the_page_fell_quiet_is_not_the_steps_but_a_late_redirect_is() {
        let (mut timeline, mut step) =
            (Timeline::new(&[TAB]), Step::from(Action::Press { target: None, key: "a".into() }));
        timeline.begin(0, Some(1));
        let started = |path: &str| RequestStarted {
            id: path.into(),
            request: NewRequest::get(&format!("http://a.test{path}")),
        };
        let ended = RequestEnded { id: "/save".into(), error: None };
        for (at, event) in
            [(400, started("/save")), (2_000, ended), (3_000, started("/news")), (9_000, NavigationCommitted)]
        {
            timeline.write(at, &mut step);
            timeline.apply(at, TAB, event);
        }
        timeline.write(9_000, &mut step);
        let requests: Vec<_> =
            step.effects.requests.iter().map(|each| (each.path.as_str(), each.finishes)).collect();
        assert_eq!((requests, step.effects.navigates), (vec![("/save", true)], true));
    }
}
