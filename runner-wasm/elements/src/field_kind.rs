//! Which kind of field an element is, if any.

use crate::dom::{Flag, Node};
use crate::libraries::{Marker, has_class};
use crate::question::FieldKind;
use crate::role::role;

/// How deep in a code editor its text lies, and how many of its first nodes may come before its input.
const MAX_EDITOR_DEPTH: usize = 10;

pub fn field_kind(node: Node) -> Option<FieldKind> {
    Some(match (node.tag(), node.input_type()) {
        (_, "button" | "hidden" | "image" | "reset" | "submit") => return None,
        (_, "checkbox") => FieldKind::Checkbox,
        (_, "radio") => FieldKind::Radio,
        (_, "file") => FieldKind::File,
        (_, "color" | "date" | "datetime-local" | "month" | "range" | "time" | "week") => FieldKind::Picker,
        ("input", _) => FieldKind::Line,
        ("textarea", _) => FieldKind::TextArea,
        ("select", _) => FieldKind::Select,
        _ if is_editing_host(node) => FieldKind::RichText,
        _ => match role(node) {
            // It takes its keys through an `EditContext`.
            "textbox" if code_editor(node).is_some() => FieldKind::TextArea,
            "checkbox" | "menuitemcheckbox" | "switch" => FieldKind::Checkbox,
            "radio" | "menuitemradio" => FieldKind::Radio,
            _ => return None,
        },
    })
}

pub fn is_editing_host(node: Node) -> bool {
    node.has(Flag::Editable) && !node.parent().is_some_and(|parent| parent.has(Flag::Editable))
}

/// The code editor that an element is or is part of.
pub fn code_editor(node: Node<'_>) -> Option<Node<'_>> {
    node.lineage().take(MAX_EDITOR_DEPTH).find(|each| has_class(*each, Marker::CodeEditor))
}
