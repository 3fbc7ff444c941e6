//! Which step of one revision is which of another. Steps have no ids, so they are known by what they hold.

use std::mem::discriminant;

use cuecast_protocol::{Effects, Step};
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// The numbers are indexes: the old one first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Same(usize, usize),
    Moved(usize, usize),
    Changed(usize, usize),
    Added(usize),
    Removed(usize),
}

impl Line {
    /// The new index of the step that was at `index`, if this is its line and it is still there.
    pub fn place_of(self, index: usize) -> Option<usize> {
        match self {
            Self::Same(was, is) | Self::Moved(was, is) | Self::Changed(was, is) if was == index => Some(is),
            _ => None,
        }
    }
}

/// Every step of both, in the new order, with each removed one where it was.
pub(crate) fn compare(old: &[Step], new: &[Step]) -> Vec<Line> {
    let (old_keys, new_keys) = (keys(old), keys(new));
    let hunks = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
    let mut pairs = Pairs { lines: (0..new.len()).map(Line::Added).collect(), taken: vec![false; old.len()] };
    for hunk in hunks.iter().filter(|hunk| matches!(hunk, DiffOp::Equal { .. })) {
        hunk.old_range().zip(hunk.new_range()).for_each(|(was, is)| pairs.join(was, is, Line::Same));
    }
    pairs.join_where(Line::Moved, |was, is| old_keys[was] == new_keys[is]);
    let same_kind = |was: usize, is: usize| discriminant(&old[was].action) == discriminant(&new[is].action);
    let replaced = |was: usize, is: usize| {
        let mut replacements = hunks.iter().filter(|hunk| matches!(hunk, DiffOp::Replace { .. }));
        replacements.any(|hunk| hunk.old_range().contains(&was) && hunk.new_range().contains(&is))
    };
    let [old_targets, new_targets] =
        [old, new].map(|steps| steps.iter().map(|step| step.action.targets()).collect::<Vec<_>>());
    let same_target = |was: usize, is: usize| same_kind(was, is) && old_targets[was] == new_targets[is];
    pairs.join_where(Line::Changed, |was, is| same_target(was, is) && replaced(was, is));
    pairs.join_where(Line::Changed, |was, is| same_target(was, is) && !old_targets[was].is_empty());
    pairs.join_where(Line::Changed, |was, is| same_kind(was, is) && replaced(was, is));

    let mut lines = Vec::new();
    for hunk in &hunks {
        lines.extend(hunk.old_range().filter(|&was| !pairs.taken[was]).map(Line::Removed));
        lines.extend(&pairs.lines[hunk.new_range()]);
    }
    lines
}

struct Pairs {
    /// One for each new step.
    lines: Vec<Line>,
    /// One for each old step.
    taken: Vec<bool>,
}

impl Pairs {
    fn join(&mut self, was: usize, is: usize, line: fn(usize, usize) -> Line) {
        (self.lines[is], self.taken[was]) = (line(was, is), true);
    }

    fn join_where(&mut self, line: fn(usize, usize) -> Line, fits: impl Fn(usize, usize) -> bool) {
        for is in 0..self.lines.len() {
            if self.lines[is] == Line::Added(is)
                && let Some(was) = (0..self.taken.len()).find(|&was| !self.taken[was] && fits(was, is))
            {
                self.join(was, is, line);
            }
        }
    }
}

/// A step stays the same step when its effects change, as they do with its place and with what runs teach it.
pub(super) fn keys(steps: &[Step]) -> Vec<String> {
    let key =
        |step: &Step| serde_json::json!(Step { effects: Effects::default(), ..step.clone() }).to_string();
    steps.iter().map(key).collect()
}
