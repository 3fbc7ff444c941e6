//! Prepares a window for a person to record in: opens the start URL, or replays a case as far as the step to mend.

use cuecast_protocol::manual::Handover;
use cuecast_protocol::{CaseJob, Effects, Failure, LoginPreparation, RecordingJob, Template, Verdict};

use crate::host::Host;
use crate::page::Session;
use crate::recording::manual::api::Problem;
use crate::recording::manual::{BrowserLock, Draft, HandoverEvent};
use crate::replay::{self, Start, prepare_login, replay_case};
use crate::urls::OwnServer;

/// The step that failed, from 0, unless it was the login or the start page.
type StepFailure = (Option<u32>, Failure);

pub async fn hand_over<H: Host>(
    session: &Session<'_, H>,
    browser_lock: &BrowserLock,
    server: OwnServer,
    (job, handover): (&RecordingJob, Handover),
    login: Option<&LoginPreparation>,
) -> Result<(), Failure> {
    browser_lock.announce(HandoverEvent::Preparing);
    let opening = prepare(session, job, &handover, login).await.map_err(|(step, failure)| {
        let failure = session.redact_failure(failure);
        browser_lock.announce(HandoverEvent::Failed(Problem::ReplayFailed {
            step: step.map(|index| index + 1),
            message: failure.message.clone(),
        }));
        failure
    })?;
    let (host, start_url) = (session.host, Template::new(job.start_url.as_str()));
    let mut draft =
        Draft::new(host.random_id(), server, handover.destination, job.base_url.clone(), start_url);
    draft.inherit(handover.steps);
    draft.allowed_origins = session.settings.allowed_origins.clone();
    (draft.incognito, draft.opening) = (job.incognito, opening);
    draft.given = session.values.borrow().clone();
    if draft.destination.mends.is_none() {
        draft.given.adopt_secrets_in(&draft.start_url);
    }
    draft.tabs = session.activity().tabs().collect();
    for &tab in &draft.tabs {
        host.follow_tab(tab).await.ok();
        host.bring_to_front(tab).await;
    }
    browser_lock.announce(HandoverEvent::Ready(Box::new(draft)));
    Ok(())
}

/// Gives what opening the start URL sets off.
async fn prepare<H: Host>(
    session: &Session<'_, H>,
    job: &RecordingJob,
    Handover { destination, steps, rejected_repairs }: &Handover,
    login: Option<&LoginPreparation>,
) -> Result<Effects, StepFailure> {
    prepare_login(session, login).await.map_err(|failure| (None, failure))?;
    let RecordingJob { base_url, start_url, incognito, variables, secrets, .. } = job.clone();
    let Some(mend) = &destination.mends else {
        let start = Start {
            base_url: &base_url,
            start_url: &start_url,
            incognito,
            variables: &variables,
            secrets: &secrets,
            steps: &[],
        };
        return replay::open_for_recording(session, start).await.map_err(|failure| (None, failure));
    };
    let replayed = steps.iter().take(mend.replayed as usize).cloned().collect();
    let case = CaseJob {
        case_id: mend.case_id.clone(),
        base_url,
        start_url,
        incognito,
        steps: replayed,
        rejected_repairs: rejected_repairs.clone(),
        variables,
        secrets,
    };
    match replay_case(session, &case, None).await {
        Verdict::Failed { step, failure } => Err((step, failure)),
        _ => Ok(steps.first().map(|first| first.effects.opening()).unwrap_or_default()),
    }
}
