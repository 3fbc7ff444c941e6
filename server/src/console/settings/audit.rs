//! The organisation's audit log.

use axum::Router;
use axum::response::Response;
use axum::routing::get;
use maud::{Markup, html};
use serde::Deserialize;

use super::{Tab, page, project_names};
use crate::Result;
use crate::accounts::Scope;
use crate::accounts::audit::{AuditDetails, AuditEvent};
use crate::console::Viewer;
use crate::console::form::Params;
use crate::console::ui::{self, Icon};
use crate::projects::Project;
use crate::services::Services;
use crate::text::{Reads, t};

pub(super) const HERE: &str = "/settings/audit";

pub(super) fn routes() -> Router<Services> {
    Router::new().route(HERE, get(show))
}

#[derive(Deserialize)]
struct Place {
    cursor: Option<String>,
}

async fn show(viewer: Viewer, Params(Place { cursor }): Params<Place>) -> Result<Response> {
    let events = viewer.services.accounts.audit_events(&viewer.caller, cursor.as_deref()).await?;
    let projects = viewer.services.projects.projects(&viewer.caller, Scope::TestRead).await?;
    let hint = t!(viewer, "audit-hint");
    let table = html! {
        table.audit {
            thead { tr { th { (t!(viewer, "audit-when")) } th { (t!(viewer, "audit-who")) } th { (t!(viewer, "audit-what")) } } }
            tbody { @for event in &events.items { (row(&viewer, event, &projects)) } }
        }
    };
    let address = |cursor: &str| ui::address(HERE, [("cursor", cursor)]);
    let content = html! {
        @if events.items.is_empty() {
            div.card { (ui::empty(Icon::HISTORY, &t!(viewer, "audit-empty"), &hint, html! {})) }
        } @else {
            (ui::card(&t!(viewer, "audit"), &hint, html! {}, table))
        }
        (ui::pager(viewer.language(), cursor.as_deref(), events.next_cursor.as_deref(), address))
    };
    page(&viewer, None, Tab::Audit, content).await
}

fn row(viewer: &Viewer, event: &AuditEvent, projects: &[Project]) -> Markup {
    let owner = event.owner_name.as_ref().unwrap_or(&event.subject_id);
    let details = details(viewer, &event.details.0);
    html! {
        tr {
            td { (ui::moment(event.happened_at)) }
            td { @match &event.actor_name { Some(name) => (name), None => span.muted { (t!(viewer, "audit-operator")) } } }
            td {
                (t!(viewer, format!("audited-{}", event.action), name = &event.subject_name, owner = owner))
                @if !details.is_empty() { p.hint { (details.join(" · ")) } }
                @if let Some(range) = &event.details.0.project_ids {
                    p.hint { (t!(viewer, "token-range")) " · " (project_names(projects, range)) }
                }
                @if let Some(expiry) = event.details.0.expires_at {
                    p.hint { (t!(viewer, "token-expiry")) " · " (ui::moment(expiry)) }
                }
            }
        }
    }
}

fn details(viewer: &Viewer, details: &AuditDetails) -> Vec<String> {
    let roles = details.previous_role.iter().chain(&details.role);
    let roles: Vec<_> = roles.map(|role| t!(viewer, format!("role-{role}"))).collect();
    let scopes = details.scopes.iter().flatten().map(Scope::to_string);
    let runner = details.runner_id.iter().map(ToString::to_string);
    let all = [roles.join(" → ")]
        .into_iter()
        .chain(scopes)
        .chain(runner)
        .chain(details.origins.iter().flatten().cloned());
    all.filter(|detail| !detail.is_empty()).collect()
}
