//! Merges keys and edits into fills and key presses.

use cuecast_elements::FieldKind;

use super::{Gesture, GestureKind, Gestures};
use crate::host::KeyPress;
use crate::recording::resolving::Element;
use crate::recording::typing::{self, KeyMeaning, Typing};

impl Gestures {
    pub(super) fn key(&mut self, element: Element, press: &KeyPress) {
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
    pub(super) fn typing_in(&mut self, element: &Element) -> Option<&mut Typing> {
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

    pub(super) fn value(&mut self, element: &Element, text: &str, typed: bool) {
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
        // The user went back into the field to correct it, and the later text is the whole of it.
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
}
