//! The core's [`Requests`].

use cuecast_core::host::{BrowserError, BrowserResult, RequestTab, Requests};

use super::Chrome;

impl Requests for Chrome {
    async fn open_request_tab(&self) -> BrowserResult<impl RequestTab> {
        // The oldest is in the job's own window, and not in a popup.
        let beside = self.tabs.of_job().into_iter().min_by_key(|tab| tab.0).ok_or(BrowserError::Gone)?;
        self.request_tabs.open(beside).await
    }
}
