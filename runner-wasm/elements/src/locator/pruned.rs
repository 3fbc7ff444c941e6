//! Finding an element in a description whose long lists were pruned to the items that mention a text.

use cuecast_protocol::{ClueKind, Evidence, ScopeKind};

use super::candidates::{self, NameFilter};
use super::matching::{self, Choice, identity};
use super::observe::Page;
use super::{control_on, page_context};
use crate::aria::Names;
use crate::dom::{Dom, Flag, Node};
use crate::question::Control;

/// A text that any list item holding the recorded element must mention: its record's key, or else its name.
/// There is none where the element is known by items that need not mention it.
pub fn filter_text(recorded: &Evidence) -> Option<&str> {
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
pub fn locate_in_pruned(dom: &Dom, names: &Names, recorded: &Evidence) -> Option<Control> {
    if recorded.scope(ScopeKind::Date).is_some() {
        return None;
    }
    let page = Page::new(dom, names);
    let mut context = page_context::read(&page, recorded);
    // The recorded heading may be in an item that was left out.
    context.headings.extend(recorded.first(ClueKind::Heading).map(str::to_owned));
    let found = candidates::gather(&page, recorded, NameFilter::SameName);
    let Choice::Exact(index) = matching::judge(recorded, &found.observed, &context).choice else {
        return None;
    };
    // Samples stand for what was left out. If one holds a candidate, so may the others.
    let is_in_sample = |node: &Node| node.lineage().any(|each| each.has(Flag::Sample));
    let is_whole = |node: Node| !node.subtree().any(|each| each.has(Flag::Pruned));
    let node = found.nodes[index];
    let is_certain = !found.nodes.iter().any(is_in_sample)
        && is_whole(node)
        && page
            .rows_around(node)
            .iter()
            .all(|row| is_whole(row.node) && !page.split_rows().is_split(row.node))
        && identity::find(&found.observed[index].evidence, ScopeKind::Branch).is_none();
    is_certain.then(|| control_on(&page, node, recorded))
}
