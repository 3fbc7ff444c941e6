//! What a team keeps: projects, with their groups, cases, plans, environments, secrets and screenshots.

pub(crate) mod addresses;
pub(crate) mod cases;
mod choices;
pub(crate) mod editing;
pub(crate) mod environments;
pub(crate) mod groups;
pub(crate) mod listing;
pub(crate) mod login;
pub(crate) mod plans;
pub(crate) mod projects;
pub(crate) mod references;
pub(crate) mod screenshots;
pub(crate) mod scrub;
pub(crate) mod secrets;
pub(crate) mod steps;
pub(crate) mod store;

pub(crate) use cases::Script;
pub(crate) use store::Project;
pub(crate) use store::cases::Case;
pub(crate) use store::suites::{Environment, Group, Plan};

use crate::text::text;
use crate::{Error, Result};

/// For an edit that was merged with `seen`. Call it in the edit's transaction, so that no other comes between.
fn ensure_unchanged<T: serde::Serialize>(seen: Option<&T>, present: Option<&T>) -> Result<()> {
    if seen.is_some() && serde_json::to_value(seen)? != serde_json::to_value(present)? {
        return Err(Error::Conflict(text!("form-overtaken")));
    }
    Ok(())
}
