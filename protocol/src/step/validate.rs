//! The rules for a step, whoever wrote it. No refusal quotes a value, which could be a password.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{ActionParts, Pairs, Step, StepArgument, TargetUse, ValueKind};
use crate::template::is_name;
use crate::{Action, Query, Selector, Target, Template, Text, UploadFile, text};

pub const MAX_STEP_TIMEOUT_MS: u32 = 600_000;
/// The most steps in a case, and the most bytes of files in one step.
pub const MAX_STEPS: usize = 1000;
pub const MAX_UPLOAD_BYTES: usize = 10 << 20;
const MAX_TEXT_BYTES: usize = 256 << 10;
const MAX_LINE_BYTES: usize = 8192;
const MAX_KEY_BYTES: usize = 100;
const MAX_SELECTOR_BYTES: usize = 4096;
const MAX_QUERY_LEVELS: usize = 8;
const MAX_PAIRS: usize = 100;
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const MAX_FILES: usize = 20;
const MAX_FILE_NAME_BYTES: usize = 255;
const MAX_EVIDENCE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// For an action that is about to be recorded. Its targets may be refs of a snapshot.
    Recording,
    /// For a step that is saved as it was written.
    Written,
    /// Only what holds for every stored step. The limits on what people write do not: a recording keeps whatever the
    /// page gave, and marking a secret lengthens texts and rewrites patterns.
    Stored,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InvalidStep {
    /// A path in the step as an agent writes it, such as `target.within.css`. Empty for the step as a whole.
    pub field: String,
    pub problem: Text,
}

type Checked<E = InvalidStep> = Result<(), E>;

impl InvalidStep {
    pub(super) fn new(field: impl Into<String>, problem: Text) -> Self {
        Self { field: field.into(), problem }
    }

    /// Its field's path, given the step's.
    pub fn path_under(&self, parent: &str) -> String {
        let dot = if parent.is_empty() || self.field.is_empty() { "" } else { "." };
        [parent, dot, &self.field].concat()
    }

    fn under(self, parent: &str) -> Self {
        Self { field: self.path_under(parent), ..self }
    }
}

fn at(field: &str) -> impl FnOnce(Text) -> InvalidStep {
    move |problem| InvalidStep::new(field, problem)
}

fn require(holds: bool, problem: impl FnOnce() -> Text) -> Checked<Text> {
    if holds { Ok(()) } else { Err(problem()) }
}

impl Step {
    pub fn validate(&self, rules: Rules) -> Checked {
        let is_id = self.id.as_ref().is_none_or(|id| is_name(id.as_str()));
        require(is_id, || text!("must-be-plain-name")).map_err(at("id"))?;
        require(self.nesting.is_none(), || text!("must-be-absent")).map_err(at("nesting"))?;
        let is_in_range = self.timeout_ms.is_none_or(|millis| (1..=MAX_STEP_TIMEOUT_MS).contains(&millis));
        require(is_in_range, || text!("must-be-timeout", most = MAX_STEP_TIMEOUT_MS))
            .map_err(at("timeout_ms"))?;
        require(!self.optional || self.action.can_be_optional(), || text!("must-have-target"))
            .map_err(at("optional"))?;
        require(!self.soft || self.action.kind().is_assertion(), || text!("must-be-check"))
            .map_err(at("soft"))?;
        for (field, target) in ["target", "to"].into_iter().zip(self.action.targets()) {
            let Target::Query(query) = target else { continue };
            self.validate_refs(query, rules).map_err(at(field))?;
            if rules != Rules::Stored {
                query.validate().map_err(|invalid| invalid.under(field))?;
            }
        }
        match (rules, &self.action) {
            (Rules::Stored, Action::Navigate { url }) => validate_stored_url(url.source()).map_err(at("url")),
            (Rules::Stored, _) => Ok(()),
            (Rules::Recording | Rules::Written, action) => {
                let answer = self.dialog.as_ref().and_then(|dialog| dialog.text.as_ref());
                at_most(answer.map_or("", Template::source), MAX_TEXT_BYTES).map_err(at("dialog.text"))?;
                action.validate()?;
                self.validate_size()
            }
        }
    }

    fn validate_refs(&self, query: &Query, rules: Rules) -> Checked<Text> {
        if !query.has_ref() {
            return Ok(());
        }
        require(self.action.kind().spec().target != TargetUse::AsWritten, || {
            text!("must-be-replayable-target")
        })?;
        require(rules == Rules::Recording, || text!("must-be-free-of-refs"))
    }

    /// Limits what no other rule does. The page's title and URL do not count, since whoever records has no say in them.
    pub fn validate_size(&self) -> Checked {
        let ActionParts { target, to, held, command, text, .. } = self.action.clone().into();
        let unlimited_text = self.action.kind().spec().value.is_none().then_some(text);
        let of_action = (target, to, held, command, unlimited_text);
        validate_evidence_size(&(of_action, &self.effects, &self.screenshot, &self.dialog_says))
    }
}

pub(super) fn validate_evidence_size(evidence: &impl serde::Serialize) -> Checked {
    let fits = serde_json::to_vec(evidence).is_ok_and(|json| json.len() <= MAX_EVIDENCE_BYTES);
    require(fits, || text!("must-be-small-evidence", most = MAX_EVIDENCE_BYTES >> 10)).map_err(at(""))
}

impl Action {
    fn validate(&self) -> Checked {
        let (spec, parts) = (self.kind().spec(), ActionParts::from(self.clone()));
        match (spec.target, &parts.target) {
            (TargetUse::Never, Some(_)) => return Err(InvalidStep::new("target", text!("must-be-absent"))),
            (TargetUse::Required | TargetUse::AsWritten, None) => {
                return Err(InvalidStep::new("target", text!("is-required")));
            }
            _ => {}
        }
        spec.value.map_or(Ok(()), |kind| kind.validate(&parts.text)).map_err(at("value"))?;
        spec.arguments.iter().try_for_each(|&argument| parts.validate(argument))?;
        let Self::Request(request) = self else { return Ok(()) };
        request.validate().map_err(|(field, problem)| InvalidStep::new(field, problem))
    }
}

impl ActionParts {
    fn validate(&self, argument: StepArgument) -> Checked {
        let checked = match argument {
            StepArgument::To | StepArgument::Keys | StepArgument::Signed | StepArgument::MinBytes => Ok(()),
            StepArgument::Pattern => self.pattern.as_deref().map_or(Ok(()), compiles),
            StepArgument::Files => return validate_files(&self.files),
            StepArgument::Method => {
                let is_known = self.method.as_deref().is_none_or(|method| METHODS.contains(&method));
                require(is_known, || text!("must-be-method", methods = METHODS.join(", ")))
            }
            StepArgument::Body => at_most(self.body.as_deref().unwrap_or_default(), MAX_TEXT_BYTES),
            StepArgument::Status => {
                require(self.status.is_none_or(|code| (200..600).contains(&code)), || text!("must-be-status"))
            }
            StepArgument::Headers => validate_pairs(&self.headers, ValueKind::Included),
            StepArgument::Expect => validate_pairs(&self.expect, ValueKind::Included),
            StepArgument::With => validate_pairs(&self.with, ValueKind::Variable),
            StepArgument::Captures => validate_pairs(&self.captures, ValueKind::Variable),
            StepArgument::Name => self.name.as_deref().map_or(Ok(()), |name| filled(name, MAX_LINE_BYTES)),
            StepArgument::MaxBytes => {
                let is_possible = self.max_bytes.is_none_or(|most| self.min_bytes <= Some(most));
                require(is_possible, || text!("must-be-above-minimum"))
            }
        };
        checked.map_err(at(argument.name()))
    }
}

fn validate_pairs(pairs: &Pairs, names: ValueKind) -> Checked<Text> {
    require(pairs.len() <= MAX_PAIRS, || text!("must-be-few-pairs", most = MAX_PAIRS))?;
    pairs.iter().try_for_each(|(name, value)| names.validate(name).and(at_most(value, MAX_LINE_BYTES)))
}

impl ValueKind {
    pub fn validate(self, value: &str) -> Checked<Text> {
        match self {
            Self::ScrollTop | Self::Count => Ok(()),
            Self::Text | Self::OptionLabel | Self::Expected => at_most(value, MAX_TEXT_BYTES),
            // Every text contains the empty one, so such a check would say nothing.
            Self::Included | Self::Excluded | Self::ExpectedUrl | Self::Flow => filled(value, MAX_LINE_BYTES),
            Self::FileText => at_most(value, MAX_LINE_BYTES),
            Self::Url => filled(value, MAX_LINE_BYTES).and_then(|()| is_web_url(value)),
            // The runner knows which key names exist. A single space is one.
            Self::Key => {
                require(!value.is_empty(), || text!("must-be-key")).and(at_most(value, MAX_KEY_BYTES))
            }
            Self::Variable => require(is_name(value), || text!("must-be-variable")),
            Self::Pattern => {
                at_most(value, MAX_LINE_BYTES)?;
                compiles(&Template::new(value).expand(|_| Ok::<_, Text>("x".into()))?)
            }
        }
    }
}

/// A URL may have grown past its limit since it was written, by being encoded or by losing a secret.
pub fn validate_stored_url(url: &str) -> Checked<Text> {
    ValueKind::Url.validate(&url[..url.floor_char_boundary(MAX_LINE_BYTES)])
}

impl Query {
    pub fn validate(&self) -> Checked {
        let mut path = String::new();
        for (depth, Query { selector, has_text, within: _ }) in self.levels().into_iter().rev().enumerate() {
            let is_shallow = depth < MAX_QUERY_LEVELS;
            require(is_shallow, || text!("must-be-shallow-target", most = MAX_QUERY_LEVELS))
                .map_err(at(&path))?;
            let (field, text, name) = match selector {
                Selector::Ref(text) => ("ref", text, &None),
                Selector::Role { role, name } => ("role", role, name),
                Selector::Label(text) => ("label", text, &None),
                Selector::Text(text) => ("text", text, &None),
                Selector::Placeholder(text) => ("placeholder", text, &None),
                Selector::TestId(text) => ("test_id", text, &None),
                Selector::Css(text) => ("css", text, &None),
            };
            let optional = [("name", name), ("has_text", has_text)]
                .map(|(field, text)| Some((field, text.as_ref().filter(|text| !text.is_empty())?)));
            for (field, text) in [(field, text)].into_iter().chain(optional.into_iter().flatten()) {
                filled(text, MAX_SELECTOR_BYTES)
                    .map_err(|problem| InvalidStep::new(field, problem).under(&path))?;
            }
            path += if path.is_empty() { "within" } else { ".within" };
        }
        Ok(())
    }
}

fn validate_files(files: &[UploadFile]) -> Checked {
    let is_in_range = (1..=MAX_FILES).contains(&files.len());
    require(is_in_range, || text!("must-be-some-files", most = MAX_FILES)).map_err(at("files"))?;
    let mut total_bytes = 0;
    for (index, UploadFile { name, base64 }) in files.iter().enumerate() {
        filled(name, MAX_FILE_NAME_BYTES).map_err(at(&format!("files[{index}].name")))?;
        let field = format!("files[{index}].base64");
        total_bytes +=
            BASE64_STANDARD.decode(base64).map_err(|_| text!("must-be-base64")).map_err(at(&field))?.len();
        let problem = || text!("must-be-small-files", most = MAX_UPLOAD_BYTES >> 20);
        require(total_bytes <= MAX_UPLOAD_BYTES, problem).map_err(at(&field))?;
    }
    Ok(())
}

fn at_most(value: &str, max_bytes: usize) -> Checked<Text> {
    require(value.len() <= max_bytes, || text!("must-be-at-most-bytes", most = max_bytes))
}

fn filled(value: &str, max_bytes: usize) -> Checked<Text> {
    at_most(value, max_bytes)?;
    require(!value.trim().is_empty(), || text!("must-be-filled"))
}

/// What does not parse is a path, or begins with a variable.
fn is_web_url(value: &str) -> Checked<Text> {
    let Ok(url) = url::Url::parse(value) else { return Ok(()) };
    require(matches!(url.scheme(), "http" | "https"), || text!("must-be-page-address"))?;
    require(url.password().is_none(), || text!("must-be-free-of-password"))
}

fn compiles(pattern: &str) -> Checked<Text> {
    at_most(pattern, MAX_LINE_BYTES)?;
    regex_lite::Regex::new(pattern)
        .map(drop)
        .map_err(|error| text!("must-be-pattern", error = error.to_string()))
}
