//! What a runner needs to replay calls: the expanded steps, and their flows' defaults, secrets and rejected repairs.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, CaseId, Expanded, RejectedRepair, Secret, Step, Template};
use sqlx::AnyConnection;

use super::expansion::Origin;
use super::{Flows, Source, called};
use crate::Result;
use crate::cases::{Cases, repairs};
use crate::ids::EnvironmentId;
use crate::projects::store::secret_names;

/// What one flow's steps are given in a job.
struct Supply {
    /// The names of its own secrets in the job, where they must differ from the caller's and other flows'.
    secret_names: BTreeMap<String, String>,
    defaults: BTreeMap<String, Template>,
    rejected_repairs: Vec<RejectedRepair>,
}

impl Cases {
    /// `rejected` are by index into `steps`. `variables` are the environment's, which every flow sees.
    pub(crate) async fn expand_for_job(
        &self,
        db: &mut AnyConnection,
        flows: &Flows,
        (steps, rejected): (Vec<Step>, Vec<RejectedRepair>),
        (environment, variables): (Option<&EnvironmentId>, &BTreeMap<String, String>),
    ) -> Result<Expanded> {
        if steps.iter().all(|step| called(step).is_none()) {
            return Ok(Expanded { steps, secrets: Vec::new(), rejected_repairs: rejected });
        }
        let shared = match environment {
            Some(environment) => secret_names(&mut *db, environment.as_str()).await?,
            None => Vec::new(),
        };
        let (origins, mut expanded, mut supplies) =
            (flows.walk(&steps)?, Expanded::default(), BTreeMap::new());
        let used: BTreeMap<_, _> = origins.iter().filter_map(|it| it.flow).map(|it| (&it.id, it)).collect();
        for (id, flow) in used {
            let rejected = repairs::rejections(&mut *db, id, &flow.script.0.steps).await?;
            let supply = Supply::new(flow, &shared, variables, rejected);
            for secret in self.projects.open_secrets(&mut *db, id.as_str()).await? {
                let name = supply.secret_names.get(&secret.name).cloned();
                expanded.secrets.extend(name.map(|name| Secret { name, ..secret }));
            }
            supplies.insert(id.clone(), supply);
        }
        for origin in &origins {
            let own = origin.flow.map_or(&rejected, |flow| &supplies[&flow.id].rejected_repairs);
            let step = expanded.steps.len() as u32;
            let own = own.iter().filter(|repair| repair.step as usize == origin.index);
            expanded.rejected_repairs.extend(own.map(|repair| RejectedRepair { step, ..repair.clone() }));
            expanded.steps.push(supplied(flows.step_at(origin), origin, &supplies));
        }
        Ok(expanded)
    }
}

fn supplied(mut step: Step, origin: &Origin<'_>, supplies: &BTreeMap<CaseId, Supply>) -> Step {
    if let Some(flow) = origin.flow {
        step.rewrite_templates(|template| supplies[&flow.id].with_job_names(template));
    }
    let inner = called(origin.step).and_then(|id| supplies.get(&id));
    if let (Some(inner), Some(nesting), Action::Call { with, .. }) = (inner, &mut step.nesting, &step.action)
    {
        nesting.defaults = inner.defaults.clone();
        nesting.defaults.retain(|name, _| !with.contains_key(name));
    }
    step
}

impl Supply {
    /// `shared` names the environment's secrets.
    fn new(
        flow: &Source,
        shared: &[String],
        variables: &BTreeMap<String, String>,
        rejected_repairs: Vec<RejectedRepair>,
    ) -> Self {
        let script = &flow.script.0;
        let own_defaults = script.flow.as_ref().map(|signature| signature.defaults()).unwrap_or_default();
        let templates: Vec<_> =
            script.steps.iter().flat_map(Step::templates).chain(own_defaults.values().cloned()).collect();
        let references = || templates.iter().flat_map(Template::references);
        let secrets = references().filter_map(|reference| reference.secret());
        let own: BTreeSet<_> = secrets.filter(|name| shared.iter().all(|it| it != name)).collect();
        let names =
            own.into_iter().enumerate().map(|(at, name)| (name.to_owned(), format!("{}.{at}", flow.id)));
        let mut supply = Self { secret_names: names.collect(), defaults: BTreeMap::new(), rejected_repairs };

        let of_environment = |reference: Reference<'_>| match reference {
            Reference::Variable(name) => Some((name.to_owned(), Template::literal(variables.get(name)?))),
            _ => None,
        };
        supply.defaults.extend(references().filter_map(of_environment));
        for (name, default) in own_defaults {
            let default = default.substitute(|reference| Some(of_environment(reference)?.1));
            supply.defaults.insert(name, supply.with_job_names(&default));
        }
        supply
    }

    fn with_job_names(&self, template: &Template) -> Template {
        template
            .substitute(|reference| Some(reference.with_secret(self.secret_names.get(reference.secret()?)?)))
    }
}
