//! The secrets that come with a proposal. They are its case's from the start, but only a job that uses one gets it.

use cuecast_protocol::{CaseId, PlainSecret, Scrubber, Secret, Step, Template};
use serde_json::{Map, Value};
use sqlx::AnyConnection;

use super::{content, store};
use crate::Result;
use crate::accounts::Caller;
use crate::cases::credentials::unused_numbers;
use crate::cases::store::revisions::Content;
use crate::cases::{Case, Cases, Script};
use crate::db::Tx;
use crate::projects::secrets::column_of;
use crate::projects::store::delete_secret;

impl Cases {
    /// Gives `case` the secrets of a recording that made `script`. One whose name the case has or awaits gets a new
    /// name, so that no secret of the case changes its value or gains an origin.
    pub(in crate::cases) async fn adopt_secrets(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        (case, script): (&Case, &mut Script),
        secrets: Vec<Secret>,
    ) -> Result<()> {
        if secrets.is_empty() {
            return Ok(());
        }
        let stored = self.projects.open_secrets_and_columns(&mut **tx, case.id.as_str()).await?;
        let names: Vec<_> = secrets.iter().map(|secret| secret.name.clone()).collect();
        let mut numbers = unused_numbers(tx, case).await?.filter(|number| !names.contains(number));
        let mut adopted = Vec::new();
        for secret in secrets {
            match stored.iter().find(|old| old.name == secret.name) {
                None if !case.script.0.uses_secret(&secret.name) => adopted.push(secret),
                Some(old) if old.value.expose() == secret.value.expose() => {}
                Some(old) if column_of(&old.name).is_some() => {
                    let mut cells: Map<String, Value> = serde_json::from_str(secret.value.expose())?;
                    cells.extend(serde_json::from_str::<Map<String, Value>>(old.value.expose())?);
                    adopted.push(Secret {
                        value: PlainSecret::new(serde_json::to_string(&cells)?),
                        ..old.clone()
                    });
                }
                _ => {
                    let name = numbers.next().unwrap_or_default();
                    rename(script, case, &secret.name, &name);
                    adopted.push(Secret { name, ..secret });
                }
            }
        }
        self.projects.save_secrets(tx, caller, case.id.as_str(), &adopted).await
    }
}

fn rename(script: &mut Script, case: &Case, old: &str, new: &str) {
    let renamed = |template: &Template| {
        template.substitute(|it| (it.secret() == Some(old)).then(|| it.with_secret(new)))
    };
    script.start_url = renamed(&Template::new(&script.start_url)).source().to_owned();
    script.append_defaults(case.id.as_str());
    script.steps.iter_mut().for_each(|step| step.rewrite_templates(renamed));
    script.take_back_defaults();
}

impl Script {
    pub fn uses_secret(&self, name: &str) -> bool {
        let defaults = self.flow.iter().flat_map(|signature| signature.defaults().into_values());
        let mut templates = self
            .steps
            .iter()
            .flat_map(Step::templates)
            .chain(defaults)
            .chain([Template::new(&self.start_url)]);
        templates.any(|template| template.references().any(|it| it.secret() == Some(name)))
    }
}

fn uses(content: &Content, name: &str) -> bool {
    match column_of(name) {
        Some(column) => content.row_table.0.is_secret(column),
        None => content.script.0.uses_secret(name),
    }
}

/// What each waiting proposal would make of the case.
pub(crate) async fn waiting_drafts(db: &mut AnyConnection, case: &CaseId) -> Result<Vec<Content>> {
    let mut drafts = Vec::new();
    for proposal in store::waiting_for(&mut *db, case).await? {
        drafts.push(content(db, case, proposal.draft).await?);
    }
    Ok(drafts)
}

/// A proposed secret becomes an ordinary one once `case` uses it, and is deleted once nothing may.
pub(super) async fn settle(tx: &mut Tx, case: &Case) -> Result<()> {
    let proposed = store::proposed_secrets(&mut **tx, &case.id).await?;
    if proposed.is_empty() {
        return Ok(());
    }
    let (present, drafts) = (case.content(), waiting_drafts(tx, &case.id).await?);
    for name in proposed {
        if uses(&present, &name) {
            store::set_proposed(tx, &case.id, &name, false).await?;
        } else if !drafts.iter().any(|draft| uses(draft, &name)) {
            delete_secret(tx, case.id.as_str(), &name).await?;
        }
    }
    Ok(())
}

/// Takes a value that has become a secret out of the reasons and comments of a case's proposals.
pub(crate) async fn scrub_remarks(tx: &mut Tx, case: &CaseId, scrubber: &Scrubber) -> Result<()> {
    for mut proposal in store::of_case(&mut **tx, case).await? {
        scrubber.texts(proposal.comment.iter_mut().chain([&mut proposal.reason]));
        // It is a hash of what may have held the value.
        proposal.likeness = proposal.id.to_string();
        store::update(tx, &proposal).await?;
    }
    Ok(())
}
