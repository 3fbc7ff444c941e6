//! The idle runners that poll this server. A new job wakes the one that has waited longest of those that may take it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cuecast_protocol::RunnerId;
use cuecast_protocol::runner::Takes;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::db::{Json, row};
use crate::ids::{OrgId, ProjectId, UserId};

row!(
    /// What decides which runners may take a queued job.
    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    Offer {
        org_id: OrgId,
        project_id: ProjectId,
        pinned_runner_id: Option<RunnerId>,
        requester: String,
        /// The requester, or whoever made that token.
        user_id: UserId,
    }
);

row!(
    /// What decides which jobs a runner may take.
    #[derive(Clone, PartialEq)]
    Poller {
        id: RunnerId,
        takes: Takes,
        owner_id: Option<UserId>,
        project_ids: Option<Json<Vec<ProjectId>>>,
        reserved: bool,
    }
);

#[derive(Default)]
pub(crate) struct Pollers(Mutex<HashMap<OrgId, Line>>);

#[derive(Default)]
struct Line {
    waiting: BTreeMap<u64, (Poller, oneshot::Sender<Offer>)>,
    next_number: u64,
    /// How many offers have found nobody.
    missed: u64,
}

/// A poller's place in the line. Dropping it hands an offer that is not [spent](Self::spent) to the next.
pub(crate) struct Place<'a> {
    pollers: &'a Pollers,
    org: OrgId,
    number: u64,
    offers: oneshot::Receiver<Offer>,
    offer: Option<Offer>,
}

impl Poller {
    /// The query of a claim applies the same rules, and has the last word.
    pub fn may_take(&self, job: &Offer) -> bool {
        let is_named = job.pinned_runner_id.as_ref() == Some(&self.id);
        let is_owners = |owner: &UserId| owner.as_str() == job.requester || is_named && *owner == job.user_id;
        (is_named || job.pinned_runner_id.is_none() && !self.reserved)
            && self.project_ids.as_ref().is_none_or(|range| range.0.contains(&job.project_id))
            && (self.takes == Takes::All
                || self.takes == Takes::Own && self.owner_id.as_ref().is_some_and(is_owners))
    }
}

impl Pollers {
    /// Take it before looking at the queue, and give it to [`Self::join`].
    pub fn missed(&self, org: &OrgId) -> u64 {
        self.lines().get(org).map_or(0, |line| line.missed)
    }

    /// `None` if a job has come since `missed` was taken, so that the queue is worth another look.
    pub fn join(&self, org: &OrgId, poller: Poller, missed: u64) -> Option<Place<'_>> {
        let mut lines = self.lines();
        let line = lines.entry(org.clone()).or_default();
        if line.missed != missed {
            return None;
        }
        let (sender, offers) = oneshot::channel();
        line.next_number += 1;
        line.waiting.insert(line.next_number, (poller, sender));
        Some(Place { pollers: self, org: org.clone(), number: line.next_number, offers, offer: None })
    }

    /// False if nobody here may take the job.
    pub fn offer(&self, job: &Offer) -> bool {
        let mut lines = self.lines();
        let line = lines.entry(job.org_id.clone()).or_default();
        let first = line.waiting.extract_if(.., |_, (poller, _)| poller.may_take(job)).next();
        let is_taken = first.is_some_and(|(_, (_, sender))| sender.send(job.clone()).is_ok());
        line.missed += u64::from(!is_taken);
        is_taken
    }

    pub fn is_empty(&self) -> bool {
        self.lines().values().all(|line| line.waiting.is_empty())
    }

    fn lines(&self) -> MutexGuard<'_, HashMap<OrgId, Line>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Place<'_> {
    pub async fn offered(&mut self) {
        self.offer = (&mut self.offers).await.ok();
    }

    /// The runner has looked for the job that it was offered.
    pub fn spent(mut self) {
        self.offer = None;
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        if let Some(line) = self.pollers.lines().get_mut(&self.org) {
            line.waiting.remove(&self.number);
        }
        if let Some(offer) = self.offer.take().or_else(|| self.offers.try_recv().ok()) {
            self.pollers.offer(&offer);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn poller(id: &str, takes: Takes) -> Poller {
        Poller { id: id.into(), takes, owner_id: Some("ann".into()), project_ids: None, reserved: false }
    }

    fn job(requester: &str, pinned: Option<&str>) -> Offer {
        Offer {
            org_id: "org".into(),
            project_id: "shop".into(),
            pinned_runner_id: pinned.map(Into::into),
            requester: requester.into(),
            user_id: "ann".into(),
        }
    }

    #[test]
    fn a_job_wakes_only_the_first_poller_that_may_take_it() {
        let elsewhere = Poller { project_ids: Some(Json(vec!["blog".into()])), ..poller("0", Takes::All) };
        let kinds = [Takes::None, Takes::Own, Takes::All, Takes::All];
        let others = (1..).zip(kinds).map(|(id, takes)| poller(&format!("{id}"), takes));
        let reserved = Poller { reserved: true, ..poller("5", Takes::All) };
        let all: Vec<_> = [elsewhere].into_iter().chain(others).chain([reserved]).collect();
        for (job, woken) in [
            (job("token", None), Some(3)),
            (job("ann", None), Some(2)),
            (job("token", Some("2")), Some(2)),
            (job("token", Some("4")), Some(4)),
            (job("token", Some("5")), Some(5)),
            (job("token", Some("1")), None),
            (Offer { user_id: "bob".into(), ..job("token", Some("2")) }, None),
            (Offer { org_id: "other".into(), ..job("token", None) }, None),
        ] {
            let pollers = Pollers::default();
            let mut places: Vec<_> =
                all.iter().map(|each| pollers.join(&"org".into(), each.clone(), 0).unwrap()).collect();
            assert_eq!(pollers.offer(&job), woken.is_some());
            let found = (0..all.len()).filter(|&index| places[index].offered().now_or_never().is_some());
            assert_eq!(found.collect::<Vec<_>>(), Vec::from_iter(woken));
        }
    }

    #[test]
    fn a_poller_that_leaves_hands_its_offer_on_unless_it_has_looked() {
        let pollers = Pollers::default();
        let join = |id| pollers.join(&"org".into(), poller(id, Takes::All), 0).unwrap();
        let (first, mut second, mut third) = (join("1"), join("2"), join("3"));
        pollers.offer(&job("token", None));
        drop(first);
        assert!(second.offered().now_or_never().is_some());
        second.spent();
        assert!(third.offered().now_or_never().is_none());
    }

    #[test]
    fn a_job_that_comes_while_a_poller_is_looking_makes_it_look_again() {
        let (pollers, org) = (Pollers::default(), "org".into());
        let missed = pollers.missed(&org);
        assert!(!pollers.offer(&job("token", None)));
        assert!(pollers.join(&org, poller("1", Takes::All), missed).is_none());
    }
}
