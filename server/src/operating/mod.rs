//! What an operator sets and watches: limits, retention, the disk, metrics and the log of requests.

mod disk;
mod limits;
mod metrics;
mod requests;
mod retention;
mod storage;
mod store;

pub use self::disk::DISK_RESERVE_BYTES;
pub(crate) use self::disk::Disk;
pub(crate) use self::limits::Limiter;
pub use self::limits::Limits;
pub(crate) use self::metrics::Metrics;
pub(crate) use self::requests::{observe, ready};
pub(crate) use self::retention::PASSED_SCREENSHOT_DAYS;
pub use self::retention::Retention;
pub(crate) use self::storage::Storage;
