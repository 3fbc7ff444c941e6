use schemars::JsonSchema;
use serde::Serialize;

use crate::accounts::Role;
use crate::db::{Reader, Tx, row, sql};
use crate::ids::{InvitationId, OrgId, UserId};
use crate::{Result, Timestamp};

row!(User { id: UserId, password_hash: String });
row!(Tally { attempts: u32, resets_at: Timestamp });

row!(
    /// A signed-in user. `role` is absent if they are no longer in the session's organisation.
    #[derive(Clone)]
    Person {
        hash: String,
        user_id: UserId,
        email: String,
        org_id: Option<OrgId>,
        role: Option<Role>,
        valid_until: Timestamp,
    }
);

row!(
    /// An organisation, and a user's role in it.
    #[derive(Serialize, JsonSchema)]
    Membership { id: OrgId, name: String, role: Role }
);

row!(
    #[derive(Serialize, JsonSchema)]
    Member { id: UserId, email: String, role: Role }
);

row!(
    #[derive(Serialize, JsonSchema)]
    Invitation {
        id: InvitationId,
        #[serde(skip)]
        org_id: OrgId,
        email: String,
        role: Role,
        expires_at: Timestamp,
    }
);

/// False if the address is taken.
pub(crate) async fn insert_user(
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

pub(crate) async fn insert_membership(tx: &mut Tx, org: &OrgId, user: &UserId, role: Role) -> Result<bool> {
    sql!("INSERT INTO memberships (org_id, user_id, role) VALUES ($1, $2, $3)", org, user, role).run(tx).await
}

pub(crate) async fn user_by_email(db: impl Reader<'_>, email: &str) -> Result<Option<User>> {
    sql!("SELECT * FROM users WHERE email = $1", email).optional(db).await
}

/// Ends every session of the user but the one with the hash `kept`.
pub(crate) async fn set_password(tx: &mut Tx, user: &UserId, hash: &str, kept: &str) -> Result<bool> {
    sql!("DELETE FROM sessions WHERE user_id = $1 AND hash <> $2", user, kept).run(tx).await?;
    sql!("UPDATE users SET password_hash = $2 WHERE id = $1", user, hash).run(tx).await
}

pub(crate) async fn count_attempt(
    tx: &mut Tx,
    subject: &str,
    now: Timestamp,
    resets_at: Timestamp,
) -> Result<Tally> {
    sql!("DELETE FROM password_attempts WHERE resets_at <= $1", now).run(tx).await?;
    sql!(
        "INSERT INTO password_attempts (subject, attempts, resets_at) VALUES ($1, 1, $2)
         ON CONFLICT (subject) DO UPDATE SET attempts = password_attempts.attempts + 1 RETURNING *",
        subject,
        resets_at
    )
    .one(&mut **tx)
    .await
}

pub(crate) async fn forget_attempts(tx: &mut Tx, subject: &str) -> Result<bool> {
    sql!("DELETE FROM password_attempts WHERE subject = $1", subject).run(tx).await
}

pub(crate) async fn memberships(db: impl Reader<'_>, user: &UserId) -> Result<Vec<Membership>> {
    sql!(
        "SELECT o.id, o.name, m.role FROM memberships m JOIN organisations o ON o.id = m.org_id
         WHERE m.user_id = $1 ORDER BY o.created_at, o.id",
        user
    )
    .all(db)
    .await
}

pub(crate) async fn members(db: impl Reader<'_>, org: &OrgId) -> Result<Vec<Member>> {
    sql!(
        "SELECT u.id, u.email, m.role FROM memberships m JOIN users u ON u.id = m.user_id
         WHERE m.org_id = $1 ORDER BY u.email",
        org
    )
    .all(db)
    .await
}

pub(crate) async fn set_role(tx: &mut Tx, org: &OrgId, user: &UserId, role: Role) -> Result<bool> {
    sql!("UPDATE memberships SET role = $3 WHERE org_id = $1 AND user_id = $2", org, user, role).run(tx).await
}

pub(crate) async fn delete_membership(tx: &mut Tx, org: &OrgId, user: &UserId) -> Result<bool> {
    sql!("DELETE FROM memberships WHERE org_id = $1 AND user_id = $2", org, user).run(tx).await
}

pub(crate) async fn insert_session(
    tx: &mut Tx,
    hash: &str,
    user: &UserId,
    org: Option<&OrgId>,
    expiry: Timestamp,
) -> Result<bool> {
    let insert = sql!(
        "INSERT INTO sessions (hash, user_id, org_id, valid_until) VALUES ($1, $2, $3, $4)",
        hash,
        user,
        org,
        expiry
    );
    insert.run(tx).await
}

pub(crate) async fn person(db: impl Reader<'_>, hash: &str, now: Timestamp) -> Result<Option<Person>> {
    sql!(
        "SELECT s.*, u.email, m.role FROM sessions s JOIN users u ON u.id = s.user_id
         LEFT JOIN memberships m ON m.user_id = s.user_id AND m.org_id = s.org_id
         WHERE s.hash = $1 AND s.valid_until > $2",
        hash,
        now
    )
    .optional(db)
    .await
}

pub(crate) async fn move_session(tx: &mut Tx, hash: &str, org: &OrgId) -> Result<bool> {
    sql!("UPDATE sessions SET org_id = $2 WHERE hash = $1", hash, org).run(tx).await
}

pub(crate) async fn delete_session(tx: &mut Tx, hash: &str) -> Result<bool> {
    sql!("DELETE FROM sessions WHERE hash = $1", hash).run(tx).await
}

pub(crate) async fn delete_expired_sessions(tx: &mut Tx, now: Timestamp) -> Result<bool> {
    sql!("DELETE FROM sessions WHERE valid_until <= $1", now).run(tx).await
}

/// Replaces any earlier invitation of the same address.
pub(crate) async fn insert_invitation(
    tx: &mut Tx,
    new: &Invitation,
    hash: &str,
    inviter: &UserId,
) -> Result<bool> {
    delete_invitations_of(tx, new).await?;
    sql!(
        "INSERT INTO invitations (id, org_id, hash, email, role, created_by, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
        new.id,
        new.org_id,
        hash,
        new.email,
        new.role,
        inviter,
        new.expires_at
    )
    .run(tx)
    .await
}

pub(crate) async fn invitation(
    db: impl Reader<'_>,
    hash: &str,
    now: Timestamp,
) -> Result<Option<Invitation>> {
    sql!("SELECT * FROM invitations WHERE hash = $1 AND expires_at > $2", hash, now).optional(db).await
}

pub(crate) async fn invitations(db: impl Reader<'_>, org: &OrgId, now: Timestamp) -> Result<Vec<Invitation>> {
    sql!("SELECT * FROM invitations WHERE org_id = $1 AND expires_at > $2 ORDER BY email", org, now)
        .all(db)
        .await
}

pub(crate) async fn delete_invitations_of(tx: &mut Tx, invited: &Invitation) -> Result<bool> {
    sql!("DELETE FROM invitations WHERE org_id = $1 AND email = $2", invited.org_id, invited.email)
        .run(tx)
        .await
}

pub(crate) async fn delete_invitations_by(tx: &mut Tx, org: &OrgId, inviter: &UserId) -> Result<bool> {
    sql!("DELETE FROM invitations WHERE org_id = $1 AND created_by = $2", org, inviter).run(tx).await
}
