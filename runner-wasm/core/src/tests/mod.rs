//! Whole recordings and replays on the fake page.

mod app;
mod clock;
mod guard;
mod messages;
mod steps;
mod stories;
