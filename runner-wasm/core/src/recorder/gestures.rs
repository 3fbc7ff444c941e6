//! Merges the input that a probe saw into what a person did.

use cuecast_elements::{FieldKind, Subject};

use crate::host::SeenInput;

const RIGHT_BUTTON: i16 = 2;
const MODIFIER_KEYS: [&str; 7] = ["Control", "Alt", "AltGraph", "Shift", "Meta", "CapsLock", "Dead"];

/// Keys that only edit a text field or move its caret.
const EDITING_KEYS: [&str; 6] = ["Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End"];

#[derive(Clone, Debug, PartialEq)]
pub enum GestureKind {
    Click,
    DoubleClick,
    RightClick,
    Toggle {
        checked: bool,
    },
    /// The text is not kept here: it is whatever the field holds when the typing ends.
    Typing,
    Key {
        chord: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gesture {
    pub kind: GestureKind,
    pub subject: Subject,
}

#[derive(Default)]
pub struct Gestures {
    merged: Vec<Gesture>,
    /// The element that the latest press or key went to.
    subject: Option<Subject>,
}

impl Gestures {
    /// `subject` comes with the input that begins a gesture. What follows without one is about the same element.
    pub fn observe(&mut self, input: &SeenInput, subject: Option<Subject>) {
        self.subject = subject.or(self.subject.take());
        let Some(subject) = self.subject.clone() else { return };
        let kind = match input {
            SeenInput::Press { button: RIGHT_BUTTON } => GestureKind::RightClick,
            SeenInput::Press { .. } => GestureKind::Click,
            SeenInput::DoubleClick => {
                self.retract(&subject, 2, |kind| *kind == GestureKind::Click);
                GestureKind::DoubleClick
            }
            SeenInput::Toggle { checked } => {
                let is_its_cause =
                    |kind: &GestureKind| matches!(kind, GestureKind::Click | GestureKind::Key { .. });
                // A toggle with no cause here is of a box that the page operates through another control.
                if subject.control.field.is_none() || self.retract(&subject, 1, is_its_cause) == 0 {
                    return;
                }
                GestureKind::Toggle { checked: *checked }
            }
            SeenInput::Key { key, composing, .. } if *composing || MODIFIER_KEYS.contains(&key.as_str()) => {
                return;
            }
            SeenInput::Key { key, modifiers, .. } if !types_into(&subject, key, modifiers) => {
                let held = modifiers.iter().filter(|name| *name != "AltGraph").map(String::as_str);
                GestureKind::Key { chord: held.chain([key.as_str()]).collect::<Vec<_>>().join("+") }
            }
            SeenInput::Key { .. } | SeenInput::Edit => {
                // Enter in a one-line field also announces an edit, which it never makes.
                let last =
                    self.merged.last().filter(|last| last.subject.control.handle == subject.control.handle);
                if *input == SeenInput::Edit
                    && matches!(last, Some(Gesture { kind: GestureKind::Key { chord }, .. }) if chord.ends_with("Enter"))
                {
                    return;
                }
                self.retract(&subject, 1, |kind| *kind == GestureKind::Typing);
                GestureKind::Typing
            }
        };
        self.merged.push(Gesture { kind, subject });
    }

    /// Takes back up to `most` of the latest gestures on `subject`, and says how many.
    fn retract(&mut self, subject: &Subject, most: usize, is_part: impl Fn(&GestureKind) -> bool) -> usize {
        let is_same =
            |last: &mut Gesture| last.subject.control.handle == subject.control.handle && is_part(&last.kind);
        (0..most).map_while(|_| self.merged.pop_if(is_same)).count()
    }

    pub fn finish(self) -> Vec<Gesture> {
        self.merged
    }
}

fn types_into(subject: &Subject, key: &str, modifiers: &[String]) -> bool {
    let is_held = |name: &str| modifiers.iter().any(|each| each == name);
    let is_shortcut = (is_held("Control") || is_held("Meta") || is_held("Alt")) && !is_held("AltGraph");
    let edits = key.chars().count() == 1 || EDITING_KEYS.contains(&key);
    match subject.control.field.as_ref().map(|field| field.kind) {
        Some(FieldKind::Line) => edits && !is_shortcut,
        Some(FieldKind::TextArea | FieldKind::RichText) => (edits || key == "Enter") && !is_shortcut,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use cuecast_elements::{Control, Field, Handle};

    use super::GestureKind::*;
    use super::*;

    fn element(number: u32, kind: Option<FieldKind>) -> Option<Subject> {
        let handle = Handle(number);
        let field = kind.map(|kind| Field {
            handle,
            kind,
            read_only: false,
            password: false,
            checked: None,
            options: vec![],
        });
        Some(Subject {
            evidence: Default::default(),
            control: Control { handle, field, ..Control::default() },
        })
    }

    fn key(key: &str, modifiers: &[&str], composing: bool) -> SeenInput {
        SeenInput::Key {
            key: key.into(),
            modifiers: modifiers.iter().map(|name| (*name).into()).collect(),
            composing,
        }
    }

    fn merge(inputs: impl IntoIterator<Item = (SeenInput, Option<Subject>)>) -> Vec<GestureKind> {
        let mut gestures = Gestures::default();
        inputs.into_iter().for_each(|(input, subject)| gestures.observe(&input, subject));
        gestures.finish().into_iter().map(|gesture| gesture.kind).collect()
    }

    const PRESS: SeenInput = SeenInput::Press { button: 0 };

    #[test]
    fn two_presses_on_one_element_are_a_double_click_and_on_two_are_not() {
        assert_eq!(
            merge([(PRESS, element(1, None)), (PRESS, element(1, None)), (SeenInput::DoubleClick, None)]),
            [DoubleClick]
        );
        assert_eq!(merge([(PRESS, element(1, None)), (PRESS, element(2, None))]), [Click, Click]);
    }

    #[test]
    fn a_click_that_toggles_a_box_is_one_step_with_the_final_state() {
        let toggle = (SeenInput::Toggle { checked: true }, None);
        assert_eq!(
            merge([(PRESS, element(1, Some(FieldKind::Checkbox))), toggle.clone()]),
            [Toggle { checked: true }]
        );
        assert_eq!(merge([(PRESS, element(1, None)), toggle]), [Click]);
    }

    #[test]
    fn typing_with_corrections_is_one_gesture_and_enter_another() {
        let inputs = [
            (key("a", &[], false), element(1, Some(FieldKind::Line))),
            (SeenInput::Edit, None),
            (key("Backspace", &[], false), None),
            (key("@", &["Control", "Alt", "AltGraph"], false), None),
            (key("Enter", &[], false), None),
            (SeenInput::Edit, None),
        ];
        assert_eq!(merge(inputs), [Typing, Key { chord: "Enter".into() }]);
    }

    #[test]
    fn enter_that_accepts_an_ime_candidate_is_no_key() {
        assert_eq!(
            merge([(SeenInput::Edit, element(1, Some(FieldKind::Line))), (key("Enter", &[], true), None)]),
            [Typing]
        );
    }

    #[test]
    fn a_shortcut_keeps_its_modifiers() {
        let inputs = [
            (key("Control", &["Control"], false), element(1, Some(FieldKind::Line))),
            (key("k", &["Control"], false), None),
        ];
        assert_eq!(merge(inputs), [Key { chord: "Control+k".into() }]);
    }
}
