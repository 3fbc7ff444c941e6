//! What an element shows, for assertions, captures and reading a fill back.

use crate::aria::Names;
use crate::control::field_node;
use crate::dom::{Edge, Flag, Handle, Node};
use crate::field_kind::{code_editor, field_kind};
use crate::libraries::{Marker, has_class, is_a};
use crate::question::{FieldKind, Reading};
use crate::text;

pub fn read(node: Node, names: &Names) -> Reading {
    let text = text::visible_text(node);
    let is_transformed = node.subtree().any(|each| text::transform_of(each).is_some());
    let transformed_text =
        is_transformed.then(|| text::transformed_text(node)).filter(|shown| *shown != text);
    let value = node.parent().and_then(|_| field_node(node, names)).and_then(value_of);
    Reading { text, transformed_text, value, frames: frames_in(node).collect() }
}

/// The visible iframes that an element is or holds.
pub fn frames_in(node: Node) -> impl Iterator<Item = Handle> {
    node.subtree().filter(|each| is_frame(*each) && each.is_visible()).map(Node::handle)
}

pub fn is_frame(node: Node) -> bool {
    matches!(node.tag(), "iframe" | "frame")
}

pub fn value_of(field: Node) -> Option<String> {
    let editor = code_editor(field);
    match field_kind(field)? {
        FieldKind::TextArea | FieldKind::RichText if editor.is_some() => editor.map(code_in),
        FieldKind::Select => Some(text::chosen_labels(field)),
        FieldKind::RichText => Some(lines_of(field)),
        _ => field.value().map(str::to_owned),
    }
}

/// The lines that a code editor draws, which are only those in view and may be in any order.
fn code_in(editor: Node) -> String {
    let mut lines: Vec<_> =
        editor.subtree().filter(|each| has_class(*each, Marker::CodeLine) && each.is_displayed()).collect();
    lines.sort_by_key(|line| line.rect().y as i32);
    let is_code = |text: &Node| !text.parent().is_some_and(|parent| is_a(parent, Marker::Placeholder));
    let texts: Vec<String> =
        lines.iter().map(|line| line.subtree().filter(is_code).filter_map(Node::text).collect()).collect();
    texts.join("\n").replace('\u{a0}', " ").replace('\u{200b}', "").trim().to_owned()
}

/// A rich text as it was typed: a line for each block or `<br>`.
fn lines_of(editor: Node) -> String {
    let mut lines = String::new();
    for edge in editor.edges() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let is_in_line = !lines.is_empty() && !lines.ends_with('\n');
        match (edge, node.text()) {
            (Edge::Open(_), Some(_)) if !node.is_visible() || is_placeholder(node) => {}
            (Edge::Open(_), Some(text))
                if text.trim_ascii().is_empty() && text.contains('\n') && !is_in_line => {}
            (Edge::Open(_), Some(text)) => lines.push_str(text),
            _ if !node.has(Flag::Rendered) => {}
            (Edge::Open(_), None) if node.tag() == "br" => lines.push('\n'),
            _ if is_in_line && text::is_block(node) => lines.push('\n'),
            _ => {}
        }
    }
    lines.replace('\u{a0}', " ").replace(['\u{200b}', '\u{feff}'], "").trim().to_owned()
}

/// Editors draw a placeholder as an island that can be neither edited nor pressed.
fn is_placeholder(text: Node) -> bool {
    text.parent().is_some_and(|parent| !parent.has(Flag::Editable) && parent.has(Flag::IgnoresPointer))
}
