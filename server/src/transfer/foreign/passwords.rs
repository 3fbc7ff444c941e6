//! Telling passwords from selectors alone. A wrong guess only hides a value, so any hint counts. One that has no hint
//! is found by the first replay, which sees the field.

use std::collections::{BTreeSet, HashSet};

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Pick, PlainSecret, Secret, Step, Target, Template};

use super::{Foreign, without};
use crate::Result;
use crate::assets::scrub::Scrubber;
use crate::assets::scrub::incoming::{self, credentials_in, url_of};
use crate::transfer::document::CaseEntry;
use crate::transfer::reading::{Incoming, at_most};

/// Each is searched for in every text of the file.
const MAX_PASSWORDS: usize = 500;

pub(super) struct Typed {
    text: String,
    origin: Option<String>,
    is_password: bool,
    /// The index of the step that was next when it was read.
    step: usize,
}

impl Typed {
    /// The parts between references, so that a variable stays one.
    pub fn parts_of(value: &Template, origin: Option<&str>, is_password: bool, step: usize) -> Vec<Self> {
        let mut parts = Vec::new();
        value.map_text(|text| {
            if !text.trim().is_empty() {
                parts.push(Self {
                    text: text.to_owned(),
                    origin: origin.map(str::to_owned),
                    is_password,
                    step,
                });
            }
            Template::default()
        });
        parts
    }
}

/// The credentials in the URLs that a case opens or expects.
fn in_urls(case: &CaseEntry) -> Vec<Typed> {
    let start_url = Template::new(&case.start_url);
    let of_steps = case.steps.iter().enumerate().filter_map(|(index, step)| Some((index, url_of(step)?)));
    let typed = |(step, url): (usize, &Template)| {
        let origin = super::web_origin(url.source());
        credentials_in(url).into_iter().map(move |text| Typed {
            text,
            origin: origin.clone(),
            is_password: true,
            step,
        })
    };
    [(0, &start_url)].into_iter().chain(of_steps).flat_map(typed).collect()
}

/// A value that is a password anywhere in the file is one everywhere, unless it merely equals an ordinary word.
pub(super) fn gather(incoming: &mut Incoming) -> Result<()> {
    for (case, foreign) in incoming.document.cases.iter().zip(&mut incoming.foreign) {
        foreign.typed.extend(in_urls(case));
    }
    let typed = incoming.foreign.iter().flat_map(|foreign| &foreign.typed);
    let passwords: BTreeSet<_> = typed.filter(|typed| typed.is_password).map(|typed| &typed.text).collect();
    at_most("file (passwords)", passwords.len(), MAX_PASSWORDS)?;
    let secret = |(number, text): (usize, &&String)| Secret {
        name: number.to_string(),
        value: PlainSecret::new(text.as_str()),
        origins: Vec::new(),
    };
    let secrets: Vec<_> = passwords.iter().enumerate().map(secret).collect();
    let scrubber = Scrubber::new(&secrets);
    let document = &mut incoming.document;
    for case in &mut document.cases {
        std::iter::once(&mut case.name).chain(&mut case.group).for_each(|name| scrubber.name(name));
        case.steps.iter_mut().for_each(|step| drop_shown_passwords(step, &passwords));
    }
    document.plans.iter_mut().for_each(|plan| scrubber.name(&mut plan.name));
    for (case, foreign) in document.cases.iter().zip(&mut incoming.foreign) {
        let used = secrets_used(case, &scrubber);
        let own = secrets.iter().filter(|secret| used.contains(&secret.name));
        foreign.passwords = own.map(|secret| with_origins(secret, case, &foreign.typed)).collect();
    }
    incoming.skipped.iter_mut().for_each(|item| scrubber.name(&mut item.name));
    Ok(())
}

/// Chrome's Recorder names a field by what it holds, even by a part of a password.
fn drop_shown_passwords(step: &mut Step, passwords: &BTreeSet<&String>) {
    for target in step.action.targets_mut() {
        let Target::Selectors(selectors) = target else { continue };
        let is_part = |pick: &Pick| matches!(pick, Pick::Text(text) if passwords.iter().any(|whole| whole.contains(text)));
        let alternatives = std::mem::take(&mut selectors.alternatives);
        selectors.alternatives = without(alternatives, |alternative| alternative.0.iter().any(is_part));
    }
}

fn secrets_used(case: &CaseEntry, scrubber: &Scrubber) -> HashSet<String> {
    let mut case = case.clone();
    scrubber.source(&mut case.start_url);
    case.steps.iter_mut().for_each(|step| _ = scrubber.step(step));
    let templates: Vec<_> =
        case.steps.iter().flat_map(Step::templates).chain([Template::new(case.start_url)]).collect();
    let references = templates.iter().flat_map(Template::references);
    references
        .filter_map(|each| if let Reference::Secret(name) = each { Some(name.to_owned()) } else { None })
        .collect()
}

fn with_origins(secret: &Secret, case: &CaseEntry, typed: &[Typed]) -> Secret {
    let own = typed.iter().filter(|typed| typed.text.contains(secret.value.expose()));
    let mut origins: BTreeSet<_> = own.map(|typed| typed.origin.as_ref().unwrap_or(&case.base_url)).collect();
    if origins.is_empty() {
        origins.insert(&case.base_url);
    }
    Secret { origins: origins.into_iter().cloned().collect(), ..secret.clone() }
}

/// Takes the passwords out of `case`, and gives those that are new. `known` are the secrets of the case that it
/// replaces: they keep their names, and one that was marked or found after the file was made does not come back as plain text.
pub(in crate::transfer) fn conceal(
    case: &mut CaseEntry,
    foreign: Option<&Foreign>,
    (known, known_steps): (Vec<Secret>, &[Step]),
) -> Vec<Secret> {
    let is_known = |new: &&Secret| {
        let covers = |old: &Secret| new.origins.iter().all(|origin| old.origins.contains(origin));
        known.iter().any(|old| old.value.expose() == new.value.expose() && covers(old))
    };
    let numbers =
        (1_u32..).map(|number| number.to_string()).filter(|name| known.iter().all(|old| old.name != *name));
    let named =
        foreign.into_iter().flat_map(|foreign| &foreign.passwords).filter(|new| !is_known(new)).zip(numbers);
    let new: Vec<_> = named.map(|(secret, name)| Secret { name, ..secret.clone() }).collect();
    let is_superseded = |old: &Secret| new.iter().any(|each| each.value.expose() == old.value.expose());
    let all: Vec<_> = known.iter().filter(|old| !is_superseded(old)).chain(&new).cloned().collect();
    let answer_of = |step: &Step| Some(step.dialog.as_ref()?.text.as_ref()?.source().to_owned());
    let answers: Vec<_> = case.steps.iter().map(answer_of).collect();
    let takes = |index: usize, secret: &Secret| {
        let plain = secret.value.expose();
        let mut passwords = foreign
            .into_iter()
            .flat_map(|foreign| &foreign.typed)
            .filter(|it| it.is_password && it.text == plain);
        // An answer is read before or after the step whose prompt it is for.
        passwords.any(|typed| answers[index].as_deref() == Some(plain) || typed.step == index)
            || known_steps.get(index).is_some_and(|old| old.uses_secret(&secret.name))
    };
    incoming::conceal(&mut case.start_url, &mut case.steps, &all, takes);
    let is_used = |secret: &Secret| {
        case.steps.iter().any(|step| step.uses_secret(&secret.name))
            || case.start_url.contains(&Reference::Secret(&secret.name).to_string())
    };
    new.into_iter().filter(is_used).collect()
}
