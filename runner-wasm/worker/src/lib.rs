//! The service worker's wasm: gives the core its clock, storage, network and browser, and starts it.

mod api;
mod browser;
mod debugger_events;
mod device;
mod input;
mod paint;
mod ports;
mod tabs;

use std::rc::Rc;

use cuecast_core::host::Inbox;
use cuecast_protocol::runner::Pairing;
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::console;

use crate::ports::Ports;
use crate::tabs::Tabs;

/// The core's [`Host`](cuecast_core::host::Host), in Chrome.
struct Chrome {
    pairing: Pairing,
    inbox: Rc<Inbox>,
    tabs: Rc<Tabs>,
    ports: Rc<Ports>,
}

/// Runs for as long as the worker does.
#[wasm_bindgen]
pub async fn run() {
    std::panic::set_hook(Box::new(|panic| complain(&panic.to_string())));
    let Some(pairing) = device::read_pairing().await else {
        return complain(
            "This copy of the extension is not paired with a server. See `cuecast extension --help`.",
        );
    };
    let inbox = Rc::<Inbox>::default();
    let chrome =
        Chrome { tabs: Tabs::watch(inbox.clone()).await, ports: Ports::new(inbox.clone()), inbox, pairing };
    cuecast_core::run_forever(&chrome, &chrome.pairing, complain).await;
}

fn complain(message: &str) {
    console::error_1(&format!("CueCast: {message}").into());
}

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
