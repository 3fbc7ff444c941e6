//! Which changed lines ran, over all the runs that watched them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// As in a run's report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watched {
    pub counts: Counts,
    pub stale: bool,
    pub build: Build,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    pub note: String,
    pub files: Vec<WatchedFile>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Build {
    Current,
    #[default]
    Unverified,
    Stale,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub ran: usize,
    pub never_ran: usize,
    pub not_observable: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WatchedFile {
    pub path: String,
    pub source: Source,
    /// Lines such as `12-14,40`.
    pub ran: String,
    pub never_ran: String,
    pub not_observable: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What one run saw outweighs what comes before it here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    #[default]
    NotLoaded,
    Current,
    Unverified,
    Stale,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    NotObservable,
    NeverRan,
    Ran,
}

impl Watched {
    pub fn merged(mut self, other: Self) -> Self {
        for file in other.files {
            match self.files.iter_mut().find(|known| known.path == file.path) {
                Some(known) => known.merge(file),
                None => self.files.push(file),
            }
        }
        let count =
            |lines: fn(&WatchedFile) -> &str| self.files.iter().flat_map(|file| numbers(lines(file))).count();
        let counts = Counts {
            ran: count(|file| &file.ran),
            never_ran: count(|file| &file.never_ran),
            not_observable: count(|file| &file.not_observable),
        };
        let build = match self.files.iter().map(|file| file.source).max().unwrap_or_default() {
            Source::Current => Build::Current,
            Source::NotLoaded | Source::Unverified => Build::Unverified,
            Source::Stale => Build::Stale,
        };
        Self {
            counts,
            build,
            stale: self.stale || other.stale,
            warning: self.warning.or(other.warning),
            ..self
        }
    }
}

impl WatchedFile {
    fn merge(&mut self, other: Self) {
        let mut lines = BTreeMap::new();
        for file in [&*self, &other] {
            // That a run never loaded the file says less than anything that another saw of it.
            let weight = |line| (file.source != Source::NotLoaded, line);
            let lists = [
                (&file.ran, Line::Ran),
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
        let list =
            |wanted| ranges(lines.iter().filter(|(_, (_, line))| *line == wanted).map(|(number, _)| *number));
        (self.ran, self.never_ran, self.not_observable) =
            (list(Line::Ran), list(Line::NeverRan), list(Line::NotObservable));
        if other.source > self.source {
            (self.source, self.reason) = (other.source, other.reason);
        }
    }
}

fn numbers(list: &str) -> impl Iterator<Item = u32> {
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    list.split(',').filter_map(range).flatten()
}

fn ranges(numbers: impl Iterator<Item = u32>) -> String {
    let numbers: Vec<_> = numbers.collect();
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|one, next| one + 1 == *next).map(range).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn merged(one: Value, other: Value) -> Watched {
        from_value::<Watched>(one).unwrap().merged(from_value(other).unwrap())
    }

    #[test]
    fn a_line_ran_if_any_run_reached_it() {
        let file = |ran, never_ran| json!({"files": [{"path": "a", "source": "current", "ran": ran, "never_ran": never_ran}]});
        let watched = merged(file("1-2", "3-5,9"), file("3,9", "1-2,4-5"));
        assert_eq!([&watched.files[0].ran, &watched.files[0].never_ran], ["1-3,9", "4-5"]);
        assert_eq!(watched.build, Build::Current);
        assert_eq!(watched.counts, Counts { ran: 4, never_ran: 2, not_observable: 0 });
    }

    #[test]
    fn one_stale_run_makes_the_whole_stale() {
        let watched = merged(
            json!({"files": [{"path": "a", "source": "not_loaded", "never_ran": "1"}]}),
            json!({"stale": true, "warning": "Old.", "files": [{"path": "a", "source": "stale", "not_observable": "1"}]}),
        );
        assert_eq!(watched.build, Build::Stale);
        assert!(watched.stale && watched.warning.is_some());
        assert_eq!((watched.files[0].source, watched.counts.not_observable), (Source::Stale, 1));
    }
}
