//! The tab that a request step sends from.
//!
//! It opens in the background of the job's window, so it shares that session, incognito or not. The debugger serves it
//! an empty page under the request's origin. That page starts a navigation, which the debugger gives the step's method,
//! headers and body, and stops again once it has read the reply. So the request is same-origin: it carries every
//! cookie, and meets no CORS and no policy of the app's.
//!
//! The service worker's own `fetch` can neither do that nor read a redirect. A `fetch` from the empty page is refused
//! for an intranet host without https, since Chrome does not count a page that the debugger served as a local one.
//!
//! Chrome silently sends a request again when a connection that it had kept open closes with no reply. A request whose
//! origin the debugger has changed is pooled apart from every page's connections. So the navigation is to [`STAND_IN`]
//! and is given the real URL, with `Connection: close` to keep that pool empty.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cuecast_core::host::{
    BrowserError, BrowserResult, IncomingReply, OutgoingRequest, RequestTab, Signal, TabId, alongside,
};
use cuecast_protocol::request::{MAX_BODY_BYTES, REDIRECTS};
use cuecast_protocol::runner::SERVER_HEADER;
use futures::FutureExt;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wasm_bindgen_futures::spawn_local;
use web_sys::TextDecoder;

use crate::api::{self, from_js, property};
use crate::debugger::{debuggee, send, send_all};
use crate::storage;

/// Where the next worker finds a tab that a stopped one left open.
const STORAGE_KEY: &str = "request-tab";
/// Without an icon, Chrome would ask the app for one.
const EMPTY_PAGE: &str = r#"<!doctype html><title>CueCast</title><link rel="icon" href="data:,">"#;
/// The name is reserved, and nothing is sent to it.
const STAND_IN: &str = "https://cuecast.invalid/";
const CHUNK_BYTES: usize = 512 << 10;

/// The events of the one request tab that is open at a time.
#[derive(Default)]
pub struct RequestTabs {
    open: RefCell<Option<(TabId, VecDeque<Paused>)>>,
    arrival: Signal,
}

pub struct OpenTab {
    tabs: Rc<RequestTabs>,
    id: TabId,
    debuggee: Value,
}

/// A request that waits for the debugger: before it is sent, for a password, or with its reply.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    request_id: String,
    request: PausedRequest,
    resource_type: String,
    auth_challenge: Option<Value>,
    response_status_code: Option<u16>,
    response_error_reason: Option<String>,
    #[serde(default)]
    response_headers: Vec<Named>,
}

#[derive(Deserialize)]
struct PausedRequest {
    url: String,
    headers: Map<String, Value>,
}

/// A header.
#[derive(Deserialize)]
struct Named {
    name: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk {
    data: String,
    #[serde(default)]
    base64_encoded: bool,
    eof: bool,
}

#[derive(Deserialize)]
struct Cookies {
    cookies: Vec<Cookie>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    path: String,
    partition_key: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tab {
    id: i32,
    window_id: i32,
}

impl RequestTabs {
    pub async fn watch() -> Rc<Self> {
        let tabs = Rc::<Self>::default();
        let listener = tabs.clone();
        api::listen("debugger.onEvent", move |[source, method, parameters]| {
            let mut open = listener.open.borrow_mut();
            let Some((tab, paused)) = open.as_mut() else { return };
            let is_its = property(&source, "tabId").as_f64() == Some(f64::from(tab.0));
            if is_its && method.as_string().is_some_and(|method| method.starts_with("Fetch.")) {
                paused.extend(from_js::<Paused>(parameters));
                listener.arrival.raise();
            }
        });
        if let Some(left_open) = storage::load::<i32>("session", STORAGE_KEY).await {
            close(TabId(left_open));
        }
        tabs
    }

    /// Opens one in the window of `beside`.
    pub async fn open(self: &Rc<Self>, beside: TabId) -> BrowserResult<OpenTab> {
        let Tab { window_id, .. } = api::call("tabs.get", &[json!(beside.0)]).await?;
        let options = json!({ "windowId": window_id, "url": "about:blank", "active": false });
        let id = TabId(api::call::<Tab>("tabs.create", &[options]).await?.id);
        let tab = OpenTab { tabs: self.clone(), id, debuggee: debuggee(id, None) };
        self.open.replace(Some((id, VecDeque::new())));
        storage::store("session", STORAGE_KEY, json!(id.0)).await;
        api::perform("debugger.attach", &[tab.debuggee.clone(), json!("1.3")]).await?;
        let commands = vec![
            ("Network.enable", json!({})),
            ("Network.setCacheDisabled", json!({ "cacheDisabled": true })),
            ("Network.setBypassServiceWorker", json!({ "bypass": true })),
            ("Fetch.enable", json!({ "handleAuthRequests": true })),
        ];
        send_all(&tab.debuggee, commands).await?;
        Ok(tab)
    }
}

fn close(tab: TabId) {
    spawn_local(api::perform("tabs.remove", &[json!(tab.0)]).map(drop));
    spawn_local(storage::store("session", STORAGE_KEY, Value::Null).map(drop));
}

impl Drop for OpenTab {
    fn drop(&mut self) {
        self.tabs.open.take();
        close(self.id);
    }
}

impl OpenTab {
    async fn next_paused(&self) -> Paused {
        loop {
            let arrival = self.tabs.arrival.raised();
            let next = self.tabs.open.borrow_mut().as_mut().and_then(|(_, paused)| paused.pop_front());
            match next {
                Some(paused) => return paused,
                None => arrival.await,
            }
        }
    }

    /// Waits until the tab is about to navigate to `url`, and stops whatever else it would send.
    async fn navigation_to(&self, url: &str) -> Paused {
        loop {
            let paused = self.next_paused().await;
            // Chrome tries https first for some http URLs, and this error makes it fall back.
            let is_upgraded = url.starts_with("http:") && paused.request.url.starts_with("https:");
            if paused.resource_type == "Document" && !is_upgraded {
                return paused;
            }
            self.answer(&paused, "failRequest", json!({ "errorReason": "ConnectionRefused" })).await.ok();
        }
    }

    async fn answer(&self, paused: &Paused, command: &str, mut parameters: Value) -> BrowserResult<Value> {
        parameters["requestId"] = json!(paused.request_id);
        send(&self.debuggee, &format!("Fetch.{command}"), parameters).await
    }

    async fn cookies_for(&self, url: &str) -> BrowserResult<Vec<Cookie>> {
        let Cookies { cookies } =
            send(&self.debuggee, "Network.getCookies", json!({ "urls": [url] })).await?;
        Ok(cookies)
    }

    /// A request that is pooled apart is in no partition, so Chrome would leave partitioned cookies out.
    async fn cookie_header(&self, url: &str) -> BrowserResult<Option<(String, String)>> {
        let mut cookies = self.cookies_for(url).await?;
        cookies.sort_by_key(|cookie| Reverse(cookie.path.len()));
        let pairs: Vec<_> =
            cookies.iter().map(|Cookie { name, value, .. }| format!("{name}={value}")).collect();
        let is_needed = cookies.iter().any(|cookie| cookie.partition_key.is_some());
        Ok(is_needed.then(|| ("cookie".to_owned(), pairs.join("; "))))
    }

    /// The reply to the one request that has been let go, or its error.
    async fn next_reply(&self) -> BrowserResult<Paused> {
        loop {
            let paused = self.next_paused().await;
            if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
                return Ok(paused);
            }
            let (command, parameters) = match paused.auth_challenge {
                Some(_) => {
                    ("continueWithAuth", json!({ "authChallengeResponse": { "response": "CancelAuth" } }))
                }
                None => ("failRequest", json!({ "errorReason": "Aborted" })),
            };
            self.answer(&paused, command, parameters).await?;
        }
    }

    async fn read(&self, paused: &Paused, status: u16) -> BrowserResult<IncomingReply> {
        let [location, server_id] =
            ["location", SERVER_HEADER].map(|name| paused.header(name).map(str::to_owned));
        // Chrome gives no redirect's body.
        let body = match location.is_some() && REDIRECTS.contains(&status) {
            true => Some(String::new()),
            false => self.read_body(paused).await?.map(|bytes| decode(&bytes, paused.header("content-type"))),
        };
        Ok(IncomingReply { status, location, server_id, body })
    }

    /// `None` as soon as it is too long.
    async fn read_body(&self, paused: &Paused) -> BrowserResult<Option<Vec<u8>>> {
        let stream = self.answer(paused, "takeResponseBodyAsStream", json!({})).await?["stream"].take();
        let mut bytes = Vec::new();
        loop {
            let Chunk { data, base64_encoded, eof } =
                send(&self.debuggee, "IO.read", json!({ "handle": stream, "size": CHUNK_BYTES })).await?;
            bytes.extend(match base64_encoded {
                true => BASE64_STANDARD
                    .decode(data)
                    .map_err(|error| BrowserError::Failed(error.to_string().into()))?,
                false => data.into_bytes(),
            });
            if eof || bytes.len() > MAX_BODY_BYTES {
                return Ok(Some(bytes).filter(|bytes| bytes.len() <= MAX_BODY_BYTES));
            }
        }
    }
}

impl RequestTab for OpenTab {
    async fn visit(&self, origin: &str) -> BrowserResult<()> {
        let url = format!("{origin}/");
        let serve = async {
            let headers = json!([{ "name": "Content-Type", "value": "text/html" }]);
            let page = json!({ "responseCode": 200, "responseHeaders": headers, "body": BASE64_STANDARD.encode(EMPTY_PAGE) });
            self.answer(&self.navigation_to(&url).await, "fulfillRequest", page).await
        };
        let navigation = send::<Value>(&self.debuggee, "Page.navigate", json!({ "url": url }));
        match alongside(navigation, serve).await?["errorText"].as_str() {
            Some(error) => Err(BrowserError::Failed(error.into())),
            // The page answers once it is committed. Until then the tab is in no cookie partition.
            None => send::<Value>(&self.debuggee, "Runtime.evaluate", json!({ "expression": "0" }))
                .await
                .map(drop),
        }
    }

    async fn cookies(&self, url: &str) -> BrowserResult<Vec<(String, String)>> {
        Ok(self.cookies_for(url).await?.into_iter().map(|cookie| (cookie.name, cookie.value)).collect())
    }

    async fn send(&self, request: &OutgoingRequest) -> BrowserResult<Result<IncomingReply, String>> {
        let url = request.url.split('#').next().unwrap_or_default();
        let mut headers = request.headers.clone();
        headers.push(("connection".into(), "close".into()));
        headers.extend(self.cookie_header(url).await?);
        let expression = format!("location.assign({})", json!(STAND_IN));
        send::<Value>(&self.debuggee, "Runtime.evaluate", json!({ "expression": expression })).await?;
        let paused = self.navigation_to(STAND_IN).await;
        let mut changes = json!({ "url": url, "method": request.method, "headers": paused.headers_with(&headers), "interceptResponse": true });
        if let Some(body) = &request.body {
            changes["postData"] = json!(BASE64_STANDARD.encode(body));
        }
        self.answer(&paused, "continueRequest", changes).await?;
        let paused = self.next_reply().await?;
        let reply = match (&paused.response_error_reason, paused.response_status_code) {
            (None, Some(status)) => self.read(&paused, status).await.map(Ok),
            (error, _) => Ok(Err(error.clone().unwrap_or_default())),
        };
        // The empty page stays: no reply is shown, downloaded or followed, and no error page reloads itself.
        self.answer(&paused, "failRequest", json!({ "errorReason": "Aborted" })).await.ok();
        reply
    }
}

impl Paused {
    fn header(&self, wanted: &str) -> Option<&str> {
        let found = self.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case(wanted));
        found.map(|header| header.value.as_str())
    }

    fn headers_with(&self, given: &[(String, String)]) -> Vec<Value> {
        let is_kept =
            |(name, _): &(&String, &Value)| given.iter().all(|(other, _)| !other.eq_ignore_ascii_case(name));
        let own = self
            .request
            .headers
            .iter()
            .filter(is_kept)
            .map(|(name, value)| json!({ "name": name, "value": value }));
        own.chain(given.iter().map(|(name, value)| json!({ "name": name, "value": value }))).collect()
    }
}

/// As UTF-8, unless the media type names another encoding, as an older Chinese app's does.
fn decode(bytes: &[u8], media_type: Option<&str>) -> String {
    let media_type = media_type.unwrap_or_default().to_ascii_lowercase();
    let charset = media_type.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let decoder = TextDecoder::new_with_label(charset.unwrap_or("utf-8").trim_matches('"'))
        .or_else(|_| TextDecoder::new());
    decoder.and_then(|decoder| decoder.decode_with_u8_array(bytes)).unwrap_or_default()
}
