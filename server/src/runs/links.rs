//! Signed links, which let whoever holds one read one report and its pictures for a while.

use std::time::Duration;

use super::Report;
use crate::accounts::Caller;
use crate::ids::JobId;
use crate::jobs::{self, JobRow};
use crate::text::text;
use crate::{Error, Result, Server};

const LINK_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const PURPOSE: &str = "report link";

impl Server {
    pub(crate) fn report_url(&self, caller: &Caller, report: &Report) -> Result<String> {
        let (run, expiry) = (&report.job.id, (self.now() + LINK_LIFETIME).0);
        let signature = self.vault().sign(PURPOSE, &(run, expiry))?;
        Ok(format!("{}reports/{run}?pass={expiry}.{signature}", caller.server_url))
    }

    /// The run that a link's `pass` admits to.
    pub(crate) async fn linked_run(&self, run: &JobId, pass: &str) -> Result<JobRow> {
        let invalid = || Error::Forbidden(text!("link-not-valid"));
        let (expiry, signature) = pass.split_once('.').ok_or_else(invalid)?;
        let expiry: i64 = expiry.parse().map_err(|_| invalid())?;
        if !self.vault().verifies(PURPOSE, &(run, expiry), signature)? {
            return Err(invalid());
        }
        if expiry <= self.now().0 {
            return Err(Error::Forbidden(text!("link-expired")));
        }
        jobs::store::job(self.db().reader(), run).await?.ok_or_else(|| Error::unknown("run"))
    }
}
