//! Making a flow of some of a case's steps, and putting a flow's steps in place of a call. The case does the same after.

use std::ops::Range;

use cuecast_protocol::{CaseId, MAX_STEPS, Secret, Step, Template};
use schemars::JsonSchema;
use serde::Deserialize;

use super::renaming::{Outside, extracted, inlined};
use super::{Signature, called};
use crate::accounts::Caller;
use crate::cases::credentials::unused_numbers;
use crate::cases::editing::{check_steps, overtaken};
use crate::cases::{Case, Cases, Script, repairs, store};
use crate::db::{Json, Tx};
use crate::error::checked_name;
use crate::ids::new_id;
use crate::projects::references::Given;
use crate::projects::store::suites;
use crate::projects::urls::path_under;
use crate::text::text;
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Extraction {
    /// The revision that the steps were read in.
    pub revision: u32,
    pub name: String,
    /// The number of the first step, from 1.
    pub first_step: u32,
    pub last_step: u32,
}

impl Extraction {
    fn range_in(&self, steps: &[Step]) -> Result<Range<usize>> {
        let (first, last) = (self.first_step as usize, self.last_step as usize);
        if first == 0 || first > last || last > steps.len() {
            return Err(Error::invalid("last_step", text!("flow-bad-range", most = steps.len())));
        }
        let chosen = &steps[first - 1..last];
        if chosen.iter().any(|step| step.section != chosen[0].section) {
            return Err(Error::invalid("last_step", text!("flow-range-spans-sections")));
        }
        Ok(first - 1..last)
    }
}

impl Cases {
    /// Gives the new flow.
    pub(crate) async fn extract_flow(&self, caller: &Caller, id: &CaseId, wish: Extraction) -> Result<Case> {
        let case = self.editable_case(caller, id).await?;
        self.ensure_unedited_since(&case, wish.revision).await?;
        let (name, range) = (checked_name("name", &wish.name)?, wish.range_in(&case.script.0.steps)?);
        let flow_id: CaseId = new_id("flow");

        let mut tx = self.db().begin().await?;
        let mut secrets = self.projects.open_secrets(&mut *tx, id.as_str()).await?;
        let mut kept = of_environments(&mut tx, &case).await?.secrets;
        kept.extend(secrets.iter().map(|secret| secret.name.clone()));
        let (call, inputs, steps) = extracted(&Outside::of(&case, range.clone()), &flow_id, &kept);
        secrets.retain(|secret| steps.iter().any(|step| step.uses_secret(&secret.name)));
        self.projects.save_secrets(&mut tx, caller, flow_id.as_str(), &secrets).await?;
        let script = flow_script(&case.script.0, Signature { inputs }, steps);
        let mut flow = Case {
            id: flow_id,
            group_id: None,
            tags: Json(Vec::new()),
            name,
            revision: 1,
            verified_at: None,
            last_status: None,
            row_table: Json(Default::default()),
            script: Json(script),
            ..case.clone()
        };
        check_steps(&mut tx, &flow, &flow).await?;
        store::insert(&mut tx, caller, &mut flow, self.now()).await?;
        repairs::copy_rejections(&mut tx, &caller.org, id, &flow).await?;
        self.replace_steps(&mut tx, caller, &case, range, vec![call]).await?;
        tx.commit().await?;
        Ok(flow)
    }

    /// `number` is the call's, from 1. The flow stays, for its other callers.
    pub(crate) async fn inline_flow(
        &self,
        caller: &Caller,
        id: &CaseId,
        number: usize,
        revision: u32,
    ) -> Result<Case> {
        let case = self.editable_case(caller, id).await?;
        self.ensure_unedited_since(&case, revision).await?;
        let call = number.checked_sub(1).and_then(|index| case.script.0.steps.get(index));
        let call = call.ok_or_else(|| Error::NotFound(text!("case-lacks-step")))?;
        let flow_id = called(call).ok_or_else(|| Error::Conflict(text!("flow-step-is-no-call")))?;

        let mut tx = self.db().begin().await?;
        let flow =
            store::case(&mut *tx, &caller.org, &flow_id).await?.filter(|it| it.project_id == case.project_id);
        let flow = flow.ok_or_else(|| Error::Conflict(text!("flow-missing", step = number)))?;
        let own = self.projects.open_secrets(&mut *tx, flow_id.as_str()).await?;
        let numbers: Vec<_> = unused_numbers(&mut tx, &case).await?.take(own.len()).collect();
        let names = own.iter().map(|secret| secret.name.clone()).zip(numbers.iter().cloned()).collect();
        let shared = of_environments(&mut tx, &case).await?.secrets;
        let range = number - 1..number;
        let steps = inlined(&Outside::of(&case, range.clone()), &flow.script.0, (&names, &shared))?;
        let mut secrets: Vec<_> =
            own.into_iter().zip(numbers).map(|(it, name)| Secret { name, ..it }).collect();
        secrets.retain(|secret| steps.iter().any(|step| step.uses_secret(&secret.name)));
        self.projects.save_secrets(&mut tx, caller, id.as_str(), &secrets).await?;
        let saved = self.replace_steps(&mut tx, caller, &case, range, steps).await?;
        repairs::copy_rejections(&mut tx, &caller.org, &flow_id, &saved).await?;
        tx.commit().await?;
        Ok(saved)
    }

    async fn replace_steps(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        case: &Case,
        range: Range<usize>,
        steps: Vec<Step>,
    ) -> Result<Case> {
        let mut new = Case { revision: case.revision + 1, verified_at: None, ..case.clone() };
        new.script.0.steps.splice(range, steps);
        if new.script.0.steps.len() > MAX_STEPS {
            return Err(Error::Conflict(text!("flow-inlined-too-long", most = MAX_STEPS)));
        }
        check_steps(tx, case, &new).await?;
        match store::revise(tx, caller, &mut new, self.now()).await? {
            true => Ok(new),
            false => Err(overtaken(case.revision)),
        }
    }
}

async fn of_environments(tx: &mut Tx, case: &Case) -> Result<Given> {
    let environments = suites::environments(&mut **tx, &case.project_id).await?;
    Given::to(tx, "", &environments).await
}

/// Recording on from one of its steps begins at the page that its first step was recorded on.
fn flow_script(of_case: &Script, signature: Signature, steps: Vec<Step>) -> Script {
    let page = steps.iter().find_map(|step| path_under(&of_case.base_url, &step.context.url));
    Script {
        base_url: of_case.base_url.clone(),
        start_url: Template::literal(page.as_deref().unwrap_or("/")).source().to_owned(),
        incognito: of_case.incognito,
        opening: Default::default(),
        flow: Some(signature),
        steps,
    }
}
