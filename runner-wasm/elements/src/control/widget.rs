//! The elements that a component library draws around a native field.

use cuecast_protocol::Rect;

use super::kind::{
    MAX_WIDGET_NODES, is_called, is_dismiss_icon, is_semantic_control, outermost, shows_own_text,
};
use crate::aria::Names;
use crate::dom::{Flag, Node};
use crate::field_kind::{code_editor, field_kind};
use crate::libraries::{Marker, has_class};
use crate::question::FieldKind;
use crate::role::role;

/// How many wrappers a library puts around a field, at most.
pub(super) const MAX_WIDGET_DEPTH: usize = 6;
/// How much wider and taller than its content a wrapper may be: by a border, or by padding and an icon or two.
const BORDER: [f64; 2] = [4.0, 4.0];
const PADDING: [f64; 2] = [72.0, 24.0];
/// The largest drawing of a checkbox, radio or switch, with the captions of its two states.
const MAX_TOGGLE_SIZE: [f64; 2] = [280.0, 56.0];
/// A multiple select grows with its tags.
const MAX_TRIGGER_HEIGHT: f64 = 200.0;
const MAX_NODES_BEFORE_INPUT: usize = 5_000;

/// How much of what surrounds a field belongs to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Widget {
    /// A checkbox, radio or file input. Its labels operate it, and so does a drawing that stands in for it.
    Toggle,
    /// The input of a select or a picker, which opens wherever its frame is pressed.
    Trigger,
    /// A text field. The icons in its frame have jobs of their own, such as revealing a password.
    Entry,
}

pub(super) fn widget_of(node: Node) -> Option<Widget> {
    if !matches!(node.tag(), "input" | "select" | "textarea") {
        return None;
    }
    let opens_popup = || role(node) == "combobox" || node.attribute("aria-haspopup").is_some();
    let is_button_like = || node.attribute("readonly").is_some() && node.has(Flag::PointerCursor);
    match field_kind(node)? {
        FieldKind::Checkbox | FieldKind::Radio | FieldKind::File => Some(Widget::Toggle),
        FieldKind::Select => is_concealed(node).then_some(Widget::Entry),
        _ if opens_popup() || is_button_like() => Some(Widget::Trigger),
        _ => Some(Widget::Entry),
    }
}

/// The outermost wrapper of a select, picker or toggle, which shows its choice or its captions.
pub fn widget_frame<'a>(field: Node<'a>, names: &Names) -> Option<Node<'a>> {
    let widget = widget_of(field).filter(|widget| *widget != Widget::Entry)?;
    wrappers(field, widget, names).pop()
}

/// The element that takes the keys for the code editor around `node`.
pub(super) fn editor_input(node: Node<'_>) -> Option<Node<'_>> {
    let is_input = |each: &Node| {
        matches!(field_kind(*each), Some(FieldKind::TextArea | FieldKind::RichText))
            && !each.is_true("aria-hidden")
    };
    code_editor(node)?.subtree().take(MAX_NODES_BEFORE_INPUT).find(is_input)
}

/// The widget that a library shows in place of a native select.
pub fn replacement(select: Node<'_>) -> Option<Node<'_>> {
    if select.tag() != "select" || (select.is_visible() && select.rect().width > 2.0) {
        return None;
    }
    let next = select.parent()?.child_elements().skip_while(|each| *each != select).nth(1);
    let mut places = next.into_iter().chain(select.ancestors().take(2));
    places.find(|each| has_class(*each, Marker::SelectReplacement) && each.is_visible())
}

/// The size to which text for screen readers is clipped.
pub fn is_tiny(node: Node) -> bool {
    node.rect().width <= 2.0 && node.rect().height <= 2.0
}

fn is_concealed(field: Node) -> bool {
    !field.is_visible() || is_tiny(field) || field.has(Flag::Transparent) || field.has(Flag::IgnoresPointer)
}

/// Whether a label or placeholder lies on a field rather than beside it.
pub(super) fn floats_over(label: Node, field: Node) -> bool {
    !label.contains(field) && overlap(label, field) > area(label).min(area(field)) / 4.0
}

/// The visible ancestors that draw a field, innermost first.
pub(super) fn wrappers<'a>(field: Node<'a>, widget: Widget, names: &Names) -> Vec<Node<'a>> {
    let labels = names.labels(field);
    // A form's row holds the label too, and does nothing when it is pressed.
    let is_form_row = |wrapper: Node| {
        let is_beside = |label: &Node| wrapper.contains(*label) && !floats_over(*label, field);
        labels.iter().any(|label| is_beside(label) && (widget == Widget::Toggle || *label != wrapper))
    };
    let may_be_widget = |wrapper: &Node| {
        (matches!(role(*wrapper), "" | "combobox") || role(*wrapper) == role(field))
            && !matches!(wrapper.tag(), "body" | "html")
            && wrapper.subtree().len() <= MAX_WIDGET_NODES
            && !is_form_row(*wrapper)
            && !holds_other_control(*wrapper, field)
    };
    let candidates = field.ancestors().take(MAX_WIDGET_DEPTH).take_while(may_be_widget);
    let mut found = Vec::new();
    for wrapper in candidates.filter(|wrapper| wrapper.is_visible()) {
        let fits = match widget {
            Widget::Toggle => found.is_empty() && draws_toggle(wrapper, field),
            Widget::Trigger => frames_trigger(wrapper, &found, field),
            Widget::Entry => frames_entry(wrapper, field),
        };
        if !fits {
            break;
        }
        found.push(wrapper);
    }
    found
}

fn draws_toggle(wrapper: Node, field: Node) -> bool {
    let Rect { width, height, .. } = wrapper.rect();
    let is_toggle_sized = width <= MAX_TOGGLE_SIZE[0] && height <= MAX_TOGGLE_SIZE[1];
    let stands_in = |each: Node| is_concealed(field) || floats_over(each, field);
    let is_drawing = |each: Node| each != field && each.is_element() && each.is_visible() && stands_in(each);
    (is_toggle_sized || hugs(wrapper, field, PADDING)) && wrapper.subtree().skip(1).any(is_drawing)
}

/// The cursor shows how far a select reaches, however narrow its input is. In a clickable card, where the cursor
/// goes on, the class names do.
fn frames_trigger(wrapper: Node, inner: &[Node], field: Node) -> bool {
    let has_cursor = |each: &Node| each.has(Flag::PointerCursor) || each.has(Flag::TextCursor);
    let is_named = |each: &Node| is_called(*each, Marker::Trigger);
    let content = inner.last().copied().unwrap_or(field);
    if has_cursor(&wrapper) && (is_named(&wrapper) || !inner.iter().any(is_named)) {
        return wrapper.rect().height <= MAX_TRIGGER_HEIGHT;
    }
    let is_complete = inner.iter().any(has_cursor) || (!inner.is_empty() && !hugs(content, field, BORDER));
    hugs(wrapper, content, if is_complete { BORDER } else { PADDING })
}

fn frames_entry(wrapper: Node, field: Node) -> bool {
    let is_text_beside =
        |each: Node| shows_own_text(each) && !field.contains(each) && !floats_over(each, field);
    hugs(wrapper, field, PADDING) && !wrapper.subtree().any(is_text_beside)
}

fn hugs(wrapper: Node, content: Node, [across, down]: [f64; 2]) -> bool {
    let (outer, inner) = (wrapper.rect(), content.rect());
    outer.width <= inner.width + across && outer.height <= inner.height + down
}

fn holds_other_control(wrapper: Node, field: Node) -> bool {
    let is_accessory = |each: Node| is_dismiss_icon(each) || is_overlay(each, wrapper);
    let is_other = |each: Node| {
        is_semantic_control(each) && (each.is_displayed() || each.input_type() == field.input_type())
    };
    let found = outermost(wrapper, |each| !each.contains(field) && (is_accessory(each) || is_other(each)));
    found.into_iter().any(|each| field_kind(each).is_some() || !is_accessory(each))
}

/// Something laid over a widget that is no part of it: a popup, a banner or a loading mask.
pub(super) fn is_overlay(node: Node, surface: Node) -> bool {
    let sticks_out = area(node) > area(surface) && overlap(node, surface) < area(node) / 2.0;
    node.has(Flag::Floating) && (node.has(Flag::Fixed) || sticks_out || is_called(node, Marker::Veil))
}

pub(super) fn covers(node: Node, field: Node) -> bool {
    node.has(Flag::Floating) && overlap(node, field) >= area(field)
}

/// At least half of the smaller of the two lies on the other.
pub(super) fn lies_on(one: Node, other: Node) -> bool {
    overlap(one, other) > area(one).min(area(other)) / 2.0
}

fn area(node: Node) -> f64 {
    node.rect().width * node.rect().height
}

fn overlap(one: Node, other: Node) -> f64 {
    let (one, other) = (one.rect(), other.rect());
    let width = (one.x + one.width).min(other.x + other.width) - one.x.max(other.x);
    let height = (one.y + one.height).min(other.y + other.height) - one.y.max(other.y);
    width.max(0.0) * height.max(0.0)
}
