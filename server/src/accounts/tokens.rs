//! API and runner tokens: making, checking, rotating and revoking them.

use std::time::Duration;

use cuecast_protocol::{PlainSecret, RunnerId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Accounts;
use super::access::{Caller, Role, Scope, hash_credential, new_credential};
use super::audit::{Actor, AuditAction, AuditDetails, Change};
use super::store::tokens as store;
use super::store::tokens::{Maker, Token};
use crate::db::{Json, Tx, commit, text_enum};
use crate::error::checked_name;
use crate::ids::{ProjectId, TokenId, UserId, new_id};
use crate::text::text;
use crate::{Error, Result};

/// Noting every use would make each request a write.
pub(super) const LAST_USE_PRECISION: Duration = Duration::from_secs(60);

text_enum!(TokenKind { Api = "api", Runner = "runner" });

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewToken {
    pub name: String,
    /// `api` by default.
    pub kind: Option<TokenKind>,
    /// For an API token. By default, all but `test:write`.
    pub scopes: Option<Vec<Scope>>,
    /// Leave it out for every project, later ones included.
    pub project_ids: Option<Vec<ProjectId>>,
    pub expires_at: Option<crate::Timestamp>,
    /// For an API token: the runner of each job that names none.
    pub default_runner_id: Option<RunnerId>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct IssuedToken {
    /// The plain text, which is never shown again.
    #[schemars(with = "String")]
    pub secret: PlainSecret,
    #[serde(flatten)]
    pub token: Token,
}

impl Accounts {
    pub(crate) async fn list_tokens(&self, caller: &Caller) -> Result<Vec<Token>> {
        caller.authorise(Role::Admin, None)?;
        store::all(self.db().reader(), &caller.org).await
    }

    pub(crate) async fn token_makers(&self, caller: &Caller) -> Result<Vec<Maker>> {
        caller.authorise(Role::Admin, None)?;
        store::makers(self.db().reader(), &caller.org).await
    }

    /// Whoever holds an API token may know what it allows, whatever its scopes.
    pub(crate) async fn own_token(&self, plain: &PlainSecret) -> Result<Token> {
        self.valid_token(plain, TokenKind::Api).await
    }

    pub(crate) async fn create_token(&self, caller: &Caller, new: NewToken) -> Result<IssuedToken> {
        let creator = caller.person(Role::Admin)?;
        if new.kind == Some(TokenKind::Runner) && (new.scopes.is_some() || new.default_runner_id.is_some()) {
            return Err(Error::invalid("kind", "a runner token has no scopes and no default runner"));
        }
        if new.scopes.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid("scopes", "must hold a scope. Leave it out for the default ones"));
        }
        if new.project_ids.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid("project_ids", "must hold a project. Leave it out for all of them"));
        }
        if new.expires_at.is_some_and(|expiry| expiry <= self.now()) {
            return Err(Error::invalid("expires_at", "must be in the future"));
        }
        for project in new.project_ids.iter().flatten() {
            if !super::store::has_project(self.db().reader(), &caller.org, project).await? {
                return Err(Error::unknown("project"));
            }
        }
        if let Some(runner) = &new.default_runner_id {
            self.check_runner_exists(caller, runner).await?;
        }
        let mut tx = self.db().begin().await?;
        let issued = self.issue_token(&mut tx, caller.into(), &creator, new).await?;
        tx.commit().await?;
        Ok(issued)
    }

    pub(super) async fn issue_token(
        &self,
        tx: &mut Tx,
        actor: Actor,
        creator: &UserId,
        new: NewToken,
    ) -> Result<IssuedToken> {
        let kind = new.kind.unwrap_or(TokenKind::Api);
        let secret = new_credential(&kind.to_string());
        let scopes = match kind {
            TokenKind::Api => new.scopes.unwrap_or(Scope::DEFAULT.into()),
            TokenKind::Runner => Vec::new(),
        };
        let token = Token {
            id: new_id("tok"),
            org_id: actor.org.clone(),
            kind,
            name: checked_name("name", &new.name)?,
            hash: hash_credential(&secret),
            scopes: Json(scopes),
            project_ids: new.project_ids.map(Json),
            default_runner_id: new.default_runner_id,
            created_by: creator.clone(),
            created_at: self.now(),
            expires_at: new.expires_at,
            revoked_at: None,
            last_seen_at: None,
        };
        store::insert(tx, &token).await?;
        self.audit(tx, actor, creation_of(&token)).await?;
        Ok(IssuedToken { secret, token })
    }

    /// Gives the token a new plain text, and ends the old one at once. What it allows stays.
    pub(crate) async fn rotate_token(&self, caller: &Caller, id: &TokenId) -> Result<IssuedToken> {
        let token = self.token(caller, id).await?;
        let secret = new_credential(&token.kind.to_string());
        let token =
            Token { hash: hash_credential(&secret), created_by: caller.person(Role::Admin)?, ..token };
        let mut tx = self.db().begin().await?;
        if !store::replace_hash(&mut tx, &token, self.now()).await? {
            return Err(Error::Conflict(text!("token-has-ended")));
        }
        self.audit(&mut tx, caller, AuditAction::TokenRotated.of(id, &token.name)).await?;
        tx.commit().await?;
        Ok(IssuedToken { secret, token })
    }

    pub(crate) async fn revoke_token(&self, caller: &Caller, id: &TokenId) -> Result<()> {
        let token = self.token(caller, id).await?;
        let mut tx = self.db().begin().await?;
        if store::revoke(&mut tx, id, self.now()).await? {
            self.audit(&mut tx, caller, AuditAction::TokenRevoked.of(id, &token.name)).await?;
        }
        Ok(tx.commit().await?)
    }

    pub(crate) async fn set_default_runner(
        &self,
        caller: &Caller,
        id: &TokenId,
        runner: Option<&RunnerId>,
    ) -> Result<()> {
        let token = self.token(caller, id).await?;
        if token.kind == TokenKind::Runner {
            return Err(Error::Conflict("Only an API token has a default runner.".into()));
        }
        if let Some(runner) = runner {
            self.check_runner_exists(caller, runner).await?;
        }
        let mut tx = self.db().begin().await?;
        store::set_default_runner(&mut tx, id, runner).await?;
        let details = AuditDetails { runner_id: runner.cloned(), ..AuditDetails::default() };
        self.audit(&mut tx, caller, AuditAction::DefaultRunnerSet.of(id, &token.name).with(details)).await?;
        Ok(tx.commit().await?)
    }

    async fn check_runner_exists(&self, caller: &Caller, id: &RunnerId) -> Result<()> {
        let exists = super::store::has_runner(self.db().reader(), &caller.org, id, self.now()).await?;
        if exists { Ok(()) } else { Err(Error::unknown("runner")) }
    }

    pub(crate) async fn token(&self, caller: &Caller, id: &TokenId) -> Result<Token> {
        caller.authorise(Role::Admin, None)?;
        store::by_id(self.db().reader(), &caller.org, id).await?.ok_or_else(|| Error::unknown("token"))
    }

    pub(super) async fn valid_token(&self, plain: &PlainSecret, kind: TokenKind) -> Result<Token> {
        let refuse = |message: &str| Err(Error::Unauthenticated(message.into()));
        let (now, hash) = (self.now(), hash_credential(plain));
        let Some(token) = store::by_any_hash(self.db().reader(), &hash).await? else {
            return refuse("This server does not know that token. Check that it was copied whole.");
        };
        if token.revoked_at.is_some() {
            return refuse("This token was revoked. Ask an admin for a new one.");
        }
        if token.hash != hash {
            return refuse("This token was rotated. Ask an admin for its new text.");
        }
        if token.expires_at.is_some_and(|expiry| expiry <= now) {
            return refuse("This token has expired. Ask an admin for a new one.");
        }
        if token.kind != kind {
            return refuse(match kind {
                TokenKind::Api => "That is a runner token. Use an API token here.",
                TokenKind::Runner => "That is an API token. A runner needs a runner token.",
            });
        }
        match kind {
            TokenKind::Api => self.limiter().admit_caller(token.id.as_str())?,
            TokenKind::Runner => self.limiter().admit_runner(token.id.as_str())?,
        }
        if token.last_seen_at.is_none_or(|last| last + LAST_USE_PRECISION <= now) {
            commit!(self.db(), for token.id, |tx| store::note_use(tx, &token, now))?;
        }
        Ok(token)
    }
}

fn creation_of(token: &Token) -> Change {
    let (action, scopes) = match token.kind {
        TokenKind::Api => (AuditAction::ApiTokenCreated, Some(token.scopes.0.clone())),
        TokenKind::Runner => (AuditAction::RunnerTokenCreated, None),
    };
    action.of(&token.id, &token.name).with(AuditDetails {
        scopes,
        project_ids: token.project_ids.clone().map(|range| range.0),
        expires_at: token.expires_at,
        runner_id: token.default_runner_id.clone(),
        ..AuditDetails::default()
    })
}
