//! A project's cases as people browse them, and what they do to several at once.

use std::collections::HashMap;

use cuecast_protocol::CaseId;
use serde::Serialize;
use utoipa::ToSchema;

use super::plans::MAX_CASES;
use super::store::listing as store;
use super::store::listing::ListedCase;
use super::{Cases, check_search};
use crate::accounts::{Caller, Scope};
use crate::db::text_enum;
use crate::ids::{EnvironmentId, GroupId, ProjectId};
use crate::page::ROWS_TO_READ;
use crate::projects::Group;
use crate::projects::groups::subtree;
use crate::projects::store::suites;
use crate::text::text;
use crate::{Error, Result, cases};

const PAGE_SIZE: u32 = ROWS_TO_READ - 1;

text_enum!(Standing {
    Passed = "passed",
    Failed = "failed",
    /// Its last run ended with neither: an error, a time-out, a lost runner or a cancellation.
    Unfinished = "unfinished",
    NeverRun = "never_run",
    Unverified = "unverified",
});

#[derive(Clone, PartialEq)]
pub(crate) enum Place {
    All,
    /// With its subgroups.
    Group(GroupId),
    Ungrouped,
    Deleted,
}

#[derive(Clone)]
pub(crate) struct Listing {
    pub place: Place,
    /// Part of a name, or a whole id.
    pub search: String,
    pub standing: Option<Standing>,
    /// Counted from 1.
    pub page: u32,
}

pub(crate) struct Listed {
    pub cases: Vec<ListedCase>,
    pub has_more: bool,
}

pub(crate) struct GroupTree {
    /// Each group before its subgroups.
    pub branches: Vec<Branch>,
    pub all: u32,
    pub ungrouped: u32,
    pub deleted: u32,
}

pub(crate) struct Branch {
    pub group: Group,
    /// Counted from 1.
    pub depth: usize,
    /// With those of its subgroups.
    pub cases: u32,
}

pub(crate) enum BulkChange {
    Move(Option<GroupId>),
    Delete,
    Restore,
}

/// What decides which cases can share a run.
#[derive(Serialize, ToSchema)]
pub(crate) struct CaseSetting {
    #[schema(value_type = String)]
    id: CaseId,
    environment_id: Option<EnvironmentId>,
    /// Its own base URL, if it stays there in that environment.
    kept_base_url: Option<String>,
    incognito: bool,
}

impl Listing {
    pub fn skipped(&self) -> u32 {
        self.page.saturating_sub(1).saturating_mul(PAGE_SIZE)
    }
}

impl GroupTree {
    pub fn branch(&self, id: &GroupId) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.group.id == *id)
    }

    /// The group and those above it, outermost first.
    pub fn path(&self, id: Option<&GroupId>) -> Vec<&Group> {
        let find = |id: Option<&GroupId>| Some(&self.branch(id?)?.group);
        let mut path: Vec<_> =
            std::iter::successors(find(id), |group| find(group.parent_id.as_ref())).collect();
        path.reverse();
        path
    }
}

impl Cases {
    pub(crate) async fn browse_cases(
        &self,
        caller: &Caller,
        project: &ProjectId,
        listing: &Listing,
    ) -> Result<Listed> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        check_search(&listing.search)?;
        let mut cases = store::page(self.db().reader(), project, listing).await?;
        let has_more = cases.len() > PAGE_SIZE as usize;
        cases.truncate(PAGE_SIZE as usize);
        Ok(Listed { cases, has_more })
    }

    pub(crate) async fn listed_case(&self, caller: &Caller, id: &CaseId) -> Result<ListedCase> {
        self.case(caller, Scope::TestRead, id).await?;
        store::case(self.db().reader(), id).await
    }

    pub(crate) async fn group_tree(&self, caller: &Caller, project: &ProjectId) -> Result<GroupTree> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        let db = self.db().reader();
        let (groups, counts) = (suites::groups(db, project).await?, store::counts(db, project).await?);
        let all = counts.iter().map(|count| count.cases).sum();
        let mut counts: HashMap<_, _> =
            counts.into_iter().map(|count| (count.group_id, count.cases)).collect();
        let ungrouped = counts.remove(&None).unwrap_or(0);
        let by_id: HashMap<_, _> = groups.iter().map(|group| (&group.id, group)).collect();
        let mut branches = Vec::new();
        // Backwards, so that a group's subgroups have been added to it by its turn.
        for (id, depth) in subtree(&groups, None).into_iter().rev() {
            let (group, cases) = (by_id[id].clone(), counts.remove(&Some(id.clone())).unwrap_or(0));
            *counts.entry(group.parent_id.clone()).or_default() += cases;
            branches.push(Branch { group, depth, cases });
        }
        branches.reverse();
        Ok(GroupTree { branches, all, ungrouped, deleted: store::deleted_count(db, project).await? })
    }

    pub(crate) async fn case_settings(
        &self,
        caller: &Caller,
        project: &ProjectId,
        ids: &[CaseId],
    ) -> Result<Vec<CaseSetting>> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        check_selection(ids)?;
        let mut settings = Vec::new();
        for (index, id) in ids.iter().enumerate() {
            let case = self.case_in(caller, project, &format!("case_ids[{index}]"), id).await?;
            settings.push(CaseSetting {
                id: case.id,
                environment_id: case.environment_id,
                incognito: case.script.0.incognito,
                kept_base_url: case.keeps_base_url.then_some(case.script.0.base_url),
            });
        }
        Ok(settings)
    }

    /// Changes all of the cases or none. A deleted case keeps its revisions, secrets and reports.
    pub(crate) async fn change_cases(
        &self,
        caller: &Caller,
        project: &ProjectId,
        ids: &[CaseId],
        change: &BulkChange,
    ) -> Result<()> {
        self.projects.project(caller, Scope::TestWrite, project).await?;
        check_selection(ids)?;
        if let BulkChange::Move(group) = change {
            self.projects.check_group(caller, project, group.as_ref()).await?;
        }
        let mut tx = self.db().begin().await?;
        for (index, id) in ids.iter().enumerate() {
            if cases::store::name(&mut *tx, project, id.as_str()).await?.is_none() {
                return Err(Error::invalid(format!("case_ids[{index}]"), text!("case-is-foreign")));
            }
            match change {
                BulkChange::Move(group) => cases::store::set_group(&mut tx, id, group.as_ref()).await?,
                BulkChange::Delete => cases::store::set_deleted(&mut tx, id, Some(self.now())).await?,
                BulkChange::Restore => cases::store::set_deleted(&mut tx, id, None).await?,
            };
        }
        Ok(tx.commit().await?)
    }
}

/// A case that is named twice would also run twice.
pub(crate) fn check_selection(ids: &[CaseId]) -> Result<()> {
    if !(1..=MAX_CASES).contains(&ids.len()) {
        return Err(Error::invalid("case_ids", format!("must be an array of 1 to {MAX_CASES} items")));
    }
    match (0..ids.len()).find(|&index| ids[..index].contains(&ids[index])) {
        Some(index) => Err(Error::invalid(format!("case_ids[{index}]"), "is in the list already")),
        None => Ok(()),
    }
}
