//! The page under test, at `/RUN/`. It has a button for each step, whose press places an order.

use cuecast_core::fake::{FakePage, InputFault};
use cuecast_protocol::{Action, Query, Selector, Target};

use super::machine::Chrome;
use super::site::{SHOP, STEPS};
use super::world::Order;

const INPUT_FAULTS: [InputFault; 3] = [InputFault::Swallowed, InputFault::Unreported, InputFault::Gone];

pub fn click_to_order(step: usize) -> Action {
    let selector = Selector::Role { role: "button".into(), name: Some(format!("Order {step}")) };
    Action::Click { target: Target::Query(Query { selector, has_text: None, within: None }) }
}

pub fn serve(page: &FakePage, chrome: Chrome) {
    page.serve("*", &buttons(), move |page| {
        (0..STEPS).for_each(|step| take_orders(page, chrome.clone(), step));
        disturb_input(page, &chrome);
    });
}

fn buttons() -> String {
    (0..STEPS).map(|step| format!("<p><button id=b{step}>Order {step}</button>")).collect()
}

/// The click then loads the page again, which may take long enough for any fault to fall within the step.
fn take_orders(page: &FakePage, chrome: Chrome, step: usize) {
    let (button, path, world) = (format!("#b{step}"), page.url().replace(SHOP, ""), chrome.world.clone());
    let run = path.trim_matches('/').parse().unwrap();
    page.on("pointerdown", &button, move |_| {
        chrome.world.orders.borrow_mut().push(Order { machine: chrome.number, run, step });
        chrome.risk_being_stopped();
    });
    page.on("click", &button, move |page| {
        page.delay(&path, world.roll(if world.chance(0.4) { 1..25_000 } else { 1..200 }));
        page.go_to(&path);
    });
}

/// After the runner has aimed, the page may cover or redraw its buttons, and the input or its report may be lost.
fn disturb_input(page: &FakePage, Chrome { world, .. }: &Chrome) {
    let weather = world.weather.borrow();
    page.on("pointerdown", "#cover", |_| panic!("input that strayed reached the page"));
    if world.chance(weather.strays) {
        let duration = world.roll(1..300);
        page.before_input(move |page| {
            page.cover("Offer");
            page.after(duration, |page| page.remove("#cover"));
        });
    }
    if world.chance(weather.strays) {
        page.before_input(|page| page.set_html("body", &buttons()));
    }
    if world.chance(weather.lost_input) {
        let fault = INPUT_FAULTS[world.roll(0..INPUT_FAULTS.len() as u64) as usize];
        page.before_input(move |page| page.fail_next_input(fault));
    }
}
