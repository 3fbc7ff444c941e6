//! Finds secrets in a page's text, which the page may have split over any number of nodes.

use std::ops::Range;

use super::Redactor;
use crate::dom::{Dom, Edge, Flag, Node};
use crate::text;

/// The part of a secret that one text node holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The text node's [`Node::index`].
    pub node: usize,
    pub range: Range<usize>,
    pub starts_secret: bool,
}

/// One way to read a page's text nodes together.
#[derive(Clone, Copy)]
struct Spelling {
    unit: Unit,
    skips_hidden: bool,
    transforms: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Node,
    Block,
    /// All of the page without white space, for a key that is set in groups or lines.
    Page,
}

const SPELLINGS: [Spelling; 5] = [
    Spelling { unit: Unit::Node, skips_hidden: false, transforms: false },
    Spelling { unit: Unit::Block, skips_hidden: false, transforms: false },
    Spelling { unit: Unit::Block, skips_hidden: true, transforms: true },
    Spelling { unit: Unit::Page, skips_hidden: false, transforms: false },
    Spelling { unit: Unit::Page, skips_hidden: true, transforms: false },
];

/// Text read together, and where each of its bytes came from.
#[derive(Default)]
struct Run {
    text: String,
    /// A node's index, and the offset of a character in its text.
    sources: Vec<(usize, usize)>,
}

/// Every piece of a secret in the page's text nodes, in order. No two overlap.
pub fn find_in_page(redactor: &Redactor, dom: &Dom) -> Vec<Piece> {
    if redactor.is_empty() {
        return Vec::new();
    }
    let unspaced = redactor.unspaced(is_spacing);
    let mut pieces = Vec::new();
    for spelling in SPELLINGS {
        let redactor = if spelling.unit == Unit::Page { &unspaced } else { redactor };
        spelling.read(dom, |run| {
            redactor.find(&run.text).into_iter().for_each(|found| run.trace(found.range, dom, &mut pieces));
        });
    }
    pieces.sort_unstable_by_key(|piece| (piece.node, piece.range.start));
    pieces.dedup_by(|next, kept| {
        let overlaps = next.node == kept.node && next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            kept.starts_secret |= next.starts_secret;
        }
        overlaps
    });
    pieces
}

fn is_spacing(character: char) -> bool {
    character.is_whitespace() || text::is_unread(character)
}

impl Spelling {
    fn read(self, dom: &Dom, mut each_run: impl FnMut(&Run)) {
        let mut run = Run::default();
        for edge in dom.root().edges() {
            let (Edge::Open(node) | Edge::Close(node)) = edge;
            if self.breaks_at(node) && !run.text.is_empty() {
                each_run(&run);
                run.text.clear();
                run.sources.clear();
            }
            if matches!(edge, Edge::Open(_)) && (!self.skips_hidden || node.is_visible()) {
                run.append(node, self);
            }
        }
        each_run(&run);
    }

    fn breaks_at(self, node: Node) -> bool {
        match self.unit {
            Unit::Node => true,
            Unit::Block => text::is_block(node) && (!self.skips_hidden || node.has(Flag::Rendered)),
            Unit::Page => false,
        }
    }
}

impl Run {
    fn append(&mut self, node: Node, spelling: Spelling) {
        let transforms = spelling.transforms && text::transform_of(node).is_some();
        for (offset, character) in node.text().unwrap_or_default().char_indices() {
            match character {
                _ if spelling.unit == Unit::Page && is_spacing(character) => {}
                _ if character.is_whitespace() && self.text.ends_with(' ') => {}
                _ if character.is_whitespace() => self.text.push(' '),
                _ if transforms => {
                    let shown = text::transform(node, &character.to_string(), self.text.chars().next_back());
                    self.text.push_str(&shown);
                }
                _ => self.text.push(character),
            }
            self.sources.resize(self.text.len(), (node.index(), offset));
        }
    }

    /// Adds the pieces of text nodes that `range` of the run was read from.
    fn trace(&self, range: Range<usize>, dom: &Dom, pieces: &mut Vec<Piece>) {
        for (position, sources) in self.sources[range].chunk_by(|one, next| one.0 == next.0).enumerate() {
            let ((node, start), (_, last)) = (sources[0], sources[sources.len() - 1]);
            let end = dom.node(node).text().unwrap_or_default().ceil_char_boundary(last + 1);
            pieces.push(Piece { node, range: start..end, starts_secret: position == 0 });
        }
    }
}
