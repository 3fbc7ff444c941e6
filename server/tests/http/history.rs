use serde_json::{Value, json};

use crate::support::{App, assert_says, click, text};

async fn ids(app: &App, query: &str) -> Vec<Value> {
    let (mut ids, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = app.read(&format!("/projects/{}/runs?{query}{cursor}", app.setup.project_id)).await;
        ids.extend(page["items"].as_array().unwrap().iter().map(|run| run["id"].clone()));
        let Some(next) = page["next_cursor"].as_str() else { return ids };
        cursor = format!("&cursor={next}");
    }
}

#[tokio::test]
async fn every_mix_of_filters_gives_the_runs_that_meet_all_of_them_in_order() {
    let (app, runner, case) = App::with_case().await;
    let other = app.recorded_case(&runner, "Other", json!([click("Save")])).await;
    let plan = app.owner().await.make("plans", json!({"name": "Both", "case_ids": [other, case]})).await;
    let conditions = [
        "status=cancelled".to_owned(),
        "source=mcp".to_owned(),
        format!("plan_id={plan}"),
        format!("case_id={}", text(&case)),
        "since=2027-01-15T08:00:05Z&until=2027-01-15T08:01:00Z".to_owned(),
    ];
    let mut runs = Vec::new();
    for second in 0..62 {
        app.runner("laptop").await;
        let (is_cancelled, is_mcp, subject) = (second % 5 != 0, second % 2 == 0, second % 3);
        let (kind, id) =
            [("plan", json!(plan)), ("case", case.clone()), ("case", other.clone())][subject].clone();
        let key = second.to_string();
        let run = if is_mcp {
            let arguments = json!({format!("{kind}_id"): id, "wait": false, "idempotency_key": key});
            app.call(&format!("run_{kind}"), arguments).await["run_id"].take()
        } else {
            app.ok(&format!("POST /{kind}s/{}/runs", text(&id)), json!({"idempotency_key": key})).await["id"]
                .take()
        };
        if is_cancelled {
            app.call("cancel_run", json!({"run_id": run})).await;
        }
        runs.insert(0, (run, [is_cancelled, is_mcp, subject == 0, subject < 2, (5..60).contains(&second)]));
        app.advance(1);
    }
    for mix in 0..32 {
        let chosen: Vec<_> = (0..5).filter(|bit| mix & 1 << bit != 0).collect();
        let query = chosen.iter().map(|&bit| conditions[bit].as_str()).collect::<Vec<_>>().join("&");
        let expected = runs.iter().filter(|(_, meets)| chosen.iter().all(|&bit| meets[bit]));
        assert_eq!(
            ids(&app, &query).await,
            expected.map(|(id, _)| id.clone()).collect::<Vec<_>>(),
            "{query}"
        );
    }
}

#[tokio::test]
async fn a_run_is_run_again_as_it_was_asked_for_and_on_the_same_machine() {
    let (app, runner, case) = App::with_case().await;
    let owner = app.owner().await;
    let environment = owner.make("environments", json!({"name": "dev", "variables": {"a": "1"}})).await;
    let request = json!({"environment": "dev", "base_url": "http://localhost:4000", "healing": false});
    let first = app.ok(&format!("POST /cases/{}/runs", text(&case)), request).await;
    runner.claim().await.pass().await;
    owner
        .ok(&format!("PUT /environments/{environment}"), json!({"name": "test", "variables": {"a": "2"}}))
        .await;

    let (desktop, again) = (app.runner("desktop").await, format!("POST /runs/{}/again", text(&first["id"])));
    let second = owner.ok(&again, Value::Null).await;
    assert_eq!(owner.ok(&again, Value::Null).await["id"], second["id"], "a double click starts one run");
    assert!(desktop.poll("first", 0).await.is_none());
    let lease = runner.claim().await;
    let job = &lease.job["work"]["run"]["cases"][0];
    let asked = json!([job["base_url"], job["variables"], lease.job["settings"]["healing"]]);
    assert_eq!(asked, json!(["http://localhost:4000", {"a": "2"}, false]));
    lease.pass().await;

    app.advance(10);
    app.runner("desktop").await;
    assert_says(owner.refused(&again, Value::Null).await, "That runner is offline");
}

#[tokio::test]
async fn the_page_filters_by_the_readers_own_days_and_finds_a_case_by_name() {
    // The clock starts on 15 January at 08:00 UTC, which is still the 14th in Hawaii.
    let (app, _runner, case) = App::with_case().await;
    let (run, member) = (text(&app.submit(&case, 60).await), app.browser().await);
    let history =
        async |query: &str| member.page(&format!("/projects/{}/runs?{query}", app.setup.project_id)).await;
    assert_says(history("from=2027-01-15&to=2027-01-15&status=&source=mcp").await, &run);
    member.post("/time-zone/-600", &[]).await;
    assert_says(history("from=2027-01-15").await, "No runs match");
    assert_says(history("to=2027-01-14").await, &run);
    assert_says(history("find=SIGN&status=queued").await, &format!("case={}", text(&case)));
    for query in ["from=yesterday", "status=great", "case=case_0"] {
        assert_eq!(
            member.get(&format!("/projects/{}/runs?{query}", app.setup.project_id)).await.status(),
            404,
            "{query}"
        );
    }
}
