//! The viewer's own account.

use axum::Router;
use axum::response::Response;
use axum::routing::get;
use maud::html;

use super::{Tab, page};
use crate::Result;
use crate::console::{Form, Viewer, ui};
use crate::services::Services;
use crate::text::t;

const HERE: &str = "/settings/account";

pub(super) fn routes() -> Router<Services> {
    Router::new().route(HERE, get(show).post(change_password))
}

async fn show(viewer: Viewer) -> Result<Response> {
    let form = viewer.blank_form(HERE);
    let password = |name, key: &'static str, purpose| {
        form.control(name, t!(form, key)).kind("password").autocomplete(purpose).required()
    };
    let controls = html! {
        input hidden autocomplete="username" value=(viewer.person.email);
        (password("current_password", "password-current", "current-password"))
        (password("new_password", "password-new", "new-password").hint(t!(form, "password-hint")))
        div.actions { button.primary { (t!(form, "password-change")) } }
    };
    let card = ui::form_card(&viewer.person.email, &t!(form, "password-change-hint"), &form, controls);
    page(&viewer, None, Tab::Account, card).await
}

async fn change_password(viewer: Viewer, form: Form) -> Result<Response> {
    let (current, new) = (form.text("current_password").into(), form.text("new_password").into());
    match viewer.services.accounts.change_password(&viewer.person, &current, &new).await {
        Ok(()) => Ok(viewer.done(HERE, "password-changed")),
        Err(error) => show(viewer.refused(form, error)).await,
    }
}
