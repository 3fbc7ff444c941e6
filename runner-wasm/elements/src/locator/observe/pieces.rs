//! Cuts what an element shows into the separate texts that a person sees in it.

use crate::dom::{Edge, Flag, Node, fnv};
use crate::libraries::{Marker, is_a};
use crate::locator::language::fold;
use crate::role::role;
use crate::text::{self, collapse};

/// A longer text is kept as its start and a digest of the rest, so that it is still compared whole.
const MAX_TEXT: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Plain,
    Heading,
    /// The name of a button or link.
    Control,
    /// A badge or a time, which comments on the text beside it.
    Aside,
}

#[derive(Clone, Debug)]
pub struct Piece<'a> {
    pub text: String,
    /// The element whose own text it begins with.
    pub holder: Node<'a>,
    pub part: Part,
}

/// The first `limit` texts in `root`. Inline markup joins texts; blocks, controls and badges part them. The values
/// of fields are left out.
pub fn pieces(root: Node<'_>, limit: usize) -> Vec<Piece<'_>> {
    let mut cutter = Cutter { found: Vec::new(), is_open: false };
    let mut parts: Vec<(Node, Part)> = Vec::new();
    let mut skipped: Option<Node> = None;
    for edge in root.edges() {
        match edge {
            _ if cutter.found.len() > limit => break,
            Edge::Close(node) if skipped == Some(node) => skipped = None,
            _ if skipped.is_some() => {}
            Edge::Open(node) if !node.is_element() => {
                cutter.add(node, parts.last().map_or(Part::Plain, |(_, part)| *part));
            }
            Edge::Open(node) if !node.has(Flag::Rendered) || (node != root && is_unread(node)) => {
                skipped = Some(node);
            }
            Edge::Open(node) => {
                let outer = parts.last().map_or(Part::Plain, |(_, part)| *part);
                let own = part_of(node)
                    .map(|own| if outer == Part::Heading && own == Part::Control { outer } else { own });
                if let Some(part) = own.or_else(|| stands_apart(node, root).then_some(outer)) {
                    parts.push((node, part));
                    cutter.is_open = false;
                }
            }
            Edge::Close(node) => {
                if parts.pop_if(|(last, _)| *last == node).is_some() {
                    cutter.is_open = false;
                }
            }
        }
    }
    let mut found = cutter.found;
    found.truncate(limit);
    for piece in &mut found {
        piece.text = tidy(&piece.text);
    }
    found.retain(|piece| piece.text.contains(char::is_alphanumeric));
    found
}

struct Cutter<'a> {
    found: Vec<Piece<'a>>,
    /// Whether more text would continue the last piece.
    is_open: bool,
}

impl<'a> Cutter<'a> {
    fn add(&mut self, node: Node<'a>, part: Part) {
        let (Some(text), Some(holder)) = (node.text().filter(|_| node.is_visible()), node.parent()) else {
            return;
        };
        match self.found.last_mut() {
            Some(last) if self.is_open => last.text.push_str(text),
            _ if text.trim().is_empty() => {}
            _ => {
                self.found.push(Piece { text: text.to_owned(), holder, part });
                self.is_open = true;
            }
        }
    }
}

fn part_of(node: Node) -> Option<Part> {
    match node.tag() {
        "a" | "button" | "summary" => Some(Part::Control),
        "time" | "sup" => Some(Part::Aside),
        _ if heading_level(node).is_some() || node.tag() == "legend" => Some(Part::Heading),
        _ if matches!(node.attribute("role"), Some("button" | "link")) => Some(Part::Control),
        _ => (is_a(node, Marker::Badge) && node.subtree().len() <= 6).then_some(Part::Aside),
    }
}

/// From 1 to 6 for a real heading, and 7 for an element that only its class calls a title.
pub fn heading_level(node: Node) -> Option<u8> {
    match node.tag().as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
        _ if node.attribute("role") == Some("heading") => {
            Some(node.attribute("aria-level").and_then(|level| level.parse().ok()).unwrap_or(2))
        }
        _ => (node.subtree().len() <= 12 && is_a(node, Marker::Title)).then_some(7),
    }
}

fn stands_apart(node: Node, root: Node) -> bool {
    let is_cell = |each: Node| matches!(each.tag(), "td" | "th") || matches!(role(each), "cell" | "gridcell");
    // A row of spans is a row of cells, but spans in a cell or a sentence are one text.
    let is_column =
        || node.parent() == Some(root) && !is_cell(root) && !has_own_text(root) && !root.has(Flag::Inline);
    text::is_block(node) || node.has(Flag::InlineBox) || node.tag() == "label" || is_column()
}

fn is_unread(node: Node) -> bool {
    matches!(node.tag(), "select" | "textarea" | "svg")
        || node.has(Flag::Editable)
        || is_ligature(node)
        || is_chooser(node)
}

/// An icon font that draws the word in it.
pub fn is_ligature(node: Node) -> bool {
    node.attribute("class").is_some_and(|classes| classes.contains("material-"))
        && is_a(node, Marker::LigatureStyle)
}

/// A select widget, whose text is its present choice.
pub fn is_chooser(node: Node) -> bool {
    node.attribute("role") == Some("combobox") || is_select(node)
}

/// A library's select, as against a date picker or a search box, which are comboboxes too.
pub fn is_select(node: Node) -> bool {
    node.subtree().len() <= 80
        && is_a(node, Marker::Select)
        && node.subtree().any(|each| each.tag() == "input" && each.input_type() != "checkbox")
}

pub fn has_own_text(node: Node) -> bool {
    node.children().any(Node::is_filled_text)
}

pub fn tidy(text: &str) -> String {
    let text = collapse(text);
    let Some((end, _)) = text.char_indices().nth(MAX_TEXT) else { return text };
    let digest = fnv(fold(&text[end..]).bytes());
    format!("{}…{digest:08x}", &text[..end])
}

/// All the texts in `node` but its badges, as one.
pub fn plain_text(node: Node) -> String {
    let found = pieces(node, 6);
    let texts: Vec<_> =
        found.iter().filter(|piece| piece.part != Part::Aside).map(|piece| &*piece.text).collect();
    tidy(&texts.join(" "))
}

/// What only its class calls a title may hold a subtitle too.
pub fn heading_text(heading: Node) -> String {
    match heading_level(heading) {
        Some(7) => pieces(heading, 1).pop().map(|piece| piece.text).unwrap_or_default(),
        _ => plain_text(heading),
    }
}

/// The first `limit` siblings before `node`, nearest first.
pub fn before(node: Node<'_>, limit: usize) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(previous(node), |each| previous(*each))
        .filter(|each| is_something(*each))
        .take(limit)
}

/// The first `limit` siblings after `node`.
pub fn after(node: Node<'_>, limit: usize) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(next(node), |each| next(*each)).filter(|each| is_something(*each)).take(limit)
}

fn is_something(node: Node) -> bool {
    node.text().map_or(node.has(Flag::Rendered), |text| !fold(text).is_empty())
}

fn previous(node: Node<'_>) -> Option<Node<'_>> {
    let parent = node.parent()?;
    node.dom().node(node.index() - 1).lineage().take_while(|each| *each != parent).last()
}

fn next(node: Node<'_>) -> Option<Node<'_>> {
    let (parent, index) = (node.parent()?, node.index() + node.subtree().len());
    (index < parent.index() + parent.subtree().len()).then(|| node.dom().node(index))
}
