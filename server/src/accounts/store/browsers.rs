//! A browser's credential is a runner token that names a session. Admins see its runner, and never the token.

use cuecast_protocol::RunnerId;

use super::people::Person;
use crate::accounts::{Role, RunnerCaller};
use crate::db::{Reader, Tx, row, sql};
use crate::ids::{OrgId, TokenId, UserId};
use crate::{Result, Timestamp};

row!(Credential {
    id: TokenId,
    org_id: OrgId,
    created_by: UserId,
    expires_at: Timestamp,
    last_seen_at: Timestamp,
    revoked_at: Option<Timestamp>,
    runner_revoked_at: Option<Timestamp>,
});

row!(Owner {
    user_id: UserId,
    email: String,
    role: Role,
    runner_id: RunnerId,
    session_hash: String,
    protocol: u32
});

/// Replaces the session's earlier code.
pub(crate) async fn set_code(tx: &mut Tx, session: &str, hash: &str, expiry: Timestamp) -> Result<bool> {
    sql!(
        "UPDATE sessions SET pairing_hash = $2, pairing_expires_at = $3 WHERE hash = $1",
        session,
        hash,
        expiry
    )
    .run(tx)
    .await
}

/// Uses a code up, and returns the hash of its session.
pub(crate) async fn take_code(tx: &mut Tx, hash: &str, now: Timestamp) -> Result<Option<String>> {
    sql!(
        "UPDATE sessions SET pairing_hash = NULL WHERE pairing_hash = $1 AND pairing_expires_at > $2 RETURNING hash",
        hash,
        now
    )
    .optional(&mut **tx)
    .await
}

pub(crate) async fn insert(
    tx: &mut Tx,
    browser: &RunnerCaller,
    session: &str,
    now: Timestamp,
    expiry: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO tokens (id, org_id, kind, name, hash, scopes, session_hash, created_by, created_at, last_seen_at,
                             expires_at)
         VALUES ($1, $2, 'runner', 'Browser', $3, '[]', $4, $5, $6, $6, $7)",
        browser.token, browser.org, browser.token_hash, session, browser.owner, now, expiry
    )
    .run(tx)
    .await
}

/// Deletes the credentials whose runners have newer ones.
pub(crate) async fn delete_replaced(tx: &mut Tx) -> Result<bool> {
    sql!("DELETE FROM tokens WHERE session_hash IS NOT NULL AND id NOT IN (SELECT token_id FROM runners)")
        .run(tx)
        .await
}

pub(crate) async fn by_hash(db: impl Reader<'_>, hash: &str) -> Result<Option<Credential>> {
    sql!(
        "SELECT t.*, r.revoked_at AS runner_revoked_at FROM tokens t JOIN runners r ON r.token_id = t.id
         WHERE t.hash = $1 AND t.session_hash IS NOT NULL",
        hash
    )
    .optional(db)
    .await
}

pub(crate) async fn is_current(db: impl Reader<'_>, id: &TokenId, person: &Person) -> Result<bool> {
    let found = sql!(
        "SELECT t.id FROM tokens t JOIN runners r ON r.token_id = t.id
         WHERE t.id = $1 AND t.session_hash = $2 AND t.org_id = $3 AND t.revoked_at IS NULL AND r.revoked_at IS NULL",
        id,
        person.hash,
        person.org_id
    );
    Ok(found.optional::<TokenId>(db).await?.is_some())
}

pub(crate) async fn owner(db: impl Reader<'_>, id: &TokenId) -> Result<Option<Owner>> {
    sql!(
        "SELECT m.user_id, u.email, m.role, r.id AS runner_id, t.session_hash, r.protocol
         FROM tokens t JOIN runners r ON r.token_id = t.id JOIN users u ON u.id = r.owner_id
         JOIN memberships m ON m.org_id = t.org_id AND m.user_id = u.id WHERE t.id = $1",
        id
    )
    .optional(db)
    .await
}

pub(crate) async fn extend(tx: &mut Tx, id: &TokenId, now: Timestamp, expiry: Timestamp) -> Result<bool> {
    sql!("UPDATE tokens SET last_seen_at = $2, expires_at = $3 WHERE id = $1", id, now, expiry).run(tx).await
}

/// Unpairs the session's browser, unless it works for the organisation `kept`.
pub(crate) async fn unpair_session(
    tx: &mut Tx,
    session: &str,
    kept: Option<&OrgId>,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "UPDATE tokens SET revoked_at = $3 WHERE session_hash = $1 AND org_id IS DISTINCT FROM $2 AND revoked_at IS NULL",
        session,
        kept,
        now
    )
    .run(tx)
    .await
}

pub(crate) async fn unpair_member(tx: &mut Tx, org: &OrgId, user: &UserId, now: Timestamp) -> Result<bool> {
    sql!(
        "UPDATE tokens SET revoked_at = $3 WHERE org_id = $1 AND created_by = $2 AND session_hash IS NOT NULL",
        org,
        user,
        now
    )
    .run(tx)
    .await
}

/// Unpairs every browser of the user but that of the session `kept`.
pub(crate) async fn unpair_others(tx: &mut Tx, user: &UserId, kept: &str, now: Timestamp) -> Result<bool> {
    sql!("UPDATE tokens SET revoked_at = $3 WHERE created_by = $1 AND session_hash <> $2", user, kept, now)
        .run(tx)
        .await
}
