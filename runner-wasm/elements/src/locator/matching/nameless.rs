//! Compares two elements of which one or both have no name.

use cuecast_protocol::{ClueKind, ElementKind, Evidence, text};

use super::identity::is_record;
use super::renaming::swaps_irreversible;
use super::similarity::{are_siblings, is_marked_alike};
use super::weights::{any_differs, differs, shares, shares_any};
use super::{Doubts, Mismatch};
use crate::libraries::Marker;
use crate::locator::language::dates::is_redated;
use crate::locator::language::lexicon::Meaning;
use crate::locator::language::meaning::{self, Change, Difference, Opposition};
use crate::locator::language::terms::{Term, is_consequential, terms};
use crate::locator::language::{fold, same};

/// Roles of which a page has few, so that they say what an element is.
#[rustfmt::skip]
const TELLING_ROLES: [&str; 20] = [
    "alert", "status", "log", "timer", "progressbar", "meter", "heading", "dialog", "alertdialog", "table", "grid",
    "list", "main", "navigation", "banner", "contentinfo", "form", "tabpanel", "tooltip", "row",
];

/// With no name on one side, an element is known by its icon, its marks or its place.
pub fn check(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Mismatch> {
    let label = |evidence: &'_ Evidence| match evidence.first(ClueKind::Icon) {
        Some(icon) if fold(&evidence.name).is_empty() => icon.to_owned(),
        _ => evidence.name.clone(),
    };
    let (old, new) = (label(recorded), label(seen));
    let is_same_icon = shares(ClueKind::Icon, recorded, seen)
        || (shares(ClueKind::Shape, recorded, seen) && !differs(ClueKind::Icon, recorded, seen));
    let change = (!old.is_empty() && !new.is_empty() && !is_same_icon).then(|| meaning::compare(&old, &new));
    let has_icon =
        |evidence: &Evidence| evidence.first(ClueKind::Icon).or(evidence.first(ClueKind::Shape)).is_some();
    let is_marked = is_marked_alike(recorded, seen) || shares(ClueKind::Url, recorded, seen);
    match change {
        Some(Change::Reworded) if !same(&old, &new) => {
            doubts.needs_proof |= swaps_irreversible(&old, &new);
            doubts.push(text!("change-renamed", old = &old, new = &new));
        }
        Some(Change::Reworded) => {}
        Some(Change::Extended(words)) if words.iter().all(|word| Marker::IconFrame.has_word(&word.word)) => {
            doubts.push(text!("change-icon"));
        }
        Some(Change::Opposed(how)) => return Err(Mismatch::opposed(&new, how)),
        _ if is_same_icon => return check_gained_name(recorded, seen),
        _ if has_icon(recorded) && has_icon(seen) => {
            let is_proven = shares_any(&[ClueKind::TestId, ClueKind::Url], recorded, seen);
            if !is_proven || seen.first(ClueKind::Icon).is_some_and(is_consequential) {
                return Err(Mismatch::Likeness(text!("mismatch-other-icon")));
            }
            doubts.push(text!("change-icon"));
        }
        _ if is_marked
            && recorded.kind == ElementKind::Command
            && old.is_empty()
            && is_consequential(&new) =>
        {
            return Err(Mismatch::opposed(&new, Opposition::OtherAction));
        }
        // An image beside a link often leads where the link does, and is not that link.
        _ if !recorded.name.is_empty()
            && recorded.kind != ElementKind::Content
            && !recorded.scopes.iter().any(is_record) =>
        {
            if !is_marked_alike(recorded, seen) && (recorded.kind != ElementKind::Frame || !is_marked) {
                return Err(Mismatch::Likeness(text!("mismatch-nameless")));
            }
            if matches!(recorded.kind, ElementKind::Command | ElementKind::Text) {
                doubts.push(text!("change-name-lost"));
            }
        }
        _ if is_marked => {}
        _ if is_in_renamed_column(recorded, seen) => {
            let [old, new] = [recorded, seen].map(|each| each.first(ClueKind::Column).unwrap_or_default());
            doubts.push(text!("change-column", old = old, new = new));
        }
        _ if has_icon(recorded) != has_icon(seen) && recorded.role != "row"
            || !is_built_alike(recorded, seen) =>
        {
            return Err(Mismatch::Likeness(text!("mismatch-unlike")));
        }
        _ => {}
    }
    Ok(())
}

/// A bin is a bin, unless it now says that it deletes everything.
fn check_gained_name(recorded: &Evidence, seen: &Evidence) -> Result<(), Mismatch> {
    let icon = terms(recorded.first(ClueKind::Icon).unwrap_or_default());
    let is_wider = |term: &Term| {
        matches!(term.meaning, Meaning::All | Meaning::Bulk | Meaning::Selected | Meaning::Permanently)
            && !icon.contains(term)
    };
    match terms(&seen.name).iter().any(is_wider) {
        true => Err(Mismatch::opposed(&seen.name, Opposition::Qualified)),
        false => Ok(()),
    }
}

/// A checked cell follows its column to a new header: one that was not there before, over cells of a class that only
/// they have, or in the same place and with the old header's words.
pub fn is_in_renamed_column(recorded: &Evidence, seen: &Evidence) -> bool {
    let (Some(old), Some(new)) = (recorded.first(ClueKind::Column), seen.first(ClueKind::Column)) else {
        return false;
    };
    let mut headers = seen.scopes.iter().flat_map(|scope| &scope.key).map(|cell| cell.column.as_str());
    let is_replaced = !headers.any(|header| same(header, old))
        && !recorded.all(ClueKind::Neighbour).any(|each| same(each, new));
    if recorded.kind != ElementKind::Content || !is_replaced {
        return false;
    }
    let words = Difference::of(old, new);
    let names_column =
        |class: &str| terms(&crate::text::words(class).join(" ")).iter().any(|term| words.old.contains(term));
    let has_own_class = recorded
        .all(ClueKind::Class)
        .any(|class| names_column(class) && seen.all(ClueKind::Class).any(|each| each == class));
    let cell = |evidence: &'_ Evidence| {
        evidence.path.rsplit_once("tr").and_then(|(_, rest)| Some(rest.split_once('/')?.1.to_owned()))
    };
    let is_reworded =
        matches!(meaning::compare(old, new), Change::Reworded | Change::Extended(_)) || is_redated(old, new);
    !words.is_reversal() && (has_own_class || (is_reworded && cell(recorded) == cell(seen)))
}

/// For elements with neither a name in common nor an icon nor a mark.
fn is_built_alike(recorded: &Evidence, seen: &Evidence) -> bool {
    let in_record = recorded.scopes.iter().any(is_record);
    let is_same_sort = recorded.role == seen.role && (recorded.tag == seen.tag || !recorded.role.is_empty());
    let has_classes = |evidence: &Evidence| evidence.first(ClueKind::Class).is_some();
    let shares_class = shares(ClueKind::Class, recorded, seen);
    let has_other_mark = any_differs(&[ClueKind::TestId, ClueKind::Id, ClueKind::Name], recorded, seen);
    let is_placed_alike = shares(ClueKind::Near, recorded, seen) || recorded.path == seen.path;
    match recorded.kind {
        ElementKind::Toggle if in_record => true,
        _ if !recorded.name.is_empty() => false,
        ElementKind::Field | ElementKind::Toggle => {
            seen.name.is_empty() && !has_other_mark && !differs(ClueKind::Type, recorded, seen)
        }
        ElementKind::Frame => !has_other_mark && !differs(ClueKind::Url, recorded, seen),
        ElementKind::Content if recorded.first(ClueKind::Column).is_some() => {
            shares(ClueKind::Column, recorded, seen)
        }
        ElementKind::Content if TELLING_ROLES.contains(&&*recorded.role) => {
            is_same_sort
                || shares_class
                || (matches!(&*recorded.role, "alert" | "status")
                    && matches!(&*seen.role, "alert" | "status"))
        }
        // With its marks gone it is one of its like siblings, which are recorded as twins.
        ElementKind::Content | ElementKind::Region => {
            let is_marked = recorded.first(ClueKind::Id).or(recorded.first(ClueKind::TestId)).is_some();
            let is_plain_match = is_same_sort
                && if is_marked || has_classes(recorded) {
                    are_siblings(recorded, seen) && !differs(ClueKind::Near, recorded, seen)
                } else {
                    !has_classes(seen) || recorded.path == seen.path
                };
            !has_other_mark && (shares_class || is_plain_match)
        }
        _ if recorded.role == "row" => {
            seen.role == "row"
                || seen.scopes.first().is_some_and(|own| own.key.iter().any(|cell| cell.text == seen.name))
        }
        _ => {
            seen.name.is_empty()
                && is_same_sort
                && !has_other_mark
                && (shares_class || (is_placed_alike && !differs(ClueKind::Class, recorded, seen)))
        }
    }
}
