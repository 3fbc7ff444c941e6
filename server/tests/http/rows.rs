//! A case's rows: storing them, running them, and what each row's result says about the case.

use serde_json::{Value, json};

use crate::support::{Agent, App, Lease, PASSWORD, Runner, SHOP, assert_says, passed, text};

const PIN: &str = "pin-Walnut-8841";

fn people() -> Value {
    json!([{"name": "张三", "password": PASSWORD}, {"name": "Bob", "password": PIN}, {"name": "Cy", "password": ""}])
}

/// Three steps, the first of which typed [`PASSWORD`], with the rows of [`people`].
async fn with_rows() -> (App, Agent, Runner, String) {
    let (app, runner, case) = App::with_case().await;
    let (owner, case) = (app.owner().await, text(&case));
    owner.ok(&format!("PATCH /cases/{case}"), json!({"revision": 1, "rows": people()})).await;
    (app, owner, runner, case)
}

async fn start(app: &App, runner: &Runner, case: &str) -> (Value, Lease) {
    let run = app.call("run_case", json!({"case_id": case, "wait": false})).await["run_id"].take();
    (run, runner.claim().await)
}

pub async fn report(lease: &Lease, slot: usize, has_passed: bool) {
    let slot = json!({"case": slot});
    let steps = (0..3).filter(|_| has_passed);
    let mut results: Vec<_> =
        steps.map(|index| json!({"step": {"slot": slot, "result": passed(index)}})).collect();
    let failure = json!({"kind": "assertion", "message": format!("Saw {PIN}")});
    let verdict = if has_passed {
        json!({"verdict": "passed"})
    } else {
        json!({"verdict": "failed", "failure": failure})
    };
    results.push(json!({"case": {"slot": slot, "verdict": verdict, "duration_ms": 90}}));
    lease.post("results", json!({"results": results})).await;
}

async fn run_with(app: &App, runner: &Runner, case: &str, passes: [bool; 3]) -> Value {
    let (run, lease) = start(app, runner, case).await;
    for (slot, has_passed) in passes.into_iter().enumerate() {
        report(&lease, slot, has_passed).await;
    }
    lease.finish().await;
    app.ended(&run).await
}

pub fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

async fn leased_passwords(app: &App, runner: &Runner, case: &str) -> Value {
    let (_, lease) = start(app, runner, case).await;
    lease.finish().await;
    let secrets = each(&lease.job["work"]["run"]["cases"][0]["rows"], "secrets");
    secrets.as_array().unwrap().iter().map(|secrets| secrets[0]["value"].clone()).collect()
}

#[tokio::test]
async fn each_row_is_an_item_with_its_own_name_and_the_job_holds_the_steps_once() {
    let (app, owner, runner, case) = with_rows().await;
    let saved = owner.read(&format!("/cases/{case}")).await;
    assert_eq!(saved["steps"][0]["value"], "{{secret:password}}");
    assert!(!saved.to_string().contains(PIN) && !app.holds(PIN).await);

    let (run, lease) = start(&app, &runner, &case).await;
    assert_eq!(lease.job["time_left_ms"], (600 + 2 * 120) * 1000);
    let cases = &lease.job["work"]["run"]["cases"];
    let secret = json!({"name": "password", "value": PIN, "origins": [SHOP]});
    assert_eq!(cases[0]["rows"][1], json!({"variables": {"name": "Bob"}, "secrets": [secret]}));
    assert_eq!((cases.as_array().unwrap().len(), each(&cases[0]["secrets"], "name")), (1, json!(["1"])));
    for (slot, has_passed) in [true, false, true].into_iter().enumerate() {
        report(&lease, slot, has_passed).await;
    }
    lease.finish().await;
    let report = app.ended(&run).await["report"].take();
    assert_eq!(each(&report["cases"], "name"), json!(["Sign in [张三]", "Sign in [Bob]", "Sign in [Cy]"]));
    assert_eq!(each(&report["cases"], "row"), json!([1, 2, 3]));
    assert_eq!(each(&report["cases"], "status"), json!(["passed", "failed", "passed"]));
    assert_says(&report["reason"], "Sign in [Bob]");
}

#[tokio::test]
async fn one_rows_pass_neither_verifies_nor_hides_anothers_and_a_bad_row_is_not_flaky() {
    let (app, owner, runner, case) = with_rows().await;
    let standing = async || {
        let case = app.call("get_case", json!({"case_id": case})).await;
        json!([case["last_status"], case["verified"]])
    };
    let (_, lease) = start(&app, &runner, &case).await;
    report(&lease, 0, true).await;
    assert_eq!(standing().await, json!([null, false]));
    lease.finish().await;
    for _ in 0..3 {
        run_with(&app, &runner, &case, [true, false, true]).await;
    }
    assert_eq!(standing().await, json!(["failed", false]));
    let overview = format!("/projects/{}/overview", app.setup.project_id);
    let seen = owner.read(&overview).await;
    assert_eq!(json!([seen["flaky_total"], seen["failing"][0]["position"]]), json!([0, 2]));

    for passes in [[true; 3], [true, false, true], [true; 3]] {
        run_with(&app, &runner, &case, passes).await;
    }
    assert_eq!(standing().await, json!(["passed", true]));
    assert_eq!(owner.read(&overview).await["flaky"][0]["recent"], "FFFPFP");
    let rows = json!([{"name": "Di", "password": "a"}]);
    owner.ok(&format!("PATCH /cases/{case}"), json!({"revision": 2, "rows": rows})).await;
    assert_eq!(standing().await[1], false);
}

#[tokio::test]
async fn a_run_is_refused_while_no_enabled_step_uses_a_column() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    owner
        .ok(&format!("PATCH {path}"), json!({"revision": 1, "rows": [{"city": "Leeds"}, {"city": "上海"}]}))
        .await;
    let run = json!({"case_id": case, "wait": false});
    assert_says(app.refusal("run_case", run.clone()).await, "Write {{city}} in a step");
    assert_says(app.browser().await.page(&format!("{path}/rows")).await, "cannot run");

    let check = json!({"new": {"action": "assert_text", "value": "{{city}}"}});
    owner.edit_steps(&case, |steps| steps.push(check)).await;
    owner.edit_steps(&case, |steps| steps[3]["disabled"] = true.into()).await;
    assert_says(app.refusal("run_case", run.clone()).await, "No enabled step uses");
    owner.edit_steps(&case, |steps| steps[3]["disabled"] = false.into()).await;
    assert_eq!(app.call("run_case", run).await["status"], "queued");
}

#[tokio::test]
async fn a_summary_lists_the_soft_failures_of_every_row() {
    let (app, owner, runner, case) = with_rows().await;
    owner.edit_steps(&json!(case), |steps| steps[2]["soft"] = true.into()).await;
    let (run, lease) = start(&app, &runner, &case).await;
    for row in 0..3 {
        let (slot, failure) =
            (json!({"case": row}), json!({"kind": "assertion", "message": format!("No {row}.")}));
        let mut steps = [0, 1, 2].map(passed);
        (steps[2]["status"], steps[2]["failure"]) = ("failed".into(), failure.clone());
        let mut results = Vec::from(steps.map(|result| json!({"step": {"slot": slot, "result": result}})));
        let verdict = json!({"verdict": "failed", "step": 2, "failure": failure});
        results.push(json!({"case": {"slot": slot, "verdict": verdict, "duration_ms": 90}}));
        lease.post("results", json!({"results": results})).await;
    }
    lease.finish().await;
    let rows = each(&app.ended(&run).await["report"]["cases"], "soft_failures");
    let messages = rows.as_array().unwrap().iter().map(|failures| each(failures, "message"));
    assert_eq!(Value::from_iter(messages), json!([["No 0."], ["No 1."], ["No 2."]]));
}

#[tokio::test]
async fn a_secret_cell_that_is_sent_back_keeps_its_value_and_its_columns_origins() {
    let (app, owner, runner, case) = with_rows().await;
    let origins = json!({"origins": ["http://localhost:4000"]});
    owner.ok(&format!("PUT /cases/{case}/secrets/column:password/origins"), origins.clone()).await;
    let mut rows = owner.read(&format!("/cases/{case}")).await["rows"].take();
    rows.as_array_mut().unwrap().swap(0, 1);
    rows[2]["password"] = "new".into();
    owner.ok(&format!("PATCH /cases/{case}"), json!({"revision": 2, "rows": rows})).await;
    let (_, lease) = start(&app, &runner, &case).await;
    assert_eq!(lease.job["work"]["run"]["cases"][0]["rows"][2]["secrets"][0]["origins"], origins["origins"]);
    lease.finish().await;
    assert_eq!(leased_passwords(&app, &runner, &case).await, json!([PIN, PASSWORD, "new"]));

    owner.ok(&format!("POST /cases/{case}/revisions/2/restore"), json!({"revision": 3})).await;
    assert_eq!(leased_passwords(&app, &runner, &case).await, json!([PASSWORD, PIN, ""]));
    let edit = format!("PATCH /cases/{case}");
    assert_says(
        owner.refused(&edit, json!({"revision": 4, "secret_columns": []})).await,
        "Enter the value itself",
    );
    assert_says(owner.refused(&edit, json!({"revision": 4, "rows": []})).await, "{{secret:password}}");
}

#[tokio::test]
async fn making_a_stored_column_secret_takes_it_out_of_revisions_and_reports() {
    let (app, owner, runner, case) = with_rows().await;
    let rows = json!([{"card": "a-1", "password": "a"}, {"card": PIN, "password": "b"}, {"card": "c-3", "password": "c"}]);
    owner.ok(&format!("PATCH /cases/{case}"), json!({"revision": 2, "rows": rows})).await;
    run_with(&app, &runner, &case, [true, false, true]).await;
    assert!(app.holds(PIN).await);
    let both = json!({"revision": 3, "secret_columns": ["card", "password"]});
    assert_says(owner.refused(&format!("PATCH /cases/{case}"), both).await, "Make secret");

    owner.ok(&format!("POST /cases/{case}/columns/card/secret"), json!({"revision": 3})).await;
    assert!(!app.holds(PIN).await);
    let (_, lease) = start(&app, &runner, &case).await;
    let row = &lease.job["work"]["run"]["cases"][0]["rows"][1];
    assert_eq!(json!([row["variables"], each(&row["secrets"], "value")]), json!([{}, ["b", PIN]]));
}

#[tokio::test]
async fn an_export_has_the_rows_without_their_secrets_and_importing_it_again_keeps_them() {
    let (app, owner, runner, case) = with_rows().await;
    let project = format!("/projects/{}", app.setup.project_id);
    let mut file = owner.read(&format!("{project}/export")).await;
    assert_eq!(each(&file["cases"][0]["table"]["rows"], "password"), json!(["••••••", "••••••", ""]));
    let playwright = owner.read(&format!("/cases/{case}/playwright")).await;
    assert_eq!(playwright["needs"], json!(["ROW_1_PASSWORD", "ROW_2_PASSWORD"]));
    assert!(!format!("{file}{playwright}").contains(PIN));

    let import = async |file: &Value| {
        let mut reply = owner.ok(&format!("POST {project}/import?on_conflict=replace"), file.clone()).await;
        reply["items"].as_array_mut().unwrap().iter().find(|item| item["kind"] == "case").unwrap().clone()
    };
    assert_eq!(import(&file).await["outcome"], "unchanged");
    file["cases"][0]["table"]["rows"].as_array_mut().unwrap().remove(0);
    assert_eq!(import(&file).await["outcome"], "replaced");
    assert_eq!(leased_passwords(&app, &runner, &case).await, json!([PIN, ""]));

    file["cases"][0]["name"] = "Another".into();
    let created = import(&file).await;
    assert_says(&created["remarks"], "no values for the secret column");
    assert_says(app.refusal("run_case", json!({"case_id": created["id"]})).await, "Row 1 has no value");
}

#[tokio::test]
async fn a_recording_takes_the_first_row_and_its_steps_follow_the_row() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let start = json!({"name": "Join", "start_url": SHOP, "wait_seconds": 0, "rows": people()});
    let id = app.call("start_recording", start).await["recording_id"].take();
    let lease = runner.claim().await;
    let job = &lease.job["work"]["recording"];
    assert_eq!(
        json!([job["variables"], each(&job["secrets"], "value")]),
        json!([{"name": "张三"}, [PASSWORD]])
    );
    assert_eq!(job["other_secrets"], json!([PIN, ""]));
    assert!(!app.holds(PIN).await);
    lease.obey().await;
    let fill =
        |label: &str, value: &str| json!({"action": "fill", "target": {"label": label}, "value": value});
    let actions = json!([fill("Name", "张三"), fill("Password", "{{password}}"), {"action": "assert_text", "value": "欢迎，张三"}]);
    app.record(&id, &lease, actions).await;
    let case = text(&app.call("finish_recording", json!({"recording_id": id})).await["case_id"]);
    lease.finish().await;
    let saved = app.call("get_case", json!({"case_id": case})).await;
    assert_eq!(each(&saved["steps"], "value"), json!(["{{name}}", "••••••", "欢迎，{{name}}"]));
    assert_eq!(
        json!([saved["row_count"], saved["rows"][1]]),
        json!([3, {"name": "Bob", "password": "••••••"}])
    );
    assert_eq!(leased_passwords(&app, &runner, &case).await, json!([PASSWORD, PIN, ""]));
}

#[tokio::test]
async fn a_recording_is_not_saved_while_every_row_would_open_the_first_rows_record() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let start = json!({"name": "Join", "start_url": SHOP, "wait_seconds": 0, "rows": people()});
    let id = app.call("start_recording", start).await["recording_id"].take();
    let lease = runner.claim().await;
    lease.obey().await;
    let actions = json!([
        {"action": "fill", "target": {"label": "Name"}, "value": "张三"},
        {"action": "click", "target": {"text": "Save"}},
        {"action": "navigate", "value": "/people/1042/delete"},
    ]);
    app.record(&id, &lease, actions).await;
    assert_says(
        app.refusal("finish_recording", json!({"recording_id": id})).await,
        "step 3 would use the record",
    );
    let saved = app.call("finish_recording", json!({"recording_id": id, "drop_steps": [3]})).await;
    assert_eq!(app.stored(&saved["case_id"]).await["steps"].as_array().unwrap().len(), 2);
    lease.finish().await;
}

#[tokio::test]
async fn a_file_replaces_the_rows_or_adds_to_them_and_a_bad_one_changes_nothing() {
    let (app, owner, runner, case) = with_rows().await;
    let upload = async |query: &str, file: &str| {
        let request = owner.http.put(format!("{}/api/v1/cases/{case}/rows?{query}", owner.url));
        owner.send(request.body(file.to_owned())).await.json::<Value>().await.unwrap()
    };
    let added = upload("append=true", "password;name\r\nx,1;Di\r\n").await;
    assert_eq!(each(&added["rows"], "name"), json!(["张三", "Bob", "Cy", "Di"]));
    assert_says(upload("append=true", "name\nEd\n").await, "own columns: name, password");
    assert_says(upload("revision=2", "name,password\nEd,a\n").await, "Someone changed the rows");
    assert_says(upload("", &format!("name\n{}", "a\n".repeat(6000))).await, "at most 5000 rows");
    assert_eq!(leased_passwords(&app, &runner, &case).await, json!([PASSWORD, PIN, "", "x,1"]));
    let replaced = upload("secret_columns=Card%20no", "Card no,password\n42,a\n").await;
    assert_eq!(replaced["secret_columns"], json!(["Card_no", "password"]));
}

#[tokio::test]
async fn a_duplicate_has_the_steps_rows_and_secrets_and_goes_its_own_way() {
    let (app, owner, runner, case) = with_rows().await;
    run_with(&app, &runner, &case, [true; 3]).await;
    let copy = owner.ok(&format!("POST /cases/{case}/duplicate"), json!({})).await;
    let original = owner.read(&format!("/cases/{case}")).await;
    assert_eq!(
        json!([copy["name"], copy["revision"], copy["verified_at"]]),
        json!(["Sign in (copy)", 1, null])
    );
    assert_eq!(each(&copy["steps"], "target"), each(&original["steps"], "target"));
    owner.ok(&format!("DELETE /cases/{case}/secrets/column:password"), Value::Null).await;
    let copy = text(&copy["id"]);
    assert_eq!(leased_passwords(&app, &runner, &copy).await, json!([PASSWORD, PIN, ""]));
    assert_eq!(
        each(&owner.read(&format!("/cases/{copy}/secrets")).await, "name"),
        json!(["1", "column:password"])
    );
    assert_says(owner.refused(&format!("POST /cases/{case}/duplicate"), json!({"name": " "})).await, "name:");
}
