//! A step as a form's values, and back.

use cuecast_protocol::{Action, Check, DialogAnswer, Effects, Step, Template, UploadFile};
use serde_json::json;

use super::target_values::{NAMES, choice};
use crate::actions::MAX_STEP_TIMEOUT_MS;
use crate::console::Form;
use crate::text::text;
use crate::{Error, Result};

/// A kind of step, and the parts of the form that it has. `value-*` also says what its value is called, and `page`
/// that it needs no element.
pub(super) type Kind = (&'static str, &'static str);

pub(super) const ASSERTIONS: [Kind; 14] = [
    ("text_contains", "target page value-expected"),
    ("text_equals", "target page value-expected"),
    ("text_lacks", "target page value-text"),
    ("text_matches", "target page value-pattern"),
    ("value", "target value-expected"),
    ("visible", "target"),
    ("hidden", "target"),
    ("checked", "target"),
    ("unchecked", "target"),
    ("enabled", "target"),
    ("disabled", "target"),
    ("count", "target value-count"),
    ("url", "value-address"),
    ("title", "value-expected"),
];

pub(super) const ACTIONS: [Kind; 14] = [
    ("click", "target dialog"),
    ("fill", "target value-text keys dialog"),
    ("select", "target value-option dialog"),
    ("check", "target dialog"),
    ("uncheck", "target dialog"),
    ("press", "target page value-key dialog"),
    ("navigate", "value-address dialog"),
    ("hover", "target dialog"),
    ("double_click", "target dialog"),
    ("right_click", "target dialog"),
    ("scroll", "target page value-top dialog"),
    ("drag", "target to dialog"),
    ("capture", "target page value-variable pattern"),
    ("upload", "target files dialog"),
];

pub(super) fn is_assertion(kind: &str) -> bool {
    ASSERTIONS.iter().any(|(name, _)| *name == kind)
}

fn kind_of(action: &Action) -> String {
    let written = json!(action);
    let name = match action {
        Action::Assert { check: Check::Checked(false), .. } => Some("unchecked"),
        Action::Assert { check: Check::Enabled(false), .. } => Some("disabled"),
        Action::Assert { .. } => {
            written["check"].as_str().or_else(|| Some(written["check"].as_object()?.keys().next()?.as_str()))
        }
        _ => written["action"].as_str(),
    };
    name.unwrap_or_default().to_owned()
}

pub(super) fn values(step: &Step, number: usize) -> Vec<(&'static str, String)> {
    let value = match &step.action {
        Action::Unsupported { .. } => {
            return vec![("kind", "click".into()), ("target_by", "role".into()), ("to_by", "text".into())];
        }
        Action::Press { key: text, .. } | Action::Capture { variable: text, .. } => text.clone(),
        Action::Scroll { top: number, .. } | Action::Assert { check: Check::Count(number), .. } => {
            number.to_string()
        }
        action => {
            action.clone().values_mut().first().map(|value| value.source().to_owned()).unwrap_or_default()
        }
    };
    let mut values = vec![("kind", kind_of(&step.action)), ("value", value)];
    let targets = step.action.targets();
    for (slot, names) in NAMES.iter().enumerate() {
        values.extend(names.values(targets.get(slot).copied(), choice(number, slot)));
    }
    match &step.action {
        Action::Fill { keys: true, .. } => values.push(("keys", "on".into())),
        Action::Capture { pattern: Some(pattern), .. } => values.push(("pattern", pattern.clone())),
        _ => {}
    }
    if let Some(dialog) = &step.dialog {
        values.push(("answer", if dialog.accept { "accept" } else { "dismiss" }.into()));
        values.extend(dialog.text.as_ref().map(|text| ("answer_text", text.source().to_owned())));
    }
    values.extend(step.timeout_ms.map(|millis| ("timeout", (f64::from(millis) / 1000.0).to_string())));
    values.extend((step.healing == Some(false)).then(|| ("no_healing", "on".into())));
    values.extend(step.ignore_outcome.then(|| ("ignore_outcome", "on".into())));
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
        step.effects = Effects::default();
    }
    if !matches!(action, Action::Assert { .. } | Action::Capture { .. }) {
        step.dialog = answer(form, step.dialog.take());
        step.dialog_says.take_if(|_| step.dialog.is_none());
        step.ignore_outcome = form.is_ticked("ignore_outcome");
    }
    step.timeout_ms = form.filled("timeout").map(timeout).transpose()?;
    step.healing = if form.is_ticked("no_healing") { Some(false) } else { step.healing.filter(|&on| on) };
    Ok(step)
}

fn action(form: &Form, steps: &[Step], old: Option<&Action>) -> Result<Action> {
    let optional = || NAMES[0].read(form, steps);
    let required = |slot: usize| {
        NAMES[slot]
            .read(form, steps)?
            .ok_or_else(|| Error::invalid(NAMES[slot].by, text!("step-needs-element")))
    };
    let (value, trimmed) = (Template::new(form.text("value")), form.text("value").trim().to_owned());
    let of_page = |check| Ok(Action::Assert { target: optional()?, check });
    let of_element = |check| Ok(Action::Assert { target: Some(required(0)?), check });
    Ok(match (form.text("kind"), old) {
        ("text_contains", _) => return of_page(Check::TextContains(value)),
        ("text_equals", _) => return of_page(Check::TextEquals(value)),
        ("text_lacks", _) => return of_page(Check::TextLacks(value)),
        ("text_matches", _) => return of_page(Check::TextMatches(value)),
        ("value", _) => return of_element(Check::Value(value)),
        ("visible", _) => return of_element(Check::Visible),
        ("hidden", _) => return of_element(Check::Hidden),
        (kind @ ("checked" | "unchecked"), _) => return of_element(Check::Checked(kind == "checked")),
        (kind @ ("enabled" | "disabled"), _) => return of_element(Check::Enabled(kind == "enabled")),
        ("count", _) => return of_element(Check::Count(form.number("value")?)),
        ("url", _) => Action::Assert { target: None, check: Check::Url(Template::new(trimmed)) },
        ("title", _) => Action::Assert { target: None, check: Check::Title(value) },
        ("navigate", _) => Action::Navigate { url: Template::new(trimmed) },
        ("click", _) => Action::Click { target: required(0)? },
        ("double_click", _) => Action::DoubleClick { target: required(0)? },
        ("right_click", _) => Action::RightClick { target: required(0)? },
        ("hover", _) => Action::Hover { target: required(0)? },
        ("check", _) => Action::Check { target: required(0)? },
        ("uncheck", _) => Action::Uncheck { target: required(0)? },
        ("fill", old) => {
            let held = match old {
                Some(Action::Fill { held, .. }) => held.clone(),
                _ => None,
            };
            Action::Fill { target: required(0)?, value, keys: form.is_ticked("keys"), held }
        }
        ("select", _) => Action::Select { target: required(0)?, option: value },
        ("press", _) => Action::Press { target: optional()?, key: form.text("value").to_owned() },
        ("scroll", _) => Action::Scroll { target: optional()?, top: form.number("value")? },
        ("drag", Some(Action::Drag { to, at, .. })) if *to == required(1)? => {
            Action::Drag { target: required(0)?, to: to.clone(), at: *at }
        }
        ("drag", _) => Action::Drag { target: required(0)?, to: required(1)?, at: None },
        ("capture", _) => {
            let pattern = form.filled("pattern").map(|_| form.text("pattern").to_owned());
            Action::Capture { target: optional()?, variable: trimmed, pattern }
        }
        ("upload", old) => {
            let files = chosen_files(form).or_else(|| match old? {
                Action::Upload { files, .. } => Some(files.clone()),
                _ => None,
            });
            let files = files.ok_or_else(|| Error::invalid("files", text!("must-be-filled")))?;
            Action::Upload { target: required(0)?, files }
        }
        _ => return Err(Error::invalid("kind", text!("must-be-offered"))),
    })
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
