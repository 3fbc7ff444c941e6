//! Which ids, classes and addresses were chosen by a developer, and which were made up by a program.

use crate::dom::Node;
use crate::locator::language::{among, has_digit};
use crate::text::words;

const TEST_IDS: [&str; 7] =
    ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa", "data-e2e", "data-automation-id"];
const GENERATED_PREFIXES: &str =
    "css sc jss jsx svelte emotion makestyles ng ember radix headlessui rc mui ext yui";
const STATE_WORDS: &str = "active inactive selected current checked unchecked open opened closed expanded collapsed \
    focus focused focusing hover hovering pressed disabled enabled loading loaded visible hidden show shown in \
    invalid valid error success warning dirty pristine touched untouched is has odd even enter leave appear \
    animating dragging highlighted today filled empty";
/// The first words of utility classes, which say how a thing looks and not what it is.
const UTILITIES: &str = "m mt mb ml mr mx my ms me p pt pb pl pr px py w h d flex grid gap col bg text font border \
    rounded shadow justify items align inline block relative absolute float pull clearfix overflow cursor space";
const TRACKING: &str =
    "token csrf nonce session sessionid sid sig signature t ts timestamp v ref gclid fbclid";
const MAX_LENGTH: usize = 64;
const MAX_ADDRESS_LENGTH: usize = 120;

pub fn test_id(node: Node<'_>) -> Option<&str> {
    let found = node.attributes().find(|(name, _)| TEST_IDS.contains(name));
    found.map(|(_, value)| value).filter(|value| is_chosen(value))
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
    let mut parts = class.split(['-', '_']);
    let is_utility = parts.clone().next().is_some_and(|first| among(UTILITIES, first));
    let is_state = parts.any(|part| among(STATE_WORDS, part));
    let is_plain = !has_digit(class) && !class.contains([':', '[', '/']);
    (is_plain && !is_utility && !is_state && !is_prefixed(class) && is_chosen(class)).then_some(class)
}

/// CSS modules turn `save` into `Form_save__x7Kq2`.
fn without_module_hash(class: &str) -> &str {
    match class.rsplit_once("__") {
        Some((name, hash)) if has_digit(hash) || is_random(hash) => name.trim_end_matches('_'),
        _ => class,
    }
}

fn is_prefixed(name: &str) -> bool {
    name.split_once(['-', '_'])
        .is_some_and(|(first, _)| among(GENERATED_PREFIXES, &first.to_ascii_lowercase()))
}

pub fn is_chosen(name: &str) -> bool {
    !name.is_empty()
        && name.len() <= MAX_LENGTH
        && !name.split(|each: char| !each.is_alphanumeric()).any(is_random)
}

/// Whether a run of letters and digits looks like a hash or a clock reading.
pub fn is_random(part: &str) -> bool {
    let turns = |test: fn(&u8) -> bool| {
        part.as_bytes().windows(2).filter(|pair| test(&pair[0]) != test(&pair[1])).count()
    };
    let is_mixed = turns(u8::is_ascii_digit) >= 2;
    let is_jumbled = turns(u8::is_ascii_uppercase) * 2 >= part.len() && turns(u8::is_ascii_uppercase) >= 3;
    let is_unspeakable =
        part.len() >= 6 && !has_digit(part) && !part.contains(|each| "aeiouyAEIOUY".contains(each));
    let is_clock = part.bytes().filter(u8::is_ascii_digit).count() >= 10;
    part.is_ascii() && part.len() >= 4 && (is_mixed || is_jumbled || is_unspeakable || is_clock)
}

/// A URL without its origin, which differs between environments, and without parameters that differ between visits.
/// Another site keeps its host.
pub fn address(url: &str, page: &str) -> Option<String> {
    let url = url.trim();
    if ["javascript:", "data:", "blob:", "about:"].iter().any(|scheme| url.starts_with(scheme)) {
        return None;
    }
    let (host, rest) = split_origin(url);
    let is_local = host == split_origin(page).0 || among("localhost 127.0.0.1", host);
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let lasts = |pair: &&str| {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        !pair.is_empty()
            && !among(TRACKING, name)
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
    (!among("#! #/", &address) && !address.is_empty() && address.len() <= MAX_ADDRESS_LENGTH)
        .then_some(address)
}

fn split_origin(url: &str) -> (&str, &str) {
    let Some(rest) = ["https://", "http://", "//"].iter().find_map(|scheme| url.strip_prefix(scheme)) else {
        return ("", url);
    };
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    (authority.split(':').next().unwrap_or_default().trim_start_matches("www."), path)
}

/// Whether one of the space-separated `wanted` is a word of the element's classes or custom tag.
pub fn is_called(node: Node, wanted: &str) -> bool {
    let tag = Some(node.tag()).filter(|tag| tag.contains('-'));
    node.attribute("class").into_iter().chain(tag).flat_map(words).any(|word| among(wanted, &word))
}

/// Whether one of the element's classes ends in one of `wanted`, as `card-title` ends in `title`.
pub fn is_a(node: Node, wanted: &str) -> bool {
    node.classes()
        .any(|class| words(without_module_hash(class)).last().is_some_and(|word| among(wanted, word)))
}
