//! The values of secret columns. A column is one stored secret, which holds the value for each mask in its cells.

use std::collections::{BTreeMap, HashSet};

use cuecast_protocol::{MASK, PlainSecret, Row, Secret};

use super::{Cells, RowTable};
use crate::cases::Cases;
use crate::cases::proposals::secrets::waiting_drafts;
use crate::db::{Reader, Tx};
use crate::projects::secrets::{COLUMN_PREFIX, column_of};
use crate::text::text;
use crate::{Error, Result};

/// By the cell that stands for each.
type Values = BTreeMap<String, PlainSecret>;

/// The cell is a mask, which ends in its value's key. A bare mask has no value, as after an import.
pub(crate) fn is_sealed(cell: &str) -> bool {
    cell.starts_with(MASK)
}

#[derive(Default)]
pub(crate) struct SecretColumns(BTreeMap<String, (Values, Vec<String>)>);

impl SecretColumns {
    /// `number` counts from 1.
    pub fn row(&self, table: &RowTable, number: u32) -> Result<Row> {
        let mut variables = table.rows.get(number as usize - 1).ok_or_else(|| Error::unknown("row"))?.clone();
        let mut secrets = Vec::new();
        for name in &table.secret_columns {
            let cell = variables.remove(name).unwrap_or_default();
            let (values, origins) = self.0.get(name).map(|(values, origins)| (values, origins)).unzip();
            let value = if cell.is_empty() {
                Some(PlainSecret::new(""))
            } else {
                values.and_then(|it| it.get(&cell)).cloned()
            };
            let lacking = || Error::Conflict(text!("rows-secret-missing", row = number, column = name));
            let origins = origins.cloned().unwrap_or_default();
            secrets.push(Secret { name: name.clone(), value: value.ok_or_else(lacking)?, origins });
        }
        Ok(Row { variables, secrets })
    }
}

impl Cases {
    /// `owner` is a case or a recording.
    pub(crate) async fn secret_columns(&self, db: impl Reader<'_>, owner: &str) -> Result<SecretColumns> {
        let mut columns = SecretColumns::default();
        for Secret { name, value, origins } in self.projects.open_secrets_and_columns(db, owner).await? {
            if let Some(column) = column_of(&name) {
                columns.0.insert(column.to_owned(), (serde_json::from_str(value.expose())?, origins));
            }
        }
        Ok(columns)
    }

    /// Puts a mask in place of each new secret cell, and gives the secrets to save. A new column gets `origins`.
    ///
    /// The values of `old` stay until the edit after this one, for a run that is waiting and for undoing a mistake.
    pub(crate) async fn seal_cells(
        &self,
        tx: &mut Tx,
        owner: &str,
        (old, table): (&RowTable, &mut RowTable),
        origins: &[String],
    ) -> Result<Vec<Secret>> {
        let (mut stored, mut secrets) = (self.secret_columns(&mut **tx, owner).await?.0, Vec::new());
        let proposed = waiting_drafts(tx, &owner.into()).await?;
        for column in &table.secret_columns {
            let known = stored.remove(column);
            let mut is_changed = known.is_none();
            let (mut values, origins) = known.unwrap_or_else(|| (Values::new(), origins.to_vec()));
            let cells = table.rows.iter_mut().filter_map(|row| row.get_mut(column));
            for cell in cells.filter(|cell| !cell.is_empty() && !is_sealed(cell)) {
                let mask = format!("{MASK}{:016x}", rand::random::<u64>());
                values.insert(mask.clone(), PlainSecret::new(std::mem::replace(cell, mask)));
                is_changed = true;
            }
            let proposed = proposed.iter().flat_map(|draft| &draft.row_table.0.rows);
            let (count, in_use) =
                (values.len(), cells_of(old.rows.iter().chain(&table.rows).chain(proposed), column));
            values.retain(|mask, _| in_use.contains(mask));
            if is_changed || values.len() < count {
                let value = PlainSecret::new(serde_json::to_string(&values)?);
                secrets.push(Secret { name: format!("{COLUMN_PREFIX}{column}"), value, origins });
            }
        }
        Ok(secrets)
    }
}

fn cells_of<'a>(rows: impl Iterator<Item = &'a Cells>, column: &str) -> HashSet<&'a String> {
    rows.filter_map(|row| row.get(column)).collect()
}

impl RowTable {
    /// A copy that means nothing on this server: each secret cell that has a value is a bare mask.
    pub fn without_keys(&self) -> Self {
        let mut copy = self.clone();
        let cells = copy
            .rows
            .iter_mut()
            .flatten()
            .filter(|(column, cell)| self.is_secret(column) && !cell.is_empty());
        cells.for_each(|(_, cell)| *cell = MASK.to_owned());
        copy
    }

    /// Gives each bare mask the value that `old` has in the row with the same plain cells.
    pub fn inherit_keys(&mut self, old: &Self) {
        let plain = |row: &Cells| Vec::from_iter(old.plain_columns().map(|column| row.get(column).cloned()));
        let mut earlier = BTreeMap::<_, Vec<_>>::new();
        old.rows.iter().rev().for_each(|row| earlier.entry(plain(row)).or_default().push(row));
        for row in &mut self.rows {
            let Some(same) = earlier.get_mut(&plain(row)).and_then(Vec::pop) else { continue };
            for (column, cell) in
                row.iter_mut().filter(|(column, cell)| old.is_secret(column) && *cell == MASK)
            {
                cell.clone_from(&same[column]);
            }
        }
    }
}
