//! A step acts at most once, and only on its target, whatever happens between aiming and the input.

use cuecast_protocol::{FailureKind, Step, Verdict};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::app::{App, Run};
use super::steps::{button, click, double_click, fill, in_row, label, press, type_keys};
use crate::fake::{FakePage, InputFault};

const CONTROLS: &str = "<button>Order</button><input aria-label=Note>";
const EVENTS: [&str; 5] = ["pointerdown", "click", "dblclick", "keydown", "input"];

/// What the page does just before the input.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    /// Wren's row slides to where Lark's was.
    Move,
    Cover,
    /// The controls are drawn anew.
    Replace,
    /// Each row is reused for the other record.
    SwapRecords,
    StealFocus,
    Disable,
}

impl Change {
    fn apply(self, page: &FakePage) {
        match self {
            Self::Move => page.append("#banners", "<p>News"),
            Self::Cover => {
                page.cover("Offer");
                page.after(200, |page| page.remove("#cover"));
            }
            Self::Replace => {
                ["#a .controls", "#b .controls"].iter().for_each(|at| page.set_html(at, CONTROLS))
            }
            Self::SwapRecords => {
                let (first, second) = (page.value("#a .name"), page.value("#b .name"));
                page.set_value("#a .name", &second);
                page.set_value("#b .name", &first);
            }
            Self::StealFocus => page.focus("#search"),
            Self::Disable => {
                ["#a button", "#b button"].iter().for_each(|at| page.set_attribute(at, "disabled", ""))
            }
        }
    }
}

/// Notes each event with the record that got it, as `click Lark`.
fn serve_orders(app: &App, script: impl Fn(&FakePage) + 'static) {
    let html = format!(
        "<input id=search aria-label=Search><div id=banners><p>Orders</div><table>\
         <tr id=a><td class=name>Wren<td class=controls>{CONTROLS}\
         <tr id=b><td class=name>Lark<td class=controls>{CONTROLS}</table>"
    );
    app.serve("/", &html, move |page| {
        for event in EVENTS {
            for row in ["#a", "#b"] {
                page.on(event, row, move |page| {
                    page.saw(format!("{event} {}", page.value(&format!("{row} .name"))))
                });
            }
            page.on(event, "#cover, #search, #banners", move |page| page.saw(format!("{event} elsewhere")));
        }
        script(page);
    });
}

/// Records `action` on a page at rest, and replays it with `script`. Gives the run, and the events that the page saw.
fn replay_with(action: Step, script: impl Fn(&FakePage) + 'static) -> (Run, Vec<String>) {
    let app = App::new("", |_| {});
    serve_orders(&app, |_| {});
    let steps = app.record([action]);
    serve_orders(&app, script);
    (app.replay(&steps), app.take_seen())
}

fn order() -> Step {
    click(in_row("Lark", button("Order")))
}

fn write_note() -> Step {
    fill(in_row("Lark", label("Note")), "rush")
}

fn before_input(change: Change) -> impl Fn(&FakePage) {
    move |page| page.before_input(move |page| change.apply(page))
}

#[test]
fn a_click_that_strays_is_cancelled_and_sent_again() {
    for change in [Change::Move, Change::Cover, Change::Replace, Change::SwapRecords] {
        let (run, seen) = replay_with(order(), before_input(change));
        run.assert_passed();
        assert_eq!(seen, ["pointerdown Lark", "click Lark"], "{change:?}");
        assert!(run.log().contains("was cancelled"), "{change:?}: {}", run.log());
    }
}

#[test]
fn text_that_strays_is_cancelled_and_sent_again() {
    for change in [Change::StealFocus, Change::Replace, Change::SwapRecords] {
        let (run, seen) = replay_with(write_note(), before_input(change));
        run.assert_passed();
        assert_eq!(seen, ["input Lark"], "{change:?}");
        assert!(run.log().contains("was cancelled"), "{change:?}: {}", run.log());
    }
}

#[test]
fn a_click_that_strays_every_time_fails_and_the_page_sees_nothing() {
    let (run, seen) =
        replay_with(order(), |page| (0..1_000).for_each(|_| before_input(Change::Replace)(page)));
    assert_eq!((run.failure().kind, seen.len()), (FailureKind::NotActionable, 0));
    assert!(
        run.message().starts_with("Waited 10 s") && run.message().ends_with("was cancelled."),
        "{}",
        run.message()
    );
}

#[test]
fn a_press_that_makes_no_click_is_not_sent_again() {
    let moves_on_press = |page: &FakePage| page.once("pointerdown", "#b", |page| Change::Move.apply(page));
    for (run, seen) in
        [replay_with(order(), moves_on_press), replay_with(order(), before_input(Change::Disable))]
    {
        assert_eq!(seen, ["pointerdown Lark"]);
        assert_eq!(run.failure().kind, FailureKind::OutcomeUnknown);
        assert!(run.message().contains("not sent again"), "{}", run.message());
    }
}

#[test]
fn a_double_click_whose_second_press_strays_is_not_begun_again() {
    let covers_on_click = |page: &FakePage| page.once("click", "#b", |page| Change::Cover.apply(page));
    let (run, seen) = replay_with(double_click(in_row("Lark", button("Order"))), covers_on_click);
    assert_eq!(seen, ["pointerdown Lark", "click Lark"]);
    assert!(run.message().contains("began on its target"), "{}", run.message());
}

#[test]
fn typing_stops_when_the_focus_leaves_and_is_not_begun_again() {
    let leaves = |page: &FakePage| page.once("input", "#b", |page| Change::StealFocus.apply(page));
    let (run, seen) = replay_with(type_keys(in_row("Lark", label("Note")), "rush"), leaves);
    assert_eq!(seen, ["keydown Lark", "input Lark"]);
    assert!(run.message().contains("before all of the text was typed"), "{}", run.message());
}

const FAULTS: [InputFault; 4] =
    [InputFault::Swallowed, InputFault::Unreported, InputFault::Gone, InputFault::Unresponsive];

#[test]
fn input_with_an_unknown_outcome_is_not_sent_again_and_the_failure_says_so() {
    for fault in FAULTS {
        let (run, seen) = replay_with(order(), move |page| page.fail_next_input(fault));
        let arrived = ["pointerdown Lark", "click Lark"];
        assert_eq!(seen, if fault == InputFault::Swallowed { &[][..] } else { &arrived }, "{fault:?}");
        assert!(
            run.message().contains("is unknown, and it was not sent again"),
            "{fault:?}: {}",
            run.message()
        );
    }
}

/// An action, the events that it raises, and the changes that it must get over.
fn actions() -> impl Strategy<Value = (Step, &'static [&'static str], Vec<Change>)> {
    let pointer = vec![Change::Move, Change::Cover, Change::Replace, Change::SwapRecords];
    let keyboard = [&pointer[..], &[Change::StealFocus]].concat();
    let actions: Vec<(_, &[&str], _)> = vec![
        (order(), &["pointerdown Lark", "click Lark"], pointer),
        (write_note(), &["input Lark"], keyboard.clone()),
        (press(in_row("Lark", label("Note")), "Enter"), &["keydown Lark"], keyboard),
    ];
    select(actions).prop_flat_map(|(action, events, changes)| {
        (Just(action), Just(events), prop::collection::vec(select(changes), 0..6))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn under_any_changes_and_faults_a_step_acts_at_most_once_and_only_on_its_target(
        (action, once, changes) in actions(),
        fault in prop::option::weighted(0.4, (0..4_usize, select(&FAULTS[..]))),
    ) {
        let (run, seen) = replay_with(action, move |page| {
            for (attempt, change) in changes.iter().copied().map(Some).chain([None]).enumerate() {
                page.before_input(move |page| {
                    change.into_iter().for_each(|change| change.apply(page));
                    fault.filter(|(at, _)| *at == attempt).into_iter().for_each(|(_, fault)| page.fail_next_input(fault));
                });
            }
        });
        if run.verdict == Verdict::Passed {
            prop_assert_eq!(seen, once);
        } else {
            prop_assert!(seen.is_empty() || seen == once, "{seen:?}");
            prop_assert!(fault.is_some() && run.message().contains("is unknown"), "{}", run.message());
        }
    }
}
