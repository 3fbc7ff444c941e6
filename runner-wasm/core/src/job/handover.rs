//! Prepares a window for a person to record in: opens the start URL, or replays a case as far as the step to edit.

use cuecast_protocol::manual::Handover;
use cuecast_protocol::{CaseJob, Effects, Failure, RecordingJob, Template, Verdict};

use super::JobRun;
use crate::host::Host;
use crate::recording::manual::api::Problem;
use crate::recording::manual::{BrowserLock, Draft, HandoverEvent};
use crate::recording::open_start_url;
use crate::urls::OwnServer;

/// The step that failed, from 0, unless it was the login or the start page.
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
        browser_lock.announce(HandoverEvent::Preparing);
        let opening = self.prepare_window(job, &handover).await.map_err(|(step, failure)| {
            let failure = page.redact_failure(failure);
            browser_lock.announce(HandoverEvent::Failed(Problem::ReplayFailed {
                step: step.map(|index| index + 1),
                message: failure.message.clone(),
            }));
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
        if draft.destination.mends.is_none() {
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

    /// Gives what opening the start URL sets off.
    async fn prepare_window(&self, job: &RecordingJob, handover: &Handover) -> Result<Effects, StepFailure> {
        let Handover { destination, opening, steps, rejected_repairs } = handover;
        self.prepare_login().await.map_err(|failure| (None, failure))?;
        let Some(edit) = &destination.mends else {
            return open_start_url(self.executor, job).await.map_err(|failure| (None, failure));
        };
        let RecordingJob { base_url, start_url, incognito, variables, secrets, .. } = job.clone();
        let replayed = steps.iter().take(edit.replayed as usize).cloned().collect();
        let case = CaseJob {
            case_id: edit.case_id.clone(),
            rows: Vec::new(),
            setting: 0,
            signed_in_check: None,
            base_url,
            start_url,
            incognito,
            // Whoever records from the first step may be doing so because the start page has changed.
            opening: if edit.replayed > 0 { opening.clone() } else { Effects::default() },
            steps: replayed,
            rejected_repairs: rejected_repairs.clone(),
            variables,
            secrets,
        };
        match self.replay(&case, None).await {
            Verdict::Failed { step, failure } => Err((step, failure)),
            _ => Ok(opening.clone()),
        }
    }
}
