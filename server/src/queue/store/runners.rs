use std::ops::Range;

use cuecast_protocol::runner::{Claim, Register, Standing, Takes};
use cuecast_protocol::{MIN_PROTOCOL_VERSION, RunnerId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;

use crate::accounts::{Caller, RunnerCaller};
use crate::db::wakeups::Poller;
use crate::db::{FromRow, Json, Reader, Tx, read, row, sql};
use crate::ids::{JobId, OrgId, ProjectId, UserId};
use crate::queue::Route;
use crate::{Result, Timestamp};

row!(
    #[derive(Serialize, Deserialize, JsonSchema)]
    Runner {
        id: RunnerId,
        name: String,
        online: bool,
        busy: bool,
        /// It is too old for this server. Until it is updated it gets no jobs, and is not `online`.
        outdated: bool,
        /// The projects that its token reaches. Null is all of them.
        project_ids: Option<Json<Vec<ProjectId>>>,
        /// Whose jobs it takes: `all`, `own` (its owner's) or `none`.
        #[schemars(with = "String")]
        takes: Takes,
        /// The address of whoever paired it by signing in. Null for a runner with a token.
        owner: Option<String>,
        #[serde(skip)]
        owner_id: Option<UserId>,
        #[serde(skip)]
        session_hash: Option<String>,
        /// It is in touch with the server, even if it is outdated.
        #[serde(skip)]
        connected: bool,
    }
);

row!(StandingRow { name: String, organisation: String, owner: Option<String>, takes: Takes });

pub(crate) struct Claimant {
    pub poller: Poller,
    /// The job that this same claim was given before.
    pub held: Option<JobId>,
}

impl FromRow for Claimant {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self { poller: Poller::from_row(row)?, held: read(row, "held")? })
    }
}

/// `None` if the device was revoked. A browser that changes hands keeps neither its choice of jobs nor its given name.
pub(crate) async fn upsert(
    tx: &mut Tx,
    caller: &RunnerCaller,
    new_id: &RunnerId,
    device: &Register,
    online_until: Timestamp,
) -> Result<Option<RunnerId>> {
    sql!(
        "INSERT INTO runners (id, org_id, token_id, device_id, name, version, ephemeral, online_until, owner_id,
                              takes, protocol, reserved, token_hash)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
         ON CONFLICT (org_id, device_id)
         DO UPDATE SET token_id = $3, name = $5, version = $6, ephemeral = $7, online_until = $8, owner_id = $9,
             protocol = $11, token_hash = $13,
             takes = CASE WHEN runners.owner_id IS NOT DISTINCT FROM $9 THEN runners.takes ELSE $10 END,
             given_name = CASE WHEN runners.owner_id IS NOT DISTINCT FROM $9 THEN runners.given_name END
         WHERE runners.revoked_at IS NULL RETURNING id",
        new_id,
        caller.org,
        caller.token,
        device.device_id,
        device.name,
        device.version,
        device.ephemeral,
        online_until,
        caller.owner,
        if caller.owner.is_some() { Takes::Own } else { Takes::All },
        device.protocol,
        device.reserved,
        caller.token_hash
    )
    .optional(&mut **tx)
    .await
}

/// A browser's credential belongs to the one runner that it was paired as.
pub(crate) async fn refresh_browser(
    tx: &mut Tx,
    caller: &RunnerCaller,
    device: &Register,
    online_until: Timestamp,
) -> Result<Option<RunnerId>> {
    sql!(
        "UPDATE runners SET version = $2, online_until = $3, protocol = $4
         WHERE token_id = $1 AND revoked_at IS NULL RETURNING id",
        caller.token,
        device.version,
        online_until,
        device.protocol
    )
    .optional(&mut **tx)
    .await
}

/// `None` unless the runner is registered with this token, and neither is revoked.
pub(crate) async fn standing(
    db: impl Reader<'_>,
    caller: &RunnerCaller,
    id: &RunnerId,
) -> Result<Option<Standing>> {
    let row = sql!(
        "SELECT r.name, o.name AS organisation, r.owner, r.takes
         FROM unrevoked_runners r JOIN organisations o ON o.id = r.org_id WHERE r.id = $1 AND r.token_hash = $2",
        id,
        caller.token_hash
    );
    Ok(row.optional(db).await?.map(|StandingRow { name, organisation, owner, takes }| Standing {
        runner_id: id.clone(),
        name,
        organisation,
        owner,
        takes,
    }))
}

/// `None` unless the runner is registered with this token, both are still good, and it is not outdated.
pub(crate) async fn claimant(
    db: impl Reader<'_>,
    caller: &RunnerCaller,
    claim: &Claim,
    now: Timestamp,
) -> Result<Option<Claimant>> {
    sql!(
        "SELECT r.id, r.takes, r.owner_id, r.reserved, t.project_ids,
                (SELECT id FROM jobs WHERE runner_id = $1 AND lease_expires_at > $4 AND claim_id = $3
                 AND status = 'running' LIMIT 1) AS held
         FROM runners r JOIN tokens t ON t.id = r.token_id AND t.hash = $2
         WHERE r.id = $1 AND r.revoked_at IS NULL AND t.revoked_at IS NULL AND r.protocol >= $5
           AND (t.expires_at IS NULL OR t.expires_at > $4)",
        claim.runner_id,
        caller.token_hash,
        claim.claim_id,
        now,
        MIN_PROTOCOL_VERSION
    )
    .optional(db)
    .await
}

pub(crate) async fn set_takes(
    tx: &mut Tx,
    caller: &RunnerCaller,
    id: &RunnerId,
    takes: Takes,
) -> Result<bool> {
    sql!("UPDATE runners SET takes = $3 WHERE token_id = $1 AND id = $2", caller.token, id, takes)
        .run(tx)
        .await
}

/// False unless the runner is registered with this token, and not revoked.
pub(crate) async fn set_online_until(
    tx: &mut Tx,
    caller: &RunnerCaller,
    id: &RunnerId,
    until: Timestamp,
) -> Result<bool> {
    sql!(
        "UPDATE runners SET online_until = $3 WHERE token_id = $1 AND id = $2 AND revoked_at IS NULL",
        caller.token,
        id,
        until
    )
    .run(tx)
    .await
}

/// Does nothing if a newer poll has replaced `promised`.
pub(crate) async fn cut_online_short(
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

/// Those that anyone may see and name, which reserved ones are not.
pub(crate) async fn all(db: impl Reader<'_>, org: &OrgId, now: Timestamp) -> Result<Vec<Runner>> {
    with_reservation(db, org, "", now).await
}

pub(crate) async fn reserved(
    db: impl Reader<'_>,
    org: &OrgId,
    reservation: &str,
    now: Timestamp,
) -> Result<Option<Runner>> {
    Ok(with_reservation(db, org, reservation, now).await?.pop().filter(|_| !reservation.is_empty()))
}

async fn with_reservation(
    db: impl Reader<'_>,
    org: &OrgId,
    reservation: &str,
    now: Timestamp,
) -> Result<Vec<Runner>> {
    sql!(
        "SELECT id, name, project_ids, takes, owner, owner_id, session_hash,
                CAST(CASE WHEN leased_until > $2 THEN 1 ELSE 0 END AS BIGINT) AS busy,
                CAST(CASE WHEN online_until > $2 OR leased_until > $2 THEN 1 ELSE 0 END AS BIGINT) AS connected,
                CAST(CASE WHEN (online_until > $2 OR leased_until > $2) AND protocol >= $4 THEN 1 ELSE 0 END AS BIGINT) AS online,
                CAST(CASE WHEN protocol < $4 THEN 1 ELSE 0 END AS BIGINT) AS outdated
         FROM unrevoked_runners WHERE org_id = $1 AND (token_expires_at IS NULL OR token_expires_at > $2)
           AND COALESCE(reservation, '') = $3
         ORDER BY online DESC, name, id",
        org,
        now,
        reservation,
        MIN_PROTOCOL_VERSION
    )
    .all(db)
    .await
}

/// All that routing needs of [`all`]: the runner that is named, the caller's own browsers, and two that are online and
/// open to the job. The `|| ''` keeps PostgreSQL from finding those few by reading all of the organisation's.
pub(crate) async fn deciding(
    db: impl Reader<'_>,
    caller: &Caller,
    job: &Route,
    now: Timestamp,
) -> Result<Vec<Runner>> {
    let query = sql!(
        "SELECT id, name, project_ids, takes, owner, owner_id, session_hash,
                CAST(CASE WHEN leased_until > $2 THEN 1 ELSE 0 END AS BIGINT) AS busy,
                CAST(CASE WHEN online_until > $2 OR leased_until > $2 THEN 1 ELSE 0 END AS BIGINT) AS connected,
                CAST(CASE WHEN (online_until > $2 OR leased_until > $2) AND protocol >= $6 THEN 1 ELSE 0 END AS BIGINT) AS online,
                CAST(CASE WHEN protocol < $6 THEN 1 ELSE 0 END AS BIGINT) AS outdated
         FROM (SELECT $3 AS chosen UNION SELECT id FROM runners WHERE owner_id = $4 UNION SELECT id FROM (
                   SELECT id FROM unrevoked_runners
                   WHERE org_id = $1 AND takes = 'all' AND reserved = 0 AND (online_until > $2 OR leased_until > $2)
                     AND (token_expires_at IS NULL OR token_expires_at > $2) AND protocol >= $6
                     AND (project_ids IS NULL OR project_ids LIKE '%' || $5 || '%')
                   ORDER BY online_until DESC LIMIT 2) AS able
              ) AS few CROSS JOIN unrevoked_runners
         WHERE id = chosen AND org_id || '' = $1 AND reserved = 0
           AND (token_expires_at IS NULL OR token_expires_at > $2)",
        caller.org,
        now,
        job.runner.as_ref().or(caller.default_runner.as_ref()),
        caller.user,
        job.project,
        MIN_PROTOCOL_VERSION
    );
    query.all(db).await
}

/// Those that have been online since then.
pub(crate) async fn seen(db: impl Reader<'_>, org: &OrgId, since: Timestamp) -> Result<Vec<Poller>> {
    seen_with(db, org, since, MIN_PROTOCOL_VERSION..u32::MAX).await
}

/// Those that would have been online since then, had they been updated.
pub(crate) async fn seen_outdated(db: impl Reader<'_>, org: &OrgId, since: Timestamp) -> Result<Vec<Poller>> {
    seen_with(db, org, since, 0..MIN_PROTOCOL_VERSION).await
}

async fn seen_with(
    db: impl Reader<'_>,
    org: &OrgId,
    since: Timestamp,
    protocols: Range<u32>,
) -> Result<Vec<Poller>> {
    sql!(
        "SELECT id, takes, owner_id, project_ids, reserved FROM unrevoked_runners
         WHERE org_id = $1 AND (online_until > $2 OR leased_until > $2) AND protocol >= $3 AND protocol < $4",
        org,
        since,
        protocols.start,
        protocols.end
    )
    .all(db)
    .await
}

/// Finds a revoked runner too.
pub(crate) async fn name(db: impl Reader<'_>, id: Option<&RunnerId>) -> Result<Option<String>> {
    sql!("SELECT COALESCE(given_name, name) FROM runners WHERE id = $1", id).optional(db).await
}

pub(crate) async fn is_browser(db: impl Reader<'_>, id: Option<&RunnerId>) -> Result<bool> {
    sql!("SELECT COUNT(owner_id) FROM runners WHERE id = $1", id).one(db).await
}

pub(crate) async fn is_revoked(db: impl Reader<'_>, org: &OrgId, device_id: &str) -> Result<bool> {
    sql!("SELECT COUNT(revoked_at) FROM runners WHERE org_id = $1 AND device_id = $2", org, device_id)
        .one(db)
        .await
}

pub(crate) async fn rename(tx: &mut Tx, id: &RunnerId, name: &str) -> Result<bool> {
    sql!("UPDATE runners SET given_name = $2 WHERE id = $1", id, name).run(tx).await
}

/// Its row stays even if it was ephemeral, so that the device cannot register again.
pub(crate) async fn revoke(tx: &mut Tx, id: &RunnerId, now: Timestamp) -> Result<bool> {
    sql!("UPDATE runners SET revoked_at = $2, ephemeral = 0 WHERE id = $1", id, now).run(tx).await
}

pub(crate) async fn has_gone_ephemeral(db: impl Reader<'_>, gone_since: Timestamp) -> Result<bool> {
    sql!(
        "SELECT COUNT(*) FROM runners WHERE ephemeral = 1 AND online_until < $1 AND given_name IS NULL
         AND NOT EXISTS (SELECT 1 FROM tokens WHERE default_runner_id = runners.id AND revoked_at IS NULL)
         AND NOT EXISTS (SELECT 1 FROM jobs WHERE runner_id = runners.id AND lease_expires_at > $1)",
        gone_since
    )
    .one(db)
    .await
}

/// One that an admin has named, or made a token's default, is expected back.
pub(crate) async fn delete_ephemeral(tx: &mut Tx, gone_since: Timestamp) -> Result<bool> {
    sql!(
        "DELETE FROM runners WHERE ephemeral = 1 AND online_until < $1 AND given_name IS NULL
         AND NOT EXISTS (SELECT 1 FROM tokens WHERE default_runner_id = runners.id AND revoked_at IS NULL)
         AND NOT EXISTS (SELECT 1 FROM jobs WHERE runner_id = runners.id AND lease_expires_at > $1)",
        gone_since
    )
    .run(tx)
    .await
}
