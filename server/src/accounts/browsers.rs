//! Pairing by signing in: a session vouches for its browser with a one-time code, which buys a credential.
//!
//! The credential does not end with the session's fortnight, or an everyday browser would drop out unnoticed. It ends
//! on signing out, switching organisation, leaving it, a new password, revocation, and a month without use.

use std::time::Duration;

use cuecast_protocol::runner::{Pair, Paired, Register};
use cuecast_protocol::{PlainSecret, text};

use super::Accounts;
use super::access::{RunnerCaller, hash_credential, new_credential};
use super::audit::{Actor, AuditAction};
use super::store::people::{self, Person};
use super::store::{browsers as store, tokens};
use super::tokens::LAST_USE_PRECISION;
use crate::db::{Tx, commit};
use crate::ids::{TokenId, new_id};
use crate::{Error, Result};

const CODE_LIFETIME: Duration = Duration::from_secs(60);
const IDLE_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) fn is_browser(credential: &PlainSecret) -> bool {
    credential.expose().starts_with("cuecast_browser_")
}

fn revoked() -> Error {
    Error::Forbidden(text!("browser-revoked"))
}

impl Accounts {
    /// A code for this session's browser, unless the pairing that it holds is already the right one.
    pub(crate) async fn offer_pairing(
        &self,
        person: &Person,
        held: Option<&TokenId>,
    ) -> Result<Option<PlainSecret>> {
        person.membership()?;
        if let Some(held) = held
            && store::is_current(self.db().reader(), held, person).await?
        {
            return Ok(None);
        }
        let code = new_credential("pairing");
        let (hash, expiry) = (hash_credential(&code), self.now() + CODE_LIFETIME);
        commit!(self.db(), |tx| store::set_code(tx, &person.hash, &hash, expiry))?;
        Ok(Some(code))
    }

    /// `enrol` makes the browser a runner, given its owner's address. It says false of one that was revoked.
    pub(crate) async fn pair_browser(
        &self,
        Pair { code, device }: Pair,
        enrol: impl AsyncFnOnce(&mut Tx, &RunnerCaller, &str, Register) -> Result<bool>,
    ) -> Result<Paired> {
        let spent = || Error::Unauthenticated(text!("pairing-code-spent"));
        self.limiter().admit_stranger()?;
        let now = self.now();
        let mut tx = self.db().begin().await?;
        let session = store::take_code(&mut tx, &hash_credential(&code), now).await?.ok_or_else(spent)?;
        let person = people::person(&mut *tx, &session, now).await?.ok_or_else(spent)?;
        let credential = new_credential("browser");
        let browser = RunnerCaller {
            org: person.membership().map_err(|_| spent())?.0,
            token: new_id("tok"),
            token_hash: hash_credential(&credential),
            owner: Some(person.user_id.clone()),
        };
        store::unpair_session(&mut tx, &session, None, now).await?;
        store::insert(&mut tx, &browser, &session, now, now + IDLE_LIFETIME).await?;
        let pairing = AuditAction::BrowserPaired.of(&browser.token, device.name.trim());
        if !enrol(&mut tx, &browser, &person.email, device).await? {
            return Err(revoked());
        }
        self.audit(&mut tx, Actor::person(&browser.org, &person.user_id, &person.email), pairing).await?;
        store::delete_replaced(&mut tx).await?;
        tx.commit().await?;
        Ok(Paired { credential, pairing_id: browser.token.to_string() })
    }

    /// The browser gives its credential up, for another server or another sign-in.
    pub(crate) async fn unpair_browser(&self, caller: &RunnerCaller) -> Result<()> {
        if caller.owner.is_none() {
            return Err(Error::Forbidden("Only an admin can revoke a runner token.".into()));
        }
        commit!(self.db(), |tx| tokens::revoke(tx, &caller.token, self.now()))
    }

    pub(super) async fn authenticate_browser(&self, credential: &PlainSecret) -> Result<RunnerCaller> {
        let ended = || Error::Unauthenticated(text!("browser-signed-out"));
        let (now, token_hash) = (self.now(), hash_credential(credential));
        let found = store::by_hash(self.db().reader(), &token_hash).await?.ok_or_else(ended)?;
        if found.runner_revoked_at.is_some() {
            return Err(revoked());
        }
        if found.revoked_at.is_some() || found.expires_at <= now {
            return Err(ended());
        }
        self.limiter().admit_runner(found.id.as_str())?;
        if found.last_seen_at + LAST_USE_PRECISION <= now {
            commit!(self.db(), for found.id, |tx| store::extend(tx, &found.id, now, now + IDLE_LIFETIME))?;
        }
        Ok(RunnerCaller { org: found.org_id, token: found.id, token_hash, owner: Some(found.created_by) })
    }
}
