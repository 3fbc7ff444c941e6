//! A browser for tests: one tab, whose page is a snippet of HTML with Rust closures for its scripts.
//!
//! [`FakePage`] is the page and its site, and [`FakeHost`] puts it behind the `host` traits. Its probe and its guard
//! follow `extension/probe/`. The layout is that of [`cuecast_elements::test_page`].
//!
//! It has no frames, second tabs, scrolling, HTML drags, files or screenshots, and does not report input to the
//! recorder. Those, and the real probe, are tested in Chrome.

mod downloads;
mod host;
mod input;
mod network;
mod page;
mod probe;
mod requests;
mod tree;

pub use self::host::FakeHost;
pub use self::input::InputFault;
pub use self::page::FakePage;
