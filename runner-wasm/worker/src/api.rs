//! Calls into `chrome.*` by name, with JSON for arguments and a deadline on every call.

use cuecast_core::host::{BrowserError, BrowserResult, Millis};
use cuecast_protocol::{Language, text};
use js_sys::{Array, Function, Promise, Reflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::WorkerGlobalScope;

use crate::busy;

/// Some commands never return in a hidden tab or a page that hangs.
pub const CALL_LIMIT: Millis = 35_000;

/// How Chrome words it when a tab or document goes away under a call.
const GONE: [&str; 6] = [
    "No tab with",
    "not attached",
    "Not attached",
    "Detached while",
    "navigated or closed",
    "No target with given id",
];

pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&Serializer::json_compatible()).expect("JSON converts to JavaScript")
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Option<T> {
    serde_wasm_bindgen::from_value(value).ok()
}

/// `undefined` where any part of the dotted `path` is missing.
pub fn property(object: &JsValue, path: &str) -> JsValue {
    path.split('.')
        .fold(object.clone(), |object, name| Reflect::get(&object, &name.into()).unwrap_or_default())
}

pub fn global_scope() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn chrome() -> JsValue {
    property(&js_sys::global(), "chrome")
}

/// Calls the method at `path`, such as `onMessage.addListener`, at once.
pub fn invoke(object: &JsValue, path: &str, arguments: &[JsValue]) -> Result<JsValue, JsValue> {
    let owner = path.rsplit_once('.').map_or_else(|| object.clone(), |(owner, _)| property(object, owner));
    let method: Function = property(object, path)
        .dyn_into()
        .map_err(|_| js_sys::Error::new(&format!("{path} is not available")))?;
    method.apply(&owner, &arguments.iter().collect::<Array>())
}

/// Starts `chrome.<path>(...arguments)` now, so that calls made together reach the browser together and in order.
pub fn call<T: DeserializeOwned>(
    path: &str,
    arguments: &[Value],
) -> impl Future<Output = BrowserResult<T>> + use<T> {
    let started = invoke(&chrome(), path, &arguments.iter().map(to_js).collect::<Vec<_>>());
    let promise = started.map_or_else(|error| Promise::reject(&error), |result| Promise::resolve(&result));
    let ending = JsFuture::from(promise);
    async move {
        let result = busy::answer(CALL_LIMIT, ending).await.ok_or(BrowserError::Unresponsive)?;
        from_js(result.map_err(|error| classify(&error))?)
            .ok_or_else(|| BrowserError::Failed(text!("browser-bad-reply")))
    }
}

/// [`call`], for its effect alone.
pub fn perform(path: &str, arguments: &[Value]) -> impl Future<Output = BrowserResult<()>> + use<> {
    let ending = call::<serde::de::IgnoredAny>(path, arguments);
    async move { ending.await.map(drop) }
}

/// The one that Chrome chose among `_locales`.
pub fn language() -> Language {
    let tag = invoke(&chrome(), "i18n.getMessage", &["language".into()]).ok();
    tag.and_then(|tag| Language::for_tag(&tag.as_string()?)).unwrap_or_default()
}

pub fn classify(error: &JsValue) -> BrowserError {
    match property(error, "message").as_string() {
        Some(message) if GONE.iter().any(|wording| message.contains(wording)) => BrowserError::Gone,
        Some(message) => BrowserError::Failed(message.into()),
        None => BrowserError::Failed(text!("browser-no-reason")),
    }
}

/// A function that JavaScript may call for as long as the worker lives. Missing arguments are `undefined`.
pub fn callback(handler: impl Fn([JsValue; 3]) + 'static) -> JsValue {
    Closure::<dyn Fn(JsValue, JsValue, JsValue)>::new(move |first, second, third| {
        handler([first, second, third])
    })
    .into_js_value()
}

pub fn listen(event: &str, handler: impl Fn([JsValue; 3]) + 'static) {
    invoke(&chrome(), &format!("{event}.addListener"), &[callback(handler)])
        .expect("the manifest has this event's permission");
}
