//! Who is asking, and whether they may.
//!
//! Every entrance turns its credential into a [`Caller`] or a [`RunnerCaller`]. Services look things up within the
//! caller's organisation, and then ask [`Caller::authorise`].

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use cuecast_protocol::runner::{Outdated, Versions};
use cuecast_protocol::{PlainSecret, RunnerId};
use sha2::{Digest, Sha256};
use url::Url;

use super::store::browsers;
use super::store::people::Person;
use super::tokens::TokenKind;
use super::{Accounts, sessions};
use crate::db::text_enum;
use crate::ids::{OrgId, ProjectId, TokenId, UserId};
use crate::text::text;
use crate::{Error, Result};

text_enum!(Scope {
    TestRead = "test:read",
    TestWrite = "test:write",
    RunCreate = "run:create",
    RunRead = "run:read",
    ReportRead = "report:read",
});
text_enum!(Role { Owner = "owner", Admin = "admin", Member = "member" });
text_enum!(
    /// The entrance that a request came through.
    Source { Console = "console", Mcp = "mcp", Api = "api", Cli = "cli" }
);

impl Scope {
    pub const DEFAULT: [Self; 4] = [Self::TestRead, Self::RunCreate, Self::RunRead, Self::ReportRead];
}

impl Role {
    fn includes(self, other: Self) -> bool {
        self == other || self == Self::Owner || other == Self::Member
    }
}

/// What an operation asks of its caller. Every person has every scope, and no token has a role.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    Scope(Scope),
    Role(Role),
}

impl From<Scope> for Need {
    fn from(scope: Scope) -> Self {
        Self::Scope(scope)
    }
}

impl From<Role> for Need {
    fn from(role: Role) -> Self {
        Self::Role(role)
    }
}

#[derive(Clone)]
pub(crate) struct Caller {
    pub org: OrgId,
    /// The id that the caller's runs and revisions are credited to.
    pub requester: String,
    /// A person's address, or a token's name.
    pub name: String,
    pub source: Source,
    /// This server, as the caller reaches it.
    pub server_url: Url,
    pub default_runner: Option<RunnerId>,
    /// The person, or whoever made the token.
    pub user: UserId,
    /// The hash of a person's session, which tells their browsers apart.
    pub session: Option<String>,
    grant: Grant,
}

#[derive(Clone)]
enum Grant {
    Person(Role),
    Token { scopes: Vec<Scope>, projects: Option<Vec<ProjectId>> },
}

/// May claim and report its organisation's jobs. A browser may also record: see [`Accounts::browser_owner`].
#[derive(Clone)]
pub(crate) struct RunnerCaller {
    pub org: OrgId,
    pub token: TokenId,
    /// Lets a long poll notice that its token was rotated or revoked while it waited.
    pub token_hash: String,
    /// Who paired this browser by signing in.
    pub owner: Option<UserId>,
}

impl Caller {
    /// `project` is `None` for what belongs to the whole organisation.
    pub fn authorise(&self, need: impl Into<Need>, project: Option<&ProjectId>) -> Result<()> {
        let refusal = match (&self.grant, need.into()) {
            (Grant::Person(role), Need::Role(needed)) if !role.includes(needed) => {
                text!("error-role", role = needed.to_string())
            }
            (Grant::Token { .. }, Need::Role(_)) => "No token can do this. Sign in as a person.".into(),
            (Grant::Token { scopes, .. }, Need::Scope(scope)) if !scopes.contains(&scope) => {
                format!("This token lacks the scope {scope}. Use one that has it.").into()
            }
            (Grant::Token { projects: Some(range), .. }, _)
                if project.is_some_and(|id| !range.contains(id)) =>
            {
                "This token does not reach that project. Use one that does.".into()
            }
            _ => return Ok(()),
        };
        Err(Error::Forbidden(refusal))
    }

    /// What it takes to write a case, or to propose a change to one: `test:write`, or else the scope for recording.
    pub fn authoring_scope(&self) -> Scope {
        if self.authorise(Scope::TestWrite, None).is_ok() { Scope::TestWrite } else { Scope::RunCreate }
    }

    /// Someone to credit with a change. It is authorised for nothing.
    pub fn credited(org: &OrgId, requester: &str, name: &str, source: Source) -> Self {
        Self {
            org: org.clone(),
            requester: requester.into(),
            name: name.into(),
            source,
            server_url: Url::parse("about:blank").expect("it is a URL"),
            default_runner: None,
            user: requester.into(),
            session: None,
            grant: Grant::Token { scopes: Vec::new(), projects: Some(Vec::new()) },
        }
    }

    /// The person who is asking, if they have at least this role.
    pub(super) fn person(&self, role: Role) -> Result<UserId> {
        self.authorise(role, None).map(|()| self.requester.as_str().into())
    }
}

impl RunnerCaller {
    pub(crate) fn check_protocol(&self, protocol: u32) -> Result<()> {
        let kind = if self.owner.is_some() { "browser" } else { "token" };
        Versions::ACCEPTED.check(protocol).map_err(|outdated| match outdated {
            Outdated::Runner => Error::RunnerOutdated(text!("runner-must-update", kind = kind)),
            Outdated::Server => {
                Error::invalid("protocol", "this runner is newer than the server. Upgrade the server")
            }
        })
    }
}

impl Person {
    pub(crate) fn caller(&self, source: Source, server_url: Url) -> Result<Caller> {
        let (org, role) = self.membership()?;
        let (requester, name, grant) = (self.user_id.to_string(), self.email.clone(), Grant::Person(role));
        let (user, session) = (self.user_id.clone(), Some(self.hash.clone()));
        Ok(Caller { org, requester, name, source, server_url, default_runner: None, user, session, grant })
    }
}

/// A token, a session or an invitation's code. The prefix tells people, and secret scanners, which.
pub(super) fn new_credential(kind: &str) -> PlainSecret {
    let random = BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>());
    PlainSecret::new(format!("cuecast_{kind}_{random}"))
}

/// A credential is 256 random bits, so a fast hash is enough.
pub(super) fn hash_credential(credential: &PlainSecret) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(credential.expose()))
}

impl Accounts {
    /// `credential` is an API token or a session.
    pub(crate) async fn authenticate(
        &self,
        credential: &PlainSecret,
        source: Source,
        server_url: Url,
    ) -> Result<Caller> {
        if sessions::is_session(credential) {
            return self.authenticate_person(credential).await?.caller(source, server_url);
        }
        let token = self.valid_token(credential, TokenKind::Api).await?;
        Ok(Caller {
            org: token.org_id,
            requester: token.id.to_string(),
            name: token.name,
            source,
            server_url,
            default_runner: token.default_runner_id,
            user: token.created_by,
            session: None,
            grant: Grant::Token { scopes: token.scopes.0, projects: token.project_ids.map(|range| range.0) },
        })
    }

    pub(crate) async fn authenticate_runner(&self, credential: &PlainSecret) -> Result<RunnerCaller> {
        if super::browsers::is_browser(credential) {
            return self.authenticate_browser(credential).await;
        }
        let token = self.valid_token(credential, TokenKind::Runner).await?;
        Ok(RunnerCaller { org: token.org_id, token: token.id, token_hash: token.hash, owner: None })
    }

    /// The person whose browser this is, in their present role, for what they do in its side panel. Their jobs go to
    /// that browser. A runner with a token has no owner, and is refused.
    pub(crate) async fn browser_owner(&self, runner: &RunnerCaller, server_url: Url) -> Result<Caller> {
        let refusal =
            "This needs a browser that was paired by signing in to the console, not by a runner token.";
        let owner = browsers::owner(self.db().reader(), &runner.token).await?;
        let owner = owner.ok_or_else(|| Error::Forbidden(refusal.into()))?;
        runner.check_protocol(owner.protocol)?;
        Ok(Caller {
            org: runner.org.clone(),
            requester: owner.user_id.to_string(),
            name: owner.email,
            source: Source::Console,
            server_url,
            default_runner: Some(owner.runner_id),
            user: owner.user_id,
            session: Some(owner.session_hash),
            grant: Grant::Person(owner.role),
        })
    }
}
