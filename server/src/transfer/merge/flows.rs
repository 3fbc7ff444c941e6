//! Flows in a merge. A file's calls name a flow by its key, and a project's by its id.

use std::collections::HashMap;

use cuecast_protocol::{CaseId, Text};

use super::Merge;
use crate::cases::Script;
use crate::cases::flows::{self, Flows};
use crate::db::Tx;
use crate::ids::ProjectId;
use crate::transfer::document::CaseEntry;
use crate::transfer::reading::copy_name;
use crate::transfer::report::Remark;
use crate::{Error, Result};

/// By key.
pub(super) fn flow_names(entries: &[CaseEntry]) -> HashMap<String, String> {
    entries.iter().filter(|it| it.flow.is_some()).map(|it| (it.key.clone(), it.name.clone())).collect()
}

impl Merge<'_> {
    /// The name that a flow can be saved under. `id` is the one that it gets.
    pub(super) async fn free_flow_name(&mut self, id: &CaseId, name: &str) -> Result<String> {
        let taken = flows::store::names(&mut **self.tx, &self.old.project.id).await?;
        let is_free = |name: &String| {
            taken.iter().all(|it| it.id == *id || it.name != *name || it.deleted_at.is_some())
        };
        let numbered = (2..).map(|number| format!("{} {number}", copy_name(name)));
        Ok([name.to_owned(), copy_name(name)].into_iter().chain(numbered).find(is_free).unwrap_or_default())
    }
}

/// Why the calls of a case or a flow do not fit the flows as the project now has them. A cycle refuses the file.
pub(super) async fn call_remark(
    tx: &mut Tx,
    known: &mut Flows,
    (project, id): (&ProjectId, &CaseId),
    script: &Script,
) -> Result<Option<Remark>> {
    match known.check(tx, project, script.flow.as_ref().map(|_| id), &script.steps).await {
        Err(Error::Conflict(Text::Message(problem))) if problem.key == "flow-cycle" => {
            Err(Error::invalid("file", Text::Message(problem)))
        }
        Err(Error::Conflict(problem)) => Ok(Some(Remark::blocking(problem))),
        other => other.map(|()| None),
    }
}
