//! The tab that a request step sends from.
//!
//! It opens in the background of the job's window, so it shares that session, incognito or not. The debugger serves it
//! an empty page under the request's origin, from which a `fetch` is same-origin: it carries every cookie, and meets no
//! CORS and no policy of the app's. The service worker's own `fetch` could do none of that, nor read a redirect.

use std::cell::RefCell;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cuecast_core::host::{
    BrowserError, BrowserResult, IncomingReply, OutgoingRequest, RequestTab, Signal, TabId, alongside,
};
use cuecast_protocol::request::MAX_BODY_BYTES;
use cuecast_protocol::runner::SERVER_HEADER;
use futures::FutureExt;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::api::{self, from_js, property};
use crate::debugger::{debuggee, send, send_all};
use crate::storage;

/// Where the next worker finds a tab that a stopped one left open.
const STORAGE_KEY: &str = "request-tab";
/// Without an icon, Chrome would ask the app for one.
const EMPTY_PAGE: &str = r#"<!doctype html><title>CueCast</title><link rel="icon" href="data:,">"#;

/// Takes the URL, the options of `fetch`, and a limit in bytes. A reply that is longer is given up at once.
const FETCH: &str = r#"async (url, options, limit) => {
  const reply = await fetch(url, { ...options, redirect: 'manual', cache: 'no-store' });
  const chunks = [];
  for await (const chunk of reply.body ?? []) {
    if ((limit -= chunk.length) < 0) return null;
    chunks.push(chunk);
  }
  const charset = /charset="?([\w-]+)/i.exec(reply.headers.get('content-type'))?.[1];
  let decoder = new TextDecoder();
  try { decoder = new TextDecoder(charset); } catch {}
  return decoder.decode(await new Blob(chunks).arrayBuffer());
}"#;

/// The events of the one request tab that is open at a time.
#[derive(Default)]
pub struct RequestTabs {
    open: RefCell<Option<(TabId, Vec<Paused>)>>,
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

/// A header or a cookie.
#[derive(Deserialize)]
struct Named {
    name: String,
    value: String,
}

#[derive(Deserialize)]
struct Cookies {
    cookies: Vec<Named>,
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
        self.open.replace(Some((id, Vec::new())));
        storage::store("session", STORAGE_KEY, json!(id.0)).await;
        api::perform("debugger.attach", &[tab.debuggee.clone(), json!("1.3")]).await?;
        let commands = vec![
            ("Network.enable", json!({})),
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
    /// Never returns. `answer` gives a command of the Fetch domain, or `None` to stop the request.
    async fn keep_answering(&self, mut answer: impl FnMut(&Paused) -> Option<(&'static str, Value)>) {
        loop {
            let arrival = self.tabs.arrival.raised();
            let waiting = self.tabs.open.borrow_mut().as_mut().map(|(_, paused)| std::mem::take(paused));
            for paused in waiting.unwrap_or_default() {
                // After this error, Chrome gives up trying https for an http page.
                let stop = || ("Fetch.failRequest", json!({ "errorReason": "ConnectionRefused" }));
                let (method, mut parameters) = answer(&paused).unwrap_or_else(stop);
                parameters["requestId"] = json!(paused.request_id);
                send::<Value>(&self.debuggee, method, parameters).await.ok();
            }
            arrival.await;
        }
    }

    async fn evaluate(&self, expression: String) -> BrowserResult<Value> {
        let options = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        send(&self.debuggee, "Runtime.evaluate", options).await
    }

    /// Starts the request once, and then only waits for it, however often a call to Chrome runs out of time.
    async fn fetch(&self, request: &OutgoingRequest) -> BrowserResult<Value> {
        let arguments =
            json!([request.url, { "method": request.method, "body": request.body }, MAX_BODY_BYTES]);
        self.evaluate(format!("void (globalThis.reply = ({FETCH})(...{arguments}))")).await?;
        loop {
            match self.evaluate("reply".into()).await {
                Err(BrowserError::Unresponsive) => {}
                ended => return ended,
            }
        }
    }
}

impl RequestTab for OpenTab {
    async fn visit(&self, origin: &str) -> BrowserResult<()> {
        let url = format!("{origin}/");
        let serve = |paused: &Paused| {
            let headers = json!([{ "name": "Content-Type", "value": "text/html" }]);
            let page = json!({ "responseCode": 200, "responseHeaders": headers, "body": BASE64_STANDARD.encode(EMPTY_PAGE) });
            (paused.resource_type == "Document" && paused.request.url == url)
                .then_some(("Fetch.fulfillRequest", page))
        };
        let navigation = send::<Value>(&self.debuggee, "Page.navigate", json!({ "url": url }));
        match alongside(navigation, self.keep_answering(serve)).await?["errorText"].as_str() {
            Some(error) => Err(BrowserError::Failed(error.into())),
            None => Ok(()),
        }
    }

    async fn cookies(&self, url: &str) -> BrowserResult<Vec<(String, String)>> {
        let Cookies { cookies } =
            send(&self.debuggee, "Network.getCookies", json!({ "urls": [url] })).await?;
        Ok(cookies.into_iter().map(|Named { name, value }| (name, value)).collect())
    }

    async fn send(&self, request: &OutgoingRequest) -> BrowserResult<Result<IncomingReply, String>> {
        let (mut was_sent, mut head, mut error) = (false, None, None);
        let answer = |paused: &Paused| {
            if paused.auth_challenge.is_some() {
                let refusal = json!({ "authChallengeResponse": { "response": "CancelAuth" } });
                return Some(("Fetch.continueWithAuth", refusal));
            }
            if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
                (head, error) = (paused.head(), paused.response_error_reason.clone());
                return Some(("Fetch.continueRequest", json!({})));
            }
            let is_the_steps = ["XHR", "Fetch"].contains(&paused.resource_type.as_str());
            (is_the_steps && !std::mem::replace(&mut was_sent, true)).then(|| {
                let headers = paused.headers_with(&request.headers);
                ("Fetch.continueRequest", json!({ "headers": headers, "interceptResponse": true }))
            })
        };
        let ended = alongside(self.fetch(request), self.keep_answering(answer)).await?;
        let thrown = ended["exceptionDetails"]["exception"]["className"].as_str().map(str::to_owned);
        Ok(match (head, error.or(thrown)) {
            (Some(head), None) => {
                Ok(IncomingReply { body: ended["result"]["value"].as_str().map(str::to_owned), ..head })
            }
            (_, error) => Err(error.unwrap_or_else(|| "Failed".into())),
        })
    }
}

impl Paused {
    fn head(&self) -> Option<IncomingReply> {
        let header = |wanted: &str| {
            let found = self.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case(wanted));
            found.map(|header| header.value.clone())
        };
        let status = self.response_status_code?;
        Some(IncomingReply {
            status,
            location: header("location"),
            server_id: header(SERVER_HEADER),
            body: None,
        })
    }

    /// Set here and not in `fetch`, which silently drops some, such as `Origin`.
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
