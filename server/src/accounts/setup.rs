//! Making an organisation with everything that it needs to record its first case.

use argon2::{Argon2, PasswordHasher};
use cuecast_protocol::PlainSecret;
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;

use super::access::{Role, Scope, TokenKind, hash_token};
use super::store::{self, NewToken};
use crate::db::Tx;
use crate::error::checked_name;
use crate::ids::{OrgId, ProjectId, UserId, new_id};
use crate::{Error, Result, Server, assets};

const MIN_PASSWORD_CHARS: usize = 8;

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
        let password_hash = hash_password(password.clone()).await?;
        let (org, owner, project_id) = (new_id("org"), new_id("user"), new_id("proj"));
        let now = self.now();

        let mut tx = self.db().begin().await?;
        if !store::insert_user(&mut tx, &owner, &email, &password_hash, now).await? {
            return Err(Error::Conflict(format!(
                "{email} already has an account here. Use another address, or another data folder."
            )));
        }
        store::insert_organisation(&mut tx, &org, &name, now).await?;
        store::insert_membership(&mut tx, &org, &owner, Role::Owner).await?;
        assets::store::insert_project(&mut tx, &org, &project_id, &name, now).await?;
        let api_token = self.issue_token(&mut tx, &org, &owner, TokenKind::Api, &Scope::DEFAULT).await?;
        let runner_token = self.issue_token(&mut tx, &org, &owner, TokenKind::Runner, &[]).await?;
        tx.commit().await?;
        Ok(Setup { project_id, api_token, runner_token })
    }

    async fn issue_token(
        &self,
        tx: &mut Tx,
        org: &OrgId,
        creator: &UserId,
        kind: TokenKind,
        scopes: &[Scope],
    ) -> Result<PlainSecret> {
        let plain = kind.generate();
        let token = NewToken { org, creator, kind, name: "First token", hash: hash_token(&plain), scopes };
        store::insert_token(tx, &new_id("tok"), token, self.now()).await?;
        Ok(plain)
    }
}

fn checked_email(email: &str) -> Result<String> {
    let email = checked_name("email", email)?.to_lowercase();
    let has_both_parts =
        email.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
    if !has_both_parts || email.contains(char::is_whitespace) {
        return Err(Error::invalid("email", "must be an address such as name@example.com"));
    }
    Ok(email)
}

async fn hash_password(password: SecretString) -> Result<String> {
    if password.expose_secret().chars().count() < MIN_PASSWORD_CHARS {
        return Err(Error::invalid(
            "password",
            format!("must have at least {MIN_PASSWORD_CHARS} characters"),
        ));
    }
    let hash =
        move || Some(Argon2::default().hash_password(password.expose_secret().as_bytes()).ok()?.to_string());
    let hashed = tokio::task::spawn_blocking(hash).await.ok().flatten();
    hashed.ok_or_else(|| Error::invalid("password", "could not be hashed"))
}
