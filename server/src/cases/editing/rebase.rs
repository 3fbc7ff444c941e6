//! One change to a list of steps, and what it means for a list that someone else has changed since.

use cuecast_protocol::Step;
use serde_json::{Value, json};

/// The numbers are indexes into the revision that the change was made on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StepChange {
    Insert(usize, Box<Step>),
    Replace(usize, Box<Step>),
    Remove(usize),
    /// `to` is its index afterwards.
    Move {
        from: usize,
        to: usize,
    },
}

/// A change, for the latest steps.
#[derive(Debug, PartialEq)]
pub(super) struct Rebased {
    /// `None` where there is nothing left to do.
    pub change: Option<StepChange>,
    /// The other person changed the same step or the same place, so only a person can say that it is still right.
    pub clashes: bool,
}

impl StepChange {
    pub(super) fn fits(&self, count: usize) -> bool {
        match *self {
            Self::Insert(at, _) => at <= count,
            Self::Replace(at, _) | Self::Remove(at) => at < count,
            Self::Move { from, to } => from.max(to) < count,
        }
    }

    /// Gives the index of the step, or of the place where it was.
    pub fn apply(self, steps: &mut Vec<Step>) -> usize {
        match self {
            Self::Insert(at, step) => {
                steps.insert(at, *step);
                at
            }
            Self::Replace(at, step) => {
                steps[at] = *step;
                at
            }
            Self::Remove(at) => {
                steps.remove(at);
                at
            }
            Self::Move { from, to } => {
                let step = steps.remove(from);
                steps.insert(to, step);
                to
            }
        }
    }

    pub(super) fn rebase(self, base: &[Step], latest: &[Step]) -> Rebased {
        let mut ours = base.to_vec();
        self.clone().apply(&mut ours);
        let history = History { base, latest };
        // As when a form is sent twice, or sent unchanged.
        if [latest, base]
            .iter()
            .any(|steps| steps.iter().map(Step::content).eq(ours.iter().map(Step::content)))
        {
            return Rebased { change: None, clashes: false };
        }
        let (change, is_safe) = match self {
            Self::Insert(at, step) => {
                let (at, is_intact) = history.gap(at);
                (Some(Self::Insert(at, step)), is_intact)
            }
            Self::Replace(at, step) => match history.place(at) {
                Some(now) => {
                    let step = overlaid(&base[at], &step, &latest[now]).map_or(step, Box::new);
                    (Some(Self::Replace(now, step)), history.is_untouched(at))
                }
                None => (Some(Self::Insert(history.gap(at).0, step)), false),
            },
            Self::Remove(at) => match history.place(at) {
                Some(now) => (Some(Self::Remove(now)), history.is_untouched(at)),
                None => (None, true),
            },
            Self::Move { from, to } => {
                let (gap, is_intact) = history.gap(to + usize::from(to > from));
                let moved =
                    history.place(from).map(|from| Self::Move { from, to: gap - usize::from(gap > from) });
                (moved, is_intact && history.has_stayed(from) && history.is_untouched(from))
            }
        };
        Rebased { change, clashes: !is_safe }
    }
}

/// Its methods take an index into `base`.
struct History<'a> {
    base: &'a [Step],
    latest: &'a [Step],
}

impl History<'_> {
    fn place(&self, index: usize) -> Option<usize> {
        self.base[index].index_in(self.latest)
    }

    fn is_untouched(&self, index: usize) -> bool {
        self.place(index).is_some_and(|now| self.latest[now].content() == self.base[index].content())
    }

    /// Of the steps that both revisions have, it still has the same one on at least one side.
    fn has_stayed(&self, index: usize) -> bool {
        let mut places: Vec<_> = (0..self.base.len()).filter_map(|index| self.place(index)).collect();
        let neighbours = |places: &[usize]| {
            let at = places.iter().position(|&place| Some(place) == self.place(index))?;
            Some([at.checked_sub(1), Some(at + 1)].map(|side| places.get(side?).copied()))
        };
        let before = neighbours(&places);
        places.sort_unstable();
        before.zip(neighbours(&places)).is_some_and(|(was, is)| was[0] == is[0] || was[1] == is[1])
    }

    /// Where the gap before the step at `index` is now, and whether it still lies between the same two steps.
    fn gap(&self, index: usize) -> (usize, bool) {
        let before = index.checked_sub(1).map_or(Some(0), |before| Some(self.place(before)? + 1));
        let after = if index == self.base.len() { Some(self.latest.len()) } else { self.place(index) };
        let nearest = (0..index).rev().find_map(|before| self.place(before)).map_or(0, |before| before + 1);
        (nearest, before.is_some() && before == after)
    }
}

/// `theirs`, with each field that `ours` has changed.
fn overlaid(base: &Step, ours: &Step, theirs: &Step) -> Option<Step> {
    let [Value::Object(base), Value::Object(ours), Value::Object(mut merged)] =
        [base, ours, theirs].map(|step| json!(step))
    else {
        return None;
    };
    for name in base.keys().chain(ours.keys()).filter(|name| base.get(*name) != ours.get(*name)) {
        match ours.get(name) {
            Some(value) => merged.insert(name.clone(), value.clone()),
            None => merged.remove(name),
        };
    }
    serde_json::from_value(merged.into()).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::cases::editing::tests::{step, steps};

    fn merge(base: &str, change: StepChange, latest: &str) -> (Vec<Step>, bool) {
        let mut merged = steps(latest);
        let Rebased { change, clashes } = change.rebase(&steps(base), &merged);
        change.map(|change| change.apply(&mut merged));
        (merged, clashes)
    }

    #[test]
    fn a_change_follows_its_step_and_clashes_only_at_the_same_step_or_place() {
        let insert = |at| StepChange::Insert(at, Box::new(step('x')));
        let edit = |at, letter| StepChange::Replace(at, Box::new(step(letter)));
        for (base, change, latest, merged, clashes) in [
            ("abc", edit(1, 'B'), "yabC", "yaBC", false),
            ("abc", edit(0, 'A'), "bca", "bcA", false),
            ("abc", edit(1, 'B'), "ac", "aBc", true),
            ("abc", insert(1), "abcy", "axbcy", false),
            ("abc", insert(1), "aybc", "axybc", true),
            ("abc", insert(1), "axbc", "axbc", false),
            ("abc", StepChange::Remove(2), "bc", "b", false),
            ("abc", StepChange::Remove(2), "abC", "ab", true),
            ("abc", StepChange::Remove(2), "Ab", "Ab", false),
            ("ab1c", StepChange::Remove(0), "1c", "1c", false),
            ("ab1c", StepChange::Remove(2), "abc1", "abc", false),
            ("abcd", StepChange::Move { from: 0, to: 1 }, "bcda", "bacd", true),
            ("abcd", StepChange::Move { from: 0, to: 2 }, "aBcd", "Bcad", false),
            ("abcd", StepChange::Move { from: 3, to: 0 }, "yabcd", "dyabc", true),
        ] {
            let name = format!("{base} with {change:?} on {latest}");
            assert_eq!(merge(base, change, latest), (steps(merged), clashes), "{name}");
        }
    }

    #[test]
    fn an_edit_on_top_keeps_the_other_persons_fields() {
        let disable = StepChange::Replace(0, Box::new(Step { disabled: true, ..step('a') }));
        assert_eq!(merge("a", disable, "A"), (vec![Step { disabled: true, ..step('A') }], true));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_move_never_loses_or_repeats_a_step(base in "[a-d]{4}", latest in "[a-dA-D]{1,6}", from in 0..4usize, to in 0..4usize) {
            let sorted = |steps: &[Step]| { let mut steps = Vec::from_iter(steps.iter().map(|step| json!(step).to_string())); steps.sort(); steps };
            let (merged, _) = merge(&base, StepChange::Move { from, to }, &latest);
            prop_assert_eq!(sorted(&merged), sorted(&steps(&latest)));
        }
    }
}
