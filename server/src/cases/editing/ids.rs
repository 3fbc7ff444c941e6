//! Step ids: giving them out, and working out which step is which where a list comes without them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use cuecast_protocol::PageUrl;
use cuecast_protocol::{Step, StepId};
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// Gives a new id to each step that lacks one of its own. It names the revision, so a deleted step's is never reused.
pub(crate) fn assign_ids(steps: &mut [Step], revision: u32) {
    let mut taken = HashSet::new();
    steps.iter_mut().for_each(|step| drop(step.id.take_if(|id| !taken.insert(id.clone()))));
    let ids = (1_usize..).map(|number| StepId::from(format!("r{revision}s{number}")));
    let mut free = ids.filter(|id| !taken.contains(id));
    steps.iter_mut().filter(|step| step.id.is_none()).for_each(|step| step.id = free.next());
}

/// The revision that added the step, where its id says.
pub(crate) fn first_revision(step: &Step) -> Option<u32> {
    step.id.as_ref()?.as_str().strip_prefix('r')?.split_once('s')?.0.parse().ok()
}

/// Gives each step that has no id that of the `old` step which it seems to be, if any. It is for the steps of a file,
/// of a new recording, of a REST client that sends no ids, and of revisions from before steps had any.
pub(crate) fn inherit_ids(old: &[Step], new: &mut [Step]) {
    for step in new.iter_mut() {
        if step.index_in(old).is_some_and(|was| are_on_other_pages(&old[was], step)) {
            step.id = None;
        }
    }
    take_ids_from_copies(old, new);
    if new.iter().all(|step| step.id.is_some()) {
        return;
    }
    let kept: HashSet<_> = new.iter().filter_map(|step| step.id.clone()).collect();
    let is_kept = |step: &Step| step.id.as_ref().is_some_and(|id| kept.contains(id));
    let hasher = RandomState::new();
    let key = |step: &Step| match is_kept(step) {
        true => hasher.hash_one(&step.id),
        false => hasher.hash_one(serde_json::to_string(&step.content()).ok()),
    };
    let [old_keys, new_keys] = [old, &*new].map(|steps| Vec::from_iter(steps.iter().map(key)));
    let hunks = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
    let mut matching =
        Matching { free: (0..old.len()).filter(|&was| !is_kept(&old[was])).collect(), old, new };

    // The surest evidence comes first.
    for hunk in hunks.iter().filter(|hunk| matches!(hunk, DiffOp::Equal { .. })) {
        hunk.old_range().zip(hunk.new_range()).for_each(|(was, is)| matching.pair(was, is));
    }
    matching.pair_where(|(was, _), (is, _)| old_keys[was] == new_keys[is]);
    let replaced = |was: usize, is: usize| {
        let mut replacements = hunks.iter().filter(|hunk| matches!(hunk, DiffOp::Replace { .. }));
        replacements.any(|hunk| hunk.old_range().contains(&was) && hunk.new_range().contains(&is))
    };
    let same_kind = |old: &Step, new: &Step| {
        let [was, is] = [old, new].map(|step| step.action.kind());
        (was == is || (was.is_assertion() && is.is_assertion())) && !are_on_other_pages(old, new)
    };
    let same_target =
        |old: &Step, new: &Step| same_kind(old, new) && old.action.targets() == new.action.targets();
    matching.pair_where(|(was, old), (is, new)| same_target(old, new) && replaced(was, is));
    matching.pair_where(|(_, old), (_, new)| same_target(old, new) && !old.action.targets().is_empty());
    matching.pair_where(|(was, old), (is, new)| same_kind(old, new) && replaced(was, is));
}

/// Such steps are not one step, however alike they are, as "Delete" on two pages is not.
fn are_on_other_pages(one: &Step, other: &Step) -> bool {
    let (one, other) = (&one.context.url, &other.context.url);
    let pages = || PageUrl::parse(one).zip(PageUrl::parse(other));
    let is_same = one == other || pages().is_some_and(|(one, other)| one.is_same_page_in_any_run(&other));
    !one.is_empty() && !other.is_empty() && !is_same
}

/// A client that copies a step repeats its id. That stays with the one that is unchanged, or else the first. If several
/// are unchanged, all lose it, so that their neighbours tell which is the original.
fn take_ids_from_copies(old: &[Step], new: &mut [Step]) {
    let is_unchanged =
        |step: &Step| step.index_in(old).is_some_and(|was| old[was].content() == step.content());
    let mut unchanged = HashMap::<_, usize>::new();
    new.iter()
        .filter(|step| is_unchanged(step))
        .for_each(|step| *unchanged.entry(step.id.clone()).or_default() += 1);
    let mut taken = HashSet::new();
    for step in new {
        let keeps_it = match unchanged.get(&step.id) {
            Some(1) => is_unchanged(step),
            Some(_) => false,
            None => taken.insert(step.id.clone()),
        };
        step.id.take_if(|_| !keeps_it);
    }
}

struct Matching<'a> {
    old: &'a [Step],
    new: &'a mut [Step],
    /// The indexes of the old steps whose ids no new step has.
    free: BTreeSet<usize>,
}

impl Matching<'_> {
    fn pair(&mut self, was: usize, is: usize) {
        if self.new[is].id.is_none() && self.free.remove(&was) {
            self.new[is].id.clone_from(&self.old[was].id);
        }
    }

    /// `fits` is given an old step and a new one, each with its index.
    fn pair_where(&mut self, fits: impl Fn((usize, &Step), (usize, &Step)) -> bool) {
        for is in 0..self.new.len() {
            if self.new[is].id.is_none()
                && let Some(&was) =
                    self.free.iter().find(|&&was| fits((was, &self.old[was]), (is, &self.new[is])))
            {
                self.pair(was, is);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::cases::editing::tests::steps;

    /// Saves `new` after `old`. Each of its steps is sent with the id of the old step whose number is given, if any.
    fn saved_ids(old: &str, new: &str, sent: &[usize]) -> Vec<String> {
        let [mut old, mut new] = [old, new].map(steps);
        old.iter_mut().chain(&mut new).for_each(|step| step.id = None);
        assign_ids(&mut old, 1);
        new.iter_mut().zip(sent).for_each(|(step, number)| step.id = old[number - 1].id.clone());
        inherit_ids(&old, &mut new);
        assign_ids(&mut new, 2);
        new.into_iter().map(|step| step.id.unwrap().to_string()).collect()
    }

    #[test]
    fn a_step_keeps_its_id_whether_or_not_the_client_sends_it() {
        for (old, new, sent, ids) in [
            ("abc", "xabc", &[][..], "r2s1 r1s1 r1s2 r1s3"),
            ("abc", "cab", &[], "r1s3 r1s1 r1s2"),
            ("abc", "Cab", &[], "r1s3 r1s1 r1s2"),
            ("abc", "axc", &[], "r1s1 r1s2 r1s3"),
            ("abab", "bab", &[], "r1s2 r1s3 r1s4"),
            ("aa", "a", &[2], "r1s2"),
            ("aa", "aa", &[2], "r1s2 r1s1"),
            ("ab", "aab", &[1, 1, 2], "r1s1 r2s1 r1s2"),
            ("abcd", "cabcd", &[3, 1, 2, 3, 4], "r2s1 r1s1 r1s2 r1s3 r1s4"),
            ("ab", "Aab", &[1, 1, 2], "r2s1 r1s1 r1s2"),
        ] {
            assert_eq!(saved_ids(old, new, sent).join(" "), ids, "{old} to {new}");
        }
    }

    #[test]
    fn a_step_of_another_page_is_a_new_step_even_with_the_same_id() {
        let on = |url: &str| {
            let mut step = steps("a").remove(0);
            (step.id, step.context.url) = (Some("r1s1".into()), url.into());
            step
        };
        for (url, keeps_id) in [("http://a/users/8", true), ("", true), ("http://a/orders/7", false)] {
            for mut new in [[on(url)], [Step { id: None, ..on(url) }]] {
                inherit_ids(&[on("http://a/users/7")], &mut new);
                assert_eq!(new[0].id.is_some(), keeps_id, "{url}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_id_is_given_twice(old in "[a-dA-D]{3,7}", new in "[a-dA-D]{0,7}", sent in prop::collection::vec(1..4usize, 0..4)) {
            prop_assert_eq!(HashSet::<String>::from_iter(saved_ids(&old, &new, &sent)).len(), new.len());
        }
    }
}
