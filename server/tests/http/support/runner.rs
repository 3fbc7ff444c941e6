//! A runner that speaks the real protocol and has no browser.

use std::sync::atomic::{AtomicU32, Ordering};

use cuecast_protocol::PROTOCOL_VERSION;
use cuecast_protocol::runner::PREFIX;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{Agent, SHOP};

/// The scripted recorder takes a fill of this for a password.
pub const PASSWORD: &str = "quince-Lantern-47";
pub const SCREENSHOT: &str = "0123456789abcdef0123456789abcdef";
pub const JPEG: &[u8] = b"\xff\xd8\xff\xe0 a picture";

/// A screenshot that equals only those with the same text.
pub fn jpeg(text: &str) -> Vec<u8> {
    [JPEG, text.as_bytes()].concat()
}

#[derive(Clone)]
pub struct Runner {
    pub id: Value,
    agent: Agent,
}

pub struct Lease {
    pub id: String,
    pub job: Value,
    runner: Runner,
    steps_recorded: AtomicU32,
}

impl Agent {
    pub async fn runner(&self, name: &str) -> Runner {
        let mut runner = Runner { id: Value::Null, agent: self.clone() };
        let device = json!({"device_id": name, "name": name, "version": "1", "protocol": PROTOCOL_VERSION, "ephemeral": name == "ci"});
        runner.id = runner.ok("/register", device).await["runner_id"].take();
        runner
    }
}

impl Runner {
    /// The same client with a browser's credential, not yet registered.
    pub fn with_credential(agent: &Agent, credential: &Value) -> Self {
        let mut agent = agent.clone();
        agent.setup.runner_token = serde_json::from_value(credential.clone()).unwrap();
        Self { id: Value::Null, agent }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let Agent { url, setup, http } = &self.agent;
        http.request(method, format!("{url}{PREFIX}{path}")).bearer_auth(setup.runner_token.expose())
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        let response = self.request(Method::POST, path).json(&body).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    pub async fn put(&self, path: &str, body: Vec<u8>) -> (u16, Value) {
        let response = self.request(Method::PUT, path).body(body).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    async fn ok(&self, path: &str, body: Value) -> Value {
        let (status, reply) = self.post(path, body).await;
        assert_eq!(status, 200, "{path}: {reply}");
        reply
    }

    pub async fn poll(&self, claim_id: &str, wait_ms: u32) -> Option<Lease> {
        let claim = json!({"runner_id": self.id, "claim_id": claim_id, "wait_ms": wait_ms});
        let lease = self.ok("/claim", claim).await["lease"].take();
        let id = lease["id"].as_str()?.to_owned();
        Some(Lease { id, job: lease["job"].clone(), runner: self.clone(), steps_recorded: 0.into() })
    }

    pub async fn claim(&self) -> Lease {
        self.poll(&rand::random::<u64>().to_string(), 20_000).await.expect("a job")
    }
}

impl Lease {
    pub async fn status_of(&self, path: &str, body: Value) -> u16 {
        self.runner.post(&format!("/leases/{}/{path}", self.id), body).await.0
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.runner.ok(&format!("/leases/{}/{path}", self.id), body).await
    }

    pub async fn put_screenshot(&self, id: &str, bytes: &[u8]) -> u16 {
        let request = self.runner.request(Method::PUT, &format!("/leases/{}/pictures/{id}", self.id));
        request.body(bytes.to_vec()).send().await.unwrap().status().as_u16()
    }

    pub async fn step(&self, result: Value) {
        self.post("results", json!({"results": [{"step": {"slot": {"case": 0}, "result": result}}]})).await;
    }

    pub async fn verdict(&self, verdict: Value) {
        let outcome = json!({"case": {"slot": {"case": 0}, "verdict": verdict, "duration_ms": 90}});
        self.post("results", json!({"results": [outcome]})).await;
    }

    pub async fn finish(&self) {
        self.post("finish", json!({})).await;
    }

    pub async fn pass(&self) {
        for index in 0..self.job["work"]["run"]["cases"][0]["steps"].as_array().unwrap().len() {
            self.step(passed(index)).await;
        }
        self.verdict(json!({"verdict": "passed"})).await;
        self.finish().await;
    }

    pub async fn fail(&self, index: usize, failure: Value) {
        let mut result = passed(index);
        (result["status"], result["failure"]) = ("failed".into(), failure.clone());
        self.step(result).await;
        self.verdict(json!({"verdict": "failed", "step": index, "failure": failure})).await;
        self.finish().await;
    }

    pub async fn next_command(&self, wait_ms: u32) -> Value {
        self.post("commands/next", json!({"after": 0, "wait_ms": wait_ms})).await
    }

    /// Answers the next command as if all of it had worked.
    pub async fn obey(&self) {
        let snapshot = json!({"url": SHOP, "title": "Shop", "outline": "button \"Sign in\" [e1]"});
        self.answer(json!({"status": "ok", "snapshot": snapshot}), usize::MAX).await;
    }

    pub async fn obey_unless_stopped(&self) -> bool {
        let next = self.next_command(20_000).await;
        if next["command"].is_object() {
            self.obey().await;
        }
        next["stop"].is_null()
    }

    /// Answers the next command, recording its first `completed` actions as they were written. A press of a
    /// screenshot's id gets that screenshot.
    pub async fn answer(&self, outcome: Value, completed: usize) {
        let next = self.next_command(20_000).await["command"].take();
        let actions = next["command"]["actions"].as_array().into_iter().flatten().take(completed);
        let mut steps: Vec<_> = actions.map(|action| action["step"].clone()).collect();
        let mut secrets = Vec::new();
        for step in steps.iter_mut().filter(|step| step["value"] == PASSWORD) {
            step["value"] = "{{secret:1}}".into();
            secrets.push(json!({"name": "1", "value": PASSWORD, "origins": [SHOP]}));
        }
        for step in steps
            .iter_mut()
            .filter(|step| step["key"].as_str().is_some_and(|key| key.len() == SCREENSHOT.len()))
        {
            step["picture"] = json!({"id": step["key"], "width": 1280, "height": 800});
        }
        let first_step = self.steps_recorded.fetch_add(steps.len() as u32, Ordering::SeqCst);
        let reply = json!({"outcome": outcome, "first_step": first_step, "steps": steps, "secrets": secrets});
        self.post(&format!("commands/{}/reply", next["sequence"]), reply).await;
    }
}

pub fn passed(index: usize) -> Value {
    let target = json!({"x": 440, "y": 300, "width": 400, "height": 48});
    json!({
        "index": index,
        "status": "passed",
        "duration_ms": 30,
        "url": SHOP,
        "log": ["Waited for the element to be stable"],
        "answered_by": "worker",
        "picture": {"id": SCREENSHOT, "width": 1280, "height": 800, "target": target},
    })
}
