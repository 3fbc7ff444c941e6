//! The runner's logic: it leases jobs, carries out their steps and records new ones.
//!
//! Nothing here touches a browser, a network or a clock. All three come in through the traits in [`host`].

mod coverage;
mod executor;
pub mod host;
mod job;
mod lease;
mod oracle;
mod page;
mod recording;
mod replay;
mod urls;
mod values;

pub use lease::{Activity, CallError, JobLabel, Station, describe_device, post, run_forever};
pub use oracle::MAX_REPLY_BYTES;
pub use recording::manual;
pub use urls::{is_blank, origin_of, typed_origins, without_credentials};
