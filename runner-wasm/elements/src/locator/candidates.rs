//! Gathers the elements of a page that could be a recorded one, doing the least work on each that rules it out.

use cuecast_protocol::{ClueKind, ElementKind, Evidence, Scope, ScopeKind};

use super::language::fold;
use super::matching::{Observed, identity, similarity, weights};
use super::observe::element::is_part_of_control;
use super::observe::pieces::has_own_text;
use super::observe::{Page, stable};
use crate::control::{is_icon, is_interactive, is_shown};
use crate::dom::{Flag, Node};
use crate::field_kind::field_kind;
use crate::role::role;

/// How many elements with other names are examined for a repair. They are the most alike at a glance.
const MAX_RENAMED: usize = 300;
/// How many elements that belong to other rows are kept, to show in a failure.
const MAX_STRANGERS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameFilter {
    /// Those that may be an exact match.
    SameName,
    AnyName,
}

#[derive(Default)]
pub struct Candidates<'a> {
    /// In document order.
    pub nodes: Vec<Node<'a>>,
    pub observed: Vec<Observed>,
}

pub fn gather<'a>(page: &Page<'a>, recorded: &Evidence, filter: NameFilter) -> Candidates<'a> {
    let name = fold(&recorded.name);
    let (mut strangers, mut renamed) = (0, Vec::new());
    let mut found = Vec::new();
    for node in page.dom.elements().filter(|node| is_eligible(page, *node, recorded, filter)) {
        let kind = if recorded.kind == ElementKind::Content { recorded.kind } else { page.kind(node) };
        if !similarity::is_comparable(recorded.kind, kind) {
            continue;
        }
        let mut seen = page.glance(node, kind);
        let may_be_same = similarity::may_be_same(recorded, &seen, &name);
        if !may_be_same && filter == NameFilter::SameName {
            continue;
        }
        seen.scopes = scopes_like(page, node, recorded);
        if !identity::is_in_its_record(recorded, &seen) {
            if filter == NameFilter::SameName || fold(&seen.name) != name || strangers == MAX_STRANGERS {
                continue;
            }
            strangers += 1;
        } else if !may_be_same {
            renamed.push((found.len(), promise(recorded, &seen, node)));
        }
        found.push(Some((node, seen)));
    }
    drop_least_promising(&mut found, &renamed);
    let mut candidates = Candidates::default();
    for (node, mut evidence) in found.into_iter().flatten() {
        page.examine(node, &mut evidence);
        candidates.nodes.push(node);
        candidates
            .observed
            .push(Observed { evidence, span: node.index()..node.index() + node.subtree().len() });
    }
    candidates
}

/// With those that only an element among twins is recorded with, if `recorded` was.
fn scopes_like<'a>(page: &Page<'a>, node: Node<'a>, recorded: &Evidence) -> Vec<Scope> {
    let mut scopes = page.scopes(node);
    if recorded.kind == ElementKind::Field && recorded.scopes.iter().any(identity::is_record) {
        scopes.retain(|scope| !identity::is_record(scope));
        scopes.splice(..0, page.rows_with_typed(node).iter().map(|row| row.scope()));
    }
    scopes.extend(identity::find(recorded, ScopeKind::Line).map(|_| page.line(node)));
    scopes
}

/// A whole number that grows with how alike the element is at a glance.
fn promise(recorded: &Evidence, seen: &Evidence, node: Node) -> usize {
    let marks = [ClueKind::TestId, ClueKind::Id, ClueKind::Name, ClueKind::Url];
    let is_marked = marks.into_iter().flat_map(|kind| recorded.all(kind)).any(|mark| {
        node.attributes().any(|(name, value)| value == mark || (name == "href" && value.contains(mark)))
    });
    let is_in_layer = identity::layer(recorded).is_some() == identity::layer(seen).is_some();
    let is_out_of_rows = identity::find(seen, ScopeKind::Row).is_none();
    (2.0 * weights::nature(recorded, seen)) as usize
        + 8 * usize::from(is_marked)
        + 2 * usize::from(is_in_layer)
        + usize::from(is_out_of_rows)
}

fn drop_least_promising<T>(found: &mut [Option<T>], renamed: &[(usize, usize)]) {
    let most = renamed.iter().map(|(_, promise)| *promise).max().unwrap_or_default();
    let best_first =
        (0..=most).rev().flat_map(|level| renamed.iter().filter(move |(_, promise)| *promise == level));
    for (index, _) in best_first.skip(MAX_RENAMED) {
        found[*index] = None;
    }
}

fn is_eligible(page: &Page, node: Node, recorded: &Evidence, filter: NameFilter) -> bool {
    let is_like_it = || node.tag() == recorded.tag || has_mark(node, recorded);
    match recorded.kind {
        ElementKind::Field | ElementKind::Toggle => {
            let is_field = field_kind(node).is_some() || node.attribute("role").is_some();
            // An upload widget hides its input for good.
            let is_upload = || node.input_type() == "file" && node.parent().is_some_and(Node::is_displayed);
            is_field && (is_shown(node, page.names) || is_upload())
        }
        _ if !node.is_visible() && !is_shown(node, page.names) => false,
        ElementKind::Frame => matches!(node.tag(), "iframe" | "frame"),
        ElementKind::Region => is_like_it() || node.has(Flag::Scrolls),
        ElementKind::Content => {
            let is_known_by_text = !recorded.name.is_empty() || recorded.first(ClueKind::Column).is_some();
            is_like_it()
                || (is_known_by_text && has_own_text(node))
                || (!recorded.role.is_empty() && is_live_or(node, &recorded.role))
        }
        ElementKind::Command if is_interactive(node) && !is_part_of_control(node) => true,
        ElementKind::Command if is_part_of_control(node) => crate::control::is_semantic_control(node),
        ElementKind::Command if filter == NameFilter::AnyName => {
            node.has(Flag::PointerCursor) || has_own_text(node) && is_like_it()
        }
        ElementKind::Command | ElementKind::Text => {
            has_own_text(node)
                || is_like_it()
                || is_interactive(node)
                || (recorded.name.is_empty() && is_icon(node))
        }
    }
}

fn is_live_or(node: Node, wanted: &str) -> bool {
    [wanted, "alert", "status"].contains(&role(node))
}

pub fn has_mark(node: Node, recorded: &Evidence) -> bool {
    recorded.clues.iter().any(|clue| match clue.0 {
        ClueKind::TestId => stable::test_id(node) == Some(&clue.1),
        ClueKind::Id => node.attribute("id") == Some(&clue.1),
        ClueKind::Class => node.classes().any(|class| class.starts_with(&clue.1)),
        _ => false,
    })
}
