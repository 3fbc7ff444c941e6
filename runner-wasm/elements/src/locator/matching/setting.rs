//! Whether a candidate is in the same part of the page, and the page is about the same record.

use cuecast_protocol::{ClueKind, ElementKind, Evidence};

use super::weights::{differs, shares};
use super::{Doubts, Objection, is_translated};
use crate::locator::language::lexicon::Class;
use crate::locator::language::meaning::{self, same_topic};
use crate::locator::language::records::Title;
use crate::locator::language::terms::{acts_on_record, is_grave, terms, without_counts};
use crate::locator::language::{among, digits, same};

/// `headings` are all those of the present page.
pub fn check(
    recorded: &Evidence,
    seen: &Evidence,
    headings: &[String],
    doubts: &mut Doubts,
) -> Result<(), Objection> {
    // A link that leads to the same place is the same link, wherever it stands.
    if recorded.kind == ElementKind::Command
        && shares(ClueKind::Address, recorded, seen)
        && !is_grave(&recorded.name)
    {
        return Ok(());
    }
    let is_translated = is_translated(recorded, seen);
    let is_marked = [ClueKind::TestId, ClueKind::Id].into_iter().any(|kind| shares(kind, recorded, seen))
        || (recorded.kind == ElementKind::Field && shares(ClueKind::Name, recorded, seen));
    check_subject(recorded, seen, is_translated)?;
    for kind in [ClueKind::Panel, ClueKind::Column, ClueKind::Group, ClueKind::Caption, ClueKind::Heading] {
        let (Some(old), Some(new)) = (recorded.first(kind), seen.first(kind)) else { continue };
        let is_name = same(old, &recorded.name) || same(old, &seen.name) || same(new, &recorded.name);
        if same_topic(old, new) || (kind == ClueKind::Caption && is_name) || is_still_over(old, seen) {
            continue;
        }
        let is_contrary = meaning::are_opposites(old, new)
            || (kind != ClueKind::Heading && digits(&without_counts(old)) != digits(&without_counts(new)));
        let is_other = match kind {
            ClueKind::Heading => !is_marked && (is_contrary || headings.iter().any(|each| same(each, old))),
            _ if is_translated => is_contrary,
            ClueKind::Panel => true,
            _ => is_contrary || !is_marked,
        };
        if is_other {
            return Err(Objection::Identity(format!("it is under \"{new}\", not \"{old}\"")));
        }
    }
    if !is_translated {
        check_retitled(recorded, seen, doubts)?;
    }
    let is_outside_main = |evidence: &Evidence| evidence.first(ClueKind::Landmark) != Some("main");
    if differs(ClueKind::Landmark, recorded, seen)
        && is_outside_main(recorded) != is_outside_main(seen)
        && !is_marked
    {
        doubts.push("it moved to another part of the page".into());
    }
    Ok(())
}

/// A heading with nothing in common may be that of another page, which has a control of the same name.
fn check_retitled(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Objection> {
    let (Some(old), Some(new)) = (recorded.first(ClueKind::Heading), seen.first(ClueKind::Heading)) else {
        return Ok(());
    };
    let destroys =
        |text: &str| terms(text).iter().any(|term| among("delete destroy clear terminate", &term.meaning));
    let is_bound =
        !recorded.scopes.is_empty() || is_furniture(recorded) || recorded.kind != ElementKind::Command;
    if is_bound || is_still_over(old, seen) {
        return Ok(());
    }
    let (old_terms, new_terms) = (terms(old), terms(new));
    let is_unrelated = !old_terms.iter().any(|term| new_terms.contains(term));
    let is_blind = terms(&recorded.name).iter().all(|term| term.class == Class::Neutral);
    if (is_blind && destroys(new) && !destroys(old))
        || (is_unrelated && destroys(&recorded.name) && terms(&recorded.name).len() == 1)
    {
        return Err(Objection::Identity(format!("it is under \"{new}\", not \"{old}\"")));
    }
    if is_unrelated {
        doubts.push(format!("its heading \"{old}\" is now \"{new}\""));
    }
    Ok(())
}

fn is_furniture(evidence: &Evidence) -> bool {
    evidence.first(ClueKind::Landmark).is_some_and(|role| among("navigation banner contentinfo", role))
}

fn headings_over(evidence: &Evidence) -> impl Iterator<Item = &str> {
    evidence.all(ClueKind::Heading).chain(evidence.all(ClueKind::Outline))
}

/// A legend may become a heading, and a heading may get another beneath it.
fn is_still_over(title: &str, seen: &Evidence) -> bool {
    headings_over(seen).chain(seen.all(ClueKind::Group)).any(|each| same(each, title))
}

/// A page or card that is about one record must be about the same one.
fn check_subject(recorded: &Evidence, seen: &Evidence, is_translated: bool) -> Result<(), Objection> {
    let only_leads_away = recorded.role == "link" && !acts_on_record(&recorded.name);
    if is_furniture(recorded) || only_leads_away {
        return Ok(());
    }
    for old in headings_over(recorded).filter(|old| !is_still_over(old, seen)) {
        let title = Title::new(old);
        let others: Vec<_> = headings_over(seen).map(|text| (text, Title::new(text))).collect();
        let is_in_row = seen.scopes.iter().flat_map(|scope| &scope.key).any(|cell| same(&cell.text, old));
        if !title.may_name_a_record() || is_in_row || others.iter().any(|(_, other)| title.names_same(other))
        {
            continue;
        }
        let is_new = |text: &str| !headings_over(recorded).any(|each| same(each, text));
        let rival = others.iter().find(|(text, other)| {
            is_new(text) && title.names_another(other) && (!is_translated || title.is_explicit())
        });
        match rival {
            Some((new, _)) => {
                return Err(Objection::Identity(format!("it is under \"{new}\", not \"{old}\"")));
            }
            None if title.is_explicit() && !is_translated => {
                return Err(Objection::Identity(format!("it is not under \"{old}\"")));
            }
            None => {}
        }
    }
    Ok(())
}
