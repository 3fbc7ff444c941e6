//! Turns one tab's debugger events into the core's.

use std::collections::{HashMap, HashSet};

use cuecast_core::host::{
    BrowserEvent, DocumentResponse, FileChooser, HeldRequest, NewRequest, Process, Reply, RequestKind, TabId,
    Timers,
};
use cuecast_protocol::Bypass;
use cuecast_protocol::runner::SERVER_HEADER;
use js_sys::{Array, Object};
use wasm_bindgen::{JsCast, JsValue};

use crate::api::{from_js, property};
use crate::file_chooser::is_kept_input;

pub struct Translator {
    tab: TabId,
    pub top_frame: String,
    /// The origin of each script context, by its session and id.
    origins: HashMap<(Option<String>, i64), String>,
    /// The content scripts' context in each frame, by the frame's session and id.
    probe_worlds: HashMap<(Option<String>, String), i64>,
}

/// An event's parameters, read one by one, since most of a network event is of no interest.
struct Parameters<'a>(&'a JsValue);

impl Parameters<'_> {
    fn text(&self, path: &str) -> Option<String> {
        property(self.0, path).as_string()
    }

    fn number(&self, path: &str) -> Option<i64> {
        property(self.0, path).as_f64().map(|number| number as i64)
    }
}

impl Translator {
    pub fn new(tab: TabId) -> Self {
        Self { tab, top_frame: String::new(), origins: HashMap::new(), probe_worlds: HashMap::new() }
    }

    pub fn probe_world(&self, session: Option<&str>, frame: &str) -> Option<i64> {
        self.probe_worlds.get(&(session.map(str::to_owned), frame.to_owned())).copied()
    }

    /// Those that have had a script context. `None` is the tab's own.
    pub fn sessions(&self) -> HashSet<Option<&str>> {
        self.origins.keys().map(|(session, _)| session.as_deref()).collect()
    }

    pub fn origin(&self, session: Option<String>, context: i64) -> Option<String> {
        self.origins.get(&(session, context)).cloned()
    }

    pub fn translate(
        &mut self,
        session: Option<String>,
        method: &str,
        parameters: &JsValue,
    ) -> Option<BrowserEvent> {
        let parameters = Parameters(parameters);
        match method.split_once('.')? {
            ("Page", name) => self.page_event(session, name, &parameters),
            ("Network", name) => network_event(Process { tab: self.tab, session }, name, &parameters),
            ("Fetch", "requestPaused") => held_request(Process { tab: self.tab, session }, &parameters),
            ("Runtime", name) => self.runtime_event(session, name, &parameters),
            ("Input", "dragIntercepted") => {
                Some(BrowserEvent::DragStarted(from_js(property(parameters.0, "data"))?))
            }
            ("Inspector", "targetCrashed") if session.is_none() => Some(BrowserEvent::TabCrashed),
            _ => None,
        }
    }

    fn page_event(&self, session: Option<String>, name: &str, event: &Parameters) -> Option<BrowserEvent> {
        let is_top = event
            .text("frameId")
            .or_else(|| event.text("frame.id"))
            .is_some_and(|frame| frame == self.top_frame);
        Some(match name {
            "downloadWillBegin" => BrowserEvent::DownloadBegan { name: event.text("suggestedFilename")? },
            "windowOpen" => BrowserEvent::TabRequested,
            "javascriptDialogOpening" if session.is_none() => BrowserEvent::DialogOpened {
                kind: from_js(property(event.0, "type"))?,
                message: event.text("message")?,
                url: event.text("url")?,
            },
            "fileChooserOpened" => BrowserEvent::FileChooserOpened(FileChooser {
                tab: self.tab,
                session,
                frame: event.text("frameId")?,
                node: event.number("backendNodeId")?,
                multiple: event.text("mode")? == "selectMultiple",
            }),
            _ if !is_top => return None,
            "frameRequestedNavigation" => match event.text("disposition")?.as_str() {
                "currentTab" => BrowserEvent::NavigationRequested,
                "newTab" | "newWindow" => BrowserEvent::TabRequested,
                _ => return None,
            },
            "frameStartedNavigating"
                if !event.text("navigationType")?.to_lowercase().ends_with("samedocument") =>
            {
                BrowserEvent::NavigationStarted { request: event.text("loaderId")? }
            }
            "frameNavigated" => BrowserEvent::DocumentReplaced,
            "frameStoppedLoading" => BrowserEvent::LoadingStopped,
            "navigatedWithinDocument" => BrowserEvent::Routed,
            _ => return None,
        })
    }

    fn runtime_event(
        &mut self,
        session: Option<String>,
        name: &str,
        event: &Parameters,
    ) -> Option<BrowserEvent> {
        let (context, text, exception) = match name {
            "executionContextCreated" => {
                let (id, origin) = (event.number("context.id")?, event.text("context.origin")?);
                if property(&js_sys::global(), "origin") == origin {
                    self.probe_worlds.insert((session.clone(), event.text("context.auxData.frameId")?), id);
                }
                self.origins.insert((session, id), origin);
                return None;
            }
            "executionContextsCleared" => {
                self.origins.retain(|(own_session, _), _| *own_session != session);
                return None;
            }
            "consoleAPICalled" if matches!(event.text("type")?.as_str(), "error" | "assert") => {
                let arguments: Array = property(event.0, "args").dyn_into().ok()?;
                let error = arguments.iter().find(|each| property(each, "subtype") == "error");
                (
                    event.number("executionContextId")?,
                    arguments.iter().filter_map(|each| spell(&each)).collect::<Vec<_>>().join(" "),
                    error.and_then(|error| spell(&error)),
                )
            }
            "exceptionThrown" => {
                let exception = Some(property(event.0, "exceptionDetails.exception"));
                let thrown = spell(&exception.filter(|it| !is_kept_input(it))?).unwrap_or_default();
                let text = format!("Uncaught {thrown}");
                let top_frame = thrown_at(event).filter(|_| !text.contains("\n    at ")).unwrap_or_default();
                let exception = Some(format!("{text}{top_frame}"));
                (event.number("exceptionDetails.executionContextId")?, text, exception)
            }
            _ => return None,
        };
        Some(BrowserEvent::ConsoleError {
            origin: self.origin(session, context)?,
            text,
            is_uncaught: name == "exceptionThrown",
            exception,
        })
    }
}

/// A line of a stack trace, for a thrown value that has none, such as a string.
fn thrown_at(event: &Parameters) -> Option<String> {
    let frame = property(event.0, "exceptionDetails.stackTrace.callFrames.0");
    let place = if frame.is_object() { frame } else { property(event.0, "exceptionDetails") };
    let place = Parameters(&place);
    let (line, column) = (place.number("lineNumber")? + 1, place.number("columnNumber")? + 1);
    Some(format!("\n    at {}:{line}:{column}", place.text("url")?))
}

/// A logged value. An object's preview is left out: Chrome cuts its strings short, past redacting.
fn spell(remote_object: &JsValue) -> Option<String> {
    let object = Parameters(remote_object);
    object
        .text("value")
        .or_else(|| object.text("description"))
        .or_else(|| js_sys::JSON::stringify(&property(remote_object, "value")).ok()?.as_string())
}

fn network_event(process: Process, name: &str, event: &Parameters) -> Option<BrowserEvent> {
    let id = event.text("requestId")?;
    Some(match name {
        "requestWillBeSent" => {
            let request = NewRequest {
                page: event.text("documentURL")?,
                timers: timers_in(property(event.0, "initiator.stack")),
                redirected: event.number("redirectResponse.status").map(|status| status as u16),
                ..request_in(event, &event.text("type").unwrap_or_default())?
            };
            BrowserEvent::RequestStarted { id, request }
        }
        "responseReceived" => {
            let length = header(&property(event.0, "response.headers"), "content-length");
            let reply = Reply {
                status: event.number("response.status")? as u16,
                media_type: event.text("response.mimeType").unwrap_or_default(),
                length: length.and_then(|length| length.parse().ok()),
                process,
                document: document_response(event),
                is_from_service_worker: property(event.0, "response.fromServiceWorker").is_truthy(),
            };
            BrowserEvent::ResponseArrived { id, reply }
        }
        "webSocketCreated" => BrowserEvent::Bypass(Bypass::Open),
        "webSocketFrameSent" => BrowserEvent::Bypass(Bypass::Used),
        "dataReceived" => BrowserEvent::DataArrived { id, bytes: event.number("dataLength")? as usize },
        "loadingFinished" => BrowserEvent::RequestEnded { id, error: None },
        "loadingFailed" => {
            let was_cancelled = property(event.0, "canceled").is_truthy();
            BrowserEvent::RequestEnded { id, error: event.text("errorText").filter(|_| !was_cancelled) }
        }
        _ => return None,
    })
}

fn request_in(event: &Parameters, resource_type: &str) -> Option<NewRequest> {
    let kind = match resource_type {
        "Document" => RequestKind::Document,
        "XHR" | "Fetch" => RequestKind::Fetch,
        // A worker's script has no loader, and its end is reported in the worker's own target.
        "Script" if !event.text("loaderId")?.is_empty() => RequestKind::Script,
        "Stylesheet" => RequestKind::StyleSheet,
        "Ping" => RequestKind::Beacon,
        _ => RequestKind::Other,
    };
    let (method, url) = (event.text("request.method")?, event.text("request.url")?);
    let body = event.text("request.postData").unwrap_or_default();
    let headers = (kind == RequestKind::Fetch).then(|| property(event.0, "request.headers"));
    Some(NewRequest {
        method,
        headers: headers.and_then(from_js::<HashMap<_, _>>).into_iter().flatten().collect(),
        page: url.clone(),
        url,
        body,
        kind,
        timers: Timers::default(),
        redirected: None,
    })
}

fn held_request(process: Process, event: &Parameters) -> Option<BrowserEvent> {
    Some(BrowserEvent::RequestHeld(HeldRequest {
        process,
        ticket: event.text("requestId")?,
        id: event.text("networkId").unwrap_or_default(),
        is_redirect: event.text("redirectedRequestId").is_some(),
        request: request_in(event, &event.text("resourceType")?)?,
    }))
}

/// Each parent of an asynchronous stack is named for the call that scheduled its child.
fn timers_in(stack: JsValue) -> Timers {
    let stacks = std::iter::successors(Some(stack), |stack| Some(property(stack, "parent")));
    let calls =
        stacks.take_while(JsValue::is_object).filter_map(|stack| property(&stack, "description").as_string());
    calls.fold(Timers::default(), |Timers { timeouts, has_interval }, call| Timers {
        timeouts: timeouts.saturating_add((call == "setTimeout").into()),
        has_interval: has_interval || call == "setInterval",
    })
}

fn document_response(event: &Parameters) -> Option<DocumentResponse> {
    event.text("type").filter(|kind| kind == "Document")?;
    let headers = property(event.0, "response.headers");
    let policies = ["content-security-policy", "content-security-policy-report-only"]
        .map(|name| header(&headers, name).unwrap_or_default());
    Some(DocumentResponse {
        url: event.text("response.url")?,
        server_id: header(&headers, SERVER_HEADER),
        security_policies: policies.join("\n"),
    })
}

fn header(headers: &JsValue, wanted: &str) -> Option<String> {
    let names = Object::keys(headers.dyn_ref::<Object>()?);
    let name =
        names.iter().filter_map(|name| name.as_string()).find(|name| name.eq_ignore_ascii_case(wanted))?;
    property(headers, &name).as_string()
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use serde_json::{Value, json};
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;
    use crate::api::to_js;

    fn translate(events: &[(&str, Value)]) -> Vec<BrowserEvent> {
        let mut translator = Translator { top_frame: "top".into(), ..Translator::new(TabId(1)) };
        events
            .iter()
            .filter_map(|(method, parameters)| translator.translate(None, method, &to_js(parameters)))
            .collect()
    }

    #[wasm_bindgen_test]
    fn only_the_top_frame_leaving_for_another_document_starts_a_navigation() {
        let started = |frame, kind| {
            (
                "Page.frameStartedNavigating",
                json!({ "frameId": frame, "loaderId": "L", "navigationType": kind }),
            )
        };
        let events = [
            started("inner", "differentDocument"),
            started("top", "historySameDocument"),
            started("top", "reload"),
        ];
        assert_eq!(translate(&events), [BrowserEvent::NavigationStarted { request: "L".into() }]);
    }

    #[wasm_bindgen_test]
    fn a_console_error_carries_the_origin_that_logged_it() {
        let arguments =
            json!([{ "value": "Saving failed:" }, { "value": 503, "description": "503" }, { "value": true }]);
        let events = [
            ("Runtime.executionContextCreated", json!({ "context": { "id": 4, "origin": "http://a.test" } })),
            (
                "Runtime.consoleAPICalled",
                json!({ "type": "log", "executionContextId": 4, "args": arguments }),
            ),
            (
                "Runtime.consoleAPICalled",
                json!({ "type": "error", "executionContextId": 4, "args": arguments }),
            ),
        ];
        let expected = BrowserEvent::ConsoleError {
            origin: "http://a.test".into(),
            text: "Saving failed: 503 true".into(),
            is_uncaught: false,
            exception: None,
        };
        assert_eq!(translate(&events), [expected]);
    }

    #[wasm_bindgen_test]
    fn the_server_header_is_read_in_any_case() {
        let response =
            json!({ "url": "http://a.test/", "status": 200, "headers": { "X-CueCast-Server": "ours" } });
        let events = translate(&[(
            "Network.responseReceived",
            json!({ "requestId": "1", "type": "Document", "response": response }),
        )]);
        let BrowserEvent::ResponseArrived { reply: Reply { document: Some(document), .. }, .. } = &events[0]
        else {
            panic!("{events:?}")
        };
        assert_eq!(document.server_id.as_deref(), Some("ours"));
    }
}
