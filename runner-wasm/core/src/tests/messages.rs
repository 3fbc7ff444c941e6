//! What a run says when it goes wrong: in each language, and without secrets.

use cuecast_protocol::{DialogKind, Language, MASK, Text};

use super::app::App;
use super::steps::*;

fn in_each_language(text: &Text) -> [String; 2] {
    Language::ALL.map(|language| text.say(language))
}

#[test]
fn a_failure_and_its_candidates_read_in_either_language() {
    let app = App::new("<button>Save</button>", |_| {});
    let steps = app.record([click(button("Save"))]);
    app.serve("/", "<button>Delete</button>", |_| {});
    let run = app.replay(&steps);
    assert_eq!(
        in_each_language(&run.failure().message),
        [
            r#"Waited 10 s for the button "Save", but it is not there."#,
            "已等待 10 秒，仍未等到“Save”按钮：它不在页面上。"
        ]
    );
    let candidate = &run.failure().candidates[0];
    assert_eq!(in_each_language(&candidate.description), [r#"the button "Delete""#, "“Delete”按钮"]);
}

#[test]
fn a_regression_reads_in_either_language() {
    let app = App::new("<button>Order</button>", |page| {
        page.on("click", "button", |page| page.fetch("POST", "/orders", |_, _| {}));
    });
    app.respond("/orders", 201, "{}");
    let steps = app.record([click(button("Order"))]);
    app.respond("/orders", 500, "{}");
    assert_eq!(
        in_each_language(&app.replay(&steps).failure().message),
        [
            "Step 1 sent POST /orders, which answered 500. At recording it answered 201.",
            "第 1 步发送了 POST /orders，返回了 500。录制时返回了 201。"
        ]
    );
}

#[test]
fn a_secret_survives_in_no_argument_wherever_the_text_is_cut() {
    const SECRET: &str = r#"plum "Tiger"\88-quince"#;
    let form = "<input type=password aria-label=Password><button>Go</button>";
    let app = App::new(form, |_| {});
    let steps = [fill(label("Password"), SECRET), click(button("Go"))];
    // An excerpt ends at 300 characters, and any text at 1,000.
    for padding in [0, 285, 985] {
        app.serve("/", form, move |page| {
            page.on("click", "button", move |page| {
                let echo = format!("{} {}", "x".repeat(padding), page.value("input"));
                page.dialog(DialogKind::Confirm, &echo, |_, _| {});
            });
        });
        let run = app.replay(&steps);
        let sent = serde_json::to_string(&(&run.verdict, &run.steps)).unwrap();
        assert!(run.message().starts_with("The page asked") && !sent.contains("plum"), "{sent}");
        assert_eq!(run.message().contains(MASK), padding < 300, "{}", run.message());
    }
}
