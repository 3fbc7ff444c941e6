//! What a team keeps: projects, with their groups, cases, plans, environments, secrets and pictures.

pub(crate) mod addresses;
pub(crate) mod cases;
mod choices;
pub(crate) mod editing;
pub(crate) mod environments;
pub(crate) mod groups;
pub(crate) mod listing;
pub(crate) mod login;
pub(crate) mod pictures;
pub(crate) mod plans;
pub(crate) mod projects;
pub(crate) mod references;
pub(crate) mod scrub;
pub(crate) mod secrets;
pub(crate) mod steps;
pub(crate) mod store;

pub(crate) use cases::Script;
pub(crate) use store::Project;
pub(crate) use store::cases::Case;
pub(crate) use store::suites::{Environment, Group, Plan};
