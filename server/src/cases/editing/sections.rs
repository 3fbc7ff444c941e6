//! Keeps a case's steps in the order of their sections.

use cuecast_protocol::{Section, Step};

use super::mark_cut_off;

/// Steps may be recorded or written in any order. Within a section they keep theirs.
pub(crate) fn sort_sections(steps: &mut [Step]) {
    if steps.is_sorted_by_key(|step| step.section) {
        return;
    }
    // Steps that have not been saved have no ids to follow, so each is known by its index meanwhile.
    let mut ids: Vec<_> = steps
        .iter_mut()
        .enumerate()
        .map(|(index, step)| (step.section, step.id.replace(index.to_string().into())))
        .collect();
    let written = steps.to_vec();
    steps.sort_by_key(|step| step.section);
    mark_cut_off(&written, steps);
    ids.sort_by_key(|(section, _)| *section);
    steps.iter_mut().zip(ids).for_each(|(step, (_, id))| step.id = id);
}

/// Where the step at `index` will be once the steps are sorted.
pub(super) fn sorted_index(steps: &[Step], index: usize) -> usize {
    let Some(own) = steps.get(index) else { return index };
    steps.iter().enumerate().filter(|(at, step)| (step.section, *at) < (own.section, index)).count()
}

/// A step that was moved among those of another section joins them.
pub(super) fn join_neighbours(steps: &mut [Step], index: usize) {
    let earliest = steps[..index].last().map_or(Section::Setup, |step| step.section);
    let latest = steps.get(index + 1).map_or(Section::Cleanup, |step| step.section);
    steps[index].section = steps[index].section.max(earliest).min(latest);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::cases::editing::tests::step;

    fn steps_in(sections: &[usize]) -> Vec<Step> {
        ('a'..)
            .zip(sections)
            .map(|(letter, at)| Step { section: Section::ALL[*at], ..step(letter) })
            .collect()
    }

    #[test]
    fn a_step_that_is_parted_from_the_one_that_opened_its_page_is_cut_off() {
        let mut steps = steps_in(&[1, 2, 1, 1]);
        for (step, page) in steps.iter_mut().zip(["/list", "/list", "/list", "/form"]) {
            (step.id, step.context.url) = (None, page.into());
        }
        sort_sections(&mut steps);
        assert_eq!(steps.iter().map(|step| step.cut_off).collect::<Vec<_>>(), [false, false, false, true]);
        assert!(steps.iter().all(|step| step.id.is_none()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_step_goes_where_it_was_said_to(sections in prop::collection::vec(0..3usize, 1..12)) {
            let written = steps_in(&sections);
            let mut sorted = written.clone();
            sort_sections(&mut sorted);
            for (index, step) in written.iter().enumerate() {
                prop_assert_eq!(&sorted[sorted_index(&written, index)], step);
            }
        }

        #[test]
        fn a_moved_step_stays_where_it_was_put(mut sections in prop::collection::vec(0..3usize, 6), from in 0..6usize, to in 0..6usize) {
            sections.sort_unstable();
            let mut steps = steps_in(&sections);
            let moved = steps.remove(from);
            steps.insert(to, moved);
            join_neighbours(&mut steps, to);
            prop_assert!(steps.is_sorted_by_key(|step| step.section));
        }
    }
}
