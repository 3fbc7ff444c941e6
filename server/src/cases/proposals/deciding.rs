//! Accepting and rejecting a proposal, and what an edit of its case means for it.

use sqlx::AnyConnection;

use super::gate::checked_remark;
use super::merging::{Versions, merge};
use super::{Filing, Proposal, ProposalKind, ProposalState, content, secrets, store};
use crate::accounts::audit::AuditAction;
use crate::accounts::{Caller, Role};
use crate::cases::editing::{Note, check_steps, first_revision, overtaken};
use crate::cases::store::revisions::{self, Content, is_draft};
use crate::cases::tags::has_tag;
use crate::cases::{self, Case, Cases, flows};
use crate::db::Tx;
use crate::ids::ProposalId;
use crate::text::text;
use crate::{Error, Result, projects};

impl Cases {
    /// Only a person may. Accepting twice makes one revision.
    pub(crate) async fn accept_proposal(&self, caller: &Caller, id: &ProposalId) -> Result<Proposal> {
        let (mut tx, proposal, case) = self.open_proposal(caller, id).await?;
        if proposal.state == ProposalState::Accepted {
            return Ok(proposal);
        }
        proposal.ensure_waiting()?;
        case.ensure_not_deleted()?;
        let Some(merged) = proposal.merged(&mut tx, &case).await? else {
            let outdated = Proposal { state: ProposalState::Outdated, ..proposal };
            store::update(&mut tx, &outdated).await?;
            secrets::settle(&mut tx, &case).await?;
            tx.commit().await?;
            return outdated.ensure_waiting().map(|()| outdated);
        };
        let accepted_in = (merged != case.content()).then_some(case.revision + 1);
        let proposal = Proposal { state: ProposalState::Accepted, accepted_in, ..proposal };
        let proposal = self.record_decision(&mut tx, caller, proposal, AuditAction::ProposalAccepted).await?;
        match proposal.kind {
            ProposalKind::Edit => self.save_accepted(&mut tx, caller, &proposal, (&case, merged)).await?,
            ProposalKind::Archive => {
                flows::ensure_deletable(&mut tx, &case.id, &case.name, &[]).await?;
                cases::store::set_deleted(&mut tx, &case.id, Some(self.now())).await?;
            }
        }
        tx.commit().await?;
        Ok(proposal)
    }

    /// Only a person may. Its author can read `comment`, which may be empty.
    pub(crate) async fn reject_proposal(
        &self,
        caller: &Caller,
        id: &ProposalId,
        comment: &str,
    ) -> Result<Proposal> {
        let (mut tx, proposal, case) = self.open_proposal(caller, id).await?;
        let comment = Some(checked_remark("comment", comment)?).filter(|it| !it.is_empty());
        if proposal.state == ProposalState::Rejected {
            return Ok(proposal);
        }
        proposal.ensure_waiting()?;
        let proposal = Proposal { state: ProposalState::Rejected, comment, ..proposal };
        let proposal = self.record_decision(&mut tx, caller, proposal, AuditAction::ProposalRejected).await?;
        secrets::settle(&mut tx, &case).await?;
        tx.commit().await?;
        Ok(proposal)
    }

    async fn open_proposal(&self, caller: &Caller, id: &ProposalId) -> Result<(Tx, Proposal, Case)> {
        let mut tx = self.db().begin().await?;
        let proposal =
            store::proposal(&mut *tx, &caller.org, id).await?.ok_or_else(|| Error::unknown("proposal"))?;
        caller.authorise(Role::Member, Some(&proposal.project_id))?;
        let case = cases::store::case(&mut *tx, &caller.org, &proposal.case_id).await?;
        Ok((tx, proposal, case.ok_or_else(|| Error::unknown("case"))?))
    }

    async fn record_decision(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        proposal: Proposal,
        action: AuditAction,
    ) -> Result<Proposal> {
        let proposal =
            Proposal { decided_by: Some(caller.name.clone()), decided_at: Some(self.now()), ..proposal };
        store::update(tx, &proposal).await?;
        // The log is never scrubbed, so it names the author and not the case.
        self.accounts.audit(tx, caller, action.of(&proposal.id, &proposal.author_name)).await?;
        Ok(proposal)
    }

    async fn save_accepted(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        proposal: &Proposal,
        (case, mut merged): (&Case, Content),
    ) -> Result<()> {
        let ran = content(tx, &case.id, proposal.draft).await?;
        let is_as_it_ran = does_the_same(&merged, &ran);
        if proposal.accepted_in.is_some() {
            for step in &mut merged.script.0.steps {
                if first_revision(step).is_some_and(is_draft) {
                    step.id = None;
                }
            }
            let mut new = case.revised(merged);
            check_steps(tx, case, &new).await?;
            if !cases::store::revise(tx, caller, &mut new, self.now()).await? {
                return Err(overtaken(case.revision));
            }
            let note = Note::Proposed { proposal_id: proposal.id.clone(), by: proposal.author_name.clone() };
            revisions::set_note(tx, &case.id, new.revision, &note).await?;
        }
        if let Some(run) = proposal.passed_run_id.as_ref().filter(|_| is_as_it_ran) {
            store::verify(tx, &case.id, run, self.now()).await?;
        }
        let filing = proposal.refiled(Filing::of(case));
        if let Some(group) = &filing.group_id
            && projects::store::suites::group(&mut **tx, &caller.org, group).await?.is_none()
        {
            return Err(Error::Conflict(text!("proposal-group-gone")));
        }
        filing.save(tx, &case.id).await
    }
}

impl Proposal {
    /// What accepting it would make of `case`, unless someone has changed the same part since.
    pub(crate) async fn merged(&self, db: &mut AnyConnection, case: &Case) -> Result<Option<Content>> {
        let unedited = revisions::after_learning(&mut *db, &case.id, self.base_revision).await?;
        if self.kind == ProposalKind::Archive {
            return Ok((unedited == case.revision).then(|| case.content()));
        }
        Ok(merge(Versions {
            base: &content(db, &case.id, self.base_revision).await?,
            unedited: &content(db, &case.id, unedited).await?,
            latest: &case.content(),
            written: &content(db, &case.id, self.first_draft).await?,
            taught: &content(db, &case.id, self.draft).await?,
        }))
    }

    /// `present`, with what the proposal changes of it.
    pub(crate) fn refiled(&self, mut present: Filing) -> Filing {
        let (was, is) = (&self.filed_before.0, &self.filed_after.0);
        if was.group_id != is.group_id {
            present.group_id.clone_from(&is.group_id);
        }
        present.tags.retain(|tag| has_tag(&is.tags, tag) || !has_tag(&was.tags, tag));
        for tag in &is.tags {
            if !has_tag(&was.tags, tag) && !has_tag(&present.tags, tag) {
                present.tags.push(tag.clone());
            }
        }
        present
    }
}

/// Whether a pass of `ran` says that `merged` passes.
fn does_the_same(merged: &Content, ran: &Content) -> bool {
    merged.script.0.acts_like(&ran.script.0) && merged.row_table == ran.row_table
}

/// Outdates the proposals that a new revision of their case clashes with.
pub(crate) async fn follow_edit(tx: &mut Tx, case: &Case) -> Result<()> {
    for proposal in store::waiting_for(&mut **tx, &case.id).await? {
        if proposal.merged(tx, case).await?.is_none() {
            store::update(tx, &Proposal { state: ProposalState::Outdated, ..proposal }).await?;
        }
    }
    secrets::settle(tx, case).await
}
