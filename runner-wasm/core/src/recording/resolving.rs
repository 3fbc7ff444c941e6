//! Reads the descriptions that come with input: which element it went to, and what led there.

use cuecast_elements::dom::Dom;
use cuecast_elements::pointing::{self, Trail};
use cuecast_elements::{Answer, Ask, ContentQuestion, Handle, Healing, Located, Purpose, Question, Subject};
use cuecast_protocol::{PlainSecret, Rect, StepContext, credential};
use serde::{Deserialize, Serialize};

use crate::host::{InputEvent, InputReport, Release};

/// A press that ends nearer than this to where it began is a click.
const DRAG_DISTANCE: f64 = 8.0;

/// An element as it was just before its input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Element {
    pub document: String,
    pub subject: Subject,
    /// Locating by its evidence, as replay will, finds this same element.
    pub is_sound: bool,
    pub is_slider_track: bool,
    /// In its frame's viewport.
    pub rect: Rect,
    /// Its frame's URL and title, masked.
    pub page: StepContext,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DropTarget {
    pub element: Element,
    pub at: Option<[u16; 2]>,
}

/// What a press turned out to be, once it was released.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PressOutcome {
    #[default]
    Click,
    Drag(Option<Box<DropTarget>>),
    /// Text was selected, or the drag was given up.
    Nothing,
}

/// An input, with what its description says.
#[derive(Clone, Debug)]
pub struct ResolvedInput {
    pub input: InputEvent,
    pub document: String,
    /// The input that begins a gesture is described. What follows without that is about the same element.
    pub is_described: bool,
    pub element: Option<Element>,
    /// For a press: the hovers that revealed the element.
    pub hovers: Vec<Element>,
    pub outcome: PressOutcome,
}

/// A frame as it was described, and the secrets to mask in it.
pub struct DescribedFrame {
    document: String,
    dom: Dom,
    secrets: Vec<PlainSecret>,
}

/// Remembers the page at the last press, which is where a drag's destination is looked up.
#[derive(Default)]
pub struct InputResolver {
    press: Option<Press>,
}

struct Press {
    frame: DescribedFrame,
    /// The innermost element, and the one that was meant.
    pressed: Handle,
    meant: Element,
    point: [f64; 2],
}

impl Element {
    /// Also true for the element that a page has drawn in its place.
    pub fn is(&self, other: &Self) -> bool {
        let (one, two) = (&self.subject, &other.subject);
        self.document == other.document
            && (one.control.handle == two.control.handle || (self.is_sound && one.evidence == two.evidence))
    }
}

impl DescribedFrame {
    pub fn new(document: &str, description: &str, secrets: Vec<PlainSecret>) -> Option<Self> {
        Some(Self { document: document.to_owned(), dom: Dom::parse(description).ok()?, secrets })
    }

    pub fn dom(&self) -> &Dom {
        &self.dom
    }

    pub fn ask(&self, question: Question) -> Answer {
        cuecast_elements::answer_about(&self.dom, &Ask { question, secrets: self.secrets.clone() })
    }

    pub fn element(&self, handle: Handle, purpose: Purpose) -> Option<Element> {
        let Answer::Subject(subject) = self.ask(Question::Identify { handle, purpose }) else { return None };
        let located = self
            .ask(Question::Locate { evidence: Box::new(subject.evidence.clone()), healing: Healing::Off });
        let (innermost, handle) = (self.dom.by_handle(handle), subject.control.handle);
        let redactor = cuecast_elements::redact::Redactor::new(&self.secrets);
        Some(Element {
            document: self.document.clone(),
            subject: *subject,
            is_sound: matches!(located, Answer::Located(Located::Exact(found)) if found.handle == handle),
            is_slider_track: innermost.is_some_and(pointing::is_slider_track),
            rect: self.dom.by_handle(handle)?.rect(),
            page: StepContext {
                url: credential::mask(&redactor.redact(&self.dom.url)),
                title: redactor.redact(&self.dom.title),
            },
        })
    }

    /// Each trigger is described as replay will meet it, with what it reveals still hidden.
    pub fn hovers(&self, pressed: Handle, trail: Option<&Trail>) -> Vec<Element> {
        let hovers = trail.map(|trail| pointing::hovers(&self.dom, pressed, trail)).unwrap_or_default();
        let trigger = |(index, hover): (usize, &pointing::Hover)| {
            let dom = self.dom.with_hidden(hovers[index..].iter().map(|later| later.revealed));
            Self { dom, document: self.document.clone(), secrets: self.secrets.clone() }
                .element(hover.trigger, Purpose::Itself)
        };
        hovers.iter().enumerate().filter_map(trigger).collect()
    }
}

impl InputResolver {
    pub fn resolve(
        &mut self,
        document: &str,
        seen: &InputReport,
        secrets: Vec<PlainSecret>,
    ) -> ResolvedInput {
        let frame = seen.description.as_ref().and_then(|text| DescribedFrame::new(document, text, secrets));
        let is_pointed_at =
            matches!(seen.input, InputEvent::Press { .. } | InputEvent::Files { dropped: true });
        let purpose = if is_pointed_at { Purpose::Pointer } else { Purpose::Itself };
        let element = frame.as_ref().and_then(|frame| frame.element(seen.handle, purpose));
        let mut resolved = ResolvedInput {
            document: document.to_owned(),
            is_described: seen.description.is_some(),
            element,
            ..ResolvedInput::from(seen.input.clone())
        };
        match &mut resolved.input {
            InputEvent::Press { point, trail, .. } => {
                resolved.hovers =
                    frame.iter().flat_map(|frame| frame.hovers(seen.handle, trail.as_ref())).collect();
                let press = |(frame, meant)| Press { frame, pressed: seen.handle, meant, point: *point };
                self.press = frame.zip(resolved.element.clone()).map(press);
            }
            InputEvent::Release(release) => {
                let press = self.press.take().filter(|press| press.frame.document == document);
                resolved.outcome = press.map(|press| press.outcome(release)).unwrap_or_default();
            }
            InputEvent::Value { text, surroundings, .. } => {
                let frame =
                    surroundings.take().and_then(|part| DescribedFrame::new(document, &part, Vec::new()));
                if let Some(Answer::Reading(reading)) = frame.map(|frame| {
                    frame.ask(Question::Content(ContentQuestion::Read { handle: Some(seen.handle) }))
                }) {
                    *text = reading.value.unwrap_or(reading.text);
                }
            }
            _ => {}
        }
        resolved
    }
}

impl Press {
    fn outcome(&self, release: &Release) -> PressOutcome {
        let Release { by, point, under, pressed_box, selects_text } = release;
        let Self { frame, pressed, meant, .. } = self;
        let [left, top] = frame.dom.scroll;
        let before = frame.dom.by_handle(*pressed).map(|node| node.rect()).unwrap_or_default();
        let shift = (pressed_box.x - left - before.x).hypot(pressed_box.y - top - before.y);
        let was_carried = pressed_box.width > 0.0 && shift >= DRAG_DISTANCE / 2.0;
        let distance = (point[0] - self.point[0]).hypot(point[1] - self.point[1]);
        let Rect { x, y, width, height } = meant.rect;
        let is_still_on_it =
            (x..x + width).contains(&(point[0] - left)) && (y..y + height).contains(&(point[1] - top));
        match by.as_str() {
            "dragend" if !was_carried => PressOutcome::Nothing,
            "pointerup" if distance < DRAG_DISTANCE || meant.subject.control.field.is_some() => {
                PressOutcome::Click
            }
            "pointerup" if !was_carried && *selects_text => PressOutcome::Nothing,
            "pointerup" if !was_carried && is_still_on_it => PressOutcome::Click,
            _ => {
                let place = pointing::drop_place(
                    &frame.dom,
                    meant.subject.control.handle,
                    *point,
                    under,
                    *pressed_box,
                );
                PressOutcome::Drag(place.and_then(|place| {
                    let element = frame.element(place.destination, Purpose::Itself)?;
                    Some(Box::new(DropTarget { element, at: place.at }))
                }))
            }
        }
    }
}

impl From<InputEvent> for ResolvedInput {
    fn from(input: InputEvent) -> Self {
        Self {
            input,
            document: String::new(),
            is_described: false,
            element: None,
            hovers: Vec::new(),
            outcome: PressOutcome::Click,
        }
    }
}
