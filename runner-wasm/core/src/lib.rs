//! The runner's logic: it leases jobs, carries out their steps and records new ones.
//!
//! Nothing here touches a browser, a network or a clock. All three come in through the traits in [`host`].

mod address;
mod executor;
pub mod host;
mod job;
mod lease;
pub mod manual;
mod mapping;
mod oracle;
mod recorder;
mod session;
mod signal;
mod values;

pub use address::{is_blank, origin_of, typed_origins, without_credentials};
pub use lease::{Activity, CallError, JobLabel, Station, describe_device, post, run_forever};
pub use oracle::MAX_REPLY_BYTES;
