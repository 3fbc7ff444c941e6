//! A page that hangs gets one full timeout, and only a short one for each call after that.

use super::Page;
use crate::host::{BrowserError, BrowserResult, Document, Host, Millis, within};

const SECOND_CHANCE: Millis = 1_000;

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
            false => call.await,
        };
        match reply {
            Err(BrowserError::Unresponsive) => self.stuck.replace(Some(document.clone())),
            _ => self.stuck.borrow_mut().take_if(|stuck| stuck == document),
        };
        reply
    }
}
