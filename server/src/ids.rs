//! The identifiers that only the server makes.

use std::time::{SystemTime, UNIX_EPOCH};

use cuecast_protocol::string_id;

macro_rules! server_ids {
    ($($(#[$doc:meta])* $name:ident),+) => {$(string_id!($(#[$doc])* #[derive(utoipa::ToSchema)] $name);)+};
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
    /// A run's id, or a recording's.
    JobId
);

/// The prefix tells a reader what the id names.
pub(crate) fn new_id<Id: From<String>>(prefix: &str) -> Id {
    format!("{prefix}_{:024x}", rand::random::<u128>() >> 32).into()
}

/// Begins with the time, so that new rows lie together at the end of each index, in the order that they were made.
pub(crate) fn new_ordered_id<Id: From<String>>(prefix: &str) -> Id {
    let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    format!("{prefix}_{micros:013x}{:011x}", rand::random::<u64>() >> 20).into()
}
