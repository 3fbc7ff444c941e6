//! The repairs that runs have made, as items for a person to accept or reject.

mod review;
pub(crate) mod store;

use cuecast_protocol::{CaseId, Locator, RejectedRepair, Repair, ScreenshotId, Step, StepResult, Target};
use serde::Deserialize;
use sqlx::AnyPool;
use utoipa::IntoParams;

pub(crate) use store::{RepairItem, Sighting};

use super::store::RunCase;
use crate::accounts::{Caller, Scope};
use crate::assets::{self, Case};
use crate::db::{Json, Reader, Tx, text_enum};
use crate::ids::{OrgId, ProjectId, RepairId, new_id};
use crate::jobs::JobRow;
use crate::page::{Page, ROWS_TO_READ, unknown_cursor};
use crate::{Error, Result, Server, Timestamp};

text_enum!(RepairState {
    Waiting = "waiting",
    Accepted = "accepted",
    Rejected = "rejected",
    /// It was waiting when an edit took the old locator out of the case.
    Outdated = "outdated",
});

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct RepairFilter {
    /// By default, `waiting`.
    #[param(inline)]
    pub state: Option<RepairState>,
    pub cursor: Option<String>,
}

/// The recorded targets of a step, each with its place: 0, or 1 for a drag's destination.
fn locators(step: &Step) -> impl Iterator<Item = (u32, &Locator)> {
    (0..).zip(step.action.targets()).filter_map(|(place, target)| match target {
        Target::Locator(locator) => Some((place, &**locator)),
        Target::Query(_) | Target::Selectors(_) => None,
    })
}

fn screenshot_of(step: &Step) -> Option<&ScreenshotId> {
    step.screenshot.as_ref().map(|screenshot| &screenshot.id)
}

impl RepairItem {
    fn is_aimed_at_by(&self, step: &Step) -> bool {
        locators(step).any(|(place, locator)| place == self.target && *locator == self.old.0)
    }

    /// Whether `step` is the one that was healed, wherever edits have moved it. Steps have no ids, so of two that
    /// were recorded on identical elements it is their screenshots that tell.
    fn belongs_to(&self, step: &Step) -> bool {
        let screenshots = screenshot_of(step).zip(self.recorded_picture.as_ref());
        self.is_aimed_at_by(step) && screenshots.is_none_or(|(own, recorded)| own == recorded)
    }

    /// A rejection also outlasts a change of the step's locator, such as another repair.
    fn forbids(&self, step: &Step) -> bool {
        self.is_aimed_at_by(step)
            || screenshot_of(step).is_some_and(|id| self.recorded_picture.as_ref() == Some(id))
    }
}

impl Server {
    /// Newest first.
    pub(crate) async fn list_repairs(
        &self,
        caller: &Caller,
        project: &ProjectId,
        filter: &RepairFilter,
    ) -> Result<Page<RepairItem>> {
        self.project(caller, Scope::ReportRead, project).await?;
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

    /// Where the last run to make a repair made it.
    pub(crate) async fn last_sighting(&self, caller: &Caller, id: &RepairId) -> Result<store::Spot> {
        let db = self.db().reader();
        let item = store::repair(db, &caller.org, id).await?.ok_or_else(|| Error::unknown("repair"))?;
        caller.authorise(Scope::ReportRead, Some(&item.project_id))?;
        store::last_spot(db, &item).await
    }

    /// Files each of a new result's repairs under the item for it, which the first run to make it creates.
    pub(super) async fn note_repairs(
        &self,
        tx: &mut Tx,
        job: &JobRow,
        case: &RunCase,
        result: &StepResult,
    ) -> Result<()> {
        if result.repairs.is_empty() {
            return Ok(());
        }
        let script = assets::store::cases::script(&mut **tx, &case.case_id, case.revision).await?;
        let Some(step) = script.steps.get(result.index as usize) else { return Ok(()) };
        let mut targets = locators(step);
        for (index, repair) in (0..).zip(&result.repairs) {
            let Some((target, _)) = targets.find(|(_, locator)| **locator == repair.old) else { break };
            let fresh = self.fresh_item(job, case, (result.index, step), target, repair);
            let known = store::of_locator(&mut **tx, &case.case_id, &repair.old).await?;
            let is_same = |it: &RepairItem| {
                it.target == target && it.belongs_to(step) && it.new.0.is_same_element(&repair.new)
            };
            let item = match known.into_iter().find(is_same) {
                Some(known) => known.made_again(fresh, case.revision),
                None => fresh,
            };
            store::put(tx, &job.org_id, &item).await?;
            store::add_sighting(tx, job, case.position, (result.index, index), &item.id).await?;
        }
        // The case may have been edited since the run was asked for.
        let present = assets::store::cases::case(&mut **tx, &job.org_id, &case.case_id).await?;
        match present.filter(|present| present.revision != case.revision) {
            Some(present) => follow_edit(tx, &present).await,
            None => Ok(()),
        }
    }

    fn fresh_item(
        &self,
        job: &JobRow,
        case: &RunCase,
        (index, step): (u32, &Step),
        target: u32,
        repair: &Repair,
    ) -> RepairItem {
        RepairItem {
            id: new_id("repair"),
            project_id: job.project_id.clone(),
            case_id: case.case_id.clone(),
            case_name: case.name.clone(),
            step: index + 1,
            target,
            recorded_picture: screenshot_of(step).cloned(),
            old: Json(repair.old.clone()),
            new: Json(repair.new.clone()),
            state: RepairState::Waiting,
            times: 1,
            last_run_id: job.id.clone(),
            created_at: self.now(),
            decided_by: None,
            decided_at: None,
            accepted_in: None,
        }
    }
}

impl RepairItem {
    /// A decision stands, unless the old locator has come back in a revision after the one that replaced it.
    fn made_again(self, fresh: Self, revision: u32) -> Self {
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
pub(super) async fn waiting(db: &AnyPool, project: &ProjectId, limit: u32) -> Result<(Vec<RepairItem>, u32)> {
    let newest = store::page(db, project, RepairState::Waiting, (Timestamp(i64::MAX), ""), limit).await?;
    Ok((newest, store::count_waiting(db, project).await?))
}
