//! Labels and accessible names, as HTML-AAM and the Accessible Name computation define them, and the fields that
//! their labels show to be credentials.

mod credential;
mod name;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use credential::{is_concealed, is_credential};

use crate::dom::{Dom, Node};
use crate::text;

/// Computes names. It knows nodes by their index, so it serves a page and its masked copy alike.
pub struct Names {
    labels: HashMap<usize, Vec<usize>>,
    controls: HashMap<usize, usize>,
}

impl Names {
    pub fn new(dom: &Dom) -> Self {
        let labelable: Vec<_> = dom.elements().filter(|node| is_labelable(*node)).map(Node::index).collect();
        let mut names = Self { labels: HashMap::new(), controls: HashMap::new() };
        for label in dom.elements().filter(|node| node.tag() == "label") {
            let control = match label.attribute("for") {
                Some(id) => label.by_id(id).filter(|node| is_labelable(*node)),
                None => {
                    let next = labelable.get(labelable.partition_point(|&index| index < label.index()));
                    next.map(|&index| dom.node(index)).filter(|node| label.contains(*node))
                }
            };
            if let Some(control) = control {
                names.labels.entry(control.index()).or_default().push(label.index());
                names.controls.insert(label.index(), control.index());
            }
        }
        names
    }

    /// The accessible name. A hidden element has the name that it would have if it were shown, because a control
    /// may be hidden behind its label, and because a near miss must be recognised.
    pub fn name(&self, node: Node) -> String {
        name::compute(node, self)
    }

    /// The `<label>` elements of a control, in document order.
    pub fn labels<'a>(&self, control: Node<'a>) -> Vec<Node<'a>> {
        self.labels.get(&control.index()).into_iter().flatten().map(|&at| control.dom().node(at)).collect()
    }

    /// The control of a `<label>`.
    pub fn labelled_by<'a>(&self, label: Node<'a>) -> Option<Node<'a>> {
        self.controls.get(&label.index()).map(|&index| label.dom().node(index))
    }

    /// Every text that labels an element, without generated content: that of `aria-labelledby`, whole and in its
    /// parts, `aria-label`, and each `<label>`.
    pub fn label_texts(&self, node: Node) -> Vec<String> {
        let mut texts: Vec<_> = node.referenced_by("aria-labelledby").map(text::label_text).collect();
        if texts.len() > 1 {
            texts.insert(0, text::collapse(&texts.join(" ")));
        }
        texts.extend(node.attribute("aria-label").map(text::collapse));
        texts.extend(self.labels(node).into_iter().map(text::label_text));
        texts.retain(|text| !text.is_empty());
        texts
    }
}

fn is_labelable(node: Node) -> bool {
    match node.tag() {
        "input" => node.input_type() != "hidden",
        tag => matches!(tag, "button" | "meter" | "output" | "progress" | "select" | "textarea"),
    }
}
