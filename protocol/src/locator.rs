//! Evidence about a recorded element: everything that can help to find it again, or to tell that it is gone.
//!
//! Text keeps the case and spacing that the page gave it, so that variables and secrets can be swapped in and out.
//! `docs/locators.md` says how each part is used.

use serde::{Deserialize, Serialize};

use crate::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Locator {
    /// The iframes that lead to the element's document, outermost first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub frames: Vec<Evidence>,
    pub element: Evidence,
}

/// What one element is, within its own document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Evidence {
    pub kind: ElementKind,
    pub tag: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// What a person calls it: its accessible name, its text, or the caption beside it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// What gives it its identity, innermost first. Each is a condition, never a weight.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<Scope>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clues: Vec<Clue>,
    /// How it differed from the elements that had the same name and scopes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Twin>,
    /// The page's `lang`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub language: String,
    /// The end of its path from the root, such as `form/div2/button`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// Left, top, width and height on the page, in CSS pixels.
    #[serde(rename = "box", skip_serializing_if = "is_default")]
    pub bounds: [i32; 4],
    /// Its place among itself and all its twins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub among_twins: Option<Ordinal>,
    /// Its place among itself and the twins that nothing else tells from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub among_equals: Option<Ordinal>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ElementKind {
    /// A button, link, option or anything else that invites a press.
    #[default]
    Command,
    /// Holds a typed or chosen value.
    Field,
    /// A checkbox, radio or switch.
    Toggle,
    /// Text or a screenshot that shows no sign of being a control.
    Text,
    /// Holds other things: a scrolling list, a drop zone.
    Region,
    Frame,
    /// Its content is checked or captured, and so says nothing about which element it is.
    Content,
}

/// Something that an element belongs to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Scope {
    pub kind: ScopeKind,
    /// The texts that identify it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub key: Vec<Cell>,
    /// Texts that may vanish, but not turn into others: a row's email address, a dialog's question.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Cell>,
    /// Another text of a row, by which to know it once its unnamed columns have moved.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub beside: String,
    /// How many cells a row had.
    #[serde(default, skip_serializing_if = "is_default")]
    pub width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ScopeKind {
    /// A row of a table or grid.
    Row,
    /// An item of a list or tree, or an article.
    Item,
    /// One of several blocks of the same build.
    Card,
    /// A block that may be about one record, or may be mere layout.
    Block,
    /// The parents of a tree item, outermost first.
    Branch,
    /// The key is its title.
    Dialog,
    /// A menu, list or bubble. The key is the name of what opened it, and `also` is that element's row.
    Popup,
    /// The month of a calendar's day, as `2027-03`.
    Month,
    /// The day of a calendar's event, as `2027-03-09`.
    Day,
    /// A calendar's day that is known by its date alone, as `{{$today+7}}` or `2027-03-09`.
    Date,
    /// A text that is drawn with it, where no element holds both. Its `place` is 0 if it is level with it, 1 if it
    /// heads its group of rows, and 2 if it is right above it.
    Line,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Cell {
    pub text: String,
    /// The header of its column.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub column: String,
    /// Counted from 0 within its row.
    #[serde(skip_serializing_if = "is_default")]
    pub place: usize,
}

/// One fact that is weighed, stored as `["id", "save"]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Clue(pub ClueKind, pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ClueKind {
    TestId,
    Id,
    /// The `name` attribute.
    Name,
    /// Where a link leads or what a frame shows, without origin and generated parameters.
    #[serde(rename = "address")]
    Url,
    /// The fixed `value` of a radio, checkbox or button, or a `data-` attribute that says what it does.
    Value,
    Type,
    Placeholder,
    /// The name of its icon or screenshot.
    Icon,
    /// The start of its icon's path data, or the colour of a swatch.
    Shape,
    Class,
    /// A trait, such as being its form's only submit button.
    Trait,
    /// The `name` of a field in the form that it submits.
    Form,
    /// Its name without badges.
    Stem,
    /// The text in front of a field that has no label.
    Caption,
    Column,
    /// The legend or name of the group around it.
    Group,
    /// The name of its tab panel.
    Panel,
    /// The heading that it is under.
    Heading,
    /// The headings above that one.
    Outline,
    Landmark,
    /// The id, test id or class of an element around it.
    Container,
    /// The text next to it.
    Near,
    /// The name of another element that was there with it.
    Neighbour,
    /// The id or a class of the scrolling list that it was in.
    List,
    /// Written by a later release, and given no weight.
    #[serde(other)]
    Unknown,
}

/// One or more twins that differed from the element in the same way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Twin {
    /// Their role, if it was another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// The element's clues that they lacked, as indexes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lacks: Vec<usize>,
    /// Their clues that the element lacked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub has: Vec<Clue>,
}

/// A place in document order, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ordinal {
    pub index: usize,
    pub of: usize,
}

impl Locator {
    /// Every piece of text that came from the page.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let Self { frames, element } = self;
        frames.iter_mut().chain([element]).flat_map(Evidence::texts_mut).collect()
    }
}

impl Evidence {
    /// The texts of its clues of one kind.
    pub fn all(&self, kind: ClueKind) -> impl Iterator<Item = &str> + Clone {
        self.clues.iter().filter(move |clue| clue.0 == kind).map(|clue| clue.1.as_str())
    }

    pub fn scope(&self, kind: ScopeKind) -> Option<&Scope> {
        self.scopes.iter().find(|scope| scope.kind == kind)
    }

    pub fn first(&self, kind: ClueKind) -> Option<&str> {
        self.all(kind).next()
    }

    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let Self {
            name,
            scopes,
            clues,
            twins,
            kind: _,
            tag: _,
            role: _,
            language: _,
            path: _,
            bounds: _,
            among_twins: _,
            among_equals: _,
        } = self;
        let mut texts = vec![name];
        for Scope { key, also, beside, kind: _, width: _ } in scopes {
            for Cell { text, column, place: _ } in key.iter_mut().chain(also) {
                texts.extend([text, column]);
            }
            texts.push(beside);
        }
        let of_twins = twins.iter_mut().flat_map(|Twin { has, role: _, lacks: _ }| has);
        texts.extend(clues.iter_mut().chain(of_twins).map(|Clue(_, text)| text));
        texts.retain(|text| !text.is_empty());
        texts
    }
}

impl Scope {
    pub fn new(kind: ScopeKind, key: Vec<Cell>) -> Self {
        Self { kind, key, also: Vec::new(), beside: String::new(), width: 0 }
    }

    /// The key as one text.
    pub fn label(&self) -> String {
        let texts: Vec<_> = self.key.iter().map(|cell| cell.text.as_str()).collect();
        texts.join(if self.kind == ScopeKind::Branch { " / " } else { ", " })
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = r#"{"frames":[{"kind":"frame","tag":"iframe","name":"T1"}],"element":{
        "kind":"command","tag":"button","role":"button","name":"T2",
        "scopes":[{"kind":"row","key":[{"text":"T3","column":"T4"}],"also":[{"text":"T5","place":2}],"beside":"T6"}],
        "clues":[["id","T7"]],"twins":[{"lacks":[0],"has":[["heading","T8"]]}],"box":[1,2,3,4]}}"#;

    #[test]
    fn a_stored_locator_reads_as_a_phrase_and_is_written_back_unchanged() {
        let locator: Locator = serde_json::from_str(STORED).unwrap();
        assert_eq!(locator.to_string(), r#"the button "T2" in the row "T3" in the frame "T1""#);
        let stored: serde_json::Value = serde_json::from_str(STORED).unwrap();
        assert_eq!(serde_json::to_value(&locator).unwrap(), stored);
    }

    #[test]
    fn every_text_from_the_page_can_be_rewritten() {
        let mut locator: Locator = serde_json::from_str(STORED).unwrap();
        locator.texts_mut().into_iter().for_each(|text| *text = "x".into());
        assert!(!serde_json::to_string(&locator).unwrap().contains('T'));
    }

    #[test]
    fn a_clue_from_a_later_release_is_kept_as_unknown() {
        let clue: Clue = serde_json::from_str(r#"["colour","red"]"#).unwrap();
        assert_eq!(clue.0, ClueKind::Unknown);
    }
}
