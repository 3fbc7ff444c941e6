use cuecast_server::SKILL_PATH;
use reqwest::Response;
use reqwest::header::{CACHE_CONTROL, CONTENT_TYPE, HOST};

use crate::support::{App, OWNERS_PASSWORD, assert_says};

const GUIDE: &str = "/agent/install.md";

async fn fetch(app: &App, path: &str, host: &str) -> Response {
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    let request = client.build().unwrap().get(format!("http://{}{path}", app.address));
    request.header(HOST, host).send().await.unwrap()
}

#[tokio::test]
async fn the_guide_needs_no_sign_in_and_names_an_address_that_programs_resolve() {
    let app = App::start().await;
    for (host, server) in [
        ("cuecast.localhost:7420", "http://localhost:7420"),
        ("127.0.0.1:7420", "http://localhost:7420"),
        ("qa.example.test", "http://qa.example.test"),
    ] {
        let response = fetch(&app, GUIDE, host).await;
        assert_eq!(response.headers()[CONTENT_TYPE], "text/markdown; charset=utf-8");
        assert_eq!(response.headers()[CACHE_CONTROL], "no-store", "one visitor's Host must reach no other");
        let guide = response.text().await.unwrap();
        assert_says(&guide, &format!("url = \"{server}/mcp\""));
        assert_says(&guide, &format!("curl -fsS {server}{SKILL_PATH} "));
        assert!(!guide.contains("{server}") && !guide.contains(app.setup.api_token.expose()));
    }
}

#[tokio::test]
async fn a_host_that_a_shell_would_act_on_gets_no_guide() {
    let app = App::start().await;
    for host in
        ["a$(id).test", "a`id`.test", "a;id", "a\".test", "a'.test", "a&id", "a%24.test", "u@a.test", "a b"]
    {
        let response = fetch(&app, GUIDE, host).await;
        assert_eq!(response.status(), 400, "{host}");
        assert!(!response.text().await.unwrap().contains(host));
    }
}

/// The limits are those of the Agent Skills specification.
#[tokio::test]
async fn the_skill_is_valid_and_names_only_tools_and_arguments_that_exist() {
    let app = App::start().await;
    let skill = fetch(&app, SKILL_PATH, "localhost").await.text().await.unwrap();
    let lines: Vec<_> = skill.lines().collect();
    assert_eq!([lines[0], lines[1], lines[3]], ["---", "name: cuecast-regression", "---"]);
    let description = lines[2].strip_prefix("description: ").unwrap();
    assert!(description.len() <= 1024 && !description.contains(": ") && !description.contains(['#', '<']));
    assert!(lines.len() < 500);

    let listed = app.rpc("tools/list", serde_json::json!({})).await;
    let tools = listed["tools"].as_array().unwrap();
    let calls: Vec<_> = lines.iter().filter_map(|line| line.trim().split_once(" {\"")).collect();
    let calls: Vec<_> = calls.iter().filter(|(name, _)| !name.contains([' ', '"'])).collect();
    assert!(calls.len() >= 4);
    for (name, arguments) in calls {
        let tool = tools.iter().find(|tool| tool["name"] == *name).unwrap_or_else(|| panic!("{name}"));
        let first = arguments.split('"').next().unwrap();
        assert!(tool["inputSchema"]["properties"].get(first).is_some(), "{name} takes no {first}");
    }
}

#[tokio::test]
async fn a_member_finds_the_page_and_is_told_whom_to_ask() {
    let app = App::start().await;
    app.owner().await.colleague("lin@example.test", "member").await;
    let member = app.browser_of("lin@example.test", OWNERS_PASSWORD).await;
    assert_says(member.page("/settings/tokens").await, "href=\"/agent\">MCP / Skill guide");
    let page = member.page("/agent").await;
    assert_says(&page, "Only an owner or an admin can create one.");
    assert_says(&page, &format!("http://localhost:{}{GUIDE}", app.address.port()));
    assert!(!page.contains("/settings/tokens/new"));
}
