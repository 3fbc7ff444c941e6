//! Passwords: hashing, checking at a limited rate, changing and resetting.

use std::time::Duration;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Semaphore;

use super::Accounts;
use super::audit::{Actor, AuditAction};
use super::setup::checked_email;
use super::store::browsers;
use super::store::people::{self, Person, User};
use crate::db::{Tx, commit};
use crate::ids::{OrgId, UserId};
use crate::text::text;
use crate::{Error, Result};

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=1024;
const MAX_ATTEMPTS: u32 = 10;
const ATTEMPT_WINDOW: Duration = Duration::from_secs(5 * 60);

/// Each hash takes 19 MB and a core, so a flood of sign-ins has to queue.
static HASHING: Semaphore = Semaphore::const_new(2);

impl Accounts {
    /// An unknown address takes as long as a wrong password, and gets the same answer.
    pub(super) async fn check_password(&self, email: &str, password: &SecretString) -> Result<User> {
        self.limiter().admit_stranger()?;
        let (subject, now) = (self.attempt_subject(email)?, self.now());
        // Counted before it is checked, so that attempts made at once cannot pass the limit.
        let mut tx = self.db().begin().await?;
        let tally = people::count_attempt(&mut tx, &subject, now, now + ATTEMPT_WINDOW).await?;
        tx.commit().await?;
        if tally.attempts > MAX_ATTEMPTS {
            let seconds = tally.resets_at.millis_since(now).div_ceil(1000);
            return Err(Error::TooManyAttempts(text!("too-many-passwords", seconds = seconds)));
        }
        let user = people::user_by_email(self.db().reader(), email).await?;
        let hash = user.as_ref().map(|user| user.password_hash.clone());
        let is_right = with_argon2(password, move |argon2, password| match hash {
            Some(hash) => argon2.verify_password(password, hash.as_str()).ok(),
            None => argon2.hash_password(password).ok().and(None),
        });
        let (Some(()), Some(user)) = (is_right.await, user) else {
            return Err(Error::Unauthenticated(text!("wrong-sign-in")));
        };
        commit!(self.db(), |tx| people::forget_attempts(tx, &subject))?;
        Ok(user)
    }

    /// Ends the person's other sessions.
    pub(crate) async fn change_password(
        &self,
        person: &Person,
        current: &SecretString,
        new: &SecretString,
    ) -> Result<()> {
        let user = self.check_password(&person.email, current).await.map_err(|error| match error {
            Error::Unauthenticated(_) => Error::invalid("current_password", text!("is-wrong")),
            error => error,
        })?;
        let hash = hash_password("new_password", new).await?;
        let mut tx = self.db().begin().await?;
        people::set_password(&mut tx, &user.id, &hash, &person.hash).await?;
        browsers::unpair_others(&mut tx, &user.id, &person.hash, self.now()).await?;
        let actor = |org: &OrgId| Actor::person(org, &user.id, &person.email);
        self.audit_password(&mut tx, &user.id, &person.email, actor).await?;
        Ok(tx.commit().await?)
    }

    /// For whoever holds the data folder. Ends all of the user's sessions, and lifts the limit on attempts.
    pub async fn reset_password(&self, email: &str, password: &SecretString) -> Result<()> {
        let email = checked_email(email)?;
        let user = people::user_by_email(self.db().reader(), &email).await?;
        let user = user.ok_or_else(|| {
            Error::NotFound(
                format!("{email} has no account here. Check the address and the data folder.").into(),
            )
        })?;
        let hash = hash_password("password", password).await?;
        let mut tx = self.db().begin().await?;
        people::set_password(&mut tx, &user.id, &hash, "").await?;
        browsers::unpair_others(&mut tx, &user.id, "", self.now()).await?;
        people::forget_attempts(&mut tx, &self.attempt_subject(&email)?).await?;
        self.audit_password(&mut tx, &user.id, &email, Actor::operator).await?;
        Ok(tx.commit().await?)
    }

    /// One password opens all of a user's organisations, so each of them is told.
    async fn audit_password(
        &self,
        tx: &mut Tx,
        user: &UserId,
        email: &str,
        actor: impl Fn(&OrgId) -> Actor,
    ) -> Result<()> {
        for membership in people::memberships(&mut **tx, user).await? {
            self.audit(tx, actor(&membership.id), AuditAction::PasswordChanged.of(user, email)).await?;
        }
        Ok(())
    }

    fn attempt_subject(&self, email: &str) -> Result<String> {
        self.vault().sign("password attempt", &email)
    }
}

pub(super) async fn hash_password(field: &str, password: &SecretString) -> Result<String> {
    if !PASSWORD_CHARS.contains(&password.expose_secret().chars().count()) {
        let (least, most) = PASSWORD_CHARS.into_inner();
        return Err(Error::invalid(field, text!("must-be-password", least = least, most = most)));
    }
    let hash =
        with_argon2(password, |argon2, password| Some(argon2.hash_password(password).ok()?.to_string()));
    hash.await.ok_or_else(|| Error::invalid(field, "could not be hashed"))
}

async fn with_argon2<T: Send + 'static>(
    password: &SecretString,
    work: impl FnOnce(Argon2<'_>, &[u8]) -> Option<T> + Send + 'static,
) -> Option<T> {
    let (turn, password) = (HASHING.acquire().await.ok()?, password.clone());
    let task = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work(Argon2::default(), password.expose_secret().as_bytes())
    });
    task.await.ok()?
}
