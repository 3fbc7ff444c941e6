//! Which changed lines ran, over all the runs that watched them.

use std::collections::BTreeMap;

use cuecast_server::wire::{Build, LineCounts, Served, WatchedFileView, WatchedView};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    NotObservable,
    NeverRan,
    Ran,
    Threw,
}

pub fn merged(mut one: WatchedView, other: WatchedView) -> WatchedView {
    for file in other.files {
        match one.files.iter_mut().find(|known| known.path == file.path) {
            Some(known) => merge_file(known, file),
            None => one.files.push(file),
        }
    }
    let count = |lines: fn(&WatchedFileView) -> &Option<String>| {
        one.files.iter().flat_map(|file| numbers(lines(file))).count()
    };
    let counts = LineCounts {
        ran: count(|file| &file.ran),
        threw: count(|file| &file.threw),
        never_ran: count(|file| &file.never_ran),
        not_observable: count(|file| &file.not_observable),
    };
    let build = Build::of(&one.files);
    WatchedView {
        counts,
        build,
        stale: one.stale || other.stale,
        warning: one.warning.or(other.warning),
        ..one
    }
}

fn merge_file(one: &mut WatchedFileView, other: WatchedFileView) {
    let mut lines = BTreeMap::new();
    for file in [&*one, &other] {
        // That a run never loaded the file says less than anything that another saw of it.
        let weight = |line| (file.source != Served::NotLoaded, line);
        let lists = [
            (&file.ran, Line::Ran),
            (&file.threw, Line::Threw),
            (&file.never_ran, Line::NeverRan),
            (&file.not_observable, Line::NotObservable),
        ];
        for (list, line) in lists {
            for number in numbers(list) {
                let known = lines.entry(number).or_insert(weight(line));
                *known = weight(line).max(*known);
            }
        }
    }
    let list = |wanted| {
        WatchedFileView::spell(
            lines.iter().filter(|(_, (_, line))| *line == wanted).map(|(number, _)| *number),
        )
    };
    (one.ran, one.never_ran, one.not_observable) =
        (list(Line::Ran), list(Line::NeverRan), list(Line::NotObservable));
    one.threw = list(Line::Threw);
    if other.source > one.source {
        (one.source, one.reason) = (other.source, other.reason);
    }
}

fn numbers(list: &Option<String>) -> impl Iterator<Item = u32> {
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    list.iter().flat_map(|list| list.split(',')).filter_map(range).flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn merged(one: Value, other: Value) -> WatchedView {
        let view = |mut watched: Value| {
            (watched["counts"], watched["build"]) = (json!(LineCounts::default()), json!("unverified"));
            (watched["note"], watched["stale"]) = (json!(""), json!(watched["stale"] == true));
            from_value(watched).unwrap()
        };
        super::merged(view(one), view(other))
    }

    #[test]
    fn a_line_ran_if_any_run_reached_it() {
        let file = |ran, never_ran| json!({"files": [{"path": "a", "source": "current", "ran": ran, "never_ran": never_ran}]});
        let watched = merged(file("1-2", "3-5,9"), file("3,9", "1-2,4-5"));
        assert_eq!(
            [&watched.files[0].ran, &watched.files[0].never_ran].map(Option::as_deref),
            [Some("1-3,9"), Some("4-5")]
        );
        assert_eq!(watched.build, Build::Current);
        assert_eq!(json!(watched.counts), json!({"ran": 4, "never_ran": 2, "not_observable": 0}));
    }

    #[test]
    fn one_stale_run_makes_the_whole_stale() {
        let watched = merged(
            json!({"files": [{"path": "a", "source": "not_loaded", "never_ran": "1"}]}),
            json!({"stale": true, "warning": "Old.", "files": [{"path": "a", "source": "stale", "not_observable": "1"}]}),
        );
        assert_eq!(watched.build, Build::Stale);
        assert!(watched.stale && watched.warning.is_some());
        assert_eq!((watched.files[0].source, watched.counts.not_observable), (Served::Stale, 1));
    }
}
