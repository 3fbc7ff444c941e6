//! Turns a case and the flows that it calls into one list: each call, and then its flow's steps.
//!
//! A runner's results are by index into that list. [`Flows::walk`] is the only way from an index back to a stored step.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::{CaseId, Failure, FailureKind, Nesting, Section, Step, Text};
use sqlx::AnyConnection;

use super::{called, flow_mut, store};
use crate::cases::{Case, Script};
use crate::db::{Json, Reader, Tx, row};
use crate::ids::{OrgId, ProjectId, TaskId};
use crate::text::text;
use crate::{Error, Result, Timestamp};

/// The most flows that may be inside one another.
pub(crate) const MAX_DEPTH: usize = 8;
const MAX_EXPANDED_STEPS: usize = 5000;
/// Of the JSON of a case's flows, counted once for each call.
const MAX_EXPANDED_SIZE: u64 = 64 << 20;

row!(
    /// One revision of a case or a flow.
    #[derive(Clone)]
    Source {
        id: CaseId,
        name: String,
        revision: u32,
        deleted_at: Option<Timestamp>,
        script: Json<Script>,
        size: u64,
    }
);

/// One revision each of some flows.
#[derive(Default)]
pub(crate) struct Flows(BTreeMap<CaseId, Source>);

/// Where one step of the expanded list is stored.
pub(crate) struct Origin<'a> {
    /// Absent for a step of the case itself.
    pub flow: Option<&'a Source>,
    /// Among the steps of that flow or case.
    pub index: usize,
    pub step: &'a Step,
    pub path: Vec<u32>,
    /// That of the case's step.
    pub section: Section,
}

/// A case as a run replays it.
pub(crate) struct Frozen {
    pub case: Source,
    pub flows: Flows,
}

/// For one run, which may have a case many times.
#[derive(Default)]
pub(crate) struct Freezer {
    flows: Flows,
    step_counts: BTreeMap<CaseId, u32>,
}

type OfOwner<'s, 'a, T> = (&'s Source, BTreeMap<usize, &'a T>);

struct Walk<'a> {
    flows: &'a Flows,
    origins: Vec<Origin<'a>>,
    /// The flows that the walk is inside.
    open: Vec<&'a CaseId>,
    size: u64,
}

impl Flows {
    pub fn get(&self, id: &CaseId) -> Option<&Source> {
        self.0.get(id)
    }

    pub(super) fn put(&mut self, flow: Source) {
        self.0.insert(flow.id.clone(), flow);
    }

    /// Adds the latest revision of each flow that `steps` reach and that it lacks. Gives all that they reach.
    pub async fn load(
        &mut self,
        db: &mut AnyConnection,
        project: &ProjectId,
        steps: &[Step],
    ) -> Result<BTreeSet<CaseId>> {
        let (mut reached, mut waiting) = (BTreeSet::new(), Vec::from_iter(steps.iter().filter_map(called)));
        while let Some(id) = waiting.pop() {
            if !self.0.contains_key(&id)
                && let Some(flow) = store::latest(&mut *db, project, &id).await?
                && flow.script.0.flow.is_some()
            {
                self.put(flow);
            }
            if let Some(flow) = self.0.get(&id)
                && reached.insert(id)
            {
                waiting.extend(flow.script.0.steps.iter().filter_map(called));
            }
        }
        Ok(reached)
    }

    /// The origin of each step of the expanded list. A disabled call has no steps under it.
    pub fn walk<'a>(&'a self, steps: &'a [Step]) -> Result<Vec<Origin<'a>>> {
        self.walk_within(None, steps)
    }

    /// `own` is the flow that `steps` are of, if they are a flow's.
    pub(super) fn walk_within<'a>(
        &'a self,
        own: Option<&'a CaseId>,
        steps: &'a [Step],
    ) -> Result<Vec<Origin<'a>>> {
        let mut walk = Walk { flows: self, origins: Vec::new(), open: Vec::from_iter(own), size: 0 };
        walk.visit(None, steps, &[], None)?;
        Ok(walk.origins)
    }

    /// The expanded list, in which each call has its flow's name.
    pub fn expand(&self, steps: Vec<Step>) -> Result<Vec<Step>> {
        if steps.iter().all(|step| called(step).is_none()) {
            return Ok(steps);
        }
        Ok(self.walk(&steps)?.iter().map(|origin| self.step_at(origin)).collect())
    }

    pub(super) fn step_at(&self, origin: &Origin<'_>) -> Step {
        let nesting = Nesting { path: origin.path.clone(), ..Nesting::default() };
        let mut step =
            Step { section: origin.section, nesting: Some(Box::new(nesting)), ..origin.step.clone() };
        let called = called(origin.step).and_then(|id| self.get(&id));
        if let Some((flow, called)) = flow_mut(&mut step).zip(called) {
            flow.clone_from(&called.name);
        }
        step
    }
}

impl<'a> Walk<'a> {
    fn visit(
        &mut self,
        flow: Option<&'a Source>,
        steps: &'a [Step],
        above: &[u32],
        section: Option<Section>,
    ) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            if self.origins.len() >= MAX_EXPANDED_STEPS {
                return Err(Error::Conflict(text!("flow-too-many-steps", most = MAX_EXPANDED_STEPS)));
            }
            let (path, section) = ([above, &[index as u32 + 1]].concat(), section.unwrap_or(step.section));
            self.origins.push(Origin { flow, index, step, path: path.clone(), section });
            if let Some(id) = called(step).filter(|_| !step.disabled) {
                let inner = self.enter(&id, path[0])?;
                self.visit(Some(inner), &inner.script.0.steps, &path, Some(section))?;
                self.open.pop();
            }
        }
        Ok(())
    }

    /// `step` is the number of the outermost call.
    fn enter(&mut self, id: &CaseId, step: u32) -> Result<&'a Source> {
        let flows = self.flows;
        let flow = flows.get(id).ok_or_else(|| Error::Conflict(text!("flow-missing", step = step)))?;
        self.size += flow.size;
        let problem = if self.open.contains(&id) {
            text!("flow-cycle", step = step, flow = &flow.name)
        } else if flow.deleted_at.is_some() {
            text!("flow-is-deleted", step = step, flow = &flow.name)
        } else if self.open.len() >= MAX_DEPTH {
            text!("flow-too-deep", step = step, most = MAX_DEPTH)
        } else if self.size > MAX_EXPANDED_SIZE {
            text!("flow-too-large", most = MAX_EXPANDED_SIZE >> 20)
        } else {
            self.open.push(&flow.id);
            return Ok(flow);
        };
        Err(Error::Conflict(problem))
    }
}

impl Freezer {
    /// Freezes this in place of the present revision of its flow.
    pub fn with(flow: Source) -> Self {
        Self { flows: Flows(BTreeMap::from([(flow.id.clone(), flow)])), ..Self::default() }
    }

    /// Ties a run to the present revision of each flow that `case` reaches. Gives the number of steps to replay.
    pub async fn freeze(&mut self, tx: &mut Tx, run: (&OrgId, &TaskId), case: &Case) -> Result<u32> {
        if let Some(count) = self.step_counts.get(&case.id) {
            return Ok(*count);
        }
        let steps = &case.script.0.steps;
        for id in self.flows.load(tx, &case.project_id, steps).await? {
            store::freeze(tx, run, &case.id, &self.flows.0[&id]).await?;
        }
        let count = self.flows.walk(steps)?.len() as u32;
        self.step_counts.insert(case.id.clone(), count);
        Ok(count)
    }
}

impl Frozen {
    /// The revision of `case` that `run` replays.
    pub async fn read(db: impl Reader<'_>, run: &TaskId, case: &CaseId, revision: u32) -> Result<Self> {
        let sources = store::frozen(db, run, case, revision).await?;
        let mut flows = Flows(sources.into_iter().map(|source| (source.id.clone(), source)).collect());
        Ok(Self { case: flows.0.remove(case).ok_or_else(|| Error::unknown("case"))?, flows })
    }

    /// For each index of the expanded list, the case or flow that stores the step, and its index there.
    pub fn origins(&self) -> Result<Vec<(&Source, usize)>> {
        let origins = self.flows.walk(&self.case.script.0.steps)?;
        Ok(origins.iter().map(|origin| (origin.flow.unwrap_or(&self.case), origin.index)).collect())
    }

    pub fn origin(&self, index: u32) -> Result<Option<(&Source, usize)>> {
        Ok(self.origins()?.get(index as usize).copied())
    }

    /// Sorts items about expanded steps by the case or flow that stores each step, with its index there. Of a flow that
    /// was called twice, the first call counts. The case comes first, even with no items.
    pub fn by_owner<'a, T>(
        &self,
        items: &'a [T],
        index_of: impl Fn(&T) -> u32,
    ) -> Result<Vec<OfOwner<'_, 'a, T>>> {
        let (origins, mut owners) = (self.origins()?, vec![(&self.case, BTreeMap::new())]);
        for item in items {
            let Some(&(owner, index)) = origins.get(index_of(item) as usize) else { continue };
            match owners.iter_mut().find(|(known, _)| known.id == owner.id) {
                Some((_, own)) => _ = own.entry(index).or_insert(item),
                None => owners.push((owner, BTreeMap::from([(index, item)]))),
            }
        }
        Ok(owners)
    }

    /// The failure's message, with the step and the flow that it happened in.
    pub fn failure_at(&self, index: u32, failure: &Failure) -> Result<Text> {
        let origins = self.flows.walk(&self.case.script.0.steps)?;
        let Some(origin) = origins.get(index as usize) else { return Ok(failure.message.clone()) };
        let reason = match failure.kind {
            // Its message names its step.
            FailureKind::Regression => failure.message.clone(),
            _ => {
                text!("reason-step", step = self.flows.step_at(origin).number(0), failure = &failure.message)
            }
        };
        Ok(match origin.flow {
            Some(flow) => text!("reason-in-flow", flow = &flow.name, reason = reason),
            None => reason,
        })
    }

    /// The case's script, with the expanded list as its steps.
    pub fn into_script(self) -> Result<Script> {
        let mut script = self.case.script.0;
        script.steps = self.flows.expand(script.steps)?;
        Ok(script)
    }
}
