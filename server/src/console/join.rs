//! The page that an invitation link opens.

use axum::Form;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use cuecast_protocol::PlainSecret;
use maud::{Markup, html};
use secrecy::SecretString;
use serde::Deserialize;

use super::{notice, page};
use crate::{Error, Server};

#[derive(Deserialize)]
pub(super) struct Link {
    code: PlainSecret,
}

#[derive(Deserialize)]
pub(super) struct Answer {
    password: SecretString,
}

pub(super) async fn form(State(server): State<Server>, Query(link): Query<Link>) -> (StatusCode, Markup) {
    ask(&server, &link, None).await
}

pub(super) async fn accept(
    State(server): State<Server>,
    Query(link): Query<Link>,
    Form(answer): Form<Answer>,
) -> (StatusCode, Markup) {
    match server.accept_invitation(&link.code, &answer.password).await {
        Ok(joined) => (
            StatusCode::OK,
            notice("You have joined", &format!("You can now sign in as {}.", joined.session.email)),
        ),
        Err(problem) => ask(&server, &link, Some(problem)).await,
    }
}

async fn ask(server: &Server, link: &Link, problem: Option<Error>) -> (StatusCode, Markup) {
    let invitation = match server.invitation(&link.code).await {
        Ok(invitation) => invitation,
        Err(error) => {
            return (error.http_status().0, notice("This link does not work", &error.public_message()));
        }
    };
    let content = html! {
        section.notice {
            h1 { "Join as " (invitation.email) }
            p { "Choose a password, or give the one that this address has here already." }
            @if let Some(problem) = &problem { p.bad role="alert" { (problem.public_message()) } }
            form method="post" {
                label { "Password " input type="password" name="password" required minlength="8"; }
                " " button { "Join" }
            }
        }
    };
    (if problem.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK }, page("Join", content))
}
