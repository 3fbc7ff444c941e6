//! Calling a flow while recording, and recording one.

use std::collections::BTreeMap;

use cuecast_protocol::manual::FlowCall;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, AgentAction, CaseId, Secret, Step, Template};

use super::{RecordingRequest, Recordings};
use crate::accounts::Caller;
use crate::cases::credential_inputs::CredentialInputs;
use crate::cases::credentials::{conceal_new, origin_of};
use crate::cases::flows::{self, Flows, Input, Signature, called};
use crate::cases::rows::RowTable;
use crate::cases::{self, Case};
use crate::db::Tx;
use crate::ids::ProjectId;
use crate::json::schema::Object;
use crate::preparation::check_calls;
use crate::projects::store::suites;
use crate::tasks::TaskRow;
use crate::text::text;
use crate::{Error, Result};

impl RecordingRequest {
    /// `None` unless it records a flow.
    pub(super) fn signature(&self) -> Result<Option<Signature>> {
        let Some(inputs) = &self.inputs else {
            return if self.defaults.is_empty() {
                Ok(None)
            } else {
                Err(Error::invalid("defaults", "needs inputs"))
            };
        };
        if !self.rows.is_empty() {
            return Err(Error::Conflict(text!("flow-has-no-rows")));
        }
        if self.defaults.keys().any(|name| !inputs.contains_key(name)) {
            return Err(Error::invalid("defaults", "has a name that is not among the inputs"));
        }
        let input =
            |name: &String| Input { name: name.clone(), default: self.defaults.get(name).map(Template::new) };
        let signature = Signature { inputs: inputs.keys().map(input).collect() };
        signature.validate().map(|()| Some(signature))
    }

    /// A flow is recorded with its samples as a case is with its first row.
    pub(super) fn rows_or_samples(&self) -> &[Object] {
        self.inputs.as_ref().filter(|inputs| !inputs.is_empty()).map_or(&self.rows, std::slice::from_ref)
    }
}

/// Before anything is recorded. A namesake that nobody relies on yet can still be named as the one to replace on
/// finishing.
pub(super) async fn check_flow_name(
    tx: &mut Tx,
    project: &ProjectId,
    name: &str,
    replaces: Option<&CaseId>,
) -> Result<()> {
    let Some(other) = cases::store::namesake(&mut **tx, project, (name, true), replaces).await? else {
        return Ok(());
    };
    if replaces.is_some() || flows::store::is_relied_on(tx, &other).await? {
        return Err(Error::Conflict(text!("recording-flow-name-taken", name = name, id = other.as_str())));
    }
    Ok(())
}

/// A sample that was kept as a secret is an input like any other once the flow is saved.
pub(super) fn use_inputs(samples: &RowTable, steps: &mut [Step]) {
    let input = |reference: Reference<'_>| match reference {
        Reference::Secret(name) if samples.is_secret(name) => Some(Template::from(Reference::Variable(name))),
        _ => None,
    };
    steps.iter_mut().for_each(|step| step.rewrite_templates(|template| template.substitute(input)));
}

/// Only the recorded steps tell that an input with an ordinary name is a credential. Gives the secrets that such inputs'
/// defaults have become, beside the `recorded` ones.
pub(super) async fn conceal_defaults(
    tx: &mut Tx,
    flow: &mut Case,
    recorded: &[Secret],
) -> Result<Vec<Secret>> {
    if flow.script.0.inputs().is_empty() {
        return Ok(Vec::new());
    }
    let inputs = CredentialInputs::of(tx, flow, &flow.script.0).await?;
    let script = &mut flow.script.0;
    let (end, usual) = (script.steps.len(), Vec::from_iter(origin_of(&script.base_url)));
    let taken = recorded.iter().map(|secret| secret.name.clone()).collect();
    script.append_defaults(flow.id.as_str());
    let secrets = conceal_new(&mut script.steps[end..], &inputs, (taken, &usual));
    script.take_back_defaults();
    Ok(secrets)
}

impl Recordings {
    /// Of what the caller has just saved, which needs no right to read cases. `None` unless that is a flow.
    pub(crate) async fn outputs_of(&self, caller: &Caller, id: &CaseId) -> Result<Option<Vec<String>>> {
        let flow = cases::store::case(self.db().reader(), &caller.org, id).await?.filter(Case::is_flow);
        Ok(flow.map(|flow| flow.script.0.outputs().into_iter().map(str::to_owned).collect()))
    }

    /// Gives each call its flow's id, and the steps for the runner to replay. `recorded` go before the actions.
    pub(super) async fn expand_calls(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        recorded: &[Step],
        actions: &mut [AgentAction],
    ) -> Result<()> {
        if actions.iter().all(|action| called(&action.step).is_none()) {
            return Ok(());
        }
        let calls: Vec<_> = actions.iter_mut().map(|action| &mut action.step).collect();
        flows::resolve(&mut **tx, &task.project_id, "actions", calls).await?;
        let steps: Vec<_> =
            recorded.iter().chain(actions.iter().map(|action| &action.step)).cloned().collect();
        let flows = checked_flows(tx, task, &steps).await?;
        let environment = (task.options.0.environment.as_ref(), &task.options.0.variables);
        for action in actions {
            if called(&action.step).is_some() {
                let own = (vec![action.step.clone()], Vec::new());
                action.call = Some(self.cases.expand_for_job(tx, &flows, own, environment).await?);
            }
        }
        Ok(())
    }
}

/// The latest revisions of the flows that `steps` reach, if they can be replayed in the recording's environment.
async fn checked_flows(tx: &mut Tx, task: &TaskRow, steps: &[Step]) -> Result<Flows> {
    let mut environments = suites::environments(&mut **tx, &task.project_id).await?;
    environments.retain(|environment| Some(&environment.id) == task.options.0.environment.as_ref());
    check_calls(tx, &task.project_id, &environments, &[(task.name.as_str(), steps)]).await
}

/// A call whose values the runner fills in.
pub(super) fn blank_call(call: &FlowCall) -> Step {
    let with = call.inputs.iter().map(|name| (name.clone(), Template::default())).collect();
    let captures: BTreeMap<_, _> = call.outputs.iter().map(|name| (name.clone(), name.clone())).collect();
    Action::Call { flow: call.flow.to_string(), with, captures }.into()
}
