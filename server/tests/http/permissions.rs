//! Every route and tool, against every kind of caller.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::outcomes::{regressed, saw, sent};
use crate::support::{
    Agent, App, JPEG, OWNERS_PASSWORD, Runner, SCREENSHOT, SHOP, button, click, passed, text,
};

const SCOPES: [&str; 5] = ["test:read", "test:write", "run:create", "run:read", "report:read"];

/// What each operation needs: scopes (`/` for either), a role, a `session`, any API `token` or `nothing`. Then what it names: something of a
/// `project`, something of the `org`, or nothing. Last is its body or its arguments.
///
/// Those who are allowed really do it, so a row that ends something comes after the rows that need that thing.
const ROWS: &str = r#"
POST /session | nothing | - | {"email": "owner@example.test", "password": "{password}"}
POST /join | nothing | - | {"code": "{code}", "password": "{password}"}
GET /session | session | -
PUT /session/organisation | session | org | {"organisation_id": "{org}"}
GET /members | member | -
PUT /members/{user_id} | admin | org | {"role": "member"}
DELETE /members/{user_id} | admin | org
GET /invitations | admin | -
POST /invitations | admin | - | {"email": "new@example.test", "role": "member"}
DELETE /invitations/{invitation_id} | admin | org
GET /audit-events | admin | -
GET /storage | admin | -
PUT /storage | admin | - | {"passed_picture_days": 30}
GET /token | token | -
GET /tokens | admin | -
POST /tokens | admin | - | {"name": "a"}
POST /tokens/{token_id}/rotate | admin | org
PUT /tokens/{token_id}/default-runner | admin | org | {"runner_id": "{runner_id}"}
DELETE /tokens/{token_id} | admin | org
GET /runners | run:read | -
list_runners | run:read | - | {}
PATCH /runners/{runner_id} | admin | org | {"name": "a"}
GET /projects | test:read | -
list_projects | test:read | project | {"project_id": "{project_id}"}
POST /projects | admin | - | {"name": "a"}
GET /projects/{project_id} | test:read | project
PATCH /projects/{project_id} | test:write | project | {"healing": false}
PUT /projects/{project_id}/allowed-origins | admin | project | {"origins": []}
GET /projects/{project_id}/groups | test:read | project
list_groups | test:read | project | {"project_id": "{project_id}"}
POST /projects/{project_id}/groups | test:write | project | {"name": "a"}
create_group | test:write/run:create | project | {"project_id": "{project_id}", "name": "c"}
GET /groups/{group_id} | test:read | project
PUT /groups/{group_id} | test:write | project | {"name": "b"}
GET /projects/{project_id}/plans | test:read | project
match_cases | test:read | project | {"project_id": "{project_id}"}
list_plans | test:read | project | {"project_id": "{project_id}"}
GET /projects/{project_id}/export | test:read | project
POST /projects/{project_id}/import | test:write | project | {"format": "cuecast-project", "version": 1}
POST /projects/{project_id}/match | test:read | project | {}
POST /projects/{project_id}/plans | test:write | project | {"name": "a", "case_ids": ["{case_id}"]}
GET /plans/{plan_id} | test:read | project
get_plan | test:read | project | {"plan_id": "{plan_id}"}
PUT /plans/{plan_id} | test:write | project | {"name": "a", "case_ids": ["{case_id}"]}
GET /projects/{project_id}/environments | test:read | project
POST /projects/{project_id}/environments | test:write | project | {"name": "a"}
GET /environments/{environment_id} | test:read | project
PUT /environments/{environment_id} | test:write | project | {"name": "b", "base_url": "{shop}"}
GET /environments/{environment_id}/secrets | test:read | project
PUT /environments/{environment_id}/secrets/{name} | test:write | project | {"value": "a"}
PUT /environments/{environment_id}/secrets/{name}/origins | admin | project | {"origins": []}
DELETE /environments/{environment_id}/secrets/{name} | test:write | project
GET /cases/{case_id}/secrets | test:read | project
PUT /cases/{case_id}/secrets/{name} | test:write | project | {"value": "a"}
PUT /cases/{case_id}/secrets/{name}/origins | admin | project | {"origins": []}
DELETE /cases/{case_id}/secrets/{name} | test:write | project
GET /projects/{project_id}/cases | test:read | project
list_cases | test:read | project | {"project_id": "{project_id}"}
GET /cases/{case_id} | test:read | project
GET /projects/{project_id}/flows | test:read | project
list_flows | test:read | project | {"project_id": "{project_id}"}
GET /cases/{case_id}/callers | test:read | project
POST /cases/{calling_case}/flows | test:write | project | {"revision": 1, "name": "a", "first_step": 3, "last_step": 3}
POST /cases/{inlining_case}/steps/{step}/inline | test:write | project | {"revision": 2}
GET /cases/{case_id}/playwright | test:read | project
POST /projects/{project_id}/cases/settings | test:read | project | {"case_ids": ["{case_id}"]}
get_case | test:read | project | {"case_id": "{case_id}"}
PATCH /cases/{case_id} | test:write | project | {"revision": 1}
POST /cases/{case_id}/duplicate | test:write | project | {}
PUT /cases/{rows_case}/rows | test:write | project | "size\na"
POST /cases/{rows_case}/columns/{column}/secret | test:write | project | {"revision": 2}
PUT /cases/{case_id}/tags | test:write | project | {"tags": ["a"]}
update_case | test:write/run:create | project | {"case_id": "{case_id}", "revision": 1}
archive_case | test:write/run:create | project | {"case_id": "{case_id}", "reason": "a"}
PUT /cases/{case_id}/group | test:write | project | {"group_id": "{group_id}"}
GET /cases/{case_id}/revisions | test:read | project
GET /cases/{case_id}/revisions/{revision} | test:read | project
POST /cases/{case_id}/revisions/{revision}/restore | test:write | project | {"revision": 1}
GET /cases/{typing_case}/steps/{step}/secret | test:write | project
POST /cases/{typing_case}/steps/{step}/secret | test:write | project | {"revision": 1}
GET /cases/{case_id}/pictures/{picture_id} | test:read | project
POST /cases/{case_id}/runs | run:create run:read | project | {}
POST /projects/{project_id}/runs | run:create run:read | project | {"case_ids": ["{case_id}"]}
POST /groups/{group_id}/runs | run:create run:read | project | {}
POST /plans/{plan_id}/runs | run:create run:read | project | {}
run_case | run:create run:read | project | {"case_id": "{case_id}", "wait": false}
run_cases | run:create run:read | project | {"case_ids": ["{case_id}"], "wait": false}
run_group | run:create run:read | project | {"group_id": "{group_id}", "wait": false}
run_plan | run:create run:read | project | {"plan_id": "{plan_id}", "wait": false}
GET /projects/{project_id}/runs | run:read | project
list_runs | run:read | project | {"project_id": "{project_id}"}
GET /runs/{run_id} | run:read | project
get_run | run:read | project | {"run_id": "{run_id}"}
POST /runs/{run_id}/cancel | run:create | project
cancel_run | run:create | project | {"run_id": "{run_id}"}
POST /runs/{run_id}/again | run:create run:read | project
GET /projects/{project_id}/overview | report:read | project
GET /projects/{project_id}/proposals | test:read | project
list_proposals | test:read | project | {"project_id": "{project_id}"}
GET /proposals/{proposal_id} | test:read | project
POST /proposals/{proposal_id}/runs | run:create run:read | project | {}
POST /proposals/{proposal_id}/accept | member | project
POST /proposals/{other_proposal}/reject | member | project | {}
accept_outcome | run:create report:read | project | {"run_id": "{regressed_run}", "reason": "a"}
GET /projects/{project_id}/repairs | report:read | project
POST /repairs/{repair_id}/reject | test:write report:read | project
POST /repairs/{repair_id}/reopen | test:write report:read | project
POST /repairs/{repair_id}/accept | test:write report:read | project
POST /runs/{regressed_run}/cases/{ordering_case}/accept | test:write report:read | project
POST /runs/{observed_run}/cases/{ordering_case}/refresh | test:write report:read | project
DELETE /runs/{run_id}/links | report:read | project
GET /runs/{run_id}/report | report:read | project
get_report | report:read | project | {"run_id": "{run_id}"}
GET /runs/{run_id}/pictures/{run_picture} | report:read | project
GET /runs/{run_id}/files/{run_file} | report:read | project
get_screenshot | report:read | project | {"run_id": "{run_id}"}
POST /projects/{project_id}/recordings | test:write | project | {"start_url": "{shop}"}
POST /cases/{case_id}/mend | test:write | project | {"step": 1}
start_recording | run:create | project | {"project_id": "{project_id}", "name": "a", "start_url": "{shop}", "wait_seconds": 0}
get_snapshot | run:create | project | {"recording_id": "{recording}"}
record_actions | run:create | project | {"recording_id": "{recording}", "actions": [{"action": "press", "value": "a"}]}
finish_recording | run:create | project | {"recording_id": "{recording}"}
cancel_recording | run:create | project | {"recording_id": "{other_recording}"}
POST /projects/{project_id}/cases/move | test:write | project | {"case_ids": ["{case_id}"]}
POST /projects/{project_id}/cases/delete | test:write | project | {"case_ids": ["{case_id}"]}
POST /projects/{project_id}/cases/restore | test:write | project | {"case_ids": ["{case_id}"]}
DELETE /cases/{case_id} | test:write | project
DELETE /groups/{group_id} | test:write | project
POST /cases/{case_id}/restore | test:write | project
DELETE /plans/{plan_id} | test:write | project
DELETE /environments/{environment_id} | test:write | project
DELETE /runners/{runner_id} | admin | org
PUT /session/password | session | - | {"current_password": "{password}", "new_password": "{password}"}
DELETE /session | session | -
"#;

const RECORDED_SCREENSHOT: &str = "ffffffffffffffffffffffffffffffff";

#[derive(Debug)]
enum Who {
    Person { role: &'static str, foreign: bool },
    Token { scopes: Vec<&'static str>, in_range: bool, foreign: bool },
    RunnerToken,
    Stranger,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Done,
    Unauthenticated,
    Forbidden,
    NotFound,
    /// Refused for the state of things, after access was given.
    Conflict,
}

/// What may come of it. Where two refusals apply, either will do.
fn expected(who: &Who, need: &str, names: &str) -> Vec<Outcome> {
    let (lacks, foreign) = match who {
        _ if need == "nothing" => return vec![Outcome::Done],
        Who::RunnerToken | Who::Stranger => return vec![Outcome::Unauthenticated],
        Who::Token { .. } if need == "session" => return vec![Outcome::Unauthenticated],
        Who::Token { .. } if need == "token" => return vec![Outcome::Done],
        Who::Person { .. } if need == "token" => return vec![Outcome::Unauthenticated],
        Who::Person { role, foreign } => (need == "admin" && *role == "member", *foreign),
        Who::Token { scopes, in_range, foreign } => (
            need.split(' ').any(|choice| !choice.split('/').any(|scope| scopes.contains(&scope)))
                || (names == "project" && !in_range),
            *foreign,
        ),
    };
    match (lacks, foreign && names != "-") {
        (true, true) => vec![Outcome::Forbidden, Outcome::NotFound],
        (true, false) => vec![Outcome::Forbidden],
        (false, true) => vec![Outcome::NotFound],
        (false, false) => vec![Outcome::Done],
    }
}

async fn attempt(agent: &Agent, operation: &str, body: Value) -> (Outcome, String) {
    let (status, message) = if let Some((path, file)) = operation.strip_prefix("PUT ").zip(body.as_str()) {
        let response =
            agent.send(agent.http.put(format!("{}/api/v1{path}", agent.url)).body(file.to_owned())).await;
        (response.status().as_u16(), response.text().await.unwrap())
    } else if operation.contains(' ') {
        let (status, reply) = agent.rest(operation, body).await;
        (status, reply.to_string())
    } else {
        call_tool(agent, operation, body).await
    };
    let outcome = match status {
        200 | 204 => Outcome::Done,
        401 => Outcome::Unauthenticated,
        403 => Outcome::Forbidden,
        404 => Outcome::NotFound,
        409 => Outcome::Conflict,
        _ => panic!("{operation}: {status} {message}"),
    };
    (outcome, message)
}

async fn call_tool(agent: &Agent, name: &str, arguments: Value) -> (u16, String) {
    let response =
        agent.send(agent.request("tools/call", json!({"name": name, "arguments": arguments}))).await;
    let (status, body) = (response.status().as_u16(), response.text().await.unwrap());
    let status = match () {
        () if status != 200 || body.contains(r#""isError":false"#) => status,
        () if body.contains("lacks the scope") || body.contains("does not reach") => 403,
        () if body.contains("There is no such") => 404,
        () => 400,
    };
    (status, body)
}

async fn callers(app: &App, owner: &Agent) -> Vec<(Who, Agent)> {
    let elsewhere = owner.ok("POST /projects", json!({"name": "Elsewhere"})).await["id"].take();
    let foreigner = app.other_organisation().await.signed_in("other@example.test", OWNERS_PASSWORD).await;
    let mut callers = vec![
        (Who::Stranger, app.with(&json!("wrong"))),
        (Who::RunnerToken, app.with(&json!(app.setup.runner_token))),
    ];
    let mut tokens = vec![(SCOPES.to_vec(), Value::Null, true), (SCOPES.to_vec(), Value::Null, false)];
    tokens.extend(
        [json!([elsewhere]), json!([app.setup.project_id])].map(|range| (SCOPES.to_vec(), range, false)),
    );
    for scope in SCOPES {
        tokens.push((vec![scope], Value::Null, false));
        tokens.push((SCOPES.into_iter().filter(|other| *other != scope).collect(), Value::Null, false));
    }
    for (scopes, range, foreign) in tokens {
        let maker = if foreign { &foreigner } else { owner };
        let token = maker.token(json!({"scopes": scopes, "project_ids": range})).await;
        callers.push((
            Who::Token { scopes, in_range: range[0] != elsewhere, foreign },
            app.with(&token["secret"]),
        ));
    }
    for role in ["member", "admin"] {
        callers.push((
            Who::Person { role, foreign: false },
            owner.colleague(&format!("{role}@example.test"), role).await.0,
        ));
    }
    callers.push((Who::Person { role: "owner", foreign: true }, foreigner));
    callers.push((Who::Person { role: "owner", foreign: false }, owner.clone()));
    callers
}

/// One of everything, by the name that the rows give it.
pub async fn things(app: &App, owner: &Agent, runner: &Runner) -> Vec<(&'static str, String)> {
    let (recording, lease) = app.open_recording(runner).await;
    lease.put_screenshot(RECORDED_SCREENSHOT, JPEG).await;
    app.record(&recording, &lease, json!([{"action": "press", "value": RECORDED_SCREENSHOT}])).await;
    let case = app.call("finish_recording", json!({"recording_id": recording})).await["case_id"].take();
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    lease.put_screenshot(SCREENSHOT, JPEG).await;
    lease.pass().await;
    let typing_case = app.save_case(runner, json!({"name": "Typing"}), json!({})).await;
    let rows_case = app.save_case(runner, json!({"name": "Rows"}), json!({})).await;
    let calling_case = app.save_case(runner, json!({"name": "Calling"}), json!({})).await;
    let inlining_case = app.save_case(runner, json!({"name": "Inlining"}), json!({})).await;
    let extraction = json!({"revision": 1, "name": "Flow", "first_step": 3, "last_step": 3});
    let flow = owner.ok(&format!("POST /cases/{inlining_case}/flows"), extraction).await;
    let healed = app.recorded_case(runner, "Healed", json!([click("Save")])).await;
    app.heal(runner, &healed, 0, button("Keep")).await;
    let ordering = app.recorded_case(runner, "Ordering", json!([click("Cart"), click("Order")])).await;
    let regressed_run = app.replay(runner, &ordering, &[passed(0), regressed()]).await;
    let observed_run = app.replay(runner, &ordering, &[saw(0, sent("GET", "/cart", 200)), passed(1)]).await;
    let renaming = json!({"case_id": healed, "revision": 1, "name": "Renamed"});
    let proposal = app.call("update_case", renaming).await;
    let other_proposal = app.call("accept_outcome", json!({"run_id": regressed_run, "reason": "a"})).await;
    let (other_recording, _) = app.open_recording(runner).await;
    let (recording, lease) = app.open_recording(runner).await;
    tokio::spawn(async move { while lease.obey_unless_stopped().await {} });
    let invite = async |email| owner.ok("POST /invitations", json!({"email": email, "role": "member"})).await;
    vec![
        ("password", OWNERS_PASSWORD.into()),
        ("shop", SHOP.into()),
        ("name", "pin".into()),
        ("revision", "1".into()),
        ("step", "3".into()),
        ("typing_case", typing_case),
        ("rows_case", rows_case),
        ("flow_id", text(&flow["id"])),
        ("calling_case", calling_case),
        ("inlining_case", inlining_case),
        ("column", "size".into()),
        ("ordering_case", text(&ordering)),
        ("regressed_run", regressed_run),
        ("observed_run", observed_run),
        ("picture_id", RECORDED_SCREENSHOT.into()),
        ("run_picture", SCREENSHOT.into()),
        ("run_file", SCREENSHOT.into()),
        ("org", text(&owner.read("/session").await["organisation_id"])),
        ("code", text(&invite("a@example.test").await["code"])),
        ("invitation_id", text(&invite("b@example.test").await["id"])),
        ("user_id", owner.colleague("c@example.test", "member").await.1),
        ("token_id", text(&owner.token(json!({})).await["id"])),
        ("runner_id", text(&runner.id)),
        ("project_id", app.setup.project_id.to_string()),
        ("group_id", owner.make("groups", json!({"name": "Group"})).await),
        ("plan_id", owner.make("plans", json!({"name": "Plan", "case_ids": [case]})).await),
        ("environment_id", owner.make("environments", json!({"name": "Staging"})).await),
        ("case_id", text(&case)),
        ("run_id", text(&run)),
        ("repair_id", text(&app.repairs("waiting").await[0]["id"])),
        ("proposal_id", text(&proposal["proposal_id"])),
        ("other_proposal", text(&other_proposal["proposal_id"])),
        ("recording", text(&recording)),
        ("other_recording", text(&other_recording)),
    ]
}

fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    ROWS.trim().lines().map(|row| row.split(" | ").collect())
}

async fn assert_every_operation_has_a_row(app: &App) {
    let tools = app.rpc("tools/list", json!({})).await;
    let mut served: BTreeSet<_> =
        tools["tools"].as_array().unwrap().iter().map(|tool| text(&tool["name"])).collect();
    for (path, item) in app.read("/openapi.json").await["paths"].as_object().unwrap() {
        let methods = item.as_object().unwrap().keys().filter(|key| *key != "parameters");
        served
            .extend(methods.map(|method| format!("{} {}", method.to_uppercase(), &path["/api/v1".len()..])));
    }
    let aliases = [
        ("run_picture", "picture_id"),
        ("run_file", "file_id"),
        ("typing_case", "case_id"),
        ("rows_case", "case_id"),
        ("calling_case", "case_id"),
        ("inlining_case", "case_id"),
        ("ordering_case", "case_id"),
        ("regressed_run", "run_id"),
        ("observed_run", "run_id"),
        ("other_proposal", "proposal_id"),
    ];
    let as_served = |route: &str| {
        aliases.iter().fold(route.to_owned(), |route, (alias, name)| route.replace(alias, name))
    };
    let listed: BTreeSet<_> = rows().map(|row| as_served(row[0])).collect();
    assert_eq!(
        served.symmetric_difference(&listed).collect::<Vec<_>>(),
        [""; 0],
        "each needs exactly one row"
    );
}

#[tokio::test]
async fn every_route_and_tool_admits_exactly_those_whom_it_should() {
    let app = App::start().await;
    assert_every_operation_has_a_row(&app).await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let (things, callers) = (things(&app, &owner, &runner).await, callers(&app, &owner).await);
    let filled = |text: &str| {
        things.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value))
    };

    for row in rows() {
        let body: Value = serde_json::from_str(&filled(row.get(3).unwrap_or(&"null"))).unwrap();
        // The refused go first, so that it is never for want of the thing that they are refused.
        let mut turns: Vec<_> =
            callers.iter().map(|(who, agent)| (expected(who, row[1], row[2]), who, agent)).collect();
        turns.sort_by_key(|(allowed, ..)| *allowed == [Outcome::Done]);
        let mut is_spent = false;
        for (mut allowed, who, agent) in turns {
            let (outcome, reply) = attempt(agent, &filled(row[0]), body.clone()).await;
            if is_spent && row[0].starts_with(['P', 'D']) {
                allowed.extend([Outcome::NotFound, Outcome::Conflict]);
            }
            // None of these callers has a browser of their own.
            if allowed.contains(&Outcome::Done)
                && (row[0].ends_with("/recordings") || row[0].ends_with("/mend"))
            {
                allowed = vec![Outcome::Conflict];
            }
            assert!(
                allowed.contains(&outcome),
                "{} by {who:?}: {outcome:?}, not {allowed:?}: {reply}",
                row[0]
            );
            is_spent |= outcome == Outcome::Done;
        }
    }

    let runner_routes = [
        "register",
        "claim",
        "leases/a/heartbeat",
        "leases/a/results",
        "leases/a/commands/next",
        "leases/a/commands/1/reply",
        "leases/a/finish",
        "manual/workspace",
        "manual/origins",
        "manual/drafts/a",
        "manual/calls",
        "manual/verify",
        "manual/runs/a",
    ];
    let runner_routes = runner_routes.map(|path| format!("POST /runner/{path}"));
    for route in runner_routes.iter().map(String::as_str).chain([
        "PUT /runner/leases/a/pictures/a",
        "PUT /runner/leases/a/files/a",
        "PUT /runner/files/text",
    ]) {
        for (who, agent) in callers.iter().filter(|(who, _)| !matches!(who, Who::RunnerToken)) {
            assert_eq!(agent.rest(route, json!({})).await.0, 401, "{route} by {who:?}");
        }
    }
}
