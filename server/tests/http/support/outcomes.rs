//! Steps and results that say how they turned out.

use serde_json::{Value, json};

use super::{Agent, App, Lease, Runner, click, passed, text};

pub const REGRESSION: &str =
    "Step 2 sent POST /api/orders, which answered 500 \"库存不足\". At recording it answered 201.";

pub fn request(method: &str, path: &str, status: u16) -> Value {
    let role = if method == "GET" { "read" } else { "write" };
    let mut request =
        json!({"method": method, "path": path, "role": role, "status": status, "duration_ms": 40});
    if status >= 400 {
        (request["problem"], request["message"]) = ("status".into(), "库存不足".into());
    }
    request
}

/// The effects of a step that made one request.
pub fn sent(method: &str, path: &str, status: u16) -> Value {
    let waited_for = json!({"method": method, "path": path, "after_ms": 5, "finishes": true});
    json!({"requests": [waited_for], "outcome": {"requests": [request(method, path, status)]}})
}

/// Adds the start URL's to the effects of a first step. The helpers that send those take it out again.
pub fn with_opening(mut effects: Value, opening: Value) -> Value {
    effects["opening"] = opening;
    effects
}

pub fn take_opening(effects: Option<&mut Value>) -> Value {
    effects.and_then(Value::as_object_mut).and_then(|effects| effects.remove("opening")).unwrap_or(json!({}))
}

pub fn step(name: &str, effects: Value) -> Value {
    let mut step = click(name);
    step["effects"] = effects;
    step
}

pub fn saw(index: usize, mut observed: Value) -> Value {
    let mut result = passed(index);
    (result["opening"], result["observed"]) = (take_opening(Some(&mut observed)), observed);
    result
}

/// The result of the second step of [`App::with_order_case`], whose order is refused.
pub fn regressed() -> Value {
    let mut result = saw(1, sent("POST", "/api/orders", 500));
    (result["status"], result["failure"]) =
        ("failed".into(), json!({"kind": "regression", "message": REGRESSION}));
    result
}

impl App {
    /// Its steps open the cart, place an order, and check the page.
    pub async fn with_order_case() -> (Self, Runner, Value) {
        let app = App::start().await;
        let runner = app.runner("laptop").await;
        let steps = json!([
            step("Cart", with_opening(sent("GET", "/api/cart", 200), sent("GET", "/api/me", 200))),
            step("Order", sent("POST", "/api/orders", 201)),
            {"action": "assert", "target": null, "check": {"text_contains": "Cart"}},
        ]);
        let case = app.recorded_case(&runner, "Order", steps).await;
        (app, runner, case)
    }
}

impl Agent {
    pub async fn stored(&self, case: &Value) -> Value {
        self.read(&format!("/cases/{}", text(case))).await
    }

    /// Saves the latest steps as `edit` leaves them.
    pub async fn edit_steps(&self, case: &Value, edit: impl FnOnce(&mut Vec<Value>)) -> Value {
        let mut stored = self.stored(case).await;
        edit(stored["steps"].as_array_mut().unwrap());
        let edit = json!({"revision": stored["revision"], "steps": stored["steps"]});
        self.ok(&format!("PATCH /cases/{}", text(case)), edit).await
    }

    /// Runs a case with these results, and returns the run's id. The first that failed is the verdict.
    pub async fn replay(&self, runner: &Runner, case: &Value, results: &[Value]) -> String {
        let run = self.submit(case, 60).await;
        runner.claim().await.conclude(results).await;
        text(&run)
    }
}

impl Lease {
    pub async fn conclude(&self, results: &[Value]) {
        for result in results {
            self.step(result.clone()).await;
        }
        let failed = results.iter().find(|result| result["status"] == "failed");
        let verdict =
            failed.map(|it| json!({"verdict": "failed", "step": it["index"], "failure": it["failure"]}));
        self.verdict(verdict.unwrap_or(json!({"verdict": "passed"}))).await;
        self.finish().await;
    }

    /// Passes every step, and then says what each of the first set off.
    pub async fn teach(&self, effects: &[Value]) {
        for index in 0..self.job["work"]["run"]["cases"][0]["steps"].as_array().unwrap().len() {
            self.step(saw(index, effects.get(index).cloned().unwrap_or(json!({})))).await;
        }
        let learnt =
            |(index, effects)| json!({"index": index, "targets": [], "effects": effects, "context": {}});
        let steps: Vec<_> = effects.iter().enumerate().map(learnt).collect();
        let learnt = json!({"slot": {"case": 0}, "opening": take_opening(effects.to_vec().first_mut()), "steps": steps});
        self.post("results", json!({"results": [{"learnt": learnt}]})).await;
        self.conclude(&[]).await;
    }
}
