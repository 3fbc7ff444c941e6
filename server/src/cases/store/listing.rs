//! The console's list of cases. Its filters are answered from one index, and only a page's rows are read.

use cuecast_protocol::CaseId;

use crate::accounts::Source;
use crate::cases::listing::{Listing, Place};
use crate::db::{Reader, row, sql};
use crate::ids::{GroupId, JobId, ProjectId};
use crate::page::ROWS_TO_READ;
use crate::status::Status;
use crate::{Result, Timestamp};

row!(ListedCase {
    id: CaseId,
    group_id: Option<GroupId>,
    name: String,
    verified_at: Option<Timestamp>,
    deleted_at: Option<Timestamp>,
    last_status: Option<Status>,
    last_run_id: Option<JobId>,
    last_run_at: Option<Timestamp>,
    recorder_name: String,
    recorder_source: Source,
    created_at: Timestamp,
});

row!(GroupCount { group_id: Option<GroupId>, cases: u32 });

pub(crate) async fn case(db: impl Reader<'_>, id: &CaseId) -> Result<ListedCase> {
    sql!("SELECT * FROM cases WHERE id = $1", id).one(db).await
}

pub(crate) async fn page(
    db: impl Reader<'_>,
    project: &ProjectId,
    listing: &Listing,
) -> Result<Vec<ListedCase>> {
    let (group, ungrouped, deleted) = match &listing.place {
        Place::Group(id) => (Some(id), false, false),
        place => (None, *place == Place::Ungrouped, *place == Place::Deleted),
    };
    sql!(
        "WITH RECURSIVE branch (id) AS (
             SELECT id FROM case_groups WHERE id = $2
             UNION SELECT g.id FROM case_groups g JOIN branch b ON g.parent_id = b.id)
         SELECT * FROM cases WHERE id IN (
             SELECT id FROM cases WHERE project_id = $1 AND (deleted_at IS NULL) = ($4 = 0)
               AND ($2 IS NULL OR group_id IN (SELECT id FROM branch)) AND ($3 = 0 OR group_id IS NULL)
               AND ($5 IS NULL OR $5 = COALESCE(last_status, 'never_run')
                    OR ($5 = 'unverified' AND verified_at IS NULL)
                    OR ($5 = 'unfinished' AND last_status NOT IN ('passed', 'failed')))
               AND ($6 = '%%' OR LOWER(name) LIKE LOWER($6) ESCAPE '!' OR id = $7)
             ORDER BY name, id LIMIT $8 OFFSET $9)
         ORDER BY name, id",
        project,
        group,
        ungrouped,
        deleted,
        listing.standing,
        crate::db::containing(&listing.search),
        listing.search,
        ROWS_TO_READ,
        listing.skipped()
    )
    .all(db)
    .await
}

pub(crate) async fn counts(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<GroupCount>> {
    sql!(
        "SELECT group_id, COUNT(*) AS cases FROM cases WHERE project_id = $1 AND deleted_at IS NULL GROUP BY group_id",
        project
    ).all(db).await
}

pub(crate) async fn deleted_count(db: impl Reader<'_>, project: &ProjectId) -> Result<u32> {
    sql!("SELECT COUNT(*) FROM cases WHERE project_id = $1 AND deleted_at IS NOT NULL", project).one(db).await
}
