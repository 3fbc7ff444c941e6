use cuecast_protocol::{CaseId, FORMAT_VERSION};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Filing, ProposalFilter, ProposalKind, ProposalState};
use crate::accounts::Caller;
use crate::cases::store::revisions::{Content, FIRST_DRAFT};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, ProjectId, ProposalId, TaskId};
use crate::status::Status;
use crate::{Result, Timestamp};

row!(
    /// A change to a case or a flow that waits for a person, or did.
    #[derive(Clone, Serialize, JsonSchema)]
    Proposal {
        id: ProposalId,
        project_id: ProjectId,
        case_id: CaseId,
        case_name: String,
        is_flow: bool,
        kind: ProposalKind,
        state: ProposalState,
        /// In its author's words. It may be empty.
        reason: String,
        #[serde(skip)]
        author: String,
        /// A token's name, or a person's address.
        author_name: String,
        created_at: Timestamp,
        /// The revision that it was made on.
        base_revision: u32,
        #[serde(skip)]
        trusted_revision: u32,
        /// The stored revision that holds it as it was written.
        #[serde(skip)]
        first_draft: u32,
        /// The same, with what its passing runs have taught it.
        #[serde(skip)]
        draft: u32,
        filed_before: Json<Filing>,
        filed_after: Json<Filing>,
        /// It removes or loosens something that the case checks, or drops the case from some runs.
        weakens: bool,
        #[serde(skip)]
        likeness: String,
        /// The latest run that passed with it.
        passed_run_id: Option<TaskId>,
        last_run_id: Option<TaskId>,
        last_status: Option<Status>,
        /// A person's address.
        decided_by: Option<String>,
        decided_at: Option<Timestamp>,
        /// What that person said.
        comment: Option<String>,
        /// The revision that accepting it made.
        accepted_in: Option<u32>,
        replaced_by: Option<ProposalId>,
    }
);

pub(super) async fn insert(tx: &mut Tx, org: &OrgId, it: &Proposal) -> Result<bool> {
    sql!(
        "INSERT INTO proposals (id, org_id, project_id, case_id, kind, state, reason, author, author_name, created_at,
             base_revision, trusted_revision, first_draft, draft, filed_before, filed_after, weakens, likeness)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)",
        it.id, org, it.project_id, it.case_id, it.kind, it.state, it.reason, it.author, it.author_name, it.created_at,
        it.base_revision, it.trusted_revision, it.first_draft, it.draft, it.filed_before, it.filed_after, it.weakens,
        it.likeness
    ).run(tx).await
}

/// Saves all that can change.
pub(crate) async fn update(tx: &mut Tx, it: &Proposal) -> Result<bool> {
    sql!(
        "UPDATE proposals SET state = $2, reason = $3, draft = $4, decided_by = $5, decided_at = $6, comment = $7,
             accepted_in = $8, replaced_by = $9, likeness = $10
         WHERE id = $1",
        it.id, it.state, it.reason, it.draft, it.decided_by, it.decided_at, it.comment, it.accepted_in, it.replaced_by,
        it.likeness
    ).run(tx).await
}

/// For a run of it that has ended.
pub(crate) async fn note_run(tx: &mut Tx, id: &ProposalId, run: &TaskId, status: Status) -> Result<bool> {
    sql!(
        "UPDATE proposals SET last_run_id = $2, last_status = $3,
             passed_run_id = CASE $3 WHEN 'passed' THEN $2 ELSE passed_run_id END
         WHERE id = $1 AND state = 'waiting'",
        id,
        run,
        status
    )
    .run(tx)
    .await
}

pub(crate) async fn of_case(db: impl Reader<'_>, case: &CaseId) -> Result<Vec<Proposal>> {
    sql!("SELECT * FROM proposal_items WHERE case_id = $1", case).all(db).await
}

pub(crate) async fn proposal(db: impl Reader<'_>, org: &OrgId, id: &ProposalId) -> Result<Option<Proposal>> {
    sql!("SELECT * FROM proposal_items WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}

/// Oldest first.
pub(crate) async fn waiting_for(db: impl Reader<'_>, case: &CaseId) -> Result<Vec<Proposal>> {
    sql!(
        "SELECT * FROM proposal_items WHERE case_id = $1 AND state = 'waiting' ORDER BY created_at, id",
        case
    )
    .all(db)
    .await
}

/// Those made before the one with this time and id, newest first. None waits for a case that is deleted.
pub(super) async fn page(
    db: impl Reader<'_>,
    project: &ProjectId,
    filter: &ProposalFilter,
    before: (Timestamp, &str),
    limit: u32,
) -> Result<Vec<Proposal>> {
    sql!(
        "SELECT * FROM proposal_items WHERE project_id = $1 AND (created_at, id) < ($2, $3)
           AND state = COALESCE($4, state) AND case_id = COALESCE($5, case_id)
           AND (state <> 'waiting' OR case_deleted_at IS NULL)
         ORDER BY created_at DESC, id DESC LIMIT $6",
        project,
        before.0,
        before.1,
        filter.state,
        filter.case_id,
        limit
    )
    .all(db)
    .await
}

/// The proposals and the repairs that wait, each counted by itself.
pub(super) async fn count_waiting(db: impl Reader<'_>, org: &OrgId, project: &ProjectId) -> Result<u32> {
    sql!(
        "SELECT (SELECT COUNT(*) FROM proposal_items
                 WHERE org_id = $1 AND project_id = $2 AND state = 'waiting' AND case_deleted_at IS NULL)
              + (SELECT COUNT(*) FROM repair_items
                 WHERE org_id = $1 AND project_id = $2 AND state = 'waiting' AND case_deleted_at IS NULL)",
        org,
        project
    )
    .one(db)
    .await
}

pub(crate) async fn next_draft(tx: &mut Tx, case: &CaseId) -> Result<u32> {
    let last: u32 =
        sql!("SELECT MAX(revision) FROM case_revisions WHERE case_id = $1", case).one(&mut **tx).await?;
    Ok(FIRST_DRAFT.max(last + 1))
}

pub(crate) async fn insert_draft(
    tx: &mut Tx,
    author: &Caller,
    (case, draft): (&CaseId, u32),
    content: &Content,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO case_revisions (org_id, case_id, revision, format, name, author, author_name, created_at,
                                     keeps_base_url, environment_id, row_table, script)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, (SELECT id FROM environments WHERE id = $10), $11, $12)",
        author.org, case, draft, FORMAT_VERSION, content.name, author.requester, author.name, now,
        content.keeps_base_url, content.environment_id, content.row_table, content.script
    )
    .run(tx)
    .await
}

/// The last revision that a person saved or accepted, or that passed.
pub(super) async fn trusted_revision(db: impl Reader<'_>, case: &CaseId) -> Result<Option<u32>> {
    sql!(
        "SELECT MAX(revision) FROM (
             SELECT revision FROM case_revisions WHERE case_id = $1 AND author IN (SELECT id FROM users)
             UNION ALL SELECT revision FROM run_cases WHERE case_id = $1 AND outcome = 'passed'
                       AND COALESCE(subject_id, '') NOT LIKE 'proposal%'
             UNION ALL SELECT revision FROM cases WHERE id = $1 AND verified_at IS NOT NULL
             UNION ALL SELECT f.revision FROM run_flows f JOIN tasks t ON t.id = f.run_id
                       WHERE f.flow_id = $1 AND t.status = 'passed') AS trusted
         WHERE revision < $2",
        case,
        FIRST_DRAFT
    )
    .one(db)
    .await
}

/// Whether a plan has it, an environment or a plan signs in with it, a run that called it has passed, or a waiting
/// proposal calls it: what a person accepts must be what they were shown.
pub(super) async fn is_in_use(db: impl Reader<'_>, project: &ProjectId, case: &CaseId) -> Result<bool> {
    sql!(
        "SELECT (SELECT COUNT(*) FROM environments WHERE project_id = $1 AND login LIKE $3)
              + (SELECT COUNT(*) FROM plans WHERE project_id = $1
                 AND (login LIKE $3 OR case_ids LIKE $3 OR setup_case_ids LIKE $3 OR cleanup_case_ids LIKE $3))
              + (SELECT COUNT(*) FROM proposals p JOIN case_revisions r ON r.case_id = p.case_id AND r.revision = p.draft
                 WHERE p.project_id = $1 AND p.state = 'waiting' AND p.kind = 'edit' AND r.script LIKE $3)
              + (SELECT COUNT(*) FROM run_flows f JOIN tasks t ON t.id = f.run_id
                 WHERE f.flow_id = $2 AND t.status = 'passed')",
        project,
        case,
        format!("%\"{case}\"%")
    )
    .one(db)
    .await
}

/// Verifies the case that `run` replayed with a proposal of `accepted`, unless anything else in it has changed since.
pub(super) async fn verify(tx: &mut Tx, accepted: &CaseId, run: &TaskId, now: Timestamp) -> Result<bool> {
    sql!(
        "UPDATE cases SET verified_at = COALESCE(verified_at, $3), has_passed = 1
         WHERE id IN (SELECT r.case_id FROM run_cases r JOIN cases c ON c.id = r.case_id
                      WHERE r.run_id = $2 AND r.position > 0 AND r.revision >= c.steps_revision)
           AND NOT EXISTS (SELECT 1 FROM run_flows u JOIN cases f ON f.id = u.flow_id
                           WHERE u.run_id = $2 AND u.flow_id <> $1 AND u.revision < f.steps_revision)",
        accepted,
        run,
        now
    )
    .run(tx)
    .await
}

pub(crate) async fn proposed_secrets(db: impl Reader<'_>, case: &CaseId) -> Result<Vec<String>> {
    sql!("SELECT name FROM secrets WHERE owner_id = $1 AND proposed = 1", case).all(db).await
}

pub(super) async fn set_proposed(tx: &mut Tx, case: &CaseId, secret: &str, proposed: bool) -> Result<bool> {
    sql!("UPDATE secrets SET proposed = $3 WHERE owner_id = $1 AND name = $2", case, secret, proposed)
        .run(tx)
        .await
}
