//! A bucket that refuses bulk deletes, as Alibaba OSS does, and answers 403 for a missing object, as S3 does to a key
//! that may not list.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::http::{Method, StatusCode, Uri};
use cuecast_server::{Bucket, back_up};
use serde_json::json;
use tokio::net::TcpListener;

use crate::support::{App, JPEG, SCREENSHOT, assert_says, jpeg};

type Objects = Arc<Mutex<BTreeMap<String, Bytes>>>;

fn answer(objects: &Objects, method: Method, path: &str, body: Bytes) -> Result<Bytes, StatusCode> {
    let mut objects = objects.lock().unwrap();
    match method {
        Method::GET | Method::HEAD => return objects.get(path).cloned().ok_or(StatusCode::FORBIDDEN),
        Method::PUT => objects.insert(path.into(), body),
        Method::DELETE => objects.remove(path),
        _ => return Err(StatusCode::BAD_REQUEST),
    };
    Ok(Bytes::new())
}

pub async fn strict_bucket() -> (Bucket, Objects) {
    let (objects, listener) = (Objects::default(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let settings = [
        ("AWS_ENDPOINT", format!("http://{}", listener.local_addr().unwrap())),
        ("AWS_ALLOW_HTTP", "true".into()),
        ("AWS_ACCESS_KEY_ID", "tester".into()),
        ("AWS_SECRET_ACCESS_KEY", "unchecked".into()),
    ];
    let served = objects.clone();
    let routes = Router::new().fallback(async move |method: Method, uri: Uri, body: Bytes| {
        ([("etag", "\"1\"")], answer(&served, method, uri.path(), body))
    });
    tokio::spawn(axum::serve(listener, routes).into_future());
    let settings = settings.map(|(name, value)| (name.to_owned(), value)).into();
    (Bucket { url: "s3://pictures".into(), settings }, objects)
}

fn holds(objects: &Objects, screenshot: &[u8]) -> bool {
    objects.lock().unwrap().values().any(|object| object == screenshot)
}

#[tokio::test]
async fn screenshots_are_deleted_where_bulk_deletes_are_refused() {
    let (bucket, objects) = strict_bucket().await;
    let app = App::start_with(|config| config.screenshots = Some(bucket)).await;
    let (recording, lease) = app.open_recording(&app.runner("laptop").await).await;
    lease.put_screenshot(SCREENSHOT, JPEG).await;
    assert!(holds(&objects, JPEG));
    app.call("cancel_recording", json!({"recording_id": recording})).await;
    assert!(!holds(&objects, JPEG));
}

#[tokio::test]
async fn a_backup_goes_past_a_403_for_one_screenshot_but_not_past_a_bucket_that_refuses_everything() {
    let (bucket, objects) = strict_bucket().await;
    let app = App::start_with(|config| config.screenshots = Some(bucket)).await;
    let (_, lease) = app.open_recording(&app.runner("laptop").await).await;
    lease.put_screenshot(SCREENSHOT, JPEG).await;
    lease.put_screenshot(&"a".repeat(32), &jpeg("lost")).await;
    objects.lock().unwrap().retain(|_, object| *object != jpeg("lost"));
    let attempt = async || back_up(&app.config, true, Cursor::new(Vec::new())).await;
    let outcome = attempt().await.unwrap();
    assert_eq!((outcome.screenshots, outcome.missing_screenshots), (1, 1));

    // As if the bucket's keys were revoked after the first screenshot.
    objects.lock().unwrap().retain(|_, object| object == JPEG);
    assert_says(attempt().await.err().unwrap(), "403");
}
