//! What manual recording needs of Chrome: a user's tabs, storage for the draft, and the side panel.

use cuecast_core::host::{
    Browser, BrowserError, BrowserEvent, BrowserResult, Clock, Document, ManualRecording, Millis, TabId,
};
use cuecast_core::is_blank;
use cuecast_core::manual::Panel;
use cuecast_core::manual::api::{Command, View};
use js_sys::{Array, Promise, Uint8Array};
use serde_json::{Value, json};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use super::Chrome;
use crate::{api, storage};

const OPENING_LIMIT: Millis = 10_000;

/// Calls `extension/draft-store.js`.
async fn draft_store(method: &str, arguments: &[JsValue]) -> Option<JsValue> {
    let started = api::invoke(&js_sys::global(), &format!("draftStore.{method}"), arguments).ok()?;
    JsFuture::from(Promise::resolve(&started)).await.ok()
}

impl Chrome {
    /// Any content script can send these, so the recording goes by the document that Chrome names as the sender.
    pub fn take_reports(&self, reports: JsValue, sender: &JsValue) -> Option<()> {
        let tab = TabId(api::from_js(api::property(sender, "tab.id"))?);
        let document = Document { tab, id: api::property(sender, "documentId").as_string()? };
        for report in api::from_js::<Vec<_>>(reports)? {
            self.inbox.push(self.now(), tab, BrowserEvent::InputPosted(document.clone(), report));
        }
        Some(())
    }
}

impl ManualRecording for Chrome {
    async fn follow_tab(&self, tab: TabId) -> BrowserResult<()> {
        self.tabs.follow(tab).await
    }

    async fn release_tabs(&self) {
        self.tabs.release_followed().await;
    }

    async fn open_tab(&self, url: &str, incognito: bool) -> BrowserResult<TabId> {
        let window: Value =
            api::call("windows.create", &[json!({ "url": url, "incognito": incognito })]).await?;
        let tab = TabId(window["tabs"][0]["id"].as_i64().ok_or(BrowserError::Gone)? as i32);
        let deadline = self.now() + OPENING_LIMIT;
        while self.frames(tab).await.unwrap_or_default().iter().all(|frame| is_blank(&frame.url))
            && self.now() < deadline
        {
            self.sleep(50).await;
        }
        Ok(tab)
    }

    async fn bring_to_front(&self, tab: TabId) {
        // A side panel belongs to one window, and opens only on a click. Chrome refuses to move a popup or an
        // incognito tab there, and those stay where they are.
        if let Some(window) = storage::load::<i32>("session", "panel_window").await {
            api::perform("tabs.move", &[json!(tab.0), json!({ "windowId": window, "index": -1 })]).await.ok();
        }
        if let Ok(shown) = api::call::<Value>("tabs.update", &[json!(tab.0), json!({ "active": true })]).await
        {
            api::perform("windows.update", &[shown["windowId"].clone(), json!({ "focused": true })])
                .await
                .ok();
        }
    }

    async fn inject_probe(&self, document: &Document) -> BrowserResult<()> {
        let mut manifest: Value = api::call("runtime.getManifest", &[]).await?;
        let target = json!({ "tabId": document.tab.0, "documentIds": [document.id] });
        let files = manifest["content_scripts"][0]["js"].take();
        api::perform(
            "scripting.executeScript",
            &[json!({ "target": target, "files": files, "injectImmediately": true })],
        )
        .await
    }

    async fn store_blob(&self, name: &str, bytes: &[u8]) {
        draft_store("put", &[name.into(), Uint8Array::from(bytes).into()]).await;
    }

    async fn load_blob(&self, name: &str) -> Option<Vec<u8>> {
        Some(draft_store("get", &[name.into()]).await?.dyn_into::<Uint8Array>().ok()?.to_vec())
    }

    async fn preserve_draft(&self, draft: &str, blobs: &[String]) {
        let names: Array = blobs.iter().map(|name| JsValue::from_str(name)).collect();
        draft_store("preserve", &[draft.into(), names.into()]).await;
    }

    async fn recover_draft(&self) -> Option<String> {
        draft_store("recover", &[]).await?.as_string()
    }

    async fn clear_draft_store(&self) {
        draft_store("clear", &[]).await;
    }
}

impl Panel for Chrome {
    fn show(&self, view: &View) {
        self.panels.show(view);
    }

    async fn next_command(&self) -> Command {
        self.panels.next_command().await
    }

    fn signed_in_server(&self) -> Option<String> {
        self.link.pairing().ok().filter(|pairing| pairing.by_sign_in).map(|pairing| pairing.server_url)
    }
}
