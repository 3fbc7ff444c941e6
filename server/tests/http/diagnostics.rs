//! What a failure carries, and what became of the watched lines.

use serde_json::{Value, json};

use crate::support::{App, Lease, assert_says, text};

const SOURCE: &str =
    "function save() {\ncheck();\nsend();\n}\nshow(() => drop());\nif (!cart\n|| total === 0) stop();\n";

/// Reports that the breakpoints at the starts of `hits` were hit, in a script that is its own source.
async fn send_hits(lease: &Lease, hits: &[&str]) {
    let mappings = "AAAA;AACA;AACA;AACA;AACA,WAAW;AACX;AACA,GAAG,aAAa";
    let map = json!({"version": 3, "sources": ["cart.js"], "sourcesContent": [SOURCE], "mappings": mappings});
    let script =
        json!({"base_url": "http://localhost:3000/src/cart.js", "script": SOURCE, "map": map.to_string()});
    let plan = lease.post("breakpoints", script).await;
    let (mut observable, mut ran) = (Vec::new(), Vec::new());
    for breakpoint in plan["breakpoints"].as_array().unwrap() {
        let [line, column] = [0, 1].map(|index| breakpoint["at"][index].as_u64().unwrap() as usize);
        let marks = breakpoint["marks"].as_array().unwrap().iter().map(|mark| mark[1].clone());
        observable.extend(marks.clone());
        let code = &SOURCE.lines().nth(line).unwrap()[column..];
        ran.extend(marks.filter(|_| hits.iter().any(|hit| code.starts_with(hit))));
    }
    let used = json!({"ran": ran, "observable": observable, "ran_at_failure": [{"line": 2}, {"line": 3}, {"line": 5}]});
    let code =
        json!({"sources": {text(&plan["sources"][0]): used}, "threw": [{"path": "src/cart.js", "line": 3}]});
    let footprint = json!({"slot": {"case": 0}, "footprint": {"code": code}});
    lease.post("results", json!({"results": [{"footprint": footprint}]})).await;
}

#[tokio::test]
async fn a_watched_line_that_threw_or_holds_a_handler_that_never_ran_is_not_just_ran() {
    let (app, runner, case) = App::with_case().await;
    let watch = json!([{"path": "web/src/cart.js", "lines": "2-3,5,7"}]);
    let run = app.call("run_case", json!({"case_id": case, "watch_files": watch, "wait": false})).await;
    let lease = runner.claim().await;
    send_hits(&lease, &["check", "send", "show", "if"]).await;
    let exceptions = json!([{"message": "Uncaught Error: no", "source": "src/cart.js:3"}]);
    lease
        .fail(1, json!({"kind": "assertion", "message": "No", "diagnostics": {"exceptions": exceptions}}))
        .await;

    let report = &app.ended(&run["run_id"]).await["report"];
    assert_eq!(report["failure"]["exceptions"], exceptions);
    assert_eq!(
        report["failure"]["changed_lines"],
        json!([{"path": "web/src/cart.js", "ran": "2", "threw": "3"}])
    );
    let lists =
        ["ran", "threw", "never_ran", "not_observable"].map(|list| &report["watched"]["files"][0][list]);
    assert_eq!(json!(lists), json!(["2", "3", "5", "7"]));
    let page = app.get(&text(&report["url"])).await.text().await.unwrap();
    assert_says(&page, "Uncaught Error: no (src/cart.js:3)");
    assert_says(&page, "web/src/cart.js · Line 3 threw · Line 2 ran");
}

#[tokio::test]
async fn the_largest_failure_fits_in_a_reply_and_still_names_the_source() {
    let (app, runner, case) = App::with_case().await;
    let long = "错\"".repeat(500);
    let many = |each: Value| json!(vec![each; 5]);
    let diagnostics = json!({
        "exceptions": many(json!({"message": long, "source": "src/a.ts:7", "called_from": many(json!(long))})),
        "failed_requests": many(json!({"method": "GET", "path": long, "message": long})),
        "error_notices": many(json!(long)),
        "invalid_fields": many(json!({"field": long, "message": long})),
        "snapshot": "button \"保存\"\n".repeat(100),
    });
    let candidates = many(json!({"description": long, "rejected": long}));
    for mut failure in [
        json!({"message": "No"}),
        json!({"message": long, "expected": long, "actual": long, "candidates": candidates}),
    ] {
        let (run, has_room) = (app.submit(&case, 60).await, failure["message"] == "No");
        (failure["kind"], failure["diagnostics"]) = ("assertion".into(), diagnostics.clone());
        runner.claim().await.fail(1, failure).await;
        let reply = app.ended(&run).await;
        assert!(reply.to_string().len() <= 8_000, "{}", reply.to_string().len());
        let shown = &reply["report"]["failure"];
        assert_eq!(shown["exceptions"][0]["source"], "src/a.ts:7");
        for part in ["failed_requests", "error_notices", "invalid_fields", "snapshot"] {
            assert!(!has_room || !shown[part].is_null(), "{part}");
        }
    }
}
