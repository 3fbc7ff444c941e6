//! Finds credentials among the parameters of URLs, in a query, a fragment or a path's `;name=value`.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::is_named;
use super::shown::{changes_in, is_random};
use crate::MASK;

/// Each may end a longer name, as in `X-Amz-Signature`.
const NAMES: [&str; 8] =
    ["sessionid", "session_id", "sessid", "signature", "credential", "authorization", "samlresponse", "jwt"];
/// Apps use these for business data too, so the value decides.
const AMBIGUOUS_NAMES: [&str; 10] =
    ["code", "key", "ticket", "state", "nonce", "sid", "session", "sig", "sign", "auth"];

const LEAST_CHARS: usize = 6;
const RANDOM_CHARS: usize = 16;
/// How many URLs deep a `redirect_uri` is followed.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Likelihood {
    Possible,
    Certain,
}

/// The values that are surely credentials. A URL that replay opens needs them, so they become secrets.
pub fn in_urls(text: &str) -> Vec<Range<usize>> {
    find(text, Likelihood::Certain, 0)
}

pub(super) fn possible_ones(text: &str) -> Vec<Range<usize>> {
    find(text, Likelihood::Possible, 0)
}

/// Whether a value that is typed is a URL with a token or a password in it, as a webhook's or a database's is.
pub fn is_url_with_one(value: &str) -> bool {
    let Some((_, rest)) = value.split_once("://").filter(|_| !value.trim().contains(char::is_whitespace))
    else {
        return false;
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':')) || !in_urls(value).is_empty()
}

fn find(text: &str, least: Likelihood, depth: usize) -> Vec<Range<usize>> {
    let holds_one = |value: &str| {
        let inner = percent_decode_str(value).decode_utf8_lossy();
        depth < MAX_DEPTH && !find(&inner, least, depth + 1).is_empty()
    };
    parameters(text)
        .filter(|(name, range)| {
            let value = &text[range.clone()];
            !value.is_empty()
                && !value.starts_with(MASK)
                && (likelihood(name, value) >= Some(least) || holds_one(value))
        })
        .map(|(_, range)| range)
        .collect()
}

/// Each name, and where its value stands.
fn parameters(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || "_-.[]%".contains(c);
    let ends_value = |c: char| c.is_whitespace() || "?&#;\"'<>()\\".contains(c);
    text.match_indices(['?', '&', '#', ';']).filter_map(move |(at, _)| {
        let rest = &text[at + 1..];
        let name = &rest[..rest.find(|c| !is_of_name(c))?];
        let value = rest[name.len()..].strip_prefix('=')?;
        let start = text.len() - value.len();
        Some((name, start..start + value.find(ends_value).unwrap_or(value.len())))
    })
}

fn likelihood(name: &str, value: &str) -> Option<Likelihood> {
    let lower = name.to_ascii_lowercase();
    let has = |class: fn(&u8) -> bool| value.bytes().any(|byte| class(&byte));
    let is_mixed = has(u8::is_ascii_digit) || (has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase));
    // The digits of an escape say nothing, and Chinese text is nothing but escapes.
    let is_opaque = value.len() >= LEAST_CHARS
        && changes_in(value) > 1
        && percent_decode_str(value).all(|byte| byte.is_ascii_graphic());
    let is_random = is_opaque && value.len() >= RANDOM_CHARS && is_random(value);
    let certain_if = |holds: bool| if holds { Likelihood::Certain } else { Likelihood::Possible };
    if value.starts_with("eyJ") && value.contains('.') {
        Some(Likelihood::Certain)
    } else if is_named(name) || NAMES.iter().any(|known| lower.ends_with(known)) {
        Some(certain_if(value.len() >= LEAST_CHARS || is_mixed && value.len() > 3))
    } else if AMBIGUOUS_NAMES.contains(&lower.as_str()) {
        is_opaque.then_some(certain_if(is_random))
    } else {
        let is_one_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (is_random && is_one_word && has(u8::is_ascii_digit) && !lower.ends_with("id"))
            .then_some(Likelihood::Possible)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::credential::mask;

    #[test]
    fn credentials_are_masked_wherever_a_url_holds_them() {
        for (url, masked) in [
            ("/home?access_token=abc&page=2", "/home?access_token=*&page=2"),
            ("/cb#id_token=eyJh.e30.c2ln&expires_in=3600", "/cb#id_token=*&expires_in=3600"),
            ("/#/login?code=SplxlOBeZQ&state=af0ifjsldkj", "/#/login?code=*&state=*"),
            ("/a.do;jsessionid=1A530637289A?x=1", "/a.do;jsessionid=*?x=1"),
            ("GET /f?X-Amz-Signature=fe5f80f7 failed", "GET /f?X-Amz-Signature=* failed"),
            ("/in?next=%2Fhome%3Ftoken%3Dabc123&lang=zh", "/in?next=*&lang=zh"),
            ("/in?next=/home?token=abc123", "/in?next=/home?token=*"),
            ("\"/r?t=9f8a77c2e1b04d55aa01\"", "\"/r?t=*\""),
            ("/cas?ticket=ST-1-aB3dEf", "/cas?ticket=*"),
        ] {
            assert_eq!(mask(url), masked.replace('*', MASK));
            assert_eq!(mask(&mask(url)), mask(url));
        }
    }

    #[test]
    fn business_data_stays() {
        for url in [
            "/orders?state=shipped&code=CN&page=2&key=name",
            "/orders?id=6637aa6b382ddffac88723a8&from=2027-01-07T10:00:00Z",
            "/search?key=%E8%AE%A2%E5%8D%95%E5%8F%B7&token_name=deploy",
            "/p?state=open&code=ORD-20270107-0001&key=PROJ-101&ticket=SO202701070000012345",
            "Q&A: is a=b?",
        ] {
            assert_eq!(mask(url), url);
        }
    }

    #[test]
    fn only_a_sure_credential_is_to_become_a_secret() {
        let sure = |url: &'static str| in_urls(url).into_iter().map(|range| &url[range]).collect::<Vec<_>>();
        assert_eq!(sure("/stocks?code=600519&state=open&api_key=k-5581-quartz"), ["k-5581-quartz"]);
        assert_eq!(sure("/cb?code=SplxlOBeZQQYbYS6WxSbIA&state=a1b2c3"), ["SplxlOBeZQQYbYS6WxSbIA"]);
    }

    #[test]
    fn a_typed_url_is_a_credential_if_it_holds_one() {
        for url in ["postgres://app:Db-881@db/app", "https://a.test/send?access_token=Wh00kT0ken"] {
            assert!(is_url_with_one(url), "{url}");
        }
        for text in
            ["https://a.test:8080/@ann?page=2", "ssh://git@a.test/b", "See https://a.test/?token=abc123"]
        {
            assert!(!is_url_with_one(text), "{text}");
        }
    }
}
