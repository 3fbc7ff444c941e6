//! Takes credentials out of steps before they are stored: those of an edit, an imported file or a start URL.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::template::Reference;
use cuecast_protocol::vocabulary::{Vocabulary, could_be_a_word};
use cuecast_protocol::{
    Action, Check, Effects, PlainSecret, Scrubber, Secret, Step, Template, TextKind, credential,
};
use url::Url;

use super::credential_inputs::CredentialInputs;
use super::flows::Signature;
use super::{Case, Cases, Script, store};
use crate::Result;
use crate::accounts::Caller;
use crate::db::Tx;
use crate::projects::store::secret_names;

/// Takes `secrets` out of steps. One that merely equals a word of theirs goes only from the value of each step that
/// `takes` it.
pub(crate) fn conceal(
    (start_url, opening): (&mut String, &mut Effects),
    steps: &mut [Step],
    secrets: &[Secret],
    takes: impl Fn(usize, &Secret) -> bool,
) {
    let echoes = |secret: &&Secret| {
        let typed_at = (0..steps.len()).find(|&index| takes(index, secret));
        !is_ordinary(secret.value.expose(), start_url, steps, typed_at)
    };
    let echoing: Vec<_> = secrets.iter().filter(echoes).cloned().collect();
    let scrubber = Scrubber::new(&echoing);
    scrubber.url(start_url);
    scrubber.texts(opening.texts_mut());
    // What another field is given is no echo, and would change when the secret is replaced.
    let for_fills = Scrubber::of_distinctive(&echoing);
    for (index, step) in steps.iter_mut().enumerate() {
        scrubber.details(step);
        let of_values = if matches!(step.action, Action::Fill { .. }) { &for_fills } else { &scrubber };
        of_values.values(step);
        let own: Vec<_> = secrets.iter().filter(|secret| takes(index, secret)).cloned().collect();
        Scrubber::new(&own).values(step);
    }
}

/// The URL that a step opens or expects.
pub(crate) fn url_of(step: &Step) -> Option<Template> {
    step.templates_of(TextKind::Url).into_iter().next()
}

pub(crate) fn credentials_in(url: &Template) -> Vec<String> {
    let mut found = Vec::new();
    url.map_text(|text| {
        found.extend(credential::in_urls(text).into_iter().map(|range| text[range].to_owned()));
        Template::default()
    });
    found
}

/// Those that the step spells out, as far as its own words tell. Its first replay finds any other.
pub(crate) fn credentials_of(step: &Step, inputs: &CredentialInputs) -> Vec<String> {
    let field = match &step.action {
        Action::Fill { target, value, .. }
        | Action::Assert { target: Some(target), check: Check::Value(value) } => {
            plain_text(value).filter(|text| target.names_credential() || credential::is_url_with_one(text))
        }
        _ => None,
    };
    let answer = step.dialog.as_ref().and_then(|dialog| plain_text(dialog.text.as_ref()?));
    let is_asked = step.dialog_says.as_ref().is_some_and(|question| credential::is_named(question.source()));
    let in_fields = match &step.action {
        Action::Request(request) => request.credentials(),
        Action::Call { flow, with, .. } => {
            with.iter().filter_map(|(name, value)| inputs.spelt(flow, name, value)).collect()
        }
        _ => Vec::new(),
    };
    url_of(step)
        .iter()
        .flat_map(credentials_in)
        .chain(in_fields)
        .chain(field)
        .chain(answer.filter(|_| is_asked))
        .collect()
}

/// Makes secrets of the credentials that steps spell out before they are first saved. Each gets the first number that
/// is free, and may go to the `usual` origins and to that of its step.
pub(crate) fn conceal_new(
    steps: &mut [Step],
    inputs: &CredentialInputs,
    (mut taken, usual): (BTreeSet<String>, &[String]),
) -> Vec<Secret> {
    let mut found = BTreeMap::<String, BTreeSet<String>>::new();
    for step in steps.iter() {
        for plain in credentials_of(step, inputs) {
            let origins = match url_of(step).and_then(|url| origin_of(url.source())) {
                Some(origin) => vec![origin],
                None => [usual.to_vec(), Vec::from_iter(origin_of(&step.context.url))].concat(),
            };
            let in_flow = inputs.origins(step, &plain);
            found.entry(plain).or_default().extend(origins.into_iter().chain(in_flow));
        }
    }
    if found.is_empty() {
        return Vec::new();
    }
    for template in steps.iter().flat_map(Step::templates) {
        taken.extend(template.references().filter_map(|reference| reference.secret().map(str::to_owned)));
    }
    let numbers = (1_u32..).map(|number| number.to_string()).filter(|number| !taken.contains(number));
    let secrets: Vec<_> = numbers
        .zip(found)
        .map(|(name, (plain, origins))| Secret {
            name,
            value: PlainSecret::new(plain),
            origins: origins.into_iter().collect(),
        })
        .collect();
    let echoes = Scrubber::of_distinctive(&secrets);
    for step in steps {
        conceal_own(step, inputs, &secrets);
        echoes.step(step);
    }
    secrets
}

/// A recording's start URL without its credentials, and the secrets that those have become.
pub(crate) fn conceal_start_url(base_url: &str, start_url: &str) -> (String, Vec<Secret>) {
    let secret = |(name, value): (u32, String)| Secret {
        name: name.to_string(),
        value: PlainSecret::new(value),
        origins: Vec::from_iter(origin_of(base_url)),
    };
    let secrets: Vec<_> = (1..).zip(credentials_in(&Template::new(start_url))).map(secret).collect();
    let mut concealed = start_url.to_owned();
    Scrubber::new(&secrets).url(&mut concealed);
    (concealed, secrets)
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

pub(crate) fn plain_text(template: &Template) -> Option<String> {
    template.expand(|_| Err(())).ok().filter(|text| !text.trim().is_empty())
}

pub(crate) fn origin_of(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

/// A name that an old revision uses would give that revision the new secret's value.
pub(crate) async fn unused_numbers(tx: &mut Tx, case: &Case) -> Result<impl Iterator<Item = String> + use<>> {
    let mut taken = secret_names(&mut **tx, case.id.as_str()).await?;
    for revision in store::revisions::numbers(&mut **tx, &case.id).await? {
        let script = store::script(&mut **tx, &case.id, revision).await?;
        for template in script.steps.iter().flat_map(Step::templates).chain([Template::new(script.start_url)])
        {
            taken.extend(template.references().filter_map(|reference| match reference {
                Reference::Secret(name) => Some(name.to_owned()),
                _ => None,
            }));
        }
    }
    Ok((1..).map(|number: u32| number.to_string()).filter(move |number| !taken.contains(number)))
}

/// Whether `plain` merely equals a word of these steps. `typed_at` is the first that takes it as a secret.
pub(crate) fn is_ordinary(plain: &str, start_url: &str, steps: &[Step], typed_at: Option<usize>) -> bool {
    let Some(index) = typed_at else { return could_be_a_word(plain) };
    // Step by step, since the words of a whole case can take many times its size.
    let says_it = |(at, step): (usize, &Step)| {
        Vocabulary::before(start_url, std::slice::from_ref(step), usize::from(at < index)).has(plain)
    };
    steps.iter().enumerate().take(index + 1).any(says_it)
}

pub(super) struct EditedCredentials {
    secrets: Vec<Secret>,
    inputs: CredentialInputs,
}

impl Cases {
    /// The origin of the `recorded` page. If that is the app's own, also those where the case runs now.
    pub(crate) async fn usual_origins(&self, case: &Case, recorded: &str) -> Result<Vec<String>> {
        let first = store::script(self.db().reader(), &case.id, 1).await?;
        let recorded = origin_of(recorded);
        let mut origins = Vec::from_iter(recorded.clone());
        if recorded.is_none() || recorded == origin_of(&first.base_url) {
            let environment = case.environment_id.as_ref().filter(|_| !case.keeps_base_url);
            let environment =
                self.projects.environment_in(&case.project_id, environment.map(|id| id.as_str())).await?;
            let urls =
                environment.and_then(|it| it.base_url).into_iter().chain([case.script.0.base_url.clone()]);
            origins.extend(urls.filter_map(|url| origin_of(&url)));
        }
        origins.sort();
        origins.dedup();
        Ok(origins)
    }

    /// The secrets that an edit of `case` to `edited` spells out for the first time, with no names yet.
    pub(super) async fn edited_credentials(&self, case: &Case, edited: &Script) -> Result<EditedCredentials> {
        edited.flow.iter().try_for_each(Signature::validate)?;
        let inputs = CredentialInputs::of(&mut *self.db().reader().acquire().await?, case, edited).await?;
        let [old, edited] = [&case.script.0, edited].map(|script| {
            let mut script = script.clone();
            script.append_defaults(case.id.as_str());
            script
        });
        let spelt_in = |script: &Script| -> Vec<(usize, String)> {
            let of_steps = script.steps.iter().enumerate().flat_map(|(index, step)| {
                credentials_of(step, &inputs).into_iter().map(move |value| (index, value))
            });
            credentials_in(&Template::new(&script.start_url))
                .into_iter()
                .map(|value| (0, value))
                .chain(of_steps)
                .collect()
        };
        // One that is stored already must leave the earlier revisions too, as it does when it is marked or replayed.
        let stored = spelt_in(&old);
        let mut secrets: Vec<Secret> = Vec::new();
        for (index, value) in
            spelt_in(&edited).into_iter().filter(|(_, value)| stored.iter().all(|old| old.1 != *value))
        {
            let mut origins = self.origins_near(case, &edited, index).await?;
            origins.extend(inputs.origins(&edited.steps[index], &value));
            match secrets.iter_mut().find(|secret| secret.value.expose() == value) {
                Some(secret) => secret.origins.extend(origins),
                None => secrets.push(Secret { name: String::new(), value: PlainSecret::new(value), origins }),
            }
        }
        for secret in &mut secrets {
            secret.origins.sort();
            secret.origins.dedup();
        }
        Ok(EditedCredentials { secrets, inputs })
    }

    /// A step that was written by hand has no recorded page, so it is taken to be on that of a neighbour.
    async fn origins_near(&self, case: &Case, script: &Script, index: usize) -> Result<Vec<String>> {
        let step = &script.steps[index];
        if let Some(origin) = url_of(step).and_then(|url| origin_of(url.source())) {
            return Ok(vec![origin]);
        }
        let is_recorded = |step: &&Step| !step.context.url.is_empty();
        let (before, after) = script.steps.split_at(index);
        let near = after.iter().find(is_recorded).or_else(|| before.iter().rfind(is_recorded));
        self.usual_origins(case, near.filter(|_| url_of(step).is_none()).map_or("", |near| &near.context.url))
            .await
    }

    /// Saves `secrets`, and puts references to them, and to the case's other secrets, into the steps that are new.
    pub(super) async fn conceal_edit(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        (case, edited): (&Case, &mut Script),
        EditedCredentials { mut secrets, inputs }: EditedCredentials,
    ) -> Result<()> {
        if !secrets.is_empty() {
            let numbers = unused_numbers(tx, case).await?;
            secrets.iter_mut().zip(numbers).for_each(|(secret, name)| secret.name = name);
            self.projects.save_secrets(tx, caller, case.id.as_str(), &secrets).await?;
            let spelt = credentials_in(&Template::new(&edited.start_url));
            scrubber_of(&secrets, &spelt).url(&mut edited.start_url);
        }
        let known = Scrubber::of_distinctive(&self.projects.open_secrets(&mut **tx, case.id.as_str()).await?);
        edited.append_defaults(case.id.as_str());
        for step in edited.steps.iter_mut().filter(|step| {
            case.script
                .0
                .steps
                .iter()
                .all(|old| old.content() != step.content() || old.effects != step.effects)
        }) {
            conceal_own(step, &inputs, &secrets);
            // A value that a person left alone when they marked its equal stays as it is.
            if plain_value(step).is_none_or(|value| {
                case.script.0.steps.iter().all(|old| plain_value(old).as_ref() != Some(&value))
            }) {
                known.step(step);
            }
        }
        edited.take_back_defaults();
        Ok(())
    }
}

/// Takes those of `secrets` out of a step that it spells out as credentials. In a request or a call they go only from
/// their own fields, since a password may equal the user's name or a word of the URL.
fn conceal_own(step: &mut Step, inputs: &CredentialInputs, secrets: &[Secret]) {
    let stand_in = |plain: &str| match secrets.iter().find(|secret| secret.value.expose() == plain) {
        Some(secret) => Template::from(Reference::Secret(&secret.name)),
        None => Template::literal(plain),
    };
    match &mut step.action {
        Action::Request(request) => request.conceal(false, stand_in),
        Action::Call { flow, with, .. } => {
            for (name, value) in with {
                if let Some(plain) = inputs.spelt(flow, name, value) {
                    *value = stand_in(&plain);
                }
            }
        }
        _ => {}
    }
    let rest = credentials_of(step, inputs);
    scrubber_of(secrets, &rest).values(step);
}

fn scrubber_of(secrets: &[Secret], values: &[String]) -> Scrubber {
    let is_meant = |secret: &&Secret| values.iter().any(|value| value == secret.value.expose());
    Scrubber::new(&Vec::from_iter(secrets.iter().filter(is_meant).cloned()))
}
