//! The core's [`Downloads`].

use cuecast_core::host::{BrowserResult, Download, DownloadId, Downloads};

use super::Chrome;

impl Downloads for Chrome {
    async fn newest_download(&self) -> BrowserResult<Option<Download>> {
        self.tabs.downloads.newest().await
    }

    async fn read_download(&self, id: DownloadId) -> BrowserResult<Vec<u8>> {
        self.tabs.downloads.read(id).await
    }

    async fn discard_downloads(&self) {
        self.tabs.downloads.discard().await;
    }
}
