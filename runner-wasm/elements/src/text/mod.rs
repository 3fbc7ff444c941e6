//! The text that a page shows, and how texts are compared.

mod generated;
mod normalise;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use generated::{Generated, Side, generated};
pub use normalise::{collapse, is_unread, normalise, shorten, words};

use crate::dom::{Edge, Flag, Node};

/// What a person can read in a node, as the source spells it: white space collapsed, and blocks separated by a
/// space. It has a button input's caption and a select's choice, but neither typed values nor generated content.
pub fn visible_text(node: Node) -> String {
    TextIndex::new(node).of(node).to_owned()
}

/// [`visible_text`] after CSS `text-transform`.
pub fn transformed_text(node: Node) -> String {
    let index = TextIndex::build(node, |each, before| {
        shown_piece(each).map(|piece| transform(each, &piece, before.chars().next_back()))
    });
    index.of(node).to_owned()
}

/// The DOM text of a label, without that of the fields in it. A hidden label still has its text.
pub fn label_text(label: Node) -> String {
    let index = TextIndex::build(label, |each, _| {
        let is_in_field = each.ancestors().take(3).any(|outer| matches!(outer.tag(), "select" | "textarea"));
        let counts = !is_in_field && (each.is_visible() || !label.is_displayed());
        each.text().filter(|_| counts).map(str::to_owned)
    });
    index.of(label).to_owned()
}

/// The visible text of every node under one, read in a single pass.
pub struct TextIndex {
    text: String,
    first: usize,
    ranges: Vec<Range<usize>>,
}

impl TextIndex {
    pub fn new(root: Node) -> Self {
        Self::build(root, |node, _| shown_piece(node))
    }

    /// With the text that hidden elements would show.
    pub fn including_hidden(root: Node) -> Self {
        Self::build(root, |node, _| node.text().or_else(|| button_caption(node)).map(str::to_owned))
    }

    fn build(root: Node, piece_of: impl Fn(Node, &str) -> Option<String>) -> Self {
        let mut index = Self { text: String::new(), first: root.index(), ranges: Vec::new() };
        for edge in root.edges() {
            let (Edge::Open(node) | Edge::Close(node)) = edge;
            let takes_room = node.has(Flag::Rendered) || !root.has(Flag::Rendered);
            if takes_room && (is_block(node) || matches!(node.tag(), "button" | "input" | "select")) {
                index.push(" ");
            }
            match edge {
                Edge::Open(_) => {
                    index.ranges.push(index.text.len()..index.text.len());
                    index.push(&piece_of(node, &index.text).unwrap_or_default());
                }
                Edge::Close(_) => index.ranges[node.index() - index.first].end = index.text.len(),
            }
        }
        index
    }

    fn push(&mut self, piece: &str) {
        for character in piece.chars() {
            if !character.is_whitespace() {
                self.text.push(character);
            } else if !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }

    /// The text of the index's root, or of a node under it.
    pub fn of(&self, node: Node) -> &str {
        self.text[self.ranges[node.index() - self.first].clone()].trim_matches(' ')
    }
}

/// What the node itself adds to the visible text.
fn shown_piece(node: Node) -> Option<String> {
    let is_in_select = || node.ancestors().take(3).any(|outer| outer.tag() == "select");
    match node.tag() {
        _ if !node.is_visible() => None,
        "" if is_in_select() && !node.parent().is_some_and(Node::is_visible) => None,
        "" => node.text().map(str::to_owned),
        "select" if crate::role::role(node) == "combobox" => Some(chosen_labels(node)),
        _ => button_caption(node).map(str::to_owned),
    }
}

/// The CSS `text-transform` of an element or a text, unless it is `none`.
pub fn transform_of(node: Node<'_>) -> Option<&str> {
    let styled = if node.is_element() { node } else { node.parent()? };
    styled.extra()?.text_transform.as_deref()
}

/// `piece` of the text of `node` as CSS shows it, after the character `previous`.
pub fn transform(node: Node, piece: &str, mut previous: Option<char>) -> String {
    match transform_of(node) {
        Some("uppercase") => piece.chars().flat_map(char::to_uppercase).collect(),
        Some("lowercase") => piece.chars().flat_map(char::to_lowercase).collect(),
        Some("capitalize") => {
            let mut shown = String::new();
            for character in piece.chars() {
                let is_in_word =
                    |before: char| before.is_alphanumeric() || matches!(before, '\'' | '’' | '_');
                if previous.replace(character).is_some_and(is_in_word) {
                    shown.push(character);
                } else {
                    shown.extend(character.to_uppercase());
                }
            }
            shown
        }
        _ => piece.to_owned(),
    }
}

/// Whether an element breaks the line. One that is not rendered has no style, and goes by its tag.
pub fn is_block(node: Node) -> bool {
    #[rustfmt::skip]
    const INLINE_TAGS: [&str; 21] = [
        "a", "abbr", "b", "bdi", "code", "del", "em", "font", "i", "ins", "kbd", "label", "mark", "s", "slot",
        "small", "span", "strong", "sub", "sup", "u",
    ];
    match node.tag() {
        "" | "wbr" => false,
        "br" => true,
        _ if node.has(Flag::Rendered) => !node.has(Flag::Inline) && !node.has(Flag::InlineBox),
        tag => !INLINE_TAGS.contains(&tag),
    }
}

/// The text on a button, submit or reset input.
pub fn button_caption(node: Node<'_>) -> Option<&str> {
    let default = match node.input_type() {
        "submit" => "Submit",
        "reset" => "Reset",
        "button" => "",
        _ => return None,
    };
    Some(node.attribute("value").unwrap_or(default))
}

pub fn option_label(option: Node) -> String {
    match option.attribute("label").filter(|label| !label.is_empty()) {
        Some(label) => collapse(label),
        None => collapse(&option.subtree().filter_map(Node::text).collect::<String>()),
    }
}

/// The labels of a native select's selected options.
pub fn chosen_labels(select: Node) -> String {
    let chosen = select.subtree().filter(|node| node.tag() == "option" && node.has(Flag::Checked));
    chosen.map(option_label).collect::<Vec<_>>().join(", ")
}
