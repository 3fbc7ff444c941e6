//! Who belongs to an organisation, and in which role.

use schemars::JsonSchema;
use serde::Serialize;

use super::Accounts;
use super::access::{Caller, Role};
use super::audit::{AuditAction, AuditDetails};
use super::store::people::{self, Member};
use super::store::tokens::{self, Token};
use super::store::{self, browsers};
use crate::db::{Tx, commit};
use crate::error::checked_name;
use crate::ids::{OrgId, TokenId, UserId};
use crate::text::text;
use crate::{Error, Result};

/// What became of the working tokens that a removed member had made.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Removal {
    pub revoked_tokens: Vec<Token>,
    pub kept_tokens: Vec<Token>,
}

impl Accounts {
    pub(crate) async fn organisation_name(&self, org: &OrgId) -> Result<String> {
        store::organisation_name(self.db().reader(), org).await
    }

    pub(crate) async fn rename_organisation(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.authorise(Role::Admin, None)?;
        let name = checked_name("name", name)?;
        commit!(self.db(), |tx| store::rename_organisation(tx, &caller.org, &name))
    }

    pub(crate) async fn list_members(&self, caller: &Caller) -> Result<Vec<Member>> {
        caller.authorise(Role::Member, None)?;
        people::members(self.db().reader(), &caller.org).await
    }

    pub(crate) async fn set_role(&self, caller: &Caller, user: &UserId, role: Role) -> Result<()> {
        caller.authorise(Role::Admin, None)?;
        let mut tx = self.db().begin().await?;
        self.prepare_change(&mut tx, caller, user, Some(role)).await?;
        people::set_role(&mut tx, &caller.org, user, role).await?;
        Ok(tx.commit().await?)
    }

    /// Anyone may leave. They have seen the text of each token that they made, so those are revoked, apart from the
    /// `kept` ones.
    pub(crate) async fn remove_member(
        &self,
        caller: &Caller,
        user: &UserId,
        kept: &[TokenId],
    ) -> Result<Removal> {
        if caller.person(Role::Member)? != *user || !kept.is_empty() {
            caller.authorise(Role::Admin, None)?;
        }
        let mut tx = self.db().begin().await?;
        self.prepare_change(&mut tx, caller, user, None).await?;
        let (mut theirs, now) = (tokens::all(&mut *tx, &caller.org).await?, self.now());
        theirs.retain(|token| token.created_by == *user);
        // A mistyped id would revoke the token that was meant to stay, and that cannot be undone.
        if let Some(id) = kept.iter().find(|id| theirs.iter().all(|token| token.id != **id)) {
            return Err(Error::invalid("keep_tokens", text!("token-is-not-theirs", id = id.as_str())));
        }
        theirs.retain(|token| token.works_at(now));
        let (kept_tokens, mut revoked_tokens): (Vec<_>, Vec<_>) =
            theirs.into_iter().partition(|token| kept.contains(&token.id));
        for token in &mut revoked_tokens {
            tokens::revoke(&mut tx, &token.id, now).await?;
            self.audit(&mut tx, caller, AuditAction::TokenRevoked.of(&token.id, &token.name)).await?;
            token.revoked_at = Some(now);
        }
        browsers::unpair_member(&mut tx, &caller.org, user, now).await?;
        people::delete_membership(&mut tx, &caller.org, user).await?;
        tx.commit().await?;
        Ok(Removal { revoked_tokens, kept_tokens })
    }

    /// The tokens that would be revoked with the members whom the caller may remove.
    pub(crate) async fn tokens_at_stake(&self, caller: &Caller) -> Result<Vec<Token>> {
        let (user, is_admin) = (caller.person(Role::Member)?, caller.authorise(Role::Admin, None).is_ok());
        let mut tokens = tokens::all(self.db().reader(), &caller.org).await?;
        tokens.retain(|token| token.works_at(self.now()) && (is_admin || token.created_by == user));
        Ok(tokens)
    }

    /// Checks and audits a change to `role`, which is `None` for a removal. Only an owner makes or unmakes an owner.
    async fn prepare_change(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        user: &UserId,
        role: Option<Role>,
    ) -> Result<()> {
        let members = people::members(&mut **tx, &caller.org).await?;
        let member =
            members.iter().find(|member| member.id == *user).ok_or_else(|| Error::unknown("member"))?;
        if member.role == Role::Owner || role == Some(Role::Owner) {
            caller.authorise(Role::Owner, None)?;
        }
        let has_other_owner = members.iter().any(|other| other.role == Role::Owner && other.id != *user);
        if !has_other_owner && role != Some(Role::Owner) {
            return Err(Error::Conflict(text!("owner-needed")));
        }
        // Otherwise a link that they kept would give them back what they lose here.
        if role != Some(member.role) {
            people::delete_invitations_by(tx, &caller.org, user).await?;
            let action = if role.is_some() { AuditAction::RoleChanged } else { AuditAction::MemberRemoved };
            let details = AuditDetails { previous_role: Some(member.role), role, ..AuditDetails::default() };
            self.audit(tx, caller, action.of(user, &member.email).with(details)).await?;
        }
        Ok(())
    }
}
