//! Where a job may be sent. The runner checks again after each navigation; this refuses early and clearly.

use cuecast_protocol::{Settings, Template};
use url::{Host, Url};

use crate::accounts::Caller;
use crate::{Error, Result, Server};

const MAX_URL_BYTES: usize = 8192;
const MAX_ORIGINS: usize = 200;

impl Server {
    pub(crate) fn checked_url(
        &self,
        caller: &Caller,
        settings: &Settings,
        field: &str,
        text: &str,
    ) -> Result<Url> {
        let refuse = |problem: String| Err(Error::invalid(field, problem));
        if text.len() > MAX_URL_BYTES {
            return refuse(format!("must be at most {MAX_URL_BYTES} bytes long"));
        }
        let Some(url) = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return refuse("must be a whole http or https URL, such as http://localhost:3000/".into());
        };
        if !url.username().is_empty() || url.password().is_some() {
            return refuse("must not hold a user name or password, which would be stored unencrypted".into());
        }
        let origin = url.origin().ascii_serialization();
        let is_own_port = url.port_or_known_default() == self.port();
        if url.origin() == caller.server_url.origin() || (is_loopback(&url) && is_own_port) {
            return refuse(format!(
                "{origin} is the CueCast server itself. Give the address of the app to test"
            ));
        }
        if !is_loopback(&url) && !settings.allowed_origins.contains(&origin) {
            return refuse(format!(
                "{origin} is not allowed. Jobs run on loopback addresses, such as localhost, and on the project's \
                 allowed origins"
            ));
        }
        Ok(url)
    }

    /// Where a path or a variable leads is known only at replay, so those are left to the runner.
    pub(super) fn check_destination(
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
            return Err(Error::invalid(
                "base_url",
                "must have no query or fragment, since paths are added to it",
            ));
        }
        Ok(url.as_str().trim_end_matches('/').to_owned())
    }
}

pub(crate) fn checked_origin(field: &str, text: &str) -> Result<String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let origin = url.and_then(|url| {
        let origin = url.origin().ascii_serialization();
        (url.as_str() == format!("{origin}/") && !origin.contains('*') && origin.len() <= 300)
            .then_some(origin)
    });
    origin.ok_or_else(|| {
        Error::invalid(field, "must be an origin such as https://shop.example, with no path or wildcard")
    })
}

pub(crate) fn checked_origins(texts: &[String]) -> Result<Vec<String>> {
    if texts.len() > MAX_ORIGINS {
        return Err(Error::invalid("origins", format!("must be at most {MAX_ORIGINS}")));
    }
    let origins =
        texts.iter().enumerate().map(|(index, text)| checked_origin(&format!("origins[{index}]"), text));
    Ok(origins.collect::<Result<std::collections::BTreeSet<_>>>()?.into_iter().collect())
}

/// `url` as a path, if it lies under `base_url`.
pub(crate) fn path_under(base_url: &str, url: &str) -> Option<String> {
    match url.strip_prefix(base_url)? {
        rest if rest.starts_with('/') => Some(rest.to_owned()),
        rest if rest.is_empty() || rest.starts_with(['?', '#']) => Some(format!("/{rest}")),
        _ => None,
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
