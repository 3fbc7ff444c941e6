//! The core's clock, storage and connection to the paired server.

use cuecast_core::host::{Body, Clock, Device, Memory, Millis, Network, Response, within};
use js_sys::{Array, Reflect, Uint8Array};
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::{Headers, RequestCredentials, RequestInit, RequestRedirect};

use super::Chrome;
use crate::api::{self, global_scope};
use crate::clock::SystemClock;
use crate::http::fetch;
use crate::storage::{load, store};

impl Clock for Chrome {
    fn now(&self) -> Millis {
        SystemClock.now()
    }

    async fn sleep(&self, duration: Millis) {
        SystemClock.sleep(duration).await;
    }
}

fn storage_key(memory: Memory) -> (&'static str, &'static str) {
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
        let (area, key) = storage_key(memory);
        load(area, key).await
    }

    async fn remember(&self, memory: Memory, value: Option<&str>) {
        let (area, key) = storage_key(memory);
        store(area, key, json!(value)).await;
    }
}

impl Network for Chrome {
    async fn call_server(&self, path: &str, body: Body<'_>, limit: Millis) -> Option<Response> {
        let (method, media_type, body): (_, _, JsValue) = match body {
            Body::Json(text) => ("POST", "application/json", text.into()),
            Body::Bytes(bytes) => ("PUT", "application/octet-stream", Uint8Array::from(bytes).into()),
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
