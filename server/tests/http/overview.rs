use serde_json::{Value, json};

use crate::support::{App, Runner, assert_says, click, text};

/// Runs a case once for each letter: `P` passes and `F` fails.
pub async fn play(app: &App, runner: &Runner, case: &Value, results: &str, base_url: Option<&str>) {
    for result in results.chars() {
        app.ok(&format!("POST /cases/{}/runs", text(case)), json!({"base_url": base_url})).await;
        let lease = runner.claim().await;
        match result {
            'P' => lease.pass().await,
            _ => lease.fail(0, json!({"kind": "not_found", "message": "It is not there."})).await,
        }
    }
}

pub async fn overview(app: &App, query: &str) -> Value {
    app.read(&format!("/projects/{}/overview?{query}", app.setup.project_id)).await
}

fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[tokio::test]
async fn results_are_counted_once_in_the_readers_own_days() {
    // The clock starts at 08:00 UTC, which is 16:00 in China.
    let (app, runner, case) = App::with_case().await;
    play(&app, &runner, &case, "PPF", None).await;
    app.advance(9 * 3600);
    let runner = app.runner("laptop").await;
    let cancelled = app.submit(&case, 60).await;
    runner.claim().await;
    app.call("cancel_run", json!({"run_id": cancelled})).await;
    let late = app.submit(&case, 5).await;
    let lease = runner.claim().await;
    app.advance(6);
    assert_eq!(app.ended(&late).await["status"], "timed_out");
    lease.pass().await;

    let days = overview(&app, "days=2&utc_offset_minutes=480").await["days"].take();
    assert_eq!(days[1]["begins_at"], "2027-01-15T16:00:00.000Z");
    let columns = ["results", "passed", "passed_ms"].map(|field| each(&days, field));
    assert_eq!(json!(columns), json!([[3, 1], [2, 0], [180, 0]]));
    assert_eq!(each(&overview(&app, "days=2").await["days"], "results"), json!([0, 4]));
    let route = format!("GET /projects/{}/overview?days=91", app.setup.project_id);
    assert_says(app.refused(&route, Value::Null).await, "400 days: must be from 1 to 90");
}

#[tokio::test]
async fn a_case_is_flaky_when_one_revision_keeps_changing_its_result_in_one_place() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let case = async |name| app.recorded_case(&runner, name, json!([click("Save")])).await;
    for (name, results) in [("Fixed", "PFFP"), ("Broken", "PPF"), ("Settled", "FPFPPPPPPPPPP")] {
        play(&app, &runner, &case(name).await, results, None).await;
    }
    let (two_places, flaky) = (case("Fails elsewhere").await, case("Flaky").await);
    for _ in 0..2 {
        play(&app, &runner, &two_places, "F", Some("http://localhost:4000")).await;
        play(&app, &runner, &two_places, "P", None).await;
    }
    play(&app, &runner, &flaky, "FPFP", Some("http://localhost:4000")).await;
    play(&app, &runner, &flaky, "PFPFP", None).await;

    let seen = overview(&app, "").await;
    assert_eq!(seen["flaky"], json!([{"id": flaky, "name": "Flaky", "recent": "PFPFP", "flips": 4}]));
    assert_eq!(each(&seen["failing"], "name"), json!(["Broken"]));
    assert_eq!((&seen["flaky_total"], &seen["failing_total"]), (&json!(1), &json!(1)));

    owner
        .ok(&format!("PATCH /cases/{}", text(&flaky)), json!({"revision": 1, "steps": [click("Keep")]}))
        .await;
    owner.ok(&format!("DELETE /cases/{}", text(&seen["failing"][0]["id"])), Value::Null).await;
    let seen = overview(&app, "").await;
    assert_eq!((&seen["flaky"], &seen["failing"]), (&json!([]), &json!([])));
}
