//! Running a case or a flow as a proposal would leave it.

use cuecast_protocol::{CaseId, Section};

use super::Runs;
use crate::accounts::{Caller, Scope};
use crate::cases::flows::{self, Flows, Freezer, Source};
use crate::cases::proposals::{self, ProposalKind};
use crate::cases::subject::Subject;
use crate::cases::{self, Case};
use crate::ids::ProposalId;
use crate::tasks::Proposed;
use crate::text::text;
use crate::{Error, Result};

impl Runs {
    /// For a request that names no case: the proposal's own, or for a flow a case that calls it. One that has passed
    /// is preferred, since a failure then says something about the flow.
    pub(crate) async fn subject_of_proposal(&self, caller: &Caller, id: &ProposalId) -> Result<Subject> {
        let proposal = self.cases.proposal(caller, Scope::RunCreate, id).await?;
        if !proposal.is_flow {
            return Ok(Subject::Case(proposal.case_id));
        }
        let mut first = None;
        for id in flows::store::dependants(self.db().reader(), &proposal.case_id).await? {
            let case = self.cases.case(caller, Scope::RunCreate, &id).await?;
            if case.is_flow() || case.deleted_at.is_some() || !self.calls(&case, &proposal.case_id).await? {
                continue;
            }
            if cases::store::has_passed(self.db().reader(), &id).await? {
                return Ok(Subject::Case(id));
            }
            first = first.or(Some(id));
        }
        first.map(Subject::Case).ok_or_else(|| Error::Conflict(text!("proposal-flow-has-no-caller")))
    }

    /// Puts the proposal's draft in place of its case, which `cases` holds alone, or among the flows that it calls.
    pub(super) async fn put_in_draft(
        &self,
        caller: &Caller,
        id: &ProposalId,
        cases: &mut [(Section, Case)],
    ) -> Result<(Proposed, Freezer)> {
        let proposal = self.cases.proposal(caller, Scope::RunCreate, id).await?;
        proposal.ensure_waiting()?;
        if proposal.kind == ProposalKind::Archive {
            return Err(Error::Conflict(text!("proposal-archive-is-not-run")));
        }
        let case = &mut cases[0].1;
        if case.id != proposal.case_id && !self.calls(case, &proposal.case_id).await? {
            return Err(Error::invalid("case_id", text!("proposal-is-of-another-case")));
        }
        let content =
            proposals::content(&mut *self.db().reader().acquire().await?, &proposal.case_id, proposal.draft)
                .await?;
        let proposed = Proposed { id: proposal.id, base_revision: proposal.base_revision };
        if !proposal.is_flow {
            *case = Case { revision: proposal.draft, ..case.revised(content) };
            return Ok((proposed, Freezer::default()));
        }
        let flow = Source {
            id: proposal.case_id,
            name: content.name,
            revision: proposal.draft,
            deleted_at: None,
            size: serde_json::to_string(&content.script)?.len() as u64,
            script: content.script,
        };
        Ok((proposed, Freezer::with(flow)))
    }

    /// Whether a run of `case` replays the flow. A call that is disabled does not.
    async fn calls(&self, case: &Case, flow: &CaseId) -> Result<bool> {
        let (mut flows, steps) = (Flows::default(), &case.script.0.steps);
        flows.load(&mut *self.db().reader().acquire().await?, &case.project_id, steps).await?;
        let origins = flows.walk(steps).unwrap_or_default();
        Ok(origins.iter().filter_map(|origin| origin.flow).any(|each| each.id == *flow))
    }
}
