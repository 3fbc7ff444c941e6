//! Scrolling lists that render only the items in view.

use cuecast_protocol::{Clue, ClueKind, Evidence};

use super::matching::layers::is_recorded_layer;
use super::observe::{Page, stable};
use crate::dom::{Flag, Node};

/// A list whose text covers less of its height than this has left items out.
const RENDERED_SHARE: f64 = 0.75;

/// What the scrolling list around an element is known by. A list with no marks gets its tag.
pub fn clues(node: Node) -> Vec<Clue> {
    let Some(list) = node.ancestors().find(|each| scrolls(*each)) else { return Vec::new() };
    marks(list).take(2).map(|mark| Clue(ClueKind::List, mark.to_owned())).collect()
}

/// The list on this page that may render the recorded element at another scroll position.
pub fn scroller<'a>(page: &Page<'a>, recorded: &Evidence) -> Option<Node<'a>> {
    let was_in_list = recorded.first(ClueKind::List).is_some();
    if !was_in_list && recorded.scopes.is_empty() {
        return None;
    }
    let is_in_same_layer = |list: &Node<'a>| is_recorded_layer(recorded, page.layer_scope(*list).as_deref());
    let similarity = |list: &Node| {
        marks(*list).filter(|mark| recorded.all(ClueKind::List).any(|own| own == *mark)).count()
    };
    let lists = page.dom.elements().filter(|each| scrolls(*each) && each.is_visible());
    lists.filter(|list| is_partial(*list)).filter(is_in_same_layer).rev().max_by_key(similarity)
}

fn scrolls(node: Node) -> bool {
    node.has(Flag::Scrolls) && !matches!(node.tag(), "html" | "body" | "select" | "textarea")
}

fn marks(list: Node<'_>) -> impl Iterator<Item = &str> {
    stable::test_id(list).into_iter().chain(stable::id(list)).chain(stable::classes(list)).chain([list.tag()])
}

/// Whether a list keeps room, with a tall box or spacers, for items that are not there.
fn is_partial(list: Node) -> bool {
    let extent = |nodes: &mut dyn Iterator<Item = Node>| {
        let edges = nodes.map(Node::rect).map(|rect| (rect.y, rect.y + rect.height));
        edges
            .reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
            .map_or(0.0, |(top, bottom)| bottom - top)
    };
    let whole = extent(
        &mut list
            .subtree()
            .skip(1)
            .filter(|each| each.is_element() && each.has(Flag::Rendered) && each.rect().height > 0.0),
    );
    let mut holders = list.subtree().filter(|each| each.is_shown_text()).filter_map(Node::parent);
    extent(&mut holders) < whole * RENDERED_SHARE && whole > list.rect().height
}
