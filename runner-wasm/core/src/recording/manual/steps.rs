//! Keeps a draft's steps in line with the recorder's gestures, and says what may keep one from replaying.

use cuecast_elements::FieldKind;
use cuecast_protocol::{Action, ClueKind, Evidence, Locator, MAX_UPLOAD_BYTES, Step, StepContext, Target};

use super::api::{EntryId, Warning};
use super::draft::{Draft, Entry, Secrecy};
use crate::executor::is_paste;
use crate::recording::{Element, Gesture, GestureKind, Gestures};
use crate::values::Values;

pub const UPLOAD_TOO_LARGE: Warning = Warning::UploadTooLarge { limit_bytes: MAX_UPLOAD_BYTES as u32 };

/// Where a document is among its tab's frames.
#[derive(Clone, Default)]
pub struct FrameContext {
    pub origin: String,
    /// The iframes that lead to it, outermost first. `None` if they could not be told.
    pub frames: Option<Vec<Evidence>>,
    /// Its tab's page, for a document that is not that page itself.
    pub top: Option<StepContext>,
    /// Its tab is not the newest, which is the only one that replay looks in.
    pub in_earlier_tab: bool,
}

impl FrameContext {
    pub fn target(&self, element: &Element, values: &Values) -> Target {
        let frames = self.frames.clone().unwrap_or_default();
        let mut locator = Locator { frames, element: element.subject.evidence_keyed_by(&values.row_cells) };
        values.generalise_locator(&mut locator, &[]);
        Target::Locator(Box::new(locator))
    }

    pub fn entry(&self, id: EntryId, action: Action, element: &Element) -> Entry {
        let context = self.top.clone().unwrap_or_else(|| element.page.clone());
        let has_target = !action.clone().targets_mut().is_empty();
        let mut entry = Entry::new(id, Step { context, ..action.into() }, &self.origin);
        entry.warnings.extend(self.locator_warning(element).filter(|_| has_target));
        entry.warnings.extend(self.in_earlier_tab.then_some(Warning::EarlierTab));
        entry
    }

    pub fn locator_warning(&self, element: &Element) -> Option<Warning> {
        use ClueKind::*;
        let evidence = &element.subject.evidence;
        let says_what_it_is =
            |kind| matches!(kind, TestId | Id | Name | Url | Placeholder | Icon | Caption | Column);
        let is_record =
            matches!(evidence.role.as_str(), "row" | "listitem" | "article") && !evidence.scopes.is_empty();
        let is_nameless = evidence.name.is_empty()
            && !is_record
            && !evidence.clues.iter().any(|clue| says_what_it_is(clue.0));
        if !element.is_sound || self.frames.is_none() {
            Some(Warning::AmbiguousLocator)
        } else {
            (is_nameless || evidence.among_equals.is_some()).then_some(Warning::WeakLocator)
        }
    }

    /// `None` for typing that has changed nothing yet.
    pub fn entry_for(&self, gesture: &Gesture, values: &Values) -> Option<Entry> {
        let action = gesture.action(|element| self.target(element, values), values, self.top.is_none())?;
        let mut entry = self.entry(gesture.id, action, &gesture.element);
        entry.warnings.extend(warning_about(gesture));
        entry.secrecy = match gesture.field().filter(|_| matches!(gesture.kind, GestureKind::Typing(_))) {
            Some(field) if field.is_concealed => Secrecy::Password,
            Some(field) if field.is_credential => Secrecy::Marked,
            _ => Secrecy::Plain,
        };
        entry.step.effects.press_only = gesture.kind == GestureKind::Click { landed: false };
        entry.step.effects.drop_ignored = matches!(gesture.kind, GestureKind::Drag { dropped: false, .. });
        Some(entry)
    }
}

fn warning_about(gesture: &Gesture) -> Option<Warning> {
    let is_on_track = gesture.element.is_slider_track
        && gesture.field().is_none_or(|field| field.kind == FieldKind::Picker);
    match &gesture.kind {
        GestureKind::Upload => Some(UPLOAD_TOO_LARGE),
        GestureKind::Drag { to: None, .. } => Some(Warning::DragWithoutDestination),
        GestureKind::Drag { to: Some(to), .. } if !to.element.is_sound => Some(Warning::AmbiguousLocator),
        GestureKind::Choose { labels } if labels.len() > 1 => Some(Warning::SeveralOptions),
        GestureKind::Click { .. } | GestureKind::DoubleClick if is_on_track => Some(Warning::SliderTrack),
        // In a text field a paste is part of the fill, and so never a key.
        GestureKind::Key { chord } if is_paste(chord) => Some(Warning::Clipboard),
        _ if gesture.closed_root => Some(Warning::ClosedShadowRoot),
        _ if gesture.element.subject.evidence.tag == "canvas" => Some(Warning::Canvas),
        _ => gesture.modified.then_some(Warning::ModifiedClick),
    }
}

impl Draft {
    /// Lets `change` work on the gestures, and gives those that it added or changed.
    pub(super) fn change_gestures(
        &mut self,
        context: &FrameContext,
        change: impl FnOnce(&mut Gestures),
    ) -> Vec<Gesture> {
        self.gestures.forget_oldest();
        let before = self.gestures.open().to_vec();
        change(&mut self.gestures);
        let after = self.gestures.open().to_vec();
        for taken_back in before.iter().filter(|old| after.iter().all(|new| new.id != old.id)) {
            self.remove(taken_back.id);
        }
        let changed: Vec<_> = after.into_iter().filter(|new| !before.contains(new)).collect();
        let values = self.values();
        for entry in changed.iter().filter_map(|gesture| context.entry_for(gesture, &values)) {
            self.put(entry);
        }
        changed
    }

    /// Adds or updates a step. An updated one keeps its effects, and stays secret if the user marked it so.
    fn put(&mut self, new: Entry) {
        let Some(old) = self.entry(new.id) else { return self.insert(self.cursor, new) };
        let effects = &mut old.step.effects;
        (effects.press_only, effects.drop_ignored) =
            (new.step.effects.press_only, new.step.effects.drop_ignored);
        (old.step.action, old.warnings) = (new.step.action, new.warnings);
        if new.secrecy != Secrecy::Plain {
            old.secrecy = new.secrecy;
        }
    }
}
