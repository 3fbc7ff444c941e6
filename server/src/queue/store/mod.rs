pub(crate) mod runners;

use cuecast_protocol::runner::Claim;
use cuecast_protocol::{LeaseId, RunnerId, Text};
use sqlx::any::AnyRow;

use super::NewJob;
use crate::accounts::Caller;
use crate::db::wakeups::{Offer, Poller};
use crate::db::{FromRow, Json, Reader, Tx, read, row, sql};
use crate::ids::{JobId, OrgId, TaskId};
use crate::status::{Ending, Status};
use crate::{Result, Timestamp};

row!(JobRow {
    id: JobId,
    org_id: OrgId,
    task_id: TaskId,
    handler: String,
    first_item: u32,
    last_item: u32,
    status: Status,
    reason: Option<Text>,
    ending: Option<Json<Ending>>,
    runner_id: Option<RunnerId>,
    lease_id: Option<LeaseId>,
    lease_expires_at: Option<Timestamp>,
    withdrawn_lease_until: Option<Timestamp>,
    timeout_ms: u32,
    deadline_at: Timestamp,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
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

pub(super) async fn insert(tx: &mut Tx, caller: &Caller, id: &JobId, new: &NewJob<'_>) -> Result<bool> {
    sql!(
        "INSERT INTO jobs (id, org_id, requester, project_id, task_id, handler, first_item, last_item, pinned_runner_id,
                           claim_restarts_limit, timeout_ms, created_at, deadline_at, status)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $12 + $11, 'queued')",
        id, caller.org, caller.requester, new.project, new.task, new.handler, new.items.start(), new.items.end(),
        new.pinned, new.claim_restarts_limit, new.timeout_ms, new.created_at
    )
    .run(tx)
    .await
}

pub(super) async fn reload(db: impl Reader<'_>, id: &JobId) -> Result<JobRow> {
    sql!("SELECT * FROM jobs WHERE id = $1", id).one(db).await
}

/// In the order of their items.
pub(crate) async fn jobs_of(db: impl Reader<'_>, task: &TaskId) -> Result<Vec<JobRow>> {
    sql!("SELECT * FROM jobs WHERE task_id = $1 ORDER BY first_item", task).all(db).await
}

/// The same, but none until all have ended.
pub(crate) async fn ended_jobs_of(db: impl Reader<'_>, task: &TaskId) -> Result<Vec<JobRow>> {
    sql!(
        "SELECT * FROM jobs WHERE task_id = $1
         AND NOT EXISTS (SELECT 1 FROM jobs WHERE task_id = $1 AND finished_at IS NULL) ORDER BY first_item",
        task
    )
    .all(db)
    .await
}

/// Renews the lease that a claim was given before, and whose reply went missing.
pub(super) async fn reclaim(tx: &mut Tx, id: &JobId, expiry: Timestamp) -> Result<Option<JobRow>> {
    sql!("UPDATE jobs SET lease_expires_at = $2 WHERE id = $1 AND status = 'running' RETURNING *", id, expiry)
        .optional(&mut **tx)
        .await
}

/// Takes the oldest queued job that the runner may, and that no other claim is taking. Projects' ids are all of one
/// length, so LIKE finds one in a JSON array of them.
pub(super) async fn claim(
    tx: &mut Tx,
    org: &OrgId,
    runner: &Poller,
    claim: &Claim,
    lease: &LeaseId,
    now: Timestamp,
    expiry: Timestamp,
) -> Result<Option<JobRow>> {
    let taking =
        sql!(
        "UPDATE jobs SET status = 'running', runner_id = $2, claim_id = $3, lease_id = $4, started_at = $5,
             lease_expires_at = $6,
             deadline_at = CASE claim_restarts_limit WHEN 1 THEN $5 + timeout_ms ELSE deadline_at END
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
pub(super) async fn by_lease(db: impl Reader<'_>, org: &OrgId, lease: &LeaseId) -> Result<Option<JobRow>> {
    let job = sql!("SELECT * FROM jobs WHERE lease_id = $1", lease).optional::<JobRow>(db).await?;
    Ok(job.filter(|job| job.org_id == *org))
}

pub(super) async fn lock_by_lease(tx: &mut Tx, org: &OrgId, lease: &LeaseId) -> Result<Option<JobRow>> {
    let query = sql!("SELECT * FROM jobs WHERE lease_id = $1 /* FOR NO KEY UPDATE */", lease);
    Ok(query.locking::<JobRow>(tx).await?.pop().filter(|job| job.org_id == *org))
}

/// `None` gives the lease back.
pub(super) async fn set_lease_expiry(tx: &mut Tx, id: &JobId, expiry: Option<Timestamp>) -> Result<bool> {
    sql!("UPDATE jobs SET lease_expires_at = $2 WHERE id = $1", id, expiry).run(tx).await
}

/// False if it has been moved before.
pub(super) async fn extend_deadline(tx: &mut Tx, id: &JobId, by_ms: u32) -> Result<bool> {
    sql!(
        "UPDATE jobs SET deadline_at = deadline_at + $2 WHERE id = $1
         AND deadline_at = timeout_ms + CASE claim_restarts_limit WHEN 1 THEN started_at ELSE created_at END",
        id,
        by_ms
    )
    .run(tx)
    .await
}

/// Takes the lease away, whether or not its runner can hear of that.
pub(super) async fn withdraw_lease(tx: &mut Tx, id: &JobId) -> Result<bool> {
    sql!(
        "UPDATE jobs SET withdrawn_lease_until = lease_expires_at, lease_expires_at = NULL
         WHERE id = $1 AND lease_expires_at IS NOT NULL",
        id
    )
    .run(tx)
    .await
}

/// `None` if it had ended already.
pub(super) async fn end(
    tx: &mut Tx,
    id: &JobId,
    status: Status,
    reason: &Text,
    ending: Option<Json<Ending>>,
    now: Timestamp,
) -> Result<Option<JobRow>> {
    sql!(
        "UPDATE jobs SET status = $2, reason = $3, ending = $4, finished_at = $5
         WHERE id = $1 AND status IN ('queued', 'running') RETURNING *",
        id,
        status,
        reason,
        ending,
        now
    )
    .optional(&mut **tx)
    .await
}

pub(super) async fn overdue(db: impl Reader<'_>, now: Timestamp) -> Result<Vec<JobId>> {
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

pub(super) async fn queued_as(db: impl Reader<'_>, offer: &Offer, limit: u32) -> Result<Vec<JobRow>> {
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

pub(super) async fn leased_to(db: impl Reader<'_>, runner: &RunnerId) -> Result<Vec<JobRow>> {
    sql!("SELECT * FROM jobs WHERE runner_id = $1 AND lease_expires_at IS NOT NULL", runner).all(db).await
}

/// The running jobs of runners whose token was revoked, was rotated or has expired. A browser's goes with its pairing.
pub(super) async fn held_without_token(db: impl Reader<'_>, now: Timestamp) -> Result<Vec<JobRow>> {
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
