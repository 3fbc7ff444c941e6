//! Where a drag ended, in the page as it was before the drag began, which is where replay looks for it.

use cuecast_protocol::Rect;

use crate::control::is_called;
use crate::dom::{Dom, Flag, Handle, Node};
use crate::libraries::Marker;
use crate::role::role;
use crate::text::visible_text;

/// A thicker thing that is called a slider is a carousel.
const MAX_TRACK_THICKNESS: f64 = 48.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DropTarget {
    pub destination: Handle,
    /// For an element that was moved within its own container: where its middle ended, in thousandths of that box.
    pub at: Option<[u16; 2]>,
}

/// `point` and `ended`, the dragged element's last box, are measured on the page and not in the viewport. `under`
/// are the elements that lay at the point by then, topmost first.
pub fn drop_place(
    dom: &Dom,
    source: Handle,
    point: [f64; 2],
    under: &[Handle],
    ended: Rect,
) -> Option<DropTarget> {
    let source = dom.by_handle(source)?;
    let in_viewport = |[x, y]: [f64; 2]| [x - dom.scroll[0], y - dom.scroll[1]];
    let point = in_viewport(point);
    let is_candidate = |node: &Node| {
        node.is_visible()
            && !node.has(Flag::IgnoresPointer)
            && !source.contains(*node)
            && holds(node.rect(), point)
    };
    // A list that sorts itself during the drag has moved the item that was there, so only its container is hit.
    let hit =
        under.iter().filter_map(|handle| dom.by_handle(*handle)).find(is_candidate).unwrap_or(dom.root());
    let innermost = hit.subtree().rev().filter(|node| node.is_element()).find(is_candidate);
    if let Some(other) = innermost.filter(|node| !node.contains(source) && !is_in_slider(source)) {
        return Some(DropTarget { destination: other.handle(), at: None });
    }
    let middle = in_viewport([ended.x + ended.width / 2.0, ended.y + ended.height / 2.0]);
    let has_moved = ended.width > 0.0
        && (middle[0] - centre(source.rect())[0]).hypot(middle[1] - centre(source.rect())[1]) > 2.0;
    let [x, y] = if has_moved { middle } else { point };
    let is_container = |node: &Node| {
        let rect = node.rect();
        let is_larger = rect.width * rect.height > 0.0
            && rect.width.max(rect.height) > 2.0 * source.rect().width.min(source.rect().height);
        node.is_visible() && is_larger && holds(rect, [x, y])
    };
    let container = source.ancestors().find(is_container)?;
    let rect = container.rect();
    let thousandths =
        |offset: f64, length: f64| (offset / length * 1_000.0).round().clamp(0.0, 1_000.0) as u16;
    let at = [thousandths(x - rect.x, rect.width), thousandths(y - rect.y, rect.height)];
    Some(DropTarget { destination: container.handle(), at: Some(at) })
}

/// Where on it a press lands decides the value.
pub fn is_slider_track(node: Node) -> bool {
    let Rect { width, height, .. } = node.rect();
    let (length, thickness) = (width.max(height), width.min(height));
    let is_thin = thickness <= MAX_TRACK_THICKNESS && length > 3.0 * thickness;
    // A side menu is often called a slider too.
    is_thin && is_in_slider(node) && visible_text(node).is_empty()
}

fn is_in_slider(node: Node) -> bool {
    node.lineage().take(3).any(|each| role(each) == "slider" || is_called(each, Marker::Slider))
}

fn centre(rect: Rect) -> [f64; 2] {
    [rect.x + rect.width / 2.0, rect.y + rect.height / 2.0]
}

/// A described box is rounded to whole pixels.
fn holds(rect: Rect, [x, y]: [f64; 2]) -> bool {
    (rect.x - 1.0..=rect.x + rect.width + 1.0).contains(&x)
        && (rect.y - 1.0..=rect.y + rect.height + 1.0).contains(&y)
}
