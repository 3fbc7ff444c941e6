use schemars::JsonSchema;
use serde::Serialize;

use super::{AuditAction, AuditDetails};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::OrgId;
use crate::{Result, Timestamp};

/// Sorts after every event's id.
const END: &str = "event_g";

row!(
    #[derive(Serialize, JsonSchema)]
    AuditEvent {
        id: String,
        happened_at: Timestamp,
        action: AuditAction,
        /// A token's id or a user's. Null for `cuecast init` and `cuecast reset-password`.
        actor_id: Option<String>,
        actor_name: Option<String>,
        /// For a secret, the id of its case or environment.
        subject_id: String,
        /// The name or address that the subject had then.
        subject_name: String,
        /// For a secret, the present name of its case or environment.
        owner_name: Option<String>,
        details: Json<AuditDetails>,
    }
);

pub(super) async fn insert(tx: &mut Tx, org: &OrgId, new: &AuditEvent) -> Result<bool> {
    sql!(
        "INSERT INTO audit_events (org_id, id, happened_at, action, actor_id, actor_name, subject_id, subject_name, details)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        org, new.id, new.happened_at, new.action, new.actor_id, new.actor_name, new.subject_id, new.subject_name,
        new.details
    )
    .run(tx)
    .await
}

pub(super) async fn exists(db: impl Reader<'_>, org: &OrgId, id: &str) -> Result<bool> {
    sql!("SELECT COUNT(*) FROM audit_events WHERE org_id = $1 AND id = $2", org, id).one(db).await
}

/// A case's name is not stored with its events, since it may turn out to hold a secret.
pub(super) async fn before(
    db: impl Reader<'_>,
    org: &OrgId,
    id: Option<&str>,
    limit: u32,
) -> Result<Vec<AuditEvent>> {
    sql!(
        "SELECT e.*, COALESCE((SELECT name FROM cases WHERE id = e.subject_id),
                              (SELECT name FROM environments WHERE id = e.subject_id)) AS owner_name
         FROM audit_events e WHERE e.org_id = $1 AND e.id < $2 ORDER BY e.id DESC LIMIT $3",
        org,
        id.unwrap_or(END),
        limit
    )
    .all(db)
    .await
}
