//! Whole recordings and replays on the fake page.

mod app;
mod assertions;
mod cleanup;
mod clock;
mod diagnostics;
mod dialogs;
mod downloads;
mod fields;
mod flows;
mod guard;
mod healing;
mod interruptions;
mod learning;
mod markup;
mod messages;
mod outcomes;
mod proving;
mod recording;
mod requests;
mod slowness;
mod steps;
mod stories;
mod varying;
mod waiting;
