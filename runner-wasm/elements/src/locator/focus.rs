//! Finding an element in a description whose long lists were thinned to the items that mention a text.

use cuecast_protocol::{ClueKind, Evidence, ScopeKind};

use super::candidates::{self, Reach};
use super::matching::{self, Choice, identity};
use super::observe::Page;
use super::{backdrop, control_on};
use crate::Control;
use crate::aria::Names;
use crate::dom::{Dom, Flag, Node};

/// A text that any list item holding the recorded element must mention: its record's key, or else its name.
/// There is none where the element is known by items that need not mention it.
pub fn focus_text(recorded: &Evidence) -> Option<&str> {
    let rests_on_other_items = recorded.among_twins.is_some()
        || recorded.among_equals.is_some()
        || [ScopeKind::Branch, ScopeKind::Month, ScopeKind::Day, ScopeKind::Line, ScopeKind::Popup]
            .into_iter()
            .any(|kind| identity::find(recorded, kind).is_some());
    let record = recorded.scopes.iter().find(|scope| identity::is_record(scope));
    let text = record.and_then(|scope| scope.key.first()).map_or(&recorded.name, |cell| &cell.text);
    (!rests_on_other_items && text.contains(char::is_alphanumeric)).then_some(text)
}

/// The exact match, if what was left out cannot have hidden a rival or changed how the match reads.
pub fn locate_in_part(dom: &Dom, names: &Names, recorded: &Evidence) -> Option<Control> {
    let page = Page::new(dom, names);
    let mut backdrop = backdrop::read(&page, recorded);
    // The recorded heading may be in an item that was left out.
    backdrop.headings.extend(recorded.first(ClueKind::Heading).map(str::to_owned));
    let found = candidates::gather(&page, recorded, Reach::SameName);
    let Choice::Exact(index) = matching::judge(recorded, &found.sightings, &backdrop).choice else {
        return None;
    };
    // Bystanders are a sample of what was left out. If one holds a candidate, so may the others.
    let is_in_bystander = |node: &Node| node.lineage().any(|each| each.has(Flag::Bystander));
    let is_whole = |node: Node| !node.subtree().any(|each| each.has(Flag::Thinned));
    let node = found.nodes[index];
    let is_certain = !found.nodes.iter().any(is_in_bystander)
        && is_whole(node)
        && page
            .rows_around(node)
            .iter()
            .all(|row| is_whole(row.node) && !page.split_rows().is_split(row.node))
        && identity::find(&found.sightings[index].evidence, ScopeKind::Branch).is_none();
    is_certain.then(|| control_on(&page, node, recorded))
}
