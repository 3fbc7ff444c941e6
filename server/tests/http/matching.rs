//! Matching and watching, as far as they need no browser.

use serde_json::{Value, json};

use crate::rows;
use crate::support::{App, Lease, Runner, assert_says, text};

/// Passes `case` in a mapping run that loads `src/main.js`, whose text is `source`.
async fn map(app: &App, runner: &Runner, case: &Value, source: &str, calls: &[&str]) {
    app.call("run_case", json!({"case_id": case, "map": true, "wait": false})).await;
    let lease = runner.claim().await;
    assert_eq!(lease.job["work"]["run"]["map"], true);
    send_footprint(&lease, 0, ("main.js", source), calls).await;
    lease.pass().await;
}

async fn send_footprint(lease: &Lease, slot: usize, (file, source): (&str, &str), calls: &[&str]) {
    let map = json!({"version": 3, "sources": [format!("../src/{file}")], "sourcesContent": [source], "mappings": "AAAA"});
    let script =
        json!({"base_url": "http://localhost:3000/assets/a.js.map", "script": "a()", "map": map.to_string()});
    let id = text(&lease.post("breakpoints", script).await["sources"][0]);
    let footprint = json!({"passed": true, "calls": calls, "code": {"sources": {id: {}}}});
    lease
        .post(
            "results",
            json!({"results": [{"footprint": {"slot": {"case": slot}, "footprint": footprint}}]}),
        )
        .await;
}

async fn match_file(app: &App, path: &str) -> Value {
    app.call("match_cases", json!({"files": [{"path": path}]})).await
}

#[tokio::test]
async fn a_missing_or_stale_footprint_selects_its_case_and_says_why() {
    let (app, runner, case) = App::with_case().await;
    assert_says(&match_file(&app, "src/Cart.vue").await["cases"][0]["reason"], "no footprint");
    assert_eq!(app.call("match_cases", json!({"diff": ""})).await["selected"], 0);

    map(&app, &runner, &case, "a()", &[]).await;
    let found = match_file(&app, "src/Cart.vue").await;
    assert_eq!((&found["selected"], &found["gaps"][0]["kind"]), (&json!(0), &json!("not_reached")));

    let steps = json!([{"new": {"action": "assert_text", "value": "Total"}}]);
    app.owner()
        .await
        .ok(&format!("PATCH /cases/{}", text(&case)), json!({"revision": 1, "steps": steps}))
        .await;
    assert_says(&match_file(&app, "src/Cart.vue").await["cases"][0]["reason"], "stale");
}

#[tokio::test]
async fn a_case_has_the_footprints_of_all_its_rows_or_else_is_stale() {
    let (app, runner, case) = App::with_case().await;
    let table = json!({"revision": 1, "rows": [{"name": "欢迎"}, {"name": "B"}, {"name": "C"}]});
    app.owner().await.ok(&format!("PATCH /cases/{}", text(&case)), table).await;
    // A row with no name fails.
    let map_rows = async |names: [&str; 3]| {
        app.call("run_case", json!({"case_id": case, "map": true, "wait": false})).await;
        let lease = runner.claim().await;
        let send = async |slot: usize| {
            let (file, call) = (format!("{}.js", names[slot]), format!("GET /api/{}", names[slot]));
            send_footprint(&lease, slot, (&file, "a()"), &[&call]).await;
        };
        for (slot, name) in names.into_iter().enumerate() {
            if !name.is_empty() {
                send(slot).await;
            }
            rows::report(&lease, slot, !name.is_empty()).await;
        }
        send(0).await;
        lease.finish().await;
    };
    let selected = async |name: &str| {
        let by_term = app.call("match_cases", json!({"terms": [format!("/api/{name}")]})).await;
        json!([match_file(&app, &format!("src/{name}.js")).await["selected"], by_term["selected"]])
    };
    map_rows(["tax", "refund", "coupon"]).await;
    for (name, count) in [("tax", 1), ("refund", 1), ("coupon", 1), ("other", 0)] {
        assert_eq!(selected(name).await, json!([count, count]), "{name}");
    }
    map_rows(["tax", "", "coupon"]).await;
    assert_says(&match_file(&app, "src/refund.js").await["cases"][0]["reason"], "not all of its rows");
    map_rows(["tax", "tax", "coupon"]).await;
    assert_eq!(selected("refund").await, json!([0, 0]));
}

#[tokio::test]
async fn a_file_that_runs_no_code_is_matched_by_what_can_be_known() {
    let (app, runner, case) = App::with_case().await;
    let source = "import logo from './图 标.png';\nimport { RATE } from '@/rates';";
    map(&app, &runner, &case, source, &["GET /api/orders"]).await;
    for (path, reason) in [
        ("web/src/图 标.png", "which imports"),
        ("web/src/rates/index.ts", "which imports"),
        ("web/public/theme.css", "may affect any page"),
        ("web/package.json", "may affect any page"),
        ("api/OrderController.java", "named like"),
    ] {
        assert_says(&match_file(&app, path).await["cases"][0]["reason"], reason);
    }
    for path in ["README.md", "api/Billing.java", "web/src/other.png"] {
        let found = match_file(&app, path).await;
        assert_eq!(
            (&found["selected"], &found["gaps"][0]["kind"]),
            (&json!(0), &json!("not_observable")),
            "{path}"
        );
    }
}

#[tokio::test]
async fn a_new_configuration_or_a_file_that_a_page_fetches_selects_its_cases() {
    let (app, runner, case) = App::with_case().await;
    map(&app, &runner, &case, "a()", &["GET /locales/messages.json"]).await;
    assert_says(&match_file(&app, "public/locales/messages.json").await["cases"][0]["reason"], "named like");
    for (path, selected) in [("postcss.config.js", 1), (".env.production", 1), ("src/unused.css", 0)] {
        let found = app.call("match_cases", json!({"files": [{"path": path, "status": "added"}]})).await;
        assert_eq!(found["selected"], selected, "{path}");
    }
}

#[tokio::test]
async fn a_reason_with_a_long_chinese_path_is_given_whole() {
    let (app, runner, case) = App::with_case().await;
    map(&app, &runner, &case, "a()", &[]).await;
    let path = format!("{}theme.css", "订单管理/".repeat(25));
    assert_eq!(match_file(&app, &path).await["cases"][0]["reason"], format!("{path} may affect any page."));
}

#[tokio::test]
async fn a_build_that_nothing_was_compared_with_is_unverified() {
    let (app, runner, case) = App::with_case().await;
    let arguments =
        json!({"case_id": case, "watch_files": [{"path": "api.py", "lines": "3"}], "wait": false});
    let run = app.call("run_case", arguments).await["run_id"].take();
    runner.claim().await.pass().await;
    let reply = app.call("get_run", json!({"run_id": run})).await;
    assert_eq!(reply["report"]["watched"]["build"], "unverified", "{reply}");
}

#[tokio::test]
async fn a_long_answer_comes_in_pages_of_8_kb() {
    let (app, ..) = App::with_case().await;
    let files: Vec<_> =
        (0..200).map(|n| json!({"path": format!("服务/{}{n}.go", "目录".repeat(20))})).collect();
    let (mut cursor, mut cases, mut gaps) = (json!(""), 0, 0);
    while !cursor.is_null() {
        let mut page = app.call("match_cases", json!({"files": files, "cursor": cursor})).await;
        assert!(page.to_string().len() <= 8_000);
        cases += page["cases"].as_array().unwrap().len();
        gaps += page["gaps"].as_array().unwrap().len();
        cursor = page["next_cursor"].take();
    }
    assert_eq!((cases, gaps), (1, 200));
}

#[tokio::test]
async fn a_bad_change_is_refused_by_its_field() {
    let (app, _runner, case) = App::with_case().await;
    for (arguments, problem) in [
        (json!({"diff": "src/a.js"}), "diff: has no"),
        (json!({"diff": "x".repeat(2 << 20)}), "diff: is larger than 1 MB"),
        (json!({"files": [{"path": "a.js", "lines": "9-3"}]}), "files[0].lines"),
        (json!({"files": [{"path": "a.js", "blob": "main"}]}), "files[0].blob"),
        (json!({"files": [{"path": " "}]}), "files[0].path"),
    ] {
        assert_says(app.refusal("match_cases", arguments).await, problem);
    }
    let watch = json!({"case_id": case, "watch_files": [{"path": "a.js", "lines": "1-9000000"}]});
    assert_says(app.refusal("run_case", watch).await, "watch_files: has more than 20000");
    assert_eq!(app.call("list_runs", json!({})).await["runs"], json!([]));
}

#[tokio::test]
async fn footprints_keep_no_source_text_and_lose_a_value_that_becomes_secret() {
    let (app, runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let steps = json!([{"new": {"action": "assert_text", "value": "plum-Tiger-key"}}]);
    owner.ok(&format!("PATCH {path}"), json!({"revision": 1, "steps": steps})).await;
    map(&app, &runner, &case, "a('in the source')", &["GET /keys/plum-Tiger-key"]).await;
    assert_eq!(app.call("match_cases", json!({"terms": ["Tiger"]})).await["selected"], 1);

    owner.ok(&format!("POST {path}/steps/1/secret"), json!({"revision": 2})).await;
    assert!(!app.holds("Tiger").await && !app.holds("in the source").await);
}

#[tokio::test]
#[ignore = "a benchmark: run it with --ignored --nocapture"]
async fn matching_speed() {
    let (app, runner, case) = App::with_case().await;
    let calls: Vec<_> = (0..20).map(|n| format!("GET /api/thing-{n}/*")).collect();
    map(&app, &runner, &case, "a()", &calls.iter().map(String::as_str).collect::<Vec<_>>()).await;
    for statement in [
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9999)
         INSERT INTO cases (id, org_id, project_id, name, revision, created_at, recorder_name, recorder_source)
         SELECT 'case_' || i, org_id, project_id, 'Case ' || i, 1, 0, recorder_name, recorder_source FROM n, cases",
        "INSERT INTO footprints SELECT f.org_id, c.id, 1, touched, mapping FROM footprints f, cases c WHERE c.id <> f.case_id",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
         INSERT INTO sources SELECT i, org_id, project_id, 'src/f' || i || '.js', seen_at,
             replace(shape, 'main.js', 'f' || i || '.js') FROM n, sources",
        "INSERT INTO case_sources SELECT c.org_id, s.id, c.id, '[]' FROM cases c, sources s
         WHERE s.path <> 'src/main.js' AND (s.rowid % 40 = c.rowid % 40 OR s.path = 'src/f1.js')",
    ] {
        app.sql(statement).await;
    }
    let files: Vec<_> = (1..=20).map(|n| json!({"path": format!("src/f{n}.js")})).collect();
    for _ in 0..5 {
        let began = std::time::Instant::now();
        let found =
            app.call("match_cases", json!({"files": files, "terms": ["/api/thing-3/:id", "Refund"]})).await;
        println!("{:?}", began.elapsed());
        assert_eq!(found["selected"], 10_000);
    }
}
