//! Making a secret of a value that has been stored as plain text.

mod history;
mod store;
mod text;

use std::collections::HashSet;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, CaseId, Check, PlainSecret, Secret, Step, Template};
use serde::Deserialize;
use url::Url;
use utoipa::ToSchema;

pub(crate) use self::text::Scrubber;
use super::Case;
use super::addresses::checked_origin;
use super::editing::{Note, overtaken};
use super::pictures::leave_to_sweeper;
use super::secrets::Owner;
use super::store::{cases, revisions, secret_names};
use crate::accounts::Caller;
use crate::db::Tx;
use crate::ids::JobId;
use crate::text::text;
use crate::{Error, Result, Server};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SecretMark {
    /// The revision that the step was read in.
    pub revision: u32,
    /// By default, the first free number.
    pub name: Option<String>,
    /// Where it may be typed. By default, the origin of the page that the step was recorded on.
    pub origin: Option<String>,
}

/// What a step types or expects, if that is plain text alone.
pub(crate) fn plain_value(step: &Step) -> Option<String> {
    let own = match &step.action {
        Action::Fill { value, .. }
        | Action::Assert {
            check:
                Check::TextContains(value)
                | Check::TextEquals(value)
                | Check::TextLacks(value)
                | Check::Value(value),
            ..
        } => Some(value),
        _ => None,
    };
    own.into_iter().chain(step.dialog.as_ref().and_then(|dialog| dialog.text.as_ref())).find_map(plain_text)
}

fn plain_text(template: &Template) -> Option<String> {
    template.expand(|_| Err(())).ok().filter(|text| !text.trim().is_empty())
}

fn origin_of(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

impl Server {
    /// Makes a secret of a step's value, and removes it from the case's revisions, reports and pictures. `number`
    /// counts from 1.
    pub(crate) async fn mark_secret(
        &self,
        caller: &Caller,
        id: &CaseId,
        number: usize,
        mark: SecretMark,
    ) -> Result<Case> {
        let case = self.editable_case(caller, id).await?;
        if case.revision != mark.revision {
            return Err(overtaken(mark.revision));
        }
        let step = number.checked_sub(1).and_then(|index| case.script.0.steps.get(index));
        let step = step.ok_or_else(|| Error::NotFound(text!("case-lacks-step")))?;
        let origins = match &mark.origin {
            Some(origin) => vec![checked_origin("origin", origin)?],
            None => self.usual_origins(&case, step).await?,
        };

        let (tx, secrets) = self.begin_scrub(&case, step, &mark, &origins).await?;
        let done =
            history::scrub_ended_jobs(self.db(), tx, &caller.org, &case, &Scrubber::new(&secrets)).await?;
        let (mut tx, secrets) = self.begin_scrub(&case, step, &mark, &origins).await?;
        let marked = self.finish_scrub(&mut tx, caller, &case, &secrets, &done).await?;
        tx.commit().await?;
        self.erase_scrubbed().await.map(|()| marked)
    }

    /// [`Self::mark_secret`] for a value that a runner has found to be a password. Jobs may be under way, since each
    /// runner finds that for itself before it types. Says whether there was a value to scrub.
    pub(crate) async fn scrub_typed_password(
        &self,
        tx: &mut Tx,
        author: &Caller,
        case: &Case,
        step: &Step,
        origin: String,
    ) -> Result<bool> {
        if !matches!(&step.action, Action::Fill { value, .. } if plain_text(value).is_some()) {
            return Ok(false);
        }
        let secrets = secrets_of(tx, case, step, None, vec![origin]).await?;
        self.finish_scrub(tx, author, case, &secrets, &HashSet::new()).await.map(|_| true)
    }

    /// Call it once a scrub has committed.
    pub(crate) async fn erase_scrubbed(&self) -> Result<()> {
        leave_to_sweeper(self.delete_dropped_pictures().await);
        self.db().erase_remnants().await
    }

    async fn finish_scrub(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        case: &Case,
        secrets: &[Secret],
        done: &HashSet<JobId>,
    ) -> Result<Case> {
        let id = &case.id;
        history::scrub_the_rest(tx, &caller.org, case, &Scrubber::new(secrets), done).await?;
        self.save_secrets(tx, caller, id.as_str(), secrets).await?;
        let scrubbed =
            cases::case(&mut **tx, &caller.org, id).await?.ok_or_else(|| Error::unknown("case"))?;
        let marked = Case { revision: case.revision + 1, ..scrubbed };
        if !cases::revise(tx, caller, &marked, self.now()).await? {
            return Err(overtaken(case.revision));
        }
        revisions::set_note(tx, id, marked.revision, &Note::Secret(secrets[0].name.clone())).await?;
        Ok(marked)
    }

    async fn begin_scrub(
        &self,
        case: &Case,
        step: &Step,
        mark: &SecretMark,
        origins: &[String],
    ) -> Result<(Tx, Vec<Secret>)> {
        let mut tx = self.db().begin().await?;
        // Its runner does not know to mask the value, and would go on sending it in results and pictures.
        if let Some(job) = store::leased_job_with(&mut tx, &case.id, self.now()).await? {
            return Err(Error::Conflict(text!("case-in-flight", job = job.as_str())));
        }
        let secrets = secrets_of(&mut tx, case, step, mark.name.clone(), origins.to_vec()).await?;
        Ok((tx, secrets))
    }

    /// The recorded page's origin. If that is the app's own, also those where the case runs now.
    async fn usual_origins(&self, case: &Case, step: &Step) -> Result<Vec<String>> {
        let first = cases::script(self.db().reader(), &case.id, 1).await?;
        let recorded = origin_of(&step.context.url);
        let mut origins = Vec::from_iter(recorded.clone());
        if recorded.is_none() || recorded == origin_of(&first.base_url) {
            let environment = case.environment_id.as_ref().filter(|_| !case.keeps_base_url);
            let environment =
                self.environment_in(&case.project_id, environment.map(|id| id.as_str())).await?;
            let urls =
                environment.and_then(|it| it.base_url).into_iter().chain([case.script.0.base_url.clone()]);
            origins.extend(urls.filter_map(|url| origin_of(&url)));
        }
        origins.sort();
        origins.dedup();
        Ok(origins)
    }
}

/// The value, and then what its field made of it, which is as secret.
async fn secrets_of(
    tx: &mut Tx,
    case: &Case,
    step: &Step,
    name: Option<String>,
    origins: Vec<String>,
) -> Result<Vec<Secret>> {
    let value = plain_value(step).ok_or_else(|| Error::Conflict(text!("case-no-plain-value")))?;
    let mut taken = secret_names(&mut **tx, case.id.as_str()).await?;
    if name.as_ref().is_some_and(|name| taken.contains(name)) {
        return Err(Error::invalid("name", text!("case-secret-name-taken")));
    }
    if name.as_ref().is_some_and(|name| name.contains(&value) && name.len() > 2) {
        return Err(Error::invalid("name", text!("case-secret-name-tells")));
    }
    // A name that an old revision uses would give that revision this value.
    for revision in 1..=case.revision {
        let steps = cases::script(&mut **tx, &case.id, revision).await?.steps;
        for template in steps.iter().flat_map(Step::templates) {
            taken.extend(template.references().filter_map(|reference| match reference {
                Reference::Secret(name) => Some(name.to_owned()),
                _ => None,
            }));
        }
    }
    taken.extend(name.clone());
    let numbers = (1..).map(|number: u32| number.to_string()).filter(|number| !taken.contains(number));
    let held = match &step.action {
        Action::Fill { value, held: Some(held), .. } if plain_text(value).is_some() => plain_text(held),
        _ => None,
    };
    let named = name.into_iter().chain(numbers).zip([value].into_iter().chain(held));
    let secrets: Vec<_> = named
        .map(|(name, value)| Secret { name, value: PlainSecret::new(value), origins: origins.clone() })
        .collect();
    Owner::Case(case.id.clone()).check_name(tx, &case.project_id, &secrets[0].name).await?;
    Ok(secrets)
}
