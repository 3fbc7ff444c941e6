//! Short ways to write an agent's actions and targets.

use cuecast_protocol::{Action, AgentAction, Check, Query, Selector, Step, Target, Template};

fn query(selector: Selector) -> Query {
    Query { selector, has_text: None, within: None }
}

pub fn role(role: &str, name: &str) -> Query {
    query(Selector::Role { role: role.into(), name: Some(name.to_owned()).filter(|name| !name.is_empty()) })
}

pub fn button(name: &str) -> Query {
    role("button", name)
}

pub fn label(text: &str) -> Query {
    query(Selector::Label(text.into()))
}

pub fn text(text: &str) -> Query {
    query(Selector::Text(text.into()))
}

pub fn css(selector: &str) -> Query {
    query(Selector::Css(selector.into()))
}

pub fn by_ref(reference: &str) -> Query {
    query(Selector::Ref(reference.into()))
}

pub fn within(outer: Query, inner: Query) -> Query {
    Query { within: Some(Box::new(outer)), ..inner }
}

pub fn in_row(text: &str, inner: Query) -> Query {
    within(Query { has_text: Some(text.into()), ..role("row", "") }, inner)
}

pub fn navigate(url: &str) -> Step {
    Action::Navigate { url: Template::new(url) }.into()
}

pub fn click(target: Query) -> Step {
    Action::Click { target: Target::Query(target) }.into()
}

pub fn double_click(target: Query) -> Step {
    Action::DoubleClick { target: Target::Query(target) }.into()
}

pub fn check(target: Query) -> Step {
    Action::Check { target: Target::Query(target) }.into()
}

pub fn fill(target: Query, value: &str) -> Step {
    Action::Fill { target: Target::Query(target), value: Template::new(value), keys: false, held: None }
        .into()
}

pub fn type_keys(target: Query, value: &str) -> Step {
    Action::Fill { target: Target::Query(target), value: Template::new(value), keys: true, held: None }.into()
}

pub fn select(target: Query, option: &str) -> Step {
    Action::Select { target: Target::Query(target), option: Template::new(option) }.into()
}

pub fn press(target: Query, key: &str) -> Step {
    Action::Press { target: Some(Target::Query(target)), key: key.into() }.into()
}

/// With no target, it checks the page.
pub fn assert_that(target: Option<Query>, check: Check) -> Step {
    Action::Assert { target: target.map(Target::Query), check }.into()
}

pub fn briefly(step: Step) -> Step {
    Step { timeout_ms: Some(1_500), ..step }
}

pub fn actions(steps: impl IntoIterator<Item = Step>) -> Vec<AgentAction> {
    steps.into_iter().map(|step| AgentAction { step, sensitive: false, call: None }).collect()
}
