//! What must hold between calls and their flows, whichever of the two is being saved.

use cuecast_protocol::{Action, CaseId, Section, Step, Text};

use super::expansion::Origin;
use super::{Flows, Source, called, store};
use crate::cases::{Case, Script};
use crate::db::Tx;
use crate::ids::ProjectId;
use crate::text::text;
use crate::{Error, Result};

/// For the revision of a case or a flow that is about to be saved.
pub(crate) async fn check(tx: &mut Tx, case: &Case) -> Result<()> {
    let (project, script, mut flows) = (&case.project_id, &case.script.0, Flows::default());
    let Some(signature) = &script.flow else {
        return flows.check(tx, project, None, &script.steps).await;
    };
    signature.validate()?;
    if let Some(index) = script.steps.iter().position(|step| step.section != Section::Main) {
        return Err(Error::invalid(format!("steps[{index}].section"), text!("flow-has-no-sections")));
    }
    if !case.row_table.0.is_empty() {
        return Err(Error::Conflict(text!("flow-has-no-rows")));
    }
    ensure_name_is_free(tx, project, &case.id, &case.name).await?;
    flows.put(Source {
        id: case.id.clone(),
        name: case.name.clone(),
        revision: case.revision,
        deleted_at: None,
        script: case.script.clone(),
        size: serde_json::to_string(script)?.len() as u64,
    });
    flows.check(tx, project, Some(&case.id), &script.steps).await?;
    check_callers(tx, case, flows).await
}

/// `flows` has the new revision of `flow`. A caller that could not run before does not hold the edit up.
async fn check_callers(tx: &mut Tx, flow: &Case, mut flows: Flows) -> Result<()> {
    let (project, mut before) = (&flow.project_id, Flows::default());
    for id in store::dependants(&mut **tx, &flow.id).await? {
        let caller = store::latest(&mut **tx, project, &id).await?;
        let Some(caller) = caller.filter(|it| it.deleted_at.is_none() && it.id != flow.id) else { continue };
        let (own, steps) = (caller.script.0.flow.as_ref().map(|_| &caller.id), &caller.script.0.steps);
        match flows.check(tx, project, own, steps).await {
            Err(Error::Conflict(problem)) => {
                if before.check(tx, project, own, steps).await.is_ok() {
                    let refusal = text!("flow-breaks-caller", caller = &caller.name, problem = problem);
                    return Err(Error::Conflict(refusal));
                }
            }
            other => other?,
        }
    }
    Ok(())
}

impl Flows {
    /// Loads the flows that `steps` reach, and refuses a call that does not fit. `own` is the flow that they are of.
    pub async fn check(
        &mut self,
        tx: &mut Tx,
        project: &ProjectId,
        own: Option<&CaseId>,
        steps: &[Step],
    ) -> Result<()> {
        self.load(tx, project, steps).await?;
        let origins = self.walk_within(own, steps)?;
        origins.iter().find_map(|origin| self.misfit(origin)).map_or(Ok(()), |it| Err(Error::Conflict(it)))
    }

    fn misfit(&self, origin: &Origin<'_>) -> Option<Text> {
        let flow = self.get(&called(origin.step).filter(|_| !origin.step.disabled)?)?;
        let (key, name, names) = misfit_of(&origin.step.action, &flow.script.0)?;
        let step = self.step_at(origin).number(origin.index);
        Some(text!(
            key,
            step = step,
            flow = &flow.name,
            name = name,
            count = names.len(),
            names = names.join(", ")
        ))
    }
}

/// The key of the message, the name that it is about, and the names that the flow has.
fn misfit_of(call: &Action, flow: &Script) -> Option<(&'static str, String, Vec<String>)> {
    let Action::Call { with, captures, .. } = call else { return None };
    let (inputs, outputs) = (flow.input_names(), flow.outputs());
    if let Some(name) = with.keys().find(|name| !inputs.contains(name)) {
        return Some(("flow-unknown-input", name.clone(), inputs));
    }
    if let Some(input) = flow.inputs().iter().find(|it| it.default.is_none() && !with.contains_key(&it.name))
    {
        return Some(("flow-missing-input", input.name.clone(), inputs));
    }
    let name = captures.values().find(|name| !outputs.contains(name.as_str()))?;
    Some(("flow-unknown-output", name.clone(), outputs.into_iter().map(str::to_owned).collect()))
}

/// A call may name its flow, so no two flows of a project share a name. Deleted ones do not count.
pub(crate) async fn ensure_name_is_free(
    tx: &mut Tx,
    project: &ProjectId,
    id: &CaseId,
    name: &str,
) -> Result<()> {
    let flows = store::names(&mut **tx, project).await?;
    match flows.iter().any(|other| other.id != *id && other.name == name && other.deleted_at.is_none()) {
        true => Err(Error::Conflict(text!("flow-name-taken", name = name))),
        false => Ok(()),
    }
}

/// A flow may be deleted `along_with` its callers, and not before them.
pub(crate) async fn ensure_deletable(
    tx: &mut Tx,
    id: &CaseId,
    name: &str,
    along_with: &[CaseId],
) -> Result<()> {
    let mut callers = store::callers(&mut **tx, id).await?;
    callers.retain(|caller| !along_with.contains(&caller.id));
    callers.first().map_or(Ok(()), |first| {
        let refusal =
            text!("flow-has-callers", name = name, caller = &first.name, others = callers.len() - 1);
        Err(Error::Conflict(refusal))
    })
}
