//! Tells the hovers that revealed a pressed element from the rest of the pointer's trail.

use cuecast_protocol::Rect;
use serde::Deserialize;

use crate::aria::Names;
use crate::control::{is_interactive, meant_by_pointer};
use crate::dom::{Dom, Flag, Handle, Node};
use crate::role::role;

/// Menus open after a delay, and fade in.
const LONGEST_DELAY_MS: f64 = 1_000.0;
/// One that loads its items takes longer, while the pointer waits.
const LONGEST_WAIT_MS: f64 = 5_000.0;
/// The probe sees an element somewhat after it came into view, when the pointer may have moved on.
const LOOKING_LAG_MS: f64 = 150.0;
const MAX_POPUP_GAP: f64 = 24.0;
const MAX_TRIGGER_HEIGHT: f64 = 120.0;
const MAX_HOLDER_HEIGHT: f64 = 500.0;
const MAX_NESTING: usize = 5;

/// Since the last press. Times are in milliseconds.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Trail {
    pub stops: Vec<Stop>,
    /// When each element came into view, for those around the stops and the pressed element.
    pub shown: Vec<(Handle, f64)>,
    pub pressed_before: Option<Handle>,
}

/// The pointer came onto an element.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Stop {
    pub handle: Handle,
    /// The outermost element that it was not in before.
    pub entered: Handle,
    pub at: f64,
    /// False if the pointer is still where it last pressed, and it is the page that has changed under it.
    pub moved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hover {
    pub trigger: Handle,
    pub revealed: Handle,
}

/// In the order in which they are needed.
pub fn hovers(dom: &Dom, pressed: Handle, trail: &Trail) -> Vec<Hover> {
    let names = Names::new(dom);
    let reader = Reader {
        names: &names,
        trail,
        pressed_before: trail.pressed_before.and_then(|each| dom.by_handle(each)),
    };
    let first =
        dom.by_handle(pressed).and_then(|node| reader.cause(node).or_else(|| reader.row_action(node)));
    let chain = std::iter::successors(first, |(trigger, _)| reader.cause(*trigger)).take(MAX_NESTING);
    let mut found: Vec<_> = chain
        .map(|(trigger, revealed)| Hover { trigger: trigger.handle(), revealed: revealed.handle() })
        .collect();
    found.reverse();
    found
}

struct Reader<'a> {
    names: &'a Names,
    trail: &'a Trail,
    pressed_before: Option<Node<'a>>,
}

impl<'a> Reader<'a> {
    fn shown_at(&self, node: Node) -> f64 {
        let own = |each: Node| self.trail.shown.iter().find(|(handle, _)| *handle == each.handle());
        node.lineage().filter_map(own).map(|(_, at)| *at).fold(0.0, f64::max)
    }

    /// The trigger, and the element around `node` that it revealed.
    fn cause(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        let came_by_itself =
            |each: &Node| each.parent().is_some_and(|parent| self.shown_at(parent) < self.shown_at(*each));
        node.lineage()
            .filter(came_by_itself)
            .find_map(|revealed| Some((self.trigger_of(revealed)?, revealed)))
    }

    fn trigger_of(&self, revealed: Node<'a>) -> Option<Node<'a>> {
        let (dom, shown_at, stops) = (revealed.dom(), self.shown_at(revealed), &self.trail.stops);
        stops.iter().enumerate().rev().find_map(|(index, stop)| {
            let was_there = stops.get(index + 1).is_none_or(|next| next.at > shown_at - LOOKING_LAG_MS);
            let patience = if was_there { LONGEST_WAIT_MS } else { LONGEST_DELAY_MS };
            (0.0..=patience).contains(&(shown_at - stop.at)).then_some(())?;
            let (touched, entered) = (dom.by_handle(stop.handle)?, dom.by_handle(stop.entered)?);
            let control = Some(meant_by_pointer(touched, self.names)).filter(|control| {
                was_there && stop.moved && !revealed.contains(*control) && opens_beside(*control, revealed)
            });
            let holder =
                holder_of(revealed, touched, entered).filter(|_| shown_at - stop.at <= LONGEST_DELAY_MS);
            let trigger = control.filter(|control| is_interactive(*control)).or(holder).or(control)?;
            (self.shown_at(trigger) < shown_at && !self.was_pressed(trigger)).then_some(trigger)
        })
    }

    /// What opens while the pointer is still on the last thing pressed is that press's doing.
    fn was_pressed(&self, trigger: Node) -> bool {
        self.pressed_before.is_some_and(|pressed| meant_by_pointer(pressed, self.names) == trigger)
    }

    /// A row that was drawn under the pointer leaves no trail, but its like all hide what it shows.
    fn row_action(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        let row = node.ancestors().find(|each| is_record(*each))?;
        if self.pressed_before.is_some_and(|pressed| row.contains(pressed)) {
            return None;
        }
        let is_like = |one: Node, other: Node| one.tag() == other.tag() && one.classes().eq(other.classes());
        let is_other_row = |each: &Node| *each != row && each.tag() == row.tag() && each.is_visible();
        let others: Vec<_> = row.parent()?.child_elements().filter(is_other_row).collect();
        let is_hidden_in = |part: Node, other: &Node| {
            let mut likes = other.subtree().filter(|each| is_like(*each, part)).peekable();
            likes.peek().is_some() && likes.all(|each| !each.is_displayed())
        };
        let is_hidden_elsewhere =
            |part: &Node| !others.is_empty() && others.iter().all(|other| is_hidden_in(*part, other));
        Some((row, node.lineage().take_while(|each| *each != row).filter(is_hidden_elsewhere).last()?))
    }
}

fn is_record(node: Node) -> bool {
    matches!(role(node), "row" | "listitem" | "article" | "treeitem")
}

/// The row, card or menu item that the pointer came into, and that holds what it revealed.
fn holder_of<'a>(revealed: Node<'a>, touched: Node<'a>, entered: Node<'a>) -> Option<Node<'a>> {
    let around = || revealed.ancestors().take_while(move |each| entered.contains(*each));
    let shared = || around().filter(|each| each.contains(touched));
    let holder = shared().find(|each| is_record(*each)).or_else(|| shared().next())?;
    // What appears in a list under the pointer was loaded by scrolling it.
    (holder.rect().height <= MAX_HOLDER_HEIGHT
        && !holder.has(Flag::Scrolls)
        && !matches!(holder.tag(), "html" | "body" | "main"))
    .then_some(holder)
}

fn opens_beside(trigger: Node, popup: Node) -> bool {
    let is_dialog = |each: Node| each.has(Flag::Modal) || matches!(role(each), "dialog" | "alertdialog");
    popup.lineage().take(2).any(|each| each.has(Flag::Floating))
        && !popup.subtree().any(is_dialog)
        && trigger.rect().height <= MAX_TRIGGER_HEIGHT
        && gap(trigger.rect(), popup.rect()) <= MAX_POPUP_GAP
}

fn gap(one: Rect, other: Rect) -> f64 {
    let across = (one.x - other.x - other.width).max(other.x - one.x - one.width);
    let down = (one.y - other.y - other.height).max(other.y - one.y - one.height);
    across.max(down)
}
