pub(crate) mod runners;

use cuecast_protocol::runner::Claim;
use cuecast_protocol::{LeaseId, RunnerId, Text};
use sqlx::any::AnyRow;

use super::{Ending, Options, Submission, TaskKind};
use crate::accounts::{Caller, Source};
use crate::db::wakeups::{Offer, Poller};
use crate::db::{FromRow, Json, Reader, Tx, read, row, sql};
use crate::ids::{OrgId, ProjectId, TaskId};
use crate::status::Status;
use crate::{Result, Timestamp};

row!(#[derive(Clone)] TaskRow {
    id: TaskId,
    org_id: OrgId,
    project_id: ProjectId,
    kind: TaskKind,
    name: String,
    options: Json<Options>,
    source: Source,
    requester: String,
    requester_name: String,
    subject_id: Option<String>,
    created_at: Timestamp,
    arguments_hash: String,
    status: Status,
    reason: Option<Text>,
    ending: Option<Json<Ending>>,
    pinned_runner_id: Option<RunnerId>,
    runner_id: Option<RunnerId>,
    lease_id: Option<LeaseId>,
    lease_expires_at: Option<Timestamp>,
    withdrawn_lease_until: Option<Timestamp>,
    timeout_ms: u32,
    deadline_at: Timestamp,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
    pictures_expired: bool,
    link_withdrawals: u32,
});

/// The queued jobs that the same runners may take.
pub(super) struct Backlog {
    pub offer: Offer,
    pub jobs: u32,
}

impl FromRow for Backlog {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self { offer: Offer::from_row(row)?, jobs: read(row, "jobs")? })
    }
}

pub(crate) async fn insert(
    tx: &mut Tx,
    caller: &Caller,
    id: &TaskId,
    new: &Submission,
    pinned: Option<&RunnerId>,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO jobs (id, org_id, project_id, kind, name, options, source, requester, idempotency_key,
                           arguments_hash, status, timeout_ms, deadline_at, created_at, requester_name, subject_id,
                           pinned_runner_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'queued', $11, $12 + $11, $12, $13, $14, $15)",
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
        now, caller.name, new.subject, pinned
    )
    .run(tx)
    .await
}

pub(crate) async fn task(db: impl Reader<'_>, id: &TaskId) -> Result<Option<TaskRow>> {
    sql!("SELECT * FROM jobs WHERE id = $1", id).optional(db).await
}

/// Reads a job again, for a caller that was already allowed to see it.
pub(crate) async fn reload(db: impl Reader<'_>, id: &TaskId) -> Result<TaskRow> {
    sql!("SELECT * FROM jobs WHERE id = $1", id).one(db).await
}

pub(crate) async fn lock(tx: &mut Tx, id: &TaskId) -> Result<TaskRow> {
    let found = sql!("SELECT * FROM jobs WHERE id = $1 /* FOR NO KEY UPDATE */", id).locking(tx).await?;
    Ok(found.into_iter().next().ok_or(sqlx::Error::RowNotFound)?)
}

pub(super) async fn status(db: impl Reader<'_>, id: &TaskId) -> Result<Status> {
    sql!("SELECT status FROM jobs WHERE id = $1", id).one(db).await
}

pub(crate) async fn by_key(db: impl Reader<'_>, caller: &Caller, key: &str) -> Result<Option<TaskRow>> {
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
) -> Result<Option<TaskRow>> {
    sql!(
        "SELECT * FROM jobs WHERE org_id = $1 AND requester = $2 AND arguments_hash = $3
         AND finished_at IS NULL AND joinable = 1 ORDER BY created_at DESC LIMIT 1",
        caller.org,
        caller.requester,
        fingerprint
    )
    .optional(db)
    .await
}

/// The call that made the job has had its answer, so the same call again means a new job.
pub(crate) async fn close_to_joiners(tx: &mut Tx, id: &TaskId) -> Result<bool> {
    sql!("UPDATE jobs SET joinable = 0 WHERE id = $1 AND joinable = 1", id).run(tx).await
}

/// Renews the lease that a claim was given before, and whose reply went missing.
pub(super) async fn reclaim(tx: &mut Tx, id: &TaskId, expiry: Timestamp) -> Result<Option<TaskRow>> {
    sql!("UPDATE jobs SET lease_expires_at = $2 WHERE id = $1 AND status = 'running' RETURNING *", id, expiry)
        .optional(&mut **tx)
        .await
}

/// Takes the oldest queued job that the runner may, and that no other claim is taking. A recording's limit starts again
/// here, and a run's does not. Projects' ids are all of one length, so LIKE finds one in a JSON array of them.
pub(super) async fn claim(
    tx: &mut Tx,
    org: &OrgId,
    runner: &Poller,
    claim: &Claim,
    lease: &LeaseId,
    now: Timestamp,
    expiry: Timestamp,
) -> Result<Option<TaskRow>> {
    let taking = sql!(
        "UPDATE jobs SET status = 'running', runner_id = $2, claim_id = $3, lease_id = $4, started_at = $5,
             lease_expires_at = $6, deadline_at = CASE kind WHEN 'recording' THEN $5 + timeout_ms ELSE deadline_at END
         WHERE id = (
             SELECT id FROM jobs WHERE org_id = $1 AND status = 'queued' AND deadline_at > $5
               AND (pinned_runner_id IS NULL AND $10 = 0 OR pinned_runner_id = $2)
               AND ($7 IS NULL OR $7 LIKE '%' || project_id || '%')
               AND ($8 = 'all' OR $8 = 'own' AND (requester = $9 OR pinned_runner_id = $2
                    AND (SELECT created_by FROM tokens WHERE tokens.id = requester) = $9))
             ORDER BY created_at, substr(id, 5) LIMIT 1 /* FOR UPDATE SKIP LOCKED */)
         RETURNING *",
        org, runner.id, claim.claim_id, lease, now, expiry, runner.project_ids, runner.takes, runner.owner_id,
        runner.reserved
    );
    Ok(taking.locking(tx).await?.pop())
}

/// The organisation is checked afterwards, so that only the lease's own index can serve the query.
pub(super) async fn by_lease(db: impl Reader<'_>, org: &OrgId, lease: &LeaseId) -> Result<Option<TaskRow>> {
    let job = sql!("SELECT * FROM jobs WHERE lease_id = $1", lease).optional::<TaskRow>(db).await?;
    Ok(job.filter(|job| job.org_id == *org))
}

pub(super) async fn lock_by_lease(tx: &mut Tx, org: &OrgId, lease: &LeaseId) -> Result<Option<TaskRow>> {
    let query = sql!("SELECT * FROM jobs WHERE lease_id = $1 /* FOR NO KEY UPDATE */", lease);
    Ok(query.locking::<TaskRow>(tx).await?.pop().filter(|job| job.org_id == *org))
}

/// `None` gives the lease back.
pub(super) async fn set_lease_expiry(tx: &mut Tx, id: &TaskId, expiry: Option<Timestamp>) -> Result<bool> {
    sql!("UPDATE jobs SET lease_expires_at = $2 WHERE id = $1", id, expiry).run(tx).await
}

/// Takes the lease away, whether or not its runner can hear of that.
pub(super) async fn withdraw_lease(tx: &mut Tx, id: &TaskId) -> Result<bool> {
    sql!(
        "UPDATE jobs SET withdrawn_lease_until = lease_expires_at, lease_expires_at = NULL
         WHERE id = $1 AND lease_expires_at IS NOT NULL",
        id
    )
    .run(tx)
    .await
}

pub(super) async fn end(
    tx: &mut Tx,
    id: &TaskId,
    status: Status,
    reason: &Text,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "UPDATE jobs SET status = $2, reason = $3, finished_at = $4
         WHERE id = $1 AND status IN ('queued', 'running')",
        id,
        status,
        reason,
        now
    )
    .run(tx)
    .await
}

pub(super) async fn set_ending(tx: &mut Tx, id: &TaskId, ending: &Ending) -> Result<bool> {
    sql!("UPDATE jobs SET ending = $2 WHERE id = $1 AND status IN ('queued', 'running')", id, Json(ending))
        .run(tx)
        .await
}

pub(super) async fn overdue(db: impl Reader<'_>, now: Timestamp) -> Result<Vec<TaskId>> {
    sql!(
        "SELECT id FROM jobs WHERE reason IS NULL AND deadline_at <= $1 UNION ALL
         SELECT id FROM jobs WHERE lease_expires_at <= $1 AND status = 'running' AND deadline_at > $1",
        now
    )
    .all(db)
    .await
}

pub(super) async fn backlogs(db: impl Reader<'_>) -> Result<Vec<Backlog>> {
    sql!(
        "SELECT org_id, project_id, pinned_runner_id, requester, COUNT(*) AS jobs,
                COALESCE((SELECT created_by FROM tokens WHERE tokens.id = requester), requester) AS user_id
         FROM jobs WHERE status = 'queued'
         GROUP BY org_id, project_id, pinned_runner_id, requester"
    )
    .all(db)
    .await
}

pub(super) async fn queued_as(db: impl Reader<'_>, offer: &Offer, limit: u32) -> Result<Vec<TaskRow>> {
    sql!(
        "SELECT * FROM jobs WHERE org_id = $1 AND status = 'queued' AND project_id = $2
         AND pinned_runner_id IS NOT DISTINCT FROM $3 AND requester = $4 LIMIT $5",
        offer.org_id,
        offer.project_id,
        offer.pinned_runner_id,
        offer.requester,
        limit
    )
    .all(db)
    .await
}

pub(super) async fn leased_to(db: impl Reader<'_>, runner: &RunnerId) -> Result<Vec<TaskRow>> {
    sql!("SELECT * FROM jobs WHERE runner_id = $1 AND lease_expires_at IS NOT NULL", runner).all(db).await
}

/// The running jobs of runners whose token was revoked, was rotated or has expired. A browser's goes with its pairing.
pub(super) async fn held_without_token(db: impl Reader<'_>, now: Timestamp) -> Result<Vec<TaskRow>> {
    sql!(
        "SELECT * FROM jobs WHERE lease_expires_at > $1 AND status = 'running' AND (
             SELECT COUNT(*) FROM runners r JOIN tokens t ON t.id = r.token_id WHERE r.id = jobs.runner_id
               AND (t.revoked_at IS NOT NULL OR t.hash <> r.token_hash OR t.expires_at <= $1)) > 0",
        now
    )
    .all(db)
    .await
}

pub(super) async fn count_queued(db: impl Reader<'_>, org: &OrgId) -> Result<u32> {
    sql!("SELECT COUNT(*) FROM jobs WHERE org_id = $1 AND status = 'queued'", org).one(db).await
}
