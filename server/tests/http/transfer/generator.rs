//! Seeded projects, made as people make them and never by importing.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Map, Value, json};

use super::Project;
use crate::support::{Agent, PASSWORD, Runner, SCREENSHOT, SHOP, text};

/// Few, so that namesakes are common, and some look like the keys that an export makes.
const NAMES: [&str; 6] = ["a", "a #2", "a / a", "订单", "<b>\"x\" & 'y'\\", "a (imported)"];
const PIECES: [&str; 9] = ["Save", "茶", " ", "\"", "\\", "\n", "<i>", "{{{{", "🫖\u{1}"];

/// The fields of a step that hold free text.
const TEXT_FIELDS: [&str; 12] = [
    "title",
    "url",
    "name",
    "text",
    "value",
    "option",
    "held",
    "label",
    "css",
    "message",
    "pattern",
    "text_matches",
];

/// The flag is for recordings that are past every limit on what people write.
pub struct Generator(StdRng, bool);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed), false)
    }

    pub fn oversized(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed), true)
    }

    /// Makes some of the texts longer than 256 KB, and no longer patterns, as marking a secret may.
    fn lengthen(&mut self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.lengthen(item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match field {
                Value::String(text) if TEXT_FIELDS.contains(&name.as_str()) && self.0.random_ratio(1, 25) => {
                    *text += &format!("({}", "长".repeat(90_000));
                }
                other => self.lengthen(other),
            }),
            _ => {}
        }
    }

    fn oversize(&mut self, steps: &mut Vec<Value>, secrets: &mut Vec<Value>) {
        steps.iter_mut().for_each(|step| self.lengthen(step));
        if self.0.random_ratio(1, 4) {
            let typing = |number: u32| json!({"action": "navigate", "url": format!("/{{{{secret:{}}}}}", 2 + number % 200)});
            steps.extend((0..1000).map(typing));
            secrets.extend(
                (2..202).map(|name| json!({"name": name.to_string(), "value": PASSWORD, "origins": [SHOP]})),
            );
        }
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.0.random_range(0..options.len())].clone()
    }

    fn text(&mut self) -> String {
        (0..3).fold("t".to_owned(), |text, _| text + self.pick(&PIECES))
    }

    fn perhaps<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty() && self.0.random()).then(|| self.pick(options))
    }

    /// `always`, with some of the fields of `perhaps`.
    fn object(&mut self, always: Value, perhaps: Value) -> Value {
        let chosen = perhaps.as_object().unwrap().clone().into_iter().filter(|_| self.0.random());
        always.as_object().unwrap().clone().into_iter().chain(chosen).collect::<Map<_, _>>().into()
    }

    fn evidence(&mut self) -> Value {
        let cell = json!({"text": self.text(), "column": self.text(), "place": 2});
        let scope = json!({"kind": self.pick(&["row", "dialog", "month"]), "key": [cell], "also": [cell], "beside": self.text(), "width": 5});
        let clue = json!([self.pick(&["id", "test_id", "near"]), self.text()]);
        let more = json!({
            "role": "button", "name": self.text(), "scopes": [scope], "clues": [clue], "language": "zh", "path": "form/div2",
            "twins": [{"role": "link", "lacks": [0], "has": [clue]}], "box": [-1, 2, 30, 40],
            "among_twins": {"index": 1, "of": 3}, "among_equals": {"index": 0, "of": 2},
        });
        let kind = self.pick(&["command", "field", "content"]);
        self.object(json!({"kind": kind, "tag": "button"}), more)
    }

    fn target(&mut self) -> Value {
        let alternatives =
            json!([[{"css": self.text()}, {"aria": {"name": self.text()}}], [{"link_text": self.text()}]]);
        let frames = json!([{"url": "/frame"}, {"index": 2}, {"element": alternatives}]);
        let row = json!({"selector": {"role": {"role": "row"}}, "has_text": self.text()});
        let targets = [
            json!({"locator": {"element": self.evidence()}}),
            json!({"locator": {"frames": [self.evidence()], "element": self.evidence()}}),
            json!({"query": {"selector": {"label": self.text()}, "within": row}}),
            json!({"selectors": {"opened_tabs": 1, "frames": frames, "alternatives": alternatives}}),
        ];
        self.pick(&targets)
    }

    fn action(&mut self) -> Value {
        let (target, value) = (self.target(), self.text());
        let wording = self.pick(&["text_contains", "text_equals", "text_lacks", "value"]);
        let of_page = self.pick(&["url", "title", "text_matches"]);
        let checks = [
            json!({wording: value}),
            json!("visible"),
            json!("hidden"),
            json!({"checked": false}),
            json!({"count": 2}),
        ];
        let actions = [
            json!({"action": "navigate", "url": "/a?b={{$unique}}"}),
            json!({"action": self.pick(&["click", "double_click", "right_click", "hover", "check", "uncheck"]), "target": target}),
            json!({"action": "fill", "target": target, "value": value, "keys": true, "held": self.text()}),
            json!({"action": "fill", "target": target, "value": "{{secret:1}}"}),
            json!({"action": "select", "target": target, "option": value}),
            json!({"action": "press", "target": self.perhaps(std::slice::from_ref(&target)), "key": "Control+Enter"}),
            json!({"action": "scroll", "target": null, "top": 40}),
            json!({"action": "drag", "target": target, "to": self.target(), "at": [10, 990]}),
            json!({"action": "upload", "target": target, "files": [{"name": value, "base64": "AAE="}]}),
            json!({"action": "assert", "target": target, "check": self.pick(&checks)}),
            json!({"action": "assert", "target": null, "check": {of_page: "/a+"}}),
            json!({"action": "capture", "target": target, "variable": "订单号", "pattern": "(\\d+)"}),
            json!({"action": "unsupported", "command": "runScript", "details": value}),
        ];
        self.pick(&actions)
    }

    fn step(&mut self, may_be_disabled: bool) -> Value {
        let request = json!({"method": "POST", "path": "/a/*", "after_ms": 12, "finishes": false, "headers_only": true, "among_polls": true});
        let answered = json!({
            "origin": "https://api.example", "operation": self.text(), "delayed": true, "status": 200, "problem": "body",
            "code": "500", "message": self.text(), "html": true, "duration_ms": 40,
        });
        let answered = self.object(json!({"method": "POST", "path": "/a/*", "role": "write"}), answered);
        let outcome = json!({
            "requests": [answered], "errors": [{"field": self.text(), "message": ""}, {"message": self.text()}],
            "notices": [self.text()], "exceptions": [self.text()], "page": "sign_in", "download": true,
        });
        let effects = json!({
            "outcome": self.object(json!({}), outcome),
            "navigates": true, "routes": true, "opens_tab": true, "closes_tab": true, "animates": true, "press_only": true,
            "drop_ignored": true, "dialogs": ["alert", "beforeunload"], "requests": [request],
        });
        let mut more = json!({
            "effects": self.object(json!({}), effects), "context": {"url": SHOP, "title": self.text()}, "timeout_ms": 1500, "cut_off": true, "must_move": true,
            "picture": {"id": SCREENSHOT, "width": 1280, "height": 800}, "healing": false, "ignore_outcome": true, "disabled": may_be_disabled,
        });
        let action = self.action();
        if action["action"] != "assert" && action["action"] != "capture" {
            (more["dialog"], more["dialog_says"]) =
                (json!({"accept": true, "text": self.text()}), self.text().into());
        }
        self.object(action, more)
    }

    fn login(&mut self, cases: &[String]) -> Option<Value> {
        let check = json!({"value": self.text(), "target": {"role": "banner"}, "action": "assert_text"});
        self.perhaps(cases).map(|case| json!({"case_id": case, "path": "/account", "check": check}))
    }

    async fn record(&mut self, agent: &Agent, runner: &Runner, start: Value) -> String {
        let id = agent.call("start_recording", start).await["recording_id"].take();
        let lease = runner.claim().await;
        lease.obey().await;
        let mut steps: Vec<_> = (0..self.0.random_range(1..12)).map(|index| self.step(index > 0)).collect();
        let mut secrets =
            vec![json!({"name": "1", "value": PASSWORD, "origins": [SHOP, "https://sso.example"]})];
        if self.1 {
            self.oversize(&mut steps, &mut secrets);
        }
        let acting = agent.call(
            "record_actions",
            json!({"recording_id": id, "actions": [{"action": "press", "value": "a"}]}),
        );
        let answering = async {
            let sequence = lease.next_command(20_000).await["command"]["sequence"].take();
            let outcome = json!({"status": "ok", "snapshot": {"url": SHOP, "title": "", "outline": ""}});
            let effects = &steps[steps.len() - 1]["effects"];
            let opening = json!({"requests": effects.get("requests").unwrap_or(&json!([])), "outcome": effects["outcome"]});
            let reply = json!({"outcome": outcome, "opening": opening, "first_step": 0, "steps": steps, "secrets": secrets});
            lease.post(&format!("commands/{sequence}/reply"), reply).await
        };
        tokio::join!(acting, answering);
        let case = text(&agent.call("finish_recording", json!({"recording_id": id})).await["case_id"]);
        lease.finish().await;
        case
    }

    pub async fn fill(&mut self, project: &Project, recorder: &Agent, runner: &Runner) {
        let agent = &project.agent;
        let settings = json!({"viewport": {"width": 900, "height": 700}, "maximised": true, "step_timeout_ms": 4000, "healing": false,
            "ignored_addresses": ["/ads/*"], "ignored_messages": ["即将过期", "ResizeObserver"],
            "interruptions": [{"text": "系统公告", "click": {"name": "知道了"}}]});
        agent.ok(&format!("PATCH {}", project.path), self.object(json!({}), settings)).await;
        let origins = Vec::from_iter(self.perhaps(&["https://shop.example"]));
        agent.ok(&format!("PUT {}/allowed-origins", project.path), json!({"origins": origins})).await;
        let (mut groups, mut environments, mut cases) = (Vec::new(), Vec::new(), Vec::new());
        for name in &NAMES[..self.0.random_range(0..5)] {
            groups
                .push(agent.make("groups", json!({"name": name, "parent_id": self.perhaps(&groups)})).await);
        }
        for name in &NAMES[3..self.0.random_range(3..6)] {
            let base_url = self.perhaps(&[SHOP, "http://localhost:4000/cn"]);
            environments.push(agent.make("environments", json!({"name": name, "base_url": base_url})).await);
        }
        for _ in 0..self.0.random_range(2..6) {
            // It is within the limit until it is encoded.
            let query = if self.1 && self.0.random() { "长".repeat(2000) } else { "b".to_owned() };
            let start = json!({"project_id": agent.setup.project_id, "name": self.pick(&NAMES), "group_id": self.perhaps(&groups),
                "environment": self.perhaps(&environments), "start_url": format!("{SHOP}/a?{query}"), "wait_seconds": 0});
            cases.push(self.record(recorder, runner, start).await);
        }
        for id in &environments {
            let old = agent.read(&format!("/environments/{id}")).await;
            let new = json!({"name": old["name"], "base_url": old["base_url"], "variables": {"z": self.text(), "用户": ""}, "login": self.login(&cases)});
            agent.ok(&format!("PUT /environments/{id}"), new).await;
            agent
                .ok(
                    &format!("PUT /environments/{id}/secrets/pin"),
                    json!({"value": PASSWORD, "origin": SHOP}),
                )
                .await;
        }
        for _ in 0..self.0.random_range(0..4) {
            let chosen: Vec<_> =
                cases[1..].iter().filter(|_| self.0.random()).chain(&cases[..1]).cloned().collect();
            let plan = json!({"name": self.pick(&NAMES[..2]), "case_ids": chosen, "login": self.login(&cases),
                "policy": self.pick(&["run_all", "stop_on_first_failure"]), "environment_id": self.perhaps(&environments)});
            agent.make("plans", plan).await;
        }
        if let Some(id) = self.perhaps(&cases) {
            agent.ok(&format!("PATCH /cases/{id}"), json!({"revision": 1, "incognito": true})).await;
        }
        if let Some(id) = self.perhaps(&cases) {
            agent.ok(&format!("DELETE /cases/{id}"), Value::Null).await;
        }
    }
}
