//! Whether a candidate is the same sort of thing, and says the same.

use cuecast_protocol::{ClueKind, ElementKind, Evidence};

use super::weights::{SUPPORT, Score, differs, shares};
use super::{Doubts, Objection, nameless, renaming};
use crate::locator::language::{among, fold, same};

/// Whether an element of one kind can stand for one of another at all.
pub fn is_comparable(recorded: ElementKind, seen: ElementKind) -> bool {
    use ElementKind::{Command, Region, Text};
    recorded == seen
        || matches!((recorded, seen), (Command | Text, Command | Text) | (Text, Region) | (Region, Text))
}

/// Whether only the candidate's clues can show that it is not the same, by name.
pub fn may_be_same(recorded: &Evidence, seen: &Evidence, folded_name: &str) -> bool {
    let has_other_names = matches!(recorded.kind, ElementKind::Field | ElementKind::Toggle);
    has_other_names || folded_name.is_empty() || seen.name.is_empty() || fold(&seen.name) == folded_name
}

pub fn check(
    recorded: &Evidence,
    seen: &Evidence,
    score: Score,
    doubts: &mut Doubts,
) -> Result<(), Objection> {
    if recorded.name.is_empty() || seen.name.is_empty() {
        nameless::check(recorded, seen, doubts)?;
    } else if !is_named_alike(recorded, seen) {
        doubts.push(renaming::check(recorded, seen, score)?);
    }
    check_role(recorded, seen, score, doubts)
}

fn is_named_alike(recorded: &Evidence, seen: &Evidence) -> bool {
    let goes_by = |one: &Evidence, name: &str| {
        [ClueKind::Caption, ClueKind::Placeholder]
            .into_iter()
            .flat_map(|kind| one.all(kind))
            .any(|text| same(text, name))
    };
    same(&recorded.name, &seen.name)
        || goes_by(recorded, &seen.name)
        || goes_by(seen, &recorded.name)
        || (shares(ClueKind::Caption, recorded, seen)
            && recorded.kind == ElementKind::Field
            && is_marked_alike(recorded, seen))
}

pub fn is_marked_alike(recorded: &Evidence, seen: &Evidence) -> bool {
    // Radios share their name, and so may checkboxes.
    let has_own_name = recorded.kind != ElementKind::Toggle
        || shares(ClueKind::Value, recorded, seen)
        || (recorded.role != "radio" && !differs(ClueKind::Value, recorded, seen));
    shares(ClueKind::TestId, recorded, seen)
        || shares(ClueKind::Id, recorded, seen)
        || (shares(ClueKind::Name, recorded, seen) && has_own_name)
}

fn check_role(
    recorded: &Evidence,
    seen: &Evidence,
    score: Score,
    doubts: &mut Doubts,
) -> Result<(), Objection> {
    let objection = || Objection::Meaning(format!("it is no {}", recorded.noun()));
    let is_plain = |evidence: &Evidence| {
        among("listitem paragraph cell gridcell img strong", &evidence.role) || evidence.role.is_empty()
    };
    let is_static = |evidence: &Evidence| {
        among("heading columnheader term caption", &evidence.role) || among("label legend th", &evidence.tag)
    };
    match (recorded.kind, seen.kind) {
        (ElementKind::Toggle, _) if (recorded.role == "radio") != (seen.role == "radio") => {
            return Err(objection());
        }
        (ElementKind::Command, ElementKind::Text) => {
            // A script can make anything clickable without a sign of it.
            if is_static(seen) || seen.tag == "p" || (score.clues < SUPPORT && recorded.tag != seen.tag) {
                return Err(objection());
            }
            if !is_plain(recorded) {
                doubts.push(format!("it no longer looks like a {}", recorded.noun()));
            }
        }
        (ElementKind::Text, _) if is_static(recorded) != is_static(seen) => {
            if seen.kind == ElementKind::Command || score.clues < SUPPORT {
                return Err(objection());
            }
            doubts.push(format!("it is now a {}", seen.noun()));
        }
        // Pressing plain text may have done nothing, and pressing a control will.
        (ElementKind::Text, ElementKind::Command)
            if among("link button", &seen.role) && score.clues < SUPPORT && recorded.scopes.is_empty() =>
        {
            if !are_siblings(recorded, seen) {
                return Err(objection());
            }
            doubts.push(format!("it is now a {}", seen.noun()));
        }
        (ElementKind::Command, _) if recorded.role != seen.role && !is_plain(recorded) && !is_plain(seen) => {
            let is_choice = |evidence: &Evidence| among("option treeitem", &evidence.role);
            // A button that gained the role, or a link within the page, was a tab all along.
            let stays = |each: &Evidence| {
                each.role != "button" && each.all(ClueKind::Address).all(|address| address.starts_with('#'))
            };
            let was_tab =
                recorded.tag == seen.tag && are_siblings(recorded, seen) || stays(recorded) && stays(seen);
            let is_tab = (recorded.role == "tab" || seen.role == "tab") && !was_tab;
            if (is_choice(recorded) != is_choice(seen) || is_tab) && score.clues < SUPPORT {
                return Err(objection());
            }
            doubts.push(format!("the {} is now a {}", recorded.noun(), seen.noun()));
        }
        _ => {}
    }
    Ok(())
}

pub fn are_siblings(recorded: &Evidence, seen: &Evidence) -> bool {
    recorded.path.rsplit('/').skip(1).eq(seen.path.rsplit('/').skip(1))
}
