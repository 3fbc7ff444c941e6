//! What the core needs from the world. The service worker provides it.
#![allow(async_fn_in_trait, reason = "the runner has one thread, so its futures need not be Send")]

mod browser;
mod downloads;
mod events;
mod input_events;
mod requests;
mod scripts;
mod server;
mod signal;

pub use browser::*;
pub use downloads::*;
pub use events::*;
pub use input_events::*;
pub use requests::*;
pub use scripts::*;
pub use server::*;
pub use signal::*;

/// A moment, or a length of time.
pub type Millis = u64;

pub trait Clock {
    /// Goes on counting while the computer sleeps, as a lease does.
    fn now(&self) -> Millis;
    async fn sleep(&self, duration: Millis);
}

pub trait Calendar {
    /// In an IANA time zone, or else in the browser's own. `None` for a zone that the browser does not know.
    fn today(&self, time_zone: Option<&str>) -> Option<cuecast_protocol::date::Date>;
}

/// What must outlast the service worker, which Chrome may stop at any moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// Kept for as long as the profile.
    DeviceId,
    /// Kept until the browser closes, like the lease.
    ClaimId,
    LeaseId,
    /// A manual recording. It holds secrets, which is why it must never be kept on disk.
    Draft,
}

pub trait Device {
    /// 128 random bits, as 32 hex digits.
    fn random_id(&self) -> String;
    async fn recall(&self, memory: Memory) -> Option<String>;
    async fn remember(&self, memory: Memory, value: Option<&str>);
}

pub enum Body<'a> {
    /// Sent with `POST`.
    Json(&'a str),
    /// Sent with `PUT`.
    Bytes(&'a [u8]),
}

pub struct Response {
    pub status: u16,
    pub body: String,
}

pub trait Network {
    /// Calls the paired server with the runner's token. `None` if no reply came within `limit`.
    async fn call_server(&self, path: &str, body: Body<'_>, limit: Millis) -> Option<Response>;
}

/// What a manual recording needs in addition.
pub trait ManualRecording {
    /// Watches a tab that a user is using, without changing how it behaves. Tabs that its pages open are followed
    /// too. It can be called again and again, and the tab is no longer one that [`Browser::close_tabs`] closes.
    async fn follow_tab(&self, tab: TabId) -> BrowserResult<()>;
    /// Lets go of every followed tab, and leaves it open.
    async fn release_tabs(&self);
    /// Opens an ordinary tab for the user.
    async fn open_tab(&self, url: &str, incognito: bool) -> BrowserResult<TabId>;
    async fn bring_to_front(&self, tab: TabId);
    /// For a document that was open before the extension was installed.
    async fn inject_probe(&self, document: &Document) -> BrowserResult<()>;

    /// Keeps what is too large for [`Memory`], encrypted with a key that ends with the browser.
    async fn store_blob(&self, name: &str, bytes: &[u8]);
    async fn load_blob(&self, name: &str) -> Option<Vec<u8>>;
    /// Keeps a draft that holds no secret, and the `blobs` that it names, beyond the browser's end.
    async fn preserve_draft(&self, draft: &str, blobs: &[String]);
    async fn recover_draft(&self) -> Option<String>;
    /// The preserved draft goes too.
    async fn clear_draft_store(&self);
}

pub trait Host:
    Clock + Calendar + Device + Network + Browser + Downloads + Requests + ManualRecording
{
}

impl<H: Clock + Calendar + Device + Network + Browser + Downloads + Requests + ManualRecording> Host for H {}
