//! Runs the tables of page changes in `changes/`.
//!
//! A line is `verb title: page`, where `{old|new}` is what changes between recording and replay. The verb is `press`
//! for an element that is operated, and `read` for one whose text is checked.

use super::{Outcome, record, replay};
use crate::question::Purpose;

/// The page as it was recorded, and as it is replayed.
fn versions(page: &str) -> (String, String) {
    let mut parts = page.split('{');
    let start = parts.next().unwrap();
    let (mut before, mut after) = (start.to_owned(), start.to_owned());
    for part in parts {
        let (change, rest) = part.split_once('}').expect("a change is closed");
        let (old, new) = change.split_once('|').expect("a change has two sides");
        before.extend([old, rest]);
        after.extend([new, rest]);
    }
    (before, after)
}

fn run(table: &str, is_right: impl Fn(&Outcome) -> bool) {
    let mut failures = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (title, page) = line.split_once(": ").expect("a line has a title");
        let purpose =
            if title.starts_with("read ") { Purpose::Content { expected: None } } else { Purpose::Pointer };
        let (before, after) = versions(page);
        let evidence = record(&before, &purpose);
        let outcome = replay(&evidence, &after, &purpose);
        if !is_right(&outcome) {
            failures.push(format!("{title}: {evidence}: {outcome:?}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn replay_gets_past_what_a_person_would() {
    run(include_str!("changes/found.txt"), |outcome| matches!(outcome, Outcome::Exact | Outcome::Healed(_)));
}

#[test]
fn replay_stops_where_a_person_would() {
    run(include_str!("changes/refused.txt"), |outcome| {
        matches!(outcome, Outcome::Missing(_) | Outcome::Ambiguous)
    });
}

#[test]
fn a_repair_that_words_cannot_justify_is_left_to_its_request() {
    run(include_str!("changes/tried.txt"), |outcome| matches!(outcome, Outcome::Tried(_)));
}
