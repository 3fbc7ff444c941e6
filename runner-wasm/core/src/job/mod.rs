//! A leased job: login preparation, then a run's cases, an agent's recording or the start of a person's.

mod handover;
mod recording;

use cuecast_protocol::{Failure, Job, RunJob, Slot, Verdict, Work};
use futures::future::{OptionFuture, join3};

use crate::host::{Host, alongside};
use crate::lease::{LeaseClient, Outbox};
use crate::page::Session;
use crate::recording::manual::BrowserLock;
use crate::replay::{prepare_login, replay_case};
use crate::urls::OwnServer;

/// The error is why the job ended early, where no verdict says so.
pub async fn run<H: Host>(
    client: &LeaseClient<'_, H>,
    outbox: &Outbox,
    browser_lock: &BrowserLock,
    own_server: OwnServer,
    job: Job,
) -> Result<(), Failure> {
    let Job { settings, login, work, .. } = job;
    let session = Session::new(client.host, client.permit, outbox, settings, own_server.clone());
    let work = async {
        match work {
            Work::Run(run) => {
                let mapping = OptionFuture::from(run.map.then(|| Box::pin(session.follow_scripts(client))));
                let replay = async {
                    let prepared = prepare_login(&session, login.as_deref()).await;
                    run_cases(&session, &run, prepared).await;
                };
                alongside(replay, mapping).await;
                Ok(())
            }
            Work::Recording(mut job) => match job.handover.take() {
                Some(handover) => {
                    handover::hand_over(
                        &session,
                        browser_lock,
                        own_server,
                        (&job, *handover),
                        login.as_deref(),
                    )
                    .await
                }
                None => recording::serve_commands(&session, client, job, login.as_deref()).await,
            },
        }
    };
    alongside(
        work,
        join3(session.answer_dialogs(), session.answer_held_requests(), session.keep_taking_screenshots()),
    )
    .await
    .map_err(|failure| session.redact_failure(failure))
}

async fn run_cases<H: Host>(session: &Session<'_, H>, run: &RunJob, prepared: Result<(), Failure>) {
    let mut skip_reason =
        prepared.err().map(|failure| format!("Login preparation failed. {}", failure.message));
    for (index, case) in run.cases.iter().enumerate() {
        let slot = Slot::Case(index as u32);
        let began_at = session.host.now();
        let stopped = session.permit.check(began_at).err().map(|failure| failure.message);
        let verdict = match skip_reason.clone().or(stopped) {
            Some(reason) => Verdict::Skipped { reason },
            None => replay_case(session, case, Some(slot)).await,
        };
        if run.stop_on_failure && matches!(verdict, Verdict::Failed { .. }) {
            skip_reason = Some("An earlier case failed, and the plan stops on the first failure.".into());
        }
        session.report_verdict(slot, verdict, began_at);
    }
}
