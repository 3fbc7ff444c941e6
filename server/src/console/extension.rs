//! Getting the extension, pairing it, and saying how it is doing.

use std::io::{Cursor, Write};

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use cuecast_protocol::MIN_PROTOCOL_VERSION;
use cuecast_protocol::runner::Home;
use maud::{Markup, html};
use serde_json::json;
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use super::ui::{self, Icon};
use super::{Form, Section, Viewer, record};
use crate::ids::TokenId;
use crate::services::Services;
use crate::text::{Reads, t};
use crate::{Error, ExtensionFiles, Result};

const DOWNLOAD: &str = "/extension/cuecast-extension.zip";

/// What `extension.js` chooses from, each with its tone.
const STATES: [(&str, &str); 8] = [
    ("checking", "quiet"),
    ("missing", "warn"),
    ("outdated", "warn"),
    ("revoked", "bad"),
    ("offline", "warn"),
    ("busy", "active"),
    ("resting", "warn"),
    ("connected", "good"),
];

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/extension", get(page))
        .route(DOWNLOAD, get(download))
        .route("/extension/pairing", post(offer_pairing))
}

/// How the extension in the viewer's own browser is doing, live. Only that browser can know.
pub(super) fn state(viewer: &Viewer) -> Markup {
    let needs_link = |state| ["missing", "outdated"].contains(&state) && viewer.uri.path() != "/extension";
    html! {
        div #extension-state role="status" data-version=(env!("CARGO_PKG_VERSION")) data-min-protocol=(MIN_PROTOCOL_VERSION) {
            @for (state, tone) in STATES {
                p.callout.(tone) data-state=(state) hidden[state != "checking"] {
                    strong { (t!(viewer, format!("extension-is-{state}"))) } " "
                    (t!(viewer, format!("extension-advice-{state}")))
                    @if needs_link(state) { " " a href="/extension" { (t!(viewer, "extension-get")) } }
                }
            }
        }
        (ui::script("extension.js"))
    }
}

async fn page(viewer: Viewer) -> Result<Response> {
    let (title, language) = (t!(viewer, "extension-title"), viewer.language());
    let project = viewer.current_project().await?.id;
    let content = html! {
        (ui::heading(&[], &title, html! {}))
        div.stack.guide {
            p.muted { (t!(viewer, "extension-intro")) }
            (state(&viewer))
            div.actions data-needs-extension hidden {
                (record::button(&viewer, "primary", &project, ""))
                button data-opens-panel { (t!(viewer, "extension-open-panel")) }
            }
            ol.card.instructions {
                li {
                    p { (t!(viewer, "extension-step-download")) }
                    a.button.primary href=(DOWNLOAD) { (Icon::DOWN) (t!(viewer, "extension-download")) }
                }
                li { p { (t!(viewer, "extension-step-open")) } (ui::copyable(language, "chrome://extensions")) }
                li { p { (t!(viewer, "extension-step-load")) } }
                li { p { (t!(viewer, "extension-step-return")) } }
            }
            h2 { (t!(viewer, "extension-other-server")) }
            p.muted { (t!(viewer, "extension-other-server-advice")) }
            (ui::copyable(language, &viewer.console.origin().ascii_serialization()))
        }
    };
    viewer.page(None, Section::Other, &title, content).await
}

async fn download(viewer: Viewer) -> Result<impl IntoResponse> {
    let config =
        serde_json::to_vec_pretty(&Home { server_url: viewer.console.origin().ascii_serialization() })?;
    let files = viewer.services.extension();
    let zipped = tokio::task::spawn_blocking(move || zip_extension(files, Some(&config)));
    let zipped = zipped.await.ok().and_then(Result::ok);
    let zipped = zipped.ok_or_else(|| Error::Storage("The extension could not be packed.".into()))?;
    Ok(([(CONTENT_TYPE, "application/zip"), (CONTENT_DISPOSITION, "attachment")], zipped))
}

/// `config` is the text of its `config.json`.
pub fn zip_extension(files: ExtensionFiles, config: Option<&[u8]>) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files.iter().copied().chain(config.map(|config| ("config.json", config))) {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
        zip.write_all(contents)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// The extension's script in a console page asks this, with the pairing that its browser holds.
async fn offer_pairing(viewer: Viewer, form: Form) -> Result<impl IntoResponse> {
    let held = form.filled("held").map(TokenId::from);
    Ok(Json(json!({ "code": viewer.services.accounts.offer_pairing(&viewer.person, held.as_ref()).await? })))
}
