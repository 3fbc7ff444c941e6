//! Takes evidence about an element, and checks it with the matcher that will replay it.

use std::rc::Rc;

use cuecast_protocol::{Cell, Clue, ClueKind, ElementKind, Evidence, Ordinal, Scope, ScopeKind, Twin};

use super::candidates::{self, Candidates, NameFilter};
use super::language::cells::cell_kind_of_text;
use super::language::lexicon::Meaning;
use super::language::records::Title;
use super::language::terms::{acts_on_record, is_common, says_only, terms, tokens};
use super::language::{fold, is_brief, same};
use super::matching::twins::{self, TwinFit};
use super::matching::{self, Assessment, Fit, Observed, identity, weights};
use super::observe::lines::Direction;
use super::observe::pieces::Part;
use super::observe::rows::{Entry, Row};
use super::observe::{Page, keys, layers};
use super::{lists, page_context};
use crate::dom::Node;
use crate::field_kind::field_kind;
use crate::question::Purpose;
use crate::structure::rows::is_row;

/// Names that the matcher could take for a rewording, and then the closest by position.
const MAX_LOOK_ALIKES: usize = 6;
const MAX_NEIGHBOURS: usize = 4;
const MAX_NEIGHBOUR_LENGTH: usize = 48;
/// How many of a row's peers are searched for the same control.
const PEERS_SEARCHED: usize = 4;
const MAX_NAME_WORDS: usize = 3;

/// An element as far as it can be known without looking for its twins.
pub struct PartialEvidence<'a> {
    pub evidence: Evidence,
    /// The elements whose text is in its keys.
    pub key_holders: Vec<Node<'a>>,
}

/// The element, and what of its own text may not be evidence.
struct Subject<'p, 'a> {
    node: Node<'a>,
    purpose: &'p Purpose,
}

pub fn identify<'a>(page: &Page<'a>, node: Node<'a>, purpose: &Purpose) -> Evidence {
    let mut evidence = partial_evidence(page, node, purpose).evidence;
    let others = compare_with_others(page, node, &mut evidence);
    if let Some(line) = line_among(page, node, &evidence, &others) {
        evidence = partial_evidence(page, node, purpose).evidence;
        evidence.scopes.push(line);
        compare_with_others(page, node, &mut evidence);
    }
    evidence.clues.extend(lists::clues(node));
    evidence.clues.extend(other_headers(page, node, &evidence));
    evidence
}

/// Of the row or card that the evidence names first.
pub fn own_cells<'a>(page: &Page<'a>, node: Node<'a>, purpose: &Purpose, evidence: &Evidence) -> Vec<Cell> {
    let kind = evidence.scopes.first().map(|scope| scope.kind).filter(|kind| *kind != ScopeKind::Block);
    let row = page.rows_with_typed(node).into_iter().find(|row| Some(row.kind) == kind);
    let Some(row) = row else { return Vec::new() };
    let (subject, peers) = (Subject { node, purpose }, page.peers(&row));
    let is_own = |entry: &&Entry| {
        entry.kind().identifies()
            && subject.may_use(entry, &row, evidence)
            && !peers.iter().any(|peer| keys::shows(peer, entry))
    };
    row.entries.iter().filter(is_own).map(|entry| entry.cell.clone()).collect()
}

/// Notes how the element differs from the others. Gives its twins.
fn compare_with_others<'a>(page: &Page<'a>, node: Node<'a>, evidence: &mut Evidence) -> Vec<Node<'a>> {
    let others = candidates::gather(page, evidence, NameFilter::AnyName);
    let context = page_context::read(page, evidence);
    drop_shared_marks(evidence, node, &others);
    let assessments: Vec<_> =
        others.observed.iter().map(|seen| matching::assess(evidence, &seen.evidence, &context)).collect();
    note_twins(evidence, node, &others, &assessments);
    note_neighbours(evidence, node, &others, &assessments);
    let exact = matching::fitting(&others.observed, &assessments, Fit::Exact).into_iter();
    exact.map(|index| others.nodes[index]).filter(|other| is_apart(node, *other)).collect()
}

/// Where nothing that a person reads tells the element from its twins: a text that is drawn with it alone.
fn line_among<'a>(page: &Page<'a>, node: Node<'a>, evidence: &Evidence, twins: &[Node<'a>]) -> Option<Scope> {
    let is_read = |kind| {
        twins::is_title(kind) || matches!(kind, ClueKind::Placeholder | ClueKind::Icon | ClueKind::Landmark)
    };
    let is_told =
        |twin: &Twin| twin.role.is_some() || twin.lacks.iter().any(|&index| is_read(evidence.clues[index].0));
    let is_operated =
        !matches!(evidence.kind, ElementKind::Content | ElementKind::Region | ElementKind::Frame);
    if !is_operated || twins.is_empty() || evidence.twins.iter().all(is_told) {
        return None;
    }
    let theirs: Vec<_> = twins.iter().flat_map(|twin| page.line(*twin).key).collect();
    let mut own = page.line(node).key;
    own.retain(|cell| !theirs.iter().any(|other| other.place == cell.place && same(&other.text, &cell.text)));
    // Twins in one line share all that is level with them, but for each other.
    let is_level = |twin: &Node| (twin.rect().y - node.rect().y).abs() < node.rect().height / 2.0;
    own.retain(|cell| cell.place != Direction::Across as usize || !twins.iter().all(is_level));
    // A small number is mostly a position.
    own.retain(|cell| cell.text.trim_matches(['#', '.']).parse::<u8>().is_err());
    let best = own.iter().find(|cell| cell_kind_of_text(&cell.text).identifies()).or(own.first())?;
    Some(Scope::new(ScopeKind::Line, vec![best.clone()]))
}

/// A checked cell must not follow its column's name to a column that was there beside it.
fn other_headers<'a>(page: &Page<'a>, node: Node<'a>, evidence: &Evidence) -> Vec<Clue> {
    let own = evidence.first(ClueKind::Column).filter(|_| evidence.kind == ElementKind::Content);
    let Some((own, row)) = own.zip(node.ancestors().find(|each| is_row(*each))) else { return Vec::new() };
    let is_alike =
        |header: &String| header != own && terms(header).iter().any(|term| terms(own).contains(term));
    page.headers(row).into_iter().filter(is_alike).map(|header| Clue(ClueKind::Neighbour, header)).collect()
}

pub fn partial_evidence<'a>(page: &Page<'a>, node: Node<'a>, purpose: &Purpose) -> PartialEvidence<'a> {
    let subject = Subject { node, purpose };
    let kind = match (purpose, page.kind(node)) {
        // A field's value is never evidence, so a field is known in one way for every purpose.
        (_, kind @ (ElementKind::Field | ElementKind::Toggle | ElementKind::Frame)) => kind,
        (Purpose::Content { .. }, _) => ElementKind::Content,
        (_, kind) => kind,
    };
    let mut evidence = page.glance(node, kind);
    evidence.scopes = page.scopes(node);
    page.examine(node, &mut evidence);
    if kind == ElementKind::Content {
        subject.withhold_value(&mut evidence);
    }
    let is_day = evidence.scopes.iter().any(|scope| matches!(scope.kind, ScopeKind::Month | ScopeKind::Day));
    let (mut scopes, key_holders) =
        if is_day { Default::default() } else { subject.record_scopes(page, &evidence) };
    for mut scope in
        std::mem::take(&mut evidence.scopes).into_iter().filter(|scope| !identity::is_record(scope))
    {
        if scope.kind == ScopeKind::Dialog {
            let is_entry =
                |each: Node| layers::is_field(each) && each.is_visible() && each.input_type() != "checkbox";
            let has_fields =
                page.layer_around(node).is_some_and(|(dialog, _)| dialog.subtree().any(is_entry));
            scope.also = layers::statements(&scope, &evidence.name, has_fields);
        }
        if kind == ElementKind::Content {
            subject.withhold_from_layer(&mut scope);
        }
        scopes.push(scope);
    }
    evidence.scopes = scopes;
    PartialEvidence { evidence, key_holders }
}

impl<'a> Subject<'_, 'a> {
    fn record_scopes(&self, page: &Page<'a>, evidence: &Evidence) -> (Vec<Scope>, Vec<Node<'a>>) {
        let (mut scopes, mut holders) = (Vec::new(), Vec::new());
        for row in page.rows_with_typed(self.node) {
            let peers = if row.kind == ScopeKind::Block { Vec::new() } else { page.peers(&row) };
            // What a field holds tells its row from others, but with no others it is only what was last typed there.
            let is_own = row.entries.iter().any(|entry| entry.holder == self.node);
            if row.is_typed() && evidence.kind == ElementKind::Field && (peers.is_empty() || is_own) {
                continue;
            }
            let (scope, entries) = keys::key_of(&row, &peers, &|entry| self.may_use(entry, &row, evidence));
            let is_wanted = entries.first().is_some_and(|first| {
                self.is_identity(page, evidence, &row, &peers, first, scopes.is_empty())
            });
            if is_wanted {
                holders.extend(entries.iter().map(|entry| entry.holder));
                scopes.push(scope);
            } else if row.kind != ScopeKind::Block {
                // Replay takes the innermost row for the record, so none further out can be asked for.
                break;
            }
        }
        (scopes, holders)
    }

    /// Whether the row says which record the element is for, and is not just the layout around it.
    fn is_identity(
        &self,
        page: &Page<'a>,
        evidence: &Evidence,
        row: &Row<'a>,
        peers: &[Rc<Row<'a>>],
        first: &Entry,
        is_innermost: bool,
    ) -> bool {
        let is_captioned =
            matches!(evidence.kind, ElementKind::Field | ElementKind::Toggle | ElementKind::Content)
                && !evidence.name.is_empty();
        let has_twin =
            || peers.iter().take(PEERS_SEARCHED).any(|peer| self.has_twin_in(page, peer, evidence));
        let is_own = self.node.contains(first.holder);
        let is_own_caption =
            is_captioned && row.entries.iter().any(|entry| same(&entry.cell.text, &evidence.name));
        let is_section =
            first.part == Part::Heading && (row.node.tag() == "form" || row.node.tag() == "section");
        let is_about_record = is_own || evidence.name.is_empty() || acts_on_record(&evidence.name);
        let is_label = first.cell.text.ends_with([':', '：'])
            || first.holder.lineage().take(3).any(|each| each.tag() == "label");
        // The label of a checkbox in a list is an item's name.
        let has_toggle = || row.node.subtree().any(|each| matches!(each.input_type(), "checkbox" | "radio"));
        match row.kind {
            ScopeKind::Row => page.has_headers(row.node) || !is_own_caption || has_twin(),
            _ if has_twin() => !is_section,
            _ if !is_innermost => false,
            ScopeKind::Item => !is_own_caption && (is_about_record || row.node.tag() != "article"),
            _ if is_captioned || first.part == Part::Heading && !is_own => false,
            _ if is_label && evidence.kind != ElementKind::Toggle && !is_own && !has_toggle() => false,
            ScopeKind::Card => is_about_record && is_brief(&first.cell.text),
            _ => {
                let acts = match evidence.kind {
                    ElementKind::Command if has_open_verb(evidence) => is_plain_name(first, row),
                    ElementKind::Command => is_about_record,
                    kind => kind == ElementKind::Toggle,
                };
                acts && !is_own
                    && first.holder.index() < self.node.index()
                    && (first.part != Part::Control || first.links_to_record())
                    && is_brief(&first.cell.text)
                    && !is_common(&first.cell.text)
                    && !first.cell.text.ends_with(['?', '？'])
            }
        }
    }

    fn has_twin_in(&self, page: &Page<'a>, peer: &Row<'a>, evidence: &Evidence) -> bool {
        let class = |node: Node<'a>| super::observe::stable::classes(node).next();
        peer.node.subtree().filter(|each| each.tag() == evidence.tag && each.is_displayed()).take(24).any(
            |each| {
                (!evidence.name.is_empty() || class(each) == class(self.node))
                    && same(&page.name(each, evidence.kind), &evidence.name)
            },
        )
    }

    fn may_use(&self, entry: &Entry, row: &Row, evidence: &Evidence) -> bool {
        if !self.node.contains(entry.holder) {
            return true;
        }
        match self.purpose {
            _ if matches!(evidence.kind, ElementKind::Field | ElementKind::Region) => false,
            Purpose::Content { expected } => {
                self.node.contains(row.node)
                    && !expected.as_deref().is_some_and(|expected| overlaps(&entry.cell.text, expected))
            }
            _ => true,
        }
    }

    fn withhold_value(&self, evidence: &mut Evidence) {
        let Purpose::Content { expected } = self.purpose else { return };
        let own = fold(&crate::text::visible_text(self.node));
        let is_own_text = !evidence.name.is_empty() && own.starts_with(&fold(&evidence.name));
        let gives_away = |text: &str| expected.as_deref().is_some_and(|expected| says(text, expected));
        if gives_away(&evidence.name) || (is_own_text && expected.is_none()) {
            evidence.name.clear();
        }
        evidence
            .clues
            .retain(|clue| !gives_away(&clue.1) || matches!(clue.0, ClueKind::Column | ClueKind::Landmark));
    }

    /// A dialog's title or question may be the very text that is checked.
    fn withhold_from_layer(&self, scope: &mut Scope) {
        let own = fold(&crate::text::visible_text(self.node));
        let is_own = |text: &str| own.contains(&fold(text));
        scope.key.retain(|cell| !is_own(&cell.text));
        scope.also.retain(|cell| !is_own(&cell.text));
        scope.beside.clear();
    }
}

/// A button whose verb may be done to what stands beside it, or to the page: "Send", or one that is not known.
fn has_open_verb(evidence: &Evidence) -> bool {
    use Meaning::{Send, Start, Unknown, Verify};
    evidence.role == "button" && says_only(&evidence.name, &[Unknown, Send, Start, Verify])
}

/// A name, as against a hint, a greeting or a field's caption.
fn is_plain_name(entry: &Entry, row: &Row) -> bool {
    let text = &entry.cell.text;
    text.split_whitespace().count() <= MAX_NAME_WORDS
        && Title::new(text).may_name_a_record()
        && !row.node.subtree().any(|each| field_kind(each).is_some())
}

fn overlaps(text: &str, expected: &str) -> bool {
    fold(text).contains(&fold(expected)) || fold(expected).contains(&fold(text))
}

/// Whether the words of `expected` are in `text`.
fn says(text: &str, expected: &str) -> bool {
    let (words, wanted) = (tokens(text), tokens(expected));
    !wanted.is_empty() && words.windows(wanted.len()).any(|window| window == wanted)
}

pub fn is_apart(node: Node, other: Node) -> bool {
    !node.contains(other) && !other.contains(node)
}

/// A test id that different things share proves nothing, and neither does a fragment that scripted links share.
fn drop_shared_marks(evidence: &mut Evidence, node: Node, others: &Candidates) {
    let is_fragment = evidence.first(ClueKind::Url).is_some_and(|url| url.starts_with('#'));
    for kind in [ClueKind::TestId].into_iter().chain(is_fragment.then_some(ClueKind::Url)) {
        let is_shared = others.nodes.iter().zip(&others.observed).any(|(other, seen)| {
            let seen = &seen.evidence;
            is_apart(node, *other)
                && weights::shares(kind, evidence, seen)
                && (!same(&seen.name, &evidence.name) || weights::differs(ClueKind::Icon, evidence, seen))
        });
        evidence.clues.retain(|clue| clue.0 != kind || !is_shared);
    }
}

fn note_twins(evidence: &mut Evidence, node: Node, others: &Candidates, assessments: &[Assessment]) {
    let is_other = |index: &usize| others.nodes[*index] != node && !is_wrapper(others, *index, node);
    // A twin in another section is one too: the section's title may be gone when the twin is all that is left.
    let is_twin = |index: &usize| match &assessments[*index].fit {
        Ok(doubts) => {
            doubts.fit() == Fit::Exact || same(&others.observed[*index].evidence.name, &evidence.name)
        }
        Err(_) => matching::is_twin_elsewhere(evidence, &others.observed[*index].evidence),
    };
    let twins =
        (0..assessments.len()).filter(is_other).filter(is_twin).map(|index| &others.observed[index].evidence);
    evidence.twins = twins::record(evidence, twins);
    if evidence.kind == ElementKind::Content {
        // To a twin, the element's own text may be the heading or the text nearby.
        let own = fold(&crate::text::visible_text(node));
        let is_own = |clue: &Clue| {
            matches!(clue.0, ClueKind::Heading | ClueKind::Outline | ClueKind::Near)
                && own.contains(&fold(clue.1.trim_end_matches('…')))
        };
        evidence.twins.iter_mut().for_each(|twin| twin.has.retain(|clue| !is_own(clue)));
    }
    let exact = matching::fitting(&others.observed, assessments, Fit::Exact);
    let place_in = |among: &[usize]| {
        let index = among.iter().position(|index| !is_other(index))?;
        Some(Ordinal { index, of: among.len() })
    };
    let is_told =
        |index: &usize| twins::twin_fit(evidence, &others.observed[*index].evidence) == TwinFit::Element;
    let equals: Vec<_> = exact.iter().copied().filter(is_told).collect();
    let (among_twins, among_equals) = (place_in(&exact), place_in(&equals));
    evidence.among_twins = among_twins.filter(|place| place.of > 1);
    evidence.among_equals = among_equals.filter(|place| place.of > 1);
}

/// Whether a candidate is the element again, as its wrapper or its content.
fn is_wrapper(others: &Candidates, index: usize, node: Node) -> bool {
    let other = &others.observed[index];
    let own = Observed {
        span: node.index()..node.index() + node.subtree().len(),
        evidence: other.evidence.clone(),
    };
    matching::is_wrapped(other, &own) || matching::is_wrapped(&own, other)
}

fn note_neighbours(evidence: &mut Evidence, node: Node, others: &Candidates, assessments: &[Assessment]) {
    let name_of = |index: usize| &others.observed[index].evidence.name;
    let is_named_otherwise = |index: &usize| {
        let name = name_of(*index);
        is_apart(node, others.nodes[*index])
            && !name.is_empty()
            && !same(name, &evidence.name)
            && others.observed[*index].evidence.kind == evidence.kind
    };
    let named: Vec<_> = (0..assessments.len()).filter(is_named_otherwise).collect();
    let fitting = |fit| {
        let fits =
            move |index: &&usize| assessments[**index].fit.as_ref().is_ok_and(|doubts| doubts.fit() == fit);
        named.iter().filter(fits)
    };
    let look_alikes =
        [Fit::Exact, Fit::ByWords, Fit::ByRequest].into_iter().flat_map(fitting).take(MAX_LOOK_ALIKES);
    let (earlier, later) =
        named.split_at(named.partition_point(|index| others.nodes[*index].index() < node.index()));
    let nearest = earlier.iter().rev().take(MAX_NEIGHBOURS / 2).chain(later.iter().take(MAX_NEIGHBOURS / 2));
    let nearest =
        nearest.filter(|index| name_of(**index).len() <= MAX_NEIGHBOUR_LENGTH && !evidence.name.is_empty());
    let names: Vec<_> =
        look_alikes.chain(nearest).map(|index| Clue(ClueKind::Neighbour, name_of(*index).clone())).collect();
    for clue in names {
        if !evidence.clues.contains(&clue) {
            evidence.clues.push(clue);
        }
    }
}
