//! The text beside an element that says what it is, where no markup ties the two together.

use super::pieces::{Part, Piece, after, before, has_own_text, is_chooser, pieces, tidy};
use super::tables::is_cell;
use crate::dom::Node;
use crate::field_kind::field_kind;
use crate::libraries::{Marker, is_a};
use crate::locator::language::cells::{CellKind, cell_kind_of_text};
use crate::locator::language::is_brief;
use crate::role::role;
use crate::text;

/// How many wrappers lie between a field and its caption, at most.
const MAX_DEPTH: usize = 9;
/// A caption is no larger than this, and neither is what it is the caption of.
const MAX_NODES: usize = 120;

/// The caption in front of a field.
pub fn of_field(field: Node<'_>) -> Option<Piece<'_>> {
    let widget = field.lineage().take(6).filter(|each| is_chooser(*each)).last().unwrap_or(field);
    for wrapper in widget.lineage().take(MAX_DEPTH).take_while(|each| is_wrapper(*each)) {
        if is_cell(wrapper) {
            return of_cell(wrapper);
        }
        for sibling in before(wrapper, 3) {
            // The caption before another field is that field's, unless one caption serves both.
            if holds_field(sibling) {
                if !texts(sibling).is_empty() {
                    return None;
                }
            } else if is_collection(sibling) {
                return None;
            } else if let Some(piece) = texts(sibling).into_iter().find(|piece| piece.text.len() > 1) {
                return Some(piece).filter(|piece| is_caption(piece) && !labels_another(piece, field));
            }
        }
    }
    None
}

/// The caption of a checkbox, radio or switch, which is mostly behind it.
pub fn of_toggle(toggle: Node<'_>) -> Option<Piece<'_>> {
    let mut wrappers = toggle.lineage().take(3).take_while(|each| is_wrapper(*each) && !is_cell(*each));
    let behind =
        wrappers.find_map(|each| after(each, 1).find(|next| !holds_field(*next) && !texts(*next).is_empty()));
    let leads = |next: &Node| {
        let first = next
            .parent()
            .and_then(|parent| parent.children().find(|each| holds_field(*each) || !texts(*each).is_empty()));
        first.is_some_and(holds_field)
    };
    match behind.filter(leads) {
        Some(next) => {
            texts(next).into_iter().next().filter(|piece| cell_kind_of_text(&piece.text).identifies())
        }
        None => of_field(toggle),
    }
}

/// The term, header or label in front of a value.
pub fn of_value(value: Node<'_>) -> Option<Piece<'_>> {
    for wrapper in value.lineage().take(4).take_while(|each| is_wrapper(*each)) {
        if is_cell(wrapper) {
            return of_cell(wrapper);
        }
        if wrapper.tag() == "dd" {
            return before(wrapper, 6)
                .find(|each| each.tag() == "dt")
                .and_then(|term| texts(term).into_iter().next());
        }
        let Some(sibling) = before(wrapper, 2).find(|each| !texts(*each).is_empty()) else {
            if after(wrapper, 2).any(|each| pieces(each, 2).len() > 1) {
                return None;
            }
            continue;
        };
        let [piece] = <[Piece; 1]>::try_from(texts(sibling)).ok()?;
        // Of a run of like elements, such as paragraphs, none is the caption of the next.
        let is_pair = before(sibling, 1).next().is_none()
            && after(wrapper, 1).next().is_none()
            && wrapper.parent().is_some_and(|parent| !matches!(parent.tag(), "body" | "main" | "ul" | "ol"))
            && (wrapper.tag() != "p" || sibling.tag() != "p");
        let is_marked = piece.text.ends_with([':', '：']) || is_label(sibling);
        let is_wordy = cell_kind_of_text(&piece.text) == CellKind::Words || is_marked;
        let is_plain =
            piece.part == Part::Plain || (piece.part == Part::Heading && piece.holder.tag().len() > 2);
        return Some(piece)
            .filter(|piece| (is_pair || is_marked) && is_wordy && is_plain && is_brief(&piece.text));
    }
    None
}

/// The words with which a value introduces itself, as in `Total: 42.00`.
pub fn lead_in(value: Node) -> Option<String> {
    if value.subtree().len() > 12 || (!has_own_text(value) && pieces(value, 3).len() > 2) {
        return None;
    }
    let text = text::visible_text(value);
    let (lead, rest) = text.split_once([':', '：'])?;
    (cell_kind_of_text(lead) == CellKind::Words && is_brief(lead) && !rest.starts_with("//"))
        .then(|| tidy(lead))
}

/// The nearest text that says something lasting, before the element or else after it.
pub fn near(node: Node<'_>) -> Option<Piece<'_>> {
    let lasts = |piece: &Piece| {
        matches!(piece.part, Part::Plain | Part::Heading) && cell_kind_of_text(&piece.text).identifies()
    };
    let widget = node.lineage().take(6).filter(|each| is_chooser(*each)).last().unwrap_or(node);
    let is_apart = |each: &Node| each.tag() != node.tag() || !crate::control::is_interactive(*each);
    widget.lineage().take(4).take_while(|each| is_wrapper(*each)).find_map(|wrapper| {
        let earlier = before(wrapper, 6).take_while(|each| each.subtree().len() <= MAX_NODES);
        let later =
            after(wrapper, 2).take_while(is_apart).filter(|_| wrapper.parent().is_some_and(is_wrapper));
        (earlier.flat_map(|each| texts(each).into_iter().rev())).chain(later.flat_map(texts)).find(lasts)
    })
}

fn of_cell(cell: Node<'_>) -> Option<Piece<'_>> {
    let previous = before(cell, 1).next().filter(|previous| !holds_field(*previous))?;
    let piece = texts(previous).into_iter().next()?;
    let is_pair = cell.parent().is_some_and(|row| row.child_elements().count() == 2);
    (is_pair || is_label(previous) || is_label(piece.holder) || piece.text.ends_with([':', '：']))
        .then_some(piece)
}

/// The first item of a tree or table is no caption of what follows it.
fn is_collection(node: Node) -> bool {
    node.subtree()
        .take(4)
        .any(|each| matches!(role(each), "tree" | "table" | "grid" | "listbox" | "tablist" | "menu"))
}

fn is_label(node: Node) -> bool {
    matches!(node.tag(), "label" | "th" | "dt") || is_a(node, Marker::Label)
}

fn labels_another(piece: &Piece, field: Node) -> bool {
    let target = piece.holder.attribute("for").and_then(|id| field.by_id(id));
    target.is_some_and(|target| target != field && field_kind(target).is_some() && target.is_visible())
}

fn is_caption(piece: &Piece) -> bool {
    let is_real_heading =
        piece.part == Part::Heading && super::pieces::heading_level(piece.holder) != Some(7);
    piece.part != Part::Control && !is_real_heading && is_brief(&piece.text)
}

fn is_wrapper(node: Node) -> bool {
    node.subtree().len() <= MAX_NODES && !matches!(node.tag(), "body" | "html" | "tr" | "dialog" | "main")
}

fn holds_field(node: Node) -> bool {
    node.subtree().take(MAX_NODES).any(|each| each.is_displayed() && field_kind(each).is_some())
}

fn texts(node: Node<'_>) -> Vec<Piece<'_>> {
    if node.subtree().len() > MAX_NODES || is_chooser(node) || matches!(node.tag(), "select" | "textarea") {
        return Vec::new();
    }
    pieces(node, 8)
}
