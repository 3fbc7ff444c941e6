//! Signing in and out. A session is a bearer credential that works in one of its user's organisations at a time.

use std::time::Duration;

use cuecast_protocol::PlainSecret;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Serialize;

use super::Accounts;
use super::access::{Role, hash_credential, new_credential};
use super::setup::checked_email;
use super::store::browsers;
use super::store::people::{self, Membership, Person};
use crate::ids::{OrgId, UserId};
use crate::text::text;
use crate::{Error, Result, Timestamp};

const LIFETIME: Duration = Duration::from_secs(14 * 24 * 60 * 60);

#[derive(Serialize, JsonSchema)]
pub(crate) struct Session {
    pub user_id: UserId,
    pub email: String,
    /// The organisation that the session works in.
    pub organisation_id: Option<OrgId>,
    pub organisations: Vec<Membership>,
    pub expires_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct SignedIn {
    /// The credential, to send as `Authorization: Bearer`.
    #[schemars(with = "String")]
    pub secret: PlainSecret,
    #[serde(flatten)]
    pub session: Session,
}

pub(super) fn is_session(credential: &PlainSecret) -> bool {
    credential.expose().starts_with("cuecast_session_")
}

impl Person {
    pub(super) fn membership(&self) -> Result<(OrgId, Role)> {
        self.org_id.clone().zip(self.role).ok_or_else(|| Error::Forbidden(text!("error-not-member")))
    }
}

impl Accounts {
    pub(crate) async fn sign_in(&self, email: &str, password: &SecretString) -> Result<SignedIn> {
        let user = self.check_password(&checked_email(email)?, password).await?;
        let memberships = people::memberships(self.db().reader(), &user.id).await?;
        self.open_session(&user.id, memberships.first().map(|first| &first.id)).await
    }

    pub(super) async fn open_session(&self, user: &UserId, org: Option<&OrgId>) -> Result<SignedIn> {
        let (secret, now) = (new_credential("session"), self.now());
        let hash = hash_credential(&secret);
        let mut tx = self.db().begin().await?;
        people::delete_expired_sessions(&mut tx, now).await?;
        people::insert_session(&mut tx, &hash, user, org, now + LIFETIME).await?;
        tx.commit().await?;
        let session = self.session(self.authenticate_person(&secret).await?).await?;
        Ok(SignedIn { secret, session })
    }

    pub(crate) async fn authenticate_person(&self, credential: &PlainSecret) -> Result<Person> {
        if !is_session(credential) {
            return Err(Error::Unauthenticated("This needs a session, not a token. Sign in first.".into()));
        }
        let person = people::person(self.db().reader(), &hash_credential(credential), self.now()).await?;
        let person = person.ok_or_else(|| Error::Unauthenticated(text!("session-ended")))?;
        self.limiter().admit_caller(person.user_id.as_str()).map(|()| person)
    }

    pub(crate) async fn session(&self, person: Person) -> Result<Session> {
        Ok(Session {
            organisations: people::memberships(self.db().reader(), &person.user_id).await?,
            organisation_id: person.role.and(person.org_id),
            user_id: person.user_id,
            email: person.email,
            expires_at: person.valid_until,
        })
    }

    pub(crate) async fn switch_organisation(&self, person: Person, org: OrgId) -> Result<Session> {
        let hash = person.hash.clone();
        let session = self.session(person).await?;
        if session.organisations.iter().all(|membership| membership.id != org) {
            return Err(Error::NotFound(text!("not-in-organisation")));
        }
        let mut tx = self.db().begin().await?;
        people::move_session(&mut tx, &hash, &org).await?;
        browsers::unpair_session(&mut tx, &hash, Some(&org), self.now()).await?;
        tx.commit().await?;
        Ok(Session { organisation_id: Some(org), ..session })
    }

    pub(crate) async fn sign_out(&self, person: &Person) -> Result<()> {
        let mut tx = self.db().begin().await?;
        people::delete_session(&mut tx, &person.hash).await?;
        browsers::unpair_session(&mut tx, &person.hash, None, self.now()).await?;
        Ok(tx.commit().await?)
    }
}
