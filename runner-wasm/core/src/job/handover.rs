//! Prepares a window for a person to record in: opens the start URL, or replays a case as far as the step to edit.

use cuecast_protocol::manual::Handover;
use cuecast_protocol::{Action, Effects, Failure, FailureKind, Prelude, RecordingJob, Template};

use super::JobRun;
use crate::host::Host;
use crate::recording::manual::api::Problem;
use crate::recording::manual::{BrowserLock, Draft, HandoverEvent, PendingCall};
use crate::recording::open_start_url;
use crate::replay::{replay_call, replay_prelude};
use crate::urls::OwnServer;

/// The number of the step that failed, unless it was the login or the start page.
type StepFailure = (Option<u32>, Failure);

impl<H: Host> JobRun<'_, H> {
    pub(super) async fn hand_over(
        &self,
        browser_lock: &BrowserLock,
        server: OwnServer,
        job: &RecordingJob,
        handover: Handover,
    ) -> Result<(), Failure> {
        let page = &self.executor.page;
        let key = handover.destination.call.as_ref().map(|call| call.key.as_str());
        let pending =
            browser_lock.claim_for(key).map_err(|message| Failure::new(FailureKind::Stopped, message))?;
        browser_lock.announce(HandoverEvent::Preparing);
        let prepared = match pending {
            Some(pending) => {
                self.prepare_call(job, pending, &handover).await.map_err(|failure| (None, failure))
            }
            None => self.prepare_window(job, &handover).await,
        };
        let opening = prepared.map_err(|(step, failure)| {
            let failure = page.redact_failure(failure);
            let message = failure.message.clone();
            let problem = if key.is_some() {
                Problem::Refused { message }
            } else {
                Problem::ReplayFailed { step, message }
            };
            browser_lock.announce(HandoverEvent::Failed(problem));
            failure
        })?;
        let (host, start_url) = (page.host, Template::new(job.start_url.as_str()));
        let mut draft =
            Draft::new(host.random_id(), server, handover.destination, job.base_url.clone(), start_url);
        draft.inherit(handover.steps);
        draft.allowed_origins = self.executor.settings.allowed_origins.clone();
        (draft.incognito, draft.opening) = (job.incognito, opening);
        draft.given = page.values.borrow().clone();
        draft.given.row_cells.clone_from(&job.row_cells);
        if draft.destination.rerecording.is_none() {
            draft.given.adopt_secrets_in(&draft.start_url);
        }
        draft.tabs = page.activity().tabs().collect();
        for &tab in &draft.tabs {
            host.follow_tab(tab).await.ok();
            host.bring_to_front(tab).await;
        }
        browser_lock.announce(HandoverEvent::Ready(Box::new(draft)));
        Ok(())
    }

    /// Opens the page that the recording is on, and replays its call there.
    async fn prepare_call(
        &self,
        job: &RecordingJob,
        pending: PendingCall,
        handover: &Handover,
    ) -> Result<Effects, Failure> {
        let PendingCall { url, with, captures, secrets, number, key: _ } = pending;
        let start_url = Template::literal(&url).source().to_owned();
        let job = RecordingJob { start_url, secrets: [secrets, job.secrets.clone()].concat(), ..job.clone() };
        let opening = open_start_url(self.executor, &job).await?;
        let mut call = handover.replayed.clone();
        if let Some(Action::Call { with: inputs, captures: outputs, .. }) =
            call.steps.first_mut().map(|it| &mut it.action)
        {
            (*inputs, *outputs) = (with, captures);
        }
        replay_call(self.executor, self.outbox, call, number).await.map(|()| opening)
    }

    /// Gives what opening the start URL sets off.
    async fn prepare_window(&self, job: &RecordingJob, handover: &Handover) -> Result<Effects, StepFailure> {
        self.prepare_login().await.map_err(|failure| (None, failure))?;
        if handover.destination.rerecording.is_none() {
            return open_start_url(self.executor, job).await.map_err(|failure| (None, failure));
        }
        let Handover { opening, replayed, defaults, .. } = handover.clone();
        let prelude = Prelude { opening, replayed, defaults };
        replay_prelude(self.executor, self.outbox, job, &prelude).await?;
        Ok(prelude.opening)
    }
}
