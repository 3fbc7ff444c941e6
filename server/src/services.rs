//! Every domain's service, joined together. The entrances call these, and nothing below them.

use std::ops::Deref;
use std::sync::Arc;

use cuecast_protocol::runner::Outcome;

use crate::Result;
use crate::accounts::Accounts;
use crate::cases::Cases;
use crate::config::Retention;
use crate::context::Context;
use crate::coverage::Coverage;
use crate::db::Tx;
use crate::operating::Operating;
use crate::preparation::Preparation;
use crate::projects::Projects;
use crate::queue::Queue;
use crate::recordings::Recordings;
use crate::runs::store::RunCase;
use crate::runs::{Discoveries, Runs};
use crate::screenshots::Screenshots;
use crate::scrubbing::Scrubbing;
use crate::tasks::{TaskKind, TaskRow, Tasks};
use crate::transfer::Transfer;

#[derive(Clone)]
pub(crate) struct Services {
    context: Arc<Context>,
    pub accounts: Arc<Accounts>,
    pub screenshots: Arc<Screenshots>,
    pub projects: Arc<Projects>,
    pub cases: Arc<Cases>,
    pub queue: Arc<Queue>,
    pub tasks: Arc<Tasks>,
    pub runs: Arc<Runs>,
    pub recordings: Arc<Recordings>,
    pub coverage: Arc<Coverage>,
    pub transfer: Arc<Transfer>,
    pub scrubbing: Arc<Scrubbing>,
    pub operating: Arc<Operating>,
}

impl Services {
    pub fn new(context: Context, retention: Retention) -> Self {
        let context = Arc::new(context);
        let (accounts, screenshots) = (Accounts::new(&context), Screenshots::new(&context));
        let projects = Projects::new(&context, &accounts);
        let cases = Cases::new(&context, &accounts, &screenshots, &projects);
        let queue = Queue::new(&context, &accounts, &Arc::default());
        let tasks = Tasks::new(&context, &queue);
        let preparation = Preparation::new(&context, &projects, &cases);
        let runs = Runs::new(
            &context,
            &screenshots,
            &projects,
            &cases,
            &queue,
            &tasks,
            &preparation,
            &Arc::default(),
        );
        let recordings =
            Recordings::new(&context, &screenshots, &projects, &cases, &queue, &tasks, &preparation);
        queue.set_handler(TaskKind::Run, &runs);
        queue.set_handler(TaskKind::Recording, &recordings);
        Self {
            coverage: Coverage::new(&context, &projects, &queue),
            transfer: Transfer::new(&context, &projects, &cases, &preparation),
            scrubbing: Scrubbing::new(&context, &screenshots, &projects, &cases),
            operating: Operating::new(&context, &accounts, &screenshots, &retention, &Arc::default()),
            context,
            accounts,
            screenshots,
            projects,
            cases,
            queue,
            tasks,
            runs,
            recordings,
        }
    }
}

impl Deref for Services {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl Discoveries for Services {
    async fn keep(&self, tx: &mut Tx, task: &TaskRow, case: &RunCase, outcome: &Outcome) -> Result<bool> {
        match outcome {
            Outcome::Footprint { footprint, .. } => {
                self.coverage.save_footprint(tx, task, case, footprint).await?;
                Ok(false)
            }
            Outcome::Password { step, origin, .. } => {
                self.scrubbing.conceal_password(tx, task, case, (*step, origin)).await
            }
            Outcome::Step { .. }
            | Outcome::Learnt { .. }
            | Outcome::Case { .. }
            | Outcome::Cleanup { .. } => Ok(false),
        }
    }

    async fn erase_remnants(&self) -> Result<()> {
        self.scrubbing.erase_scrubbed().await
    }
}
