//! Connecting an AI agent: three steps for the person, and the documents that their agent reads.

mod documents;

use axum::Router;
use axum::response::Response;
use axum::routing::get;
use maud::{Markup, html};

pub use self::documents::SKILL_PATH;
use super::ui::{self, Icon};
use super::{Section, Viewer};
use crate::Result;
use crate::services::Services;
use crate::text::{Reads, t};

const HERE: &str = "/agent";
const QUESTIONS: [&str; 5] = ["runner", "queue", "replay", "tools", "token"];

pub(super) fn routes() -> Router<Services> {
    Router::new().route(HERE, get(page)).merge(documents::routes())
}

pub(super) fn link(viewer: &Viewer) -> Markup {
    html! { a.button href=(HERE) { (t!(viewer, "agent-guide")) } }
}

async fn page(viewer: Viewer) -> Result<Response> {
    let title = t!(viewer, "agent-title");
    let project = viewer.current_project().await?.name;
    let content = html! {
        (ui::heading(&[("/settings/tokens".into(), t!(viewer, "tokens"))], &title, html! {}))
        div.stack.agent {
            p.muted { (t!(viewer, "agent-intro")) }
            ol.card.instructions {
                li { (token_step(&viewer)) }
                li { (install_step(&viewer)) }
                li { (prompt_step(&viewer, &project)) }
            }
            h2 { (t!(viewer, "agent-questions")) }
            div.card.questions {
                @for topic in QUESTIONS {
                    details {
                        summary { (t!(viewer, format!("agent-question-{topic}"))) }
                        @for paragraph in t!(viewer, format!("agent-answer-{topic}")).lines() { p { (ui::with_code(paragraph)) } }
                    }
                }
            }
        }
    };
    viewer.page(None, Section::Settings, &title, content).await
}

fn token_step(viewer: &Viewer) -> Markup {
    html! {
        h2 { (t!(viewer, "agent-token")) }
        @if viewer.is_admin() {
            p.muted { (t!(viewer, "agent-token-advice")) }
            a.button.primary href="/settings/tokens/new" { (Icon::PLUS) (t!(viewer, "token-new-api")) }
        } @else {
            p.muted { (t!(viewer, "agent-token-ask-admin")) }
            a.button href="/settings/members" { (t!(viewer, "members")) }
        }
    }
}

fn install_step(viewer: &Viewer) -> Markup {
    let server = viewer.server_url();
    let guide = format!("{server}{}", documents::GUIDE_PATH);
    html! {
        h2 { (t!(viewer, "agent-install")) }
        p.muted { (t!(viewer, "agent-install-advice")) " " a href=(documents::GUIDE_PATH) { (t!(viewer, "agent-read-guide")) } }
        div.words { (ui::copyable(viewer.language(), &t!(viewer, "agent-instruction", guide = guide))) }
        p.muted { (t!(viewer, "agent-install-command")) }
        (ui::copyable(viewer.language(), &format!("cuecast agent install --url {server}")))
    }
}

fn prompt_step(viewer: &Viewer, project: &str) -> Markup {
    html! {
        h2 { (t!(viewer, "agent-prompt")) }
        p.muted { (t!(viewer, "agent-prompt-advice")) }
        @for task in ["changes", "cases", "group"] {
            div.words { (ui::copyable(viewer.language(), &t!(viewer, format!("agent-prompt-{task}"), project = project))) }
        }
    }
}
