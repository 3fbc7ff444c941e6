//! Each call of a flow has variables and generated values of its own. Only its inputs go in, and only the outputs that
//! it asks for come out.

use std::collections::BTreeMap;
use std::mem::take;

use cuecast_protocol::template::Reference;
use cuecast_protocol::vocabulary::could_be_a_word;
use cuecast_protocol::{Failure, Locator, MASK, Secret, Step, Target, Template, TextKind};

use super::generalising::is_generated;
use super::{Entropy, Values};

/// What a caller had when it called a flow.
#[derive(Clone)]
pub(super) struct Caller {
    variables: BTreeMap<String, String>,
    used: BTreeMap<String, String>,
    secret_inputs: BTreeMap<String, Template>,
    /// For each of its variables, the output that it gets.
    captures: BTreeMap<String, String>,
    /// What the flow has captured so far. An input is no output, even under the same name.
    pub outputs: BTreeMap<String, String>,
}

impl Values {
    /// `with` is expanded among the caller's values, and `defaults` among the flow's.
    pub fn call(
        &mut self,
        (with, defaults): (&BTreeMap<String, Template>, &BTreeMap<String, Template>),
        captures: &BTreeMap<String, String>,
        entropy: impl Fn() -> Entropy,
    ) -> Result<(), Failure> {
        let given = self.expand_but_secrets(with, &entropy)?;
        self.callers.push(Caller {
            variables: take(&mut self.variables),
            used: take(&mut self.used),
            secret_inputs: take(&mut self.secret_inputs),
            captures: captures.clone(),
            outputs: BTreeMap::new(),
        });
        let defaults = self.expand_but_secrets(defaults, &entropy);
        let defaults = defaults.inspect_err(|_| _ = self.return_to(self.callers.len() - 1))?;
        defaults.into_iter().chain(given).for_each(|(name, value)| self.set_input(name, value));
        Ok(())
    }

    pub fn expand_but_secrets(
        &mut self,
        templates: &BTreeMap<String, Template>,
        entropy: &impl Fn() -> Entropy,
    ) -> Result<BTreeMap<String, Template>, Failure> {
        let mut expanded = BTreeMap::new();
        for (name, template) in templates {
            let mut values = BTreeMap::new();
            for reference in template.references().filter(|reference| reference.secret().is_none()) {
                values.insert(reference.to_string(), self.expand(&reference.into(), entropy)?);
            }
            let value = template.substitute(|it| Some(Template::literal(values.get(&it.to_string())?)));
            expanded.insert(name.clone(), value);
        }
        Ok(expanded)
    }

    /// `value` refers to nothing but secrets.
    fn set_input(&mut self, name: String, value: Template) {
        let plain = value.expand(|_| Err(()));
        if plain.is_err() {
            self.secret_inputs.insert(name.clone(), value);
        }
        self.variables.insert(name, plain.unwrap_or_else(|()| MASK.to_owned()));
    }

    /// Ends the calls that are more than `depth` deep. False if the call that a step at that depth is in was not made.
    pub fn return_to(&mut self, depth: usize) -> bool {
        while self.callers.len() > depth
            && let Some(caller) = self.callers.pop()
        {
            let made = self.used.iter().filter(|(reference, _)| is_generated(reference));
            self.made_by_flows.extend(made.map(|(_, value)| value.clone()));
            (self.variables, self.used, self.secret_inputs) =
                (caller.variables, caller.used, caller.secret_inputs);
            for (variable, output) in caller.captures {
                match caller.outputs.get(&output) {
                    Some(value) => self.capture(&variable, value.clone()),
                    // What an earlier call left in it is another record's.
                    None => {
                        self.variables.remove(&variable);
                        self.used.remove(&Reference::Variable(&variable).to_string());
                    }
                }
            }
        }
        self.callers.len() == depth
    }

    /// A value that a flow made up, and that `step` spells out. Each run makes up another, so the step would stay with
    /// the recording's record.
    pub fn flows_value_in(&self, step: &Step) -> Option<String> {
        let mut step = (!self.made_by_flows.is_empty()).then(|| step.clone())?;
        let in_locators = step.action.targets().into_iter().find_map(|target| match target {
            Target::Locator(locator) => self.flows_value_naming(locator),
            _ => None,
        });
        let mut texts =
            step.texts_mut().into_iter().filter(|(kind, _)| kind.is_template() && *kind != TextKind::Locator);
        in_locators.or_else(|| texts.find_map(|(_, text)| self.flows_value(text)))
    }

    /// The same, in the name of an element or of its record. What merely stands near it does not count.
    pub fn flows_value_naming(&self, Locator { element, .. }: &Locator) -> Option<String> {
        let cells = element.scopes.iter().flat_map(|scope| scope.key.iter().chain(&scope.also));
        cells.map(|cell| &cell.text).chain([&element.name]).find_map(|text| self.flows_value(text))
    }

    fn flows_value(&self, text: &str) -> Option<String> {
        self.made_by_flows.iter().find(|value| text.contains(value.as_str())).cloned()
    }

    /// For a call in a recording, whose job did not bring them.
    pub fn add_flow_secrets(&mut self, secrets: &[Secret]) {
        let words = secrets.iter().filter(|secret| could_be_a_word(secret.value.expose()));
        self.untyped.extend(words.map(|secret| secret.name.clone()));
        self.secrets.extend_from_slice(secrets);
        self.refresh_scrubber();
    }

    /// Ends every call. The flows' `secrets` stay masked, and no step that is recorded from now on can refer to one.
    pub fn leave_flows(&mut self, secrets: &[Secret]) {
        self.return_to(0);
        let is_of_flow = |secret: &Secret| secrets.iter().any(|each| each.name == secret.name);
        let masked: Vec<_> = self.echoing().filter(|it| is_of_flow(it)).map(|it| it.value.clone()).collect();
        self.other_secrets.extend(masked);
        self.secrets.retain(|secret| !is_of_flow(secret));
        self.refresh_scrubber();
    }

    /// Those that steps can refer to.
    pub fn named_secrets(&self) -> &[Secret] {
        &self.secrets
    }

    /// `step` with the secret itself wherever it uses an input that was given one, so that the secret keeps to its
    /// origins. `None` if no input holds a secret.
    pub fn with_secret_inputs(&self, step: &Step) -> Option<Step> {
        let secret_of = |reference: Reference<'_>| match reference {
            Reference::Variable(name) => self.secret_inputs.get(name).cloned(),
            _ => None,
        };
        let mut step = (!self.secret_inputs.is_empty()).then(|| step.clone())?;
        step.rewrite_templates(|template| template.substitute(secret_of));
        Some(step)
    }
}
