//! Whether a candidate is in the same part of the page, and the page is about the same record.

use cuecast_protocol::{ClueKind, ElementKind, Evidence};

use super::weights::{differs, shares};
use super::{Doubts, Objection, is_translated};
use crate::locator::language::meaning::{self, Change, same_topic};
use crate::locator::language::records::Title;
use crate::locator::language::terms::{acts_on_record, is_grave};
use crate::locator::language::{among, same};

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
        let is_contrary =
            matches!(meaning::compare(old, new), Change::Opposed(reason) if reason != meaning::OTHER_ACTION);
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
    let is_furniture =
        |evidence: &Evidence| evidence.first(ClueKind::Landmark).is_some_and(|landmark| landmark != "main");
    if differs(ClueKind::Landmark, recorded, seen)
        && is_furniture(recorded) != is_furniture(seen)
        && !is_marked
    {
        doubts.push("it moved to another part of the page".into());
    }
    Ok(())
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
    let is_furniture =
        recorded.first(ClueKind::Landmark).is_some_and(|role| among("navigation banner contentinfo", role));
    let only_leads_away = recorded.role == "link" && !acts_on_record(&recorded.name);
    if is_furniture || only_leads_away {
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
