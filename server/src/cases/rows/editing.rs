//! Changing a case's rows alone, from the console's grid or from a spreadsheet.

use axum::body::Bytes;
use cuecast_protocol::credential;

use super::{RowTable, TableDraft, sheet};
use crate::accounts::Caller;
use crate::cases::store::revisions::Content;
use crate::cases::{Case, Cases};
use crate::db::Json;
use crate::text::text;
use crate::{Error, Result};

pub(crate) enum Sheet {
    /// CSV or XLSX, and the number of the workbook's sheet.
    File(Bytes, Option<usize>),
    Pasted(String),
}

pub(crate) struct SheetImport {
    pub sheet: Sheet,
    /// The revision that the table was read in.
    pub revision: u32,
    /// Adds to the present rows, in place of replacing them.
    pub append: bool,
    /// Names with commas between them. They add to those that are secret by default.
    pub secret_columns: String,
}

impl Cases {
    /// Replaces the table with what `change` makes of it, unless someone has changed it since `revision`. Their edits of
    /// anything else are kept. `case` is from [`Self::editable_case`].
    pub(crate) async fn change_rows(
        &self,
        caller: &Caller,
        mut case: Case,
        revision: u32,
        change: impl FnOnce(&RowTable) -> Result<TableDraft>,
    ) -> Result<Case> {
        let seen = self.content_of(&case, revision).await?.row_table;
        let table = change(&seen.0)?.checked(&seen.0)?;
        loop {
            if case.row_table != seen {
                return Err(Error::Conflict(text!("rows-overtaken")));
            }
            let content = Content { row_table: Json(table.clone()), ..case.content() };
            if let Some(saved) = self.save_revision(caller, &case, content, None).await? {
                return Ok(saved);
            }
            case = self.editable_case(caller, &case.id).await?;
        }
    }

    /// `case` is from [`Self::editable_case`].
    pub(crate) async fn import_rows(&self, caller: &Caller, case: Case, import: SheetImport) -> Result<Case> {
        let SheetImport { sheet, revision, append, secret_columns } = import;
        let reading = tokio::task::spawn_blocking(move || match sheet {
            Sheet::File(bytes, number) => sheet::read_file(&bytes, number),
            Sheet::Pasted(text) => sheet::read_pasted(&text),
        });
        let read = reading.await.unwrap_or_else(|_| Err(text!("rows-file-unknown")));
        let mut draft = read.map_err(|problem| Error::invalid("rows", problem))?;
        let named = secret_columns.split([',', '，']).map(sheet::column_name).filter(|name| !name.is_empty());
        let named: Vec<_> = named.collect();
        self.change_rows(caller, case, revision, |old| {
            let by_default = draft.columns.iter().filter(|name| old.would_be_secret(name)).cloned();
            draft.secret_columns = Some(by_default.chain(named).collect());
            if append && !old.is_empty() { appended(old, draft) } else { Ok(draft) }
        })
        .await
    }
}

impl RowTable {
    /// Whether a column is secret in the table that replaces this one, unless someone says otherwise.
    pub fn would_be_secret(&self, column: &str) -> bool {
        self.is_secret(column) || (!self.has_column(column) && credential::is_named(column))
    }
}

fn appended(old: &RowTable, more: TableDraft) -> Result<TableDraft> {
    if more.columns.len() != old.columns.len() || !more.columns.iter().all(|name| old.has_column(name)) {
        return Err(Error::invalid("rows", text!("rows-other-columns", columns = old.columns.join(", "))));
    }
    Ok(TableDraft { columns: old.columns.clone(), rows: [old.rows.clone(), more.rows].concat(), ..more })
}
