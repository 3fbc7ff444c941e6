//! The CueCast server.
//!
//! [`Server`] is the service layer, with one folder for each domain and SQL only in the `store` modules. `api`, `mcp`
//! and `console` are entrances: they read a request, call a service and present its answer.

mod accounts;
mod api;
mod assets;
mod audit;
mod backup;
mod bucket;
mod clock;
mod coalesce;
mod console;
mod db;
mod error;
mod fields;
mod ids;
mod jobs;
mod json_schema;
mod key;
mod matching;
mod mcp;
mod operating;
mod page;
mod playwright;
mod recordings;
mod runs;
mod server;
mod text;
mod transfer;
mod vault;
mod wakeups;

pub use accounts::Setup;
pub use backup::{BackedUp, Restored, back_up, restore};
pub use bucket::Bucket;
pub use clock::{Clock, SystemClock, Timestamp};
pub use console::{SKILL_PATH, console_url, zip_extension};
pub use error::{Error, Result};
pub use ids::ProjectId;
pub use key::{KEY_VARIABLE, Key, NEW_KEY_VARIABLE, Rotated, rotate_key, write as write_key};
pub use operating::{DISK_RESERVE_BYTES, Limits, Retention};
pub use server::{Config, DEFAULT_LEASE_SECONDS, ExtensionFiles, Server};

/// Whether a log event may be written. The MCP library traces whole requests, typed passwords included, and the
/// database's quotes the parts of a URL or a password file that it cannot read. So a subscriber must apply this whatever
/// level its user asks for.
pub fn may_log(event: &tracing::Metadata<'_>) -> bool {
    !["rmcp", "sqlx_postgres::options"].iter().any(|target| event.target().starts_with(target))
}
