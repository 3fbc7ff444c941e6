//! A transaction on either engine.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use sqlx::{Any, AnyConnection, Transaction};

use super::sqlite::Turn;
use super::wakeups::{Notice, Wakeups};

/// Dropping it rolls it back.
pub(crate) struct Tx {
    open: Open,
    wakeups: Arc<Wakeups>,
    notices: Vec<Notice>,
    sequels: Vec<Box<dyn FnOnce() + Send + Sync>>,
}

pub(super) enum Open {
    Sqlite(Turn),
    Postgres(Transaction<'static, Any>),
}

impl Tx {
    pub(super) fn new(open: Open, wakeups: Arc<Wakeups>) -> Self {
        Self { open, wakeups, notices: Vec::new(), sequels: Vec::new() }
    }

    /// Whether another transaction may be writing meanwhile.
    pub fn has_rivals(&self) -> bool {
        matches!(self.open, Open::Postgres(_))
    }

    /// Tells those who wait, on every server, once the transaction has committed.
    pub fn announce(&mut self, notice: impl Into<Notice>) {
        let notice = notice.into();
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    /// For logging and counting only what really happened.
    pub fn after_commit(&mut self, sequel: impl FnOnce() + Send + Sync + 'static) {
        self.sequels.push(Box::new(sequel));
    }

    pub async fn commit(self) -> sqlx::Result<()> {
        match self.open {
            Open::Sqlite(turn) => turn.commit().await?,
            Open::Postgres(transaction) => transaction.commit().await?,
        }
        self.notices.into_iter().for_each(|notice| self.wakeups.announce(notice));
        self.sequels.into_iter().for_each(|sequel| sequel());
        Ok(())
    }
}

impl Deref for Tx {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        match &self.open {
            Open::Sqlite(turn) => turn.connection(),
            Open::Postgres(transaction) => transaction,
        }
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        match &mut self.open {
            Open::Sqlite(turn) => turn.connection_mut(),
            Open::Postgres(transaction) => transaction,
        }
    }
}
