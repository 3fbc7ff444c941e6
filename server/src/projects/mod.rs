//! Projects, with their settings, groups, environments and sealed secrets.

pub(crate) mod environments;
pub(crate) mod groups;
pub(crate) mod interruptions;
pub(crate) mod login;
pub(crate) mod references;
pub(crate) mod secrets;
pub(crate) mod settings;
pub(crate) mod store;
pub(crate) mod time_zones;
pub(crate) mod urls;

use std::sync::Arc;

pub(crate) use self::store::Project;
pub(crate) use self::store::suites::{Environment, Group};
use crate::accounts::Accounts;
use crate::context::service;
use crate::ids::ProjectId;
use crate::text::text;
use crate::{Error, Result};

service!(Projects { accounts: Arc<Accounts> });

/// Where a draft of a group, a plan or an environment is saved.
pub(crate) enum SaveAs<'a, Id, T> {
    New(&'a ProjectId),
    /// With what the draft was merged with, if it was: see [`ensure_unchanged`].
    Existing(&'a Id, Option<&'a T>),
}

/// For an edit that was merged with `seen`. Call it in the edit's transaction, so that no other comes between.
pub(crate) fn ensure_unchanged<T: serde::Serialize>(seen: Option<&T>, present: Option<&T>) -> Result<()> {
    if seen.is_some() && serde_json::to_value(seen)? != serde_json::to_value(present)? {
        return Err(Error::Conflict(text!("form-overtaken")));
    }
    Ok(())
}
