//! Who is asking, and whether they may.
//!
//! Every entrance turns its credential into a [`Caller`] or a [`RunnerCaller`]. Services look things up within the
//! caller's organisation, and then ask [`Caller::authorise`].

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use cuecast_protocol::PlainSecret;
use sha2::{Digest, Sha256};
use url::Url;

use super::store::{self, Token};
use crate::db::text_enum;
use crate::ids::{OrgId, ProjectId, TokenId};
use crate::{Error, Result, Server};

/// Noting every use would make each request a write.
const LAST_USE_PRECISION: Duration = Duration::from_secs(60);

text_enum!(Scope {
    TestRead = "test:read",
    TestWrite = "test:write",
    RunCreate = "run:create",
    RunRead = "run:read",
    ReportRead = "report:read",
});
text_enum!(TokenKind { Api = "api", Runner = "runner" });
text_enum!(Role { Owner = "owner", Admin = "admin", Member = "member" });
text_enum!(
    /// The entrance that a request came through.
    Source { Console = "console", Mcp = "mcp", Api = "api", Cli = "cli" }
);

impl Scope {
    pub const DEFAULT: [Self; 4] = [Self::TestRead, Self::RunCreate, Self::RunRead, Self::ReportRead];
}

#[derive(Clone)]
pub(crate) struct Caller {
    pub org: OrgId,
    /// The id that the caller's runs and revisions are credited to.
    pub requester: String,
    pub source: Source,
    /// This server, as the caller reaches it.
    pub server_url: Url,
    scopes: Vec<Scope>,
    projects: Option<Vec<ProjectId>>,
}

/// May claim and report its organisation's jobs, and nothing else.
#[derive(Clone)]
pub(crate) struct RunnerCaller {
    pub org: OrgId,
    pub token: TokenId,
}

impl Caller {
    /// `project` is `None` for what belongs to the whole organisation.
    pub fn authorise(&self, scope: Scope, project: Option<&ProjectId>) -> Result<()> {
        if !self.scopes.contains(&scope) {
            return Err(Error::Forbidden(format!(
                "This token lacks the scope {scope}. Use one that has it."
            )));
        }
        match (&self.projects, project) {
            (Some(range), Some(project)) if !range.contains(project) => {
                Err(Error::Forbidden("This token does not reach that project. Use one that does.".into()))
            }
            _ => Ok(()),
        }
    }
}

impl TokenKind {
    pub(super) fn generate(self) -> PlainSecret {
        let random = BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>());
        PlainSecret::new(format!("cuecast_{self}_{random}"))
    }
}

/// A token is 256 random bits, so a fast hash is enough.
pub(super) fn hash_token(token: &PlainSecret) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(token.expose()))
}

impl Server {
    pub(crate) async fn authenticate(
        &self,
        token: &PlainSecret,
        source: Source,
        server_url: Url,
    ) -> Result<Caller> {
        let token = self.valid_token(token, TokenKind::Api).await?;
        Ok(Caller {
            org: token.org_id,
            requester: token.id.to_string(),
            source,
            server_url,
            scopes: token.scopes.0,
            projects: token.project_ids.map(|range| range.0),
        })
    }

    pub(crate) async fn authenticate_runner(&self, token: &PlainSecret) -> Result<RunnerCaller> {
        let token = self.valid_token(token, TokenKind::Runner).await?;
        Ok(RunnerCaller { org: token.org_id, token: token.id })
    }

    async fn valid_token(&self, plain: &PlainSecret, kind: TokenKind) -> Result<Token> {
        let refuse = |message: &str| Err(Error::Unauthenticated(message.to_owned()));
        let now = self.now();
        let Some(token) = store::token_by_hash(self.db().reader(), &hash_token(plain)).await? else {
            return refuse("This server does not know that token. Check that it was copied whole.");
        };
        if token.revoked_at.is_some() {
            return refuse("This token was revoked. Ask an admin for a new one.");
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
        if token.last_used_at.is_none_or(|last| last + LAST_USE_PRECISION <= now) {
            let mut tx = self.db().begin().await?;
            store::note_token_use(&mut tx, &token.id, now).await?;
            tx.commit().await?;
        }
        Ok(token)
    }
}
