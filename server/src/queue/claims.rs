//! A runner's poll for a job.

use std::time::Duration;

use cuecast_protocol::runner::{Claim, Claimed, Lease};

use super::leases::poll_time;
use super::runners::{Presence, unregistered};
use super::store::runners::Claimant;
use super::{Assignment, JobRow, Queue, store};
use crate::accounts::RunnerCaller;
use crate::db::wakeups::{Place, Poller, Topic, Watch};
use crate::error::checked_name;
use crate::ids::new_id;
use crate::status::Ending;
use crate::{Error, Result};

/// How soon a browser's poll ends after its pairing, so that it shows that, or takes up its next one.
const PAIRING_RECHECK: Duration = Duration::from_secs(1);

enum Attempt {
    Took(Box<JobRow>),
    Nothing(Poller),
    /// The runner is outdated, or it or its token is no longer good. It learns which by registering again.
    Refused,
}

impl Queue {
    pub(crate) async fn claim(&self, caller: &RunnerCaller, claim: &Claim) -> Result<Claimed> {
        checked_name("claim_id", &claim.claim_id)?;
        let mut presence = self.presence(&claim.runner_id, poll_time(claim.wait_ms));
        let lease = self.poll(caller, claim, &mut presence).await;
        presence.answered();
        Ok(Claimed { lease: lease? })
    }

    async fn poll(
        &self,
        caller: &RunnerCaller,
        claim: &Claim,
        presence: &mut Presence,
    ) -> Result<Option<Lease>> {
        let (pollers, wait) = (&self.wakeups().pollers, poll_time(claim.wait_ms));
        let watch = self.wakeups().watch(Topic::Runner(claim.runner_id.clone()), Some(wait));
        let mut watch = watch.rechecking_every(if caller.owner.is_some() { PAIRING_RECHECK } else { wait });
        let mut place: Option<Place<'_>> = None;
        loop {
            let missed = pollers.missed(&caller.org);
            let poller = match self.try_claim(caller, claim, presence).await? {
                Attempt::Refused if presence.is_stored() => return Ok(None),
                Attempt::Refused => return Err(unregistered()),
                Attempt::Nothing(poller) => poller,
                Attempt::Took(job) => {
                    place.take().into_iter().for_each(Place::spent);
                    match self.hand_over(*job).await? {
                        None => continue,
                        lease => return Ok(lease),
                    }
                }
            };
            place.take().into_iter().for_each(Place::spent);
            if watch.is_over() {
                return Ok(None);
            }
            place = pollers.join(&caller.org, poller.clone(), missed);
            if let Some(place) = &mut place
                && !self.await_work(caller, claim, &poller, place, &mut watch).await?
            {
                return Ok(None);
            }
        }
    }

    /// True when a job is on offer or the runner's standing has changed, and false when the poll is over.
    async fn await_work(
        &self,
        caller: &RunnerCaller,
        claim: &Claim,
        poller: &Poller,
        place: &mut Place<'_>,
        watch: &mut Watch,
    ) -> Result<bool> {
        loop {
            let goes_on = tokio::select! {
                () = place.offered() => return Ok(true),
                goes_on = watch.next() => goes_on,
            };
            if !goes_on || watch.is_over() {
                return Ok(false);
            }
            let present = store::runners::claimant(self.db().reader(), caller, claim, self.now()).await?;
            if present.is_none_or(|present| present.poller != *poller) {
                return Ok(true);
            }
        }
    }

    async fn try_claim(
        &self,
        caller: &RunnerCaller,
        claim: &Claim,
        presence: &mut Presence,
    ) -> Result<Attempt> {
        // One at a time for each runner, so that a claim which is repeated on another server gets the same lease.
        let mut tx = self.db().begin_for(claim.runner_id.as_str()).await?;
        let (now, expiry) = (self.now(), self.lease_expiry());
        let Some(Claimant { poller, held }) = store::runners::claimant(&mut *tx, caller, claim, now).await?
        else {
            return Ok(Attempt::Refused);
        };
        let job = match &held {
            Some(job) => store::reclaim(&mut tx, job, expiry).await?,
            None => store::claim(&mut tx, &caller.org, &poller, claim, &new_id("lease"), now, expiry).await?,
        };
        match &job {
            Some(_) if held.is_some() => {}
            Some(job) => {
                self.handler(job).note_start(&mut tx, job).await?;
                tx.announce(Topic::Task(job.task_id.clone()));
            }
            None => presence.store(&mut tx, caller).await?,
        }
        tx.commit().await?;
        Ok(job.map_or(Attempt::Nothing(poller), |job| Attempt::Took(Box::new(job))))
    }

    async fn hand_over(&self, row: JobRow) -> Result<Option<Lease>> {
        let Assignment { name, requester, job } = match self.handler(&row).describe(&row).await {
            Ok(assignment) => assignment,
            // The runner repeats its claim, and gets this lease then.
            Err(error @ Error::Unreachable(_)) => return Err(error),
            Err(error) => return self.abandon(&row, &error).await.map(|()| None),
        };
        let ttl_ms = self.lease_ttl().as_millis() as u32;
        Ok(row.lease_id.map(|id| Lease { id, ttl_ms, name, requester, job }))
    }

    /// Ends a job that cannot be handed over. Otherwise its runner would ask for it again and again.
    async fn abandon(&self, job: &JobRow, error: &Error) -> Result<()> {
        let mut tx = self.db().begin().await?;
        self.stop_job(&mut tx, &job.id, Ending::Unreadable { problem: error.text() }).await?;
        store::set_lease_expiry(&mut tx, &job.id, None).await?;
        Ok(tx.commit().await?)
    }
}
