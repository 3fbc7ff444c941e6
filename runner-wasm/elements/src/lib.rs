//! Reads a described page: roles, names, targets, locators and snapshots.
//!
//! [`answer`] is the one entry for both hosts. The content script calls it in the frame, and the service worker
//! calls it on the same description where the frame cannot.

pub mod aria;
pub mod control;
pub mod dom;
mod question;
pub mod redact;
#[cfg(test)]
mod test_page;
pub mod text;

pub use dom::Handle;
pub use question::*;

/// Answers `ask` about the page that the probe wrote `description` of.
pub fn answer(description: &str, ask: &Ask) -> Answer {
    let _ = (description, ask);
    Answer::Unreadable("not built yet".into())
}

/// [`answer`], with JSON for both the question and the answer.
pub fn answer_json(description: &str, ask: &str) -> String {
    let answer = match serde_json::from_str(ask) {
        Ok(ask) => answer(description, &ask),
        Err(error) => Answer::Unreadable(format!("the question is malformed at column {}", error.column())),
    };
    serde_json::to_string(&answer).expect("answers hold only strings, numbers and lists")
}
