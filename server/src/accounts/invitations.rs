//! Invitations: a link that lets one address join an organisation, once.

use std::time::Duration;

use cuecast_protocol::PlainSecret;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Serialize;

use super::Accounts;
use super::access::{Caller, Role, hash_credential, new_credential};
use super::audit::{Actor, AuditAction, Change};
use super::passwords::hash_password;
use super::sessions::SignedIn;
use super::setup::checked_email;
use super::store::people::{self, Invitation};
use crate::http::console_url;
use crate::ids::{InvitationId, new_id};
use crate::text::text;
use crate::{Error, Result};

const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize, JsonSchema)]
pub(crate) struct IssuedInvitation {
    /// The link to send. It is never shown again.
    #[schemars(with = "String")]
    pub url: PlainSecret,
    /// The link's code, for accepting over REST.
    #[schemars(with = "String")]
    pub code: PlainSecret,
    #[serde(flatten)]
    pub invitation: Invitation,
}

fn spent() -> Error {
    Error::NotFound(text!("invitation-spent"))
}

/// The role that it takes to make, replace or withdraw an invitation to `role`.
fn role_to_invite(role: Role) -> Role {
    if role == Role::Owner { Role::Owner } else { Role::Admin }
}

fn change_of(invitation: &Invitation, action: AuditAction) -> Change {
    action.of(&invitation.id, &invitation.email).with_role(invitation.role)
}

impl Accounts {
    pub(crate) async fn invite(&self, caller: &Caller, email: &str, role: Role) -> Result<IssuedInvitation> {
        let inviter = caller.person(role_to_invite(role))?;
        let email = checked_email(email)?;
        let mut tx = self.db().begin().await?;
        if people::members(&mut *tx, &caller.org).await?.iter().any(|member| member.email == email) {
            return Err(Error::Conflict(text!("member-already", email = &email)));
        }
        let open = people::invitations(&mut *tx, &caller.org, self.now()).await?;
        if let Some(replaced) = open.iter().find(|each| each.email == email) {
            caller.authorise(role_to_invite(replaced.role), None)?;
        }
        let code = new_credential("invite");
        let (org_id, expires_at) = (caller.org.clone(), self.now() + LIFETIME);
        let invitation = Invitation { id: new_id("inv"), org_id, email, role, expires_at };
        people::insert_invitation(&mut tx, &invitation, &hash_credential(&code), &inviter).await?;
        self.audit(&mut tx, caller, change_of(&invitation, AuditAction::MemberInvited)).await?;
        tx.commit().await?;
        let url = PlainSecret::new(format!("{}join?code={}", console_url(&caller.server_url), code.expose()));
        Ok(IssuedInvitation { url, code, invitation })
    }

    pub(crate) async fn list_invitations(&self, caller: &Caller) -> Result<Vec<Invitation>> {
        caller.authorise(Role::Admin, None)?;
        people::invitations(self.db().reader(), &caller.org, self.now()).await
    }

    pub(crate) async fn withdraw_invitation(&self, caller: &Caller, id: &InvitationId) -> Result<()> {
        let open = self.list_invitations(caller).await?;
        let invitation =
            open.iter().find(|each| each.id == *id).ok_or_else(|| Error::unknown("invitation"))?;
        caller.authorise(role_to_invite(invitation.role), None)?;
        let mut tx = self.db().begin().await?;
        if people::delete_invitations_of(&mut tx, invitation).await? {
            self.audit(&mut tx, caller, change_of(invitation, AuditAction::InvitationWithdrawn)).await?;
        }
        Ok(tx.commit().await?)
    }

    pub(crate) async fn invitation(&self, code: &PlainSecret) -> Result<Invitation> {
        people::invitation(self.db().reader(), &hash_credential(code), self.now()).await?.ok_or_else(spent)
    }

    /// `password` is that of the invited address's account, or becomes that of a new one.
    pub(crate) async fn accept_invitation(
        &self,
        code: &PlainSecret,
        password: &SecretString,
    ) -> Result<SignedIn> {
        let invitation = self.invitation(code).await?;
        let Invitation { org_id, email, role, .. } = &invitation;
        let (user, new_hash) = match people::user_by_email(self.db().reader(), email).await? {
            Some(_) => (self.check_password(email, password).await?.id, None),
            None => (new_id("user"), Some(hash_password("password", password).await?)),
        };
        let mut tx = self.db().begin().await?;
        people::invitation(&mut *tx, &hash_credential(code), self.now()).await?.ok_or_else(spent)?;
        people::delete_invitations_of(&mut tx, &invitation).await?;
        if let Some(hash) = new_hash
            && !people::insert_user(&mut tx, &user, email, &hash, self.now()).await?
        {
            return Err(Error::Conflict(text!("account-just-made", email = email)));
        }
        people::insert_membership(&mut tx, org_id, &user, *role).await?;
        let joining = AuditAction::MemberJoined.of(&user, email).with_role(*role);
        self.audit(&mut tx, Actor::person(org_id, &user, email), joining).await?;
        tx.commit().await?;
        self.open_session(&user, Some(org_id)).await
    }
}
