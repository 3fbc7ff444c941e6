//! The audit log: who changed a token, a member or a secret, or decided on a proposal.
//!
//! An event is written in the transaction of its change, so neither exists without the other.

mod store;

use cuecast_protocol::RunnerId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::store::AuditEvent;
use super::{Accounts, Caller, Role, Scope};
use crate::db::{Json, Tx, text_enum};
use crate::ids::{OrgId, ProjectId, UserId, new_ordered_id};
use crate::page::{Page, ROWS_TO_READ, unknown_cursor};
use crate::{Result, Timestamp};

text_enum!(AuditAction {
    ApiTokenCreated = "api_token_created",
    RunnerTokenCreated = "runner_token_created",
    TokenRotated = "token_rotated",
    TokenRevoked = "token_revoked",
    DefaultRunnerSet = "default_runner_set",
    BrowserPaired = "browser_paired",
    RunnerRevoked = "runner_revoked",
    MemberInvited = "member_invited",
    InvitationWithdrawn = "invitation_withdrawn",
    MemberJoined = "member_joined",
    RoleChanged = "role_changed",
    MemberRemoved = "member_removed",
    PasswordChanged = "password_changed",
    SecretSet = "secret_set",
    SecretOriginsSet = "secret_origins_set",
    SecretDeleted = "secret_deleted",
    AllowedOriginsSet = "allowed_origins_set",
    RetentionSet = "retention_set",
    ProposalAccepted = "proposal_accepted",
    ProposalRejected = "proposal_rejected",
});

/// What the change gave its subject. Each action has only the fields that apply to it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct AuditDetails {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scopes: Option<Vec<Scope>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_ids: Option<Vec<ProjectId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner_id: Option<RunnerId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origins: Option<Vec<String>>,
}

/// Who makes a change, and in which organisation.
pub(crate) struct Actor {
    pub org: OrgId,
    id: Option<String>,
    name: Option<String>,
}

pub(crate) struct Change {
    action: AuditAction,
    subject_id: String,
    subject_name: String,
    details: AuditDetails,
}

impl Actor {
    pub fn person(org: &OrgId, user: &UserId, email: &str) -> Self {
        Self { org: org.clone(), id: Some(user.to_string()), name: Some(email.to_owned()) }
    }

    /// Whoever runs a command on the server's own data.
    pub fn operator(org: &OrgId) -> Self {
        Self { org: org.clone(), id: None, name: None }
    }
}

impl From<&Caller> for Actor {
    fn from(caller: &Caller) -> Self {
        Self { org: caller.org.clone(), id: Some(caller.requester.clone()), name: Some(caller.name.clone()) }
    }
}

impl AuditAction {
    pub fn of(self, id: impl ToString, name: &str) -> Change {
        Change {
            action: self,
            subject_id: id.to_string(),
            subject_name: name.into(),
            details: AuditDetails::default(),
        }
    }
}

impl Change {
    pub fn with(self, details: AuditDetails) -> Self {
        Self { details, ..self }
    }

    pub fn with_role(self, role: Role) -> Self {
        self.with(AuditDetails { role: Some(role), ..AuditDetails::default() })
    }

    pub fn with_origins(self, origins: &[String]) -> Self {
        self.with(AuditDetails { origins: Some(origins.to_vec()), ..AuditDetails::default() })
    }
}

impl Accounts {
    pub(crate) async fn audit(&self, tx: &mut Tx, actor: impl Into<Actor>, change: Change) -> Result<()> {
        let Actor { org, id: actor_id, name: actor_name } = actor.into();
        let event = AuditEvent {
            id: new_ordered_id("event"),
            happened_at: self.now(),
            action: change.action,
            actor_id,
            actor_name,
            subject_id: change.subject_id,
            subject_name: change.subject_name,
            owner_name: None,
            details: Json(change.details),
        };
        store::insert(tx, &org, &event).await?;
        tx.after_commit(move || {
            let AuditEvent { action, actor_id, subject_id, .. } = event;
            tracing::info!(%action, organisation = %org, actor = actor_id, subject = subject_id, "audit event");
        });
        Ok(())
    }

    /// Newest first.
    pub(crate) async fn audit_events(
        &self,
        caller: &Caller,
        cursor: Option<&str>,
    ) -> Result<Page<AuditEvent>> {
        caller.authorise(Role::Admin, None)?;
        let db = self.db().reader();
        if let Some(cursor) = cursor
            && !store::exists(db, &caller.org, cursor).await?
        {
            return Err(unknown_cursor());
        }
        Ok(Page::first_of(store::before(db, &caller.org, cursor, ROWS_TO_READ).await?, |event| &event.id))
    }
}
