//! Importing into a project that has some of the file already.

use serde_json::{Value, json};

use super::round_trip::FIRST_EXPORT;
use super::{Project, outcomes, side, side_test};
use crate::support::{App, PASSWORD, SHOP, assert_says, text};

fn shop(button: &str) -> Value {
    let sign_in = format!("open | /\ntype | id=password | {PASSWORD}\nclick | id={button}");
    let mut file = side(vec![side_test("Sign in", &sign_in), side_test("Look", "open | /")]);
    file["suites"] = json!([{"name": "Smoke", "tests": ["id of Sign in"]}]);
    file
}

#[tokio::test]
async fn a_test_is_unchanged_while_its_file_is_even_after_its_case_was_edited() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let id = text(&project.import(&shop("go")).await["items"][0]["id"]);
    project.agent.ok(&format!("PATCH /cases/{id}"), json!({"revision": 1, "name": "Renamed"})).await;
    project.agent.ok(&format!("PUT /cases/{id}/group"), json!({"group_id": null})).await;
    let before = project.export().await;
    for choice in ["keep", "replace", "copy"] {
        let report = project.import_with(&shop("go"), &format!("on_conflict={choice}")).await;
        assert_eq!(outcomes(&report), ["unchanged Renamed", "unchanged Look", "unchanged Smoke"]);
    }
    assert_eq!(project.export().await, before);
}

#[tokio::test]
async fn a_case_that_differs_is_kept_copied_or_replaced_as_asked() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let original = project.import(&shop("go")).await["items"][0].take();
    let before = project.export().await;
    assert_eq!(
        outcomes(&project.import(&shop("enter")).await),
        ["differs Sign in", "unchanged Look", "unchanged Smoke"]
    );
    let preview = project.import_with(&shop("enter"), "on_conflict=replace&dry_run=true").await;
    assert_eq!(outcomes(&preview)[0], "replaced Sign in");
    assert_eq!(project.export().await, before);

    for outcome in ["copied", "unchanged"] {
        let report = project.import_with(&shop("enter"), "on_conflict=copy").await;
        let expected = [
            format!("{outcome} Sign in (imported)"),
            "unchanged Look".into(),
            format!("{outcome} Smoke (imported)"),
        ];
        assert_eq!(outcomes(&report), expected);
    }
    let replaced = project.import_with(&shop("submit"), "on_conflict=replace").await["items"][0].take();
    assert_eq!([&replaced["id"], &replaced["outcome"]], [&original["id"], &json!("replaced")]);
    assert_eq!(project.sentences(&replaced).await[1], "Click `id=submit`");
    let case = project.case(&replaced).await;
    assert_eq!(json!([case["revision"], case["steps"][0]["value"]]), json!([2, "{{secret:1}}"]));
}

#[tokio::test]
async fn an_edited_export_replaces_only_what_was_edited() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    project.import(&FIRST_EXPORT).await;
    let mut file: Value = serde_json::from_str(&project.export().await).unwrap();
    file["settings"]["healing"] = false.into();
    file["environments"][0]["variables"]["added"] = "1".into();
    file["cases"][0]["start_url"] = "/elsewhere".into();
    file["plans"][0]["policy"] = "run_all".into();
    let count = |report: Value, outcome: &str| {
        outcomes(&report).iter().filter(|each| each.starts_with(outcome)).count()
    };
    assert_eq!(count(project.import(&file).await, "differs"), 4);
    assert_eq!(count(project.import_with(&file, "on_conflict=replace").await, "replaced"), 4);
    assert_eq!(serde_json::from_str::<Value>(&project.export().await).unwrap(), file);
}

#[tokio::test]
async fn a_secret_of_an_export_is_awaited_and_gets_the_files_origins_only_from_an_admin() {
    let app = App::start().await;
    let owner = Project::first_of(&app).await;
    let (member, _) = owner.agent.colleague("lin@example.test", "member").await;
    let origins = json!(["http://localhost:4000", "https://sso.example"]);
    let case = json!({"key": "a", "name": "a", "base_url": SHOP, "start_url": "/", "steps": [{"action": "navigate", "url": "/"}],
        "secrets": [{"name": "1", "origins": origins}, {"name": "2", "origins": origins}]});
    let file = json!({"format": "cuecast-project", "version": 1, "cases": [case]});
    let item = owner.import(&file).await["items"][0].take();
    assert_says(
        &item["remarks"][0]["message"],
        "The secret “1”, for http://localhost:4000, https://sso.example, has no value",
    );

    let secrets = format!("/cases/{}/secrets", text(&item["id"]));
    owner.agent.ok(&format!("PUT {secrets}/1"), json!({"value": PASSWORD})).await;
    assert_says(app.browser().await.page(&secrets).await, "each of these names: 2<");
    member.ok(&format!("PUT {secrets}/2"), json!({"value": PASSWORD})).await;
    assert_eq!(
        member.read(&secrets).await,
        json!([{"name": "1", "origins": origins}, {"name": "2", "origins": [SHOP]}])
    );
    let again = owner.import(&file).await["items"][0].take();
    assert_eq!(json!([again["outcome"], again["remarks"]]), json!(["unchanged", []]));
}

#[tokio::test]
async fn a_suite_never_takes_the_place_of_another_projects_plan_of_its_name() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let file = |name: &str| {
        let mut file = side(vec![side_test("Look", "open | /")]);
        (file["id"], file["name"]) = (name.into(), name.into());
        file["suites"] = json!([{"name": "Default Suite", "tests": ["id of Look"]}]);
        file
    };
    for outcome in ["created", "unchanged"] {
        for (name, plan) in [("Orders", "Default Suite"), ("Stock", "Default Suite (Stock)")] {
            let report = project.import_with(&file(name), "on_conflict=replace").await;
            assert_eq!(outcomes(&report), [format!("{outcome} Look"), format!("{outcome} {plan}")]);
        }
    }
}
