//! A case's table of rows. The case runs once for each row, whose cells are its variables and secrets.

mod draft;
mod editing;
mod pinned;
mod saving;
mod secrets;
mod sheet;

use std::collections::{BTreeMap, HashMap};

use cuecast_protocol::edit::follow_row;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{MASK, Step, Template};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::draft::TableDraft;
pub(crate) use self::editing::{Sheet, SheetImport};
pub(crate) use self::pinned::ensure_own_records;
pub(crate) use self::secrets::is_sealed;
pub(crate) use self::sheet::{MAX_FILE_BYTES, column_name};
use super::Script;
use crate::projects::references::Given;
use crate::text::{Text, text};

const MAX_LABEL_CHARS: usize = 60;

/// A text for each column.
pub(crate) type Cells = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RowTable {
    /// In order. Steps refer to one as `{{NAME}}`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// Steps refer to one as `{{secret:NAME}}`. Its cells hold a mask in place of their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secret_columns: Vec<String>,
    /// The case runs once for each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Cells>,
}

impl RowTable {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn is_secret(&self, column: &str) -> bool {
        self.secret_columns.iter().any(|each| each == column)
    }

    pub fn has_column(&self, column: &str) -> bool {
        self.columns.iter().any(|each| each == column)
    }

    pub fn plain_columns(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().filter(|column| !self.is_secret(column))
    }

    /// How steps refer to a column.
    pub fn reference<'a>(&self, column: &'a str) -> Reference<'a> {
        if self.is_secret(column) { Reference::Secret(column) } else { Reference::Variable(column) }
    }

    /// What each row's result is called: its first plain cell, and its number too where that is not enough.
    pub fn labels(&self) -> Vec<String> {
        let column = self.plain_columns().next();
        let first_cell = |row: &Cells| {
            let text = column.and_then(|column| row.get(column)).map_or("", |text| text.trim());
            text.chars().take(MAX_LABEL_CHARS).collect::<String>().replace(char::is_control, " ")
        };
        let cells: Vec<_> = self.rows.iter().map(first_cell).collect();
        let mut counts = HashMap::<_, usize>::new();
        cells.iter().for_each(|cell| *counts.entry(cell).or_default() += 1);
        let label = |(number, cell): (usize, &String)| match counts[cell] {
            1 if !cell.is_empty() && !cell.contains('#') => cell.clone(),
            _ => format!("{cell} #{number}").trim_start().to_owned(),
        };
        (1..).zip(&cells).map(label).collect()
    }

    /// The columns and cells of a row, counted from 1, with a bare mask for each secret.
    pub fn shown_row(&self, number: u32) -> Vec<(String, String)> {
        let Some(row) = self.rows.get(number as usize - 1) else { return Vec::new() };
        let shown =
            |column: &String| if self.is_secret(column) { MASK.to_owned() } else { row[column].clone() };
        self.columns.iter().map(|column| (column.clone(), shown(column))).collect()
    }

    /// Puts references in place of what the row at `index` has in the wanted columns, in the wanted steps.
    pub fn follow(
        &self,
        index: usize,
        steps: &mut [Step],
        wants_column: impl Fn(&str) -> bool,
        wants_step: impl Fn(&Step) -> bool,
    ) {
        let Some(row) = self.rows.get(index) else { return };
        let columns = self.plain_columns().filter(|column| wants_column(column));
        let cells: Vec<_> = columns.map(|column| (column.as_str(), row[column].as_str())).collect();
        follow_row(&cells, steps, wants_step);
    }

    pub fn unused_columns(&self, script: &Script) -> Vec<&str> {
        let enabled = script.steps.iter().filter(|step| !step.disabled);
        let templates = enabled.flat_map(Step::templates).chain([Template::new(&script.start_url)]);
        let templates: Vec<_> = templates.collect();
        let used: Vec<_> = templates.iter().flat_map(Template::references).collect();
        self.columns
            .iter()
            .map(String::as_str)
            .filter(|column| !used.contains(&self.reference(column)))
            .collect()
    }

    /// Why a run would pass rows whose values it never tried.
    pub fn all_unused(&self, script: &Script) -> Option<Text> {
        let first = self.columns.first().filter(|_| !self.is_empty())?;
        let is_unused = self.unused_columns(script).len() == self.columns.len();
        is_unused.then(|| text!("rows-all-unused", reference = self.reference(first).to_string()))
    }

    /// Lets a step name a column as `{{NAME}}`, whether or not it is secret. `before` is the table that it replaces.
    pub fn respell(&self, before: &Self, step: &mut Step) {
        for (_, text) in step.texts_mut().into_iter().filter(|(kind, _)| kind.is_template()) {
            self.respell_text(before, text);
        }
    }

    pub fn respell_text(&self, before: &Self, source: &mut String) {
        fn respelt<'a>(tables: [&RowTable; 2], reference: Reference<'a>) -> Reference<'a> {
            let [table, before] = tables;
            match reference {
                Reference::Variable(name) => table.reference(name),
                Reference::Secret(name) if before.is_secret(name) && table.has_column(name) => {
                    table.reference(name)
                }
                other => other,
            }
        }
        let template = Template::new(source.as_str());
        if template.references().any(|each| respelt([self, before], each) != each) {
            *source = template.map_references(|each| respelt([self, before], each)).source().to_owned();
        }
    }
}

impl Given {
    pub fn with_columns(mut self, table: &RowTable) -> Self {
        self.variables.extend(table.plain_columns().cloned());
        self.secrets.extend(table.secret_columns.iter().cloned());
        self
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    pub fn table(columns: &[&str], rows: &[&[&str]]) -> RowTable {
        let columns: Vec<_> = columns.iter().map(ToString::to_string).collect();
        let cells =
            |row: &&[&str]| columns.iter().cloned().zip(row.iter().map(ToString::to_string)).collect();
        RowTable { rows: rows.iter().map(cells).collect(), columns, secret_columns: Vec::new() }
    }

    #[test]
    fn a_row_is_named_by_its_first_plain_cell() {
        let mut table = table(&["pin", "name"], &[&["1", "茶"], &["2", "Fig"], &["3", "Fig"], &["4", ""]]);
        table.secret_columns.push("pin".into());
        assert_eq!(table.labels(), ["茶", "Fig #2", "Fig #3", "#4"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_two_rows_have_one_name(cells in prop::collection::vec("a?( ?#[12])?", 0..5)) {
            let rows: Vec<_> = cells.iter().map(|cell| [cell.as_str()]).collect();
            let labels = table(&["a"], &Vec::from_iter(rows.iter().map(|row| &row[..]))).labels();
            prop_assert_eq!(labels.iter().collect::<HashSet<_>>().len(), cells.len());
        }
    }
}
