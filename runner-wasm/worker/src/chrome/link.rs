//! The one server that this browser works for, and the credential that it has there.

use std::cell::RefCell;

use cuecast_core::host::{Device, Memory, Signal};
use cuecast_core::{CallError, RunnerState, describe_device, origin_of, post, typed_origins};
use cuecast_protocol::runner::{AskStanding, Home, Pair, Paired, Pairing, Takes};
use cuecast_protocol::{PlainSecret, Text};
use futures::lock::Mutex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Chrome;
use crate::{api, bridge, http, storage};

const FAREWELL_LIMIT: u64 = 3_000;

pub struct Link {
    /// From a `config.json` with a runner token, which leaves nothing to sign in for.
    fixed: Option<Pairing>,
    stored: RefCell<Stored>,
    /// Held while the pairing changes, since several console tabs may offer at once.
    changing: Mutex<()>,
    /// The runner must start over: its server has changed, or it has gained or lost its credential.
    pub moved: Signal,
}

/// In local storage, which `worker.js` closes to content scripts.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Stored {
    /// What `config.json` named. A download from another server overrules a URL that was typed.
    home: Option<String>,
    server: Option<String>,
    paired: Option<Paired>,
    revoked: bool,
}

#[derive(Serialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Refusal {
    BadAddress,
    NotCuecast,
    Unreachable,
    Busy,
    Refused { message: Text },
}

impl From<CallError> for Refusal {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Unreachable => Self::Unreachable,
            CallError::Refused { message, .. } => Self::Refused { message },
        }
    }
}

impl Link {
    pub async fn load() -> Self {
        let home = http::read_config::<Home>().await.and_then(|home| origin_of(&home.server_url));
        let stored = storage::load::<Stored>("local", "link").await.filter(|stored| stored.home == home);
        Self {
            fixed: http::read_config().await,
            stored: RefCell::new(stored.unwrap_or(Stored {
                server: home.clone(),
                home,
                ..Stored::default()
            })),
            changing: Mutex::new(()),
            moved: Signal::default(),
        }
    }

    pub fn server(&self) -> Option<String> {
        self.fixed.as_ref().map(|fixed| fixed.server_url.clone()).or_else(|| self.console())
    }

    /// The origin whose top frames may pair this browser.
    pub fn console(&self) -> Option<String> {
        self.stored.borrow().server.clone().filter(|_| self.fixed.is_none())
    }

    pub fn has_runner_token(&self) -> bool {
        self.fixed.is_some()
    }

    pub fn is_throwaway(&self) -> bool {
        self.fixed.as_ref().is_some_and(|fixed| fixed.throwaway_profile)
    }

    /// The error says what is missing.
    pub fn pairing(&self) -> Result<Pairing, RunnerState> {
        match (&self.fixed, self.stored.borrow().clone()) {
            (Some(fixed), _) => Ok(fixed.clone()),
            (_, Stored { server: None, .. }) => Err(RunnerState::NoServer),
            (_, Stored { revoked: true, .. }) => Err(RunnerState::Revoked),
            (_, Stored { paired: None, .. }) => Err(RunnerState::SignedOut),
            (_, Stored { server: Some(server_url), paired: Some(paired), .. }) => Ok(Pairing {
                server_url,
                runner_token: paired.credential,
                name: browser_name(),
                throwaway_profile: false,
                device_id: None,
                reserved: false,
                by_sign_in: true,
            }),
        }
    }

    async fn change(&self, edit: impl FnOnce(&mut Stored)) {
        let mut stored = self.stored.borrow().clone();
        edit(&mut stored);
        storage::store("local", "link", json!(stored)).await;
        let old = self.stored.replace(stored.clone());
        if old.server != stored.server || old.paired.is_none() || stored.paired.is_none() {
            self.moved.raise();
        }
    }
}

impl Chrome {
    /// `ask_for_code` gets the id of the pairing that the browser holds, and gives a code if it should pair anew.
    pub async fn pair(&self, ask_for_code: impl AsyncFnOnce(Option<String>) -> Option<PlainSecret>) {
        let _changing = self.link.changing.lock().await;
        let held = self.link.stored.borrow().paired.as_ref().map(|paired| paired.pairing_id.clone());
        let Some(code) = ask_for_code(held).await else { return };
        let pair = Pair { code, device: describe_device(self, browser_name(), false).await };
        match post::<Paired>(self, "/pair", &pair, None).await {
            Ok(paired) => {
                // Someone else's sign-in, or another organisation's, must not stay behind as a runner.
                self.give_up_credential().await;
                self.link.change(|stored| (stored.paired, stored.revoked) = (Some(paired), false)).await;
                self.control.retry_now();
                self.update_standing(None).await.ok();
            }
            Err(CallError::Refused { status: 403, .. }) => {
                self.give_up_credential().await;
                self.link.change(|stored| (stored.paired, stored.revoked) = (None, true)).await;
            }
            Err(CallError::Refused { outdated: Some(side), .. }) => self.control.show(side.into()),
            Err(CallError::Refused { status: 400, message, .. }) => {
                self.control.show(RunnerState::Refused { message })
            }
            // The next console page tries again.
            Err(_) => {}
        }
    }

    pub async fn choose_server(&self, typed: &str) -> Result<(), Refusal> {
        let console = find_console(typed).await?;
        if self.link.has_runner_token() || self.control.has_job() || self.panels.is_recording() {
            return Err(Refusal::Busy);
        }
        let _changing = self.link.changing.lock().await;
        if self.link.console().as_ref() != Some(&console) {
            self.give_up_credential().await;
            // The device's id is a secret between it and one server.
            self.remember(Memory::DeviceId, None).await;
            self.link
                .change(|stored| {
                    (stored.server, stored.paired, stored.revoked) = (Some(console), None, false)
                })
                .await;
        }
        bridge::install(self.link.console()).await;
        Ok(())
    }

    /// After a revocation, which stands: the browser comes back as another device.
    pub async fn connect_again(&self) {
        let _changing = self.link.changing.lock().await;
        if self.control.state() == RunnerState::Revoked {
            self.remember(Memory::DeviceId, None).await;
            self.link.change(|stored| (stored.paired, stored.revoked) = (None, false)).await;
            bridge::install(self.link.console()).await;
        }
    }

    /// Without `takes` it only reads what an admin may have changed.
    pub async fn update_standing(&self, takes: Option<Takes>) -> Result<(), Refusal> {
        let runner_id = self.control.standing().ok_or(Refusal::Unreachable)?.runner_id;
        let standing = post(self, "/standing", &AskStanding { runner_id, takes }, None).await?;
        self.control.set_standing(standing);
        Ok(())
    }

    async fn give_up_credential(&self) {
        if self.link.pairing().is_ok() {
            post::<IgnoredAny>(self, "/unpair", &json!({}), Some(FAREWELL_LIMIT)).await.ok();
        }
    }
}

async fn find_console(typed: &str) -> Result<String, Refusal> {
    let mut refusal = Refusal::BadAddress;
    for origin in typed_origins(typed) {
        match http::visit(&origin).await {
            Some(Some(url)) => return origin_of(&url).ok_or(Refusal::NotCuecast),
            Some(None) => refusal = Refusal::NotCuecast,
            None if matches!(refusal, Refusal::BadAddress) => refusal = Refusal::Unreachable,
            None => {}
        }
    }
    Err(refusal)
}

/// Such as `Chrome, macOS`. It tells one user's browsers apart.
fn browser_name() -> String {
    let platform = api::property(&js_sys::global(), "navigator.userAgentData.platform").as_string();
    format!("Chrome, {}", platform.unwrap_or_default())
}
