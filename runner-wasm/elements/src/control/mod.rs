//! How an element is operated: where a pointer may land, whether it is enabled, and which field it stands for.

mod field;
mod kind;
mod pointer;
mod surface;
#[cfg(test)]
mod tests;
mod widget;

pub use field::{field_node, is_checked};
pub use kind::{drawn_checkbox, is_called, is_dismiss_icon, is_icon, is_interactive, is_semantic_control};
pub use pointer::{count_parts, meant_by_pointer};
pub use surface::{is_shown, stand_ins};
pub use widget::{is_tiny, replacement, widget_frame};

use crate::aria::Names;
use crate::dom::{Flag, Node};
use crate::question::{Control, GuardedText};
use crate::role::{is_named_from_content, role};

/// More would add little certainty, and each is hashed again while the input is on its way.
const MAX_GUARDED_TEXTS: usize = 8;

/// The description is left empty, and the guarded texts are those of the element's own name.
pub fn control_of(node: Node, names: &Names) -> Control {
    let hit_area = surface::hit_area(node, names);
    Control {
        handle: node.handle(),
        description: Default::default(),
        enabled: is_enabled(node, names),
        surfaces: hit_area.surfaces.into_iter().map(Node::handle).collect(),
        avoid: hit_area.avoid.into_iter().map(Node::handle).collect(),
        guarded_texts: name_sources(node, names).map(guarded_text).collect(),
        field: field_node(node, names).and_then(field::describe).or_else(|| field::describe_drawn(node)),
    }
}

pub fn guarded_text(node: Node) -> GuardedText {
    GuardedText { handle: node.handle(), text_hash: node.own_text_hash() }
}

/// False if the element, or the control that it is part of, is disabled or inert.
pub fn is_enabled(node: Node, names: &Names) -> bool {
    let control = node.lineage().find(|each| each.tag() == "label" || is_semantic_control(*each));
    let labelled = control.and_then(|label| names.labelled_by(label));
    !is_disabled(node) && !labelled.is_some_and(is_disabled)
}

fn is_disabled(node: Node) -> bool {
    // A disabled fieldset disables only form controls, and those carry the flag themselves.
    let is_natively_disabled =
        |each: Node| each.has(Flag::Disabled) && (each == node || each.tag() != "fieldset");
    let nearest_claim = node.lineage().find(|each| each.attribute("aria-disabled").is_some());
    let mut below_modal = node.lineage().take_while(|each| !each.has(Flag::Modal));
    node.lineage().any(is_natively_disabled)
        || nearest_claim.is_some_and(|each| each.is_true("aria-disabled"))
        || below_modal.any(|each| each.attribute("inert").is_some())
}

/// The elements whose own text names `node`.
fn name_sources<'a>(node: Node<'a>, names: &Names) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let mut sources: Vec<_> = node.referenced_by("aria-labelledby").chain(names.labels(node)).collect();
    let is_known_by_content =
        is_named_from_content(role(node)) || (role(node).is_empty() && kind::is_small(node));
    if is_known_by_content && !node.has(Flag::Editable) {
        sources.push(node);
    }
    let holds_text = |each: &Node| !each.has(Flag::Editable) && kind::shows_own_text(*each);
    sources.into_iter().flat_map(Node::subtree).filter(holds_text).take(MAX_GUARDED_TEXTS)
}
