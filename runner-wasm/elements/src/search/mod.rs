//! Finds the elements that one level of an agent's target names. `docs/targets.md` states the rules.

mod near_miss;
#[cfg(test)]
mod tests;
mod wording;

use cuecast_protocol::Selector;
use wording::{Pass, Phrase};

use crate::aria::{Names, known_role, role};
use crate::control::{is_shown, is_speck, stand_ins};
use crate::dom::{Dom, Flag, Node};
use crate::text::TextIndex;
use crate::{Handle, snapshot};

pub struct Found<'a> {
    /// In document order.
    pub nodes: Vec<Node<'a>>,
    pub exact: bool,
    /// With no match: the closest elements, best first, each with the reason why it is none.
    pub near_misses: Vec<(Node<'a>, String)>,
}

struct Search<'a> {
    dom: &'a Dom,
    names: &'a Names,
    texts: TextIndex,
    selector: &'a Selector,
    /// The name, label, text, placeholder or test id that the selector asks for.
    phrase: Option<Phrase>,
    has_text: Option<Phrase>,
    /// For each node, whether `within` admits it.
    in_scope: Vec<bool>,
}

pub fn search<'a>(
    dom: &'a Dom,
    names: &'a Names,
    selector: &'a Selector,
    has_text: Option<&str>,
    within: Option<&[Handle]>,
) -> Found<'a> {
    let search = Search {
        dom,
        names,
        texts: TextIndex::new(dom.root()),
        selector,
        phrase: wording::asked_for(selector),
        has_text: has_text.map(Phrase::new),
        in_scope: scope(dom, selector, within),
    };
    for pass in [Pass::Exact, Pass::Normalised] {
        let nodes = search.matches(pass);
        if !nodes.is_empty() {
            return Found { nodes, exact: pass == Pass::Exact, near_misses: Vec::new() };
        }
    }
    Found { nodes: Vec::new(), exact: false, near_misses: search.near_misses() }
}

fn scope(dom: &Dom, selector: &Selector, within: Option<&[Handle]>) -> Vec<bool> {
    let Some(within) = within else { return vec![true; dom.root().subtree().len()] };
    let mut roots = within.to_vec();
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
        if !nodes.iter().all(|node| self.is_for_screen_readers(*node)) {
            nodes.retain(|node| !self.is_for_screen_readers(*node));
        }
        nodes
    }

    /// What the selector asks of an element apart from its wording.
    fn is_of_kind(&self, node: Node) -> bool {
        match self.selector {
            Selector::Role { role: wanted, .. } => {
                let actual = role(node);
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
        self.has_text.as_ref().is_none_or(|phrase| phrase.is_in(self.texts.of(node), pass))
    }

    /// Clipped to a speck, as live regions are that repeat what the page shows.
    fn is_for_screen_readers(&self, node: Node) -> bool {
        node.lineage().any(|each| each.has(Flag::Clips) && each.is_visible() && is_speck(each))
            && stand_ins(node, self.names).is_empty()
    }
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
