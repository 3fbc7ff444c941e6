//! `--local`: a headless runner that is reserved for one command's runs.

use std::path::PathBuf;

use anyhow::{Context, Result};
use cuecast_protocol::PROTOCOL_VERSION;
use cuecast_protocol::runner::{Pairing, Register, Registered};

use crate::client::Api;
use crate::client::connection::{Connection, RUNNER_TOKEN};
use crate::client::retry::RetryingApi;
use crate::runner::chrome::{self, Chrome, Profile};
use crate::runner::pairing;

/// All that can be checked before there is anything to run.
pub struct LocalRunner {
    program: PathBuf,
    pairing: Pairing,
    pub reservation: String,
}

impl LocalRunner {
    pub fn new(server_url: &str) -> Result<Self> {
        let reservation = format!("{:032x}", rand::random::<u128>());
        let pairing = pairing::with_token_in_env(server_url.to_owned(), None)?;
        let pairing = Pairing { device_id: Some(reservation.clone()), reserved: true, ..pairing };
        Ok(Self { program: chrome::find()?, pairing, reservation })
    }

    /// Registers in the extension's place. So the token is known to be good, and the server to keep other work away,
    /// before there is a browser that could take any.
    pub async fn reserve(&self, retrying: &RetryingApi) -> Result<()> {
        let Pairing { server_url, runner_token, name, .. } = self.pairing.clone();
        let api = Api::new(Connection { url: server_url, token: runner_token })?;
        let device = Register {
            device_id: self.reservation.clone(),
            name,
            version: env!("CARGO_PKG_VERSION").into(),
            protocol: PROTOCOL_VERSION,
            ephemeral: true,
            reserved: true,
        };
        let registering =
            retrying.with_retries(async || api.post::<Registered>("/runner/register", &device).await);
        retrying
            .unless_stopped(registering)
            .await
            .with_context(|| format!("cannot register with {RUNNER_TOKEN}"))?;
        Ok(())
    }

    pub fn spawn(&self) -> Result<Chrome> {
        Chrome::spawn(&self.program, Profile::prepare(None, self.pairing.clone())?, true)
    }

    pub async fn pair(&self, chrome: &mut Chrome) -> Result<()> {
        chrome.check_certificate(&self.pairing.server_url).await?;
        chrome.load_extension().await
    }
}
