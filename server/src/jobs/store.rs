use cuecast_protocol::runner::{Claim, Register};
use cuecast_protocol::{LeaseId, RunnerId};
use serde::Serialize;

use super::{JobKind, Options, Status, Submission};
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
    fingerprint: String,
    status: Status,
    reason: Option<String>,
    runner_id: Option<RunnerId>,
    lease_id: Option<LeaseId>,
    lease_expires_at: Option<Timestamp>,
    timeout_ms: u32,
    deadline_at: Timestamp,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
});

row!(
    #[derive(Serialize)]
    Runner { id: RunnerId, name: String, online: bool, busy: bool }
);

pub(super) async fn insert(
    tx: &mut Tx,
    caller: &Caller,
    id: &JobId,
    new: &Submission,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO jobs (id, org_id, project_id, kind, name, options, source, requester, idempotency_key,
                           fingerprint, status, timeout_ms, deadline_at, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'queued', $11, $12 + $11, $12)",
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
        now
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

pub(super) async fn by_key(db: impl Reader<'_>, requester: &str, key: &str) -> Result<Option<JobRow>> {
    sql!("SELECT * FROM jobs WHERE requester = $1 AND idempotency_key = $2", requester, key)
        .optional(db)
        .await
}

pub(super) async fn joinable(
    db: impl Reader<'_>,
    requester: &str,
    fingerprint: &str,
) -> Result<Option<JobRow>> {
    sql!(
        "SELECT * FROM jobs WHERE requester = $1 AND fingerprint = $2 AND finished_at IS NULL AND joinable = 1
         ORDER BY created_at DESC LIMIT 1",
        requester, fingerprint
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

/// Takes the oldest queued job. A recording's limit starts again here, and a run's does not.
pub(super) async fn claim(
    tx: &mut Tx,
    org: &OrgId,
    claim: &Claim,
    lease: &LeaseId,
    now: Timestamp,
    expiry: Timestamp,
) -> Result<Option<JobRow>> {
    sql!(
        "UPDATE jobs SET status = 'running', runner_id = $2, claim_id = $3, lease_id = $4, started_at = $5,
             lease_expires_at = $6, deadline_at = CASE kind WHEN 'recording' THEN $5 + timeout_ms ELSE deadline_at END
         WHERE status = 'queued' AND id = (
             SELECT id FROM jobs WHERE org_id = $1 AND status = 'queued' AND deadline_at > $5
             ORDER BY created_at LIMIT 1)
         RETURNING *",
        org, claim.runner_id, claim.claim_id, lease, now, expiry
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

pub(super) async fn overdue(db: impl Reader<'_>, now: Timestamp) -> Result<Vec<JobId>> {
    sql!(
        "SELECT id FROM jobs WHERE finished_at IS NULL AND (deadline_at <= $1 OR lease_expires_at <= $1)",
        now
    )
    .all(db)
    .await
}

pub(super) async fn upsert_runner(
    tx: &mut Tx,
    caller: &RunnerCaller,
    new_id: &RunnerId,
    device: &Register,
    online_until: Timestamp,
) -> Result<RunnerId> {
    sql!(
        "INSERT INTO runners (id, org_id, token_id, device_id, name, version, ephemeral, online_until)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (org_id, device_id)
         DO UPDATE SET token_id = $3, name = $5, version = $6, ephemeral = $7, online_until = $8
         RETURNING id",
        new_id,
        caller.org,
        caller.token,
        device.device_id,
        device.name,
        device.version,
        device.ephemeral,
        online_until
    )
    .one(&mut **tx)
    .await
}

/// False if the organisation has no such runner.
pub(super) async fn set_online_until(
    tx: &mut Tx,
    org: &OrgId,
    id: &RunnerId,
    until: Timestamp,
) -> Result<bool> {
    sql!("UPDATE runners SET online_until = $3 WHERE org_id = $1 AND id = $2", org, id, until).run(tx).await
}

/// Does nothing if a newer poll has replaced `promised`.
pub(super) async fn cut_online_short(
    tx: &mut Tx,
    id: &RunnerId,
    promised: Timestamp,
    until: Timestamp,
) -> Result<bool> {
    sql!(
        "UPDATE runners SET online_until = $3 WHERE id = $1 AND online_until = $2 AND $3 < $2",
        id,
        promised,
        until
    )
    .run(tx)
    .await
}

pub(super) async fn runners(db: impl Reader<'_>, org: &OrgId, now: Timestamp) -> Result<Vec<Runner>> {
    sql!(
        "SELECT id, name, busy, CAST(CASE WHEN online_until > $2 THEN 1 ELSE busy END AS BIGINT) AS online
         FROM (SELECT r.*, (SELECT COUNT(*) FROM jobs WHERE runner_id = r.id AND lease_expires_at > $2) AS busy
               FROM runners r WHERE org_id = $1) AS seen
         ORDER BY online DESC, name, id",
        org, now
    )
    .all(db)
    .await
}

pub(super) async fn any_runner_online(db: impl Reader<'_>, org: &OrgId, now: Timestamp) -> Result<bool> {
    let query = sql!(
        "SELECT id FROM runners r WHERE org_id = $1
         AND (online_until > $2 OR EXISTS (SELECT 1 FROM jobs WHERE runner_id = r.id AND lease_expires_at > $2))
         LIMIT 1",
        org, now
    );
    Ok(query.optional::<RunnerId>(db).await?.is_some())
}

pub(super) async fn delete_ephemeral_runners(tx: &mut Tx, gone_since: Timestamp) -> Result<bool> {
    sql!(
        "DELETE FROM runners WHERE ephemeral = 1 AND online_until < $1
         AND NOT EXISTS (SELECT 1 FROM jobs WHERE runner_id = runners.id AND lease_expires_at > $1)",
        gone_since
    )
    .run(tx)
    .await
}
