//! Where a job may be sent. The runner checks again after each navigation; this refuses early and clearly.

use cuecast_protocol::{Settings, Template};
use url::{Host, Url};

use super::Projects;
use crate::accounts::Caller;
use crate::text::{Text, text};
use crate::{Error, Result};

const MAX_URL_BYTES: usize = 8192;
const MAX_ORIGINS: usize = 200;

impl Projects {
    pub(crate) fn checked_url(
        &self,
        caller: &Caller,
        settings: &Settings,
        field: &str,
        text: &str,
    ) -> Result<Url> {
        let refuse = |problem: Text| Err(Error::invalid(field, problem));
        if text.len() > MAX_URL_BYTES {
            return refuse(text!("must-be-at-most-bytes", most = MAX_URL_BYTES));
        }
        let Some(url) = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return refuse(text!("must-be-url"));
        };
        if !url.username().is_empty() || url.password().is_some() {
            return refuse(text!("must-lack-credentials"));
        }
        let origin = url.origin().ascii_serialization();
        let is_own_port = url.port_or_known_default() == self.port();
        if url.origin() == caller.server_url.origin() || (is_loopback(&url) && is_own_port) {
            return refuse(text!("url-is-own-server", origin = origin));
        }
        check_host(caller, field, &url)?;
        if !is_loopback(&url) && !settings.allowed_origins.contains(&origin) {
            return refuse(text!("url-not-allowed", origin = origin));
        }
        Ok(url)
    }

    /// Where a path or a variable leads is known only at replay, so those are left to the runner.
    pub(crate) fn check_destination(
        &self,
        caller: &Caller,
        settings: &Settings,
        field: &str,
        url: &Template,
    ) -> Result<()> {
        if url.references().next().is_none() && Url::parse(url.source()).is_ok() {
            self.checked_url(caller, settings, field, url.source())?;
        }
        Ok(())
    }

    pub(crate) fn checked_base_url(
        &self,
        caller: &Caller,
        settings: &Settings,
        text: &str,
    ) -> Result<String> {
        let url = self.checked_url(caller, settings, "base_url", text)?;
        if url.query().is_some() || url.fragment().is_some() {
            return Err(Error::invalid("base_url", text!("must-lack-query")));
        }
        Ok(url.as_str().trim_end_matches('/').to_owned())
    }
}

/// Cookies ignore ports, so an app under the console's host name would be sent each tester's session.
pub(crate) fn check_host(caller: &Caller, field: &str, url: &Url) -> Result<()> {
    match url.host_str() {
        Some(host) if Some(host) == crate::http::console_url(&caller.server_url).host_str() => {
            Err(Error::invalid(field, text!("url-shares-console-host", host = host)))
        }
        _ => Ok(()),
    }
}

pub(crate) fn checked_origin(field: &str, text: &str) -> Result<String> {
    let url = Url::parse(start_of(text)).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let origin = url.and_then(|url| {
        let origin = url.origin().ascii_serialization();
        (url.as_str() == format!("{origin}/") && !origin.contains('*') && origin.len() <= 300)
            .then_some(origin)
    });
    origin.ok_or_else(|| Error::invalid(field, text!("must-be-origin")))
}

pub(crate) fn checked_origins(texts: &[String]) -> Result<Vec<String>> {
    if texts.len() > MAX_ORIGINS {
        return Err(Error::invalid("origins", text!("must-be-at-most", most = MAX_ORIGINS)));
    }
    let origins =
        texts.iter().enumerate().map(|(index, text)| checked_origin(&format!("origins[{index}]"), text));
    Ok(origins.collect::<Result<std::collections::BTreeSet<_>>>()?.into_iter().collect())
}

/// Enough of a URL to tell where it leads. Parsing all of a huge one would take several times its size.
pub(crate) fn start_of(url: &str) -> &str {
    &url[..url.floor_char_boundary(MAX_URL_BYTES)]
}

/// `url` as a path, if it lies under `base_url`.
pub(crate) fn path_under(base_url: &str, url: &str) -> Option<String> {
    match url.strip_prefix(base_url)? {
        rest if rest.starts_with('/') => Some(rest.to_owned()),
        rest if rest.is_empty() || rest.starts_with(['?', '#']) => Some(format!("/{rest}")),
        _ => None,
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
