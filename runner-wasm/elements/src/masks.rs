//! The boxes to paint over before a screenshot leaves the browser.

use cuecast_protocol::{Rect, credential};

use crate::aria::is_credential;
use crate::dom::{Dom, Node};
use crate::redact::{Redactor, find_in_page, with_passwords_in};
use crate::text::{self, Side};

/// The boxes of password fields, and of the smallest elements that show a token, a secret or a part of one.
pub fn masks(dom: &Dom, redactor: &Redactor) -> Vec<Rect> {
    let redactor = with_passwords_in(redactor, dom);
    let texts = find_in_page(&redactor, dom).into_iter().map(|piece| dom.node(piece.node));
    let holders =
        texts.filter(|text| text.is_visible()).chain(texts_with_tokens(dom)).filter_map(Node::parent);
    let shows = |node: &Node| (is_credential(*node) && node.is_visible()) || shows_secret(*node, &redactor);
    let mut boxes: Vec<_> = dom.elements().filter(shows).chain(holders).flat_map(boxes_of).collect();
    boxes.dedup();
    boxes
}

/// A list of tokens may be called that only in the title.
fn texts_with_tokens(dom: &Dom) -> Vec<Node<'_>> {
    let (mut page, mut starts) = (format!("{}\n", dom.title), Vec::new());
    for node in dom.root().subtree().filter(|node| node.text().is_some() && node.is_visible()) {
        starts.push((page.len(), node));
        page.extend([node.text().unwrap_or_default(), "\n"]);
    }
    let holder =
        |at: usize| starts[..starts.partition_point(|(start, _)| *start <= at)].last().map(|(_, node)| *node);
    credential::shown_tokens(&page).into_iter().filter_map(|token| holder(token.start)).collect()
}

/// Whether an element shows a secret other than in its text nodes.
fn shows_secret(node: Node, redactor: &Redactor) -> bool {
    if redactor.is_empty() || !node.is_displayed() {
        return false;
    }
    let holds_secret = |shown: &str| {
        redactor.holds_secret(shown) || redactor.holds_secret(&text::transform(node, shown, None))
    };
    let mut generated =
        [Side::Before, Side::After].into_iter().filter_map(|side| text::generated(node, side));
    let is_field_text = || {
        let value = node.value().filter(|_| !matches!(node.input_type(), "checkbox" | "radio"));
        [value, node.attribute("placeholder")].into_iter().flatten().any(holds_secret)
            || (node.tag() == "select" && holds_secret(&text::chosen_labels(node)))
    };
    generated.any(|content| holds_secret(&content.shown)) || (node.is_visible() && is_field_text())
}

fn boxes_of(node: Node) -> impl Iterator<Item = Rect> {
    // An element without a box, such as a slot, draws its text in an ancestor's.
    let drawn = node.lineage().find(|each| each.is_visible() || each.overflow_rect().is_some());
    let boxes = drawn.into_iter().flat_map(|each| [Some(each.rect()), each.overflow_rect()]).flatten();
    boxes.filter(|rect| rect.width > 0.0 && rect.height > 0.0)
}
