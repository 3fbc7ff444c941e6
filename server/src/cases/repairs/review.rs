//! Accepting a repair into its case, rejecting it, and taking a rejection back.

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Evidence, Locator, MASK, Target, Template};

use super::{RepairItem, RepairState, follow_edit, store};
use crate::accounts::{Caller, Scope};
use crate::cases::editing::Note;
use crate::cases::store::revisions;
use crate::cases::{self, Case, Cases};
use crate::db::Tx;
use crate::ids::RepairId;
use crate::projects::references::Given;
use crate::projects::store::suites;
use crate::text::text;
use crate::{Error, Result};

impl Cases {
    /// Makes a revision of the case with the new locator in place of the old. Accepting twice makes one.
    pub(crate) async fn accept_repair(&self, caller: &Caller, id: &RepairId) -> Result<RepairItem> {
        let (mut tx, item, mut case) = self.open_repair(caller, id).await?;
        if item.state == RepairState::Accepted {
            return Ok(item);
        }
        if item.state == RepairState::Rejected {
            let by = item.decided_by.unwrap_or_default();
            return Err(Error::Conflict(text!("repair-rejected-already", by = by)));
        }
        let step = apply(&mut tx, &item, &mut case).await?;
        case.revision += 1;
        if !cases::store::revise(&mut tx, caller, &mut case, self.now()).await? {
            return Err(Error::Conflict(text!("repair-step-changed")));
        }
        revisions::set_note(&mut tx, &case.id, case.revision, &Note::Repaired(step)).await?;
        let item = RepairItem { step, accepted_in: Some(case.revision), ..item };
        let item = self.decide(&mut tx, caller, item, RepairState::Accepted).await?;
        tx.commit().await?;
        Ok(item)
    }

    /// From the next job that a runner takes, the step is not healed to that element.
    pub(crate) async fn reject_repair(&self, caller: &Caller, id: &RepairId) -> Result<RepairItem> {
        self.set_repair_state(caller, id, RepairState::Rejected).await
    }

    /// Takes a rejection back.
    pub(crate) async fn reopen_repair(&self, caller: &Caller, id: &RepairId) -> Result<RepairItem> {
        self.set_repair_state(caller, id, RepairState::Waiting).await
    }

    async fn set_repair_state(
        &self,
        caller: &Caller,
        id: &RepairId,
        state: RepairState,
    ) -> Result<RepairItem> {
        let (mut tx, item, case) = self.open_repair(caller, id).await?;
        if let Some(revision) = item.accepted_in {
            return Err(Error::Conflict(text!("repair-accepted-already", revision = revision)));
        }
        self.decide(&mut tx, caller, item, state).await?;
        follow_edit(&mut tx, &case).await?;
        let item = store::repair(&mut *tx, &caller.org, id).await?.ok_or_else(|| Error::unknown("repair"))?;
        tx.commit().await?;
        Ok(item)
    }

    async fn open_repair(&self, caller: &Caller, id: &RepairId) -> Result<(Tx, RepairItem, Case)> {
        let mut tx = self.db().begin().await?;
        let item = store::repair(&mut *tx, &caller.org, id).await?.ok_or_else(|| Error::unknown("repair"))?;
        // The answer shows what a run saw, so it takes the right to read reports as well.
        caller.authorise(Scope::TestWrite, Some(&item.project_id))?;
        caller.authorise(Scope::ReportRead, Some(&item.project_id))?;
        let case = cases::store::case(&mut *tx, &caller.org, &item.case_id).await?;
        Ok((tx, item, case.ok_or_else(|| Error::unknown("case"))?))
    }

    async fn decide(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        item: RepairItem,
        state: RepairState,
    ) -> Result<RepairItem> {
        let decision = (state != RepairState::Waiting).then(|| (caller.name.clone(), self.now()));
        let (decided_by, decided_at) = decision.unzip();
        let item = RepairItem { state, decided_by, decided_at, ..item };
        store::put(tx, &caller.org, &item).await.map(|_| item)
    }
}

/// Puts the new locator into `case`, and gives the number of its step.
async fn apply(tx: &mut Tx, item: &RepairItem, case: &mut Case) -> Result<u32> {
    case.ensure_not_deleted()?;
    let (inputs, steps) = (case.script.0.input_names(), &mut case.script.0.steps);
    let Some(index) = steps.iter().position(|step| item.belongs_to(step)) else {
        return Err(Error::Conflict(text!("repair-step-changed")));
    };
    if let Some(reference) = lost_reference(&item.old.0, &item.new.0) {
        return Err(Error::Conflict(text!("repair-loses-reference", reference = reference)));
    }
    *steps[index].action.targets_mut()[item.target as usize] = Target::Locator(Box::new(item.new.0.clone()));
    let environments = suites::environments(&mut **tx, &case.project_id).await?;
    let of_setup = cases::plans::setup_variables(tx, &case.project_id).await?.remove(&case.id);
    let given =
        Given::to(tx, case.id.as_str(), &environments).await?.with_columns(&case.row_table.0).and(inputs);
    match given.and(of_setup.unwrap_or_default()).first_unknown(&steps[..=index]) {
        Some((_, reference)) => {
            Err(Error::Conflict(text!("repair-undefined-reference", reference = reference)))
        }
        None => Ok(index as u32 + 1),
    }
}

/// A reference that says which element the old locator means, and that the new one lacks. Keeping one run's value in
/// its place would send every later run to that run's row.
fn lost_reference(old: &Locator, new: &Locator) -> Option<String> {
    let kept = identifying_texts(new);
    let is_kept = |reference: &Reference<'_>| {
        // A page's secrets are masked before evidence is taken, so the mask stands for one.
        let is_masked =
            |text: &Template| matches!(reference, Reference::Secret(_)) && text.source().contains(MASK);
        kept.iter().any(|text| is_masked(text) || text.references().any(|each| each == *reference))
    };
    let texts = identifying_texts(old);
    texts.iter().flat_map(Template::references).find(|each| !is_kept(each)).map(|each| each.to_string())
}

fn identifying_texts(locator: &Locator) -> Vec<Template> {
    let of_one = |evidence: &Evidence| {
        let keys = evidence.scopes.iter().flat_map(|scope| &scope.key).map(|cell| &cell.text);
        keys.chain([&evidence.name]).map(Template::new).collect::<Vec<_>>()
    };
    locator.frames.iter().chain([&locator.element]).flat_map(of_one).collect()
}
