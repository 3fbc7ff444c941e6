//! Signing in and out, and moving between organisations.

use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;

use super::enter;
use crate::Result;
use crate::accounts::store::people::Person;
use crate::console::cookies::Kept;
use crate::console::form::Params;
use crate::console::{Form, Visitor, ui};
use crate::text::t;

#[derive(Deserialize)]
pub(super) struct Onward {
    #[serde(default)]
    next: String,
}

pub(super) async fn home(visitor: Visitor) -> Result<Response> {
    let Ok(person) = visitor.person().await else { return Ok(Redirect::to("/sign-in").into_response()) };
    if person.role.is_none() {
        return outside(&visitor, person).await;
    }
    let project = visitor.signed_in().await?.current_project().await?;
    Ok(Redirect::to(&format!("/projects/{}", project.id)).into_response())
}

/// For someone who has left, or was removed from, the organisation that they were working in.
async fn outside(visitor: &Visitor, person: Person) -> Result<Response> {
    let organisations = visitor.services.accounts.session(person).await?.organisations;
    let content = html! {
        p { (t!(visitor, "outside-advice")) }
        form.form method="post" action="/organisation" {
            @for each in organisations { button name="id" value=(each.id) { (each.name) } }
        }
        (ui::post_button("/sign-out", "", t!(visitor, "sign-out"), None))
    };
    Ok(visitor.card_page(&t!(visitor, "outside-title"), content))
}

pub(super) async fn show(visitor: Visitor, Params(Onward { next }): Params<Onward>) -> Result<Response> {
    if visitor.person().await.is_ok() {
        return Ok(Redirect::to(&visitor.own_path(&next)).into_response());
    }
    if visitor.services.accounts.awaits_set_up().await? {
        let advice = html! { p { (t!(visitor, "setup-needed-advice")) } };
        return Ok(visitor.card_page(&t!(visitor, "setup-needed"), advice));
    }
    Ok(page(&visitor, next))
}

fn page(visitor: &Visitor, next: String) -> Response {
    let form = visitor.form("/sign-in", [("next", next)]);
    let email = form.control("email", t!(form, "email")).kind("email").autocomplete("username").required();
    let password = form
        .control("password", t!(form, "password"))
        .kind("password")
        .autocomplete("current-password")
        .required();
    let (email, password) =
        if form.error().is_some() { (email, password.focused()) } else { (email.focused(), password) };
    let controls = html! {
        input type="hidden" name="next" value=(form.text("next"));
        (email) (password)
        button.primary { (t!(form, "sign-in")) }
        p.hint { (t!(form, "forgotten-password")) }
    };
    visitor.card_page(&t!(form, "sign-in"), form.around(controls))
}

pub(super) async fn sign_in(visitor: Visitor, form: Form) -> Result<Response> {
    match visitor.services.accounts.sign_in(form.text("email"), &form.text("password").into()).await {
        Ok(signed_in) => enter(&visitor, signed_in, form.text("next")).await,
        Err(error) => Ok(page(&visitor.refused(form, error), String::new())),
    }
}

pub(super) async fn sign_out(visitor: Visitor) -> Result<Response> {
    if let Ok(person) = visitor.person().await {
        visitor.services.accounts.sign_out(&person).await?;
    }
    Ok(visitor.keep(Kept::Session, "", Redirect::to("/sign-in")))
}

pub(super) async fn switch_organisation(visitor: Visitor, form: Form) -> Result<Redirect> {
    visitor.services.accounts.switch_organisation(visitor.person().await?, form.text("id").into()).await?;
    Ok(Redirect::to("/"))
}
