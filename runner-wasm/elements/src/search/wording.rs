//! Compares the words that a target asks for with those of an element.

use cuecast_protocol::{Selector, contains_whole};

use super::Search;
use crate::control::drawn_checkbox;
use crate::dom::Node;
use crate::libraries::Marker;
use crate::role::{is_named_from_content, role};
use crate::text::{TextIndex, collapse, normalise};

const PLACEHOLDER_ATTRIBUTES: [&str; 3] = ["placeholder", "aria-placeholder", "data-placeholder"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    Exact,
    Normalised,
}

pub(super) struct Phrase {
    exact: String,
    pub normal: String,
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        Self { exact: collapse(text), normal: normalise(text) }
    }

    /// A text that is much longer cannot normalise to the phrase, and is not worth reading: it may be a whole page.
    pub fn could_be(&self, text: &str) -> bool {
        text.len() <= 4 * self.exact.len() + 64
    }

    fn is(&self, text: &str, pass: Pass) -> bool {
        self.could_be(text)
            && (text.split_whitespace().eq(self.exact.split_whitespace())
                || (pass == Pass::Normalised && !self.normal.is_empty() && normalise(text) == self.normal))
    }

    /// Forgives a colon and a required mark when normalising.
    fn is_label(&self, label: &str, pass: Pass) -> bool {
        let asked = without_marks(&self.normal);
        self.is(label, pass)
            || (pass == Pass::Normalised && !asked.is_empty() && without_marks(&normalise(label)) == asked)
    }

    pub fn is_in(&self, text: &str, pass: Pass, whole_numbers: bool) -> bool {
        let has =
            |text: &str, part: &str| text.contains(part) && (!whole_numbers || contains_whole(text, part));
        has(text, &self.exact)
            || (pass == Pass::Normalised && !self.normal.is_empty() && has(&normalise(text), &self.normal))
    }
}

fn without_marks(label: &str) -> &str {
    label.trim_start_matches(['*', ' ']).trim_end_matches([':', '*', ' '])
}

pub(super) fn asked_for(selector: &Selector) -> Option<Phrase> {
    match selector {
        Selector::Role { name, .. } => name.as_deref().map(Phrase::new),
        Selector::Label(text)
        | Selector::Text(text)
        | Selector::Placeholder(text)
        | Selector::TestId(text) => Some(Phrase::new(text)),
        Selector::Css(_) | Selector::Ref(_) => None,
    }
}

pub(super) fn placeholders(node: Node<'_>) -> impl Iterator<Item = &str> {
    PLACEHOLDER_ATTRIBUTES.into_iter().filter_map(move |name| node.attribute(name))
}

pub(super) fn test_ids(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.attributes().filter(|(name, _)| Marker::TestId.has_word(name)).map(|(_, id)| id)
}

impl Search<'_> {
    /// Whether the element has the words that the selector asks for, if it asks for any.
    pub(super) fn is_worded(&self, node: Node, pass: Pass, texts: &TextIndex) -> bool {
        let Some(phrase) = &self.phrase else { return true };
        let is_labelled = || self.names.label_texts(node).iter().any(|label| phrase.is_label(label, pass));
        match self.selector {
            Selector::Role { .. } => {
                // Icons and the marks around a label are in the name, but nobody reads them out.
                let is_captioned = || match ["aria-label", "aria-labelledby"].map(|name| node.attribute(name))
                {
                    [None, None] if !self.names.labels(node).is_empty() => is_labelled(),
                    [None, None] => {
                        (is_named_from_content(role(node)) || drawn_checkbox(node).is_some())
                            && phrase.is(texts.of(node), pass)
                    }
                    _ => phrase.is_label(&self.names.name(node), pass),
                };
                phrase.is(&self.names.name(node), pass)
                    || (pass == Pass::Normalised && !phrase.normal.is_empty() && is_captioned())
            }
            Selector::Label(_) => is_labelled(),
            Selector::Text(_) => !phrase.exact.is_empty() && phrase.is(texts.of(node), pass),
            Selector::Placeholder(_) => placeholders(node).any(|placeholder| phrase.is(placeholder, pass)),
            Selector::TestId(wanted) => test_ids(node).any(|id| id == wanted),
            Selector::Css(_) | Selector::Ref(_) => true,
        }
    }
}
