use serde_json::{Value, json};

use crate::support::{App, Lease, SHOP, assert_says, passed, text};

async fn report_case(lease: &Lease, slot: Value, verdict: Value) {
    let steps = (0..3).filter(|_| verdict["verdict"] == "passed");
    let mut results: Vec<_> =
        steps.map(|index| json!({"step": {"slot": slot, "result": passed(index)}})).collect();
    results.push(json!({"case": {"slot": slot, "verdict": verdict, "duration_ms": 90}}));
    lease.post("results", json!({"results": results})).await;
}

fn column(rows: &Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| text(&row[name])).collect()
}

#[tokio::test]
async fn a_group_runs_with_its_subgroups_and_keeps_finished_cases_when_its_runner_is_lost() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let top = owner.make("groups", json!({"name": "Top"})).await;
    let sub = owner.make("groups", json!({"name": "Sub", "parent_id": top})).await;
    assert_says(
        owner.refused(&format!("PUT /groups/{top}"), json!({"name": "Top", "parent_id": sub})).await,
        "lies inside it",
    );
    for (name, group) in [("a", json!(sub)), ("c", json!(top)), ("b", json!(top)), ("outside", Value::Null)] {
        app.save_case(&runner, json!({"name": name, "group_id": group}), json!({})).await;
    }
    let run = app.call("run_group", json!({"group_id": top, "wait": false})).await["run_id"].take();
    let lease = runner.claim().await;
    assert_eq!(lease.job["time_left_ms"], 3_600_000);
    report_case(&lease, json!({"case": 0}), json!({"verdict": "passed"})).await;
    assert_eq!(app.call("get_run", json!({"run_id": run})).await["progress"]["cases_done"], 1);
    app.advance(46);
    let cases = app.ended(&run).await["report"]["cases"].take();
    assert_eq!(
        [column(&cases, "name"), column(&cases, "status")],
        [["b", "c", "a"], ["passed", "lost", "unknown"]]
    );
    let listed = app.call("list_cases", json!({"group_id": top})).await;
    let statuses: Vec<_> = listed["cases"].as_array().unwrap().iter().map(|it| &it["last_status"]).collect();
    assert_eq!(json!(statuses), json!([null, "passed", "lost"]));
}

#[tokio::test]
async fn a_plan_of_a_hundred_cases_is_reported_in_8_kb_with_its_failure_first() {
    let (app, runner, _) = App::with_case().await;
    let copies = format!(
        "WITH RECURSIVE n(i) AS (SELECT 100 UNION SELECT i + 1 FROM n WHERE i < 199)
        INSERT INTO cases (id, org_id, project_id, name, revision, created_at, recorder_name, recorder_source)
        SELECT 'case_000000000000000000000' || i, org_id, project_id, '{}', 1, 0, 'a', 'mcp' FROM n, cases",
        "长".repeat(190)
    );
    app.sql(&copies).await;
    let scripts = "INSERT INTO case_revisions
        (org_id, case_id, revision, format, name, script, author, author_name, created_at)
        SELECT r.org_id, c.id, 1, format, c.name,
        replace(script, '{{secret:1}}', 'a'), author, author_name, 0 FROM cases c, case_revisions r WHERE c.id <> r.case_id";
    app.sql(scripts).await;
    let ids: Vec<_> = (100..200).map(|number| format!("case_{number:024}")).collect();
    let plan = app.owner().await.make("plans", json!({"name": "All", "case_ids": ids})).await;
    let run = app.call("run_plan", json!({"plan_id": plan, "wait": false})).await["run_id"].take();
    let (lease, long) = (runner.claim().await, "很\"长\u{1}".repeat(2000));
    let candidates = vec![json!({"description": long, "rejected": long}); 5];
    let failure = json!({"kind": "assertion", "message": long, "expected": long, "actual": long, "candidates": candidates});
    for index in 0..100 {
        let verdict = if index < 90 {
            json!({"verdict": "passed"})
        } else {
            json!({"verdict": "failed", "step": 2, "failure": failure})
        };
        report_case(&lease, json!({"case": index}), verdict).await;
    }
    lease.finish().await;

    let reply = text(&app.tool("get_run", json!({"run_id": run})).await["content"][0]["text"]);
    assert!(reply.len() < 8000, "{} bytes", reply.len());
    assert_says(&reply, r#""report":{"status":"failed","reason":"Case 91"#);
    let mut report = app.ended(&run).await["report"].take();
    assert_eq!(
        (&report["counts"], &report["cases"][0]["position"]),
        (&json!({"failed": 10, "passed": 90}), &json!(91))
    );
    let mut seen = column(&report["cases"], "case_id");
    while let Some(cursor) = report.get("next_cursor") {
        report = app.call("get_report", json!({"run_id": run, "cursor": cursor})).await["report"].take();
        seen.extend(column(&report["cases"], "case_id"));
    }
    seen.sort();
    assert_eq!(seen, ids);
    let detail = app.call("get_report", json!({"run_id": run, "case_id": ids[7]})).await;
    assert_eq!(detail["report"]["cases"][0]["steps"][2]["step"], 3);

    let first = app.call("list_cases", json!({"search": "长"})).await;
    let second = app.call("list_cases", json!({"search": "长", "cursor": first["next_cursor"]})).await;
    assert_eq!([column(&first["cases"], "id"), column(&second["cases"], "id")].concat(), ids);
}

#[tokio::test]
async fn a_prepared_login_is_refused_for_incognito_cases_and_recordings() {
    let (app, runner, login_case) = App::with_case().await;
    let owner = app.owner().await;
    let private = app.save_case(&runner, json!({"name": "Private", "incognito": true}), json!({})).await;
    let login =
        json!({"case_id": login_case, "path": "/", "check": {"action": "assert_text", "value": "欢迎"}});
    owner.make("environments", json!({"name": "dev", "login": login})).await;
    let mut plan = json!({"name": "Mixed", "case_ids": [private]});
    let id = owner.make("plans", plan.clone()).await;
    plan["login"] = login;
    for refusal in [
        owner.refused(&format!("PUT /plans/{id}"), plan).await,
        app.refusal("run_plan", json!({"plan_id": id, "environment": "dev"})).await,
        app.refusal(
            "start_recording",
            json!({"name": "a", "start_url": SHOP, "incognito": true, "environment": "dev"}),
        )
        .await,
    ] {
        assert_says(refusal, "cannot reuse a prepared login");
    }
    assert!(runner.poll("a", 0).await.is_none());
}

#[tokio::test]
async fn a_case_that_is_in_a_run_twice_is_told_apart_by_its_position() {
    let (app, runner, case) = App::with_case().await;
    let login = json!({"case_id": case, "path": "/", "check": {"action": "assert_text", "value": "欢迎"}});
    let plan = json!({"name": "Twice", "case_ids": [case], "login": login});
    let plan = app.owner().await.make("plans", plan).await;
    let run = app.call("run_plan", json!({"plan_id": plan, "wait": false})).await["run_id"].take();
    let lease = runner.claim().await;
    report_case(&lease, json!("login"), json!({"verdict": "passed"})).await;
    let failure = json!({"kind": "assertion", "message": "No total."});
    report_case(&lease, json!({"case": 0}), json!({"verdict": "failed", "step": 0, "failure": failure}))
        .await;
    lease.finish().await;
    assert_eq!(app.ended(&run).await["report"]["failure"]["position"], 1);

    let status_of =
        async |arguments| text(&app.call("get_report", arguments).await["report"]["cases"][0]["status"]);
    assert_eq!(status_of(json!({"run_id": run, "position": 0})).await, "passed");
    assert_eq!(status_of(json!({"run_id": run, "position": 1})).await, "failed");
    assert_eq!(status_of(json!({"run_id": run, "case_id": case})).await, "failed");
    assert_says(
        app.refusal("get_report", json!({"run_id": run, "position": 2})).await,
        "position: is not one",
    );
}
