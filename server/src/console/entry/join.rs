//! The page that an invitation link opens.

use axum::response::Response;
use cuecast_protocol::PlainSecret;
use maud::html;
use serde::Deserialize;

use super::enter;
use crate::Result;
use crate::console::form::Params;
use crate::console::{Form, Visitor};
use crate::text::t;

#[derive(Deserialize)]
pub(super) struct Link {
    #[serde(default)]
    pub code: String,
}

pub(super) async fn show(visitor: Visitor, Params(Link { code }): Params<Link>) -> Result<Response> {
    let invitation = visitor.services.accounts.invitation(&PlainSecret::new(&code)).await?;
    let organisation = visitor.services.accounts.organisation_name(&invitation.org_id).await?;
    let form = visitor.form("/join", [("code", code)]);
    let controls = html! {
        p.muted { (t!(form, "join-intro", email = &invitation.email, role = t!(form, format!("role-{}", invitation.role)))) }
        input type="hidden" name="code" value=(form.text("code"));
        // Tells a password manager whose password this is.
        input hidden autocomplete="username" value=(invitation.email);
        (form.control("password", t!(form, "password")).kind("password").autocomplete("new-password").required().focused()
            .hint(t!(form, "join-password-hint")))
        button.primary { (t!(form, "join-submit")) }
    };
    Ok(visitor.card_page(&t!(form, "join-title", organisation = organisation), form.around(controls)))
}

pub(super) async fn submit(visitor: Visitor, form: Form) -> Result<Response> {
    let code = form.text("code").to_owned();
    match visitor
        .services
        .accounts
        .accept_invitation(&PlainSecret::new(&code), &form.text("password").into())
        .await
    {
        Ok(signed_in) => enter(&visitor, signed_in, "/").await,
        Err(error) => show(visitor.refused(form, error), Params(Link { code })).await,
    }
}
