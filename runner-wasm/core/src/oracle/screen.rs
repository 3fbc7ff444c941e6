//! What has appeared in the tab since a step's input, from one look at its frames after another.

use std::collections::HashSet;

use cuecast_elements::Handle;
use cuecast_protocol::{PageError, PageKind};
use serde::Deserialize;

use super::notices::{Candidate, Severity};
use super::pages::PageFacts;
use crate::host::Millis;

/// An error that is gone sooner was a passing state, as while a field is being validated.
pub const ERROR_STANDS: Millis = 400;
const MAX_APPEARED: usize = 40;

/// The probe's reply to one look at a frame.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Look {
    pub candidates: Vec<Candidate>,
    /// Absent for a frame that is too small to be a page of the app.
    pub page: Option<PageFacts>,
}

/// One for each frame, the top one first, with its document's id.
pub type Looks = Vec<(String, Look)>;

/// A document's id, an element in it, and what that says.
type Key = (String, Handle, String);

#[derive(Debug)]
struct Appeared {
    key: Key,
    severity: Severity,
    shown: PageError,
    first_seen_at: Millis,
    is_present: bool,
    /// It has stood for long enough to count even once it has gone.
    has_stood: bool,
}

#[derive(Default)]
pub struct Screen {
    /// Everything that the last look found, and what of it was an error.
    present: HashSet<Key>,
    present_errors: Vec<PageError>,
    before: HashSet<Key>,
    appeared: Vec<Appeared>,
    pub looked_at: Option<Millis>,
    pub kind: Option<PageKind>,
    pub kind_before: Option<PageKind>,
}

impl Screen {
    pub fn begin_step(&mut self) {
        (self.before, self.kind_before) = (self.present.clone(), self.kind);
        self.appeared.clear();
    }

    pub fn take_in(&mut self, at: Millis, looks: Looks) {
        (self.present, self.present_errors) = Default::default();
        self.looked_at = Some(at);
        self.appeared.iter_mut().for_each(|each| each.is_present = false);
        // An app in tabs shows each of its pages in a frame, which is blank until it is used.
        let mut kinds = looks.iter().map(|(_, look)| look.page.as_ref().and_then(PageFacts::kind));
        self.kind = kinds.next().flatten().or_else(|| kinds.flatten().find(|kind| *kind != PageKind::Blank));
        for (document, Look { candidates, .. }) in looks {
            for (handle, severity, shown) in notices_among(candidates) {
                let key = (document.clone(), handle, shown.message.clone());
                self.present_errors.extend((severity == Severity::Error).then(|| shown.clone()));
                self.present.insert(key.clone());
                self.note(at, key, severity, shown);
            }
        }
        self.before.retain(|key| self.present.contains(key));
        // An invalid field is a state, which typing may put right again.
        self.appeared.retain(|each| each.is_present || each.has_stood && each.shown.field.is_none());
    }

    fn note(&mut self, at: Millis, key: Key, severity: Severity, shown: PageError) {
        if let Some(known) = self.appeared.iter_mut().find(|each| each.key == key) {
            known.is_present = true;
            known.has_stood |= at >= known.first_seen_at + ERROR_STANDS;
        } else if !self.before.contains(&key) && self.appeared.len() < MAX_APPEARED {
            let has_stood = severity == Severity::Other;
            self.appeared.push(Appeared {
                key,
                severity,
                shown,
                first_seen_at: at,
                is_present: true,
                has_stood,
            });
        }
    }

    pub fn note_alert(&mut self, at: Millis, text: &str) {
        for (handle, severity, shown) in notices_among(vec![Candidate::alert(Handle::default(), text)]) {
            self.note(at, (String::new(), handle, text.to_owned()), severity, shown);
        }
        self.appeared.iter_mut().filter(|each| each.key.0.is_empty()).for_each(|each| each.has_stood = true);
    }

    /// A recording keeps what is there once the page is quiet, however soon it then goes.
    pub fn keep_present(&mut self) {
        self.appeared.iter_mut().for_each(|each| each.has_stood = true);
    }

    /// Each with whether it has stood for long enough to be sure of.
    pub fn errors(&self) -> impl Iterator<Item = (&PageError, bool)> {
        self.of(Severity::Error).map(|each| (&each.shown, each.has_stood))
    }

    pub fn notices(&self) -> impl Iterator<Item = &String> {
        self.of(Severity::Other).map(|each| &each.shown.message)
    }

    /// Those from before the step too.
    pub fn present_errors(&self) -> &[PageError] {
        &self.present_errors
    }

    fn of(&self, severity: Severity) -> impl Iterator<Item = &Appeared> {
        self.appeared.iter().filter(move |each| each.severity == severity)
    }
}

/// An invalid field is one error, whichever of itself, its wrapper and its message show it.
fn notices_among(candidates: Vec<Candidate>) -> Vec<(Handle, Severity, PageError)> {
    let mut notices: Vec<(Handle, Severity, PageError)> = Vec::new();
    for candidate in candidates {
        let Some(severity) = candidate.severity() else { continue };
        let handle = candidate.field.as_ref().map_or(candidate.handle, |field| field.handle);
        let field = candidate.field.map(|field| field.label);
        // Material UI marks an invalid field's label as an error too, and the label comes before the message.
        let words = candidate.text.trim_matches(|each: char| each.is_whitespace() || "*:：".contains(each));
        let is_label = field.as_deref() == Some(words);
        let shown = PageError { field, message: if is_label { String::new() } else { candidate.text } };
        match notices.iter_mut().find(|(known, ..)| *known == handle) {
            Some((.., known)) if known.message.is_empty() => *known = shown,
            Some(_) => {}
            None => notices.push((handle, severity, shown)),
        }
    }
    notices
}

#[cfg(test)]
mod tests {
    use super::*;

    fn look(screen: &mut Screen, at: Millis, errors: &[(u32, &str)]) -> Vec<String> {
        let error = |&(handle, text)| Candidate {
            marks: vec!["error".into()],
            ..Candidate::alert(Handle(handle), text)
        };
        screen.take_in(
            at,
            vec![("d".into(), Look { candidates: errors.iter().map(error).collect(), page: None })],
        );
        screen.errors().map(|(error, _)| error.message.clone()).collect()
    }

    #[test]
    fn an_error_from_before_the_input_is_not_the_steps() {
        let mut screen = Screen::default();
        look(&mut screen, 0, &[(1, "Old")]);
        screen.begin_step();
        assert_eq!(look(&mut screen, 10, &[(1, "Old"), (2, "New")]), ["New"]);
    }

    #[test]
    fn an_invalid_fields_label_is_not_its_message() {
        let field =
            crate::oracle::notices::Field { handle: Handle(1), label: "Town".into(), is_invalid: false };
        let beside = |text: &str| Candidate {
            text: text.into(),
            marks: vec!["Mui-error".into()],
            field: Some(field.clone()),
            ..Candidate::default()
        };
        let notices = notices_among(vec![beside("Town *"), beside("Required")]);
        let errors: Vec<_> = notices.into_iter().map(|(.., error)| error).collect();
        assert_eq!(errors, [PageError { field: Some("Town".into()), message: "Required".into() }]);
    }

    #[test]
    fn an_error_that_has_stood_counts_after_it_has_gone_and_a_flicker_does_not() {
        let mut screen = Screen::default();
        look(&mut screen, 0, &[(1, "Toast"), (2, "Flicker")]);
        look(&mut screen, ERROR_STANDS, &[(1, "Toast")]);
        assert_eq!(look(&mut screen, 3_000, &[]), ["Toast"]);
    }
}
