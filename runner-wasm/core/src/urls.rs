//! Where the runner may go, and how a case's paths become URLs.

use cuecast_protocol::{Failure, FailureKind, PageUrl, Text, text};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OwnServer {
    pub url: String,
    /// What it calls itself in a header of every response.
    pub id: String,
}

/// The origins on which a job may act and read.
pub struct Policy {
    allowed: Vec<String>,
    own_server: OwnServer,
    /// The origins under which the runner's own server has answered.
    own_origins: Vec<String>,
}

impl Policy {
    pub fn new(allowed_origins: &[String], own_server: OwnServer) -> Self {
        let allowed = allowed_origins.iter().filter_map(|origin| origin_of(origin)).collect();
        Self { allowed, own_origins: origin_of(&own_server.url).into_iter().collect(), own_server }
    }

    pub fn note_response(&mut self, url: &str, server_id: &str) {
        let origin = origin_of(url).filter(|origin| !self.own_origins.contains(origin));
        self.own_origins.extend(origin.filter(|_| server_id == self.own_server.id));
    }

    /// The origin of `url`, if it is allowed.
    pub fn admit(&self, url: &str) -> Result<String, Failure> {
        let refuse = |message: Text| Err(Failure::new(FailureKind::NotAllowed, message));
        let Some(origin) = origin_of(url) else {
            let scheme = url.split(':').next().unwrap_or_default();
            return refuse(text!("failed-scheme", scheme = scheme));
        };
        if self.is_own_server(&origin) {
            refuse(text!("failed-own-server", origin = origin))
        } else if loopback_port(&origin).is_some() || self.allowed.contains(&origin) {
            Ok(origin)
        } else {
            refuse(text!("failed-origin", origin = origin))
        }
    }

    pub fn set_allowed(&mut self, origins: &[String]) {
        self.allowed = origins.iter().filter_map(|origin| origin_of(origin)).collect();
    }

    pub fn own_server_id(&self) -> &str {
        &self.own_server.id
    }

    pub fn is_own_server(&self, origin: &str) -> bool {
        self.own_origins.iter().any(|own| own == origin) || self.is_own_loopback_port(origin)
    }

    fn is_own_loopback_port(&self, origin: &str) -> bool {
        loopback_port(origin).is_some_and(|port| loopback_port(&self.own_server.url) == Some(port))
    }
}

/// For http and https URLs, and blobs that such pages made.
pub fn origin_of(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin().ascii_serialization();
    origin.starts_with("http").then_some(origin)
}

/// Drops the `name:password@` that a person may type into a URL, before a step can keep it.
pub fn without_credentials(written: String) -> String {
    let stripped = Url::parse(&written).ok().and_then(|mut url| {
        url.password()?;
        url.set_password(None).and(url.set_username("")).ok()?;
        Some(url.into())
    });
    stripped.unwrap_or(written)
}

/// The origins that a person may mean by what they typed, the safest first.
pub fn typed_origins(typed: &str) -> Vec<String> {
    // An input method for Chinese writes full-width punctuation.
    let typed = typed.trim().replace('：', ":").replace('／', "/");
    if typed.contains("://") {
        return origin_of(&typed).into_iter().collect();
    }
    let mut origins: Vec<_> =
        ["https", "http"].iter().filter_map(|scheme| origin_of(&format!("{scheme}://{typed}"))).collect();
    if origins.iter().any(|origin| loopback_port(origin).is_some()) {
        origins.reverse();
    }
    origins
}

/// A blank or `srcdoc` document, which has the origin of whatever made it.
pub fn is_blank(url: &str) -> bool {
    url.is_empty() || url.starts_with("about:blank") || url.starts_with("about:srcdoc")
}

fn loopback_port(url: &str) -> Option<u16> {
    let url = Url::parse(url).ok()?;
    let is_loopback = match url.host()? {
        Host::Domain(name) => name == "localhost" || name.ends_with(".localhost"),
        Host::Ipv4(ip) => ip.is_loopback(),
        Host::Ipv6(ip) => ip.is_loopback(),
    };
    url.port_or_known_default().filter(|_| is_loopback)
}

/// A case's URL as a whole URL. Anything without a scheme lies under `base_url`.
pub fn resolve(base_url: &str, written: &str) -> String {
    let written = written.trim();
    let whole = Url::parse(written)
        .or_else(|_| Url::parse(&format!("{base_url}/{}", written.trim_start_matches('/'))));
    whole.map_or_else(|_| written.to_owned(), String::from)
}

/// The reverse of [`resolve`]: a path where `url` lies under `base_url`.
pub fn relative<'a>(base_url: &str, url: &'a str) -> &'a str {
    match url.strip_prefix(base_url) {
        Some("") => "/",
        Some(path) if path.starts_with(['/', '?', '#']) => path,
        _ => url,
    }
}

/// Whether the page's `url` is the `expected` URL. A query or a fragment counts only where `expected` has one.
pub fn is_at(base_url: &str, url: &str, expected: &str) -> bool {
    let pages = PageUrl::parse(url).zip(PageUrl::parse(&resolve(base_url, expected)));
    pages.is_some_and(|(page, expected)| page.matches(&expected))
}

/// A request's path, with `*` for each segment that looks like an id. Recordings store it, so the rule cannot change.
pub fn path_pattern(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| url.scheme().starts_with("http"))?;
    let is_id = |segment: &str| {
        let digits = segment.bytes().filter(u8::is_ascii_digit).count();
        digits > 0 && (digits == segment.len() || segment.len() >= 8)
    };
    Some(
        url.path()
            .split('/')
            .map(|segment| if is_id(segment) { "*" } else { segment })
            .collect::<Vec<_>>()
            .join("/"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy() -> Policy {
        let own_server = OwnServer { url: "http://127.0.0.1:7700".into(), id: "ours".into() };
        Policy::new(&["https://shop.example".into(), "https://alias.example".into()], own_server)
    }

    #[test]
    fn loopback_and_listed_origins_are_allowed() {
        for url in [
            "http://localhost:3000/a",
            "http://app.localhost/",
            "http://[::1]:81",
            "https://shop.example:443/x",
        ] {
            assert!(policy().admit(url).is_ok(), "{url}");
        }
    }

    #[test]
    fn look_alike_origins_and_other_schemes_are_refused() {
        for url in [
            "http://shop.example/",
            "https://shop.example:8443/",
            "http://localhost.example/",
            "http://localhost@other.example/",
            "file:///etc/hosts",
            "javascript:alert(1)",
            "data:text/html,x",
        ] {
            assert_eq!(policy().admit(url).unwrap_err().kind, FailureKind::NotAllowed, "{url}");
        }
    }

    #[test]
    fn the_own_server_is_refused_under_any_name() {
        let mut policy = policy();
        assert!(policy.admit("http://cuecast.localhost:7700/").is_err());
        policy.note_response("https://shop.example/", "another server");
        policy.note_response("https://alias.example/", "ours");
        assert!(policy.admit("https://shop.example/").is_ok());
        assert!(
            policy
                .admit("https://alias.example/runs")
                .unwrap_err()
                .message
                .to_string()
                .contains("own CueCast server")
        );
    }

    #[test]
    fn a_typed_url_needs_no_scheme_and_may_have_a_path() {
        assert_eq!(typed_origins(" QA.example/runs?x "), ["https://qa.example", "http://qa.example"]);
        assert_eq!(typed_origins("127。0。0。1：7420/mcp")[0], "http://127.0.0.1:7420");
        assert_eq!(typed_origins("https://lin:pw@qa.example/sign-in"), ["https://qa.example"]);
        for typed in ["", "two words", "ftp://qa.example", "chrome://extensions"] {
            assert!(typed_origins(typed).is_empty(), "{typed}");
        }
    }

    #[test]
    fn ids_in_a_path_do_not_tell_requests_apart() {
        assert_eq!(
            path_pattern("http://a.test/api/v2/orders/17/9f8a77c2e1?x=1").unwrap(),
            "/api/v2/orders/*/*"
        );
    }

    #[test]
    fn paths_stay_under_the_base_url() {
        assert_eq!(resolve("http://a.test/app", "/orders?x=1"), "http://a.test/app/orders?x=1");
        assert_eq!(resolve("http://a.test", "//b.test/"), "http://a.test/b.test/");
        assert_eq!(relative("http://a.test:80", "http://a.test:8080/x"), "http://a.test:8080/x");
        assert_eq!(relative("http://a.test", "http://a.test/x#y"), "/x#y");
    }
}
