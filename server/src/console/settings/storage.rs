//! The space that the organisation's screenshots take, and how long they are kept.

use axum::Router;
use axum::response::Response;
use axum::routing::get;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::{Tab, page};
use crate::Result;
use crate::console::merging::{merged, opened_on};
use crate::console::{Form, Viewer, ui};
use crate::operating::Storage;
use crate::services::Services;
use crate::text::t;

pub(super) const HERE: &str = "/settings/storage";
const DAYS: &str = "passed_picture_days";

#[derive(Serialize, Deserialize)]
struct Retention {
    passed_picture_days: Option<u32>,
}

pub(super) fn routes() -> Router<Services> {
    Router::new().route(HERE, get(show).post(save))
}

async fn show(viewer: Viewer) -> Result<Response> {
    let storage = viewer.services.operating.storage(&viewer.caller).await?;
    let content = html! { (usage(&viewer, &storage)) (retention(&viewer, &storage)) };
    page(&viewer, None, Tab::Storage, content).await
}

fn usage(viewer: &Viewer, Storage { usage, free_bytes, .. }: &Storage) -> Markup {
    let rows = html! {
        ul.rows {
            li {
                div {
                    (t!(viewer, "storage-screenshots"))
                    p.hint { (t!(viewer, "storage-files", screenshots = usage.pictures, files = usage.files)) }
                    @if usage.unmeasured_files > 0 { p.hint { (t!(viewer, "storage-measuring", files = usage.unmeasured_files)) } }
                }
                strong { (size(usage.bytes)) }
            }
            @if let Some(free) = free_bytes { li { div { (t!(viewer, "storage-free")) } span { (size(*free)) } } }
        }
    };
    ui::card(&t!(viewer, "storage-used"), &t!(viewer, "storage-used-hint"), html! {}, rows)
}

fn retention(viewer: &Viewer, storage: &Storage) -> Markup {
    let days = storage.passed_picture_days.map(|days| days.to_string());
    let form = viewer.form(HERE, opened_on(storage, vec![(DAYS, days.unwrap_or_default())]));
    let controls = html! {
        (form.control(DAYS, t!(form, "storage-days")).kind("number").hint(t!(form, "storage-days-hint")))
        div.actions { button { (t!(form, "save")) } }
    };
    let hint = match storage.server_picture_days {
        Some(days) => t!(form, "storage-retention-limited", days = days),
        None => t!(form, "storage-retention-hint"),
    };
    ui::form_card(&t!(form, "storage-retention"), &hint, &form, controls)
}

async fn save(viewer: Viewer, mut form: Form) -> Result<Response> {
    let stored = viewer.services.operating.storage(&viewer.caller).await?;
    let saving = async {
        let edited =
            Retention { passed_picture_days: form.filled(DAYS).map(|_| form.number(DAYS)).transpose()? };
        let days = merged(&viewer, &mut form, &stored, edited).await?.passed_picture_days;
        viewer.services.operating.keep_passed_screenshots(&viewer.caller, days).await
    };
    match saving.await {
        Ok(()) => Ok(viewer.done(HERE, "saved")),
        Err(error) => show(viewer.refused(form, error)).await,
    }
}

fn size(bytes: u64) -> String {
    let units = [(40, "TB"), (30, "GB"), (20, "MB")];
    match units.into_iter().find(|(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{} KB", bytes.div_ceil(1024)),
    }
}
