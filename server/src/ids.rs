//! The identifiers that only the server makes.

use cuecast_protocol::string_id;

string_id!(OrgId);
string_id!(UserId);
string_id!(ProjectId);
string_id!(TokenId);
string_id!(
    /// A run's id, or a recording's.
    JobId
);

/// The prefix tells a reader what the id names.
pub(crate) fn new_id<Id: From<String>>(prefix: &str) -> Id {
    format!("{prefix}_{:024x}", rand::random::<u128>() >> 32).into()
}
