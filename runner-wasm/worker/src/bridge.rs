//! The content script `bridge.js`, which exists only in the top frames of this browser's own console.

use cuecast_protocol::PlainSecret;
use serde::Deserialize;
use serde_json::json;

use crate::api;

const SCRIPT: &str = "bridge.js";

/// The other end of a port, as Chrome vouches for it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sender {
    pub origin: String,
    frame_id: Option<i32>,
    document_id: Option<String>,
    tab: Option<Tab>,
}

#[derive(Deserialize)]
struct Tab {
    id: i32,
    incognito: bool,
}

impl Sender {
    /// A sign-in in an incognito window is meant to leave no trace, so it does not pair the browser.
    pub fn is_page_of(&self, console: Option<&str>) -> bool {
        let is_top = self.frame_id == Some(0) && self.tab.as_ref().is_some_and(|tab| !tab.incognito);
        is_top && console == Some(&self.origin)
    }

    /// The page's session gives a code unless `held` is already its pairing.
    pub async fn ask_for_code(&self, held: Option<String>) -> Option<PlainSecret> {
        let to = json!({ "documentId": self.document_id });
        api::call("tabs.sendMessage", &[json!(self.tab.as_ref()?.id), json!({ "held": held }), to])
            .await
            .ok()?
    }
}

/// Puts the script into the console's pages, those that are open already included, and into no others.
pub async fn install(console: Option<String>) {
    api::perform("scripting.unregisterContentScripts", &[json!({ "ids": [SCRIPT] })]).await.ok();
    let Some(pages) = console.map(|origin| format!("{origin}/*")) else { return };
    let script = json!({ "id": SCRIPT, "js": [SCRIPT], "matches": [pages], "runAt": "document_end" });
    api::perform("scripting.registerContentScripts", &[json!([script])]).await.ok();
    for tab in api::call::<Vec<Tab>>("tabs.query", &[json!({ "url": pages })]).await.unwrap_or_default() {
        // Not waited for, since a tab that Chrome has frozen would hold the others up.
        let injection = json!({ "target": { "tabId": tab.id }, "files": [SCRIPT] });
        let injected = api::perform("scripting.executeScript", &[injection]);
        wasm_bindgen_futures::spawn_local(async { drop(injected.await) });
    }
}
