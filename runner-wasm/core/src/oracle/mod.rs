//! The recording is the oracle: a step fails when it turns out worse than it did then.
//!
//! An [`Observer`] gathers what a step sets off, and [`Observer::observe`] makes an outcome of that. [`findings`] holds
//! it against the step's [`Expectation`]. Nothing here waits or looks: the executor does both.

mod calls;
mod choices;
mod envelope;
mod exchange;
mod expectation;
mod findings;
mod ignored;
mod notices;
mod observer;
mod pages;
mod proof;
mod purpose;
mod replies;
mod screen;
#[cfg(test)]
mod tests;
mod traffic;
mod warnings;
mod wording;

pub use self::choices::may_name_record;
pub use self::expectation::{Expectation, Oracle};
pub use self::findings::{Finding, Times, findings};
pub use self::ignored::Ignored;
pub use self::observer::{Observation, Observer, Reader, first_distinct};
pub use self::proof::{Change, RequestHold, Ruling, can_prove};
pub use self::replies::{SentByPage, kind_by_url};
pub use self::screen::{Look, Looks};
pub use self::traffic::MAX_REPLY_BYTES;
pub use self::warnings::warnings;
