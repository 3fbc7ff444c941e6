//! What the probe replies.

use cuecast_elements::Handle;
use cuecast_protocol::Rect;
use serde::Deserialize;

use crate::host::{Millis, Point};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Described {
    Answer(String),
    Description(String),
    BadSelector,
}

#[derive(Deserialize)]
pub struct FrameState {
    pub title: String,
    pub name: String,
    /// Its place among its parent's frames, or -1 in a shadow tree.
    pub index: i32,
    pub origin: String,
    /// The element that has the focus within this frame, and whether the frame itself has it.
    pub focused: Option<Handle>,
    pub has_focus: bool,
    pub has_selection: bool,
}

/// What a screenshot of a frame depends on.
#[derive(Deserialize)]
pub struct VisualState {
    pub viewport: [f64; 2],
    pub zoom: Zoom,
    /// The frame has, or has had, a password field.
    pub has_secret_fields: bool,
    /// What the fields that hold text are called.
    pub filled_fields: Vec<String>,
    /// Its text has a word that is long enough to be a token.
    pub has_long_word: bool,
}

/// Pinch zoom: the part of the viewport that shows, and so is in a screenshot.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Zoom {
    left: f64,
    top: f64,
    scale: f64,
}

impl Zoom {
    /// Where a box of the viewport lies in the screenshot.
    pub fn to_screenshot(self, Rect { x, y, width, height }: Rect) -> Rect {
        let Self { left, top, scale } = self;
        Rect { x: (x - left) * scale, y: (y - top) * scale, width: width * scale, height: height * scale }
    }
}

#[derive(Deserialize)]
pub struct Arming {
    /// It tells the elements already seen from later ones.
    pub newest: Handle,
    /// The field that has the focus, which may react to losing it.
    pub editing: Option<Handle>,
}

#[derive(Deserialize)]
pub struct FrameElement {
    pub handle: Handle,
    pub index: i32,
    pub src: String,
    pub name: String,
    pub visible: bool,
    pub inset: Inset,
}

/// Where a frame's viewport lies in its parent's.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Inset {
    pub rect: Rect,
    pub scale: [f64; 2],
}

#[derive(Deserialize)]
pub struct Measurement {
    /// Each element's boxes, before and after the frames that were waited for.
    pub before: Vec<Vec<Rect>>,
    pub after: Vec<Vec<Rect>>,
    pub viewport: [f64; 2],
    pub parsed: bool,
    /// Those of the element and its ancestors.
    pub animations: Vec<Animation>,
    pub inset: Option<Inset>,
    /// The topmost element at the request's point, and its ancestors.
    pub hit: Vec<Handle>,
}

#[derive(Deserialize)]
pub struct Idle {
    pub animations: Vec<Animation>,
}

#[derive(Deserialize)]
pub struct Animation {
    /// `None` if it never ends.
    pub remaining_ms: Option<Millis>,
    pub properties: Vec<String>,
    /// What it animates holds text or controls.
    pub has_content: bool,
}

#[derive(Deserialize)]
pub struct Scrolled {
    pub top: f64,
    pub shown: f64,
    pub height: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldReply {
    Done,
    Refused,
    /// The element has gone, or its guarded texts have changed. Nothing was done.
    Changed,
}

impl Inset {
    pub fn point(&self, inner: Point) -> Point {
        Point { x: self.rect.x + inner.x * self.scale[0], y: self.rect.y + inner.y * self.scale[1] }
    }

    pub fn rect(&self, inner: Rect) -> Rect {
        let Point { x, y } = self.point(Point { x: inner.x, y: inner.y });
        Rect { x, y, width: inner.width * self.scale[0], height: inner.height * self.scale[1] }
    }
}

impl Animation {
    /// It moves or resizes what it animates, unlike a change of colour or shadow.
    pub fn moves(&self) -> bool {
        const MOVING: [&str; 13] = [
            "transform",
            "translate",
            "scale",
            "rotate",
            "top",
            "left",
            "right",
            "bottom",
            "width",
            "height",
            "margin",
            "gridtemplate",
            "flex",
        ];
        let moves = |property: &String| {
            let name = property.to_lowercase();
            MOVING
                .iter()
                .any(|each| name.trim_start_matches("max").trim_start_matches("min").starts_with(each))
        };
        self.properties.iter().any(moves)
    }

    /// It changes what a next step could find or hit, unlike a button's ripple.
    pub fn changes_content(&self) -> bool {
        self.has_content
            && (self.moves() || self.properties.iter().any(|name| name == "opacity" || name == "visibility"))
    }
}
