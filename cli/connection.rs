//! Which server a command talks to, and with which API token.
//!
//! Both come from the user alone: the environment, or what is saved in their agents' own configuration. A saved token
//! goes only to the server that it was saved with.

use anyhow::{Result, bail, ensure};
use cuecast_protocol::PlainSecret;

use crate::agent::Client;
use crate::pairing::{self, URL, variable};

/// There is no option for the token, because other users can read a command line.
pub const TOKEN: &str = "CUECAST_TOKEN";

#[derive(clap::Args)]
pub struct UrlArg {
    /// The server [default: the one that `cuecast agent install` saved]
    #[arg(long, env = URL, hide_env_values = true)]
    url: Option<String>,
}

#[derive(Clone)]
pub struct Connection {
    pub url: String,
    pub token: PlainSecret,
}

impl UrlArg {
    pub fn server(&self) -> Result<String> {
        if let Some(url) = self.url.as_deref().filter(|url| !url.is_empty()) {
            return server_url(url);
        }
        let mut saved: Vec<_> = Client::ALL.iter().filter_map(|client| client.saved().ok()?).collect();
        saved.dedup_by(|one, other| one.url == other.url);
        let [only] = &saved[..] else {
            ensure!(saved.is_empty(), "your agents name different servers. Choose one with --url or {URL}");
            bail!("no server is set. Pass --url, or set {URL}")
        };
        if let (Some(given), Some(own)) = (token_in_env()?, &only.token) {
            ensure!(
                given.expose() == own.expose(),
                "{TOKEN} is not the token saved for {}. Name its server with --url or {URL}",
                only.url
            );
        }
        Ok(only.url.clone())
    }

    pub fn connection(&self) -> Result<Connection> {
        let url = self.server()?;
        match token_in_env()?.or_else(|| saved_token(&url)) {
            Some(token) => Ok(Connection { url, token }),
            None => bail!("there is no API token for {url}. Set {TOKEN}, or run `cuecast agent install`"),
        }
    }
}

pub fn token_in_env() -> Result<Option<PlainSecret>> {
    variable(TOKEN).as_deref().map(checked_token).transpose()
}

pub fn saved_token(url: &str) -> Option<PlainSecret> {
    let saved = Client::ALL.iter().filter_map(|client| client.saved().ok()?);
    saved.filter(|saved| saved.url == url).find_map(|saved| saved.token)
}

pub fn checked_token(text: &str) -> Result<PlainSecret> {
    let text = text.trim();
    ensure!(
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)),
        "that is not an API token. Copy it again: it starts with cuecast_api_"
    );
    Ok(PlainSecret::new(text))
}

/// People also give the MCP endpoint, or a local console's address, whose name only browsers resolve.
pub fn server_url(text: &str) -> Result<String> {
    let mut url = url::Url::parse(&pairing::server_url(text)?)?;
    if url.host_str() == Some("cuecast.localhost") {
        url.set_host(Some("localhost"))?;
    }
    let path = url.path().trim_end_matches("/mcp").to_owned();
    url.set_path(&path);
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_console_and_the_endpoint_name_the_same_server() {
        for text in ["http://localhost:7420/", "http://localhost:7420/mcp", "http://cuecast.localhost:7420"] {
            assert_eq!(server_url(text).unwrap(), "http://localhost:7420");
        }
        assert_eq!(server_url("https://mcp/").unwrap(), "https://mcp");
    }
}
