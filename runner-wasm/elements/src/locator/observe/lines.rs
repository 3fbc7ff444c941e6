//! The texts that a person would read a control with, by where they are drawn, where no element holds both.

use cuecast_protocol::{Cell, Rect, Scope, ScopeKind};

use super::Page;
use super::element::is_part_of_control;
use super::pieces::{Part, before, has_own_text, pieces, tidy};
use crate::aria::is_credential;
use crate::control::is_interactive;
use crate::dom::{Flag, Node};
use crate::field_kind::field_kind;
use crate::locator::language::cells::{CellKind, cell_kind_of_text, without_changing_tail};
use crate::locator::language::terms::is_command;
use crate::question::FieldKind;
use crate::read::value_of;
use crate::structure::trees::{LEAST_INDENT, indent};

/// A text that is taller than this, or further above a control, is a part of the page and not of its line.
const MAX_LINE_HEIGHT: f64 = 160.0;
const MAX_TEXTS_ACROSS: usize = 24;
const MAX_ROWS_TO_HEADER: usize = 200;

/// Where a text stands from the control. It is stored as the cell's `place`.
#[derive(Clone, Copy)]
pub enum Direction {
    Across,
    /// The row that heads its group.
    Over,
    Above,
}

impl<'a> Page<'a> {
    /// With every such text, for a recorded one to be looked up in.
    pub fn line(&self, node: Node<'a>) -> Scope {
        let (band, layer) = (band_of(node), self.layer_around(node));
        let holders = self.text_holders();
        let near = |from: f64, to: f64| {
            let at = |y: f64| holders.partition_point(|holder| holder.rect().y < y);
            holders[at(from)..at(to)]
                .iter()
                .copied()
                .filter(|holder| !node.contains(*holder) && self.layer_around(*holder) == layer)
        };
        let is_level = |holder: &Node| {
            let rect = holder.rect();
            let shared = (rect.y + rect.height).min(band.y + band.height) - rect.y.max(band.y);
            shared > rect.height.min(band.height) / 2.0
        };
        let mut across: Vec<_> =
            near(band.y - MAX_LINE_HEIGHT, band.y + band.height).filter(is_level).collect();
        across.sort_by_key(|holder| (holder.rect().x > band.x, (holder.rect().x - band.x).abs() as i32));
        let across = across
            .into_iter()
            .filter_map(data_in)
            .take(MAX_TEXTS_ACROSS)
            .map(|text| (Direction::Across, text));

        let own = node.rect();
        let is_in_column = |holder: &Node| {
            let rect = holder.rect();
            rect.x < own.x + own.width && own.x < rect.x + rect.width && rect.y + rect.height <= own.y + 2.0
        };
        let above = near(own.y - MAX_LINE_HEIGHT, own.y)
            .rev()
            .filter(|holder| is_in_column(holder) && field_kind(*holder).is_none())
            .filter_map(data_in);
        let above = above
            .filter(|text| cell_kind_of_text(text).identifies())
            .take(1)
            .map(|text| (Direction::Above, text));
        let over = group_header(node).map(|text| (Direction::Over, text));
        let cell = |(direction, text)| Cell { text, column: String::new(), place: direction as usize };
        Scope::new(ScopeKind::Line, across.chain(over).chain(above).map(cell).collect())
    }

    fn text_holders(&self) -> &[Node<'a>] {
        self.known.text_holders.get_or_init(|| {
            let is_line = |each: &Node| {
                each.is_visible()
                    && (has_own_text(*each) || held_by(*each).is_some())
                    && each.rect().height <= MAX_LINE_HEIGHT
            };
            let mut holders: Vec<_> = self.dom.elements().filter(is_line).collect();
            holders.sort_by_key(|holder| holder.rect().y as i32);
            holders
        })
    }
}

/// A control's cell is as tall as its row, where the control itself may be level with none of the row's texts.
fn band_of(node: Node) -> Rect {
    let is_cell = |each: &Node| {
        let has_like_controls =
            each.subtree().filter(|inner| inner.tag() == node.tag() && inner.is_visible()).any(|inner| {
                inner.rect().y >= node.rect().y + node.rect().height
                    || inner.rect().y + inner.rect().height <= node.rect().y
            });
        each.rect().height <= MAX_LINE_HEIGHT && !has_like_controls
    };
    let cells = node.ancestors().take(4).take_while(|each| each.subtree().len() <= 40 && is_cell(each));
    Rect { x: node.rect().x, ..cells.last().unwrap_or(node).rect() }
}

/// A row of fields is known by what they hold.
pub fn held_by(field: Node) -> Option<String> {
    field_kind(field)
        .filter(|kind| matches!(kind, FieldKind::Line | FieldKind::Select | FieldKind::Picker))?;
    value_of(field)
        .filter(|value| !is_credential(field) && !value.trim().is_empty())
        .map(|value| tidy(&value))
}

fn data_in(holder: Node) -> Option<String> {
    if field_kind(holder).is_some() {
        return held_by(holder);
    }
    let piece = pieces(holder, 1).pop()?;
    let is_action = (is_part_of_control(holder) || is_interactive(holder))
        && (holder.tag() == "button" || is_command(&piece.text));
    let text = without_changing_tail(&piece.text);
    (!is_action && piece.part != Part::Aside && cell_kind_of_text(text) >= CellKind::Measure)
        .then(|| text.to_owned())
}

/// The nearest row before the control's own that is less indented, or is a lone text across the list.
fn group_header(node: Node) -> Option<String> {
    let rows = node
        .ancestors()
        .take(6)
        .filter(|each| !each.has(Flag::Inline) && each.rect().height <= MAX_LINE_HEIGHT);
    rows.filter_map(|row| Some((row, indent(row)?))).find_map(|(row, own)| {
        let heads = |other: &Node| {
            let is_plain = || {
                pieces(*other, 3).len() == 1
                    && !other.subtree().any(|each| each.tag() == node.tag() && is_interactive(each))
            };
            other.rect().y < row.rect().y
                && (indent(*other).is_some_and(|theirs| theirs + LEAST_INDENT <= own) || is_plain())
        };
        let header = before(row, MAX_ROWS_TO_HEADER).filter(|each| each.is_element()).find(heads)?;
        pieces(header, 1).pop().map(|piece| piece.text)
    })
}
