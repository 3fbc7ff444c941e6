//! Cases whose steps have recorded locators, and runs that heal them.

use serde_json::{Value, json};

use super::outcomes::take_opening;
use super::{Agent, JPEG, Runner, SHOP, passed, text};

pub fn button(name: &str) -> Value {
    json!({"element": {"kind": "command", "tag": "button", "role": "button", "name": name}})
}

/// A stored step.
pub fn click(name: &str) -> Value {
    json!({"action": "click", "target": {"locator": button(name)}})
}

impl Agent {
    /// Saves a case with exactly these stored steps, and returns its id.
    pub async fn recorded_case(&self, runner: &Runner, name: &str, mut steps: Value) -> Value {
        let opening = take_opening(steps.pointer_mut("/0/effects"));
        let start =
            json!({"name": name, "start_url": SHOP, "wait_seconds": 0, "project_id": self.setup.project_id});
        let id = self.call("start_recording", start).await["recording_id"].take();
        let lease = runner.claim().await;
        lease.obey().await;
        for id in steps.as_array().unwrap().iter().filter_map(|step| step["picture"]["id"].as_str()) {
            lease.put_screenshot(id, JPEG).await;
        }
        let actions = json!({"recording_id": id, "actions": [{"action": "press", "value": "a"}]});
        tokio::join!(self.call("record_actions", actions), async {
            let sequence = lease.next_command(20_000).await["command"]["sequence"].take();
            let reply = json!({"outcome": {"status": "ok"}, "opening": opening, "first_step": 0, "steps": steps, "secrets": []});
            lease.post(&format!("commands/{sequence}/reply"), reply).await;
        });
        let case = self.call("finish_recording", json!({"recording_id": id})).await["case_id"].take();
        lease.finish().await;
        case
    }

    /// Runs a case that passes by healing the step at `index` to `new`. Returns the run's id and the case's job.
    pub async fn heal(&self, runner: &Runner, case: &Value, index: usize, new: Value) -> (String, Value) {
        let run = self.submit(case, 60).await;
        let lease = runner.claim().await;
        let job = lease.job["work"]["run"]["cases"][0].clone();
        let mut result = passed(index);
        let old = &job["steps"][index]["target"]["locator"];
        result["repairs"] =
            json!([{"old": old, "new": new, "reason": "it is the form's only submit button"}]);
        lease.step(result).await;
        lease.pass().await;
        (text(&run), job)
    }

    pub async fn repairs(&self, state: &str) -> Vec<Value> {
        let page = self.read(&format!("/projects/{}/repairs?state={state}", self.setup.project_id)).await;
        page["items"].as_array().unwrap().clone()
    }
}
