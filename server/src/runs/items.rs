//! A run's items. One case may be several of them, so an item is known by its position.

use std::ops::RangeInclusive;

use cuecast_protocol::{CaseId, Slot, Verdict};

use super::CaseReport;
use crate::preparation::store::LOGIN_POSITION;
use crate::queue::JobRow;
use crate::{Error, Result};

/// Some of a run's items.
pub(super) struct Span {
    pub has_login: bool,
    pub cases: RangeInclusive<u32>,
}

/// How a request names an item.
#[derive(Clone, PartialEq, Eq, Hash)]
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

    pub(super) fn includes(&self, position: u32, case: &CaseId) -> bool {
        match self {
            Self::Position(own) => *own == position,
            Self::OfCase(own) => own == case,
        }
    }

    /// A case that also signs in for its run means its own item, and not the login. Of its rows, it means the first
    /// that failed.
    pub(super) fn find<'a>(
        &self,
        cases: &'a [CaseReport],
        login: Option<&'a CaseReport>,
    ) -> Result<&'a CaseReport> {
        let field = if matches!(self, Self::Position(_)) { "position" } else { "case_id" };
        let named = cases.iter().chain(login).filter(|case| self.includes(case.position, &case.case_id));
        let found =
            named.min_by_key(|case| (case.is_login(), !matches!(case.verdict, Some(Verdict::Failed { .. }))));
        found.ok_or_else(|| Error::invalid(field, "is not one of this run's cases"))
    }
}

impl JobRow {
    /// Every job of a run signs in, and the run's login item shows how the first one did.
    pub(super) fn has_login_item(&self) -> bool {
        self.first_item == LOGIN_POSITION + 1
    }

    pub(super) fn items(&self) -> Span {
        Span { has_login: self.has_login_item(), cases: self.first_item..=self.last_item }
    }

    /// A runner counts the cases of its own job, from 0.
    pub(super) fn position_of(&self, slot: Slot) -> Option<u32> {
        match slot {
            Slot::Login => Some(LOGIN_POSITION),
            Slot::Case(index) => {
                self.first_item.checked_add(index).filter(|position| *position <= self.last_item)
            }
        }
    }
}
