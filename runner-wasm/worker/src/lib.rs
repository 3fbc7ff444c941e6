//! The service worker's wasm: gives the core its clock, storage, network and browser, and starts it.

mod api;
mod bridge;
mod busy;
mod chrome;
mod clock;
mod debugger;
mod debugger_events;
mod downloads;
mod file_chooser;
mod http;
mod input;
mod paint;
mod ports;
mod request_tab;
mod scripts;
mod status;
mod storage;
mod tabs;

use cuecast_protocol::{Language, Text};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::chrome::{Chrome, complain};

/// What `worker.js` passes its events on to.
#[wasm_bindgen]
pub struct Worker(std::rc::Rc<Chrome>);

#[wasm_bindgen]
impl Worker {
    pub fn admit(&self, port: JsValue) {
        self.0.admit(port);
    }

    #[wasm_bindgen(js_name = takeReports)]
    pub fn take_reports(&self, reports: JsValue, sender: JsValue) {
        self.0.take_reports(reports, &sender);
    }
}

/// Starts what runs for as long as the worker does.
#[wasm_bindgen]
pub async fn run() -> Worker {
    std::panic::set_hook(Box::new(|panic| complain(&panic.to_string())));
    Worker(Chrome::start().await)
}

/// Renders a [`Text`] for the side panel, in the language of a tag such as `zh-CN`.
#[wasm_bindgen]
pub fn say(text: JsValue, language: &str) -> String {
    api::from_js::<Text>(text).unwrap_or_default().say(Language::for_tag(language).unwrap_or_default())
}

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
