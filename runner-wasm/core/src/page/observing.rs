//! Looks at the tab for the oracle: the notices in each frame, and the replies that may state a verdict.

use futures::future::{join, join_all};

use super::probe::GetNotices;
use super::{AttemptError, Page};
use crate::host::{Host, Millis, Process, within};
use crate::oracle::{Expectation, Looks, Observation, Observer, Reader};
use crate::urls::origin_of;

/// How often the page's notices are read. A toast stays for a second or more.
pub const LOOK_PAUSE: Millis = 250;
/// One frame that hangs must not slow every step down.
const SIDE_LOOK_LIMIT: Millis = 500;

impl<H: Host> Page<'_, H> {
    /// Brings the tabs' observer up to date. A page that cannot be read stays as it was last seen.
    pub async fn look(&self) {
        let unread = self.activity().observer.traffic.unread();
        let (looks, replies) = join(self.look_at_frames(), self.read_replies(unread)).await;
        self.activity().observer.take_in(self.host.now(), looks.ok(), replies);
    }

    pub async fn keep_looking(&self) {
        loop {
            self.host.sleep(LOOK_PAUSE).await;
            self.look().await;
        }
    }

    pub async fn look_at_frames(&self) -> Result<Looks, AttemptError> {
        let top = self.top_frame().await?;
        let documents = self.allowed_documents(&top).await?;
        let side_looks = documents[1..].iter().map(async |document| {
            let look = self.probe(document, GetNotices);
            Some((document.id.clone(), within(self.host, SIDE_LOOK_LIMIT, look).await?.ok()?))
        });
        let (look, side_looks) = join(self.probe(&top.document, GetNotices), join_all(side_looks)).await;
        Ok([(top.document.id, look?)].into_iter().chain(side_looks.into_iter().flatten()).collect())
    }

    /// Each id with as much of its body as there is.
    pub async fn read_replies(&self, unread: Vec<(Process, String)>) -> Vec<(String, String)> {
        let read = async |(process, id): (Process, String)| {
            let text = self.host.reply_text(&process, &id).await.unwrap_or_default();
            (id, text)
        };
        join_all(unread.into_iter().map(read)).await
    }

    pub fn observe(&self, observer: &Observer, expected: &Expectation, has_moved: bool) -> Observation {
        let origin = origin_of(&self.last_url.borrow()).unwrap_or_default();
        self.with_reader(|reader| observer.observe(expected, reader, has_moved, origin))
    }

    /// Lends the oracle this page's allowed origins and secrets.
    pub fn with_reader<T>(&self, read: impl FnOnce(Reader<'_>) -> T) -> T {
        read(Reader { admits: &|url| self.is_allowed(url), redact: &|text| self.redact(text) })
    }
}
