//! Chooses the cells by which a row is known.

use std::rc::Rc;

use cuecast_protocol::{Cell, Scope};

use super::pieces::Part;
use super::rows::{Entry, Row};
use crate::libraries::is_random;
use crate::locator::language::cells::{CellKind, Column, column_of};
use crate::locator::language::dates::{is_time, mentions, split_dates};
use crate::locator::language::lexicon::List;
use crate::locator::language::terms::tokens;
use crate::locator::language::{fold, is_brief, same};

const MAX_KEY_CELLS: usize = 4;
/// A smaller number is a position or a database's counter, which another record may have tomorrow.
const LEAST_DOCUMENT_NUMBER: u64 = 1000;

type Usable<'f, 'a> = &'f dyn Fn(&Entry<'a>) -> bool;

/// The scope for a row, and the entries that it rests on. Only `usable` entries are taken.
pub fn key_of<'r, 'a>(
    row: &'r Row<'a>,
    peers: &[Rc<Row<'a>>],
    usable: Usable<'_, 'a>,
) -> (Scope, Vec<&'r Entry<'a>>) {
    let usable = |entry: &Entry<'a>| {
        usable(entry) && !is_position(entry, row, peers) && !is_shared_action(entry, peers)
    };
    let mut key = naming_entries(row, &usable);
    key.extend(leading_date(row, &key).filter(|date| usable(date)));
    let also: Vec<_> = confirming_entry(row, &key, &usable).into_iter().collect();
    let mut rivals: Vec<&Row> = peers.iter().map(|peer| &**peer).collect();
    rivals.retain(|peer| key.iter().all(|entry| shows(peer, entry)));
    // What tells two rows apart today must be there tomorrow, so it goes into the key itself.
    while !rivals.is_empty() && key.len() < MAX_KEY_CELLS {
        let telling = row.entries.iter().filter(|entry| {
            entry.kind() > CellKind::Blank && usable(entry) && rivals.iter().any(|peer| !shows(peer, entry))
        });
        let Some(best) = telling.rev().max_by_key(|entry| stability(entry)) else { break };
        rivals.retain(|peer| shows(peer, best));
        key.push(best);
    }
    let is_in = |entries: &[&Entry], entry: &Entry| entries.iter().any(|each| each.cell == entry.cell);
    let also: Vec<_> = also.into_iter().filter(|entry| !is_in(&key, entry)).collect();
    let cells = |entries: &[&Entry]| entries.iter().map(|entry| entry.cell.clone()).collect::<Vec<Cell>>();
    let mut scope = Scope { also: cells(&also), ..Scope::new(row.kind, cells(&key)) };
    if key.first().is_some_and(|first| first.cell.column.is_empty()) {
        let is_spare = |entry: &&Entry<'a>| {
            entry.kind().identifies() && is_brief(&entry.cell.text) && usable(entry) && !is_in(&key, entry)
        };
        scope.beside =
            row.entries.iter().find(is_spare).map(|entry| entry.cell.text.clone()).unwrap_or_default();
        scope.width = row.width();
    }
    (scope, [key, also].concat())
}

/// How well a cell that tells two rows apart today will tomorrow. A count of orders does so worse than a date.
fn stability(entry: &Entry) -> (CellKind, bool) {
    match entry.kind() {
        CellKind::Number if !is_numbering(entry) && is_counter(entry) && !entry.cell.column.is_empty() => {
            (CellKind::Measure, false)
        }
        CellKind::Measure if is_relative(entry) => (CellKind::State, false),
        CellKind::Measure => (CellKind::Measure, is_time(&entry.cell.text)),
        kind => (kind, false),
    }
}

/// A table that begins with a date, and has no column of names or numbers, lists days: a statement, a roster.
/// Today's is left out, since the case may have made that row itself.
fn leading_date<'r, 'a>(row: &'r Row<'a>, key: &[&Entry]) -> Option<&'r Entry<'a>> {
    let first = row.entries.iter().find(|entry| entry.kind() > CellKind::Blank)?;
    let is_named = key.iter().any(|entry| {
        entry.cell == first.cell
            || entry.kind() == CellKind::Code
            || matches!(column_of(&entry.cell.column), Column::Naming | Column::Numbering)
    });
    let (dates, rest) = split_dates(&first.cell.text);
    let is_day = !dates.is_empty() && rest.is_empty() && !first.cell.text.contains(':');
    (is_day && !is_named && !key.is_empty() && !mentions(&first.cell.text, first.holder.dom().today))
        .then_some(first)
}

fn is_relative(entry: &Entry) -> bool {
    tokens(&entry.cell.text).iter().any(|word| List::RelativeTimes.has(word))
}

/// What a person would call the row, whatever other rows there are.
pub fn naming_entries<'r, 'a>(row: &'r Row<'a>, usable: Usable<'_, 'a>) -> Vec<&'r Entry<'a>> {
    let telling: Vec<_> =
        row.entries.iter().filter(|entry| entry.kind().identifies() && usable(entry)).collect();
    let named = telling.iter().find(|entry| column_of(&entry.cell.column) == Column::Naming);
    let titled = telling.iter().find(|entry| entry.part == Part::Heading);
    // A number further along a row without headers is more often a quantity than an id.
    let leading = telling.iter().find(|entry| {
        entry.kind() != CellKind::Number
            || is_numbering(entry)
            || (entry.cell.column.is_empty() && entry.cell.place <= 1)
    });
    let numbered = leading.filter(|entry| is_numbering(entry) && !is_counter(entry));
    let dated = || {
        row.entries
            .iter()
            .find(|entry| entry.kind() == CellKind::Measure && !is_relative(entry) && usable(entry))
    };
    let is_withheld = row.entries.iter().any(|entry| entry.kind().identifies());
    let first = numbered.or(named).or(titled).or(leading).or(telling.first()).copied();
    first.or_else(|| dated().filter(|_| !is_withheld)).into_iter().collect()
}

/// A second text that must not change: the address or number beside a name, or the name beside a counter.
fn confirming_entry<'r, 'a>(
    row: &'r Row<'a>,
    key: &[&Entry],
    usable: Usable<'_, 'a>,
) -> Option<&'r Entry<'a>> {
    let first = key.first()?;
    let mut others = row
        .entries
        .iter()
        .filter(|entry| entry.cell != first.cell && entry.kind().identifies() && usable(entry));
    // A name that was generated for one run is unique, and gets a new id in each.
    let is_generated = first.cell.text.split(|each: char| !each.is_alphanumeric()).any(is_random);
    match first.kind() {
        CellKind::Number if is_counter(first) => others.find(|entry| entry.kind() != CellKind::Number),
        CellKind::Number => None,
        _ if is_generated => None,
        CellKind::Code if column_of(&first.cell.column) != Column::Naming => None,
        _ => others.find(|entry| match entry.kind() {
            CellKind::Code => entry.cell.text.contains('@') || is_numbering(entry) || is_bare_code(entry),
            CellKind::Number => {
                is_numbering(entry) || (entry.cell.column.is_empty() && entry.cell.text.starts_with('#'))
            }
            _ => false,
        }),
    }
}

fn is_bare_code(entry: &Entry) -> bool {
    let text = &entry.cell.text;
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    entry.cell.column.is_empty() && digits >= 3 && text.split(' ').count() <= 2 && !text.contains([':', '.'])
}

fn is_numbering(entry: &Entry) -> bool {
    column_of(&entry.cell.column) == Column::Numbering
}

fn number(entry: &Entry) -> Option<u64> {
    entry.cell.text.trim_matches(['#', '.']).parse().ok()
}

fn is_counter(entry: &Entry) -> bool {
    number(entry).is_some_and(|number| number < LEAST_DOCUMENT_NUMBER || fold(&entry.cell.column) == "id")
}

/// Whether a number only says where the row stands: its column counts up from the top of a page.
fn is_position(entry: &Entry, row: &Row, peers: &[Rc<Row>]) -> bool {
    let header = fold(&entry.cell.column);
    let Some(own) =
        number(entry).filter(|_| matches!(header.as_str(), "" | "#") || List::PositionColumns.has(&header))
    else {
        return false;
    };
    let earlier = peers.iter().filter(|peer| peer.node.index() < row.node.index()).count() as u64;
    let at_place =
        |peer: &Row| peer.entries.iter().find(|each| each.cell.place == entry.cell.place).and_then(number);
    let Some(top) = own.checked_sub(earlier) else { return false };
    let mut expected = (top..).filter(|each| *each != own);
    own < LEAST_DOCUMENT_NUMBER
        && (top <= 1 || (top % 5 == 1 && top < 100) || !header.is_empty())
        && peers.iter().all(|peer| at_place(peer) == expected.next())
}

/// A link or button that other rows have too.
fn is_shared_action(entry: &Entry, peers: &[Rc<Row>]) -> bool {
    let has_it = |peer: &&Rc<Row>| shows(peer, entry);
    entry.part == Part::Control
        && !peers.is_empty()
        && peers.iter().take(4).filter(has_it).count() == peers.len().min(4)
        && column_of(&entry.cell.column) != Column::Naming
        && entry.cell.place > 0
}

pub fn shows(row: &Row, entry: &Entry) -> bool {
    row.entries
        .iter()
        .any(|each| each.cell.column == entry.cell.column && same(&each.cell.text, &entry.cell.text))
}
