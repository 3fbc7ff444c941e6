//! The list of cases. Its filters, except for a tag, are answered from one index, and only a page's rows are read.

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::accounts::Source;
use crate::cases::listing::CaseFilter;
use crate::db::{Json, Reader, row, sql};
use crate::ids::{GroupId, ProjectId, TaskId};
use crate::page::ROWS_TO_READ;
use crate::status::Status;
use crate::{Result, Timestamp};

row!(
    #[derive(Serialize, Deserialize, JsonSchema)]
    CaseSummary {
        id: CaseId,
        group_id: Option<GroupId>,
        name: String,
        tags: Json<Vec<String>>,
        revision: u32,
        created_at: Timestamp,
        verified_at: Option<Timestamp>,
        deleted_at: Option<Timestamp>,
        last_status: Option<Status>,
        last_run_id: Option<TaskId>,
        last_run_at: Option<Timestamp>,
        /// The email address of the person who recorded it, or the name of the agent's token.
        recorder_name: String,
        recorder_source: Source,
    }
);

row!(GroupCount { group_id: Option<GroupId>, cases: u32 });
row!(TaggedCase { id: CaseId, tags: Json<Vec<String>> });

pub(crate) async fn case(db: impl Reader<'_>, id: &CaseId) -> Result<CaseSummary> {
    sql!("SELECT * FROM cases WHERE id = $1", id).one(db).await
}

/// `after` is the name of the case that the filter's cursor names.
pub(crate) async fn page(
    db: impl Reader<'_>,
    project: &ProjectId,
    filter: &CaseFilter,
    after: &str,
) -> Result<Vec<CaseSummary>> {
    let search = filter.search.as_deref().unwrap_or_default();
    let quoted_tag = filter.tag.as_ref().map(|tag| format!("\"{}\"", tag.trim())).unwrap_or_default();
    sql!(
        "WITH RECURSIVE branch (id) AS (
             SELECT id FROM case_groups WHERE id = $2
             UNION SELECT g.id FROM case_groups g JOIN branch b ON g.parent_id = b.id)
         SELECT * FROM cases WHERE id IN (
             SELECT id FROM cases WHERE project_id = $1 AND (name, id) > ($3, $4) AND (deleted_at IS NULL) = ($5 = 0)
               AND is_flow = 0 AND ($2 IS NULL OR group_id IN (SELECT id FROM branch)) AND ($6 = 0 OR group_id IS NULL)
               AND ($7 IS NULL OR last_status = $7)
               AND ($8 IS NULL OR $8 = COALESCE(last_status, 'never_run')
                    OR ($8 = 'unverified' AND verified_at IS NULL)
                    OR ($8 = 'unfinished' AND last_status NOT IN ('passed', 'failed')))
               AND ($9 = '%%' OR LOWER(name) LIKE LOWER($9) ESCAPE '!' OR id = $10)
               AND ($13 = '%%' OR LOWER(tags) LIKE LOWER($13) ESCAPE '!')
             ORDER BY name, id LIMIT $11 OFFSET $12)
         ORDER BY name, id",
        project,
        filter.group_id,
        after,
        filter.cursor.as_deref().unwrap_or_default(),
        filter.deleted,
        filter.ungrouped,
        filter.last_status,
        filter.standing,
        crate::db::containing(search),
        search,
        ROWS_TO_READ,
        filter.offset,
        crate::db::containing(&quoted_tag)
    )
    .all(db)
    .await
}

/// Each different list of tags that a case has.
pub(crate) async fn tag_lists(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<Vec<String>>> {
    let query = sql!("SELECT DISTINCT tags FROM cases WHERE project_id = $1 AND deleted_at IS NULL", project);
    Ok(query.all(db).await?.into_iter().map(|Json(tags)| tags).collect())
}

/// Every case that can run, by name.
pub(crate) async fn tags(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<TaggedCase>> {
    sql!(
        "SELECT id, tags FROM cases WHERE project_id = $1 AND deleted_at IS NULL AND is_flow = 0 ORDER BY name, id",
        project
    )
    .all(db)
    .await
}

pub(crate) async fn counts(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<GroupCount>> {
    sql!(
        "SELECT group_id, COUNT(*) AS cases FROM cases WHERE project_id = $1 AND deleted_at IS NULL AND is_flow = 0
         GROUP BY group_id",
        project
    ).all(db).await
}

pub(crate) async fn deleted_count(db: impl Reader<'_>, project: &ProjectId) -> Result<u32> {
    sql!(
        "SELECT COUNT(*) FROM cases WHERE project_id = $1 AND deleted_at IS NOT NULL AND is_flow = 0",
        project
    )
    .one(db)
    .await
}
