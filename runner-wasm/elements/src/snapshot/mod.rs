//! Snapshots: a compact outline of a page for an agent, with a ref for each element that it may want.
//!
//! Each frame writes its own [`Outline`](crate::Outline), and [`page`] joins them and cuts a page from the result.

mod changes;
mod folding;
mod loading;
mod outline;
mod paging;
mod phrase;
#[cfg(test)]
mod tests;

pub use changes::{Changes, changes};
pub use loading::{Readiness, readiness};
pub use outline::outline;
pub use paging::{FrameOutline, Page, brief, page};

use crate::dom::Handle;

/// A frame does not know its number, so a line holds each ref as the handle between two of these. No text from the
/// page has one.
const REF_MARK: char = '\u{1}';

/// The order in which lines are given pages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    PopupInView,
    PopupControl,
    ControlInView,
    InView,
    Popup,
    Control,
    Rest,
}

/// Names an element among all frames, as `f3e12`.
pub fn reference(frame: u32, handle: Handle) -> String {
    format!("f{frame}e{}", handle.0)
}

/// The frame's number and the handle in a ref.
pub fn parse_reference(reference: &str) -> Option<(u32, Handle)> {
    let (frame, handle) = reference.strip_prefix('f')?.split_once('e')?;
    let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
    Some((number(frame)?, Handle(number(handle)?)))
}
