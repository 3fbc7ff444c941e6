//! The runner's logic: it leases jobs, carries out their steps and records new ones.
//!
//! Nothing here touches a browser, a network or a clock. All three come in through the traits in [`host`].

mod address;
mod executor;
pub mod hand;
pub mod host;
mod job;
mod lease;
mod recorder;
mod session;
mod signal;
mod values;

pub use address::is_blank;
pub use lease::run_forever;
