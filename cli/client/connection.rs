//! A server's URL and a token for it, and the environment variables that give them.

use std::env;

use anyhow::{Context, Result, ensure};
use cuecast_protocol::PlainSecret;
use url::Url;

pub const URL: &str = "CUECAST_URL";
// Tokens have no options, because other users can read a command line.
pub const API_TOKEN: &str = "CUECAST_TOKEN";
pub const RUNNER_TOKEN: &str = "CUECAST_RUNNER_TOKEN";

#[derive(Clone)]
pub struct Connection {
    pub url: String,
    pub token: PlainSecret,
}

pub fn token_in_env() -> Result<Option<PlainSecret>> {
    variable(API_TOKEN).as_deref().map(checked_token).transpose()
}

pub fn checked_token(text: &str) -> Result<PlainSecret> {
    let text = text.trim();
    ensure!(
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)),
        "that is not an API token. Copy it again: it starts with cuecast_api_"
    );
    Ok(PlainSecret::new(text))
}

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The URL without a trailing slash. A bad one is not repeated, since it may hold a password.
pub fn checked_url(text: &str) -> Result<String> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && [url.password(), url.query(), url.fragment()] == [None; 3]
    };
    let url = Url::parse(text).ok().filter(is_plain).with_context(|| {
        format!("{URL} must be an http or https URL with no user or query, like http://127.0.0.1:7420")
    })?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

/// People also give the MCP endpoint, or a local console's URL, whose name only browsers resolve.
pub fn server_url(text: &str) -> Result<String> {
    let mut url = Url::parse(&checked_url(text)?)?;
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

    #[test]
    fn a_server_url_loses_its_trailing_slash() {
        assert_eq!(checked_url("HTTP://LocalHost:7420/").unwrap(), "http://localhost:7420");
        assert_eq!(
            checked_url("https://qa.example.test/cuecast/").unwrap(),
            "https://qa.example.test/cuecast"
        );
    }

    #[test]
    fn a_url_that_paths_cannot_be_added_to_is_refused() {
        for text in
            ["localhost:7420", "127.0.0.1", "ftp://host", "http://a:b@host", "http://host/?a", "http://h#a"]
        {
            assert!(checked_url(text).is_err(), "{text}");
        }
    }
}
