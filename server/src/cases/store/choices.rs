//! Cases by name alone, for a form to choose from.

use cuecast_protocol::CaseId;

use crate::db::{Reader, row, sql};
use crate::ids::ProjectId;
use crate::page::ROWS_TO_READ;
use crate::{Result, Timestamp};

row!(CaseChoice { id: CaseId, name: String, group_name: Option<String>, deleted_at: Option<Timestamp> });

/// The first cases whose name, or whose group's, contains `text`.
pub(crate) async fn matching(
    db: impl Reader<'_>,
    project: &ProjectId,
    text: &str,
) -> Result<Vec<CaseChoice>> {
    sql!(
        "SELECT c.id, c.name, g.name AS group_name, c.deleted_at FROM cases c LEFT JOIN case_groups g ON g.id = c.group_id
         WHERE c.project_id = $1 AND c.deleted_at IS NULL AND c.is_flow = 0
         AND (LOWER(c.name) LIKE LOWER($2) ESCAPE '!' OR LOWER(g.name) LIKE LOWER($2) ESCAPE '!')
         ORDER BY c.name, c.id LIMIT $3",
        project, crate::db::containing(text), ROWS_TO_READ
    ).all(db).await
}

pub(crate) async fn by_id(
    db: impl Reader<'_>,
    project: &ProjectId,
    id: &CaseId,
) -> Result<Option<CaseChoice>> {
    sql!(
        "SELECT c.id, c.name, g.name AS group_name, c.deleted_at FROM cases c LEFT JOIN case_groups g ON g.id = c.group_id
         WHERE c.project_id = $1 AND c.id = $2",
        project, id
    ).optional(db).await
}
