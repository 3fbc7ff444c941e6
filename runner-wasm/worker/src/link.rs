//! The one server that this browser works for, and the credential that it has there.

use std::cell::RefCell;

use cuecast_core::host::{Device, Memory, Signal};
use cuecast_core::{Activity, CallError, describe_device, origin_of, post, typed_origins};
use cuecast_protocol::PlainSecret;
use cuecast_protocol::runner::{AskStanding, Home, Pair, Paired, Pairing, Takes};
use futures::lock::Mutex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::panel::Refusal;
use crate::{Chrome, bridge, device};

const FAREWELL_LIMIT: u64 = 3_000;

pub struct Link {
    /// From a `config.json` with a runner token, which leaves nothing to sign in for.
    fixed: Option<Pairing>,
    kept: RefCell<Kept>,
    /// Held while the pairing changes, since several console tabs may offer at once.
    changing: Mutex<()>,
    /// The runner must start over: its server has changed, or it has gained or lost its credential.
    pub moved: Signal,
}

/// In local storage, which `worker.js` closes to content scripts.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Kept {
    /// What `config.json` named. A download from another server overrules a URL that was typed.
    home: Option<String>,
    server: Option<String>,
    paired: Option<Paired>,
    revoked: bool,
}

impl Link {
    pub async fn load() -> Self {
        let home = device::read_config::<Home>().await.and_then(|home| origin_of(&home.server_url));
        let kept = device::load::<Kept>("local", "link").await.filter(|kept| kept.home == home);
        Self {
            fixed: device::read_config().await,
            kept: RefCell::new(kept.unwrap_or(Kept { server: home.clone(), home, ..Kept::default() })),
            changing: Mutex::new(()),
            moved: Signal::default(),
        }
    }

    pub fn server(&self) -> Option<String> {
        self.fixed.as_ref().map(|fixed| fixed.server_url.clone()).or_else(|| self.console())
    }

    /// The origin whose top frames may pair this browser.
    pub fn console(&self) -> Option<String> {
        self.kept.borrow().server.clone().filter(|_| self.fixed.is_none())
    }

    pub fn has_runner_token(&self) -> bool {
        self.fixed.is_some()
    }

    pub fn is_throwaway(&self) -> bool {
        self.fixed.as_ref().is_some_and(|fixed| fixed.throwaway_profile)
    }

    /// The error says what is missing.
    pub fn pairing(&self) -> Result<Pairing, Activity> {
        match (&self.fixed, self.kept.borrow().clone()) {
            (Some(fixed), _) => Ok(fixed.clone()),
            (_, Kept { server: None, .. }) => Err(Activity::NoServer),
            (_, Kept { revoked: true, .. }) => Err(Activity::Revoked),
            (_, Kept { paired: None, .. }) => Err(Activity::SignedOut),
            (_, Kept { server: Some(server_url), paired: Some(paired), .. }) => Ok(Pairing {
                server_url,
                runner_token: paired.credential,
                name: device::browser_name(),
                throwaway_profile: false,
                device_id: None,
                reserved: false,
                by_sign_in: true,
            }),
        }
    }

    async fn change(&self, edit: impl FnOnce(&mut Kept)) {
        let mut kept = self.kept.borrow().clone();
        edit(&mut kept);
        device::store("local", "link", json!(kept)).await;
        let old = self.kept.replace(kept.clone());
        if old.server != kept.server || old.paired.is_none() || kept.paired.is_none() {
            self.moved.raise();
        }
    }
}

impl Chrome {
    /// `ask_for_code` gets the id of the pairing that the browser holds, and gives a code if it should pair anew.
    pub async fn pair(&self, ask_for_code: impl AsyncFnOnce(Option<String>) -> Option<PlainSecret>) {
        let _changing = self.link.changing.lock().await;
        let held = self.link.kept.borrow().paired.as_ref().map(|paired| paired.pairing_id.clone());
        let Some(code) = ask_for_code(held).await else { return };
        let pair = Pair { code, device: describe_device(self, device::browser_name(), false).await };
        match post::<Paired>(self, "/pair", &pair, None).await {
            Ok(paired) => {
                // Someone else's sign-in, or another organisation's, must not stay behind as a runner.
                self.give_up_credential().await;
                self.link.change(|kept| (kept.paired, kept.revoked) = (Some(paired), false)).await;
                self.station.retry_now();
                self.update_standing(None).await.ok();
            }
            Err(CallError::Refused { status: 403, .. }) => {
                self.give_up_credential().await;
                self.link.change(|kept| (kept.paired, kept.revoked) = (None, true)).await;
            }
            Err(CallError::Refused { outdated: Some(side), .. }) => self.station.show(side.into()),
            Err(CallError::Refused { status: 400, message, .. }) => {
                self.station.show(Activity::Refused { message })
            }
            // The next console page tries again.
            Err(_) => {}
        }
    }

    pub async fn choose_server(&self, typed: &str) -> Result<(), Refusal> {
        let console = find_console(typed).await?;
        if self.link.has_runner_token() || self.station.has_job() || self.panels.is_recording() {
            return Err(Refusal::Busy);
        }
        let _changing = self.link.changing.lock().await;
        if self.link.console().as_ref() != Some(&console) {
            self.give_up_credential().await;
            // The device's id is a secret between it and one server.
            self.remember(Memory::DeviceId, None).await;
            self.link
                .change(|kept| (kept.server, kept.paired, kept.revoked) = (Some(console), None, false))
                .await;
        }
        bridge::install(self.link.console()).await;
        Ok(())
    }

    /// After a revocation, which stands: the browser comes back as another device.
    pub async fn connect_again(&self) {
        let _changing = self.link.changing.lock().await;
        if self.station.activity() == Activity::Revoked {
            self.remember(Memory::DeviceId, None).await;
            self.link.change(|kept| (kept.paired, kept.revoked) = (None, false)).await;
            bridge::install(self.link.console()).await;
        }
    }

    /// Without `takes` it only reads what an admin may have changed.
    pub async fn update_standing(&self, takes: Option<Takes>) -> Result<(), Refusal> {
        let runner_id = self.station.standing().ok_or(Refusal::Unreachable)?.runner_id;
        let standing = post(self, "/standing", &AskStanding { runner_id, takes }, None).await?;
        self.station.set_standing(standing);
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
        match device::visit(&origin).await {
            Some(Some(url)) => return origin_of(&url).ok_or(Refusal::NotCuecast),
            Some(None) => refusal = Refusal::NotCuecast,
            None if matches!(refusal, Refusal::BadAddress) => refusal = Refusal::Unreachable,
            None => {}
        }
    }
    Err(refusal)
}
