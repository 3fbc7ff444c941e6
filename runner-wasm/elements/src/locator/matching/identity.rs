//! The gates: whether a candidate belongs to the same row, branch, month, dialog and popup.

use cuecast_protocol::{Cell, ClueKind, ElementKind, Evidence, Scope, ScopeKind};

use super::{Doubts, Objection, is_translated, weights};
use crate::locator::language::cells::{Sort, sort_of};
use crate::locator::language::counts::without_counts;
use crate::locator::language::lexicon::Class;
use crate::locator::language::meaning::{self, Change, has, same_topic};
use crate::locator::language::records::Title;
use crate::locator::language::terms::{acts_on_record, is_grave, terms};
use crate::locator::language::{fold, same};

pub fn is_record(scope: &Scope) -> bool {
    matches!(scope.kind, ScopeKind::Row | ScopeKind::Item | ScopeKind::Card | ScopeKind::Block)
}

pub fn find(evidence: &Evidence, kind: ScopeKind) -> Option<&Scope> {
    evidence.scopes.iter().find(|scope| scope.kind == kind)
}

pub fn layer(evidence: &Evidence) -> Option<&Scope> {
    find(evidence, ScopeKind::Dialog).or_else(|| find(evidence, ScopeKind::Popup))
}

/// The gates that need none of the candidate's clues, and so can be asked of thousands.
pub fn check_records(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Objection> {
    if let Some(month) = find(recorded, ScopeKind::Month) {
        let other = find(seen, ScopeKind::Month);
        if other.is_none_or(|other| !same(&other.label(), &month.label())) {
            return Err(elsewhere(other, month));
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
            Some(RowFit::Moved) => doubts.push("the cells of its row moved".into()),
            None if is_own_name && innermost.is_none_or(|scope| scope.kind == ScopeKind::Block) => {
                if wanted.kind == ScopeKind::Row {
                    return Err(elsewhere(None, wanted));
                }
            }
            None if wanted.kind == ScopeKind::Block && innermost.is_none() && !is_grave(&recorded.name) => {
                doubts.push(format!("it is no longer beside \"{}\"", wanted.label()));
            }
            None => return Err(elsewhere(innermost, wanted)),
        }
    }
    Ok(())
}

/// The other gates.
pub fn check_surroundings(
    recorded: &Evidence,
    seen: &Evidence,
    doubts: &mut Doubts,
) -> Result<(), Objection> {
    check_layer(recorded, seen, doubts)?;
    check_branch(recorded, seen, doubts)?;
    check_no_record(recorded, seen)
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
        let is_rival = |other: &Cell| other != found && sort_of(other) == sort_of(cell);
        look_up(cell, row).is_none() && (has_column(cell, row) || row.key.iter().any(is_rival))
    };
    if wanted.also.iter().any(is_contradicted) {
        return None;
    }
    // Without headers, the key in another place may be another record's mention of this one.
    let leads = || row.key.iter().find(|cell| sort_of(cell) == sort_of(found)) == Some(found);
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
    let mut equal = row.key.iter().filter(|other| fold(&other.text) == text);
    equal.find(|other| same(&other.column, &cell.column) || !has_column(cell, row))
}

fn elsewhere(actual: Option<&Scope>, wanted: &Scope) -> Objection {
    Objection::Identity(match actual {
        Some(actual) if is_record(actual) => {
            format!("it is in the {}, not the {wanted}", shortened(actual, wanted))
        }
        Some(actual) => format!("it is in the {actual}, not the {wanted}"),
        None => format!("it is not in the {wanted}"),
    })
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
        cells.extend(row.key.iter().find(|cell| sort_of(cell) > Sort::State).cloned());
    }
    Scope::new(row.kind, cells)
}

/// What was recorded outside any row is not some row's own button.
fn check_no_record(recorded: &Evidence, seen: &Evidence) -> Result<(), Objection> {
    let Some(row) = seen.scopes.iter().find(|scope| is_record(scope) && scope.kind != ScopeKind::Block)
    else {
        return Ok(());
    };
    let is_bound =
        row.kind == ScopeKind::Row || (row.kind == ScopeKind::Item && acts_on_record(&recorded.name));
    if !is_bound || recorded.kind == ElementKind::Content || recorded.scopes.iter().any(is_record) {
        return Ok(());
    }
    let known = [ClueKind::Heading, ClueKind::Near].into_iter().flat_map(|kind| recorded.all(kind));
    let mut known = known.chain([recorded.name.as_str()]).filter(|text| !text.is_empty());
    let is_own_cell = |text: &str| {
        row.key.iter().any(|cell| same(&cell.text, text))
            && !(recorded.kind == ElementKind::Command && text == recorded.name && acts_on_record(text))
    };
    if known.any(is_own_cell)
        || row.key.iter().all(|cell| !sort_of(cell).identifies() || same(&cell.text, &seen.name))
    {
        return Ok(());
    }
    Err(Objection::Identity(format!(
        "it belongs to the {}",
        shortened(row, &Scope::new(row.kind, Vec::new()))
    )))
}

fn check_branch(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Objection> {
    let (wanted, actual) = (find(recorded, ScopeKind::Branch), find(seen, ScopeKind::Branch));
    let labels = |scope: Option<&Scope>| -> Vec<String> {
        scope.iter().flat_map(|scope| &scope.key).map(|cell| fold(&without_counts(&cell.text))).collect()
    };
    if labels(wanted) == labels(actual) {
        return Ok(());
    }
    if weights::shares(ClueKind::Address, recorded, seen) {
        doubts.push("it moved within its menu".into());
        return Ok(());
    }
    Err(match (wanted, actual) {
        (Some(wanted), _) => elsewhere(actual, wanted),
        (_, actual) => {
            Objection::Identity(format!("it is under \"{}\"", actual.map(Scope::label).unwrap_or_default()))
        }
    })
}

pub fn check_layer(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Objection> {
    let is_proven = || {
        [ClueKind::Address, ClueKind::TestId].into_iter().any(|kind| weights::shares(kind, recorded, seen))
    };
    match (layer(recorded), layer(seen)) {
        (None, None) => Ok(()),
        (Some(menu), None) | (None, Some(menu))
            if menu.kind == ScopeKind::Popup && menu.beside.is_empty() && is_proven() =>
        {
            doubts.push("it moved into or out of a menu".into());
            Ok(())
        }
        (Some(wanted), None) => {
            Err(Objection::Identity(format!("it is not in a {}", Scope::new(wanted.kind, Vec::new()))))
        }
        (None, Some(actual)) => {
            Err(Objection::Identity(format!("it is in a {}", Scope::new(actual.kind, Vec::new()))))
        }
        (Some(wanted), Some(actual)) => {
            let is_same = match (wanted.kind, actual.kind) {
                (ScopeKind::Dialog, ScopeKind::Dialog) => {
                    is_same_dialog(wanted, actual, is_translated(recorded, seen), doubts)
                }
                (ScopeKind::Popup, ScopeKind::Popup) => {
                    is_same_popup(wanted, actual, is_translated(recorded, seen))
                }
                _ => asks_the_same(wanted, actual),
            };
            let title = Scope::new(
                actual.kind,
                [&actual.key[..], &actual.also[..actual.also.len().min(wanted.also.len())]].concat(),
            );
            let wanted = Scope::new(wanted.kind, [&wanted.key[..], &wanted.also[..]].concat());
            if is_same {
                Ok(())
            } else {
                Err(Objection::Identity(format!("it is in the {title}, not the {wanted}")))
            }
        }
    }
}

/// A bubble and a dialog are one thing if they put one question.
fn asks_the_same(wanted: &Scope, actual: &Scope) -> bool {
    let texts = |scope: &'_ Scope| -> Vec<String> {
        let all = scope.key.iter().chain(&scope.also).map(|cell| &cell.text).chain([&scope.beside]);
        all.filter(|text| !text.is_empty()).map(|text| fold(text)).collect()
    };
    let (wanted, actual) = (texts(wanted), texts(actual));
    !wanted.is_empty() && wanted.iter().all(|text| actual.contains(text))
}

fn is_same_dialog(wanted: &Scope, actual: &Scope, is_translated: bool, doubts: &mut Doubts) -> bool {
    let texts = || actual.key.iter().chain(&actual.also).map(|cell| cell.text.as_str());
    let is_shown = |cell: &Cell| texts().any(|text| same(text, &cell.text));
    let asks_otherwise = |question: &Cell| {
        !is_shown(question) && texts().take(3).any(|text| is_other_question(&question.text, text, wanted))
    };
    if wanted.also.iter().any(asks_otherwise) {
        return false;
    }
    let (Some(title), Some(other)) = (wanted.key.first(), actual.key.first()) else { return true };
    if same(&title.text, &other.text) {
        return true;
    }
    let is_reworded = is_shown(title) && !is_grave(&other.text)
        || match meaning::compare(&without_counts(&title.text), &without_counts(&other.text)) {
            _ if Title::new(&title.text).names_another(&Title::new(&other.text)) && !is_translated => false,
            Change::Reworded => true,
            Change::Extended(_) => !Title::new(&title.text).is_explicit(),
            Change::Opposed(_) => false,
            Change::Substituted | Change::Unrelated => is_translated || wanted.also.iter().any(is_shown),
        };
    if is_reworded {
        doubts.push(format!("its dialog is now called \"{}\"", other.text));
    }
    is_reworded
}

/// Whether `new` asks about another record than `old`, or about something graver or wider.
fn is_other_question(old: &str, new: &str, wanted: &Scope) -> bool {
    let known: Vec<_> = wanted.key.iter().map(|cell| &*cell.text).chain([old]).flat_map(terms).collect();
    let mut gained = terms(new);
    gained.retain(|term| !known.contains(term));
    let is_wider = gained.iter().any(|term| term.meaning == "all") || has(&gained, Class::Number);
    let is_question = new.contains(['?', '？']) || is_grave(new);
    let is_substituted = is_grave(old)
        && meaning::compare(old, new) == Change::Substituted
        && terms(old).len() == terms(new).len();
    Title::new(old).names_another(&Title::new(new))
        || (is_question
            && (is_wider || is_substituted || (has(&gained, Class::Grave) && new.contains(['?', '？']))))
}

/// A trigger that one side does not know is no objection: libraries add and drop the attributes that name it.
fn is_same_popup(wanted: &Scope, actual: &Scope, is_translated: bool) -> bool {
    let is_same_trigger = match (wanted.key.first(), actual.key.first()) {
        (Some(one), Some(other)) if is_translated => {
            !matches!(meaning::compare(&one.text, &other.text), Change::Opposed(_))
        }
        (Some(one), Some(other)) => same_topic(&one.text, &other.text),
        _ => true,
    };
    let is_same_row = wanted.also.iter().zip(&actual.also).all(|(one, other)| same(&one.text, &other.text));
    let is_same_question = wanted.beside.is_empty()
        || is_translated
        || !is_other_question(&wanted.beside, &actual.beside, wanted);
    is_same_trigger && is_same_row && is_same_question
}
