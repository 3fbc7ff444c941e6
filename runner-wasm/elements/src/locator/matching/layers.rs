//! Whether a candidate is in the same dialog or popup, and that is about the same record.

use cuecast_protocol::{Cell, ClueKind, Evidence, Scope, ScopeKind, text};

use super::identity::{elsewhere, layer};
use super::{Doubts, Mismatch, is_translated, weights};
use crate::locator::language::cells::{CellKind, cell_kind_of_text};
use crate::locator::language::counts::without_counts;
use crate::locator::language::lexicon::{Class, Meaning};
use crate::locator::language::meaning::{self, Change, has, same_topic};
use crate::locator::language::records::{Title, states_another};
use crate::locator::language::terms::{is_common, is_consequential, mentions_consequential, terms};
use crate::locator::language::{fold, is_brief, same};

/// Whether `layer` is the dialog or popup that the element was recorded in. `None` is the page itself.
pub fn is_recorded_layer(recorded: &Evidence, layer: Option<&Scope>) -> bool {
    let seen = Evidence { scopes: layer.cloned().into_iter().collect(), ..Evidence::default() };
    check(recorded, &seen, &mut Doubts::default()).is_ok()
}

pub fn check(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Mismatch> {
    let is_proven = || weights::shares_any(&[ClueKind::Url, ClueKind::TestId], recorded, seen);
    let any_such = |layer: &Scope| text!("a-container", container = &Scope::new(layer.kind, Vec::new()));
    match (layer(recorded), layer(seen)) {
        (None, None) => Ok(()),
        (Some(menu), None) | (None, Some(menu))
            if menu.kind == ScopeKind::Popup && menu.beside.is_empty() && is_proven() =>
        {
            doubts.push(text!("change-menu"));
            Ok(())
        }
        (Some(wanted), None) => Err(Mismatch::of_scope(None, Some(any_such(wanted)))),
        (None, Some(actual)) => Err(Mismatch::of_scope(Some(any_such(actual)), None)),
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
            if is_same { Ok(()) } else { Err(elsewhere(Some(&title), &wanted)) }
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
    let is_shown = |cell: &Cell| texts().any(|text| is_same_or_continued(&cell.text, text));
    let is_bare_name =
        |text: &str| is_brief(text) && !is_common(text) && cell_kind_of_text(text) >= CellKind::Number;
    let asks_otherwise = |stated: &Cell| {
        let old = stated.text.as_str();
        let is_question = old.contains(['?', '？']) || is_consequential(old);
        let in_its_place = actual.also.get(stated.place).map_or("", |cell| cell.text.as_str());
        let names_another = match is_bare_name(old)
            && !mentions_consequential(old)
            && !old.contains(['?', '？', '.', '。'])
        {
            true => is_bare_name(in_its_place),
            false => mentions_consequential(old) && Title::new(old).names_another(&Title::new(in_its_place)),
        };
        !is_shown(stated)
            && (texts().any(|text| states_another(old, text))
                || (names_another && !is_translated)
                || (is_question && texts().take(3).any(|text| is_other_question(old, text, wanted))))
    };
    if wanted.also.iter().any(asks_otherwise) {
        return false;
    }
    let (Some(title), Some(other)) = (wanted.key.first(), actual.key.first()) else { return true };
    if is_same_or_continued(&title.text, &other.text) {
        return true;
    }
    let is_reworded = is_shown(title) && !is_consequential(&other.text)
        || match meaning::compare(&without_counts(&title.text), &without_counts(&other.text)) {
            _ if Title::new(&title.text).names_another(&Title::new(&other.text)) && !is_translated => false,
            _ if states_another(&title.text, &other.text) => false,
            Change::Reworded => true,
            Change::Extended(_) => !Title::new(&title.text).is_explicit(),
            Change::Opposed(_) => false,
            Change::Substituted | Change::Unrelated => is_translated || wanted.also.iter().any(is_shown),
        };
    if is_reworded {
        doubts.push(text!("change-dialog", name = &other.text));
    }
    is_reworded
}

/// A long question is stored cut short, and what it is about comes early.
fn is_same_or_continued(stored: &str, shown: &str) -> bool {
    let start = stored.strip_suffix('…').filter(|start| start.chars().count() >= 100);
    same(stored, shown) || start.is_some_and(|start| fold(shown).starts_with(&fold(start)))
}

/// Whether `new` asks about another record than `old`, or about something graver or wider.
fn is_other_question(old: &str, new: &str, wanted: &Scope) -> bool {
    let known: Vec<_> = wanted.key.iter().map(|cell| &*cell.text).chain([old]).flat_map(terms).collect();
    let mut gained = terms(new);
    gained.retain(|term| !known.contains(term));
    let is_wider = gained.iter().any(|term| term.meaning == Meaning::All) || has(&gained, Class::Number);
    let is_question = new.contains(['?', '？']) || is_consequential(new);
    let is_substituted = is_consequential(old)
        && meaning::compare(old, new) == Change::Substituted
        && terms(old).len() == terms(new).len();
    Title::new(old).names_another(&Title::new(new))
        || (is_question
            && (is_wider
                || is_substituted
                || (has(&gained, Class::Consequential) && new.contains(['?', '？']))))
}

/// A trigger that one side does not know is no mismatch: libraries add and drop the attributes that name it.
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
        || is_same_or_continued(&wanted.beside, &actual.beside)
        || !(is_other_question(&wanted.beside, &actual.beside, wanted)
            || states_another(&wanted.beside, &actual.beside));
    is_same_trigger && is_same_row && is_same_question
}
