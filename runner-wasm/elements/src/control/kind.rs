//! What kind of thing an element is to a person with a pointer.

use crate::dom::{Flag, Node};
use crate::field_kind::is_editing_host;
use crate::libraries::{self, Marker};
use crate::role::role;
use crate::text::{self, Side};

#[rustfmt::skip]
const CONTROL_ROLES: [&str; 16] = [
    "button", "checkbox", "combobox", "link", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "radio",
    "searchbox", "slider", "spinbutton", "switch", "tab", "textbox", "treeitem",
];

const MAX_ICON_SIDE: f64 = 48.0;
const MAX_CHECKBOX_NODES: usize = 12;
const MAX_SMALL_HEIGHT: f64 = 120.0;
/// A control or widget has no more nodes than this. The bound also keeps looking around an element cheap.
pub(super) const MAX_WIDGET_NODES: usize = 400;

/// A control by its tag or role, or an element that the page has made clickable.
pub fn is_interactive(node: Node) -> bool {
    let is_clickable = starts_pointer_run(node) || node.has(Flag::PressHandler);
    is_semantic_control(node) || (is_clickable && !matches!(node.tag(), "html" | "body" | "label"))
}

/// A control by its tag or role.
pub fn is_semantic_control(node: Node) -> bool {
    match node.tag() {
        "" => false,
        "input" => node.input_type() != "hidden",
        "button" | "select" | "summary" | "textarea" => true,
        "a" if node.has(Flag::PointerCursor) => true,
        _ => is_editing_host(node) || CONTROL_ROLES.contains(&role(node)),
    }
}

pub(super) fn starts_pointer_run(node: Node) -> bool {
    node.has(Flag::PointerCursor) && !node.parent().is_some_and(|parent| parent.has(Flag::PointerCursor))
}

pub(super) fn is_small(node: Node) -> bool {
    node.rect().height <= MAX_SMALL_HEIGHT && node.subtree().len() <= MAX_WIDGET_NODES
}

/// Whether one of its own children is a visible text.
pub(super) fn shows_own_text(node: Node) -> bool {
    node.children().any(Node::is_shown_text)
}

fn is_icon_sized(node: Node) -> bool {
    node.rect().width <= MAX_ICON_SIDE && node.rect().height <= MAX_ICON_SIDE
}

/// A small image: an image, a drawing, the element that a library wraps around one and names, or an empty element
/// that CSS or an icon font fills.
pub fn is_icon(node: Node) -> bool {
    let is_drawing = |each: Node| matches!(each.tag(), "svg" | "img");
    let is_marked = || node.tag() == "i" || role(node) == "img" || is_called(node, Marker::Icon);
    let has_glyph =
        || [Side::Before, Side::After].into_iter().any(|side| text::generated(node, side).is_some());
    let mut content = node.children().filter(|child| child.is_element() || child.is_filled_text());
    node.is_element()
        && node.is_visible()
        && is_icon_sized(node)
        && match (content.next(), content.next()) {
            _ if is_drawing(node) => true,
            _ if is_semantic_control(node) => false,
            (None, _) => is_marked() || has_glyph(),
            (Some(only), None) => is_drawing(only) && is_marked(),
            _ => false,
        }
}

/// The cross that clears a field, or closes a tag or a tab. Libraries seldom give it a role.
pub fn is_dismiss_icon(node: Node) -> bool {
    let has_words = || node.subtree().filter_map(Node::text).any(|text| text.trim().chars().nth(1).is_some());
    node.is_element() && is_icon_sized(node) && is_called(node, Marker::Dismiss) && !has_words()
}

/// Whether one of the marker's words is in its class or `aria-label`.
pub fn is_called(node: Node, marker: Marker) -> bool {
    let mut label = node.attribute("aria-label").into_iter().flat_map(text::words);
    libraries::is_called(node, marker) || label.any(|word| marker.has_word(&word))
}

/// A checkbox that a library draws with no input and no role, and whether its class calls it checked.
pub fn drawn_checkbox(node: Node) -> Option<bool> {
    let is_box = |each: Node| {
        each.subtree().len() <= MAX_CHECKBOX_NODES
            && each.rect().height <= MAX_ICON_SIDE
            && libraries::is_a(each, Marker::Checkbox)
    };
    if !node.attribute("class")?.contains("ch")
        || !is_box(node)
        || !node.is_visible()
        || node.parent().is_some_and(is_box)
    {
        return None;
    }
    let is_real = |each: Node| {
        each.is_displayed() && (each.tag() == "input" || matches!(role(each), "checkbox" | "switch"))
    };
    let mut around = node.lineage().take(3).take_while(|each| each.subtree().len() <= MAX_CHECKBOX_NODES);
    let is_for_another = around.any(|each| each.tag() == "label" || each.subtree().any(is_real));
    (!is_for_another).then(|| libraries::is_called(node, Marker::Checked))
}

/// The outermost descendants of `root` that pass `test`.
pub(super) fn outermost<'a>(root: Node<'a>, test: impl Fn(Node<'a>) -> bool) -> Vec<Node<'a>> {
    let mut found: Vec<Node> = Vec::new();
    for node in root.subtree().skip(1) {
        if !found.last().is_some_and(|last| last.contains(node)) && test(node) {
            found.push(node);
        }
    }
    found
}
