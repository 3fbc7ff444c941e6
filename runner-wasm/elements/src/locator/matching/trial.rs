//! Which button to try where words give no reason for a repair, and the request that it sends will decide.

use cuecast_protocol::{ClueKind, ElementKind, Evidence};

use super::renaming::Renaming;
use super::similarity::{are_siblings, is_marked_alike};
use super::weights::{Score, differs, shares, shares_any};
use crate::locator::language::fold;
use crate::locator::language::lexicon::{Class, List, Meaning};
use crate::locator::language::meaning::{Difference, has_other_signs, have_related_verbs};
use crate::locator::language::records::Title;
use crate::locator::language::terms::{Term, is_action, is_common, tokens};
use crate::locator::observe::element::Trait;

/// What the same path adds to a score, and how far the winner must then be ahead.
const SAME_PLACE: f32 = 1.5;
pub const LEAD: f32 = 1.0;

pub fn rank(recorded: &Evidence, seen: &Evidence, score: Score) -> f32 {
    score.firm() + SAME_PLACE * f32::from(recorded.path == seen.path)
}

pub fn is_worth_trying(renaming: &Renaming) -> bool {
    let Renaming { recorded, seen, old, new, .. } = renaming;
    let is_button = |evidence: &Evidence| {
        evidence.kind == ElementKind::Command && !matches!(&*evidence.role, "option" | "treeitem" | "tab")
    };
    let is_in_its_place = is_marked_alike(recorded, seen)
        || (are_siblings(recorded, seen) && !differs(ClueKind::Class, recorded, seen))
        || recorded.path == seen.path
        || shares_any(&[ClueKind::Icon, ClueKind::Form], recorded, seen);
    // A new tab's first request cannot be held.
    let leads_elsewhere = Trait::OpensTab.of(seen)
        || seen.first(ClueKind::Url).is_some() && !shares(ClueKind::Url, recorded, seen);
    // A request has the same path for every record, so it cannot vouch for a button that is named after one.
    let is_among_names = renaming.is_data()
        || recorded.role == "link"
        || recorded.all(ClueKind::Neighbour).any(|each| !is_action(each) && !is_common(each));
    let may_be_a_name = is_among_names && !is_action(old) && !is_action(new);
    let is_same_sort = recorded.tag == seen.tag || (recorded.role == seen.role && !seen.role.is_empty());
    is_button(recorded)
        && is_button(seen)
        && is_same_sort
        && is_in_its_place
        && !leads_elsewhere
        && !may_be_a_name
        && (have_related_verbs(old, new) || !is_contrary(old, new))
}

/// Such a pair may send one request, as the two faces of a switch do, or name different records.
fn is_contrary(old: &str, new: &str) -> bool {
    let words = Difference::of(old, new);
    let is_wider = words.changed().any(|term| term.meaning.widens() || List::Rehearsals.has(&term.word));
    let names_another = Title::new(old).sets_off_a_name() && Title::new(old).names_another(&Title::new(new));
    let keeps_first_word = tokens(old).first() == tokens(new).first();
    is_wider
        || names_another
        || is_graver(&words)
        || is_reversed(&words, old, new)
        || (keeps_first_word && has_other_object(&words))
        || words.touches(Class::Number)
        || has_other_signs(old, new)
}

fn any(terms: &[Term], test: impl Fn(Meaning) -> bool) -> bool {
    terms.iter().any(|term| test(term.meaning))
}

/// It destroys or spends where it did not, or can no longer be undone.
fn is_graver(words: &Difference) -> bool {
    let was_light =
        any(&words.old, |meaning| meaning.class() == Class::Action && meaning != Meaning::Resolve)
            && !any(&words.old, Meaning::is_irreversible);
    any(&words.gained, |meaning| {
        meaning.is_negative() || meaning.spends() || (was_light && meaning.is_irreversible())
    })
}

fn is_reversed(words: &Difference, old: &str, new: &str) -> bool {
    let opened = |meaning: Meaning| !matches!(meaning, Meaning::Resolve | Meaning::Mark | Meaning::Unknown);
    words.is_reversal()
        || (any(&words.lost, Meaning::is_negative) && any(&words.gained, Meaning::is_verb))
        || (any(&words.gained, |meaning| meaning == Meaning::Close) && any(&words.lost, opened))
        || List::NegatingPrefixes.words().any(|prefix| fold(new).strip_prefix(prefix) == Some(&fold(old)))
        || is_state_of(old, new)
        || is_state_of(new, old)
}

/// One verb with another value or record, or with more to do: "Mark as lost", "Delete account", "Save as copy".
fn has_other_object(words: &Difference) -> bool {
    let is_weighty = |meaning: Meaning| meaning.class() != Class::Neutral;
    let keeps = |test: fn(Meaning) -> bool| words.old.first().is_some_and(|verb| test(verb.meaning));
    (any(&words.lost, is_weighty) && any(&words.gained, is_weighty))
        || any(&words.gained, |meaning| meaning.is_verb() || meaning.class() == Class::Qualifier)
        || (keeps(Meaning::acts_on_record)
            && !any(&words.lost, |meaning| !is_weighty(meaning))
            && words.changed().any(Term::is_particular))
        || (keeps(Meaning::harms) && words.changed().any(|term| is_weighty(term.meaning)))
}

/// "Following" is what "Follow" leads to, and 已关注 what 关注 does.
fn is_state_of(action: &str, state: &str) -> bool {
    let (action, state) = (fold(action), fold(state));
    let stem = action.trim_end_matches('e');
    let rest = state.strip_prefix(stem).or_else(|| state.strip_suffix(stem));
    rest.is_some_and(|rest| rest.len() <= 4 && List::Inflections.words().any(|mark| rest.ends_with(mark)))
}
