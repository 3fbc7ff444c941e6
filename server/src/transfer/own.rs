//! Reads an export, one entry and one step at a time. Whatever could be saved must import, so nothing here limits a
//! length or a count.

use std::collections::HashSet;
use std::sync::LazyLock;

use cuecast_protocol::{Effects, Rules, Step, upgrade};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::budget::Budget;
use super::document::{CaseEntry, SCHEMA};
use super::foreign::SEARCH_BYTES_PER_BYTE;
use super::incoming::Incoming;
use super::json::{self, RawValue};
use super::reading::{Outline, refusal};
use super::report::FileFormat;
use crate::cases::credential_inputs::CredentialInputs;
use crate::cases::credentials::credentials_of;
use crate::text::text;
use crate::{Error, Result, actions};

/// Every name that a field within a step or a signed-in check can have.
static FIELD_NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let mut names = HashSet::from(["sensitive".to_owned()]);
    collect_properties(&SCHEMA, &mut names);
    names
});

/// The fields of a step whose keys are the user's own names.
const MAPS: [&str; 3] = ["with", "captures", "headers"];

#[derive(Deserialize)]
struct CaseOutline<'a> {
    #[serde(borrow)]
    steps: &'a RawValue,
}

pub(super) fn read(file: &Outline<'_>, budget: Budget) -> Result<Incoming> {
    let mut incoming = Incoming::new(FileFormat::CueCast, budget);
    let Incoming { document, budget, .. } = &mut incoming;
    let version = file.version.ok_or_else(|| Error::invalid("file", "lacks `version`"))?;
    let version: u64 = json::hold("file.version", version, budget)?;
    upgrade::check_version(version).map_err(refusal)?;
    document.settings = file.settings.map(|it| json::hold("file.settings", it, budget)).transpose()?;
    document.groups = list("file.groups", file.groups, budget)?;
    document.environments = list("file.environments", file.environments, budget)?;
    document.plans = list("file.plans", file.plans, budget)?;
    let logins = document.environments.iter_mut().map(|it| &mut it.login);
    let logins = logins.chain(document.plans.iter_mut().map(|it| &mut it.login));
    logins.flatten().for_each(|login| drop_unknown_fields(&mut login.check));
    for (index, case) in json::items("file.cases", file.cases)?.enumerate() {
        read_case(&format!("file.cases[{index}]"), case.get(), &mut incoming)?;
    }
    Ok(incoming)
}

fn list<T: DeserializeOwned>(place: &str, array: Option<&RawValue>, budget: &mut Budget) -> Result<Vec<T>> {
    let items = json::items(place, array)?.enumerate();
    items.map(|(index, item)| json::hold(&format!("{place}[{index}]"), item, budget)).collect()
}

fn read_case(place: &str, text: &str, incoming: &mut Incoming) -> Result<()> {
    let CaseOutline { steps } = json::outline(place, text)?;
    let start = steps.get().as_ptr().addr() - text.as_ptr().addr();
    let without_steps = [&text[..start], "[]", &text[start + steps.get().len()..]].concat();
    let (mut case, _) = json::parse::<CaseEntry>(place, &without_steps, &incoming.budget)?;
    drop(without_steps);

    let (place, mut has_enabled) = (format!("{place}.steps"), false);
    let mut credential_bytes = 0;
    let mut opening = std::mem::take(&mut case.opening);
    incoming.add_case(case, json::items(&place, Some(steps))?, |index, step, budget| {
        let (step, old_opening) = read_step(&format!("{place}[{index}]"), step, budget)?;
        if let Some(old_opening) = old_opening.filter(|_| index == 0) {
            opening = old_opening;
        }
        has_enabled |= !step.disabled;
        credential_bytes += credentials_of(&step, &CredentialInputs::default()).concat().len();
        Ok(step)
    })?;
    incoming.budget.fits(SEARCH_BYTES_PER_BYTE * credential_bytes)?;
    incoming.add_opening(&opening.into_opening())?;
    if has_enabled { Ok(()) } else { Err(Error::invalid(place, text!("case-needs-a-step"))) }
}

/// With the opening that it held, as the first step of version 1 does.
fn read_step(place: &str, text: &RawValue, budget: &Budget) -> Result<(Step, Option<Effects>)> {
    let (mut written, _) = json::parse::<Value>(place, text.get(), budget)?;
    let opening =
        upgrade::step(&mut written).map(|opening| crate::json::read(place, &opening)).transpose()?;
    drop_unknown_fields(&mut written);
    let step: Step = crate::json::read(place, &written)?;
    step.validate(Rules::Stored).map_err(|invalid| actions::refusal(place, invalid))?;
    Ok((Step { id: None, ..step }, opening))
}

/// A step's own reader is strict in places, since it also reads what programs write by hand.
fn drop_unknown_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_unknown_fields),
        Value::Object(fields) => {
            fields.retain(|name, _| FIELD_NAMES.contains(name));
            let inner = fields.iter_mut().filter(|(name, _)| !MAPS.contains(&name.as_str()));
            inner.for_each(|(_, value)| drop_unknown_fields(value));
        }
        _ => {}
    }
}

fn collect_properties(schema: &Value, names: &mut HashSet<String>) {
    names.extend(schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys().cloned()));
    let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(schema.as_array().into_iter().flatten()).for_each(|inner| collect_properties(inner, names));
}
