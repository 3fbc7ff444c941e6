//! What cases are arranged with: groups and environments.

use std::collections::BTreeMap;

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{EnvironmentId, GroupId, OrgId, ProjectId};
use crate::projects::login::Login;
use crate::{Result, Timestamp};

row!(
    #[derive(Clone, Serialize, Deserialize, JsonSchema)]
    Group { id: GroupId, project_id: ProjectId, parent_id: Option<GroupId>, name: String }
);

row!(
    #[derive(Serialize, JsonSchema)]
    Environment {
        id: EnvironmentId,
        project_id: ProjectId,
        name: String,
        base_url: Option<String>,
        variables: Json<BTreeMap<String, String>>,
        login: Option<Json<Login>>,
    }
);

pub(crate) async fn group(db: impl Reader<'_>, org: &OrgId, id: &GroupId) -> Result<Option<Group>> {
    sql!("SELECT * FROM case_groups WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}

pub(crate) async fn groups(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<Group>> {
    sql!("SELECT * FROM case_groups WHERE project_id = $1 ORDER BY name, id", project).all(db).await
}

pub(crate) async fn put_group(tx: &mut Tx, org: &OrgId, group: &Group) -> Result<bool> {
    sql!(
        "INSERT INTO case_groups (id, org_id, project_id, parent_id, name) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET parent_id = $4, name = $5",
        group.id,
        org,
        group.project_id,
        group.parent_id,
        group.name
    )
    .run(tx)
    .await
}

pub(crate) async fn hand_cases_to_parent(tx: &mut Tx, group: &Group) -> Result<bool> {
    sql!("UPDATE cases SET group_id = $2 WHERE group_id = $1", group.id, group.parent_id).run(tx).await
}

pub(crate) async fn delete_empty_group(tx: &mut Tx, id: &GroupId) -> Result<bool> {
    sql!(
        "DELETE FROM case_groups WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM case_groups WHERE parent_id = $1)
         AND NOT EXISTS (SELECT 1 FROM cases WHERE group_id = $1 AND deleted_at IS NULL)",
        id
    )
    .run(tx)
    .await
}

pub(crate) async fn environment(
    db: impl Reader<'_>,
    org: &OrgId,
    id: &EnvironmentId,
) -> Result<Option<Environment>> {
    sql!("SELECT * FROM environments WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}

pub(crate) async fn environments(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<Environment>> {
    sql!("SELECT * FROM environments WHERE project_id = $1 ORDER BY name", project).all(db).await
}

pub(crate) async fn put_environment(tx: &mut Tx, org: &OrgId, new: &Environment) -> Result<bool> {
    sql!(
        "INSERT INTO environments (id, org_id, project_id, name, base_url, variables, login)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (id) DO UPDATE SET name = $4, base_url = $5, variables = $6, login = $7",
        new.id,
        org,
        new.project_id,
        new.name,
        new.base_url,
        new.variables,
        new.login
    )
    .run(tx)
    .await
}

pub(crate) async fn delete_environment(tx: &mut Tx, id: &EnvironmentId) -> Result<bool> {
    sql!("DELETE FROM environments WHERE id = $1", id).run(tx).await
}

/// The name of a plan that runs in the environment.
pub(crate) async fn plan_using(db: impl Reader<'_>, id: &EnvironmentId) -> Result<Option<String>> {
    sql!("SELECT name FROM plans WHERE environment_id = $1 ORDER BY name, id LIMIT 1", id).optional(db).await
}

row!(LoginCase { name: String, deleted_at: Option<Timestamp> });

pub(crate) async fn login_case(
    db: impl Reader<'_>,
    project: &ProjectId,
    id: &CaseId,
) -> Result<Option<LoginCase>> {
    sql!("SELECT name, deleted_at FROM cases WHERE project_id = $1 AND id = $2", project, id)
        .optional(db)
        .await
}
