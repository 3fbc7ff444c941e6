//! What a locator knows of the recorded row besides the edited value, such as its id. The new row has another.

use std::collections::BTreeSet;

use super::ValueEdit;
use super::mentions::{Spelling, evidence_of};
use super::unique::is_unique;
use crate::date::numbers_in;
use crate::{Cell, Clue, ClueKind, Evidence, Scope, ScopeKind, Step, TextKind};

pub(super) fn is_record(scope: &Scope) -> bool {
    is_listed(scope) || matches!(scope.kind, ScopeKind::Item | ScopeKind::Block | ScopeKind::Line)
}

/// Its text is data, and never the app's own wording.
pub(super) fn is_listed(scope: &Scope) -> bool {
    matches!(scope.kind, ScopeKind::Row | ScopeKind::Card)
}

pub(super) fn is_number(text: &str) -> bool {
    let digits = text.trim().trim_start_matches('#');
    !digits.is_empty() && digits.chars().all(|each| each.is_ascii_digit())
}

/// A link's URL, a checkbox's value or an element's id, with the record's number in it.
fn holds_id(Clue(kind, text): &Clue) -> bool {
    use ClueKind::*;
    matches!(kind, Url | Value | Id | TestId | Name | Container)
        && text.contains(char::is_numeric)
        && !text.contains("{{")
}

/// The value is what names the record, and not merely one of its cells.
fn names(edit: &ValueEdit, scope: &Scope) -> bool {
    let naming =
        if is_unique(&edit.new) { usize::MAX } else { usize::from(!edit.is_date && !edit.is_common()) };
    is_record(scope)
        && scope.key.iter().chain(&scope.also).take(naming).any(|cell| edit.is_shown_in(&cell.text))
}

/// A unique value tells its row from all others by itself.
fn is_stale(edit: &ValueEdit, cell: &Cell) -> bool {
    !edit.is_shown_in(&cell.text)
        && !cell.text.contains("{{")
        && (is_unique(&edit.new) || is_number(&cell.text))
}

fn stale_cells<'a>(edit: &'a ValueEdit, evidence: &'a Evidence) -> impl Iterator<Item = &'a Cell> {
    let rows = evidence.scopes.iter().filter(|scope| names(edit, scope));
    rows.flat_map(|row| row.key.iter().chain(&row.also)).filter(|cell| is_stale(edit, cell))
}

/// The numbers by which the recorded rows that show the value were known.
pub(super) fn old_ids(edit: &ValueEdit, steps: &mut [Step]) -> BTreeSet<String> {
    let mut ids = BTreeSet::new();
    for evidence in steps.iter_mut().flat_map(evidence_of) {
        if evidence.scopes.iter().any(|scope| names(edit, scope)) {
            let cells = stale_cells(edit, evidence).map(|cell| &cell.text);
            ids.extend(cells.filter(|text| text.contains(char::is_numeric)).cloned());
            let clues = evidence.clues.iter().filter(|clue| holds_id(clue) && !edit.is_shown_in(&clue.1));
            ids.extend(clues.filter_map(|clue| numbers_in(&clue.1).last().map(u32::to_string)));
        }
    }
    ids
}

pub(super) fn needs_old_record(edit: &ValueEdit, step: &mut Step, old_ids: &BTreeSet<String>) -> bool {
    let has_id = |url: &str| url.split(['/', '=', '&', '?', '#']).any(|part| old_ids.contains(part));
    let opens_it = step.texts_mut().into_iter().any(|(kind, url)| kind == TextKind::Url && has_id(url));
    let is_known_otherwise = |row: &Scope| {
        let is_its_key = |key: &Cell| {
            old_ids.contains(&key.text)
                || (key.text.contains(char::is_numeric) && edit.is_shown_in(&row.beside))
        };
        is_record(row)
            && !row
                .key
                .iter()
                .chain(&row.also)
                .any(|cell| cell.text.contains("{{") || edit.is_shown_in(&cell.text))
            && row.key.first().is_some_and(is_its_key)
    };
    let needs_it = |evidence: &mut Evidence| {
        evidence.scopes.iter().any(is_known_otherwise)
            || stale_cells(edit, evidence)
                .any(|cell| cell.text == evidence.name && cell.text.contains(char::is_numeric))
    };
    opens_it || evidence_of(step).into_iter().any(needs_it)
}

/// Call it before the value is replaced.
pub(super) fn forget_old_record(edit: &ValueEdit, step: &mut Step) {
    for evidence in evidence_of(step) {
        rekey(
            evidence,
            |scope| names(edit, scope),
            |text| edit.is_shown_in(text),
            |_, cell| is_stale(edit, cell),
        );
    }
}

/// Makes each record that a value `names` known by the cells that `show` it, and drops the recorded one's ids.
pub(super) fn rekey(
    evidence: &mut Evidence,
    names: impl Fn(&Scope) -> bool,
    show: impl Fn(&str) -> bool,
    is_stale: impl Fn(&Scope, &Cell) -> bool,
) {
    if !evidence.scopes.iter().any(&names) {
        return;
    }
    for row in evidence.scopes.iter_mut().filter(|scope| is_record(scope) && names(scope)) {
        let recorded = row.clone();
        row.key.retain(|cell| !is_stale(&recorded, cell));
        row.also.retain(|cell| !is_stale(&recorded, cell));
        if !row.key.iter().any(|cell| show(&cell.text)) {
            row.key.append(&mut row.also);
        }
        if row.beside.contains(char::is_numeric) && !show(&row.beside) {
            row.beside.clear();
        }
    }
    retain_clues(evidence, |clue| !holds_id(clue) || show(&clue.1));
}

/// Its twins refer to its clues by index.
fn retain_clues(evidence: &mut Evidence, is_kept: impl Fn(&Clue) -> bool) {
    let kept: Vec<_> = (0..evidence.clues.len()).filter(|&index| is_kept(&evidence.clues[index])).collect();
    for twin in &mut evidence.twins {
        twin.lacks = twin.lacks.iter().filter_map(|index| kept.binary_search(index).ok()).collect();
    }
    evidence.clues.retain(is_kept);
}

/// A recorded path has `*` for whatever looks like an id, and nobody knows whether the new value will.
pub(super) fn is_in_request_path(edit: &ValueEdit, step: &Step) -> bool {
    let of_outcome =
        step.effects.outcome.iter().flat_map(|outcome| &outcome.requests).map(|request| &request.path);
    let mut paths = step.effects.requests.iter().map(|request| &request.path).chain(of_outcome);
    !edit.is_common()
        && paths
            .any(|path| edit.replacements[0].mentions(Spelling::Url, path).iter().any(|each| each.is_whole))
}
