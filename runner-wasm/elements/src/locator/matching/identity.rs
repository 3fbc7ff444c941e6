//! The gates: whether a candidate belongs to the same row, branch, day, dialog and popup.

use cuecast_protocol::{Cell, ClueKind, ElementKind, Evidence, Scope, ScopeKind, Text, text};

use super::{Doubts, Mismatch, weights};
use crate::locator::language::cells::{CellKind, cell_kind};
use crate::locator::language::counts::without_counts;
use crate::locator::language::meaning::same_topic;
use crate::locator::language::terms::{acts_on_record, is_consequential};
use crate::locator::language::{fold, same, swaps_symbol, without_arrows};

pub fn is_record(scope: &Scope) -> bool {
    matches!(scope.kind, ScopeKind::Row | ScopeKind::Item | ScopeKind::Card | ScopeKind::Block)
}

pub fn find(evidence: &Evidence, kind: ScopeKind) -> Option<&Scope> {
    evidence.scopes.iter().find(|scope| scope.kind == kind)
}

pub fn layer(evidence: &Evidence) -> Option<&Scope> {
    find(evidence, ScopeKind::Dialog).or_else(|| find(evidence, ScopeKind::Popup))
}

pub fn is_in_its_record(recorded: &Evidence, seen: &Evidence) -> bool {
    check_records(recorded, seen, &mut Doubts::default()).is_ok()
}

/// The gates that need none of the candidate's clues, and so can be asked of thousands.
pub fn check_records(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Mismatch> {
    for wanted in
        recorded.scopes.iter().filter(|scope| matches!(scope.kind, ScopeKind::Month | ScopeKind::Day))
    {
        let actual = find(seen, wanted.kind);
        if actual.is_none_or(|actual| !same(&actual.label(), &wanted.label())) {
            return Err(elsewhere(actual, wanted));
        }
    }
    if let Some(wanted) = find(recorded, ScopeKind::Line) {
        let texts = find(seen, ScopeKind::Line).map_or(&[][..], |line| &line.key);
        let is_shown =
            |cell: &Cell| texts.iter().any(|text| text.place == cell.place && same(&text.text, &cell.text));
        if !wanted.key.iter().all(is_shown) {
            return Err(elsewhere(None, wanted));
        }
    }
    let mut around = seen.scopes.iter().filter(|scope| is_record(scope)).peekable();
    let innermost = around.peek().copied();
    for wanted in recorded.scopes.iter().filter(|scope| is_record(scope)) {
        // A mere block may be a wrapper inside the record, but another row or card is another record.
        let mut fit = None;
        for scope in around.by_ref() {
            fit = row_fit(wanted, scope);
            if fit.is_some() || scope.kind != ScopeKind::Block {
                break;
            }
        }
        let is_own_name = matches!(&wanted.key[..], [only] if same(&only.text, &seen.name));
        match fit {
            Some(RowFit::InPlace) => {}
            Some(RowFit::Moved) => doubts.push(text!("change-cells")),
            None if is_own_name && innermost.is_none_or(|scope| scope.kind == ScopeKind::Block) => {
                if wanted.kind == ScopeKind::Row {
                    return Err(elsewhere(None, wanted));
                }
            }
            None if wanted.kind == ScopeKind::Block
                && innermost.is_none()
                && !is_consequential(&recorded.name) =>
            {
                doubts.push(text!("change-neighbour", label = wanted.label()));
            }
            None => return Err(elsewhere(innermost, wanted)),
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowFit {
    InPlace,
    Moved,
}

/// Whether `row`, with all its cells, is the record that `wanted` has the key of.
pub fn row_fit(wanted: &Scope, row: &Scope) -> Option<RowFit> {
    let first = wanted.key.first()?;
    let found = look_up(first, row)?;
    if !wanted.key[1..].iter().all(|cell| look_up(cell, row).is_some()) {
        return None;
    }
    let is_contradicted = |cell: &Cell| {
        let is_rival = |other: &Cell| other != found && cell_kind(other) == cell_kind(cell);
        look_up(cell, row).is_none() && (has_column(cell, row) || row.key.iter().any(is_rival))
    };
    if wanted.also.iter().any(is_contradicted) {
        return None;
    }
    // Without headers, the key in another place may be another record's mention of this one.
    let leads = || row.key.iter().find(|cell| cell_kind(cell) == cell_kind(found)) == Some(found);
    let has_company =
        || !wanted.beside.is_empty() && row.key.iter().any(|cell| same(&cell.text, &wanted.beside));
    if has_column(first, row) || (found.place == first.place && row.kind != ScopeKind::Block) || leads() {
        Some(RowFit::InPlace)
    } else if row.kind == ScopeKind::Block {
        (found.place == first.place).then_some(RowFit::InPlace)
    } else {
        let is_renamed = !first.column.is_empty() && !found.column.is_empty();
        let is_rebuilt = row.width != wanted.width && row.kind == ScopeKind::Row && !is_renamed;
        (has_company() || is_rebuilt || (is_renamed && same_topic(&first.column, &found.column)))
            .then_some(RowFit::Moved)
    }
}

fn has_column(cell: &Cell, row: &Scope) -> bool {
    !cell.column.is_empty() && row.key.iter().any(|other| same(&other.column, &cell.column))
}

fn look_up<'s>(cell: &Cell, row: &'s Scope) -> Option<&'s Cell> {
    let text = fold(&cell.text);
    let mut equal =
        row.key.iter().filter(|other| fold(&other.text) == text && !swaps_symbol(&other.text, &cell.text));
    equal.find(|other| same(&other.column, &cell.column) || !has_column(cell, row))
}

fn the(scope: &Scope) -> Text {
    text!("the-container", container = scope)
}

pub fn elsewhere(actual: Option<&Scope>, wanted: &Scope) -> Mismatch {
    let actual =
        actual.map(|actual| if is_record(actual) { shortened(actual, wanted) } else { actual.clone() });
    Mismatch::of_scope(actual.as_ref().map(the), Some(the(wanted)))
}

/// A row with only the cells that stand where the wanted key did.
fn shortened(row: &Scope, wanted: &Scope) -> Scope {
    let counterpart = |cell: &Cell| {
        let is_alike = |other: &&Cell| match has_column(cell, row) {
            true => same(&other.column, &cell.column),
            false => other.place == cell.place,
        };
        row.key.iter().find(is_alike).cloned()
    };
    let mut cells: Vec<_> = wanted.key.iter().chain(&wanted.also).filter_map(counterpart).collect();
    if cells.is_empty() {
        cells.extend(row.key.iter().find(|cell| cell_kind(cell) > CellKind::State).cloned());
    }
    Scope::new(row.kind, cells)
}

/// What was recorded outside any row is not some row's own button.
pub fn check_no_record(recorded: &Evidence, seen: &Evidence) -> Result<(), Mismatch> {
    let Some(row) = seen.scopes.iter().find(|scope| is_record(scope) && scope.kind != ScopeKind::Block)
    else {
        return Ok(());
    };
    let is_bound =
        row.kind == ScopeKind::Row || (row.kind == ScopeKind::Item && acts_on_record(&recorded.name));
    if !is_bound
        || recorded.kind == ElementKind::Content
        || recorded.scopes.iter().any(|scope| is_record(scope) || scope.kind == ScopeKind::Day)
    {
        return Ok(());
    }
    let known = [ClueKind::Heading, ClueKind::Near].into_iter().flat_map(|kind| recorded.all(kind));
    let mut known = known.chain([recorded.name.as_str()]).filter(|text| !text.is_empty());
    let is_own_cell = |text: &str| {
        row.key.iter().any(|cell| same(&cell.text, text))
            && !(recorded.kind == ElementKind::Command && text == recorded.name && acts_on_record(text))
    };
    if known.any(is_own_cell)
        || row.key.iter().all(|cell| !cell_kind(cell).identifies() || same(&cell.text, &seen.name))
    {
        return Ok(());
    }
    let actual = the(&shortened(row, &Scope::new(row.kind, Vec::new())));
    Err(Mismatch::of_scope(Some(actual), None))
}

pub fn check_branch(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Mismatch> {
    let (wanted, actual) = (find(recorded, ScopeKind::Branch), find(seen, ScopeKind::Branch));
    let labels = |scope: Option<&Scope>| -> Vec<String> {
        scope
            .iter()
            .flat_map(|scope| &scope.key)
            .map(|cell| without_counts(without_arrows(&cell.text)))
            .collect()
    };
    let (mut old, mut new) = (labels(wanted), labels(actual));
    // A menu that is nested in the item of its button is that button's popup, and no branch as well.
    for (labels, evidence) in [(&mut old, recorded), (&mut new, seen)] {
        let trigger = find(evidence, ScopeKind::Popup).and_then(|popup| popup.key.first());
        labels.pop_if(|last| trigger.is_some_and(|trigger| same(last, &trigger.text)));
    }
    if old.len() == new.len() && old.iter().zip(&new).all(|(old, new)| same(old, new)) {
        return Ok(());
    }
    if weights::shares(ClueKind::Url, recorded, seen) {
        doubts.push(text!("change-within-menu"));
        return Ok(());
    }
    Err(match (wanted, actual) {
        (Some(wanted), _) => elsewhere(actual, wanted),
        (_, actual) => Mismatch::of_scope(actual.map(the), None),
    })
}
