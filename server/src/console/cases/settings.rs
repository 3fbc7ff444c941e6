//! A case's name, and where it runs.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::CaseId;
use maud::html;

use super::clash::{self, basis};
use super::frame::{Frame, Tab};
use super::hidden;
use crate::Result;
use crate::cases::editing::{Edited, SettingsChange};
use crate::console::{Form, Viewer};
use crate::text::t;

pub(super) async fn show(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    let frame = Frame::load(&viewer, &id).await?;
    let SettingsChange { name, base_url, start_url, incognito, environment } = (&frame.case.content()).into();
    let values = [
        ("revision", frame.case.revision.to_string()),
        ("name", name),
        ("base_url", base_url),
        ("start_url", start_url),
        ("environment", environment),
        ("incognito", if incognito { "on" } else { "" }.into()),
    ];
    let form = viewer.form(&format!("{}/settings", frame.path), values);
    let environments = frame.environments.iter().map(|it| (it.id.to_string(), it.name.clone()));
    let environments = [(String::new(), t!(viewer, "case-no-environment"))].into_iter().chain(environments);
    let controls = html! {
        (hidden("revision", form.text("revision")))
        (form.control("name", t!(viewer, "name")).required())
        (form.control("base_url", t!(viewer, "case-base-url")).hint(t!(viewer, "case-base-url-hint")).required())
        (form.control("start_url", t!(viewer, "case-start-url")).hint(t!(viewer, "case-start-url-hint")).required())
        (form.control("environment", t!(viewer, "case-environment")).hint(t!(viewer, "case-environment-hint")).select(environments))
        (form.control("incognito", t!(viewer, "case-incognito")).hint(t!(viewer, "case-incognito-hint")).checkbox())
        @if frame.is_editable() { div.actions { button.primary { (t!(viewer, "save")) } } }
    };
    frame.page(Tab::Settings, html! { div.card.case-settings { div.body { (form.around(controls)) } } }).await
}

pub(super) async fn save(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let (services, caller, basis) = (&viewer.services, &viewer.caller, basis(&form)?);
    let [name, base_url, start_url, environment] =
        ["name", "base_url", "start_url", "environment"].map(|name| form.text(name).trim().to_owned());
    let change =
        SettingsChange { name, base_url, start_url, environment, incognito: form.is_ticked("incognito") };
    match services.cases.change_settings(caller, &id, basis, &change).await {
        Ok(Edited::Saved { merged, .. }) => {
            Ok(viewer.done(&format!("/cases/{id}/settings"), if merged { "case-merged" } else { "saved" }))
        }
        Ok(Edited::Clash(latest)) => {
            let base = services.cases.revision(caller, &id, basis.revision).await?;
            let mut ours = base.clone();
            (ours.name, ours.environment_id) = (change.name, form.filled("environment").map(Into::into));
            let script = &mut ours.script.0;
            (script.base_url, script.start_url, script.incognito) =
                (change.base_url, change.start_url, change.incognito);
            clash::page(viewer, Tab::Settings, form, &latest, [&base, &ours]).await
        }
        Ok(Edited::Doubtful { .. }) => unreachable!("no step is edited"),
        Err(error) => show(viewer.refused(form, error), Path(id)).await,
    }
}
