//! Repairs in the Review list.

use maud::{Markup, html};

use super::deciding::{REPAIRS, fields};
use super::item::{self, Item};
use crate::Result;
use crate::cases::repairs::RepairItem;
use crate::cases::repairs::store::Spot;
use crate::console::runs::repairs::decision;
use crate::console::{Viewer, cases, ui};
use crate::status::Status;
use crate::text::{Reads, lang_of, t};

pub(super) fn title(viewer: &Viewer, alike: &[RepairItem]) -> String {
    item::title(viewer, &alike[0].case_name, alike.iter().map(|each| &each.case_id))
}

pub(super) fn mark(viewer: &Viewer) -> Markup {
    html! { span.mark.quiet { (t!(viewer, "review-repair")) } }
}

/// The old element and the new.
pub(super) fn phrases(viewer: &Viewer, repair: &RepairItem) -> [String; 2] {
    [&repair.old.0, &repair.new.0].map(|locator| locator.phrase().say(viewer.language()))
}

pub(super) async fn card(viewer: &Viewer, alike: &[RepairItem]) -> Result<Markup> {
    let (first, language) = (&alike[0], viewer.language());
    let (mut members, mut reason) = (Vec::new(), None);
    for repair in alike {
        let spot = viewer.services.cases.last_sighting(&viewer.caller, &repair.id).await?;
        reason = reason.or_else(|| spot.reason().cloned());
        members.push(member(viewer, repair, &spot, alike.len() > 1));
    }
    let [before, after] = phrases(viewer, first);
    let change = html! {
        @if let Some(reason) = &reason { p.review-reason lang=[lang_of(reason)] { (reason.say(language)) } }
        (cases::changes::of_element(language, first.step, &before, &after))
    };
    let item = Item {
        id: first.id.as_str(),
        title: title(viewer, alike),
        marks: mark(viewer),
        byline: html! { (t!(viewer, "review-by-a-run")) " · " (ui::ago(language, first.created_at, viewer.services.now())) },
        change,
        members,
        decision: html! { (buttons(viewer, alike)) p.hint { (t!(viewer, "repair-advice")) } },
    };
    Ok(item.card(viewer))
}

/// Its run's link leads to the step, whose screenshots show what the repair did.
fn member(viewer: &Viewer, repair: &RepairItem, spot: &Spot, has_buttons: bool) -> (Markup, Markup) {
    let name = html! {
        a.name href={ "/cases/" (repair.case_id) "?step=" (repair.step) } { (repair.case_name) }
        span.muted { " · " (t!(viewer, "repair-where", step = repair.step, times = repair.times)) }
    };
    let said = match spot.outcome {
        Some(Status::Passed) => t!(viewer, "review-run-passed"),
        _ => t!(viewer, "review-run-unpassed"),
    };
    let run = html! {
        a.review-run href={ "/repairs/" (repair.id) } { (ui::named_status(spot.outcome, &said)) }
        @if has_buttons {
            (decision(viewer.language(), repair, "accept", "", "repair-accept"))
            (decision(viewer.language(), repair, "reject", "", "repair-reject"))
        }
    };
    (name, run)
}

fn buttons(viewer: &Viewer, alike: &[RepairItem]) -> Markup {
    let (first, count) = (&alike[0], alike.len());
    let for_all = |action: &str, class: &str, label: String| {
        html! {
            form.inline method="post" action=(super::address(&first.project_id)) {
                (fields(action, REPAIRS, alike.iter().map(|each| each.id.as_str())))
                button.(class) { (label) }
            }
        }
    };
    html! {
        @if count == 1 {
            (decision(viewer.language(), first, "accept", "primary", "repair-accept"))
            (decision(viewer.language(), first, "reject", "", "repair-reject"))
        } @else {
            (for_all("accept", "primary", t!(viewer, "review-accept-all", count = count)))
            (for_all("reject", "", t!(viewer, "review-reject-all", count = count)))
        }
    }
}
