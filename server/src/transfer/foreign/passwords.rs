//! Telling passwords from selectors alone. A wrong guess only hides a value, so any hint counts. One that has no hint
//! is found by the first replay, which sees the field.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Pick, PlainSecret, Scrubber, Secret, Step, Target, Template};

use super::{Foreign, bytes_of, without};
use crate::cases::credentials::{credentials_in, url_of};
use crate::transfer::budget::Budget;
use crate::transfer::document::CaseEntry;
use crate::transfer::incoming::Incoming;
use crate::transfer::packed::PackedSteps;
use crate::transfer::reading::at_most;
use crate::{Result, cases};

/// Each is searched for in every text of the file.
const MAX_PASSWORDS: usize = 500;
/// A password is searched for in each of its encodings, by more than one scrubber at a time.
pub(in crate::transfer) const SEARCH_BYTES_PER_BYTE: usize = 200;
const COPIES_IN_SAVING: usize = 4;
const TYPED_BYTES: usize = 200;

pub(super) struct Typed {
    text: String,
    origin: Option<Arc<str>>,
    is_password: bool,
    /// The index of the step that was next when it was read.
    step: usize,
}

impl Typed {
    /// The parts between references, so that a variable stays one.
    pub fn parts_of(value: &Template, origin: Option<&str>, is_password: bool, step: usize) -> Vec<Self> {
        let (mut parts, origin) = (Vec::new(), origin.map(Arc::<str>::from));
        value.map_text(|text| {
            if !text.trim().is_empty() {
                parts.push(Self { text: text.to_owned(), origin: origin.clone(), is_password, step });
            }
            Template::default()
        });
        parts
    }

    pub fn bytes(&self) -> usize {
        TYPED_BYTES + self.text.len() + self.origin.as_deref().map_or(0, str::len)
    }
}

/// Adds the credentials in the URLs that a case opens or expects to what it types, and holds all of that.
pub(super) fn note_urls(case: &CaseEntry, foreign: &mut Foreign, budget: &mut Budget) -> Result<()> {
    budget.hold(foreign.typed.iter().map(Typed::bytes).sum())?;
    let start_url = Template::new(&case.start_url);
    let of_steps = case.steps.iter().enumerate().filter_map(|(index, step)| Some((index, url_of(step)?)));
    for (step, url) in [(0, start_url)].into_iter().chain(of_steps) {
        let origin = super::web_origin(url.source()).map(Arc::<str>::from);
        for text in credentials_in(&url) {
            let typed = Typed { text, origin: origin.clone(), is_password: true, step };
            budget.hold(typed.bytes())?;
            foreign.typed.push(typed);
        }
    }
    Ok(())
}

/// A value that is a password anywhere in the file is one everywhere, unless it merely equals an ordinary word.
pub(in crate::transfer) fn gather(incoming: &mut Incoming) -> Result<()> {
    let secrets = passwords_in(&incoming.foreign, &mut incoming.budget)?;
    if !secrets.is_empty() {
        find_everywhere(incoming, &secrets)?;
    }
    for foreign in &mut incoming.foreign {
        let others = foreign.typed.extract_if(.., |typed| !typed.is_password);
        incoming.budget.release(others.map(|typed| typed.bytes()).sum());
        foreign.typed.shrink_to_fit();
    }
    Ok(())
}

fn passwords_in(foreign: &[Foreign], budget: &mut Budget) -> Result<Vec<Secret>> {
    let typed = foreign.iter().flat_map(|foreign| &foreign.typed);
    let passwords: BTreeSet<_> = typed.filter(|typed| typed.is_password).map(|typed| &typed.text).collect();
    at_most("file (passwords)", passwords.len(), MAX_PASSWORDS)?;
    budget.hold(passwords.iter().map(|text| SEARCH_BYTES_PER_BYTE * text.len()).sum())?;
    let secret = |(number, text): (usize, &String)| Secret {
        name: number.to_string(),
        value: PlainSecret::new(text.as_str()),
        origins: Vec::new(),
    };
    Ok(passwords.into_iter().enumerate().map(secret).collect())
}

fn find_everywhere(incoming: &mut Incoming, secrets: &[Secret]) -> Result<()> {
    let Incoming { document, steps, foreign, skipped, budget, .. } = incoming;
    let scrubber = Scrubber::new(secrets);
    for ((case, packed), foreign) in document.cases.iter_mut().zip(steps).zip(foreign) {
        std::iter::once(&mut case.name).chain(&mut case.group).for_each(|name| scrubber.name(name));
        let mut kept = PackedSteps::default();
        for step in packed.iter() {
            let mut step = step?;
            drop_shown_passwords(&mut step, secrets);
            kept.push(&step)?;
        }
        kept.shrink();
        *packed = kept;
        let used = secrets_used(case, packed, &scrubber, budget)?;
        for secret in secrets.iter().filter(|secret| used.contains(&secret.name)) {
            let secret = with_origins(secret, case, &foreign.typed);
            budget.hold(bytes_of(&secret))?;
            foreign.passwords.push(secret);
        }
    }
    document.plans.iter_mut().for_each(|plan| scrubber.name(&mut plan.name));
    skipped.iter_mut().for_each(|item| scrubber.name(&mut item.name));
    Ok(())
}

/// Chrome's Recorder names a field by what it holds, even by a part of a password.
fn drop_shown_passwords(step: &mut Step, passwords: &[Secret]) {
    for target in step.action.targets_mut() {
        let Target::Selectors(selectors) = target else { continue };
        let is_part = |pick: &Pick| matches!(pick, Pick::Text(text) if passwords.iter().any(|whole| whole.value.expose().contains(text)));
        let alternatives = std::mem::take(&mut selectors.alternatives);
        selectors.alternatives = without(alternatives, |alternative| alternative.0.iter().any(is_part));
    }
}

/// A reference is longer than a short password, so this also makes room for what the steps will grow by.
fn secrets_used(
    case: &CaseEntry,
    steps: &PackedSteps,
    scrubber: &Scrubber,
    budget: &mut Budget,
) -> Result<HashSet<String>> {
    let mut start_url = case.start_url.clone();
    scrubber.url(&mut start_url);
    let mut used = secrets_in(&[Template::new(start_url)]);
    for step in steps.iter() {
        let mut step = step?;
        let before = bytes_of(&step);
        if scrubber.step(&mut step) {
            budget.hold(COPIES_IN_SAVING * bytes_of(&step).saturating_sub(before))?;
            budget.list(0)?;
        }
        used.extend(secrets_in(&step.templates()));
    }
    Ok(used)
}

fn secrets_in(templates: &[Template]) -> HashSet<String> {
    let references = templates.iter().flat_map(Template::references);
    references
        .filter_map(|each| if let Reference::Secret(name) = each { Some(name.to_owned()) } else { None })
        .collect()
}

fn with_origins(secret: &Secret, case: &CaseEntry, typed: &[Typed]) -> Secret {
    let own = typed.iter().filter(|typed| typed.text.contains(secret.value.expose()));
    let mut origins: BTreeSet<_> =
        own.map(|typed| typed.origin.as_deref().unwrap_or(&case.base_url)).collect();
    if origins.is_empty() {
        origins.insert(case.base_url.as_str());
    }
    Secret { origins: origins.into_iter().map(str::to_owned).collect(), ..secret.clone() }
}

/// Takes the passwords out of `case`, and gives those that are new. `known` are the secrets of the case that it
/// replaces: they keep their names, and one that was marked or found after the file was made does not come back as plain text.
pub(in crate::transfer) fn conceal(
    case: &mut CaseEntry,
    foreign: Option<&Foreign>,
    (known, known_steps): (Vec<Secret>, &[Step]),
) -> Vec<Secret> {
    if known.is_empty() && foreign.is_none_or(|foreign| foreign.passwords.is_empty()) {
        return Vec::new();
    }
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
    cases::credentials::conceal((&mut case.start_url, &mut case.opening), &mut case.steps, &all, takes);
    let is_used = |secret: &Secret| {
        case.steps.iter().any(|step| step.uses_secret(&secret.name))
            || case.start_url.contains(&Reference::Secret(&secret.name).to_string())
    };
    new.into_iter().filter(is_used).collect()
}
