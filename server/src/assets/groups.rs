//! A project's tree of groups.

use serde::Deserialize;
use utoipa::ToSchema;

use super::Group;
use super::store::suites as store;
use crate::accounts::{Caller, Scope};
use crate::error::checked_name;
use crate::ids::{GroupId, ProjectId, new_id};
use crate::page::Page;
use crate::{Error, Result, Server};

const MAX_DEPTH: usize = 10;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GroupDraft {
    name: String,
    /// Leave it out for the top level.
    parent_id: Option<GroupId>,
}

/// `root` and the groups under it, each before its subgroups, with their depth from 1.
pub(crate) fn subtree<'a>(groups: &'a [Group], root: Option<&'a GroupId>) -> Vec<(&'a GroupId, usize)> {
    let children = |parent: Option<&'a GroupId>, depth| {
        groups
            .iter()
            .rev()
            .filter(move |group| group.parent_id.as_ref() == parent)
            .map(move |group| (&group.id, depth))
    };
    let mut pending: Vec<_> = root.map_or_else(|| children(None, 1).collect(), |root| vec![(root, 1)]);
    let mut found = Vec::new();
    while let Some((id, depth)) = pending.pop() {
        found.push((id, depth));
        pending.extend(children(Some(id), depth + 1));
    }
    found
}

impl Server {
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
            _ => Err(Error::invalid("group_id", "is not a group of this project")),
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

    pub(crate) async fn create_group(
        &self,
        caller: &Caller,
        project: &ProjectId,
        draft: GroupDraft,
    ) -> Result<Group> {
        self.project(caller, Scope::TestWrite, project).await?;
        self.save_group(caller, project.clone(), new_id("group"), draft).await
    }

    pub(crate) async fn replace_group(
        &self,
        caller: &Caller,
        id: &GroupId,
        draft: GroupDraft,
    ) -> Result<Group> {
        let group = self.group(caller, Scope::TestWrite, id).await?;
        self.save_group(caller, group.project_id, group.id, draft).await
    }

    async fn save_group(
        &self,
        caller: &Caller,
        project_id: ProjectId,
        id: GroupId,
        draft: GroupDraft,
    ) -> Result<Group> {
        let group =
            Group { id, project_id, name: checked_name("name", &draft.name)?, parent_id: draft.parent_id };
        let mut tx = self.db().begin().await?;
        check_place(&store::groups(&mut *tx, &group.project_id).await?, &group)?;
        store::put_group(&mut tx, &caller.org, &group).await?;
        tx.commit().await?;
        Ok(group)
    }

    pub(crate) async fn delete_group(&self, caller: &Caller, id: &GroupId) -> Result<()> {
        self.group(caller, Scope::TestWrite, id).await?;
        let mut tx = self.db().begin().await?;
        if !store::delete_empty_group(&mut tx, id).await? {
            return Err(Error::Conflict(
                "The group holds cases or groups. Move or delete them first.".into(),
            ));
        }
        Ok(tx.commit().await?)
    }
}

fn check_place(groups: &[Group], group: &Group) -> Result<()> {
    let is_twin = |other: &Group| {
        other.id != group.id && other.parent_id == group.parent_id && other.name == group.name
    };
    if groups.iter().any(is_twin) {
        return Err(Error::Conflict(
            format!("A group named \"{}\" is there already. Choose another name.", group.name).into(),
        ));
    }
    let Some(parent) = &group.parent_id else { return Ok(()) };
    let refuse = |problem: &str| Err(Error::invalid("parent_id", problem));
    let Some((_, parent_depth)) = subtree(groups, None).into_iter().find(|(id, _)| *id == parent) else {
        return refuse("is not a group of this project");
    };
    let moved = subtree(groups, Some(&group.id));
    if moved.iter().any(|(id, _)| *id == parent) {
        return refuse("is the group itself, or lies inside it");
    }
    if moved.iter().any(|(_, depth)| parent_depth + depth > MAX_DEPTH) {
        return refuse(&format!("would nest groups more than {MAX_DEPTH} deep"));
    }
    Ok(())
}
