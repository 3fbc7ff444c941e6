//! Where a pointer may land to operate an element, and where it must not.

use cuecast_protocol::Rect;

use super::field::field_kind;
use super::kind::{
    MAX_WIDGET_NODES, is_called, is_dismiss_icon, is_icon, is_interactive, is_semantic_control, outermost,
};
use crate::FieldKind;
use crate::aria::{Names, role};
use crate::dom::{Flag, Node};
use crate::text::TextIndex;

/// How many wrappers a library puts around a field, at most.
pub(super) const MAX_WIDGET_DEPTH: usize = 6;
/// How much wider and taller than its content a wrapper may be: padding, and an icon or two.
const WRAPPER_SLACK: (f64, f64) = (72.0, 24.0);
/// The same, for a wrapper that adds nothing but a border.
const BORDER_SLACK: f64 = 4.0;
/// The largest drawing of a checkbox, radio or switch, with the captions of its two states.
const MAX_TOGGLE_SIZE: (f64, f64) = (240.0, 56.0);
/// A multiple select grows with its tags.
const MAX_TRIGGER_HEIGHT: f64 = 200.0;
const OVERLAY_WORDS: [&str; 6] = ["backdrop", "loading", "mask", "overlay", "spin", "spinner"];

pub(super) struct Reach<'a> {
    pub surfaces: Vec<Node<'a>>,
    pub avoid: Vec<Node<'a>>,
}

impl Reach<'_> {
    pub fn covers(&self, node: Node) -> bool {
        let holds = |outer: &Node| outer.contains(node);
        self.surfaces.iter().any(holds) && !self.avoid.iter().any(holds)
    }
}

/// How much of what surrounds a field belongs to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Widget {
    /// A checkbox, radio or file input. Its labels operate it, and so does a drawing that stands in for it.
    Toggle,
    /// The input of a select or a picker, which opens wherever its frame is pressed.
    Trigger,
    /// A text field. The icons in its frame have jobs of their own, such as revealing a password.
    Entry,
}

fn widget_of(node: Node) -> Option<Widget> {
    let opens_popup = || role(node) == "combobox" || node.attribute("aria-haspopup").is_some();
    let is_button_like = || node.attribute("readonly").is_some() && node.has(Flag::PointerCursor);
    match field_kind(node).filter(|_| matches!(node.tag(), "input" | "select" | "textarea"))? {
        FieldKind::Checkbox | FieldKind::Radio | FieldKind::File => Some(Widget::Toggle),
        FieldKind::Select => is_concealed(node).then_some(Widget::Entry),
        _ if opens_popup() || is_button_like() => Some(Widget::Trigger),
        _ => Some(Widget::Entry),
    }
}

/// The input of a select or picker widget, whose choice is shown beside it.
pub fn is_trigger(node: Node) -> bool {
    widget_of(node) == Some(Widget::Trigger)
}

/// Whether a person sees the element: itself, or the label, widget or content that stands in for it.
pub fn is_shown(node: Node, names: &Names) -> bool {
    node.is_visible() || !stand_ins(node, names).is_empty()
}

pub(super) fn reach<'a>(node: Node<'a>, names: &Names) -> Reach<'a> {
    let mut surfaces = stand_ins(node, names);
    if node.is_visible() || surfaces.is_empty() {
        surfaces.insert(0, node);
    }
    let Some(widget) = widget_of(node) else {
        return Reach { surfaces, avoid: nested_controls(node, names) };
    };
    let mut avoid = Vec::new();
    for &surface in &surfaces {
        for other in outermost(surface, |each| is_foreign(each, node, widget, surface, names)) {
            if !avoid.contains(&other) {
                avoid.push(other);
            }
        }
    }
    Reach { surfaces, avoid }
}

/// The visible elements, other than itself, through which `node` is operated.
pub fn stand_ins<'a>(node: Node<'a>, names: &Names) -> Vec<Node<'a>> {
    let mut found = match widget_of(node) {
        Some(Widget::Toggle) if is_concealed(node) => {
            [names.labels(node), wrappers(node, Widget::Toggle)].concat()
        }
        Some(Widget::Toggle) => names.labels(node),
        Some(widget) if node.is_visible() || (widget == Widget::Trigger && node.is_displayed()) => {
            let floating = names.labels(node).into_iter().filter(|label| floats_over(*label, node));
            floating.chain(wrappers(node, widget)).collect()
        }
        Some(_) => Vec::new(),
        // With `display: contents`, or around floats, an element has no box but its children's.
        None if !node.is_visible() && node.is_displayed() && node.has(Flag::Inline) => {
            node.child_elements().collect()
        }
        // Text that is there for screen readers, or that lets the pointer through, is pressed by its control.
        None if node.is_visible() && (is_speck(node) || node.has(Flag::IgnoresPointer)) => {
            let control = node.lineage().take(MAX_WIDGET_DEPTH).find(|each| is_semantic_control(*each));
            control.filter(|control| *control != node).into_iter().collect()
        }
        None => Vec::new(),
    };
    found.retain(|each| each.is_visible());
    found
}

fn floats_over(label: Node, field: Node) -> bool {
    !label.contains(field) && overlap(label.rect(), field.rect()) > 0.0
}

/// The size to which text for screen readers is clipped.
pub fn is_speck(node: Node) -> bool {
    node.rect().width <= 2.0 && node.rect().height <= 2.0
}

fn is_concealed(field: Node) -> bool {
    !field.is_visible() || is_speck(field) || field.has(Flag::Transparent) || field.has(Flag::IgnoresPointer)
}

/// The ancestors that draw a field, innermost first.
fn wrappers(field: Node<'_>, widget: Widget) -> Vec<Node<'_>> {
    let mut found: Vec<Node> = Vec::new();
    for wrapper in field.ancestors().take(MAX_WIDGET_DEPTH) {
        let is_plain = matches!(role(wrapper), "" | "combobox") || role(wrapper) == role(field);
        let is_page_part = matches!(wrapper.tag(), "body" | "html")
            || (wrapper.tag() == "label" && widget == Widget::Toggle);
        if !is_plain
            || is_page_part
            || wrapper.subtree().len() > MAX_WIDGET_NODES
            || holds_other_control(wrapper, field)
        {
            break;
        }
        if !wrapper.is_visible() {
            continue;
        }
        if !fits(wrapper, found.last().copied(), field, widget) {
            break;
        }
        found.push(wrapper);
    }
    found
}

/// Whether `wrapper` is still the widget, and not the layout around it. `inner` is the wrapper before it.
fn fits(wrapper: Node, inner: Option<Node>, field: Node, widget: Widget) -> bool {
    let Rect { width, height, .. } = wrapper.rect();
    let content = inner.unwrap_or(field).rect();
    let hugs = width <= content.width + WRAPPER_SLACK.0 && height <= content.height + WRAPPER_SLACK.1;
    let is_marked = |each: Node| each.has(Flag::PointerCursor) || each.has(Flag::TextCursor);
    match widget {
        Widget::Toggle => {
            let is_drawing = |each: Node| each != field && each.is_element() && each.is_visible();
            let is_toggle_sized = width <= MAX_TOGGLE_SIZE.0 && height <= MAX_TOGGLE_SIZE.1;
            inner.is_none() && (hugs || is_toggle_sized) && wrapper.subtree().skip(1).any(is_drawing)
        }
        // The cursor shows how far a select reaches, however narrow its input is.
        Widget::Trigger if is_marked(wrapper) => height <= MAX_TRIGGER_HEIGHT,
        Widget::Trigger if inner.is_some_and(is_marked) => {
            width <= content.width + BORDER_SLACK && height <= content.height + BORDER_SLACK
        }
        Widget::Trigger | Widget::Entry => {
            let frame = field.rect();
            hugs && (widget == Widget::Trigger || width <= frame.width + 2.0 * WRAPPER_SLACK.0)
                && height <= frame.height.max(WRAPPER_SLACK.1) + WRAPPER_SLACK.1
        }
    }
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
fn is_overlay(node: Node, surface: Node) -> bool {
    let area = node.rect().width * node.rect().height;
    let sticks_out = overlap(node.rect(), surface.rect()) < area / 2.0
        && area > surface.rect().width * surface.rect().height;
    node.has(Flag::Floating) && (node.has(Flag::Fixed) || sticks_out || is_called(node, &OVERLAY_WORDS))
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
    let is_veil = || {
        let is_blank = node.subtree().filter_map(Node::text).all(|text| text.trim().is_empty());
        let covers = overlap(node.rect(), field.rect()) >= field.rect().width * field.rect().height;
        node.has(Flag::Floating)
            && covers
            && !node.has(Flag::PointerCursor)
            && (is_blank || widget == Widget::Entry)
    };
    is_semantic_control(node)
        || is_dismiss_icon(node)
        || is_overlay(node, surface)
        || match widget {
            Widget::Toggle => false,
            Widget::Trigger => is_veil(),
            Widget::Entry => is_veil() || is_icon(node) || is_interactive(node),
        }
}

/// The controls inside an element. One that is all the element shows, such as the link of a menu item or the icon
/// of a close button, is not another control.
fn nested_controls<'a>(node: Node<'a>, names: &Names) -> Vec<Node<'a>> {
    let texts = TextIndex::new(node);
    let is_control = |each: Node| {
        let is_field_label = || names.labelled_by(each).is_some_and(|control| control != node);
        each.has(Flag::Rendered) && (is_interactive(each) || is_dismiss_icon(each) || is_field_label())
    };
    let has_text = !texts.of(node).is_empty();
    let is_own_part = |each: Node| match role(node) {
        // These are one control, whatever they are made of.
        "button" | "checkbox" | "combobox" | "radio" | "switch" | "textbox" if !is_dismiss_icon(each) => {
            !is_semantic_control(each) || field_kind(each).is_some()
        }
        _ => has_text && texts.of(each).len() == texts.of(node).len(),
    };
    let is_caption_icon = |each: Node| is_plain_button(node) && !is_semantic_control(each);
    let found = outermost(node, |each| is_control(each) && !is_own_part(each) && !is_caption_icon(each));
    if !has_text && found.len() == 1 { Vec::new() } else { found }
}

/// A native button or link, in which an icon such as a bin only illustrates the caption.
pub(super) fn is_plain_button(node: Node) -> bool {
    matches!(node.tag(), "a" | "button")
}

fn overlap(one: Rect, other: Rect) -> f64 {
    let width = (one.x + one.width).min(other.x + other.width) - one.x.max(other.x);
    let height = (one.y + one.height).min(other.y + other.height) - one.y.max(other.y);
    width.max(0.0) * height.max(0.0)
}
