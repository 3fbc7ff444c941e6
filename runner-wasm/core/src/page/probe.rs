//! Requests to the probe in a frame, and its replies.

use cuecast_elements::{Answer, Ask, Control, Focus, Handle, Question, Witness};
use cuecast_protocol::{Host as Answerer, MASK, Rect, Selector, text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{AttemptError, Frame, Page};
use crate::host::{BrowserError, BrowserResult, Document, Host, Millis, OfferedFile, Point};

#[derive(Serialize)]
#[serde(tag = "operation", rename_all = "snake_case")]
pub enum Request<'a> {
    /// Gives a [`Described`]. Without `ask`, it is always the description.
    Ask {
        ask: Option<String>,
        css: Option<&'a str>,
        focus: Option<Focus<'a>>,
    },
    /// Gives the handles that one of an imported step's selectors matches, unless it is malformed.
    Select {
        kind: &'a str,
        text: &'a str,
        within: Option<&'a [Handle]>,
    },
    /// Gives a [`FrameState`].
    Place,
    /// Gives a [`Scene`].
    Scene,
    /// Gives all that the frame shows as text, apart from its secret fields.
    Text,
    /// Gives the [`FrameElement`]s.
    Frames,
    /// Gives a [`Measure`], unless the first element has gone.
    Measure {
        handles: &'a [Handle],
        align: Option<&'a str>,
        frames: u8,
        /// To hit-test once the frames have passed.
        point: Option<Point>,
    },
    /// Gives, for each point, the topmost element and its ancestors.
    Hit {
        points: &'a [Point],
    },
    /// Gives a [`Calm`].
    Calm {
        load_ms: Millis,
        frames: u8,
    },
    /// Gives a [`Look`](crate::oracle::Look).
    Notices,
    /// Returns when the document next changes.
    Change {
        limit_ms: Millis,
    },
    /// Gives a [`Scrolled`], unless the element has gone.
    Scroll {
        handle: Option<Handle>,
        top: Option<f64>,
    },
    /// Gives an [`Arming`]. With no `accept`, input may land anywhere in the frame.
    Arm {
        gesture: Gesture,
        accept: Option<&'a [Handle]>,
        avoid: &'a [Handle],
        witnesses: &'a [Witness],
        /// First gives a handle to every element, also to those that descriptions have left out.
        number_all: bool,
    },
    Disarm,
    /// This and the next four give a [`FieldReply`].
    Focus {
        handle: Handle,
        witnesses: &'a [Witness],
        select_all: bool,
        secret: bool,
    },
    SetValue {
        handle: Handle,
        witnesses: &'a [Witness],
        value: &'a str,
    },
    Paste {
        handle: Handle,
        text: &'a str,
    },
    Choose {
        handle: Handle,
        witnesses: &'a [Witness],
        option: Handle,
    },
    Attach {
        handle: Handle,
        witnesses: &'a [Witness],
        files: &'a [OfferedFile<'a>],
    },
    /// Gives what an input or a text area holds, unless it has gone.
    Value {
        handle: Handle,
    },
    Watch {
        on: bool,
    },
    /// Gives the title. With no `recording`, the following ends. `stored` is the number of the last report kept.
    Follow {
        recording: Option<&'a str>,
        mode: FollowMode,
        stored: u32,
        max_file_bytes: usize,
    },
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

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Described {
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
pub struct Scene {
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
pub struct Measure {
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
pub struct Calm {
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
    /// The element has gone, or its witnesses have changed. Nothing was done.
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

impl<H: Host> Page<'_, H> {
    pub async fn probe<R: DeserializeOwned>(
        &self,
        document: &Document,
        request: Request<'_>,
    ) -> BrowserResult<R> {
        let request = serde_json::to_value(request).expect("probe requests serialise");
        let reply = self.unless_stuck(document, self.host.call_probe(document, request)).await?;
        serde_json::from_value(reply).map_err(|_| BrowserError::Failed(text!("browser-bad-probe-reply")))
    }

    /// Tries the part of the page that bears on the question, and then the whole.
    pub async fn ask(&self, frame: &Frame, question: Question) -> Result<Answer, AttemptError> {
        let ask = self.with_secrets(question);
        match self.ask_about(frame, &ask, ask.question.focus()).await? {
            Answer::NeedsWholePage => self.ask_about(frame, &ask, None).await,
            answer => Ok(answer),
        }
    }

    /// Answers in the frame where it can, and here otherwise.
    async fn ask_about(
        &self,
        frame: &Frame,
        ask: &Ask,
        focus: Option<Focus<'_>>,
    ) -> Result<Answer, AttemptError> {
        let css = match &ask.question {
            Question::Search { selector: Selector::Css(css), .. } => Some(css.as_str()),
            _ => None,
        };
        let request = Request::Ask { ask: self.survey_for(frame, ask), css, focus };
        let (answerer, answer) = match self.probe(&frame.document, request).await? {
            Described::Answer(json) => (
                Answerer::ContentScript,
                serde_json::from_str(&json).unwrap_or(Answer::Unreadable("bad answer".into())),
            ),
            Described::Description(description) => {
                (Answerer::Worker, cuecast_elements::answer(&description, ask))
            }
            Described::BadSelector => {
                return Err(AttemptError::invalid(text!(
                    "failed-bad-selector",
                    kind = "CSS",
                    selector = css.unwrap_or_default()
                )));
            }
        };
        self.answered_by.set(Some(answerer));
        Ok(answer)
    }

    /// The question as JSON, if the frame's own wasm may answer it.
    fn survey_for(&self, frame: &Frame, Ask { question, secrets }: &Ask) -> Option<String> {
        let Question::Survey(question) = question else { return None };
        // A frame's process is never told another origin's secret, not even to mask it.
        let may_answer =
            self.values.borrow().all_belong_to(&frame.origin) && self.tabs.allows_wasm(&frame.origin);
        may_answer.then(|| {
            serde_json::to_string(&Ask { question, secrets: secrets.clone() }).expect("surveys serialise")
        })
    }

    pub fn with_secrets(&self, question: Question) -> Ask {
        let values = self.values.borrow();
        // A mask in evidence may stand for a secret that this run takes for an ordinary word.
        let has_mask = matches!(&question, Question::Locate { evidence, .. }
            if evidence.clone().texts_mut().iter().any(|text| text.contains(MASK)));
        Ask { question, secrets: if has_mask { values.all_secrets() } else { values.plain_secrets() } }
    }

    pub async fn inspect(&self, frame: &Frame, handle: Handle) -> Result<Control, AttemptError> {
        match self.ask(frame, Question::Inspect { handle }).await? {
            Answer::Control(control) => Ok(*control),
            other => Err(other.into()),
        }
    }
}
