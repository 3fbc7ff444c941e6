//! Requests that carry no credential, and the reading of a reply.

use cuecast_core::host::{Millis, Response};
use cuecast_protocol::runner::SERVER_HEADER;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, RequestCredentials, RequestInit, RequestRedirect};

use crate::api::global_scope;

const VISIT_LIMIT: Millis = 8_000;
const DOWNLOAD_LIMIT: Millis = 10_000;

pub async fn fetch(url: &str, request: &RequestInit) -> Option<Response> {
    let response = JsFuture::from(global_scope().fetch_with_str_and_init(url, request)).await.ok()?;
    let response: web_sys::Response = response.unchecked_into();
    let body = JsFuture::from(response.text().ok()?).await.ok()?.as_string()?;
    Some(Response { status: response.status(), body })
}

/// The error ends a sentence about what was asked for.
pub async fn download(url: &str, max_bytes: usize) -> Result<String, String> {
    let request = RequestInit::new();
    request.set_credentials(RequestCredentials::Omit);
    // A redirect could lead off the allowed origins.
    request.set_redirect(RequestRedirect::Error);
    request.set_signal(Some(&AbortSignal::timeout_with_f64(DOWNLOAD_LIMIT as f64)));
    let lost = |_| "could not be fetched".to_owned();
    let response =
        JsFuture::from(global_scope().fetch_with_str_and_init(url, &request)).await.map_err(lost)?;
    let response: web_sys::Response = response.unchecked_into();
    if !response.ok() {
        return Err(format!("was answered with {}", response.status()));
    }
    let body: web_sys::Blob =
        JsFuture::from(response.blob().map_err(lost)?).await.map_err(lost)?.unchecked_into();
    if body.size() > max_bytes as f64 {
        return Err(format!("is larger than {} MB", max_bytes >> 20));
    }
    Ok(JsFuture::from(body.text()).await.map_err(lost)?.as_string().unwrap_or_default())
}

/// `None` if the file is gone, or the extension has no access to files.
pub async fn read_file(url: &str) -> Option<Vec<u8>> {
    let response: web_sys::Response =
        JsFuture::from(global_scope().fetch_with_str(url)).await.ok()?.unchecked_into();
    let contents = JsFuture::from(response.array_buffer().ok()?).await.ok()?;
    Some(js_sys::Uint8Array::new(&contents).to_vec())
}

pub async fn read_config<T: DeserializeOwned>() -> Option<T> {
    serde_json::from_str(&fetch("config.json", &RequestInit::new()).await?.body).ok()
}

/// `None` if nothing answers at `url`. Otherwise where its redirects lead, if a CueCast server answers there.
pub async fn visit(url: &str) -> Option<Option<String>> {
    let request = RequestInit::new();
    request.set_credentials(RequestCredentials::Omit);
    request.set_signal(Some(&AbortSignal::timeout_with_f64(VISIT_LIMIT as f64)));
    let response = JsFuture::from(global_scope().fetch_with_str_and_init(url, &request)).await.ok()?;
    let response: web_sys::Response = response.unchecked_into();
    Some(response.headers().has(SERVER_HEADER).ok()?.then(|| response.url()))
}
