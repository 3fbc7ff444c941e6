//! Which ids, classes and URLs were chosen by a developer, and which were made up by a program.

use cuecast_protocol::{MASK, credential};

use crate::dom::Node;
use crate::libraries::{self, Marker, is_random, without_module_hash};
use crate::locator::language::has_digit;

#[rustfmt::skip]
const TRACKING: [&str; 15] = [
    "token", "csrf", "nonce", "session", "sessionid", "sid", "sig", "signature", "t", "ts", "timestamp", "v",
    "ref", "gclid", "fbclid",
];
const MAX_LENGTH: usize = 64;
const MAX_URL_LENGTH: usize = 120;

pub fn test_id(node: Node<'_>) -> Option<&str> {
    libraries::attribute(node, Marker::TestId).filter(|value| is_chosen(value))
}

pub fn id(node: Node<'_>) -> Option<&str> {
    node.attribute("id").filter(|id| is_lasting_id(id))
}

/// A number in an id is mostly a counter, which shifts when anything before it is added.
pub fn is_lasting_id(id: &str) -> bool {
    is_chosen(id) && !has_digit(id) && !id.contains([':', '«']) && !is_prefixed(id)
}

pub fn classes(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.classes().filter_map(lasting_class)
}

/// The part of a class that says what an element is, if it has one.
pub fn lasting_class(class: &str) -> Option<&str> {
    let class = without_module_hash(class);
    let is_utility = class.split(['-', '_']).next().is_some_and(|first| Marker::Utility.has_word(first));
    let is_state = crate::text::words(class).iter().any(|word| Marker::State.has_word(word));
    let is_plain = !has_digit(class) && !class.contains([':', '[', '/']);
    (is_plain && !is_utility && !is_state && !is_prefixed(class) && is_chosen(class)).then_some(class)
}

fn is_prefixed(name: &str) -> bool {
    name.split_once(['-', '_'])
        .is_some_and(|(first, _)| Marker::Generated.has_word(&first.to_ascii_lowercase()))
}

pub fn is_chosen(name: &str) -> bool {
    !name.is_empty()
        && name.len() <= MAX_LENGTH
        && !name.split(|each: char| !each.is_alphanumeric()).any(is_random)
}

/// A URL without its origin, which differs between environments, and without parameters that differ between visits.
/// Another site keeps its host.
pub fn url(url: &str, page: &str) -> Option<String> {
    let mut url = url.trim().to_owned();
    credential::in_urls(&url).into_iter().rev().for_each(|range| url.replace_range(range, MASK));
    let url = url.as_str();
    if ["javascript:", "data:", "blob:", "about:"].iter().any(|scheme| url.starts_with(scheme)) {
        return None;
    }
    let (host, rest) = split_origin(url);
    let is_local = host == split_origin(page).0 || matches!(host, "localhost" | "127.0.0.1");
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let lasts = |pair: &&str| {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        !pair.is_empty()
            && value != MASK
            && !TRACKING.contains(&name)
            && !name.starts_with(['_'])
            && !name.starts_with("utm_")
            && (value.is_empty() || is_chosen(value))
    };
    let query: Vec<_> = query.split('&').filter(lasts).collect();
    let mut address = format!("{}{}", if is_local { "" } else { host }, path.trim_end_matches('#'));
    if address.len() > 1 && address.ends_with('/') {
        address.pop();
    }
    if !query.is_empty() {
        address = format!("{address}?{}", query.join("&"));
    }
    (!matches!(&*address, "#!" | "#/") && !address.is_empty() && address.len() <= MAX_URL_LENGTH)
        .then_some(address)
}

fn split_origin(url: &str) -> (&str, &str) {
    let Some(rest) = ["https://", "http://", "//"].iter().find_map(|scheme| url.strip_prefix(scheme)) else {
        return ("", url);
    };
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    (authority.split(':').next().unwrap_or_default().trim_start_matches("www."), path)
}
