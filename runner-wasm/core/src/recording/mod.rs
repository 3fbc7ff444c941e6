//! Makes steps of what an agent or a user does on a page.
//!
//! Both go the same way: `resolving` finds the element of each input that the probe reports, `gestures` merges those
//! inputs, and `actions` says which action a gesture is.

mod actions;
mod agent;
mod gestures;
pub mod manual;
mod resolving;
#[cfg(test)]
mod tests;
mod typing;

use cuecast_protocol::{Effects, Failure, RecordingJob};

pub use self::agent::Agent;
pub use self::gestures::{Gesture, GestureKind, Gestures};
pub use self::resolving::{DescribedFrame, Element, InputResolver};
use crate::executor::{Executor, Mode, Recording, Start};
use crate::host::Host;

/// Opens a recording's start URL, and gives what that set off, with its outcome.
pub async fn open_start_url<H: Host>(
    executor: &Executor<'_, H>,
    job: &RecordingJob,
) -> Result<Effects, Failure> {
    let RecordingJob { base_url, start_url, incognito, variables, secrets, .. } = job;
    let start = Start {
        base_url,
        start_url,
        incognito: *incognito,
        variables,
        secrets,
        opening: &Effects::default(),
        steps: &[],
    };
    let (effects, opened) = executor.open(start, Mode::Record(Recording::default())).await;
    executor.page.values.borrow_mut().row_cells.clone_from(&job.row_cells);
    let reviews = executor.judge.take_reviews();
    opened.map(|()| reviews.iter().fold(effects, |effects, review| review.added_to(effects)))
}
