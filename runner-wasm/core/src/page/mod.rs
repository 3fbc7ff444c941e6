//! Reads the current tab: its frames, their probes and screenshots. Nothing here sends input.

mod activity;
mod csp;
mod error;
mod evidence;
mod frames;
mod observing;
mod pauses;
pub mod probe;
mod redaction;
mod requests;
mod screenshot_queue;
mod screenshots;
mod shown;
mod signatures;
mod stuck;
mod tabs;
mod view;

use std::cell::{Cell, RefCell, RefMut};
use std::collections::HashMap;

use cuecast_protocol::footprint::TextFilter;
use cuecast_protocol::{Failure, Host as Answerer, Settings, Template};

pub use self::activity::{Activity, Dialog, Exception};
pub use self::error::{AttemptError, unless_gone};
pub use self::frames::{Frame, FrameTree, SIDE_FRAME_LIMIT};
pub use self::observing::LOOK_PAUSE;
use self::pauses::Pauses;
pub use self::probe::Zoom;
pub use self::screenshot_queue::PendingScreenshot;
use self::screenshot_queue::ScreenshotQueue;
pub use self::screenshots::{CapturedScreenshot, RawScreenshot, ShownTexts};
use self::signatures::Signatures;
use self::tabs::Tabs;
pub use self::view::View;
use crate::host::{Document, Host};
use crate::urls::{OwnServer, Policy};
use crate::values::{Entropy, Values};

/// Its users take turns on one thread, so none may hold a borrow across an `await`.
pub struct Page<'a, H> {
    pub host: &'a H,
    pub tabs: Tabs<'a, H>,
    /// The case's variables, and the secrets to mask in whatever is read.
    pub values: RefCell<Values>,
    pub screenshots: ScreenshotQueue,
    pub pauses: Pauses,
    /// How many steps of the job have begun their input.
    pub inputs: Cell<u32>,
    /// The top frame's URL when it was last read.
    pub last_url: RefCell<String>,
    pub answered_by: Cell<Option<Answerer>>,
    /// What the case has shown so far, in a mapping run.
    pub shown: RefCell<Option<TextFilter>>,
    /// A document that stopped responding, and has not answered since.
    stuck: RefCell<Option<Document>>,
    document_numbers: RefCell<HashMap<Document, u32>>,
}

impl<'a, H: Host> Page<'a, H> {
    pub fn new(host: &'a H, allowed_origins: &[String], own_server: OwnServer) -> Self {
        let tabs = Tabs::new(host, Policy::new(allowed_origins, own_server));
        let (values, screenshots, pauses, inputs, last_url, answered_by, stuck, document_numbers) =
            Default::default();
        Self {
            host,
            tabs,
            shown: RefCell::default(),
            values,
            screenshots,
            pauses,
            inputs,
            last_url,
            answered_by,
            stuck,
            document_numbers,
        }
    }

    /// Gets a blank tab ready for a case.
    pub async fn reset(&self, incognito: bool, settings: &Settings) -> Result<(), Failure> {
        self.tabs.prepare_window(incognito, settings, self.stuck.take().is_some()).await
    }

    /// Gets a blank tab in the case's own session, if its window can still be used.
    pub async fn leave(&self, incognito: bool, settings: &Settings) -> Result<(), Failure> {
        if self.is_usable() { self.tabs.reset_window().await } else { self.reset(incognito, settings).await }
    }

    /// The tab has not hung, crashed or been closed.
    pub fn is_usable(&self) -> bool {
        self.stuck.borrow().is_none() && self.activity().broken.is_none()
    }

    /// The credentials of the case's own requests so far.
    pub fn signatures(&self) -> RefMut<'_, Signatures> {
        drop(self.activity());
        self.tabs.signatures.borrow_mut()
    }

    pub fn activity(&self) -> RefMut<'_, Activity> {
        self.tabs.activity()
    }

    /// The origin of `url`, if it is allowed.
    pub fn admit(&self, url: &str) -> Result<String, Failure> {
        self.tabs.policy.borrow().admit(url)
    }

    pub fn is_allowed(&self, url: &str) -> bool {
        self.admit(url).is_ok()
    }

    pub fn expand(&self, template: &Template) -> Result<String, Failure> {
        self.values.borrow_mut().expand(template, || self.entropy())
    }

    pub fn entropy(&self) -> Entropy {
        Entropy { now: self.host.now(), random: self.host.random_id() }
    }
}
