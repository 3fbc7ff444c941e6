//! The elements of one fake document. An element keeps its handle for as long as the document lives.

use std::cell::OnceCell;

use cuecast_elements::dom::{Dom, Flag, Node};
use cuecast_elements::{Handle, test_page};
use scraper::{ElementRef, Html, Selector};

use crate::host::Point;

pub struct Tree {
    html: Html,
    pub focused: Option<Handle>,
    /// Dropped at every change.
    laid_out: OnceCell<Dom>,
}

impl Tree {
    pub fn parse(html: &str) -> Self {
        let html = Html::parse_document(&format!("<!doctype html>{html}"));
        Self { html, focused: None, laid_out: OnceCell::new() }
    }

    /// Nodes are numbered in the order in which they were made.
    fn handle_of(&self, element: ElementRef) -> Handle {
        Handle(self.html.tree.nodes().take_while(|node| node.id() != element.id()).count() as u32)
    }

    fn element(&self, handle: Handle) -> ElementRef<'_> {
        self.html.tree.nodes().nth(handle.0 as usize).and_then(ElementRef::wrap).expect("it names an element")
    }

    pub fn newest(&self) -> Handle {
        Handle(self.html.tree.nodes().len() as u32)
    }

    pub fn select(&self, css: &str) -> Vec<Handle> {
        let selector = Selector::parse(css).expect("the selector is valid");
        let elements = self.html.root_element().descendent_elements();
        elements.filter(|each| selector.matches(each)).map(|each| self.handle_of(each)).collect()
    }

    pub fn first(&self, css: &str) -> Handle {
        *self.select(css).first().unwrap_or_else(|| panic!("nothing in the page matches `{css}`"))
    }

    /// As the probe writes it, with the elements that match `css` marked.
    pub fn describe(&self, url: &str, css: Option<&str>) -> String {
        let matched = css.map(|css| self.select(css)).unwrap_or_default();
        test_page::describe(&self.html, url, &|element, _| {
            let handle = self.handle_of(element);
            let states =
                [(Flag::Matched, matched.contains(&handle)), (Flag::Focused, self.focused == Some(handle))];
            (handle, states.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).collect())
        })
    }

    pub fn dom(&self) -> &Dom {
        self.laid_out.get_or_init(|| Dom::parse(&self.describe("", None)).expect("it is well formed"))
    }

    /// `None` if it has left the page.
    pub fn node(&self, handle: Handle) -> Option<Node<'_>> {
        self.dom().by_handle(handle)
    }

    /// The element and its ancestors.
    pub fn path(&self, handle: Handle) -> Vec<Handle> {
        self.node(handle).into_iter().flat_map(Node::lineage).map(Node::handle).collect()
    }

    /// The path of the topmost element at a point. What floats is above the rest, and later is above earlier.
    pub fn hit(&self, Point { x, y }: Point) -> Vec<Handle> {
        let is_hit = |node: &Node| {
            let rect = node.rect();
            let is_inside =
                (rect.x..rect.x + rect.width).contains(&x) && (rect.y..rect.y + rect.height).contains(&y);
            is_inside && node.is_visible() && !node.has(Flag::IgnoresPointer)
        };
        let floats = |node: &Node| node.lineage().any(|each| each.has(Flag::Floating));
        self.path(
            self.dom().elements().filter(is_hit).max_by_key(floats).unwrap_or(self.dom().root()).handle(),
        )
    }

    pub fn text(&self, handle: Handle) -> String {
        self.element(handle).text().collect()
    }

    pub fn value(&self, handle: Handle) -> String {
        match self.element(handle) {
            input if input.value().name() == "input" => input.attr("value").unwrap_or_default().to_owned(),
            _ => self.text(handle),
        }
    }

    pub fn set_value(&mut self, handle: Handle, value: &str) {
        match self.element(handle).value().name() {
            "input" => self.set_attribute(handle, "value", Some(value)),
            _ => self.set_content(handle, &value.replace('&', "&amp;").replace('<', "&lt;")),
        }
    }

    /// Selectors go on seeing the `id` and `class` that they first saw.
    pub fn set_attribute(&mut self, handle: Handle, name: &str, value: Option<&str>) {
        // The parser is the only way to an attribute's name that `scraper` offers.
        let sample = Html::parse_fragment(&format!("<i {name}>"));
        let key = sample.root_element().child_elements().next().unwrap().value().attrs[0].0.clone();
        let id = self.element(handle).id();
        if let scraper::Node::Element(element) = self.html.tree.get_mut(id).unwrap().value() {
            element.attrs.retain(|(each, _)| *each != key);
            element.attrs.extend(value.map(|value| (key, value.into())));
            element.attrs.sort_by(|one, other| one.0.cmp(&other.0));
        }
        self.laid_out.take();
    }

    pub fn append(&mut self, parent: Handle, html: &str) {
        let (parent, tree) = (self.element(parent).id(), &mut self.html.tree);
        let wrapper = tree.extend_tree(Html::parse_fragment(html).tree).first_child().unwrap().id();
        tree.get_mut(parent).unwrap().reparent_from_id_append(wrapper);
        self.laid_out.take();
    }

    pub fn set_content(&mut self, parent: Handle, html: &str) {
        let id = self.element(parent).id();
        while let Some(mut child) = self.html.tree.get_mut(id).unwrap().first_child() {
            child.detach();
        }
        self.append(parent, html);
    }

    pub fn remove(&mut self, handle: Handle) {
        let id = self.element(handle).id();
        self.html.tree.get_mut(id).unwrap().detach();
        self.laid_out.take();
    }
}
