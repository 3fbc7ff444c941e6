//! What differed from the recordings in a run, and failed no step.

use std::collections::HashMap;

use cuecast_protocol::{CaseId, Text, WarningKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CaseReport, store};
use crate::Result;
use crate::db::Reader;
use crate::ids::TaskId;

/// One message, at the first step that gave it.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RunWarning {
    pub case_id: CaseId,
    pub case_name: String,
    /// The case's place in the run.
    pub position: u32,
    /// Counted from 1.
    pub step: u32,
    /// Where that step is a call: the step of its flow, as in `3.2`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Of that step, among those of the case and its flows.
    #[serde(skip)]
    pub(crate) index: u32,
    /// `failed_request`, `missing_request`, `notice`, `exception`, `opted_out` or `interruption`.
    #[schemars(with = "String")]
    pub kind: WarningKind,
    #[schemars(with = "String")]
    pub message: Text,
    /// How often the run gave it.
    pub times: u32,
}

/// In the order of the run. It needs none of the cases' steps.
pub(super) async fn of_run(
    db: impl Reader<'_>,
    run: &TaskId,
    cases: &[CaseReport],
) -> Result<Vec<RunWarning>> {
    let (mut warnings, mut places) = (Vec::<RunWarning>::new(), HashMap::new());
    for store::CaseResult { position, result } in store::results_with_warnings(db, run).await? {
        let Ok(index) = cases.binary_search_by_key(&position, |case| case.position) else { continue };
        let case = &cases[index];
        for warning in result.0.warnings {
            let place = *places.entry(warning.message.clone()).or_insert(warnings.len());
            match warnings.get_mut(place) {
                Some(known) => known.times += 1,
                None => warnings.push(RunWarning {
                    case_id: case.case_id.clone(),
                    case_name: case.name.clone(),
                    position,
                    step: result.0.index + 1,
                    path: None,
                    index: result.0.index,
                    kind: warning.kind,
                    message: warning.message,
                    times: 1,
                }),
            }
        }
    }
    Ok(warnings)
}
