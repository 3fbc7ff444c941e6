//! A database of the first release, brought up to date.

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use cuecast_server::{Config, Server};
use hmac::{Hmac, Mac};
use serde_json::json;
use sha2::Sha256;
use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;

use crate::support::outcomes::saw;
use crate::support::{App, Database, assert_says, button, click, config, passed, text};

const RUN_UNDER_WAY: &str = "
    INSERT INTO organisations VALUES ('org', 'Shop', 0);
    INSERT INTO projects VALUES ('project', 'org', 'Shop', '{}', 0);
    INSERT INTO cases (id, org_id, project_id, name, revision, created_at, recorder_name, recorder_source)
    VALUES ('case', 'org', 'project', 'Order', 1, 0, 'Ann', 'mcp');
    INSERT INTO case_revisions (org_id, case_id, revision, format, name, author, author_name, created_at, script)
    VALUES ('org', 'case', 1, 1, 'Order', 'ann', 'Ann', 0, '{}');
    INSERT INTO jobs (id, org_id, project_id, kind, name, options, source, requester, requester_name, fingerprint,
                      status, lease_expires_at, timeout_ms, deadline_at, created_at)
    VALUES ('run', 'org', 'project', 'run', 'Order', '{}', 'mcp', 'ann', 'Ann', '', 'running', 1, 1, 1, 0);
    INSERT INTO run_cases (org_id, run_id, position, case_id, revision, name, step_count, created_at, source)
    VALUES ('org', 'run', 1, 'case', 1, 'Order', 3, 0, 'mcp'), ('org', 'run', 2, 'case', 1, 'Order', 3, 0, 'mcp');
    INSERT INTO step_results VALUES ('org', 'run', 1, 0, '{}'), ('org', 'run', 1, 1, '{}'), ('org', 'run', 2, 0, '{}')";

#[tokio::test]
async fn a_run_keeps_its_progress() {
    let (data, database) = (TempDir::new().unwrap(), Database::create().await);
    let file = format!("sqlite:{}?mode=rwc", data.path().join("cuecast.db").display());
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(database.url.as_ref().unwrap_or(&file)).await.unwrap();
    sqlx::migrate!().run_to(1, &mut connection).await.unwrap();
    connection.close().await.unwrap();
    database.execute(data.path(), RUN_UNDER_WAY).await;

    Server::open(Config { database_url: database.url.clone(), ..config(&data) }).await.unwrap();
    let counted = "UPDATE run_cases SET name = name WHERE (position, steps_done) IN (VALUES (1, 2), (2, 1))";
    assert_eq!(database.execute(data.path(), counted).await, 2);
    let summed = "UPDATE tasks SET name = name WHERE (steps_done, steps_total, cases_done, cases_total) = (3, 6, 0, 2)";
    assert_eq!(database.execute(data.path(), summed).await, 1);
    let leased = "UPDATE jobs SET handler = handler
        WHERE (task_id, handler, first_item, last_item, status, lease_expires_at) = ('run', 'run', 1, 2, 'running', 1)";
    assert_eq!(database.execute(data.path(), leased).await, 1);
}

/// Makes the cases look as the first release stored them.
async fn downgrade(app: &App) {
    for id in (1..=4).flat_map(|revision| (1..=3).map(move |step| format!("r{revision}s{step}"))) {
        app.sql(&format!(
            r#"UPDATE case_revisions SET format = 1, script = replace(script, '"id":"{id}",', '')"#
        ))
        .await;
    }
    app.sql("UPDATE repairs SET step_id = NULL").await;
}

#[tokio::test]
async fn a_repair_finds_its_step_among_twins_after_that_was_deleted_and_restored() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let on = |page: &str| json!({"action": "click", "target": {"locator": button("Next")}, "context": {"url": page}});
    let case = app.recorded_case(&runner, "Pay", json!([on("/cart"), on("/pay")])).await;
    app.heal(&runner, &case, 1, button("Pay now")).await;
    owner.edit_steps(&case, |steps| drop(steps.pop())).await;
    owner.ok(&format!("POST /cases/{}/revisions/1/restore", text(&case)), json!({"revision": 2})).await;
    downgrade(&app).await;

    Server::open(app.config.clone()).await.unwrap();
    owner
        .ok(&format!("POST /repairs/{}/accept", text(&app.repairs("waiting").await[0]["id"])), json!(null))
        .await;
    let steps = owner.stored(&case).await["steps"].take();
    let seen =
        [0, 1].map(|index| json!([steps[index]["id"], steps[index]["target"]["locator"]["element"]["name"]]));
    assert_eq!(json!(seen), json!([["r1s1", "Next"], ["r3s1", "Pay now"]]));
}

#[tokio::test]
async fn a_rejection_stays_with_a_step_that_was_repaired_deleted_and_restored() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let mut save = click("Save");
    save["picture"] = json!({"id": "a".repeat(32), "width": 8, "height": 8});
    let case = app.recorded_case(&runner, "Save", json!([click("Open"), save])).await;
    for (name, decision) in [("Discard", "reject"), ("Store", "accept")] {
        app.heal(&runner, &case, 1, button(name)).await;
        let repair = text(&app.repairs("waiting").await[0]["id"]);
        owner.ok(&format!("POST /repairs/{repair}/{decision}"), json!(null)).await;
    }
    owner.edit_steps(&case, |steps| drop(steps.pop())).await;
    owner.ok(&format!("POST /cases/{}/revisions/2/restore", text(&case)), json!({"revision": 3})).await;
    downgrade(&app).await;

    Server::open(app.config.clone()).await.unwrap();
    app.submit(&case, 60).await;
    let rejected = runner.claim().await.job["work"]["run"]["cases"][0]["rejected_repairs"].clone();
    assert_eq!(
        (&rejected[0]["step"], &rejected[0]["new"]["element"]["name"]),
        (&json!(1), &json!("Discard"))
    );
}

#[tokio::test]
async fn a_stored_result_keeps_what_the_start_url_set_off() {
    let (app, runner, case) = App::with_order_case().await;
    let run = app.replay(&runner, &case, &[saw(0, json!({"routes": true})), passed(1), passed(2)]).await;
    let old = r#""opening_outcome":{"requests":[{"method":"GET","path":"/api/old","role":"read"}]}"#;
    app.sql(&format!(r#"UPDATE step_results SET result = replace(result, '"routes":true', '{old}')"#)).await;
    downgrade(&app).await;

    Server::open(app.config.clone()).await.unwrap();
    let report = app.read(&format!("/runs/{run}/report?detail=true")).await;
    assert_eq!(report["cases"][0]["opening"]["requests"][0]["path"], "/api/old");
}

/// As the first release sealed a row of an open recording.
fn sealed(app: &App, place: &str, value: serde_json::Value) -> String {
    let key = std::fs::read(app.config.data_dir.join("secret.key")).unwrap();
    let key = Hmac::<Sha256>::new_from_slice(&key).unwrap().chain_update("seal").finalize().into_bytes();
    let (nonce, plain) = ([7_u8; 24], value.to_string());
    let payload = Payload { msg: plain.as_bytes(), aad: place.as_bytes() };
    let sealed = XChaCha20Poly1305::new(&key).encrypt(&nonce.into(), payload).unwrap();
    BASE64_STANDARD.encode([&nonce[..], &sealed].concat())
}

#[tokio::test]
async fn a_recording_that_is_open_across_the_upgrade_keeps_what_the_start_url_set_off() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let (id, lease) = app.open_recording(&runner).await;
    app.record(&id, &lease, json!([{"action": "press", "value": "a"}])).await;
    let outcome = json!({"requests": [{"method": "GET", "path": "/api/old", "role": "read"}]});
    let old = json!({"action": "press", "key": "a", "effects": {"opening_outcome": outcome}});
    let old = sealed(&app, &format!("Step 0 of {}", text(&id)), old);
    assert_eq!(app.sql(&format!("UPDATE recording_steps SET sealed_step = '{old}'")).await, 1);
    app.sql("UPDATE recordings SET sealed_opening = NULL").await;

    let app = app.restart().await;
    let case = app.call("finish_recording", json!({"recording_id": id})).await["case_id"].take();
    let case = app.read(&format!("/cases/{}", text(&case))).await;
    assert_eq!(case["opening"]["outcome"]["requests"][0]["path"], "/api/old");
}

#[tokio::test]
async fn a_case_of_a_later_format_keeps_the_server_from_starting() {
    let (app, _runner, _case) = App::with_case().await;
    app.sql("UPDATE case_revisions SET format = 99").await;
    let refusal = Server::open(app.config.clone()).await.err().unwrap();
    assert_says(refusal, "A case in the database has version 99 of the format");
}
