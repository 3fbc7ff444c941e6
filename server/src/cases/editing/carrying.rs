//! Carries an edited value into the later steps that showed it, or stops the save to ask.

use std::collections::BTreeMap;

use cuecast_protocol::edit::{Tie, ValueEdit};
use cuecast_protocol::{Step, Text};

use crate::text::text;
use crate::{Error, Result};

/// Each is searched for in every later step.
const MAX_EDITED_VALUES: usize = 100;

/// The steps that only a person can decide about, by index.
pub(crate) type Doubts = BTreeMap<usize, Tie>;

/// `chosen` has the numbers of the doubtful steps that follow. Without it, any doubt leaves `new` as it is, and is
/// returned.
pub(crate) fn carry_edits(old: &[Step], new: &mut [Step], chosen: Option<&[usize]>) -> Result<Doubts> {
    let edits_of =
        |(index, step): (usize, &Step)| Some(ValueEdit::between(index, &old[step.index_in(old)?], step));
    let edits: Vec<_> = new.iter().enumerate().filter_map(edits_of).flatten().collect();
    if edits.len() > MAX_EDITED_VALUES {
        return Err(Error::invalid("steps", text!("carry-too-many", most = MAX_EDITED_VALUES)));
    }
    let mut ties: Vec<_> = edits.iter().map(|edit| edit.ties(new)).collect();
    for (edit, ties) in edits.iter().zip(&mut ties) {
        // Where two values change places, a step that shows one may be from before the edit or from after it.
        if edits.iter().any(|other| other.new == edit.old) {
            ties.retain(|(index, _)| edits.iter().all(|other| other.index != *index));
            ties.iter_mut().for_each(|(_, tie)| *tie = Tie::Manual);
        }
    }
    let mut doubts = Doubts::new();
    for &(index, tie) in ties.iter().flatten().filter(|(_, tie)| *tie != Tie::Sure && chosen.is_none()) {
        doubts.entry(index).and_modify(|other| *other = tie.max(*other)).or_insert(tie);
    }
    if doubts.is_empty() {
        let follows = |(index, tie): &(usize, Tie)| {
            *tie == Tie::Sure || (*tie == Tie::Doubtful && chosen.unwrap_or_default().contains(&(index + 1)))
        };
        for (edit, ties) in edits.iter().zip(ties) {
            edit.carry(new, &Vec::from_iter(ties.into_iter().filter(follows).map(|(index, _)| index)));
        }
    }
    Ok(doubts)
}

/// For a program, which answers in its next request.
pub(crate) fn ensure_no_doubts(doubts: &Doubts) -> Result<()> {
    let said = |wanted: Tie| {
        let steps: Vec<_> = doubts
            .iter()
            .filter(|(_, tie)| **tie == wanted)
            .map(|(index, _)| (index + 1).to_string())
            .collect();
        let steps = Some(steps.join(", ")).filter(|steps| !steps.is_empty())?;
        Some(match wanted {
            Tie::Manual => text!("carry-refused-manual", steps = steps),
            _ => text!("carry-refused-doubtful", steps = steps),
        })
    };
    let problems: Vec<_> = [Tie::Doubtful, Tie::Manual].into_iter().filter_map(said).collect();
    if problems.is_empty() {
        return Ok(());
    }
    Err(Error::Conflict(text!("carry-refused", problems = Text::join("join-clauses", problems))))
}
