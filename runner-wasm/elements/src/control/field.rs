//! Fields: elements that hold a value or a checked state.

use super::kind::{drawn_checkbox, is_semantic_control};
use super::surface::is_shown;
use super::widget::{editor_input, replacement};
use crate::aria::{Names, is_concealed, is_credential};
use crate::dom::{Flag, Node};
use crate::field_kind::{code_editor, field_kind, is_editing_host};
use crate::question::{Field, FieldKind, SelectOption};
use crate::role::role;
use crate::text;

/// The field that an element is, is part of, labels, or wraps alone.
pub fn field_node<'a>(node: Node<'a>, names: &Names) -> Option<Node<'a>> {
    let is_field = |each: &Node| field_kind(*each).is_some();
    if is_field(&node) {
        return Some(node);
    }
    if let Some(input) = editor_input(node) {
        return Some(input);
    }
    if node.has(Flag::Editable) {
        return node.ancestors().find(|each| is_editing_host(*each));
    }
    let owner = node.lineage().find(|each| each.tag() == "label" || is_semantic_control(*each));
    let owned = owner.map(|owner| names.labelled_by(owner).unwrap_or(owner)).filter(is_field);
    owned.or_else(|| only_field_in(node, names))
}

fn only_field_in<'a>(wrapper: Node<'a>, names: &Names) -> Option<Node<'a>> {
    let fields = super::kind::outermost(wrapper, |each| field_kind(each).is_some());
    let shown: Vec<_> = fields.iter().copied().filter(|field| is_shown(*field, names)).take(2).collect();
    match (&shown[..], &fields[..]) {
        ([only], _) => Some(*only),
        // Upload widgets hide their input for good.
        ([], [only]) if only.input_type() == "file" => Some(*only),
        _ => None,
    }
}

/// `None` for what cannot be checked.
pub fn is_checked(node: Node) -> Option<bool> {
    matches!(field_kind(node)?, FieldKind::Checkbox | FieldKind::Radio).then(|| {
        // A wrapper that has the role may leave the state to the input in it.
        let input = node.subtree().find(|each| matches!(each.input_type(), "checkbox" | "radio"));
        match input {
            // A switch may keep its state in `aria-checked` and never touch the input's.
            Some(input) if input == node && role(node) != "switch" => input.has(Flag::Checked),
            Some(input) if node.attribute("aria-checked").is_none() => input.has(Flag::Checked),
            _ => node.is_true("aria-checked"),
        }
    })
}

pub(super) fn describe(node: Node) -> Option<Field> {
    let kind = field_kind(node)?;
    let takes_readonly = matches!(kind, FieldKind::Line | FieldKind::TextArea | FieldKind::Picker);
    let options = node.subtree().filter(|each| kind == FieldKind::Select && each.tag() == "option");
    Some(Field {
        handle: node.handle(),
        kind,
        read_only: (takes_readonly && node.attribute("readonly").is_some()) || node.is_true("aria-readonly"),
        is_credential: is_credential(node),
        is_concealed: is_concealed(node),
        checked: is_checked(node),
        is_code_editor: kind != FieldKind::Line && code_editor(node).is_some(),
        is_replaced: replacement(node).is_some(),
        options: options.map(select_option).collect(),
    })
}

pub(super) fn describe_drawn(node: Node) -> Option<Field> {
    Some(Field {
        handle: node.handle(),
        kind: FieldKind::Checkbox,
        read_only: false,
        is_credential: false,
        is_concealed: false,
        checked: Some(drawn_checkbox(node)?),
        is_code_editor: false,
        is_replaced: false,
        options: Vec::new(),
    })
}

fn select_option(option: Node) -> SelectOption {
    let own_text = || {
        let text: String = option.subtree().filter_map(Node::text).collect();
        text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    };
    SelectOption {
        handle: option.handle(),
        label: text::option_label(option),
        value: option.attribute("value").map_or_else(own_text, str::to_owned),
        enabled: !option.has(Flag::Disabled),
    }
}
