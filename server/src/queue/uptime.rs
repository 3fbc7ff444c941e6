//! Since when runners have been able to report in, so that none is blamed for an outage of the server.

use std::time::{Duration, SystemTime};

use crate::Timestamp;

pub(crate) struct Uptime {
    since: Timestamp,
    /// Not an `Instant`, which stands still while the computer is suspended.
    confirmed_at: SystemTime,
    longest_silence: Duration,
}

impl Uptime {
    pub(super) fn new(since: Timestamp, longest_silence: Duration) -> Self {
        Self { since, confirmed_at: SystemTime::now(), longest_silence }
    }

    /// Notes that the database has just answered, and returns when the last outage ended. A frozen database or server
    /// gives no error, and shows only as a silence.
    pub(super) fn confirm(&mut self, now: Timestamp) -> Timestamp {
        if self.confirmed_at.elapsed().is_ok_and(|silence| silence > self.longest_silence) {
            self.since = now;
        }
        self.confirmed_at = SystemTime::now();
        self.since
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn long_work_that_keeps_getting_answers_is_no_outage() {
        let mut uptime = Uptime::new(Timestamp(0), HOUR);
        for turn in 1..10 {
            uptime.confirmed_at -= HOUR / 2;
            assert_eq!(uptime.confirm(Timestamp(turn)), Timestamp(0));
        }
    }

    #[test]
    fn a_silence_is_an_outage_that_lasts_until_the_next_answer() {
        let mut uptime = Uptime::new(Timestamp(0), HOUR);
        uptime.confirmed_at -= HOUR * 2;
        assert_eq!(uptime.confirm(Timestamp(7)), Timestamp(7));
        assert_eq!(uptime.confirm(Timestamp(8)), Timestamp(7));
    }
}
