//! The HTTP client for talking to a CueCast server.

use anyhow::Result;
use url::{Host, Url};

/// It follows no redirect, so a token goes only where the user said. Like Chrome, it uses no proxy for loopback.
pub fn client(server_url: &str) -> Result<reqwest::Client> {
    let is_loopback = match Url::parse(server_url)?.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    Ok(if is_loopback { builder.no_proxy() } else { builder }.build()?)
}
