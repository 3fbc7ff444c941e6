//! Settings: a project's, the organisation's and the viewer's own.

mod account;
mod audit;
pub(super) mod environments;
mod interruptions;
mod members;
mod project;
mod removal;
mod runners;
mod storage;
mod tokens;

use axum::Router;
use axum::response::Response;
use maud::{Markup, html};

use super::{Section, Viewer, ui};
use crate::Result;
use crate::ids::ProjectId;
use crate::projects::Project;
use crate::services::Services;
use crate::text::{Reads, t};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Project,
    Environments,
    Interruptions,
    Members,
    Runners,
    Tokens,
    Storage,
    Audit,
    Account,
}

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .merge(project::routes())
        .merge(environments::routes())
        .merge(interruptions::routes())
        .merge(members::routes())
        .merge(runners::routes())
        .merge(tokens::routes())
        .merge(storage::routes())
        .merge(audit::routes())
        .merge(account::routes())
}

async fn page(
    viewer: &Viewer,
    project: Option<&ProjectId>,
    current: Tab,
    content: Markup,
) -> Result<Response> {
    let project = match project {
        Some(project) => project.clone(),
        None => viewer.current_project().await?.id,
    };
    let mut tabs = vec![
        (Tab::Project, format!("/projects/{project}/settings"), t!(viewer, "project")),
        (Tab::Environments, format!("/projects/{project}/environments"), t!(viewer, "environments")),
        (Tab::Interruptions, interruptions::address(&project), t!(viewer, "interruptions")),
        (Tab::Members, "/settings/members".into(), t!(viewer, "members")),
        (Tab::Runners, "/settings/runners".into(), t!(viewer, "runners")),
        (Tab::Tokens, "/settings/tokens".into(), t!(viewer, "tokens")),
        (Tab::Storage, storage::HERE.into(), t!(viewer, "storage")),
        (Tab::Audit, audit::HERE.into(), t!(viewer, "audit")),
        (Tab::Account, "/settings/account".into(), t!(viewer, "account")),
    ];
    tabs.retain(|tab| !matches!(tab.0, Tab::Storage | Tab::Audit) || viewer.is_admin());
    let title = t!(viewer, "nav-settings");
    let content = html! {
        (ui::heading(&[], &title, html! {}))
        nav.tabs aria-label=(title) {
            @for (tab, href, name) in &tabs { a href=(href) aria-current=[(*tab == current).then_some("page")] { (name) } }
        }
        (ui::settings(viewer.language(), content))
    };
    let name = tabs.iter().find(|tab| tab.0 == current).map_or(&title, |tab| &tab.2);
    viewer.page(Some(&project), Section::Settings, name, content).await
}

/// A credential, on the one page that shows it. `address` replaces the form's, so that a reload makes no second one.
fn shown_once(viewer: &Viewer, address: &str, title: &str, secret: &str, advice: Markup) -> Markup {
    html! {
        section.callout.warn.stack role="status" data-address=(address) {
            h2 { (title) }
            (ui::copyable(viewer.language(), secret))
            (advice)
        }
    }
}

/// Those of `projects` that a token's range holds.
fn project_names(projects: &[Project], range: &[ProjectId]) -> String {
    let held = projects.iter().filter(|project| range.contains(&project.id));
    held.map(|project| project.name.as_str()).collect::<Vec<_>>().join(", ")
}
