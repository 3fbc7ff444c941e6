//! What an edit of a flow means for the steps of its callers.

use std::collections::BTreeMap;

use cuecast_protocol::edit::{Dependency, ValueEdit};
use cuecast_protocol::{CaseId, Step, Text};
use sqlx::AnyConnection;

use super::{Flows, Source, Unfolded, called, store};
use crate::cases::{Case, Script};
use crate::db::Json;
use crate::ids::ProjectId;
use crate::text::text;
use crate::{Error, Result};

/// The most steps of callers that a message names.
const MAX_NAMED: usize = 10;

/// Those that reach a flow which is being edited, read one at a time.
pub(crate) struct Callers {
    project: ProjectId,
    ids: std::vec::IntoIter<CaseId>,
    before: Flows,
    after: Flows,
}

impl Callers {
    /// `new` is the script that the flow is about to get.
    pub async fn of(db: &mut AnyConnection, flow: &Case, new: &Script) -> Result<Self> {
        let (ids, mut after) = (store::dependants(db, &flow.id).await?.into_iter(), Flows::default());
        after.put(Source {
            id: flow.id.clone(),
            name: flow.name.clone(),
            revision: flow.revision,
            deleted_at: None,
            script: Json(new.clone()),
            size: 0,
        });
        Ok(Self { project: flow.project_id.clone(), ids, before: Flows::default(), after })
    }

    /// The next caller, with its steps before and after the edit. One that cannot run touches no record, and is left out.
    pub async fn read(&mut self, db: &mut AnyConnection) -> Result<Option<(Source, Unfolded, Unfolded)>> {
        for id in self.ids.by_ref() {
            let caller = store::latest(&mut *db, &self.project, &id).await?;
            let Some(caller) = caller.filter(|it| it.deleted_at.is_none()) else { continue };
            let steps = &caller.script.0.steps;
            self.before.load(db, &self.project, steps).await?;
            self.after.load(db, &self.project, steps).await?;
            let unfolded = (self.before.unfold_with_inputs(steps), self.after.unfold_with_inputs(steps));
            if let (Ok(before), Ok(after)) = unfolded {
                return Ok(Some((caller, before, after)));
            }
        }
        Ok(None)
    }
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
    let (mut callers, mut sure, mut doubtful) = (Callers::of(db, flow, new).await?, Vec::new(), Vec::new());
    while let Some((caller, old, mut edited)) = callers.read(db).await? {
        for (index, dependency) in ties_outside(&flow.id, &old, &mut edited) {
            let step =
                text!("carry-caller-step", caller = &caller.name, step = edited.positions[index].label());
            if dependency == Dependency::Sure { sure.push(step) } else { doubtful.push(step) }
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

/// The steps outside `flow` that depend on a value which changed inside it, each by its surest dependency.
fn ties_outside(flow: &CaseId, old: &Unfolded, new: &mut Unfolded) -> BTreeMap<usize, Dependency> {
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
    let mut dependencies = BTreeMap::new();
    for (index, dependency) in edits.iter().flat_map(|edit| edit.dependencies(&mut new.steps)) {
        if !new.positions[index].within.contains(flow) {
            dependencies
                .entry(index)
                .and_modify(|other| *other = dependency.min(*other))
                .or_insert(dependency);
        }
    }
    dependencies
}
