//! A project's cases and groups, and each case's steps, revisions, secrets and settings.

mod bulk;
mod calls;
mod carrying;
pub(super) mod changes;
mod clash;
mod flows;
mod frame;
mod groups;
mod imported;
mod list;
mod marking;
pub(super) mod proposed;
mod revisions;
mod rows;
pub(super) mod secrets;
mod seen_requests;
mod settings;
mod step_edits;
mod step_form;
mod step_values;
mod steps;
mod tags;
mod target_values;
mod varying;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};

use super::Viewer;
use super::ui::Icon;
use crate::accounts::Source;
use crate::cases::listing::GroupTree;
use crate::cases::store::listing::CaseSummary;
use crate::ids::GroupId;
use crate::services::Services;
use crate::text::t;

const FOLDER: Icon = Icon("M2 4a1 1 0 0 1 1-1h3l1.5 1.7H13a1 1 0 0 1 1 1V12a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1z");
const BIN: Icon = Icon("M2.5 4.3h11M6 4.3V2.5h4v1.8M4 4.3l.6 9.2h6.8l.6-9.2");
const LOCK: Icon = Icon("M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2");
const AGENT: Icon = Icon("M3 5.5h10V13H3zM8 5.5v-3M6 8.7v1M10 8.7v1");

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/{project}/cases", get(list::show).post(bulk::apply))
        .route("/projects/{project}/groups", post(groups::create))
        .route("/groups/{group}", post(groups::replace))
        .route("/groups/{group}/delete", post(groups::delete))
        .route("/groups/{group}/run", post(groups::run))
        .route("/cases/{case}", get(steps::show))
        .route("/cases/{case}/run", post(frame::run))
        .route("/cases/{case}/playwright", get(frame::download_playwright_test))
        .merge(flows::routes())
        .merge(rows::routes())
        .route("/cases/{case}/duplicate", post(frame::duplicate))
        .route("/cases/{case}/move", post(frame::move_to_group))
        .route("/cases/{case}/tags", post(tags::save))
        .route("/cases/{case}/delete", post(frame::delete))
        .route("/cases/{case}/restore", post(frame::restore))
        .route("/cases/{case}/pictures/{picture}", get(steps::screenshot))
        .route("/cases/{case}/steps", get(steps::show_new).post(step_edits::add))
        .route("/cases/{case}/steps/{step}", post(step_edits::replace))
        .route("/cases/{case}/steps/{step}/move", post(step_edits::reorder))
        .route("/cases/{case}/steps/{step}/switch", post(step_edits::switch))
        .route("/cases/{case}/steps/{step}/delete", post(step_edits::delete))
        .route("/cases/{case}/steps/{step}/day", post(varying::set_day))
        .route("/cases/{case}/steps/{step}/seed", post(varying::set_seed))
        .route("/cases/{case}/steps/{step}/secret", post(marking::mark))
        .route("/cases/{case}/steps/{step}/secret/places", post(marking::choose))
        .route("/cases/{case}/revisions", get(revisions::show))
        .route("/cases/{case}/revisions/{revision}/restore", post(revisions::restore))
        .route("/cases/{case}/secrets", get(secrets::show))
        .route("/cases/{case}/settings", get(settings::show).post(settings::save))
}

fn hidden(name: &str, value: impl ToString) -> Markup {
    html! { input type="hidden" name=(name) value=(value.to_string()); }
}

fn group_path(tree: &GroupTree, group: Option<&GroupId>) -> String {
    tree.path(group).iter().map(|group| group.name.as_str()).collect::<Vec<_>>().join(" / ")
}

/// For a select: `none` with an empty value, and then each group that is neither `except` nor inside it.
pub(super) fn group_options(
    tree: &GroupTree,
    none: String,
    except: Option<&GroupId>,
) -> Vec<(String, String)> {
    let (mut options, mut path) = (vec![(String::new(), none)], Vec::new());
    for branch in &tree.branches {
        path.truncate(branch.depth - 1);
        path.push(&branch.group);
        if path.iter().all(|group| Some(&group.id) != except) {
            let names: Vec<_> = path.iter().map(|group| group.name.as_str()).collect();
            options.push((branch.group.id.to_string(), names.join(" / ")));
        }
    }
    options
}

fn recorder(viewer: &Viewer, case: &CaseSummary) -> Markup {
    let is_agent = case.recorder_source == Source::Mcp;
    html! {
        span.recorder title=(case.recorder_name) {
            @if is_agent { (AGENT) span.unseen { (t!(viewer, "case-agent")) " " } } @else { (Icon::PERSON) }
            span { (case.recorder_name) }
        }
    }
}

fn unverified_mark(viewer: &Viewer, case: &CaseSummary) -> Markup {
    html! {
        @if case.verified_at.is_none() && case.deleted_at.is_none() {
            span.mark.warn title=(t!(viewer, "case-unverified-hint")) { (t!(viewer, "cases-standing-unverified")) }
        }
    }
}
