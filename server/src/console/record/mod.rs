//! Starting a recording by hand in the viewer's own browser. Its side panel takes over from there.

mod progress;
mod rerecord;
mod start;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};

pub(super) use self::rerecord::address as rerecord_address;
use super::ui::{self, Icon};
use super::{Viewer, extension};
use crate::ids::ProjectId;
use crate::services::Services;
use crate::text::t;

const RECORD: Icon = Icon(
    "M2.3 8a5.7 5.7 0 1 0 11.4 0A5.7 5.7 0 1 0 2.3 8M6.2 8a1.8 1.8 0 1 0 3.6 0 1.8 1.8 0 1 0-3.6 0M7.4 8h1.2",
);

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/{project}/record", get(start::show).post(start::submit))
        .route("/cases/{case}/rerecord", get(rerecord::show).post(rerecord::submit))
        .route("/recordings/{recording}", get(progress::show))
        .route("/recordings/{recording}/events", get(progress::events))
        .route("/recordings/{recording}/cancel", post(progress::cancel))
}

/// Leads to recording a case for `group`, which may be empty.
pub(super) fn button(viewer: &Viewer, class: &str, project: &ProjectId, group: &str) -> Markup {
    let href = ui::address(&format!("/projects/{project}/record"), [("group_id", group)]);
    html! { a.button.(class) href=(href) { (RECORD) (t!(viewer, "record-title")) } }
}

/// The click that starts a recording also opens the side panel, which Chrome allows only on a click.
fn start_button(label: &str) -> Markup {
    html! { button.primary data-opens-panel data-needs-extension { (RECORD) (label) } }
}

fn layout(viewer: &Viewer, trail: (String, String), title: &str, form: Markup) -> Markup {
    html! {
        (ui::heading(&[trail], title, html! {}))
        div.stack.guide { (extension::state(viewer)) div.card { div.body { (form) } } }
    }
}

fn cases_link(viewer: &Viewer, project: &ProjectId) -> (String, String) {
    (format!("/projects/{project}/cases"), t!(viewer, "nav-cases"))
}
