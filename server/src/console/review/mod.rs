//! The Review list: agents' proposals and runs' repairs, and the page of one proposal.

mod decided;
mod deciding;
mod item;
mod proposals;
mod repairs;

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use maud::{Markup, html};
use serde::Deserialize;

use super::form::Params;
use super::run::RunChoices;
use super::ui::{self, Icon};
use super::{Section, Viewer};
use crate::Result;
use crate::cases::proposals::ReviewItem;
use crate::cases::repairs::RepairState::{self, Accepted, Outdated, Rejected, Waiting};
use crate::ids::ProjectId;
use crate::services::Services;
use crate::text::{Reads, t};

#[derive(Default, Deserialize)]
struct Filter {
    /// By default, `waiting`. A proposal has these states too.
    state: Option<RepairState>,
    cursor: Option<String>,
}

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/{project}/review", get(show).post(deciding::decide_all))
        .route("/projects/{project}/repairs", get(show))
        .route("/proposals/{proposal}", get(proposals::show))
        .route("/proposals/{proposal}/run", post(proposals::run))
        .route("/proposals/{proposal}/accept", post(deciding::accept))
        .route("/proposals/{proposal}/reject", post(deciding::reject))
}

pub(super) fn address(project: &ProjectId) -> String {
    format!("/projects/{project}/review")
}

async fn show(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(filter): Params<Filter>,
) -> Result<Response> {
    draw(&viewer, &project, &filter).await
}

async fn draw(viewer: &Viewer, project: &ProjectId, filter: &Filter) -> Result<Response> {
    let (state, cursor, title) =
        (filter.state.unwrap_or(Waiting), filter.cursor.as_deref(), t!(viewer, "nav-review"));
    let (list, next) = match state {
        Waiting => waiting(viewer, project, cursor).await?,
        _ => decided::list(viewer, project, state, cursor).await?,
    };
    let link = |state: RepairState, cursor: &str| {
        let state = if state == Waiting { String::new() } else { state.to_string() };
        ui::address(&address(project), [("state", state.as_str()), ("cursor", cursor)])
    };
    let content = html! {
        div.stack {
            (ui::heading(&[], &title, html! {}))
            nav.tabs aria-label=(t!(viewer, "review-states")) {
                @for each in [Waiting, Accepted, Rejected, Outdated] {
                    a href=(link(each, "")) aria-current=[(each == state).then_some("page")] {
                        (t!(viewer, format!("repair-state-{each}")))
                    }
                }
            }
        }
        (viewer.blank_form(&address(project)).alert())
        (list)
        (ui::pager(viewer.language(), cursor, next.as_deref(), |cursor| link(state, cursor)))
    };
    viewer.page(Some(project), Section::Review, &title, content).await
}

/// Also gives the next page's cursor. That is a count, since the item that it would name may be decided meanwhile.
async fn waiting(
    viewer: &Viewer,
    project: &ProjectId,
    cursor: Option<&str>,
) -> Result<(Markup, Option<String>)> {
    const PAGE_ITEMS: usize = 20;
    let all = viewer.services.cases.review_items(&viewer.caller, project).await?;
    let Some(last) = all.len().checked_sub(1) else {
        let nothing =
            ui::empty(Icon::REVIEW, &t!(viewer, "review-none"), &t!(viewer, "review-none-advice"), html! {});
        return Ok((html! { div.card { (nothing) } }, None));
    };
    let first = crate::page::offset_in(cursor)?.min(last - last % PAGE_ITEMS);
    let (choices, mut cards) = (RunChoices::load(viewer, project).await?, Vec::new());
    for item in all.iter().skip(first).take(PAGE_ITEMS) {
        cards.push(match item {
            ReviewItem::Proposals(alike) => proposals::card(viewer, alike, &choices).await?,
            ReviewItem::Repairs(alike) => repairs::card(viewer, alike).await?,
        });
    }
    let next = Some(first + PAGE_ITEMS).filter(|&next| next <= last);
    Ok((html! { @for card in &cards { (card) } }, next.map(|next| next.to_string())))
}

/// A line for each item, which leads to where it is decided.
pub(super) fn at_a_glance(viewer: &Viewer, items: &[ReviewItem]) -> Markup {
    html! {
        ul.glance {
            @for each in items {
                li {
                    @match each {
                        ReviewItem::Proposals(alike) => {
                            a.name href={ "/proposals/" (alike[0].id) } { (proposals::title(viewer, alike)) }
                            (proposals::marks(viewer, &alike[0]))
                        },
                        ReviewItem::Repairs(alike) => {
                            a.name href={ (address(&alike[0].project_id)) "#" (alike[0].id) } { (repairs::title(viewer, alike)) }
                            (repairs::mark(viewer))
                        },
                    }
                }
            }
        }
    }
}
