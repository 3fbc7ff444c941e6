use super::access::{Role, Scope, TokenKind};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, ProjectId, TokenId, UserId};
use crate::{Result, Timestamp};

row!(Installation { server_id: String, key_check: String });

row!(Token {
    id: TokenId,
    org_id: OrgId,
    kind: TokenKind,
    scopes: Json<Vec<Scope>>,
    project_ids: Option<Json<Vec<ProjectId>>>,
    expires_at: Option<Timestamp>,
    revoked_at: Option<Timestamp>,
    last_used_at: Option<Timestamp>,
});

pub(super) struct NewToken<'a> {
    pub org: &'a OrgId,
    pub creator: &'a UserId,
    pub kind: TokenKind,
    pub name: &'a str,
    pub hash: String,
    pub scopes: &'a [Scope],
}

pub(crate) async fn installation(db: impl Reader<'_>) -> Result<Option<Installation>> {
    sql!("SELECT server_id, key_check FROM installation").optional(db).await
}

pub(crate) async fn insert_installation(tx: &mut Tx, new: &Installation) -> Result<bool> {
    sql!(
        "INSERT INTO installation (singleton, server_id, key_check) VALUES (1, $1, $2)",
        new.server_id,
        new.key_check
    )
    .run(tx)
    .await
}

pub(super) async fn insert_organisation(tx: &mut Tx, id: &OrgId, name: &str, now: Timestamp) -> Result<bool> {
    sql!("INSERT INTO organisations (id, name, created_at) VALUES ($1, $2, $3)", id, name, now).run(tx).await
}

/// False if the address is taken.
pub(super) async fn insert_user(
    tx: &mut Tx,
    id: &UserId,
    email: &str,
    hash: &str,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO users (id, email, password_hash, created_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (email) DO NOTHING",
        id,
        email,
        hash,
        now
    )
    .run(tx)
    .await
}

pub(super) async fn insert_membership(tx: &mut Tx, org: &OrgId, user: &UserId, role: Role) -> Result<bool> {
    sql!("INSERT INTO memberships (org_id, user_id, role) VALUES ($1, $2, $3)", org, user, role).run(tx).await
}

pub(super) async fn insert_token(
    tx: &mut Tx,
    id: &TokenId,
    token: NewToken<'_>,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO tokens (id, org_id, kind, name, hash, scopes, created_by, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        id,
        token.org,
        token.kind,
        token.name,
        token.hash,
        Json(token.scopes),
        token.creator,
        now
    )
    .run(tx)
    .await
}

pub(super) async fn token_by_hash(db: impl Reader<'_>, hash: &str) -> Result<Option<Token>> {
    sql!("SELECT * FROM tokens WHERE hash = $1", hash).optional(db).await
}

pub(super) async fn note_token_use(tx: &mut Tx, id: &TokenId, now: Timestamp) -> Result<bool> {
    sql!("UPDATE tokens SET last_used_at = $2 WHERE id = $1", id, now).run(tx).await
}
