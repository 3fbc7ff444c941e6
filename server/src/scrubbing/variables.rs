//! Turns an environment's variable into a secret of the same name.
//!
//! A step cannot say `{{key}}` in one environment and `{{secret:key}}` in another, so every environment of the project
//! that has the variable changes together.

use std::collections::BTreeSet;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, CaseId, PlainSecret, Secret, Template};

use super::{Scrubbing, store};
use crate::Result;
use crate::accounts::Caller;
use crate::cases::credentials::origin_of;
use crate::cases::secrets::Owner;
use crate::cases::store::revisions;
use crate::cases::{self, Script};
use crate::db::{Json, Tx};
use crate::ids::ProjectId;
use crate::projects::store::suites;

/// The cases that take the variable from their environment, in any revision.
pub(super) async fn users(tx: &mut Tx, project: &ProjectId, name: &str) -> Result<Vec<CaseId>> {
    rewrite_cases(tx, project, name, false).await
}

async fn rewrite_cases(tx: &mut Tx, project: &ProjectId, name: &str, saves: bool) -> Result<Vec<CaseId>> {
    let mut users = Vec::new();
    for case in store::latest_revisions(tx, project).await? {
        for revision in revisions::numbers(&mut **tx, &case.id).await? {
            let Some(mut content) = revisions::content(&mut **tx, &case.id, revision).await? else {
                continue;
            };
            let before = content.clone();
            // A column of that name hides the environment's variable.
            if !content.row_table.0.has_column(name) {
                refer_to_secret(&mut content.script.0, name);
            }
            if content != before && saves {
                store::rewrite_revision(tx, &case.id, revision, &content).await?;
            }
            users.extend((content != before).then(|| case.id.clone()));
        }
    }
    users.dedup();
    Ok(users)
}

/// From a capture of that name onwards, the variable is the case's own.
fn refer_to_secret(script: &mut Script, name: &str) {
    let inputs = script.flow.iter_mut().flat_map(|signature| &mut signature.inputs);
    for default in inputs.filter_map(|input| input.default.as_mut()) {
        *default = Template::new(with_secret(default.source(), name));
    }
    // An input of that name hides the environment's variable from the flow's steps.
    if script.inputs().iter().any(|input| input.name == name) {
        return;
    }
    script.start_url = with_secret(&script.start_url, name);
    for step in &mut script.steps {
        let templates = step.texts_mut().into_iter().filter(|(kind, _)| kind.is_template());
        templates.for_each(|(_, text)| *text = with_secret(text, name));
        if !step.disabled && matches!(&step.action, Action::Capture { variable, .. } if variable == name) {
            return;
        }
    }
}

fn with_secret(source: &str, name: &str) -> String {
    let template = Template::new(source);
    if template.references().all(|each| each != Reference::Variable(name)) {
        return source.to_owned();
    }
    template
        .map_references(|each| if each == Reference::Variable(name) { Reference::Secret(name) } else { each })
        .source()
        .to_owned()
}

impl Scrubbing {
    /// `origins` are for an environment that has no base URL. The caller commits.
    pub(super) async fn make_variables_secret(
        &self,
        caller: &Caller,
        project: &ProjectId,
        names: &BTreeSet<String>,
        origins: &[String],
    ) -> Result<Tx> {
        let mut tx = self.db().begin().await?;
        for name in names {
            self.make_variable_secret(&mut tx, caller, project, (name, origins)).await?;
        }
        Ok(tx)
    }

    async fn make_variable_secret(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        project: &ProjectId,
        (name, origins): (&str, &[String]),
    ) -> Result<()> {
        for mut environment in suites::environments(&mut **tx, project).await? {
            let value = environment.variables.0.remove(name);
            if let Some(value) = &value {
                Owner::Environment(environment.id.clone()).check_name(tx, project, name).await?;
                let own = environment.base_url.as_deref().and_then(origin_of);
                let origins = own.map_or_else(|| origins.to_vec(), |origin| vec![origin]);
                let secret =
                    Secret { name: name.to_owned(), value: PlainSecret::new(value.as_str()), origins };
                self.projects.save_secrets(tx, caller, environment.id.as_str(), &[secret]).await?;
                environment
                    .login
                    .iter_mut()
                    .for_each(|Json(login)| _ = login.rewrite(|text| with_secret(text, name)));
                suites::put_environment(tx, &caller.org, &environment).await?;
            }
        }
        for mut plan in cases::store::plans::plans(&mut **tx, project).await? {
            if plan.login.as_mut().is_some_and(|Json(login)| login.rewrite(|text| with_secret(text, name))) {
                cases::store::plans::put_plan(tx, &caller.org, &plan).await?;
            }
        }
        // A job keeps the variables that it was given.
        for mut task in store::tasks_with_variable(tx, project, name).await? {
            let options = &mut task.options.0;
            let of_items = options.item_settings.iter_mut().map(|it| (&mut it.variables, &mut it.login));
            for (variables, login) in of_items.chain([(&mut options.variables, &mut options.login)]) {
                variables.remove(name);
                login.iter_mut().for_each(|login| _ = login.rewrite(|text| with_secret(text, name)));
            }
            store::rewrite_options(tx, &task).await?;
        }
        rewrite_cases(tx, project, name, true).await.map(drop)
    }
}
