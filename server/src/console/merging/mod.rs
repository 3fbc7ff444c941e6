//! Saving a form whose subject someone else has changed since it was opened.
//!
//! The form carries what it was opened on. Changes to different parts are both kept. Where both sides changed one
//! part, the form is refused until the person has chosen between the two values.

mod parts;

use cuecast_protocol::template::Reference;
use maud::{Markup, html};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::parts::{Clash, Parts, VARIABLE};
use super::form::{OPENED, Values};
use super::{Form, Viewer, ui};
use crate::accounts::Scope;
use crate::cases::plans::MAX_CASES;
use crate::projects::login::Login;
use crate::text::{Reads, t, text};
use crate::{Error, Result};

/// The values of a form that edits `stored`. Its handler calls [`merged`].
pub(super) fn opened_on(stored: &impl Serialize, mut values: Values) -> Values {
    values.push((OPENED, json!(Parts::of(stored).fingerprints().0).to_string()));
    values
}

/// `stored`, as it is now, with the changes that the form has made to it in `edited`. Their fields are matched by name.
pub(super) async fn merged<D: Serialize + DeserializeOwned>(
    viewer: &Viewer,
    form: &mut Form,
    stored: &(impl Serialize + Sync),
    edited: D,
) -> Result<D> {
    let Some(opened) = form.filled(OPENED) else { return Ok(edited) };
    let opened = Parts(serde_json::from_str(opened).unwrap_or_default());
    let (mut theirs, ours) = (Parts::of(stored), Parts::of(&edited));
    theirs.0.retain(|key, _| ours.0.contains_key(key) || key.starts_with(VARIABLE));
    let (mut merged, clashes) = parts::merge(&opened, &theirs, &ours);
    let chosen = clashes.iter().map(|clash| Some((clash.key.clone(), clash.chosen_in(form)?.clone())));
    if let Some(chosen) = chosen.collect::<Option<Vec<_>>>() {
        merged.0.extend(chosen);
        return merged.into_draft();
    }
    let mut questions = Vec::new();
    for clash in &clashes {
        questions.push(clash.question(viewer, form).await);
    }
    form.ask(html! { div.callout.warn.form.clashes { @for question in questions { (question) } } });
    Err(Error::Conflict(text!("form-clashes")))
}

impl Clash {
    fn control_name(&self) -> String {
        format!("keep.{}", self.key)
    }

    /// Each names the other person's value, so that a choice lapses when they change it again.
    fn options(&self) -> [(&'static str, String, &Value); 2] {
        [("theirs", &self.theirs), ("ours", &self.ours)]
            .map(|(side, value)| (side, format!("{side} {}", parts::hash(&self.theirs)), value))
    }

    fn chosen_in(&self, form: &Form) -> Option<&Value> {
        let answer = form.text(&self.control_name());
        self.options().into_iter().find(|(_, option, _)| option == answer).map(|(.., value)| value)
    }

    async fn question(&self, viewer: &Viewer, form: &Form) -> Markup {
        let label = match self.key.strip_prefix(VARIABLE) {
            Some(name) => Reference::Variable(name).to_string(),
            None => t!(form, format!("form-part-{}", self.key)),
        };
        let mut options = Vec::new();
        for (side, option, value) in self.options() {
            let described = describe(viewer, &self.key, value).await;
            options.push((
                option,
                html! { (t!(form, format!("form-keep-{side}"))) (ui::note(Some(&described))) },
            ));
        }
        form.control(&self.control_name(), label).choices(options)
    }
}

async fn describe(viewer: &Viewer, key: &str, value: &Value) -> String {
    let mut words = Vec::new();
    match value {
        Value::Null => {}
        Value::String(text) => words.push(name_of(viewer, key, text).await),
        Value::Array(items) => {
            for text in items.iter().take(MAX_CASES).filter_map(Value::as_str) {
                words.push(name_of(viewer, key, text).await);
            }
        }
        Value::Object(size) if key == "viewport" => {
            words.push(format!("{} × {}", size["width"], size["height"]))
        }
        other => match serde_json::from_value::<Login>(other.clone()) {
            Ok(login) => {
                let check = login.check_step().map(|step| step.action.sentence(viewer.language())).ok();
                words.extend([name_of(viewer, "case_ids", login.case_id.as_str()).await, login.path]);
                words.extend(check);
            }
            Err(_) => words.push(other.to_string()),
        },
    }
    if words.is_empty() { t!(viewer, "form-no-value") } else { words.join(", ") }
}

/// The name of what an id stands for, and any other text as it is.
async fn name_of(viewer: &Viewer, key: &str, text: &str) -> String {
    let (services, caller, scope) = (&viewer.services, &viewer.caller, Scope::TestRead);
    let name = match key {
        "case_ids" | "setup_case_ids" | "cleanup_case_ids" => {
            services.cases.case(caller, scope, &text.into()).await.map(|case| case.name)
        }
        "environment_id" => {
            services.projects.environment(caller, scope, &text.into()).await.map(|each| each.name)
        }
        "parent_id" => services.projects.group(caller, scope, &text.into()).await.map(|group| group.name),
        _ => Ok(text.to_owned()),
    };
    name.unwrap_or_else(|_| text.to_owned())
}
