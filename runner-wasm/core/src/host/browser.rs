//! The browser, as the core drives it.

use cuecast_protocol::{Rect, Settings, Text, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{FileChooser, HeldRequest, Inbox, Process};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TabId(pub i32);

/// One document in one frame. A navigation makes another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Document {
    pub tab: TabId,
    pub id: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FrameInfo {
    pub document: Document,
    /// The id of the parent's document. The top frame has none.
    pub parent: Option<String>,
    pub url: String,
    /// It shows Chrome's error page.
    pub failed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BrowserError {
    /// The document or tab has gone, or is not ready yet.
    Gone,

    Unresponsive,
    /// Chrome's own words are [`Text::Plain`].
    Failed(Text),
}

impl From<BrowserError> for Text {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Gone => text!("browser-page-replaced"),
            BrowserError::Unresponsive => text!("browser-page-unresponsive"),
            BrowserError::Failed(cause) => cause,
        }
    }
}

pub type BrowserResult<T> = Result<T, BrowserError>;

/// In CSS pixels of a viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    /// `KeyboardEvent.key`.
    pub key: String,
    /// `KeyboardEvent.code`.
    pub code: String,
    pub key_code: u8,
    /// What it types, if anything.
    pub text: String,
    /// Alt is 1, Control 2, Meta 4 and Shift 8.
    pub modifiers: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DragPhase {
    Enter,
    Over,
    Drop,
    Cancel,
}

#[derive(Clone, PartialEq)]
pub enum Input {
    MouseMove {
        at: Point,
        held: bool,
    },
    MouseDown {
        at: Point,
        button: Button,
        count: u8,
    },
    MouseUp {
        at: Point,
        button: Button,
        count: u8,
    },
    KeyDown(Key),
    KeyUp(Key),
    InsertText(String),
    /// Carries on an HTML drag that the browser reported with its `data`.
    Drag {
        phase: DragPhase,
        at: Point,
        data: Value,
    },
}

#[derive(Clone, Serialize)]
pub struct OfferedFile<'a> {
    pub name: &'a str,
    pub media_type: &'a str,
    pub base64: &'a str,
}

/// Every call ends: one that Chrome never answers is [`BrowserError::Unresponsive`].
pub trait Browser {
    /// Events from the job's own tabs.
    fn inbox(&self) -> &Inbox;

    fn scripts(&self) -> &impl super::Scripts;

    /// Opens a blank window under the runner's control. Tabs that its pages open come under it too.
    async fn open_window(&self, incognito: bool, settings: &Settings) -> BrowserResult<TabId>;
    async fn show_tab(&self, tab: TabId) -> BrowserResult<()>;
    async fn close_tab(&self, tab: TabId);
    /// Closes every tab under the runner's control, also those of a worker that was stopped.
    async fn close_tabs(&self);
    /// Whether the whole browser is shutting down.
    async fn is_quitting(&self) -> bool;
    /// Removes cookies and storage. Only a throwaway profile has the permission for it.
    async fn clear_profile(&self) -> BrowserResult<()>;

    async fn frames(&self, tab: TabId) -> BrowserResult<Vec<FrameInfo>>;

    async fn top_frame(&self, tab: TabId) -> BrowserResult<FrameInfo> {
        self.frames(tab).await?.into_iter().find(|frame| frame.parent.is_none()).ok_or(BrowserError::Gone)
    }
    /// Starts a navigation. The inner error is Chrome's name for why it failed.
    async fn navigate(&self, tab: TabId, url: &str) -> BrowserResult<Result<(), Text>>;
    /// Returns once the events that the tab has raised so far are in the inbox.
    async fn flush_events(&self, tab: TabId) -> BrowserResult<()>;
    async fn call_probe(&self, document: &Document, request: Value) -> BrowserResult<Value>;
    /// As much of a reply's body as has arrived, whether or not the page has read it. One that is too long is `null`.
    async fn reply_text(&self, process: &Process, request: &str) -> BrowserResult<String>;

    /// While this is on, the requests of the job's tabs that may change data wait for an answer.
    async fn hold_requests(&self, is_on: bool) -> BrowserResult<()>;
    async fn answer_held(&self, request: &HeldRequest, may_be_sent: bool);

    /// Whether shortcuts take Meta and not Control.
    fn is_mac(&self) -> bool;
    /// Sends all of `inputs` together, as trusted input.
    async fn send_input(&self, tab: TabId, inputs: &[Input]) -> BrowserResult<()>;
    async fn answer_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> BrowserResult<()>;
    /// Turn on before input that may open a file chooser, and off after it, so that the chooser's input element stays
    /// alive.
    async fn expect_file_chooser(&self, tab: TabId, is_expected: bool);
    async fn answer_file_chooser(
        &self,
        chooser: &FileChooser,
        files: &[OfferedFile<'_>],
    ) -> BrowserResult<()>;

    /// A JPEG of the viewport.
    async fn screenshot(&self, tab: TabId) -> BrowserResult<Vec<u8>>;
    /// Paints over `masks`, which are measured in a viewport of `viewport_width`.
    async fn paint_over(&self, jpeg: &[u8], viewport_width: f64, masks: &[Rect]) -> BrowserResult<Vec<u8>>;
}
