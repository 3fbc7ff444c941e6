//! Whether a new name can mean what an old one did.

use super::counts::without_counts;
use super::lexicon::{AKIN, Class};
use super::terms::{Term, singular, terms, tokens};
use super::{among, fold, same};

const NEGATED: &str = "is the opposite";
pub const OTHER_ACTION: &str = "is another action";

/// Nouns that stand for whatever a form holds.
const VAGUE: &str = "detail data form item setting profile";

const CONTRARY_PREFIXES: [(&str, &str); 6] =
    [("up", "down"), ("in", "out"), ("in", "ex"), ("in", "de"), ("en", "de"), ("over", "under")];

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
    let (old, new) = (spelled_out(old), spelled_out(new));
    let (old_terms, new_terms) = (terms(old), terms(new));
    let (lost, gained) = difference(&old_terms, &new_terms);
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

/// The word for a symbol that stands alone.
fn spelled_out(text: &str) -> &str {
    match text.trim() {
        "×" | "✕" | "✖" => "close",
        "›" | "→" => "next",
        "‹" | "←" => "back",
        _ => text,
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

/// Whether two names say one thing with kindred verbs, as "Export CSV" and "Download CSV" do.
pub fn are_akin(old: &str, new: &str) -> bool {
    // "Apply" goes with any verb, and "Update" is for a record that exists, where "Create" is for one that does not.
    let words = |text: &str| -> Vec<String> { tokens(text).iter().map(|word| singular(word)).collect() };
    let read = |text: &str| terms(&words(text).join(" ").replace("apply", "").replace("应 用", ""));
    let updates = |text: &str| fold(text).contains("update") || text.contains("更新");
    let (old_terms, new_terms) = (read(old), read(new));
    let (lost, gained) = difference(&old_terms, &new_terms);
    // "Save as new" does more than "Save".
    let is_widened =
        lost.is_empty() != gained.is_empty() && lost.iter().chain(&gained).any(|term| term.meaning == "add");
    let is_within = |family: &&str| {
        let others = |terms: &[Term]| -> Vec<Class> {
            terms.iter().filter(|term| !among(family, &term.meaning)).map(|term| term.class).collect()
        };
        let (lost, gained) = (others(&lost), others(&gained));
        [&old_terms, &new_terms].iter().all(|terms| terms.iter().any(|term| among(family, &term.meaning)))
            && !is_widened
            && (lost.is_empty() || gained.is_empty())
            && lost.iter().chain(&gained).all(|class| matches!(class, Class::Common | Class::Neutral))
    };
    !updates(old) && !updates(new) && signs(old) == signs(new) && AKIN.iter().any(is_within)
}

/// Whether a field's new label asks for something else, even though the field is sent under the same name.
pub fn asks_otherwise(old: &str, new: &str, is_translated: bool) -> bool {
    let (old_terms, new_terms) = (terms(old), terms(new));
    let (lost, gained) = difference(&old_terms, &new_terms);
    let either = |class| has(&lost, class) || has(&gained, class);
    let is_swap = !lost.is_empty() && !gained.is_empty() && !is_translated;
    (are_opposites(old, new) && !is_translated)
        || either(Class::Number)
        || signs(old) != signs(new)
        || (is_swap && (either(Class::Qualifier) || either(Class::Grave)))
        || lost.iter().chain(&gained).any(|term| among("not again add ok old", &term.meaning))
}

/// "Cancel" and "Close" are one button, though "Cancel order" and "Close order" are not.
fn is_same_alone(old: &[Term], new: &[Term]) -> bool {
    let ([old], [new]) = (old, new) else { return false };
    ["cancel close", "clear reset", "detail view"]
        .iter()
        .any(|pair| among(pair, &old.meaning) && among(pair, &new.meaning))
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
        let is_turned = |(this, that): &(&str, &str)| {
            one.meaning.strip_prefix(this).is_some_and(|stem| other.meaning.strip_prefix(that) == Some(stem))
        };
        matches!(prefix, Some("un" | "de" | "dis" | "in" | "non" | "anti"))
            || CONTRARY_PREFIXES.iter().any(is_turned)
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

/// The terms that were lost, and those that were gained.
fn difference(old: &[Term], new: &[Term]) -> (Vec<Term>, Vec<Term>) {
    (missing_from(new, old), missing_from(old, new))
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
    let (lost, gained) = difference(&old_terms, &new_terms);
    (has(&lost, Class::Qualifier) && has(&gained, Class::Qualifier))
        || opposition(&old_terms, &lost, &gained) == Some(NEGATED)
}

/// Whether one of a set of opposites gave way to other words, as when "Staging server" became "Mail server".
pub fn trades_qualifier(old: &str, new: &str) -> bool {
    let (old_terms, new_terms) = (terms(old), terms(new));
    let (lost, gained) = difference(&old_terms, &new_terms);
    !lost.is_empty() && !gained.is_empty() && (has(&lost, Class::Qualifier) || has(&gained, Class::Qualifier))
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
