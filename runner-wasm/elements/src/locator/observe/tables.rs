//! Reads a table or grid in one pass: its headers, and the texts of each row by column.

use super::pieces::{Part, Piece, pieces, plain_text};
use super::rows::Entry;
use crate::dom::{Flag, Node, outermost};
use crate::libraries::{Marker, is_a};
use crate::locator::language::counts::without_counts;
use crate::locator::language::{has_digit, without_arrows};
use crate::structure::rows::{MAX_ROW_NODES, MAX_WRAPPERS, is_row};

const MAX_SPAN: usize = 64;
const MAX_COLUMNS: usize = 2_000;
const PIECES_PER_CELL: usize = 4;

pub struct Table<'a> {
    /// The body's rows, in document order.
    pub rows: Vec<TableRow<'a>>,
    pub headers: Vec<String>,
}

pub struct TableRow<'a> {
    pub node: Node<'a>,
    pub entries: Vec<Entry<'a>>,
    /// Each cell with the column that it starts in.
    cells: Vec<(Node<'a>, usize)>,
}

pub fn is_cell(node: Node) -> bool {
    matches!(node.tag(), "td" | "th") || node.states_role(&["cell", "gridcell", "rowheader", "columnheader"])
}

pub fn table_of(row: Node<'_>) -> Node<'_> {
    let is_table = |each: &Node| each.tag() == "table" || each.states_role(&["table", "grid", "treegrid"]);
    row.ancestors().take(8).find(is_table).or(row.parent()).unwrap_or(row)
}

impl<'a> Table<'a> {
    pub fn read(table: Node<'a>) -> Self {
        let (header_rows, body): (Vec<_>, Vec<_>) =
            rows_in(table).into_iter().partition(|row| is_header(*row));
        let mut headers = headers_of(&header_rows);
        if headers.is_empty() {
            headers = separate_headers(table);
        }
        let rows = lay_out(&body).into_iter().zip(body).map(|(cells, node)| {
            let entries = cells.iter().flat_map(|&(cell, place)| entries_of(cell, place, &headers)).collect();
            TableRow { node, entries, cells }
        });
        Self { rows: rows.collect(), headers }
    }

    pub fn row(&self, node: Node) -> Option<usize> {
        self.rows.binary_search_by_key(&node.index(), |row| row.node.index()).ok()
    }

    /// The header above the cell that holds `node`.
    pub fn column(&self, row: Node, node: Node) -> Option<&str> {
        let (_, place) = self.rows[self.row(row)?].cells.iter().find(|(cell, _)| cell.contains(node))?;
        self.headers.get(*place).map(String::as_str).filter(|header| !header.is_empty())
    }
}

/// The rows of a table, without those of tables inside it.
fn rows_in(table: Node<'_>) -> Vec<Node<'_>> {
    outermost(table.subtree().filter(|node| is_row(*node) && node.has(Flag::Rendered)))
}

fn cells_in(row: Node<'_>) -> Vec<Node<'_>> {
    let cells = outermost(row.subtree().filter(|node| is_cell(*node)));
    if cells.is_empty() { row.child_elements().collect() } else { cells }
}

fn is_header(row: Node) -> bool {
    let heads_column = |cell: &Node| {
        (cell.tag() == "th" && cell.attribute("scope") != Some("row"))
            || cell.attribute("role") == Some("columnheader")
    };
    let is_all_headers = || {
        let cells = cells_in(row);
        cells.iter().any(heads_column)
            && cells.iter().all(|cell| heads_column(cell) || cell.children().next().is_none())
    };
    row.parent().is_some_and(|parent| parent.tag() == "thead")
        || is_a(row, Marker::HeaderRow)
        || is_all_headers()
}

/// For each row, its cells with their columns. A cell that spans rows belongs to each of them.
fn lay_out<'a>(rows: &[Node<'a>]) -> Vec<Vec<(Node<'a>, usize)>> {
    let span =
        |cell: Node, name| cell.attribute(name).and_then(|span| span.parse().ok()).unwrap_or(1_usize).max(1);
    let mut hanging: Vec<(Node, usize, usize)> = Vec::new();
    let mut laid = Vec::new();
    for (index, &row) in rows.iter().enumerate() {
        hanging.retain(|&(_, _, end)| end > index);
        let mut cells = Vec::new();
        let mut own = cells_in(row).into_iter();
        let mut place = 0;
        loop {
            let above = hanging.iter().find(|&&(_, column, _)| column == place).map(|&(cell, ..)| cell);
            let Some(cell) = above.or_else(|| own.next()) else { break };
            // A grid that pins columns, or leaves out those out of view, says which each cell is in.
            place = place.max(span(cell, "aria-colindex").min(MAX_COLUMNS) - 1);
            if above.is_none() && span(cell, "rowspan") > 1 {
                hanging.push((cell, place, index.saturating_add(span(cell, "rowspan"))));
            }
            cells.push((cell, place));
            place += span(cell, "colspan").min(MAX_SPAN);
        }
        laid.push(cells);
    }
    laid
}

/// The lowest header of each column.
fn headers_of(rows: &[Node]) -> Vec<String> {
    let is_one_column =
        |(cell, _): &(Node, usize)| cell.attribute("aria-colindex").is_some() && !spans_columns(*cell);
    let mut headers = Vec::new();
    for cells in lay_out(rows).into_iter().filter(|cells| cells.len() > 1 || cells.iter().all(is_one_column))
    {
        for (cell, place) in cells {
            headers.resize(headers.len().max(place + 1), String::new());
            let text = plain_text(cell);
            if !text.is_empty() {
                headers[place] = lasting_header(without_arrows(&text));
            }
        }
    }
    headers
}

/// "Title 1-20 of 53" heads the same column when there are more rows.
fn lasting_header(text: &str) -> String {
    let is_counted = has_digit(text) && without_counts(text) != crate::text::normalise(text);
    if is_counted { crate::text::collapse(&without_counts(text)) } else { text.to_owned() }
}

pub fn spans_columns(cell: Node) -> bool {
    cell.attribute("colspan").and_then(|span| span.parse().ok()).is_some_and(|span: usize| span > 1)
}

/// To keep headers in view, libraries put them in a table of their own, just before the body's.
fn separate_headers(table: Node) -> Vec<String> {
    let wrappers = table.lineage().take(MAX_WRAPPERS - 1);
    let earlier = wrappers.flat_map(|each| super::pieces::before(each, 1)).next();
    let rows = earlier.filter(|each| each.subtree().len() <= MAX_ROW_NODES).map(rows_in).unwrap_or_default();
    if rows.iter().all(|row| is_header(*row)) { headers_of(&rows) } else { Vec::new() }
}

fn entries_of<'a>(cell: Node<'a>, place: usize, headers: &[String]) -> Vec<Entry<'a>> {
    let column = headers.get(place).cloned().unwrap_or_default();
    let mut found: Vec<_> =
        pieces(cell, PIECES_PER_CELL).into_iter().map(|piece| Entry::new(piece, &column, place)).collect();
    if found.is_empty() {
        // An empty cell still shows that its column is there.
        found.push(Entry::new(
            Piece { text: String::new(), holder: cell, part: Part::Plain },
            &column,
            place,
        ));
    }
    found
}
