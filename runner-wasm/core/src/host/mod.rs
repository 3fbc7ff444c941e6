//! What the core needs from the world. The service worker provides it.
#![allow(async_fn_in_trait, reason = "the runner has one thread, so its futures need not be Send")]

mod browser;
mod events;

pub use browser::*;
pub use events::*;

pub use crate::signal::{Signal, race, within};

/// A moment, or a length of time.
pub type Millis = u64;

pub trait Clock {
    /// Goes on counting while the computer sleeps, as a lease does.
    fn now(&self) -> Millis;
    async fn sleep(&self, duration: Millis);
}

/// What must outlast the service worker, which Chrome may stop at any moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// Kept for as long as the profile.
    DeviceId,
    /// Kept until the browser closes, like the lease.
    ClaimId,
    LeaseId,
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
    Jpeg(&'a [u8]),
}

pub struct Response {
    pub status: u16,
    pub body: String,
}

pub trait Network {
    /// Calls the paired server with the runner's token. `None` if no reply came within `limit`.
    async fn call_server(&self, path: &str, body: Body<'_>, limit: Millis) -> Option<Response>;
}

pub trait Host: Clock + Device + Network + Browser {}

impl<H: Clock + Device + Network + Browser> Host for H {}
