//! Exports: stable, whole, and readable by later releases.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::generator::Generator;
use super::{Project, outcomes};
use crate::old_data::move_opening;
use crate::support::{App, PASSWORD, SHOP, text};

/// Made by the first release that exports. Never change it: every later release must import it.
pub const FIRST_EXPORT: &str = include_str!("../../../../tests/fixtures/export-v1.json");
const SCHEMA_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/export.schema.json");
const SEEDS: u64 = 16;
const OVERSIZED_SEEDS: u64 = 3;

/// A project as the REST API shows it, which owes nothing to the export's code. Each id gives way to what it names.
async fn contents(project: &Project) -> Value {
    let (agent, mut things) = (&project.agent, HashMap::new());
    let mut listed = json!({"settings": agent.read(&project.path).await["settings"]});
    for list in ["groups", "environments", "plans", "cases", "cases?deleted=true"] {
        let page = agent.read(&format!("{}/{list}", project.path)).await;
        let ids: Vec<_> =
            page.get("items").unwrap_or(&page).as_array().unwrap().iter().map(|it| text(&it["id"])).collect();
        for id in &ids {
            let mut thing = agent.read(&format!("/{}/{id}", list.split('?').next().unwrap())).await;
            thing["deleted"] = thing["deleted_at"].is_string().into();
            let fields = thing.as_object_mut().unwrap();
            fields.retain(|name, _| !["id", "project_id", "revision", "deleted_at"].contains(&name.as_str()));
            let steps = fields.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten();
            steps.for_each(|step| {
                step.as_object_mut().unwrap().retain(|name, _| name != "picture" && name != "id")
            });
            things.insert(id.clone(), thing);
        }
        // A deleted case counts only where something names it.
        if !list.contains("deleted") {
            listed[list] = ids.into();
        }
    }
    let mut contents = resolved(&listed, &things, 4);
    contents.sort_all_objects();
    let lists = contents.as_object_mut().unwrap().values_mut().filter_map(Value::as_array_mut);
    lists.for_each(|list| list.sort_by_cached_key(Value::to_string));
    contents
}

/// A case names its environment, which names a case, so `depth` must end it.
fn resolved(value: &Value, things: &HashMap<String, Value>, depth: u32) -> Value {
    match value {
        Value::String(id) if things.contains_key(id) && depth == 0 => things[id]["name"].clone(),
        Value::String(id) if things.contains_key(id) => resolved(&things[id], things, depth - 1),
        Value::Array(items) => items.iter().map(|item| resolved(item, things, depth)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), resolved(field, things, depth))).collect()
        }
        other => other.clone(),
    }
}

/// Imports as an admin would, who then allows the origins that the result names.
pub async fn restore(project: &Project, file: &str) {
    let origins = project.import(&file).await["origins_to_allow"].take();
    project.agent.ok(&format!("PUT {}/allowed-origins", project.path), json!({"origins": origins})).await;
}

#[tokio::test]
async fn export_then_import_loses_nothing_and_gives_the_same_bytes() {
    assert_round_trips(SEEDS, Generator::new).await;
}

#[tokio::test]
async fn whatever_a_recording_can_save_imports_however_long_its_texts_and_lists() {
    assert_round_trips(OVERSIZED_SEEDS, Generator::oversized).await;
}

#[tokio::test]
async fn a_step_on_a_page_with_a_very_long_title_imports_and_can_be_edited() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let mut step =
        json!({"action": "press", "key": "a", "context": {"url": SHOP, "title": "a".repeat(300_000)}});
    let case = json!({"key": "a", "name": "a", "base_url": SHOP, "start_url": "/", "steps": [step]});
    let report = project.import(&json!({"format": "cuecast-project", "version": 1, "cases": [case]})).await;
    step["key"] = "b".into();
    let route = format!("PATCH /cases/{}", text(&report["items"][0]["id"]));
    let edited = project.agent.ok(&route, json!({"revision": 1, "steps": [step]})).await;
    assert_eq!(edited["steps"][0]["context"], step["context"]);
}

#[tokio::test]
async fn an_export_may_hold_more_than_ten_thousand_of_a_thing() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let groups: Vec<_> = (0..10_001).map(|number| [format!("{number:05}")]).collect();
    project.import(&json!({"format": "cuecast-project", "version": 1, "groups": groups})).await;
    assert!(project.export().await.parse::<Value>().unwrap()["groups"] == json!(groups));
}

async fn assert_round_trips(seeds: u64, generator: fn(u64) -> Generator) {
    let app = App::start().await;
    let first = Project::first_of(&app).await;
    for seed in 0..seeds {
        let (original, copy) = (first.another().await, first.another().await);
        generator(seed).fill(&original, &app, &app.runner("laptop").await).await;
        let file = original.export().await;
        assert!(
            !file.contains(PASSWORD) && !file.contains("case_") && !file.contains("picture"),
            "seed {seed}: {file}"
        );
        restore(&copy, &file).await;
        assert_eq!(contents(&copy).await, contents(&original).await, "seed {seed}");
        for project in [&original, &copy] {
            let again = outcomes(&project.import_with(&file, "on_conflict=copy").await);
            assert!(again.iter().all(|item| item.starts_with("unchanged")), "seed {seed}: {again:?}");
            assert_eq!(project.export().await, file, "seed {seed}");
        }
    }
}

#[tokio::test]
async fn the_first_releases_export_imports_whole() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    restore(&project, FIRST_EXPORT).await;
    let mut expected: Value = FIRST_EXPORT.parse().unwrap();
    expected["version"] = 2.into();
    let cases = expected["cases"].as_array_mut().unwrap();
    cases.iter_mut().for_each(move_opening);
    assert_eq!(cases.iter().filter(|case| case["opening"].is_object()).count(), 2);
    assert_eq!(project.export().await.parse::<Value>().unwrap(), expected);
    let again = project.import(&FIRST_EXPORT).await;
    assert!(outcomes(&again).iter().all(|item| item.starts_with("unchanged")), "{again}");
    let case = again["items"].as_array().unwrap().iter().find(|item| item["kind"] == "case").unwrap();
    assert_eq!(project.case(case).await["steps"][0]["id"], "r1s1");
}

#[tokio::test]
async fn the_schema_in_the_docs_is_the_one_that_is_served() {
    let app = App::start().await;
    let served = app.get(&format!("{}/api/v1/export.schema.json", app.url)).await.text().await.unwrap();
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(SCHEMA_FILE, &served).unwrap();
    }
    let [served, committed] =
        [served, std::fs::read_to_string(SCHEMA_FILE).unwrap()].map(|it| it.parse::<Value>().unwrap());
    assert!(
        served == committed,
        "The format has changed. Run this test with UPDATE_SCHEMA=1 to rewrite {SCHEMA_FILE}"
    );
}
