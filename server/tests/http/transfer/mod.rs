//! Importing and exporting.

mod bad_input;
mod console;
mod generator;
mod memory;
mod merging;
mod recorder;
mod replaying;
pub mod round_trip;
mod side;

use serde_json::{Value, json};

use crate::support::{Agent, App, SHOP, text};

/// One project, as its owner uses it.
pub struct Project {
    pub agent: Agent,
    pub path: String,
}

impl Project {
    pub async fn first_of(app: &App) -> Self {
        Self { agent: app.owner().await, path: format!("/projects/{}", app.setup.project_id) }
    }

    pub async fn another(&self) -> Self {
        let id = text(&self.agent.ok("POST /projects", json!({"name": "Another"})).await["id"]);
        let mut agent = self.agent.clone();
        agent.setup.project_id = id.as_str().into();
        Self { agent, path: format!("/projects/{id}") }
    }

    pub async fn send(&self, file: impl Into<Vec<u8>>, query: &str) -> (u16, Value) {
        let request = self.agent.http.post(format!("{}/api/v1{}/import?{query}", self.agent.url, self.path));
        let response = self.agent.send(request.body(file.into())).await;
        (response.status().as_u16(), response.json().await.unwrap())
    }

    pub async fn import_with(&self, file: &impl ToString, query: &str) -> Value {
        let (status, report) = self.send(file.to_string(), query).await;
        assert_eq!(status, 200, "{report}");
        report
    }

    pub async fn import(&self, file: &impl ToString) -> Value {
        self.import_with(file, "").await
    }

    pub async fn export(&self) -> String {
        let request = self.agent.http.get(format!("{}/api/v1{}/export", self.agent.url, self.path));
        self.agent.send(request).await.error_for_status().unwrap().text().await.unwrap()
    }

    pub async fn case(&self, item: &Value) -> Value {
        self.agent.read(&format!("/cases/{}", text(&item["id"]))).await
    }

    /// The steps of an imported case, as sentences.
    pub async fn sentences(&self, item: &Value) -> Vec<String> {
        let steps: Vec<cuecast_protocol::Step> =
            serde_json::from_value(self.case(item).await["steps"].take()).unwrap();
        steps.iter().map(|step| step.action.to_string().replace("the element matching ", "")).collect()
    }
}

/// Each item's outcome and name.
pub fn outcomes(report: &Value) -> Vec<String> {
    let items = report["items"].as_array().unwrap().iter();
    items.map(|item| format!("{} {}", text(&item["outcome"]), text(&item["name"]))).collect()
}

/// The positions in the file of an item's remarks that block it, or of those that do not.
pub fn positions(item: &Value, blocks: bool) -> Vec<u64> {
    let remarks = item["remarks"].as_array().unwrap().iter().filter(|remark| remark["blocks"] == blocks);
    remarks.filter_map(|remark| remark["position"].as_u64()).collect()
}

pub fn recording(title: &str, steps: Value) -> Value {
    let opening = json!({"type": "navigate", "url": format!("{SHOP}/login")});
    let steps = [vec![opening], steps.as_array().unwrap().clone()].concat();
    json!({"title": title, "steps": steps})
}

/// A test whose commands are lines of `command | target | value`.
pub fn side_test(name: &str, lines: &str) -> Value {
    let command = |line: &str| {
        let mut parts = line.split(" | ").map(str::trim);
        let [command, target, value] = [(); 3].map(|()| parts.next().unwrap_or_default());
        json!({"id": "", "comment": "", "command": command, "target": target, "targets": [], "value": value})
    };
    json!({"id": format!("id of {name}"), "name": name, "commands": Vec::from_iter(lines.trim().lines().map(command))})
}

pub fn side(tests: Vec<Value>) -> Value {
    json!({"id": "p", "version": "2.0", "name": "Admin", "url": SHOP, "tests": tests, "suites": [], "urls": [], "plugins": []})
}
