//! Notices between the servers of one PostgreSQL database, over LISTEN and NOTIFY.
//!
//! They are sent after their transaction and not within it, where NOTIFY would make all commits wait for each other.

use std::io::ErrorKind;
use std::time::Duration;

use sqlx::postgres::PgListener;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::{Notice, Wakeups};

const CHANNEL: &str = "cuecast";
const OUTBOX_SIZE: usize = 4096;
/// A notice is under 250 bytes, and a payload must be under 8,000.
const NOTICES_AT_A_TIME: usize = 30;
/// A busy server gathers its notices for this long.
const PAUSE: Duration = Duration::from_millis(10);
/// A connection can die without a word, so a quiet one is tried this often, and given this long to answer.
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(500);

impl Wakeups {
    /// Runs for as long as it is polled.
    pub async fn relay(&self, url: &str) {
        let (sender, mut outbox) = mpsc::channel(OUTBOX_SIZE);
        let _ = self.outbox.set(sender);
        let mut was_connected = true;
        loop {
            let outcome = match in_time(listen(url)).await {
                Ok(listener) => {
                    was_connected = true;
                    // For whatever was announced while nobody listened.
                    self.wake_all();
                    self.exchange(listener, &mut outbox).await
                }
                Err(error) => Err(error),
            };
            if let (Err(error), true) = (outcome, std::mem::take(&mut was_connected)) {
                tracing::warn!("Other servers' changes are noticed later until PostgreSQL is back: {error}");
            }
            sleep(RETRY).await;
        }
    }

    async fn exchange(
        &self,
        mut listener: PgListener,
        outbox: &mut mpsc::Receiver<Notice>,
    ) -> sqlx::Result<()> {
        let (own_mark, mut sent_at) = (format!("{:x} ", rand::random::<u64>()), Instant::now());
        let mut pause = Duration::ZERO;
        loop {
            let mut notices = Vec::new();
            let gathering = async {
                if !pause.is_zero() {
                    sleep_until(sent_at + pause).await;
                }
                outbox.recv_many(&mut notices, NOTICES_AT_A_TIME).await
            };
            tokio::select! {
                heard = listener.try_recv() => {
                    let heard = heard?.ok_or(sqlx::Error::Io(ErrorKind::ConnectionAborted.into()))?;
                    if !heard.payload().starts_with(&own_mark) {
                        self.hear(heard.payload());
                    }
                    continue;
                }
                _ = gathering => {}
                () = sleep_until(sent_at + PATIENCE) => {}
            }
            let payload = own_mark.clone() + &serde_json::to_string(&notices).unwrap_or_default();
            let sending = sqlx::query("SELECT pg_notify($1, $2)").bind(CHANNEL).bind(payload);
            in_time(sending.execute(&mut listener)).await?;
            (sent_at, pause) =
                (Instant::now(), if outbox.len() < NOTICES_AT_A_TIME { PAUSE } else { Duration::ZERO });
        }
    }

    /// What a newer server says may not be understood, and is then noticed at the next look.
    fn hear(&self, payload: &str) {
        let notices =
            payload.split_once(' ').and_then(|(_, json)| serde_json::from_str::<Vec<Notice>>(json).ok());
        for notice in notices.unwrap_or_default() {
            self.deliver(&notice);
        }
    }
}

async fn listen(url: &str) -> sqlx::Result<PgListener> {
    let mut listener = PgListener::connect(url).await?;
    listener.eager_reconnect(false);
    // A notice is not worth a wait for the disk.
    let settings = "SET application_name = 'cuecast notices'; SET synchronous_commit = off";
    sqlx::Executor::execute(&mut listener, settings).await?;
    listener.listen(CHANNEL).await?;
    Ok(listener)
}

async fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    timeout(PATIENCE, work).await.map_err(|_| sqlx::Error::Io(ErrorKind::TimedOut.into()))?
}
