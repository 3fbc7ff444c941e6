//! What Selenium IDE's commands and suites become.

use serde_json::json;

use super::{Project, outcomes, positions, side, side_test};
use crate::support::{App, PASSWORD, assert_says, text};

#[tokio::test]
async fn commands_variables_and_assertions_become_steps() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let lines = r"
        store | Tea | kind
        open | /products?q=${kind}
        type | name=q | green ${kind}
        sendKeys | name=q | s${KEY_CONTROL}${KEY_ENTER}
        select | id=sort | label=Price
        click | css=#sort > option:nth-child(2)
        storeText | css=.order | order
        assert | order | A-17
        open | /orders/${order}
        pause | 2000
        check | //input[@value='${order}']
        verifyText | linkText=Total | 4\n2
        waitForElementNotVisible | css=.spinner | 30000
        assertTitle | Orders
        //click | id=old
        assertValue | id=note | ${greeting}";
    let item = project.import(&side(vec![side_test("Orders", lines)])).await["items"][0].take();
    assert_eq!(
        project.sentences(&item).await,
        [
            "Fill `name=q` with \"green Teas\"",
            "Press Control+Enter in `name=q`",
            "Select \"Price\" in `id=sort`",
            "Capture the text of `.order` as {{order}}",
            "Expect `.order` to read \"A-17\"",
            "Go to /orders/{{order}}",
            "Check `xpath=//input[@value='{{order}}']`",
            "Expect `linkText=Total` to read \"4\n2\"",
            "Expect `.spinner` to be hidden",
            "Expect the page to have the title \"Orders\"",
            "Click `id=old`",
            "Expect `id=note` to have the value \"{{greeting}}\"",
        ]
    );
    let case = project.case(&item).await;
    assert_eq!(case["start_url"], "/products?q=Tea");
    let steps = &case["steps"];
    assert_eq!(
        json!([steps[6]["timeout_ms"], steps[8]["timeout_ms"], steps[10]["disabled"]]),
        json!([12_000, 30_000, true])
    );
    assert_eq!([positions(&item, true), positions(&item, false)], [vec![16], vec![1, 3, 6, 10]]);
    assert_says(&item["remarks"][0]["message"], "Nothing defines {{greeting}}");
}

#[tokio::test]
async fn frames_windows_and_dialogs_go_with_their_steps() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let mut test = side_test(
        "Places",
        "open | /
        selectFrame | index=1
        selectFrame | id=inner
        click | id=help
        storeWindowHandle | root
        selectWindow | handle=${popup}
        click | id=delete
        assertConfirmation | Sure?
        webdriverChooseOkOnVisibleConfirmation
        close
        selectWindow | handle=${root}
        assertText | css=.notice | Gone",
    );
    let commands = &mut test["commands"];
    (commands[3]["opensWindow"], commands[3]["windowHandleName"]) = (true.into(), "popup".into());
    commands[6]["targets"] =
        json!([["id=delete", "id"], ["xpath=//button[contains(.,'Delete')]", "xpath:innerText"]]);
    commands[11]["targets"] =
        json!([["css=.notice", "css:finder"], ["xpath=//p[contains(.,'Gone')]", "xpath:innerText"]]);
    let item = project.import(&side(vec![test])).await["items"][0].take();
    let frames = json!([{"index": 1}, {"element": [[{"id": "inner"}]]}]);
    let delete = json!([[{"id": "delete"}], [{"xpath": "//button[contains(.,'Delete')]"}]]);
    assert_eq!(
        project.case(&item).await["steps"],
        json!([
            {"id": "r1s1", "action": "click", "effects": {"opens_tab": true},
             "target": {"selectors": {"opened_tabs": 0, "frames": frames, "alternatives": [[{"id": "help"}]]}}},
            {"id": "r1s2", "action": "click", "target": {"selectors": {"opened_tabs": 1, "alternatives": delete}},
             "dialog": {"accept": true}, "dialog_says": "Sure?", "effects": {"dialogs": ["confirm"]}},
            {"id": "r1s3", "action": "press", "target": null, "key": "Control+w"},
            {"id": "r1s4", "action": "assert", "check": {"text_equals": "Gone"},
             "target": {"selectors": {"opened_tabs": 0, "alternatives": [[{"css": ".notice"}]]}}},
        ])
    );
}

#[tokio::test]
async fn suites_become_plans_and_a_test_that_another_runs_becomes_a_flow() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let mut file = side(vec![
        side_test(
            "Sign in",
            &format!("store | {PASSWORD} | adminPwd\nopen | /login\ntype | id=f2 | ${{adminPwd}}"),
        ),
        side_test("Buy", "run | Sign in\ntimes | 3\nclick | id=buy\nend\nrun | Buy"),
        side_test("Nothing yet", ""),
    ]);
    file["suites"] = json!([
        {"name": "Smoke", "tests": ["id of Buy", "id of Nothing yet", "id of Sign in"], "persistSession": false},
        {"name": "Default Suite", "tests": []},
    ]);
    let report = project.import(&file).await;
    let expected = [
        "created Sign in",
        "created Sign in",
        "created Buy",
        "created Smoke",
        "skipped Nothing yet",
        "skipped Default Suite",
    ];
    assert_eq!(outcomes(&report), expected);
    let items = &report["items"];
    assert_eq!([&items[0]["kind"], &items[1]["kind"]], ["flow", "case"]);
    assert_eq!(project.sentences(&items[0]).await, ["Go to /login", "Fill `id=f2` with \"••••••\""]);
    for caller in [&items[1], &items[2]] {
        assert_eq!(project.case(caller).await["steps"][0]["flow"], items[0]["id"]);
    }
    assert_eq!(positions(&items[2], true), [2, 4, 5]);
    assert_eq!(project.case(&items[2]).await["incognito"], true);
    let plan = project.agent.read(&format!("/plans/{}", text(&items[3]["id"]))).await;
    assert_eq!(plan["case_ids"], json!([items[2]["id"], items[1]["id"]]));
    assert!(!format!("{report}{}", project.export().await).contains(PASSWORD));
}

#[tokio::test]
async fn variables_cross_a_run_as_inputs_and_outputs_and_a_shared_frame_keeps_it_inline() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let order = "click | id=new\ntype | id=item | ${item}\ntype | id=password | ${key}\nstoreText | id=no | number\nstore | ${item}s | many";
    let buy = format!(
        "open | /\nstore | Tea | item\nstore | {PASSWORD} | key\nrun | Order\ntype | id=q | ${{many}} ${{number}}"
    );
    let framed =
        "open | /\nstore | Fig | item\nstore | other-Key-9 | key\nselectFrame | index=0\nrun | Order";
    let file = side(vec![side_test("Buy", &buy), side_test("Framed", framed), side_test("Order", order)]);
    let items = project.import(&file).await["items"].take();
    assert_eq!(project.case(&items[0]).await["flow"], json!({"inputs": [{"name": "item"}, {"name": "key"}]}));
    let steps = project.case(&items[1]).await["steps"].take();
    assert_eq!(
        json!([steps[0]["with"], steps[0]["captures"], steps[1]["value"]]),
        json!([{"item": "Tea", "key": "{{secret:1}}"}, {"number": "number"}, "Teas {{number}}"])
    );
    assert_eq!(project.case(&items[2]).await["steps"][1]["value"], "Fig");
    assert!(!project.export().await.contains(PASSWORD));
    assert!(outcomes(&project.import(&file).await).iter().all(|outcome| outcome.starts_with("unchanged")));
}

#[tokio::test]
async fn a_short_password_is_not_kept_in_a_step_that_has_no_equivalent() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let file = side(vec![side_test("Keys", "open | /\nsendKeys | id=pwd | q7z${KEY_TAB}more")]);
    assert_eq!(positions(&project.import(&file).await["items"][0], true), [2]);
    assert!(!project.export().await.contains("q7z"));
}

#[tokio::test]
async fn a_script_that_sets_a_password_is_kept_without_its_source() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let lines = format!(
        "open | /
        executeScript | return '{PASSWORD}' | adminPassword
        executeScript | return 6 * 7 | answer
        type | id=f2 | ${{adminPassword}}"
    );
    let item = project.import(&side(vec![side_test("Scripts", &lines)])).await["items"][0].take();
    let steps = project.case(&item).await["steps"].take();
    assert_eq!(
        [&steps[0]["details"], &steps[1]["details"]],
        ["••••••\nadminPassword", "return 6 * 7\nanswer"]
    );
    assert!(!project.export().await.contains(PASSWORD));
}

#[tokio::test]
async fn an_answer_that_is_chosen_ahead_goes_to_its_dialog_or_blocks_the_case() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let lines = format!(
        "open | /
        chooseOkOnNextConfirmation
        click | id=delete
        assertConfirmation | Sure?
        answerOnNextPrompt | {PASSWORD}
        click | id=unlock
        assertPrompt | Your password
        click | id=leave
        assertConfirmation | Leave?
        chooseOkOnNextConfirmation
        click | id=archive"
    );
    let item = project.import(&side(vec![side_test("Answers", &lines)])).await["items"][0].take();
    let steps = project.case(&item).await["steps"].take();
    assert_eq!(
        json!([steps[0]["dialog"], steps[1]["dialog"], steps[2]["dialog"]]),
        json!([{"accept": true}, {"accept": true, "text": "{{secret:1}}"}, {"accept": false}])
    );
    assert_eq!(positions(&item, true), [10]);
}

#[tokio::test]
async fn only_the_script_that_the_ide_records_for_a_scroll_becomes_one() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let lines = "runScript | window.scrollTo(0,233.60000610351562)\nrunScript | window.scrollTo(0,1);save(2)";
    let item = project.import(&side(vec![side_test("Scrolls", lines)])).await["items"][0].take();
    assert_eq!(project.sentences(&item).await[0], "Scroll the page to 233 px");
    assert_eq!([positions(&item, true), positions(&item, false)], [[2], [1]]);
    assert_says(&item["remarks"], "It opens no page before its first step");
}

#[tokio::test]
async fn a_test_of_another_project_is_another_case_even_with_the_same_id() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    for name in ["Orders", "Stock"] {
        let mut file = side(vec![side_test(name, "open | /")]);
        (file["id"], file["tests"][0]["id"]) = (name.into(), "1".into());
        assert_eq!(
            outcomes(&project.import_with(&file, "on_conflict=replace").await),
            [format!("created {name}")]
        );
    }
}

#[tokio::test]
async fn a_password_that_is_an_ordinary_word_leaves_only_the_step_that_types_it() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    for word in ["password", "admin", "northwind"] {
        let lines = format!(
            "open | /{word}?token=t-7730-quartz\ntype | id=user | {word}\ntype | id=password | {word}\nclick | linkText=Forgot {word}"
        );
        let report = project.import(&side(vec![side_test(&format!("Forgot {word} link"), &lines)])).await;
        assert_eq!(outcomes(&report), [format!("created Forgot {word} link")]);
        let sentences = project.sentences(&report["items"][0]).await.join("\n");
        assert_eq!(sentences.matches("••••••").count(), 1, "{sentences}");
        assert_says(&sentences, "password` with \"••••••\"");
    }
    assert!(!app.holds("quartz").await);
}
