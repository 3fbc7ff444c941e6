//! Manual recording: from a user's input in a page to a saved case.
//!
//! [`serve`] handles the commands of the side panel. While a [`Draft`] is open, `live` follows its tabs and feeds the recorder.

pub mod api;
mod browser_lock;
mod calling;
mod controller;
mod draft;
mod live;
mod recovery;
mod request_checks;
mod saving;
mod sections;
mod steps;
mod timeline;
mod varying;

pub use browser_lock::BrowserLock;
pub(crate) use browser_lock::HandoverEvent;
pub(crate) use calling::PendingCall;
pub use controller::{Panel, serve};
pub(crate) use draft::Draft;
