//! What a probe reports while it watches input.

use cuecast_elements::Handle;
use cuecast_elements::pointing::Trail;
use cuecast_protocol::{Rect, UploadFile};
use serde::Deserialize;

use super::Millis;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct InputReport {
    pub input: InputEvent,
    pub handle: Handle,
    /// The frame before the page could react. It comes with the input that begins a gesture.
    pub description: Option<String>,
    /// When the page got the input. Reports and the debugger's events may overtake each other.
    pub at: Millis,
    /// Counts a followed document's reports, since one that was not stored is sent again.
    #[serde(default)]
    pub number: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum InputEvent {
    Press {
        button: i16,
        /// On the page, and not in the viewport.
        point: [f64; 2],
        modified: bool,
        on_scrollbar: bool,
        closed_root: bool,
        trail: Option<Trail>,
    },
    Release(Release),
    /// The click that follows a press, if it reached the pressed element.
    Click,
    DoubleClick,
    Toggle {
        checked: bool,
    },
    Key(KeyPress),
    /// Text is about to be inserted or deleted.
    Edit,
    /// What the field that is being typed into holds now.
    Value {
        text: String,
        /// In place of `text`, for a rich text: a description of its parent.
        surroundings: Option<String>,
        /// The browser has just made this change, and the page's handlers have not run yet.
        typed: bool,
    },
    /// In a native select.
    Choose {
        options: Vec<Handle>,
    },
    /// Files were chosen, or dropped from outside the browser. Their contents follow, unless they are too large.
    Files {
        dropped: bool,
    },
    FileContents {
        files: Vec<UploadFile>,
    },
    /// A scroll by the user, which has changed the page.
    Scroll {
        top: u32,
    },
    Pick {
        trail: Option<Trail>,
    },
    PickCancelled,
    /// The pointer, or a scroll, has come to rest.
    Rest {
        scrolled: bool,
    },
    /// Something began to slide, grow or fade since the last press or key.
    Motion,
    /// The page itself is going back or forward.
    PageTraverses,
    /// The top document is going, and no script has closed its window.
    Left,
    /// An iframe took the focus.
    EnterFrame {
        src: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Release {
    /// The event: `pointerup`, `drop`, or `dragend` where there was no drop.
    pub by: String,
    pub point: [f64; 2],
    /// The elements at that point, topmost first.
    pub under: Vec<Handle>,
    /// Where the pressed element is by now, on the page.
    pub pressed_box: Rect,
    pub selects_text: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct KeyPress {
    pub key: String,
    pub modifiers: Vec<String>,
    /// It belongs to an input method.
    pub composing: bool,
    /// The element holds no text, and the key is not being held down.
    pub in_empty: bool,
    pub closed_root: bool,
}
