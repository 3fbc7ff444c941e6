//! Refuses calls that could not be replayed, before anything has acted.

use std::collections::BTreeMap;

use cuecast_protocol::Step;

use super::refuse_unsupported;
use crate::cases::flows::{Flows, Source, called};
use crate::db::Tx;
use crate::ids::ProjectId;
use crate::projects::Environment;
use crate::projects::references::Given;
use crate::text::text;
use crate::{Error, Result};

/// `callers` are names, each with its steps. Gives the flows that they reach.
pub(crate) async fn check_calls(
    tx: &mut Tx,
    project: &ProjectId,
    environment: &[Environment],
    callers: &[(&str, &[Step])],
) -> Result<Flows> {
    let mut flows = Flows::default();
    let callers: Vec<_> =
        callers.iter().filter(|(_, steps)| steps.iter().any(|it| called(it).is_some())).collect();
    for (name, steps) in callers.iter().copied() {
        flows.check(tx, project, None, steps).await.map_err(|error| match error {
            Error::Conflict(problem) => {
                Error::Conflict(text!("flow-call-unfit", caller = *name, problem = problem))
            }
            other => other,
        })?;
    }
    let mut used = BTreeMap::new();
    for (_, steps) in callers {
        used.extend(flows.walk(steps)?.iter().filter_map(|origin| origin.flow).map(|flow| (&flow.id, flow)));
    }
    for flow in used.into_values() {
        check_flow(tx, environment, flow).await?;
    }
    Ok(flows)
}

/// A flow has its inputs, its own secrets and the environment's values, and nothing of its caller's.
async fn check_flow(tx: &mut Tx, environment: &[Environment], flow: &Source) -> Result<()> {
    let script = &flow.script.0;
    refuse_unsupported(&script.steps, &flow.name)?;
    let given = Given::to(tx, flow.id.as_str(), environment).await?.and(script.input_names());
    given.first_unknown(&script.steps).map_or(Ok(()), |(index, name)| {
        Err(Error::Conflict(text!("run-unknown-name", step = index + 1, title = &flow.name, name = name)))
    })
}
