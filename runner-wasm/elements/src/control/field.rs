//! Fields: elements that hold a value or a checked state.

use super::kind::{is_editing_host, is_semantic_control};
use super::surface::is_shown;
use crate::aria::{Names, role};
use crate::dom::{Flag, Node};
use crate::{Field, FieldKind, SelectOption, text};

const PASSWORD_WORDS: [&str; 5] = ["password", "passwd", "pwd", "passphrase", "passcode"];
const PASSWORD_AUTOCOMPLETE: [&str; 3] = ["current-password", "new-password", "one-time-code"];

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
            "checkbox" | "menuitemcheckbox" | "switch" => FieldKind::Checkbox,
            "radio" | "menuitemradio" => FieldKind::Radio,
            _ => return None,
        },
    })
}

/// A text field that is a password by its type, now or earlier, its autocomplete value, its name or its id.
pub fn is_password(node: Node) -> bool {
    if node.has(Flag::HeldSecret) || node.input_type() == "password" {
        return true;
    }
    let says_password = |name: &str| {
        // `newpassword` has no break between its words, but `passwordless` is another word.
        let is_password_word = |word: &String| PASSWORD_WORDS.iter().any(|known| word.ends_with(known));
        let words = text::words(name);
        name.contains("密码")
            || words.iter().any(is_password_word)
            || words.windows(2).any(|pair| pair[0] == "pass" && pair[1] == "word")
    };
    let mut purposes = node.attribute("autocomplete").unwrap_or_default().split_ascii_whitespace();
    node.tag() == "input"
        && field_kind(node) == Some(FieldKind::Line)
        && (purposes.any(|token| PASSWORD_AUTOCOMPLETE.iter().any(|known| known.eq_ignore_ascii_case(token)))
            || ["name", "id"].into_iter().filter_map(|name| node.attribute(name)).any(says_password))
}

/// The field that an element is, is part of, labels, or wraps alone.
pub fn field_node<'a>(node: Node<'a>, names: &Names) -> Option<Node<'a>> {
    let is_field = |each: &Node| field_kind(*each).is_some();
    if is_field(&node) {
        return Some(node);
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
        password: is_password(node),
        checked: is_checked(node),
        options: options.map(select_option).collect(),
    })
}

fn select_option(option: Node) -> SelectOption {
    SelectOption {
        handle: option.handle(),
        label: text::option_label(option),
        enabled: !option.has(Flag::Disabled),
    }
}
