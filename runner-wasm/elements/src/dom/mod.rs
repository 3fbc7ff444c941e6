//! The probe's description of a frame, as a tree that can be asked questions.
//!
//! `extension/probe/describe.js` writes it: the flat tree (open shadow roots entered, slots filled) in document
//! order, with one JSON array for each node.

mod edit;

use std::collections::HashMap;
use std::sync::OnceLock;

use cuecast_protocol::Rect;
use serde::{Deserialize, Serialize};

#[rustfmt::skip]
const INPUT_TYPES: [&str; 21] = [
    "button", "checkbox", "color", "date", "datetime-local", "email", "file", "hidden", "image", "month", "number",
    "password", "radio", "range", "reset", "search", "submit", "tel", "time", "url", "week",
];

/// Names an element for as long as its document lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Handle(pub u32);

// `Flag`, generated from `extension/probe/flags.js`.
include!(concat!(env!("OUT_DIR"), "/flag.rs"));

#[derive(Clone, Debug, Deserialize)]
pub struct Dom {
    pub url: String,
    pub title: String,
    /// Width and height.
    pub viewport: [f64; 2],
    /// How far the page is scrolled, right and down.
    pub scroll: [f64; 2],
    /// The year, month and day by the page's clock.
    #[serde(default)]
    pub today: [u16; 3],
    nodes: Vec<Record>,
    /// For each node, the index after its last descendant.
    #[serde(skip)]
    ends: Vec<usize>,
    #[serde(skip)]
    clipping: Vec<Clipping>,
    #[serde(skip)]
    by_id: HashMap<(u32, String), usize>,
    /// Kept for `aria::is_credential`, which needs every label of the page.
    #[serde(skip)]
    pub(crate) credential_fields: OnceLock<Vec<usize>>,
}

/// What an element without width or height that hides its overflow does to the nodes in it.
#[derive(Clone, Copy, Debug, Default)]
struct Clipping {
    /// Nothing of the node or its ordinary content shows.
    content: bool,
    /// Nor do its absolutely positioned descendants.
    floating: bool,
}

/// Read from an array. A text node's stops after `text`.
#[derive(Clone, Debug, Deserialize)]
struct Record {
    /// The root's is its own index.
    parent: usize,
    /// An element's tag in lower case, or a text node's text.
    text: String,
    #[serde(default)]
    handle: Handle,
    #[serde(default)]
    flags: u32,
    #[serde(default)]
    rect: [i32; 4],
    /// Names and values, alternating.
    #[serde(default)]
    attributes: Vec<String>,
    #[serde(default)]
    extra: Option<Box<Extra>>,
}

/// What few elements have.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Extra {
    /// A field's current value.
    pub value: Option<String>,
    /// The computed `content` of `::before` and `::after`.
    pub before: Option<String>,
    pub after: Option<String>,
    pub text_transform: Option<String>,
    /// The background colour that its `style` attribute gives it.
    pub colour: Option<String>,
    /// The box of its content, where its own text runs out of its box.
    pub overflow: Option<[i32; 4]>,
    /// The handle of the shadow host in whose tree its ids count, or 0 for the document.
    pub scope: u32,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    dom: &'a Dom,
    index: usize,
}

/// A place in a walk through the tree.
#[derive(Clone, Copy)]
pub enum Edge<'a> {
    Open(Node<'a>),
    Close(Node<'a>),
}

impl Dom {
    pub fn parse(description: &str) -> Result<Self, String> {
        let mut dom: Self = serde_json::from_str(description)
            .map_err(|error| format!("the description is malformed at column {}", error.column()))?;
        if !dom.is_tree() {
            return Err("the description is not a tree".into());
        }
        dom.index();
        Ok(dom)
    }

    /// Whether each node's parent is an element that is still open where the node stands.
    fn is_tree(&self) -> bool {
        let mut open = vec![0];
        let follows_parent = |(index, record): (usize, &Record)| {
            while open.pop_if(|last| *last != record.parent).is_some() {}
            let has_parent = !open.is_empty() && self.node(record.parent).is_element();
            open.push(index);
            has_parent
        };
        !self.nodes.is_empty() && self.nodes.iter().enumerate().all(follows_parent)
    }

    fn index(&mut self) {
        self.ends = (1..=self.nodes.len()).collect();
        for (index, record) in self.nodes.iter().enumerate().skip(1).rev() {
            self.ends[record.parent] = self.ends[record.parent].max(self.ends[index]);
        }
        self.clipping = Vec::with_capacity(self.nodes.len());
        for index in 0..self.nodes.len() {
            let clipping = self.root().at(index).clipping();
            self.clipping.push(clipping);
        }
        self.index_ids();
    }

    fn index_ids(&mut self) {
        let mut by_id = HashMap::new();
        for node in self.elements() {
            if let Some(id) = node.attribute("id") {
                by_id.entry((node.scope(), id.to_owned())).or_insert(node.index);
            }
        }
        self.by_id = by_id;
    }

    pub fn root(&self) -> Node<'_> {
        Node { dom: self, index: 0 }
    }

    /// Every element, in document order.
    pub fn elements(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.root().subtree().filter(|node| node.is_element())
    }

    /// The node with this [`Node::index`].
    pub fn node(&self, index: usize) -> Node<'_> {
        self.root().at(index)
    }

    /// The page as it would be with these elements `display: none`.
    pub fn with_hidden(&self, handles: impl Iterator<Item = Handle>) -> Self {
        let mut dom = self.clone();
        for hidden in handles.filter_map(|handle| self.by_handle(handle)).flat_map(Node::subtree) {
            dom.nodes[hidden.index].flags &= !(Flag::Rendered as u32);
        }
        dom
    }

    pub fn is_pruned(&self) -> bool {
        self.elements().any(|node| node.has(Flag::Pruned))
    }

    pub fn by_handle(&self, handle: Handle) -> Option<Node<'_>> {
        self.elements().find(|node| node.handle() == handle)
    }
}

impl<'a> Node<'a> {
    fn record(self) -> &'a Record {
        &self.dom.nodes[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { dom: self.dom, index }
    }

    fn clipping(self) -> Clipping {
        let outer = self.parent().map(|parent| self.dom.clipping[parent.index]).unwrap_or_default();
        let is_clipped = match (self.has(Flag::Fixed), self.has(Flag::Floating)) {
            (true, _) => false,
            (_, true) => outer.floating,
            _ => outer.content,
        };
        // The overflow of these two belongs to the viewport.
        let clips =
            self.has(Flag::Clips) && !self.has(Flag::Inline) && !matches!(self.tag(), "html" | "body");
        let content = is_clipped || (clips && !self.has_box());
        Clipping { content, floating: if self.has(Flag::Positioned) { content } else { outer.floating } }
    }

    fn has_box(self) -> bool {
        self.record().rect[2] > 0 && self.record().rect[3] > 0
    }

    pub fn dom(self) -> &'a Dom {
        self.dom
    }

    /// Its place in document order.
    pub fn index(self) -> usize {
        self.index
    }

    pub fn handle(self) -> Handle {
        self.record().handle
    }

    pub fn is_element(self) -> bool {
        self.handle() != Handle(0)
    }

    /// Empty for a text node.
    pub fn tag(self) -> &'a str {
        if self.is_element() { &self.record().text } else { "" }
    }

    /// A text node's text.
    pub fn text(self) -> Option<&'a str> {
        (!self.is_element()).then_some(self.record().text.as_str())
    }

    /// A text node that is more than white space.
    pub fn is_filled_text(self) -> bool {
        self.text().is_some_and(|text| !text.trim().is_empty())
    }

    pub fn is_shown_text(self) -> bool {
        self.is_filled_text() && self.is_visible()
    }

    /// Whether its `role` attribute is exactly one of these.
    pub fn states_role(self, roles: &[&str]) -> bool {
        self.attribute("role").is_some_and(|role| roles.contains(&role))
    }

    pub fn has(self, flag: Flag) -> bool {
        self.record().flags & flag as u32 != 0
    }

    /// Its box in the frame's viewport.
    pub fn rect(self) -> Rect {
        rect_from(self.record().rect)
    }

    /// The box of its content, where its own text runs out of [`Node::rect`].
    pub fn overflow_rect(self) -> Option<Rect> {
        self.extra()?.overflow.map(rect_from)
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.record().attributes.chunks_exact(2).map(|pair| (pair[0].as_str(), pair[1].as_str()))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|(each, _)| *each == name).map(|(_, value)| value)
    }

    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }

    pub fn extra(self) -> Option<&'a Extra> {
        self.record().extra.as_deref()
    }

    /// A field's current value.
    pub fn value(self) -> Option<&'a str> {
        self.extra()?.value.as_deref()
    }

    fn scope(self) -> u32 {
        self.extra().map_or(0, |extra| extra.scope)
    }

    /// The element that `id` names in this element's own document or shadow root.
    pub fn by_id(self, id: &str) -> Option<Self> {
        self.dom.by_id.get(&(self.scope(), id.to_owned())).map(|&index| self.at(index))
    }

    /// It has a box, and is neither `display: none`, `visibility: hidden` nor clipped to nothing. Text goes by its
    /// parent's style.
    pub fn is_visible(self) -> bool {
        let is_drawn = match self.parent() {
            Some(parent) if !self.is_element() => parent.is_displayed() && parent.draws_text_children(),
            _ => self.is_displayed() && self.has_box(),
        };
        is_drawn && !self.dom.clipping[self.index].content
    }

    /// An element that is neither `display: none` nor `visibility: hidden`, whatever its size.
    pub fn is_displayed(self) -> bool {
        self.has(Flag::Rendered) && !self.has(Flag::VisibilityHidden)
    }

    fn draws_text_children(self) -> bool {
        match self.tag() {
            "textarea" | "select" | "iframe" | "canvas" | "video" | "audio" | "progress" | "meter" => false,
            "details" => self.attribute("open").is_some(),
            _ => true,
        }
    }

    /// An `<input>`'s `type` keyword in lower case, which is `text` by default. Empty for other elements.
    pub fn input_type(self) -> &'static str {
        if self.tag() != "input" {
            return "";
        }
        let written = self.attribute("type").unwrap_or_default();
        INPUT_TYPES.into_iter().find(|known| known.eq_ignore_ascii_case(written)).unwrap_or("text")
    }

    /// Whether an attribute such as `aria-hidden` says `true`.
    pub fn is_true(self, attribute: &str) -> bool {
        self.attribute(attribute).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The elements that an attribute such as `aria-labelledby` names.
    pub fn referenced_by(self, attribute: &str) -> impl Iterator<Item = Self> + use<'a> {
        let ids = self.attribute(attribute).unwrap_or_default().split_ascii_whitespace();
        ids.filter_map(move |id| self.by_id(id))
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.record().parent))
    }

    /// From its parent up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// From itself up to the root.
    pub fn lineage(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// Its child elements and text.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let end = self.dom.ends[self.index];
        let within = move |index: usize| (index < end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(self.dom.ends[child.index]))
    }

    pub fn child_elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_element())
    }

    /// Itself, then every element and text beneath it, in document order.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (self.index..self.dom.ends[self.index]).map(move |index| self.at(index))
    }

    /// The start and the end of each node in its subtree, in document order. It needs no stack.
    pub fn edges(self) -> impl Iterator<Item = Edge<'a>> {
        std::iter::successors(Some(Edge::Open(self)), move |edge| match *edge {
            Edge::Open(node) => Some(node.children().next().map_or(Edge::Close(node), Edge::Open)),
            Edge::Close(node) if node == self => None,
            Edge::Close(node) => {
                let (parent, next) = (node.parent()?, self.dom.ends[node.index]);
                Some(if next < self.dom.ends[parent.index] {
                    Edge::Open(self.at(next))
                } else {
                    Edge::Close(parent)
                })
            }
        })
    }

    /// True also for itself.
    pub fn contains(self, other: Self) -> bool {
        (self.index..self.dom.ends[self.index]).contains(&other.index)
    }

    /// FNV-1a over the UTF-16 of its own text children without ASCII white space, as `ownTextHash` in the probe.
    /// Take it before the page is masked.
    pub fn own_text_hash(self) -> u32 {
        let units = self.children().filter_map(Node::text).flat_map(str::encode_utf16);
        fnv(units.filter(|&unit| unit > 32))
    }
}

/// FNV-1a. Stored cases hold such hashes, so it cannot change.
pub fn fnv(units: impl Iterator<Item: Into<u32>>) -> u32 {
    units.fold(0x811c_9dc5, |hash: u32, unit| (hash ^ unit.into()).wrapping_mul(0x0100_0193))
}

/// Of nodes in document order, those that are inside no other.
pub fn outermost<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Vec<Node<'a>> {
    let mut nodes: Vec<_> = nodes.collect();
    nodes.dedup_by(|next, kept| kept.contains(*next));
    nodes
}

fn rect_from(numbers: [i32; 4]) -> Rect {
    let [x, y, width, height] = numbers.map(f64::from);
    Rect { x, y, width, height }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Node<'_> {}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "<{}>@{}", self.tag(), self.index)
    }
}
