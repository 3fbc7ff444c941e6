//! The identifiers that only the server makes.

use std::time::{SystemTime, UNIX_EPOCH};

use cuecast_protocol::string_id;
use sha2::{Digest, Sha256};

macro_rules! server_ids {
    ($($(#[doc = $doc:literal])? $name:ident),+) => {$(
        string_id!($(#[doc = $doc])? $name);

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string" $(, "description": $doc.trim())?})
            }
        }
    )+};
}

server_ids!(
    OrgId,
    UserId,
    InvitationId,
    TokenId,
    ProjectId,
    GroupId,
    EnvironmentId,
    PlanId,
    RepairId,
    ProposalId,
    /// A run's id, or a recording's.
    TaskId,
    JobId
);

/// The prefix tells a reader what the id names.
pub(crate) fn new_id<Id: From<String>>(prefix: &str) -> Id {
    format!("{prefix}_{:024x}", rand::random::<u128>() >> 32).into()
}

/// The same `source` always gives the same id, which does not give it away.
pub(crate) fn derived_id<Id: From<String>>(prefix: &str, source: &str) -> Id {
    format!("{prefix}_{}", hex::encode(&Sha256::digest(source)[..12])).into()
}

/// Begins with the time, so that new rows lie together at the end of each index, in the order that they were made.
pub(crate) fn new_ordered_id<Id: From<String>>(prefix: &str) -> Id {
    let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    format!("{prefix}_{micros:013x}{:011x}", rand::random::<u64>() >> 20).into()
}
