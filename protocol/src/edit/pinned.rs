//! Steps that name a record by a text which the case neither typed nor captured, such as a number that the app issued.
//!
//! Whatever the case types instead, such a step stays on the record of the recording.

use std::collections::BTreeSet;

use super::records::{is_listed, is_number, is_record};
use super::values::entered_by;
use crate::{Action, ClueKind, Evidence, ScopeKind, Step, Target};

/// Fewer, among letters, are a part of a name such as `Q1` or `iPhone 15`.
const ISSUED_DIGITS: usize = 3;
/// A shorter number that was typed, such as a quantity, equals an id by chance.
const TYPED_DIGITS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pinned {
    pub index: usize,
    /// What its record is known by.
    pub key: String,
    /// It is known by a number that first appears after the value was sent, so it may have been made from the value.
    pub may_be_new: bool,
}

/// How a step says which record it means.
struct Naming<'a> {
    /// The key comes first.
    texts: Vec<&'a str>,
    /// It is a table's row or a card.
    is_listed: bool,
    /// The step acts in a list that is neither a picker nor a menu.
    is_acted_in: bool,
}

/// `entry` is the index of the first step that enters a value which varies. `varies` says whether a text shows one.
pub fn pinned_steps(steps: &[Step], entry: Option<usize>, varies: impl Fn(&str) -> bool) -> Vec<Pinned> {
    let sent = entry.and_then(|entry| (entry..steps.len()).find(|&index| may_send(&steps[index])));
    let (mut typed, mut seen_before) = (BTreeSet::<String>::new(), BTreeSet::<&str>::new());
    let mut pinned = Vec::new();
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| !step.disabled) {
        let (is_later, namings) = (sent.is_some_and(|sent| sent < index), namings_of(step));
        let is_own =
            |text: &&str| text.contains("{{") || varies(text) || typed.contains(&text.to_lowercase());
        let is_pinned = |naming: &&Naming<'_>| {
            let key = naming.texts[0];
            let is_suspect = if is_later {
                (is_issued(key) || naming.is_acted_in) && !seen_before.contains(key)
            } else {
                is_issued(key) && naming.is_listed
            };
            is_suspect && !naming.texts.iter().any(is_own)
        };
        if let Some(key) = namings.iter().find(is_pinned).map(|naming| naming.texts[0]) {
            pinned.push(Pinned { index, key: key.to_owned(), may_be_new: is_later && is_issued(key) });
        }
        if !is_later {
            seen_before.extend(namings.iter().map(|naming| naming.texts[0]).chain(ids_in(&step.context.url)));
        }
        let values = entered_by(step).into_values().map(|value| value.source().trim().to_lowercase());
        typed.extend(values.filter(|text| !is_number(text) || text.len() >= TYPED_DIGITS));
    }
    pinned
}

fn may_send(step: &Step) -> bool {
    let writes = step.effects.requests.iter().any(|request| request.method != "GET");
    let submits = matches!(
        step.action,
        Action::Click { .. }
            | Action::DoubleClick { .. }
            | Action::Press { .. }
            | Action::Navigate { .. }
            | Action::Request(_)
            | Action::Call { .. }
    );
    !step.disabled && (writes || submits)
}

fn is_issued(text: &str) -> bool {
    is_number(text) || text.matches(|each: char| each.is_ascii_digit()).count() >= ISSUED_DIGITS
}

/// Those among the segments of its path, and the values of parameters such as `id` and `orderId`.
fn ids_in(url: &str) -> impl Iterator<Item = &str> {
    let path = url.split_once("://").map_or(url, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
    let parts = path.split(['/', '?', '&', '#']).filter_map(|part| match part.split_once('=') {
        Some((name, value)) => name.to_lowercase().ends_with("id").then_some(value),
        None => Some(part),
    });
    parts.filter(|part| is_issued(part) && !part.contains('%'))
}

fn namings_of(step: &Step) -> Vec<Naming<'_>> {
    let mut namings = Vec::new();
    let mut numbers: Vec<_> =
        step.action.destination().into_iter().flat_map(|url| ids_in(url.source())).collect();
    for target in step.action.targets() {
        match target {
            Target::Locator(locator) => {
                namings.extend(naming_of(&locator.element, step.action.sends_input()))
            }
            Target::Query(query) => {
                numbers.extend(query.levels().into_iter().filter_map(|level| level.has_text.as_deref()))
            }
            Target::Selectors(_) => {}
        }
    }
    namings.extend(numbers.into_iter().map(Naming::by));
    namings
}

fn naming_of(element: &Evidence, acts: bool) -> Option<Naming<'_>> {
    let records = || element.scopes.iter().filter(|scope| is_record(scope));
    let cells = records().flat_map(|scope| scope.key.iter().chain(&scope.also));
    let texts: Vec<_> = cells.map(|cell| cell.text.trim()).collect();
    let link = element.first(ClueKind::Url);
    if texts.is_empty() {
        let leads_to_a_record = link.is_some_and(|url| ids_in(url).next().is_some());
        return leads_to_a_record.then(|| Naming::by(&element.name));
    }
    let is_listed = records().any(is_listed);
    let is_picker =
        element.scopes.iter().any(|scope| matches!(scope.kind, ScopeKind::Dialog | ScopeKind::Popup));
    let is_menu = link.is_some_and(|url| url.contains('/') && !url.contains(char::is_numeric));
    Some(Naming { texts, is_listed, is_acted_in: acts && is_listed && !is_picker && !is_menu })
}

impl<'a> Naming<'a> {
    fn by(text: &'a str) -> Self {
        Self { texts: vec![text], is_listed: false, is_acted_in: false }
    }
}
