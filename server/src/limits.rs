//! How often a credential may ask, and how many jobs may wait. Each server counts for itself.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use governor::clock::{Clock, DefaultClock};
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, NotUntil, Quota, RateLimiter};

use crate::ids::OrgId;
use crate::text::text;
use crate::{Error, Result};

/// A whole fleet may share one runner token.
const RUNNER_TOKEN_FACTOR: NonZeroU32 = NonZeroU32::new(10).unwrap();
/// Tries of a password or a pairing code, from everyone together. Fewer than the server can hash, so that no queue builds up.
const STRANGERS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(1200).unwrap();
/// Counting a long queue for every submission would make each cost more than the last.
const RECOUNT_AFTER: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Limits {
    /// For each person and each API token. They may all come at once.
    pub requests_per_minute: NonZeroU32,
    /// For each organisation.
    pub queued_jobs: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        const {
            Self {
                requests_per_minute: NonZeroU32::new(60_000).unwrap(),
                queued_jobs: NonZeroU32::new(50_000).unwrap(),
            }
        }
    }
}

pub(crate) struct Limiter {
    callers: DefaultKeyedRateLimiter<String>,
    runner_tokens: DefaultKeyedRateLimiter<String>,
    strangers: DefaultDirectRateLimiter,
    most_queued: u32,
    queues: Mutex<HashMap<OrgId, Depth>>,
}

struct Depth {
    /// Those that were counted, and those that this server has let in since.
    jobs: u32,
    counted_at: Instant,
}

impl Limiter {
    pub fn new(limits: Limits) -> Self {
        let for_runners = limits.requests_per_minute.saturating_mul(RUNNER_TOKEN_FACTOR);
        Self {
            callers: RateLimiter::keyed(Quota::per_minute(limits.requests_per_minute)),
            runner_tokens: RateLimiter::keyed(Quota::per_minute(for_runners)),
            strangers: RateLimiter::direct(Quota::per_minute(STRANGERS_PER_MINUTE)),
            most_queued: limits.queued_jobs.get(),
            queues: Mutex::default(),
        }
    }

    /// `id` is that of a user or a token that has been authenticated, so nobody can spend another's allowance.
    pub fn admit_caller(&self, id: &str) -> Result<()> {
        admit(&self.callers, id)
    }

    pub fn admit_runner(&self, token: &str) -> Result<()> {
        admit(&self.runner_tokens, token)
    }

    pub fn admit_stranger(&self) -> Result<()> {
        self.strangers.check().map_err(too_many)
    }

    /// Lets one more job in, unless `queued` are as many as may wait.
    pub fn admit_job(&self, org: &OrgId, queued: u32) -> Result<()> {
        self.queues().insert(org.clone(), Depth { jobs: queued + 1, counted_at: Instant::now() });
        if queued >= self.most_queued {
            return Err(Error::Conflict(text!("queue-full", most = self.most_queued)));
        }
        Ok(())
    }

    /// Lets one more job in. False if the queue has to be counted first.
    pub fn takes_known_room(&self, org: &OrgId) -> bool {
        let mut queues = self.queues();
        let has_room =
            |depth: &&mut Depth| depth.jobs < self.most_queued && depth.counted_at.elapsed() < RECOUNT_AFTER;
        queues.get_mut(org).filter(has_room).map(|depth| depth.jobs += 1).is_some()
    }

    fn queues(&self) -> MutexGuard<'_, HashMap<OrgId, Depth>> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn admit(limiter: &DefaultKeyedRateLimiter<String>, id: &str) -> Result<()> {
    tracing::Span::current().record("caller", id);
    limiter.check_key(&id.to_owned()).map_err(too_many)
}

fn too_many(refusal: NotUntil<<DefaultClock as Clock>::Instant>) -> Error {
    Error::TooManyRequests {
        retry_seconds: refusal.wait_time_from(DefaultClock::default().now()).as_secs() + 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_passwords_is_refused_past_its_allowance() {
        let limiter = Limiter::new(Limits::default());
        let admitted = (0..100_000).take_while(|_| limiter.admit_stranger().is_ok()).count();
        assert!((1200..100_000).contains(&admitted), "{admitted}");
    }
}
