//! The space that an organisation's screenshots take, and its choice of how long to keep those of passing runs.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;
use schemars::JsonSchema;
use serde::Serialize;

use super::Operating;
use super::store::{self, ScreenshotUsage};
use crate::accounts::audit::AuditAction;
use crate::accounts::{Caller, Role};
use crate::ids::OrgId;
use crate::screenshots::store::ScreenshotFile;
use crate::text::text;
use crate::{Error, Result, bucket};

const MOST_DAYS: u32 = 65535;
const MEASURED_AT_A_TIME: u32 = 500;
const MEASURING_RETRY: Duration = Duration::from_secs(10 * 60);

#[derive(Serialize, JsonSchema)]
pub(crate) struct Storage {
    #[serde(flatten)]
    pub usage: ScreenshotUsage,
    /// How long the screenshots of passing runs are kept. Null sets no limit of its own.
    pub passed_picture_days: Option<u32>,
    /// The server's `--keep-pictures` or `--keep-runs`, past which no run has screenshots.
    pub server_picture_days: Option<u32>,
    /// On the server's disk. Null on PostgreSQL.
    pub free_bytes: Option<u64>,
}

impl Operating {
    pub(crate) async fn storage(&self, caller: &Caller) -> Result<Storage> {
        caller.authorise(Role::Admin, None)?;
        let limits = [self.retention.screenshots, self.retention.runs];
        Ok(Storage {
            usage: store::screenshot_usage(self.db().reader(), &caller.org).await?,
            passed_picture_days: self.passed_picture_days(&caller.org).await?,
            server_picture_days: limits.into_iter().flatten().min().map(|days| days.get().into()),
            free_bytes: self.disk().free_bytes(),
        })
    }

    pub(crate) async fn keep_passed_screenshots(&self, caller: &Caller, days: Option<u32>) -> Result<()> {
        caller.authorise(Role::Admin, None)?;
        if days.is_some_and(|days| !(1..=MOST_DAYS).contains(&days)) {
            return Err(Error::invalid("passed_picture_days", text!("must-be-days", most = MOST_DAYS)));
        }
        let name = self.accounts.organisation_name(&caller.org).await?;
        let mut tx = self.db().begin().await?;
        store::set_passed_screenshot_days(&mut tx, &caller.org, days.unwrap_or(0)).await?;
        self.accounts.audit(&mut tx, caller, AuditAction::RetentionSet.of(&caller.org, &name)).await?;
        tx.commit().await?;
        self.retention_due.notify_one();
        Ok(())
    }

    /// An operator who names a time for screenshots has replaced the installation's default.
    pub(super) async fn passed_picture_days(&self, org: &OrgId) -> Result<Option<u32>> {
        let days = store::passed_picture_days(self.db().reader(), org).await?;
        let default = Some(days.by_default).filter(|_| self.retention.screenshots.is_none());
        Ok(days.chosen.or(default).filter(|days| *days > 0))
    }

    /// Notes the sizes of the screenshots that were stored before sizes were. It never returns.
    pub(crate) async fn measure_old_screenshots(&self) {
        while let Err(error) = self.measure_all().await {
            tracing::warn!(
                "The sizes of old screenshots could not be read, and will be tried again. {error}"
            );
            tokio::time::sleep(MEASURING_RETRY).await;
        }
        std::future::pending().await
    }

    async fn measure_all(&self) -> Result<()> {
        for org in store::organisations(self.db().reader()).await? {
            while self.measure_some(&org).await? {}
        }
        Ok(())
    }

    /// Returns whether there were any.
    async fn measure_some(&self, org: &OrgId) -> Result<bool> {
        let files = store::unmeasured_screenshots(self.db().reader(), org, MEASURED_AT_A_TIME).await?;
        if files.is_empty() {
            return Ok(false);
        }
        self.disk().ensure_room()?;
        let measuring = stream::iter(files).map(|file| self.measure(file));
        let sizes: Vec<_> = measuring.buffer_unordered(bucket::REQUESTS_AT_A_TIME).try_collect().await?;
        let mut tx = self.db().begin().await?;
        for (file, bytes) in &sizes {
            store::set_screenshot_bytes(&mut tx, file, *bytes).await?;
        }
        tx.commit().await?;
        Ok(true)
    }

    async fn measure(&self, file: ScreenshotFile) -> Result<(ScreenshotFile, u64)> {
        match self.objects().head(&file.path()).await {
            Err(error) if bucket::is_absent(&error) => Ok((file, 0)),
            found => Ok((file, found?.size)),
        }
    }
}
