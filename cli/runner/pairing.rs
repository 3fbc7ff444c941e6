//! Which server a runner works for: reading that from the environment, and checking it with the server.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use cuecast_protocol::PlainSecret;
use cuecast_protocol::runner::{Check, ErrorReply, PREFIX, Pairing, SERVER_HEADER};
use reqwest::{Client, Response, StatusCode};

use crate::client::connection::{RUNNER_TOKEN, URL, checked_url, variable};
use crate::client::{http, version};

const CHECK_TIMEOUT: Duration = Duration::from_secs(5);
const WATCH_INTERVAL: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct NameArg {
    /// The runner's name on the server [default: this computer's name]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
}

/// Whether the user has begun to give a pairing. A URL alone has other uses.
pub fn is_in_env() -> bool {
    variable(RUNNER_TOKEN).is_some()
}

pub fn from_env(name: NameArg) -> Result<Pairing> {
    let url = variable(URL).ok_or_else(|| anyhow!("set {URL} to the URL that `cuecast serve` prints"))?;
    with_token_in_env(checked_url(&url)?, name.name)
}

/// With no `name`, it goes by this computer's.
pub fn with_token_in_env(server_url: String, name: Option<String>) -> Result<Pairing> {
    let token = variable(RUNNER_TOKEN)
        .ok_or_else(|| anyhow!("set {RUNNER_TOKEN} to the runner token that `cuecast init` prints"))?;
    ensure!(
        token.bytes().all(|byte| byte.is_ascii_graphic()),
        "{RUNNER_TOKEN} holds characters that no token has. Copy the runner token again"
    );
    Ok(Pairing {
        server_url,
        runner_token: PlainSecret::new(token),
        name: name.unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned()),
        throwaway_profile: false,
        device_id: None,
        reserved: false,
        by_sign_in: false,
    })
}

/// Fails on errors that a retry cannot fix. A server that is down only gets a warning: the extension keeps trying.
pub async fn check(pairing: &Pairing) -> Result<()> {
    let url = &pairing.server_url;
    let trouble = match ask(&http::client(url)?, pairing).await {
        Err(error) => anyhow::Error::new(error).root_cause().to_string(),
        Ok(reply) if reply.status().is_server_error() => reply.status().to_string(),
        Ok(reply) if !reply.headers().contains_key(SERVER_HEADER) => {
            bail!("{url} is not a CueCast server: it answered {}. Check {URL}", reply.status())
        }
        Ok(reply) => {
            ensure_accepted(url, reply).await?;
            return version::check(url).await;
        }
    };
    let advice = http::certificate_advice(&trouble).unwrap_or("The runner will keep trying");
    eprintln!("warning: cannot reach {url}: {trouble}. {advice}");
    Ok(())
}

/// Returns only once the server refuses the token or the runner, which nobody may see in the side panel.
pub async fn watch(pairing: &Pairing) -> Result<Infallible> {
    let client = http::client(&pairing.server_url)?;
    loop {
        tokio::time::sleep(WATCH_INTERVAL).await;
        if let Ok(reply) = ask(&client, pairing).await {
            ensure_accepted(&pairing.server_url, reply).await?;
        }
    }
}

async fn ask(client: &Client, pairing: &Pairing) -> reqwest::Result<Response> {
    let request = client.post(format!("{}{PREFIX}/check", pairing.server_url)).timeout(CHECK_TIMEOUT);
    let check = Check { device_id: pairing.device_id.clone() };
    request.bearer_auth(pairing.runner_token.expose()).json(&check).send().await
}

/// A proxy's own refusal may pass, and does not count.
async fn ensure_accepted(url: &str, reply: Response) -> Result<()> {
    let status = reply.status();
    if !reply.headers().contains_key(SERVER_HEADER)
        || !matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
    {
        return Ok(());
    }
    let why = reply.json::<ErrorReply>().await.map_or_else(|_| status.to_string(), |it| it.error.message);
    match status {
        StatusCode::FORBIDDEN => bail!(
            "{url} gives this runner no jobs. {why} To start a new runner, give it another --name, or a new --profile \
             if it has one"
        ),
        _ => bail!("{url} refused {RUNNER_TOKEN}, so this runner takes no jobs. {why}"),
    }
}
