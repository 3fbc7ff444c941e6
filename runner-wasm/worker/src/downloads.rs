//! What the job's tabs download, through `chrome.downloads`. No other download is moved, read or deleted.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use cuecast_core::host::{
    Announcements, Announcer, BrowserError, BrowserResult, Clock, Download, DownloadId, DownloadState, Millis,
};
use cuecast_protocol::text;
use futures::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::clock::SystemClock;
use crate::{api, http, storage};

/// Inside the browser's folder for downloads.
const FOLDER: &str = "CueCast";
/// How long a download waits for a tab to announce it. The user's own are held up by this much during a job.
const ANNOUNCEMENT_LAG: Millis = 500;
const ANNOUNCEMENT_PAUSE: Millis = 20;

pub struct JobDownloads {
    announcements: RefCell<Announcements>,
    /// Oldest first. They are stored too, for the next worker to delete if this one is stopped.
    own: RefCell<Vec<OwnDownload>>,
    listeners: [(&'static str, JsValue); 2],
}

#[derive(Clone, Serialize, Deserialize)]
struct OwnDownload {
    id: u32,
    /// Chrome asks for no name where `cuecast runner` has given it a folder, and then numbers none either.
    name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    id: u32,
    final_url: String,
    /// The name that the page gave until the download has a place, and then its path.
    filename: String,
    state: String,
    error: Option<String>,
    bytes_received: f64,
}

impl JobDownloads {
    pub async fn load() -> Rc<Self> {
        let own: Vec<OwnDownload> = storage::load("session", "downloads").await.unwrap_or_default();
        let downloads = Rc::new_cyclic(|weak: &Weak<Self>| Self {
            announcements: RefCell::default(),
            own: own.into(),
            listeners: [
                (
                    "onCreated",
                    listener(
                        weak.clone(),
                        |downloads, item, _| async move { _ = downloads.claim(&item).await },
                    ),
                ),
                ("onDeterminingFilename", listener(weak.clone(), Self::place)),
            ],
        });
        // Chrome remembers the listener of a worker that was stopped, and would wait for its answers.
        downloads.listen(true);
        downloads.listen(false);
        downloads
    }

    /// Outside a job, the extension hears of no download.
    pub fn listen(&self, is_on: bool) {
        let method = if is_on { "addListener" } else { "removeListener" };
        for (event, listener) in &self.listeners {
            let path = format!("downloads.{event}.{method}");
            api::invoke(&api::chrome(), &path, std::slice::from_ref(listener)).ok();
        }
    }

    pub fn announce(&self, url: &str, by: Announcer) {
        self.announcements.borrow_mut().add(SystemClock.now(), url, by);
    }

    async fn place(self: Rc<Self>, item: Item, suggest: JsValue) {
        let mut arguments = vec![JsValue::NULL];
        if self.claim(&item).await {
            let place =
                json!({ "filename": format!("{FOLDER}/{}", item.filename), "conflictAction": "uniquify" });
            arguments.push(api::to_js(&place));
            if let Some(own) = self.own.borrow_mut().iter_mut().find(|own| own.id == item.id) {
                own.name = Some(item.filename);
            }
        }
        api::invoke(&suggest, "call", &arguments).ok();
    }

    /// Whether the download is the job's.
    async fn claim(&self, item: &Item) -> bool {
        let deadline = SystemClock.now() + ANNOUNCEMENT_LAG;
        while !self.is_own(item.id) {
            if self.announcements.borrow_mut().claim(SystemClock.now(), &item.final_url) {
                self.own.borrow_mut().push(OwnDownload { id: item.id, name: None });
                self.save();
            } else if SystemClock.now() >= deadline {
                return false;
            } else {
                SystemClock.sleep(ANNOUNCEMENT_PAUSE).await;
            }
        }
        true
    }

    fn is_own(&self, id: u32) -> bool {
        self.own.borrow().iter().any(|own| own.id == id)
    }

    fn save(&self) {
        spawn_local(storage::store("session", "downloads", json!(*self.own.borrow())).map(drop));
    }

    pub async fn newest(&self) -> BrowserResult<Option<Download>> {
        let newest = self.own.borrow().iter().max_by_key(|own| own.id).cloned();
        let Some(OwnDownload { id, name }) = newest else { return Ok(None) };
        Ok(item(id).await?.map(|item| {
            let state = match item.state.as_str() {
                "complete" => DownloadState::Complete { bytes: item.bytes_received as u64 },
                "interrupted" => DownloadState::Failed(item.error.unwrap_or_default()),
                _ => DownloadState::Unfinished,
            };
            let name =
                name.unwrap_or_else(|| item.filename.rsplit(['/', '\\']).next().unwrap_or_default().into());
            Download { id: DownloadId(id), name, url: item.final_url, state }
        }))
    }

    pub async fn read(&self, DownloadId(id): DownloadId) -> BrowserResult<Vec<u8>> {
        let item = item(id).await?.filter(|_| self.is_own(id)).ok_or(BrowserError::Gone)?;
        let contents = http::read_file(&file_url(&item.filename)).await;
        contents.ok_or_else(|| BrowserError::Failed(text!("browser-file-unreadable")))
    }

    pub async fn discard(&self) {
        self.announcements.take();
        let own = self.own.take();
        for OwnDownload { id, .. } in &own {
            // Only one of the first two applies. Cancelling deletes the part that has arrived.
            api::perform("downloads.cancel", &[json!(id)]).await.ok();
            api::perform("downloads.removeFile", &[json!(id)]).await.ok();
            api::perform("downloads.erase", &[json!({ "id": id })]).await.ok();
        }
        if !own.is_empty() {
            self.save();
        }
    }
}

/// It returns true, which makes Chrome wait for the answer to an event that asks for one.
fn listener<F: Future<Output = ()> + 'static>(
    downloads: Weak<JobDownloads>,
    handle: impl Fn(Rc<JobDownloads>, Item, JsValue) -> F + 'static,
) -> JsValue {
    let listener = Closure::<dyn Fn(JsValue, JsValue) -> bool>::new(move |item: JsValue, answer: JsValue| {
        let event = downloads.upgrade().zip(api::from_js(item));
        event.map(|(downloads, item)| spawn_local(handle(downloads, item, answer))).is_some()
    });
    listener.into_js_value()
}

async fn item(id: u32) -> BrowserResult<Option<Item>> {
    Ok(api::call::<Vec<Item>>("downloads.search", &[json!({ "id": id })]).await?.pop())
}

/// For a path of Unix, of a Windows drive, or of a Windows share.
fn file_url(path: &str) -> String {
    let separator = if path.starts_with('/') { '/' } else { '\\' };
    let encoded = |part: &str| String::from(js_sys::encode_uri_component(part)).replace("%3A", ":");
    let path = path.split(separator).map(encoded).collect::<Vec<_>>().join("/");
    if path.starts_with("//") {
        format!("file:{path}")
    } else {
        format!("file:///{}", path.trim_start_matches('/'))
    }
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_path_of_any_system_becomes_a_url() {
        assert_eq!(
            ["/home/a/50% #1.csv", r"C:\Users\a b\1.csv", r"\\files\a\1.csv"].map(file_url),
            ["file:///home/a/50%25%20%231.csv", "file:///C:/Users/a%20b/1.csv", "file://files/a/1.csv"]
        );
    }
}
