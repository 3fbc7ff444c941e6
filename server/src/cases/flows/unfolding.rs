//! A case's steps with those of its flows, for finding what depends on a value across a call.

use std::collections::BTreeMap;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, CaseId, Step, StepId, Template};

use super::{Flows, called};
use crate::Result;

/// The expanded list. After each call comes one more, which gives the defaults that it relies on.
#[derive(Default)]
pub(crate) struct Unfolded {
    pub steps: Vec<Step>,
    /// For each step.
    pub positions: Vec<Position>,
}

#[derive(Clone, Default)]
pub(crate) struct Position {
    /// The number of the case's step, and then of the step in each flow on the way.
    path: Vec<u32>,
    /// The ids of those steps, which stay the same between revisions.
    pub(super) ids: Vec<Option<StepId>>,
    /// The flows that it is inside.
    pub(super) within: Vec<CaseId>,
}

impl Position {
    /// Of the case's own step, which may be the call that it is under.
    pub fn own_index(&self) -> usize {
        self.path[0] as usize - 1
    }

    pub fn is_in_a_flow(&self) -> bool {
        !self.within.is_empty()
    }

    pub fn label(&self) -> String {
        self.path.iter().map(u32::to_string).collect::<Vec<_>>().join(".")
    }
}

impl Flows {
    /// A flow's steps have only their own text, and nothing of what their call gives.
    pub fn unfold(&self, steps: &[Step]) -> Result<Unfolded> {
        self.unfolded(steps, false)
    }

    /// A flow's steps have what their call gives in place of each input.
    pub fn unfold_with_inputs(&self, steps: &[Step]) -> Result<Unfolded> {
        self.unfolded(steps, true)
    }

    /// The step, with the defaults among its inputs if it is a call.
    pub fn with_defaults(&self, step: &Step) -> Step {
        let (mut whole, defaults) = (step.clone(), self.defaults_of(step));
        if let Action::Call { with, .. } = &mut whole.action {
            with.extend(defaults);
        }
        whole
    }

    fn defaults_of(&self, step: &Step) -> BTreeMap<String, Template> {
        let signature = called(step).and_then(|id| self.get(&id)?.script.0.flow.as_ref());
        let (Some(signature), Action::Call { with, .. }) = (signature, &step.action) else {
            return BTreeMap::new();
        };
        signature.defaults().into_iter().filter(|(name, _)| !with.contains_key(name)).collect()
    }

    fn unfolded(&self, steps: &[Step], with_inputs: bool) -> Result<Unfolded> {
        let mut unfolded = Unfolded::default();
        let mut calls: Vec<(Position, BTreeMap<String, Template>)> = Vec::new();
        for origin in self.walk(steps)? {
            calls.truncate(origin.path.len() - 1);
            let (mut step, mut position) = (origin.step.clone(), Position::default());
            if let Some((call, inputs)) = calls.last() {
                position.clone_from(call);
                step.rewrite_templates(|it| if with_inputs { given(it, inputs) } else { kept_apart(it) });
            }
            position.path = origin.path;
            position.ids.push(step.id.clone());
            unfolded.steps.push(step.clone());
            unfolded.positions.push(position.clone());
            let defaults = self.defaults_of(&step);
            if let (Action::Call { flow, mut with, .. }, false) = (step.action, step.disabled) {
                position.within.push(flow.as_str().into());
                with.extend(defaults.clone());
                calls.push((position.clone(), with));
                // No stored step has two ids missing.
                position.ids.extend([None, None]);
                unfolded.steps.push(Action::Call { flow, with: defaults, captures: BTreeMap::new() }.into());
                unfolded.positions.push(position);
            }
        }
        Ok(unfolded)
    }
}

/// A flow's `{{name}}` or `{{$unique}}` is not its caller's, though they are spelt alike.
fn kept_apart(template: &Template) -> Template {
    template.substitute(|reference| reference.date().is_none().then(|| Reference::Generated("flow").into()))
}

/// Inputs that repeat each other through nested calls would grow without bound, so a long one stays a reference.
fn given(template: &Template, inputs: &BTreeMap<String, Template>) -> Template {
    const MAX_INPUT_BYTES: usize = 256;
    template.substitute(|reference| match reference {
        Reference::Variable(name) => {
            inputs.get(name).filter(|it| it.source().len() <= MAX_INPUT_BYTES).cloned()
        }
        _ => None,
    })
}
