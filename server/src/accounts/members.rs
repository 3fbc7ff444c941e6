//! Who belongs to an organisation, and in which role.

use super::access::{Caller, Role};
use super::store;
use super::store::browsers;
use super::store::people::{self, Member};
use crate::audit::{AuditAction, AuditDetails};
use crate::db::commit;
use crate::error::checked_name;
use crate::ids::{OrgId, UserId};
use crate::text::text;
use crate::{Error, Result, Server};

impl Server {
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

    /// A role of `None` removes the member. Anyone may leave, and only an owner makes or unmakes an owner.
    pub(crate) async fn set_role(&self, caller: &Caller, user: &UserId, role: Option<Role>) -> Result<()> {
        let is_leaving = caller.person(Role::Member)? == *user && role.is_none();
        if !is_leaving {
            caller.authorise(Role::Admin, None)?;
        }
        let mut tx = self.db().begin().await?;
        let members = people::members(&mut *tx, &caller.org).await?;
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
            people::delete_invitations_by(&mut tx, &caller.org, user).await?;
            let action = if role.is_some() { AuditAction::RoleChanged } else { AuditAction::MemberRemoved };
            let details = AuditDetails { previous_role: Some(member.role), role, ..AuditDetails::default() };
            self.audit(&mut tx, caller, action.of(user, &member.email).with(details)).await?;
        }
        match role {
            Some(role) => people::set_role(&mut tx, &caller.org, user, role).await?,
            None => {
                browsers::unpair_member(&mut tx, &caller.org, user, self.now()).await?;
                people::delete_membership(&mut tx, &caller.org, user).await?
            }
        };
        Ok(tx.commit().await?)
    }
}
