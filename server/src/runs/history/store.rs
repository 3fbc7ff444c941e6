use sqlx::any::AnyRow;

use super::RunFilter;
use crate::db::{FromRow, Reader, Sql, read, row, sql};
use crate::ids::{ProjectId, TaskId};
use crate::page::ROWS_TO_READ;
use crate::tasks::TaskRow;
use crate::{Result, Timestamp};

pub(crate) struct ListedRun {
    pub task: TaskRow,
    pub cases: u32,
    /// Those that failed, or were under way when something broke.
    pub failed_cases: u32,
}

impl FromRow for ListedRun {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            task: TaskRow::from_row(row)?,
            cases: read(row, "cases")?,
            failed_cases: read(row, "failed_cases")?,
        })
    }
}

row!(
    /// Changes whenever one of a project's runs is asked for, begins, takes a step or ends.
    #[derive(Hash)]
    Pulse { newest: Option<TaskId>, unfinished: u32, started: u32, steps_done: u32 }
);

/// A page of the runs whose ids `$ids` selects.
macro_rules! page_of {
    ($($ids:expr),+) => {
        concat!(
            "SELECT j.*, (SELECT COALESCE(MAX(position), 0) FROM run_cases WHERE run_id = j.id) AS cases,
                 (SELECT COUNT(*) FROM run_cases WHERE run_id = j.id AND outcome <> 'passed' AND position > 0)
                 AS failed_cases
             FROM tasks j WHERE id IN (", $($ids,)+ " LIMIT $9) ORDER BY created_at DESC, id DESC"
        )
    };
}

/// An index serves no condition of the form `$1 IS NULL OR ...`, so each index has a query that names only its columns.
macro_rules! page_where {
    ($conditions:literal) => {
        page_of!(
            "SELECT id FROM tasks WHERE kind = 'run' AND project_id = $1 AND (created_at, id) < ($2, $3)
             AND created_at >= $4 AND $8 IS NULL AND ",
            $conditions,
            " ORDER BY created_at DESC, id DESC"
        )
    };
}

const PAGE_OF_CASE: &str = page_of!(
    "SELECT run_id FROM run_cases WHERE case_id = (SELECT id FROM cases WHERE id = $8 AND project_id = $1)
       AND position > 0 AND (created_at, run_id) < ($2, $3) AND created_at >= $4
       AND ($5 IS NULL OR $5 = COALESCE(final_status, (SELECT status FROM tasks WHERE id = run_id)))
       AND ($6 IS NULL OR source = $6) AND ($7 IS NULL OR subject_id = $7)
       AND COALESCE(subject_id, '') NOT LIKE 'proposal%'
     GROUP BY created_at, run_id ORDER BY created_at DESC, run_id DESC"
);

fn page_query(filter: &RunFilter) -> &'static str {
    match filter {
        RunFilter { case_id: Some(_), .. } => PAGE_OF_CASE,
        RunFilter { plan_id: Some(_), .. } => {
            page_where!("($5 IS NULL OR status = $5) AND ($6 IS NULL OR source = $6) AND subject_id = $7")
        }
        RunFilter { status: Some(_), source: Some(_), .. } => {
            page_where!("status = $5 AND source = $6 AND $7 IS NULL")
        }
        RunFilter { status: Some(_), .. } => page_where!("status = $5 AND $6 IS NULL AND $7 IS NULL"),
        RunFilter { source: Some(_), .. } => page_where!("$5 IS NULL AND source = $6 AND $7 IS NULL"),
        _ => page_where!("$5 IS NULL AND $6 IS NULL AND $7 IS NULL"),
    }
}

/// The runs before the one with this time and id, newest first.
pub(super) async fn page(
    db: impl Reader<'_>,
    project: &ProjectId,
    filter: &RunFilter,
    before: (Timestamp, &str),
) -> Result<Vec<ListedRun>> {
    let span = Sql::new(page_query(filter)).bind(project).bind(&before.0).bind(before.1);
    let query = span.bind(&filter.since.unwrap_or(Timestamp(i64::MIN)));
    let query = query.bind(&filter.status).bind(&filter.source).bind(&filter.plan_id).bind(&filter.case_id);
    query.bind(&ROWS_TO_READ).all(db).await
}

pub(super) async fn pulse(db: impl Reader<'_>, project: &ProjectId) -> Result<Pulse> {
    sql!(
        "SELECT (SELECT id FROM tasks WHERE kind = 'run' AND project_id = $1
                 ORDER BY created_at DESC, id DESC LIMIT 1) AS newest,
                COUNT(*) AS unfinished, COUNT(started_at) AS started,
                CAST(COALESCE(SUM(j.steps_done), 0) AS BIGINT) AS steps_done
         FROM tasks j WHERE kind = 'run' AND project_id = $1 AND status IN ('queued', 'running')",
        project
    )
    .one(db)
    .await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::accounts::Source;
    use crate::db::Db;
    use crate::status::Status;

    row!(PlanLine { detail: String });

    #[tokio::test]
    async fn every_mix_of_filters_is_read_in_order_from_an_index_that_fits_it() {
        let data = tempfile::tempdir().unwrap();
        let db = Db::open(data.path(), None).await.unwrap();
        for mix in 0..16 {
            let has = |bit: u8| mix & bit != 0;
            let filter = RunFilter {
                status: has(1).then_some(Status::Lost),
                source: has(2).then_some(Source::Cli),
                plan_id: has(4).then(|| "plan".into()),
                case_id: has(8).then(|| "case".into()),
                ..RunFilter::default()
            };
            let explain = format!("EXPLAIN QUERY PLAN {}", page_query(&filter)).leak();
            let query = (0..9).fold(Sql::new(explain), |query, _| query.bind("x"));
            let lines: Vec<PlanLine> = query.all(db.reader()).await.unwrap();
            let plan = lines.iter().map(|line| line.detail.as_str()).collect::<Vec<_>>().join("\n");
            let index = match mix {
                0 => "runs_by_time",
                1 => "runs_by_status ",
                2 => "runs_by_source",
                3 => "runs_by_status_and_source",
                4..8 => "runs_by_subject",
                _ => "run_cases_by_case",
            };
            // The one sort is of the page itself.
            assert!(
                plan.contains(&format!("COVERING INDEX {index}")) && !plan.contains("SCAN"),
                "{mix}: {plan}"
            );
            assert_eq!(plan.matches("TEMP B-TREE").count(), 1, "{mix}: {plan}");
        }
    }
}
