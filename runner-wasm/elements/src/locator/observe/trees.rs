//! The parents of a tree item, whether the tree is nested or drawn flat with indents.

use std::rc::Rc;

use super::Page;
use super::pieces::{Part, pieces};
use super::stable::{is_a, is_called};
use crate::dom::{Flag, Node};
use crate::locator::language::terms::is_command;

/// The nearest parents say enough, and bound the work on a deep tree.
const MAX_PARENTS: usize = 6;

pub fn is_item(node: Node) -> bool {
    let says_tree = || node.attribute("class").is_some_and(|classes| classes.contains("tree"));
    node.attribute("role") == Some("treeitem")
        || (says_tree() && (is_a(node, "treenode") || (is_a(node, "node item") && is_called(node, "tree"))))
        || (super::tables::is_row(node) && stated_level(node).is_some())
}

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

fn first_text(item: Node<'_>) -> Option<Node<'_>> {
    item.subtree().find(|each| {
        each.text().is_some_and(|text| text.contains(char::is_alphanumeric)) && each.is_visible()
    })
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
        let list = item.parent().filter(|_| is_item(item) || item.parent().is_some_and(has_levels))?;
        let parents = self.flat_trees.get(list, || Rc::new(flat_parents(list)));
        parents.binary_search_by_key(&item.index(), |(child, _)| child.index()).ok().map(|at| parents[at].1)
    }
}

fn has_levels(list: Node) -> bool {
    list.child_elements().next().is_some_and(|first| stated_level(first).is_some())
}

/// Each item that has a parent among its siblings, with that parent.
fn flat_parents(list: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let mut open: Vec<(Node, i32)> = Vec::new();
    let mut found = Vec::new();
    let items: Vec<_> = list.child_elements().filter(|each| each.has(Flag::Rendered)).collect();
    let is_stated = items.iter().any(|item| stated_level(*item).is_some());
    let has_units = items.iter().any(|item| indent_units(*item) > 0);
    for item in items {
        let depth = match () {
            () if is_stated => stated_level(item).unwrap_or(0),
            () if has_units => indent_units(item),
            () => first_text(item).and_then(Node::parent).map_or(0, |holder| holder.rect().x as i32 / 8),
        };
        while open.pop_if(|(_, outer)| *outer >= depth).is_some() {}
        found.extend(open.last().map(|&(parent, _)| (item, parent)));
        open.push((item, depth));
    }
    found
}

fn stated_level(item: Node) -> Option<i32> {
    let by_class = || item.classes().find_map(|class| class.rsplit_once("level-")).map(|(_, level)| level);
    let stated = ["aria-level", "data-level", "data-depth"].iter().find_map(|name| item.attribute(name));
    stated.or_else(by_class)?.parse().ok()
}

fn indent_units(item: Node) -> i32 {
    let is_unit =
        |each: &Node| each.children().next().is_none() && is_a(*each, "unit") && is_called(*each, "indent");
    item.subtree().take(64).filter(is_unit).count() as i32
}

fn label(item: Node) -> Option<String> {
    let mut found = pieces(item, 4).into_iter();
    let is_name = |piece: &super::pieces::Piece| {
        piece.part != Part::Aside && !(piece.holder.tag() == "button" && is_command(&piece.text))
    };
    found.find(is_name).map(|piece| piece.text)
}
