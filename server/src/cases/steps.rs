//! Steps that arrive in an edit. Each goes through the reader of an agent's actions, so one set of rules holds.

pub(crate) use cuecast_protocol::manual::MAX_STEPS;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, Query, Selector, Step, Target, Template};
use serde_json::{Value, json};

use super::Script;
use crate::fields::Field;
use crate::text::text;
use crate::{Error, Result, actions, projects};

const MAX_EVIDENCE_BYTES: usize = 256 << 10;
/// The fields that a stored step leaves out when they are empty.
const OPTIONAL_FIELDS: [&str; 13] = [
    "details",
    "dialog_says",
    "keys",
    "held",
    "pattern",
    "dialog",
    "effects",
    "context",
    "picture",
    "timeout_ms",
    "healing",
    "ignore_outcome",
    "disabled",
];

pub(super) fn read(written: &[Value], script: &Script) -> Result<Vec<Step>> {
    if !(1..=MAX_STEPS).contains(&written.len()) {
        return Err(Error::invalid("steps", format!("must be an array of 1 to {MAX_STEPS} items")));
    }
    written.iter().enumerate().map(|(index, value)| read_one(index, value, script)).collect()
}

/// Holds recorded steps to the same rules, and leaves them as they are.
pub(crate) fn check(steps: &[Step], before: &Script) -> Result<()> {
    read(&steps.iter().map(|step| json!(step)).collect::<Vec<_>>(), before).map(drop)
}

pub(super) fn read_one(index: usize, value: &Value, script: &Script) -> Result<Step> {
    let path = format!("steps[{index}]");
    let mut step = match value.get("new") {
        Some(_) => {
            Field::new(&path, value.clone()).object(|fields| fields.required("new", actions::stored_step))?
        }
        None => stored(&path, value, &script.steps)?,
    };
    if puts_text_in_place_of_a_secret(&step, &script.steps) {
        let problem = text!("case-field-takes-secret");
        return Err(Error::invalid(format!("{path}.value"), problem));
    }
    if let Action::Navigate { url } = &mut step.action
        && let Some(relative) = projects::urls::path_under(&script.base_url, url.source())
    {
        *url = Template::new(relative);
    }
    Ok(step)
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

fn stored(path: &str, value: &Value, existing: &[Step]) -> Result<Step> {
    let mut step: Step = crate::json::read(path, value)?;
    let understood = json!(step);
    let mut names = value.as_object().into_iter().flat_map(|fields| fields.keys());
    if let Some(name) =
        names.find(|name| understood.get(name).is_none() && !OPTIONAL_FIELDS.contains(&name.as_str()))
    {
        return Err(Error::invalid(format!("{path}.{name:.40}"), "is not a field of this step"));
    }
    if existing.contains(&step) {
        return Ok(step);
    }
    check_one(path, &step)?;
    // What the field showed for the recorded value says nothing about an edited one.
    if let Action::Fill { value, held, .. } = &mut step.action {
        let was_recorded = |old: &Step| matches!(&old.action, Action::Fill { value: old_value, held: old_held, .. } if old_value == value && old_held == held);
        if !existing.iter().any(was_recorded) {
            *held = None;
        }
    }
    Ok(step)
}

/// The page's title and URL do not count, since whoever records has no say in them.
pub(crate) fn check_size(path: &str, step: &Step) -> Result<()> {
    let extra = match &step.action {
        Action::Fill { held, .. } => (None, held.as_ref()),
        Action::Unsupported { command, details } => (Some(command), Some(details)),
        _ => (None, None),
    };
    let evidence = (step.action.targets(), extra, &step.effects, &step.screenshot, &step.dialog_says);
    if serde_json::to_vec(&evidence)?.len() > MAX_EVIDENCE_BYTES {
        return Err(Error::invalid(path, "its targets and effects must be at most 256 KB in all"));
    }
    Ok(())
}

/// What holds for every stored step. The limits on what people write do not: a recording keeps whatever the page gave,
/// and marking a secret lengthens texts and rewrites patterns.
pub(crate) fn check_saved(path: &str, step: &Step) -> Result<()> {
    if let Action::Navigate { url } = &step.action {
        check_saved_url(&format!("{path}.url"), url.source())?;
    }
    if step.action.targets().iter().any(|target| matches!(target, Target::Query(query) if query.has_ref())) {
        return Err(Error::invalid(format!("{path}.target"), "can use a ref only while recording"));
    }
    let timeout = step.timeout_ms.map(|millis| Field::new(format!("{path}.timeout_ms"), millis.into()));
    timeout.map_or(Ok(()), |field| field.number_in(1, actions::MAX_STEP_TIMEOUT_MS).map(drop))
}

/// A URL may have grown past its limit since it was written, by being encoded or by losing a secret.
pub(crate) fn check_saved_url(path: &str, url: &str) -> Result<()> {
    actions::address(Field::new(path, projects::urls::start_of(url).into())).map(drop)
}

pub(crate) fn check_one(path: &str, step: &Step) -> Result<()> {
    check_size(path, step)?;
    match step.action {
        Action::Unsupported { .. } => Ok(()),
        _ => actions::stored_step(Field::new(path, as_an_agent_writes(step))).map(drop),
    }
}

fn as_an_agent_writes(step: &Step) -> Value {
    let mut written = json!(step.action);
    let stored = written.clone();
    for name in ["url", "option", "key", "top", "variable"] {
        if let Some(value) = written.get_mut(name).map(Value::take) {
            written["value"] = value;
        }
    }
    if let Some((check, expected)) = stored["check"].as_object().and_then(|check| check.iter().next()) {
        // An agent has no check of the title, whose rules are those of a whole text.
        let check = if check == "title" { "text_equals" } else { check };
        (written["check"], written["value"]) = (check.into(), expected.clone());
    }
    for (name, target) in ["target", "to"].into_iter().zip(step.action.clone().targets_mut()) {
        written[name] = match target {
            Target::Query(query) => written_query(query),
            // An agent has no words for evidence, and any evidence is a valid target.
            Target::Locator(_) | Target::Selectors(_) => json!({"css": "*"}),
        };
    }
    written["at"] = Value::Null;
    (written["held"], written["dialog"], written["timeout_ms"]) =
        (Value::Null, json!(step.dialog), json!(step.timeout_ms));
    written
}

fn written_query(query: &Query) -> Value {
    let mut written = match &query.selector {
        Selector::Role { role, name } => json!({"role": role, "name": name}),
        other => json!(other),
    };
    (written["has_text"], written["within"]) =
        (json!(query.has_text), json!(query.within.as_deref().map(written_query)));
    written
}
