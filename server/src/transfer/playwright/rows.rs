//! A case's rows as an array, with one test for each.

use std::collections::BTreeMap;

use cuecast_protocol::template::Reference;

use super::js;
use super::writer::{Body, Writer, block};
use crate::cases::rows::RowTable;

impl Writer<'_> {
    /// `rows`, as pairs of a name and cells. A secret cell is read from the environment, and only by its own test.
    pub fn rows(&mut self, table: &RowTable) -> Option<String> {
        let mut lines = Vec::new();
        for ((number, row), label) in (1_usize..).zip(&table.rows).zip(table.labels()) {
            let mut fields = Vec::new();
            for column in &table.columns {
                // In brackets, `__proto__` is a key like any other.
                let key = if column == "__proto__" { "['__proto__']".to_owned() } else { js::string(column) };
                fields.push(match table.reference(column) {
                    Reference::Secret(_) if !row[column].is_empty() => {
                        let value = self.environment_variable(&format!("ROW_{number}_{column}"));
                        format!("get {key}() {{ return {value}; }}")
                    }
                    _ => format!("{key}: {}", js::string(&row[column])),
                });
            }
            lines.push(format!("  [{}, {{ {} }}],\n", js::string(&label), fields.join(", ")));
        }
        (!table.is_empty())
            .then(|| format!("const rows: [string, Record<string, string>][] = [\n{}];", lines.concat()))
    }
}

/// Of a test that reads its columns from `row`.
pub fn body(table: &RowTable) -> Body {
    let cell =
        |column: &String| (table.reference(column).to_string(), format!("row[{}]", js::string(column)));
    let names =
        ["cells", "row", "rowName", "rows"].into_iter().filter(|_| !table.is_empty()).map(str::to_owned);
    Body { constants: table.columns.iter().map(cell).collect(), names: names.collect(), ..Body::default() }
}

pub fn test_of_each(case_name: &str, mut lines: Vec<String>) -> String {
    // Copying reads each secret cell, so a missing one stops the test before it acts.
    lines.insert(0, "const row = { ...cells };".into());
    let test = block("test", &format!("`{} [${{rowName}}]`", js::template_text(case_name)), &lines);
    let indented =
        test.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") });
    format!("for (const [rowName, cells] of rows) {{\n{}}}", String::from_iter(indented))
}

/// A login case signs in with its first row. Its secret cells come from the environment, as its other secrets do.
pub fn first_row(table: &RowTable) -> BTreeMap<String, String> {
    let cell = |column: &String| (table.reference(column).to_string(), js::string(&table.rows[0][column]));
    table.plain_columns().map(cell).collect()
}
