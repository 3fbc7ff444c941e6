//! The CueCast server.
//!
//! Each domain has a folder and a service, with SQL only in its `store` module. `api`, `mcp` and `console` are
//! entrances: they read a request, call a service and present its answer.

mod accounts;
mod actions;
mod api;
mod app;
mod backup;
mod bucket;
mod cases;
mod changes;
mod clock;
mod coalesce;
mod config;
mod console;
mod context;
mod coverage;
mod db;
mod disk;
mod downloads;
mod error;
mod http;
mod ids;
mod json;
mod key;
mod key_rotation;
mod limits;
mod mcp;
mod metrics;
mod operating;
mod page;
mod preparation;
mod projects;
mod queue;
mod recordings;
mod runs;
mod screenshots;
mod scrubbing;
mod services;
#[cfg(test)]
mod simulation;
mod spreadsheet;
mod status;
mod tasks;
mod text;
mod transfer;
mod upgrade;
mod vault;
pub mod wire;

pub use accounts::Setup;
pub use app::Server;
pub use backup::{BackedUp, Restored, back_up, restore};
pub use bucket::Bucket;
pub use clock::{Clock, SystemClock, Timestamp};
pub use config::{Config, DEFAULT_LEASE_SECONDS, ExtensionFiles, Retention};
pub use console::{SKILL_PATH, zip_extension};
pub use disk::DISK_RESERVE_BYTES;
pub use error::{Error, Result};
pub use http::console_url;
pub use ids::ProjectId;
pub use key::{KEY_VARIABLE, write as write_key};
pub use key_rotation::{NEW_KEY_VARIABLE, Rotated, rotate_key};
pub use limits::Limits;
pub use projects::urls::is_loopback;
pub use vault::Key;

/// Whether a log event may be written. The MCP library traces whole requests, typed passwords included, and the
/// database's quotes the parts of a URL or a password file that it cannot read. So a subscriber must apply this whatever
/// level its user asks for.
pub fn may_log(event: &tracing::Metadata<'_>) -> bool {
    !["rmcp", "sqlx_postgres::options"].iter().any(|target| event.target().starts_with(target))
}
