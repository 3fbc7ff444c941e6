//! Each test records the element marked `it` on one page, and looks for it on another, where `it` marks the right
//! answer if there is one.

mod changes;
mod content;
mod grids;
mod layers;
mod libraries;
mod names;
mod properties;
mod pruned;
mod records;
mod twins;

use cuecast_protocol::Evidence;

use super::{identify, locate};
use crate::aria::Names;
use crate::control::meant_by_pointer;
use crate::dom::{Dom, Flag, Node};
use crate::question::{Healing, Located, Purpose};
use crate::test_page::{marked, page};

/// What replay did.
#[derive(Debug, PartialEq)]
enum Outcome {
    Exact,
    Healed(String),
    /// Only the request that it sends could prove it.
    Tried(String),
    Ambiguous,
    Missing(String),
    Wrong(String),
}

fn subject<'a>(dom: &'a Dom, names: &Names, purpose: &Purpose) -> Node<'a> {
    if *purpose == Purpose::Pointer { meant_by_pointer(marked(dom), names) } else { marked(dom) }
}

/// Also checks that the evidence survives storing, and finds its element on the page that it was taken from.
#[track_caller]
fn record(html: &str, purpose: &Purpose) -> Evidence {
    let dom = page(html);
    let names = Names::new(&dom);
    let stored = serde_json::to_string(&identify(subject(&dom, &names, purpose), &names, purpose)).unwrap();
    let evidence = serde_json::from_str(&stored).unwrap();
    assert_eq!(replay(&evidence, html, purpose), Outcome::Exact, "{stored}");
    evidence
}

fn replay(evidence: &Evidence, html: &str, purpose: &Purpose) -> Outcome {
    let dom = page(html);
    let names = Names::new(&dom);
    let right =
        dom.elements().any(|node| node.has(Flag::Matched)).then(|| subject(&dom, &names, purpose).handle());
    match locate(&dom, &names, evidence, Healing::ByRequest) {
        Located::Exact(control) if Some(control.handle) == right => Outcome::Exact,
        Located::Healable { subject, reason, needs_proof } if Some(subject.control.handle) == right => {
            if needs_proof {
                Outcome::Tried(reason.to_string())
            } else {
                Outcome::Healed(reason.to_string())
            }
        }
        Located::Exact(control) => Outcome::Wrong(control.description.to_string()),
        Located::Healable { reason, needs_proof: true, .. } if right.is_none() => {
            Outcome::Tried(reason.to_string())
        }
        Located::Healable { subject, reason, .. } => {
            Outcome::Wrong(format!("{}: {reason}", subject.control.description))
        }
        Located::Ambiguous { .. } => Outcome::Ambiguous,
        Located::Missing { finding, .. } => Outcome::Missing(finding.to_string()),
    }
}

#[track_caller]
fn check(before: &str, after: &str, purpose: &Purpose, is_right: impl Fn(&Outcome) -> bool) -> String {
    let evidence = record(before, purpose);
    let outcome = replay(&evidence, after, purpose);
    if !is_right(&outcome) {
        let dom = page(after);
        let located = locate(&dom, &Names::new(&dom), &evidence, Healing::Off);
        panic!(
            "{outcome:?}\nbefore: {before}\nafter: {after}\n{}\n{located:?}",
            serde_json::to_string(&evidence).unwrap()
        );
    }
    match outcome {
        Outcome::Healed(words) | Outcome::Tried(words) | Outcome::Missing(words) => words,
        _ => String::new(),
    }
}

#[track_caller]
fn exact(before: &str, after: &str) {
    check(before, after, &Purpose::Pointer, |outcome| *outcome == Outcome::Exact);
}

/// Returns the reason.
#[track_caller]
fn heals(before: &str, after: &str) -> String {
    check(before, after, &Purpose::Pointer, |outcome| matches!(outcome, Outcome::Healed(_)))
}

#[track_caller]
fn tries(before: &str, after: &str) {
    check(before, after, &Purpose::Pointer, |outcome| matches!(outcome, Outcome::Tried(_)));
}

/// Returns the finding.
#[track_caller]
fn stops(before: &str, after: &str) -> String {
    check(before, after, &Purpose::Pointer, |outcome| matches!(outcome, Outcome::Missing(_)))
}

#[track_caller]
fn ambiguous(before: &str, after: &str) {
    check(before, after, &Purpose::Pointer, |outcome| *outcome == Outcome::Ambiguous);
}

#[test]
fn a_button_is_found_again_in_its_row_and_in_no_other() {
    let before =
        "<table><tr><td>Fern<td><button>Water</button><tr><td>Moss<td><button it>Water</button></table>";
    exact(
        before,
        "<table><tr><td>Moss<td><button it>Water</button><tr><td>Fern<td><button>Water</button></table>",
    );
    assert_eq!(
        stops(before, "<table><tr><td>Fern<td><button>Water</button></table>"),
        r#"there is no row "Moss""#
    );
    ambiguous(
        before,
        "<table><tr><td>Moss<td><button>Water</button><tr><td>Moss<td><button>Water</button></table>",
    );
    let reason = heals(before, "<table><tr><td>Moss<td><a it href=#w>Water</a></table>");
    assert_eq!(reason, "the button is now a link");
}
