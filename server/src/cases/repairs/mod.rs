//! The repairs that runs have made, as items for a person to accept or reject.

mod review;
pub(crate) mod store;

use cuecast_protocol::{CaseId, Locator, RejectedRepair, Step, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use sqlx::AnyPool;

pub(crate) use self::store::{RepairItem, Sighting};
use super::{Case, Cases};
use crate::accounts::{Caller, Scope};
use crate::db::{Reader, Tx, text_enum};
use crate::ids::{OrgId, ProjectId, RepairId, new_id};
use crate::page::{Page, ROWS_TO_READ, unknown_cursor};
use crate::{Error, Result, Timestamp};

text_enum!(RepairState {
    Waiting = "waiting",
    Accepted = "accepted",
    Rejected = "rejected",
    /// It was waiting when an edit took the old locator out of the case.
    Outdated = "outdated",
});

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RepairFilter {
    /// By default, `waiting`.
    pub state: Option<RepairState>,
    pub cursor: Option<String>,
}

/// The recorded targets of a step, each with its place: 0, or 1 for a drag's destination.
pub(crate) fn locators(step: &Step) -> impl Iterator<Item = (u32, &Locator)> {
    (0..).zip(step.action.targets()).filter_map(|(place, target)| match target {
        Target::Locator(locator) => Some((place, &**locator)),
        Target::Query(_) | Target::Selectors(_) => None,
    })
}

impl RepairItem {
    pub(crate) fn is_aimed_at_by(&self, step: &Step) -> bool {
        locators(step).any(|(place, locator)| place == self.target && *locator == self.old.0)
    }

    /// Whether `step` has the screenshot that the healed step was recorded with. `None` if either lacks one.
    fn is_of_same_recording(&self, step: &Step) -> Option<bool> {
        Some(step.screenshot.as_ref()?.id == *self.recorded_picture.as_ref()?)
    }

    /// Whether `step` is the one that was healed, and still has the old locator. An id alone does not prove that: a
    /// step that is pasted from another case brings its own.
    fn belongs_to(&self, step: &Step) -> bool {
        step.id == self.step_id && self.is_aimed_at_by(step) && self.is_of_same_recording(step) != Some(false)
    }

    /// A rejection holds for any step on the same element. It outlasts a change of its own step's locator, in copies of
    /// that step too.
    fn forbids(&self, step: &Step) -> bool {
        step.id == self.step_id || self.is_aimed_at_by(step) || self.is_of_same_recording(step) == Some(true)
    }
}

impl Cases {
    /// Newest first.
    pub(crate) async fn list_repairs(
        &self,
        caller: &Caller,
        project: &ProjectId,
        filter: &RepairFilter,
    ) -> Result<Page<RepairItem>> {
        self.projects.project(caller, Scope::ReportRead, project).await?;
        let db = self.db().reader();
        let before = match filter.cursor.as_deref() {
            Some(id) => {
                let last_seen = store::repair(db, &caller.org, &id.into()).await?;
                (last_seen.filter(|it| it.project_id == *project).ok_or_else(unknown_cursor)?.created_at, id)
            }
            None => (Timestamp(i64::MAX), ""),
        };
        let state = filter.state.unwrap_or(RepairState::Waiting);
        Ok(Page::first_of(store::page(db, project, state, before, ROWS_TO_READ).await?, |it| it.id.as_str()))
    }

    /// A client that sends no ids may bring back a step that it had deleted. If that has a repair, it gets its id again,
    /// unless the case has a twin that it could be a copy of.
    pub(super) async fn restore_repaired_ids(&self, case: &Case, steps: &mut [Step]) -> Result<()> {
        let db = self.db().reader();
        for item in store::undecided(db, &case.id).await? {
            let is_new = |step: &Step| {
                step.id.is_none() && case.script.0.steps.iter().all(|kept| kept.content() != step.content())
            };
            let is_back = steps.iter().any(|step| item.is_aimed_at_by(step) && is_new(step));
            if !is_back || steps.iter().any(|step| step.id == item.step_id) {
                continue;
            }
            for revision in (1..case.revision).rev() {
                let earlier = super::store::script(db, &case.id, revision).await?.steps;
                let Some(deleted) = earlier.iter().find(|step| step.id == item.step_id) else { continue };
                if let Some(step) =
                    steps.iter_mut().find(|step| step.content() == deleted.content() && is_new(step))
                {
                    step.id.clone_from(&deleted.id);
                }
                break;
            }
        }
        Ok(())
    }

    /// Where the last run to make a repair made it.
    pub(crate) async fn last_sighting(&self, caller: &Caller, id: &RepairId) -> Result<store::Spot> {
        let db = self.db().reader();
        let item = store::repair(db, &caller.org, id).await?.ok_or_else(|| Error::unknown("repair"))?;
        caller.authorise(Scope::ReportRead, Some(&item.project_id))?;
        store::last_spot(db, &item).await
    }
}

impl RepairItem {
    /// A decision stands, unless the old locator has come back in a revision after the one that replaced it.
    pub(crate) fn made_again(self, fresh: Self, revision: u32) -> Self {
        let (id, times, created_at) = (self.id.clone(), self.times + 1, self.created_at);
        let is_undone = self.accepted_in.is_some_and(|accepted| accepted < revision);
        match self.state {
            RepairState::Accepted | RepairState::Rejected if !is_undone => {
                Self { times, last_run_id: fresh.last_run_id, ..self }
            }
            _ => Self { id, times, created_at, ..fresh },
        }
    }
}

/// Keeps a case's undecided repairs in step with a new revision of it.
pub(crate) async fn follow_edit(tx: &mut Tx, case: &Case) -> Result<()> {
    for item in store::undecided(&mut **tx, &case.id).await? {
        let (state, step) = match case.script.0.steps.iter().position(|step| item.belongs_to(step)) {
            Some(index) => (RepairState::Waiting, index as u32 + 1),
            None => (RepairState::Outdated, item.step),
        };
        if (state, step) != (item.state, item.step) {
            store::set_standing(tx, &item.id, state, step).await?;
        }
    }
    Ok(())
}

/// Rewrites the page text in a case's repairs, and in those that other cases had in its runs. Their old locators
/// stay, as the revisions that hold them do.
pub(crate) async fn rewrite_locators(
    tx: &mut Tx,
    org: &OrgId,
    case: &CaseId,
    rewrite: impl Fn(&mut Locator),
) -> Result<()> {
    for mut item in store::in_runs_of(&mut **tx, case).await? {
        if item.case_id == *case {
            rewrite(&mut item.old.0);
        }
        rewrite(&mut item.new.0);
        store::put(tx, org, &item).await?;
    }
    Ok(())
}

/// For steps that have moved between a case and a flow, so that their rejections still hold.
pub(crate) async fn copy_rejections(tx: &mut Tx, org: &OrgId, from: &CaseId, to: &Case) -> Result<()> {
    for mut item in store::rejected(&mut **tx, from).await? {
        // The same id may be another step's in `to`.
        item.step_id = None;
        if let Some((number, step)) = (1..).zip(&to.script.0.steps).find(|(_, step)| item.forbids(step)) {
            let (id, case_id, step_id) = (new_id("repair"), to.id.clone(), step.id.clone());
            store::put(tx, org, &RepairItem { id, case_id, step: number, step_id, ..item }).await?;
        }
    }
    Ok(())
}

/// What the runner must not heal `steps` to.
pub(crate) async fn rejections(
    db: impl Reader<'_>,
    case: &CaseId,
    steps: &[Step],
) -> Result<Vec<RejectedRepair>> {
    let mut rejections = Vec::new();
    for item in store::rejected(db, case).await? {
        let forbidden = (0..).zip(steps).filter(|(_, step)| item.forbids(step));
        rejections.extend(forbidden.map(|(step, _)| RejectedRepair {
            step,
            target: item.target,
            new: item.new.0.clone(),
        }));
    }
    Ok(rejections)
}

/// The newest of those that wait for review, and how many do.
pub(crate) async fn waiting(db: &AnyPool, project: &ProjectId, limit: u32) -> Result<(Vec<RepairItem>, u32)> {
    let newest = store::page(db, project, RepairState::Waiting, (Timestamp(i64::MAX), ""), limit).await?;
    Ok((newest, store::count_waiting(db, project).await?))
}
