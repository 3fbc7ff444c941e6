//! Clean-up after a pass and after a failure, and soft checks.

use std::cell::RefCell;
use std::rc::Rc;

use cuecast_protocol::{Action, Check, FailureKind, Section, Step, StepStatus, Target, Template};

use super::app::{App, Run};
use super::steps::*;
use crate::fake::FakePage;

fn cleanup(step: Step) -> Step {
    Step { section: Section::Cleanup, ..step }
}

fn expect(wanted: &str) -> Step {
    briefly(assert_that(None, Check::TextContains(Template::new(wanted))))
}

fn soft(step: Step) -> Step {
    Step { soft: true, ..step }
}

/// A letter for each step of `steps`: passed, failed, skipped, or a dash if it has no result.
fn statuses(run: &Run, steps: &[Step]) -> String {
    let letter =
        |index| match run.steps.iter().find(|step| step.index as usize == index).map(|step| step.status) {
            Some(StepStatus::Passed) => 'p',
            Some(StepStatus::Failed) => 'f',
            Some(StepStatus::Skipped) => 's',
            None => '-',
        };
    (0..steps.len()).map(letter).collect()
}

/// Why the step with this number failed or was skipped.
fn why(run: &Run, number: u32) -> String {
    let result = run.steps.iter().find(|step| step.index + 1 == number).unwrap();
    result
        .failure
        .as_ref()
        .map(|failure| &failure.message)
        .or(result.skip_reason.as_ref())
        .unwrap()
        .to_string()
}

fn writes(app: &App) -> Vec<String> {
    app.take_requests().into_iter().filter(|request| !request.starts_with("GET")).collect()
}

fn sends(page: &FakePage, button: &str, method: &'static str, path: String) {
    page.on("click", button, move |page| page.fetch(method, &path, |_, _| {}));
}

/// Save makes the order `id` and opens its page, which says `words`.
fn serve_orders(app: &App, id: u32, words: &str) {
    app.serve("/", "<input aria-label=Name><button>Save</button>", move |page| {
        page.on("click", "button", move |page| {
            page.fetch("POST", "/new", move |page, _| page.go_to(&format!("/orders/{id}")))
        });
    });
    app.respond("*", 200, "{}");
    let order = format!(
        "<p>{words}<p><b>{id}</b><p>Actions<p><button id=delete>Delete</button><button id=home>Home</button>"
    );
    app.serve(&format!("/orders/{id}"), &order, move |page| {
        sends(page, "#delete", "DELETE", format!("/api/orders/{id}"));
        page.on("click", "#home", |page| page.go_to("/"));
    });
}

fn order_case(
    between: impl IntoIterator<Item = Step>,
    last: impl IntoIterator<Item = Step>,
) -> (App, Vec<Step>) {
    let app = App::new("", |_| {});
    serve_orders(&app, 20, "Saved Tea");
    let steps =
        app.record([click(button("Save"))].into_iter().chain(between).chain(last.into_iter().map(cleanup)));
    (app, steps)
}

#[test]
fn clean_up_deletes_this_runs_record_whether_or_not_the_case_passes() {
    let (app, steps) = order_case([expect("Saved")], [click(button("Delete"))]);
    for (id, words, expected) in [(21, "Saved", "ppp"), (22, "Oops", "pfp")] {
        serve_orders(&app, id, words);
        let run = app.replay(&steps);
        assert_eq!(statuses(&run, &steps), expected, "{}", run.log());
        assert_eq!(writes(&app), ["POST /new".to_owned(), format!("DELETE /api/orders/{id}")]);
    }
}

#[test]
fn clean_up_does_not_open_the_recorded_record_when_the_case_never_reached_its_own() {
    let (app, steps) = order_case([expect("Saved")], [click(button("Delete")), click(button("Home"))]);
    app.serve("/", "<button>Delete</button>", |page| sends(page, "button", "DELETE", "/everything".into()));
    let run = app.replay(&steps);
    assert_eq!((run.failed_step(), statuses(&run, &steps).as_str()), (Some(1), "f-fs"));
    assert!(why(&run, 3).starts_with("The case did not reach the page"), "{}", why(&run, 3));
    assert!(why(&run, 4).starts_with("Step 3 of the clean-up failed"));
    assert_eq!(app.take_requests(), ["GET /"]);
}

#[test]
fn a_record_that_lacks_the_cases_own_value_is_not_taken_for_its_own() {
    let (app, mut steps) = order_case([expect("Saved")], [click(button("Delete"))]);
    steps[1].action = expect("{{$unique}}").action;
    serve_orders(&app, 7, "Someone else's");
    assert_eq!(statuses(&app.replay(&steps), &steps), "pff");
    assert_eq!(writes(&app), ["POST /new"]);
}

#[test]
fn a_failed_clean_up_leaves_the_cases_verdict_as_it_is() {
    let (app, steps) = order_case([expect("Saved")], [click(button("Delete")), click(button("Home"))]);
    app.respond("/api/orders/20", 500, "{}");
    let run = app.replay(&steps);
    run.assert_passed();
    assert_eq!(statuses(&run, &steps), "ppfs");
    assert!(why(&run, 3).contains("answered 500"));
}

#[test]
fn a_step_that_lacks_a_value_is_skipped_with_those_that_follow_on_from_it() {
    let capture =
        Action::Capture { target: Some(Target::Query(css("b"))), variable: "id".into(), pattern: None };
    let last = [navigate("/orders/{{id}}"), click(button("Delete")), navigate("/"), expect("Save")];
    let (app, steps) = order_case([expect("Saved"), capture.into()], last);
    serve_orders(&app, 21, "Oops");
    let run = app.replay(&steps);
    assert_eq!(statuses(&run, &steps), "pf-sspp");
    assert!(
        why(&run, 4).starts_with("It needs {{id}}") && why(&run, 5).contains("step 4"),
        "{}",
        why(&run, 4)
    );
    assert_eq!(writes(&app), ["POST /new"]);
}

#[test]
fn after_a_failure_the_list_is_loaded_afresh_and_only_the_named_row_is_deleted() {
    let names = Rc::new(RefCell::new(vec!["Old".to_owned()]));
    let draw = |page: &FakePage, names: &[String]| {
        let row = |(at, name)| format!("<tr><td>{name}<td><button id=d{at}>Delete</button>");
        let rows: String = names.iter().enumerate().map(row).collect();
        page.set_html("#list", &format!("<table>{rows}</table>"));
    };
    let list = "<input aria-label=Name><button id=add>Add</button><div id=list></div>";
    let kept = names.clone();
    let app = App::new(list, move |page| {
        draw(page, &kept.borrow());
        let names = kept.clone();
        page.on("click", "#add", move |page| {
            names.borrow_mut().push(page.value("input"));
            draw(page, &names.borrow());
        });
        for at in 0..2 {
            let names = kept.clone();
            page.on("click", &format!("#d{at}"), move |page| {
                names.borrow_mut().remove(at);
                draw(page, &names.borrow());
            });
        }
    });
    let delete = cleanup(click(in_row("{{$unique}}", button("Delete"))));
    let mut steps =
        app.record([fill(label("Name"), "{{$unique}}"), click(button("Add")), expect("Old"), delete]);
    steps[2].action = expect("Never").action;
    assert_eq!(statuses(&app.replay(&steps), &steps), "ppfp");
    assert_eq!((app.take_requests().len(), names.borrow().clone()), (2, vec!["Old".to_owned()]));

    steps.insert(0, expect("Never"));
    assert_eq!(statuses(&app.replay(&steps), &steps), "f---s");

    steps[4] = cleanup(click(css("tr:last-child button")));
    assert!(why(&app.replay(&steps), 5).starts_with("This step finds its element by position"));
    assert_eq!(*names.borrow(), ["Old"]);

    let steps = [soft(expect("Never")), steps[4].clone()];
    assert!(why(&app.replay(&steps), 2).starts_with("This step finds its element by position"));
    assert_eq!(*names.borrow(), ["Old"]);
}

#[test]
fn an_id_that_was_read_after_a_step_which_failed_late_is_not_the_cases_own() {
    let list = "<button>Save</button><p><b>7</b><div id=said></div>";
    let app = App::new(list, |page| sends(page, "button", "POST", "/new".into()));
    app.respond("*", 200, "{}");
    let capture =
        Action::Capture { target: Some(Target::Query(css("b"))), variable: "id".into(), pattern: None };
    let delete = serde_json::json!({"action": "request", "method": "DELETE", "url": "/orders/{{id}}"});
    let mut steps = app.record([click(button("Save")), capture.into()]);
    steps.extend([expect("Never"), cleanup(serde_json::from_value(delete).unwrap())]);
    app.serve("/", list, |page| {
        sends(page, "button", "POST", "/new".into());
        page.on("click", "button", |page| {
            page.after(900, |page| page.set_html("#said", "<p role=alert class=error>Failed to save</p>"))
        });
    });
    let run = app.replay(&steps);
    assert_eq!((run.failed_step(), statuses(&run, &steps).as_str()), (Some(1), "fp-s"), "{}", run.log());
    assert!(app.take_sent().is_empty());
}

#[test]
fn a_page_that_does_not_say_which_record_it_shows_is_not_cleaned_up_after_a_failure() {
    let app = App::new("<button id=next>Next</button><button id=delete>Delete</button>", |page| {
        let shown = Rc::new(RefCell::new(1));
        let chosen = shown.clone();
        page.on("click", "#next", move |_| *chosen.borrow_mut() += 1);
        page.on("click", "#delete", move |page| {
            page.fetch("DELETE", &format!("/orders/{}", shown.borrow()), |_, _| {})
        });
    });
    app.respond("*", 200, "{}");
    let mut steps = app.record([click(button("Next")), expect("Next"), cleanup(click(button("Delete")))]);
    steps[1].action = expect("Never").action;
    assert!(why(&app.replay(&steps), 3).starts_with("This step changes one record"));
    assert!(writes(&app).is_empty());
}

#[test]
fn a_record_that_only_a_field_of_the_write_names_is_not_cleaned_up_after_a_failure() {
    let app = App::new("<button id=add>Add</button><button id=drop>Drop</button>", |page| {
        sends(page, "#add", "POST", "/orders".into());
        sends(page, "#drop", "POST", "/orders/drop?order=7".into());
    });
    app.respond("*", 200, "{}");
    for opening in [None, Some("/"), Some("/?page=2")] {
        let last = opening.map(navigate).into_iter().chain([click(button("Drop"))]).map(cleanup);
        let mut steps = app.record([expect("Add"), click(button("Add"))].into_iter().chain(last));
        app.replay(&steps).assert_passed();
        assert_eq!(writes(&app).len(), 2);
        steps[0].action = expect("Never").action;
        assert!(why(&app.replay(&steps), steps.len() as u32).starts_with("This step changes one record"));
        assert!(writes(&app).is_empty());
    }
}

#[test]
fn a_setting_is_put_back_after_a_failure() {
    let app = App::new("<input aria-label=Theme><button>Save</button>", |page| {
        page.on("click", "button", |page| {
            page.fetch("POST", &format!("/settings?theme={}", page.value("input")), |_, _| {})
        });
    });
    app.respond("*", 200, "{}");
    let set = |theme: &str| [fill(label("Theme"), theme), click(button("Save"))];
    let mut steps =
        app.record(set("dark").into_iter().chain([expect("Save")]).chain(set("light").map(cleanup)));
    steps[2].action = expect("Never").action;
    assert_eq!(statuses(&app.replay(&steps), &steps), "ppfpp");
}

#[test]
fn a_record_with_a_fixed_name_is_cleaned_up_only_if_this_run_saved_that_name() {
    let list = "<input aria-label=Name><button id=add>Add</button><table><tr><td>Green tea<td><button id=d>Delete</button></table>";
    let app = App::new(list, |page| {
        sends(page, "#add", "POST", "/items".into());
        sends(page, "#d", "POST", "/items/delete".into());
    });
    ["*", "/shelves", "/shelves/delete"].into_iter().for_each(|path| app.respond(path, 200, "{}"));
    let request = |url: &str, body: &str| -> Step {
        let step = serde_json::json!({"action": "request", "method": "POST", "url": url, "body": body});
        serde_json::from_value(step).unwrap()
    };
    let steps = app.record([
        fill(label("Name"), "Green tea"),
        click(button("Add")),
        request("/shelves", r#"{"name": "Top shelf", "size": 2}"#),
        cleanup(request("/shelves/delete", "name=Top+shelf")),
        cleanup(click(in_row("Green tea", button("Delete")))),
    ]);
    for (at, expected) in [(0, "f---ss"), (1, "pf--ss"), (2, "ppf-sp"), (3, "pppfpp")] {
        let mut steps = steps.clone();
        steps.insert(at, expect("Never"));
        assert_eq!(statuses(&app.replay(&steps), &steps), expected);
    }
    // As when the name is taken.
    app.respond("/items", 409, "{}");
    let run = app.replay(&steps);
    assert!(why(&run, 5).contains("a value that step 2 was to save"), "{}", why(&run, 5));
}

#[test]
fn soft_checks_fail_the_case_and_let_it_go_on() {
    let checks = [soft(expect("Saved")), soft(expect("Delete")), soft(expect("Tea"))];
    let (app, steps) = order_case(checks, [click(button("Delete"))]);
    serve_orders(&app, 21, "Oops");
    let run = app.replay(&steps);
    assert_eq!((run.failed_step(), statuses(&run, &steps).as_str()), (Some(2), "pfpfp"));
    assert_eq!(run.failure().kind, FailureKind::Assertion);
    assert!(run.message().ends_with("The soft check at step 4 failed too."), "{}", run.message());
    assert_eq!(app.take_requests(), ["GET /", "POST /new", "GET /orders/21", "DELETE /api/orders/21"]);
}

#[test]
fn a_step_that_stops_the_case_is_its_verdict_and_names_the_soft_checks_before_it() {
    let (app, steps) = order_case([soft(expect("Saved")), expect("Tea"), expect("Delete")], []);
    serve_orders(&app, 21, "Oops");
    let run = app.replay(&steps);
    assert_eq!((run.failed_step(), statuses(&run, &steps).as_str()), (Some(3), "pff-"));
    assert!(run.message().ends_with("The soft check at step 2 failed too."));
}
