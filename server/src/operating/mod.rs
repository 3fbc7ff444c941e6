//! What an operator sets and watches: retention, storage and metrics.

mod metrics;
mod retention;
mod storage;
mod store;

use std::sync::Arc;

use tokio::sync::Notify;

pub(crate) use self::storage::Storage;
use crate::accounts::Accounts;
use crate::config::Retention;
use crate::context::service;
use crate::screenshots::Screenshots;

service!(Operating { accounts: Arc<Accounts>, screenshots: Arc<Screenshots>, retention: Retention, retention_due: Arc<Notify> });
