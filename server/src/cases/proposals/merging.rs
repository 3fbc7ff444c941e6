//! Putting a proposal on top of the edits that its case has had since. Stopping beats guessing, so any doubt is a clash.

use cuecast_protocol::{Step, StepId};

use crate::cases::Script;
use crate::cases::store::revisions::Content;
use crate::db::Json;

/// One thing as each side has it. What a run has taught either side is nobody's change.
#[derive(Clone, Copy)]
pub(super) struct Versions<T> {
    /// What the proposal was made on.
    pub base: T,
    /// The base, with what it learnt before anyone edited it.
    pub unedited: T,
    pub latest: T,
    /// The proposal as its author wrote it.
    pub written: T,
    /// The same, with what its runs have taught it.
    pub taught: T,
}

impl<T> Versions<T> {
    fn map<U>(self, part: impl Fn(T) -> U) -> Versions<U> {
        let Self { base, unedited, latest, written, taught } = self;
        Versions {
            base: part(base),
            unedited: part(unedited),
            latest: part(latest),
            written: part(written),
            taught: part(taught),
        }
    }
}

impl<T: PartialEq> Versions<T> {
    /// `None` if both sides changed it, and differently.
    fn pick(self) -> Option<T> {
        match (self.written != self.base, self.latest != self.unedited) {
            (false, true) => Some(self.latest),
            (false, false) if self.taught == self.base => Some(self.latest),
            (_, false) => Some(self.taught),
            (true, true) => (self.latest == self.written).then_some(self.taught),
        }
    }
}

pub(super) fn merge(all: Versions<&Content>) -> Option<Content> {
    let scripts = all.map(|it| &it.script.0);
    let (start_url, opening) = scripts.map(|it| (&it.start_url, &it.opening)).pick()?;
    let script = Script {
        base_url: scripts.map(|it| &it.base_url).pick()?.clone(),
        start_url: start_url.clone(),
        incognito: scripts.map(|it| it.incognito).pick()?,
        opening: opening.clone(),
        flow: scripts.map(|it| &it.flow).pick()?.clone(),
        steps: merge_steps(scripts.map(|it| it.steps.as_slice()))?,
    };
    Some(Content {
        name: all.map(|it| &it.name).pick()?.clone(),
        environment_id: all.map(|it| &it.environment_id).pick()?.clone(),
        keeps_base_url: all.map(|it| it.keeps_base_url).pick()?,
        script: Json(script),
        row_table: all.map(|it| &it.row_table).pick()?.clone(),
    })
}

type Id<'a> = Option<&'a StepId>;

fn merge_steps<'a>(lists: Versions<&'a [Step]>) -> Option<Vec<Step>> {
    let ids = lists.map(|steps| Vec::from_iter(steps.iter().map(|step| step.id.as_ref())));
    let order = merge_order(&ids.base, &ids.written, &ids.latest)?;
    let pick = |id: Id<'a>| lists.map(|steps| steps.iter().find(|step| step.id.as_ref() == id)).pick();
    // One side may have deleted a step that the other changed.
    ids.base.iter().try_for_each(|id| pick(*id).map(drop))?;
    order.into_iter().map(|id| pick(id).flatten().cloned()).collect()
}

/// Where both sides added, deleted or moved steps, each stretch between two steps that both kept may differ on one.
fn merge_order<T: Copy + PartialEq>(base: &[T], ours: &[T], theirs: &[T]) -> Option<Vec<T>> {
    if let Some(order) = changed_one(base, ours, theirs) {
        return Some(order.to_vec());
    }
    let is_kept = |id: &T| base.contains(id) && ours.contains(id) && theirs.contains(id);
    let kept = |ids: &[T]| Vec::from_iter(ids.iter().copied().filter(is_kept));
    let anchors = kept(base);
    if kept(ours) != anchors || kept(theirs) != anchors {
        return None;
    }
    let (mut order, mut anchors) = (Vec::new(), anchors.into_iter());
    for ((base, ours), theirs) in base.split(is_kept).zip(ours.split(is_kept)).zip(theirs.split(is_kept)) {
        order.extend_from_slice(changed_one(base, ours, theirs)?);
        order.extend(anchors.next());
    }
    Some(order)
}

fn changed_one<'a, T: PartialEq>(base: &[T], ours: &'a [T], theirs: &'a [T]) -> Option<&'a [T]> {
    if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::cases::editing::tests::steps;

    fn merged(lists: [&str; 5]) -> Option<Vec<Step>> {
        let lists = lists.map(steps);
        let [base, unedited, latest, written, taught] = lists.each_ref().map(Vec::as_slice);
        merge_steps(Versions { base, unedited, latest, written, taught })
    }

    #[test]
    fn changes_merge_unless_they_meet_at_a_step_or_a_place() {
        for (base, ours, theirs, result) in [
            ("abc", "aBc", "abC", Some("aBC")),
            ("abc", "axbc", "abcy", Some("axbcy")),
            ("abcd", "acd", "abcdy", Some("acdy")),
            ("abc", "Abc", "cab", Some("cAb")),
            ("abc", "ac", "ac", Some("ac")),
            ("abc", "aBc", "aBc", Some("aBc")),
            ("abc", "axbc", "aybc", None),
            ("abc", "ac", "aBc", None),
            ("abc", "aBc", "ac", None),
            ("abc", "abxc", "ac", None),
            ("abc", "abcx", "bac", None),
        ] {
            assert_eq!(merged([base, base, theirs, ours, ours]), result.map(steps), "{ours} on {theirs}");
        }
    }

    #[test]
    fn what_a_run_taught_is_kept_and_clashes_with_nothing() {
        assert_eq!(merged(["abc", "ABc", "ABc", "ac", "aC"]), Some(steps("AC")));
        assert_eq!(merged(["abc", "abc", "ab", "xabc", "xabC"]), Some(steps("xab")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_merge_keeps_every_addition_and_every_deletion(ours in "x?a?b?y?c?d?", theirs in "a?v?b?c?d?w?") {
            let Some(order) = merge_order(b"abcd", ours.as_bytes(), theirs.as_bytes()) else { return Ok(()) };
            for id in *b"abcdvwxy" {
                let sides = [&ours, &theirs].iter().filter(|side| side.as_bytes().contains(&id)).count();
                let stays = sides == if id <= b'd' { 2 } else { 1 };
                prop_assert_eq!(order.iter().filter(|each| **each == id).count(), usize::from(stays));
            }
        }
    }
}
