pub(crate) mod runners;

use cuecast_protocol::runner::Claim;
use cuecast_protocol::{LeaseId, RunnerId};

use super::{Ending, JobKind, Options, Status, Submission};
use crate::accounts::{Caller, RunnerCaller, Source};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{JobId, OrgId, ProjectId};
use crate::{Result, Timestamp};

row!(JobRow {
    id: JobId,
    org_id: OrgId,
    project_id: ProjectId,
    kind: JobKind,
    name: String,
    options: Json<Options>,
    source: Source,
    requester: String,
    requester_name: String,
    subject_id: Option<String>,
    created_at: Timestamp,
    fingerprint: String,
    status: Status,
    reason: Option<String>,
    ending: Option<Json<Ending>>,
    pinned_runner_id: Option<RunnerId>,
    runner_id: Option<RunnerId>,
    lease_id: Option<LeaseId>,
    lease_expires_at: Option<Timestamp>,
    timeout_ms: u32,
    deadline_at: Timestamp,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
});

pub(crate) async fn insert(
    tx: &mut Tx,
    caller: &Caller,
    id: &JobId,
    new: &Submission,
    pinned: Option<&RunnerId>,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO jobs (id, org_id, project_id, kind, name, options, source, requester, idempotency_key,
                           fingerprint, status, timeout_ms, deadline_at, created_at, requester_name, subject_id,
                           pinned_runner_id, has_imported_steps)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'queued', $11, $12 + $11, $12, $13, $14, $15, $16)",
        id,
        caller.org,
        new.project,
        new.kind,
        new.name,
        Json(&new.options),
        caller.source,
        caller.requester,
        new.idempotency_key,
        new.fingerprint,
        new.timeout_ms,
        now, caller.name, new.subject, pinned, new.options.imported_steps
    )
    .run(tx)
    .await
}

pub(crate) async fn job(db: impl Reader<'_>, id: &JobId) -> Result<Option<JobRow>> {
    sql!("SELECT * FROM jobs WHERE id = $1", id).optional(db).await
}

/// Reads a job again, for a caller that was already allowed to see it.
pub(crate) async fn reload(db: impl Reader<'_>, id: &JobId) -> Result<JobRow> {
    sql!("SELECT * FROM jobs WHERE id = $1", id).one(db).await
}

pub(crate) async fn by_key(db: impl Reader<'_>, caller: &Caller, key: &str) -> Result<Option<JobRow>> {
    sql!(
        "SELECT * FROM jobs WHERE org_id = $1 AND requester = $2 AND idempotency_key = $3",
        caller.org,
        caller.requester,
        key
    )
    .optional(db)
    .await
}

pub(super) async fn joinable(
    db: impl Reader<'_>,
    caller: &Caller,
    fingerprint: &str,
) -> Result<Option<JobRow>> {
    sql!(
        "SELECT * FROM jobs WHERE org_id = $1 AND requester = $2 AND fingerprint = $3
         AND finished_at IS NULL AND joinable = 1 ORDER BY created_at DESC LIMIT 1",
        caller.org,
        caller.requester,
        fingerprint
    )
    .optional(db)
    .await
}

/// The call that made the job has had its answer, so the same call again means a new job.
pub(crate) async fn close_to_joiners(tx: &mut Tx, id: &JobId) -> Result<bool> {
    sql!("UPDATE jobs SET joinable = 0 WHERE id = $1 AND joinable = 1", id).run(tx).await
}

/// Renews and returns the lease that this claim was given before, if its reply went missing.
pub(super) async fn reclaim(
    tx: &mut Tx,
    claim: &Claim,
    now: Timestamp,
    expiry: Timestamp,
) -> Result<Option<JobRow>> {
    sql!(
        "UPDATE jobs SET lease_expires_at = $4
         WHERE runner_id = $1 AND claim_id = $2 AND status = 'running' AND lease_expires_at > $3 RETURNING *",
        claim.runner_id,
        claim.claim_id,
        now,
        expiry
    )
    .optional(&mut **tx)
    .await
}

/// Takes the oldest queued job that the runner may. A recording's limit starts again here, and a run's does not.
pub(super) async fn claim(
    tx: &mut Tx,
    caller: &RunnerCaller,
    claim: &Claim,
    lease: &LeaseId,
    now: Timestamp,
    expiry: Timestamp,
) -> Result<Option<JobRow>> {
    sql!(
        "UPDATE jobs SET status = 'running', runner_id = $2, claim_id = $3, lease_id = $4, started_at = $5,
             lease_expires_at = $6, deadline_at = CASE kind WHEN 'recording' THEN $5 + timeout_ms ELSE deadline_at END
         WHERE status = 'queued' AND id = (
             SELECT job_id FROM possible_claims
             WHERE org_id = $1 AND runner_id = $2 AND token_hash = $7 AND deadline_at > $5
               AND (token_expires_at IS NULL OR token_expires_at > $5)
               AND (SELECT has_imported_steps FROM jobs WHERE id = job_id)
                   <= (SELECT reads_imported_steps FROM runners WHERE id = $2)
             ORDER BY created_at LIMIT 1)
         RETURNING *",
        caller.org, claim.runner_id, claim.claim_id, lease, now, expiry, caller.token_hash
    )
    .optional(&mut **tx)
    .await
}

pub(super) async fn by_lease(db: impl Reader<'_>, org: &OrgId, lease: &LeaseId) -> Result<Option<JobRow>> {
    sql!("SELECT * FROM jobs WHERE lease_id = $2 AND org_id = $1", org, lease).optional(db).await
}

/// `None` gives the lease back.
pub(super) async fn set_lease_expiry(tx: &mut Tx, id: &JobId, expiry: Option<Timestamp>) -> Result<bool> {
    sql!("UPDATE jobs SET lease_expires_at = $2 WHERE id = $1", id, expiry).run(tx).await
}

pub(super) async fn end(
    tx: &mut Tx,
    id: &JobId,
    status: Status,
    reason: &str,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "UPDATE jobs SET status = $2, reason = $3, finished_at = $4 WHERE id = $1 AND finished_at IS NULL",
        id,
        status,
        reason,
        now
    )
    .run(tx)
    .await
}

pub(super) async fn set_ending(tx: &mut Tx, id: &JobId, ending: &Ending) -> Result<bool> {
    sql!("UPDATE jobs SET ending = $2 WHERE id = $1 AND finished_at IS NULL", id, Json(ending)).run(tx).await
}

pub(super) async fn overdue(db: impl Reader<'_>, now: Timestamp) -> Result<Vec<JobId>> {
    sql!(
        "SELECT id FROM jobs WHERE finished_at IS NULL AND (deadline_at <= $1 OR lease_expires_at <= $1)",
        now
    )
    .all(db)
    .await
}

/// The queued jobs that no runner seen since `since` may take.
pub(super) async fn stranded(db: impl Reader<'_>, since: Timestamp) -> Result<Vec<JobRow>> {
    sql!(
        "SELECT * FROM jobs j WHERE status = 'queued' AND NOT EXISTS (
             SELECT 1 FROM possible_claims WHERE job_id = j.id AND (online_until > $1 OR leased_until > $1))",
        since
    )
    .all(db)
    .await
}

pub(super) async fn leased_to(db: impl Reader<'_>, runner: &RunnerId) -> Result<Vec<JobRow>> {
    sql!("SELECT * FROM jobs WHERE runner_id = $1 AND lease_expires_at IS NOT NULL", runner).all(db).await
}

/// The running jobs of browsers that have lost their pairing.
pub(super) async fn held_by_unpaired(db: impl Reader<'_>) -> Result<Vec<JobRow>> {
    sql!(
        "SELECT j.* FROM jobs j JOIN runners r ON r.id = j.runner_id JOIN tokens t ON t.id = r.token_id
         WHERE j.lease_expires_at IS NOT NULL AND j.finished_at IS NULL
           AND r.owner_id IS NOT NULL AND t.revoked_at IS NOT NULL"
    )
    .all(db)
    .await
}
