//! What the job's tabs are doing, kept up to date from the browser's events.

use cuecast_protocol::{DialogKind, Effects, Failure, FailureKind, Text, text};
use serde_json::Value;

use super::requests::Requests;
use crate::host::{BrowserEvent, Document, DownloadId, FileChooser, HeldRequest, Millis, ProbeEvent, TabId};
use crate::oracle::Observer;

/// How long after a page asks for a navigation or a tab the browser may take to start on it.
const REQUEST_TO_START: Millis = 300;

const MAX_CONSOLE_ERRORS: usize = 50;

#[derive(Default)]
pub struct Activity {
    /// Oldest first.
    tabs: Vec<Tab>,
    /// Why the job's window can no longer be used.
    pub broken: Option<Failure>,
    pub requests: Requests,
    pub observer: Observer,
    pub step: StepActivity,
    /// With the origin that logged each.
    pub console_errors: Vec<(String, String)>,
    pub exceptions: Vec<Exception>,
    pub unanswered_dialogs: Vec<Dialog>,
    pub held_requests: Vec<HeldRequest>,
    /// How many downloads links have asked for that have not begun.
    pub awaited_downloads: usize,
    /// The last download that a step checked, and when the input before that check began.
    pub checked_download: Option<(DownloadId, Millis)>,
}

/// One that the page threw, or caught and logged.
#[derive(Clone, PartialEq)]
pub struct Exception {
    pub origin: String,
    /// With its stack.
    pub text: String,
    pub is_uncaught: bool,
}

#[derive(Default)]
struct Tab {
    id: TabId,
    leaving: Option<Leaving>,
    /// The request that brought its present document.
    document_request: Option<String>,
    is_awaiting_first_page: bool,
}

enum Leaving {
    Requested { at: Millis },
    Started { request: Option<String> },
}

/// What has happened since the current step began its input.
#[derive(Default)]
pub struct StepActivity {
    pub began_at: Millis,
    /// The input has not been handled to its end yet.
    pub sending: bool,
    /// Only the flags are set here. The requests are in [`Activity::requests`].
    pub effects: Effects,
    pub committed_at: Option<Millis>,
    /// When the first of those flags was raised.
    pub moved_at: Option<Millis>,
    tab_requested_at: Option<Millis>,
    /// Those that began with no word from the probe, whose message may be the slower one.
    early_downloads: usize,
    pub dialogs: Vec<Dialog>,
    pub file_chooser: Option<FileChooser>,
    pub drag: Option<Value>,
    pub probe_events: Vec<(Document, ProbeEvent)>,
}

#[derive(Clone, Debug)]
pub struct Dialog {
    pub tab: TabId,
    pub kind: DialogKind,
    pub message: String,
    pub url: String,
    /// It got the step's own answer.
    pub answered: bool,
    is_withheld: bool,
}

impl Dialog {
    /// For one whose origin is not allowed, and whose words may therefore not be read.
    pub fn withhold(&mut self) {
        self.is_withheld = true;
        self.message = self.shown().to_string();
    }

    pub fn shown(&self) -> Text {
        if self.is_withheld { text!("dialog-withheld") } else { Text::from(&self.message) }
    }
}

impl Activity {
    pub fn for_tabs(tabs: &[TabId]) -> Self {
        Self { tabs: tabs.iter().map(|&id| Tab { id, ..Tab::default() }).collect(), ..Self::default() }
    }

    pub fn tabs(&self) -> impl DoubleEndedIterator<Item = TabId> {
        self.tabs.iter().map(|tab| tab.id)
    }

    pub fn begin_step(&mut self, now: Millis) {
        self.step = StepActivity { began_at: now, sending: true, ..StepActivity::default() };
        self.requests.begin_step();
        self.observer.begin_step();
    }

    /// Whether the current tab is on its way to another document. If the page has only asked to go, this gives
    /// the moment at which to stop expecting it.
    pub fn leaving(&self, now: Millis) -> Option<Option<Millis>> {
        let asked = |at: Millis| Some(at + REQUEST_TO_START).filter(|&until| now < until).map(Some);
        match self.tabs.last()?.leaving {
            Some(Leaving::Started { .. }) => Some(None),
            Some(Leaving::Requested { at }) => asked(at),
            None => self.step.tab_requested_at.and_then(asked),
        }
    }

    pub fn apply(&mut self, at: Millis, tab: TabId, event: BrowserEvent) {
        if let BrowserEvent::TabOpened { loading } = event {
            let leaving = loading.then_some(Leaving::Started { request: None });
            self.tabs.push(Tab { id: tab, leaving, document_request: None, is_awaiting_first_page: loading });
        }
        let Some(index) = self.tabs.iter().position(|each| each.id == tab) else { return };
        let step = &mut self.step;
        match event {
            BrowserEvent::TabRequested => {
                step.tab_requested_at = Some(at).filter(|_| !step.effects.opens_tab)
            }
            BrowserEvent::TabOpened { .. } => (step.tab_requested_at, step.effects.opens_tab) = (None, true),
            BrowserEvent::TabClosed => self.close(at, index),
            BrowserEvent::TabCrashed => self.break_down(text!("browser-tab-crashed")),
            BrowserEvent::DebuggerDetached { by_user } => self.break_down(match by_user {
                true => text!("browser-debugging-cancelled"),
                false => text!("browser-debugger-detached"),
            }),
            BrowserEvent::RequestStarted { id, request } => {
                self.observer.traffic.started(at, tab, &id, &request, step.sending);
                self.requests.started(at, tab, id, request, step.sending)
            }
            BrowserEvent::ResponseArrived { id, reply } => {
                self.observer.traffic.answered(at, &id, &reply);
                self.requests.heard(at, &id, Some(reply.status));
            }
            BrowserEvent::DataArrived { id, bytes } => {
                self.observer.traffic.received(&id, bytes);
                self.requests.heard(at, &id, None);
            }
            BrowserEvent::RequestEnded { id, error } => {
                // A download, or a reply with no content, ends a navigation without a new document.
                self.tabs[index].leaving.take_if(|leaving| {
                    error.is_none()
                        && matches!(leaving, Leaving::Started { request: Some(own) } if *own == id)
                });
                self.observer.traffic.ended(at, &id, error.as_deref());
                self.requests.ended(at, &id, error);
            }
            BrowserEvent::RequestHeld(request) => self.held_requests.push(request),
            BrowserEvent::Bypass(bypass) => self.observer.traffic.note_bypass(bypass),
            BrowserEvent::Probe(_, ProbeEvent::DownloadRequested) => match step.early_downloads {
                0 => self.awaited_downloads += 1,
                _ => step.early_downloads -= 1,
            },
            BrowserEvent::DownloadBegan { .. } => {
                self.observer.download = true;
                match self.awaited_downloads {
                    0 => step.early_downloads += 1,
                    _ => self.awaited_downloads -= 1,
                }
            }
            BrowserEvent::ConsoleError { origin, text, is_uncaught, exception } => {
                let exception = exception.map(|text| Exception { origin: origin.clone(), text, is_uncaught });
                let has_room = self.exceptions.len() < MAX_CONSOLE_ERRORS;
                let exception = exception.filter(|it| has_room && !self.exceptions.contains(it));
                self.exceptions.extend(exception);
                if is_uncaught {
                    self.observer.note_exception(at, &origin, &text);
                }
                if self.console_errors.len() < MAX_CONSOLE_ERRORS {
                    self.console_errors.push((origin, text));
                }
            }
            BrowserEvent::DialogOpened { kind, message, url } => {
                self.unanswered_dialogs.push(Dialog {
                    tab,
                    kind,
                    message,
                    url,
                    answered: false,
                    is_withheld: false,
                });
            }
            BrowserEvent::FileChooserOpened(chooser) => step.file_chooser = Some(chooser),
            BrowserEvent::DragStarted(data) => step.drag = Some(data),
            BrowserEvent::Probe(document, event) => step.probe_events.push((document, event)),
            navigation => self.follow_navigation(at, index, navigation),
        }
        if self.step.effects.moves() {
            self.step.moved_at.get_or_insert(at);
        }
    }

    fn follow_navigation(&mut self, at: Millis, index: usize, event: BrowserEvent) {
        let tab = &mut self.tabs[index];
        let has_started = matches!(tab.leaving, Some(Leaving::Started { .. }));
        match event {
            BrowserEvent::NavigationRequested if !has_started => {
                tab.leaving = Some(Leaving::Requested { at })
            }
            BrowserEvent::NavigationStarted { request } => {
                tab.document_request = Some(request.clone());
                tab.leaving = Some(Leaving::Started { request: Some(request) });
            }
            BrowserEvent::DocumentReplaced => {
                self.observer.traffic.note_new_page();
                self.observer.traffic.abandon(at, tab.id, tab.document_request.as_deref());
                self.requests.abandon(at, tab.id, tab.document_request.as_deref());
                if has_started {
                    tab.leaving = Some(Leaving::Started { request: None });
                }
            }
            BrowserEvent::NavigationCommitted => {
                (tab.leaving, tab.is_awaiting_first_page) = (None, false);
                (self.step.committed_at, self.step.effects.navigates) = (Some(at), true);
            }
            BrowserEvent::LoadingStopped if has_started => tab.leaving = None,
            BrowserEvent::Routed => {
                tab.leaving.take_if(|_| !has_started);
                self.step.effects.routes = true;
            }
            _ => {}
        }
    }

    fn close(&mut self, at: Millis, index: usize) {
        let closed = self.tabs.remove(index);
        self.requests.abandon(at, closed.id, None);
        self.observer.traffic.abandon(at, closed.id, None);
        // Chrome closes a tab that was opened for a download, which may begin before the debugger is there to hear it.
        self.observer.download |= closed.is_awaiting_first_page;
        self.step.effects.closes_tab = true;
        if self.tabs.is_empty() {
            self.break_down(text!("browser-tab-closed"));
        }
    }

    fn break_down(&mut self, reason: Text) {
        self.broken.get_or_insert_with(|| Failure::new(FailureKind::Browser, reason));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::BrowserEvent::*;

    fn after(events: impl IntoIterator<Item = (i32, BrowserEvent)>) -> Activity {
        let mut activity = Activity::for_tabs(&[TabId(1)]);
        events.into_iter().for_each(|(tab, event)| activity.apply(0, TabId(tab), event));
        activity
    }

    fn started() -> BrowserEvent {
        NavigationStarted { request: "page".into() }
    }

    #[test]
    fn a_tab_is_leaving_from_the_request_to_the_commit() {
        assert_eq!(
            after([(1, NavigationRequested), (1, LoadingStopped)]).leaving(10),
            Some(Some(REQUEST_TO_START))
        );
        assert_eq!(after([(1, started()), (1, Routed)]).leaving(9_000), Some(None));
        assert_eq!(after([(1, started()), (1, NavigationCommitted)]).leaving(10), None);
    }

    #[test]
    fn a_tab_is_leaving_until_the_browser_lists_its_new_document() {
        let loaded = RequestEnded { id: "page".into(), error: None };
        assert_eq!(after([(1, started()), (1, DocumentReplaced), (1, loaded)]).leaving(10), Some(None));
        assert_eq!(
            after([(1, started()), (1, NavigationCommitted), (1, DocumentReplaced)]).leaving(10),
            None
        );
    }

    #[test]
    fn a_navigation_that_comes_to_nothing_is_not_waited_for() {
        assert_eq!(after([(1, NavigationRequested)]).leaving(REQUEST_TO_START), None);
        assert_eq!(
            after([(1, started()), (1, RequestEnded { id: "page".into(), error: None })]).leaving(0),
            None
        );
    }

    #[test]
    fn the_newest_tab_is_current_until_it_closes() {
        let opened = (2, TabOpened { loading: false });
        assert_eq!(after([opened.clone()]).tabs().next_back(), Some(TabId(2)));
        let closed = after([opened, (2, TabClosed)]);
        assert_eq!(closed.tabs().next_back(), Some(TabId(1)));
        assert!(closed.broken.is_none());
    }

    #[test]
    fn a_links_download_is_awaited_until_it_begins_whichever_is_heard_of_first() {
        let asked = (1, Probe(Document { tab: TabId(1), id: "a".into() }, ProbeEvent::DownloadRequested));
        let began = (1, DownloadBegan { name: "a.csv".into() });
        assert_eq!(after([asked.clone()]).awaited_downloads, 1);
        assert_eq!(after([asked.clone(), began.clone()]).awaited_downloads, 0);
        assert_eq!(after([began, asked]).awaited_downloads, 0);
    }

    #[test]
    fn closing_the_last_tab_breaks_the_job() {
        assert_eq!(after([(1, TabClosed)]).broken.unwrap().message.to_string(), "The job's tab was closed.");
    }
}
