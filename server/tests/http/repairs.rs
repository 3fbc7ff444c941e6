use serde_json::{Value, json};

use crate::support::{Agent, App, Runner, assert_says, button, click, text};

struct Bench {
    app: App,
    owner: Agent,
    runner: Runner,
    case: Value,
}

impl Bench {
    async fn with(steps: Value) -> Self {
        let app = App::start().await;
        let (owner, runner) = (app.owner().await, app.runner("laptop").await);
        let case = app.recorded_case(&runner, "Notes", steps).await;
        Self { app, owner, runner, case }
    }

    /// Returns the rejections that the runner was given.
    async fn heal(&self, index: usize, new: Value) -> Value {
        self.app.heal(&self.runner, &self.case, index, new).await.1["rejected_repairs"].take()
    }

    /// The route for a decision about the one repair that waits.
    async fn route(&self, decision: &str) -> String {
        let waiting = self.app.repairs("waiting").await;
        assert_eq!(waiting.len(), 1);
        format!("POST /repairs/{}/{decision}", text(&waiting[0]["id"]))
    }

    async fn read(&self) -> Value {
        self.app.read(&format!("/cases/{}", text(&self.case))).await
    }

    async fn edit(&self, steps: Value) {
        let edit = json!({"revision": self.read().await["revision"], "steps": steps});
        self.owner.ok(&format!("PATCH /cases/{}", text(&self.case)), edit).await;
    }

    async fn names(&self) -> Value {
        let steps = self.read().await["steps"].take();
        steps
            .as_array()
            .unwrap()
            .iter()
            .map(|step| step["target"]["locator"]["element"]["name"].clone())
            .collect()
    }
}

fn pictured(mut step: Value, digit: &str) -> Value {
    step["picture"] = json!({"id": digit.repeat(32), "width": 1280, "height": 800});
    step
}

fn in_row(name: &str, key: &str) -> Value {
    let mut locator = button(name);
    locator["element"]["scopes"] = json!([{"kind": "row", "key": [{"text": key}]}]);
    locator
}

#[tokio::test]
async fn the_same_repair_made_by_many_runs_is_one_item() {
    let bench = Bench::with(json!([click("Create")])).await;
    for left in [10, 20, 30] {
        let mut moved = button("Add");
        moved["element"]["box"] = json!([left, 0, 80, 30]);
        bench.heal(0, moved).await;
    }
    bench.app.advance(1);
    bench.heal(0, button("Keep")).await;
    let items = bench.app.repairs("waiting").await;
    let seen: Vec<_> =
        items.iter().map(|item| json!([item["new"]["element"]["name"], item["times"]])).collect();
    assert_eq!(json!(seen), json!([["Keep", 1], ["Add", 3]]));
}

#[tokio::test]
async fn accepting_makes_one_revision_and_finds_its_step_after_an_edit() {
    let bench = Bench::with(json!([click("New"), click("Create")])).await;
    bench.heal(1, button("Add")).await;
    bench.edit(json!([click("Menu"), click("New"), click("Create"), click("Close")])).await;
    assert_eq!(bench.app.repairs("waiting").await[0]["step"], 3);

    let accept = bench.route("accept").await;
    for _ in 0..2 {
        let item = bench.owner.ok(&accept, Value::Null).await;
        assert_eq!((&item["accepted_in"], &item["decided_by"]), (&json!(3), &json!("owner@example.test")));
    }
    assert_eq!(bench.names().await, json!(["Menu", "New", "Add", "Close"]));
    let latest = bench.app.read(&format!("/cases/{}/revisions", text(&bench.case))).await[0].take();
    assert_eq!((&latest["revision"], &latest["note"]), (&json!(3), &json!({"repaired": 3})));
    assert_says(bench.owner.refused(&accept.replace("accept", "reject"), Value::Null).await, "as revision 3");

    bench.edit(json!([click("Create")])).await;
    bench.heal(0, button("Add")).await;
    assert_eq!(bench.route("accept").await, accept, "the old locator is back, so the repair waits again");
}

#[tokio::test]
async fn of_two_steps_on_identical_elements_only_the_healed_one_changes() {
    let bench = Bench::with(json!([pictured(click("Next"), "a"), pictured(click("Next"), "b")])).await;
    bench.heal(1, button("Continue")).await;
    bench.owner.ok(&bench.route("accept").await, Value::Null).await;
    assert_eq!(bench.names().await, json!(["Next", "Continue"]));
}

#[tokio::test]
async fn without_screenshots_a_repair_still_keeps_off_its_steps_twin_on_another_page() {
    let on = |page: &str| json!({"action": "click", "target": {"locator": button("Next")}, "context": {"url": page}});
    let bench = Bench::with(json!([on("/cart"), on("/pay")])).await;
    bench.heal(1, button("Pay now")).await;
    let accept = bench.route("accept").await;
    let healed = bench.read().await["steps"][1].take();
    bench.edit(json!([on("/cart")])).await;
    assert_says(bench.owner.refused(&accept, Value::Null).await, "409");
    bench.edit(json!([click("Menu"), on("/cart"), healed])).await;
    bench.owner.ok(&accept, Value::Null).await;
    assert_eq!(bench.names().await, json!(["Menu", "Next", "Pay now"]));
}

#[tokio::test]
async fn a_deleted_step_that_is_sent_again_without_its_id_gets_its_repair_back() {
    let on = |page: &str| json!({"action": "click", "target": {"locator": button("Next")}, "context": {"url": page}});
    let bench = Bench::with(json!([on("/cart"), on("/pay")])).await;
    bench.heal(1, button("Pay now")).await;
    let accept = bench.route("accept").await;
    bench.edit(json!([on("/cart")])).await;
    bench.edit(json!([on("/cart"), on("/gift")])).await;
    assert_says(bench.owner.refused(&accept, Value::Null).await, "409");
    bench.edit(json!([on("/cart"), on("/gift"), on("/pay")])).await;
    bench.owner.ok(&accept, Value::Null).await;
    assert_eq!(bench.names().await, json!(["Next", "Next", "Pay now"]));
}

#[tokio::test]
async fn a_rejected_repair_is_accepted_only_after_the_rejection_is_undone() {
    let bench = Bench::with(json!([click("Create")])).await;
    bench.heal(0, button("Add")).await;
    let accept = bench.route("accept").await;
    bench.owner.ok(&accept.replace("accept", "reject"), Value::Null).await;
    assert_says(bench.owner.refused(&accept, Value::Null).await, "409 owner@example.test has rejected");
    assert_eq!(bench.names().await, json!(["Create"]));
    bench.owner.ok(&accept.replace("accept", "reopen"), Value::Null).await;
    bench.owner.ok(&accept, Value::Null).await;
    assert_eq!(bench.names().await, json!(["Add"]));
}

#[tokio::test]
async fn a_repair_whose_step_has_changed_stops_waiting_and_cannot_be_accepted() {
    let bench = Bench::with(json!([click("Create")])).await;
    bench.heal(0, button("Add")).await;
    let accept = bench.route("accept").await;
    bench.edit(json!([click("Import")])).await;
    assert_eq!((bench.app.repairs("waiting").await.len(), bench.app.repairs("outdated").await.len()), (0, 1));
    assert_says(bench.owner.refused(&accept, Value::Null).await, "409 The case has been edited");
    assert_eq!(bench.names().await, json!(["Import"]));
}

#[tokio::test]
async fn a_locator_keeps_its_variables_or_is_not_accepted() {
    let capture = |name: &str| json!({"action": "capture", "target": null, "variable": name});
    let edit = json!({"action": "click", "target": {"locator": in_row("Edit", "{{order}}")}});
    let bench = Bench::with(json!([capture("order"), capture("user"), edit])).await;
    bench.heal(2, in_row("Modify", "A-1042")).await;
    let pinned = bench.route("accept").await;
    assert_says(bench.owner.refused(&pinned, Value::Null).await, "finds its element by {{order}}");
    bench.owner.ok(&pinned.replace("accept", "reject"), Value::Null).await;

    bench.heal(2, in_row("Modify for {{user}}", "{{order}}")).await;
    let accept = bench.route("accept").await;
    bench.edit(json!([capture("order"), edit])).await;
    assert_says(bench.owner.refused(&accept, Value::Null).await, "would use {{user}}");
    bench.edit(json!([capture("user"), capture("order"), edit])).await;
    bench.owner.ok(&accept, Value::Null).await;
    assert_eq!(
        bench.read().await["steps"][2]["target"]["locator"],
        in_row("Modify for {{user}}", "{{order}}")
    );
}

#[tokio::test]
async fn a_rejection_goes_to_the_runner_with_its_step_until_it_is_taken_back() {
    let create = pictured(click("Create"), "a");
    let bench = Bench::with(json!([create])).await;
    bench.heal(0, button("Publish")).await;
    let reject = bench.route("reject").await;
    bench.owner.ok(&reject, Value::Null).await;

    bench.edit(json!([click("New"), create])).await;
    let rejections = json!([{"step": 1, "target": 0, "new": button("Publish")}]);
    assert_eq!(bench.heal(1, button("Add")).await, rejections);
    bench.owner.ok(&bench.route("accept").await, Value::Null).await;
    assert_eq!(bench.heal(0, button("Fresh")).await, rejections, "it outlasts another repair of the step");

    assert_eq!(bench.owner.ok(&reject.replace("reject", "reopen"), Value::Null).await["state"], "outdated");
    assert_eq!(bench.heal(0, button("Fresh")).await, Value::Null);
}
