//! The banner or dialog that an element is in.

use crate::dom::{Flag, Node};
use crate::question::Overlay;
use crate::text::visible_text;

/// The nearest dialog or fixed box around `node`, or else the outermost box that floats. With `or_frame`, a frame that
/// has none is itself the overlay.
pub fn overlay_around(node: Node, or_frame: bool) -> Option<Overlay> {
    let is_dialog = |each: &Node| {
        each.tag() == "dialog" || each.attribute("role").is_some_and(|role| role.ends_with("dialog"))
    };
    let overlay = node
        .ancestors()
        .find(|each| is_dialog(each) || each.has(Flag::Fixed))
        .or_else(|| node.ancestors().filter(|each| each.has(Flag::Floating)).last())
        .or_else(|| or_frame.then(|| node.dom().root()))?;
    Some(Overlay {
        text: visible_text(overlay),
        inside: overlay.subtree().filter(|each| each.is_element()).map(Node::handle).collect(),
        around: overlay.ancestors().map(Node::handle).collect(),
    })
}
