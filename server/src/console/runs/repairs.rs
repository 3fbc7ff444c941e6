//! Repairs: in a report, and the buttons that decide them.

use axum::Router;
use axum::extract::Path;
use axum::response::{Redirect, Response};
use axum::routing::{get, post};
use cuecast_protocol::{Language, Locator, Repair};
use maud::{Markup, html};

use super::report::Sheet;
use crate::Result;
use crate::cases::repairs::RepairItem;
use crate::cases::repairs::RepairState::{Accepted, Outdated, Rejected, Waiting};
use crate::console::{Viewer, ui};
use crate::ids::RepairId;
use crate::services::Services;
use crate::text::{lang_of, t};

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/repairs/{repair}", get(open))
        .route("/repairs/{repair}/accept", post(accept))
        .route("/repairs/{repair}/reject", post(reject))
        .route("/repairs/{repair}/reopen", post(reopen))
}

/// Leads to the step in the last run that made the repair.
async fn open(viewer: Viewer, Path(repair): Path<RepairId>) -> Result<Redirect> {
    let seen = viewer.services.cases.last_sighting(&viewer.caller, &repair).await?;
    Ok(Redirect::to(&format!("/runs/{}?case={}&step={}", seen.run_id, seen.position, seen.step + 1)))
}

async fn accept(viewer: Viewer, Path(repair): Path<RepairId>) -> Result<Response> {
    viewer.services.cases.accept_repair(&viewer.caller, &repair).await?;
    Ok(viewer.done(&viewer.here(), "repair-done-accepted"))
}

async fn reject(viewer: Viewer, Path(repair): Path<RepairId>) -> Result<Response> {
    viewer.services.cases.reject_repair(&viewer.caller, &repair).await?;
    Ok(viewer.done(&viewer.here(), "repair-done-rejected"))
}

async fn reopen(viewer: Viewer, Path(repair): Path<RepairId>) -> Result<Response> {
    viewer.services.cases.reopen_repair(&viewer.caller, &repair).await?;
    Ok(viewer.done(&viewer.here(), "repair-done-reopened"))
}

pub(super) fn in_report(sheet: Sheet<'_>, repair: &Repair, item: Option<&RepairItem>) -> Markup {
    let side = |key: &'static str, tone: &str, locator: &Locator| {
        html! { dt { (t!(sheet, key)) } dd.(tone) { (locator.phrase().say(sheet.language)) } }
    };
    html! {
        div.callout.active.repair {
            strong { (t!(sheet, "repair-headline")) }
            dl.pair { (side("repair-old", "quiet", &repair.old)) (side("repair-new", "active", &repair.new)) }
            p.muted lang=[lang_of(&repair.reason)] { (repair.reason.say(sheet.language)) }
            @if let Some(item) = item {
                div.actions { @if sheet.is_for_member() { (buttons(sheet.language, item)) } p { (standing(sheet, item)) } }
            }
        }
    }
}

fn standing(sheet: Sheet<'_>, item: &RepairItem) -> String {
    let by = &sheet.person(item.decided_by.as_deref().unwrap_or_default());
    match item.state {
        Waiting if sheet.is_for_member() => t!(sheet, "repair-advice"),
        Waiting => t!(sheet, "repair-state-waiting"),
        Accepted => t!(sheet, "repair-accepted-by", by = by, revision = item.accepted_in.unwrap_or_default()),
        Rejected => t!(sheet, "repair-rejected-by", by = by),
        Outdated => t!(sheet, "repair-step-changed"),
    }
}

fn buttons(language: Language, item: &RepairItem) -> Markup {
    html! {
        @if item.state == Waiting { (decision(language, item, "accept", "primary", "repair-accept")) }
        @if matches!(item.state, Waiting | Outdated) { (decision(language, item, "reject", "", "repair-reject")) }
        @if item.state == Rejected { (decision(language, item, "reopen", "", "repair-reopen")) }
    }
}

pub(in crate::console) fn decision(
    language: Language,
    item: &RepairItem,
    action: &str,
    class: &str,
    key: &'static str,
) -> Markup {
    ui::post_button(&format!("/repairs/{}/{action}", item.id), class, t!(language, key), None)
}
