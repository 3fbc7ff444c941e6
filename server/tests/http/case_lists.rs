//! Several cases at once.

use serde_json::{Value, json};

use crate::support::{App, assert_says, text};

#[tokio::test]
async fn several_cases_are_moved_deleted_and_restored_together_or_not_at_all() {
    let (app, runner, first) = App::with_case().await;
    let second = app.save_case(&runner, json!({"name": "Second"}), json!({})).await;
    let (owner, list) = (app.owner().await, format!("/projects/{}/cases", app.setup.project_id));
    let group = owner.make("groups", json!({"name": "Orders"})).await;
    let count =
        async |query: &str| owner.read(&format!("{list}?{query}")).await["items"].as_array().unwrap().len();

    let with_stranger = json!({"case_ids": [first, "case_none"], "group_id": group});
    assert_says(
        owner.refused(&format!("POST {list}/move"), with_stranger).await,
        "400 case_ids[1]: is not a case",
    );
    assert_eq!(count(&format!("group_id={group}")).await, 0);
    owner.ok(&format!("POST {list}/move"), json!({"case_ids": [first, second], "group_id": group})).await;
    assert_eq!(count(&format!("group_id={group}")).await, 2);
    owner.ok(&format!("POST {list}/delete"), json!({"case_ids": [first, second]})).await;
    assert_eq!((count("").await, count("deleted=true").await), (0, 2));
    owner.ok(&format!("POST {list}/restore"), json!({"case_ids": [second]})).await;
    let listed = owner.read(&list).await["items"][0].take();
    assert_eq!([&listed["name"], &listed["recorder_source"]], ["Second", "mcp"]);
}

#[tokio::test]
async fn a_group_lists_the_cases_of_its_subgroups_at_every_entrance() {
    let (app, runner, _ungrouped) = App::with_case().await;
    let (owner, list) = (app.owner().await, format!("/projects/{}/cases", app.setup.project_id));
    let shop = owner.make("groups", json!({"name": "Shop"})).await;
    let cart = owner.make("groups", json!({"name": "Cart", "parent_id": shop})).await;
    let nested = app.save_case(&runner, json!({"name": "Pay", "group_id": cart}), json!({})).await;
    let ids =
        |cases: &Value| cases.as_array().unwrap().iter().map(|case| text(&case["id"])).collect::<Vec<_>>();

    let page = app.browser().await.page(&format!("{list}?group={shop}")).await;
    assert_says(page, &format!("href=\"/cases/{nested}\""));
    assert_eq!(ids(&owner.read(&format!("{list}?group_id={shop}")).await["items"]), [nested.as_str()]);
    assert_eq!(ids(&app.call("list_cases", json!({"group_id": shop})).await["cases"]), [nested.as_str()]);
}

#[tokio::test]
async fn chosen_cases_run_once_each_in_the_given_order() {
    let (app, runner, first) = App::with_case().await;
    let second = app.save_case(&runner, json!({"name": "Second"}), json!({})).await;
    let route = format!("POST /projects/{}/runs", app.setup.project_id);
    assert_says(app.refused(&route, json!({"case_ids": [first, first]})).await, "is in the list already");
    assert_says(app.refused(&route, json!({"case_ids": []})).await, "1 to 500");
    let run = app.ok(&route, json!({"case_ids": [second, first], "options": {"healing": false}})).await;
    assert_eq!(run["name"], "Second +1");
    let job = runner.claim().await.job;
    assert_eq!(
        [0, 1].map(|index| text(&job["work"]["run"]["cases"][index]["case_id"])),
        [second, text(&first)]
    );
    assert_eq!(job["settings"]["healing"], false);
}

#[tokio::test]
async fn saving_into_what_is_being_deleted_is_refused_and_never_a_storage_fault() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, project) = (app.owner().await, &app.setup.project_id);
    let (move_case, make_plan) =
        (format!("PUT /cases/{}/group", text(&case)), format!("POST /projects/{project}/plans"));
    for round in 0..20 {
        let name = json!({"name": round.to_string()});
        let (group, environment) =
            (owner.make("groups", name.clone()).await, owner.make("environments", name).await);
        let deletions = [format!("DELETE /groups/{group}"), format!("DELETE /environments/{environment}")];
        let replies = tokio::join!(
            owner.rest(&move_case, json!({"group_id": group})),
            owner.rest(&deletions[0], Value::Null),
            owner.rest(&make_plan, json!({"name": "a", "case_ids": [case], "environment_id": environment})),
            owner.rest(&deletions[1], Value::Null),
        );
        for (status, reply) in [replies.0, replies.1, replies.2, replies.3] {
            assert!(status < 500, "{reply}");
        }
    }
}

#[tokio::test]
async fn one_request_tells_which_cases_can_share_a_run() {
    let (app, runner, plain) = App::with_case().await;
    let (owner, apart) =
        (app.owner().await, app.save_case(&runner, json!({"name": "Apart"}), json!({})).await);
    let environment = owner.make("environments", json!({"name": "staging"})).await;
    let edit = json!({"revision": 1, "environment": "staging", "base_url": "http://localhost:4000", "incognito": true});
    owner.ok(&format!("PATCH /cases/{apart}"), edit).await;
    let route = format!("POST /projects/{}/cases/settings", app.setup.project_id);
    let expected = json!([
        {"id": apart, "environment_id": environment, "kept_base_url": "http://localhost:4000", "incognito": true},
        {"id": plain, "environment_id": null, "kept_base_url": null, "incognito": false},
    ]);
    assert_eq!(app.ok(&route, json!({"case_ids": [apart, plain]})).await, expected);
}
