//! Flows: named steps that cases call. A flow is stored as a case is, with a [`Signature`] in its script.

mod callers;
mod checks;
mod expansion;
mod flattening;
mod jobs;
mod listing;
mod refactoring;
mod renaming;
mod signature;
pub(crate) mod store;
mod unfolding;

use cuecast_protocol::{Action, CaseId, Step};

pub(crate) use self::callers::{Callers, check_edited_values, ensure_no_callers, listed};
pub(crate) use self::checks::{check, ensure_deletable, ensure_name_is_free};
pub(crate) use self::expansion::{Flows, Freezer, Frozen, MAX_DEPTH, Source};
pub(crate) use self::flattening::Flattening;
pub(crate) use self::listing::{FlowFilter, FlowSummary};
pub(crate) use self::refactoring::Extraction;
pub(crate) use self::signature::{Input, Signature};
pub(crate) use self::unfolding::Unfolded;
use crate::db::Reader;
use crate::ids::ProjectId;
use crate::text::text;
use crate::{Error, Result};

/// The flow that a stored step calls.
pub(crate) fn called(step: &Step) -> Option<CaseId> {
    match &step.action {
        Action::Call { flow, .. } => Some(flow.as_str().into()),
        _ => None,
    }
}

pub(crate) fn flow_mut(step: &mut Step) -> Option<&mut String> {
    match &mut step.action {
        Action::Call { flow, .. } => Some(flow),
        _ => None,
    }
}

/// Puts a flow's id wherever a call gives its name. `field` names the list of steps, in an error.
pub(crate) async fn resolve<'a>(
    db: impl Reader<'_>,
    project: &ProjectId,
    field: &str,
    steps: impl IntoIterator<Item = &'a mut Step>,
) -> Result<()> {
    let calls: Vec<_> =
        steps.into_iter().enumerate().filter_map(|(at, it)| Some((at, flow_mut(it)?))).collect();
    if calls.is_empty() {
        return Ok(());
    }
    let known = store::names(db, project).await?;
    for (index, flow) in calls {
        let by_id = known.iter().find(|it| it.id.as_str() == flow.as_str());
        let found =
            by_id.or_else(|| known.iter().find(|it| it.name == flow.trim() && it.deleted_at.is_none()));
        let unknown = || Error::invalid(format!("{field}[{index}].value"), text!("flow-unknown"));
        *flow = found.ok_or_else(unknown)?.id.to_string();
    }
    Ok(())
}

/// Puts each flow's name in place of its id, for steps that are about to be shown.
pub(crate) async fn show_names(db: impl Reader<'_>, project: &ProjectId, steps: &mut [Step]) -> Result<()> {
    let calls: Vec<_> = steps.iter_mut().filter_map(flow_mut).collect();
    if calls.is_empty() {
        return Ok(());
    }
    let known = store::names(db, project).await?;
    for flow in calls {
        if let Some(found) = known.iter().find(|it| it.id.as_str() == flow.as_str()) {
            flow.clone_from(&found.name);
        }
    }
    Ok(())
}
