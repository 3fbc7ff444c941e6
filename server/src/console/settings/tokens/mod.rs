//! API and runner tokens: their list, rotating and revoking.

mod default_runner;
mod new;

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use maud::{Markup, html};

use super::{Tab, page, project_names, shown_once};
use crate::Result;
use crate::accounts::Scope;
use crate::accounts::store::tokens::{Maker, Token};
use crate::accounts::tokens::{IssuedToken, TokenKind};
use crate::console::ui::{self, Icon};
use crate::console::{Viewer, agent};
use crate::ids::TokenId;
use crate::projects::Project;
use crate::queue::store::runners::Runner;
use crate::services::Services;
use crate::text::{Reads, t};

const HERE: &str = "/settings/tokens";

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route(HERE, get(show))
        .route("/settings/tokens/new", get(new::show).post(new::create))
        .route("/tokens/{token}/default-runner", post(default_runner::save))
        .route("/tokens/{token}/rotate", post(rotate))
        .route("/tokens/{token}/revoke", post(revoke))
}

async fn show(viewer: Viewer) -> Result<Response> {
    if !viewer.is_admin() {
        let advice = ui::empty(
            Icon::KEY,
            &t!(viewer, "tokens-ask-admin"),
            &t!(viewer, "tokens-ask-admin-advice"),
            html! {
                a.button href="/settings/members" { (t!(viewer, "members")) }
                (agent::link(&viewer))
            },
        );
        return page(&viewer, None, Tab::Tokens, html! { div.card { (advice) } }).await;
    }
    page(&viewer, None, Tab::Tokens, list(&viewer).await?).await
}

async fn show_issued(viewer: &Viewer, IssuedToken { secret, token }: IssuedToken) -> Result<Response> {
    let server = viewer.server_url();
    let (how, example) = match token.kind {
        TokenKind::Api => ("token-use-api", format!("{server}/mcp")),
        TokenKind::Runner => {
            ("token-use-runner", format!("CUECAST_URL={server} CUECAST_RUNNER_TOKEN=… cuecast runner"))
        }
    };
    let advice = html! { p { strong { (t!(viewer, "token-warning")) } } p { (t!(viewer, how)) " " code { (example) } } };
    let news =
        shown_once(viewer, HERE, &t!(viewer, "token-issued", name = token.name), secret.expose(), advice);
    page(viewer, None, Tab::Tokens, html! { (news) (list(viewer).await?) }).await
}

async fn list(viewer: &Viewer) -> Result<Markup> {
    let mut tokens = viewer.services.accounts.list_tokens(&viewer.caller).await?;
    tokens.sort_by_key(|token| (ending(viewer, token).is_some(), std::cmp::Reverse(token.created_at)));
    let projects = viewer.services.projects.projects(&viewer.caller, Scope::TestRead).await?;
    let makers = viewer.services.accounts.token_makers(&viewer.caller).await?;
    let actions = html! {
        (agent::link(viewer))
        a.button href="/settings/tokens/new?kind=runner" { (t!(viewer, "token-new-runner")) }
        a.button.primary href="/settings/tokens/new" { (Icon::PLUS) (t!(viewer, "token-new-api")) }
    };
    let runners = viewer.services.queue.list_runners(&viewer.caller).await?;
    let hint = t!(viewer, "tokens-hint");
    if tokens.is_empty() {
        return Ok(
            html! { div.card { (ui::empty(Icon::KEY, &t!(viewer, "tokens-empty"), &hint, actions)) } },
        );
    }
    let table = html! {
        table {
            thead { tr {
                th { (t!(viewer, "name")) } th.wide { (t!(viewer, "token-range")) } th.wide { (t!(viewer, "token-last-used")) }
                th { (t!(viewer, "token-expiry")) } th { span.unseen { (t!(viewer, "actions")) } }
            } }
            tbody { @for token in &tokens { (row(viewer, token, &projects, &runners, &makers)) } }
        }
    };
    Ok(ui::card(&t!(viewer, "tokens"), &hint, actions, table))
}

/// The key of the word for why it no longer works.
fn ending(viewer: &Viewer, token: &Token) -> Option<&'static str> {
    let has_expired = token.expires_at.is_some_and(|expiry| expiry <= viewer.services.now());
    token.revoked_at.map(|_| "revoked").or(has_expired.then_some("token-expired"))
}

fn made_by(viewer: &Viewer, token: &Token, makers: &[Maker]) -> Markup {
    html! {
        @if let Some(maker) = makers.iter().find(|maker| maker.id == token.created_by) {
            p.hint {
                (t!(viewer, "token-made-by", email = &maker.email))
                @if maker.role.is_none() { " " span.mark.warn { (t!(viewer, "token-maker-left")) } }
            }
        }
    }
}

fn row(viewer: &Viewer, token: &Token, projects: &[Project], runners: &[Runner], makers: &[Maker]) -> Markup {
    let Token { id, name, .. } = token;
    let action = |verb: &str, class, label: &'static str, question: &'static str| {
        ui::post_button(
            &format!("/tokens/{id}/{verb}"),
            class,
            t!(viewer, label),
            Some(t!(viewer, question, name = name)),
        )
    };
    let has_runner = token.kind == TokenKind::Api && ending(viewer, token).is_none();
    let items = html! {
        @if has_runner { button type="button" data-opens=(id) { (t!(viewer, "token-runner")) } }
        (action("rotate", "", "token-rotate", "token-rotate-question"))
        (action("revoke", "danger", "revoke", "token-revoke-question"))
    };
    let scopes: Vec<_> = token.scopes.0.iter().map(Scope::to_string).collect();
    let range = token.project_ids.as_ref().map(|range| project_names(projects, &range.0));
    html! {
        tr {
            td {
                (name) p.hint { @if token.kind == TokenKind::Runner { (t!(viewer, "token-for-runners")) } @else { (scopes.join(" · ")) } }
                (made_by(viewer, token, makers))
                @if has_runner { (default_runner::line(viewer, token, runners)) (default_runner::dialog(viewer, token, runners)) }
            }
            td.wide { (range.unwrap_or_else(|| t!(viewer, "token-range-all"))) }
            td.wide.nowrap { @match token.last_seen_at {
                Some(time) => (ui::ago(viewer.language(), time, viewer.services.now())),
                None => span.muted { (t!(viewer, "token-unused")) },
            } }
            td.nowrap { @match (ending(viewer, token), token.expires_at) {
                (Some(key), _) => span.mark.quiet { (t!(viewer, key)) },
                (None, Some(expiry)) => (ui::moment(expiry)),
                (None, None) => (t!(viewer, "token-never")),
            } }
            td.fit { @if ending(viewer, token).is_none() { (ui::menu(&t!(viewer, "actions-for", name = name), items)) } }
        }
    }
}

async fn rotate(viewer: Viewer, Path(id): Path<TokenId>) -> Result<Response> {
    show_issued(&viewer, viewer.services.accounts.rotate_token(&viewer.caller, &id).await?).await
}

async fn revoke(viewer: Viewer, Path(id): Path<TokenId>) -> Result<Response> {
    viewer.services.accounts.revoke_token(&viewer.caller, &id).await?;
    Ok(viewer.done(HERE, "revoked"))
}
