//! The requests that the runner sends itself.

use super::BrowserResult;

#[derive(Clone, Debug, PartialEq)]
pub struct OutgoingRequest {
    pub method: String,
    pub url: String,
    /// Each replaces the browser's own of that name.
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct IncomingReply {
    pub status: u16,
    pub location: Option<String>,
    /// The value of a CueCast server's header.
    pub server_id: Option<String>,
    /// `None` if it is longer than [`cuecast_protocol::request::MAX_BODY_BYTES`].
    pub body: Option<String>,
}

/// A tab in the job's session that holds none of the app's pages, so no policy, script or worker of theirs applies. It
/// raises no [`super::BrowserEvent`], no request of its is held, and it closes when it is dropped.
pub trait RequestTab {
    /// Becomes an empty page of `origin`. Nothing is sent for that.
    async fn visit(&self, origin: &str) -> BrowserResult<()>;
    /// The name and the value of each that a request to `url` carries.
    async fn cookies(&self, url: &str) -> BrowserResult<Vec<(String, String)>>;
    /// Sends it to the visited origin, and follows no redirect. It waits for as long as the reply takes. The inner
    /// error is Chrome's name for why none came.
    async fn send(&self, request: &OutgoingRequest) -> BrowserResult<Result<IncomingReply, String>>;
}

pub trait Requests {
    async fn open_request_tab(&self) -> BrowserResult<impl RequestTab>;
}
