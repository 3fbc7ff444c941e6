use cuecast_protocol::RunnerId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::accounts::tokens::TokenKind;
use crate::accounts::{Role, Scope};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, ProjectId, TokenId, UserId};
use crate::{Result, Timestamp};

row!(
    #[derive(Serialize, Deserialize, JsonSchema)]
    Token {
        id: TokenId,
        #[serde(skip, default = "no_organisation")]
        org_id: OrgId,
        kind: TokenKind,
        name: String,
        #[serde(skip)]
        hash: String,
        scopes: Json<Vec<Scope>>,
        /// Null reaches every project.
        project_ids: Option<Json<Vec<ProjectId>>>,
        default_runner_id: Option<RunnerId>,
        /// Who was shown its present text, on making or rotating it.
        created_by: UserId,
        created_at: Timestamp,
        expires_at: Option<Timestamp>,
        revoked_at: Option<Timestamp>,
        /// Right to within a minute.
        #[serde(rename = "last_used_at")]
        last_seen_at: Option<Timestamp>,
    }
);

/// A token that a client reads does not name its organisation.
fn no_organisation() -> OrgId {
    "".into()
}

row!(
    /// Someone who made a token. `role` is absent once they have left.
    Maker { id: UserId, email: String, role: Option<Role> }
);

impl Token {
    pub fn works_at(&self, now: Timestamp) -> bool {
        self.revoked_at.is_none() && self.expires_at.is_none_or(|expiry| expiry > now)
    }
}

pub(crate) async fn makers(db: impl Reader<'_>, org: &OrgId) -> Result<Vec<Maker>> {
    sql!(
        "SELECT u.id, u.email, m.role FROM users u LEFT JOIN memberships m ON m.user_id = u.id AND m.org_id = $1
         WHERE u.id IN (SELECT created_by FROM tokens WHERE org_id = $1)",
        org
    )
    .all(db)
    .await
}

pub(crate) async fn insert(tx: &mut Tx, new: &Token) -> Result<bool> {
    sql!(
        "INSERT INTO tokens (id, org_id, kind, name, hash, scopes, project_ids, default_runner_id, created_by,
                             created_at, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        new.id, new.org_id, new.kind, new.name, new.hash, new.scopes, new.project_ids, new.default_runner_id,
        new.created_by, new.created_at, new.expires_at
    )
    .run(tx)
    .await
}

pub(crate) async fn all(db: impl Reader<'_>, org: &OrgId) -> Result<Vec<Token>> {
    sql!("SELECT * FROM tokens WHERE org_id = $1 AND session_hash IS NULL ORDER BY created_at, id", org)
        .all(db)
        .await
}

pub(crate) async fn by_id(db: impl Reader<'_>, org: &OrgId, id: &TokenId) -> Result<Option<Token>> {
    sql!("SELECT * FROM tokens WHERE org_id = $1 AND id = $2 AND session_hash IS NULL", org, id)
        .optional(db)
        .await
}

/// Also finds a token by the hash that it had before its last rotation.
pub(crate) async fn by_any_hash(db: impl Reader<'_>, hash: &str) -> Result<Option<Token>> {
    sql!("SELECT * FROM tokens WHERE hash = $1 OR previous_hash = $1", hash).optional(db).await
}

/// False for a token that has expired or was revoked.
pub(crate) async fn replace_hash(tx: &mut Tx, token: &Token, now: Timestamp) -> Result<bool> {
    sql!(
        "UPDATE tokens SET previous_hash = hash, hash = $2, created_by = $4
         WHERE id = $1 AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > $3)",
        token.id,
        token.hash,
        now,
        token.created_by
    )
    .run(tx)
    .await
}

pub(crate) async fn revoke(tx: &mut Tx, id: &TokenId, now: Timestamp) -> Result<bool> {
    sql!("UPDATE tokens SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL", id, now).run(tx).await
}

pub(crate) async fn set_default_runner(tx: &mut Tx, id: &TokenId, runner: Option<&RunnerId>) -> Result<bool> {
    sql!("UPDATE tokens SET default_runner_id = $2 WHERE id = $1", id, runner).run(tx).await
}

/// Of the requests that found the time stale at once, only the first writes.
pub(crate) async fn note_use(tx: &mut Tx, token: &Token, now: Timestamp) -> Result<bool> {
    sql!(
        "UPDATE tokens SET last_seen_at = $3 WHERE id = $1 AND last_seen_at IS NOT DISTINCT FROM $2",
        token.id,
        token.last_seen_at,
        now
    )
    .run(tx)
    .await
}
