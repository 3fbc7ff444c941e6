//! Where a pointer may land to operate an element, and where it must not.

use super::kind::{is_dismiss_icon, is_icon, is_interactive, is_semantic_control, outermost, shows_own_text};
use super::widget::{
    MAX_WIDGET_DEPTH, Widget, covers, editor_input, floats_over, is_overlay, is_tiny, lies_on, replacement,
    widget_of, wrappers,
};
use crate::aria::Names;
use crate::dom::{Flag, Node};
use crate::field_kind::{code_editor, field_kind};
use crate::role::{is_nesting_item, role};
use crate::text::TextIndex;

pub(super) struct HitArea<'a> {
    pub surfaces: Vec<Node<'a>>,
    pub avoid: Vec<Node<'a>>,
}

impl HitArea<'_> {
    pub fn includes(&self, node: Node) -> bool {
        let holds = |outer: &Node| outer.contains(node);
        self.surfaces.iter().any(holds) && !self.avoid.iter().any(holds)
    }
}

/// Whether a person sees the element: itself, or the label, widget or content that stands in for it.
pub fn is_shown(node: Node, names: &Names) -> bool {
    node.is_visible() || !stand_ins(node, names).is_empty()
}

pub(super) fn hit_area<'a>(node: Node<'a>, names: &Names) -> HitArea<'a> {
    if let Some(widget) = whole_widget(node) {
        // Its list opens inside it, and its tags have crosses.
        let is_list = |each: Node| {
            each.has(Flag::Floating) && !lies_on(each, widget)
                || matches!(role(each), "listbox" | "option") && !lies_on(each, widget)
        };
        let is_other =
            |each: Node| each.is_element() && each.is_visible() && (is_dismiss_icon(each) || is_list(each));
        let avoid = if node.tag() == "select" { outermost(widget, is_other) } else { Vec::new() };
        return HitArea { surfaces: vec![widget], avoid };
    }
    let mut surfaces = stand_ins(node, names);
    if node.is_visible() || surfaces.is_empty() {
        surfaces.insert(0, node);
    }
    let Some(widget) = widget_of(node) else {
        surfaces.splice(..0, header_of(node));
        return HitArea { surfaces, avoid: nested_controls(node, names) };
    };
    let mut avoid = Vec::new();
    for &surface in &surfaces {
        for other in outermost(surface, |each| is_foreign(each, node, widget, surface, names)) {
            if !avoid.contains(&other) {
                avoid.push(other);
            }
        }
    }
    HitArea { surfaces, avoid }
}

/// What a person sees in place of a field that only works behind it: a code editor, or a select's replacement.
fn whole_widget(field: Node<'_>) -> Option<Node<'_>> {
    let is_behind_editor =
        field_kind(field) == Some(crate::question::FieldKind::TextArea) && editor_input(field) == Some(field);
    if is_behind_editor {
        code_editor(field).filter(|editor| editor.is_visible())
    } else {
        replacement(field)
    }
}

/// The visible elements, other than itself, through which `node` is operated.
pub fn stand_ins<'a>(node: Node<'a>, names: &Names) -> Vec<Node<'a>> {
    if let Some(widget) = whole_widget(node) {
        return vec![widget];
    }
    let mut found = match widget_of(node) {
        Some(Widget::Toggle) => [names.labels(node), wrappers(node, Widget::Toggle, names)].concat(),
        Some(widget) if node.is_visible() || (widget == Widget::Trigger && node.is_displayed()) => {
            let floating = names.labels(node).into_iter().filter(|label| floats_over(*label, node));
            floating.chain(wrappers(node, widget, names)).collect()
        }
        Some(_) => Vec::new(),
        // With `display: contents`, or around floats, an element has no box but its children's.
        None if !node.is_visible() && node.is_displayed() && node.has(Flag::Inline) => {
            node.child_elements().collect()
        }
        // Text that is there for screen readers, or that lets the pointer through, is pressed by its control.
        None if node.is_visible() && (is_tiny(node) || node.has(Flag::IgnoresPointer)) => {
            let control = node.lineage().take(MAX_WIDGET_DEPTH).find(|each| is_semantic_control(*each));
            control.filter(|control| *control != node).into_iter().collect()
        }
        None => Vec::new(),
    };
    found.retain(|each| each.is_visible());
    found
}

/// The first line of an open tree or menu item, whose middle belongs to the items beneath it.
fn header_of(item: Node<'_>) -> Option<Node<'_>> {
    if !is_nesting_item(item) {
        return None;
    }
    let inner = item.subtree().skip(1).find(|each| is_nesting_item(*each) && each.is_visible())?;
    let mut above = item.child_elements().take_while(|child| !child.contains(inner));
    above.find(|child| child.is_visible() && child.subtree().any(shows_own_text))
}

/// Whether `node`, inside a surface of `field`, does something other than operate the field.
fn is_foreign(node: Node, field: Node, widget: Widget, surface: Node, names: &Names) -> bool {
    if !node.is_element() || node.contains(field) || field.contains(node) || !node.has(Flag::Rendered) {
        return false;
    }
    if node.tag() == "label" {
        return names.labelled_by(node).is_some_and(|control| control != field);
    }
    // A veil has nothing to read, unlike a placeholder, and no cursor that invites a press.
    let is_veil =
        || covers(node, field) && !node.has(Flag::PointerCursor) && !node.subtree().any(shows_own_text);
    is_dismiss_icon(node)
        || is_overlay(node, surface)
        || match widget {
            // A segmented control gives the captions of its radios the role `option`.
            Widget::Toggle => is_semantic_control(node) && role(node) != "option",
            Widget::Trigger => is_semantic_control(node) || is_veil(),
            Widget::Entry => is_interactive(node) || is_icon(node) || covers(node, field),
        }
}

/// The other controls inside an element that is no field.
fn nested_controls<'a>(node: Node<'a>, names: &Names) -> Vec<Node<'a>> {
    let texts = TextIndex::new(node);
    let has_text = !texts.of(node).is_empty();
    let header = header_of(node).unwrap_or(node);
    let is_control = |each: Node| {
        let is_field_label = || names.labelled_by(each).is_some_and(|control| control != node);
        let is_arrow = || role(node) == "treeitem" && is_icon(each);
        is_interactive(each) || is_dismiss_icon(each) || is_field_label() || is_arrow()
    };
    // Such as the link of a menu item, or the button in an upload widget.
    let says_all =
        |each: Node| has_text && header.contains(each) && texts.of(each).len() == texts.of(header).len();
    let is_own_part = |each: Node| match role(node) {
        _ if says_all(each) => true,
        // In these an icon such as a bin only illustrates the caption.
        "button" | "link" => !is_semantic_control(each),
        // These are one control, whatever they are made of.
        "checkbox" | "combobox" | "radio" | "switch" | "textbox" if !is_dismiss_icon(each) => {
            !is_semantic_control(each) || field_kind(each).is_some()
        }
        _ => node.tag() == "a" && !is_semantic_control(each),
    };
    let found = outermost(node, |each| each.has(Flag::Rendered) && is_control(each) && !is_own_part(each));
    // A wrapper around one icon or field shows nothing else that could be meant. Nor does a select that lays its
    // search box over its display.
    let holds_input = |part: Node| part.subtree().any(|each| each.tag() == "input");
    let is_stacked =
        matches!(found[..], [one, other] if holds_input(one) && holds_input(other) && lies_on(one, other));
    if !has_text && (found.len() == 1 || is_stacked) { Vec::new() } else { found }
}
