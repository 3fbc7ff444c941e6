//! How an outline words one element: `checkbox "Urgent" [f0e12] checked`.

use super::REF_MARK;
use crate::aria::Names;
use crate::control::{self, is_icon};
use crate::dom::{Flag, Node};
use crate::field_kind::field_kind;
use crate::question::FieldKind;
use crate::role::role;
use crate::{read, text};

pub(super) const MAX_NAME_CHARS: usize = 80;
pub(super) const MAX_TEXT_CHARS: usize = 300;
const MAX_OPTION_CHARS: usize = 24;
const MAX_LISTED_OPTIONS: usize = 10;
/// How many nodes of a control are searched for its icon.
const ICON_SEARCH: usize = 12;
const ICON_CLASS_PREFIXES: [&str; 4] = ["fa-", "bi-", "mdi-", "ri-"];

/// In quotes and on one line, so that a page's text cannot pass for the outline's own.
pub(super) fn quoted(text: &str, limit: usize) -> String {
    let is_noise = |each: char| text::is_unread(each) || (each.is_control() && !each.is_whitespace());
    let text = text::shorten(&text::collapse(&text.replace(is_noise, "")), limit);
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn is_readable(text: &str) -> bool {
    text.chars().any(|each| !each.is_whitespace() && !text::is_unread(each))
}

pub(super) fn marked_ref(node: Node) -> String {
    format!("[{REF_MARK}{}{REF_MARK}]", node.handle().0)
}

/// The kind, the name if there is one, and the ref.
pub(super) fn heading(kind: &str, name: &str, node: Node) -> String {
    let name = if is_readable(name) { format!(" {}", quoted(name, MAX_NAME_CHARS)) } else { String::new() };
    format!("{kind}{name} {}", marked_ref(node))
}

/// A control with its value and states.
pub(super) fn control(kind: &str, name: &str, node: Node, names: &Names) -> String {
    let mut parts = vec![heading(kind, name, node)];
    if !is_readable(name) && field_kind(node).is_none() && !matches!(kind, "combobox" | "slider") {
        parts.extend(icon_hint(node).map(|hint| format!("icon={}", quoted(&hint, MAX_OPTION_CHARS * 2))));
    }
    if is_placeholder(name, node, names) {
        parts.push("name_is_placeholder".to_owned());
    }
    parts.extend(value(node, name, names));
    parts.extend(states(node, names).map(str::to_owned));
    if node.tag() == "select" {
        parts.push(options(node));
    }
    parts.join(" ")
}

/// Such a name is often a sample value, and no `label` target finds it.
fn is_placeholder(name: &str, node: Node, names: &Names) -> bool {
    let says_it = |attribute| {
        node.attribute(attribute).is_some_and(|hint| text::collapse(hint) == text::collapse(name))
    };
    is_readable(name)
        && (says_it("placeholder") || says_it("aria-placeholder"))
        && names.label_texts(node).is_empty()
}

fn value(node: Node, name: &str, names: &Names) -> Option<String> {
    let held = match field_kind(node) {
        Some(FieldKind::Checkbox | FieldKind::Radio) => None,
        Some(_) => read::value_of(node),
        None if role(node) == "combobox" => Some(text::visible_text(node)),
        None => node.attribute("aria-valuetext").or(node.attribute("aria-valuenow")).map(str::to_owned),
    };
    let shown = || control::widget_frame(node, names).map(text::visible_text);
    let worded = |key: &str, text: Option<String>| {
        text.filter(|text| is_readable(text)).map(|text| format!("{key}={}", quoted(&text, MAX_NAME_CHARS)))
    };
    let placeholder = node.attribute("placeholder").filter(|placeholder| *placeholder != name);
    worded("value", held)
        .or_else(|| worded("shows", shown()))
        .or_else(|| worded("placeholder", placeholder.map(str::to_owned)))
}

pub(super) fn states(node: Node, names: &Names) -> impl Iterator<Item = &'static str> + use<> {
    let is_mixed = node.has(Flag::Indeterminate) || node.attribute("aria-checked") == Some("mixed");
    let expanded = match node.parent().filter(|_| node.tag() == "summary") {
        Some(details) => Some(details.attribute("open").is_some()),
        None => node.attribute("aria-expanded").map(|_| node.is_true("aria-expanded")),
    };
    let has = |name| node.attribute(name).is_some();
    let kind = field_kind(node);
    let states = [
        (node.input_type(), matches!(kind, Some(FieldKind::Picker | FieldKind::File))),
        ("password", crate::aria::is_credential(node)),
        ("mixed", is_mixed),
        ("checked", !is_mixed && control::is_checked(node) == Some(true)),
        ("pressed", node.is_true("aria-pressed")),
        ("selected", node.is_true("aria-selected") || (node.tag() == "option" && node.has(Flag::Checked))),
        ("current", node.attribute("aria-current").is_some_and(|current| current != "false")),
        ("expanded", expanded == Some(true)),
        ("collapsed", expanded == Some(false) && role(node) != "combobox"),
        ("required", has("required") || node.is_true("aria-required")),
        ("invalid", node.is_true("aria-invalid")),
        ("readonly", has("readonly") && !node.has(Flag::PointerCursor) && role(node) != "combobox"),
        ("disabled", !control::is_enabled(node, names)),
        ("focused", node.has(Flag::Focused)),
    ];
    states.into_iter().filter(|(_, holds)| *holds).map(|(word, _)| word)
}

fn options(select: Node) -> String {
    let mut options = select.subtree().filter(|node| node.tag() == "option");
    let label = |option| quoted(&text::option_label(option), MAX_OPTION_CHARS);
    let listed: Vec<_> = options.by_ref().take(MAX_LISTED_OPTIONS).map(label).collect();
    match options.count() {
        0 => format!("options={}", listed.join(",")),
        more => format!("options={} and {more} more", listed.join(",")),
    }
}

/// What the page calls the icon that an element is or shows.
pub(super) fn icon_hint(node: Node) -> Option<String> {
    let parts = || node.subtree().take(ICON_SEARCH).filter(|each| each.is_element());
    let stated = |each: Node| {
        let sprite = each.attribute("href").or(each.attribute("xlink:href")).filter(|_| each.tag() == "use");
        let file = each.attribute("src").filter(|source| !source.starts_with("data:"));
        let named =
            ["aria-label", "title", "alt", "data-icon"].into_iter().find_map(|name| each.attribute(name));
        let last_part = sprite.or(file).and_then(|url| url.rsplit(['#', '/']).next());
        named.or(last_part).filter(|hint| is_readable(hint)).map(str::to_owned)
    };
    let is_icon_class = |class: &&str| {
        ["icon", "close", "clear"].iter().any(|word| class.contains(word))
            || ICON_CLASS_PREFIXES.iter().any(|prefix| class.starts_with(prefix))
    };
    let icon_class = || parts().flat_map(Node::classes).filter(is_icon_class).max_by_key(|class| class.len());
    let any_class =
        || parts().filter(|each| *each == node || is_icon(*each)).find_map(|each| each.classes().last());
    parts().find_map(stated).or_else(|| icon_class().or_else(any_class).map(str::to_owned))
}
