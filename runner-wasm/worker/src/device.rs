//! The clock, storage and the connection to the paired server.

use cuecast_core::host::{Body, Clock, Device, Memory, Millis, Network, Response, within};
use cuecast_protocol::runner::SERVER_HEADER;
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Reflect, Uint8Array};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Headers, RequestCredentials, RequestInit, RequestRedirect, WorkerGlobalScope};

use crate::{Chrome, api};

const VISIT_LIMIT: Millis = 8_000;
const DOWNLOAD_LIMIT: Millis = 10_000;

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Millis {
        js_sys::Date::now() as Millis
    }

    async fn sleep(&self, duration: Millis) {
        TimeoutFuture::new(duration.min(i32::MAX as Millis) as u32).await;
    }
}

impl Clock for Chrome {
    fn now(&self) -> Millis {
        SystemClock.now()
    }

    async fn sleep(&self, duration: Millis) {
        SystemClock.sleep(duration).await;
    }
}

pub fn global_scope() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// `area` is `local`, which lasts, or `session`, which ends with the browser.
pub async fn load<T: DeserializeOwned>(area: &str, key: &str) -> Option<T> {
    let mut stored: Value = api::call(&format!("storage.{area}.get"), &[json!(key)]).await.ok()?;
    serde_json::from_value(stored[key].take()).ok()
}

pub fn store(area: &str, key: &str, value: Value) -> impl Future + use<> {
    api::perform(&format!("storage.{area}.set"), &[json!({ key: value })])
}

fn place_of(memory: Memory) -> (&'static str, &'static str) {
    match memory {
        Memory::DeviceId => ("local", "device_id"),
        Memory::ClaimId => ("session", "claim_id"),
        Memory::LeaseId => ("session", "lease_id"),
        Memory::Draft => ("session", "draft"),
    }
}

impl Device for Chrome {
    fn random_id(&self) -> String {
        let mut bytes = [0; 16];
        let crypto = global_scope().crypto().expect("a service worker has crypto");
        crypto.get_random_values_with_u8_array(&mut bytes).expect("16 bytes are within the quota");
        format!("{:032x}", u128::from_be_bytes(bytes))
    }

    async fn recall(&self, memory: Memory) -> Option<String> {
        let (area, key) = place_of(memory);
        load(area, key).await
    }

    async fn remember(&self, memory: Memory, value: Option<&str>) {
        let (area, key) = place_of(memory);
        store(area, key, json!(value)).await;
    }
}

impl Network for Chrome {
    async fn call_server(&self, path: &str, body: Body<'_>, limit: Millis) -> Option<Response> {
        let (method, media_type, body): (_, _, JsValue) = match body {
            Body::Json(text) => ("POST", "application/json", text.into()),
            Body::Jpeg(bytes) => ("PUT", "image/jpeg", Uint8Array::from(bytes).into()),
        };
        let headers = Headers::new().ok()?;
        headers.set("content-type", media_type).ok()?;
        headers.set("accept-language", api::language().tag()).ok()?;
        if let Ok(pairing) = self.link.pairing() {
            headers.set("authorization", &format!("Bearer {}", pairing.runner_token.expose())).ok()?;
        }
        let request = RequestInit::new();
        request.set_method(method);
        request.set_headers(&headers);
        request.set_body(&body);
        request.set_credentials(RequestCredentials::Omit);
        // Work comes only from the paired server, and secrets go only to it.
        request.set_redirect(RequestRedirect::Error);
        let abort = AbortOnDrop(
            Reflect::construct(&api::property(&js_sys::global(), "AbortController").into(), &Array::new())
                .ok()?,
        );
        request.set_signal(Some(api::property(&abort.0, "signal").unchecked_ref()));
        let url = format!("{}{path}", self.link.server()?.trim_end_matches('/'));
        within(self, limit, fetch(&url, &request)).await?
    }
}

/// A poll that nobody waits for any more must end, or the server would lease a job to it.
struct AbortOnDrop(JsValue);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        api::invoke(&self.0, "abort", &[]).ok();
    }
}

async fn fetch(url: &str, request: &RequestInit) -> Option<Response> {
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

/// Such as `Chrome, macOS`. It tells one person's browsers apart.
pub fn browser_name() -> String {
    let platform = api::property(&js_sys::global(), "navigator.userAgentData.platform").as_string();
    format!("Chrome, {}", platform.unwrap_or_default())
}
