//! What an import allocates. `benchmarks/memory` measures the whole process, with more kinds of file.

use serde_json::{Value, json};

use super::console::{form_with, post_form};
use super::{Project, recording, side, side_test};
use crate::support::{App, SHOP, heap};

const SIZE: usize = 6 << 20;
const MOST: usize = 6 * SIZE;

/// `file`, with its `"…"` replaced by as many of `item` as bring it to [`SIZE`].
fn filled(file: Value, item: impl ToString) -> String {
    let item = item.to_string();
    file.to_string().replace("\"…\"", &vec![&*item; SIZE / (item.len() + 1)].join(","))
}

fn export(cases: Vec<Value>) -> Value {
    json!({"format": "cuecast-project", "version": 1, "cases": cases})
}

fn case(number: usize, steps: Value) -> Value {
    json!({"key": number.to_string(), "name": number.to_string(), "base_url": SHOP, "start_url": "/", "steps": steps})
}

fn press() -> Value {
    json!({"action": "press", "key": "a"})
}

async fn assert_each_fits(files: Vec<(&str, String)>, status: u16) {
    let app = App::start().await;
    let (first, browser) = (Project::first_of(&app).await, app.browser().await);
    for (number, (name, file)) in files.into_iter().enumerate() {
        let project = first.another().await;
        let ((got, reply), usage) = if number % 2 == 0 {
            let ((got, reply), usage) = heap::measure(project.send(file, "")).await;
            ((got, reply["error"].to_string()), usage)
        } else {
            heap::measure(post_form(&browser, &project, form_with(&file))).await
        };
        assert_eq!(got, status, "{name}: {reply:.2000}");
        assert!(usage.peak <= MOST, "{name} took {} MB", usage.peak >> 20);
    }
}

#[tokio::test]
async fn a_hostile_file_is_refused_within_six_times_its_size() {
    if !heap::is_alone("a_hostile_file_is_refused_within_six_times_its_size") {
        return;
    }
    let of_frames =
        json!({"action": "click", "target": {"locator": {"frames": vec![json!({}); 2000], "element": {}}}});
    let stores = (0..9000).map(|number| format!("store | ${{a}} | v{number}\n")).collect::<String>();
    let keys = format!("sendKeys | id={} | ${{KEY_CTRL}}{}\n", "a".repeat(500), "a".repeat(900));
    let test = |lines: String| side(vec![side_test("a", &lines)]).to_string();
    let files = vec![
        ("unrelated objects", filled(json!({"rows": ["…"]}), json!({"a": 0}))),
        ("unrelated numbers", filled(json!(["…"]), 0)),
        ("a quoted string", recording("a", json!([{"type": "a", "x": "\u{7f}".repeat(SIZE)}])).to_string()),
        ("selectors", filled(recording("a", json!([{"type": "click", "selectors": ["…"]}])), json!("a"))),
        ("Recorder steps", filled(recording("a", json!(["…"])), json!({"type": "a"}))),
        (
            "commands",
            filled(
                side(vec![json!({"id": "a", "name": "a", "commands": ["…"]})]),
                json!({"command": "echo"}),
            ),
        ),
        ("copied variables", test(format!("store | {} | a\n{stores}", "a".repeat(8000)))),
        ("copied targets", test(keys.repeat(100))),
        ("groups", filled(json!({"format": "cuecast-project", "version": 1, "groups": ["…"]}), json!(["a"]))),
        ("empty evidence", filled(export(vec![case(0, json!(["…"]))]), of_frames)),
    ];
    assert_each_fits(files, 400).await;
}

#[tokio::test]
async fn a_large_file_is_imported_within_six_times_its_size() {
    if !heap::is_alone("a_large_file_is_imported_within_six_times_its_size") {
        return;
    }
    let short_steps = (0..80).map(|number| case(number, vec![press(); 1000].into())).collect();
    let upload = json!({"action": "upload", "target": {"locator": {"element": {}}}, "files": [{"name": "a", "base64": "A".repeat(SIZE)}]});
    let fill = |number| json!({"type": "change", "selectors": [format!("#f{number}")], "value": "a ".repeat(SIZE / 200)});
    let lines = format!("open | /\ntype | id=note | {}", "a".repeat(SIZE / 100));
    let files = vec![
        ("short steps", export(short_steps).to_string()),
        ("one upload", export(vec![case(0, json!([upload]))]).to_string()),
        ("long values", recording("a", (0..100).map(fill).collect()).to_string()),
        (
            "many tests",
            side((0..100).map(|number| side_test(&number.to_string(), &lines)).collect()).to_string(),
        ),
        (
            "an unknown field",
            filled(json!({"title": "a", "steps": recording("a", json!([]))["steps"], "x": ["…"]}), 0),
        ),
    ];
    assert_each_fits(files, 200).await;
}

#[tokio::test]
async fn a_small_file_costs_little_in_a_large_project() {
    if !heap::is_alone("a_small_file_costs_little_in_a_large_project") {
        return;
    }
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let step = json!({"action": "navigate", "url": "/", "context": {"title": "a".repeat(SIZE / 50)}});
    project.import(&export((0..50).map(|number| case(number, json!([step]))).collect())).await;
    let (_, usage) = heap::measure(project.import(&export(vec![case(0, json!([press()]))]))).await;
    assert!(usage.peak < SIZE / 2, "it took {} KB", usage.peak >> 10);
}
