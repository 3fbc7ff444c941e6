//! Steps whose targets an agent wrote in an edit.

use cuecast_protocol::{FailureKind, Step, Target};

use super::app::App;
use super::steps::*;

fn shop(buttons: &str) -> App {
    let app =
        App::new(buttons, |page| page.on("click", "#buy", |page| page.fetch("POST", "/orders", |_, _| {})));
    app.respond("/orders", 201, "{}");
    app
}

fn retargeted(recorded: &Step, name: &str) -> [Step; 1] {
    [Step { action: click(button(name)).action, awaits_evidence: true, ..recorded.clone() }]
}

#[test]
fn a_retargeted_step_is_held_to_its_recorded_outcome_and_then_gets_evidence() {
    let recorded = shop("<button id=buy>Order</button>").record([click(button("Order"))]).remove(0);
    let app = shop("<button id=buy>Buy</button><button>Help</button>");
    assert_eq!(app.replay(&retargeted(&recorded, "Help")).failure().kind, FailureKind::Regression);

    let mut steps = retargeted(&recorded, "Buy");
    let run = app.replay(&steps);
    run.assert_passed();
    let locator = run.learnt[0].targets[0].clone().unwrap();
    *steps[0].action.targets_mut()[0] = Target::Locator(Box::new(locator));
    app.replay(&steps).assert_passed();

    let twins = shop("<button id=buy>Buy</button><button>Buy</button>");
    assert_eq!(twins.replay(&retargeted(&recorded, "Buy")).failure().kind, FailureKind::Ambiguous);
}

#[test]
fn any_other_query_stays_as_it_was_written() {
    let run = shop("<button id=buy>Buy</button>").replay(&[click(button("Buy"))]);
    run.assert_passed();
    assert!(run.learnt.iter().all(|step| step.targets.is_empty()));
}
