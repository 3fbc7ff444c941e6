//! Organisations, their people and their tokens.

mod access;
mod browsers;
pub(crate) mod invitations;
pub(crate) mod members;
mod passwords;
pub(crate) mod sessions;
mod setup;
pub(crate) mod store;
pub(crate) mod tokens;

pub(crate) use access::{Caller, Need, Role, RunnerCaller, Scope, Source};
pub(crate) use setup::Founding;
pub use setup::Setup;
