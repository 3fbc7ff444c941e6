//! How a page's outline differs from an earlier one.

use std::collections::HashSet;

use super::paging::{FrameOutline, Line, by_rank, join, print};

/// Leaves room in a reply for the steps and the notices.
const MAX_APPEARED_BYTES: usize = 5000;
const MAX_GONE: usize = 5;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The lines that are new or read differently, with their ancestors.
    pub appeared: String,
    /// Some of those did not fit.
    pub is_cut: bool,
    /// The first few of the outermost elements that are no longer shown, without their refs.
    pub gone: Vec<String>,
}

pub fn changes(before: &[FrameOutline], after: &[FrameOutline]) -> Changes {
    let (before, after) = (join(before), join(after));
    let known: HashSet<_> = before.iter().map(wording).collect();
    let mut new = by_rank(&after);
    new.retain(|&index| !known.contains(&wording(&after[index])));
    let (appeared, unfit) = print(&after, &new, MAX_APPEARED_BYTES);
    Changes { appeared, is_cut: unfit.is_some(), gone: gone(&before, &after) }
}

/// The focus moves with nearly every action, and is no news.
fn wording(line: &Line) -> String {
    line.text.trim().replace(" focused", "")
}

/// What a line says before its first ref, that ref, and the rest.
fn split(line: &Line) -> Option<(&str, &str, &str)> {
    let (heading, rest) = line.text.trim().split_once(" [f")?;
    let (reference, rest) = rest.split_once(']')?;
    Some((heading, reference, rest))
}

/// A row is told by its cells.
fn without_refs(line: &Line) -> Option<String> {
    let (heading, _, rest) = split(line)?;
    let cells = rest.strip_prefix(':').unwrap_or_default().split(" [f").enumerate();
    let cells =
        cells.map(|(at, part)| part.split_once(']').filter(|_| at > 0).map_or(part, |(_, rest)| rest));
    Some([heading].into_iter().chain(cells).collect())
}

/// What was only drawn again has not gone.
fn gone(before: &[Line], after: &[Line]) -> Vec<String> {
    let references: HashSet<_> = after.iter().filter_map(split).map(|(_, reference, _)| reference).collect();
    let texts: HashSet<_> = after.iter().filter_map(without_refs).collect();
    let told = |line: &Line| {
        let (_, reference, _) = split(line)?;
        without_refs(line).filter(|text| !references.contains(reference) && !texts.contains(text))
    };
    let lines = by_rank(before).into_iter().map(|index| &before[index]);
    let outermost = lines.filter(|line| line.parent.is_none_or(|parent| told(&before[parent]).is_none()));
    outermost.filter_map(told).take(MAX_GONE).collect()
}
