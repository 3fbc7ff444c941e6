//! The core's host in Chrome: one file for each of its traits, the link to the server, and the side panel's ports.

mod browser;
mod calendar;
mod device;
mod downloads;
mod link;
mod manual;
mod panel;
mod requests;

use std::rc::Rc;

use cuecast_core::RunnerControl;
use cuecast_core::host::{Inbox, race};
use futures::future::join3;
use wasm_bindgen_futures::spawn_local;
use web_sys::console;

use self::link::Link;
use self::panel::Panels;
use crate::ports::Ports;
use crate::request_tab::RequestTabs;
use crate::tabs::Tabs;
use crate::{bridge, storage};

pub struct Chrome {
    link: Link,
    control: RunnerControl,
    panels: Panels,
    inbox: Rc<Inbox>,
    tabs: Rc<Tabs>,
    request_tabs: Rc<RequestTabs>,
    ports: Rc<Ports>,
}

impl Chrome {
    pub async fn start() -> Rc<Self> {
        let inbox = Rc::<Inbox>::default();
        let chrome = Rc::new(Self {
            link: Link::load().await,
            control: RunnerControl::default(),
            panels: Panels::default(),
            tabs: Tabs::watch(inbox.clone()).await,
            request_tabs: RequestTabs::watch().await,
            ports: Ports::new(inbox.clone()),
            inbox,
        });
        // Session storage is empty when the browser has started, and when the extension was installed or reloaded.
        if storage::load::<bool>("session", "bridged").await.is_none() {
            bridge::install(chrome.link.console()).await;
            storage::store("session", "bridged", true.into()).await;
        }
        let working = chrome.clone();
        spawn_local(async move {
            join3(
                working.take_jobs(),
                cuecast_core::manual::serve(&*working, &working.control.browser_lock),
                working.keep_showing_status(),
            )
            .await;
        });
        chrome
    }

    async fn take_jobs(&self) {
        loop {
            let moved = self.link.moved.raised();
            match self.link.pairing() {
                Ok(pairing) => {
                    race(cuecast_core::run_forever(self, &pairing, &self.control, complain), moved).await;
                    self.tabs.close_all().await;
                }
                Err(missing) => {
                    self.control.show(missing);
                    moved.await;
                }
            }
        }
    }
}

pub fn complain(message: &str) {
    console::error_1(&format!("CueCast: {message}").into());
}
