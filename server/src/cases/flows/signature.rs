//! What a flow takes from its caller, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::template::is_name;
use cuecast_protocol::{Action, Rules, Step, Template, credential};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cases::credentials::plain_text;
use crate::cases::{Case, Script};
use crate::projects::references::Given;
use crate::text::text;
use crate::{Error, Result};

const MAX_INPUTS: usize = 100;

/// A flow's outputs are the variables that its steps capture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signature {
    #[serde(default)]
    pub inputs: Vec<Input>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    pub name: String,
    /// With none, every call must give a value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Template>,
}

impl Signature {
    pub fn defaults(&self) -> BTreeMap<String, Template> {
        self.inputs.iter().filter_map(|input| Some((input.name.clone(), input.default.clone()?))).collect()
    }

    /// A call that gives the defaults, so that they can be checked as any step's values are.
    pub fn defaults_as_step(&self) -> Step {
        self.defaults_as_call("defaults")
    }

    /// As a call of its own `flow`, so that credentials are taken out of them as out of any call.
    pub fn defaults_as_call(&self, flow: &str) -> Step {
        Action::Call { flow: flow.into(), with: self.defaults(), captures: BTreeMap::new() }.into()
    }

    pub fn take_defaults_from(&mut self, call: Option<Step>) {
        if let Some(Step { action: Action::Call { mut with, .. }, .. }) = call {
            self.inputs.iter_mut().for_each(|input| input.default = with.remove(&input.name));
        }
    }

    pub fn validate(&self) -> Result<()> {
        if self.inputs.len() > MAX_INPUTS {
            return Err(Error::invalid("inputs", text!("must-be-few-pairs", most = MAX_INPUTS)));
        }
        for (index, Input { name, default }) in self.inputs.iter().enumerate() {
            let problem = if !is_name(name) {
                text!("must-be-variable")
            } else if self.inputs[..index].iter().any(|earlier| earlier.name == *name) {
                text!("is-given-twice")
            } else if credential::is_named(name) && default.as_ref().and_then(plain_text).is_some() {
                text!("flow-default-is-credential", name = name)
            } else {
                continue;
            };
            return Err(Error::invalid(format!("inputs[{index}]"), problem));
        }
        self.defaults_as_step().validate(Rules::Written).map_err(|it| Error::invalid("inputs", it.problem))
    }
}

impl Script {
    /// A case has none.
    pub fn inputs(&self) -> &[Input] {
        self.flow.as_ref().map_or(&[], |signature| &signature.inputs)
    }

    /// Ends a flow's steps with [`Signature::defaults_as_call`], until [`Self::take_back_defaults`].
    pub fn append_defaults(&mut self, itself: &str) {
        self.steps.extend(self.flow.as_ref().map(|signature| signature.defaults_as_call(itself)));
    }

    pub fn take_back_defaults(&mut self) {
        if let Some(signature) = &mut self.flow {
            signature.take_defaults_from(self.steps.pop());
        }
    }

    pub fn input_names(&self) -> Vec<String> {
        self.inputs().iter().map(|input| input.name.clone()).collect()
    }

    pub fn outputs(&self) -> BTreeSet<&str> {
        self.steps.iter().filter(|step| !step.disabled).flat_map(|step| step.action.captured()).collect()
    }
}

impl Given {
    /// Adds a case's columns, or a flow's inputs.
    pub fn with_own_of(self, case: &Case) -> Self {
        self.with_columns(&case.row_table.0).and(case.script.0.input_names())
    }
}
