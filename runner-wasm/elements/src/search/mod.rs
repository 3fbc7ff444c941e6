//! Finds the elements that one level of an agent's target names. `docs/targets.md` states the rules.

mod near_miss;
#[cfg(test)]
mod tests;
mod wording;

use cuecast_protocol::{Selector, Text};
use wording::{Pass, Phrase};

use crate::aria::Names;
use crate::control::{drawn_checkbox, is_shown, is_tiny, replacement, stand_ins};
use crate::dom::{Dom, Flag, Handle, Node};
use crate::question::HasText;
use crate::role::{known_role, role};
use crate::snapshot;
use crate::structure::rows::SplitRows;
use crate::text::TextIndex;

pub struct Found<'a> {
    /// In document order.
    pub nodes: Vec<Node<'a>>,
    pub exact: bool,
    /// With no match: the closest elements, best first, each with the reason why it is none.
    pub near_misses: Vec<(Node<'a>, Text)>,
}

struct Search<'a> {
    dom: &'a Dom,
    names: &'a Names,
    texts: TextIndex,
    split_rows: SplitRows<'a>,
    selector: &'a Selector,
    /// The name, label, text, placeholder or test id that the selector asks for.
    phrase: Option<Phrase>,
    has_text: Option<Phrase>,
    whole_numbers: bool,
    /// For each node, whether `within` admits it.
    in_scope: Vec<bool>,
}

pub fn search<'a>(
    dom: &'a Dom,
    names: &'a Names,
    selector: &'a Selector,
    has_text: Option<&HasText>,
    within: Option<&[Handle]>,
) -> Found<'a> {
    let split_rows = SplitRows::new(dom);
    let search = Search {
        dom,
        names,
        texts: TextIndex::new(dom.root()),
        selector,
        phrase: wording::asked_for(selector),
        has_text: has_text.map(|has| Phrase::new(&has.text)),
        whole_numbers: has_text.is_some_and(|has| has.whole_numbers),
        in_scope: scope(dom, selector, within, &split_rows),
        split_rows,
    };
    for pass in [Pass::Exact, Pass::Normalised] {
        let nodes = search.matches(pass);
        if !nodes.is_empty() {
            return Found { nodes, exact: pass == Pass::Exact, near_misses: Vec::new() };
        }
    }
    Found { nodes: Vec::new(), exact: false, near_misses: search.near_misses() }
}

fn scope<'a>(
    dom: &'a Dom,
    selector: &Selector,
    within: Option<&[Handle]>,
    split_rows: &SplitRows<'a>,
) -> Vec<bool> {
    let Some(within) = within else { return vec![true; dom.root().subtree().len()] };
    let mut roots = within.to_vec();
    roots.sort_unstable();
    let rows = dom
        .elements()
        .filter(|node| split_rows.is_split(*node) && roots.binary_search(&node.handle()).is_ok());
    let parts: Vec<_> = rows.flat_map(|row| split_rows.parts(row)).map(Node::handle).collect();
    roots.extend(parts);
    roots.sort_unstable();
    // An element's own text is inside it.
    let admits_root = matches!(selector, Selector::Text(_));
    let mut open: Option<Node> = None;
    let admits = |node| {
        let is_inside = open.is_some_and(|root| root.contains(node));
        let is_root = !is_inside && Node::is_element(node) && roots.binary_search(&node.handle()).is_ok();
        open = if is_root { Some(node) } else { open };
        is_inside || (is_root && admits_root)
    };
    dom.root().subtree().map(admits).collect()
}

impl<'a> Search<'a> {
    fn matches(&self, pass: Pass) -> Vec<Node<'a>> {
        let is_match = |node: &Node| {
            self.in_scope[node.index()]
                && self.is_of_kind(*node)
                && self.contains_text(*node, pass)
                && self.is_worded(*node, pass, &self.texts)
                && is_shown(*node, self.names)
        };
        let mut nodes: Vec<_> = self.dom.elements().filter(is_match).collect();
        match self.selector {
            Selector::Text(_) => {
                keep_innermost(&mut nodes);
                // A select shows its choice, but is no piece of text.
                nodes.retain(|node| node.tag() != "select");
            }
            // Libraries put a field's `aria-label` on its wrapper too.
            Selector::Label(_) => keep_innermost(&mut nodes),
            // An outer row or button has the words only because the inner one does.
            Selector::Role { name, .. } if name.is_some() || self.has_text.is_some() => {
                keep_innermost(&mut nodes)
            }
            _ => {}
        }
        self.drop_copies(&mut nodes);
        if !nodes.iter().all(|node| self.is_for_screen_readers(*node)) {
            nodes.retain(|node| !self.is_for_screen_readers(*node));
        }
        nodes
    }

    /// A person sees one thing where a grid draws a row in parts, or a library draws a select again as a widget.
    fn drop_copies(&self, nodes: &mut Vec<Node<'a>>) {
        let split_row = |node: Node<'a>| node.lineage().find(|each| self.split_rows.is_split(*each));
        let all = nodes.clone();
        let has_match_in = |outer: Node, own: Node| {
            let from = all.partition_point(|each| each.index() < outer.index());
            all[from..].iter().take_while(|each| outer.contains(**each)).any(|each| {
                *each != own
                    && (own.tag() == "select" || *each == outer || self.texts.of(*each) == self.texts.of(own))
            })
        };
        nodes.retain(|&node| match (replacement(node), split_row(node)) {
            (Some(widget), _) => !has_match_in(widget, node),
            // A fixed column comes later in the page, and lies over the one that it copies.
            (_, Some(row)) => !self.split_rows.parts(row).into_iter().any(|part| {
                part.index() > row.index() && has_match_in(part, node) && (node == row || overlaps(part, row))
            }),
            _ => true,
        });
    }

    /// What the selector asks of an element apart from its wording.
    fn is_of_kind(&self, node: Node) -> bool {
        match self.selector {
            Selector::Role { role: wanted, .. } => {
                let actual = if drawn_checkbox(node).is_some() { "checkbox" } else { role(node) };
                !actual.is_empty()
                    && (actual == wanted
                        || wanted == Selector::ANY_ROLE
                        || known_role(wanted.trim()) == Some(actual))
            }
            Selector::Css(_) => node.has(Flag::Matched),
            Selector::Ref(reference) => handle_in(reference) == Some(node.handle()),
            _ => true,
        }
    }

    fn contains_text(&self, node: Node, pass: Pass) -> bool {
        let Some(phrase) = &self.has_text else { return true };
        let is_in = |part: Node| phrase.is_in(self.texts.of(part), pass, self.whole_numbers);
        is_in(node) || (self.split_rows.is_split(node) && self.split_rows.parts(node).into_iter().any(is_in))
    }

    /// Clipped to a pixel or so, as live regions are that repeat what the page shows.
    fn is_for_screen_readers(&self, node: Node) -> bool {
        node.lineage().any(|each| each.has(Flag::Clips) && each.is_visible() && is_tiny(each))
            && stand_ins(node, self.names).is_empty()
    }
}

fn overlaps(one: Node, other: Node) -> bool {
    let (one, other) = (one.rect(), other.rect());
    (one.x + one.width).min(other.x + other.width) - one.x.max(other.x) > 4.0
}

fn handle_in(reference: &str) -> Option<Handle> {
    reference.parse().ok().map(Handle).or_else(|| Some(snapshot::parse_reference(reference)?.1))
}

/// Of nodes in document order, drops those that hold another.
fn keep_innermost(nodes: &mut Vec<Node>) {
    nodes.dedup_by(|next, kept| {
        let is_inside = kept.contains(*next);
        if is_inside {
            *kept = *next;
        }
        is_inside
    });
}
