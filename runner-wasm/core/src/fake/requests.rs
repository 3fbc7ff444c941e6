//! The requests that the runner sends to the fake page's site.

use super::host::FakeHost;
use super::page::FakePage;
use crate::host::{BrowserResult, Clock, IncomingReply, OutgoingRequest, RequestTab, Requests};

impl FakePage {
    /// Answers the runner's requests for `path` with a redirect.
    pub fn redirect(&self, path: &str, status: u16, location: &str) {
        self.respond(path, status, "");
        self.site.borrow_mut().locations.insert(path.to_owned(), location.to_owned());
    }

    pub fn set_cookie(&self, name: &str, value: &str) {
        self.site.borrow_mut().cookies.push((name.to_owned(), value.to_owned()));
    }

    /// The page adds this header to each request from now on.
    pub fn add_header(&self, name: &str, value: &str) {
        self.site.borrow_mut().page_headers.push((name.to_owned(), value.to_owned()));
    }

    /// The requests that the runner has sent since the last call.
    pub fn take_sent(&self) -> Vec<OutgoingRequest> {
        std::mem::take(&mut self.site.borrow_mut().sent)
    }
}

impl<M: Clock> Requests for FakeHost<M> {
    async fn open_request_tab(&self) -> BrowserResult<impl RequestTab> {
        Ok(self)
    }
}

impl<M: Clock> RequestTab for &FakeHost<M> {
    async fn visit(&self, _: &str) -> BrowserResult<()> {
        Ok(())
    }

    async fn cookies(&self, _: &str) -> BrowserResult<Vec<(String, String)>> {
        Ok(self.page().site.borrow().cookies.clone())
    }

    async fn send(&self, request: &OutgoingRequest) -> BrowserResult<Result<IncomingReply, String>> {
        let (reply, delay) = self.page().answer_runner(request);
        self.sleep(delay).await;
        Ok(Ok(reply))
    }
}
