//! A change to the source, from a diff or from a list of files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::diff;
use crate::{Error, Result};

pub(crate) const MAX_DIFF_BYTES: usize = 1 << 20;
pub(crate) const MAX_FILES: usize = 2_000;
const MAX_PATH_BYTES: usize = 1_000;
const MAX_PARTS: usize = 1_000;
pub(crate) const MAX_LINE: u32 = 10_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    #[default]
    Modified,
    Added,
    Deleted,
    Renamed,
    Binary,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangedFile {
    /// From the repository's root.
    pub path: String,
    /// The changed lines as they are now, e.g. 12-14,40. Default: the whole file.
    pub lines: Option<String>,
    /// The lines that they replace. Default: the same numbers.
    pub old_lines: Option<String>,
    /// Names of the changed functions.
    #[serde(default)]
    pub functions: Vec<String>,
    #[serde(default)]
    pub status: FileStatus,
    /// Before a rename.
    pub old_path: Option<String>,
    /// git hash-object PATH
    pub blob: Option<String>,
    /// git rev-parse BASE:PATH
    pub old_blob: Option<String>,
}

/// Something about a file before and after the change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sides<T> {
    pub old: T,
    pub new: T,
}

/// Lines counted from 1. An empty span lies just before `start`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub start: u32,
    pub count: u32,
}

/// The hashes of consecutive lines, changed or not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub start: u32,
    pub lines: Vec<u32>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Hunk {
    /// Empty where the lines were not given.
    pub excerpts: Sides<Excerpt>,
    pub edits: Vec<Sides<Span>>,
    /// The lines of each edit. Empty where they were not given.
    pub texts: Vec<Sides<String>>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Change {
    pub path: Sides<String>,
    pub status: FileStatus,
    pub blob: Sides<Option<String>>,
    /// With none, the whole file counts as changed.
    pub hunks: Vec<Hunk>,
    pub functions: Vec<String>,
}

impl Span {
    pub fn lines(self) -> std::ops::Range<u32> {
        self.start..self.start + self.count
    }
}

/// `prefix` is that of the two arguments' names.
pub(crate) fn read(prefix: &str, diff: Option<&str>, files: &[ChangedFile]) -> Result<Vec<Change>> {
    let refuse = |field: &str, problem: String| Error::invalid(format!("{prefix}{field}"), problem);
    let diff = diff.unwrap_or_default();
    if diff.len() > MAX_DIFF_BYTES {
        return Err(refuse(
            "diff",
            "is larger than 1 MB. Leave out generated files, or give its headers".into(),
        ));
    }
    let mut changes = diff::parse(diff).map_err(|problem| refuse("diff", problem))?;
    if changes.len() + files.len() > MAX_FILES {
        let field = if files.is_empty() { "diff" } else { "files" };
        return Err(refuse(field, format!("has more than {MAX_FILES} files")));
    }
    if changes
        .iter()
        .any(|change| checked_path(&change.path.new).and(checked_path(&change.path.old)).is_none())
    {
        return Err(refuse("diff", "has a file whose path is missing or too long".into()));
    }
    for (index, file) in files.iter().enumerate() {
        let refuse =
            |(field, problem): (&str, &str)| refuse(&format!("files[{index}].{field}"), problem.into());
        changes.push(file.change().map_err(refuse)?);
    }
    Ok(changes)
}

fn checked_path(path: &str) -> Option<String> {
    let path = path.trim().replace('\\', "/");
    let path = path.trim_start_matches("./").trim_matches('/');
    (1..=MAX_PATH_BYTES).contains(&path.len()).then(|| path.to_owned())
}

impl ChangedFile {
    fn change(&self) -> Result<Change, (&'static str, &'static str)> {
        fn given(text: &Option<String>) -> Option<&str> {
            text.as_deref().map(str::trim).filter(|text| !text.is_empty())
        }
        let path = |field, text| checked_path(text).ok_or((field, "must be a path of 1 to 1000 bytes"));
        let spans = |field, text| {
            let problem = (field, "must be up to 1000 line numbers or ranges, such as 12-14,40");
            given(text).map(|text| parse_spans(text).ok_or(problem)).transpose()
        };
        let blob = |field, text| match given(text) {
            Some(id) if !is_blob(id) => Err((field, "must be 7 to 64 hexadecimal digits")),
            id => Ok(id.map(str::to_lowercase)),
        };
        if self.functions.len() > MAX_PARTS {
            return Err(("functions", "must be at most 1000 names"));
        }
        let (new, old) = (spans("lines", &self.lines)?, spans("old_lines", &self.old_lines)?);
        let (old, new) = (old.clone().or(new.clone()).unwrap_or_default(), new.or(old).unwrap_or_default());
        // Where one list is the shorter, its last range stands beside the rest of the other.
        let at = |spans: &[Span], index: usize| spans[index.min(spans.len() - 1)];
        let edits: Vec<_> = (0..old.len().max(new.len()))
            .map(|index| Sides { old: at(&old, index), new: at(&new, index) })
            .collect();
        Ok(Change {
            path: Sides {
                new: path("path", &self.path)?,
                old: path("old_path", given(&self.old_path).unwrap_or(&self.path))?,
            },
            status: self.status,
            blob: Sides { old: blob("old_blob", &self.old_blob)?, new: blob("blob", &self.blob)? },
            hunks: Vec::from_iter((!edits.is_empty()).then(|| Hunk { edits, ..Hunk::default() })),
            functions: self.functions.clone(),
        })
    }
}

pub(crate) fn is_blob(id: &str) -> bool {
    (7..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn parse_spans(text: &str) -> Option<Vec<Span>> {
    let span = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let (start, last): (u32, u32) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        (1 <= start && start <= last && last <= MAX_LINE).then(|| Span { start, count: last - start + 1 })
    };
    text.split(',').map(span).collect::<Option<Vec<_>>>().filter(|spans| spans.len() <= MAX_PARTS)
}

/// Such as `12-14,40`. `None` for no lines.
pub(crate) fn spell_spans(spans: impl IntoIterator<Item = Span>) -> Option<String> {
    let mut ranges: Vec<_> =
        spans.into_iter().map(|span| (span.start, span.start + span.count.max(1) - 1)).collect();
    ranges.sort_unstable();
    ranges.dedup_by(|later, earlier| {
        let joins = later.0 <= earlier.1 + 1;
        earlier.1 = if joins { earlier.1.max(later.1) } else { earlier.1 };
        joins
    });
    let spell = |(first, last): &(u32, u32)| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    (!ranges.is_empty()).then(|| ranges.iter().map(spell).collect::<Vec<_>>().join(","))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn lines_are_read_back_as_they_were_spelt(lines in prop::collection::btree_set(1..40u32, 1..20)) {
            let spelt = spell_spans(lines.iter().map(|&start| Span { start, count: 1 })).unwrap();
            let read: BTreeSet<_> = parse_spans(&spelt).unwrap().into_iter().flat_map(Span::lines).collect();
            prop_assert_eq!(read, lines);
        }

        #[test]
        fn no_text_makes_reading_a_diff_panic(rest in r#"(\n(diff --git |@@ -|--- |\+\+\+ |index |[-+ ])[ab/"\\0-9 ,+.中@]{0,14}){0,8}"#) {
            read("", Some(&format!("diff --git a/a b/a{rest}")), &[]).ok();
        }
    }
}
