//! What a key means where it is pressed, and the text that a run of typing comes to.

use cuecast_elements::FieldKind;
use serde::{Deserialize, Serialize};

use crate::executor::is_chord;
use crate::host::KeyPress;

const MODIFIER_KEYS: [&str; 4] = ["Control", "Alt", "Shift", "Meta"];

/// Keys that only edit a text field or move its caret.
const EDITING_KEYS: [&str; 7] = ["Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End", "Insert"];

/// With Control or Meta: select all, copy, paste, cut, redo and undo.
const EDITING_LETTERS: [&str; 6] = ["a", "c", "v", "x", "y", "z"];

/// With Control or Meta. The browser acts on these itself, which replayed input cannot make it do.
const BROWSER_LETTERS: [&str; 14] = ["c", "l", "n", "r", "t", "w", "[", "]", "0", "+", "-", "=", "Tab", "F5"];

#[derive(Debug, PartialEq)]
pub enum KeyMeaning {
    Nothing,
    /// It is part of the typing in a field.
    Edit,
    Chord(String),
}

/// A run of typing in one field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Typing {
    /// What the field holds, once the typing has changed it.
    text: Option<String>,
    /// What the page took out of the field as it was typed, as one for tags or a code editor does.
    consumed: String,
    /// The page builds the value from keys, so it must be typed key by key.
    pub by_keys: bool,
    /// A key after which the browser has announced no edit.
    unanswered_key: Option<String>,
    /// The last change was the browser's own.
    was_typed: bool,
    /// The page emptied the field after an Enter, as a chat does.
    was_sent: bool,
}

pub fn meaning(press: &KeyPress, field: Option<FieldKind>) -> KeyMeaning {
    let KeyPress { key, modifiers, .. } = press;
    let key = key.as_str();
    let is_held = |name: &str| modifiers.iter().any(|each| each == name);
    let has_command = (is_held("Control") || is_held("Meta")) && !is_held("AltGraph");
    let has_alt = is_held("Alt") && !is_held("AltGraph");
    let is_character = key.chars().count() == 1;
    let is_among = |keys: &[&str]| keys.iter().any(|each| each.eq_ignore_ascii_case(key));
    let edits = EDITING_KEYS.contains(&key)
        || if has_command { is_among(&EDITING_LETTERS) } else { is_character && !has_alt };
    let is_for_the_browser = matches!(key, "F5" | "F11" | "F12")
        || (has_command && is_among(&BROWSER_LETTERS))
        || (has_alt && matches!(key, "ArrowLeft" | "ArrowRight" | "Home" | "Tab"));
    let moves_between_lines = matches!(key, "ArrowUp" | "ArrowDown" | "PageUp" | "PageDown");
    let held = modifiers.iter().filter(|name| *name != "AltGraph").map(String::as_str);
    let chord = held.chain([if key == " " { "Space" } else { key }]).collect::<Vec<_>>().join("+");
    match field {
        _ if press.composing || MODIFIER_KEYS.contains(&key) => KeyMeaning::Nothing,
        // Nobody can tell whether a field in there is a password.
        _ if press.closed_root && is_character => KeyMeaning::Nothing,
        // In an empty field it can mean more, such as removing the last tag.
        Some(FieldKind::Line) if chord == "Backspace" && press.in_empty => KeyMeaning::Chord(chord),
        Some(FieldKind::Line) if edits => KeyMeaning::Edit,
        Some(FieldKind::TextArea | FieldKind::RichText) if edits || moves_between_lines => KeyMeaning::Edit,
        Some(FieldKind::Select | FieldKind::Picker) if key != "Enter" && !has_command => KeyMeaning::Nothing,
        _ if is_for_the_browser || !is_chord(&chord) => KeyMeaning::Nothing,
        _ => KeyMeaning::Chord(chord),
    }
}

impl Typing {
    /// What to fill in, unless nothing has changed yet.
    pub fn value(&self) -> Option<String> {
        self.text.as_ref().map(|text| format!("{}{text}", self.consumed))
    }

    /// What the field is left with, where that is not the value.
    pub fn held(&self) -> Option<&str> {
        self.text.as_deref().filter(|_| !self.consumed.is_empty())
    }

    pub fn note_key(&mut self, key: &str) {
        (self.unanswered_key, self.was_typed) = (Some(key.to_owned()), false);
    }

    pub fn note_edit(&mut self) {
        self.unanswered_key = None;
    }

    /// `typed` is true for the browser's own change, and false for what the page has made of it.
    pub fn note_value(&mut self, text: &str, typed: bool, kind: FieldKind) {
        let key = self.unanswered_key.take().filter(|_| !typed && kind != FieldKind::RichText);
        let character = key.as_deref().filter(|key| key.chars().count() == 1);
        let was_typed = std::mem::replace(&mut self.was_typed, typed);
        let before = self.text.replace(text.to_owned()).unwrap_or_default();
        self.by_keys |= key.is_some();
        if !typed && text.is_empty() && kind != FieldKind::RichText && (was_typed || character.is_some()) {
            self.consumed += &format!("{before}{}", character.unwrap_or_default());
            self.by_keys = true;
        }
    }

    /// Whether the Enters after this typing only broke its line, now that the field holds `text`.
    pub fn goes_on_as(&mut self, text: &str) -> bool {
        self.was_sent |= text.is_empty();
        // A rich text is read without its last, empty line.
        let is_longer =
            |before: &String| text == before || text.split('\n').count() > before.split('\n').count();
        !self.was_sent && self.text.as_ref().is_some_and(is_longer)
    }
}
