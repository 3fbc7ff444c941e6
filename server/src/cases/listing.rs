//! A project's cases as people browse them, and what they do to several at once.

use std::collections::HashMap;

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plans::MAX_CASES;
use super::store::listing as store;
use super::store::listing::CaseSummary;
use super::{Case, Cases, flows};
use crate::accounts::{Caller, Scope};
use crate::db::text_enum;
use crate::ids::{EnvironmentId, GroupId, ProjectId};
use crate::page::{Page, unknown_cursor};
use crate::projects::Group;
use crate::projects::groups::subtree;
use crate::projects::store::suites;
use crate::status::Status;
use crate::text::text;
use crate::{Error, Result, cases};

/// No name is longer.
const MAX_SEARCH_BYTES: usize = 800;

text_enum!(Standing {
    Passed = "passed",
    Failed = "failed",
    /// Its last run ended with neither: an error, a time-out, a lost runner or a cancellation.
    Unfinished = "unfinished",
    NeverRun = "never_run",
    Unverified = "unverified",
});

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CaseFilter {
    /// Only the cases in this group and its subgroups.
    pub group_id: Option<GroupId>,
    /// Part of the name, or a whole id.
    pub search: Option<String>,
    /// Only the cases with this tag.
    pub tag: Option<String>,
    /// How its last run ended.
    pub last_status: Option<Status>,
    /// Lists the deleted cases instead.
    #[serde(default)]
    pub deleted: bool,
    /// The next_cursor of the page before.
    pub cursor: Option<String>,
    // Only the console offers these.
    #[serde(skip)]
    pub ungrouped: bool,
    #[serde(skip)]
    pub standing: Option<Standing>,
    #[serde(skip)]
    pub offset: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    /// Up to 500.
    pub case_ids: Vec<CaseId>,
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

pub(crate) enum CaseChange {
    Move(Option<GroupId>),
    Delete,
    Restore,
}

/// What decides which cases can share a run.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CaseSetting {
    pub id: CaseId,
    pub environment_id: Option<EnvironmentId>,
    /// Its own base URL, if it stays there in that environment.
    pub kept_base_url: Option<String>,
    pub incognito: bool,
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
    pub(crate) async fn list_cases(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        filter: &CaseFilter,
    ) -> Result<Page<CaseSummary>> {
        let project = self.projects.meant_project(caller, Scope::TestRead, project).await?.id;
        self.projects.check_group(caller, &project, filter.group_id.as_ref()).await?;
        if filter.search.as_ref().is_some_and(|search| search.len() > MAX_SEARCH_BYTES) {
            return Err(Error::invalid("search", text!("must-be-at-most-bytes", most = MAX_SEARCH_BYTES)));
        }
        filter.tag.as_deref().map(|tag| cases::tags::checked_tag("tag", tag)).transpose()?;
        let db = self.db().reader();
        let after = match &filter.cursor {
            Some(id) => cases::store::name(db, &project, id).await?.ok_or_else(unknown_cursor)?,
            None => String::new(),
        };
        Ok(Page::first_of(store::page(db, &project, filter, &after).await?, |case| case.id.as_str()))
    }

    pub(crate) async fn listed_case(&self, caller: &Caller, id: &CaseId) -> Result<CaseSummary> {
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
        let setting = |case: Case| CaseSetting {
            id: case.id,
            environment_id: case.environment_id,
            incognito: case.script.0.incognito,
            kept_base_url: case.keeps_base_url.then_some(case.script.0.base_url),
        };
        Ok(self.cases_in(caller, project, ids).await?.into_iter().map(setting).collect())
    }

    pub(crate) async fn organise_case(&self, caller: &Caller, id: CaseId, change: CaseChange) -> Result<()> {
        let project = self.case(caller, Scope::TestWrite, &id).await?.project_id;
        self.change_cases(caller, &project, &[id], &change).await
    }

    /// Changes all of the cases or none. A deleted case keeps its revisions, secrets and reports.
    pub(crate) async fn change_cases(
        &self,
        caller: &Caller,
        project: &ProjectId,
        ids: &[CaseId],
        change: &CaseChange,
    ) -> Result<()> {
        self.projects.project(caller, Scope::TestWrite, project).await?;
        check_selection(ids)?;
        if let CaseChange::Move(group) = change {
            self.projects.check_group(caller, project, group.as_ref()).await?;
        }
        let mut tx = self.db().begin().await?;
        let all_flows = flows::store::names(&mut *tx, project).await?;
        for (index, id) in ids.iter().enumerate() {
            let Some(name) = cases::store::name(&mut *tx, project, id.as_str()).await? else {
                return Err(Error::invalid(format!("case_ids[{index}]"), text!("case-is-foreign")));
            };
            match change {
                CaseChange::Delete => flows::ensure_deletable(&mut tx, id, &name, ids).await?,
                CaseChange::Restore if all_flows.iter().any(|flow| flow.id == *id) => {
                    flows::ensure_name_is_free(&mut tx, project, id, &name).await?
                }
                CaseChange::Restore | CaseChange::Move(_) => {}
            }
            match change {
                CaseChange::Move(group) => cases::store::set_group(&mut tx, id, group.as_ref()).await?,
                CaseChange::Delete => cases::store::set_deleted(&mut tx, id, Some(self.now())).await?,
                CaseChange::Restore => cases::store::set_deleted(&mut tx, id, None).await?,
            };
        }
        Ok(tx.commit().await?)
    }
}

/// A case that is named twice would also run twice.
pub(crate) fn check_selection(ids: &[CaseId]) -> Result<()> {
    if !(1..=MAX_CASES).contains(&ids.len()) {
        return Err(Error::invalid("case_ids", text!("must-hold-cases", most = MAX_CASES)));
    }
    match (0..ids.len()).find(|&index| ids[..index].contains(&ids[index])) {
        Some(index) => Err(Error::invalid(format!("case_ids[{index}]"), text!("case-is-repeated"))),
        None => Ok(()),
    }
}
