//! Grids with fixed columns draw one row in several tables or containers.

use std::collections::HashMap;

use cuecast_protocol::Rect;

use crate::control::is_interactive;
use crate::dom::{Dom, Flag, Node};
use crate::libraries::{self, Marker};

/// A row with more nodes than this lays out a page.
pub const MAX_ROW_NODES: usize = 1500;
/// How far above a group of rows the rest of its grid is joined to it.
pub const MAX_WRAPPERS: usize = 7;
/// Borders and rounding put the parts of a row this many pixels apart.
const SLACK: f64 = 3.0;
const MAX_LEVEL_GROUPS: usize = 8;

pub fn is_row(node: Node) -> bool {
    (node.tag() == "tr" || node.attribute("role") == Some("row")) && node.subtree().len() <= MAX_ROW_NODES
}

/// The rows that share a parent, from the top down.
struct Group<'a> {
    node: Node<'a>,
    rows: Vec<Node<'a>>,
}

/// The parts of each split row of a page.
#[derive(Default)]
pub struct SplitRows<'a>(HashMap<usize, Vec<Node<'a>>>);

impl<'a> SplitRows<'a> {
    pub fn new(dom: &'a Dom) -> Self {
        let groups = groups_of(dom);
        let mut split = Self::default();
        for (index, one) in groups.iter().enumerate() {
            let later = groups[index + 1..].iter().take(MAX_LEVEL_GROUPS);
            later.filter(|other| is_one_grid(one, other)).for_each(|other| split.join(one, other));
        }
        split
    }

    /// From left to right, with the row itself.
    pub fn parts(&self, row: Node<'a>) -> Vec<Node<'a>> {
        let mut parts = vec![row];
        let mut next = 0;
        while let Some(part) = parts.get(next) {
            let joined = self.0.get(&part.index()).into_iter().flatten();
            let new: Vec<_> = joined.filter(|each| !parts.contains(each)).copied().collect();
            parts.extend(new);
            next += 1;
        }
        parts.sort_by_key(|part| (left_edge(*part), part.rect().width as i32));
        parts
    }

    pub fn is_split(&self, row: Node) -> bool {
        self.0.contains_key(&row.index())
    }

    /// Rows go together by their library's key, or else by where they are drawn.
    fn join(&mut self, one: &Group<'a>, other: &Group<'a>) {
        let by_key: HashMap<_, _> = other.rows.iter().filter_map(|row| Some((key(*row)?, *row))).collect();
        for (index, &row) in one.rows.iter().enumerate() {
            let at = other.rows.partition_point(|each| each.rect().y < row.rect().y - SLACK);
            let level = other.rows.get(at).filter(|each| each.rect().y <= row.rect().y + SLACK);
            // A library that has not yet made the heights of both parts agree still has them in one order.
            let in_order = other.rows.get(index).filter(|_| one.rows.len() == other.rows.len());
            let part = match key(row).filter(|_| by_key.len() == other.rows.len()) {
                Some(key) => by_key.get(key),
                None => in_order.or(level),
            };
            for (from, to) in part.into_iter().flat_map(|&part| [(row, part), (part, row)]) {
                self.0.entry(from.index()).or_default().push(to);
            }
        }
    }
}

/// Sorted by their tops.
fn groups_of(dom: &Dom) -> Vec<Group<'_>> {
    let mut rows: Vec<_> = dom.elements().filter(|node| is_row(*node) && node.is_visible()).collect();
    rows.sort_by_key(|row| (row.parent().map(Node::index), row.rect().y as i32));
    let runs = rows.chunk_by(|one, other| one.parent() == other.parent());
    let mut groups: Vec<_> =
        runs.filter_map(|rows| Some(Group { node: rows[0].parent()?, rows: rows.to_vec() })).collect();
    groups.sort_by_key(|group| group.rows[0].rect().y as i32);
    groups
}

/// Two tables that merely stand side by side have a gap between them, and each has data of its own.
fn is_one_grid(one: &Group, other: &Group) -> bool {
    let (first, second) = (one.rows[0], other.rows[0]);
    let mut wrappers = one.node.lineage().take(MAX_WRAPPERS).take_while(|each| each.tag() != "body");
    let Some(wrapper) = wrappers.find(|each| each.contains(other.node)) else { return false };
    let is_layered = |group: &Group| {
        group.node.lineage().take_while(|each| *each != wrapper).any(|each| each.has(Flag::Fixed))
    };
    if one.node.contains(other.node) || other.node.contains(one.node) || is_layered(one) || is_layered(other)
    {
        return false;
    }
    let (Rect { x, y, width, .. }, beside) = (first.rect(), second.rect());
    let is_level = (y - beside.y).abs() <= SLACK;
    let touches = x <= beside.x + beside.width + SLACK && beside.x <= x + width + SLACK;
    let is_in_grid = || wrapper.lineage().take(4).any(|each| each.states_role(&["grid", "treegrid"]));
    let has_no_data = || !shows_data(one) || !shows_data(other);
    match is_level {
        true => touches || is_in_grid() || has_no_data(),
        false => key(first).is_some() && key(first) == key(second) && has_no_data(),
    }
}

fn key(row: Node<'_>) -> Option<&str> {
    libraries::attribute(row, Marker::RowKey)
}

/// Whether its rows show any text outside their controls.
fn shows_data(group: &Group) -> bool {
    group.rows.iter().take(4).any(|row| {
        let mut texts = row.subtree().filter(|each| each.is_shown_text());
        texts.any(|text| !text.ancestors().take_while(|each| each != row).any(is_interactive))
    })
}

/// A fixed part may be a whole copy of the table, in which only its own cells are shown.
fn left_edge(part: Node) -> i32 {
    let shown = part.subtree().find(|each| each.is_shown_text());
    let cell = shown.and_then(|text| text.ancestors().find(|each| each.parent() == Some(part)));
    cell.unwrap_or(part).rect().x as i32
}
