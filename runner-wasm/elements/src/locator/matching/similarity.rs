//! Whether a candidate is the same kind of thing, and says the same.

use cuecast_protocol::{ClueKind, ElementKind, Evidence, Text, text};

use super::weights::{SUPPORT, Score, differs, shares, shares_any};
use super::{Doubts, Mismatch, nameless, renaming};
use crate::locator::language::terms::is_common;
use crate::locator::language::{fold, has_digit, same};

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
) -> Result<(), Mismatch> {
    if fold(&recorded.name).is_empty() || fold(&seen.name).is_empty() {
        nameless::check(recorded, seen, doubts)?;
    } else if !is_named_alike(recorded, seen) {
        renaming::check(recorded, seen, score, doubts)?;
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

/// What shows, whatever an element is called, that it is the same one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// A URL with no number in it, which therefore is no other record's.
    Page,
    TestId,
    Url,
    NameOrId,
}

impl Mark {
    pub fn bearing_out(self, renaming: &Text) -> Text {
        match self {
            Self::Page | Self::Url => text!("change-same-url", renaming = renaming),
            Self::TestId => text!("change-same-test-id", renaming = renaming),
            Self::NameOrId => text!("change-same-id", renaming = renaming),
        }
    }
}

pub fn mark_in_common(recorded: &Evidence, seen: &Evidence) -> Option<Mark> {
    let has_url = shares(ClueKind::Url, recorded, seen);
    // A radio whose value is a mere letter or number keeps it when it comes to stand for something else.
    let is_coded_choice = recorded.role == "radio"
        && recorded.all(ClueKind::Value).all(|value| value.len() < 3 || has_digit(value));
    let holds_value = !matches!(recorded.kind, ElementKind::Command | ElementKind::Text) && !is_coded_choice;
    match () {
        () if has_url && !recorded.all(ClueKind::Url).any(has_digit) => Some(Mark::Page),
        () if shares(ClueKind::TestId, recorded, seen) => Some(Mark::TestId),
        () if has_url && (is_common(&recorded.name) || recorded.kind == ElementKind::Frame) => {
            Some(Mark::Url)
        }
        () => (holds_value && is_marked_alike(recorded, seen) && !differs(ClueKind::Type, recorded, seen))
            .then_some(Mark::NameOrId),
    }
}

pub fn is_marked_alike(recorded: &Evidence, seen: &Evidence) -> bool {
    // Radios share their name, and so may checkboxes.
    let has_own_name = recorded.kind != ElementKind::Toggle
        || shares(ClueKind::Value, recorded, seen)
        || (recorded.role != "radio" && !differs(ClueKind::Value, recorded, seen));
    shares_any(&[ClueKind::TestId, ClueKind::Id], recorded, seen)
        || (shares(ClueKind::Name, recorded, seen) && has_own_name)
}

fn check_role(
    recorded: &Evidence,
    seen: &Evidence,
    score: Score,
    doubts: &mut Doubts,
) -> Result<(), Mismatch> {
    let mismatch = || Mismatch::Role(text!("mismatch-other-role", noun = recorded.noun()));
    let is_plain = |evidence: &Evidence| {
        matches!(&*evidence.role, "listitem" | "paragraph" | "cell" | "gridcell" | "img" | "strong")
            || evidence.role.is_empty()
    };
    let is_static = |evidence: &Evidence| {
        matches!(&*evidence.role, "heading" | "columnheader" | "term" | "caption")
            || matches!(&*evidence.tag, "label" | "legend" | "th")
    };
    match (recorded.kind, seen.kind) {
        (ElementKind::Toggle, _) if (recorded.role == "radio") != (seen.role == "radio") => {
            return Err(mismatch());
        }
        (ElementKind::Command, ElementKind::Text) => {
            // A script can make anything clickable without a sign of it.
            if is_static(seen) || seen.tag == "p" || (score.clues < SUPPORT && recorded.tag != seen.tag) {
                return Err(mismatch());
            }
            if !is_plain(recorded) {
                doubts.push(text!("change-looks", noun = recorded.noun()));
            }
        }
        (ElementKind::Text, _) if is_static(recorded) != is_static(seen) => {
            if seen.kind == ElementKind::Command || score.clues < SUPPORT {
                return Err(mismatch());
            }
            doubts.push(text!("change-kind", noun = seen.noun()));
        }
        // Pressing plain text may have done nothing, and pressing a control will.
        (ElementKind::Text, ElementKind::Command)
            if matches!(&*seen.role, "link" | "button")
                && score.clues < SUPPORT
                && recorded.scopes.is_empty() =>
        {
            if !are_siblings(recorded, seen) {
                return Err(mismatch());
            }
            doubts.push(text!("change-kind", noun = seen.noun()));
        }
        (ElementKind::Command, _) if recorded.role != seen.role && !is_plain(recorded) && !is_plain(seen) => {
            let is_choice = |evidence: &Evidence| matches!(&*evidence.role, "option" | "treeitem");
            // A button that gained the role, or a link within the page, was a tab all along.
            let stays = |each: &Evidence| {
                each.role != "button" && each.all(ClueKind::Url).all(|url| url.starts_with('#'))
            };
            let was_tab =
                recorded.tag == seen.tag && are_siblings(recorded, seen) || stays(recorded) && stays(seen);
            let is_tab = (recorded.role == "tab" || seen.role == "tab") && !was_tab;
            if (is_choice(recorded) != is_choice(seen) || is_tab) && score.clues < SUPPORT {
                return Err(mismatch());
            }
            doubts.push(text!("change-role", old = recorded.noun(), new = seen.noun()));
        }
        _ => {}
    }
    Ok(())
}

pub fn are_siblings(recorded: &Evidence, seen: &Evidence) -> bool {
    recorded.path.rsplit('/').skip(1).eq(seen.path.rsplit('/').skip(1))
}
