//! A project as a file: exporting it, and importing that or another tool's recordings.
//!
//! Every file is first read into a [`document::Document`], the export's own shape, and checked. `merge` then puts that
//! into a project in one transaction. No file is parsed whole, and what is kept of one is charged to a [`budget::Budget`].

mod budget;
mod checks;
mod document;
mod export;
mod foreign;
mod incoming;
mod json;
mod merge;
mod own;
mod packed;
pub(crate) mod playwright;
mod reading;
pub(crate) mod report;
pub(crate) mod store;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

pub(crate) use self::document::{SCHEMA, SCHEMA_PATH};
use self::incoming::Incoming;
pub(crate) use self::reading::{MAX_FILE_BYTES, receive, too_large};
pub(crate) use self::report::{Fate, ImportReport, Item, Kind, Remark};
use crate::accounts::{Caller, Scope};
use crate::cases::Cases;
use crate::context::service;
use crate::db::text_enum;
use crate::ids::ProjectId;
use crate::preparation::Preparation;
use crate::projects::Projects;
use crate::{Error, Result};

service!(Transfer { projects: Arc<Projects>, cases: Arc<Cases>, preparation: Arc<Preparation> });

text_enum!(
    /// What happens to something of the project that the file has too, but otherwise.
    OnConflict { Keep = "keep", Replace = "replace", Copy = "copy" }
);

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportOptions {
    /// For what differs from the project's: `keep` that (the default), `replace` it, or add a `copy`.
    pub on_conflict: Option<OnConflict>,
    /// Says what would happen, and changes nothing.
    #[serde(default)]
    pub dry_run: bool,
}

impl Transfer {
    pub(crate) async fn import(
        self: &Arc<Self>,
        caller: &Caller,
        project: &ProjectId,
        file: Vec<u8>,
        options: ImportOptions,
    ) -> Result<ImportReport> {
        self.projects.project(caller, Scope::TestWrite, project).await?;
        let (transfer, caller, project) = (self.clone(), caller.clone(), project.clone());
        // Saving is as much work as reading. On the same thread, it also reuses the memory that reading has freed.
        let importing = tokio::task::spawn_blocking(move || {
            let mut incoming = reading::read(file)?;
            checks::check(&transfer, &caller, &mut incoming)?;
            Handle::current().block_on(transfer.save_import(&caller, &project, incoming, options))
        });
        importing.await.map_err(|_| Error::Storage("An import broke off.".into()))?.map_err(with_short_place)
    }

    async fn save_import(
        &self,
        caller: &Caller,
        project: &ProjectId,
        incoming: Incoming,
        options: ImportOptions,
    ) -> Result<ImportReport> {
        let mut tx = self.db().begin().await?;
        let report = merge::merge(self, &mut tx, caller, project, incoming, options).await?;
        if !options.dry_run {
            tx.commit().await?;
        }
        Ok(report)
    }

    /// The file's text.
    pub(crate) async fn export(&self, caller: &Caller, project: &ProjectId) -> Result<String> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        let mut reading = self.db().reader().begin().await?;
        let snapshot = export::Snapshot::read(&mut reading, &caller.org, project, true).await?;
        reading.rollback().await?;
        Ok(serde_json::to_string_pretty(&snapshot.document())? + "\n")
    }
}

/// A place is made of the file's keys, which may be of any length.
fn with_short_place(error: Error) -> Error {
    const MAX_CHARS: usize = 300;
    match error {
        Error::Invalid { field, problem } => Error::invalid(format!("{field:.MAX_CHARS$}"), problem),
        other => other,
    }
}
