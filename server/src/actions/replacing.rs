//! Reads an action that an agent puts in place of a stored step, or adds to a case.

use cuecast_protocol::{Action, MASK, Step, StepKind, Target, TargetUse};
use serde_json::Value;

use super::shown::{CUT, shown, written};
use super::stored_step;
use crate::json::schema::Object;
use crate::text::text;
use crate::{Error, Result, json};

/// `get_case` gives these beside a step's action.
const DESCRIPTIONS: [&str; 3] = ["step", "sentence", "where"];
/// These mean the same for every kind of step.
const COMMON_OPTIONS: [&str; 4] = ["section", "timeout_ms", "healing", "disabled"];

pub(crate) fn added_step(path: &str, sent: &Object) -> Result<Step> {
    let mut step = parse(path, restored(path, sent, &Object::new(), &Object::new())?)?;
    step.awaits_evidence = step.has_learnable_query();
    Ok(step)
}

/// Whether `sent` is the whole of what was shown of `read`.
pub(crate) fn is_as_shown(sent: &Object, read: &Step) -> bool {
    let shown = shown(read);
    given(sent).count() == shown.len() && given(sent).all(|(name, value)| shown.get(name) == Some(value))
}

/// `read` is the step as the agent saw it, and `stored` is the same with whatever runs have taught it since.
pub(crate) fn replaced_step(path: &str, sent: &Object, read: &Step, stored: &Step) -> Result<Step> {
    let old = written(read);
    let mut fields = restored(path, sent, &shown(read), &old)?;
    inherit(&mut fields, &old, read.action.kind());
    if fields == old {
        return Ok(stored.clone());
    }
    let is_unchanged = ["target", "to"].map(|name| fields.get(name) == old.get(name));
    let mut step = parse(path, fields)?;
    let looks_alike = purpose(step.action.kind()) == purpose(stored.action.kind());
    let mut is_retargeted = false;
    for (index, target) in step.action.targets_mut().into_iter().enumerate() {
        match stored.action.targets().get(index).filter(|_| looks_alike && is_unchanged[index]) {
            Some(kept) => *target = Target::clone(kept),
            None => is_retargeted = true,
        }
    }
    step.awaits_evidence = (is_retargeted || stored.awaits_evidence) && step.has_learnable_query();
    (step.id, step.context, step.cut_off) = (stored.id.clone(), stored.context.clone(), stored.cut_off);
    step.screenshot = stored.screenshot.clone().filter(|_| !is_retargeted);
    if step.action.kind() == stored.action.kind() {
        keep_recorded(&mut step, stored);
    }
    Ok(step)
}

/// A model may fill in every field of a schema, so a blank one counts as left out.
fn given(sent: &Object) -> impl Iterator<Item = (&String, &Value)> {
    let is_blank = |name: &str, value: &Value| value.is_null() || (*value == "" && name != "value");
    sent.iter().filter(move |(name, value)| !DESCRIPTIONS.contains(&name.as_str()) && !is_blank(name, value))
}

/// Puts back what was masked or cut in each part that came back as it was shown.
fn restored(path: &str, sent: &Object, shown: &Object, whole: &Object) -> Result<Object> {
    let field = |(name, value): (&String, &Value)| {
        let [shown, whole] = [shown, whole].map(|fields| fields.get(name).unwrap_or(&Value::Null));
        let refusal = || Error::invalid(format!("{path}.{name:.40}"), text!("must-be-whole-text"));
        Ok((name.clone(), restored_value(value, shown, whole).ok_or_else(refusal)?))
    };
    given(sent).map(field).collect()
}

/// `None` if a mask or a cut text was edited, which would be saved as it stands.
fn restored_value(sent: &Value, shown: &Value, whole: &Value) -> Option<Value> {
    match sent {
        _ if sent == shown => Some(whole.clone()),
        Value::Object(fields) => {
            let field = |(name, value): (&String, &Value)| {
                Some((name.clone(), restored_value(value, &shown[name], &whole[name])?))
            };
            fields.iter().map(field).collect::<Option<Object>>().map(Value::Object)
        }
        Value::String(text) if text.contains(MASK) || (shown != whole && text.ends_with(CUT)) => None,
        _ => Some(sent.clone()),
    }
}

/// What is left out stays as it was, except where leaving it out says something: that the step is about the whole
/// page, or that a state is expected to be `true`.
fn inherit(fields: &mut Object, old: &Object, kind: StepKind) {
    if fields.get("action").is_some_and(|action| *action == "assert_text") {
        fields.insert("action".into(), "assert".into());
        fields.insert("check".into(), StepKind::TextContains.name().into());
    }
    let keeps = |name: &str| fields.get(name).is_none_or(|value| Some(value) == old.get(name));
    let (is_same_kind, names_kind) = (keeps("action") && keeps("check"), fields.contains_key("action"));
    let is_inherited = |name: &str| match name {
        _ if !is_same_kind => COMMON_OPTIONS.contains(&name) || (name == "action" && !names_kind),
        "target" => !names_kind || kind.spec().target != TargetUse::Optional,
        "value" => !names_kind || kind.opposite().is_none(),
        _ => true,
    };
    for (name, value) in old.iter().filter(|(name, _)| is_inherited(name)) {
        fields.entry(name.clone()).or_insert_with(|| value.clone());
    }
}

fn parse(path: &str, mut fields: Object) -> Result<Step> {
    let disabled = fields.remove("disabled").unwrap_or(Value::Bool(false));
    let disabled = json::read_leniently(&format!("{path}.disabled"), &disabled, &[])?;
    Ok(Step { disabled, ..stored_step(path, &Value::Object(fields))? })
}

/// What evidence is taken for. That of one purpose could find the wrong element for another.
#[derive(PartialEq)]
enum Purpose {
    Content,
    Counting,
    Itself,
}

fn purpose(kind: StepKind) -> Purpose {
    use StepKind::{Capture, Count, Hidden, TextContains, TextEquals, TextLacks, TextMatches};
    match kind {
        TextContains | TextEquals | TextLacks | TextMatches | Capture => Purpose::Content,
        Hidden | Count => Purpose::Counting,
        _ => Purpose::Itself,
    }
}

/// What an action has no words for. Saving then forgets whatever of it no longer applies.
fn keep_recorded(step: &mut Step, stored: &Step) {
    (step.effects, step.must_move) = (stored.effects.clone(), stored.must_move);
    step.dialog_says.clone_from(&stored.dialog_says);
    match (&mut step.action, &stored.action) {
        (Action::Fill { held, .. }, Action::Fill { held: recorded, .. }) => held.clone_from(recorded),
        (Action::Drag { to, at, .. }, Action::Drag { to: old, at: recorded, .. }) if *to == *old => {
            *at = *recorded
        }
        _ => {}
    }
}
