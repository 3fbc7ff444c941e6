//! Files as editors and shells leave them, broken files, and files past the limits.

use serde_json::{Value, json};

use super::round_trip::FIRST_EXPORT;
use super::{Project, outcomes, recording, side, side_test};
use crate::support::{App, assert_says, text};

fn samples() -> [Value; 3] {
    let click = json!([{"type": "click", "selectors": [["aria/保存"]]}]);
    let side = side(vec![side_test("保存", "open | /\nclick | id=save")]);
    [recording("保存", click), side, serde_json::from_str(FIRST_EXPORT).unwrap()]
}

/// Variables are the user's own names, so one more of those is no unknown field.
fn with_extra_fields(mut value: Value) -> Value {
    match &mut value {
        Value::Array(items) => items.iter_mut().for_each(|item| *item = with_extra_fields(item.take())),
        Value::Object(fields) => {
            let inner = fields.iter_mut().filter(|(name, _)| *name != "variables");
            inner.for_each(|(_, field)| *field = with_extra_fields(field.take()));
            fields.insert("x-added-later".into(), json!({"by": ["another tool"]}));
        }
        _ => {}
    }
    value
}

#[tokio::test]
async fn a_bom_crlf_utf16_or_extra_fields_import_as_a_clean_file_does() {
    let app = App::start().await;
    let first = Project::first_of(&app).await;
    for sample in samples() {
        let clean = first.another().await;
        clean.import(&sample).await;
        let marked = format!("\u{feff}{sample:#}\n").replace('\n', "\r\n");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let extended = with_extra_fields(sample).to_string();
        for file in [marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), extended.into()]
        {
            let project = first.another().await;
            let (status, reply) = project.send(file, "").await;
            assert_eq!(status, 200, "{reply}");
            assert_eq!(project.export().await, clean.export().await);
        }
    }
}

#[tokio::test]
async fn a_broken_or_foreign_file_gets_its_place_and_cause_and_changes_nothing() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let before = project.export().await;
    let changed = |pointer: &str, value: Value| {
        let mut file: Value = serde_json::from_str(FIRST_EXPORT).unwrap();
        *file.pointer_mut(pointer).unwrap() = value;
        file.to_string().into_bytes()
    };
    let bytes = |file: Value| file.to_string().into_bytes();
    let clicks = |count| Value::from(vec![json!({"type": "click", "selectors": ["a"]}); count]);
    let doubling =
        (0..10).map(|level| side_test(&format!("t{level}"), &format!("run | t{}\n", level + 1).repeat(9)));
    let doubling = doubling.chain([side_test("t10", "")]);
    let mut lost = side(vec![side_test("a", "open | /")]);
    lost["suites"] = json!([{"name": "s", "tests": ["gone"]}]);
    let cases: Vec<(Vec<u8>, &str)> = vec![
        (b" \r\n".into(), "file: is empty"),
        (
            b"{\n \"title\": \"a\",\n \"steps\": [{\"ty".into(),
            "file: ends at line 3, column 15, before its JSON does",
        ),
        (b"<html>".into(), "file: is not JSON at line 1, column 1"),
        (
            b"{\"title\":\n \"\xb1\xa3\xb4\xe6\", \"steps\": []}".into(),
            "is not UTF-8 or UTF-16 at line 2, column 3",
        ),
        (bytes(json!({"name": "a package"})), "is JSON, but at its top there is neither"),
        (bytes(json!([1])), "is JSON, but"),
        ("[".repeat(100_000).into(), "is nested more than 32 levels deep at line 1, column 33"),
        (vec![b' '; (64 << 20) + 1], "larger than 64 MB"),
        (
            bytes(recording("a", json!([{"type": "change", "selectors": ["a"], "value": 1234}]))),
            "file.steps[1].value: must be a string",
        ),
        (
            bytes(recording("a", json!([{"type": "waitForElement", "selectors": ["a"], "count": "9"}]))),
            "file.steps[1].count: must be a whole number",
        ),
        (bytes(recording("a", json!(["click"]))), "file.steps[1]: must be an object"),
        (bytes(recording("a", json!([{"type": "click"}]))), "file.steps[1].selectors: "),
        (
            bytes(recording("a", json!([{"type": "close", "target": "Main"}]))),
            "steps[1].target: must be \"main\"",
        ),
        (bytes(json!({"title": "a", "steps": clicks(1)})), "file.steps: must open an http or https URL"),
        (bytes(recording("a", clicks(1001))), "must come to between 1 and 1000 steps"),
        (bytes(lost), "file.suites[0].tests[0]: names something that is not in the file"),
        (bytes(side(doubling.collect())), "has more than 100000 steps in all"),
        (changed("/version", json!(3)), "has version 3 of the format, and this server reads up to 2"),
        (changed("/plans/0/cases/0", json!("gone")), "file.plans[0].cases[0]: names something"),
        (changed("/cases/1/steps/0/action", json!("dance")), "file.cases[1].steps[0]"),
        (
            changed("/cases/1/steps/0", json!({"action": "navigate", "url": "javascript:go()"})),
            "file.cases[1].steps[0].url: ",
        ),
        (changed("/cases/1/steps", json!([])), "file.cases[1].steps: "),
        (br#"{"title": "\ud800", "steps": []}"#.into(), "file.title: holds half of a character"),
        (changed("/cases/1/base_url", json!(app.url)), "file.cases[1].base_url: "),
        (changed("/groups/0", json!(vec!["a"; 11])), "file.groups[0]: "),
    ];
    for (file, expected) in cases {
        let (status, reply) = project.send(file, "").await;
        assert_says(format!("{status} {}", text(&reply["error"]["message"])), expected);
        assert!(status == 400 && !reply.to_string().contains("1234"), "{status} {reply}");
    }
    assert_eq!(project.export().await, before);
}

#[tokio::test]
async fn a_fault_while_writing_leaves_nothing_behind() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let before = project.export().await;
    app.sql("CREATE UNIQUE INDEX room_for_one_case ON cases (project_id)").await;
    assert_eq!(project.send(FIRST_EXPORT, "").await.0, 500);
    assert_eq!(project.export().await, before);
}

#[tokio::test]
async fn a_name_loses_only_its_control_characters() {
    let app = App::start().await;
    let report = Project::first_of(&app).await.import(&recording("\u{1b}[2J<b>\"a\"\0&\n", json!([]))).await;
    assert_eq!(outcomes(&report), ["created [2J<b>\"a\" &"]);
}
