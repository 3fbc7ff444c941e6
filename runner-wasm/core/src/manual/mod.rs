//! Recording by hand: from a person's input in a page to a saved case.
//!
//! [`serve`] obeys the side panel. While a [`Draft`] is open, `live` follows its tabs and feeds the recorder.

pub mod api;
mod desk;
mod draft;
mod engine;
mod live;
mod recovery;
mod saving;
mod steps;
mod timeline;

pub(crate) use desk::{Desk, News};
pub(crate) use draft::Draft;
pub use engine::{Panel, serve};
