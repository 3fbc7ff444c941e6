//! Reads a described page: roles, names, targets, locators and snapshots.
//!
//! The service worker calls [`answer`]. The content script calls [`answer_json`] in the frame, which reaches the
//! same code for the questions that it takes.

mod answer;
pub mod aria;
pub mod control;
pub mod dom;
mod field_kind;
mod libraries;
pub mod locator;
mod masks;
mod overlay;
pub mod picking;
pub mod pointing;
mod question;
mod read;
pub mod redact;
mod role;
mod search;
pub mod snapshot;
mod structure;
#[cfg(any(test, feature = "test-page"))]
pub mod test_page;
#[cfg(test)]
mod tests;
pub mod text;

pub use answer::{answer, answer_about, answer_json};
pub use dom::Handle;
pub use question::{
    Answer, Ask, ContentQuestion, Control, Field, FieldKind, GuardedText, HasText, Healing, ListFilter,
    Listed, Located, Matches, MonthTurn, Outline, OutlineLine, Overlay, Purpose, Question, Reading,
    SelectOption, Subject,
};
