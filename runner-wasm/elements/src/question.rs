//! What the executor and the recorder ask about one frame, and what they are told.

use cuecast_protocol::{Candidate, Cell, Evidence, PlainSecret, Rect, Selector, Text};
use serde::{Deserialize, Serialize};

use crate::dom::Handle;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ask<Q = Question> {
    pub question: Q,
    /// Masked in every answer but [`Answer::Reading`], [`Answer::Overlay`] and [`Field::options`]. Agents' queries are matched against
    /// the page as it is; evidence is taken from, and compared with, the masked page.
    pub secrets: Vec<PlainSecret>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// One level of an agent's query. For a CSS selector, the probe has marked the matches in the description.
    /// A ref holds the handle's number. Answered with [`Answer::Matches`].
    Search {
        selector: Selector,
        has_text: Option<HasText>,
        within: Option<Vec<Handle>>,
    },
    /// Finds a recorded element again. Answered with [`Answer::Located`].
    Locate {
        evidence: Box<Evidence>,
        healing: Healing,
    },
    /// Takes evidence about an element. Answered with [`Answer::Subject`].
    Identify {
        handle: Handle,
        purpose: Purpose,
    },
    /// Answered with [`Answer::Control`].
    Inspect {
        handle: Handle,
    },
    /// The banner or dialog that an element is in. With `or_frame`, that may be its whole frame. Answered with
    /// [`Answer::Overlay`].
    Overlay {
        handle: Handle,
        or_frame: bool,
    },
    Content(ContentQuestion),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HasText {
    pub text: String,
    /// `12` is not found in `123`.
    pub whole_numbers: bool,
}

/// Which repairs may be offered, from none to the boldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Healing {
    Off,
    ByWords,
    /// Also those that only the request which they send can prove.
    ByRequest,
}

/// The questions that take in much of a page and need no locator. The content script's wasm answers these, which
/// spares sending the description. Locators would double its size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ContentQuestion {
    /// What an element shows, or the whole frame. Answered with [`Answer::Reading`].
    Read { handle: Option<Handle> },
    /// Answered with [`Answer::Outline`].
    Outline { within: Option<Handle> },
    /// The boxes to paint over in a screenshot. Answered with [`Answer::Masks`].
    Masks,
}

/// What a description must hold for a question. The probe may leave out the items of long lists that do not bear on it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ListFilter<'a> {
    Text(&'a str),
    Element(Handle),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// A pointer landed here. The subject is what a person meant: the button around an icon, the checkbox of a
    /// label, the combobox of a select widget.
    Pointer,
    /// The subject is this very element: a field, an iframe, a scrolling list, a drop zone.
    Itself,
    /// This element's content is checked or captured, so it must be known by what it is. No evidence may rest on
    /// `expected`; without one, none may rest on the element's own text, unless it is a row or card with a key.
    Content { expected: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Matches(Matches),
    Located(Located),
    Subject(Box<Subject>),
    Control(Box<Control>),
    Reading(Reading),
    Overlay(Option<Overlay>),
    Outline(Outline),
    Masks(Vec<Rect>),
    /// The question names a handle that is not in the page any more.
    Gone,
    /// What the description left out may change the answer.
    NeedsWholePage,
    /// The description or the question could not be parsed. Quotes neither.
    Unreadable(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matches {
    /// Visible matches in document order: the exact ones if there are any, or else those after normalising.
    pub handles: Vec<Handle>,
    pub exact: bool,
    /// The first five matches or, with no match, up to five near misses, best first.
    pub shortlist: Vec<Listed>,
    /// The visible iframes that are among the matches or inside one.
    pub frames: Vec<Handle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub handle: Handle,
    /// A phrase such as `the button "Edit" in the row "Borax"`.
    pub description: Text,
    /// For a near miss, why it is no match, such as `it is hidden`.
    pub rejected: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Located {
    /// The same element by meaning and identity. Lost ids, classes or test ids do not make it less so.
    Exact(Box<Control>),
    /// No exact match, but one clear winner with the same meaning and identity.
    Healable { subject: Box<Subject>, reason: Text, needs_proof: bool },
    /// Several elements fit equally.
    Ambiguous { candidates: Vec<Candidate> },
    /// `finding` completes "Waited 10 s for X, but ...", as in `there is no row "Borax"`.
    /// `scroller` is a scrolling list that may render the element at another scroll position.
    Missing {
        finding: Text,
        candidates: Vec<Candidate>,
        scroller: Option<Handle>,
        turn: Option<Box<MonthTurn>>,
    },
}

/// How to bring a calendar nearer to the month that an element was recorded in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MonthTurn {
    pub button: Control,
    /// How many months later that one is than the one shown.
    pub months: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub evidence: Evidence,
    pub control: Control,
    /// The cells of its row or card that no other has, and that could therefore be its key. They are not stored.
    pub own_cells: Vec<Cell>,
}

impl Subject {
    /// Its evidence, with a cell that holds one of `values` as the key of its record, unless the key shows one already.
    pub fn evidence_keyed_by(&self, values: &[String]) -> Evidence {
        let mut evidence = self.evidence.clone();
        let is_wanted =
            |cell: &&Cell| values.iter().any(|value| cell.text.trim().eq_ignore_ascii_case(value.trim()));
        let record =
            evidence.scopes.first_mut().filter(|scope| !scope.key.iter().any(|cell| is_wanted(&cell)));
        if let Some((record, cell)) = record.zip(self.own_cells.iter().find(is_wanted)) {
            (record.key, record.also) = (vec![cell.clone()], Vec::new());
        }
        evidence
    }
}

/// How to operate an element.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub handle: Handle,
    /// A phrase such as `the button "Edit" in the row "Borax"`.
    pub description: Text,
    /// False if it, or the control that it is part of, is disabled natively or by `aria-disabled`.
    pub enabled: bool,
    /// Where a pointer may land to operate it, best first: itself, then its own labels or widget. Landing on a
    /// surface's descendant counts.
    pub surfaces: Vec<Handle>,
    /// Other controls inside the surfaces, on which a pointer must not land.
    pub avoid: Vec<Handle>,
    /// The text that gave the element its meaning and identity. Input is cancelled if any of it has changed.
    pub guarded_texts: Vec<GuardedText>,
    /// The field that it is, that it labels, or that it wraps alone.
    pub field: Option<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GuardedText {
    pub handle: Handle,
    /// [`Node::own_text_hash`](crate::dom::Node::own_text_hash).
    pub text_hash: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub handle: Handle,
    pub kind: FieldKind,
    pub read_only: bool,
    /// It takes a password, a key, a token or a one-time code.
    pub is_credential: bool,
    /// It is `type=password`, has been, or has had a secret typed into it.
    pub is_concealed: bool,
    pub checked: Option<bool>,
    /// It takes the keys for a code editor, which keeps the text itself.
    pub is_code_editor: bool,
    /// A native select that a library has hidden behind a widget of its own.
    pub is_replaced: bool,
    /// A native select's options, in order and unmasked.
    pub options: Vec<SelectOption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FieldKind {
    /// An input that takes typed text.
    Line,
    TextArea,
    /// A `contenteditable` host.
    RichText,
    /// A date, time, colour or range input, for which Chrome offers no trusted input.
    Picker,
    Select,
    /// A checkbox or a switch, native or by role.
    Checkbox,
    Radio,
    File,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectOption {
    pub handle: Handle,
    pub label: String,
    /// Its `value`, or else its text.
    pub value: String,
    pub enabled: bool,
}

/// Unmasked, so that an assertion compares real text. Whoever quotes it must redact it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Visible text, with open shadow roots, as the source spells it. White space is collapsed to single spaces.
    pub text: String,
    /// The same after CSS `text-transform`, where that differs.
    pub transformed_text: Option<String>,
    /// The value of its [`Control::field`]: a select's chosen label, or a rich text's lines.
    pub value: Option<String>,
    /// The visible iframes that it is or holds, whose text counts as its own.
    pub frames: Vec<Handle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    /// Unmasked, as a [`Reading`] is.
    pub text: String,
    /// Itself, and the elements in it.
    pub inside: Vec<Handle>,
    /// Its ancestors.
    pub around: Vec<Handle>,
}

/// One frame's part of a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub lines: Vec<OutlineLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlineLine {
    pub depth: u16,
    pub text: String,

    /// Lines with lower numbers go on earlier pages of the snapshot.
    pub rank: u8,
    /// The line is an iframe's, whose own outline belongs beneath it.
    pub iframe: Option<Handle>,
}
