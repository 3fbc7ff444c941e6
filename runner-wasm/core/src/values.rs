//! A case's variables and secrets.

mod calls;
mod expansion;
mod generalising;
mod learning;
mod masking;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::date::Date;
use cuecast_protocol::template::Reference;
use cuecast_protocol::vocabulary::{Vocabulary, could_be_a_word};
use cuecast_protocol::{PlainSecret, Scrubber, Secret, Step, Template, TextKind};
use serde::{Deserialize, Serialize};

use crate::host::Millis;

/// Serialising it exposes its secrets.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Values {
    variables: BTreeMap<String, String>,
    /// The value of each variable and generator that a step has used, by its reference.
    used: BTreeMap<String, String>,
    /// The inputs that were given a secret, with what they were given. Their variables hold only a mask.
    #[serde(skip)]
    secret_inputs: BTreeMap<String, Template>,
    /// Those of the flow that is running, outermost first.
    #[serde(skip)]
    callers: Vec<calls::Caller>,
    /// What the flows that have ended generated for themselves. No reference of their caller's stands for one.
    #[serde(default)]
    pub made_by_flows: BTreeSet<String>,
    secrets: Vec<Secret>,
    /// The names of the secrets that a recording has learnt.
    learnt: BTreeSet<String>,
    /// Masked too, though no step can use them: generated passwords, and the secrets of the job's other cases.
    other_secrets: Vec<PlainSecret>,
    /// The names of the secrets that merely equal an ordinary word, and so are masked only in their fields.
    ordinary: BTreeSet<String>,
    /// The names of those that could be a word, and that a step has yet to type. Until then nothing echoes them.
    untyped: BTreeSet<String>,
    /// The plain cells of the row that a recording is made with.
    #[serde(default)]
    pub row_cells: Vec<String>,
    /// The day on which the case began. Absent if the browser does not know the project's time zone.
    #[serde(skip)]
    pub today: Option<Date>,
    /// The one-time codes that the job has sent.
    #[serde(skip)]
    used_codes: Vec<String>,
    #[serde(skip)]
    pub vocabulary: Vocabulary,
    #[serde(skip)]
    scrubber: Scrubber,
}

/// What generated values are made from.
pub struct Entropy {
    pub now: Millis,
    /// 32 hex digits.
    pub random: String,
}

impl Values {
    /// Starts another case. The last one's secrets stay masked, since the pages may still show them.
    pub fn begin_case(
        &mut self,
        variables: BTreeMap<String, String>,
        secrets: Vec<Secret>,
        start_url: &str,
        steps: &[Step],
    ) {
        let used_codes = std::mem::take(&mut self.used_codes);
        *self = Self { variables, other_secrets: self.plain_secrets(), used_codes, ..Self::default() };
        // Each case brings its environment's again.
        self.other_secrets.sort_by(|one, other| one.expose().cmp(other.expose()));
        self.other_secrets.dedup_by(|one, other| one.expose() == other.expose());
        for Secret { name, value, .. } in &secrets {
            let is_typed = |text: &Template| text.references().any(|each| each == Reference::Secret(name));
            let first_use = steps.iter().position(|step| step.uses_secret(name));
            let typing =
                first_use.filter(|&index| steps[index].templates_of(TextKind::Typed).iter().any(is_typed));
            let before = typing.map(|index| Vocabulary::before(start_url, steps, index)).unwrap_or_default();
            if before.has(value.expose()) {
                self.ordinary.insert(name.clone());
            } else if typing.is_some() && could_be_a_word(value.expose()) {
                self.untyped.insert(name.clone());
            }
        }
        self.secrets = secrets;
        self.refresh_scrubber();
    }

    /// A copy that masks its secrets, as one that was just deserialised does not.
    pub fn revived(&self) -> Self {
        let mut copy = self.clone();
        copy.refresh_scrubber();
        copy
    }

    /// A copy that may be stored. Its secrets keep their names and origins, and are empty.
    pub fn without_secrets(&self) -> Self {
        let harmless = |texts: &BTreeMap<String, String>| {
            texts.clone().into_iter().filter(|(_, text)| self.mask(text) == *text).collect()
        };
        let emptied = |secret: &Secret| Secret { value: PlainSecret::new(""), ..secret.clone() };
        Self {
            variables: harmless(&self.variables),
            used: harmless(&self.used),
            made_by_flows: self.made_by_flows.clone(),
            secrets: self.secrets.iter().map(emptied).collect(),
            learnt: self.learnt.clone(),
            ordinary: self.ordinary.clone(),
            ..Self::default()
        }
    }

    /// Fills in one that [`Self::without_secrets`] emptied.
    pub fn supply_secret(&mut self, name: &str, value: PlainSecret) {
        let emptied =
            self.secrets.iter_mut().find(|secret| secret.name == name && secret.value.expose().is_empty());
        if let Some(secret) = emptied {
            secret.value = value;
            self.refresh_scrubber();
        }
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// The value that a step last used or captured for `reference`.
    pub fn last_used(&self, reference: Reference<'_>) -> Option<&str> {
        self.used.get(&reference.to_string()).map(String::as_str)
    }

    pub fn capture(&mut self, name: &str, value: String) {
        self.used.insert(Reference::Variable(name).to_string(), value.clone());
        self.secret_inputs.remove(name);
        if let Some(caller) = self.callers.last_mut() {
            caller.outputs.insert(name.to_owned(), value.clone());
        }
        self.variables.insert(name.to_owned(), value);
    }
}
