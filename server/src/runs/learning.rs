//! What a replay finds out about a case, which changes the case without anyone editing it.

use std::collections::BTreeMap;

use cuecast_protocol::{Action, CaseId, Effects, LearntStep, Step, Target, Verdict};

use super::outcome::fault;
use super::store::RunCase;
use super::{Runs, overview};
use crate::cases::editing::Note;
use crate::cases::flows::Source;
use crate::cases::proposals::{self, Proposal, ProposalState};
use crate::cases::store::revisions::{self, Content};
use crate::cases::{self, Case};
use crate::db::Tx;
use crate::ids::ProposalId;
use crate::tasks::TaskRow;
use crate::{Error, Result};

impl Runs {
    /// Puts evidence in place of selectors and agents' queries, and gives the opening and the steps the outcomes that they lack, if every step passed and the
    /// case or flow still has the steps that ran.
    pub(super) async fn keep_learnt(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        ran: &RunCase,
        (opening, learnt): (&Effects, &[LearntStep]),
    ) -> Result<()> {
        if fault(tx, task, ran, Some(&Verdict::Passed)).await?.is_some() {
            return Ok(());
        }
        let frozen = ran.frozen(&mut **tx, &task.id).await?;
        for (owner, steps) in frozen.by_owner(learnt, |each| each.index)? {
            let is_own = owner.id == ran.case_id;
            let (row, opening) = (ran.table_row.filter(|_| is_own), is_own.then_some(opening));
            let lesson = Lesson { row, opening, steps };
            match task.proposal() {
                None => self.teach(tx, task, owner, &lesson).await?,
                Some(id) => self.teach_proposal(tx, (task, id), owner, &lesson).await?,
            }
        }
        Ok(())
    }

    /// `owner` is the case or one of its flows.
    async fn teach(&self, tx: &mut Tx, task: &TaskRow, owner: &Source, lesson: &Lesson<'_>) -> Result<()> {
        let old = case_of(tx, task, &owner.id).await?;
        if !old.script.0.acts_like(&owner.script.0) {
            return Ok(());
        }
        if lesson.row.is_some()
            && old.row_table.0 != cases::store::row_table(&mut **tx, &owner.id, owner.revision).await?
        {
            return Ok(());
        }
        let mut new = old.revised(lesson.applied_to(&old.content()));
        if new.script != old.script
            && cases::store::refine(tx, &task.requester(), &mut new, self.now()).await?
        {
            revisions::set_note(tx, &new.id, new.revision, &Note::Learnt).await?;
            overview::carry_streaks(tx, &new.id, old.revision, new.revision).await?;
        }
        Ok(())
    }

    /// A proposal's run teaches only its draft, and only if no other run has since.
    async fn teach_proposal(
        &self,
        tx: &mut Tx,
        (task, id): (&TaskRow, &ProposalId),
        owner: &Source,
        lesson: &Lesson<'_>,
    ) -> Result<()> {
        let proposal = proposals::store::proposal(&mut **tx, &task.org_id, id).await?;
        let ran = |it: &Proposal| it.state == ProposalState::Waiting && it.draft == owner.revision;
        let Some(proposal) = proposal.filter(ran) else { return Ok(()) };
        let old = proposals::content(tx, &owner.id, owner.revision).await?;
        let new = lesson.applied_to(&old);
        if new != old {
            let draft = proposals::store::next_draft(tx, &owner.id).await?;
            proposals::store::insert_draft(tx, &task.requester(), (&owner.id, draft), &new, self.now())
                .await?;
            proposals::store::update(tx, &Proposal { draft, ..proposal }).await?;
        }
        Ok(())
    }
}

/// What a run has learnt of one case or flow.
struct Lesson<'a> {
    row: Option<u32>,
    opening: Option<&'a Effects>,
    /// By index into its steps.
    steps: BTreeMap<usize, &'a LearntStep>,
}

impl Lesson<'_> {
    fn applied_to(&self, old: &Content) -> Content {
        let mut new = old.clone();
        if let Some(opening) = self.opening.filter(|opening| opening.validate_size().is_ok()) {
            new.script.0.opening.learn(&opening.clone().into_opening());
        }
        for (&index, each) in &self.steps {
            apply(each, &mut new.script.0.steps[index]);
        }
        if let Some(row) = self.row {
            let is_taught = |step: &Step| old.script.0.steps.iter().all(|each| each.action != step.action);
            old.row_table.0.follow(row as usize - 1, &mut new.script.0.steps, |_| true, is_taught);
        }
        new
    }
}

pub(super) async fn case_of(tx: &mut Tx, task: &TaskRow, id: &CaseId) -> Result<Case> {
    cases::store::case(&mut **tx, &task.org_id, id).await?.ok_or_else(|| Error::unknown("case"))
}

/// A runner may say only what the selectors found, and how a step that has no outcome turned out: never what a step
/// does or types.
fn apply(learnt: &LearntStep, step: &mut Step) {
    let mut taught = step.clone();
    taught.effects.learn(&learnt.effects);
    learn_targets(learnt, &mut taught);
    // A step past the limit could be neither edited nor imported again.
    if taught.validate_size().is_ok() {
        *step = taught;
    }
}

fn learn_targets(learnt: &LearntStep, step: &mut Step) {
    let wanted: Vec<_> = step.action.targets().into_iter().map(|target| step.learns(target)).collect();
    // A query for which no evidence can stand, as one with a variable, stays for good.
    if std::mem::take(&mut step.awaits_evidence) {
        step.effects.press_only |= learnt.effects.press_only;
    }
    let mut has_learnt = false;
    for ((target, locator), is_wanted) in
        step.action.targets_mut().into_iter().zip(&learnt.targets).zip(wanted)
    {
        if let Some(locator) = locator.as_ref().filter(|_| is_wanted) {
            *target = Target::Locator(Box::new(locator.clone()));
            has_learnt = true;
        }
    }
    if !has_learnt {
        return;
    }
    if let (Action::Fill { target, .. }, Some(option)) = (&step.action, &learnt.option)
        && option.references().next().is_none()
    {
        step.action = Action::Select { target: target.clone(), option: option.clone() };
    }
    let (own, seen) = (&mut step.effects, &learnt.effects);
    own.navigates |= seen.navigates;
    own.routes |= seen.routes;
    own.opens_tab |= seen.opens_tab;
    own.closes_tab |= seen.closes_tab;
    own.press_only |= seen.press_only;
    step.context = learnt.context.clone();
}
