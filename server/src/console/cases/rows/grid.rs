//! One page of a table, as a form. Its last rows and columns are blank, and are added if they are filled in.

use std::ops::Range;

use cuecast_protocol::MASK;
use maud::{Markup, html};

use crate::cases::Case;
use crate::cases::rows::{Cells, RowTable, TableDraft, column_name, is_sealed};
use crate::console::cases::frame::Frame;
use crate::console::cases::{BIN, LOCK, hidden};
use crate::console::form::Values;
use crate::console::{Form, ui};
use crate::text::{t, text};
use crate::{Error, Result};

/// Blank rows and columns, for a table that has none yet.
const FIRST_BLANKS: usize = 3;

pub(super) struct Grid<'a> {
    form: &'a Form,
    /// The stored rows that it shows.
    shown: Range<usize>,
    names: Vec<&'a str>,
    /// Row by row. A stored secret is empty.
    cells: Vec<&'a str>,
}

impl<'a> Grid<'a> {
    pub fn values(case: &Case, shown: Range<usize>) -> Values {
        let table = &case.row_table.0;
        let blanks = if table.is_empty() { FIRST_BLANKS } else { 1 };
        let mut names = table.columns.clone();
        names.resize(names.len() + blanks, String::new());
        let mut values = vec![
            ("revision", case.revision.to_string()),
            ("first", shown.start.to_string()),
            ("count", shown.len().to_string()),
        ];
        values.extend(names.iter().map(|name| ("column", name.clone())));
        let blank = Cells::new();
        for row in table.rows[shown].iter().chain(std::iter::repeat_n(&blank, blanks)) {
            let plain = |name: &String| row.get(name).filter(|_| !table.is_secret(name)).cloned();
            values.extend(names.iter().map(|name| ("cell", plain(name).unwrap_or_default())));
        }
        values
    }

    fn of(form: &'a Form) -> Result<Self> {
        let (first, count): (u32, u32) = (form.number("first")?, form.number("count")?);
        let (names, cells) = (Vec::from_iter(form.all("column")), Vec::from_iter(form.all("cell")));
        let grid = Self { form, shown: first as usize..first as usize + count as usize, names, cells };
        if grid.names.is_empty() || !grid.cells.len().is_multiple_of(grid.names.len()) {
            return Err(Error::invalid("rows", text!("rows-no-columns")));
        }
        Ok(grid)
    }

    /// `old` is the table that the form was drawn from.
    pub fn read(form: &'a Form, old: &RowTable) -> Result<Self> {
        let grid = Self::of(form)?;
        if grid.shown.end > old.rows.len()
            || grid.shown.len() > grid.lines().len()
            || grid.names.len() < old.columns.len()
        {
            return Err(Error::Conflict(text!("rows-overtaken")));
        }
        Ok(grid)
    }

    fn lines(&self) -> std::slice::Chunks<'_, &'a str> {
        self.cells.chunks(self.names.len())
    }

    /// Whether the control of this name was sent for a row or a column.
    fn has(&self, name: &str, index: usize) -> bool {
        self.form.all(name).any(|each| each.parse() == Ok(index))
    }

    /// The index and the name of each column that stays or is new.
    fn kept_columns(&self, old: &RowTable) -> Result<Vec<(usize, String)>> {
        let mut kept = Vec::new();
        for (index, name) in
            self.names.iter().enumerate().filter(|(index, _)| !self.has("delete_column", *index))
        {
            if !name.trim().is_empty() {
                kept.push((index, column_name(name)));
            } else if index < old.columns.len() || self.lines().any(|line| !line[index].is_empty()) {
                return Err(Error::invalid("rows", text!("rows-unnamed-column", number = index + 1)));
            }
        }
        Ok(kept)
    }

    pub fn applied(&self, old: &RowTable) -> Result<TableDraft> {
        let kept = self.kept_columns(old)?;
        let was_secret = |index: usize| old.columns.get(index).is_some_and(|name| old.is_secret(name));
        let row = |stored: Option<&Cells>, line: Option<&[&str]>| -> Cells {
            let cell = |index: usize| match line.map(|line| line[index]) {
                Some(typed) if !typed.is_empty() || !was_secret(index) => typed.to_owned(),
                _ => stored
                    .zip(old.columns.get(index))
                    .map(|(row, name)| row[name].clone())
                    .unwrap_or_default(),
            };
            kept.iter().map(|(index, name)| (name.clone(), cell(*index))).collect()
        };
        let lines: Vec<_> = self.lines().collect();
        let (edited, added) = lines.split_at(self.shown.len());
        let stored = old.rows.iter().enumerate().filter(|(index, _)| !self.has("delete_row", *index));
        let line_of = |index: usize| edited.get(index.checked_sub(self.shown.start)?).copied();
        let mut rows: Vec<_> = stored.map(|(index, stored)| row(Some(stored), line_of(index))).collect();
        let added = added.iter().filter(|line| line.iter().any(|cell| !cell.is_empty()));
        rows.extend(added.map(|line| row(None, Some(line))));
        if kept.is_empty() {
            rows.clear();
        } else if rows.is_empty() && old.is_empty() {
            return Err(Error::invalid("rows", text!("rows-need-a-row")));
        }
        let is_secret = |(index, name): &&(usize, String)| match *index < old.columns.len() {
            true => was_secret(*index),
            false => self.has("secret", *index) || old.would_be_secret(name),
        };
        let secret_columns = Some(kept.iter().filter(is_secret).map(|(_, name)| name.clone()).collect());
        Ok(TableDraft { columns: kept.iter().map(|(_, name)| name.clone()).collect(), secret_columns, rows })
    }
}

pub(super) fn draw(frame: &Frame<'_>, form: &Form) -> Result<Markup> {
    let (grid, table) = (Grid::of(form)?, &frame.case.row_table.0);
    let problem = form.problem_with("rows");
    let controls = html! {
        @for name in ["revision", "first", "count"] { (hidden(name, form.text(name))) }
        @if let Some(problem) = problem { p.problem { (problem) } }
        // Enter presses a form's first button, which would otherwise delete a column.
        button.unseen tabindex="-1" aria-hidden="true" disabled[!frame.is_editable()] {}
        fieldset.row-grid disabled[!frame.is_editable()] {
            table {
                thead { tr { td {} @for index in 0..grid.names.len() { (heading(frame, &grid, index)) } td {} } }
                tbody { @for (offset, line) in grid.lines().enumerate() { (row(table, &grid, offset, line)) } }
            }
        }
        @if frame.is_editable() { div.actions { button.primary { (t!(form, "save")) } p.hint { (t!(form, "rows-blanks-hint")) } } }
    };
    Ok(form.around(controls))
}

fn heading(frame: &Frame<'_>, grid: &Grid<'_>, index: usize) -> Markup {
    let (form, table, name) = (grid.form, &frame.case.row_table.0, grid.names[index]);
    let stored = table.columns.get(index);
    let is_secret = stored.is_some_and(|name| table.is_secret(name));
    html! {
        th scope="col" { div {
            input name="column" value=(name) readonly[stored.is_some()] spellcheck="false"
                placeholder=(t!(form, "rows-new-column")) aria-label=(t!(form, "rows-column-name", number = index + 1));
            @if let Some(column) = stored {
                @let (marking, deleting) = (t!(form, "rows-make-secret", column = column), t!(form, "rows-delete-column", column = column));
                @if is_secret { span.mark.quiet { (t!(form, "rows-secret")) } } @else {
                    button.plain.square formaction={ (frame.path) "/columns/" (ui::segment(column)) "/secret" } title=(marking)
                        aria-label=(marking) data-confirm=(t!(form, "rows-make-secret-question", column = column)) { (LOCK) }
                }
                button.plain.square name="delete_column" value=(index) title=(deleting) aria-label=(deleting)
                    data-confirm=(t!(form, "rows-delete-column-question", column = column)) { (BIN) }
            } @else {
                label { input type="checkbox" name="secret" value=(index) checked[grid.has("secret", index)]; (t!(form, "rows-secret")) }
            }
        } }
    }
}

fn row(table: &RowTable, grid: &Grid<'_>, offset: usize, line: &[&str]) -> Markup {
    let (form, index) = (grid.form, grid.shown.start + offset);
    let is_stored = offset < grid.shown.len();
    let stored = table.rows.get(index).filter(|_| is_stored);
    let number = if is_stored { index + 1 } else { table.rows.len() + offset - grid.shown.len() + 1 };
    html! {
        tr {
            th scope="row" { @if is_stored { (number) } @else { (ui::Icon::PLUS) } }
            @for (column, text) in line.iter().enumerate() {
                @let label = t!(form, "rows-cell-label", row = number, column = column + 1);
                td {
                    @if let Some(name) = table.columns.get(column).filter(|name| table.is_secret(name)) {
                        @let cell = stored.map_or("", |row| row[name].as_str());
                        @let hint = if cell == MASK { t!(form, "rows-enter-secret") } else if is_sealed(cell) { MASK.into() } else { String::new() };
                        input type="password" name="cell" placeholder=(hint) autocomplete="new-password" aria-label=(label);
                    } @else if text.contains(['\n', '\r']) {
                        textarea name="cell" rows="2" spellcheck="false" aria-label=(label) { "\n" (text) }
                    } @else { input name="cell" value=(text) spellcheck="false" aria-label=(label); }
                }
            }
            td.fit {
                @if is_stored {
                    @let deleting = t!(form, "rows-delete-row", row = number);
                    button.plain.square name="delete_row" value=(index) title=(deleting) aria-label=(deleting) { (BIN) }
                }
            }
        }
    }
}
