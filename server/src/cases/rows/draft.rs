//! A table as someone sends it, and the rules for storing one.

use std::collections::HashSet;

use cuecast_protocol::MASK;
use cuecast_protocol::template::is_name;
use serde_json::Value;

use super::{Cells, RowTable, is_sealed};
use crate::json::schema::Object;
use crate::text::{Text, text};
use crate::{Error, Result};

pub(super) const MAX_ROWS: usize = 5000;
pub(super) const MAX_COLUMNS: usize = 100;
const MAX_CELL_BYTES: usize = 32 << 10;
/// Of every cell and its column's name.
pub(super) const MAX_TABLE_BYTES: usize = 8 << 20;
/// A runner looks for each of them in everything that it reads from a page.
const MAX_SECRET_CELLS: usize = 2000;

/// A secret column's cell holds a new value, or the mask that it was read as.
#[derive(Default)]
pub(crate) struct TableDraft {
    pub columns: Vec<String>,
    /// By default: those that are secret already, and the new ones whose names say that they hold a credential.
    pub secret_columns: Option<Vec<String>>,
    pub rows: Vec<Cells>,
}

fn refusal(problem: Text) -> Error {
    Error::invalid("rows", problem)
}

impl From<RowTable> for TableDraft {
    fn from(RowTable { columns, secret_columns, rows }: RowTable) -> Self {
        Self { columns, secret_columns: Some(secret_columns), rows }
    }
}

impl TableDraft {
    /// The columns that `old` has keep their order, since JSON need not.
    pub fn of_json(objects: &[Object], old: &RowTable) -> Result<Self> {
        check_size(objects.len(), objects.first().map_or(0, Object::len))?;
        let mut columns: Vec<_> = objects.first().into_iter().flat_map(Object::keys).cloned().collect();
        columns.sort_by_key(|name| old.columns.iter().position(|each| each == name).unwrap_or(usize::MAX));
        let cells = |(row, object): (usize, &Object)| -> Result<Cells> {
            let cell = |(name, value): (&String, &Value)| match value {
                Value::String(text) => Ok((name.clone(), text.clone())),
                Value::Number(_) | Value::Bool(_) => Ok((name.clone(), value.to_string())),
                Value::Null => Ok((name.clone(), String::new())),
                _ => Err(refusal(text!("rows-cell-not-text", row = row, column = shortened(name)))),
            };
            object.iter().map(cell).collect()
        };
        Ok(Self {
            columns,
            secret_columns: None,
            rows: (1..).zip(objects).map(cells).collect::<Result<_>>()?,
        })
    }

    /// The table that replaces `old`. Its new secret cells are still plain text.
    pub fn checked(self, old: &RowTable) -> Result<RowTable> {
        let Self { columns, secret_columns, rows } = self;
        if rows.is_empty() {
            return Ok(RowTable::default());
        }
        check_size(rows.len(), columns.len())?;
        check_columns(&columns)?;
        if let Some(name) = secret_columns.iter().flatten().find(|name| !columns.contains(name)) {
            let problem = text!("rows-no-such-column", column = shortened(name));
            return Err(Error::invalid("secret_columns", problem));
        }
        let is_secret = |name: &&String| match &secret_columns {
            Some(names) => names.contains(name),
            None => old.would_be_secret(name),
        };
        let mut table =
            RowTable { secret_columns: columns.iter().filter(is_secret).cloned().collect(), columns, rows };
        check_cells(&table)?;
        check_secrets(&table, old)?;
        table.inherit_keys(old);
        Ok(table)
    }
}

fn check_size(rows: usize, columns: usize) -> Result<()> {
    if rows > MAX_ROWS || columns > MAX_COLUMNS {
        return Err(refusal(text!("rows-too-many", rows = MAX_ROWS, columns = MAX_COLUMNS)));
    }
    Ok(())
}

fn check_columns(columns: &[String]) -> Result<()> {
    if columns.is_empty() {
        return Err(refusal(text!("rows-no-columns")));
    }
    for (index, name) in columns.iter().enumerate() {
        if !is_name(name) {
            return Err(refusal(text!("rows-bad-column", number = index + 1, column = shortened(name))));
        }
        if columns[..index].contains(name) {
            return Err(refusal(text!("rows-repeated-column", column = name)));
        }
    }
    Ok(())
}

fn check_cells(table: &RowTable) -> Result<()> {
    let mut bytes = 0;
    for (row, cells) in (1_usize..).zip(&table.rows) {
        if let Some(name) = table.columns.iter().find(|name| !cells.contains_key(*name)) {
            return Err(refusal(text!("rows-cell-missing", row = row, column = name)));
        }
        for (name, cell) in cells {
            if cells.len() > table.columns.len() && !table.has_column(name) {
                return Err(refusal(text!("rows-cell-extra", row = row, column = shortened(name))));
            }
            if cell.len() > MAX_CELL_BYTES {
                let kilobytes = MAX_CELL_BYTES >> 10;
                return Err(refusal(text!("rows-cell-too-long", row = row, column = name, most = kilobytes)));
            }
            bytes += name.len() + cell.len();
        }
    }
    if bytes > MAX_TABLE_BYTES {
        return Err(refusal(text!("rows-too-large", most = MAX_TABLE_BYTES >> 20)));
    }
    Ok(())
}

fn check_secrets(table: &RowTable, old: &RowTable) -> Result<()> {
    if table.secret_columns.len() * table.rows.len() > MAX_SECRET_CELLS {
        return Err(refusal(text!("rows-too-many-secrets", most = MAX_SECRET_CELLS)));
    }
    for column in &table.columns {
        // Its values are in earlier revisions and reports, which only marking it rewrites.
        if table.is_secret(column) && old.has_column(column) && !old.is_secret(column) {
            return Err(refusal(text!("rows-column-is-stored", column = column)));
        }
        let kept: HashSet<_> =
            old.rows.iter().filter_map(|row| row.get(column)).map(String::as_str).collect();
        let is_unknown = |cell: &str| match table.is_secret(column) {
            true => cell != MASK && !kept.contains(cell),
            false => old.is_secret(column),
        };
        let mut cells = table.rows.iter().map(|row| row[column].as_str());
        if let Some(index) = cells.position(|cell| is_sealed(cell) && is_unknown(cell)) {
            return Err(refusal(text!("rows-mask-unknown", row = index + 1, column = column)));
        }
    }
    Ok(())
}

fn shortened(name: &str) -> String {
    name.chars().take(40).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn checked(rows: Value, old: &RowTable) -> Result<RowTable> {
        TableDraft::of_json(&serde_json::from_value::<Vec<Object>>(rows).unwrap(), old)?.checked(old)
    }

    #[test]
    fn a_number_becomes_text_and_a_password_column_is_secret() {
        let table =
            checked(json!([{"count": 3, "密码": "fig", "note": null}]), &RowTable::default()).unwrap();
        assert_eq!((table.rows[0]["count"].as_str(), table.rows[0]["note"].as_str()), ("3", ""));
        assert_eq!(table.secret_columns, ["密码"]);
    }

    #[test]
    fn a_refusal_names_the_row_and_the_column() {
        for (rows, says) in [
            (json!([{"a": 1, "b": 1}, {"a": 2}]), r#"Row 2 lacks the column "b""#),
            (json!([{"a": 1}, {"a": 2, "c": 1}]), r#"Row 2 has the column "c""#),
            (json!([{"a": [1]}]), r#"Row 1, column "a""#),
            (json!([{"a b": 1}]), r#"Column 1 is called "a b""#),
            (json!([{}]), "at least one column"),
            (json!([{"password": format!("{MASK}abc")}]), "Enter the value itself"),
            (json!(vec![json!({"a": 1}); MAX_ROWS + 1]), "at most 5000 rows"),
        ] {
            let refusal = checked(rows, &RowTable::default()).unwrap_err().to_string();
            assert!(refusal.contains(says), "{refusal}");
        }
    }
}
