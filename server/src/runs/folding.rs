//! A flow's steps in a report, which lie under their call.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use cuecast_protocol::{CaseId, StepResult, StepStatus, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::AnyPool;

use super::{CaseReport, RunWarning, StepReport};
use crate::Result;
use crate::cases::flows::{self, Frozen, Source};
use crate::ids::TaskId;
use crate::tasks::Options;

/// The revision of a flow that a run replayed.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct FlowUsed {
    pub id: CaseId,
    pub name: String,
    pub revision: u32,
}

/// Where a step of a flow is.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct InFlow {
    /// The number of the call, and then of the step in each flow on the way, as in `3.2`.
    pub path: String,
    #[serde(flatten)]
    pub flow: FlowUsed,
    /// Its number in that flow.
    pub step: u32,
}

/// For each expanded step, the flow that it is a step of.
pub(super) fn flows_of(frozen: &Frozen, options: &Options) -> Result<Vec<Option<Arc<FlowUsed>>>> {
    let mut used = HashMap::new();
    let flow_of = |(owner, _): (&Source, usize)| {
        let flow = || {
            Arc::new(FlowUsed {
                id: owner.id.clone(),
                name: owner.name.clone(),
                revision: options.shown_revision(owner.revision),
            })
        };
        (owner.id != frozen.case.id).then(|| used.entry(owner.id.clone()).or_insert_with(flow).clone())
    };
    Ok(frozen.origins()?.into_iter().map(flow_of).collect())
}

/// Gives failures and warnings the numbers that people know their steps by, without keeping any case's steps.
pub(super) async fn number_steps(
    db: &AnyPool,
    run: &TaskId,
    cases: &mut [CaseReport],
    warnings: &mut [RunWarning],
) -> Result<()> {
    let mut wanted = BTreeMap::new();
    for case in cases.iter() {
        if case.failed_index().is_some() || warnings.iter().any(|warning| warning.position == case.position) {
            wanted.insert(case.case_id.clone(), case.revision);
        }
    }
    if wanted.is_empty() || !flows::store::run_has_flows(db, run).await? {
        return Ok(());
    }
    for (id, revision) in wanted {
        let steps = Frozen::read(db, run, &id, revision).await?.into_script()?.steps;
        let path_of = |index: u32| Some(steps.get(index as usize)?.label(index as usize));
        for case in cases.iter_mut().filter(|case| case.case_id == id) {
            case.failed_path = case.failed_index().and_then(path_of);
        }
        for warning in warnings.iter_mut().filter(|warning| warning.case_id == id) {
            let Some(step) = steps.get(warning.index as usize) else { continue };
            warning.step = step.path(warning.index as usize)[0];
            warning.path = path_of(warning.index).filter(|_| step.depth() > 0);
        }
    }
    Ok(())
}

impl CaseReport {
    fn failed_index(&self) -> Option<u32> {
        match &self.verdict {
            Some(Verdict::Failed { step, .. }) => *step,
            _ => None,
        }
    }
}

/// A runner reports a call as soon as its flow begins. This gives it the time and the fate of the steps under it.
pub(super) fn fold_results(steps: &mut [StepReport]) {
    for index in 0..steps.len() {
        let (call, later) = steps[index..].split_first_mut().expect("the index is in range");
        let under = &later[..call.count_under(later)];
        let Some(result) = call.result.as_mut().filter(|it| it.status == StepStatus::Passed) else {
            continue;
        };
        let results = || under.iter().filter_map(|step| step.result.as_ref());
        let total = |sum: u32, each: &StepResult| sum.saturating_add(each.duration_ms);
        result.duration_ms = results().fold(result.duration_ms, total);
        if results().any(|each| each.status == StepStatus::Failed) {
            result.status = StepStatus::Failed;
        }
    }
}

impl StepReport {
    /// `3`, or `3.2` for the second step of the flow that the case's step 3 calls.
    pub fn label(&self) -> String {
        self.step.label(self.number as usize - 1)
    }

    /// The number of the case's own step: this one, or the call that it is inside.
    pub fn case_step(&self) -> u32 {
        self.step.path(self.number as usize - 1)[0]
    }

    /// How many of the steps that follow it are inside it.
    pub fn count_under(&self, later: &[Self]) -> usize {
        later.iter().take_while(|next| next.step.depth() > self.step.depth()).count()
    }

    /// It is shown without being asked for.
    pub fn is_notable(&self) -> bool {
        self.result.as_ref().is_some_and(|result| result.failure.is_some() || !result.repairs.is_empty())
    }

    pub fn in_flow(&self) -> Option<InFlow> {
        let (flow, path) = (self.flow.as_deref()?.clone(), &self.step.nesting.as_ref()?.path);
        Some(InFlow { path: self.label(), flow, step: *path.last()? })
    }
}
