//! Merges the input that a probe saw into what a user did.

mod keyboard;

use cuecast_elements::{Field, Handle};
use serde::{Deserialize, Serialize};

use super::resolving::{DropTarget, Element, PressOutcome, ResolvedInput};
use super::typing::Typing;
use crate::host::InputEvent;

const MIDDLE_BUTTON: i16 = 1;
const RIGHT_BUTTON: i16 = 2;

/// No input reaches further back than this.
const MAX_OPEN: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GestureKind {
    /// `landed` once the press has been followed by a click on the same element.
    Click {
        landed: bool,
    },
    DoubleClick,
    RightClick,
    Hover,
    Toggle {
        checked: bool,
    },
    Typing(Typing),
    Key {
        chord: String,
    },
    Choose {
        labels: Vec<String>,
    },
    /// `dropped` is false for an HTML drag that nothing accepted.
    Drag {
        to: Option<Box<DropTarget>>,
        dropped: bool,
    },
    Upload,
    Scroll {
        top: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gesture {
    /// Stays the same while later input changes what the gesture is.
    pub id: u32,
    pub kind: GestureKind,
    pub element: Element,
    /// It was made with a modifier key or the middle button.
    pub modified: bool,
    /// It went into a closed shadow root.
    pub closed_root: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Gestures {
    /// The latest, which further input may still change or take back.
    open: Vec<Gesture>,
    /// The element that the latest press or key went to.
    element: Option<Element>,
    /// The last gesture is a press that counts, and whose click may be still to come.
    is_pressing: bool,
    last_id: u32,
}

impl Gesture {
    pub fn field(&self) -> Option<&Field> {
        self.element.subject.control.field.as_ref()
    }

    fn is_press(&self) -> bool {
        matches!(self.kind, GestureKind::Click { .. } | GestureKind::DoubleClick)
    }

    fn is_key(&self) -> bool {
        matches!(self.kind, GestureKind::Key { .. })
    }

    fn is_enter(&self) -> bool {
        matches!(&self.kind, GestureKind::Key { chord } if chord.ends_with("Enter"))
    }

    fn is_idle_typing(&self) -> bool {
        matches!(&self.kind, GestureKind::Typing(typing) if typing.value().is_none())
    }

    fn is_on_field_of(&self, element: &Element) -> bool {
        let handle = |each: &Element| each.subject.control.field.as_ref().map(|field| field.handle);
        self.element.document == element.document
            && handle(element).is_some()
            && handle(&self.element) == handle(element)
    }
}

impl Gestures {
    pub fn open(&self) -> &[Gesture] {
        &self.open
    }

    pub fn fresh_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// Goes on with the ids, and knows nothing of what was typed.
    pub fn successor(&self) -> Self {
        Self { last_id: self.last_id, ..Self::default() }
    }

    /// Keeps further input from merging with any gesture so far.
    pub fn close(&mut self) {
        (self.open, self.is_pressing) = (Vec::new(), false);
    }

    /// Forgets the gestures that can change no more. Until then, one that leaves [`Self::open`] was taken back.
    pub fn forget_oldest(&mut self) {
        self.open.drain(..self.open.len().saturating_sub(MAX_OPEN));
    }

    pub fn observe(&mut self, resolved: ResolvedInput) {
        let ResolvedInput { input, document, is_described, element, hovers, outcome } = resolved;
        // It takes neither the focus nor the pointer from the element that has them.
        if let InputEvent::Scroll { top } = input {
            return element.into_iter().for_each(|scroller| self.push(GestureKind::Scroll { top }, scroller));
        }
        // Text must never be attributed to another field than its own: it may be a password.
        self.element = element.or(self.element.take().filter(|_| !is_described));
        let Some(element) = self.element.clone() else { return };
        match input {
            InputEvent::Press { button, modified, on_scrollbar, closed_root, .. } => {
                self.is_pressing = false;
                if !on_scrollbar && button <= RIGHT_BUTTON && element.subject.control.enabled {
                    hovers.into_iter().for_each(|trigger| self.push(GestureKind::Hover, trigger));
                    self.press(element, button, modified, closed_root);
                }
            }
            InputEvent::Release(release) if self.is_pressing => {
                self.release(outcome, release.by != "dragend")
            }
            InputEvent::Click if self.is_pressing => self.change_click(GestureKind::Click { landed: true }),
            InputEvent::DoubleClick => self.double_click(&element),
            InputEvent::Toggle { checked } => self.toggle(element, checked),
            InputEvent::Key(press) => self.key(element, &press),
            // Enter in a one-line field also announces an edit, which it never makes.
            InputEvent::Edit
                if !self.open.last().is_some_and(|last| last.is_key() && last.element.is(&element)) =>
            {
                self.typing_in(&element).into_iter().for_each(Typing::note_edit);
            }
            InputEvent::Value { text, typed, .. } if document == element.document => {
                self.value(&element, &text, typed)
            }
            InputEvent::Choose { options } => self.choose(element, &options),
            InputEvent::Files { dropped } => self.upload(element, dropped),
            _ => {}
        }
    }

    fn push(&mut self, kind: GestureKind, element: Element) {
        self.open.pop_if(|last| last.is_idle_typing());
        self.is_pressing = false;
        let id = self.fresh_id();
        self.open.push(Gesture { id, kind, element, modified: false, closed_root: false });
    }

    fn press(&mut self, element: Element, button: i16, modified: bool, closed_root: bool) {
        let kind = if button == RIGHT_BUTTON {
            GestureKind::RightClick
        } else {
            GestureKind::Click { landed: false }
        };
        self.push(kind, element);
        let pressed = self.open.last_mut().expect("it was just pushed");
        (pressed.modified, pressed.closed_root) = (modified || button == MIDDLE_BUTTON, closed_root);
        self.is_pressing = true;
    }

    fn change_click(&mut self, kind: GestureKind) {
        if let Some(last) = self.open.last_mut().filter(|last| matches!(last.kind, GestureKind::Click { .. }))
        {
            last.kind = kind;
        }
    }

    fn release(&mut self, outcome: PressOutcome, dropped: bool) {
        match outcome {
            PressOutcome::Click => {}
            PressOutcome::Drag(to) => self.change_click(GestureKind::Drag { to, dropped }),
            PressOutcome::Nothing => {
                self.is_pressing = false;
                self.open.pop_if(|last| last.is_press());
            }
        }
    }

    fn double_click(&mut self, element: &Element) {
        let is_half =
            |each: &Gesture| matches!(each.kind, GestureKind::Click { .. }) && each.element.is(element);
        if matches!(&self.open[..], [.., first, second] if is_half(first) && is_half(second)) {
            self.open.pop();
            self.change_click(GestureKind::DoubleClick);
        }
    }

    /// A toggle with no cause here is of a box that the page operates through another control.
    fn toggle(&mut self, element: Element, checked: bool) {
        // An arrow key checks the next radio button, and not the one that it was pressed in.
        let is_cause = |last: &&mut Gesture| {
            let is_space = matches!(&last.kind, GestureKind::Key { chord } if chord == "Space");
            (last.is_press() || is_space) && last.is_on_field_of(&element)
        };
        if let Some(cause) = self.open.last_mut().filter(is_cause) {
            cause.kind = GestureKind::Toggle { checked };
        }
    }

    /// Decides whether a press on a checkbox or a switch toggled it, from its state once the page has reacted.
    pub fn confirm_toggle(&mut self, id: u32, checked: bool) {
        let only_toggles = |each: &&mut Gesture| match each.kind {
            // Another widget that a click selects, such as a cascader's leaf, may do more, so replay must click it too.
            GestureKind::Click { landed: true } => {
                matches!(&*each.element.subject.evidence.role, "switch" | "checkbox")
            }
            ref kind => matches!(kind, GestureKind::Toggle { .. }),
        };
        if let Some(gesture) = self.open.last_mut().filter(|last| last.id == id).filter(only_toggles) {
            let has_changed = gesture.field().and_then(|field| field.checked) == Some(!checked);
            gesture.kind = if has_changed {
                GestureKind::Toggle { checked }
            } else {
                GestureKind::Click { landed: true }
            };
        }
    }

    fn choose(&mut self, element: Element, chosen: &[Handle]) {
        let options = element.subject.control.field.iter().flat_map(|field| &field.options);
        let labels = options
            .filter(|option| chosen.contains(&option.handle))
            .map(|option| option.label.clone())
            .collect();
        let leads_to_it = |each: &mut Gesture| {
            (each.is_press() || each.is_key() || matches!(each.kind, GestureKind::Choose { .. }))
                && each.is_on_field_of(&element)
        };
        while self.open.pop_if(leads_to_it).is_some() {}
        self.push(GestureKind::Choose { labels }, element);
    }

    /// The step goes through whatever opened the chooser, since the input itself is often hidden.
    fn upload(&mut self, element: Element, dropped: bool) {
        match self.open.last_mut().filter(|last| !dropped && (last.is_press() || last.is_key())) {
            Some(opener) => opener.kind = GestureKind::Upload,
            None => self.push(GestureKind::Upload, element),
        }
    }
}
