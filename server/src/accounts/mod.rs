//! Organisations, their people and their tokens.

mod access;
pub(crate) mod audit;
mod browsers;
pub(crate) mod invitations;
pub(crate) mod members;
mod passwords;
pub(crate) mod sessions;
mod setup;
pub(crate) mod store;
pub(crate) mod tokens;

pub use self::access::Scope;
pub(crate) use self::access::{Caller, Need, Role, RunnerCaller, Source};
pub(crate) use self::setup::Founding;
pub use self::setup::Setup;
use crate::context::service;

service!(Accounts {});
