//! Calls of flows: what each one sees and gives back, in a replay and in a recording.

use std::collections::BTreeMap;

use cuecast_protocol::{
    Action, AgentAction, Check, CommandOutcome, Expanded, FailureKind, Nesting, PlainSecret, Secret, Section,
    Step, StepStatus, Target, Template,
};

use super::app::{App, BASE_URL, attention};
use super::steps::*;

const KEY: &str = "fig-Harbour-12";

/// Send reports what the two fields hold, and shows the first in a heading.
fn form() -> App {
    let html = "<input id=name aria-label=Name><input id=key type=password aria-label=Key><button>Send</button><h1>None</h1>";
    App::new(html, |page| {
        page.on("click", "button", |page| {
            page.saw(page.value("#name") + &page.value("#key"));
            page.set_html("h1", &format!("No-{}", page.value("#name")));
        })
    })
}

fn send(name: &str) -> Vec<Step> {
    vec![fill(label("Name"), name), click(button("Send"))]
}

fn capture(variable: &str) -> Step {
    Action::Capture { target: Some(Target::Query(css("h1"))), variable: variable.into(), pattern: None }
        .into()
}

fn templates(pairs: &[(&str, &str)]) -> BTreeMap<String, Template> {
    pairs.iter().map(|(name, value)| ((*name).to_owned(), Template::new(*value))).collect()
}

/// The case's step of this number, as the server expands it.
fn call(number: u32, with: &[(&str, &str)], captures: &[(&str, &str)], flow: Vec<Step>) -> Vec<Step> {
    let captures =
        captures.iter().map(|(variable, output)| ((*variable).to_owned(), (*output).to_owned())).collect();
    let at =
        |path, step: Step| Step { nesting: Some(Box::new(Nesting { path, ..Nesting::default() })), ..step };
    let call =
        at(vec![number], Action::Call { flow: "Order".into(), with: templates(with), captures }.into());
    [call].into_iter().chain((1..).zip(flow).map(|(inner, step)| at(vec![number, inner], step))).collect()
}

fn secret(name: &str, origin: &str) -> Secret {
    Secret { name: name.into(), value: PlainSecret::new(KEY), origins: vec![origin.into()] }
}

#[test]
fn only_inputs_go_into_a_flow_and_only_the_outputs_asked_for_come_out() {
    let app = form();
    let flow = || [send("{{name}}"), vec![capture("shown"), capture("own")]].concat();
    let before = [send("outer"), vec![capture("name"), capture("shown")]].concat();
    let calling = call(5, &[("name", "{{name}}!")], &[("got", "own")], flow());
    app.replay(&[before.clone(), calling.clone(), send("{{name}} {{shown}} {{got}}")].concat())
        .assert_passed();
    assert_eq!(app.take_seen(), ["outer", "No-outer!", "No-outer No-outer No-No-outer!"]);

    for leaking in [call(5, &[], &[], flow()), [calling, send("{{own}}")].concat()] {
        let run = app.replay(&[before.clone(), leaking].concat());
        assert_eq!(run.failure().kind, FailureKind::InvalidStep, "{}", run.message());
    }
}

#[test]
fn each_call_has_unique_values_of_its_own_and_so_has_a_default() {
    let app = form();
    let flow = || [send("{{$unique}}"), send("{{name}}")].concat();
    let mut second = call(4, &[], &[], flow());
    second[0].nesting.as_mut().unwrap().defaults = templates(&[("name", "{{$unique}}")]);
    let first = call(3, &[("name", "{{$unique}}")], &[], flow());
    app.replay(&[send("{{$unique}}"), first, second, send("{{$unique}}")].concat()).assert_passed();
    let seen = app.take_seen();
    let firsts: Vec<_> =
        seen.iter().map(|value| seen.iter().position(|each| each == value).unwrap()).collect();
    assert_eq!(firsts, [0, 1, 0, 3, 3, 0]);
}

#[test]
fn a_secret_that_is_given_as_an_input_keeps_to_its_origins() {
    let mut app = form();
    let flow = vec![fill(label("Key"), "{{key}}"), click(button("Send"))];
    let steps = call(1, &[("key", "{{secret:1}}")], &[], flow);
    app.secrets = vec![secret("1", BASE_URL)];
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_seen(), [KEY]);

    app.secrets = vec![secret("1", "https://other.test")];
    assert_eq!(app.replay(&steps).failure().kind, FailureKind::NotAllowed);
    assert!(app.take_seen().is_empty());
}

#[test]
fn clean_up_gets_what_a_failed_flow_had_captured_and_skips_a_call_that_lacks_a_value() {
    let app = form();
    let fails = || briefly(assert_that(None, Check::TextContains(Template::new("Never"))));
    let cleanup = || {
        let flow = [vec![navigate("/")], send("remove {{id}}")].concat();
        let steps = call(2, &[("id", "{{id}}")], &[], flow);
        steps.into_iter().map(|step| Step { section: Section::Cleanup, ..step }).collect::<Vec<_>>()
    };
    let case = |rest: Vec<Step>| {
        [call(1, &[("id", "stale")], &[("id", "id")], [send("a"), rest].concat()), cleanup()].concat()
    };
    assert_eq!(app.replay(&case(vec![capture("id"), fails()])).failed_step(), Some(5));
    assert_eq!(app.take_seen(), ["a", "remove No-a"]);

    let run = app.replay(&case(vec![fails(), capture("id")]));
    assert_eq!(app.take_seen(), ["a"]);
    let of_cleanup: Vec<_> =
        run.steps.iter().filter(|step| step.index >= 5).map(|step| step.status).collect();
    assert_eq!(of_cleanup, [StepStatus::Skipped; 4]);
}

fn calling(steps: Vec<Step>, secrets: Vec<Secret>) -> AgentAction {
    let step = Step { nesting: None, ..steps[0].clone() };
    AgentAction {
        step,
        sensitive: false,
        call: Some(Expanded { steps, secrets, rejected_repairs: Vec::new() }),
    }
}

#[test]
fn a_recording_replays_a_call_and_keeps_only_the_call_with_its_password_made_secret() {
    let app = form();
    let flow = [vec![fill(label("Key"), "{{word}}")], send("{{name}}"), vec![capture("shown")]].concat();
    let order = calling(call(1, &[("name", "Tea"), ("word", KEY)], &[("shown", "shown")], flow), Vec::new());
    let all = [vec![order], actions([fill(label("Name"), "{{shown}}"), click(button("Send"))])].concat();
    let reply = app.with_agent(async |agent, _| agent.act(&all).await);
    assert!(matches!(reply.outcome, CommandOutcome::Ok { .. }), "{:?}", reply.outcome);
    assert_eq!(app.take_seen(), [format!("Tea{KEY}"), format!("No-Tea{KEY}")]);
    let Action::Call { with, .. } = &reply.steps[0].action else { panic!("{:?}", reply.steps[0]) };
    assert_eq!(*with, templates(&[("name", "Tea"), ("word", "{{secret:1}}")]));
    assert_eq!((reply.steps.len(), reply.secrets[0].value.expose()), (3, KEY));
}

#[test]
fn a_call_that_fails_in_a_recording_names_the_place_and_leaves_no_step_and_no_secret() {
    let app = form();
    let flow = vec![fill(label("Key"), "{{secret:flow.0}}"), briefly(click(button("Gone")))];
    let all = [actions(send("a")), vec![calling(call(1, &[], &[], flow), vec![secret("flow.0", BASE_URL)])]]
        .concat();
    let reply = app.with_agent(async |agent, _| agent.act(&all).await);
    assert_eq!((reply.steps.len(), reply.secrets.len()), (2, 0));
    let (completed, failure) = attention(reply.outcome);
    assert_eq!(completed, 2);
    assert!(
        failure.message.to_string().starts_with("The flow \"Order\" failed at step 3.2"),
        "{}",
        failure.message
    );
}

#[test]
fn a_recording_refuses_a_record_that_is_known_by_what_a_flow_made_up() {
    let html = "<input id=name aria-label=Name><button id=send>Send</button><div id=list></div>";
    let app = App::new(html, |page| {
        page.on("click", "#send", |page| {
            let row = |name: &str, id: &str| format!("<tr><td>{name}<td><button id={id}>Delete</button>");
            let rows = row("Old", "old") + &row(&page.value("#name"), "new");
            page.set_html("#list", &format!("<table>{rows}</table>"));
        });
        page.on("click", "#new", |page| page.saw("deleted"));
    });
    let record = |with: &[(&str, &str)], typed: &str| {
        let first = calling(call(1, with, &[], send(typed)), Vec::new());
        let all = [vec![first], actions([click(css("#new"))])].concat();
        app.with_agent(async |agent, _| agent.act(&all).await).outcome
    };
    let (completed, failure) = attention(record(&[], "Tea {{$unique}}"));
    assert!(failure.message.to_string().contains("which a flow made up"), "{}", failure.message);
    assert_eq!((completed, app.take_seen().len()), (1, 0));

    assert!(matches!(record(&[("name", "Tea {{$unique}}")], "{{name}}"), CommandOutcome::Ok { .. }));
    assert_eq!(app.take_seen(), ["deleted"]);
}
