//! Whether an input that is given another element still does its work, and on the same record. Its recorded outcome
//! cannot tell: deleting one row turns out just as deleting another does.

use std::collections::BTreeSet;

use cuecast_protocol::{Query, ScopeKind, Selector, Step, Target, Text, TextKind};

use crate::text::text;

pub(super) fn of_targets(old: &Step, new: &Step) -> Option<Text> {
    if !old.action.sends_input() || old.action.kind() != new.action.kind() {
        return None;
    }
    let pairs = old.action.targets().into_iter().zip(new.action.targets());
    let changed: Vec<_> = pairs.filter(|(was, is)| is_another(was, is)).collect();
    if changed.iter().any(|(was, is)| !keeps_record(was, is)) {
        return Some(text!("weak-record"));
    }
    (old.optional && !changed.is_empty()).then(|| text!("weak-optional-target"))
}

/// A variable says which element it acts on.
pub(super) fn depends_on_variables(step: &Step) -> bool {
    let of_targets = step.texts(|kind| matches!(kind, TextKind::Selector | TextKind::Locator));
    of_targets.iter().any(|text| text.contains("{{"))
}

fn is_another(old: &Target, new: &Target) -> bool {
    match (old, new) {
        (Target::Locator(old), Target::Locator(new)) => !old.is_same_element(new),
        // A passing run has put evidence in its place.
        (_, Target::Locator(_)) => false,
        _ => old != new,
    }
}

fn keeps_record(old: &Target, new: &Target) -> bool {
    let is_known_by_place = matches!(old, Target::Locator(it) if it.element.among_twins.is_some());
    let (old, new) = (Names::of(old), Names::of(new));
    !is_known_by_place && old.records.is_subset(&new.all) && new.records.is_subset(&old.all)
}

/// The texts by which a target says where its element is.
#[derive(Default)]
struct Names<'a> {
    /// Those that surely name a record.
    records: BTreeSet<&'a str>,
    /// With those that may be mere layout.
    all: BTreeSet<&'a str>,
}

impl<'a> Names<'a> {
    fn of(target: &'a Target) -> Self {
        let mut names = Self::default();
        match target {
            Target::Locator(locator) => {
                for scope in &locator.element.scopes {
                    let is_record = !matches!(
                        scope.kind,
                        ScopeKind::Block | ScopeKind::Line | ScopeKind::Dialog | ScopeKind::Popup
                    );
                    for (index, cell) in scope.key.iter().enumerate() {
                        names.add(&cell.text, is_record && index == 0);
                    }
                }
            }
            Target::Query(query) => query.levels().into_iter().for_each(|it| names.add_level(it, query)),
            Target::Selectors(_) => {}
        }
        names
    }

    fn add_level(&mut self, level: &'a Query, whole: &Query) {
        let (role, name) = match &level.selector {
            Selector::Role { role, name } => (role.as_str(), name.as_ref()),
            _ => ("", None),
        };
        let is_record = role == "row" || (level != whole && role != "dialog");
        for text in level.has_text.iter().chain(name.filter(|_| role == "row")) {
            self.add(text, is_record);
        }
    }

    fn add(&mut self, text: &'a str, is_record: bool) {
        self.all.insert(text);
        self.records.extend(is_record.then_some(text));
    }
}
