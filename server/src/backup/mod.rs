//! A backup is one zip file: a manifest, each table as lines of JSON, and the screenshots. The key is kept apart.
//!
//! It names no engine, so it restores to SQLite or PostgreSQL, and to a folder or a bucket, wherever it came from.

mod restore;
mod store;
mod undo;
mod write;

use serde::{Deserialize, Serialize};

pub use self::restore::{Restored, restore};
pub use self::write::{BackedUp, back_up};
use crate::db::Table;
use crate::key::store::Installation;
use crate::{Error, Timestamp};

const MANIFEST: &str = "cuecast-backup.json";

/// Later releases read it, so its fields are never renamed or removed.
#[derive(Serialize, Deserialize)]
struct Manifest {
    release: String,
    made_at: Timestamp,
    migrations: Vec<u32>,
    #[serde(flatten)]
    installation: Installation,
}

fn table_entry(table: &Table) -> String {
    format!("tables/{}.jsonl", table.name)
}

fn screenshot_entry(screenshot: &object_store::path::Path) -> String {
    format!("pictures/{screenshot}")
}

impl From<zip::result::ZipError> for Error {
    fn from(error: zip::result::ZipError) -> Self {
        std::io::Error::from(error).into()
    }
}
