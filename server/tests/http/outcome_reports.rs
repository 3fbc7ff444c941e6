//! Requests and warnings in a report: on its page, and for programs.

use serde_json::{Value, json};

use crate::support::outcomes::{regressed, request, saw, sent, with_opening};
use crate::support::{App, SHOP, assert_says, click, passed, text};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

fn warned(mut result: Value, messages: impl IntoIterator<Item = String>) -> Value {
    result["warnings"] =
        messages.into_iter().map(|message| json!({"kind": "exception", "message": message})).collect();
    result
}

/// The text of each row of the page's tables, with a space for each tag.
fn rows(page: &str) -> Vec<String> {
    let words = |row: &str| {
        let texts = row.split('<').map(|part| part.rsplit('>').next().unwrap());
        texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    };
    page.split("<tr>").skip(1).map(|rest| words(rest.split("</tr>").next().unwrap())).collect()
}

#[tokio::test]
async fn a_step_shows_each_request_once_beside_the_recordings() {
    let (app, runner, case) = App::with_order_case().await;
    let first = saw(0, with_opening(sent("GET", "/api/items/*", 200), sent("GET", "/api/me", 200)));
    let mut second = regressed();
    let outcome = &mut second["observed"]["outcome"];
    let poll =
        json!({"method": "GET", "path": "/inbox/*", "role": "poll", "problem": "network", "message": MARKUP});
    outcome["requests"].as_array_mut().unwrap().push(poll);
    outcome["errors"] = json!([{"field": "Phone", "message": MARKUP}]);
    let failed = |method, path| json!({"method": method, "url": format!("{SHOP}{path}"), "problem": "500"});
    second["failed_requests"] =
        json!([failed("POST", "/api/orders?a=1"), failed("GET", "/inbox/7"), failed("GET", "/unlisted")]);
    let run = app.replay(&runner, &case, &[first, second]).await;

    let browser = app.browser().await;
    let page = browser.page(&format!("/runs/{run}")).await;
    let escaped = "&lt;img src=x onerror=alert(1)&gt;";
    let expected = [
        "Requests Recorded This run".to_owned(),
        "POST /api/orders 201 40 ms 500 40 ms 库存不足".to_owned(),
        format!("Invalid field Phone: {escaped} Not seen Seen"),
        "Requests Recorded This run".to_owned(),
        format!("GET /inbox/* Poll Not sent Network error {escaped}"),
    ];
    assert_eq!(rows(&page), expected);
    assert_says(&page, "The app did worse than at recording");
    assert!(page.contains("/unlisted → 500") && page.matches(" → 500").count() == 1, "{page}");

    let first = rows(&browser.page(&format!("/runs/{run}?step=1")).await);
    assert_eq!(first[1..3], ["GET /api/items/* Not sent 200 40 ms", "GET /api/cart 200 40 ms Not sent"]);
    assert_eq!(first[4], "GET /api/me 200 40 ms 200 40 ms");
}

#[tokio::test]
async fn a_step_with_no_recorded_outcome_says_that_it_will_learn_one() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let case = app.recorded_case(&runner, "Old", json!([click("Cart"), click("Order")])).await;
    let run = app.replay(&runner, &case, &[passed(0), regressed()]).await;
    let page = app.browser().await.page(&format!("/runs/{run}")).await;
    assert_says(&page, "It is learned from the first passing run.");
    assert_eq!(rows(&page), ["Requests This run", "POST /api/orders 500 40 ms 库存不足"]);
}

#[tokio::test]
async fn a_passing_run_lists_each_warning_once_everywhere() {
    let (app, runner, case) = App::with_order_case().await;
    let first = saw(0, with_opening(sent("GET", "/api/cart", 200), sent("GET", "/api/me", 200)));
    let results =
        [first, warned(passed(1), [MARKUP.into()]), warned(passed(2), [MARKUP.into(), "Other".into()])];
    let run = app.replay(&runner, &case, &results).await;
    let listed = |step, message, times| {
        json!({"case_id": case, "case_name": "Order", "position": 1, "step": step, "kind": "exception",
            "message": message, "times": times})
    };
    let expected = json!(["passed", 2, [listed(2, MARKUP, 2), listed(3, "Other", 1)]]);
    let by_rest = app.read(&format!("/runs/{run}/report?detail=true")).await;
    let by_mcp = app.call("get_report", json!({"run_id": run, "detail": true})).await["report"].take();
    for report in [&app.ended(&json!(run)).await["report"], &by_rest, &by_mcp] {
        assert_eq!(json!([report["status"], report["warning_count"], report["warnings"]]), expected);
    }
    for case in [&by_rest["cases"][0], &by_mcp["cases"][0]] {
        let (first, requests) = (&case["steps"][0], json!([request("GET", "/api/cart", 200)]));
        assert_eq!(
            [&first["requests"], &first["recorded_requests"], &first["observed"]],
            [&requests, &requests, &Value::Null]
        );
        assert_eq!(case["opening"]["requests"][0]["path"], "/api/me");
        assert_eq!(case["steps"][2]["warnings"], results[2]["warnings"]);
    }
    let linked = app.get(&format!("{}&step=3", text(&by_rest["url"]))).await.text().await.unwrap();
    for page in [linked, app.browser().await.page(&format!("/runs/{run}/download")).await] {
        assert!(rows(&page).contains(&"Exception Other Step 3".to_owned()), "{page}");
        assert!(page.contains("2 warnings") && !page.contains(MARKUP));
        assert_eq!(page.matches(">Other<").count(), 2, "for the run, and at its step");
    }
}

#[tokio::test]
async fn many_long_requests_and_warnings_stay_within_a_models_budget() {
    let (app, runner, case) = App::with_order_case().await;
    let long = |number: usize| format!("{number}{}", "茶".repeat(999));
    let mut requests: Vec<_> =
        (0..59).map(|number| request("GET", &format!("/{number}{}", "a".repeat(300)), 200)).collect();
    requests.push(request("POST", "/api/orders", 500));
    let effects = json!({"outcome": {"requests": requests}});
    app.owner().await.edit_steps(&case, |steps| steps[1]["effects"] = effects.clone()).await;
    let mut failed = regressed();
    failed["observed"] = effects;
    let candidates = vec![json!({"description": long(0), "rejected": long(0)}); 5];
    failed["failure"] = json!({"kind": "regression", "message": long(0), "expected": long(0), "actual": long(0), "candidates": candidates});
    let run = app.replay(&runner, &case, &[warned(passed(0), (0..40).map(long)), failed.clone()]).await;
    let short = app.ended(&json!(run)).await;
    assert!(short.to_string().len() < 8000, "{}", short.to_string().len());
    assert_eq!(
        json!([short["report"]["warning_count"], short["report"]["warnings"][0]["step"]]),
        json!([40, 1])
    );

    failed["failure"] = regressed()["failure"].take();
    let run = app.replay(&runner, &case, &[warned(passed(0), (0..40).map(long)), failed]).await;
    let detail = app.call("get_report", json!({"run_id": run, "detail": true})).await;
    assert!(detail.to_string().len() < 31_000, "{}", detail.to_string().len());
    let step = &detail["report"]["cases"][0]["steps"][1];
    assert_eq!(step["requests"][0]["status"], 500);
    let shown = ["requests", "recorded_requests"].map(|list| step[list].as_array().unwrap().len());
    assert_eq!(step["requests_left_out"], 120 - shown[0] - shown[1]);
}
