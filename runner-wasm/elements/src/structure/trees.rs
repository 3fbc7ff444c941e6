//! The items of a tree, and which is under which where only their indents say so.

use super::rows::is_row;
use crate::dom::{Flag, Node};
use crate::libraries::{self, Marker, is_a, is_called};

/// Text that begins less than this many pixels further in is no deeper.
pub const LEAST_INDENT: i32 = 8;
const MAX_WRAPPERS: usize = 3;

pub fn is_item(node: Node) -> bool {
    let says_tree = || node.attribute("class").is_some_and(|classes| classes.contains("tree"));
    node.attribute("role") == Some("treeitem")
        || (says_tree() && is_a(node, Marker::TreeNode) && is_called(node, Marker::Tree))
        || (is_row(node) && stated_level(node).is_some())
}

pub fn first_text(item: Node<'_>) -> Option<Node<'_>> {
    item.subtree().find(|each| {
        each.text().is_some_and(|text| text.contains(char::is_alphanumeric)) && each.is_visible()
    })
}

/// Where an item's first text begins.
pub fn indent(item: Node) -> Option<i32> {
    Some(first_text(item)?.parent()?.rect().x as i32)
}

/// The element that has `item` and the other items of its flat tree as children, each perhaps in a wrapper.
pub fn flat_list(item: Node<'_>) -> Option<Node<'_>> {
    let has_levels =
        |list: &Node| list.child_elements().next().is_some_and(|first| stated_level(first).is_some());
    let mut around = item.ancestors().take(MAX_WRAPPERS);
    match is_item(item) {
        true => around.find(|each| each.child_elements().nth(1).is_some()),
        false => item.parent().filter(has_levels),
    }
}

/// Each item of a flat tree that has a parent, with that parent, in document order.
pub fn flat_parents(list: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let children = list.child_elements().filter(|each| each.has(Flag::Rendered));
    let mut items: Vec<_> = children.map(unwrapped).collect();
    // A virtual list reuses its elements, and may keep them in any order.
    items.sort_by_key(|item| item.rect().y as i32);
    let is_stated = items.iter().any(|item| stated_level(*item).is_some());
    let has_units = items.iter().any(|item| indent_units(*item) > 0);
    let (mut open, mut found): (Vec<(Node, i32)>, Vec<_>) = Default::default();
    for item in items {
        let depth = match () {
            () if is_stated => LEAST_INDENT * stated_level(item).unwrap_or(0),
            () if has_units => LEAST_INDENT * indent_units(item),
            () => indent(item).unwrap_or(0),
        };
        while open.pop_if(|(_, outer)| depth < *outer + LEAST_INDENT).is_some() {}
        found.extend(open.last().map(|&(parent, _)| (item, parent)));
        open.push((item, depth));
    }
    found.sort_by_key(|(item, _)| item.index());
    found
}

pub fn parent_among<'a>(parents: &[(Node<'a>, Node<'a>)], item: Node) -> Option<Node<'a>> {
    parents.binary_search_by_key(&item.index(), |(child, _)| child.index()).ok().map(|at| parents[at].1)
}

fn unwrapped(child: Node<'_>) -> Node<'_> {
    let inner = std::iter::successors(Some(child), |each| {
        each.child_elements().next().filter(|_| each.child_elements().nth(1).is_none())
    });
    inner.take(MAX_WRAPPERS).find(|each| is_item(*each)).unwrap_or(child)
}

fn stated_level(item: Node) -> Option<i32> {
    let by_class = || item.classes().find_map(|class| class.rsplit_once("level-")).map(|(_, level)| level);
    libraries::attribute(item, Marker::Level).or_else(by_class)?.parse().ok()
}

fn indent_units(item: Node) -> i32 {
    let is_unit = |each: &Node| {
        each.children().next().is_none()
            && is_a(*each, Marker::IndentUnit)
            && is_called(*each, Marker::Indent)
    };
    item.subtree().take(64).filter(is_unit).count() as i32
}
