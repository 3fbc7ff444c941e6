//! The page that a new server's set-up link opens.

use axum::response::Response;
use maud::html;

use super::enter;
use super::join::Link;
use crate::Result;
use crate::accounts::Founding;
use crate::console::form::Params;
use crate::console::{Form, Visitor};
use crate::text::t;

pub(super) async fn show(visitor: Visitor, Params(Link { code }): Params<Link>) -> Result<Response> {
    visitor.services.accounts.check_set_up_code(&code).await?;
    let form = visitor.form("/setup", [("code", code)]);
    let controls = html! {
        p.muted { (t!(form, "setup-intro")) }
        input type="hidden" name="code" value=(form.text("code"));
        (form.control("email", t!(form, "email")).kind("email").autocomplete("username").required().focused())
        (form.control("password", t!(form, "password")).kind("password").autocomplete("new-password").required()
            .hint(t!(form, "password-hint")))
        (form.control("organisation", t!(form, "organisation")).required().hint(t!(form, "setup-organisation-hint")))
        (form.control("project", t!(form, "setup-project")).required().hint(t!(form, "project-hint")))
        button.primary { (t!(form, "setup-submit")) }
    };
    Ok(visitor.card_page(&t!(form, "setup-title"), form.around(controls)))
}

pub(super) async fn submit(visitor: Visitor, form: Form) -> Result<Response> {
    let code = form.text("code").to_owned();
    let founding = Founding {
        email: form.text("email"),
        password: &form.text("password").into(),
        organisation: form.text("organisation"),
        project: form.text("project"),
    };
    match visitor.services.accounts.set_up(&code, founding).await {
        Ok(signed_in) => enter(&visitor, signed_in, "/").await,
        Err(error) => show(visitor.refused(form, error), Params(Link { code })).await,
    }
}
