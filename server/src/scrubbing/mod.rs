//! Making a secret of a value that has been stored as plain text.

mod columns;
mod history;
mod places;
mod store;
mod variables;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use cuecast_protocol::{Action, CaseId, PlainSecret, Scrubber, Secret, Step, TextKind};
use schemars::JsonSchema;
use serde::Deserialize;

use self::history::Scrub;
use self::places::Marked;
pub(crate) use self::places::{PlaceKind, SecretPlace};
use crate::accounts::{Caller, Scope};
use crate::cases::credentials::{plain_text, plain_value, unused_numbers};
use crate::cases::editing::{Note, overtaken};
use crate::cases::secrets::{Owner, check_value};
use crate::cases::store::revisions;
use crate::cases::{self, Case, Cases};
use crate::context::service;
use crate::db::Tx;
use crate::ids::TaskId;
use crate::projects::Projects;
use crate::projects::store::secret_names;
use crate::projects::urls::checked_origin;
use crate::runs::store::RunCase;
use crate::screenshots::{Screenshots, leave_to_sweeper};
use crate::tasks::TaskRow;
use crate::text::text;
use crate::{Error, Result};

service!(Scrubbing { screenshots: Arc<Screenshots>, projects: Arc<Projects>, cases: Arc<Cases> });

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SecretMark {
    /// The revision that the step was read in.
    pub revision: u32,
    /// By default, the first free number.
    pub name: Option<String>,
    /// Where it may be typed. By default, the origin of the page that the step was recorded on.
    pub origin: Option<String>,
    /// What the secret is to hold, in place of the step's value.
    #[schemars(with = "Option<String>", extend("format" = "password"))]
    pub value: Option<PlainSecret>,
    /// The ids of the places to take it out of. By default, those of this case that are suggested.
    pub places: Option<Vec<String>>,
}

/// What is to be done to one case.
struct Marking {
    case: Case,
    places: Vec<SecretPlace>,
    /// The value first, and then its other spellings, which are as secret.
    values: Vec<String>,
    name: Option<String>,
    origins: Vec<String>,
    /// The value that the secret is saved with, if that is another.
    replacement: Option<PlainSecret>,
}

impl<'a> Marked<'a> {
    fn new(case: &'a Case, index: usize, step: &'a Step) -> Result<Self> {
        let value = plain_value(step).ok_or_else(|| Error::Conflict(text!("case-no-plain-value")))?;
        let secret =
            |value| Secret { name: String::new(), value: PlainSecret::new(value), origins: Vec::new() };
        let secrets: Vec<_> = [value.clone()].into_iter().chain(held_by(step)).map(secret).collect();
        Ok(Self { case, index, step, value, scrubber: Scrubber::new(&secrets) })
    }

    /// `number` counts from 1.
    fn of_latest(case: &'a Case, number: usize) -> Result<Self> {
        let step = number.checked_sub(1).and_then(|index| case.script.0.steps.get(index));
        Self::new(
            case,
            number.wrapping_sub(1),
            step.ok_or_else(|| Error::NotFound(text!("case-lacks-step")))?,
        )
    }

    /// A new password is often the old one and more. It becomes a secret of its own when a run reaches it.
    fn is_extended_by(&self, step: &Step) -> bool {
        let is_longer = |typed: String| {
            typed
                .strip_prefix(&self.value)
                .is_some_and(|more| !more.is_empty() && !more.contains(char::is_whitespace))
        };
        step.templates_of(TextKind::Typed).iter().filter_map(plain_text).any(is_longer)
    }

    /// A step that types the value in another letter case must go on doing so.
    fn marking(&self, case: Case, places: Vec<SecretPlace>, origins: Vec<String>) -> Marking {
        let mut values = Vec::from_iter([self.value.clone()].into_iter().chain(held_by(self.step)));
        let takers = places
            .iter()
            .filter(|place| place.kind == PlaceKind::Value)
            .filter_map(|place| place.at.as_ref());
        for typed in
            takers.flat_map(|step| step.templates_of(TextKind::Typed)).filter_map(|it| plain_text(&it))
        {
            if typed.to_lowercase() == self.value.to_lowercase() && !values.contains(&typed) {
                values.push(typed);
            }
        }
        Marking { case, places, values, name: None, origins, replacement: None }
    }
}

/// What a field made of its plain value, where it reformatted that.
fn held_by(step: &Step) -> Option<String> {
    match &step.action {
        Action::Fill { value, held: Some(held), .. } if plain_text(value).is_some() => plain_text(held),
        _ => None,
    }
}

impl Scrubbing {
    /// Where the value of a step, counted from 1, stands in its project.
    pub(crate) async fn secret_places(
        &self,
        caller: &Caller,
        id: &CaseId,
        number: usize,
    ) -> Result<Vec<SecretPlace>> {
        let case = self.cases.editable_case(caller, id).await?;
        places::find(&mut self.db().begin().await?, &Marked::of_latest(&case, number)?).await
    }

    /// Makes a secret of the value of a step, counted from 1, and removes it from the chosen places.
    pub(crate) async fn mark_secret(
        &self,
        caller: &Caller,
        id: &CaseId,
        number: usize,
        mark: SecretMark,
    ) -> Result<Case> {
        let case = self.cases.editable_case(caller, id).await?;
        self.cases.ensure_unedited_since(&case, mark.revision).await?;
        mark.value.iter().try_for_each(check_value)?;
        let marked = Marked::of_latest(&case, number)?;
        let origins = match &mark.origin {
            Some(origin) => vec![checked_origin("origin", origin)?],
            None => self.cases.usual_origins(&case, &marked.step.context.url).await?,
        };
        let found = places::find(&mut self.db().begin().await?, &marked).await?;
        let places = chosen(found, mark.places.as_deref(), id)?;
        let variables: BTreeSet<_> = places.iter().filter_map(|place| place.variable.clone()).collect();
        let mut markings = self.markings(caller, &marked, places, &variables).await?;
        markings.iter_mut().for_each(|marking| marking.replacement.clone_from(&mark.value));
        // The marked case goes last, so that marking it again finishes whatever was cut short.
        let own = Marking { name: mark.name, origins: origins.clone(), ..markings.remove(0) };
        for marking in markings.iter().chain([&own]) {
            self.begin_scrub(marking).await?;
        }
        // Tried and rolled back, so that a refusal comes before anything has changed.
        drop(self.make_variables_secret(caller, &case.project_id, &variables, &origins).await?);
        for marking in markings.iter().chain([&own]) {
            self.scrub(caller, marking).await?;
        }
        self.make_variables_secret(caller, &case.project_id, &variables, &origins).await?.commit().await?;
        let marked = self.cases.case(caller, Scope::TestWrite, id).await?;
        self.erase_scrubbed().await.map(|()| marked)
    }

    /// One for each case that has a chosen place, or uses a chosen variable. The marked case's is first.
    async fn markings(
        &self,
        caller: &Caller,
        marked: &Marked<'_>,
        mut places: Vec<SecretPlace>,
        variables: &BTreeSet<String>,
    ) -> Result<Vec<Marking>> {
        places.retain(|place| place.kind != PlaceKind::Variable);
        for name in variables {
            let users =
                variables::users(&mut self.db().begin().await?, &marked.case.project_id, name).await?;
            places.extend(users.iter().map(SecretPlace::reports_of));
        }
        places.sort_by_key(|place| (place.owner_id != marked.case.id.as_str(), place.owner_id.clone()));
        let mut markings = Vec::new();
        for own in places.chunk_by(|one, next| one.owner_id == next.owner_id) {
            let case =
                cases::store::case(self.db().reader(), &caller.org, &own[0].owner_id.as_str().into()).await?;
            let case = case.ok_or_else(|| Error::unknown("case"))?;
            let recorded =
                own.iter().find_map(|place| place.at.as_ref()).map_or("", |step| &step.context.url);
            let origins = self.cases.usual_origins(&case, recorded).await?;
            markings.push(marked.marking(case, own.to_vec(), origins));
        }
        Ok(markings)
    }

    async fn scrub(&self, caller: &Caller, marking: &Marking) -> Result<()> {
        let (tx, secrets) = self.begin_scrub(marking).await?;
        let done = Scrub::new(&caller.org, &marking.case, &secrets, &marking.places)
            .ended_tasks(self.db(), tx)
            .await?;
        let (mut tx, secrets) = self.begin_scrub(marking).await?;
        self.finish_scrub(&mut tx, caller, marking, secrets, &done).await?;
        Ok(tx.commit().await?)
    }

    /// Makes a secret of what a step typed into a credential's field or prompt. Says whether it was plain text until now.
    pub(crate) async fn conceal_password(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        ran: &RunCase,
        (index, origin): (u32, &str),
    ) -> Result<bool> {
        let frozen = ran.frozen(&mut **tx, &task.id).await?;
        let Some((owner, index)) = frozen.origin(index)? else {
            return Ok(false);
        };
        let case = cases::store::case(&mut **tx, &task.org_id, &owner.id)
            .await?
            .ok_or_else(|| Error::unknown("case"))?;
        self.scrub_typed_password(
            tx,
            &task.requester(),
            &case,
            (index, &owner.script.0.steps[index]),
            checked_origin("origin", origin)?,
        )
        .await
    }

    /// [`Self::mark_secret`] for a value that a runner has found to be a credential, in `step` of `case` and in every case
    /// that types it alike. Jobs may be under way, since each runner finds that for itself before it types. Says whether
    /// there was a value to scrub.
    async fn scrub_typed_password(
        &self,
        tx: &mut Tx,
        author: &Caller,
        case: &Case,
        (index, step): (usize, &Step),
        origin: String,
    ) -> Result<bool> {
        let Ok(marked) = Marked::new(case, index, step) else { return Ok(false) };
        let mut places = places::find(tx, &marked).await?;
        places.retain(|place| place.suggested && place.kind != PlaceKind::Variable);
        places.retain(|place| {
            place.kind != PlaceKind::Value
                || !place.at.as_ref().is_some_and(|step| marked.is_extended_by(step))
        });
        for own in places.chunk_by(|one, next| one.owner_id == next.owner_id) {
            let types_it = |step: &Step| step.action.targets() == marked.step.action.targets();
            if own[0].owner_id == case.id.as_str()
                || own.iter().filter_map(|place| place.at.as_ref()).any(types_it)
            {
                let other =
                    cases::store::case(&mut **tx, &author.org, &own[0].owner_id.as_str().into()).await?;
                let other = other.ok_or_else(|| Error::unknown("case"))?;
                if other.script.0.base_url == case.script.0.base_url {
                    let marking = marked.marking(other, own.to_vec(), vec![origin.clone()]);
                    let secrets = secrets_of(tx, &marking).await?;
                    self.finish_scrub(tx, author, &marking, secrets, &HashSet::new()).await?;
                }
            }
        }
        Ok(true)
    }

    /// Call it once a scrub has committed.
    pub(crate) async fn erase_scrubbed(&self) -> Result<()> {
        leave_to_sweeper(self.screenshots.delete_dropped_screenshots().await);
        self.db().erase_remnants().await
    }

    async fn begin_scrub(&self, marking: &Marking) -> Result<(Tx, Vec<Secret>)> {
        let mut tx = self.db().begin().await?;
        // Its runner does not know to mask the value, and would go on sending it in results and screenshots.
        if let Some(task) = store::leased_task_with(&mut tx, &marking.case.id, self.now()).await? {
            return Err(Error::Conflict(text!("case-in-flight", job = task.as_str())));
        }
        let secrets = secrets_of(&mut tx, marking).await?;
        Ok((tx, secrets))
    }

    async fn finish_scrub(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        Marking { case, places, replacement, .. }: &Marking,
        mut secrets: Vec<Secret>,
        done: &HashSet<TaskId>,
    ) -> Result<()> {
        let id = &case.id;
        Scrub::new(&caller.org, case, &secrets, places).the_rest(tx, done).await?;
        let mut scrubbed =
            cases::store::case(&mut **tx, &caller.org, id).await?.ok_or_else(|| Error::unknown("case"))?;
        if places.iter().all(|place| place.kind == PlaceKind::Reports) {
            return Ok(());
        }
        if let Some(value) = replacement {
            secrets[0].value = value.clone();
            forget_held(&mut scrubbed.script.0.steps, &secrets[0].name);
        }
        self.projects.save_secrets(tx, caller, id.as_str(), &secrets).await?;
        let mut marked = Case { revision: case.revision + 1, ..scrubbed };
        if !cases::store::revise(tx, caller, &mut marked, self.now()).await? {
            return Err(overtaken(case.revision));
        }
        revisions::set_note(tx, id, marked.revision, &Note::Secret(secrets[0].name.clone())).await.map(drop)
    }
}

fn chosen(mut places: Vec<SecretPlace>, ids: Option<&[String]>, case: &CaseId) -> Result<Vec<SecretPlace>> {
    if ids.into_iter().flatten().any(|id| places.iter().all(|place| place.id != *id)) {
        return Err(Error::invalid("places", text!("case-secret-place-gone")));
    }
    let is_chosen = |place: &SecretPlace| {
        ids.map_or(place.suggested && place.owner_id == case.as_str(), |ids| ids.contains(&place.id))
    };
    places.retain(|place| place.required || is_chosen(place));
    Ok(places)
}

/// What a field made of the old value says nothing about the new one.
fn forget_held(steps: &mut [Step], name: &str) {
    for step in steps.iter_mut().filter(|step| step.uses_secret(name)) {
        if let Action::Fill { held, .. } = &mut step.action {
            *held = None;
        }
    }
}

async fn secrets_of(
    tx: &mut Tx,
    Marking { case, values, name, origins, replacement, .. }: &Marking,
) -> Result<Vec<Secret>> {
    if let Some(name) = name {
        if secret_names(&mut **tx, case.id.as_str()).await?.contains(name) {
            return Err(Error::invalid("name", text!("case-secret-name-taken")));
        }
        let value = replacement.as_ref().map_or(values[0].as_str(), PlainSecret::expose);
        if name.contains(value) && name.len() > 2 {
            return Err(Error::invalid("name", text!("case-secret-name-tells")));
        }
        Owner::Case(case.id.clone()).check_name(tx, &case.project_id, name).await?;
    }
    let numbers = unused_numbers(tx, case).await?.filter(|number| Some(number) != name.as_ref());
    let secret = |(name, value): (String, &String)| Secret {
        name,
        value: PlainSecret::new(value.as_str()),
        origins: origins.clone(),
    };
    Ok(name.clone().into_iter().chain(numbers).zip(values).map(secret).collect())
}
