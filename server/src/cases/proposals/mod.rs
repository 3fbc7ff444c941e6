//! Proposals: the changes that agents make to cases which others rely on, and that wait for a person.
//!
//! A proposal's content is a *draft*: a stored revision of its case, numbered apart from the real ones. So it is run,
//! reported, scrubbed, backed up and upgraded as a revision is, and the case never points to it.

mod deciding;
mod gate;
mod grouping;
mod merging;
pub(crate) mod secrets;
pub(crate) mod store;

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

pub(crate) use self::deciding::follow_edit;
pub(crate) use self::gate::{Change, Changed, is_trusted};
pub(crate) use self::grouping::ReviewItem;
pub(crate) use self::store::Proposal;
use super::store::revisions::{self, Content};
use super::tags::has_tag;
use super::weakening::{Weakening, weakenings};
use super::{Case, Cases};
use crate::accounts::{Caller, Scope};
use crate::db::{Tx, text_enum};
use crate::ids::{GroupId, ProjectId, ProposalId};
use crate::page::{Page, ROWS_TO_READ, unknown_cursor};
use crate::text::text;
use crate::{Error, Result, Timestamp};

text_enum!(ProposalKind { Edit = "edit", Archive = "archive" });
text_enum!(ProposalState {
    Waiting = "waiting",
    Accepted = "accepted",
    Rejected = "rejected",
    /// It was waiting when someone changed the same part of its case.
    Outdated = "outdated",
    /// Its author has proposed something else for the case.
    Replaced = "replaced",
});

/// What runs select a case by. No revision holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Filing {
    pub group_id: Option<GroupId>,
    pub tags: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProposalFilter {
    /// By default, all of them.
    pub state: Option<ProposalState>,
    /// Only those of this case or flow.
    pub case_id: Option<CaseId>,
    /// The next_cursor of the page before.
    pub cursor: Option<String>,
}

/// All that a reviewer is shown.
pub(crate) struct ProposalDetail {
    pub proposal: Proposal,
    /// The revision that it was made on.
    pub before: Content,
    /// Equal to `before` where only the group or the tags change, or the case is archived.
    pub after: Content,
    /// Their steps are numbered as in `before`.
    pub weakenings: Vec<Weakening>,
}

pub(crate) fn review_url(caller: &Caller, id: &ProposalId) -> String {
    format!("{}proposals/{id}", caller.server_url)
}

impl Filing {
    pub fn of(case: &Case) -> Self {
        Self { group_id: case.group_id.clone(), tags: case.tags.0.clone() }
    }

    async fn save(&self, tx: &mut Tx, case: &CaseId) -> Result<()> {
        super::store::set_group(tx, case, self.group_id.as_ref()).await?;
        super::store::set_tags(tx, case, &self.tags).await.map(drop)
    }
}

impl Proposal {
    pub fn ensure_waiting(&self) -> Result<()> {
        if self.state == ProposalState::Waiting {
            return Ok(());
        }
        Err(Error::Conflict(text!(
            "proposal-not-waiting",
            state = self.state.to_string(),
            by = self.decided_by.clone().unwrap_or_default(),
            other = self.replaced_by.as_ref().map(ToString::to_string).unwrap_or_default()
        )))
    }

    /// It is judged against its base. Failing that, against the last revision that was trusted, since small changes
    /// that were applied at once may add up to a weakening with this one.
    async fn weakenings(
        &self,
        db: &mut AnyConnection,
        before: &Content,
        after: &Content,
    ) -> Result<Vec<Weakening>> {
        if self.kind == ProposalKind::Archive {
            return Ok(vec![Weakening { step: None, what: text!("proposal-weak-archived") }]);
        }
        let mut found = if before == after { Vec::new() } else { weakenings(before, after) };
        if found.is_empty() && before != after && self.trusted_revision != self.base_revision {
            let trusted = content(db, &self.case_id, self.trusted_revision).await?;
            found = weakenings(&trusted, after);
            for weakening in &mut found {
                let step = weakening.step.and_then(|number| trusted.script.0.steps.get(number as usize - 1));
                weakening.step =
                    step.and_then(|it| it.index_in(&before.script.0.steps)).map(|at| at as u32 + 1);
            }
        }
        let (was, is) = (&self.filed_before.0, &self.filed_after.0);
        let moved = was.group_id.is_some() && was.group_id != is.group_id;
        let lost_tags = was.tags.iter().filter(|tag| !has_tag(&is.tags, tag));
        let of_filing = moved
            .then(|| text!("proposal-weak-moved"))
            .into_iter()
            .chain(lost_tags.map(|tag| text!("proposal-weak-untagged", tag = tag)));
        found.extend(of_filing.map(|what| Weakening { step: None, what }));
        Ok(found)
    }
}

impl Cases {
    pub(crate) async fn proposal(&self, caller: &Caller, scope: Scope, id: &ProposalId) -> Result<Proposal> {
        let proposal = store::proposal(self.db().reader(), &caller.org, id).await?;
        let proposal = proposal.ok_or_else(|| Error::unknown("proposal"))?;
        caller.authorise(scope, Some(&proposal.project_id)).map(|()| proposal)
    }

    pub(crate) async fn proposal_detail(&self, caller: &Caller, id: &ProposalId) -> Result<ProposalDetail> {
        let proposal = self.proposal(caller, Scope::TestRead, id).await?;
        let db = &mut *self.db().reader().acquire().await?;
        let before = content(db, &proposal.case_id, proposal.base_revision).await?;
        let written = content(db, &proposal.case_id, proposal.first_draft).await?;
        let weakenings = proposal.weakenings(db, &before, &written).await?;
        let after = content(db, &proposal.case_id, proposal.draft).await?;
        Ok(ProposalDetail { proposal, before, after, weakenings })
    }

    /// Newest first.
    pub(crate) async fn list_proposals(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        filter: &ProposalFilter,
    ) -> Result<Page<Proposal>> {
        let project = match filter.case_id.as_ref().filter(|_| project.is_none()) {
            Some(case) => self.case(caller, Scope::TestRead, case).await?.project_id,
            None => self.projects.meant_project(caller, Scope::TestRead, project).await?.id,
        };
        let db = self.db().reader();
        let before = match filter.cursor.as_deref() {
            Some(id) => {
                let last_seen = store::proposal(db, &caller.org, &id.into()).await?;
                (last_seen.filter(|it| it.project_id == project).ok_or_else(unknown_cursor)?.created_at, id)
            }
            None => (Timestamp(i64::MAX), ""),
        };
        Ok(Page::first_of(store::page(db, &project, filter, before, ROWS_TO_READ).await?, |it| {
            it.id.as_str()
        }))
    }
}

/// Of a revision or a draft.
pub(crate) async fn content(db: &mut AnyConnection, case: &CaseId, revision: u32) -> Result<Content> {
    revisions::content(db, case, revision).await?.ok_or_else(|| Error::NotFound(text!("case-lacks-revision")))
}
