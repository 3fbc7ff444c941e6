//! The fields that take a password, a key, a token or a one-time code.

use cuecast_protocol::credential::is_named;

use super::Names;
use crate::dom::{Dom, Flag, Node};
use crate::field_kind::field_kind;

const AUTOCOMPLETE: [&str; 5] = ["current-password", "new-password", "one-time-code", "cc-csc", "cc-number"];

/// How far before a field its caption may stand.
const CAPTION_NODES: usize = 15;
const CAPTION_CHARS: usize = 40;

/// It is `type=password`, has been, or has had a secret typed into it.
pub fn is_concealed(node: Node) -> bool {
    node.has(Flag::HeldSecret) || node.input_type() == "password"
}

pub fn is_credential(node: Node) -> bool {
    let is_listed =
        || node.dom().credential_fields.get_or_init(|| named_in(node.dom())).binary_search(&node.index());
    is_concealed(node) || (takes_free_text(node) && is_listed().is_ok())
}

fn takes_free_text(node: Node) -> bool {
    node.tag() == "textarea"
        || (node.tag() == "input"
            && matches!(node.input_type(), "text" | "tel" | "number")
            && node.attribute("role") != Some("combobox"))
}

/// The indexes of the fields that are credentials by their purpose or by what they are called.
fn named_in(dom: &Dom) -> Vec<usize> {
    let names = Names::new(dom);
    let is_one = |field: &Node| {
        let attribute = |name| field.attribute(name).unwrap_or_default();
        let is_purpose = |token: &str| AUTOCOMPLETE.iter().any(|known| known.eq_ignore_ascii_case(token));
        attribute("autocomplete").split_ascii_whitespace().any(is_purpose)
            || ["name", "id"].into_iter().map(attribute).any(is_named)
            || labels_of(*field, &names).iter().any(|label| is_named(label))
    };
    dom.elements().filter(|node| takes_free_text(*node)).filter(is_one).map(Node::index).collect()
}

fn labels_of(field: Node, names: &Names) -> Vec<String> {
    let labels = names.label_texts(field);
    if !labels.is_empty() {
        return labels;
    }
    let hint = field.attribute("placeholder").or(field.attribute("title"));
    hint.into_iter().chain(caption_of(field, hint.is_some())).map(str::to_owned).collect()
}

/// The text before it. Before a field that has a hint of its own, that may be only the form's heading.
fn caption_of(field: Node<'_>, has_hint: bool) -> Option<&str> {
    let before = (0..field.index()).rev().take(CAPTION_NODES).map(|index| field.dom().node(index));
    let has_words = |node: &Node| node.text().is_some_and(|text| text.contains(char::is_alphabetic));
    let caption = before.take_while(|node| field_kind(*node).is_none()).find(has_words)?;
    let is_label = caption.ancestors().take(2).any(|each| matches!(each.tag(), "label" | "th" | "td"));
    caption.text().filter(|text| (is_label || !has_hint) && text.trim().chars().count() <= CAPTION_CHARS)
}
