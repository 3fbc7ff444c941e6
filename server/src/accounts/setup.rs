//! Making an organisation: from the command line, or through a new server's set-up link.

use cuecast_protocol::PlainSecret;
use secrecy::SecretString;
use serde::Serialize;
use url::Url;

use super::Accounts;
use super::access::Role;
use super::audit::{Actor, AuditAction};
use super::passwords::hash_password;
use super::sessions::SignedIn;
use super::store::{self, people};
use super::tokens::{NewToken, TokenKind};
use crate::db::Tx;
use crate::error::checked_name;
use crate::ids::{OrgId, ProjectId, UserId, new_id};
use crate::text::text;
use crate::{Error, Result};

const PURPOSE: &str = "set-up link";

/// The only time that the tokens' plain text is available.
#[derive(Clone, Debug, Serialize)]
pub struct Setup {
    pub project_id: ProjectId,
    pub api_token: PlainSecret,
    pub runner_token: PlainSecret,
}

/// An organisation to be, with its owner and its first project.
pub(crate) struct Founding<'a> {
    pub email: &'a str,
    pub password: &'a SecretString,
    pub organisation: &'a str,
    pub project: &'a str,
}

/// A new organisation, whose transaction is still open.
struct Founded {
    tx: Tx,
    org: OrgId,
    owner: UserId,
    project_id: ProjectId,
}

impl Accounts {
    /// Creates an organisation with its owner, a project, an API token and a runner token.
    pub async fn init(&self, email: &str, password: &SecretString, project: &str) -> Result<Setup> {
        let founding = Founding { email, password, organisation: project, project };
        let Founded { mut tx, org, owner, project_id } = self.found(founding).await?;
        let first = |kind| NewToken { name: "First token".into(), kind: Some(kind), ..NewToken::default() };
        let operator = || Actor::operator(&org);
        let api_token = self.issue_token(&mut tx, operator(), &owner, first(TokenKind::Api)).await?.secret;
        let runner_token =
            self.issue_token(&mut tx, operator(), &owner, first(TokenKind::Runner)).await?.secret;
        tx.commit().await?;
        Ok(Setup { project_id, api_token, runner_token })
    }

    /// The link that creates the first owner, for as long as there is none.
    pub async fn set_up_link(&self, console: &Url) -> Result<Option<String>> {
        let code = self.vault().sign(PURPOSE, &self.id())?;
        Ok(self.awaits_set_up().await?.then(|| format!("{console}setup?code={code}")))
    }

    pub(crate) async fn awaits_set_up(&self) -> Result<bool> {
        Ok(store::count_organisations(self.db().reader()).await? == 0)
    }

    pub(crate) async fn check_set_up_code(&self, code: &str) -> Result<()> {
        if !self.vault().verifies(PURPOSE, &self.id(), code)? {
            return Err(Error::Forbidden(text!("link-not-valid")));
        }
        if self.awaits_set_up().await? { Ok(()) } else { Err(set_up_already()) }
    }

    pub(crate) async fn set_up(&self, code: &str, founding: Founding<'_>) -> Result<SignedIn> {
        self.check_set_up_code(code).await?;
        let Founded { mut tx, org, owner, .. } = self.found(founding).await?;
        // Counted again under the write lock, for a link that is used twice at once.
        if store::count_organisations(&mut *tx).await? > 1 {
            return Err(set_up_already());
        }
        tx.commit().await?;
        self.open_session(&owner, Some(&org)).await
    }

    async fn found(&self, founding: Founding<'_>) -> Result<Founded> {
        let email = checked_email(founding.email)?;
        let project = checked_name("project", founding.project)?;
        let organisation = checked_name("organisation", founding.organisation)?;
        let password_hash = hash_password("password", founding.password).await?;
        let (org, owner, project_id) = (new_id("org"), new_id("user"), new_id("proj"));
        let now = self.now();

        let mut tx = self.db().begin().await?;
        if !people::insert_user(&mut tx, &owner, &email, &password_hash, now).await? {
            return Err(Error::Conflict(text!("email-taken", email = email)));
        }
        store::insert_organisation(&mut tx, &org, &organisation, now).await?;
        people::insert_membership(&mut tx, &org, &owner, Role::Owner).await?;
        let joining = AuditAction::MemberJoined.of(&owner, &email).with_role(Role::Owner);
        self.audit(&mut tx, Actor::person(&org, &owner, &email), joining).await?;
        super::store::insert_project(&mut tx, &org, &project_id, &project, now).await?;
        Ok(Founded { tx, org, owner, project_id })
    }
}

fn set_up_already() -> Error {
    Error::Conflict(text!("set-up-already"))
}

pub(super) fn checked_email(email: &str) -> Result<String> {
    let email = checked_name("email", email)?.to_lowercase();
    let has_both_parts =
        email.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
    if !has_both_parts || email.contains(char::is_whitespace) {
        return Err(Error::invalid("email", text!("must-be-email")));
    }
    Ok(email)
}
