//! A project as a file: exporting it, and importing that or another tool's recordings.
//!
//! Every file is first read into a [`document::Document`], the export's own shape, and checked. `merge` then puts that
//! into a project in one transaction.

mod checks;
mod document;
mod export;
mod foreign;
mod merge;
mod reading;
mod report;
pub(crate) mod store;

use axum::body::Bytes;
use serde::Deserialize;
use utoipa::IntoParams;

pub(crate) use self::document::{SCHEMA, SCHEMA_PATH};
pub(crate) use self::reading::{MAX_FILE_BYTES, too_large};
pub(crate) use self::report::{Fate, ImportReport, Item, Kind, Remark};
use crate::accounts::{Caller, Scope};
use crate::db::text_enum;
use crate::ids::ProjectId;
use crate::{Error, Result, Server};

text_enum!(
    /// What happens to something of the project that the file has too, but otherwise.
    OnConflict { Keep = "keep", Replace = "replace", Copy = "copy" }
);

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct ImportOptions {
    /// For what differs from the project's: `keep` that (the default), `replace` it, or add a `copy`.
    #[param(inline)]
    pub on_conflict: Option<OnConflict>,
    /// Says what would happen, and changes nothing.
    #[serde(default)]
    pub dry_run: bool,
}

impl Server {
    pub(crate) async fn import(
        &self,
        caller: &Caller,
        project: &ProjectId,
        file: Bytes,
        options: ImportOptions,
    ) -> Result<ImportReport> {
        self.project(caller, Scope::TestWrite, project).await?;
        let (server, asker) = (self.clone(), caller.clone());
        let reading = tokio::task::spawn_blocking(move || {
            let mut incoming = reading::read(&file)?;
            checks::check(&server, &asker, &mut incoming).map(|()| incoming)
        });
        let incoming =
            reading.await.map_err(|_| Error::Storage("Reading an imported file broke off.".into()))??;

        let mut tx = self.db().begin().await?;
        let report = merge::merge(self, &mut tx, caller, project, incoming, options).await?;
        if !options.dry_run {
            tx.commit().await?;
        }
        Ok(report)
    }

    /// The file's text.
    pub(crate) async fn export(&self, caller: &Caller, project: &ProjectId) -> Result<String> {
        self.project(caller, Scope::TestRead, project).await?;
        let mut reading = self.db().reader().begin().await?;
        let snapshot = export::Snapshot::read(&mut reading, &caller.org, project).await?;
        reading.rollback().await?;
        Ok(serde_json::to_string_pretty(&snapshot.document())? + "\n")
    }
}
