//! What the probe can be asked. `extension/content.js` has a function for each request, under the request's name.

use std::collections::BTreeMap;

use cuecast_elements::{GuardedText, Handle, ListFilter};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::replies::*;
use crate::host::{Millis, OfferedFile, Point};
use crate::oracle::Look;

pub trait Request: Serialize {
    const OPERATION: &'static str;
    type Reply: DeserializeOwned;
}

macro_rules! replies {
    ($($request:ident $(<$lifetime:lifetime>)? => $reply:ty,)*) => {
        $(impl Request for $request $(<$lifetime>)? {
            const OPERATION: &'static str = stringify!($request);
            type Reply = $reply;
        })*

        #[test]
        fn the_content_script_serves_every_request() {
            let script = include_str!("../../../../../extension/content.js");
            $(assert!(script.contains(&format!("\n  {}: ", $request::OPERATION)), stringify!($request));)*
        }
    };
}

replies! {
    Describe<'_> => Described,
    RunSelector<'_> => Option<Vec<Handle>>,
    GetFrameState => FrameState,
    GetVisualState => VisualState,
    GetText => String,
    GetCsrfHeaders => BTreeMap<String, String>,
    GetValue => Option<String>,
    GetNotices => Look,
    ListFrames => Vec<FrameElement>,
    Measure<'_> => Option<Measurement>,
    HitTest<'_> => Vec<Vec<Handle>>,
    AwaitIdle => Idle,
    AwaitChange => (),
    Scroll => Option<Scrolled>,
    ArmGuard<'_> => Arming,
    DisarmGuard => (),
    FocusField<'_> => FieldReply,
    SetValue<'_> => FieldReply,
    Paste<'_> => FieldReply,
    ChooseOption<'_> => FieldReply,
    AttachFiles<'_> => FieldReply,
    Watch => (),
    Follow<'_> => String,
}

#[derive(Serialize)]
pub struct Describe<'a> {
    /// A question, as JSON, that the frame's own wasm may answer. Without one, the reply is always the description.
    pub ask: Option<String>,
    /// Marks the elements that match it.
    pub css: Option<&'a str>,
    pub filter: Option<ListFilter<'a>>,
}

/// Gives the matches of one of an imported step's selectors, or `None` if it is malformed.
#[derive(Serialize)]
pub struct RunSelector<'a> {
    pub kind: SelectorKind,
    pub text: &'a str,
    pub within: Option<&'a [Handle]>,
}

/// Gives the CSRF tokens in the document, each under the header that its framework takes it in.
#[derive(Serialize)]
pub struct GetCsrfHeaders;

#[derive(Serialize)]
pub struct GetFrameState;

#[derive(Serialize)]
pub struct GetVisualState;

/// Gives all that the frame shows as text, apart from its secret fields.
#[derive(Serialize)]
pub struct GetText;

/// Gives what an input or a text area holds, unless it has gone.
#[derive(Serialize)]
pub struct GetValue {
    pub handle: Handle,
}

#[derive(Serialize)]
pub struct GetNotices;

#[derive(Serialize)]
pub struct ListFrames;

/// Gives `None` if the first element has gone.
#[derive(Serialize)]
pub struct Measure<'a> {
    pub handles: &'a [Handle],
    pub align: Option<&'a str>,
    pub frames: u8,
    /// To hit-test once the frames have passed.
    pub point: Option<Point>,
}

/// Gives, for each point, the topmost element and its ancestors.
#[derive(Serialize)]
pub struct HitTest<'a> {
    pub points: &'a [Point],
}

/// Waits for the document to load, for some frames, and for the tasks that are queued.
#[derive(Serialize)]
pub struct AwaitIdle {
    pub load_ms: Millis,
    pub frames: u8,
}

/// Returns when the document next changes.
#[derive(Serialize)]
pub struct AwaitChange {
    pub limit_ms: Millis,
}

/// Scrolls an element or the page. With no `top` it only reports. Gives `None` if the element has gone.
#[derive(Serialize)]
pub struct Scroll {
    pub handle: Option<Handle>,
    pub top: Option<f64>,
}

#[derive(Serialize)]
pub struct ArmGuard<'a> {
    pub gesture: Gesture,
    /// With `None`, input may land anywhere in the frame.
    pub accept: Option<&'a [Handle]>,
    pub avoid: &'a [Handle],
    pub guarded_texts: &'a [GuardedText],
    /// First gives a handle to every element, also to those that descriptions have left out.
    pub number_all: bool,
}

#[derive(Serialize)]
pub struct DisarmGuard;

#[derive(Serialize)]
pub struct FocusField<'a> {
    pub handle: Handle,
    pub guarded_texts: &'a [GuardedText],
    pub select_all: bool,
    pub secret: bool,
}

#[derive(Serialize)]
pub struct SetValue<'a> {
    pub handle: Handle,
    pub guarded_texts: &'a [GuardedText],
    pub value: &'a str,
}

#[derive(Serialize)]
pub struct Paste<'a> {
    pub handle: Handle,
    pub text: &'a str,
}

#[derive(Serialize)]
pub struct ChooseOption<'a> {
    pub handle: Handle,
    pub guarded_texts: &'a [GuardedText],
    pub option: Handle,
}

#[derive(Serialize)]
pub struct AttachFiles<'a> {
    pub handle: Handle,
    pub guarded_texts: &'a [GuardedText],
    pub files: &'a [OfferedFile<'a>],
}

/// Turns the reporting of input on or off.
#[derive(Serialize)]
pub struct Watch {
    pub on: bool,
}

/// Follows the user during a manual recording, and gives the page's title.
#[derive(Serialize)]
pub struct Follow<'a> {
    /// `None` ends the following.
    pub recording: Option<&'a str>,
    pub mode: FollowMode,
    /// The number of the last report that has been kept.
    pub stored: u32,
    pub max_file_bytes: usize,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SelectorKind {
    Css,
    Pierce,
    Xpath,
    Text,
    LinkText,
    PartialLinkText,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Click,
    Drag,
    Hover,
    Drop,
    Keys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FollowMode {
    Record,
    Pick,
    Pause,
}
