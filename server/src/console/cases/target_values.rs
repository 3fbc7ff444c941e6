//! An element, as a form names it: by words, or as the element of a step.

use cuecast_protocol::{Query, Selector, Step, Target};

use crate::console::Form;
use crate::text::text;
use crate::{Error, Result};

/// The ways to name one by words.
pub(super) const WAYS: [&str; 6] = ["role", "label", "text", "placeholder", "test_id", "css"];
pub(super) const PAGE: &str = "page";

/// The names of one element's controls.
pub(super) struct Names {
    /// One of [`WAYS`], [`PAGE`], or the [`choice`] of a step's element.
    pub by: &'static str,
    pub role: &'static str,
    pub text: &'static str,
    pub row: &'static str,
}

/// For the element acted on, and for a drag's destination.
pub(super) const NAMES: [Names; 2] = [
    Names { by: "target_by", role: "target_role", text: "target_text", row: "target_row" },
    Names { by: "to_by", role: "to_role", text: "to_text", row: "to_row" },
];

pub(super) fn choice(number: usize, slot: usize) -> String {
    format!("{number}.{slot}")
}

impl Names {
    /// Words that the controls can hold are spelt out, so that they can be changed.
    pub fn values(&self, target: Option<&Target>, own_choice: String) -> Vec<(&'static str, String)> {
        let Some(target) = target else { return vec![(self.by, PAGE.into())] };
        let Target::Query(Query { selector, has_text: None, within }) = target else {
            return vec![(self.by, own_choice)];
        };
        let row = within.as_ref().and_then(|within| within.has_text.clone()).unwrap_or_default();
        let (by, role, text) = match selector.clone() {
            _ if *within != row_with(&row) => return vec![(self.by, own_choice)],
            Selector::Role { role, name } => ("role", role, name.unwrap_or_default()),
            Selector::Label(text) => ("label", String::new(), text),
            Selector::Text(text) => ("text", String::new(), text),
            Selector::Placeholder(text) => ("placeholder", String::new(), text),
            Selector::TestId(text) => ("test_id", String::new(), text),
            Selector::Css(text) | Selector::Ref(text) => ("css", String::new(), text),
        };
        vec![(self.by, by.into()), (self.role, role), (self.text, text), (self.row, row)]
    }

    /// The step whose element is chosen, and which of its elements that is.
    pub fn chosen_step<'a>(&self, form: &Form, steps: &'a [Step]) -> Option<(&'a Step, usize)> {
        let (number, slot) = form.text(self.by).split_once('.')?;
        Some((steps.get(number.parse::<usize>().ok()?.checked_sub(1)?)?, slot.parse().ok()?))
    }

    /// `None` is the page.
    pub fn read(&self, form: &Form, steps: &[Step]) -> Result<Option<Target>> {
        let typed = |name| form.filled(name).map(|_| form.text(name).to_owned());
        let required = |name| typed(name).ok_or_else(|| Error::invalid(name, text!("must-be-filled")));
        let selector = match form.text(self.by) {
            PAGE => return Ok(None),
            "role" => Selector::Role {
                role: required(self.role)?.trim().to_ascii_lowercase(),
                name: typed(self.text),
            },
            "label" => Selector::Label(required(self.text)?),
            "text" => Selector::Text(required(self.text)?),
            "placeholder" => Selector::Placeholder(required(self.text)?),
            "test_id" => Selector::TestId(required(self.text)?),
            "css" => Selector::Css(required(self.text)?),
            _ => {
                let target = self
                    .chosen_step(form, steps)
                    .and_then(|(step, slot)| step.action.targets().into_iter().nth(slot).cloned());
                return target.map(Some).ok_or_else(|| Error::invalid(self.by, text!("must-be-offered")));
            }
        };
        Ok(Some(Target::Query(Query { selector, has_text: None, within: row_with(form.text(self.row)) })))
    }
}

fn row_with(text: &str) -> Option<Box<Query>> {
    let selector = Selector::Role { role: "row".into(), name: None };
    (!text.trim().is_empty())
        .then(|| Box::new(Query { selector, has_text: Some(text.to_owned()), within: None }))
}
