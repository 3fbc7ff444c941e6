//! A case's steps with those of its flows, for finding what depends on a value across a call.

use std::collections::BTreeMap;

use cuecast_protocol::edit::{Tie, ValueEdit};
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, CaseId, Step, StepId, Template, Text};
use sqlx::AnyConnection;

use super::{Flows, Source, called, store};
use crate::cases::{Case, Script};
use crate::db::Json;
use crate::text::text;
use crate::{Error, Result};

/// The most steps of callers that a message names.
const MAX_NAMED: usize = 10;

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
    ids: Vec<Option<StepId>>,
    /// The flows that it is inside.
    within: Vec<CaseId>,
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

/// Refuses an edit of a flow while a caller's later step shows the old value. It cannot be carried there: what a flow
/// generates or captures means nothing outside it. Gives the steps of callers that may depend on the value.
pub(crate) async fn check_edited_values(
    db: &mut AnyConnection,
    flow: &Case,
    new: &Script,
) -> Result<Vec<Text>> {
    if !flow.is_flow() || !has_edited_values(&flow.script.0, new) {
        return Ok(Vec::new());
    }
    let (project, mut before, mut after) = (&flow.project_id, Flows::default(), Flows::default());
    after.put(Source {
        id: flow.id.clone(),
        name: flow.name.clone(),
        revision: flow.revision,
        deleted_at: None,
        script: Json(new.clone()),
        size: 0,
    });
    let (mut sure, mut doubtful) = (Vec::new(), Vec::new());
    for id in store::dependants(&mut *db, &flow.id).await? {
        let caller = store::latest(&mut *db, project, &id).await?;
        let Some(caller) = caller.filter(|it| it.deleted_at.is_none()) else { continue };
        let steps = &caller.script.0.steps;
        before.load(db, project, steps).await?;
        after.load(db, project, steps).await?;
        // A caller that cannot run touches no record.
        let (Ok(old), Ok(mut edited)) = (before.unfold_with_inputs(steps), after.unfold_with_inputs(steps))
        else {
            continue;
        };
        for (index, tie) in ties_outside(&flow.id, &old, &mut edited) {
            let step =
                text!("carry-caller-step", caller = &caller.name, step = edited.positions[index].label());
            if tie == Tie::Sure { sure.push(step) } else { doubtful.push(step) }
        }
    }
    ensure_no_callers(&sure).map(|()| doubtful)
}

/// `steps` are from [`check_edited_values`].
pub(crate) fn ensure_no_callers(steps: &[Text]) -> Result<()> {
    if steps.is_empty() {
        return Ok(());
    }
    Err(Error::Conflict(text!("carry-refused-callers", steps = listed(steps))))
}

pub(crate) fn listed(steps: &[Text]) -> Text {
    Text::join("join-comma", steps.iter().take(MAX_NAMED).cloned())
}

fn has_edited_values(old: &Script, new: &Script) -> bool {
    let is_edited = |step: &Step| {
        step.index_in(&old.steps).is_some_and(|was| {
            let was = &old.steps[was];
            !ValueEdit::between(0, was, step).is_empty()
                || (called(step).is_some() && was.action != step.action)
        })
    };
    old.flow != new.flow || new.steps.iter().any(is_edited)
}

/// The steps outside `flow` that depend on a value which changed inside it, each by its surest tie.
fn ties_outside(flow: &CaseId, old: &Unfolded, new: &mut Unfolded) -> BTreeMap<usize, Tie> {
    let earlier: BTreeMap<_, _> = old.positions.iter().map(|it| &it.ids).zip(&old.steps).collect();
    let mut edits: Vec<ValueEdit> = Vec::new();
    for (index, position) in new.positions.iter().enumerate().filter(|(_, it)| it.within.contains(flow)) {
        let Some(was) = earlier.get(&position.ids) else { continue };
        for edit in ValueEdit::between(index, was, &new.steps[index]) {
            // The first place that enters a value has the most steps after it.
            if edits.iter().all(|other| other.old != edit.old) {
                edits.push(edit);
            }
        }
    }
    let mut ties = BTreeMap::new();
    for (index, tie) in edits.iter().flat_map(|edit| edit.ties(&mut new.steps)) {
        if !new.positions[index].within.contains(flow) {
            ties.entry(index).and_modify(|other| *other = tie.min(*other)).or_insert(tie);
        }
    }
    ties
}
