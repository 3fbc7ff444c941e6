//! Compares two elements of which one or both have no name.

use cuecast_protocol::{ClueKind, ElementKind, Evidence};

use super::identity::is_record;
use super::likeness::{are_siblings, is_marked_alike};
use super::weights::{differs, shares};
use super::{Doubts, Objection};
use crate::locator::language::meaning::{self, Change};
use crate::locator::language::terms::{Term, is_grave, terms};
use crate::locator::language::{among, same};

/// Roles of which a page has few, so that they say what an element is.
const TELLING_ROLES: &str = "alert status log timer progressbar meter heading dialog alertdialog table grid list main \
    navigation banner contentinfo form tabpanel tooltip row";

/// What icon sets draw around a symbol.
const FRAMES: &str = "square circle";

/// With no name on one side, an element is known by its icon, its marks or its place.
pub fn check(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Objection> {
    let label = |evidence: &'_ Evidence| match evidence.first(ClueKind::Icon) {
        Some(icon) if evidence.name.is_empty() => icon.to_owned(),
        _ => evidence.name.clone(),
    };
    let (old, new) = (label(recorded), label(seen));
    let is_same_icon = shares(ClueKind::Icon, recorded, seen)
        || (shares(ClueKind::Shape, recorded, seen) && !differs(ClueKind::Icon, recorded, seen));
    let change = (!old.is_empty() && !new.is_empty() && !is_same_icon).then(|| meaning::compare(&old, &new));
    let has_icon =
        |evidence: &Evidence| evidence.first(ClueKind::Icon).or(evidence.first(ClueKind::Shape)).is_some();
    let is_marked = is_marked_alike(recorded, seen) || shares(ClueKind::Address, recorded, seen);
    match change {
        Some(Change::Reworded) if !same(&old, &new) => doubts.push(format!("\"{old}\" is now \"{new}\"")),
        Some(Change::Reworded) => {}
        Some(Change::Extended(words)) if words.iter().all(|word| among(FRAMES, &word.meaning)) => {
            doubts.push("its icon changed".into());
        }
        Some(Change::Opposed(reason)) => return Err(Objection::Meaning(format!("\"{new}\" {reason}"))),
        _ if is_same_icon => return check_gained_name(recorded, seen),
        _ if has_icon(recorded) && has_icon(seen) => {
            let is_proven =
                shares(ClueKind::TestId, recorded, seen) || shares(ClueKind::Address, recorded, seen);
            if !is_proven || seen.first(ClueKind::Icon).is_some_and(is_grave) {
                return Err(Objection::Meaning("it has another icon".into()));
            }
            doubts.push("its icon changed".into());
        }
        _ if is_marked && recorded.kind == ElementKind::Command && old.is_empty() && is_grave(&new) => {
            return Err(Objection::Meaning(format!("\"{new}\" {}", meaning::OTHER_ACTION)));
        }
        // A picture beside a link often leads where the link does, and is not that link.
        _ if !recorded.name.is_empty()
            && recorded.kind != ElementKind::Content
            && !recorded.scopes.iter().any(is_record) =>
        {
            if !is_marked_alike(recorded, seen) && (recorded.kind != ElementKind::Frame || !is_marked) {
                return Err(Objection::Unlike("it has no name".into()));
            }
            if matches!(recorded.kind, ElementKind::Command | ElementKind::Text) {
                doubts.push("it lost its name".into());
            }
        }
        _ if is_marked => {}
        _ if has_icon(recorded) != has_icon(seen) && recorded.role != "row"
            || !is_built_alike(recorded, seen) =>
        {
            return Err(Objection::Unlike("nothing shows that it is the same".into()));
        }
        _ => {}
    }
    Ok(())
}

/// A bin is a bin, unless it now says that it deletes everything.
fn check_gained_name(recorded: &Evidence, seen: &Evidence) -> Result<(), Objection> {
    let icon = terms(recorded.first(ClueKind::Icon).unwrap_or_default());
    let is_wider =
        |term: &Term| among("all bulk selected permanently", &term.meaning) && !icon.contains(term);
    match terms(&seen.name).iter().any(is_wider) {
        true => Err(Objection::Meaning(format!("\"{}\" is wider", seen.name))),
        false => Ok(()),
    }
}

/// For elements with neither a name in common nor an icon nor a mark.
fn is_built_alike(recorded: &Evidence, seen: &Evidence) -> bool {
    let in_record = recorded.scopes.iter().any(is_record);
    let is_same_sort = recorded.role == seen.role && (recorded.tag == seen.tag || !recorded.role.is_empty());
    let has_classes = |evidence: &Evidence| evidence.first(ClueKind::Class).is_some();
    let shares_class = shares(ClueKind::Class, recorded, seen);
    let has_other_mark = [ClueKind::TestId, ClueKind::Id, ClueKind::Name]
        .into_iter()
        .any(|kind| differs(kind, recorded, seen));
    let is_placed_alike = shares(ClueKind::Near, recorded, seen) || recorded.path == seen.path;
    match recorded.kind {
        ElementKind::Toggle if in_record => true,
        _ if !recorded.name.is_empty() => false,
        ElementKind::Field | ElementKind::Toggle => {
            seen.name.is_empty() && !has_other_mark && !differs(ClueKind::Type, recorded, seen)
        }
        ElementKind::Frame => !has_other_mark && !differs(ClueKind::Address, recorded, seen),
        ElementKind::Content if recorded.first(ClueKind::Column).is_some() => {
            shares(ClueKind::Column, recorded, seen)
        }
        ElementKind::Content if among(TELLING_ROLES, &recorded.role) => {
            is_same_sort
                || shares_class
                || (among("alert status", &recorded.role) && among("alert status", &seen.role))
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
