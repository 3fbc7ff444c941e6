//! Values in `chrome.storage`.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api;

/// `area` is `local`, which lasts, or `session`, which ends with the browser.
pub async fn load<T: DeserializeOwned>(area: &str, key: &str) -> Option<T> {
    let mut stored: Value = api::call(&format!("storage.{area}.get"), &[json!(key)]).await.ok()?;
    serde_json::from_value(stored[key].take()).ok()
}

pub fn store(area: &str, key: &str, value: Value) -> impl Future + use<> {
    api::perform(&format!("storage.{area}.set"), &[json!({ key: value })])
}
