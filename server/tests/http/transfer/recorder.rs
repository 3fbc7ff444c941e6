//! What Chrome DevTools Recorder's steps become.

use serde_json::json;

use super::{Project, positions, recording};
use crate::support::{App, PASSWORD, SHOP};

#[tokio::test]
async fn every_kind_of_step_becomes_a_step_or_a_remark() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let on = |kind: &str, selector: &str, mut more: serde_json::Value| {
        (more["type"], more["selectors"]) = (kind.into(), json!([[selector]]));
        more
    };
    let key = |kind: &str, key: &str| json!({"type": kind, "key": key});
    let file = recording(
        "Everything",
        json!([
            {"type": "setViewport", "width": 800, "height": 600},
            on("click", "#a", json!({"button": "secondary"})),
            on("doubleClick", "#a", json!({})),
            on("hover", "#a", json!({})),
            on("change", "#q", json!({"value": "Te"})),
            key("keyUp", "e"),
            on("change", "#q", json!({"value": "Tea {{x}}"})),
            key("keyDown", "Control"), key("keyDown", "Enter"), key("keyUp", "Enter"), key("keyUp", "Control"),
            key("keyDown", "Shift"), on("click", "#b", json!({})), key("keyUp", "Shift"),
            {"type": "scroll", "y": 300},
            on("waitForElement", "li", json!({"operator": "==", "count": 3})),
            on("waitForElement", "li", json!({"visible": false})),
            on("waitForElement", "#c", json!({"properties": {"checked": true, "disabled": false}})),
            on("waitForElement", "li", json!({"count": 2})),
            {"type": "waitForExpression", "expression": "window.ready"},
            {"type": "navigate", "url": format!("{SHOP}/orders?page=2")},
            {"type": "fromALaterChrome"},
        ]),
    );
    let item = project.import(&file).await["items"][0].take();
    assert_eq!(
        project.sentences(&item).await,
        [
            "Right-click `#a`",
            "Double-click `#a`",
            "Hover over `#a`",
            "Fill `#q` with \"Tea {{x}}\"",
            "Press Control+Enter",
            "The imported `click`, which has no equivalent",
            "Scroll the page to 300 px",
            "Expect `li` to appear 3 times",
            "Expect `li` to be hidden",
            "Expect `#c` to be checked",
            "Expect `#c` to be enabled",
            "The imported `waitForElement`, which has no equivalent",
            "The imported `waitForExpression`, which has no equivalent",
            "Go to /orders?page=2",
            "The imported `fromALaterChrome`, which has no equivalent",
        ]
    );
    assert_eq!([positions(&item, true), positions(&item, false)], [vec![14, 20, 21, 23], vec![2, 6]]);
    let case = project.case(&item).await;
    assert_eq!([&case["base_url"], &case["start_url"]], [SHOP, "/login"]);
    assert_eq!(case["steps"][3]["value"], "Tea {{{{x}}", "braces in a file are text");
}

#[tokio::test]
async fn alternatives_frames_and_other_origins_are_kept() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let selectors = json!([
        ["aria/Pay[role=\"button\"]"],
        ["pay-box", "#pay"],
        "xpath///*[@id=\"pay\"]",
        ["pierce/#pay"],
        ["text/Pay"]
    ]);
    let step = json!({"type": "click", "target": "https://pay.example/card?session=1", "frame": [1], "selectors": selectors, "timeout": 7000});
    let report = project.import(&recording("Pay", json!([step]))).await;
    let alternatives = json!([
        [{"aria": {"name": "Pay", "role": "button"}}], [{"css": "pay-box"}, {"css": "#pay"}],
        [{"xpath": "//*[@id=\"pay\"]"}], [{"pierce": "#pay"}], [{"text": "Pay"}],
    ]);
    let frames = json!([{"url": "https://pay.example/card"}, {"index": 1}]);
    assert_eq!(
        project.case(&report["items"][0]).await["steps"],
        json!([{"id": "r1s1", "action": "click", "target": {"selectors": {"frames": frames, "alternatives": alternatives}}, "timeout_ms": 7000}])
    );
    assert_eq!(report["origins_to_allow"], json!(["https://pay.example"]));
    assert_eq!(project.agent.read(&project.path).await["settings"]["allowed_origins"], json!([]));
}

#[tokio::test]
async fn a_password_is_nowhere_but_in_its_secret() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let (start, field) =
        (&PASSWORD[..9], |text: &str| json!([["aria/登录密码"], ["#f2"], [format!("text/{text}")]]));
    let file = recording(
        &format!("Sign in with {PASSWORD}"),
        json!([
            {"type": "change", "selectors": field(""), "value": start},
            {"type": "change", "selectors": field(start), "value": PASSWORD},
            {"type": "click", "selectors": field(&PASSWORD[3..])},
            {"type": "change", "selectors": [["#again"]], "value": PASSWORD},
            {"type": "waitForExpression", "expression": format!("f2.value === '{PASSWORD}'")},
            {"type": "navigate", "url": "http://mei:in-the-address@localhost:3000/"},
        ]),
    );
    let report = project.import(&file).await;
    let shown = format!("{report} {}", project.export().await);
    for part in [start, &PASSWORD[9..], "in-the-address"] {
        assert!(!shown.contains(part), "{part} is in {shown}");
    }
    let case = project.case(&report["items"][0]).await;
    assert_eq!([&case["steps"][0]["value"], &case["steps"][2]["value"]], ["{{secret:1}}"; 2]);
    let secrets = project.agent.read(&format!("/cases/{}/secrets", case["id"].as_str().unwrap())).await;
    assert_eq!(secrets, json!([{"name": "1", "origins": [SHOP]}]));
}

#[tokio::test]
async fn an_asserted_navigation_goes_with_its_input_or_gets_a_remark() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let events = json!([{"type": "navigation", "url": format!("{SHOP}/orders/17"), "title": ""}]);
    let steps = json!([
        {"type": "keyDown", "key": "Enter"},
        {"type": "keyUp", "key": "Enter", "assertedEvents": events},
        {"type": "click", "selectors": ["a"], "frame": [0], "assertedEvents": events},
    ]);
    let item = project.import(&recording("Order", steps)).await["items"][0].take();
    let steps = project.case(&item).await["steps"].take();
    assert_eq!(
        json!([steps[0]["effects"], steps[0]["must_move"], steps[1]["effects"], steps[1]["must_move"]]),
        json!([{"navigates": true}, true, null, null])
    );
    assert_eq!(positions(&item, false), [4]);
}
