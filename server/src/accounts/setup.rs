//! Making an organisation with everything that it needs to record its first case.

use cuecast_protocol::PlainSecret;
use secrecy::SecretString;
use serde::Serialize;

use super::access::Role;
use super::passwords::hash_password;
use super::store::{self, people};
use super::tokens::{NewToken, TokenKind};
use crate::error::checked_name;
use crate::ids::{ProjectId, new_id};
use crate::{Error, Result, Server, assets};

/// The only time that the tokens' plain text is available.
#[derive(Clone, Debug, Serialize)]
pub struct Setup {
    pub project_id: ProjectId,
    pub api_token: PlainSecret,
    pub runner_token: PlainSecret,
}

impl Server {
    /// Creates an organisation with its owner, a project, an API token and a runner token.
    pub async fn init(&self, email: &str, password: &SecretString, project: &str) -> Result<Setup> {
        let email = checked_email(email)?;
        let name = checked_name("project", project)?;
        let password_hash = hash_password("password", password).await?;
        let (org, owner, project_id) = (new_id("org"), new_id("user"), new_id("proj"));
        let now = self.now();

        let mut tx = self.db().begin().await?;
        if !people::insert_user(&mut tx, &owner, &email, &password_hash, now).await? {
            return Err(Error::Conflict(format!(
                "{email} already has an account here. Use another address, or another data folder."
            )));
        }
        store::insert_organisation(&mut tx, &org, &name, now).await?;
        people::insert_membership(&mut tx, &org, &owner, Role::Owner).await?;
        assets::store::insert_project(&mut tx, &org, &project_id, &name, now).await?;
        let first = |kind| NewToken { name: "First token".into(), kind: Some(kind), ..NewToken::default() };
        let api_token = self.issue_token(&mut tx, &org, &owner, first(TokenKind::Api)).await?.secret;
        let runner_token = self.issue_token(&mut tx, &org, &owner, first(TokenKind::Runner)).await?.secret;
        tx.commit().await?;
        Ok(Setup { project_id, api_token, runner_token })
    }
}

pub(super) fn checked_email(email: &str) -> Result<String> {
    let email = checked_name("email", email)?.to_lowercase();
    let has_both_parts =
        email.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
    if !has_both_parts || email.contains(char::is_whitespace) {
        return Err(Error::invalid("email", "must be an address such as name@example.com"));
    }
    Ok(email)
}
