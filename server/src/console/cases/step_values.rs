//! A step as a form's values, and back.

use cuecast_protocol::{
    Action, ActionParts, ArgumentMut, DialogAnswer, Effects, MAX_STEP_TIMEOUT_MS, Pairs, Section, Step,
    StepKind, TargetUse, Template, UploadFile, ValueKind, WrittenBy,
};

use super::target_values::{NAMES, choice};
use crate::console::Form;
use crate::text::text;
use crate::{Error, Result, actions};

/// The kinds of step that a form can have.
pub(super) fn offered_kinds() -> impl Iterator<Item = StepKind> {
    StepKind::ALL.iter().copied().filter(|kind| kind.spec().written_by != WrittenBy::Importer)
}

pub(super) fn chosen_kind(form: &Form) -> Option<StepKind> {
    offered_kinds().find(|kind| kind.name() == form.text("kind"))
}

pub(super) fn values(step: &Step, number: usize) -> Vec<(&'static str, String)> {
    // Every field is named, so that a new one is either shown here or knowingly left out.
    let Step {
        action,
        dialog,
        timeout_ms,
        healing,
        ignore_outcome,
        id: _,
        must_move: _,
        cut_off: _,
        awaits_evidence: _,
        disabled: _,
        dialog_says: _,
        effects: _,
        context: _,
        screenshot: _,
        nesting: _,
        section,
        optional,
        soft,
    } = step;
    let (spec, mut parts) = (action.kind().spec(), ActionParts::from(action.clone()));
    if spec.written_by == WrittenBy::Importer {
        let values =
            [("kind", "click"), ("target_by", "role"), ("to_by", "text"), ("section", section.name())];
        return values.map(|(name, value)| (name, value.to_owned())).into();
    }
    let value = if spec.value.is_some_and(ValueKind::is_number) {
        parts.number.to_string()
    } else {
        parts.text.clone()
    };
    let mut values = vec![("kind", spec.name.to_owned()), ("value", value)];
    values.extend(NAMES[0].values(parts.target.as_ref(), choice(number, 0)));
    values.extend(NAMES[1].values(parts.to.as_ref(), choice(number, 1)));
    for &argument in spec.arguments {
        let value = match parts.argument_mut(argument) {
            ArgumentMut::Flag(flag) => flag.then(|| "on".into()),
            ArgumentMut::Text(text) => text.take(),
            ArgumentMut::Number(number) => number.map(|number| number.to_string()),
            ArgumentMut::Pairs(pairs) => {
                Some(pairs.iter().map(|(name, value)| format!("{name} = {value}\n")).collect())
            }
            ArgumentMut::Target(_) | ArgumentMut::Files(_) => None,
        };
        values.extend(value.map(|value| (argument.name(), value)));
    }
    if let Some(dialog) = dialog {
        values.push(("answer", if dialog.accept { "accept" } else { "dismiss" }.into()));
        values.extend(dialog.text.as_ref().map(|text| ("answer_text", text.source().to_owned())));
    }
    values.extend(timeout_ms.map(|millis| ("timeout", (f64::from(millis) / 1000.0).to_string())));
    values.extend((*healing == Some(false)).then(|| ("no_healing", "on".into())));
    values.extend(ignore_outcome.then(|| ("ignore_outcome", "on".into())));
    values.push(("section", section.name().into()));
    values.extend(optional.then(|| ("optional", "on".into())));
    values.extend(soft.then(|| ("soft", "on".into())));
    values
}

/// `steps` are those of the form's revision, and `old` is the one among them that it edits.
pub(super) fn read(form: &Form, steps: &[Step], old: Option<&Step>) -> Result<Step> {
    let action = action(form, steps, old.map(|old| &old.action))?;
    let mut step =
        old.cloned().map_or_else(|| Step::from(action.clone()), |old| Step { action: action.clone(), ..old });
    if old.is_none_or(|old| old.action.targets() != action.targets()) {
        // What one element set off, and where it was, say nothing about another.
        let source =
            NAMES[0].chosen_step(form, steps).filter(|(_, slot)| *slot == 0 && !action.targets().is_empty());
        step.screenshot = source.and_then(|(source, _)| source.screenshot.clone());
        (step.effects, step.must_move, step.cut_off) = (Effects::default(), false, false);
        step.awaits_evidence = false;
    }
    if action.sends_input() {
        step.dialog = answer(form, step.dialog.take());
        step.dialog_says.take_if(|_| step.dialog.is_none());
        step.ignore_outcome = form.is_ticked("ignore_outcome");
    }
    let section = Section::ALL.into_iter().find(|section| section.name() == form.text("section"));
    step.section = section.unwrap_or(step.section);
    step.optional = form.is_ticked("optional") && action.can_be_optional();
    step.soft = form.is_ticked("soft") && action.kind().is_assertion();
    step.timeout_ms = form.filled("timeout").map(timeout).transpose()?;
    step.healing = if form.is_ticked("no_healing") { Some(false) } else { step.healing.filter(|&on| on) };
    Ok(step)
}

/// What the form has no control for is kept from the `old` action.
fn action(form: &Form, steps: &[Step], old: Option<&Action>) -> Result<Action> {
    let kind = chosen_kind(form).ok_or_else(|| Error::invalid("kind", text!("must-be-offered")))?;
    let (spec, mut parts) = (kind.spec(), old.cloned().map(ActionParts::from).unwrap_or_default());
    let required = |slot: usize| {
        let target = NAMES[slot].read(form, steps)?;
        target.map(Some).ok_or_else(|| Error::invalid(NAMES[slot].by, text!("step-needs-element")))
    };
    parts.target = match spec.target {
        TargetUse::Never => None,
        TargetUse::Optional => NAMES[0].read(form, steps)?,
        TargetUse::Required | TargetUse::AsWritten => required(0)?,
    };
    match spec.value {
        Some(value) if value.is_number() => parts.number = form.number("value")?,
        Some(ValueKind::Url | ValueKind::ExpectedUrl | ValueKind::Variable) => {
            parts.text = form.text("value").trim().to_owned()
        }
        _ => parts.text = form.text("value").to_owned(),
    }
    let old_destination = parts.to.clone();
    for &argument in spec.arguments {
        let name = argument.name();
        match parts.argument_mut(argument) {
            ArgumentMut::Target(to) => *to = required(1)?,
            ArgumentMut::Flag(flag) => *flag = form.is_ticked(name),
            ArgumentMut::Text(text) => *text = form.filled(name).map(|_| form.text(name).to_owned()),
            ArgumentMut::Number(number) => {
                *number = form.filled(name).map(|_| form.number(name)).transpose()?
            }
            ArgumentMut::Pairs(old) => *old = pairs(form, name)?,
            ArgumentMut::Files(files) => {
                *files = chosen_files(form).unwrap_or(std::mem::take(files));
                if files.is_empty() {
                    return Err(Error::invalid(name, text!("must-be-filled")));
                }
            }
        }
    }
    parts.at.take_if(|_| parts.to != old_destination);
    parts.into_action(kind).map_err(|invalid| actions::refusal("", invalid))
}

/// A line is split at its first ` = `, or else its first `=`, so that a JSONPath's filter may hold `==`.
fn pairs(form: &Form, name: &str) -> Result<Pairs> {
    let mut pairs = Pairs::new();
    for (number, line) in (1_usize..).zip(form.text(name).lines()).filter(|(_, line)| !line.trim().is_empty())
    {
        let pair = line.split_once(" = ").or_else(|| line.split_once('='));
        let is_new =
            pair.is_some_and(|(key, value)| pairs.insert(key.trim().into(), value.trim().into()).is_none());
        if !is_new {
            return Err(Error::invalid(name, text!("must-be-pairs", line = number)));
        }
    }
    Ok(pairs)
}

pub(super) fn chosen_files(form: &Form) -> Option<Vec<UploadFile>> {
    serde_json::from_str(form.text("files")).ok()
}

fn answer(form: &Form, old: Option<DialogAnswer>) -> Option<DialogAnswer> {
    let accept = form.filled("answer")? == "accept";
    // An empty answer that was recorded clears the prompt, where none leaves its default.
    let was_empty = old.and_then(|old| old.text).is_some_and(|text| text.source().is_empty());
    let text = Some(form.text("answer_text")).filter(|text| was_empty || !text.is_empty());
    Some(DialogAnswer { accept, text: text.map(Template::new) })
}

fn timeout(seconds: &str) -> Result<u32> {
    let millis = seconds.parse::<f64>().ok().map(|seconds| (seconds * 1000.0).round());
    let millis = millis.filter(|millis| (1.0..=f64::from(MAX_STEP_TIMEOUT_MS)).contains(millis));
    let refusal =
        || Error::invalid("timeout", text!("step-timeout-range", most = MAX_STEP_TIMEOUT_MS / 1000));
    millis.map(|millis| millis as u32).ok_or_else(refusal)
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::Language;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_form_that_is_sent_unchanged_gives_the_step_that_it_was_drawn_from() {
        let recorded = json!({"locator": {"element": {"tag": "a", "name": "Edit"}}});
        let row = json!({"selector": {"role": {"role": "row"}}, "has_text": "茶"});
        let in_row =
            json!({"query": {"selector": {"role": {"role": "button", "name": "Edit"}}, "within": row}});
        let nested = json!({"query": {"selector": {"css": "b"}, "within": {"selector": {"css": "a"}}}});
        let screenshot = json!({"id": "a", "width": 1, "height": 1});
        let mut written = vec![
            json!({"action": "fill", "target": recorded, "value": " a\nb ", "keys": true, "held": "ab", "timeout_ms": 1001}),
            json!({"action": "click", "target": nested, "dialog": {"accept": true, "text": ""}, "healing": true, "ignore_outcome": true}),
            json!({"action": "drag", "target": in_row, "to": recorded, "effects": {"routes": true}, "picture": screenshot}),
            json!({"action": "press", "key": " ", "healing": false, "disabled": true, "dialog": {"accept": false}}),
            json!({"action": "scroll", "top": 40}),
            json!({"action": "hover", "target": recorded, "section": "cleanup", "optional": true}),
            json!({"action": "assert", "check": {"url": "/b"}, "section": "setup", "soft": true}),
            json!({"action": "request", "method": "PUT", "url": "/a", "headers": {"X-A": "b=c"}, "body": "{}", "signed": true,
                "status": 201, "expect": [{"path": "$[?@.a == 1].b", "value": "{{c}}"}], "captures": {"id": "$.id"}}),
            json!({"action": "call", "flow": "a", "with": {"名称": "茶"}, "captures": {"id": "order"}}),
            json!({"action": "assert", "check": {"download": {"text": "a", "name": "*.csv", "min_bytes": 1}}}),
            json!({"action": "navigate", "url": "/a?{{b}}"}),
            json!({"action": "select", "target": in_row, "option": "a"}),
            json!({"action": "capture", "target": recorded, "variable": "id", "pattern": "(\\d+) "}),
            json!({"action": "upload", "target": recorded, "files": [{"name": "a", "base64": ""}]}),
            json!({"action": "assert", "check": {"url": "/a"}}),
            json!({"action": "assert", "check": {"title": "A"}}),
            json!({"action": "click", "target": {"selectors": {"alternatives": [[{"id": "a"}]]}},
                "dialog": {"accept": true}, "dialog_says": "Sure?"}),
        ];
        let checks = json!(["visible", "hidden", {"checked": false}, {"checked": true}, {"enabled": false}, {"count": 2},
            {"value": ""}, {"text_contains": "a"}, {"text_equals": "a"}, {"text_lacks": "a"}, {"text_matches": "a"}]);
        let checks = checks.as_array().unwrap().iter();
        written.extend(checks.map(|check| json!({"action": "assert", "target": in_row, "check": check})));
        let steps: Vec<Step> = serde_json::from_value(written.into()).unwrap();
        for (number, step) in (1..).zip(&steps) {
            let form = Form::new("/", Language::English, values(step, number));
            assert_eq!(read(&form, &steps, Some(step)).unwrap(), *step);
        }
    }
}
