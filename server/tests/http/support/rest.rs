//! A client of the REST API.

use serde_json::{Value, json};

use super::{Agent, App, Runner, SHOP, sign_in};

pub const OWNERS_PASSWORD: &str = "owner's password";

impl Agent {
    /// The same client with another credential: an API token or a session.
    pub fn with(&self, secret: &Value) -> Self {
        let mut agent = self.clone();
        agent.setup.api_token = serde_json::from_value(secret.clone()).unwrap();
        agent
    }

    /// `route` is such as `GET /projects`.
    pub async fn rest(&self, route: &str, body: Value) -> (u16, Value) {
        let (method, path) = route.split_once(' ').unwrap();
        let request = self.http.request(method.parse().unwrap(), format!("{}/api/v1{path}", self.url));
        let response = self.send(if body.is_null() { request } else { request.json(&body) }).await;
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    pub async fn ok(&self, route: &str, body: Value) -> Value {
        let (status, reply) = self.rest(route, body).await;
        assert!(status < 300, "{route}: {status} {reply}");
        reply
    }

    pub async fn read(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null).await
    }

    /// The status and the message.
    pub async fn refused(&self, route: &str, body: Value) -> String {
        let (status, reply) = self.rest(route, body).await;
        format!(
            "{status} {}",
            reply["error"]["message"].as_str().unwrap_or_else(|| panic!("{route}: {reply}"))
        )
    }

    pub async fn signed_in(&self, email: &str, password: &str) -> Self {
        self.with(&self.ok("POST /session", json!({"email": email, "password": password})).await["secret"])
    }

    /// Makes a group, a plan or an environment in the first project, and returns its id.
    pub async fn make(&self, kind: &str, body: Value) -> String {
        text(&self.ok(&format!("POST /projects/{}/{kind}", self.setup.project_id), body).await["id"])
    }

    pub async fn token(&self, mut fields: Value) -> Value {
        fields["name"] = "A token".into();
        self.ok("POST /tokens", fields).await
    }

    /// Invites an address, and accepts for it.
    pub async fn colleague(&self, email: &str, role: &str) -> (Self, String) {
        let code = self.ok("POST /invitations", json!({"email": email, "role": role})).await["code"].take();
        let joined = self.ok("POST /join", json!({"code": code, "password": OWNERS_PASSWORD})).await;
        (self.with(&joined["secret"]), text(&joined["user_id"]))
    }

    /// Records the three steps of [`sign_in`]. `start` and `finish` add to those calls' arguments.
    pub async fn save_case(&self, runner: &Runner, mut start: Value, mut finish: Value) -> String {
        (start["start_url"], start["wait_seconds"]) = (SHOP.into(), 0.into());
        let id = self.call("start_recording", start).await["recording_id"].take();
        let lease = runner.claim().await;
        lease.obey().await;
        self.record(&id, &lease, sign_in()).await;
        finish["recording_id"] = id;
        let case = text(&self.call("finish_recording", finish).await["case_id"]);
        lease.finish().await;
        case
    }
}

impl App {
    pub async fn owner(&self) -> Agent {
        self.signed_in("owner@example.test", OWNERS_PASSWORD).await
    }

    /// Only ever named in jobs, like [`SHOP`].
    pub async fn allow_remote_shop(&self) {
        let route = format!("PUT /projects/{}/allowed-origins", self.setup.project_id);
        self.owner().await.ok(&route, json!({"origins": ["https://shop.example"]})).await;
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}
