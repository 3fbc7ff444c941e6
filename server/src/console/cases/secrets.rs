//! A case's secrets.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::CaseId;
use maud::{Markup, html};

use super::LOCK;
use super::frame::{Frame, Tab};
use crate::Result;
use crate::cases::secrets::{Owner, SecretLabel};
use crate::console::{Viewer, secrets, ui};
use crate::projects::secrets::column_of;
use crate::text::t;

pub(in crate::console) async fn show(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    let (frame, owner) = (Frame::load(&viewer, &id).await?, Owner::Case(id));
    let all = viewer.services.cases.list_secrets(&viewer.caller, &owner).await?;
    let add = html! { @if frame.is_editable() { (secrets::adding(&viewer, &owner)) } };
    let awaited = secrets::awaited(&viewer, &owner).await?;
    let content = html! {
        section.card {
            (awaited)
            @if all.is_empty() { (ui::empty(LOCK, &t!(viewer, "case-secrets-none"), &t!(viewer, "case-secrets-advice"), add)) }
            @else {
                header { p { (t!(viewer, "secrets-about")) } div.actions { (add) } }
                table {
                    thead { tr { th { (t!(viewer, "name")) } th { (t!(viewer, "case-steps")) } td {} } }
                    tbody { @for secret in &all { (row(&frame, &owner, secret)) } }
                }
            }
        }
    };
    frame.page(Tab::Secrets, content).await
}

fn row(frame: &Frame<'_>, owner: &Owner, secret: &SecretLabel) -> Markup {
    let (viewer, steps) = (frame.viewer, (1..).zip(&frame.case.script.0.steps));
    let name = column_of(&secret.name).unwrap_or(&secret.name);
    let users: Vec<usize> =
        steps.filter(|(_, step)| step.uses_secret(name)).map(|(number, _)| number).collect();
    let is_in_use = !users.is_empty() || (name != secret.name && frame.case.row_table.0.is_secret(name));
    let deletion = (!is_in_use).then(|| t!(viewer, "case-secret-delete-question", name = name));
    html! {
        tr {
            td { (secrets::label(secret)) @if name != secret.name { a href={ (frame.path) "/rows" } { (t!(viewer, "rows-secret-column")) } } }
            td {
                @for number in &users { a.secret-user href={ (frame.path) "?step=" (number) "#step-" (number) } { (number) } }
                @if users.is_empty() { span.muted { (t!(viewer, "case-secret-unused")) } }
            }
            td.fit { @if frame.is_editable() { (secrets::actions(viewer, owner, secret, deletion)) } }
        }
    }
}
