//! The stylesheet, scripts and icon in `assets/`, at addresses that change with their contents.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::Router;
use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::get;
use include_dir::{Dir, include_dir};

use crate::services::Services;
use crate::text::text;
use crate::{Error, Result};

static SHEETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/css");
static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/js");
pub(super) const ICON: &str = include_str!("../../assets/icon.svg");

/// Every sheet, those named `base*` first.
pub(super) static STYLESHEET: LazyLock<String> = LazyLock::new(|| {
    let mut sheets: Vec<_> = SHEETS.files().collect();
    sheets
        .sort_by_key(|sheet| (!sheet.path().to_string_lossy().starts_with("base"), sheet.path().file_stem()));
    sheets.iter().filter_map(|sheet| sheet.contents_utf8()).collect()
});

static VERSION: LazyLock<u64> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    (&*STYLESHEET, ICON).hash(&mut hasher);
    SCRIPTS.files().for_each(|script| script.contents().hash(&mut hasher));
    hasher.finish()
});

pub(super) fn routes() -> Router<Services> {
    Router::new().route("/assets/{version}/{name}", get(asset))
}

pub(super) fn url(name: &str) -> String {
    format!("/assets/{:x}/{name}", *VERSION)
}

pub(super) fn script_source(name: &str) -> Option<&'static str> {
    SCRIPTS.get_file(name)?.contents_utf8()
}

async fn asset(Path((_, name)): Path<(String, String)>) -> Result<impl IntoResponse> {
    let (kind, contents) = match name.as_str() {
        "console.css" => ("text/css; charset=utf-8", Some(STYLESHEET.as_str())),
        "icon.svg" => ("image/svg+xml", Some(ICON)),
        name => ("text/javascript; charset=utf-8", script_source(name)),
    };
    let contents = contents.ok_or_else(|| Error::NotFound(text!("error-no-page")))?;
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, "public, max-age=31536000, immutable")], contents))
}
