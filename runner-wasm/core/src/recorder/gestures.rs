//! Merges the input that a probe saw into what a person did.

use cuecast_elements::{Field, FieldKind, Handle};
use serde::{Deserialize, Serialize};

use super::sight::{Destination, Element, Outcome, Sighting};
use super::typing::{self, KeyMeaning, Typing};
use crate::host::{KeyPress, SeenInput};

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
        to: Option<Box<Destination>>,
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

    /// Keeps further input from merging with any gesture so far.
    pub fn close(&mut self) {
        (self.open, self.is_pressing) = (Vec::new(), false);
    }

    /// Forgets the gestures that can change no more. Until then, one that leaves [`Self::open`] was taken back.
    pub fn forget_oldest(&mut self) {
        self.open.drain(..self.open.len().saturating_sub(MAX_OPEN));
    }

    pub fn observe(&mut self, Sighting { input, element, hovers, outcome }: Sighting) {
        // It takes neither the focus nor the pointer from the element that has them.
        if let SeenInput::Scroll { top } = input {
            return element.into_iter().for_each(|scroller| self.push(GestureKind::Scroll { top }, scroller));
        }
        let is_press = matches!(input, SeenInput::Press { .. });
        self.element = element.or(self.element.take().filter(|_| !is_press));
        let Some(element) = self.element.clone() else { return };
        match input {
            SeenInput::Press { button, modified, on_scrollbar, closed_root, .. } => {
                self.is_pressing = false;
                if !on_scrollbar && button <= RIGHT_BUTTON && element.subject.control.enabled {
                    hovers.into_iter().for_each(|trigger| self.push(GestureKind::Hover, trigger));
                    self.press(element, button, modified, closed_root);
                }
            }
            SeenInput::Release(release) if self.is_pressing => self.release(outcome, release.by != "dragend"),
            SeenInput::Click if self.is_pressing => self.change_click(GestureKind::Click { landed: true }),
            SeenInput::DoubleClick => self.double_click(&element),
            SeenInput::Toggle { checked } => self.toggle(element, checked),
            SeenInput::Key(press) => self.key(element, &press),
            // Enter in a one-line field also announces an edit, which it never makes.
            SeenInput::Edit
                if !self.open.last().is_some_and(|last| last.is_key() && last.element.is(&element)) =>
            {
                self.typing_in(&element).into_iter().for_each(Typing::note_edit);
            }
            SeenInput::Value { text, typed, .. } => self.value(&element, &text, typed),
            SeenInput::Choose { options } => self.choose(element, &options),
            SeenInput::Files { dropped } => self.upload(element, dropped),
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

    fn release(&mut self, outcome: Outcome, dropped: bool) {
        match outcome {
            Outcome::Click => {}
            Outcome::Drag(to) => self.change_click(GestureKind::Drag { to, dropped }),
            Outcome::Nothing => {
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

    /// Settles what a press on a box or a switch came to, now that the page has had its say.
    pub fn confirm_toggle(&mut self, id: u32, checked: bool) {
        let is_open_to_doubt = |each: &&mut Gesture| {
            each.id == id
                && matches!(each.kind, GestureKind::Click { landed: true } | GestureKind::Toggle { .. })
        };
        if let Some(gesture) = self.open.last_mut().filter(is_open_to_doubt) {
            let has_changed = gesture.field().and_then(|field| field.checked) == Some(!checked);
            gesture.kind = if has_changed {
                GestureKind::Toggle { checked }
            } else {
                GestureKind::Click { landed: true }
            };
        }
    }

    fn key(&mut self, element: Element, press: &KeyPress) {
        let kind = element.subject.control.field.as_ref().map(|field| field.kind);
        // One Backspace too many, at the end of clearing a field, means nothing more.
        let has_cleared = self.open.last().is_some_and(|last| {
            last.is_on_field_of(&element)
                && matches!(&last.kind, GestureKind::Typing(typing) if typing.held().is_none())
        });
        match typing::meaning(&KeyPress { in_empty: press.in_empty && !has_cleared, ..press.clone() }, kind) {
            KeyMeaning::Nothing => {}
            KeyMeaning::Edit => {
                self.typing_in(&element).into_iter().for_each(|typing| typing.note_key(&press.key))
            }
            KeyMeaning::Chord(chord) => self.push(GestureKind::Key { chord }, element),
        }
    }

    /// The typing that is going on in `element`, begun if need be. `None` if that takes no text.
    fn typing_in(&mut self, element: &Element) -> Option<&mut Typing> {
        let kind = element.subject.control.field.as_ref()?.kind;
        if !matches!(kind, FieldKind::Line | FieldKind::TextArea | FieldKind::RichText | FieldKind::Picker) {
            return None;
        }
        if !self.is_typing_in(element) {
            self.push(GestureKind::Typing(Typing::default()), element.clone());
        }
        match &mut self.open.last_mut()?.kind {
            GestureKind::Typing(typing) => Some(typing),
            _ => None,
        }
    }

    fn is_typing_in(&self, element: &Element) -> bool {
        self.open
            .last()
            .is_some_and(|last| matches!(last.kind, GestureKind::Typing(_)) && last.is_on_field_of(element))
    }

    fn value(&mut self, element: &Element, text: &str, typed: bool) {
        let Some(kind) = element.subject.control.field.as_ref().map(|field| field.kind) else { return };
        if matches!(kind, FieldKind::TextArea | FieldKind::RichText) {
            self.join_lines(element, text);
        }
        if typed {
            // The key turned out to edit, as Option does with a letter, or an arrow in a number.
            self.open.pop_if(|last| last.is_key() && !last.is_enter() && last.is_on_field_of(element));
        } else if !self.is_typing_in(element) {
            // The page changed the field in answer to something else, which replay does again.
            return;
        }
        let Some(typing) = self.typing_in(element) else { return };
        typing.note_value(text, typed, kind);
        self.absorb_presses(element);
    }

    /// Takes back the Enters that only broke a line, so that the typing before them goes on.
    fn join_lines(&mut self, element: &Element, text: &str) {
        let run = self.open.iter().rev().take_while(|each| each.is_on_field_of(element));
        let between = run.clone().take_while(|each| each.is_enter() || each.is_idle_typing()).count();
        let kept = self.open.len() - between;
        if between > 0
            && run.count() > between
            && let GestureKind::Typing(typing) = &mut self.open[kept - 1].kind
            && typing.goes_on_as(text)
        {
            self.open.truncate(kept);
        }
    }

    /// A fill gives its field the focus, so the presses that did so are no steps, unless they open a list.
    fn absorb_presses(&mut self, element: &Element) {
        let Some(mut typing) = self.open.pop() else { return };
        let only_focuses = |each: &mut Gesture| {
            let opens_list = each.element.subject.evidence.role == "combobox"
                || each.field().is_some_and(|field| field.read_only);
            each.is_press() && !opens_list && each.is_on_field_of(element)
        };
        while let Some(press) = self.open.pop_if(only_focuses) {
            // Replay looks for the field before it has the focus, as it was at the press.
            if press.element.subject.control.handle == element.subject.control.handle {
                typing.element = press.element;
            }
        }
        // The person went back into the field to correct it, and the later text is the whole of it.
        let is_whole =
            |kind: &GestureKind| matches!(kind, GestureKind::Typing(typing) if typing.held().is_none());
        if let Some(earlier) = self.open.pop_if(|each| is_whole(&each.kind) && each.is_on_field_of(element)) {
            if let (GestureKind::Typing(later), GestureKind::Typing(earlier)) =
                (&mut typing.kind, &earlier.kind)
            {
                later.by_keys |= earlier.by_keys;
            }
            typing = Gesture { kind: typing.kind, ..earlier };
        }
        self.open.push(typing);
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
