//! Keeps how each of the user's steps turned out, for replay to be judged against.

use cuecast_protocol::Action;
use futures::future::join;

use super::Recorder;
use crate::host::{Host, Millis, within};
use crate::oracle::Expectation;
use crate::page::LOOK_PAUSE;
use crate::recording::manual::controller::Panel;
use crate::recording::manual::draft::{Entry, Secrecy};
use crate::recording::manual::timeline::Timeline;

/// A page that shows a dialog answers nothing, for as long as the user takes.
const LOOK_LIMIT: Millis = 2_000;
/// How long saving waits for the last step to come to its end.
const ENDING_LIMIT: Millis = 10_000;

impl<H: Host + Panel> Recorder<'_, H> {
    pub(super) async fn keep_looking(&self) {
        loop {
            if !self.draft.borrow().paused {
                self.look().await;
            }
            self.page.host.sleep(LOOK_PAUSE).await;
        }
    }

    async fn look(&self) {
        let (page, unread) = (&self.page, self.timeline.borrow_mut().observer().traffic.unread());
        let looks = within(page.host, LOOK_LIMIT, page.look_at_frames());
        let (looks, replies) = join(looks, page.read_replies(unread)).await;
        let now = page.host.now();
        self.timeline.borrow_mut().observer().take_in(now, None, replies);
        // It may show the result of input that is still waiting its turn.
        self.looks.borrow_mut().extend(looks.and_then(Result::ok).map(|looks| (now, looks)));
    }

    /// Takes in the looks up to `now`.
    pub(super) fn take_looks(&self, now: Millis) {
        for (at, looks) in self.looks.borrow_mut().extract_if(.., |(at, _)| *at <= now) {
            self.timeline.borrow_mut().observer().take_in(at, Some(looks), Vec::new());
        }
    }

    pub(super) fn write_outcome(&self, timeline: &mut Timeline, entry: &mut Entry) {
        if timeline.has_owners_activity() {
            if let Action::Fill { value, .. } = &entry.step.action {
                timeline.observer().traffic.note_typed(value.source());
            }
            timeline.observer().hides_text = entry.secrecy != Secrecy::Plain;
            let seen =
                self.page.observe(timeline.observer(), &Expectation::default(), entry.step.effects.moves());
            // A step whose page was left before it could be seen learns its outcome from its first replay.
            entry.step.effects.outcome = timeline.has_seen_page().then(|| Box::new(seen.outcome));
        }
    }

    /// The user may save straight after the last step.
    pub(super) async fn follow_last_step(&self) {
        let host = self.page.host;
        let deadline = host.now() + ENDING_LIMIT;
        while self.timeline.borrow().owner().is_some() && host.now() < deadline {
            self.look().await;
            self.take_events(0).await;
            if self.timeline.borrow().is_quiet()
                && !self.timeline.borrow_mut().observer().traffic.awaits_write()
            {
                return;
            }
            host.sleep(LOOK_PAUSE / 2).await;
        }
    }
}
