//! Steps that arrive in an edit.

use std::sync::LazyLock;

pub(crate) use cuecast_protocol::MAX_STEPS;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, Rules, Step, Template, upgrade};
use serde_json::{Value, json};

use super::Script;
use crate::text::text;
use crate::{Error, Result, actions, projects};

static STEP_SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(Step).to_value());

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct NewStep {
    new: Value,
}

/// Each is a stored step, or `{"new": ACTION}`.
pub(super) fn read(written: &[Value], before: &Script) -> Result<Vec<Step>> {
    check_count(written.len())?;
    let read_one = |(index, value): (usize, &Value)| {
        let path = format!("steps[{index}]");
        let step = match value.get("new") {
            Some(_) => {
                let NewStep { new } = crate::json::read(&path, value)?;
                actions::stored_step(&format!("{path}.new"), &new)?
            }
            None => parse_stored(&path, value.clone())?,
        };
        accepted(index, step, before)
    };
    written.iter().enumerate().map(read_one).collect()
}

/// Holds recorded steps to the same rules, and leaves them as they are.
pub(crate) fn check(steps: &[Step], before: &Script) -> Result<()> {
    check_count(steps.len())?;
    steps.iter().enumerate().try_for_each(|(index, step)| accepted(index, step.clone(), before).map(drop))
}

fn check_count(count: usize) -> Result<()> {
    if !(1..=MAX_STEPS).contains(&count) {
        return Err(Error::invalid("steps", text!("must-hold-items", most = MAX_STEPS)));
    }
    Ok(())
}

/// Serde cannot refuse the unknown fields of a struct that has a flattened part.
fn parse_stored(path: &str, mut written: Value) -> Result<Step> {
    // A client may have kept the step from an earlier release.
    upgrade::step(&mut written);
    let step: Step = crate::json::read(path, &written)?;
    let understood = json!(step);
    let mut variants = STEP_SCHEMA["oneOf"].as_array().into_iter().flatten().map(|it| &it["properties"]);
    let of_action = variants.find(|fields| fields["action"]["const"] == understood["action"]);
    let known = [&understood, &STEP_SCHEMA["properties"], of_action.unwrap_or(&Value::Null)];
    let mut fields = written.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    match fields.find(|(name, _)| known.iter().all(|known| known.get(name).is_none())) {
        Some((name, _)) => Err(Error::invalid(format!("{path}.{name:.40}"), "is not a field of this step")),
        None => Ok(step),
    }
}

/// The step as it is saved at `index`. One that the case has already is not held to the limits on what people write.
pub(super) fn accepted(index: usize, mut step: Step, before: &Script) -> Result<Step> {
    let path = format!("steps[{index}]");
    let is_same = |old: &Step| old.content() == step.content() && old.effects == step.effects;
    let has_new_id = step.id.is_some() && step.index_in(&before.steps).is_none();
    if has_new_id || !before.steps.iter().any(is_same) {
        step.validate(Rules::Written).map_err(|invalid| actions::refusal(&path, invalid))?;
        forget_stale_held(&mut step, &before.steps);
    }
    if puts_text_in_place_of_a_secret(&step, &before.steps) {
        return Err(Error::invalid(format!("{path}.value"), text!("case-field-takes-secret")));
    }
    if let Some(url) = step.action.destination_mut()
        && let Some(relative) = projects::urls::path_under(&before.base_url, url.source())
    {
        *url = Template::new(relative);
    }
    Ok(step)
}

/// What the field showed for the recorded value says nothing about an edited one. Beside one that varies, replay reads
/// only that the field reformats or empties it.
fn forget_stale_held(step: &mut Step, existing: &[Step]) {
    let Action::Fill { value, held, .. } = &mut step.action else { return };
    let was_recorded = |old: &Step| match &old.action {
        Action::Fill { value: old_value, held: old_held, .. } => old_value == value && old_held == held,
        _ => false,
    };
    let varies = value.references().any(|each| matches!(each, Reference::Generated(_)));
    if !varies && !existing.iter().any(was_recorded) {
        *held = None;
    }
}

/// Changing a password by editing its step would leave it in a revision for good.
fn puts_text_in_place_of_a_secret(step: &Step, existing: &[Step]) -> bool {
    let Action::Fill { target, value, .. } = &step.action else { return false };
    let earlier_values = || {
        existing.iter().filter_map(|old| match &old.action {
            Action::Fill { target: old_target, value, .. } if old_target == target => Some(value),
            _ => None,
        })
    };
    let is_plain_text = !value.source().is_empty() && value.references().next().is_none();
    is_plain_text
        && earlier_values().all(|old| old != value)
        && earlier_values().flat_map(Template::references).any(|each| matches!(each, Reference::Secret(_)))
}
