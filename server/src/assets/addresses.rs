//! Where a job may be sent. The runner checks again after each navigation; this refuses early and clearly.

use cuecast_protocol::Settings;
use url::{Host, Url};

use crate::accounts::Caller;
use crate::{Error, Result, Server};

const MAX_URL_BYTES: usize = 8192;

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
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
