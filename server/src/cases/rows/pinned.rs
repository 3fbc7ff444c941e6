//! Keeps every row from acting on the one record that a step was recorded with.

use cuecast_protocol::edit::{Pinned, pinned_steps};
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Step, Template, Text, TextKind};

use super::RowTable;
use crate::cases::flows::{Callers, Flows, Unfolded};
use crate::cases::{Case, store};
use crate::db::Tx;
use crate::text::text;
use crate::{Error, Result};

impl RowTable {
    /// The numbers of the steps that are on one and the same record, whichever row runs.
    pub fn steps_on_one_record(&self, steps: &[Step]) -> Vec<usize> {
        let pinned = if self.rows.len() > 1 { self.pinned(steps) } else { Vec::new() };
        pinned.iter().map(|each| each.index + 1).collect()
    }

    fn pinned(&self, steps: &[Step]) -> Vec<Pinned> {
        let is_column = |reference: Reference<'_>| matches!(reference, Reference::Variable(name) if self.has_column(name));
        let uses_a_column = |step: &Step| {
            step.texts(TextKind::is_value)
                .into_iter()
                .any(|text| Template::new(text).references().any(is_column))
        };
        let entry = steps.iter().position(|step| !step.disabled && uses_a_column(step));
        pinned_steps(steps, entry, |_| false)
    }

    /// Whether a run may now have other values than the steps were recorded with.
    fn varies_from(&self, old: &Self) -> bool {
        let is_edited = old.rows.first().zip(self.rows.first()).is_some_and(|(was, row)| {
            let mut columns = self.plain_columns().filter(|column| !old.is_secret(column));
            columns.any(|column| was.get(column).is_some_and(|text| *text != row[column]))
        });
        self.rows.len() > 1 || is_edited
    }

    fn has_in_first_row(&self, text: &str) -> bool {
        self.rows
            .iter()
            .take(1)
            .flat_map(|row| row.values())
            .any(|cell| cell.trim().eq_ignore_ascii_case(text))
    }

    /// What is wrong with `new`, and was not with `old`. Steps that `predate_rows` are held to more: the recorder
    /// prefers a cell with one of the row's values, but only if it has the rows.
    fn refusal(&self, old: &[Step], new: &Unfolded, predate_rows: bool) -> Option<Text> {
        let accepted: Vec<_> = self.pinned(old).into_iter().map(|each| each.key).collect();
        let is_in_a_flow = |index: usize| new.positions[index].is_in_a_flow();
        let is_refused = |each: &Pinned| {
            let is_suspect =
                if is_in_a_flow(each.index) { self.has_in_first_row(&each.key) } else { predate_rows };
            (each.may_be_new || is_suspect) && !accepted.contains(&each.key)
        };
        let Pinned { index, key, .. } = self.pinned(&new.steps).into_iter().find(is_refused)?;
        let step = new.positions[index].label();
        Some(match (is_in_a_flow(index), predate_rows) {
            (true, _) => text!("rows-pinned-in-flow", step = step, record = key),
            (false, true) => text!("rows-pinned", step = step, record = key),
            (false, false) => text!("rows-pinned-new-step", step = step, record = key),
        })
    }
}

/// Refuses a revision that puts every row on one record. `old` is absent for a recording that was made with its rows.
pub(crate) async fn ensure_own_records(tx: &mut Tx, old: Option<&Case>, new: &Case) -> Result<()> {
    let table = &new.row_table.0;
    if new.is_flow() {
        return ensure_in_callers(tx, new).await;
    }
    if !table.varies_from(old.map_or(table, |old| &old.row_table.0)) {
        return Ok(());
    }
    let with_rows = old.filter(|old| old.row_table.0.rows.len() > 1);
    let (earlier, mut flows) = (with_rows.map_or(&[][..], |old| &old.script.0.steps[..]), Flows::default());
    flows.load(tx, &new.project_id, earlier).await?;
    flows.load(tx, &new.project_id, &new.script.0.steps).await?;
    let before = flows.unfold_with_inputs(earlier).unwrap_or_default();
    let after = flows.unfold_with_inputs(&new.script.0.steps)?;
    let refusal = table.refusal(&before.steps, &after, old.is_some() && with_rows.is_none());
    refusal.map_or(Ok(()), |refusal| Err(Error::Conflict(refusal)))
}

async fn ensure_in_callers(tx: &mut Tx, flow: &Case) -> Result<()> {
    let mut callers = Callers::of(tx, flow, &flow.script.0).await?;
    while let Some((caller, before, after)) = callers.read(tx).await? {
        let table = store::row_table(&mut **tx, &caller.id, caller.revision).await?;
        if table.rows.len() > 1
            && let Some(problem) = table.refusal(&before.steps, &after, false)
        {
            return Err(Error::Conflict(text!(
                "flow-breaks-caller",
                caller = &caller.name,
                problem = problem
            )));
        }
    }
    Ok(())
}
