//! Whether a job may still send input: only while its lease is certain to hold.
//!
//! A job that is cancelled or out of time is *stopped*, and may still clean up for a while. One that has lost its lease,
//! or that the browser's owner has ended, is *revoked*, and may send nothing.

use std::cell::{Cell, RefCell};

use cuecast_protocol::runner::StopReason;
use cuecast_protocol::{CLEANUP_LIMIT_MS, Failure, FailureKind, Text, text};

use crate::host::{Clock, Millis, Signal, within};

/// Lets the server end a job at its time limit first, since only the server knows the limit exactly.
const LIMIT_GRACE: Millis = 2_000;

const CLEANUP_LIMIT: Millis = CLEANUP_LIMIT_MS as Millis;

const TICK: Millis = 1_000;
/// A jump of the clock by this much, or by half of a short lease, counts as a freeze.
const SHORTEST_FREEZE: Millis = 10_000;

/// A time in which the runner did not run at all: its process was stopped, or its computer slept.
#[derive(Clone, Copy)]
struct Freeze {
    began_at: Millis,
    ended_at: Millis,
}

pub struct Permit {
    pub ttl: Millis,
    /// No later than the moment at which the server last renewed the lease.
    renewed_at: Cell<Millis>,
    limit_at: Millis,
    awake_at: Cell<Millis>,
    last_freeze: Cell<Option<Freeze>>,
    /// The first reason to stop, whether or not it also revoked the permit.
    stopped: RefCell<Option<Text>>,
    revoked: RefCell<Option<Text>>,
    /// No clean-up of the job may act after this.
    last_cleanup_at: Cell<Millis>,
    /// The limit of the clean-up that is under way.
    cleanup_ends_at: Cell<Option<Millis>>,
    change: Signal,
}

impl Permit {
    pub fn new(now: Millis, ttl: Millis, time_left: Millis) -> Self {
        Self {
            ttl,
            renewed_at: Cell::new(now),
            limit_at: now + time_left + LIMIT_GRACE,
            awake_at: Cell::new(now),
            last_freeze: Cell::default(),
            stopped: RefCell::default(),
            revoked: RefCell::default(),
            last_cleanup_at: Cell::new(now + time_left + CLEANUP_LIMIT),
            cleanup_ends_at: Cell::default(),
            change: Signal::default(),
        }
    }

    /// The last fifth of a lease is a margin for input that is already on its way.
    fn acting_ends_at(&self) -> Millis {
        self.renewed_at.get() + self.ttl - self.ttl / 5
    }

    /// The server has given the lease up by now, unless a heartbeat got through unanswered.
    pub fn has_lapsed(&self, now: Millis) -> bool {
        now >= self.renewed_at.get() + self.ttl
    }

    /// `sent_at` is when the heartbeat that the server answered was sent.
    pub fn renew(&self, sent_at: Millis) {
        self.renewed_at.set(sent_at);
    }

    /// The server has answered a heartbeat that was sent after `moment`.
    pub fn was_renewed_after(&self, moment: Millis) -> bool {
        self.renewed_at.get() > moment
    }

    /// For how many seconds the runner was frozen, if it has been since `moment`.
    pub fn freeze_since(&self, moment: Millis, now: Millis) -> Option<u64> {
        self.note_awake(now);
        let Freeze { began_at, ended_at } = self.last_freeze.get().filter(|it| it.ended_at > moment)?;
        Some((ended_at - began_at) / 1_000)
    }

    fn note_awake(&self, now: Millis) {
        let began_at = self.awake_at.replace(now);
        if now.saturating_sub(began_at) >= SHORTEST_FREEZE.min(self.ttl / 2) {
            self.last_freeze.set(Some(Freeze { began_at, ended_at: now }));
        }
    }

    /// A freeze shows only as a tick that comes late.
    pub async fn watch_for_freezes(&self, clock: &impl Clock) {
        loop {
            self.note_awake(clock.now());
            clock.sleep(TICK).await;
        }
    }

    /// Clean-up may go on until `cleanup_until`.
    pub fn stop(&self, reason: StopReason, cleanup_until: Option<Millis>) {
        let reason = match reason {
            StopReason::TimedOut => text!("stopped-timed-out"),
            StopReason::Finished => text!("stopped-saved"),
            StopReason::Cancelled => text!("stopped-cancelled"),
        };
        let Some(until) = cleanup_until else { return self.revoke(reason) };
        self.last_cleanup_at.set(until.min(self.last_cleanup_at.get()));
        self.note_stop(reason);
    }

    /// The first reason stands, and no later heartbeat brings the permit back.
    pub fn revoke(&self, reason: Text) {
        self.revoked.borrow_mut().get_or_insert(reason.clone());
        self.note_stop(reason);
    }

    fn note_stop(&self, reason: Text) {
        self.stopped.borrow_mut().get_or_insert(reason);
        self.change.raise();
    }

    /// Runs `cleanup` under the limit for clean-up, in place of the job's.
    pub async fn during_cleanup<T>(&self, now: Millis, cleanup: impl Future<Output = T>) -> T {
        let outer = self.cleanup_ends_at.replace(Some(now + CLEANUP_LIMIT));
        let result = cleanup.await;
        self.cleanup_ends_at.set(outer);
        result
    }

    pub fn is_cleaning_up(&self) -> bool {
        self.cleanup_ends_at.get().is_some()
    }

    /// The time limit that applies now.
    fn deadline(&self) -> Millis {
        self.cleanup_ends_at.get().map_or(self.limit_at, |own| own.min(self.last_cleanup_at.get()))
    }

    /// Asked just before each input, since timers can fire late.
    pub fn check(&self, now: Millis) -> Result<(), Failure> {
        if now >= self.limit_at && self.stopped.borrow().is_none() {
            self.note_stop(text!("stopped-timed-out"));
        }
        if now >= self.acting_ends_at() && self.revoked.borrow().is_none() {
            self.revoke(match self.freeze_since(self.renewed_at.get(), now) {
                Some(seconds) => text!("stopped-frozen", seconds = seconds),
                None => text!("stopped-unreachable"),
            });
        }
        let reason = if !self.is_cleaning_up() {
            self.stopped.borrow().clone()
        } else if now >= self.deadline() {
            Some(text!("stopped-cleanup-limit", seconds = CLEANUP_LIMIT / 1_000))
        } else {
            self.revoked.borrow().clone()
        };
        reason.map_or(Ok(()), |reason| Err(Failure::new(FailureKind::Stopped, reason)))
    }

    pub async fn ended(&self, clock: &impl Clock) -> Failure {
        loop {
            let now = clock.now();
            if let Err(failure) = self.check(now) {
                return failure;
            }
            within(clock, self.acting_ends_at().min(self.deadline()) - now, self.change.raised()).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn acting_stops_before_the_lease_expires() {
        let permit = Permit::new(0, 30_000, 600_000);
        (0..24).for_each(|second| permit.note_awake(second * TICK));
        assert!(permit.check(23_999).is_ok());
        assert!(permit.check(24_000).unwrap_err().message.to_string().contains("could not reach the server"));
        assert!(!permit.has_lapsed(24_000));
    }

    #[test]
    fn a_runner_that_was_frozen_does_not_blame_the_server() {
        let permit = Permit::new(0, 30_000, 600_000);
        permit.note_awake(1_000);
        let message = permit.check(26_000).unwrap_err().message;
        assert!(
            message.to_string().starts_with("The runner was frozen, or its computer slept, for about 25 s.")
        );
    }

    #[test]
    fn a_freeze_explains_nothing_that_began_after_it() {
        let permit = Permit::new(0, 30_000, 600_000);
        assert!(permit.freeze_since(0, 12_000).is_some());
        assert!(permit.freeze_since(12_000, 13_000).is_none());
    }

    #[test]
    fn a_late_renewal_does_not_bring_an_ended_permit_back() {
        let permit = Permit::new(0, 30_000, 600_000);
        assert!(permit.check(25_000).is_err());
        permit.renew(25_000);
        assert!(permit.check(25_001).is_err());
    }

    #[test]
    fn the_first_reason_to_stop_is_the_one_reported() {
        let permit = Permit::new(0, 30_000, 1_000);
        permit.stop(StopReason::Cancelled, None);
        assert_eq!(permit.check(10_000).unwrap_err().message.to_string(), "The job was cancelled.");
    }

    fn may_clean_up(permit: &Permit, began_at: Millis, now: Millis) -> bool {
        permit.during_cleanup(began_at, async { permit.check(now).is_ok() }).now_or_never().unwrap()
    }

    #[test]
    fn only_clean_up_acts_after_a_stop_and_only_for_as_long_as_the_server_allows() {
        let permit = Permit::new(0, 30_000, 600_000);
        permit.stop(StopReason::Cancelled, Some(5_000));
        assert!(may_clean_up(&permit, 1_000, 4_999));
        assert!(permit.check(4_999).is_err());
        permit.stop(StopReason::Cancelled, Some(9_000));
        assert!(!may_clean_up(&permit, 1_000, 5_000));
    }

    #[test]
    fn clean_up_outlasts_the_limit_of_its_job_but_not_its_own() {
        let permit = Permit::new(0, 3_000_000, 10_000);
        assert!(may_clean_up(&permit, 1_000, CLEANUP_LIMIT + 999));
        assert!(!may_clean_up(&permit, 1_000, CLEANUP_LIMIT + 1_000));
        assert!(!may_clean_up(&permit, 60_000, CLEANUP_LIMIT + 10_000));
    }

    #[test]
    fn clean_up_needs_a_lease_and_ends_with_a_revocation() {
        assert!(!may_clean_up(&Permit::new(0, 30_000, 600_000), 0, 24_000));
        let permit = Permit::new(0, 30_000, 600_000);
        permit.revoke(text!("stopped-in-panel"));
        permit.stop(StopReason::Cancelled, Some(5_000));
        assert!(!may_clean_up(&permit, 0, 1));
    }
}
