//! Changes to an app's source, and the changed lines that a run watches. Nothing here reads the database.

pub(crate) mod change;
mod diff;
pub(crate) mod imports;
pub(crate) mod paths;
pub(crate) mod routes;
pub(crate) mod source;
pub(crate) mod watch;
pub(crate) mod wording;

pub(crate) use self::change::ChangedFile;
pub(crate) use self::watch::{Build, ChangedLines, Served, Watch, WatchedView, stale_warning};
use crate::Result;

/// `None` if nothing has changed.
pub(crate) fn watch_for(diff: Option<&str>, files: &[ChangedFile]) -> Result<Option<Watch>> {
    let changes = change::read("watch_", diff, files)?;
    let field = if files.is_empty() { "watch_diff" } else { "watch_files" };
    (!changes.is_empty()).then(|| Watch::new(changes, field)).transpose()
}
