//! The runner's logic: it leases jobs, carries out their steps and records new ones.
//!
//! Nothing here touches a browser, a network or a clock. All three come in through the traits in [`host`].
//!
//! A module imports only those to its left, and the leaves `urls`, `values` and `oracle`, which need only `host`:
//!
//! ```text
//! host <- page <- executor <- source_maps <- replay, recording, coverage <- job <- lease
//! ```

mod coverage;
mod executor;
#[cfg(any(test, feature = "fake"))]
pub mod fake;
pub mod host;
mod job;
mod lease;
mod oracle;
mod page;
mod recording;
mod replay;
mod source_maps;
#[cfg(test)]
mod tests;
mod urls;
mod values;

pub use host::{CallError, post};
pub use lease::{JobLabel, RunnerControl, RunnerState, describe_device, run_forever};
pub use oracle::MAX_REPLY_BYTES;
pub use recording::manual;
pub use urls::{is_blank, origin_of, typed_origins, without_credentials};
