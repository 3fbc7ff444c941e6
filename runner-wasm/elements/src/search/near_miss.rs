//! The elements that a target which matches nothing may have meant. No reason quotes the page or the target, as
//! either may hold a secret.

use cuecast_protocol::{Selector, Text, text};

use super::wording::{Pass, Phrase, placeholders, test_ids};
use super::{Search, keep_innermost};
use crate::control::{is_semantic_control, is_shown};
use crate::dom::Node;
use crate::role::role;
use crate::text::{TextIndex, normalise};

const MAX_NEAR_MISSES: usize = 5;
/// Closeness, in percent, below which words are unrelated.
const MIN_LIKENESS: u32 = 50;
/// An element that the selector does match outranks any that is only worded alike.
const MATCHED: u32 = 200;
const OF_KIND_BONUS: u32 = 15;
const IN_SCOPE_BONUS: u32 = 20;
/// Longer texts are not compared letter by letter, which is quadratic.
const MAX_COMPARED_BYTES: usize = 160;

struct Miss<'a> {
    node: Node<'a>,
    closeness: u32,
    reason: Text,
}

impl<'a> Search<'a> {
    pub(super) fn near_misses(&self) -> Vec<(Node<'a>, Text)> {
        let all_texts = TextIndex::including_hidden(self.dom.root());
        let is_selected =
            |node: &Node| self.is_of_kind(*node) && self.is_worded(*node, Pass::Normalised, &all_texts);
        let mut selected: Vec<_> = self.dom.elements().filter(is_selected).collect();
        if matches!(self.selector, Selector::Text(_)) {
            keep_innermost(&mut selected);
        }
        let is_unselected =
            |node: &Node| selected.binary_search_by_key(&node.index(), |each| each.index()).is_err();
        let alike = self.dom.elements().filter(is_unselected).filter_map(|node| self.look_alike(node));
        let mut best: Vec<Miss> = Vec::new();
        for miss in selected.iter().map(|node| self.excluded(*node)).chain(alike) {
            // A button and the text in it are one candidate.
            let is_same = |kept: &Miss| {
                !is_semantic_control(miss.node)
                    && is_semantic_control(kept.node)
                    && kept.node.contains(miss.node)
            };
            if !best.iter().any(is_same) {
                best.insert(best.partition_point(|kept| kept.closeness >= miss.closeness), miss);
                best.truncate(MAX_NEAR_MISSES);
            }
        }
        best.into_iter().map(|miss| (miss.node, miss.reason)).collect()
    }

    /// Why an element that the selector names is no match.
    fn excluded(&self, node: Node<'a>) -> Miss<'a> {
        let (closeness, reason) = match &self.has_text {
            _ if !self.in_scope[node.index()] => (MATCHED / 2, text!("near-miss-outside")),
            _ if !is_shown(node, self.names) => (MATCHED, text!("missing-hidden")),
            Some(phrase) if !self.contains_text(node, Pass::Normalised) => {
                let text = normalise(self.texts.of(node));
                let parts = text.split(' ').take(MAX_COMPARED_BYTES).chain([text.as_str()]);
                let closest = parts.map(|part| similarity(phrase, part)).max().unwrap_or_default();
                (MATCHED / 2 + closest, text!("near-miss-lacks-text"))
            }
            _ if node.tag() == "select" || node.tag() == "option" => (MATCHED, text!("near-miss-choice")),
            _ => (MATCHED, text!("near-miss-partly-hidden")),
        };
        Miss { node, closeness, reason }
    }

    fn look_alike(&self, node: Node<'a>) -> Option<Miss<'a>> {
        let phrase = self.phrase.as_ref()?;
        let wordings = self.wordings(node);
        let closest = wordings
            .iter()
            .filter(|text| phrase.could_be(text))
            .map(|text| similarity(phrase, &normalise(text)));
        let closest = closest.max().filter(|closest| *closest >= MIN_LIKENESS || self.is_asked_role(node))?;
        let is_of_kind = self.is_of_kind(node);
        let reason = match self.selector {
            _ if !is_shown(node, self.names) => return None,
            Selector::Role { .. } if is_of_kind => text!("near-miss-name"),
            Selector::Role { .. } if role(node).is_empty() => text!("near-miss-no-role"),
            Selector::Role { .. } => text!("near-miss-role", role = role(node)),
            Selector::Label(_) if self.names.label_texts(node).is_empty() => text!("near-miss-no-label"),
            Selector::Label(_) => text!("near-miss-label"),
            Selector::Placeholder(_) if placeholders(node).next().is_none() => {
                text!("near-miss-no-placeholder")
            }
            Selector::Placeholder(_) => text!("near-miss-placeholder"),
            Selector::TestId(_) => text!("near-miss-test-id"),
            _ => text!("near-miss-text"),
        };
        let bonus =
            u32::from(is_of_kind) * OF_KIND_BONUS + u32::from(self.in_scope[node.index()]) * IN_SCOPE_BONUS;
        Some(Miss { node, closeness: closest + bonus, reason })
    }

    fn is_asked_role(&self, node: Node) -> bool {
        matches!(self.selector, Selector::Role { .. }) && self.in_scope[node.index()] && self.is_of_kind(node)
    }

    /// The words by which an agent may have known an element.
    fn wordings(&self, node: Node) -> Vec<String> {
        if matches!(self.selector, Selector::TestId(_)) {
            return test_ids(node).map(str::to_owned).collect();
        }
        let mut wordings: Vec<_> = placeholders(node).map(str::to_owned).collect();
        if is_semantic_control(node) || self.is_asked_role(node) || node.attribute("aria-label").is_some() {
            wordings.push(self.names.name(node));
        }
        if node.children().any(Node::is_filled_text) && self.names.labelled_by(node).is_none() {
            wordings.push(self.texts.of(node).to_owned());
        }
        wordings
    }
}

/// In percent. One text that holds the other counts as close.
fn similarity(phrase: &Phrase, normal: &str) -> u32 {
    let asked = phrase.normal.as_str();
    let (shorter, longer) = if asked.len() <= normal.len() { (asked, normal) } else { (normal, asked) };
    if shorter.len() > 1 && longer.contains(shorter) {
        return 60 + (40 * shorter.len() / longer.len()) as u32;
    }
    if longer.len() > MAX_COMPARED_BYTES || longer.len() > 2 * shorter.len() {
        return 0;
    }
    (100.0 * strsim::normalized_levenshtein(asked, normal)) as u32
}
