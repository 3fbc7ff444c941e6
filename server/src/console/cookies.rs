//! The console's cookies. No script can read one, and no other site's form or frame sends one.

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};

use super::Visitor;
use crate::db::text_enum;

text_enum!(Kept {
    Session = "session",
    Language = "language",
    Theme = "theme",
    /// The one last looked at.
    Project = "project",
    /// The key of a message for the next page.
    Notice = "notice",
    /// The browser's time zone, as minutes ahead of UTC.
    Zone = "zone",
});

impl Visitor {
    pub(super) fn cookie(&self, kept: Kept) -> Option<String> {
        find(&self.headers, &self.cookie_name(kept))
    }

    /// An empty value removes the cookie.
    pub(super) fn keep(&self, kept: Kept, value: &str, response: impl IntoResponse) -> Response {
        let lifetime = match kept {
            _ if value.is_empty() => Duration::ZERO,
            Kept::Notice => Duration::MINUTE,
            _ => Duration::days(365),
        };
        let cookie = Cookie::build((self.cookie_name(kept), value))
            .path("/")
            .http_only(true)
            // Not strict, or a link to a report from a chat would always ask to sign in.
            .same_site(SameSite::Lax)
            .secure(self.is_secure())
            .max_age(lifetime);
        let mut response = response.into_response();
        if let Ok(line) = HeaderValue::try_from(cookie.to_string()) {
            response.headers_mut().append(SET_COOKIE, line);
        }
        response
    }

    /// Cookies ignore ports, so the server's id keeps two consoles on one host apart. The prefix stops a sibling
    /// domain from planting one.
    fn cookie_name(&self, kept: Kept) -> String {
        let id = self.services.id();
        format!("{}cuecast_{kept}_{}", if self.is_secure() { "__Host-" } else { "" }, &id[id.len() - 8..])
    }

    fn is_secure(&self) -> bool {
        self.console.scheme() == "https"
    }
}

fn find(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}
