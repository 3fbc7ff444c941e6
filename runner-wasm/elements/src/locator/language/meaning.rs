//! Whether a new name can mean what an old one did.

use super::counts::without_counts;
use super::lexicon::{Class, List, Meaning};
use super::terms::{Term, singular, terms, tokens};
use super::{fold, same, swaps_symbol};

const CONTRARY_PREFIXES: [(&str, &str); 6] =
    [("up", "down"), ("in", "out"), ("in", "ex"), ("in", "de"), ("en", "de"), ("over", "under")];

/// Sets of meanings that one button may go by in different releases, though they are no synonyms.
const AKIN: [&[Meaning]; 6] = {
    use Meaning::*;
    [
        &[Save, Add, Register],
        &[Save, Submit, Ok, Done],
        &[Search, Filter, View, Result, Continue],
        &[Export, Download],
        &[Import, Upload],
        &[Send, Invite, Reply],
    ]
};

/// From the closest to the farthest.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Synonyms, fillers, punctuation or word order.
    Reworded,
    /// One says what the other does, and adds these terms.
    Extended(Vec<Term>),
    /// They share some terms, and each has others.
    Substituted,
    /// They share nothing, and nothing known sets them against each other.
    Unrelated,
    Opposed(Opposition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opposition {
    Negated,
    OtherAction,
    Qualified,
    OtherNumber,
    OtherSymbol,
    Reordered,
}

/// The terms of two texts, and those that only one has.
pub struct Difference {
    pub old: Vec<Term>,
    pub new: Vec<Term>,
    pub lost: Vec<Term>,
    pub gained: Vec<Term>,
}

impl Difference {
    pub fn of(old: &str, new: &str) -> Self {
        let (old, new) = (terms(old), terms(new));
        let missing_from = |these: &[Term], those: &[Term]| {
            those.iter().filter(|term| !these.contains(term)).cloned().collect()
        };
        Self { lost: missing_from(&new, &old), gained: missing_from(&old, &new), old, new }
    }

    pub fn changed(&self) -> impl Iterator<Item = &Term> {
        self.lost.iter().chain(&self.gained)
    }

    pub fn is_swap(&self) -> bool {
        !self.lost.is_empty() && !self.gained.is_empty()
    }

    pub fn touches(&self, class: Class) -> bool {
        self.changed().any(|term| term.class() == class)
    }

    /// Each has its own one of a set of opposites, as "Billing address" and "Shipping address" do.
    pub fn is_reversal(&self) -> bool {
        (has(&self.lost, Class::Qualifier) && has(&self.gained, Class::Qualifier)) || self.is_negation()
    }

    fn is_negation(&self) -> bool {
        let negates = |Term { word: one, .. }: &Term, Term { word: other, .. }: &Term| {
            let is_turned = |(this, that): &(&str, &str)| {
                one.strip_prefix(this).is_some_and(|stem| other.strip_prefix(that) == Some(stem))
            };
            one.strip_suffix(other).is_some_and(|prefix| List::NegatingPrefixes.has(prefix))
                || CONTRARY_PREFIXES.iter().any(is_turned)
        };
        self.lost.iter().any(|one| self.gained.iter().any(|other| negates(one, other) || negates(other, one)))
    }

    fn opposition(&self) -> Option<Opposition> {
        let did_something = self.old.iter().any(|term| term.meaning.is_verb());
        match () {
            () if self.is_negation() => Some(Opposition::Negated),
            () if self.touches(Class::Consequential)
                || (did_something && has(&self.gained, Class::Action)) =>
            {
                Some(Opposition::OtherAction)
            }
            () if self.touches(Class::Qualifier) => Some(Opposition::Qualified),
            () => self.touches(Class::Number).then_some(Opposition::OtherNumber),
        }
    }

    /// "Cancel" and "Close" are one button, though "Cancel order" and "Close order" are not.
    fn is_same_alone(&self) -> bool {
        use Meaning::{Cancel, Clear, Close, Detail, Reset, View};
        let ([old], [new]) = (&self.old[..], &self.new[..]) else { return false };
        [[Cancel, Close], [Clear, Reset], [Detail, View]]
            .iter()
            .any(|pair| pair.contains(&old.meaning) && pair.contains(&new.meaning))
    }

    /// The order of names and numbers matters: "English to French", "1.5".
    fn reordering(&self) -> Change {
        let is_ordered = |term: &&Term| term.is_particular() || term.class() == Class::Qualifier;
        match self.old.iter().filter(is_ordered).eq(self.new.iter().filter(is_ordered)) {
            true => Change::Reworded,
            false => Change::Opposed(Opposition::Reordered),
        }
    }
}

pub fn compare(old: &str, new: &str) -> Change {
    let (old, new) = (spelled_out(old), spelled_out(new));
    let words = Difference::of(old, new);
    if words.old.is_empty() || words.new.is_empty() {
        let swapped = swaps_symbol(old, new).then_some(Opposition::OtherSymbol);
        return words.opposition().or(swapped).map_or(Change::Unrelated, Change::Opposed);
    }
    if has_other_signs(old, new) {
        return Change::Opposed(Opposition::OtherSymbol);
    }
    if (tokens(old).concat() == tokens(new).concat() && !has(&words.old, Class::Number))
        || words.is_same_alone()
    {
        return Change::Reworded;
    }
    if let Some(opposition) = words.opposition() {
        return Change::Opposed(opposition);
    }
    // "Confirm payment" and "Submit payment" go on with the same thing.
    let is_weighty = |terms: &[Term]| terms.iter().any(|term| term.class() != Class::Neutral);
    let is_vague = !has(&words.old, Class::Consequential) && words.changed().all(is_vague);
    match is_weighty(&words.lost) && is_weighty(&words.gained) {
        _ if words.lost.len() == words.old.len() => Change::Unrelated,
        _ if words.changed().next().is_none() => words.reordering(),
        true if !is_vague => Change::Substituted,
        false if words.is_swap() && words.touches(Class::Action) => Change::Substituted,
        _ => Change::Extended(words.changed().cloned().collect()),
    }
}

/// A noun that stands for whatever a form holds.
fn is_vague(term: &Term) -> bool {
    use Meaning::{Data, Detail, Form, Item, Profile, Setting};
    matches!(term.meaning, Detail | Data | Form | Item | Setting | Profile)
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
    let mut words = Difference::of(old, new);
    if !has(&words.new, Class::Unknown) || swaps_symbol(old, new) {
        return compare(old, new);
    }
    let shares_any = words.lost.len() < words.old.len();
    words.lost.retain(|term| term.class() == Class::Number);
    words
        .opposition()
        .map_or(if shares_any { Change::Substituted } else { Change::Unrelated }, Change::Opposed)
}

/// Whether two names say one thing with kindred verbs, as "Export CSV" and "Download CSV" do.
pub fn have_related_verbs(old: &str, new: &str) -> bool {
    // "Apply" goes with any verb, and "Update" is for a record that exists, where "Create" is for one that does not.
    let read = |text: &str| {
        let words: Vec<_> = terms(text).iter().map(|term| singular(&term.word)).collect();
        words.into_iter().filter(|word| !List::Applies.has(word)).collect::<Vec<_>>().join(" ")
    };
    let words = Difference::of(&read(old), &read(new));
    let adds = words.changed().any(|term| term.meaning == Meaning::Add);
    let updates = words.changed().any(|term| List::Updates.has(&term.word));
    let is_within = |family: &&[Meaning]| {
        let is_kin = |term: &Term| family.contains(&term.meaning);
        [&words.old, &words.new].iter().all(|terms| terms.iter().any(is_kin))
            && [&words.lost, &words.gained].iter().any(|terms| terms.iter().all(is_kin))
            && words
                .changed()
                .all(|term| is_kin(term) || matches!(term.class(), Class::Common | Class::Neutral))
    };
    let goes_on = |terms: &[Term]| {
        use Meaning::{And, Continue, Save};
        matches!(
            terms.iter().map(|term| term.meaning).collect::<Vec<_>>()[..],
            [Continue] | [Save, And, Continue]
        )
    };
    // "Save as new" does more than "Save".
    let does_no_more = (!adds || (words.is_swap() && !updates)) && !has_other_signs(old, new);
    does_no_more && (AKIN.iter().any(is_within) || (goes_on(&words.old) && goes_on(&words.new)))
}

/// Whether a field's new label asks for something else, even though the field is sent under the same name.
pub fn asks_otherwise(old: &str, new: &str, is_translated: bool) -> bool {
    use Meaning::{Add, Again, Not, Old};
    let words = Difference::of(old, new);
    let is_swap = words.is_swap() && (words.touches(Class::Qualifier) || words.touches(Class::Consequential));
    (!is_translated && (is_swap || words.is_reversal()))
        || words.touches(Class::Number)
        || has_other_signs(old, new)
        || words.changed().any(|term| matches!(term.meaning, Not | Again | Add | Meaning::Ok | Old))
}

/// The symbols that tell `C` from `C++`, `+1` from `-1` and `$5` from `€5`, and those that may not be swapped.
pub fn has_other_signs(old: &str, new: &str) -> bool {
    let signs = |text: &str| -> String {
        let folded = fold(text);
        let is_signed = folded.starts_with('-');
        folded.chars().filter(|&each| "+#<>=%$€£¥★".contains(each) || (each == '-' && is_signed)).collect()
    };
    signs(old) != signs(new) || swaps_symbol(old, new)
}

pub fn has(terms: &[Term], class: Class) -> bool {
    terms.iter().any(|term| term.class() == class)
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
