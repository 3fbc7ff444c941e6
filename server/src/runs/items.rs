//! A run's items. One case may be several of them, so an item is known by its position.

use cuecast_protocol::CaseId;

use super::Runs;
use super::store::{self, RunCase};
use crate::accounts::{Caller, Scope};
use crate::ids::TaskId;
use crate::preparation::store::LOGIN_POSITION;
use crate::queue::TaskKind;
use crate::{Error, Result};

/// How a request names an item.
pub(crate) enum Item {
    Position(u32),
    /// Those that replay this case.
    OfCase(CaseId),
}

impl Item {
    /// The position wins, since it is the more exact.
    pub fn named(position: Option<u32>, case: Option<CaseId>) -> Option<Self> {
        position.map(Self::Position).or(case.map(Self::OfCase))
    }

    pub(super) fn includes(&self, entry: &RunCase) -> bool {
        match self {
            Self::Position(position) => entry.position == *position,
            Self::OfCase(id) => entry.case_id == *id,
        }
    }
}

impl Runs {
    /// A case that also signs in for its run means its own item, and not the login.
    pub(crate) async fn position_of(&self, caller: &Caller, run: &TaskId, item: &Item) -> Result<u32> {
        self.queue.task(caller, Scope::ReportRead, TaskKind::Run, run).await?;
        let entries = store::cases(self.db().reader(), run).await?;
        let positions = entries.iter().filter(|entry| item.includes(entry)).map(|entry| entry.position);
        let field = if matches!(item, Item::Position(_)) { "position" } else { "case_id" };
        positions
            .min_by_key(|position| *position == LOGIN_POSITION)
            .ok_or_else(|| Error::invalid(field, "is not one of this run's cases"))
    }
}
