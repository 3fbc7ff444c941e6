//! An API token's default runner: showing it and choosing it.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::RunnerId;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::{HERE, show};
use crate::accounts::store::tokens::Token;
use crate::console::merging::{merged, opened_on};
use crate::console::{Form, Viewer, ui};
use crate::ids::TokenId;
use crate::queue::store::runners::Runner;
use crate::text::{t, text};
use crate::{Error, Result};

const FIELD: &str = "default_runner_id";

#[derive(Serialize, Deserialize)]
struct Choice {
    default_runner_id: Option<RunnerId>,
}

/// Runners on one computer may share a name, and then their ids tell them apart.
fn label(viewer: &Viewer, runners: &[Runner], id: &RunnerId) -> String {
    let Some(runner) = runners.iter().find(|runner| runner.id == *id) else {
        return t!(viewer, "token-runner-gone");
    };
    let is_shared = runners.iter().any(|other| other.name == runner.name && other.id != *id);
    let name = if is_shared { format!("{} · {id}", runner.name) } else { runner.name.clone() };
    if runner.online { name } else { t!(viewer, "token-runner-offline", name = name) }
}

pub(super) fn line(viewer: &Viewer, token: &Token, runners: &[Runner]) -> Markup {
    html! {
        @if let Some(id) = &token.default_runner_id {
            p.hint { (t!(viewer, "token-runner-is", runner = label(viewer, runners, id))) }
        }
    }
}

/// A `present` one that has gone is offered too, so that the control shows what is stored.
pub(super) fn control(
    viewer: &Viewer,
    form: &Form,
    runners: &[Runner],
    present: Option<&RunnerId>,
) -> Markup {
    let gone = present.filter(|id| runners.iter().all(|runner| runner.id != **id));
    let ids = runners.iter().map(|runner| &runner.id).chain(gone);
    let options = ids.map(|id| (id.to_string(), label(viewer, runners, id)));
    let any = (String::new(), t!(form, "token-runner-any"));
    let control = form.control(FIELD, t!(form, "token-runner")).hint(t!(form, "token-runner-hint"));
    control.select([any].into_iter().chain(options))
}

pub(super) fn chosen(form: &Form) -> Option<RunnerId> {
    form.filled(FIELD).map(Into::into)
}

/// Its id is the token's.
pub(super) fn dialog(viewer: &Viewer, token: &Token, runners: &[Runner]) -> Markup {
    let Token { id, name, default_runner_id: present, .. } = token;
    let values = present.iter().map(|runner| (FIELD, runner.to_string())).collect();
    let values = opened_on(&Choice { default_runner_id: present.clone() }, values);
    let form = viewer.form(&format!("/tokens/{id}/default-runner"), values);
    let controls = control(viewer, &form, runners, present.as_ref());
    ui::dialog(id.as_str(), &t!(viewer, "token-runner-of", name = name), &form, controls, &t!(form, "save"))
}

pub(super) async fn save(viewer: Viewer, Path(id): Path<TokenId>, mut form: Form) -> Result<Response> {
    let stored = viewer.services.accounts.token(&viewer.caller, &id).await?;
    let edited = Choice { default_runner_id: chosen(&form) };
    let runner = match merged(&viewer, &mut form, &stored, edited).await {
        Ok(choice) => choice.default_runner_id,
        Err(clash) => return show(viewer.refused(form, clash)).await,
    };
    match viewer.services.accounts.set_default_runner(&viewer.caller, &id, runner.as_ref()).await {
        Ok(()) => Ok(viewer.done(HERE, "saved")),
        Err(Error::NotFound(_)) => {
            show(viewer.refused(form, Error::invalid(FIELD, text!("token-runner-must-exist")))).await
        }
        Err(error) => Err(error),
    }
}
