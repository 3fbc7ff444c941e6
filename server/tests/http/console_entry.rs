use reqwest::Method;

use crate::support::{App, Browser, OWNERS_PASSWORD, assert_says};

const SIGN_IN: [(&str, &str); 2] = [("email", "owner@example.test"), ("password", OWNERS_PASSWORD)];

async fn leads_to(browser: &Browser, path: &str) -> String {
    browser.get(path).await.headers()["location"].to_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_console_on_loopback_has_a_host_name_and_a_cookie_of_its_own() {
    let app = App::start().await;
    let browser = app.visitor();
    let direct =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let moved = direct.get(format!("{}/sign-in?next=/x", app.url)).send().await.unwrap();
    assert_eq!(moved.headers()["location"], format!("{}/sign-in?next=/x", browser.origin));

    let signed_in = browser.post("/sign-in", &SIGN_IN).await;
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax") && !cookie.contains("Domain"));
    let with_cookie = direct.get(format!("{}/api/v1/projects", app.url)).header("cookie", cookie);
    assert_eq!(with_cookie.send().await.unwrap().status(), 401);
}

#[tokio::test]
async fn a_change_from_any_other_origin_is_refused() {
    let app = App::start().await;
    let browser = app.browser().await;
    let others = [None, Some("null"), Some("http://cuecast.localhost:3000"), Some(app.url.as_str())];
    for origin in others {
        let request = browser.request(Method::POST, "/sign-out");
        let request = origin.into_iter().fold(request, |request, origin| request.header("origin", origin));
        assert_eq!(browser.send(request).await.status(), 403, "{origin:?}");
    }
    assert_says(leads_to(&browser, "/").await, "/projects/");
    browser.submit("/sign-out", &[]).await;
    assert_eq!(leads_to(&browser, "/").await, "/sign-in");
}

#[tokio::test]
async fn signing_in_leads_only_to_the_consoles_own_pages() {
    let app = App::start().await;
    for (next, expected) in [
        ("/runs/run_1?step=2", "/runs/run_1?step=2"),
        ("https://elsewhere.test/", "/"),
        ("//elsewhere.test/", "/"),
        ("/\\elsewhere.test/", "/"),
        ("/.//elsewhere.test/", "/"),
    ] {
        assert_eq!(
            app.visitor().submit("/sign-in", &[SIGN_IN[0], SIGN_IN[1], ("next", next)]).await,
            expected
        );
    }
}

#[tokio::test]
async fn a_refused_sign_in_keeps_the_address_as_text_and_answers_in_the_chosen_language() {
    let app = App::start().await;
    let browser = app.visitor();
    browser.submit("/preferences", &[("language", "zh-CN")]).await;
    let page =
        browser.refused("/sign-in", &[("email", "\"><b>@example.test"), ("password", "not this one")]).await;
    assert_says(&page, "邮箱或密码不正确");
    assert_says(&page, "value=\"&quot;&gt;&lt;b&gt;@example.test\"");
    assert!(!page.contains("not this one"));
}
