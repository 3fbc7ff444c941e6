//! A leased job: login preparation, then a run's cases, an agent's recording, or the start of a manual recording.

mod cases;
mod client;
mod commands;
mod handover;
mod items;
mod logins;
mod outbox;

use cuecast_protocol::{Failure, Job, LoginPreparation, Work};

pub use self::client::LeaseClient;
pub use self::outbox::Outbox;
use crate::coverage::Coverage;
use crate::executor::Executor;
use crate::host::Host;
use crate::recording::manual::BrowserLock;
use crate::urls::OwnServer;

struct JobRun<'a, H> {
    executor: &'a Executor<'a, H>,
    client: &'a LeaseClient<'a, H>,
    outbox: &'a Outbox,
    login: Option<Box<LoginPreparation>>,
    /// Only in a coverage run.
    coverage: Option<Coverage<'a, H>>,
}

/// The error is why the job ended early, where no verdict says so.
pub async fn run<H: Host>(
    client: &LeaseClient<'_, H>,
    outbox: &Outbox,
    browser_lock: &BrowserLock,
    own_server: OwnServer,
    job: Job,
) -> Result<(), Failure> {
    let Job { settings, login, work, .. } = job;
    let executor = &Executor::new(client.host, settings, own_server.clone(), Some(client.permit));
    let coverage = matches!(&work, Work::Run(run) if run.map).then(|| Coverage::new(&executor.page));
    executor.page.values.borrow_mut().mask_all(match &work {
        Work::Run(run) => items::secret_cells(&run.cases),
        Work::Recording(recording) => recording.other_secrets.clone(),
    });
    let job = JobRun { executor, client, outbox, login, coverage };
    let work = async {
        match work {
            Work::Run(run) => {
                job.run_cases(run).await;
                Ok(())
            }
            Work::Recording(mut recording) => match recording.handover.take() {
                Some(handover) => job.hand_over(browser_lock, own_server, &recording, *handover).await,
                None => job.serve_commands(&recording).await,
            },
        }
    };
    executor.drive(work).await.map_err(|failure| executor.page.redact_failure(failure))
}
