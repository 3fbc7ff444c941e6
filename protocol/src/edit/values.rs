//! The values that a step enters into the app.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::date::DEFAULT_FORMAT;
use crate::{Action, Day, Step, Template};

/// Each under a name that an edit of the value leaves as it is.
pub(super) fn entered_by(step: &Step) -> BTreeMap<String, Template> {
    let mut values = BTreeMap::new();
    match &step.action {
        Action::Fill { value, .. } | Action::Select { option: value, .. } => {
            values.insert("value".into(), value.clone());
        }
        Action::Call { with, .. } => {
            values.extend(with.iter().map(|(name, value)| (format!("with.{name}"), value.clone())));
        }
        Action::Request(request) => {
            let body = request.body.as_ref().map_or("", Template::source);
            match serde_json::from_str(body) {
                Ok(json) => add_strings(&json, "body".into(), &mut values),
                Err(_) => values.extend(
                    url::form_urlencoded::parse(body.as_bytes())
                        .map(|(name, value)| (format!("body.{name}"), Template::new(value))),
                ),
            }
        }
        _ => values.extend(Day::of_step(step).map(|day| ("day".into(), day.written(DEFAULT_FORMAT)))),
    }
    values.extend(step.dialog.iter().filter_map(|dialog| Some(("answer".into(), dialog.text.clone()?))));
    values
}

fn add_strings(json: &Value, path: String, values: &mut BTreeMap<String, Template>) {
    match json {
        Value::String(text) => drop(values.insert(path, Template::new(text))),
        Value::Array(items) => {
            (0..).zip(items).for_each(|(index, item)| add_strings(item, format!("{path}[{index}]"), values))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| add_strings(field, format!("{path}.{name}"), values))
        }
        _ => {}
    }
}

impl Step {
    /// What it types: into its field, or else into its prompt.
    pub fn typed(&self) -> Option<&Template> {
        match &self.action {
            Action::Fill { value, .. } => Some(value),
            _ => self.dialog.as_ref()?.text.as_ref(),
        }
    }

    /// Replaces what it types.
    pub fn retype(&mut self, new: Template) {
        match (&mut self.action, &mut self.dialog) {
            (Action::Fill { value, held, .. }, _) => {
                // Beside a value that varies, this only says that the field reformats it.
                held.take_if(|_| new.references().next().is_none());
                *value = new;
            }
            (_, Some(dialog)) => dialog.text = Some(new),
            _ => {}
        }
    }
}
