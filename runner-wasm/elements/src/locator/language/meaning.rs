//! Whether a new name can mean what an old one did.

use super::lexicon::Class;
use super::terms::{Term, terms, tokens, without_counts};
use super::{among, fold, same};

const NEGATED: &str = "is the opposite";
pub const OTHER_ACTION: &str = "is another action";

/// Nouns that stand for whatever a form holds.
const VAGUE: &str = "detail data form item setting profile";

/// From the closest to the farthest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Synonyms, fillers, punctuation or word order.
    Reworded,
    /// One says what the other does, and adds these terms.
    Extended(Vec<Term>),
    /// They share some terms, and each has others.
    Substituted,
    /// They share nothing, and nothing known sets them against each other.
    Unrelated,
    /// The reason completes `"Delete" ...`.
    Opposed(&'static str),
}

pub fn compare(old: &str, new: &str) -> Change {
    let (old_terms, new_terms) = (terms(old), terms(new));
    let (lost, gained) = (missing_from(&new_terms, &old_terms), missing_from(&old_terms, &new_terms));
    if old_terms.is_empty() || new_terms.is_empty() {
        return opposition(&old_terms, &lost, &gained).map_or(Change::Unrelated, Change::Opposed);
    }
    if signs(old) != signs(new) {
        return Change::Opposed("has another sign or symbol");
    }
    if tokens(old).concat() == tokens(new).concat() && !has(&old_terms, Class::Number) {
        return Change::Reworded;
    }
    if is_same_alone(&old_terms, &new_terms) {
        return Change::Reworded;
    }
    if let Some(reason) = opposition(&old_terms, &lost, &gained) {
        return Change::Opposed(reason);
    }

    let shares_any = lost.len() < old_terms.len();
    // "Confirm payment" and "Submit payment" go on with the same thing.
    let weighty = |terms: &[Term]| terms.iter().any(|term| term.class != Class::Neutral);
    let is_swap = !lost.is_empty() && !gained.is_empty();
    match (weighty(&lost), weighty(&gained)) {
        _ if !shares_any => Change::Unrelated,
        _ if lost.is_empty() && gained.is_empty() => reordering(&old_terms, &new_terms),
        (true, true)
            if !has(&old_terms, Class::Grave)
                && lost.iter().chain(&gained).all(|term| among(VAGUE, &term.meaning)) =>
        {
            Change::Extended([lost, gained].concat())
        }
        (true, true) => Change::Substituted,
        _ if is_swap && (has(&lost, Class::Action) || has(&gained, Class::Action)) => Change::Substituted,
        _ => Change::Extended([lost, gained].concat()),
    }
}

/// [`compare`] for names in two languages. What the new one seems to lack may be in its unknown words.
pub fn compare_translated(old: &str, new: &str) -> Change {
    let (old_terms, new_terms) = (terms(old), terms(new));
    if !has(&new_terms, Class::Unknown) {
        return compare(old, new);
    }
    let mut lost = missing_from(&new_terms, &old_terms);
    lost.retain(|term| term.class == Class::Number);
    match opposition(&old_terms, &lost, &missing_from(&old_terms, &new_terms)) {
        Some(reason) => Change::Opposed(reason),
        None if old_terms.iter().any(|term| new_terms.contains(term)) => Change::Substituted,
        None => Change::Unrelated,
    }
}

/// "Cancel" and "Close" are one button, though "Cancel order" and "Close order" are not.
fn is_same_alone(old: &[Term], new: &[Term]) -> bool {
    let ([old], [new]) = (old, new) else { return false };
    ["cancel close", "clear reset"].iter().any(|pair| among(pair, &old.meaning) && among(pair, &new.meaning))
}

/// The order of names and numbers matters: "English to French", "1.5".
fn reordering(old: &[Term], new: &[Term]) -> Change {
    let is_particular =
        |term: &&Term| matches!(term.class, Class::Unknown | Class::Number | Class::Qualifier);
    if old.iter().filter(is_particular).eq(new.iter().filter(is_particular)) {
        Change::Reworded
    } else {
        Change::Opposed("says it the other way round")
    }
}

fn opposition(old: &[Term], lost: &[Term], gained: &[Term]) -> Option<&'static str> {
    let either = |class| has(lost, class) || has(gained, class);
    let did_something = has(old, Class::Action) || has(old, Class::Grave);
    let negates = |one: &Term, other: &Term| {
        let prefix = one.meaning.strip_suffix(&other.meaning);
        matches!(prefix, Some("un" | "de" | "dis" | "in" | "non" | "anti"))
    };
    if lost.iter().any(|one| gained.iter().any(|other| negates(one, other) || negates(other, one))) {
        Some(NEGATED)
    } else if either(Class::Grave) || (did_something && has(gained, Class::Action)) {
        Some(OTHER_ACTION)
    } else if either(Class::Qualifier) {
        Some("is wider, narrower or the opposite")
    } else if either(Class::Number) {
        Some("has another number")
    } else {
        None
    }
}

/// The symbols that tell `C` from `C++`, `+1` from `-1` and `$5` from `€5`.
fn signs(text: &str) -> String {
    let folded = fold(text);
    let is_signed = folded.starts_with('-');
    folded.chars().filter(|&each| "+#<>=%$€£¥★".contains(each) || (each == '-' && is_signed)).collect()
}

fn missing_from(these: &[Term], those: &[Term]) -> Vec<Term> {
    those.iter().filter(|term| !these.contains(term)).cloned().collect()
}

pub fn has(terms: &[Term], class: Class) -> bool {
    terms.iter().any(|term| term.class == class)
}

/// Whether each has its own one of a set of opposites, as "Billing address" and "Shipping address" do.
pub fn are_opposites(old: &str, new: &str) -> bool {
    let (old_terms, new_terms) = (terms(old), terms(new));
    let (lost, gained) = (missing_from(&new_terms, &old_terms), missing_from(&old_terms, &new_terms));
    (has(&lost, Class::Qualifier) && has(&gained, Class::Qualifier))
        || opposition(&old_terms, &lost, &gained) == Some(NEGATED)
}

/// Whether two headings or captions are about one thing, as "Billing" and "Billing details" are.
pub fn same_topic(old: &str, new: &str) -> bool {
    same(old, new)
        || match compare(&without_counts(old), &without_counts(new)) {
            Change::Reworded => true,
            Change::Extended(terms) => !has(&terms, Class::Unknown),
            _ => false,
        }
}
