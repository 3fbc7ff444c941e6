//! Folds a row, a list item or a card into one line of an outline.

use std::collections::HashMap;

use super::REF_MARK;
use super::outline::{Kind, Line};
use super::phrase;
use crate::dom::{Flag, Node};
use crate::libraries::{Marker, is_called};
use crate::role::role;
use crate::structure::rows::SplitRows;

/// A row that would be longer keeps a line for each thing in it.
const MAX_FOLDED_BYTES: usize = 1200;
const MAX_FOLDED_LINES: usize = 60;
const DAYS_IN_A_WEEK: usize = 7;

/// Each cell with its words.
pub(super) type Cells<'a> = Vec<(Node<'a>, String)>;

/// Moves the lines after the one at `line`, which are beneath it, into its cells.
pub(super) fn fold(lines: &mut Vec<Line>, line: usize) {
    let (record, content) = (lines[line].node, &lines[line + 1..]);
    let is_nested = |each: &Line| {
        each.kind == Kind::Frame || (each.kind == Kind::Record && role(each.node) == role(record))
    };
    if content.len() > MAX_FOLDED_LINES || content.iter().any(is_nested) {
        return;
    }
    let mut cells: Vec<_> =
        record.child_elements().filter(|cell| cell.is_visible()).take(MAX_FOLDED_LINES).collect();
    if role(record) != "row" || !content.iter().all(|each| cells.iter().any(|cell| cell.contains(each.node)))
    {
        cells = vec![record];
    }
    let is_week = is_week(&cells);
    let words_in = |cell: Node| {
        // A text's ref is worth its bytes only where that text may be what is pressed.
        let is_pressed = is_week || is_editable(cell);
        let word = |each: &Line| match each.text.rsplit_once(&format!(" [{REF_MARK}")) {
            Some((text, _))
                if each.kind == Kind::Text && !is_pressed && !each.node.has(Flag::PointerCursor) =>
            {
                text.to_owned()
            }
            _ => whole_text(each),
        };
        let lines = content.iter().filter(|each| cell.contains(each.node) && each.kind != Kind::Part);
        let words = lines.map(word).collect::<Vec<_>>().join(" ");
        if words.is_empty() && is_editable(cell) { phrase::heading("cell", "", cell) } else { words }
    };
    let cells: Cells = cells.into_iter().map(|cell| (cell, words_in(cell))).collect();
    if cells.iter().map(|(_, words)| words.len() + 3).sum::<usize>() <= MAX_FOLDED_BYTES {
        lines.truncate(line + 1);
        lines[line].cells = cells;
    }
}

/// The cells of a grid take the focus, and often an editor, where those of a table are only read.
fn is_editable(cell: Node) -> bool {
    let says_so = |each: Node| is_called(each, Marker::Editable) || each.attribute("data-edit").is_some();
    let takes_focus = role(cell) == "gridcell"
        && (cell.attribute("role").is_some() || cell.attribute("tabindex").is_some());
    role(cell) != "row"
        && ((takes_focus && !cell.is_true("aria-readonly")) || cell.subtree().take(3).any(says_so))
}

/// Most of its cells begin with numbers that follow each other, as the days of a month do.
fn is_week(cells: &[Node]) -> bool {
    let day = |cell: &Node| {
        let mut texts = cell.subtree().filter_map(Node::text).map(str::trim).filter(|text| !text.is_empty());
        texts.next()?.trim_end_matches('日').parse::<u8>().ok().filter(|day| *day <= 31)
    };
    let days: Vec<_> = cells.iter().filter_map(day).collect();
    let is_run = days.windows(2).filter(|pair| pair[1] != pair[0] + 1).count() <= 2;
    (DAYS_IN_A_WEEK..=DAYS_IN_A_WEEK + 1).contains(&cells.len())
        && !days.is_empty()
        && is_run
        && (days.len() >= 4 || days[0] == 1 || days[0] >= 26)
}

/// Gives the first line of each split row the cells of its other parts, and drops the lines of those.
pub(super) fn join_split_rows<'a>(lines: &mut Vec<Line<'a>>, split_rows: &SplitRows<'a>) {
    let is_part = |line: &Line| split_rows.is_split(line.node) && !line.cells.is_empty();
    let mut places: HashMap<_, _> = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| is_part(line))
        .map(|(at, line)| (line.node.index(), at))
        .collect();
    let mut is_dropped = vec![false; lines.len()];
    for first in 0..lines.len() {
        if !places.contains_key(&lines[first].node.index()) {
            continue;
        }
        let parts =
            split_rows.parts(lines[first].node).into_iter().filter_map(|part| places.remove(&part.index()));
        let mut cells = Cells::new();
        for at in parts {
            is_dropped[at] = at != first;
            let earlier = cells.len();
            for cell in
                std::mem::take(&mut lines[at].cells).into_iter().filter(|(_, words)| !words.is_empty())
            {
                // A fixed column is often a copy, which comes later in the page and lies on top.
                match cells[..earlier]
                    .iter_mut()
                    .find(|other| without_refs(&other.1) == without_refs(&cell.1))
                {
                    Some(other) if other.0.index() < cell.0.index() => *other = cell,
                    Some(_) => {}
                    None => cells.push(cell),
                }
            }
        }
        lines[first].cells = cells;
    }
    drop_lines(lines, &is_dropped);
}

/// A part goes too if all that was beneath it has.
fn drop_lines(lines: &mut Vec<Line>, is_dropped: &[bool]) {
    let mut kept: Vec<Line> = Vec::new();
    for (line, _) in
        std::mem::take(lines).into_iter().zip(is_dropped).rev().filter(|(_, is_dropped)| !**is_dropped)
    {
        if line.kind != Kind::Part || kept.last().is_some_and(|next| next.depth > line.depth) {
            kept.push(line);
        }
    }
    lines.extend(kept.into_iter().rev());
}

pub(super) fn without_refs(words: &str) -> String {
    words.split(REF_MARK).step_by(2).collect::<String>().replace(" []", "")
}

pub(super) fn whole_text(line: &Line) -> String {
    let cells: Vec<_> = line.cells.iter().map(|(_, words)| words.as_str()).collect();
    if cells.is_empty() { line.text.clone() } else { format!("{}: {}", line.text, cells.join(" | ")) }
}
