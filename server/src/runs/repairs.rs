//! Files the repairs that a run made, for a person to review.

use cuecast_protocol::{Locator, Repair, Step, StepResult, Template};

use super::Runs;
use super::store::RunCase;
use crate::cases::flows::Source;
use crate::cases::repairs::{RepairItem, RepairState, follow_edit, locators, store};
use crate::db::{Json, Tx};
use crate::ids::new_id;
use crate::tasks::TaskRow;
use crate::{Result, cases};

impl Runs {
    /// Files each of a new result's repairs under the item for it, which the first run to make it creates. That of
    /// a flow's step belongs to the flow.
    pub(super) async fn note_repairs(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        case: &RunCase,
        result: &StepResult,
    ) -> Result<()> {
        if result.repairs.is_empty() || task.proposal().is_some() {
            return Ok(());
        }
        let frozen = case.frozen(&mut **tx, &task.id).await?;
        let Some((owner, at)) = frozen.origin(result.index)? else { return Ok(()) };
        let (script, step) = (&owner.script.0, &owner.script.0.steps[at]);
        let mut targets = locators(step);
        for (index, repair) in (0..).zip(&result.repairs) {
            let Some((target, old)) = targets.find(|(_, it)| is_reported_as(it, &repair.old)) else { break };
            let repair = &Repair { old: old.clone(), ..repair.clone() };
            let fresh = self.fresh_item(task, owner, (at as u32, step), target, repair);
            let mut known = store::of_locator(&mut **tx, &owner.id, &repair.old).await?;
            known.retain(|it| it.target == target && it.new.0.is_same_element(&repair.new));
            // The item of a deleted step passes to the step that has taken its place.
            known.retain(|it| {
                it.step_id == step.id || script.steps.iter().all(|other| other.id != it.step_id)
            });
            let item = match known.into_iter().max_by_key(|it| it.step_id == step.id) {
                Some(known) => known.made_again(fresh, owner.revision),
                None => fresh,
            };
            store::put(tx, &task.org_id, &item).await?;
            store::add_sighting(tx, (&task.org_id, &task.id), case.position, (result.index, index), &item.id)
                .await?;
        }
        // The case may have been edited since the run was asked for.
        let present = cases::store::case(&mut **tx, &task.org_id, &owner.id).await?;
        match present.filter(|present| present.revision != owner.revision) {
            Some(present) => follow_edit(tx, &present).await,
            None => Ok(()),
        }
    }

    fn fresh_item(
        &self,
        task: &TaskRow,
        owner: &Source,
        (index, step): (u32, &Step),
        target: u32,
        repair: &Repair,
    ) -> RepairItem {
        RepairItem {
            id: new_id("repair"),
            project_id: task.project_id.clone(),
            case_id: owner.id.clone(),
            case_name: owner.name.clone(),
            step: index + 1,
            target,
            step_id: step.id.clone(),
            recorded_picture: step.screenshot.as_ref().map(|screenshot| screenshot.id.clone()),
            old: Json(repair.old.clone()),
            new: Json(repair.new.clone()),
            state: RepairState::Waiting,
            times: 1,
            last_run_id: task.id.clone(),
            created_at: self.now(),
            decided_by: None,
            decided_at: None,
            accepted_in: None,
        }
    }
}

/// A job renames a flow's secrets, and a runner puts a secret in place of the input that was given it.
fn is_reported_as(stored: &Locator, reported: &Locator) -> bool {
    let (mut stored, mut reported) = (stored.clone(), reported.clone());
    for (own, other) in stored.texts_mut().into_iter().zip(reported.texts_mut()) {
        let varies = Template::new(own.as_str()).references().next().is_some();
        if varies && Template::new(other.as_str()).references().any(|it| it.secret().is_some()) {
            other.clone_from(own);
        }
    }
    stored == reported
}
