//! The parents of a tree item, whether the tree is nested or drawn flat with indents.

use std::rc::Rc;

use super::Page;
use super::pieces::{Part, pieces};
use crate::dom::Node;
use crate::locator::language::terms::is_command;
use crate::structure::trees::{first_text, flat_list, flat_parents, is_item, parent_among};

/// The nearest parents say enough, and bound the work on a deep tree.
const MAX_PARENTS: usize = 6;

/// A tree item or list item inside another.
pub fn is_nested_item(node: Node) -> bool {
    parent_item(node).is_some()
}

/// Whether `node` belongs to an item that is nested in `item`.
pub fn is_in_child_item(node: Node, item: Node) -> bool {
    is_link(item)
        && node.lineage().take_while(|each| *each != item).any(|each| is_link(each) && is_nested_item(each))
}

fn is_link(node: Node) -> bool {
    matches!(node.tag(), "li" | "details") || is_item(node)
}

fn parent_item(node: Node<'_>) -> Option<Node<'_>> {
    if !is_link(node) {
        return None;
    }
    // An item's own row is often another element that is also called an item.
    let is_parent =
        |each: &Node| is_link(*each) && first_text(*each).is_some_and(|text| !node.contains(text));
    node.ancestors().take(4).find(is_parent)
}

impl<'a> Page<'a> {
    /// The labels of the items above the one that `node` is in, outermost first.
    pub fn branch(&self, node: Node<'a>) -> Vec<String> {
        let mut within = node.lineage().take_while(|each| self.layer(*each).is_none());
        let parent = |item: &Node<'a>| parent_item(*item).or_else(|| self.flat_parent(*item));
        let first = within.find_map(|each| is_link(each).then(|| parent(&each)).flatten());
        let mut labels: Vec<_> =
            std::iter::successors(first, parent).take(MAX_PARENTS).filter_map(label).collect();
        labels.reverse();
        labels
    }

    fn flat_parent(&self, item: Node<'a>) -> Option<Node<'a>> {
        let list = flat_list(item)?;
        parent_among(&self.known.flat_trees.get(list, || Rc::new(flat_parents(list))), item)
    }
}

fn label(item: Node) -> Option<String> {
    let mut found = pieces(item, 4).into_iter();
    let is_name = |piece: &super::pieces::Piece| {
        piece.part != Part::Aside && !(piece.holder.tag() == "button" && is_command(&piece.text))
    };
    found.find(is_name).map(|piece| piece.text)
}
