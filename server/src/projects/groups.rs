//! A project's tree of groups.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::store::suites as store;
use super::{Group, Projects, SaveAs};
use crate::accounts::{Caller, Scope};
use crate::error::checked_name;
use crate::ids::{GroupId, ProjectId, new_id};
use crate::page::Page;
use crate::text::text;
use crate::{Error, Result};

pub(crate) const MAX_DEPTH: usize = 10;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GroupDraft {
    /// Unique among its siblings.
    pub name: String,
    /// Leave it out for the top level.
    pub parent_id: Option<GroupId>,
}

/// `root` and the groups under it, each before its subgroups, with their depth from 1.
pub(crate) fn subtree<'a>(groups: &'a [Group], root: Option<&'a GroupId>) -> Vec<(&'a GroupId, usize)> {
    let mut by_parent = HashMap::<_, Vec<_>>::new();
    for group in groups.iter().rev() {
        by_parent.entry(group.parent_id.as_ref()).or_default().push(&group.id);
    }
    let children = |parent: Option<&'a GroupId>, depth| {
        by_parent.get(&parent).into_iter().flatten().map(move |&id| (id, depth))
    };
    let mut pending: Vec<_> = root.map_or_else(|| children(None, 1).collect(), |root| vec![(root, 1)]);
    let mut found = Vec::new();
    while let Some((id, depth)) = pending.pop() {
        found.push((id, depth));
        pending.extend(children(Some(id), depth + 1));
    }
    found
}

impl Projects {
    pub(crate) async fn group(&self, caller: &Caller, scope: Scope, id: &GroupId) -> Result<Group> {
        let group = store::group(self.db().reader(), &caller.org, id)
            .await?
            .ok_or_else(|| Error::unknown("group"))?;
        caller.authorise(scope, Some(&group.project_id))?;
        Ok(group)
    }

    pub(crate) async fn check_group(
        &self,
        caller: &Caller,
        project: &ProjectId,
        id: Option<&GroupId>,
    ) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        match store::group(self.db().reader(), &caller.org, id).await? {
            Some(group) if group.project_id == *project => Ok(()),
            _ => Err(Error::invalid("group_id", text!("group-is-foreign"))),
        }
    }

    pub(crate) async fn list_groups(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        cursor: Option<&str>,
    ) -> Result<Page<Group>> {
        let project = self.meant_project(caller, Scope::TestRead, project).await?;
        Page::within(store::groups(self.db().reader(), &project.id).await?, cursor, |group| group.id.as_str())
    }

    pub(crate) async fn save_group(
        &self,
        caller: &Caller,
        to: SaveAs<'_, GroupId, Group>,
        draft: GroupDraft,
    ) -> Result<Group> {
        let (project_id, id, seen) = match to {
            SaveAs::New(project) => {
                (self.project(caller, Scope::TestWrite, project).await?.id, new_id("group"), None)
            }
            SaveAs::Existing(id, seen) => {
                (self.group(caller, Scope::TestWrite, id).await?.project_id, id.clone(), seen)
            }
        };
        self.put_group(caller, (project_id, id), seen, draft).await
    }

    /// An empty group changes no run, so whoever may record a case may make one for it. Asking again gives
    /// the same group, so that an agent can retry.
    pub(crate) async fn create_group(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        draft: GroupDraft,
    ) -> Result<Group> {
        let project = self.meant_project(caller, caller.authoring_scope(), project).await?;
        let is_meant = |group: &Group| group.parent_id == draft.parent_id && group.name == draft.name.trim();
        let existing = store::groups(self.db().reader(), &project.id).await?.into_iter().find(is_meant);
        match existing {
            Some(group) => Ok(group),
            None => self.put_group(caller, (project.id, new_id("group")), None, draft).await,
        }
    }

    async fn put_group(
        &self,
        caller: &Caller,
        (project_id, id): (ProjectId, GroupId),
        seen: Option<&Group>,
        draft: GroupDraft,
    ) -> Result<Group> {
        let group =
            Group { id, project_id, name: checked_name("name", &draft.name)?, parent_id: draft.parent_id };
        let mut tx = self.db().begin().await?;
        let groups = store::groups(&mut *tx, &group.project_id).await?;
        super::ensure_unchanged(seen, groups.iter().find(|each| each.id == group.id))?;
        check_place(&groups, &group)?;
        store::put_group(&mut tx, &caller.org, &group).await?;
        tx.commit().await?;
        Ok(group)
    }

    pub(crate) async fn delete_group(&self, caller: &Caller, id: &GroupId) -> Result<()> {
        self.group(caller, Scope::TestWrite, id).await?;
        let mut tx = self.db().begin().await?;
        if !store::delete_empty_group(&mut tx, id).await? {
            return Err(Error::Conflict(text!("group-not-empty")));
        }
        Ok(tx.commit().await?)
    }

    /// Deletes a group, and leaves its cases and subgroups to its parent.
    pub(crate) async fn dissolve_group(&self, caller: &Caller, id: &GroupId) -> Result<()> {
        let project = self.group(caller, Scope::TestWrite, id).await?.project_id;
        let mut tx = self.db().begin().await?;
        let mut groups = store::groups(&mut *tx, &project).await?;
        let index = groups.iter().position(|group| group.id == *id).ok_or_else(|| Error::unknown("group"))?;
        let group = groups.remove(index);
        for child in groups.iter().filter(|child| child.parent_id.as_ref() == Some(id)) {
            let raised = Group { parent_id: group.parent_id.clone(), ..child.clone() };
            check_place(&groups, &raised)?;
            store::put_group(&mut tx, &caller.org, &raised).await?;
        }
        store::hand_cases_to_parent(&mut tx, &group).await?;
        store::delete_empty_group(&mut tx, id).await?;
        Ok(tx.commit().await?)
    }
}

fn check_place(groups: &[Group], group: &Group) -> Result<()> {
    let is_twin = |other: &Group| {
        other.id != group.id && other.parent_id == group.parent_id && other.name == group.name
    };
    if groups.iter().any(is_twin) {
        return Err(Error::Conflict(text!("group-name-taken", name = &group.name)));
    }
    let Some(parent) = &group.parent_id else { return Ok(()) };
    let refuse = |problem| Err(Error::invalid("parent_id", problem));
    let Some((_, parent_depth)) = subtree(groups, None).into_iter().find(|(id, _)| *id == parent) else {
        return refuse(text!("group-is-foreign"));
    };
    let moved = subtree(groups, Some(&group.id));
    if moved.iter().any(|(id, _)| *id == parent) {
        return refuse(text!("group-inside-itself"));
    }
    if moved.iter().any(|(_, depth)| parent_depth + depth > MAX_DEPTH) {
        return refuse(text!("group-too-deep", most = MAX_DEPTH));
    }
    Ok(())
}
