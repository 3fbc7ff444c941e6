//! Carries an edited value into the later steps that showed it, or stops the save to ask.

use std::collections::BTreeMap;

use cuecast_protocol::edit::{Dependency, ValueEdit};
use cuecast_protocol::{Step, Text};

use crate::cases::flows::{self, Flows, Unfolded};
use crate::cases::{Case, Cases, Script};
use crate::text::text;
use crate::{Error, Result};

/// Each is searched for in every later step.
const MAX_EDITED_VALUES: usize = 100;

/// What only a person can decide about.
#[derive(Default)]
pub(crate) struct Doubts {
    /// By index. A call stands for its flow's steps.
    pub steps: BTreeMap<usize, Dependency>,
    /// The steps of a flow's callers.
    pub callers: Vec<Text>,
}

impl Doubts {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.callers.is_empty()
    }
}

impl Cases {
    /// `chosen` has the numbers of the doubtful steps that follow. Without it, any doubt is returned.
    pub(crate) async fn carry_edits(
        &self,
        case: &Case,
        new: &mut Script,
        chosen: Option<&[usize]>,
    ) -> Result<Doubts> {
        let (old, mut reached) = (&case.script.0.steps, Flows::default());
        let mut db = self.db().reader().acquire().await?;
        reached.load(&mut db, &case.project_id, &new.steps).await?;
        let callers = match chosen {
            None => flows::check_edited_values(&mut db, case, new).await?,
            Some(_) => Vec::new(),
        };
        Ok(Doubts { steps: carry(&reached, old, &mut new.steps, chosen)?, callers })
    }
}

/// Any doubt leaves `new` as it is.
fn carry(
    flows: &Flows,
    old: &[Step],
    new: &mut [Step],
    chosen: Option<&[usize]>,
) -> Result<BTreeMap<usize, Dependency>> {
    let edits_of = |(index, step): (usize, &Step)| {
        let was = Some(&old[step.index_in(old)?]).filter(|was| *was != step)?;
        Some(ValueEdit::between(index, &flows.with_defaults(was), &flows.with_defaults(step)))
    };
    let edits: Vec<_> = new.iter().enumerate().filter_map(edits_of).flatten().collect();
    if edits.len() > MAX_EDITED_VALUES {
        return Err(Error::invalid("steps", text!("carry-too-many", most = MAX_EDITED_VALUES)));
    }
    let mut unfolded = if edits.is_empty() { Unfolded::default() } else { flows.unfold(new)? };
    let mut dependencies: Vec<_> = edits.iter().map(|edit| ties_of(edit, &mut unfolded)).collect();
    for (edit, dependencies) in edits.iter().zip(&mut dependencies) {
        // Where two values change places, a step that shows one may be from before the edit or from after it.
        if edits.iter().any(|other| other.new == edit.old) {
            dependencies.retain(|(index, _)| edits.iter().all(|other| other.index != *index));
            dependencies.iter_mut().for_each(|(_, dependency)| *dependency = Dependency::Manual);
        }
    }
    let mut doubts = BTreeMap::new();
    for &(index, dependency) in dependencies
        .iter()
        .flatten()
        .filter(|(_, dependency)| *dependency != Dependency::Sure && chosen.is_none())
    {
        doubts.entry(index).and_modify(|other| *other = dependency.max(*other)).or_insert(dependency);
    }
    if doubts.is_empty() {
        let follows = |(index, dependency): &(usize, Dependency)| {
            *dependency == Dependency::Sure
                || (*dependency == Dependency::Doubtful && chosen.unwrap_or_default().contains(&(index + 1)))
        };
        for (edit, dependencies) in edits.iter().zip(dependencies) {
            edit.carry(
                new,
                &Vec::from_iter(dependencies.into_iter().filter(follows).map(|(index, _)| index)),
            );
        }
    }
    Ok(doubts)
}

/// By the index of the case's own step. A flow's step cannot follow, since its other callers share it.
fn ties_of(edit: &ValueEdit, Unfolded { steps, positions }: &mut Unfolded) -> Vec<(usize, Dependency)> {
    let mut unfolded_edit = edit.clone();
    unfolded_edit.index = positions.partition_point(|position| position.own_index() < edit.index);
    let own = |(index, dependency): (usize, Dependency)| {
        (
            positions[index].own_index(),
            if positions[index].is_in_a_flow() { Dependency::Manual } else { dependency },
        )
    };
    unfolded_edit.dependencies(steps).into_iter().map(own).collect()
}

/// For a program, which answers in its next request.
pub(crate) fn ensure_no_doubts(doubts: &Doubts) -> Result<()> {
    let said = |wanted: Dependency| {
        let steps: Vec<_> = doubts
            .steps
            .iter()
            .filter(|(_, dependency)| **dependency == wanted)
            .map(|(index, _)| (index + 1).to_string())
            .collect();
        let steps = Some(steps.join(", ")).filter(|steps| !steps.is_empty())?;
        Some(match wanted {
            Dependency::Manual => text!("carry-refused-manual", steps = steps),
            _ => text!("carry-refused-doubtful", steps = steps),
        })
    };
    let mut problems: Vec<_> =
        [Dependency::Doubtful, Dependency::Manual].into_iter().filter_map(said).collect();
    if !doubts.callers.is_empty() {
        problems.push(text!("carry-refused-in-callers", steps = flows::listed(&doubts.callers)));
    }
    if problems.is_empty() {
        return Ok(());
    }
    Err(Error::Conflict(text!("carry-refused", problems = Text::join("join-clauses", problems))))
}
