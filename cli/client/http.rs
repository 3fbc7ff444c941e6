//! The HTTP client for talking to a CueCast server.

use anyhow::{Context, Result};
use url::Url;

/// It follows no redirect, so a token goes only where the user said. Like Chrome, it uses no proxy for loopback.
pub fn client(server_url: &str) -> Result<reqwest::Client> {
    let url = Url::parse(server_url)?;
    let mut builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    if cuecast_server::is_loopback(&url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates fails on a machine that has none.
        builder = builder.tls_certs_only([]);
    }
    builder
        .build()
        .context("cannot load the certificate authorities to trust. Check SSL_CERT_FILE, if it is set")
}

/// What to do about a failed request, if its cause is the server's certificate.
pub fn certificate_advice(cause: &str) -> Option<&'static str> {
    if cause.contains("UnknownIssuer") {
        return Some("If your own authority issued it, add that to those that this system trusts");
    }
    cause.contains("certificate").then_some("Check the server's URL, and its certificate's names and dates")
}
