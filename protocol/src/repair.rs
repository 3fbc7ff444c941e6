//! Telling whether two repairs are the same one, though each run describes the new element afresh.

use serde::{Deserialize, Serialize};

use crate::{ClueKind, Evidence, Locator};

/// What a page's author calls an element by, which stays the same from run to run.
const MARKS: [ClueKind; 3] = [ClueKind::TestId, ClueKind::Id, ClueKind::Name];
/// What a person knows an element by when it has no name.
const STAND_INS: [ClueKind; 4] = [ClueKind::Column, ClueKind::Icon, ClueKind::TestId, ClueKind::Id];

/// An element that a step must not be healed to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RejectedRepair {
    /// An index into the case's steps.
    pub step: u32,
    /// 0, or 1 for a drag's destination.
    pub target: u32,
    pub new: Locator,
}

impl Locator {
    /// Whether a person would describe both in the same words, wherever they stand on the page.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.is_in_frames_like(other) && self.element.reads_like(&other.element)
    }

    pub fn is_in_frames_like(&self, other: &Self) -> bool {
        self.frames.len() == other.frames.len()
            && self.frames.iter().zip(&other.frames).all(|(own, other)| own.reads_like(other))
    }

    /// Whether they read alike, and nothing lasting tells them apart either.
    pub fn is_same_element(&self, other: &Self) -> bool {
        let (own, others) = (&self.element, &other.element);
        self.reads_like(other)
            && own.among_twins == others.among_twins
            && MARKS.into_iter().all(|kind| own.all(kind).eq(others.all(kind)))
    }
}

impl Evidence {
    fn reads_like(&self, other: &Self) -> bool {
        let scopes = |evidence: &Self| -> Vec<_> {
            evidence.scopes.iter().map(|scope| (scope.kind, scope.label())).collect()
        };
        self.role == other.role && self.called() == other.called() && scopes(self) == scopes(other)
    }

    fn called(&self) -> Option<&str> {
        match self.first(ClueKind::Stem).unwrap_or(&self.name) {
            "" => STAND_INS.into_iter().find_map(|kind| self.first(kind)),
            name => Some(without_count(name)),
        }
    }
}

/// `Inbox (4)` is `Inbox`.
fn without_count(name: &str) -> &str {
    let before_digits = name.strip_suffix([')', '）']).map(|rest| rest.trim_end_matches(char::is_numeric));
    before_digits.and_then(|rest| rest.strip_suffix(['(', '（'])).unwrap_or(name).trim_end()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn button(name: &str, mut more: Value) -> Locator {
        (more["role"], more["name"]) = ("button".into(), name.into());
        serde_json::from_value(json!({"element": more})).unwrap()
    }

    #[test]
    fn an_element_is_the_same_after_it_has_moved_or_its_count_has_changed() {
        let first = button("待办（4）", json!({"box": [1, 2, 3, 4], "clues": [["near", "09:15"]]}));
        let second = button("待办（12）", json!({"box": [5, 6, 7, 8], "clues": [["near", "09:20"]]}));
        assert!(first.is_same_element(&second));
    }

    #[test]
    fn another_name_row_or_icon_reads_differently() {
        let row = |key: &str| json!({"scopes": [{"kind": "row", "key": [{"text": key}]}]});
        let icon = |name: &str| json!({"clues": [["icon", name]]});
        assert!(!button("Plan 1", json!({})).reads_like(&button("Plan 2", json!({}))));
        assert!(!button("Edit", row("Birch")).reads_like(&button("Edit", row("Borax"))));
        assert!(!button("", icon("pen")).reads_like(&button("", icon("bin"))));
    }

    #[test]
    fn namesakes_with_other_ids_read_alike_and_are_not_the_same() {
        let [first, second] = ["a", "b"].map(|id| button("Save", json!({"clues": [["id", id]]})));
        assert!(first.reads_like(&second) && !first.is_same_element(&second));
    }
}
