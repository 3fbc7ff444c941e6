mod browser;
mod database;
mod healing;
pub mod heap;
pub mod outcomes;
mod rest;
mod runner;

use std::net::SocketAddr;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

pub use browser::Browser;
use cuecast_server::{Clock, Config, Server, Setup, Timestamp};
pub use database::Database;
pub use healing::{button, click};
use reqwest::{RequestBuilder, Response};
pub use rest::{OWNERS_PASSWORD, text};
pub use runner::{JPEG, Lease, PASSWORD, Runner, SCREENSHOT, jpeg, passed};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

/// Only ever named in jobs: the scripted runner opens nothing.
pub const SHOP: &str = "http://localhost:3000";

struct TestClock(AtomicI64);

impl Clock for TestClock {
    fn now(&self) -> Timestamp {
        Timestamp(self.0.load(Ordering::SeqCst))
    }
}

/// A server with one organisation, whose agent it dereferences to.
pub struct App {
    pub data: Arc<TempDir>,
    pub address: SocketAddr,
    agent: Agent,
    clock: Arc<TestClock>,
    serving: Option<Serving>,
    pub config: Config,
    pub database: Arc<Database>,
}

/// An empty data folder and an empty database.
pub struct Site {
    pub config: Config,
    data: Arc<TempDir>,
    database: Arc<Database>,
}

struct Serving {
    server: Server,
    stop: oneshot::Sender<()>,
    task: JoinHandle<std::io::Result<()>>,
}

/// An MCP client with one organisation's tokens.
#[derive(Clone)]
pub struct Agent {
    pub url: String,
    pub setup: Setup,
    pub http: reqwest::Client,
}

/// For SQLite, whichever engine the other tests are on.
pub fn config(data: &TempDir) -> Config {
    Config { data_dir: data.path().into(), ..Config::default() }
}

impl Serving {
    async fn start(config: &Config, clock: Arc<TestClock>, listener: TcpListener) -> Self {
        let server = Server::open_with_clock(config.clone(), clock).await.unwrap();
        let (stop, stopped) = oneshot::channel();
        let served = server.clone();
        let task = tokio::spawn(async move { served.serve(listener, async { drop(stopped.await) }).await });
        Self { server, stop, task }
    }
}

async fn found(server: &Server, email: &str) -> Setup {
    server.init(email, &OWNERS_PASSWORD.into(), "Shop").await.unwrap()
}

impl Site {
    pub async fn new() -> Self {
        Self::of(TempDir::new().unwrap(), Database::create().await)
    }

    fn of(data: TempDir, database: Database) -> Self {
        let (data, database) = (Arc::new(data), Arc::new(database));
        Self { config: Config { database_url: database.url.clone(), ..config(&data) }, data, database }
    }

    /// Serves an organisation that is there already.
    pub async fn serve(self, setup: Setup) -> App {
        self.start(async |_| setup).await
    }

    async fn start(self, set_up: impl AsyncFnOnce(&Server) -> Setup) -> App {
        let Self { config, data, database } = self;
        let clock = Arc::new(TestClock(AtomicI64::new(1_800_000_000_000)));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let serving = Serving::start(&config, clock.clone(), listener).await;
        let http = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap();
        let agent = Agent { url: format!("http://{address}"), setup: set_up(&serving.server).await, http };
        App { data, address, agent, clock, serving: Some(serving), config, database }
    }
}

impl App {
    pub async fn start() -> Self {
        Self::start_with(|_| ()).await
    }

    pub async fn start_with(adjust: impl FnOnce(&mut Config)) -> Self {
        let data = TempDir::new().unwrap();
        let database = Database::migrated(data.path()).await;
        let mut site = Site::of(data, database);
        adjust(&mut site.config);
        site.start(async |server| found(server, "owner@example.test").await).await
    }

    pub fn server(&self) -> &Server {
        &self.serving.as_ref().unwrap().server
    }

    /// Another server on the same database, with the same tokens and clock.
    pub async fn twin(&self) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, config, clock) =
            (listener.local_addr().unwrap(), self.config.clone(), self.clock.clone());
        let serving = Serving::start(&config, clock.clone(), listener).await;
        let agent = Agent { url: format!("http://{address}"), ..self.agent.clone() };
        Self {
            data: self.data.clone(),
            address,
            agent,
            clock,
            serving: Some(serving),
            config,
            database: self.database.clone(),
        }
    }

    /// With a runner online, and a saved case of three steps that types [`PASSWORD`].
    pub async fn with_case() -> (Self, Runner, Value) {
        let app = Self::start().await;
        let runner = app.runner("laptop").await;
        let (id, lease) = app.open_recording(&runner).await;
        app.record(&id, &lease, sign_in()).await;
        let saved = app.call("finish_recording", json!({"recording_id": id})).await;
        lease.finish().await;
        (app, runner, saved["case_id"].clone())
    }

    pub async fn restart(self) -> Self {
        self.restart_after(async |_| ()).await
    }

    /// Does `work` while the server is down and has let go of its database.
    pub async fn restart_after(mut self, work: impl AsyncFnOnce(&mut Self)) -> Self {
        let Serving { server, stop, task } = self.serving.take().unwrap();
        stop.send(()).unwrap();
        task.await.unwrap().unwrap();
        drop(server);
        work(&mut self).await;
        let listener = TcpListener::bind(self.address).await.unwrap();
        Self { serving: Some(Serving::start(&self.config, self.clock.clone(), listener).await), ..self }
    }

    pub async fn other_organisation(&self) -> Agent {
        Agent { setup: found(self.server(), "other@example.test").await, ..self.agent.clone() }
    }

    pub fn advance(&self, seconds: i64) {
        self.clock.0.fetch_add(seconds * 1000, Ordering::SeqCst);
    }

    /// For states that no entrance can bring about, in SQL for both engines. Returns how many rows changed.
    pub async fn sql(&self, statement: &str) -> u64 {
        self.database.execute(self.data.path(), statement).await
    }

    /// Whether the text is anywhere in the data folder or the database.
    pub async fn holds(&self, text: &str) -> bool {
        holds(self.data.path(), text) || self.database.holds(text).await
    }

    pub fn picture_files(&self) -> usize {
        count_jpegs(&self.data.path().join("pictures"))
    }

    /// Does `work` while a file stands in place of the screenshots' folder.
    pub async fn while_screenshots_fail<T>(&self, work: impl Future<Output = T>) -> T {
        let [screenshots, aside] = ["pictures", "aside"].map(|name| self.data.path().join(name));
        std::fs::rename(&screenshots, &aside).unwrap();
        std::fs::write(&screenshots, "").unwrap();
        let outcome = work.await;
        std::fs::remove_file(&screenshots).unwrap();
        std::fs::rename(&aside, &screenshots).unwrap();
        outcome
    }
}

fn count_jpegs(path: &Path) -> usize {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| count_jpegs(&entry.path())).sum(),
        Err(_) => path.extension().is_some_and(|extension| extension == "jpg").into(),
    }
}

fn holds(path: &Path, text: &str) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), text)),
        Err(_) => std::fs::read(path).unwrap().windows(text.len()).any(|bytes| bytes == text.as_bytes()),
    }
}

impl Deref for App {
    type Target = Agent;

    fn deref(&self) -> &Agent {
        &self.agent
    }
}

impl Agent {
    /// An MCP request that has no token yet.
    pub fn request(&self, method: &str, params: Value) -> RequestBuilder {
        let request = self.http.post(format!("{}/mcp", self.url));
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        request.header("accept", "application/json, text/event-stream").json(&body)
    }

    pub async fn send(&self, request: RequestBuilder) -> Response {
        request.bearer_auth(self.setup.api_token.expose()).send().await.unwrap()
    }

    pub async fn rpc(&self, method: &str, params: Value) -> Value {
        messages(self.send(self.request(method, params)).await).await.pop().unwrap()["result"].take()
    }

    pub async fn tool(&self, name: &str, arguments: Value) -> Value {
        self.rpc("tools/call", json!({"name": name, "arguments": arguments})).await
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Value {
        let mut result = self.tool(name, arguments).await;
        assert_eq!(result["isError"], false, "{name}: {result}");
        result["structuredContent"].take()
    }

    pub async fn refusal(&self, name: &str, arguments: Value) -> String {
        let result = self.tool(name, arguments).await;
        assert_eq!(result["isError"], true, "{name}: {result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    pub async fn get(&self, url: &str) -> Response {
        self.http.get(url).send().await.unwrap()
    }

    pub async fn open_recording(&self, runner: &Runner) -> (Value, Lease) {
        let start = json!({"name": "Sign in", "start_url": format!("{SHOP}/login?next=1")});
        let (started, lease) = tokio::join!(self.call("start_recording", start), async {
            let lease = runner.claim().await;
            lease.obey().await;
            lease
        });
        (started["recording_id"].clone(), lease)
    }

    pub async fn record(&self, id: &Value, lease: &Lease, actions: Value) -> Value {
        tokio::join!(
            self.call("record_actions", json!({"recording_id": id, "actions": actions})),
            lease.obey()
        )
        .0
    }

    /// Submits a run without waiting for it, and returns its id.
    pub async fn submit(&self, case: &Value, timeout_seconds: u32) -> Value {
        let arguments = json!({"case_id": case, "wait": false, "timeout_seconds": timeout_seconds});
        self.call("run_case", arguments).await["run_id"].take()
    }

    pub async fn ended(&self, run: &Value) -> Value {
        self.call("get_run", json!({"run_id": run, "wait_seconds": 60})).await
    }

    pub async fn runners(&self) -> Value {
        self.call("list_runners", json!({})).await["runners"].take()
    }
}

/// The JSON-RPC messages of an event stream.
pub async fn messages(response: Response) -> Vec<Value> {
    let (status, body) = (response.status(), response.text().await.unwrap());
    assert_eq!(status, 200, "{body}");
    body.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok()).collect()
}

pub fn sign_in() -> Value {
    json!([
        {"action": "fill", "target": {"label": "Password"}, "value": PASSWORD},
        {"action": "click", "target": {"role": "button", "name": "Sign in"}},
        {"action": "assert_text", "value": "欢迎"},
    ])
}

pub async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    for _ in 0..3000 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("It never came true that {what}.");
}

#[track_caller]
pub fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in: {text}");
}
