//! Login preparation, as part of a plan's form or an environment's.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::{Form, Viewer, picker};
use crate::ids::ProjectId;
use crate::projects::login::Login;
use crate::text::{Reads, t, text};
use crate::{Error, Result, actions};

/// The checks that the form can write. Another one, made over REST, is carried through the form as it is.
const CHECKS: [&str; 3] = ["text_contains", "text_lacks", "url"];
const KEPT: &str = "kept";

pub(super) fn values(login: Option<&Login>) -> Vec<(&'static str, String)> {
    let Some(Login { case_id, path, check }) = login else { return vec![("login.path", "/".into())] };
    let value = check["value"].as_str().unwrap_or_default();
    let is_plain_text = *check == json!({"action": "assert_text", "value": value});
    let kind =
        CHECKS.into_iter().find(|kind| *check == written(kind, value)).or(is_plain_text.then_some(CHECKS[0]));
    vec![
        ("prepares", "on".into()),
        ("login.case_id", case_id.to_string()),
        ("login.path", path.clone()),
        ("check", kind.unwrap_or(KEPT).into()),
        kind.map_or_else(|| (KEPT, check.to_string()), |_| ("login.check", value.into())),
    ]
}

fn written(kind: &str, value: &str) -> Value {
    json!({"action": "assert", "check": kind, "value": value})
}

pub(super) async fn controls(
    viewer: &Viewer,
    project: &ProjectId,
    form: &Form,
    hint: &str,
) -> Result<Markup> {
    let kept =
        serde_json::from_str(form.text(KEPT)).ok().and_then(|check| actions::stored_step(KEPT, &check).ok());
    let kept = kept.map(|step| (KEPT.to_owned(), step.action.sentence(form.language())));
    let checks = CHECKS.map(|kind| (kind.to_owned(), t!(form, format!("login-check-{kind}"))));
    Ok(html! {
        div.stack.login {
            (form.control("prepares", t!(form, "login")).hint(hint).checkbox())
            div.form.chosen {
                (picker::field(viewer, project, form, "login.case_id", &t!(form, "login-case"), picker::Picks::One).await?)
                input type="hidden" name=(KEPT) value=(form.text(KEPT));
                div.fields {
                    (form.control("login.path", t!(form, "login-path")))
                    (form.control("check", t!(form, "login-signed-in-if")).select(checks.into_iter().chain(kept)))
                    (form.control("login.check", t!(form, "login-value")))
                }
            }
        }
    })
}

pub(super) fn read(form: &Form) -> Result<Option<Login>> {
    if !form.is_ticked("prepares") {
        return Ok(None);
    }
    let filled = |name| form.filled(name).ok_or_else(|| Error::invalid(name, text!("is-required")));
    let (case_id, path) = (filled("login.case_id")?.into(), filled("login.path")?.into());
    let check = match form.text("check") {
        KEPT => serde_json::from_str(form.text(KEPT)).unwrap_or_default(),
        kind => written(kind, filled("login.check")?),
    };
    Ok(Some(Login { case_id, path, check }))
}
