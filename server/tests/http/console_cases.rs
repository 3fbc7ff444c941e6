//! The console's pages of cases, where no browser is needed.

use serde_json::{Value, json};

use crate::support::{App, SHOP, assert_says, text};

fn expecting<'a>(revision: &'a str, value: &'a str) -> Vec<(&'a str, &'a str)> {
    vec![("revision", revision), ("kind", "text_contains"), ("target_by", "page"), ("value", value)]
}

async fn sentences(app: &App, case: &Value) -> Vec<String> {
    let case = app.call("get_case", json!({"case_id": case})).await;
    case["steps"].as_array().unwrap().iter().map(|step| text(&step["sentence"])).collect()
}

#[tokio::test]
async fn a_list_is_filtered_and_paged_and_a_group_holds_its_subgroups_cases() {
    let (app, runner, case) = App::with_case().await;
    let (owner, browser) = (app.owner().await, app.browser().await);
    app.sql(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60)
         INSERT INTO cases (id, org_id, project_id, name, revision, created_at, recorder_name, recorder_source)
         SELECT 'case_' || i, org_id, project_id, '<b>' || (i / 10) || (i % 10) || '%', 1, 0, 'a', 'console' FROM n, cases",
    )
    .await;
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    let outer = owner.make("groups", json!({"name": "Outer"})).await;
    let inner = owner.make("groups", json!({"name": "Inner", "parent_id": outer})).await;
    let list = format!("/projects/{}/cases", app.setup.project_id);
    browser
        .submit(
            &list,
            &[("do", "move"), ("group_id", &inner), ("case_ids", "case_1"), ("case_ids", "case_2")],
        )
        .await;
    browser.submit(&list, &[("do", "delete"), ("case_ids", "case_2")]).await;
    let rows = async |query: &str| {
        browser.page(&format!("{list}?{query}")).await.matches("name=\"case_ids\"").count()
    };
    let in_outer = format!("group={outer}");
    for (query, count) in [
        ("", 50),
        ("page=2", 10),
        ("page=4294967295", 0),
        (&in_outer, 1),
        ("group=none&page=2", 9),
        ("group=deleted", 1),
        ("search=SIGN", 1),
        ("search=0%25", 6),
        ("search=case_7", 1),
        ("status=passed", 1),
        ("status=unfinished", 0),
        ("status=unverified&page=2", 9),
        ("status=never_run&search=sign", 0),
    ] {
        assert_eq!(rows(query).await, count, "{query}");
    }
    assert!(!browser.page(&list).await.contains("<b>"));

    assert_says(
        browser.refused(&format!("/groups/{outer}"), &[("name", "a"), ("parent_id", &inner)]).await,
        "lies inside it",
    );
    browser.submit(&format!("/groups/{inner}/delete"), &[]).await;
    assert_eq!(rows(&in_outer).await, 1, "a deleted group's cases move up");
}

#[tokio::test]
async fn a_run_form_makes_one_run_on_the_chosen_runner_however_often_it_is_sent() {
    let (app, _runner, case) = App::with_case().await;
    let (other, browser, path) =
        (app.runner("desktop").await, app.browser().await, format!("/cases/{}", text(&case)));
    let staging =
        app.owner().await.make("environments", json!({"name": "Staging", "variables": {"a": "b"}})).await;
    let page = browser.page(&path).await;
    ["Staging", "desktop", "laptop"].into_iter().for_each(|choice| assert_says(&page, choice));
    let action = format!("{path}/run");
    assert_says(browser.refused(&action, &[("idempotency_key", "k")]).await, "Must be one of the choices");

    let runner_id = text(&other.id);
    let form = [("idempotency_key", "k"), ("runner_id", &runner_id), ("environment", &staging)];
    let run = browser.submit(&action, &form).await;
    let lease = other.claim().await;
    assert_eq!(lease.job["work"]["run"]["cases"][0]["variables"]["a"], "b");
    lease.pass().await;
    assert_eq!(browser.submit(&action, &form).await, run);
    assert_eq!(app.read(&run).await["source"], "console");
    app.advance(3600);
    assert_says(browser.refused(&action, &[]).await, "No runner is online for this project");
}

#[tokio::test]
async fn edits_on_an_old_revision_merge_unless_they_clash_and_none_is_made_twice() {
    let (app, _runner, case) = App::with_case().await;
    let (browser, steps) = (app.browser().await, format!("/cases/{}/steps", text(&case)));
    let addition = [expecting("1", "First"), vec![("after", "0")]].concat();
    for _ in 0..2 {
        browser.submit(&steps, &addition).await;
    }
    assert_says(browser.submit(&format!("{steps}/3"), &expecting("1", "Theirs")).await, "?step=4");

    let ours = expecting("1", "Ours");
    let clash = browser.refused(&format!("{steps}/3"), &ours).await;
    ["<ins>Theirs</ins>", "<ins>Ours</ins>", "owner@example.test changed"]
        .into_iter()
        .for_each(|part| assert_says(&clash, part));
    browser.refused(&format!("{steps}/3"), &[ours.clone(), vec![("on_top_of", "2")]].concat()).await;
    browser.submit(&format!("{steps}/3"), &[ours, vec![("on_top_of", "3")]].concat()).await;
    let said = sentences(&app, &case).await;
    assert!(said.len() == 4 && said[0].contains("First") && said[3].contains("Ours"), "{said:?}");
}

#[tokio::test]
async fn settings_merge_field_by_field() {
    let (app, _runner, case) = App::with_case().await;
    let (browser, path) = (app.browser().await, format!("/cases/{}", text(&case)));
    let action = format!("{path}/settings");
    let form = |name, base_url| {
        [("revision", "1"), ("name", name), ("base_url", base_url), ("start_url", "/login?next=1")]
    };
    browser.submit(&action, &form("Renamed", SHOP)).await;
    browser.submit(&action, &form("Sign in", "http://localhost:4000")).await;
    let saved = app.read(&path).await;
    assert_eq!([&saved["name"], &saved["base_url"]], ["Renamed", "http://localhost:4000"]);
    assert_says(browser.refused(&action, &form("Other", SHOP)).await, "Apply my edit on top");
    assert_says(browser.refused(&action, &form("Sign in", "shop")).await, "value=\"shop\"");
}

#[tokio::test]
async fn a_refused_step_keeps_what_was_typed_and_says_which_step_is_in_the_way() {
    let (app, _runner, case) = App::with_case().await;
    let (browser, steps) = (app.browser().await, format!("/cases/{}/steps", text(&case)));
    let adding = |revision, kind, value| {
        [("revision", revision), ("after", "3"), ("kind", kind), ("target_by", "page"), ("value", value)]
    };
    for (kind, value, problem) in [
        ("text_matches", "(oops", "Is not a regular expression"),
        ("capture", "a b", "Must be a variable"),
        ("click", "x", "Must be an element"),
        ("navigate", "/{{who}}", "Step 4: uses {{who}}"),
    ] {
        let page = browser.refused(&steps, &adding("1", kind, value)).await;
        assert_says(&page, problem);
        assert_says(&page, &format!("value=\"{value}\""));
    }
    browser.submit(&steps, &adding("1", "navigate", "/")).await;
    browser.submit(&steps, &adding("2", "capture", "who")).await;
    browser.submit(&format!("{steps}/5"), &adding("3", "navigate", "/{{who}}")).await;
    for verb in ["switch", "delete", "move"] {
        assert_says(
            browser.refused(&format!("{steps}/4/{verb}"), &[("revision", "4"), ("to", "5")]).await,
            "uses {{who}}",
        );
    }
}

#[tokio::test]
async fn a_form_from_before_a_value_became_secret_does_not_bring_it_back() {
    let (app, _runner, case) = App::with_case().await;
    let (browser, step) = (app.browser().await, format!("/cases/{}/steps/3", text(&case)));
    browser.submit(&format!("{step}/secret"), &[("revision", "1")]).await;
    browser.submit(&step, &[expecting("1", "欢迎"), vec![("timeout", "2")]].concat()).await;
    let saved = app.read(&format!("/cases/{}", text(&case))).await["steps"][2].take();
    assert_eq!(
        (&saved["check"]["text_contains"], &saved["timeout_ms"]),
        (&json!("{{secret:2}}"), &json!(2000))
    );
    assert!(!app.holds("欢迎").await);
}
