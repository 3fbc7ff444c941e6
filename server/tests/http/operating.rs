//! What an operator meets: metrics, stopping, a proxy in front, and a database from a newer release.

use cuecast_server::Server;
use reqwest::header::{COOKIE, HOST, ORIGIN, SET_COOKIE};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::support::{App, OWNERS_PASSWORD, assert_says, click, config, messages, text};

const PUBLIC: &str = "https://cuecast.example";

#[tokio::test]
async fn metrics_count_requests_by_route_and_jobs_by_status_on_their_own_listener() {
    let (app, runner, case) = App::with_case().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, server) = (format!("http://{}/metrics", listener.local_addr().unwrap()), app.server().clone());
    tokio::spawn(async move { server.serve_metrics(listener).await });
    let run = app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    for seconds in [61, 62, 63] {
        app.submit(&case, seconds).await;
    }
    runner.claim().await;
    app.advance(7);
    app.read(&format!("/runs/{}", text(&run))).await;
    app.rest("GET /runs/unknown", Value::Null).await;
    app.rest("BREW /made-up", Value::Null).await;

    let metrics = app.get(&url).await.text().await.unwrap();
    for line in [
        r#"cuecast_http_requests_total{method="GET",route="/api/v1/runs/{run_id}",status="200"} 1"#,
        r#"cuecast_http_requests_total{method="GET",route="/api/v1/runs/{run_id}",status="404"} 1"#,
        r#"cuecast_http_requests_total{method="other",route="other",status="404"} 1"#,
        r#"cuecast_http_request_duration_seconds_count{method="GET",route="/api/v1/runs/{run_id}"} 2"#,
        r#"cuecast_jobs_ended_total{kind="run",status="passed"} 1"#,
        r#"cuecast_jobs_ended_total{kind="recording",status="passed"} 1"#,
        "cuecast_jobs_queued 2",
        "cuecast_jobs_running 1",
        "cuecast_queue_wait_seconds 7",
        "cuecast_runners_online 1",
    ] {
        assert!(metrics.lines().any(|each| each == line), "{line} is not in:\n{metrics}");
    }
    assert_eq!(app.get(&format!("{}/metrics", app.url)).await.status(), 404);
}

#[tokio::test]
async fn a_server_is_ready_only_while_its_database_answers() {
    let app = App::start().await;
    let status = async |path: &str| app.get(&format!("{}{path}", app.url)).await.status().as_u16();
    assert_eq!(status("/readyz").await, 200);
    app.sql("DROP TABLE installation").await;
    assert_eq!((status("/readyz").await, status("/healthz").await), (503, 200));
}

#[tokio::test]
async fn stopping_gives_a_waiting_call_its_run_which_then_goes_on() {
    let (app, runner, case) = App::with_case().await;
    let call = app.request("tools/call", json!({"name": "run_case", "arguments": {"case_id": case}}));
    let (waiting, lease) = tokio::join!(app.send(call), runner.claim());
    let app = app.restart().await;
    let run = messages(waiting).await.pop().unwrap()["result"]["structuredContent"].take();
    assert_eq!(run["status"], "running");
    lease.pass().await;
    assert_eq!(app.ended(&run["run_id"]).await["status"], "passed");
}

#[tokio::test]
async fn behind_a_proxy_cookies_are_secure_and_links_have_the_public_address() {
    let app = App::start_with(|config| config.public_url = PUBLIC.parse().ok()).await;
    let http =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let sign_in = async |origin: &str| {
        let form = format!("email=owner@example.test&password={OWNERS_PASSWORD}");
        let request =
            http.post(format!("{}/sign-in", app.url)).header(HOST, "upstream").header(ORIGIN, origin);
        request.body(form).send().await.unwrap()
    };
    assert_eq!(sign_in("http://upstream").await.status(), 403);
    let cookie = sign_in(PUBLIC).await.headers()[SET_COOKIE].to_str().unwrap().to_owned();
    assert!(cookie.starts_with("__Host-") && cookie.contains("; Secure"), "{cookie}");
    let page =
        http.get(format!("{}/settings/account", app.url)).header(COOKIE, cookie.split(';').next().unwrap());
    assert_eq!(page.send().await.unwrap().status(), 200);

    let runner = app.runner("laptop").await;
    let run = app.submit(&app.recorded_case(&runner, "Pay", json!([click("Pay")])).await, 60).await;
    runner.claim().await.pass().await;
    let invitation = json!({"email": "lin@example.test", "role": "member"});
    for link in [
        &app.ended(&run).await["report"]["url"],
        &app.owner().await.ok("POST /invitations", invitation).await["url"],
    ] {
        assert!(text(link).starts_with(&format!("{PUBLIC}/")), "{link}");
    }
}

#[tokio::test]
async fn a_database_from_a_newer_release_stops_start_up_and_a_backup() {
    let app = App::start().await;
    app.sql(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
         SELECT 9999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1",
    )
    .await;
    let backup = cuecast_server::back_up(&app.config, true, std::io::Cursor::new(Vec::new())).await;
    for error in [Server::open(app.config.clone()).await.err(), backup.err()] {
        assert_says(error.unwrap(), "written by a newer CueCast. Upgrade this one.");
    }
}

#[tokio::test]
async fn a_pooler_that_refuses_a_start_up_parameter_is_answered_with_its_setting() {
    let pooler = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let data = tempfile::tempdir().unwrap();
    let mut config = config(&data);
    config.database_url =
        Some(format!("postgres://tester@{}/db?sslmode=disable", pooler.local_addr().unwrap()));
    let refuse = async {
        let mut stream = pooler.accept().await.unwrap().0;
        let mut start_up = vec![0; stream.read_u32().await.unwrap() as usize - 4];
        stream.read_exact(&mut start_up).await.unwrap();
        let fields = b"SFATAL\0C08P01\0Munsupported startup parameter: extra_float_digits\0\0";
        let length = (fields.len() as u32 + 4).to_be_bytes();
        stream.write_all(&[b"E".as_slice(), &length, fields].concat()).await.unwrap();
    };
    let (opened, ()) = tokio::join!(Server::open(config), refuse);
    assert_says(opened.err().unwrap(), "ignore_startup_parameters = extra_float_digits");
}
