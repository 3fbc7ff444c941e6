//! The service worker's wasm: gives the core its clock, storage, network and browser, and starts it.

mod api;
mod badge;
mod bridge;
mod browser;
mod debugger_events;
mod device;
mod file_chooser;
mod input;
mod link;
mod manual;
mod paint;
mod panel;
mod ports;
mod scripts;
mod tabs;

use std::rc::Rc;

use cuecast_core::Station;
use cuecast_core::host::{Inbox, race};
use cuecast_protocol::{Language, Text};
use futures::future::join3;
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;
use wasm_bindgen_futures::spawn_local;
use web_sys::console;

use crate::link::Link;
use crate::panel::Panels;
use crate::ports::Ports;
use crate::tabs::Tabs;

/// The core's [`Host`](cuecast_core::host::Host), in Chrome.
struct Chrome {
    link: Link,
    station: Station,
    panels: Panels,
    inbox: Rc<Inbox>,
    tabs: Rc<Tabs>,
    ports: Rc<Ports>,
}

/// Starts what runs for as long as the worker does. Returns the function that takes each incoming port.
#[wasm_bindgen]
pub async fn run() -> JsValue {
    std::panic::set_hook(Box::new(|panic| complain(&panic.to_string())));
    let inbox = Rc::<Inbox>::default();
    let chrome = Rc::new(Chrome {
        link: Link::load().await,
        station: Station::default(),
        panels: Panels::default(),
        tabs: Tabs::watch(inbox.clone()).await,
        ports: Ports::new(inbox.clone()),
        inbox,
    });
    // Session storage is empty when the browser has started, and when the extension was installed or reloaded.
    if device::load::<bool>("session", "bridged").await.is_none() {
        bridge::install(chrome.link.console()).await;
        device::store("session", "bridged", true.into()).await;
    }
    let working = chrome.clone();
    spawn_local(async move {
        join3(
            working.take_jobs(),
            cuecast_core::manual::serve(&*working, &working.station.browser_lock),
            working.keep_showing_status(),
        )
        .await;
    });
    api::callback(move |[port, ..]| chrome.admit(port))
}

/// Renders a [`Text`] for the side panel, in the language of a tag such as `zh-CN`.
#[wasm_bindgen]
pub fn say(text: JsValue, language: &str) -> String {
    api::from_js::<Text>(text).unwrap_or_default().say(Language::for_tag(language).unwrap_or_default())
}

impl Chrome {
    async fn take_jobs(&self) {
        loop {
            let moved = self.link.moved.raised();
            match self.link.pairing() {
                Ok(pairing) => {
                    race(cuecast_core::run_forever(self, &pairing, &self.station, complain), moved).await;
                    self.tabs.close_all().await;
                }
                Err(missing) => {
                    self.station.show(missing);
                    moved.await;
                }
            }
        }
    }
}

fn complain(message: &str) {
    console::error_1(&format!("CueCast: {message}").into());
}

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
