use std::collections::BTreeSet;

use cuecast_protocol::Check;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

fn parse(action: Value) -> Result<AgentAction> {
    Ok(actions(&[action])?.remove(0))
}

fn on_a_field(mut action: Value) -> Value {
    action["target"] = json!({"text": "A"});
    action
}

#[test]
fn every_action_becomes_its_step() {
    let files = json!([{"name": "a.txt", "base64": "YQ=="}]);
    let table = [
        (json!({"action": "navigate", "value": "/a"}), "Go to /a"),
        (on_a_field(json!({"action": "click"})), "Click _"),
        (on_a_field(json!({"action": "double_click"})), "Double-click _"),
        (on_a_field(json!({"action": "right_click"})), "Right-click _"),
        (on_a_field(json!({"action": "hover"})), "Hover over _"),
        (on_a_field(json!({"action": "check"})), "Check _"),
        (on_a_field(json!({"action": "uncheck"})), "Uncheck _"),
        (on_a_field(json!({"action": "fill", "value": ""})), "Fill _ with \"\""),
        (on_a_field(json!({"action": "select", "value": 2})), "Select \"2\" in _"),
        (json!({"action": "press", "value": "Enter", "target": null}), "Press Enter"),
        (json!({"action": "scroll", "value": "300"}), "Scroll the page to 300 px"),
        (on_a_field(json!({"action": "drag", "to": {"text": "A"}})), "Drag _ onto _"),
        (on_a_field(json!({"action": "upload", "files": files})), "Upload a.txt through _"),
        (json!({"action": "request", "method": "post", "value": "/a"}), "Send POST /a"),
        (json!({"action": "call", "value": "Pay", "with": {"sum": 2}}), "Run the flow \"Pay\""),
        (json!({"action": "assert_text", "value": true}), "Expect the page to contain \"true\""),
        (json!({"action": "assert", "check": "url", "value": "/a"}), "Expect the page to be at /a"),
        (
            json!({"action": "capture", "value": "id", "pattern": "(\\d+)"}),
            "Capture the text of the page as {{id}}",
        ),
    ];
    let names = BTreeSet::from_iter(table.iter().map(|(action, _)| action["action"].as_str().unwrap()));
    assert_eq!(names, BTreeSet::from_iter(action_names()));
    for (action, sentence) in table {
        assert_eq!(parse(action).unwrap().step.action.to_string(), sentence.replace('_', "the text \"A\""));
    }
}

#[test]
fn every_check_takes_its_value() {
    for (name, value, expected) in [
        ("text_equals", json!(""), Check::TextEquals(Template::new(""))),
        ("text_lacks", json!("a"), Check::TextLacks(Template::new("a"))),
        ("text_matches", json!("^{{id}}+$"), Check::TextMatches(Template::new("^{{id}}+$"))),
        ("value", json!(1.5), Check::Value(Template::new("1.5"))),
        ("visible", json!(null), Check::Visible),
        ("visible", json!("false"), Check::Hidden),
        ("hidden", json!(""), Check::Hidden),
        ("checked", json!(null), Check::Checked(true)),
        ("checked", json!(false), Check::Checked(false)),
        ("enabled", json!("false"), Check::Enabled(false)),
        ("count", json!("0"), Check::Count(0)),
    ] {
        let parsed = parse(on_a_field(json!({"action": "assert", "check": name, "value": value}))).unwrap();
        assert!(matches!(parsed.step.action, Action::Assert { check, .. } if check == expected), "{name}");
    }
}

#[test]
fn options_reach_the_step_and_blank_ones_are_ignored() {
    let target = json!({"role": "Textbox", "name": "Pin", "css": "", "within": {"test_id": "card", "has_text": "Ada"}});
    let AgentAction { step, sensitive, .. } = parse(json!({
        "action": "fill", "target": target, "value": 1234, "sensitive": true, "keys": "true", "files": [],
        "dialog": {"accept": false}, "timeout_ms": 500, "healing": false, "ignore_outcome": true,
    }))
    .unwrap();
    assert!(sensitive && matches!(step.action, Action::Fill { keys: true, .. }));
    assert!(step.ignore_outcome);
    assert_eq!((step.timeout_ms, step.healing, step.dialog.unwrap().accept), (Some(500), Some(false), false));
    let sentence =
        r#"Fill the textbox "Pin" in the element with the test id "card" containing "Ada" with "1234""#;
    assert_eq!(step.action.to_string(), sentence);
}

#[test]
fn a_refusal_names_the_field() {
    let click = |target: Value| json!({"action": "click", "target": target});
    let upload = |base64: &str| {
        on_a_field(json!({"action": "upload", "files": vec![json!({"name": "a", "base64": base64}); 2]}))
    };
    let deep = (0..8).fold(json!({"css": "a"}), |within, _| json!({"css": "a", "within": within}));
    let by_ref = json!({"css": "a", "within": {"ref": "e1"}});
    for (action, start) in [
        (json!("click"), ": must be an object"),
        (json!({"action": "tap"}), ".action: must be one of"),
        (json!({"action": "click"}), ".target: is required"),
        (click(json!({"css": "a", "text": "b"})), ".target: needs exactly one"),
        (click(json!({"css": "a", "within": {}})), ".target.within: needs exactly one"),
        (click(json!({"css": "a", "name": "b"})), ".target.name: is not expected"),
        (click(json!({"text": "a".repeat(4097)})), ".target.text: must be at most"),
        (click(deep), &format!(".target{}: is nested too deeply", ".within".repeat(8))),
        (on_a_field(json!({"action": "check", "value": false})), ".value: is not expected"),
        (
            on_a_field(json!({"action": "select", "value": "a", "sensitive": true})),
            ".sensitive: is not expected",
        ),
        (json!({"action": "navigate", "value": "javascript:void(0)"}), ".value: must be a path"),
        (json!({"action": "scroll", "value": -1}), ".value: must be a whole number"),
        (json!({"action": "assert_text", "value": " "}), ".value: must not be blank"),
        (json!({"action": "assert", "check": "visible"}), ".target: is required"),
        (json!({"action": "assert", "check": "hidden", "target": by_ref}), ".target: cannot use a ref"),
        (
            json!({"action": "assert", "check": "text_matches", "value": "("}),
            ".value: is not a regular expression",
        ),
        (json!({"action": "capture", "value": "{{id}}"}), ".value: must be a variable's name"),
        (json!({"action": "press", "value": "a", "dialog": {}}), ".dialog.accept: is required"),
        (json!({"action": "drag", "target": {"text": "A"}, "to": []}), ".to: must be"),
        (upload("*"), ".files[0].base64: must be standard"),
        (upload(&"AAAA".repeat(2 << 20)), ".files[1].base64: takes the step past 10 MB"),
    ] {
        let refusal = parse(action).err().expect(start).to_string();
        assert!(refusal.starts_with(&format!("actions[0]{start}")), "{refusal}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_refusal_quotes_a_value(
        action in prop::sample::select(action_names()),
        check in prop::option::of(prop::sample::select(check_names())),
        field in prop::sample::select(&["action", "target", "value", "keys", "to", "files", "pattern", "dialog"][..]),
        misplaced in prop::sample::select(vec![json!("(hush"), json!(["hush"]), json!({"css": ["hush"]})]),
    ) {
        let mut action = on_a_field(json!({"action": action, "check": check, "value": "(hush"}));
        action[field] = misplaced;
        prop_assert!(parse(action).err().is_none_or(|refusal| !refusal.to_string().contains("hush")));
    }
}
