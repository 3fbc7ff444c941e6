//! The steps of <https://www.w3.org/TR/accname-1.2/#computation-steps>, under their own letters.

use std::collections::HashSet;

use super::Names;
use crate::aria::is_credential;
use crate::dom::{Flag, Node};
use crate::role::{is_named_from_content, is_nesting_item, is_presentational, role};
use crate::text::{self, Side};

/// Deeper content is left out, so that the stack is bounded.
const MAX_DEPTH: usize = 100;
/// So is content past this many elements, so that naming nested rows or tree items stays linear.
const MAX_ELEMENTS: usize = 1000;

struct Computation<'a, 'n> {
    root: Node<'a>,
    names: &'n Names,
    visited: HashSet<usize>,
}

/// How the current node was reached.
#[derive(Clone, Copy, Default)]
struct Path {
    depth: usize,
    in_labelledby: bool,
    /// The traversal began at a hidden node, and so takes in all that is beneath it.
    includes_hidden: bool,
}

impl Path {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn referring_to(self, label: Node) -> Self {
        let is_hidden = !label.is_displayed() || label.is_true("aria-hidden");
        Self { includes_hidden: is_hidden, ..self.deeper() }
    }
}

pub(super) fn compute(root: Node, names: &Names) -> String {
    let path = Path { includes_hidden: !root.is_displayed(), ..Path::default() };
    let name = Computation { root, names, visited: HashSet::new() }.text_alternative(root, path);
    name.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

fn filled(text: impl Into<String>) -> Option<String> {
    Some(text.into()).filter(|text| !text.trim_ascii().is_empty())
}

fn attribute(node: Node, name: &str) -> Option<String> {
    node.attribute(name).and_then(filled)
}

impl<'a> Computation<'a, '_> {
    fn text_alternative(&mut self, node: Node<'a>, path: Path) -> String {
        // 2G: text node.
        if let Some(text) = node.text() {
            let is_shown = path.includes_hidden || node.parent().is_some_and(Node::is_displayed);
            return if is_shown { text.to_owned() } else { String::new() };
        }
        if path.depth > MAX_DEPTH || self.visited.len() > MAX_ELEMENTS {
            return String::new();
        }
        // 2A: hidden and not referenced. Only `visibility` can be undone further down.
        if !path.includes_hidden && path.depth > 0 {
            if !node.has(Flag::Rendered) || node.is_true("aria-hidden") {
                return String::new();
            }
            if node.has(Flag::VisibilityHidden) {
                return self.children(node, path);
            }
        }
        // As in browsers, an item keeps its name when the level beneath it opens.
        let is_next_level = || is_nesting_item(node) || matches!(role(node), "group" | "menu");
        if node != self.root && !path.in_labelledby && is_nesting_item(self.root) && is_next_level() {
            return String::new();
        }
        if let Some(text) = self.labelledby(node, path) {
            return text;
        }
        // Each node is consulted once, which also ends circular references.
        if !self.visited.insert(node.index()) {
            return String::new();
        }
        self.embedded_control(node, path)
            .or_else(|| attribute(node, "aria-label").filter(|_| node.tag() != "slot")) // 2D
            .or_else(|| self.host_language_label(node, path))
            .unwrap_or_else(|| self.content_or_tooltip(node, path))
    }

    /// 2B.
    fn labelledby(&mut self, node: Node<'a>, path: Path) -> Option<String> {
        if path.in_labelledby {
            return None;
        }
        let texts = node.referenced_by("aria-labelledby").map(|label| {
            self.text_alternative(label, Path { in_labelledby: true, ..path.referring_to(label) })
        });
        filled(texts.collect::<Vec<_>>().join(" "))
    }

    /// 2C.
    fn embedded_control(&mut self, node: Node<'a>, path: Path) -> Option<String> {
        if node == self.root {
            return None;
        }
        if is_credential(node) {
            return Some(String::new());
        }
        let value = node.value().map(str::to_owned);
        match role(node) {
            "combobox" | "listbox" if node.tag() == "select" => Some(text::chosen_labels(node)),
            "textbox" | "searchbox" | "combobox" => Some(value.unwrap_or_else(|| self.children(node, path))),
            "listbox" => {
                let chosen =
                    node.subtree().filter(|each| role(*each) == "option" && each.is_true("aria-selected"));
                Some(
                    chosen
                        .map(|each| self.text_alternative(each, path.deeper()))
                        .collect::<Vec<_>>()
                        .join(" "),
                )
            }
            "meter" | "progressbar" | "scrollbar" | "slider" | "spinbutton" => {
                attribute(node, "aria-valuetext")
                    .or_else(|| attribute(node, "aria-valuenow"))
                    .or(value)
                    .or_else(|| attribute(node, "value"))
            }
            _ => None,
        }
    }

    /// 2E, as HTML-AAM and SVG-AAM spell it out.
    fn host_language_label(&mut self, node: Node<'a>, path: Path) -> Option<String> {
        if is_presentational(node) {
            return None;
        }
        let labels = self.names.labels(node).into_iter();
        let texts: Vec<_> =
            labels.map(|label| self.text_alternative(label, path.referring_to(label))).collect();
        filled(texts.join(" ")).or_else(|| match node.tag() {
            "input" | "textarea" => input_label(node),
            "img" | "area" => attribute(node, "alt"),
            "option" | "optgroup" => attribute(node, "label"),
            "fieldset" => self.child_label(node, "legend", path),
            "figure" => self.child_label(node, "figcaption", path),
            "table" => self.child_label(node, "caption", path),
            _ => self.child_label(node, "title", path),
        })
    }

    fn child_label(&mut self, node: Node<'a>, tag: &str, path: Path) -> Option<String> {
        let label = node.child_elements().find(|child| child.tag() == tag)?;
        filled(self.text_alternative(label, path.referring_to(label)))
    }

    /// 2F and 2H, then 2I.
    fn content_or_tooltip(&mut self, node: Node<'a>, path: Path) -> String {
        let takes_content = path.depth > 0 || is_named_from_content(role(node)) || node.tag() == "summary";
        let mut content = String::new();
        if takes_content && !matches!(node.tag(), "input" | "textarea" | "select" | "img" | "iframe") {
            content =
                generated(node, Side::Before) + &self.children(node, path) + &generated(node, Side::After);
        }
        if content.trim_ascii().is_empty() && !is_presentational(node) {
            return attribute(node, "title")
                .or_else(|| attribute(node, "aria-placeholder"))
                .unwrap_or(content);
        }
        content
    }

    fn children(&mut self, node: Node<'a>, path: Path) -> String {
        let mut content = String::new();
        for child in node.children().chain(node.referenced_by("aria-owns")).take(MAX_ELEMENTS) {
            let takes_room = child.has(Flag::Rendered) || path.includes_hidden;
            let stands_apart = text::is_block(child) || child.has(Flag::InlineBox);
            let gap = if takes_room && stands_apart { " " } else { "" };
            content.extend([gap, &self.text_alternative(child, path.deeper()), gap]);
        }
        content
    }
}

fn input_label(input: Node) -> Option<String> {
    let title = || attribute(input, "title");
    match input.input_type() {
        "button" | "reset" | "submit" => text::button_caption(input).and_then(filled),
        "image" => {
            attribute(input, "alt").or_else(title).or_else(|| attribute(input, "value")).or(filled("Submit"))
        }
        _ => title().or_else(|| attribute(input, "placeholder")),
    }
}

fn generated(node: Node, side: Side) -> String {
    let Some(content) = text::generated(node, side) else { return String::new() };
    let is_box = node.has(if side == Side::Before { Flag::BeforeIsBox } else { Flag::AfterIsBox });
    let text = content.alternative.unwrap_or(content.shown);
    if is_box { format!(" {text} ") } else { text }
}
