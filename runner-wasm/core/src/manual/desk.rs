//! Who has the browser: a job, or a person who is recording. Never both.

use std::cell::{Cell, RefCell};

use super::Draft;
use super::api::Problem;
use crate::signal::Signal;

#[derive(Clone, Copy, Default, PartialEq)]
enum Occupant {
    /// The worker has just started, and may find a recording that the last one left open.
    #[default]
    Unknown,
    Nobody,
    Job,
    Person,
}

/// From a job that prepares a recording.
pub enum News {
    Preparing,
    Ready(Box<Draft>),
    Failed(Problem),
}

#[derive(Default)]
pub struct Desk {
    occupant: Cell<Occupant>,
    news: RefCell<Option<News>>,
    change: Signal,
}

/// Frees the desk however its job ends, unless the job has handed it over.
pub struct JobSeat<'a>(&'a Desk);

impl Drop for JobSeat<'_> {
    fn drop(&mut self) {
        if self.0.has_job() {
            self.0.seat(Occupant::Nobody);
        }
    }
}

impl Desk {
    fn seat(&self, occupant: Occupant) {
        self.occupant.set(occupant);
        self.change.raise();
    }

    pub fn has_job(&self) -> bool {
        self.occupant.get() == Occupant::Job
    }

    pub fn is_free(&self) -> bool {
        self.occupant.get() == Occupant::Nobody
    }

    pub fn seat_job(&self) -> JobSeat<'_> {
        self.seat(Occupant::Job);
        JobSeat(self)
    }

    pub fn begin_recording(&self) {
        self.seat(Occupant::Person);
    }

    pub fn end_recording(&self) {
        if !self.has_job() {
            self.seat(Occupant::Nobody);
        }
    }

    pub fn tell(&self, news: News) {
        if matches!(news, News::Ready(_)) {
            self.begin_recording();
        }
        self.news.replace(Some(news));
        self.change.raise();
    }

    pub fn take_news(&self) -> Option<News> {
        self.news.take()
    }

    /// Counts from this call.
    pub fn changed(&self) -> impl Future<Output = ()> + use<> {
        self.change.raised()
    }

    /// Returns once [`Self::is_free`] is `wanted`.
    pub async fn until_free_is(&self, wanted: bool) {
        while self.is_free() != wanted {
            self.changed().await;
        }
    }
}
