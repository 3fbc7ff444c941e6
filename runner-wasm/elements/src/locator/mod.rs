//! Takes evidence about an element, and finds the element again on a page that may have changed.
//!
//! `observe` turns elements into evidence, `language` says what their texts mean, and `matching` chooses among
//! candidates by evidence alone. `docs/locators.md` has the rules.

mod candidates;
mod day;
mod failure;
mod language;
mod lists;
pub mod matching;
mod observe;
mod order;
mod page_context;
mod pruned;
mod record;
#[cfg(test)]
mod tests;

use cuecast_protocol::{Cell, Evidence, ScopeKind, Text};

use self::candidates::NameFilter;
use self::language::dates::month_in;
use self::matching::Choice;
use self::observe::Page;
pub use self::observe::stable;
pub use self::pruned::{filter_text, locate_in_pruned};
use crate::aria::Names;
use crate::control;
use crate::dom::{Dom, Node};
use crate::question::{Control, Healing, Located, MonthTurn, Purpose, Subject};

/// For [`Purpose::Pointer`], `node` is already the element that the person meant.
pub fn identify(node: Node, names: &Names, purpose: &Purpose) -> Evidence {
    record::identify(&Page::new(node.dom(), names), node, purpose)
}

/// [`identify`], and the element's [`Subject::own_cells`].
pub fn identify_with_cells(node: Node, names: &Names, purpose: &Purpose) -> (Evidence, Vec<Cell>) {
    let page = Page::new(node.dom(), names);
    let evidence = record::identify(&page, node, purpose);
    let cells = record::own_cells(&page, node, purpose, &evidence);
    (evidence, cells)
}

pub fn locate(dom: &Dom, names: &Names, recorded: &Evidence, healing: Healing) -> Located {
    let page = Page::new(dom, names);
    if let Some(date) = recorded.scope(ScopeKind::Date) {
        return day::locate_day(&page, recorded, date);
    }
    let context = page_context::read(&page, recorded);
    let search = |reach| {
        let found = candidates::gather(&page, recorded, reach);
        let judgement = matching::judge(recorded, &found.observed, &context);
        (found, judgement)
    };
    let (mut found, mut judgement) = search(NameFilter::SameName);
    if !matches!(judgement.choice, Choice::Exact(_)) {
        (found, judgement) = search(NameFilter::AnyName);
    }
    if let Choice::Exact(index) | Choice::Healable(index, _) = judgement.choice {
        let twins: Vec<_> = judgement.ordered.iter().map(|&twin| found.nodes[twin]).collect();
        if twins.len() > 1 && !order::may_decide(&page, recorded, found.nodes[index], &twins) {
            judgement.choice = Choice::Ambiguous(judgement.ordered.clone());
        }
    }
    match &judgement.choice {
        Choice::Exact(index) => {
            return Located::Exact(Box::new(control_on(&page, found.nodes[*index], recorded)));
        }
        Choice::Ambiguous(tied) => {
            return Located::Ambiguous { candidates: failure::tied(&page, &found, tied) };
        }
        Choice::Healable(..) | Choice::None => {}
    }
    let scroller = lists::scroller(&page, recorded);
    if let Choice::Healable(index, doubts) = &judgement.choice
        && healing >= if doubts.needs_proof { Healing::ByRequest } else { Healing::ByWords }
    {
        let node = found.nodes[*index];
        // The element itself may be further along a list that renders only a part.
        let is_other_item = scroller.is_some_and(|list| list.contains(node))
            && recorded.scopes.iter().all(|scope| !matching::identity::is_record(scope));
        if !is_other_item {
            let evidence = record::identify(&page, node, &purpose_of(recorded));
            let subject = Box::new(Subject {
                evidence,
                control: control_on(&page, node, recorded),
                own_cells: Vec::new(),
            });
            return Located::Healable { subject, reason: doubts.reason(), needs_proof: doubts.needs_proof };
        }
        judgement.choice = Choice::None;
    }
    Located::Missing {
        finding: failure::finding(&page, recorded, &found, &judgement, healing),
        candidates: failure::rejected(&page, &found, &judgement, healing),
        scroller: scroller.map(Node::handle),
        turn: month_turn(&page, recorded),
    }
}

fn month_turn<'a>(page: &Page<'a>, recorded: &Evidence) -> Option<Box<MonthTurn>> {
    let date = recorded
        .scopes
        .iter()
        .find(|scope| matches!(scope.kind, ScopeKind::Month | ScopeKind::Day | ScopeKind::Date))?;
    let is_in_its_layer = |node| day::is_in_its_layer(page, recorded, node);
    let (button, months) = page.turn_toward(month_in(&date.label())?, is_in_its_layer)?;
    Some(Box::new(MonthTurn { button: control::control_of(button, page.names), months }))
}

/// A phrase such as `the button "Edit" in the row "Birch"`.
pub fn describe(node: Node, names: &Names) -> Text {
    describe_on(&Page::new(node.dom(), names), node)
}

/// The elements whose own text gave the element its name and its row's key.
pub fn guarded_texts<'a>(node: Node<'a>, names: &Names) -> Vec<Node<'a>> {
    let page = Page::new(node.dom(), names);
    let holders = guarded_texts_of(&page, node, record::partial_evidence(&page, node, &Purpose::Itself));
    holders.into_iter().map(|each| node.dom().node(each.index())).collect()
}

fn describe_on<'a>(page: &Page<'a>, node: Node<'a>) -> Text {
    Text::from(&record::partial_evidence(page, node, &Purpose::Itself).evidence)
}

fn guarded_texts_of<'a>(
    page: &Page<'a>,
    node: Node<'a>,
    partial: record::PartialEvidence<'a>,
) -> Vec<Node<'a>> {
    let name = language::fold(&partial.evidence.name);
    let sources = node.referenced_by("aria-labelledby").chain(page.names.labels(node)).chain([node]);
    let named = sources.flat_map(|source| observe::pieces::pieces(source, 4));
    let named = named.filter(|piece| {
        name.contains(&language::fold(&piece.text)) && piece.part != observe::pieces::Part::Aside
    });
    let mut found = partial.key_holders;
    for piece in named {
        if !found.contains(&piece.holder) {
            found.push(piece.holder);
        }
    }
    found
}

fn control_on<'a>(page: &Page<'a>, node: Node<'a>, recorded: &Evidence) -> Control {
    let partial = record::partial_evidence(page, node, &purpose_of(recorded));
    Control {
        description: Text::from(&partial.evidence),
        guarded_texts: guarded_texts_of(page, node, partial).into_iter().map(control::guarded_text).collect(),
        ..control::control_of(node, page.names)
    }
}

fn purpose_of(recorded: &Evidence) -> Purpose {
    match recorded.kind {
        cuecast_protocol::ElementKind::Content => Purpose::Content { expected: None },
        _ => Purpose::Itself,
    }
}
