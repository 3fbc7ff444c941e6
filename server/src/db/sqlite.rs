//! SQLite's one writer, which transactions take turns at.
//!
//! Waiting for the disk is most of what a small write costs. So each transaction is a savepoint, and those that queued
//! while the last commit was being flushed share the next one. None is acknowledged before that commit.

use std::sync::Arc;

use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool};
use tokio::sync::{Mutex, OwnedMutexGuard, oneshot};

use super::{MAX_REBUILT_MEGABYTES, migrate, sql};
use crate::Result;

const READERS: u32 = 4;
/// Any row may turn out to have held a secret, so none is left behind in a free page. The rest spares the disk: a page
/// that is written many times is copied out of the log once, and what a savepoint may have to undo stays in memory.
const SETTINGS: &str = "PRAGMA secure_delete = ON; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -8000";

/// Its queue is fair, which SQLite's sleeping retries are not.
pub(super) struct Writer(Arc<Mutex<Batch>>);

struct Batch {
    connection: AnyConnection,
    /// `None` while no transaction is open.
    last: Option<Savepoint>,
    members: Vec<oneshot::Sender<Result<(), String>>>,
}

enum Savepoint {
    Kept,
    /// Under way, or else abandoned.
    Unkept,
}

/// One transaction. Dropping it undoes its writes.
pub(super) struct Turn(OwnedMutexGuard<Batch>);

pub(super) async fn open(url: &str) -> Result<(AnyPool, Writer)> {
    let pool = |size| AnyPoolOptions::new().max_connections(size).test_before_acquire(false);
    let writer = pool(1).connect(url).await?;
    sqlx::raw_sql(SETTINGS).execute(&writer).await?;
    migrate(&mut *writer.acquire().await?).await?;
    let mut batch = Batch { connection: writer.acquire().await?.detach(), last: None, members: Vec::new() };
    batch.execute("PRAGMA temp_store = MEMORY").await?;
    Ok((pool(READERS).connect(url).await?, Writer(Arc::new(Mutex::new(batch)))))
}

impl Writer {
    /// A transaction that `joins` the open batch may read what is not on the disk yet.
    pub async fn begin(&self, joins: bool) -> sqlx::Result<Turn> {
        let shared = self.0.clone();
        // In a task, so that a client which hangs up cannot leave the batch between two states.
        let beginning = tokio::spawn(async move {
            let mut batch = shared.clone().lock_owned().await;
            if joins {
                batch.next_savepoint().await;
            } else {
                batch.commit().await;
            }
            if batch.last.is_none() {
                if let Err(error) = batch.execute("BEGIN IMMEDIATE; SAVEPOINT turn").await {
                    let _ = batch.execute("ROLLBACK").await;
                    return Err(error);
                }
                // It queues behind those who are waiting now, and they make up the batch.
                tokio::spawn(async move { shared.lock().await.commit().await });
            }
            batch.last = Some(Savepoint::Unkept);
            Ok(Turn(batch))
        });
        beginning.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }

    /// Freed space is zeroed already, but splitting a page can leave a stray copy, and the log holds every old page.
    pub async fn erase_remnants(&self) -> Result<()> {
        let shared = self.0.clone();
        let erasing = tokio::spawn(async move {
            let mut batch = shared.lock().await;
            batch.commit().await;
            let size =
                sql!("SELECT page_count * page_size / 1048576 FROM pragma_page_count, pragma_page_size");
            if size.one::<u32>(&mut batch.connection).await? <= MAX_REBUILT_MEGABYTES {
                let rebuilt = batch.execute("PRAGMA temp_store = FILE; VACUUM").await;
                rebuilt.and(batch.execute("PRAGMA temp_store = MEMORY").await)?;
            }
            // It waits for readers. If one outlasts that, later writes go over the log.
            if sql!("PRAGMA wal_checkpoint(TRUNCATE)").one::<bool>(&mut batch.connection).await? {
                tracing::warn!(
                    "The database's log could not be emptied, because another program is reading it."
                );
            }
            Ok(())
        });
        erasing.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}

impl Batch {
    async fn execute(&mut self, statements: &'static str) -> sqlx::Result<()> {
        sqlx::query(statements).execute(&mut self.connection).await.map(drop)
    }

    async fn next_savepoint(&mut self) {
        let statements = match self.last {
            None => return,
            Some(Savepoint::Kept) => "RELEASE turn; SAVEPOINT turn",
            Some(Savepoint::Unkept) => "ROLLBACK TO turn",
        };
        // A full disk makes SQLite roll the whole batch back, and then there is no such savepoint.
        if let Err(error) = self.execute(statements).await {
            self.close(Err(error)).await;
        }
    }

    async fn commit(&mut self) {
        let statements = match self.last {
            None => return,
            Some(Savepoint::Kept) => "COMMIT",
            Some(Savepoint::Unkept) => "ROLLBACK TO turn; COMMIT",
        };
        let outcome = self.execute(statements).await;
        self.close(outcome).await;
    }

    async fn close(&mut self, outcome: sqlx::Result<()>) {
        if outcome.is_err() {
            // This fails only where SQLite has rolled back by itself.
            let _ = self.execute("ROLLBACK").await;
        }
        self.last = None;
        let outcome = outcome.map_err(|error| format!("the commit failed: {error}"));
        for member in self.members.drain(..) {
            let _ = member.send(outcome.clone());
        }
    }
}

impl Turn {
    pub fn connection(&self) -> &AnyConnection {
        &self.0.connection
    }

    pub fn connection_mut(&mut self) -> &mut AnyConnection {
        &mut self.0.connection
    }

    pub async fn commit(mut self) -> sqlx::Result<()> {
        let (member, outcome) = oneshot::channel();
        self.0.last = Some(Savepoint::Kept);
        self.0.members.push(member);
        drop(self);
        let outcome = outcome.await.map_err(|_| sqlx::Error::WorkerCrashed)?;
        outcome.map_err(|problem| sqlx::Error::AnyDriverError(problem.into()))
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use crate::Result;
    use crate::db::{Db, commit, sql};

    async fn numbers(db: &Db) -> Vec<u32> {
        sql!("SELECT number FROM numbers ORDER BY number").all(db.reader()).await.unwrap()
    }

    async fn open(data: &tempfile::TempDir) -> Result<Db> {
        let db = Db::open(data.path(), None).await?;
        commit!(db, |tx| sql!("CREATE TABLE numbers (number BIGINT UNIQUE)").run(tx))?;
        Ok(db)
    }

    #[tokio::test]
    async fn a_batch_keeps_those_who_commit_and_each_is_stored_when_it_is_acknowledged() {
        let data = tempfile::tempdir().unwrap();
        let db = open(&data).await.unwrap();
        join_all((0..30u32).map(async |number| {
            let mut tx = db.begin_for("a key").await.unwrap();
            sql!("INSERT INTO numbers VALUES ($1)", number).run(&mut tx).await.unwrap();
            if number % 3 == 0 {
                tx.commit().await.unwrap();
                assert!(numbers(&db).await.contains(&number));
            }
        }))
        .await;
        assert_eq!(numbers(&db).await, (0..30).step_by(3).collect::<Vec<_>>());
    }

    #[tokio::test]
    async fn when_sqlite_rolls_a_batch_back_none_of_it_is_acknowledged_and_the_next_works() {
        let data = tempfile::tempdir().unwrap();
        let db = open(&data).await.unwrap();
        let write = async |statement: crate::db::Sql| -> Result<()> {
            let mut tx = db.begin_for("a key").await?;
            statement.run(&mut tx).await?;
            Ok(tx.commit().await?)
        };
        let (first, clash, last) = tokio::join!(
            write(sql!("INSERT INTO numbers VALUES (1)")),
            write(sql!("INSERT OR ROLLBACK INTO numbers VALUES (1)")),
            write(sql!("INSERT INTO numbers VALUES (3)")),
        );
        assert_eq!((first.is_ok(), clash.is_ok(), last.is_ok()), (false, false, true));
        assert_eq!(numbers(&db).await, [3]);
    }
}
