//! Times each of the console's list pages over HTTP, with 10,000 cases and 100,000 runs. `docs/performance.md` has the
//! method.

use std::error::Error;
use std::time::{Duration, Instant};

use chrono::DateTime;
use cuecast_server::{Clock, Config, Server, SystemClock};
use reqwest::header::{COOKIE, ORIGIN, SET_COOKIE};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};
use tokio::net::TcpListener;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const EMAIL: &str = "owner@example.test";
const PASSWORD: &str = "only-for-this-benchmark";
const WARM_UPS: usize = 2;
const SAMPLES: usize = 40;

/// Under the project's address. `{deep}` is a run with 99,000 newer ones, and `{day}` is 80 days ago.
const PAGES: [(&str, &str); 30] = [
    ("Overview", ""),
    ("Overview, 90 days", "?days=90"),
    ("Repairs", "/repairs"),
    ("History", "/runs"),
    ("History, deep page", "/runs?cursor={deep}"),
    ("History, common status", "/runs?status=passed"),
    ("History, rare status", "/runs?status=lost"),
    ("History, under way", "/runs?status=running"),
    ("History, common source", "/runs?source=mcp"),
    ("History, rare source", "/runs?source=cli"),
    ("History, common status and rare source", "/runs?status=passed&source=cli"),
    ("History, status, deep page", "/runs?status=failed&cursor={deep}"),
    ("History, one day", "/runs?from={day}&to={day}"),
    ("History, plan", "/runs?plan=plan_7"),
    ("History, plan and rare status", "/runs?plan=plan_7&status=lost"),
    ("History, case with few runs", "/runs?case=case_4321"),
    ("History, case with 10,000 runs", "/runs?case=case_0"),
    ("History, that case, deep page", "/runs?case=case_0&cursor={deep}"),
    ("History, that case and rare status", "/runs?case=case_0&status=lost"),
    ("History, every filter", "/runs?case=case_0&plan=plan_7&status=failed&source=mcp&from={day}"),
    ("History, finding a case", "/runs?find=09999"),
    ("Cases", "/cases"),
    ("Cases, last page", "/cases?page=200"),
    ("Cases, common search", "/cases?search=order"),
    ("Cases, rare search", "/cases?search=09999"),
    ("Cases, group with subgroups", "/cases?group=group_7"),
    ("Cases, subgroup", "/cases?group=group_107"),
    ("Cases, group and search", "/cases?group=group_7&search=09"),
    ("Cases, rare status", "/cases?status=unverified"),
    ("Plans", "/plans"),
];

#[tokio::main]
async fn main() -> Result<()> {
    let data = tempfile::tempdir()?;
    let server = Server::open(Config { data_dir: data.path().into(), ..Config::default() }).await?;
    let project = server.init(EMAIL, &PASSWORD.into(), "Shop").await?.project_id;
    let deep = seed(&data.path().join("cuecast.db")).await?;
    let day = DateTime::from_timestamp_millis(SystemClock.now().0 - 80 * 86_400_000).unwrap_or_default();

    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(async move { server.serve(listener, std::future::pending()).await });
    let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    let http = http.resolve("cuecast.localhost", address).build()?;
    let origin = format!("http://cuecast.localhost:{}", address.port());
    let session = sign_in(&http, &origin).await?;

    println!("| Page | Median, ms | 95th percentile, ms | Size, KB |\n|---|--:|--:|--:|");
    for (name, path) in PAGES {
        let path = path.replace("{deep}", &deep).replace("{day}", &day.date_naive().to_string());
        let request = || http.get(format!("{origin}/projects/{project}{path}")).header(COOKIE, &session);
        let (times, bytes) = measure(request).await.map_err(|error| format!("{name}: {error}"))?;
        let at = |percent: usize| times[(SAMPLES * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0;
        println!("| {name} | {:.1} | {:.1} | {} |", at(50), at(95), bytes / 1000);
    }
    Ok(())
}

/// Returns the id of the thousandth oldest run.
async fn seed(file: &std::path::Path) -> Result<String> {
    let began = Instant::now();
    let options = SqliteConnectOptions::new().filename(file).pragma("cache_size", "-400000");
    let mut db = SqliteConnection::connect_with(&options).await?;
    let mut tx = db.begin().await?;
    sqlx::raw_sql(include_str!("seed.sql")).execute(&mut *tx).await?;
    let deep = sqlx::query_scalar("SELECT id FROM asked WHERE n = 999").fetch_one(&mut *tx).await?;
    tx.commit().await?;
    db.close().await?;
    eprintln!("Seeded in {:.1?}", began.elapsed());
    Ok(deep)
}

/// Returns the session's cookie.
async fn sign_in(http: &reqwest::Client, origin: &str) -> Result<String> {
    let request = http.post(format!("{origin}/sign-in")).header(ORIGIN, origin);
    let response = request.body(format!("email={EMAIL}&password={PASSWORD}")).send().await?;
    let cookie = response.headers().get(SET_COOKIE).ok_or("signing in set no cookie")?.to_str()?;
    Ok(cookie.split(';').next().unwrap_or_default().to_owned())
}

/// The sorted times from sending a request to having its whole page, and the page's size.
async fn measure(request: impl Fn() -> reqwest::RequestBuilder) -> Result<(Vec<Duration>, usize)> {
    let (mut times, mut bytes) = (Vec::new(), 0);
    for _ in 0..WARM_UPS + SAMPLES {
        let began = Instant::now();
        let response = request().send().await?;
        if response.status() != 200 {
            return Err(format!("the answer was {}", response.status()).into());
        }
        bytes = response.bytes().await?.len();
        times.push(began.elapsed());
    }
    let mut times = times.split_off(WARM_UPS);
    times.sort();
    Ok((times, bytes))
}
