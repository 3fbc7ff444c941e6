//! The fake page's downloads, which are complete as soon as they begin.

use super::host::FakeHost;
use super::page::FakePage;
use crate::host::{
    BrowserError, BrowserEvent, BrowserResult, Clock, Download, DownloadId, DownloadState, Downloads,
};

impl FakePage {
    pub fn download(&self, url: &str, name: &str, contents: &str) {
        self.emit(BrowserEvent::DownloadBegan { name: name.into() });
        let downloads = &mut self.site.borrow_mut().downloads;
        let (id, state) =
            (DownloadId(downloads.len() as u32), DownloadState::Complete { bytes: contents.len() as u64 });
        downloads.push((Download { id, name: name.into(), url: url.into(), state }, contents.into()));
    }
}

impl<M: Clock> Downloads for FakeHost<M> {
    async fn newest_download(&self) -> BrowserResult<Option<Download>> {
        Ok(self.page().site.borrow().downloads.last().map(|(download, _)| download.clone()))
    }

    async fn read_download(&self, DownloadId(index): DownloadId) -> BrowserResult<Vec<u8>> {
        let site = self.page().site.borrow();
        site.downloads
            .get(index as usize)
            .map(|(_, contents)| contents.clone().into())
            .ok_or(BrowserError::Gone)
    }

    async fn discard_downloads(&self) {
        self.page().site.borrow_mut().downloads.clear();
    }
}
