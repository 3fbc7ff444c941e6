use cuecast_protocol::{CaseId, FORMAT_VERSION};
use schemars::JsonSchema;
use serde::Serialize;

use crate::accounts::Caller;
use crate::cases::editing::Note;
use crate::cases::rows::RowTable;
use crate::cases::{Case, Script};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::EnvironmentId;
use crate::{Result, Timestamp};

/// Numbers from this one up are those of proposals' drafts, which no case points to.
pub(crate) const FIRST_DRAFT: u32 = 1 << 30;

pub(crate) fn is_draft(revision: u32) -> bool {
    revision >= FIRST_DRAFT
}

row!(
    #[derive(Serialize, JsonSchema)]
    Revision {
        revision: u32,
        name: String,
        /// A token's id or a user's.
        author: String,
        author_name: String,
        created_at: Timestamp,
        note: Option<Json<Note>>,
    }
);

row!(
    /// All that a revision holds.
    #[derive(Clone, PartialEq, Serialize, JsonSchema)]
    Content {
        name: String,
        environment_id: Option<EnvironmentId>,
        keeps_base_url: bool,
        #[serde(flatten)]
        script: Json<Script>,
        #[serde(flatten)]
        row_table: Json<RowTable>,
    }
);

pub(super) async fn insert(tx: &mut Tx, author: &Caller, case: &Case, now: Timestamp) -> Result<bool> {
    // The script is bound last, since any parameter after it would double PostgreSQL's buffer for a large one.
    sql!(
        "INSERT INTO case_revisions (org_id, case_id, revision, format, name, author, author_name, created_at,
                                     keeps_base_url, row_table, script, environment_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, (SELECT environment_id FROM cases WHERE id = $2))",
        author.org, case.id, case.revision, FORMAT_VERSION, case.name, author.requester, author.name, now,
        case.keeps_base_url, case.row_table, case.script
    )
    .run(tx)
    .await
}

pub(crate) async fn set_note(tx: &mut Tx, case: &CaseId, revision: u32, note: &Note) -> Result<bool> {
    sql!(
        "UPDATE case_revisions SET note = $3 WHERE case_id = $1 AND revision = $2",
        case,
        revision,
        Json(note)
    )
    .run(tx)
    .await
}

/// The last revision that differs from `revision` only by what passing runs have learnt. Often that is itself.
pub(crate) async fn after_learning(db: impl Reader<'_>, case: &CaseId, revision: u32) -> Result<u32> {
    sql!(
        "SELECT COALESCE(MIN(CASE WHEN note = $3 THEN NULL ELSE revision - 1 END), MAX(revision), $2)
         FROM case_revisions WHERE case_id = $1 AND revision > $2 AND revision < $4",
        case,
        revision,
        Json(Note::Learnt),
        FIRST_DRAFT
    )
    .one(db)
    .await
}

/// Newest first.
pub(crate) async fn all(db: impl Reader<'_>, case: &CaseId) -> Result<Vec<Revision>> {
    sql!(
        "SELECT revision, name, author, author_name, created_at, note FROM case_revisions WHERE case_id = $1
         AND revision < $2 ORDER BY revision DESC",
        case,
        FIRST_DRAFT
    )
    .all(db)
    .await
}

/// Those of its revisions, and then those of its drafts.
pub(crate) async fn numbers(db: impl Reader<'_>, case: &CaseId) -> Result<Vec<u32>> {
    sql!("SELECT revision FROM case_revisions WHERE case_id = $1 ORDER BY revision", case).all(db).await
}

pub(crate) async fn content(db: impl Reader<'_>, case: &CaseId, revision: u32) -> Result<Option<Content>> {
    sql!("SELECT * FROM case_revisions WHERE case_id = $1 AND revision = $2", case, revision)
        .optional(db)
        .await
}
