//! What an operator sets and watches: limits, retention, metrics and the log of requests.

mod limits;
mod metrics;
mod requests;
mod retention;
mod store;

pub(crate) use self::limits::Limiter;
pub use self::limits::Limits;
pub(crate) use self::metrics::Metrics;
pub(crate) use self::requests::{observe, ready};
pub use self::retention::Retention;
