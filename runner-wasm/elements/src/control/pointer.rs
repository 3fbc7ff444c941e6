//! From the element under a pointer to the one that the person meant.

use super::kind::{
    MAX_WIDGET_NODES, drawn_checkbox, is_icon, is_semantic_control, is_small, outermost, shows_own_text,
};
use super::surface::hit_area;
use super::widget::{MAX_WIDGET_DEPTH, editor_input};
use crate::aria::Names;
use crate::dom::{Flag, Node};
use crate::field_kind::field_kind;
use crate::role::role;

/// A larger drawing is a chart or a map, whose shapes mean different things.
const MAX_IMAGE_SIDE: f64 = 128.0;

/// The button around an icon, the checkbox of a label, the combobox of a select widget, or else the part pressed.
pub fn meant_by_pointer<'a>(pressed: Node<'a>, names: &Names) -> Node<'a> {
    let part = whole_image(pressed);
    let drawn = part.lineage().take(3).find(|each| drawn_checkbox(*each).is_some());
    let in_editor = editor_input(part).filter(|_| !is_semantic_control(part));
    (drawn.or(in_editor))
        .or_else(|| field_operated_by(part, names))
        .or_else(|| enclosing_control(part, names))
        .or_else(|| clickable_around(part, names))
        .unwrap_or_else(|| whole_icon(part))
}

fn whole_image(node: Node<'_>) -> Node<'_> {
    let is_image = |each: &Node| {
        each.tag() == "svg" && each.rect().width <= MAX_IMAGE_SIDE && each.rect().height <= MAX_IMAGE_SIDE
    };
    node.lineage().take_while(|each| !is_semantic_control(*each)).filter(is_image).last().unwrap_or(node)
}

fn field_operated_by<'a>(part: Node<'a>, names: &Names) -> Option<Node<'a>> {
    let labelled = part.lineage().find_map(|each| names.labelled_by(each));
    let around =
        part.lineage().take(MAX_WIDGET_DEPTH).take_while(|each| each.subtree().len() <= MAX_WIDGET_NODES);
    let nearby = around.last().into_iter().flat_map(Node::subtree);
    let is_field =
        |each: &Node| matches!(each.tag(), "input" | "select" | "textarea") && field_kind(*each).is_some();
    labelled.into_iter().chain(nearby).filter(is_field).find(|field| hit_area(*field, names).includes(part))
}

fn enclosing_control<'a>(part: Node<'a>, names: &Names) -> Option<Node<'a>> {
    let control = part.lineage().find(|each| is_semantic_control(*each))?;
    let holds_items =
        || control.subtree().skip(1).any(|each| !role(each).is_empty() && role(each) == role(control));
    let is_whole = match role(control) {
        _ if control == part || control.has(Flag::Editable) => return Some(control),
        "treeitem" => count_parts(control) == 1,
        _ => !holds_items(),
    };
    (is_whole && hit_area(control, names).includes(part)).then_some(control)
}

/// The outermost element of a `cursor: pointer` run, if it is one small thing.
fn clickable_around<'a>(part: Node<'a>, names: &Names) -> Option<Node<'a>> {
    let run = part.lineage().take_while(|each| each.has(Flag::PointerCursor));
    // An element with a handler of its own ends the run.
    let clickable = run.clone().find(|each| each.has(Flag::PressHandler)).or_else(|| run.last())?;
    let is_one_thing = is_small(clickable) && count_parts(clickable) <= 1 && role(clickable) != "row";
    (is_one_thing && hit_area(clickable, names).includes(part)).then_some(clickable)
}

/// How many texts, icons and controls an element shows.
pub fn count_parts(node: Node) -> usize {
    let is_field = |each: Node| field_kind(each).is_some() && each.is_displayed();
    let mut texts: Vec<_> = node.subtree().filter(|each| shows_own_text(*each)).collect();
    // Inline markup, such as a highlighted match, is part of the text around it.
    texts.dedup_by(|next, kept| kept.contains(*next) && next.has(Flag::Inline));
    texts.len() + outermost(node, |each| is_icon(each) || is_field(each)).len()
}

fn whole_icon(part: Node<'_>) -> Node<'_> {
    part.lineage().take_while(|each| is_icon(*each)).last().unwrap_or(part)
}
