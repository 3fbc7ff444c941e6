//! A page that hangs gets one full timeout, and only a short one for each call after that.

use cuecast_protocol::text;

use super::Page;
use crate::host::{BrowserError, BrowserResult, Document, Host, Millis, alongside, within};

const SECOND_CHANCE: Millis = 1_000;
/// In a coverage run, the rest of a longer wait for an answer is put down to the breakpoints.
const USUAL_ANSWER: Millis = 1_000;

impl<H: Host> Page<'_, H> {
    /// `call` is one that `document` must answer.
    pub async fn unless_stuck<T>(
        &self,
        document: &Document,
        call: impl Future<Output = BrowserResult<T>>,
    ) -> BrowserResult<T> {
        let was_stuck = self.stuck.borrow().as_ref() == Some(document);
        let reply = match was_stuck {
            true => within(self.host, SECOND_CHANCE, call).await.unwrap_or(Err(BrowserError::Unresponsive)),
            false => alongside(call, self.excuse_delay()).await,
        };
        match reply {
            Err(BrowserError::Unresponsive) => self.stuck.replace(Some(document.clone())),
            _ => self.stuck.borrow_mut().take_if(|stuck| stuck == document),
        };
        match reply {
            // Nothing tells the app's own loop from code that breakpoints have slowed on a busy machine.
            Err(BrowserError::Unresponsive) if self.pauses.has_breakpoints.get() => {
                Err(BrowserError::Failed(text!("browser-unresponsive-while-mapped")))
            }
            reply => reply,
        }
    }

    async fn excuse_delay(&self) {
        if self.pauses.has_breakpoints.get() {
            self.host.sleep(USUAL_ANSWER).await;
            let _pause = self.pauses.begin(self.host);
            std::future::pending::<()>().await;
        }
    }
}
