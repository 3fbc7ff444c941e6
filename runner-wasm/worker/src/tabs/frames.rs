//! A tab's frames. A step asks for them many times, so Chrome's answer is cached until the tab has an event.

use std::cell::RefCell;
use std::rc::Rc;

use cuecast_core::host::{BrowserError, BrowserResult, Clock, Document, FrameInfo, Millis, TabId};
use cuecast_core::without_credentials;
use serde::Deserialize;
use serde_json::json;

use crate::api;
use crate::clock::SystemClock;

/// The cache also expires, since some changes raise no event.
const KEEPING_TIME: Millis = 100;

const NAVIGATION_EVENTS: [&str; 6] = [
    "onBeforeNavigate",
    "onCommitted",
    "onErrorOccurred",
    "onHistoryStateUpdated",
    "onReferenceFragmentUpdated",
    "onTabReplaced",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    document_id: String,
    parent_document_id: Option<String>,
    document_lifecycle: String,
    frame_type: String,
    url: String,
    error_occurred: bool,
}

struct Listing {
    tab: TabId,
    asked_at: Millis,
    /// Empty until Chrome has answered.
    frames: RefCell<Vec<FrameInfo>>,
}

#[derive(Default)]
pub struct Frames(RefCell<Option<Rc<Listing>>>);

impl Frames {
    pub fn watch() -> Rc<Self> {
        let frames = Rc::<Self>::default();
        for event in NAVIGATION_EVENTS {
            let frames = frames.clone();
            api::listen(&format!("webNavigation.{event}"), move |_| frames.forget());
        }
        frames
    }

    /// An answer that is on its way is forgotten too.
    pub fn forget(&self) {
        self.0.take();
    }

    pub async fn of(&self, tab: TabId) -> BrowserResult<Vec<FrameInfo>> {
        let now = SystemClock.now();
        let kept =
            self.0.borrow().clone().filter(|kept| kept.tab == tab && now < kept.asked_at + KEEPING_TIME);
        if let Some(frames) =
            kept.map(|kept| kept.frames.borrow().clone()).filter(|frames| !frames.is_empty())
        {
            return Ok(frames);
        }
        let listing = Rc::new(Listing { tab, asked_at: now, frames: RefCell::default() });
        self.0.replace(Some(listing.clone()));
        let frames = ask_chrome(tab).await?;
        listing.frames.replace(frames.clone());
        Ok(frames)
    }
}

async fn ask_chrome(tab: TabId) -> BrowserResult<Vec<FrameInfo>> {
    let frames: Option<Vec<Frame>> =
        api::call("webNavigation.getAllFrames", &[json!({ "tabId": tab.0 })]).await?;
    let is_shown = |frame: &Frame| frame.document_lifecycle == "active" && frame.frame_type != "fenced_frame";
    let info = |frame: Frame| FrameInfo {
        document: Document { tab, id: frame.document_id },
        parent: frame.parent_document_id,
        url: without_credentials(frame.url),
        failed: frame.error_occurred,
    };
    Ok(frames.ok_or(BrowserError::Gone)?.into_iter().filter(is_shown).map(info).collect())
}
