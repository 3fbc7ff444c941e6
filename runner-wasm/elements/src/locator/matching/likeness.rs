//! Whether a candidate is the same sort of thing, and says the same.

use cuecast_protocol::{ClueKind, ElementKind, Evidence, ScopeKind};

use super::identity::is_record;
use super::weights::{SUPPORT, Score, differs, shares};
use super::{Doubts, Objection, is_translated};
use crate::locator::language::lexicon::Class;
use crate::locator::language::meaning::{self, Change, has};
use crate::locator::language::terms::{Term, is_common, is_grave, terms, without_counts};
use crate::locator::language::{among, digits, fold, has_digit, same};
use crate::locator::observe::element::{DANGER, LISTED, ONLY_SUBMIT};

/// Roles of which a page has few, so that they say what an element is.
const TELLING_ROLES: &str = "alert status log timer progressbar meter heading dialog alertdialog table grid list main \
    navigation banner contentinfo form tabpanel tooltip row";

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
        check_nameless(recorded, seen, doubts)?;
    } else if !is_named_alike(recorded, seen) {
        doubts.push(check_renamed(recorded, seen, score)?);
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

fn is_marked_alike(recorded: &Evidence, seen: &Evidence) -> bool {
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
            let is_tab = recorded.role == "tab" || seen.role == "tab";
            if (is_choice(recorded) != is_choice(seen) || is_tab) && score.clues < SUPPORT {
                return Err(objection());
            }
            doubts.push(format!("the {} is now a {}", recorded.noun(), seen.noun()));
        }
        _ => {}
    }
    Ok(())
}

/// With no name on one side, an element is known by its icon, its marks or its place.
fn check_nameless(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Objection> {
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

/// Why another name can be taken for the recorded one.
fn check_renamed(recorded: &Evidence, seen: &Evidence, score: Score) -> Result<String, Objection> {
    let (old, new) = (stem(recorded), stem(seen));
    let was_neighbour =
        |neighbour: &str| same(neighbour, &seen.name) || same(&without_counts(neighbour), &new);
    if recorded.all(ClueKind::Neighbour).any(was_neighbour) {
        return Err(Objection::Meaning(format!("\"{}\" was already there as something else", seen.name)));
    }
    let reworded = format!("\"{}\" is now \"{}\"", recorded.name, seen.name);
    let counts_what_it_acts_on = is_grave(&old) && !among("tab link", &recorded.role);
    if counts_what_it_acts_on && has_digit(&seen.name) && digits(&recorded.name) != digits(&seen.name) {
        return Err(Objection::Meaning(format!("\"{}\" has another number", seen.name)));
    }
    if same(&old, &new) && old.contains(char::is_alphabetic) {
        return Ok(format!("only a count changed: {reworded}"));
    }
    let compare = if is_translated(recorded, seen) { meaning::compare_translated } else { meaning::compare };
    let change = compare(&old, &new);
    if let Change::Opposed(reason) = change {
        return Err(Objection::Meaning(format!("\"{}\" {reason}", seen.name)));
    }
    if has_trait(seen, DANGER) && !has_trait(recorded, DANGER) && !is_grave(&old) {
        return Err(Objection::Meaning(format!("\"{}\" is marked as dangerous", seen.name)));
    }
    let unproven =
        || Objection::Unlike(format!("nothing shows that \"{}\" means \"{}\"", seen.name, recorded.name));
    if is_translated(recorded, seen) {
        let is_placed_alike = recorded.path == seen.path
            && recorded.tag == seen.tag
            && ![
                ClueKind::Type,
                ClueKind::Name,
                ClueKind::Id,
                ClueKind::TestId,
                ClueKind::Address,
                ClueKind::Icon,
                ClueKind::Class,
            ]
            .into_iter()
            .any(|kind| differs(kind, recorded, seen));
        let is_proven = is_marked_alike(recorded, seen)
            || proof(recorded, seen).is_some()
            || (is_placed_alike
                && (score.clues >= SUPPORT || change != Change::Unrelated)
                && !has_trait(recorded, LISTED));
        let is_known_other = change != Change::Reworded
            && is_common(&old)
            && is_common(&new)
            && recorded.kind != ElementKind::Command
            && !is_marked_alike(recorded, seen);
        let holds = change == Change::Reworded || (is_proven && !is_known_other);
        return holds.then(|| format!("the page changed language: {reworded}")).ok_or_else(unproven);
    }
    let proof = proof(recorded, seen);
    let is_data = has_trait(recorded, LISTED) && recorded.kind != ElementKind::Field;
    let holds = match &change {
        Change::Reworded => !is_data || proof.is_some() || !seen.name.is_empty() && is_action(&old),
        Change::Extended(words) => is_harmless_extension(recorded, seen, words, proof.is_some(), score),
        Change::Substituted => {
            proof.is_some()
                && !is_grave(&old)
                && (recorded.kind == ElementKind::Field || is_page_link(recorded, seen))
        }
        // A button that said what it does must still say something that is known to be harmless.
        _ => {
            proof.is_some()
                && (is_page_link(recorded, seen)
                    || recorded.kind != ElementKind::Command
                    || (!is_data && is_understood(&old, &new)))
        }
    };
    let reason = proof.map_or_else(|| reworded.clone(), |proof| format!("{reworded}, and {proof}"));
    holds.then_some(reason).ok_or_else(unproven)
}

fn are_siblings(recorded: &Evidence, seen: &Evidence) -> bool {
    recorded.path.rsplit('/').skip(1).eq(seen.path.rsplit('/').skip(1))
}

fn stem(evidence: &Evidence) -> String {
    without_counts(evidence.first(ClueKind::Stem).unwrap_or(&evidence.name))
}

fn has_trait(evidence: &Evidence, wanted: &str) -> bool {
    evidence.all(ClueKind::Trait).any(|each| each == wanted)
}

fn is_action(name: &str) -> bool {
    terms(name).iter().any(|term| matches!(term.class, Class::Action | Class::Grave | Class::Neutral))
}

fn is_understood(old: &str, new: &str) -> bool {
    !is_action(old) || is_action(new)
}

/// The same address with a number in it may be another record that got the same id.
fn is_page_link(recorded: &Evidence, seen: &Evidence) -> bool {
    shares(ClueKind::Address, recorded, seen) && !recorded.all(ClueKind::Address).any(has_digit)
}

/// What shows, whatever it is called, that this is the same element.
fn proof(recorded: &Evidence, seen: &Evidence) -> Option<&'static str> {
    let holds_value = matches!(
        recorded.kind,
        ElementKind::Field
            | ElementKind::Toggle
            | ElementKind::Frame
            | ElementKind::Content
            | ElementKind::Region
    );
    if shares(ClueKind::TestId, recorded, seen) {
        Some("it has the same test id")
    } else if is_page_link(recorded, seen)
        || (shares(ClueKind::Address, recorded, seen)
            && (is_common(&recorded.name) || recorded.kind == ElementKind::Frame))
    {
        Some("it has the same address")
    } else if has_trait(recorded, ONLY_SUBMIT)
        && has_trait(seen, ONLY_SUBMIT)
        && !is_in_other_form(recorded, seen)
    {
        Some("it is still its form's only submit button")
    } else if holds_value && is_marked_alike(recorded, seen) && !differs(ClueKind::Type, recorded, seen) {
        Some("it has the same name or id")
    } else {
        None
    }
}

/// Every form has a submit button, so being one proves something only in the same form.
fn is_in_other_form(recorded: &Evidence, seen: &Evidence) -> bool {
    let is_same = is_marked_alike(recorded, seen) || shares(ClueKind::Near, recorded, seen);
    // The text nearby changes with the language, and may be reworded with the button.
    let has_other_fields = differs(ClueKind::Near, recorded, seen) && !is_translated(recorded, seen);
    let is_other = [ClueKind::Landmark, ClueKind::Name, ClueKind::Id]
        .into_iter()
        .any(|kind| differs(kind, recorded, seen));
    let is_proven = shares(ClueKind::Form, recorded, seen);
    !is_same && !is_proven && (has_other_fields || is_other || differs(ClueKind::Form, recorded, seen))
}

/// "Save" may become "Save profile". "Borax" may not become "Borax Two", nor "Delete" become "Delete account".
fn is_harmless_extension(
    recorded: &Evidence,
    seen: &Evidence,
    words: &[Term],
    is_proven: bool,
    score: Score,
) -> bool {
    let scopes = recorded.scopes.iter().flat_map(|scope| &scope.key).map(|cell| cell.text.as_str());
    let context: Vec<_> = scopes
        .chain(recorded.all(ClueKind::Heading))
        .chain(recorded.all(ClueKind::Group))
        .flat_map(terms)
        .collect();
    let is_in_row = recorded.scopes.iter().any(|scope| scope.kind == ScopeKind::Row);
    let is_implied = words.iter().all(|word| {
        word.class == Class::Neutral || context.contains(word) || (is_in_row && word.class == Class::Common)
    });
    let is_supported = score.clues >= SUPPORT || recorded.path == seen.path;
    match () {
        () if recorded.kind != ElementKind::Command
            || !is_action(&recorded.name)
            || !is_action(&seen.name) =>
        {
            let is_data = has_trait(recorded, LISTED) && !is_page_link(recorded, seen);
            let is_second_entry = words.iter().any(|word| among("add ok", &word.meaning))
                && recorded.kind == ElementKind::Field;
            if is_second_entry {
                return false;
            }
            let is_same_field = recorded.kind == ElementKind::Field
                && is_action(&recorded.name)
                && !differs(ClueKind::Name, recorded, seen)
                && !differs(ClueKind::Id, recorded, seen);
            (is_proven && !is_data)
                || ((is_implied || is_same_field) && is_supported && !has(words, Class::Unknown))
        }
        () if is_grave(&recorded.name) => is_implied,
        () => {
            is_implied
                || is_proven
                || is_marked_alike(recorded, seen)
                || (is_supported && !has(words, Class::Unknown))
        }
    }
}
