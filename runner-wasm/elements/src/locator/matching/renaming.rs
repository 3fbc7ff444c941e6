//! Whether an element with another name can be the recorded one.

use cuecast_protocol::{ClueKind, ElementKind, Evidence, ScopeKind};

use super::likeness::is_marked_alike;
use super::weights::{SUPPORT, Score, differs, shares};
use super::{Objection, is_translated, kinship};
use crate::locator::language::counts::{quantities, without_counts, without_tally};
use crate::locator::language::lexicon::{Class, REHEARSALS};
use crate::locator::language::meaning::{self, Change, has};
use crate::locator::language::terms::{Term, is_common, is_grave, terms, tokens};
use crate::locator::language::{among, digits, has_digit, same};
use crate::locator::observe::element::{DANGER, LISTED, ONLY_SUBMIT};
use crate::text::words;

pub const SAME_MARK: &str = "it has the same name or id";

/// Why another name can be taken for the recorded one.
pub fn check(recorded: &Evidence, seen: &Evidence, score: Score) -> Result<String, Objection> {
    let (old, new) = (stem(recorded), stem(seen));
    let was_neighbour =
        |neighbour: &str| same(neighbour, &seen.name) || same(&without_counts(neighbour), &new);
    if recorded.all(ClueKind::Neighbour).any(was_neighbour) {
        return Err(Objection::Meaning(format!("\"{}\" was already there as something else", seen.name)));
    }
    let reworded = format!("\"{}\" is now \"{}\"", recorded.name, seen.name);
    // "Delete (3)" is not "Delete (30)", but "Trash (3)" in a menu and "Checkout (3)" only lead somewhere.
    let leads_somewhere = among("tab link", &recorded.role)
        || recorded.first(ClueKind::Landmark) == Some("navigation")
        || terms(&old).iter().any(|term| term.meaning == "buy");
    let counts_what_it_acts_on = is_grave(&old) && !leads_somewhere;
    let is_recounted = has_digit(&seen.name) && digits(&recorded.name) != digits(&seen.name);
    if is_recounted && (counts_what_it_acts_on || chooses_amount(recorded)) {
        return Err(Objection::Meaning(format!("\"{}\" has another number", seen.name)));
    }
    if same(&old, &new) && old.contains(char::is_alphabetic) {
        return Ok(format!("only a count changed: {reworded}"));
    }
    if let Some(proof) = kinship::explain(recorded, seen, &old, &new) {
        return Ok(format!("{reworded}, and {proof}"));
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
        let holds = is_translation(recorded, seen, &change, score);
        return holds.then(|| format!("the page changed language: {reworded}")).ok_or_else(unproven);
    }
    let proof = proof(recorded, seen);
    let is_data = has_trait(recorded, LISTED) && recorded.kind != ElementKind::Field;
    let holds = match &change {
        Change::Reworded => {
            !is_data
                || proof.is_some()
                || is_action(&old)
                || among("link button menuitem tab", &recorded.role)
        }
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
                    || (!is_data && is_understood(recorded, &old, &new)))
        }
    };
    let reason = proof.map_or_else(|| reworded.clone(), |proof| format!("{reworded}, and {proof}"));
    holds.then_some(reason).ok_or_else(unproven)
}

/// "10 GB" and "5 seats" are what is chosen, where "Open (5)" only says how many there are.
fn chooses_amount(recorded: &Evidence) -> bool {
    let is_choice = recorded.kind == ElementKind::Toggle
        || recorded.role == "option"
        || terms(&recorded.name).first().is_some_and(|verb| verb.meaning == "add");
    let is_bare = recorded.first(ClueKind::Stem).is_none() && !recorded.name.contains(['(', '（', '[']);
    !quantities(&recorded.name).is_empty() || (is_choice && is_bare && has_digit(&recorded.name))
}

/// The lexicon translates the name, or else the element's marks or place prove it.
fn is_translation(recorded: &Evidence, seen: &Evidence, change: &Change, score: Score) -> bool {
    use ClueKind::{Address, Class, Icon, Id, Name, TestId, Type};
    if *change == Change::Reworded || is_marked_alike(recorded, seen) {
        return true;
    }
    let is_placed_alike = recorded.path == seen.path
        && recorded.tag == seen.tag
        && ![Type, Name, Id, TestId, Address, Icon, Class]
            .into_iter()
            .any(|kind| differs(kind, recorded, seen));
    let is_supported = score.clues >= SUPPORT || *change != Change::Unrelated;
    let is_known_other = is_common(&recorded.name) && is_common(&seen.name) && !is_action(&seen.name);
    proof(recorded, seen).is_some()
        || (is_placed_alike && is_supported && !is_known_other && !has_trait(recorded, LISTED))
}

fn stem(evidence: &Evidence) -> String {
    let stem = without_counts(evidence.first(ClueKind::Stem).unwrap_or(&evidence.name));
    let is_data = has_trait(evidence, LISTED) && evidence.first(ClueKind::Landmark) != Some("navigation");
    if evidence.kind == ElementKind::Command && !is_data { without_tally(&stem).to_owned() } else { stem }
}

pub fn has_trait(evidence: &Evidence, wanted: &str) -> bool {
    evidence.all(ClueKind::Trait).any(|each| each == wanted)
}

fn is_action(name: &str) -> bool {
    terms(name).iter().any(|term| matches!(term.class, Class::Action | Class::Grave | Class::Neutral))
}

/// A button that switches between two actions keeps its test id, so that id must spell one of its unknown labels.
fn is_understood(recorded: &Evidence, old: &str, new: &str) -> bool {
    let labels = [tokens(old), tokens(new)].concat();
    let mut id_words = recorded.all(ClueKind::TestId).flat_map(words);
    let is_named_by_id = id_words.any(|word| word.len() > 2 && labels.contains(&word));
    let rests_on_id = recorded.first(ClueKind::TestId).is_some() && !has_trait(recorded, ONLY_SUBMIT);
    is_action(new) || (!is_action(old) && (is_named_by_id || !rests_on_id))
}

/// The same address with a number in it may be another record that got the same id.
fn is_page_link(recorded: &Evidence, seen: &Evidence) -> bool {
    shares(ClueKind::Address, recorded, seen) && !recorded.all(ClueKind::Address).any(has_digit)
}

/// What shows, whatever it is called, that this is the same element.
pub fn proof(recorded: &Evidence, seen: &Evidence) -> Option<&'static str> {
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
    } else if holds_value
        && is_marked_alike(recorded, seen)
        && !is_coded_choice(recorded)
        && !differs(ClueKind::Type, recorded, seen)
    {
        Some(SAME_MARK)
    } else {
        None
    }
}

/// A radio whose value is a mere letter or number keeps it when it comes to stand for something else.
fn is_coded_choice(recorded: &Evidence) -> bool {
    recorded.role == "radio" && recorded.all(ClueKind::Value).all(|value| value.len() < 3 || has_digit(value))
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

/// "Save" may become "Save profile". "Birch" may not become "Birch Grove", nor "Delete" become "Delete account".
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
    let is_shortened = words.iter().all(|word| terms(&recorded.name).contains(word));
    match () {
        () if words.iter().any(|word| among(REHEARSALS, &word.meaning)) && !is_implied => false,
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
        () if is_grave(&recorded.name) => is_implied || (is_shortened && is_proven),
        () => {
            is_implied
                || is_proven
                || is_marked_alike(recorded, seen)
                || (is_supported && !has(words, Class::Unknown))
        }
    }
}
