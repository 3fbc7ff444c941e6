//! Coming in: setting a new server up, accepting an invitation, signing in and out, and a visitor's preferences.

mod join;
mod session;
mod setup;

use axum::Router;
use axum::response::{Redirect, Response};
use axum::routing::{get, post};
use cuecast_protocol::Language;

use super::cookies::Kept;
use super::shell::THEMES;
use super::{Form, Visitor};
use crate::accounts::sessions::SignedIn;
use crate::services::Services;
use crate::text::text;
use crate::{Error, Result};

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/", get(session::home))
        .route("/setup", get(setup::show).post(setup::submit))
        .route("/join", get(join::show).post(join::submit))
        .route("/sign-in", get(session::show).post(session::sign_in))
        .route("/sign-out", post(session::sign_out))
        .route("/organisation", post(session::switch_organisation))
        .route("/preferences", post(set_preference))
}

/// Gives the browser a new session, and ends the one that it had.
async fn enter(visitor: &Visitor, signed_in: SignedIn, path: &str) -> Result<Response> {
    if let Ok(earlier) = visitor.person().await {
        visitor.services.accounts.sign_out(&earlier).await?;
    }
    Ok(visitor.keep(Kept::Session, signed_in.secret.expose(), Redirect::to(&visitor.own_path(path))))
}

async fn set_preference(visitor: Visitor, form: Form) -> Result<Response> {
    let language = Language::for_tag(form.text("language")).map(|language| (Kept::Language, language.tag()));
    let theme =
        THEMES.into_iter().find(|theme| *theme == form.text("theme")).map(|theme| (Kept::Theme, theme));
    let (kept, value) =
        language.or(theme).ok_or_else(|| Error::invalid("language", text!("must-be-offered")))?;
    Ok(visitor.keep(kept, value, Redirect::to(&visitor.own_path(form.text("back")))))
}
