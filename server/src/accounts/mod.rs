//! Organisations, their people and their tokens.

mod access;
mod setup;
pub(crate) mod store;

pub(crate) use access::{Caller, RunnerCaller, Scope, Source};
pub use setup::Setup;
