//! Whether a candidate is in the same part of the page, and the page is about the same record.

use cuecast_protocol::{ClueKind, ElementKind, Evidence, ScopeKind, Text, text};

use super::nameless::is_in_renamed_column;
use super::weights::{SUPPORT, agreement, differs, score, shares, shares_any};
use super::{Doubts, Mismatch, PageContext, identity, is_translated};
use crate::locator::language::counts::without_counts;
use crate::locator::language::dates::{is_redated, split_dates};
use crate::locator::language::lexicon::{Class, Meaning};
use crate::locator::language::meaning::{self, Change, Difference, same_topic};
use crate::locator::language::records::Title;
use crate::locator::language::terms::{
    acts_on_record, is_action, is_common, is_consequential, says, says_only, terms,
};
use crate::locator::language::{digits, is_brief, same, swaps_symbol};
use crate::locator::observe::element::Trait;

/// About the height of a screen, in pixels.
const FAR: i32 = 800;

/// What a page is for, as its heading says. A page for one of these is not the page for another.
const PURPOSES: [&[Meaning]; 7] = {
    use Meaning::*;
    [&[Login], &[Add, Register], &[Edit], &[Delete], &[Reset], &[Import], &[Export]]
};

/// Controls that do the same whichever record the page is about.
const AMBIENT: [Meaning; 8] = {
    use Meaning::*;
    [Refresh, Search, Filter, Sort, Logout, Help, Home, Menu]
};

pub fn check(
    recorded: &Evidence,
    seen: &Evidence,
    context: &PageContext,
    doubts: &mut Doubts,
) -> Result<(), Mismatch> {
    // A link that leads to the same place is the same link, wherever it stands.
    if recorded.kind == ElementKind::Command
        && shares(ClueKind::Url, recorded, seen)
        && !is_consequential(&recorded.name)
    {
        return Ok(());
    }
    let is_translated = is_translated(recorded, seen);
    let is_marked = shares_any(&[ClueKind::TestId, ClueKind::Id], recorded, seen)
        || (recorded.kind == ElementKind::Field && shares(ClueKind::Name, recorded, seen));
    if let Some(doubt) = new_record(recorded, seen).filter(|_| context.has_new_record) {
        doubts.push(doubt);
    } else {
        check_subject(recorded, seen, is_translated)?;
    }
    check_date(recorded, seen)?;
    for kind in [ClueKind::Panel, ClueKind::Column, ClueKind::Group, ClueKind::Caption, ClueKind::Heading] {
        let (Some(old), Some(new)) = (recorded.first(kind), seen.first(kind)) else { continue };
        let is_name = same(old, &recorded.name) || same(old, &seen.name) || same(new, &recorded.name);
        if same_topic(old, new) || (kind == ClueKind::Caption && is_name) || is_still_over(old, seen) {
            continue;
        }
        if is_redated(old, new) {
            continue;
        }
        let is_contrary = Difference::of(old, new).is_reversal()
            || swaps_symbol(old, new)
            || (kind != ClueKind::Heading && digits(&without_counts(old)) != digits(&without_counts(new)));
        let is_other = match kind {
            ClueKind::Heading => {
                !is_marked && (is_contrary || context.headings.iter().any(|each| same(each, old)))
            }
            _ if is_translated => is_contrary,
            ClueKind::Panel => true,
            ClueKind::Column if is_in_renamed_column(recorded, seen) => is_contrary,
            ClueKind::Column
                if recorded.kind == ElementKind::Command
                    && [old, new].iter().any(|each| says_only(each, &[Meaning::Action])) =>
            {
                false
            }
            _ => is_contrary || !is_marked,
        };
        if is_other {
            return Err(under(new, old));
        }
    }
    if !is_translated {
        check_retitled(recorded, seen, doubts)?;
        check_victim(recorded, seen, context)?;
        check_question(recorded, seen)?;
    }
    if is_marked { Ok(()) } else { check_move(recorded, seen, doubts) }
}

/// Today's date in a heading runs on. Another may be all that says which statement, shift or group of rows this is.
fn check_date(recorded: &Evidence, seen: &Evidence) -> Result<(), Mismatch> {
    let name = &recorded.name;
    let is_for_a_record = recorded.kind != ElementKind::Content
        && (acts_on_record(name) || !is_action(name) && recorded.role != "link");
    if !is_for_a_record || [recorded, seen].iter().any(|each| Trait::DatedToday.of(each)) {
        return Ok(());
    }
    for old in titles_over(recorded).filter(|old| !is_still_over(old, seen)) {
        let heads_whole_list = recorded.scopes.iter().any(identity::is_record)
            && headings_over(recorded).last() == Some(old)
            && !split_dates(old).1.is_empty();
        if let Some(new) = titles_over(seen).find(|new| is_redated(old, new) && !heads_whole_list) {
            return Err(under(new, old));
        }
    }
    Ok(())
}

fn titles_over(evidence: &Evidence) -> impl Iterator<Item = &str> {
    headings_over(evidence).chain(evidence.all(ClueKind::Group)).chain(evidence.all(ClueKind::Panel))
}

/// Headers, menus and footers repeat the words of a page, for things of their own.
fn check_move(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Mismatch> {
    let [old, new] = [recorded, seen].map(|each| each.first(ClueKind::Landmark));
    let is_far = (recorded.bounds[1] - seen.bounds[1]).abs() > FAR;
    let leads_elsewhere =
        differs(ClueKind::Url, recorded, seen) && agreement(ClueKind::Url, recorded, seen) < 0.5;
    let has_only_words = recorded.scopes.is_empty() && score(recorded, seen).clues < SUPPORT;
    let became_menu_link =
        recorded.role == "button" && seen.role == "link" && is_boilerplate(seen) && !is_boilerplate(recorded);
    if has_only_words
        && (became_menu_link
            || (is_far && (leads_elsewhere || is_boilerplate(recorded) != is_boilerplate(seen))))
    {
        return Err(Mismatch::Identity(text!("mismatch-other-part")));
    }
    if old.is_some() && new.is_some() && (old == Some("main")) != (new == Some("main")) {
        doubts.push(text!("change-part"));
    }
    Ok(())
}

/// A heading with nothing in common may be that of another page, which has a control of the same name.
fn check_retitled(recorded: &Evidence, seen: &Evidence, doubts: &mut Doubts) -> Result<(), Mismatch> {
    let (Some(old), Some(new)) = (recorded.first(ClueKind::Heading), seen.first(ClueKind::Heading)) else {
        return Ok(());
    };
    let destroys = |text: &str| {
        says(text, |meaning| {
            matches!(meaning, Meaning::Delete | Meaning::Destroy | Meaning::Clear | Meaning::Terminate)
        })
    };
    let is_bound =
        !recorded.scopes.is_empty() || is_boilerplate(recorded) || recorded.kind != ElementKind::Command;
    if is_still_over(old, seen) || is_redated(old, new) {
        return Ok(());
    }
    let is_operated =
        recorded.kind != ElementKind::Content && recorded.role != "link" && !is_boilerplate(recorded);
    if is_operated && recorded.scopes.is_empty() && has_other_purpose(old, new) {
        return Err(under(new, old));
    }
    if is_bound {
        return Ok(());
    }
    let (old_terms, new_terms) = (terms(old), terms(new));
    let is_unrelated = !old_terms.iter().any(|term| new_terms.contains(term));
    let is_blind = terms(&recorded.name).iter().all(|term| term.class() == Class::Neutral);
    if (is_blind && destroys(new) && !destroys(old))
        || is_other_object(recorded, old, new)
        || (is_unrelated && destroys(&recorded.name) && terms(&recorded.name).len() == 1)
    {
        return Err(under(new, old));
    }
    if is_unrelated {
        doubts.push(text!("change-heading", old = old, new = new));
    }
    Ok(())
}

/// "Log in" and "Sign up" head forms with the same fields, and so do "New user" and "Edit user".
fn has_other_purpose(old: &str, new: &str) -> bool {
    let purposes = |heading: &str| -> Vec<_> {
        PURPOSES.into_iter().filter(|purpose| says(heading, |meaning| purpose.contains(&meaning))).collect()
    };
    let (old, new) = (purposes(old), purposes(new));
    !old.is_empty() && !new.is_empty() && !old.iter().any(|purpose| new.contains(purpose))
}

/// "Yes" and "No" answer whichever question their group stands for.
fn check_question(recorded: &Evidence, seen: &Evidence) -> Result<(), Mismatch> {
    let is_answer = recorded.role == "radio"
        && terms(&recorded.name).iter().all(|term| matches!(term.meaning, Meaning::Ok | Meaning::Not));
    let is_proven = shares_any(&[ClueKind::Group, ClueKind::Id, ClueKind::TestId], recorded, seen);
    match is_answer && !is_proven && differs(ClueKind::Name, recorded, seen) {
        true => Err(Mismatch::Identity(text!("mismatch-other-question"))),
        false => Ok(()),
    }
}

/// Whether a heading named what the control acts on, as that of the only card does, and now names something else.
fn is_other_object(recorded: &Evidence, old: &str, new: &str) -> bool {
    let name = &recorded.name;
    let (old_title, new_title, words) = (Title::new(old), Title::new(new), terms(name));
    let dismisses = says_only(name, &[Meaning::Cancel, Meaning::Close]);
    let is_for_form = Trait::OnlySubmit.of(recorded) && !harms(name);
    let is_named =
        old_title.may_name_a_record() || (words.len() == 1 && harms(name) && new_title.may_name_a_record());
    let is_renamed = is_named && !old_title.names_same(&new_title) && !old_title.is_renumbered(&new_title);
    // "Staging server" gave way to "Mail server".
    let change = Difference::of(old, new);
    let trades_qualifier = change.is_swap() && change.touches(Class::Qualifier);
    acts_on_record(name)
        && !dismisses
        && !is_for_form
        && (is_renamed || (is_consequential(name) && trades_qualifier))
        && !matches!(meaning::compare(old, new), Change::Reworded | Change::Extended(_))
}

fn harms(name: &str) -> bool {
    says(name, Meaning::harms)
}

/// With no row or card around it, a control that does harm is for the name beside it.
fn check_victim(recorded: &Evidence, seen: &Evidence, context: &PageContext) -> Result<(), Mismatch> {
    let (Some(old), Some(new)) = (recorded.first(ClueKind::Near), seen.first(ClueKind::Near)) else {
        return Ok(());
    };
    let is_name = |text: &str| is_brief(text) && !text.ends_with(['.', '?', '？', '…']) && !is_common(text);
    let is_bound =
        recorded.scopes.iter().any(|scope| identity::is_record(scope) || scope.kind == ScopeKind::Line)
            || recorded.first(ClueKind::Heading).is_some_and(|heading| heading == old || !is_common(heading));
    let title = Title::new(old);
    let is_replaced =
        is_name(old) && is_brief(new) && title.may_name_a_record() && !title.names_same(&Title::new(new));
    if context.lost_near_text && harms(&recorded.name) && !is_bound && is_replaced {
        return Err(Mismatch::Identity(text!("mismatch-other-neighbour", actual = new, wanted = old)));
    }
    Ok(())
}

/// The doubt, if the headings over the element are as they were but for a number.
fn new_record(recorded: &Evidence, seen: &Evidence) -> Option<Text> {
    let mut changed = headings_over(recorded).filter(|old| !is_still_over(old, seen));
    let old = changed.next().filter(|_| changed.next().is_none())?;
    let new = headings_over(seen).find(|new| Title::new(old).is_renumbered(&Title::new(new)))?;
    Some(text!("change-new-record", old = old, new = new))
}

fn under(new: &str, old: &str) -> Mismatch {
    Mismatch::Identity(text!("mismatch-other-section", actual = new, wanted = old))
}

pub fn is_boilerplate(evidence: &Evidence) -> bool {
    evidence
        .first(ClueKind::Landmark)
        .is_some_and(|role| matches!(role, "navigation" | "banner" | "contentinfo"))
}

fn headings_over(evidence: &Evidence) -> impl Iterator<Item = &str> {
    evidence.all(ClueKind::Heading).chain(evidence.all(ClueKind::Outline))
}

/// A legend may become a heading, and a heading may get another beneath it.
fn is_still_over(title: &str, seen: &Evidence) -> bool {
    headings_over(seen).chain(seen.all(ClueKind::Group)).any(|each| same(each, title))
}

/// A page or card that is about one record must be about the same one.
fn check_subject(recorded: &Evidence, seen: &Evidence, is_translated: bool) -> Result<(), Mismatch> {
    let only_leads_away = recorded.role == "link" && !acts_on_record(&recorded.name);
    let is_ambient = recorded.kind == ElementKind::Command && says_only(&recorded.name, &AMBIENT);
    if is_boilerplate(recorded) || only_leads_away || is_ambient {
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
        if let Some((new, _)) = rival {
            return Err(under(new, old));
        } else if title.is_explicit() && !is_translated {
            return Err(Mismatch::Identity(text!("mismatch-no-section", wanted = old)));
        }
    }
    Ok(())
}
