//! What a page says as a whole that bears on a recorded element.

use cuecast_protocol::{ClueKind, Evidence};

use super::language::fold;
use super::language::records::announces_creation;
use super::matching::PageContext;
use super::observe::Page;
use super::observe::pieces::{heading_text, plain_text};
use crate::dom::Node;
use crate::libraries::{Marker, is_called};
use crate::role::role;
use crate::text::visible_text;

/// A notice is a sentence or two.
const MAX_NOTICE_NODES: usize = 24;

pub fn read(page: &Page, recorded: &Evidence) -> PageContext {
    let headings: Vec<_> = page.headings().iter().map(|(heading, _)| heading_text(*heading)).collect();
    let is_numbered = |kind| recorded.all(kind).any(|heading| heading.contains(char::is_numeric));
    let notices = page.dom.elements().filter(|node| is_notice(*node)).map(plain_text);
    let has_new_record = (is_numbered(ClueKind::Heading) || is_numbered(ClueKind::Outline))
        && headings.iter().cloned().chain(notices).any(|text| announces_creation(&text));
    let is_gone = |near: &str| !fold(&visible_text(page.dom.root())).contains(&fold(near));
    let lost_near_text = recorded.first(ClueKind::Near).is_some_and(is_gone);
    PageContext { headings, has_new_record, lost_near_text }
}

fn is_notice(node: Node) -> bool {
    node.subtree().len() <= MAX_NOTICE_NODES
        && node.is_visible()
        && (matches!(role(node), "status" | "alert") || is_called(node, Marker::Notice))
}
