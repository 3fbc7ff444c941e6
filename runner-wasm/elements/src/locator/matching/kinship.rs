//! Changes of name that the lexicon alone would refuse, but that an element's marks or surroundings explain.

use cuecast_protocol::{ClueKind, ElementKind, Evidence, ScopeKind};

use super::likeness::is_marked_alike;
use super::renaming::{SAME_MARK, has_trait, proof};
use super::weights::{differs, shares};
use super::{identity, is_translated};
use crate::locator::language::lexicon::{Class, PROMPTS};
use crate::locator::language::meaning::{self, Change};
use crate::locator::language::terms::{is_command, is_grave, terms};
use crate::locator::language::{among, same};
use crate::locator::observe::element::DANGER;

/// What explains the change from `old` to `new`, which are the two names without their counts.
pub fn explain(recorded: &Evidence, seen: &Evidence, old: &str, new: &str) -> Option<&'static str> {
    match recorded.kind {
        ElementKind::Field => of_field(recorded, seen, old, new),
        ElementKind::Command if !is_translated(recorded, seen) => of_command(recorded, seen, old, new),
        _ => None,
    }
}

fn of_field(recorded: &Evidence, seen: &Evidence, old: &str, new: &str) -> Option<&'static str> {
    if same(without_prompt(old), without_prompt(new)) {
        return Some("it asks for the same");
    }
    let is_sent_alike = shares(ClueKind::Name, recorded, seen) && !differs(ClueKind::Type, recorded, seen);
    let is_opposed = matches!(meaning::compare(old, new), Change::Opposed(_));
    (is_sent_alike && is_opposed && !meaning::asks_otherwise(old, new, is_translated(recorded, seen)))
        .then_some(SAME_MARK)
}

fn without_prompt(mut name: &str) -> &str {
    for prompt in PROMPTS {
        name = name.strip_prefix(prompt).filter(|rest| !rest.is_empty()).unwrap_or(name);
    }
    name
}

fn of_command(recorded: &Evidence, seen: &Evidence, old: &str, new: &str) -> Option<&'static str> {
    if answers_dialog(recorded, old) && answers_dialog(recorded, new) {
        return Some("it gives its dialog the same answer");
    }
    if has_trait(seen, DANGER) {
        return None;
    }
    if is_same_link_of_row(recorded, seen)
        && [old, new].iter().all(|name| is_command(name) && !is_grave(name))
    {
        return Some("it has the same address");
    }
    let proof = proof(recorded, seen).or(is_marked_alike(recorded, seen).then_some(SAME_MARK));
    let confirms = |name: &str| among("ok submit done save", &meanings(name));
    let goes_on = |name: &str| matches!(meanings(name).as_str(), "continue" | "save and continue");
    if confirms(old) && confirms(new) {
        proof.or(identity::find(recorded, ScopeKind::Dialog).map(|_| "it confirms the same dialog"))
    } else {
        proof.filter(|_| meaning::are_akin(old, new) || (goes_on(old) && goes_on(new)))
    }
}

fn meanings(name: &str) -> String {
    terms(name).into_iter().map(|term| term.meaning).collect::<Vec<_>>().join(" ")
}

/// "OK", "Delete" and "Yes, delete it" all say yes to "Delete this file?". "Cancel" does not to "Cancel this order?".
fn answers_dialog(recorded: &Evidence, name: &str) -> bool {
    let Some(dialog) = identity::find(recorded, ScopeKind::Dialog) else { return false };
    let asked: Vec<_> = dialog.key.iter().chain(&dialog.also).flat_map(|cell| terms(&cell.text)).collect();
    let mut actions = asked.iter().filter(|term| matches!(term.class, Class::Action | Class::Grave));
    let Some(action) = actions.next().filter(|first| !among("cancel close back skip undo", &first.meaning))
    else {
        return false;
    };
    let words = terms(name);
    actions.all(|other| other == action)
        && words.iter().any(|word| word == action || word.meaning == "ok")
        && words.iter().all(|word| {
            among("ok it", &word.meaning) || (word.class != Class::Qualifier && asked.contains(word))
        })
}

/// Its row says which record it is for, so even an address with a number in it proves it.
fn is_same_link_of_row(recorded: &Evidence, seen: &Evidence) -> bool {
    recorded.scopes.iter().any(identity::is_record)
        && shares(ClueKind::Address, recorded, seen)
        && !recorded.all(ClueKind::Address).any(|address| address.starts_with('#') && !address.contains('/'))
}
