//! Links to a report: the console's, and signed ones that let whoever holds one read it for a while.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Runs, store};
use crate::accounts::{Caller, Scope};
use crate::db::wakeups::Topic;
use crate::http::console_url;
use crate::ids::TaskId;
use crate::tasks::{self, TaskKind, TaskRow};
use crate::text::text;
use crate::{Error, Result};

const LINK_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const PURPOSE: &str = "report link";

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReportLinks {
    /// A page that anyone with this link can read for 24 hours, unless it is withdrawn.
    pub url: String,
    /// The report in the console, for members who are signed in.
    pub console_url: String,
}

impl Runs {
    pub(crate) fn report_links(&self, caller: &Caller, task: &TaskRow) -> Result<ReportLinks> {
        let (run, expiry) = (&task.id, (self.now() + LINK_LIFETIME).0);
        let signature = self.vault().sign(PURPOSE, &(run, expiry, task.link_withdrawals))?;
        Ok(ReportLinks {
            url: format!("{}reports/{run}?pass={expiry}.{signature}", caller.server_url),
            console_url: format!("{}runs/{run}", console_url(&caller.server_url)),
        })
    }

    /// The run that a link's `pass` admits to.
    pub(crate) async fn linked_run(&self, run: &TaskId, pass: &str) -> Result<TaskRow> {
        let invalid = || Error::Forbidden(text!("link-not-valid"));
        let (expiry, signature) = pass.split_once('.').ok_or_else(invalid)?;
        let expiry: i64 = expiry.parse().map_err(|_| invalid())?;
        let task = tasks::store::task(self.db().reader(), run).await?.ok_or_else(invalid)?;
        if !self.vault().verifies(PURPOSE, &(run, expiry, task.link_withdrawals), signature)? {
            return Err(invalid());
        }
        if expiry <= self.now().0 {
            return Err(Error::Forbidden(text!("link-expired")));
        }
        Ok(task)
    }

    /// Ends every signed link to the run. Whoever may make one may do this.
    pub(crate) async fn withdraw_links(&self, caller: &Caller, run: &TaskId) -> Result<()> {
        self.tasks.task(caller, Scope::ReportRead, TaskKind::Run, run).await?;
        let mut tx = self.db().begin_for(run.as_str()).await?;
        store::withdraw_links(&mut tx, run).await?;
        // Ends the event streams of pages that are open.
        tx.announce(Topic::Task(run.clone()));
        Ok(tx.commit().await?)
    }
}
