//! Where a value stands in a project, and which of those places look like the secret and not like its namesake.

use std::collections::HashSet;

use cuecast_protocol::vocabulary::could_be_a_word;
use cuecast_protocol::{Action, CaseId, Scrubber, Step, Target, Template, TextKind, credential};
use schemars::JsonSchema;
use serde::Serialize;

use super::store;
use crate::Result;
use crate::cases::credentials::{is_ordinary, plain_value};
use crate::cases::flows::Input;
use crate::cases::store::revisions::{self, is_draft};
use crate::cases::{Case, Script};
use crate::db::Tx;
use crate::projects::store::suites;

const EXCERPT_CONTEXT: usize = 60;

/// One place that holds the value of a step which is to be marked secret.
#[derive(Clone, Serialize, JsonSchema)]
pub(crate) struct SecretPlace {
    /// For `places` in the request that marks it.
    pub id: String,
    pub kind: PlaceKind,
    /// The case or the environment.
    pub owner_id: String,
    pub owner_name: String,
    /// For a step that only an earlier revision has: the newest of those.
    pub earlier_revision: Option<u32>,
    /// Only a proposal has it.
    pub proposed: bool,
    /// Counted from 1.
    pub step: Option<usize>,
    /// A variable's name.
    pub variable: Option<String>,
    /// The name of a flow's input.
    pub input: Option<String>,
    /// The text around the value.
    pub text: String,
    /// It looks like the secret or its echo, and not like an ordinary word that equals it.
    pub suggested: bool,
    /// It is the marked step's own value, which is always taken.
    pub required: bool,
    #[serde(skip)]
    pub at: Option<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PlaceKind {
    Name,
    /// The start URL, and what opening it set off.
    StartUrl,
    /// What a step types, opens or expects.
    Value,
    /// A step's element, page and outcome.
    Details,
    /// The default of a flow's input.
    Default,
    /// The case's reports and repairs.
    Reports,
    Variable,
}

/// The step whose value is marked.
pub(super) struct Marked<'a> {
    pub case: &'a Case,
    pub index: usize,
    pub step: &'a Step,
    pub value: String,
    /// Finds the value, and what its field made of it.
    pub scrubber: Scrubber,
}

impl Marked<'_> {
    /// The value's first place in `text`, with what stands around it.
    fn excerpt(&self, text: &str) -> Option<String> {
        let range = self.scrubber.redactor().find(text).into_iter().next()?.range;
        let start = text.floor_char_boundary(range.start.saturating_sub(EXCERPT_CONTEXT));
        let end = text.floor_char_boundary(range.end.min(range.start + EXCERPT_CONTEXT) + EXCERPT_CONTEXT);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        Some([dots(start > 0), &text[start..end], dots(end < text.len())].concat())
    }
}

/// Those of the marked case come first.
pub(super) async fn find(tx: &mut Tx, marked: &Marked<'_>) -> Result<Vec<SecretPlace>> {
    let mut cases = store::latest_revisions(tx, &marked.case.project_id).await?;
    cases.sort_by_key(|case| case.id != marked.case.id);
    let mut places = Vec::new();
    for case in cases {
        let mut search =
            Search { marked, id: &case.id, name: &case.name, seen: HashSet::new(), places: Vec::new() };
        let drafts = revisions::numbers(&mut **tx, &case.id).await?.into_iter().filter(|it| is_draft(*it));
        for revision in Vec::from_iter((1..=case.revision).rev().chain(drafts)) {
            let Some(content) = revisions::content(&mut **tx, &case.id, revision).await? else { continue };
            search.revision(
                &content.name,
                &content.script.0,
                (revision != case.revision).then_some(revision),
            );
        }
        places.extend(search.finish());
    }
    for environment in suites::environments(&mut **tx, &marked.case.project_id).await? {
        for (name, value) in &environment.variables.0 {
            let Some(text) = marked.excerpt(value) else { continue };
            let suggested =
                !could_be_a_word(&marked.value) || (*value == marked.value && credential::is_named(name));
            let place =
                SecretPlace::new(PlaceKind::Variable, environment.id.as_str(), &environment.name, name, text);
            places.push(SecretPlace { variable: Some(name.clone()), suggested, ..place });
        }
    }
    Ok(places)
}

impl SecretPlace {
    pub(super) fn reports_of(case: &CaseId) -> Self {
        Self::new(PlaceKind::Reports, case.as_str(), "", "", String::new())
    }

    /// Tells it from its owner's other places of the same kind, in every revision.
    pub(super) fn identity(&self) -> String {
        self.at.as_ref().map(identity).or_else(|| self.input.clone()).unwrap_or_default()
    }

    fn new(kind: PlaceKind, owner: &str, owner_name: &str, key: &str, text: String) -> Self {
        Self {
            id: format!("{owner}:{kind:?}:{key}"),
            kind,
            owner_id: owner.to_owned(),
            owner_name: owner_name.to_owned(),
            earlier_revision: None,
            proposed: false,
            step: None,
            variable: None,
            input: None,
            text,
            suggested: false,
            required: false,
            at: None,
        }
    }
}

/// Goes through one case's revisions, newest first. A step is one place for as long as it reads the same.
struct Search<'a> {
    marked: &'a Marked<'a>,
    id: &'a CaseId,
    name: &'a str,
    seen: HashSet<(PlaceKind, String)>,
    places: Vec<SecretPlace>,
}

impl Search<'_> {
    fn revision(&mut self, name: &str, script: &Script, earlier: Option<u32>) {
        let scrubber = &self.marked.scrubber;
        let first_taker = script.steps.iter().position(|step| self.takes_it(step));
        let is_echo = !is_ordinary(&self.marked.value, &script.start_url, &script.steps, first_taker);
        let mut masked_name = name.to_owned();
        scrubber.name(&mut masked_name);
        let mut opening = script.opening.clone();
        let in_opening = opening.texts_mut().find_map(|text| self.marked.excerpt(text));
        for (kind, text, suggested) in [
            (PlaceKind::Name, self.marked.excerpt(name), is_echo && masked_name != name),
            (PlaceKind::StartUrl, self.marked.excerpt(&script.start_url).or(in_opening), is_echo),
        ] {
            if let Some(text) = text.filter(|_| self.seen.insert((kind, String::new()))) {
                let place = SecretPlace::new(kind, self.id.as_str(), self.name, "", text);
                self.places.push(SecretPlace { suggested, earlier_revision: earlier, ..place });
            }
        }
        for (index, step) in script.steps.iter().enumerate() {
            self.step(index, step, earlier, is_echo);
        }
        for input in script.inputs() {
            self.input(input, earlier);
        }
    }

    fn input(&mut self, Input { name, default }: &Input, earlier: Option<u32>) {
        let text = default.as_ref().and_then(|default| self.marked.excerpt(&default.to_string()));
        if let Some(text) = text.filter(|_| self.seen.insert((PlaceKind::Default, name.clone()))) {
            self.places.push(SecretPlace {
                earlier_revision: earlier,
                input: Some(name.clone()),
                suggested: !could_be_a_word(&self.marked.value),
                ..SecretPlace::new(PlaceKind::Default, self.id.as_str(), self.name, name, text)
            });
        }
    }

    fn step(&mut self, index: usize, step: &Step, earlier: Option<u32>, is_echo: bool) {
        let (marked, values) = (self.marked, step.texts(TextKind::is_value));
        let in_values = values.iter().find_map(|value| marked.excerpt(&Template::new(value).to_string()));
        let in_details = step.texts(|kind| !kind.is_value()).iter().find_map(|text| marked.excerpt(text));
        // What another field is given is no echo, and would change when the secret is replaced.
        let is_data = matches!(step.action, Action::Fill { .. }) && could_be_a_word(&self.marked.value);
        let is_marked = *self.id == self.marked.case.id
            && step.id == self.marked.step.id
            && identity(step) == identity(self.marked.step);
        let suggested = self.takes_it(step) || (is_echo && !is_data);
        for (kind, text, suggested) in
            [(PlaceKind::Value, in_values, suggested), (PlaceKind::Details, in_details, is_echo)]
        {
            let required = is_marked && kind == PlaceKind::Value;
            let Some(text) =
                text.filter(|_| self.seen.insert((kind, identity(step))) || (required && earlier.is_none()))
            else {
                continue;
            };
            let key = format!("{}.{}", earlier.unwrap_or(0), index + 1);
            self.places.push(SecretPlace {
                earlier_revision: earlier,
                step: Some(index + 1),
                suggested: suggested || required,
                required,
                at: Some(step.clone()),
                ..SecretPlace::new(kind, self.id.as_str(), self.name, &key, text)
            });
        }
    }

    /// Whether the step gives exactly the value to the marked field, or to a credential's.
    fn takes_it(&self, step: &Step) -> bool {
        let Marked { case, step: marked, value, .. } = self.marked;
        let is_like_marked = |target: &&Target| {
            target.names_credential()
                || marked.action.targets().iter().any(|own| own.to_string() == target.to_string())
        };
        let is_marked_step = *self.id == case.id && step.id == marked.id;
        plain_value(step).as_ref() == Some(value)
            && (is_marked_step || step.action.targets().iter().any(is_like_marked))
    }

    fn finish(mut self) -> Vec<SecretPlace> {
        if self.places.is_empty() {
            return self.places;
        }
        for place in &mut self.places {
            place.proposed = place.earlier_revision.take_if(|revision| is_draft(*revision)).is_some();
        }
        let script = &self.marked.case.script.0;
        // A run may have echoed what no step does.
        let suggested = match *self.id == self.marked.case.id {
            true => {
                !is_ordinary(&self.marked.value, &script.start_url, &script.steps, Some(self.marked.index))
            }
            false => !could_be_a_word(&self.marked.value) && self.places.iter().any(|place| place.suggested),
        };
        let place = SecretPlace::new(PlaceKind::Reports, self.id.as_str(), self.name, "", String::new());
        self.places.push(SecretPlace { suggested, ..place });
        self.places
    }
}

/// A step is one place for as long as this stays the same, whatever it has learnt meanwhile.
pub(super) fn identity(step: &Step) -> String {
    format!("{} {:?}", step.action, step.dialog)
}
