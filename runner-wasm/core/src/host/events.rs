//! What the browser tells the core.

use std::cell::RefCell;

use cuecast_elements::Handle;
use cuecast_protocol::{Bypass, DialogKind};
use serde::Deserialize;
use serde_json::Value;

use super::{Document, InputReport, Millis, Process, Signal, TabId};

#[derive(Default)]
pub struct Inbox {
    events: RefCell<Vec<(Millis, TabId, BrowserEvent)>>,
    arrival: Signal,
}

impl Inbox {
    pub fn push(&self, at: Millis, tab: TabId, event: BrowserEvent) {
        self.events.borrow_mut().push((at, tab, event));
        self.arrival.raise();
    }

    pub(crate) fn take(&self) -> Vec<(Millis, TabId, BrowserEvent)> {
        self.events.take()
    }

    pub(crate) fn next_arrival(&self) -> impl Future<Output = ()> + use<> {
        self.arrival.raised()
    }
}

/// Navigation events are about the top frame. A subframe's navigation shows as its request.
#[derive(Clone, Debug, PartialEq)]
pub enum BrowserEvent {
    /// A page asked for a new tab, which does not exist yet.
    TabRequested,
    /// `loading` is false for a blank tab, which its opener may write into.
    TabOpened {
        loading: bool,
    },
    TabClosed,
    TabCrashed,
    /// `by_user` is true if they cancelled Chrome's debugging bar.
    DebuggerDetached {
        by_user: bool,
    },

    /// A page asked to navigate. The browser may yet do nothing, as for a `mailto:` link.
    NavigationRequested,
    /// `request` is the id of the request for the new document.
    NavigationStarted {
        request: String,
    },
    /// The page's process has the new document. This comes in order with that document's requests.
    DocumentReplaced,
    /// The browser lists the new document among the tab's frames. This may come before or after `DocumentReplaced`.
    NavigationCommitted,
    LoadingStopped,
    /// The URL changed within the document.
    Routed,
    /// In a followed tab: a navigation to `url` has started, whether the page or the user started it.
    Departing {
        url: String,
    },
    /// In a followed tab: a frame at any depth has a new document.
    FrameCommitted,

    RequestStarted {
        id: String,
        request: NewRequest,
    },
    ResponseArrived {
        id: String,
        reply: Reply,
    },
    DataArrived {
        id: String,
        bytes: usize,
    },
    RequestEnded {
        id: String,
        error: Option<String>,
    },

    /// While requests are held: this one waits for [`super::Browser::answer_held`].
    RequestHeld(HeldRequest),
    /// The page got a service worker, opened a WebSocket, or sent a message through one.
    Bypass(Bypass),

    DownloadBegan {
        name: String,
    },

    ConsoleError {
        origin: String,
        text: String,
        /// The page threw it, and did not only log it.
        is_uncaught: bool,
        /// What was thrown, or the `Error` among what was logged, with its stack as V8 writes it.
        exception: Option<String>,
    },
    DialogOpened {
        kind: DialogKind,
        message: String,
        url: String,
    },
    /// In a followed tab, where it is the user who answers.
    DialogAnswered {
        accept: bool,
        text: String,
    },
    FileChooserOpened(FileChooser),
    /// The page began an HTML drag, which the browser holds for the runner to carry on.
    DragStarted(Value),
    Probe(Document, ProbeEvent),
    /// A report that a document sent while no worker was connected to it. The document may be any, and may have gone.
    InputPosted(Document, Box<InputReport>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewRequest {
    pub method: String,
    pub url: String,
    /// Only for a request by `fetch` or `XMLHttpRequest`.
    pub headers: Vec<(String, String)>,
    /// Empty if it is a long one.
    pub body: String,
    pub kind: RequestKind,
    /// The URL of the document that it is for.
    pub page: String,
    pub timers: Timers,
    /// The status of the reply that sent it on to this URL.
    pub redirected: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeldRequest {
    pub process: Process,
    /// The debugger's id for answering it.
    pub ticket: String,
    /// Its id in the other events about it.
    pub id: String,
    /// It follows a redirect of one that was sent.
    pub is_redirect: bool,
    /// It lacks what only the page knows, such as its timers.
    pub request: NewRequest,
}

/// The timers in the chain of callbacks that led to a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timers {
    pub timeouts: u8,
    pub has_interval: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub media_type: String,
    /// Its `Content-Length`.
    pub length: Option<usize>,
    /// The process to ask for its body.
    pub process: Process,
    pub document: Option<DocumentResponse>,
    pub is_from_service_worker: bool,
}

#[cfg(test)]
impl NewRequest {
    pub fn get(url: &str) -> Self {
        Self {
            method: "GET".into(),
            url: url.into(),
            headers: Vec::new(),
            body: String::new(),
            kind: RequestKind::Fetch,
            page: url.into(),
            timers: Timers::default(),
            redirected: None,
        }
    }
}

/// What the response that brings a frame's document says about it.
#[derive(Clone, Debug, PartialEq)]
pub struct DocumentResponse {
    pub url: String,
    /// The value of a CueCast server's header.
    pub server_id: Option<String>,
    /// Its Content Security Policies, enforced or only reported, one on each line.
    pub security_policies: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    Document,
    /// By `fetch` or `XMLHttpRequest`.
    Fetch,
    Script,
    StyleSheet,
    Beacon,
    /// Images, fonts and streams.
    Other,
}

impl RequestKind {
    /// Only these are recorded, since scripts and styles may come from the cache next time.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Document | Self::Fetch)
    }

    pub fn is_awaited(self) -> bool {
        !matches!(self, Self::Beacon | Self::Other)
    }
}

/// The input whose chooser the browser held back, in the debugger's terms.
#[derive(Clone, Debug, PartialEq)]
pub struct FileChooser {
    pub tab: TabId,
    pub session: Option<String>,
    pub frame: String,
    pub node: i64,
    pub multiple: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ProbeEvent {
    Guard {
        landing: Landing,
        handle: Option<Handle>,
    },
    /// A link with the `download` attribute was followed. The debugger says nothing until its reply begins.
    DownloadRequested,
    /// While recording.
    Input(Box<InputReport>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Landing {
    /// A press, a key or a text reached the target.
    Arrived,
    /// The press was followed by a click on the target.
    Clicked,
    /// It met another element, and the page never saw it.
    Cancelled,
}
