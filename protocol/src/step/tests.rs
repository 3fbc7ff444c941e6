use serde_json::{Value, json};

use super::*;
use crate::{Query, Selector, UploadFile};

pub(crate) fn step(written: Value) -> Step {
    serde_json::from_value(written).unwrap()
}

pub(crate) fn css(text: &str) -> Target {
    Target::Query(Query { selector: Selector::Css(text.into()), has_text: None, within: None })
}

/// A valid step of the kind, with `text` in every part that takes any text.
pub(crate) fn sample(kind: StepKind, text: &str) -> Step {
    let spec = kind.spec();
    let value = match spec.value {
        Some(ValueKind::Key | ValueKind::Variable | ValueKind::Flow) => "a",
        _ => text,
    };
    let pair = |value: &str| Pairs::from([("a".into(), value.into())]);
    let parts = ActionParts {
        target: (spec.target != TargetUse::Never).then(|| css(text)),
        text: value.into(),
        number: 2,
        to: Some(css(text)),
        keys: true,
        pattern: Some(text.into()),
        files: vec![UploadFile { name: "a".into(), base64: "YQ==".into() }],
        method: Some("POST".into()),
        headers: pair(text),
        body: Some(text.into()),
        signed: true,
        status: Some(201),
        expect: Pairs::from([(format!("$.{text}"), text.into())]),
        with: pair(text),
        captures: pair(&if kind == StepKind::Call { "a".into() } else { format!("$.{text}") }),
        name: Some(text.into()),
        min_bytes: Some(1),
        max_bytes: Some(2),
        held: Some(Template::new(text)),
        at: Some([1, 2]),
        command: "run".into(),
    };
    Step {
        dialog: Some(DialogAnswer { accept: true, text: Some(Template::new(text)) }),
        dialog_says: Some(Template::new(text)),
        context: StepContext { url: text.into(), title: text.into() },
        ..parts.into_action(kind).unwrap().into()
    }
}

#[test]
fn every_kind_is_taken_apart_and_put_together_unchanged() {
    for &kind in StepKind::ALL {
        let step = sample(kind, "a");
        assert_eq!((step.action.kind(), StepKind::named(kind.name())), (kind, Some(kind)));
        assert_eq!(step.validate(Rules::Written), Ok(()), "{kind:?}");
        assert_eq!(ActionParts::from(step.action.clone()).into_action(kind), Ok(step.action));
    }
}

#[test]
fn every_kind_that_the_console_offers_has_a_label() {
    for kind in StepKind::ALL.iter().filter(|kind| kind.spec().written_by != WrittenBy::Importer) {
        assert!(crate::is_message_key(&format!("step-kind-{}", kind.name())), "{kind:?}");
    }
}

#[test]
fn each_set_of_rules_refuses_only_its_own_faults() {
    let by_ref = json!({"query": {"selector": {"ref": "e1"}}});
    let long_url = format!("/{}", "a".repeat(9000));
    for (written, refused) in [
        (json!({"action": "click", "target": by_ref}), [None, Some("target"), Some("target")]),
        (json!({"action": "assert", "check": "hidden", "target": by_ref}), [Some("target"); 3]),
        (json!({"action": "assert", "check": "visible"}), [Some("target"), Some("target"), None]),
        (json!({"action": "navigate", "url": long_url}), [Some("value"), Some("value"), None]),
        (json!({"action": "navigate", "url": "file:///a"}), [Some("value"), Some("value"), Some("url")]),
        (json!({"action": "press", "key": "a", "timeout_ms": 0}), [Some("timeout_ms"); 3]),
        (
            json!({"action": "drag", "target": css("a"), "to": css(" ")}),
            [Some("to.css"), Some("to.css"), None],
        ),
        (
            json!({"action": "unsupported", "command": "a", "details": "a".repeat(1 << 18)}),
            [Some(""), Some(""), None],
        ),
    ] {
        let step = step(written);
        let found = [Rules::Recording, Rules::Written, Rules::Stored].map(|rules| step.validate(rules).err());
        assert_eq!(found.each_ref().map(|invalid| Some(invalid.as_ref()?.field.as_str())), refused);
    }
}

fn go_to(url: &str) -> Step {
    Action::Navigate { url: Template::new(url) }.into()
}

#[test]
fn a_variable_is_known_only_after_its_capture() {
    let capture = Step::from(Action::Capture { target: None, variable: "id".into(), pattern: None });
    let visit = go_to("/orders/{{id}}");
    assert_eq!(Step::first_unknown_reference([&capture, &visit], |_| false), None);
    assert_eq!(Step::first_unknown_reference([&visit, &capture], |_| false), Some((0, "{{id}}".into())));
}

#[test]
fn a_disabled_step_neither_captures_nor_needs_a_variable() {
    let off = |step: &Step| Step { disabled: true, ..step.clone() };
    let capture = Step::from(Action::Capture { target: None, variable: "id".into(), pattern: None });
    let visit = go_to("/orders/{{id}}");
    assert_eq!(
        Step::first_unknown_reference([&off(&capture), &visit], |_| false),
        Some((1, "{{id}}".into()))
    );
    assert_eq!(Step::first_unknown_reference([&off(&capture), &off(&visit)], |_| false), None);
}

#[test]
fn a_misspelt_generator_is_unknown() {
    let steps = [go_to("/{{$unique:a}}"), go_to("/{{$uniq}}")];
    assert_eq!(Step::first_unknown_reference(&steps, |_| true), Some((1, "{{$uniq}}".into())));
}
