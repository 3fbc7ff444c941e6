//! Short ways to write an agent's actions and targets.

use cuecast_protocol::{Action, Query, Selector, Step, Target, Template};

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

pub fn in_row(text: &str, inner: Query) -> Query {
    Query { within: Some(Box::new(Query { has_text: Some(text.into()), ..role("row", "") })), ..inner }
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
