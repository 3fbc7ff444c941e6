use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::db::Json;

fn css(selector: &str) -> Value {
    json!({"query": {"selector": {"css": selector}}})
}

fn case() -> Value {
    let saved = json!({"outcome": {"requests": [{"method": "POST", "path": "/orders", "role": "write", "status": 201}]}});
    json!({
        "base_url": "http://shop.test", "start_url": "/orders", "opening": {"outcome": {}},
        "columns": ["note", "total"], "rows": [{"note": "a", "total": "5"}, {"note": "b", "total": "7"}],
        "steps": [
            {"id": "1", "action": "call", "flow": "open", "with": {"shop": "{{shop}}"}},
            {"id": "2", "action": "fill", "target": css("#note"), "value": "{{note}}", "effects": {"outcome": {}}},
            {"id": "3", "action": "click", "target": css("#save"), "healing": false, "effects": saved},
            {"id": "4", "action": "assert", "target": css("#total"), "check": {"text_contains": "{{total}}"}},
            {"id": "5", "action": "assert", "target": css(".error"), "check": "hidden"},
            {"id": "6", "action": "capture", "target": css("#id"), "variable": "id"},
            {"id": "7", "action": "request", "method": "GET", "url": "/orders/{{id}}",
                "expect": [{"path": "$.state", "value": "open"}]},
        ],
    })
}

fn content(case: &Value) -> Content {
    Content {
        name: "Order".into(),
        environment_id: case["environment"].as_str().map(|id| serde_json::from_value(json!(id)).unwrap()),
        keeps_base_url: false,
        script: Json(serde_json::from_value(case.clone()).unwrap()),
        row_table: Json(serde_json::from_value(case.clone()).unwrap()),
    }
}

fn steps(case: &mut Value) -> &mut Vec<Value> {
    case["steps"].as_array_mut().unwrap()
}

fn click(selector: &str) -> Value {
    json!({"action": "click", "target": css(selector)})
}

type Edit = fn(&mut Value);

/// Each with the step that it weakens, or 0, and its message.
fn weakening_edits() -> Vec<(u32, Text, Edit)> {
    vec![
        (4, text!("weak-check-removed"), |it| drop(steps(it).remove(3))),
        (4, text!("weak-check-removed"), |it| it["steps"][3]["disabled"] = json!(true)),
        (3, text!("weak-step-removed"), |it| drop(steps(it).remove(2))),
        (4, text!("weak-check-changed"), |it| it["steps"][3]["check"] = json!({"text_contains": "5"})),
        (4, text!("weak-check-changed"), |it| it["steps"][3]["check"] = json!("visible")),
        (4, text!("weak-check-target"), |it| it["steps"][3]["target"] = Value::Null),
        (4, text!("weak-replaced"), |it| it["steps"][3]["action"] = json!("hover")),
        (4, text!("weak-optional"), |it| it["steps"][3]["optional"] = json!(true)),
        (4, text!("weak-soft"), |it| it["steps"][3]["soft"] = json!(true)),
        (4, text!("weak-wait"), |it| it["steps"][3]["timeout_ms"] = json!(60_000)),
        (7, text!("weak-moved"), |it| it["steps"][6]["section"] = json!("cleanup")),
        (4, text!("weak-moved"), |it| steps(it).swap(2, 3)),
        (4, text!("weak-prepared"), |it| steps(it).insert(3, click("#recalculate"))),
        (4, text!("weak-prepared"), |it| {
            steps(it).insert(1, json!({"action": "request", "method": "POST", "url": "/orders"}))
        }),
        (5, text!("weak-prepared"), |it| {
            steps(it).insert(4, json!({"action": "hover", "target": css("h1")}))
        }),
        (3, text!("weak-outcome-ignored"), |it| it["steps"][2]["ignore_outcome"] = json!(true)),
        (3, text!("weak-outcome"), |it| it["steps"][2]["effects"] = json!({})),
        (3, text!("weak-outcome"), |it| {
            it["steps"][2]["effects"]["outcome"]["requests"][0]["status"] = json!(500)
        }),
        (3, text!("weak-dialog"), |it| it["steps"][2]["dialog"] = json!({"accept": false})),
        (3, text!("weak-healing"), |it| it["steps"][2]["healing"] = Value::Null),
        (7, text!("weak-request"), |it| it["steps"][6]["status"] = json!(404)),
        (7, text!("weak-request"), |it| it["steps"][6]["expect"] = json!([])),
        (7, text!("weak-request"), |it| it["steps"][6]["url"] = json!("/orders/1")),
        (6, text!("weak-capture"), |it| it["steps"][5]["target"] = css("#other")),
        (1, text!("weak-call"), |it| it["steps"][0]["flow"] = json!("other")),
        (1, text!("weak-call"), |it| it["steps"][0]["with"] = json!({})),
        (0, text!("weak-redefined", name = "total"), |it| {
            steps(it).insert(3, json!({"action": "capture", "target": css("#total"), "variable": "total"}))
        }),
        (0, text!("weak-redefined", name = "total"), |it| {
            it["steps"][0]["captures"] = json!({"total": "sum"})
        }),
        (0, text!("weak-redefined", name = "shop"), |it| it["columns"] = json!(["note", "total", "shop"])),
        (0, text!("weak-rows"), |it| it["rows"] = json!([{"note": "a", "total": "5"}])),
        (0, text!("weak-rows"), |it| it["rows"][1]["total"] = json!("5")),
        (0, text!("weak-detour"), |it| steps(it).insert(0, json!({"action": "navigate", "url": "/demo"}))),
        (0, text!("weak-start-url"), |it| it["start_url"] = json!("/demo")),
        (0, text!("weak-opening"), |it| it["opening"] = json!({})),
        (0, text!("weak-environment"), |it| it["base_url"] = json!("http://mock.test")),
        (0, text!("weak-environment"), |it| it["environment"] = json!("mock")),
    ]
}

/// None moves a step, so they can be combined with any other edit.
const HARMLESS_EDITS: [Edit; 9] = [
    |it| it["steps"][2]["target"] = css("#submit"),
    |it| it["steps"][2]["timeout_ms"] = json!(30_000),
    |it| it["steps"][2]["effects"]["outcome"]["requests"][0]["duration_ms"] = json!(9),
    |it| it["steps"][1]["value"] = json!("Dear {{note}}"),
    |it| it["steps"][3]["check"] = json!({"text_equals": "{{total}}"}),
    |it| it["steps"][6]["status"] = json!(200),
    |it| it["rows"][0]["note"] = json!("c"),
    |it| steps(it).push(json!({"action": "assert", "check": {"url": "/orders"}})),
    |it| steps(it).push(click("#close")),
];

fn after(before: &Value, edit: impl Fn(&mut Value)) -> Vec<Weakening> {
    let mut edited = before.clone();
    edit(&mut edited);
    weakenings(&content(before), &content(&edited))
}

#[test]
fn a_new_field_a_new_row_and_another_order_of_assertions_weaken_nothing() {
    let edits: [Edit; 3] = [
        |it| steps(it).insert(2, json!({"action": "fill", "target": css("#phone"), "value": "1"})),
        |it| it["rows"].as_array_mut().unwrap().insert(0, json!({"note": "c", "total": "9"})),
        |it| steps(it).swap(3, 4),
    ];
    for edit in edits {
        assert_eq!(after(&case(), edit), []);
    }
}

#[test]
fn an_input_may_get_another_element_only_on_the_same_record() {
    let recorded = |kind: &str| {
        let scopes = json!([{"kind": kind, "key": [{"text": "Borax"}]}]);
        json!({"locator": {"element": {"role": "button", "name": "Delete", "scopes": scopes}}})
    };
    let within = |text: &str| json!({"query": {"selector": {"css": ".remove"}, "within": {"selector": {"css": "*"}, "has_text": text}}});
    for (old, new, is_same) in [
        (recorded("row"), within("Borax"), true),
        (recorded("row"), within("Acetone"), false),
        (recorded("row"), css("tr:first-child .remove"), false),
        (recorded("block"), css(".remove"), true),
        (recorded("block"), within("Acetone"), false),
        (within("{{note}}"), within("Acetone"), false),
    ] {
        let mut before = case();
        before["steps"][2]["target"] = old;
        let wanted = (!is_same).then(|| Weakening { step: Some(3), what: text!("weak-record") });
        assert_eq!(
            after(&before, |it| it["steps"][2]["target"] = new.clone()),
            Vec::from_iter(wanted),
            "{new}"
        );
    }
    let mut before = case();
    before["steps"][2]["target"] = within("{{note}}");
    assert_eq!(after(&before, |it| it["rows"][0]["note"] = json!("c"))[0].what, text!("weak-rows"));
}

#[test]
fn an_optional_step_is_weakened_by_another_element() {
    let mut before = case();
    before["steps"][2]["optional"] = json!(true);
    assert_eq!(
        after(&before, |it| it["steps"][2]["target"] = css("#never"))[0].what,
        text!("weak-optional-target")
    );
}

#[test]
fn a_flow_is_weakened_by_what_its_callers_would_see() {
    let mut flow = case();
    flow["flow"] = json!({"inputs": [{"name": "shop", "default": "north"}]});
    let only = |what| [Weakening { step: None, what }];
    assert_eq!(after(&flow, |it| steps(it).push(click("#close"))), only(text!("weak-flow-ending")));
    assert_eq!(
        after(&flow, |it| it["flow"]["inputs"][0]["default"] = json!("x")),
        only(text!("weak-inputs"))
    );
}

#[test]
fn steps_without_ids_are_known_by_their_content() {
    let mut case = case();
    steps(&mut case).iter_mut().for_each(|step| step["id"] = Value::Null);
    assert_eq!(after(&case, |_| ()), []);
    assert_eq!(after(&case, |it| drop(steps(it).remove(4)))[0].step, Some(5));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..Default::default() })]

    #[test]
    fn harmless_edits_neither_add_up_to_a_weakening_nor_hide_one(chosen in prop::collection::vec(0..HARMLESS_EDITS.len(), 0..6)) {
        let harmless = |case: &mut Value| chosen.iter().for_each(|&index| HARMLESS_EDITS[index](case));
        prop_assert_eq!(after(&case(), harmless), []);
        for (number, what, edit) in weakening_edits() {
            let found = after(&case(), |case| {
                harmless(case);
                edit(case);
            });
            let wanted = Weakening { step: (number > 0).then_some(number), what };
            prop_assert!(found.contains(&wanted), "{:?} is not in {:?}", wanted, found);
        }
    }

    #[test]
    fn only_the_same_steps_in_the_same_order_weaken_nothing(order in Just(Vec::from_iter(0..7usize)).prop_shuffle(), kept in 5..=7usize) {
        let order = &order[..kept];
        let found = after(&case(), |it| it["steps"] = order.iter().map(|&index| case()["steps"][index].clone()).collect());
        prop_assert_eq!(found.is_empty(), order == [0, 1, 2, 3, 4, 5, 6] || order == [0, 1, 2, 4, 3, 5, 6]);
    }
}
