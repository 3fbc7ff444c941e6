//! The one gate for an agent's changes to a case: it applies them, or makes a proposal of them.

use cuecast_protocol::{Scrubber, Secret};

use super::grouping::likeness;
use super::{Filing, Proposal, ProposalKind, ProposalState, review_url, secrets, store};
use crate::accounts::{Caller, Scope};
use crate::cases::editing::{assign_ids, overtaken};
use crate::cases::store::revisions::{self, Content};
use crate::cases::tags::checked_tags;
use crate::cases::{self, Case, Cases, flows};
use crate::db::{Json, Tx};
use crate::ids::{GroupId, ProposalId, new_ordered_id};
use crate::projects::store::secret_names;
use crate::text::text;
use crate::{Error, Result};

const MAX_REMARK_CHARS: usize = 2000;

#[allow(clippy::large_enum_variant, reason = "there is one for each call")]
pub(crate) enum Change {
    Edit {
        /// Credentials that it spells out become secrets, as in any edit.
        content: Content,
        /// `Some(None)` takes the case out of its group.
        group: Option<Option<GroupId>>,
        /// All of them.
        tags: Option<Vec<String>>,
        /// A recording's, by the names that `content` uses. They never change a secret that the case has.
        secrets: Vec<Secret>,
    },
    Archive,
}

pub(crate) enum Changed {
    Applied {
        revision: u32,
    },
    Proposed {
        proposal_id: ProposalId,
        review_url: String,
        weakens: bool,
        /// The reasons of the caller's proposals that were waiting, and whose place it took.
        replaced: Vec<String>,
    },
}

/// A change that has been checked, and whose new secrets are saved in its transaction.
struct Prepared {
    tx: Tx,
    /// The case as it would be.
    new: Case,
    /// What would be stored if it is not applied.
    proposal: Proposal,
    former_secrets: Vec<String>,
}

impl Cases {
    /// `case` is the revision that the change was made on. A proposal is made if others rely on the case and the
    /// caller lacks `test:write`, or if it weakens what a person saved or a run passed.
    pub(crate) async fn change_case(
        &self,
        caller: &Caller,
        case: &Case,
        change: Change,
        reason: &str,
    ) -> Result<Changed> {
        let mut it = self.prepare_change(caller, case, change, reason).await?;
        let is_relied_on = is_relied_on(&mut it.tx, case).await?;
        let is_trusted = is_trusted(&mut it.tx, case).await?;
        let may_write = caller.authorise(Scope::TestWrite, Some(&case.project_id)).is_ok();
        let is_idle =
            it.new.content() == case.content() && it.proposal.filed_before == it.proposal.filed_after;
        let needs_review = it.proposal.kind == ProposalKind::Archive
            || (is_trusted && it.proposal.weakens)
            || (is_relied_on && !may_write && !is_idle);
        if !needs_review {
            return self.apply(caller, case, it).await;
        }
        let weakens = it.proposal.weakens;
        let (proposal_id, replaced) = self.save_proposal(caller, case, it).await?;
        Ok(Changed::Proposed { review_url: review_url(caller, &proposal_id), proposal_id, weakens, replaced })
    }

    /// For a change that always needs a person.
    pub(crate) async fn propose(
        &self,
        caller: &Caller,
        case: &Case,
        change: Change,
        reason: &str,
    ) -> Result<ProposalId> {
        let prepared = self.prepare_change(caller, case, change, reason).await?;
        Ok(self.save_proposal(caller, case, prepared).await?.0)
    }

    async fn prepare_change(
        &self,
        caller: &Caller,
        case: &Case,
        change: Change,
        reason: &str,
    ) -> Result<Prepared> {
        caller.authorise(caller.authoring_scope(), Some(&case.project_id))?;
        case.ensure_not_deleted()?;
        let mut reason = checked_remark("reason", reason)?;
        let (kind, content, group, tags, secrets) = match change {
            Change::Edit { content, group, tags, secrets } => {
                (ProposalKind::Edit, content, group, tags, secrets)
            }
            Change::Archive => (ProposalKind::Archive, case.content(), None, None, Vec::new()),
        };
        self.projects.check_group(caller, &case.project_id, group.as_ref().and_then(Option::as_ref)).await?;
        let tags = tags.as_deref().map(checked_tags).transpose()?;
        if case.is_flow() && tags.as_ref().is_some_and(|tags| !tags.is_empty()) {
            return Err(Error::invalid("tags", text!("must-be-absent")));
        }
        let former_secrets = secret_names(self.db().reader(), case.id.as_str()).await?;
        let (mut tx, new) = match content == case.content() && secrets.is_empty() {
            true => (self.db().begin().await?, case.clone()),
            false => self.begin_revision(caller, case, content, Some(secrets)).await?,
        };
        let present = cases::store::case(&mut *tx, &caller.org, &case.id).await?;
        let present =
            present.filter(|it| it.revision == case.revision).ok_or_else(|| overtaken(case.revision))?;
        if kind == ProposalKind::Archive {
            flows::ensure_deletable(&mut tx, &case.id, &case.name, &[]).await?;
        }
        Scrubber::of_distinctive(&self.projects.open_secrets(&mut *tx, case.id.as_str()).await?)
            .text(&mut reason);
        let before = Filing::of(&present);
        let after = Filing {
            group_id: group.filter(|_| !case.is_flow()).unwrap_or_else(|| before.group_id.clone()),
            tags: tags.unwrap_or_else(|| before.tags.clone()),
        };
        let mut proposal = self.new_proposal(caller, case, (kind, reason), [before, after]);
        proposal.trusted_revision = store::trusted_revision(&mut *tx, &case.id).await?.unwrap_or(1);
        let (before, after) = (case.content(), new.content());
        let weakenings = proposal.weakenings(&mut tx, &before, &after).await?;
        proposal.weakens = !weakenings.is_empty();
        proposal.likeness =
            self.vault().fingerprint("proposal", &likeness(&proposal, (&before, &after), &weakenings))?;
        Ok(Prepared { tx, new, proposal, former_secrets })
    }

    fn new_proposal(
        &self,
        caller: &Caller,
        case: &Case,
        (kind, reason): (ProposalKind, String),
        [before, after]: [Filing; 2],
    ) -> Proposal {
        Proposal {
            id: new_ordered_id("proposal"),
            project_id: case.project_id.clone(),
            case_id: case.id.clone(),
            case_name: case.name.clone(),
            is_flow: case.is_flow(),
            kind,
            state: ProposalState::Waiting,
            reason,
            author: caller.requester.clone(),
            author_name: caller.name.clone(),
            created_at: self.now(),
            base_revision: case.revision,
            trusted_revision: case.revision,
            first_draft: case.revision,
            draft: case.revision,
            filed_before: Json(before),
            filed_after: Json(after),
            weakens: false,
            likeness: String::new(),
            passed_run_id: None,
            last_run_id: None,
            last_status: None,
            decided_by: None,
            decided_at: None,
            comment: None,
            accepted_in: None,
            replaced_by: None,
        }
    }

    async fn apply(&self, caller: &Caller, case: &Case, prepared: Prepared) -> Result<Changed> {
        let Prepared { mut tx, mut new, proposal, .. } = prepared;
        let is_revised = new.content() != case.content();
        if is_revised && !cases::store::revise(&mut tx, caller, &mut new, self.now()).await? {
            return Err(overtaken(case.revision));
        }
        proposal.filed_after.0.save(&mut tx, &case.id).await?;
        tx.commit().await?;
        Ok(Changed::Applied { revision: if is_revised { new.revision } else { case.revision } })
    }

    /// Gives its id, and the reasons of those that it replaced.
    async fn save_proposal(
        &self,
        caller: &Caller,
        case: &Case,
        prepared: Prepared,
    ) -> Result<(ProposalId, Vec<String>)> {
        let Prepared { mut tx, new, mut proposal, former_secrets } = prepared;
        if proposal.kind == ProposalKind::Edit {
            let (draft, mut content) = (store::next_draft(&mut tx, &case.id).await?, new.content());
            assign_ids(&mut content.script.0.steps, draft);
            store::insert_draft(&mut tx, caller, (&case.id, draft), &content, self.now()).await?;
            (proposal.first_draft, proposal.draft) = (draft, draft);
        }
        let replaced = replace_earlier(&mut tx, &proposal).await?;
        store::insert(&mut tx, &caller.org, &proposal).await?;
        for name in secret_names(&mut *tx, case.id.as_str()).await? {
            if !former_secrets.contains(&name) {
                store::set_proposed(&mut tx, &case.id, &name, true).await?;
            }
        }
        secrets::settle(&mut tx, case).await?;
        tx.commit().await?;
        Ok((proposal.id, replaced))
    }
}

/// The new one has an id of its own, so that nobody accepts what they were not shown.
async fn replace_earlier(tx: &mut Tx, new: &Proposal) -> Result<Vec<String>> {
    let mut reasons = Vec::new();
    for earlier in store::waiting_for(&mut **tx, &new.case_id).await? {
        if earlier.author == new.author
            && revisions::after_learning(&mut **tx, &new.case_id, earlier.base_revision).await?
                == new.base_revision
        {
            reasons.push(earlier.reason.clone());
            let (state, replaced_by) = (ProposalState::Replaced, Some(new.id.clone()));
            store::update(tx, &Proposal { state, replaced_by, ..earlier }).await?;
        }
    }
    Ok(reasons)
}

/// Others rely on it, or a person has saved it. Any other case is only an agent's attempt.
pub(crate) async fn is_trusted(tx: &mut Tx, case: &Case) -> Result<bool> {
    Ok(is_relied_on(tx, case).await? || store::trusted_revision(&mut **tx, &case.id).await?.is_some())
}

/// It has passed or is in use, or a case that calls it has or is.
async fn is_relied_on(tx: &mut Tx, case: &Case) -> Result<bool> {
    for id in [vec![case.id.clone()], flows::store::dependants(&mut **tx, &case.id).await?].concat() {
        if cases::store::has_passed(&mut **tx, &id).await?
            || store::is_in_use(&mut **tx, &case.project_id, &id).await?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A reason or a comment.
pub(super) fn checked_remark(field: &str, text: &str) -> Result<String> {
    match text.trim() {
        text if text.chars().count() <= MAX_REMARK_CHARS => Ok(text.to_owned()),
        _ => Err(Error::invalid(field, text!("proposal-remark-too-long", most = MAX_REMARK_CHARS))),
    }
}
