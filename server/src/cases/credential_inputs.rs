//! Which inputs of flows are credentials: those that are named so, and those that a step uses as one.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, Step, Template, credential};
use sqlx::AnyConnection;

use super::credentials::{credentials_of, origin_of, plain_text};
use super::flows::Flows;
use super::{Case, Script};
use crate::Result;

/// Stands on both sides of a variable's name, where its value would be. It is a character for private use.
const MARK: char = '\u{e000}';

/// A flow as its calls name it, and one of its inputs.
type InputKey = (String, String);

#[derive(Default)]
pub(crate) struct CredentialInputs {
    /// Each with the origins of the steps that use it, as far as those are known.
    used: BTreeMap<InputKey, BTreeSet<String>>,
    /// The inputs of other flows that each is given to.
    passed_on: BTreeMap<InputKey, BTreeSet<InputKey>>,
}

impl CredentialInputs {
    /// Those of the flows that `script` reaches, and its own. It is a revision of `case`.
    pub async fn of(db: &mut AnyConnection, case: &Case, script: &Script) -> Result<Self> {
        let (mut inputs, mut flows) = (Self::default(), Flows::default());
        let reached = flows.load(db, &case.project_id, &script.steps).await?;
        let called = reached.iter().filter_map(|id| Some((id, &flows.get(id)?.script.0)));
        for (id, script) in called.chain(script.flow.as_ref().map(|_| (&case.id, script))) {
            script.steps.iter().for_each(|step| inputs.note(id.as_str(), step));
        }
        Ok(inputs)
    }

    /// Asks what would be a credential in a step of `flow`, if its variables were spelt out.
    pub fn note(&mut self, flow: &str, step: &Step) {
        let spelt = |reference: Reference<'_>| match reference {
            Reference::Variable(name) => Some(Template::literal(&format!("{MARK}{name}{MARK}"))),
            _ => None,
        };
        let key =
            |text: &str| Some((flow.to_owned(), text.strip_prefix(MARK)?.strip_suffix(MARK)?.to_owned()));
        let mut step = step.clone();
        step.rewrite_templates(|template| template.substitute(spelt));
        for input in credentials_of(&step, &Self::default()).iter().filter_map(|text| key(text)) {
            self.used.entry(input).or_default().extend(origin_of(&step.context.url));
        }
        let Action::Call { flow: called, with, .. } = &step.action else { return };
        for (name, value) in with {
            if let Some(input) = key(value.source()) {
                self.passed_on.entry(input).or_default().insert((called.clone(), name.clone()));
            }
        }
    }

    /// The origins of each use of an input as a credential, in its flow or in those that it is passed on to.
    fn uses(&self, flow: &str, name: &str) -> Vec<&BTreeSet<String>> {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![(flow.to_owned(), name.to_owned())]);
        while let Some(input) = waiting.pop() {
            if seen.insert(input.clone()) {
                waiting.extend(self.passed_on.get(&input).into_iter().flatten().cloned());
            }
        }
        seen.iter().filter_map(|input| self.used.get(input)).collect()
    }

    /// The credential that a call spells out as this input's value.
    pub(super) fn spelt(&self, flow: &str, name: &str, value: &Template) -> Option<String> {
        plain_text(value).filter(|text| {
            credential::is_named(name)
                || credential::is_url_with_one(text)
                || !self.uses(flow, name).is_empty()
        })
    }

    /// Where the flow that `step` calls types the credential `plain`, as on the page of a single sign-on.
    pub(super) fn origins(&self, step: &Step, plain: &str) -> Vec<String> {
        let Action::Call { flow, with, .. } = &step.action else { return Vec::new() };
        let given = with.iter().filter(|(_, value)| plain_text(value).as_deref() == Some(plain));
        given.flat_map(|(name, _)| self.uses(flow, name)).flatten().cloned().collect()
    }
}
