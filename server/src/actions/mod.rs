//! Reads actions as an agent writes them: `{action, target, value}`.

mod help;
mod replacing;
mod shown;
mod target;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use cuecast_protocol::{
    Action, ActionParts, AgentAction, DialogAnswer, InvalidStep, Pairs, Rules, Section, Step, StepArgument,
    StepKind, TargetUse, Template, TextKind, UploadFile, ValueKind, WrittenBy,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::replacing::{added_step, is_as_shown, replaced_step};
pub(crate) use self::shown::{shown, surroundings};
pub(crate) use self::target::WrittenTarget;
use crate::json::schema::Object;
use crate::text::text;
use crate::{Error, Result, json};

pub(crate) const MAX_ACTIONS: usize = 30;
/// A fill, a check, a prompt's answer and a file may each mean an empty text.
const MAY_BE_EMPTY: &[&str] = &["value", "text", "base64"];

/// An action as an agent writes it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Action")]
pub(crate) struct WrittenAction {
    #[schemars(extend("enum" = action_names()))]
    action: String,
    #[schemars(description = help::target())]
    target: Option<WrittenTarget>,
    #[schemars(description = help::value())]
    value: Option<String>,
    #[schemars(description = help::check(), extend("enum" = check_names()))]
    check: Option<String>,
    /// Store a fill's value, or dialog.text, encrypted and show it masked. Automatic for password fields.
    #[serde(default)]
    sensitive: bool,
    /// The answer to the alert, confirm or prompt that the action raises.
    dialog: Option<WrittenAnswer>,
    /// This step's wait. Default 10000.
    timeout_ms: Option<u32>,
    /// false forbids repairing this step on replay.
    healing: Option<bool>,
    /// true: replay only warns if the step turns out worse than now.
    #[serde(default)]
    ignore_outcome: bool,
    #[serde(default)]
    section: Section,
    /// Skipped if its target is absent.
    #[serde(default)]
    optional: bool,
    /// A check that fails the case but goes on.
    #[serde(default)]
    soft: bool,
    #[schemars(with = "Option<Object>", description = help::argument(StepArgument::To))]
    to: Option<WrittenTarget>,
    #[serde(default)]
    #[schemars(description = help::argument(StepArgument::Keys))]
    keys: bool,
    #[schemars(description = help::argument(StepArgument::Pattern))]
    pattern: Option<String>,
    #[serde(default)]
    #[schemars(description = help::argument(StepArgument::Files))]
    files: Vec<UploadFile>,
    #[schemars(description = help::argument(StepArgument::Method))]
    method: Option<String>,
    #[serde(default)]
    #[schemars(with = "Option<Object>", description = help::argument(StepArgument::Headers))]
    headers: Pairs,
    #[schemars(description = help::argument(StepArgument::Body))]
    body: Option<String>,
    #[serde(default)]
    #[schemars(description = help::argument(StepArgument::Signed))]
    signed: bool,
    #[schemars(description = help::argument(StepArgument::Status))]
    status: Option<u32>,
    #[serde(default)]
    #[schemars(with = "Option<Object>", description = help::argument(StepArgument::Expect))]
    expect: Pairs,
    #[serde(default)]
    #[schemars(with = "Option<Object>", description = help::argument(StepArgument::With))]
    with: Pairs,
    #[serde(default)]
    #[schemars(with = "Option<Object>", description = help::argument(StepArgument::Captures))]
    captures: Pairs,
    #[schemars(description = help::argument(StepArgument::Name))]
    name: Option<String>,
    #[schemars(description = help::argument(StepArgument::MinBytes))]
    min_bytes: Option<u32>,
    #[schemars(description = help::argument(StepArgument::MaxBytes))]
    max_bytes: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WrittenAnswer {
    accept: bool,
    /// What to type into a prompt.
    text: Option<String>,
}

pub(crate) fn actions(written: &[Value]) -> Result<Vec<AgentAction>> {
    if !(1..=MAX_ACTIONS).contains(&written.len()) {
        return Err(Error::invalid("actions", text!("must-hold-items", most = MAX_ACTIONS)));
    }
    let read_one = |(index, action)| read(&format!("actions[{index}]"), action, Rules::Recording);
    written.iter().enumerate().map(read_one).collect()
}

/// An action that is saved as written, with no page to record it on.
pub(crate) fn stored_step(path: &str, written: &Value) -> Result<Step> {
    let AgentAction { step, sensitive, .. } = read(path, written, Rules::Written)?;
    if sensitive {
        let problem = "works only while recording. Set a secret, and write {{secret:NAME}} as the value";
        return Err(Error::invalid(format!("{path}.sensitive"), problem));
    }
    Ok(step)
}

/// `path` is the step's.
pub(crate) fn refusal(path: &str, invalid: InvalidStep) -> Error {
    Error::invalid(invalid.path_under(path), invalid.problem)
}

/// Holds a start URL to the rules of a `navigate` step's.
pub(crate) fn validate_url(field: &str, url: &str) -> Result<()> {
    ValueKind::Url.validate(url).map_err(|problem| Error::invalid(field, problem))
}

fn kinds() -> impl Iterator<Item = StepKind> {
    StepKind::ALL.iter().copied().filter(|kind| kind.spec().written_by == WrittenBy::Anyone)
}

fn action_names() -> Vec<&'static str> {
    kinds().filter(|kind| !kind.is_assertion()).map(StepKind::name).chain(["assert_text", "assert"]).collect()
}

fn check_names() -> Vec<&'static str> {
    kinds().filter(|kind| kind.is_assertion()).map(StepKind::name).collect()
}

fn read(path: &str, written: &Value, rules: Rules) -> Result<AgentAction> {
    let mut written: WrittenAction = json::read_leniently(path, &with_body_as_text(written), MAY_BE_EMPTY)?;
    let answer = |WrittenAnswer { accept, text }| DialogAnswer { accept, text: text.map(Template::new) };
    // Every field is named, so that a new one is either read here or knowingly left out.
    let step = Step {
        action: written.take_action(path)?,
        dialog: written.dialog.take().map(answer),
        timeout_ms: written.timeout_ms,
        healing: written.healing,
        ignore_outcome: written.ignore_outcome,
        section: written.section,
        optional: written.optional,
        soft: written.soft,
        id: None,
        must_move: false,
        cut_off: false,
        awaits_evidence: false,
        disabled: false,
        dialog_says: None,
        effects: Default::default(),
        context: Default::default(),
        screenshot: None,
        nesting: None,
    };
    step.validate(rules).map_err(|invalid| refusal(path, invalid))?;
    let sensitive = !step.templates_of(TextKind::Typed).is_empty() && std::mem::take(&mut written.sensitive);
    match written.first_left() {
        Some(name) => Err(Error::invalid(format!("{path}.{name}"), text!("is-not-for-this-action"))),
        None => Ok(AgentAction { step, sensitive, call: None }),
    }
}

/// A model may write a JSON body as JSON.
fn with_body_as_text(written: &Value) -> Cow<'_, Value> {
    let Some(body @ (Value::Object(_) | Value::Array(_))) = written.get("body") else {
        return Cow::Borrowed(written);
    };
    let mut copy = written.clone();
    // A model that fills in every field writes `{}` for none.
    let is_for_request = written["action"] == "request"
        && written["method"].as_str().is_some_and(|it| !it.eq_ignore_ascii_case("GET"));
    let is_blank = *body == serde_json::json!({}) && !is_for_request;
    copy["body"] = if is_blank { Value::Null } else { body.to_string().into() };
    Cow::Owned(copy)
}

impl WrittenAction {
    /// Takes out the fields that its kind has.
    fn take_action(&mut self, path: &str) -> Result<Action> {
        let (kind, mut parts) = (self.take_kind(path)?, ActionParts::default());
        let (spec, at) = (kind.spec(), |name: &str| format!("{path}.{name}"));
        let missing = |name| Error::invalid(at(name), text!("is-required"));
        let target = |name, written: WrittenTarget| written.into_target(&at(name));
        parts.target = match spec.target {
            TargetUse::Never => None,
            TargetUse::Optional => self.target.take().map(|it| target("target", it)).transpose()?,
            TargetUse::Required | TargetUse::AsWritten => {
                Some(target("target", self.target.take().ok_or_else(|| missing("target"))?)?)
            }
        };
        if let Some(value_kind) = spec.value {
            let value = self.value.take().or((value_kind == ValueKind::FileText).then(String::new));
            let value = value.ok_or_else(|| missing("value"))?;
            match value_kind.is_number() {
                true => parts.number = json::read_leniently(&at("value"), &value, &[])?,
                false => parts.text = value,
            }
        }
        for argument in spec.arguments {
            match argument {
                StepArgument::To => {
                    parts.to = Some(target("to", self.to.take().ok_or_else(|| missing("to"))?)?)
                }
                StepArgument::Keys => parts.keys = std::mem::take(&mut self.keys),
                StepArgument::Pattern => parts.pattern = self.pattern.take(),
                StepArgument::Files => parts.files = std::mem::take(&mut self.files),
                StepArgument::Method => parts.method = self.method.take(),
                StepArgument::Headers => parts.headers = std::mem::take(&mut self.headers),
                StepArgument::Body => parts.body = self.body.take(),
                StepArgument::Signed => parts.signed = std::mem::take(&mut self.signed),
                StepArgument::Status => parts.status = self.status.take(),
                StepArgument::Expect => parts.expect = std::mem::take(&mut self.expect),
                StepArgument::With => parts.with = std::mem::take(&mut self.with),
                StepArgument::Captures => parts.captures = std::mem::take(&mut self.captures),
                StepArgument::Name => parts.name = self.name.take(),
                StepArgument::MinBytes => parts.min_bytes = self.min_bytes.take(),
                StepArgument::MaxBytes => parts.max_bytes = self.max_bytes.take(),
            }
        }
        parts.into_action(kind).map_err(|invalid| refusal(path, invalid))
    }

    fn take_kind(&mut self, path: &str) -> Result<StepKind> {
        let (field, name, names) = match self.action.as_str() {
            "assert_text" => return Ok(StepKind::TextContains),
            "assert" => ("check", self.check.take().unwrap_or_default(), check_names()),
            name => ("action", name.to_owned(), action_names()),
        };
        let unknown =
            || Error::invalid(format!("{path}.{field}"), text!("must-be-one-of", names = names.join(", ")));
        let kind = StepKind::named(&name).filter(|kind| names.contains(&kind.name())).ok_or_else(unknown)?;
        let Some(opposite) = kind.opposite() else { return Ok(kind) };
        let Some(value) = self.value.take_if(|value| !value.is_empty()) else { return Ok(kind) };
        Ok(if json::read_leniently(&format!("{path}.value"), &value, &[])? { kind } else { opposite })
    }

    /// A field that nothing has taken. A model may fill in every field of the schema, so a blank one does not count.
    fn first_left(&self) -> Option<&'static str> {
        let fields = [
            ("target", self.target.is_some()),
            ("value", self.value.as_ref().is_some_and(|value| !value.is_empty())),
            ("check", self.check.is_some()),
            ("method", self.method.is_some()),
            ("headers", !self.headers.is_empty()),
            ("body", self.body.is_some()),
            ("signed", self.signed),
            ("status", self.status.is_some()),
            ("expect", !self.expect.is_empty()),
            ("with", !self.with.is_empty()),
            ("captures", !self.captures.is_empty()),
            ("name", self.name.is_some()),
            ("min_bytes", self.min_bytes.is_some()),
            ("max_bytes", self.max_bytes.is_some()),
            ("sensitive", self.sensitive),
            ("to", self.to.is_some()),
            ("keys", self.keys),
            ("pattern", self.pattern.is_some()),
            ("files", !self.files.is_empty()),
        ];
        fields.into_iter().find_map(|(name, is_left)| is_left.then_some(name))
    }
}
