//! The identifiers that only the server makes.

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
