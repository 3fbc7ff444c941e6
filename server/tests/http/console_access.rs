//! Every console route that needs a session, against those whom it must keep out.

use crate::permissions::things;
use crate::support::{App, Browser, OWNERS_PASSWORD};

/// Each line is a method, who in the organisation may use it, the start of the addresses, and their ends.
const ROUTES: &str = "
GET member /projects/{project_id} . /cases /case-choices /plans /plans/new /runs /review /repairs /events /record
GET member /projects/{project_id} /settings /environments /environments/new
POST member /projects/{project_id} /cases /groups /review /plans/new /record /settings /environments/new
GET member /projects/{project_id} /import /export
POST member /projects/{project_id} /import
GET member /projects/{project_id} /interruptions
POST member /projects/{project_id} /interruptions /interruptions/remove
POST admin /projects/{project_id} /origins /origins/remove
GET member /cases/{case_id} . /steps?after=0 /revisions /secrets /settings /playwright /pictures/{picture_id} /rerecord?step=1
POST member /cases/{case_id} /run /move /tags /delete /restore /settings /revisions/1/restore /rerecord?step=1
POST member /cases/{typing_case}/steps . /1 /1/move /1/switch /1/day /1/seed /1/delete /3/secret/places /3/secret
GET member /cases/{case_id} /rows
GET member /projects/{project_id} /flows
GET member /cases/{flow_id} /inputs
POST member /cases/{flow_id} /inputs
POST member /cases/{inlining_case} /flows /steps/3/inline
POST member /cases/{case_id} /duplicate /rows /rows/paste /rows/upload /columns/a/secret
POST member /cases/{typing_case}/secrets . /1/value /1/delete
POST admin /cases/{typing_case}/secrets /1/origins
POST member /groups/{group_id} . /run /delete
GET member /plans/{plan_id} .
POST member /plans/{plan_id} . /run /delete
GET member /environments/{environment_id} .
POST member /environments/{environment_id} . /delete /secrets /secrets/pin/value /secrets/pin/delete
POST admin /environments/{environment_id} /secrets/pin/origins
GET member /runs/{run_id} . /step /events /download /pictures/{run_picture} /files/{run_file}
POST member /runs/{run_id} /cancel /again /links/withdraw
POST member /runs/{regressed_run}/items/1 /accept /refresh
GET member /proposals/{proposal_id} .
POST member /proposals/{proposal_id} /run /accept /reject
GET member /repairs/{repair_id} .
POST member /repairs/{repair_id} /accept /reject /reopen
POST admin /members/{user_id} /role /remove
POST admin /invitations/{invitation_id} /withdraw
POST admin /runners/{runner_id} /name /revoke
POST admin /tokens/{token_id} /rotate /revoke /default-runner
GET member /settings /members /runners /tokens /account
GET admin /settings /tokens/new /audit
GET admin /settings/storage .
POST admin /settings/storage .
POST admin /settings /members /organisation /tokens/new
GET admin /projects/new .
POST admin /projects/new .
GET member /agent .
GET member /extension . /cuecast-extension.zip
POST member /extension /pairing
GET requester /recordings/{recording} . /events
POST requester /recordings/{recording} /cancel
";

/// Enough for every form to get as far as asking who sent it.
const FIELDS: &str = "name=a kind=runner range=all role=admin email=x@example.test origins=https://shop.example \
                      revision=1 after=0 step=1 do=delete case_ids={case_id} policy=run_all value=a";

async fn status(browser: &Browser, method: &str, path: &str, fields: &[(&str, &str)]) -> String {
    let response = if method == "GET" { browser.get(path).await } else { browser.post(path, fields).await };
    match response.headers().get("location") {
        Some(place) => place.to_str().unwrap().split('?').next().unwrap().to_owned(),
        None => response.status().as_str().to_owned(),
    }
}

#[tokio::test]
async fn no_route_admits_a_visitor_a_foreigner_or_a_member_to_an_admins_work() {
    let app = App::start().await;
    let (agent, runner) = (app.owner().await, app.runner("laptop").await);
    let things = things(&app, &agent, &runner).await;
    let filled = |text: &str| {
        things.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value))
    };
    let (owner, visitor) = (app.browser().await, app.visitor());
    let secret = [("name", "pin"), ("value", "a"), ("origin", "http://localhost")];
    owner.submit(&filled("/environments/{environment_id}/secrets"), &secret).await;
    agent.colleague("lin@example.test", "member").await;
    app.other_organisation().await;
    let member = app.browser_of("lin@example.test", OWNERS_PASSWORD).await;
    let foreigner = app.browser_of("other@example.test", OWNERS_PASSWORD).await;
    let fields = filled(FIELDS);
    let fields: Vec<_> = fields.split(' ').filter_map(|field| field.split_once('=')).collect();

    let mut wrong = Vec::new();
    for line in ROUTES.trim().lines() {
        let [method, role, root, ends @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let is_page = *method == "GET";
        let mut turns = vec![("a visitor", &visitor, if is_page { "/sign-in" } else { "403" })];
        turns.extend(root.contains('{').then_some(("a foreigner", &foreigner, "404")));
        turns.extend((*role == "admin").then_some(("a member", &member, "403")));
        turns.extend((*role == "requester").then_some(("a colleague", &member, "404")));
        // So that no page is refused only for being mistyped here.
        let reader = if *role == "admin" { &owner } else { &member };
        let is_readable = is_page && *role != "requester" && !root.starts_with("/repairs");
        turns.extend(is_readable.then_some(("a reader", reader, "200")));
        for end in ends {
            let path = filled(&format!("{root}{}", end.trim_start_matches('.')));
            for (who, browser, expected) in &turns {
                let found = status(browser, method, &path, &fields).await;
                wrong.extend((found != *expected).then(|| format!("{method} {path} by {who}: {found}")));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
