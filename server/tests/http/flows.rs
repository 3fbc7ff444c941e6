//! Flows: recording and calling them, their limits, and what a run of a caller means for them.

mod secrets;

use serde_json::{Value, json};

use crate::overview::{overview, play};
use crate::support::outcomes::{regressed, sent, step};
use crate::support::{Agent, App, Lease, PASSWORD, Runner, SHOP, assert_says, button, click, passed, text};

fn call(flow: &str, with: Value) -> Value {
    json!({"action": "call", "flow": flow, "with": with})
}

fn open(url: &str) -> Value {
    json!({"action": "navigate", "url": url})
}

fn case(name: &str, steps: Value) -> Value {
    json!({"key": name, "name": name, "base_url": SHOP, "start_url": "/", "steps": steps})
}

fn flow(name: &str, inputs: Value, steps: Value) -> Value {
    let mut flow = case(name, steps);
    flow["flow"] = json!({"inputs": inputs});
    flow
}

fn file(entries: Vec<Value>) -> Value {
    json!({"format": "cuecast-project", "version": 2, "cases": entries})
}

impl Agent {
    fn importing(&self) -> String {
        format!("POST /projects/{}/import", self.setup.project_id)
    }

    /// Gives their ids.
    async fn import_all(&self, entries: Vec<Value>) -> Vec<Value> {
        let report = self.ok(&self.importing(), file(entries)).await;
        report["items"].as_array().unwrap().iter().map(|item| item["id"].clone()).collect()
    }

    async fn refused_edit(&self, id: &Value, mut edit: Value) -> String {
        edit["revision"] = self.stored(id).await["revision"].take();
        self.refused(&format!("PATCH /cases/{}", text(id)), edit).await
    }
}

/// A case that clicks Cart, calls the flow Order, which clicks Order, and clicks Done.
async fn with_caller() -> (App, Agent, Runner, Value, Value) {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let order = flow("Order", json!([]), json!([step("Order", sent("POST", "/api/orders", 200))]));
    let buy = case("Buy", json!([click("Cart"), call("Order", json!({})), click("Done")]));
    let [flow, case] = owner.import_all(vec![order, buy]).await.try_into().unwrap();
    (app, owner, runner, flow, case)
}

fn first_case(lease: &Lease) -> &Value {
    &lease.job["work"]["run"]["cases"][0]
}

#[tokio::test]
async fn an_agent_records_a_flow_and_calls_it_by_name() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let start = json!({
        "name": "Add", "start_url": SHOP, "wait_seconds": 0,
        "inputs": {"item": "Tea", "note": "x", "password": PASSWORD}, "defaults": {"note": "none"},
    });
    let id = app.call("start_recording", start).await["recording_id"].take();
    let lease = runner.claim().await;
    lease.obey().await;
    assert_eq!(lease.job["work"]["recording"]["variables"]["item"], "Tea");
    let fill =
        |label: &str, value: &str| json!({"action": "fill", "target": {"label": label}, "value": value});
    let capture = json!({"action": "capture", "target": {"css": "h1"}, "value": "number"});
    app.record(
        &id,
        &lease,
        json!([fill("Item", "Tea"), fill("Note", "{{note}}"), fill("Key", "{{password}}"), capture]),
    )
    .await;
    let saved = app.call("finish_recording", json!({"recording_id": id})).await;
    lease.finish().await;
    let steps = app.stored(&saved["flow_id"]).await["steps"].take();
    assert_eq!([&steps[0]["value"], &steps[2]["value"]], ["{{item}}", "{{password}}"]);
    assert_eq!(app.read(&format!("/cases/{}/secrets", text(&saved["flow_id"]))).await, json!([]));
    assert!(!app.holds(PASSWORD).await);
    let inputs = json!([{"name": "item"}, {"name": "note", "default": "none"}, {"name": "password"}]);
    assert_eq!(
        app.call("list_flows", json!({})).await["flows"],
        json!([{"id": saved["flow_id"], "name": "Add", "inputs": inputs, "outputs": ["number"], "caller_count": 0}])
    );
    assert_eq!(app.call("list_cases", json!({})).await["cases"], json!([]));
    assert_says(app.refusal("run_case", json!({"case_id": saved["flow_id"]})).await, "is a flow");

    let (id, lease) = app.open_recording(&runner).await;
    let calling = |name: &str, with: Value, output: &str| json!({"action": "call", "value": name, "with": with, "captures": {"order": output}});
    let given = json!({"item": "", "password": "{{$unique}}"});
    for (action, problem) in [
        (calling("Ad", given.clone(), "number"), "actions[0].value: is not the name or id of a flow"),
        (calling("Add", json!({"item": "a"}), "number"), "no value for the input \"password\""),
        (calling("Add", json!({"iten": "a"}), "number"), "Its inputs: item, note, password."),
        (calling("Add", given.clone(), "total"), "Its outputs: number."),
    ] {
        assert_says(
            app.refusal("record_actions", json!({"recording_id": id, "actions": [action]})).await,
            problem,
        );
    }
    let acted =
        app.record(&id, &lease, json!([calling("Add", given, "number"), fill("Order", "{{order}}")])).await;
    assert_eq!(acted["steps"][0]["sentence"], "Run the flow \"Add\"");
    let case = app.call("finish_recording", json!({"recording_id": id})).await["case_id"].take();
    let stored = app.stored(&case).await["steps"][0].take();
    assert_eq!([&stored["flow"], &stored["with"]["item"]], [&saved["flow_id"], &json!("")]);
    assert_eq!(app.call("get_case", json!({"case_id": case})).await["steps"][0]["value"], "Add");
}

#[tokio::test]
async fn a_job_gives_each_flow_its_own_secrets_its_defaults_and_the_environments_variables() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    owner.make("environments", json!({"name": "Test", "variables": {"shop": "{{north"}})).await;
    let inner = flow(
        "Inner",
        json!([{"name": "a", "default": "{{shop}}-{{$unique}}"}]),
        json!([open("/{{a}}/{{secret:1}}")]),
    );
    let outer = flow("Outer", json!([]), json!([open("/{{shop}}"), call("Inner", json!({}))]));
    let mut calling = call("Outer", json!({}));
    calling["section"] = "cleanup".into();
    let ids =
        owner.import_all(vec![case("Buy", json!([open("/{{secret:1}}"), calling])), outer, inner]).await;
    let set_secret = async |id: &Value, value: &str| {
        owner.ok(&format!("PUT /cases/{}/secrets/1", text(id)), json!({"value": value})).await;
    };
    let run = json!({"case_id": ids[0], "environment": "Test", "wait": false});
    set_secret(&ids[0], "of-the-case").await;
    assert_says(app.refusal("run_case", run.clone()).await, "Step 1 of \"Inner\" uses {{secret:1}}");
    set_secret(&ids[2], "of-the-flow").await;
    app.call("run_case", run).await;

    let lease = runner.claim().await;
    let (steps, secrets) = (first_case(&lease)["steps"].as_array().unwrap(), &first_case(&lease)["secrets"]);
    let column = |pointer: &str| Value::from_iter(steps.iter().map(|step| step.pointer(pointer).cloned()));
    assert_eq!(column("/nesting/path"), json!([[1], [2], [2, 1], [2, 2], [2, 2, 1]]));
    assert_eq!(column("/section"), json!([null, "cleanup", "cleanup", "cleanup", "cleanup"]));
    assert_eq!(steps[1]["nesting"]["defaults"], json!({"shop": "{{{{north"}));
    assert_eq!(steps[3]["nesting"]["defaults"]["a"], "{{{{north-{{$unique}}");
    assert_eq!([&secrets[0]["value"], &secrets[1]["value"]], ["of-the-case", "of-the-flow"]);
    assert_eq!(steps[4]["url"], format!("/{{{{a}}}}/{{{{secret:{}}}}}", text(&secrets[1]["name"])));
    assert_ne!(secrets[0]["name"], secrets[1]["name"]);
}

#[tokio::test]
async fn an_edit_of_a_flow_unverifies_its_callers_and_a_queued_run_keeps_the_revision_that_it_froze() {
    let (app, owner, runner, flow, case) = with_caller().await;
    let is_verified = async || !app.stored(&case).await["verified_at"].is_null();
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    owner
        .ok(&format!("PATCH /cases/{}", text(&flow)), json!({"revision": 1, "name": "Place an order"}))
        .await;
    assert!(is_verified().await);

    let run = app.submit(&case, 60).await;
    owner.edit_steps(&flow, |steps| steps.push(click("Confirm"))).await;
    assert!(!is_verified().await);
    let lease = runner.claim().await;
    assert_eq!(first_case(&lease)["steps"].as_array().unwrap().len(), 4);
    lease.pass().await;
    assert_eq!(app.ended(&run).await["status"], "passed");
    assert!(!is_verified().await);

    app.submit(&case, 60).await;
    let lease = runner.claim().await;
    assert_eq!(first_case(&lease)["steps"][3]["target"]["locator"], button("Confirm"));
    lease.pass().await;
    assert!(is_verified().await);
}

#[tokio::test]
async fn a_failure_inside_a_flow_fails_its_caller_names_the_place_and_is_accepted_into_the_flow() {
    let (app, owner, runner, flow, case) = with_caller().await;
    let mut failed = regressed();
    failed["index"] = 2.into();
    let run = app.replay(&runner, &case, &[passed(0), passed(1), failed]).await;
    let report = app.call("get_report", json!({"run_id": run, "detail": true})).await["report"].take();
    assert_says(&report["reason"], "In the flow \\\"Order\\\"");
    let place = json!({"path": "2.1", "id": flow, "name": "Order", "revision": 1, "step": 1});
    assert_eq!([&report["failure"]["step"], &report["failure"]["flow"]], [&json!(2), &place]);
    let steps = &report["cases"][0]["steps"];
    assert_eq!(
        json!([steps[1]["sentence"], steps[1]["status"], steps[2]["step"], steps[2]["flow"]]),
        json!(["Run the flow \"Order\"", "failed", 2, place])
    );
    let browser = app.browser().await;
    for path in [format!("/runs/{run}"), format!("/runs/{run}/download")] {
        let page = browser.page(&path).await;
        assert_says(&page, "<details class=\"flow-steps\" open>");
        assert_says(&page, "<span class=\"step-number\">2.1</span>");
        assert_says(&page, "<span class=\"step-number\">3</span>");
    }

    owner.ok(&format!("POST /runs/{run}/cases/{}/accept", text(&case)), Value::Null).await;
    assert_eq!(app.stored(&flow).await["steps"][0]["effects"]["outcome"]["requests"][0]["status"], 500);
    assert_eq!(app.stored(&case).await["revision"], 1);
}

#[tokio::test]
async fn what_a_run_heals_or_learns_in_a_flow_belongs_to_the_flow() {
    let (app, owner, runner, flow, case) = with_caller().await;
    let other = owner.import_all(vec![self::case("Other", json!([open("/")]))]).await.remove(0);
    owner
        .edit_steps(&other, |steps| *steps = vec![json!({"new": {"action": "call", "value": "Order"}})])
        .await;
    app.heal(&runner, &case, 2, button("Submit")).await;
    app.heal(&runner, &other, 1, button("Submit")).await;
    let repair = app.repairs("waiting").await.remove(0);
    assert_eq!(json!([repair["case_id"], repair["step"], repair["times"]]), json!([flow, 1, 2]));

    let decide = async |verb: &str| {
        owner.ok(&format!("POST /repairs/{}/{verb}", text(&repair["id"])), Value::Null).await
    };
    decide("reject").await;
    app.submit(&case, 60).await;
    let lease = runner.claim().await;
    assert_eq!(first_case(&lease)["rejected_repairs"][0]["step"], 2);
    lease.pass().await;
    decide("reopen").await;
    decide("accept").await;
    owner.edit_steps(&flow, |steps| steps.push(click("Print"))).await;
    app.submit(&other, 60).await;
    let lease = runner.claim().await;
    assert_eq!(first_case(&lease)["steps"][1]["target"]["locator"], button("Submit"));
    lease.teach(&[json!({}), json!({}), sent("POST", "/api/prints", 200)]).await;
    assert_eq!(
        app.stored(&flow).await["steps"][1]["effects"]["outcome"]["requests"][0]["path"],
        "/api/prints"
    );
    assert!(!app.stored(&other).await["verified_at"].is_null());
}

#[tokio::test]
async fn a_repair_of_a_target_that_is_named_by_a_secret_is_filed_as_the_flow_stores_it() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let enter = flow("Enter", json!([]), json!([click("Open {{secret:1}}")]));
    let ids = owner.import_all(vec![enter, case("Buy", json!([call("Enter", json!({}))]))]).await;
    owner.ok(&format!("PUT /cases/{}/secrets/1", text(&ids[0])), json!({"value": PASSWORD})).await;
    let (_, job) = app.heal(&runner, &ids[1], 1, button("View")).await;
    assert_ne!(job["steps"][1]["target"]["locator"], button("Open {{secret:1}}"));
    let repair = app.repairs("waiting").await.remove(0);
    assert_eq!([&repair["case_id"], &repair["old"]], [&ids[0], &button("Open {{secret:1}}")]);
}

#[tokio::test]
async fn an_edit_of_a_flow_starts_its_callers_count_of_results_again() {
    let (app, owner, runner, flow, case) = with_caller().await;
    play(&app, &runner, &case, "PFPF", None).await;
    assert_eq!(overview(&app, "").await["flaky_total"], 1);
    app.submit(&case, 60).await;
    owner.edit_steps(&flow, |steps| steps.push(click("Confirm"))).await;
    assert_eq!(overview(&app, "").await["flaky_total"], 0);
    runner.claim().await.pass().await;
    play(&app, &runner, &case, "FPFP", None).await;
    assert_eq!(overview(&app, "").await["flaky"][0]["recent"], "FPFP");
}

#[tokio::test]
async fn cycles_deep_nesting_and_huge_expansions_are_refused() {
    let app = App::start().await;
    let owner = app.owner().await;
    let chain = |name: &str, levels: usize, calls: usize| -> Vec<Value> {
        let steps = |level: usize| match level {
            0 => json!([click("A")]),
            _ => vec![call(&format!("{name}{}", level - 1), json!({})); calls].into(),
        };
        (0..levels).map(|level| flow(&format!("{name}{level}"), json!([]), steps(level))).collect()
    };
    let deep = owner.import_all([chain("deep", 8, 1), chain("wide", 4, 10)].concat()).await;
    let calling =
        |name: &str, count| json!({"steps": vec![json!({"new": {"action": "call", "value": name}}); count]});
    for (edited, edit, problem) in [
        (0, calling("deep0", 1), "call itself"),
        (0, calling("deep2", 1), "call itself"),
        (
            0,
            calling("wide0", 1),
            "This would break \"deep7\", which calls the flow. Step 1 would nest flows more than 8 deep.",
        ),
        (7, calling("wide3", 3), "more than 5000 steps"),
    ] {
        assert_says(owner.refused_edit(&deep[edited], edit).await, problem);
    }
    let looping = flow("Loop", json!([]), json!([call("Loop", json!({}))]));
    assert_says(owner.refused(&owner.importing(), file(vec![looping])).await, "call itself");

    let bomb = [chain("bomb", 8, 100), vec![case("Bomb", json!([call("bomb7", json!({}))]))]].concat();
    let case = owner.import_all(bomb).await.remove(8);
    assert_says(app.refusal("run_case", json!({"case_id": case})).await, "more than 5000 steps");
}

#[tokio::test]
async fn a_flow_cannot_be_changed_or_deleted_from_under_its_callers() {
    let (app, owner, _runner, flow, case) = with_caller().await;
    let (deleting, restoring) = (
        |id: &Value| format!("DELETE /cases/{}", text(id)),
        |id: &Value| format!("POST /cases/{}/restore", text(id)),
    );
    let callers = owner.read(&format!("/cases/{}/callers", text(&flow))).await;
    assert_eq!(callers, json!([{"id": case, "name": "Buy", "is_flow": false}]));
    assert_says(
        owner.refused_edit(&flow, json!({"flow": {"inputs": [{"name": "size"}]}})).await,
        "break \"Buy\"",
    );
    let password = json!({"flow": {"inputs": [{"name": "password", "default": PASSWORD}]}});
    assert_says(owner.refused_edit(&flow, password).await, "would store a credential");
    assert_says(
        owner.refused(&deleting(&flow), Value::Null).await,
        "409 The flow \"Order\" is called by \"Buy\".",
    );
    let plan = json!({"name": "All", "case_ids": [flow]});
    assert_says(
        owner.refused(&format!("POST /projects/{}/plans", app.setup.project_id), plan).await,
        "is a flow",
    );

    for route in [deleting(&case), deleting(&flow), restoring(&case)] {
        owner.ok(&route, Value::Null).await;
    }
    assert_says(app.refusal("run_case", json!({"case_id": case})).await, "which was deleted");
    let export = owner.read(&format!("/projects/{}/export", app.setup.project_id)).await;
    assert_eq!(export["cases"][1]["deleted"], true);
    owner.import_all(vec![self::flow("Order", json!([]), json!([click("B")]))]).await;
    assert_says(owner.refused(&restoring(&flow), Value::Null).await, "Another flow is named \"Order\"");
}

#[tokio::test]
async fn steps_become_a_flow_with_their_secret_and_come_back() {
    let (app, runner, case) = App::with_case().await;
    let owner = app.owner().await;
    let before = app.stored(&case).await["steps"].take();
    let extracting = format!("POST /cases/{}/flows", text(&case));
    let wish = |last: u32| json!({"revision": 1, "name": "Sign in", "first_step": 1, "last_step": last});
    assert_says(owner.refused(&extracting, wish(4)).await, "400 last_step");
    let flow = owner.ok(&extracting, wish(2)).await;
    assert_eq!(flow["steps"], json!([before[0], before[1]]));
    app.submit(&case, 60).await;
    let lease = runner.claim().await;
    let own = first_case(&lease)["secrets"].as_array().unwrap().last().unwrap();
    assert_eq!(first_case(&lease)["steps"][1]["value"], format!("{{{{secret:{}}}}}", text(&own["name"])));
    assert_eq!(own["value"], PASSWORD);
    lease.pass().await;

    let inlined =
        owner.ok(&format!("POST /cases/{}/steps/1/inline", text(&case)), json!({"revision": 2})).await;
    let steps = &inlined["steps"];
    assert_eq!(
        [&steps[0]["value"], &steps[1]["target"], &steps[2]],
        [&json!("{{secret:2}}"), &before[1]["target"], &before[2]]
    );
    assert_eq!(owner.read(&format!("/cases/{}/callers", text(&flow["id"]))).await, json!([]));
}

#[tokio::test]
async fn flows_go_through_both_exports() {
    let app = App::start().await;
    let owner = app.owner().await;
    let capture = json!({"action": "capture", "target": null, "variable": "编号"});
    let steps = json!([open("/{{名称}}/{{$unique}}/{{secret:1}}"), capture]);
    let add = flow("Add item", json!([{"name": "名称", "default": "Tea"}]), steps);
    let mut first = call("Add item", json!({"名称": "Fig"}));
    first["captures"] = json!({"first": "编号"});
    let mut namesake = case("Add item", json!([first, call("Add item", json!({})), open("/{{first}}")]));
    namesake["key"] = "case".into();
    let ids = owner.import_all(vec![add, namesake]).await;

    let export = owner.read(&format!("/projects/{}/export", app.setup.project_id)).await;
    let again = owner.ok(&owner.importing(), export.clone()).await;
    assert!(again["items"].as_array().unwrap().iter().all(|item| item["outcome"] == "unchanged"), "{again}");
    let elsewhere = text(&owner.ok("POST /projects", json!({"name": "Elsewhere"})).await["id"]);
    owner.ok(&format!("POST /projects/{elsewhere}/import"), export.clone()).await;
    assert_eq!(owner.read(&format!("/projects/{elsewhere}/export")).await, export);
    assert_says(&export, r#""with":{"名称":"Fig"}"#);

    let test = owner.read(&format!("/cases/{}/playwright", text(&ids[1]))).await;
    assert_eq!([&test["needs"], &test["unsupported"]], [&json!(["SECRET_ADD_ITEM_1"]), &json!([])]);
    let code = text(&test["code"]);
    for line in ["const 名称 = 'Fig';", "const 名称2 = 'Tea';", "`/${名称2}/${uniqueFlow2}/", "`/${编号}`"]
    {
        assert_says(&code, line);
    }
}
