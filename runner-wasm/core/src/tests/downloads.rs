//! The check of a downloaded file. Formats, and telling whose a download is, need the server and Chromium.

use cuecast_protocol::{Check, FailureKind, MAX_FILE_BYTES, Step, Template};

use super::app::{App, BASE_URL};
use super::steps::*;

const ORDERS: &str = "Ann 188.50";

fn downloaded(text: &str, name: Option<&str>, [min_bytes, max_bytes]: [Option<u32>; 2]) -> Step {
    let (text, name) = (Template::new(text), name.map(Template::new));
    briefly(assert_that(None, Check::Download { text, name, min_bytes, max_bytes }))
}

fn holding(text: &str) -> Step {
    downloaded(text, None, [None; 2])
}

fn exporting(url: &'static str, contents: &'static str) -> App {
    App::new("<button id=export>Export</button><button>Print</button>", move |page| {
        page.on("click", "#export", move |page| page.download(url, "orders-7.csv", contents));
    })
}

#[test]
fn the_name_the_size_and_the_text_are_each_checked_and_a_failure_keeps_the_file() {
    let app = exporting(BASE_URL, ORDERS);
    let whole = downloaded("188.50", Some("orders-*.csv"), [Some(10), Some(10)]);
    let sentence = r#"Expect a downloaded file named "orders-*.csv" of 10 to 10 bytes that holds "188.50""#;
    assert_eq!(whole.action.to_string(), sentence);
    let steps = app.record([click(button("Export")), whole, holding("Ann")]);
    let run = app.replay(&steps);
    run.assert_passed();
    assert!(run.steps.iter().all(|step| step.file.is_none()));

    for (check, finding) in [
        (downloaded("", Some("*.xlsx"), [None; 2]), r#"the newest file is named "orders-7.csv"."#),
        (downloaded("", None, [Some(11), None]), r#""orders-7.csv" has 10 bytes."#),
        (downloaded("", None, [None, Some(9)]), r#""orders-7.csv" has 10 bytes."#),
        (holding("88.50"), r#""orders-7.csv" reads "Ann 188.50"."#),
    ] {
        let run = app.replay(&[steps[0].clone(), check]);
        assert!(run.message().ends_with(finding), "{}", run.message());
        let file = run.steps[1].file.as_ref().unwrap();
        assert_eq!((file.name.as_str(), file.bytes), ("orders-7.csv", 10));
    }
}

#[test]
fn the_check_waits_for_the_download() {
    let app = App::new("<p>Your export will start shortly", |page| {
        page.after(1_200, |page| page.download(BASE_URL, "late.csv", ORDERS));
    });
    app.replay(&[holding("Ann")]).assert_passed();
}

#[test]
fn neither_another_cases_file_nor_one_checked_before_the_last_input_passes() {
    let app = exporting(BASE_URL, ORDERS);
    let run = app.replay(&[click(button("Export")), holding("Ann"), click(button("Print")), holding("Ann")]);
    assert_eq!(run.failed_step(), Some(4));
    assert!(run.message().contains("nothing has been downloaded since"));
    assert!(app.replay(&[holding("Ann")]).message().contains("the case has downloaded no file"));
    app.replay(&[click(button("Export")), click(button("Print")), holding("Ann")]).assert_passed();
}

#[test]
fn a_file_from_an_origin_that_is_not_allowed_is_not_read() {
    let run =
        exporting("https://bank.test/statement", ORDERS).replay(&[click(button("Export")), holding("x")]);
    assert_eq!((run.failure().kind, &run.steps[1].file), (FailureKind::NotAllowed, &None));
}

#[test]
fn a_file_that_shows_a_credential_is_not_kept() {
    let app = exporting(BASE_URL, "Ann https://app.test/reset?token=9f8a77c2e1b04d55aa019f8a77c2e1b0");
    let run = app.replay(&[click(button("Export")), holding("Bob")]);
    assert!(run.steps[1].file.is_none() && run.log().contains("may hold a secret"));
    assert!(!run.message().contains("9f8a77c2"));
}

#[test]
fn a_file_past_the_limit_has_its_size_checked_but_is_neither_read_nor_kept() {
    let app =
        App::new("<p>Exported", |page| page.download(BASE_URL, "all.csv", &"a".repeat(MAX_FILE_BYTES + 1)));
    let run = app.replay(&[downloaded("", None, [Some(1 << 25), None]), holding("a")]);
    assert_eq!(run.message(), r#"The text of "all.csv" cannot be checked. It is larger than 32 MB."#);
    assert!(run.steps[1].file.is_none() && run.steps[1].duration_ms < 1_000);
}
