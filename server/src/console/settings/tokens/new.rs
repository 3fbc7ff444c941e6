//! The form that makes a token.

use std::time::Duration;

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;

use super::{HERE, default_runner, show_issued};
use crate::accounts::tokens::{NewToken, TokenKind};
use crate::accounts::{Role, Scope};
use crate::console::form::Params;
use crate::console::settings::members;
use crate::console::{Form, Section, Viewer, ui};
use crate::text::{t, text};
use crate::{Error, Result};

const SCOPES: [Scope; 5] =
    [Scope::TestRead, Scope::RunCreate, Scope::RunRead, Scope::ReportRead, Scope::TestWrite];
const LIFETIMES_IN_DAYS: [u32; 4] = [7, 30, 90, 365];
const USUAL_DAYS: u32 = 90;

#[derive(Deserialize)]
pub(super) struct Wanted {
    kind: Option<TokenKind>,
}

pub(super) async fn show(viewer: Viewer, Params(Wanted { kind }): Params<Wanted>) -> Result<Response> {
    viewer.caller.authorise(Role::Admin, None)?;
    let kind = kind.unwrap_or(TokenKind::Api);
    let values = [("range", "all".into()), ("days", USUAL_DAYS.to_string())];
    let form = viewer.form(
        "/settings/tokens/new",
        Scope::DEFAULT.map(|scope| ("scopes", scope.to_string())).into_iter().chain(values),
    );
    let lifetimes = LIFETIMES_IN_DAYS.map(|days| (days.to_string(), t!(form, "token-days", days = days)));
    let runners = viewer.services.queue.list_runners(&viewer.caller).await?;
    let controls = html! {
        input type="hidden" name="kind" value=(kind);
        (form.control("name", t!(form, "name")).required().focused().hint(t!(form, "token-name-hint")))
        @if kind == TokenKind::Api { (scopes(&form)) }
        (range(&viewer, &form).await?)
        (form.control("days", t!(form, "token-expiry")).select(lifetimes.into_iter().chain([(String::new(), t!(form, "token-never"))])))
        @if kind == TokenKind::Api && !runners.is_empty() { (default_runner::control(&viewer, &form, &runners, None)) }
        div.actions { button.primary { (t!(form, "token-create")) } a.button href=(HERE) { (t!(form, "cancel")) } }
    };
    let title = t!(form, format!("token-new-{kind}"));
    let trail =
        [(members::HERE.into(), viewer.organisation_name().await?), (HERE.into(), t!(form, "tokens"))];
    let heading = ui::heading(&trail, &title, html! {});
    viewer
        .page(None, Section::Settings, &title, html! { (heading) div.narrow { (form.around(controls)) } })
        .await
}

fn scopes(form: &Form) -> Markup {
    let option = |scope: Scope| {
        let meaning = t!(form, format!("scope-{}", scope.to_string().replace(':', "-")));
        (scope.to_string(), html! { code { (scope) } (ui::note(Some(&meaning))) })
    };
    form.control("scopes", t!(form, "token-scopes"))
        .kind("checkbox")
        .hint(t!(form, "token-scopes-hint"))
        .choices(SCOPES.map(option))
}

async fn range(viewer: &Viewer, form: &Form) -> Result<Markup> {
    let projects = viewer.services.projects.projects(&viewer.caller, Scope::TestRead).await?;
    let projects = projects.into_iter().map(|each| (each.id.to_string(), html! { (each.name) }));
    let ranges = ["all", "chosen"]
        .map(|range| (range.to_owned(), html! { (t!(form, format!("token-range-{range}"))) }));
    Ok(html! {
        div.stack.token-range {
            (form.control("range", t!(form, "token-range")).choices(ranges))
            div.chosen { (form.control("project_ids", t!(form, "token-projects")).kind("checkbox").choices(projects)) }
        }
    })
}

pub(super) async fn create(viewer: Viewer, form: Form) -> Result<Response> {
    let kind = form.choice("kind")?;
    match async { viewer.services.accounts.create_token(&viewer.caller, read(&viewer, &form, kind)?).await }
        .await
    {
        Ok(issued) => show_issued(&viewer, issued).await,
        Err(error) => show(viewer.refused(form, error), Params(Wanted { kind: Some(kind) })).await,
    }
}

fn read(viewer: &Viewer, form: &Form, kind: TokenKind) -> Result<NewToken> {
    let scopes =
        SCOPES.into_iter().filter(|scope| form.all("scopes").any(|ticked| ticked == scope.to_string()));
    let projects = form.all("project_ids").map(Into::into);
    let days: Option<u16> = form.filled("days").map(|_| form.number("days")).transpose()?;
    Ok(NewToken {
        name: form.text("name").into(),
        kind: Some(kind),
        scopes: (kind == TokenKind::Api).then(|| at_least_one("scopes", scopes)).transpose()?,
        project_ids: (form.text("range") != "all")
            .then(|| at_least_one("project_ids", projects))
            .transpose()?,
        expires_at: days.map(|days| viewer.services.now() + Duration::from_hours(24 * u64::from(days))),
        default_runner_id: default_runner::chosen(form),
    })
}

fn at_least_one<T>(field: &str, ticked: impl Iterator<Item = T>) -> Result<Vec<T>> {
    Some(ticked.collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
        .ok_or_else(|| Error::invalid(field, text!("must-tick-one")))
}
