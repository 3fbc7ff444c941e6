//! Matching words with the pages, calls and texts that cases touched.

use std::collections::{BTreeSet, HashMap};

use super::{Confidence, Gap, GapKind, Selection};
use crate::changes::paths;
use crate::changes::routes::Route;
use crate::coverage::footprints::Touched;

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];
const PARAMETER_MARKS: [char; 5] = [':', '{', '<', '[', '*'];
/// Words of a file's name that say what kind of file it is, and not what it is about.
#[rustfmt::skip]
const KINDS_OF_FILE: [&str; 18] = [
    "api", "app", "component", "controller", "handler", "impl", "index", "list", "main", "mod", "model", "page",
    "route", "router", "screen", "service", "util", "view",
];

/// Each different thing that the cases touched, with the cases that did, since most are shared by many.
pub(super) struct Index<'a>(Vec<Entry<'a>>);

struct Entry<'a> {
    verb: &'static str,
    text: &'a str,
    lowered: String,
    /// Those of an address.
    words: BTreeSet<String>,
    cases: Vec<usize>,
}

impl<'a> Index<'a> {
    pub fn new(cases: impl Iterator<Item = (usize, &'a Touched)>) -> Self {
        let (mut entries, mut places) = (Vec::<Entry<'a>>::new(), HashMap::new());
        for (case, Touched { pages, calls, texts }) in cases {
            for (verb, texts) in [("Visited", pages), ("Called", calls), ("Touched", texts)] {
                for text in texts {
                    let place = *places.entry((verb, text)).or_insert_with(|| {
                        let words = if verb == "Touched" { BTreeSet::new() } else { words(text) };
                        entries.push(Entry {
                            verb,
                            text,
                            lowered: text.to_lowercase(),
                            words,
                            cases: Vec::new(),
                        });
                        entries.len() - 1
                    });
                    entries[place].cases.push(case);
                }
            }
        }
        Self(entries)
    }

    /// Each text that steps act on or expect, with its cases.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &[usize])> {
        self.0
            .iter()
            .filter(|entry| entry.verb == "Touched")
            .map(|entry| (entry.text, entry.cases.as_slice()))
    }
}

/// In lower case and the singular, split at punctuation and at camel case.
fn words(text: &str) -> BTreeSet<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for character in text.chars() {
        spaced.extend((follows_lower && character.is_uppercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
        follows_lower = character.is_lowercase();
    }
    let words = spaced.split(|it: char| !it.is_alphanumeric()).filter(|word| word.len() > 2);
    let singular = |word: &str| {
        word.strip_suffix("ies").map_or(word.trim_end_matches('s').to_owned(), |it| format!("{it}y"))
    };
    words.map(singular).collect()
}

/// A method, if there is one, and the segments of a path.
fn route(text: &str) -> (Option<&str>, Vec<&str>) {
    let (method, path) = text.split_once(' ').filter(|(first, _)| METHODS.contains(first)).unzip();
    let path = path.unwrap_or(text).trim().split('?').next().unwrap_or_default();
    let path = path.split_once("://").map_or(path, |(_, rest)| rest.trim_start_matches(|it| it != '/'));
    (method, path.split('/').filter(|segment| !matches!(*segment, "" | "#")).collect())
}

/// A route may lie under a prefix, such as `/api`, and has others under it. `:id` and the like stand for anything.
fn is_route_of(term: &str, address: &str) -> bool {
    let ((method, wanted), (own_method, own)) = (route(term), route(address));
    let is_same = |(wanted, own): (&&str, &&str)| {
        wanted == own || *own == "*" && stands_for_id(wanted) || wanted.starts_with(PARAMETER_MARKS)
    };
    let has_path = match wanted.len() {
        0 => own.is_empty(),
        length => own.windows(length).any(|part| wanted.iter().zip(part).all(is_same)),
    };
    has_path && method.is_none_or(|_| method == own_method)
}

/// Whether an address that matches a term leaves it untried. A term with a method names one endpoint, and
/// `POST /items/:id` is tried neither by `POST /items/new` nor by `POST /items/*/delete`.
fn is_other_endpoint(term: &str, address: &str) -> bool {
    let ((method, wanted), (_, own)) = (route(term), route(address));
    let is_same = |(wanted, own): (&&str, &&str)| wanted == own || *own == "*" && stands_for_id(wanted);
    method.is_some() && !wanted.iter().rev().zip(own.iter().rev()).all(is_same)
}

fn stands_for_id(segment: &str) -> bool {
    segment.starts_with(PARAMETER_MARKS) || segment.contains(|it: char| it.is_ascii_digit())
}

impl Selection<'_> {
    pub(super) fn match_terms(&mut self, terms: &BTreeSet<&str>) {
        let index = self.index;
        for term in terms {
            let lowered = term.to_lowercase();
            let is_match = |entry: &&Entry<'_>| match entry.verb {
                "Visited" | "Called" if lowered.contains('/') => is_route_of(&lowered, &entry.lowered),
                _ => entry.lowered.contains(&lowered),
            };
            let mut is_found = false;
            for entry in index.0.iter().filter(is_match) {
                let is_only_near = entry.verb == "Called" && is_other_endpoint(&lowered, &entry.lowered);
                let confidence = if is_only_near { Confidence::Low } else { Confidence::Medium };
                is_found |= !is_only_near;
                for &case in &entry.cases {
                    self.choose(case, confidence, || format!("{} \"{}\".", entry.verb, entry.text));
                }
            }
            if !is_found {
                let reason = "No case touched such a page, call, text or test id.".to_owned();
                self.gaps.push(Gap {
                    kind: GapKind::Term,
                    path: None,
                    lines: None,
                    term: Some((*term).into()),
                    reason,
                });
            }
        }
    }

    /// Chooses the cases that have a page or call which the file serves, and says whether there are any.
    pub(super) fn match_route(&mut self, served: &Route, path: &str) -> bool {
        let (index, mut is_found) = (self.index, false);
        let addresses = index.0.iter().filter(|entry| entry.verb != "Touched");
        for entry in addresses.filter(|entry| served.serves(&route(&entry.lowered).1)) {
            is_found = true;
            for &case in &entry.cases {
                self.choose(case, Confidence::Medium, || {
                    format!("{} \"{}\", which {path} serves.", entry.verb, entry.text)
                });
            }
        }
        is_found
    }

    /// Chooses those of `among`, which is in order, that have a page or call named like the file.
    pub(super) fn match_name(&mut self, path: &str, among: impl Iterator<Item = usize>) -> bool {
        let (among, index, mut is_found): (Vec<_>, _, _) = (among.collect(), self.index, false);
        let mut own = words(paths::file_name(paths::as_imported(path)).split('.').next().unwrap_or_default());
        own.retain(|word| !KINDS_OF_FILE.contains(&word.as_str()));
        for entry in index.0.iter().filter(|entry| !among.is_empty() && !entry.words.is_disjoint(&own)) {
            for &case in entry.cases.iter().filter(|case| among.binary_search(case).is_ok()) {
                is_found = true;
                self.choose(case, Confidence::Medium, || {
                    format!("{} \"{}\", named like {path}.", entry.verb, entry.text)
                });
            }
        }
        is_found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_is_not_tried_by_its_neighbours() {
        let calls = ["post /api/products/*", "post /products/new", "post /products/*/delete"];
        assert_eq!(calls.map(|call| is_other_endpoint("post /products/:id", call)), [false, true, true]);
    }

    #[test]
    fn a_route_matches_as_any_framework_spells_it() {
        for term in
            ["post /api/orders/:id", "/orders/{id}/refund", "/orders/17", "http://shop/api/orders?x=1"]
        {
            assert!(is_route_of(term, "post /api/orders/*/refund"), "{term}");
        }
        for term in ["get /api/orders", "/api/order", "/orders/export", "/"] {
            assert!(!is_route_of(term, "post /api/orders/*/refund"), "{term}");
        }
    }
}
