use reqwest::header::{ACCEPT_LANGUAGE, CONTENT_DISPOSITION};
use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::support::{
    App, Browser, JPEG, OWNERS_PASSWORD, SCREENSHOT, assert_says, button, click, passed, text,
};

const MARKUP: &str = "<img src=x onerror=alert(1)>";
const RECORDED: &str = "ffffffffffffffffffffffffffffffff";

/// A run that healed its second step and failed at its third, with the link to its report.
async fn failed_run() -> (App, Value, String) {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let mut steps = json!([click("Menu"), click("Sign in"), click(MARKUP)]);
    steps[2]["picture"] = json!({"id": RECORDED, "width": 1280, "height": 800});
    let case = app.recorded_case(&runner, MARKUP, steps).await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    lease.put_screenshot(SCREENSHOT, JPEG).await;
    lease.step(passed(0)).await;
    let mut healed = passed(1);
    healed["repairs"] = json!([{"old": button("Sign in"), "new": button("Log in"), "reason": MARKUP}]);
    healed["console_errors"] = json!([MARKUP]);
    healed["failed_requests"] = json!([{"method": "GET", "url": "/api/cart", "problem": "500"}]);
    lease.step(healed).await;
    let candidates = json!([{"description": MARKUP, "rejected": "it is in another row"}]);
    let failure = json!({"kind": "assertion", "message": "It never came.", "expected": "欢迎", "actual": MARKUP, "candidates": candidates});
    lease.fail(2, failure).await;
    let report = app.ended(&run).await["report"].take();
    assert_eq!(report["healed"], 1);
    (app, case, text(&report["url"]))
}

/// Where a member finds the report that a link leads to.
fn members_path(link: &str) -> String {
    format!("/runs/{}", link.split(['/', '?']).nth(4).unwrap())
}

async fn in_chinese(browser: &Browser, path: &str) -> String {
    let request = browser.request(Method::GET, path).header(ACCEPT_LANGUAGE, "zh-CN");
    browser.send(request).await.text().await.unwrap()
}

/// The next version that a stream sends, or `None` at its end.
async fn next_version(stream: &mut Response) -> Option<String> {
    loop {
        let chunk = String::from_utf8(stream.chunk().await.unwrap()?.into()).unwrap();
        if let Some(version) = chunk.lines().find_map(|line| line.strip_prefix("data: ")) {
            return Some(version.to_owned());
        }
    }
}

#[tokio::test]
async fn a_link_opens_on_the_failure_shows_evidence_as_text_and_changes_nothing() {
    let (app, _, url) = failed_run().await;
    let failure = app.get(&url).await.text().await.unwrap();
    for part in [
        "Step 3 of 3",
        "It never came.",
        "欢迎",
        "it is in another row",
        "to be stable",
        "<rect x=\"440\"",
        RECORDED,
    ] {
        assert_says(&failure, part);
    }
    let healed = app.get(&format!("{url}&step=2")).await.text().await.unwrap();
    for part in ["Log in", "GET /api/cart → 500", "Waiting for review"] {
        assert_says(&healed, part);
    }
    for page in [failure, healed] {
        assert!(
            page.contains("&lt;img src=x") && !page.contains(MARKUP) && !page.contains("method=\"post\"")
        );
    }
    assert_eq!(app.get(&format!("{url}&step=4")).await.status(), 404);
}

#[tokio::test]
async fn everything_under_a_report_needs_what_the_report_needs() {
    let (app, _, url) = failed_run().await;
    app.other_organisation().await;
    let (path, member) = (members_path(&url), app.browser().await);
    let foreigner = app.browser_of("other@example.test", OWNERS_PASSWORD).await;
    let (linked, pass) = url.split_once('?').unwrap();
    for part in [
        "",
        "/step",
        "/events",
        "/download",
        &format!("/pictures/{SCREENSHOT}"),
        &format!("/pictures/{RECORDED}"),
    ] {
        let path = format!("{path}{part}");
        let statuses = [
            member.get(&path).await,
            foreigner.get(&path).await,
            app.visitor().get(&format!("{path}?{pass}")).await,
            app.get(&format!("{linked}{part}?{pass}")).await,
            app.get(&format!("{linked}{part}")).await,
        ];
        assert_eq!(statuses.map(|response| response.status().as_u16()), [200, 404, 303, 200, 403], "{path}");
    }
    let repair = text(&app.repairs("waiting").await[0]["id"]);
    for change in [format!("{path}/again"), format!("{path}/cancel"), format!("/repairs/{repair}/accept")] {
        assert_eq!(foreigner.post(&change, &[]).await.status(), 404, "{change}");
    }
}

#[tokio::test]
async fn a_report_shows_no_screenshot_of_a_case_that_it_did_not_run() {
    let (app, ..) = failed_run().await;
    let other = app.recorded_case(&app.runner("laptop").await, "Other", json!([click("Save")])).await;
    let (run, member) = (text(&app.submit(&other, 60).await), app.browser().await);
    for screenshot in [SCREENSHOT, RECORDED] {
        assert_eq!(member.get(&format!("/runs/{run}/pictures/{screenshot}")).await.status(), 404);
    }
}

#[tokio::test]
async fn the_file_holds_every_step_and_screenshot_and_refers_to_nothing_outside() {
    let (app, _, url) = failed_run().await;
    let response = app.browser().await.get(&format!("{}/download", members_path(&url))).await;
    assert_says(
        response.headers()[CONTENT_DISPOSITION].to_str().unwrap(),
        "attachment; filename=\"cuecast-run_",
    );
    let file = response.text().await.unwrap();
    assert!(file.find("It never came.").unwrap() < file.find("GET /api/cart → 500").unwrap());
    assert_eq!(file.matches("src=\"data:image/jpeg;base64,").count(), 4);
    assert_eq!(
        (file.matches("src=\"").count(), file.matches("href=\"").count()),
        (4, file.matches("href=\"#").count())
    );
    assert!(!file.contains(MARKUP) && !file.contains("<script") && !file.contains("<form"));
}

#[tokio::test]
async fn in_chinese_a_failure_and_an_ending_lead_in_chinese_and_english_is_marked() {
    let (app, case, url) = failed_run().await;
    let member = app.browser().await;
    let page = in_chinese(&member, &members_path(&url)).await;
    assert_says(&page, "<strong>页面与预期不符</strong><p lang=\"en\">It never came.</p>");
    assert_says(&page, "点击“Menu”按钮");

    let run = app.submit(&case, 600).await;
    app.runner("laptop").await.claim().await;
    app.advance(46);
    assert_eq!(app.ended(&run).await["status"], "lost");
    let page = in_chinese(&member, &format!("/runs/{}", text(&run))).await;
    assert!(page.contains("租约已过期") && page.contains("无法确定它是否已生效") && !page.contains("lease"));
}

#[tokio::test]
async fn a_plans_report_opens_the_case_that_failed_and_says_why_the_rest_were_skipped() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let mut cases = Vec::new();
    for name in ["First", "Second", "Third"] {
        cases.push(app.recorded_case(&runner, name, json!([click(&format!("{name} button"))])).await);
    }
    let plan = json!({"name": "Release", "case_ids": cases, "policy": "stop_on_first_failure"});
    let plan = app.owner().await.make("plans", plan).await;
    let run = text(&app.ok(&format!("POST /plans/{plan}/runs"), json!({})).await["id"]);
    let lease = runner.claim().await;
    lease.step(passed(0)).await;
    let failed = json!({"verdict": "failed", "step": null, "failure": {"kind": "navigation", "message": "No answer."}});
    let verdicts = [json!({"verdict": "passed"}), failed, json!({"verdict": "skipped", "reason": "…"})];
    let results = (0..).zip(verdicts).map(|(case, verdict): (u32, _)| json!({"case": {"slot": {"case": case}, "verdict": verdict, "duration_ms": 9}}));
    lease.post("results", json!({"results": results.collect::<Vec<_>>()})).await;
    lease.finish().await;

    let member = app.browser().await;
    let page = member.page(&format!("/runs/{run}")).await;
    for part in
        ["Failed 1", "Passed 1", "Not run 1", "No answer.", "Second button", "stops on the first failure"]
    {
        assert_says(&page, part);
    }
    assert!(
        !page.contains("First button")
            && member.page(&format!("/runs/{run}?case=1")).await.contains("First button")
    );
    let project = format!("/projects/{}", app.setup.project_id);
    assert_says(member.page(&format!("{project}/runs")).await, "1 of 3 cases failed");
    assert_says(member.page(&project).await, &format!("/runs/{run}?case=2"));
}

#[tokio::test]
async fn a_stream_tells_of_each_change_and_ends_with_its_session() {
    let (app, runner, case) = App::with_case().await;
    let (run, member) = (text(&app.submit(&case, 60).await), app.browser().await);
    let lease = runner.claim().await;
    let project = format!("/projects/{}", app.setup.project_id);
    for (index, path) in [format!("/runs/{run}"), project].into_iter().enumerate() {
        let mut once = member.get(&format!("{path}/events?once")).await;
        let first = next_version(&mut once).await.unwrap();
        assert_eq!(next_version(&mut once).await, None);
        assert_says(member.page(&path).await, &format!("data-version=\"{first}\""));

        let reader = app.browser().await;
        let mut stream = reader.get(&format!("{path}/events")).await;
        assert_eq!(next_version(&mut stream).await.unwrap(), first);
        lease.step(passed(index)).await;
        assert_ne!(next_version(&mut stream).await.unwrap(), first);
        reader.submit("/sign-out", &[]).await;
        assert_eq!(next_version(&mut stream).await, None);
    }
}

#[tokio::test]
async fn a_link_opens_one_run_and_its_screenshots_until_it_expires() {
    let (app, case, url) = failed_run().await;
    let (page, pass) = url.split_once('?').unwrap();
    let screenshot = format!("{page}/pictures/{SCREENSHOT}?{pass}");
    assert_eq!(app.get(&screenshot).await.bytes().await.unwrap(), JPEG);

    let other_run = app.submit(&case, 60).await;
    let other_page = format!("{}/reports/{}?{pass}", app.url, other_run.as_str().unwrap());
    for refused in
        [page, &format!("{page}/pictures/{SCREENSHOT}"), &url.replace("pass=1", "pass=2"), &other_page]
    {
        assert_eq!(app.get(refused).await.status(), 403, "{refused}");
    }
    app.advance(24 * 60 * 60);
    assert_eq!(app.get(&screenshot).await.status(), 403);
    assert_says(app.get(&url).await.text().await.unwrap(), "This link has expired");
}

#[tokio::test]
async fn a_withdrawn_link_opens_nothing_and_a_new_one_works() {
    let (app, _, url) = failed_run().await;
    let (run, (page, pass)) = (members_path(&url), url.split_once('?').unwrap());
    app.ok(&format!("DELETE {run}/links"), Value::Null).await;
    for path in ["", "/step", "/events", "/download", &format!("/pictures/{SCREENSHOT}")] {
        assert_eq!(app.get(&format!("{page}{path}?{pass}")).await.status(), 403, "{path}");
    }
    let again = text(&app.read(&format!("{run}/report")).await["url"]);
    assert_eq!(app.get(&again).await.status(), 200);
    app.browser().await.submit(&format!("{run}/links/withdraw"), &[]).await;
    assert_says(app.get(&again).await.text().await.unwrap(), "It was withdrawn");
}

#[tokio::test]
async fn only_the_console_names_the_members_who_ran_cancelled_and_reviewed() {
    let (app, case, url) = failed_run().await;
    let (owner, member) = (app.owner().await, app.browser().await);
    let repair = text(&app.repairs("waiting").await[0]["id"]);
    owner.ok(&format!("POST /repairs/{repair}/reject"), Value::Null).await;
    let queued = owner.ok(&format!("POST /cases/{}/runs", text(&case)), json!({})).await;
    let cancelled = format!("/runs/{}", text(&queued["id"]));
    owner.ok(&format!("POST {cancelled}/cancel"), Value::Null).await;
    app.sql("UPDATE runners SET name = 'tester@example.test · laptop'").await;

    for (run, said) in [(members_path(&url), " rejected it"), (cancelled, "&quot; cancelled it")] {
        assert_says(member.page(&format!("{run}?step=2")).await, &format!("owner@example.test{said}"));
        let url = text(&app.read(&format!("{run}/report")).await["url"]);
        let mut shared = vec![member.page(&format!("{run}/download")).await];
        for path in ["?", "?step=2&", "/step?", "/download?"] {
            shared.push(app.get(&url.replace('?', path)).await.text().await.unwrap());
        }
        assert_says(&shared[2], &format!("A member{said}"));
        shared.iter().for_each(|page| assert!(!page.contains("@example.test"), "{page}"));
    }
}

#[tokio::test]
async fn a_case_said_to_have_passed_without_its_results_is_not_shown_as_passed() {
    let (app, runner, first) = App::with_case().await;
    let second = app.recorded_case(&runner, "Second", json!([click("Save")])).await;
    let plan = app.owner().await.make("plans", json!({"name": "Both", "case_ids": [first, second]})).await;
    let run = text(&app.ok(&format!("POST /plans/{plan}/runs"), json!({})).await["id"]);
    runner.claim().await.verdict(json!({"verdict": "passed"})).await;
    let page = app.browser().await.page(&format!("/runs/{run}?case=2")).await;
    assert!(page.contains("Runner error 1") && !page.contains("Passed 1"));
}

#[tokio::test]
async fn a_failure_is_shown_in_the_readers_language_and_given_to_programs_in_english() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let case = app.recorded_case(&runner, "Sign in", json!([click("Menu"), click("Sign in")])).await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    let message = |key: &str| json!({"key": key});
    let mut healed = passed(0);
    healed["log"] = json!([message("log-closed-tab")]);
    healed["repairs"] =
        json!([{"old": button("Menu"), "new": button("More"), "reason": message("change-icon")}]);
    healed["warnings"] =
        json!([{"kind": "notice", "message": {"key": "differs-new-notice", "with": {"notice": MARKUP}}}]);
    lease.step(healed).await;
    let candidates =
        json!([{"description": message("another-element"), "rejected": message("mismatch-nameless")}]);
    let failure = json!({
        "kind": "assertion", "message": message("failed-no-target"), "candidates": candidates,
        "expected": message("field-is-checked"), "actual": message("field-is-unchecked"),
    });
    lease.fail(1, failure).await;

    let ended = app.ended(&run).await;
    assert_eq!(ended["report"]["reason"], "Step 2 failed: This check needs a target.");
    let path = members_path(&text(&ended["report"]["url"]));
    let detail = app.read(&format!("{path}/report?detail=true")).await;
    assert_eq!(detail["failure"]["expected"], "checked");
    assert_eq!(detail["cases"][0]["steps"][0]["repairs"][0]["reason"], "its icon changed");
    for reply in [ended, detail, app.read(&path).await] {
        assert!(!reply.to_string().contains(r#""key":"#), "{reply}");
    }

    let browser = app.browser().await;
    let pages = in_chinese(&browser, &path).await + &in_chinese(&browser, &format!("{path}?step=1")).await;
    for part in
        ["这项检查需要目标元素。", "勾选", "它没有名称", "它的图标变了", "已关闭标签页", "出现了提示“&lt;img"]
    {
        assert_says(&pages, part);
    }
}
