//! Says in plain words why a recorded element was not found.

use cuecast_protocol::{Candidate, ElementKind, Evidence, Scope, ScopeKind, Text, text};

use super::candidates::{Candidates, has_mark};
use super::describe_on;
use super::language::{fold, same};
use super::matching::{Choice, Judgement, identity, layers};
use super::observe::Page;
use crate::control::is_shown;
use crate::dom::Node;
use crate::field_kind::field_kind;
use crate::question::Healing;

const MAX_LISTED: usize = 5;

pub fn tied<'a>(page: &Page<'a>, found: &Candidates<'a>, tied: &[usize]) -> Vec<Candidate> {
    tied.iter().take(MAX_LISTED).map(|&index| candidate(page, found.nodes[index], None)).collect()
}

pub fn rejected<'a>(
    page: &Page<'a>,
    found: &Candidates<'a>,
    judgement: &Judgement,
    healing: Healing,
) -> Vec<Candidate> {
    let mut listed: Vec<usize> = Vec::new();
    for index in judgement.best(3 * MAX_LISTED) {
        let node = found.nodes[index];
        if !listed.iter().any(|&other| found.nodes[other].contains(node) || node.contains(found.nodes[other]))
        {
            listed.push(index);
        }
    }
    let reason = |index: usize| match (&judgement.assessments[index].fit, &judgement.choice) {
        (Err(mismatch), _) => Text::from(mismatch),
        (Ok(_), Choice::Healable(chosen, doubts)) if *chosen == index => {
            text!("mismatch-unhealed", doubts = doubts.reason(), why = why_not(healing))
        }
        (Ok(_), _) => text!("mismatch-no-winner"),
    };
    listed
        .into_iter()
        .take(MAX_LISTED)
        .map(|index| candidate(page, found.nodes[index], Some(reason(index))))
        .collect()
}

fn why_not(healing: Healing) -> Text {
    if healing == Healing::Off { text!("unhealed-off") } else { text!("unhealed-unprovable") }
}

fn candidate<'a>(page: &Page<'a>, node: Node<'a>, rejected: Option<Text>) -> Candidate {
    Candidate::new(describe_on(page, node), rejected)
}

/// Completes "Waited 10 s for X, but ...".
pub fn finding(
    page: &Page,
    recorded: &Evidence,
    found: &Candidates,
    judgement: &Judgement,
    healing: Healing,
) -> Text {
    if let Choice::Healable(_, doubts) = &judgement.choice {
        return text!("missing-unhealed", doubts = doubts.reason(), why = why_not(healing));
    }
    if let Some(scope) = recorded.scopes.iter().rev().find(|scope| is_absent(page, recorded, scope)) {
        return match scope.kind {
            ScopeKind::Dialog | ScopeKind::Popup => text!("missing-layer", container = scope),
            _ => text!("missing-container", container = scope),
        };
    }
    let mut best = judgement.best(MAX_LISTED).into_iter();
    let is_in_place = |index: usize| identity::is_in_its_record(recorded, &found.observed[index].evidence);
    let displaced = best.find_map(|index| match &judgement.assessments[index].fit {
        Err(mismatch) if mismatch.is_of_identity() && is_in_place(index) => Some(mismatch),
        _ => None,
    });
    match displaced {
        _ if is_hidden(page, recorded) => text!("missing-hidden"),
        Some(mismatch) => text!("missing-displaced", mismatch = mismatch),
        None => text!("missing-element"),
    }
}

fn is_absent(page: &Page, recorded: &Evidence, wanted: &Scope) -> bool {
    let shown = page.dom.elements().filter(|node| node.is_visible());
    match wanted.kind {
        ScopeKind::Dialog | ScopeKind::Popup => {
            let mut open = shown.filter(|node| page.layer(*node).is_some());
            !open.any(|layer| layers::is_recorded_layer(recorded, page.layer_scope(layer).as_deref()))
        }
        ScopeKind::Branch | ScopeKind::Month | ScopeKind::Day | ScopeKind::Date | ScopeKind::Line => false,
        _ => {
            let Some(first) = wanted.key.first().map(|cell| fold(&cell.text)) else { return false };
            let mut mentions = page.dom.root().subtree().filter(|node| {
                node.is_visible()
                    && node.text().map(fold).is_some_and(|text| {
                        !text.is_empty() && (first.contains(&text) || text.starts_with(&first))
                    })
            });
            !mentions.any(|text| {
                let mut rows = text.ancestors().take(12).filter_map(|each| page.row(each));
                rows.any(|row| identity::row_fit(wanted, &row.scope()).is_some())
            })
        }
    }
}

/// Whether an element like it is in the page, but not shown.
fn is_hidden(page: &Page, recorded: &Evidence) -> bool {
    let is_like_it = |node: Node| {
        let is_named = !recorded.name.is_empty() && recorded.kind != ElementKind::Content;
        let own_text = || node.subtree().take(40).filter_map(Node::text).collect::<String>();
        match is_named {
            true => {
                same(&page.names.name(node), &recorded.name)
                    || (field_kind(node).is_none() && same(&own_text(), &recorded.name))
            }
            false => has_mark(node, recorded),
        }
    };
    let is_in_its_row = |node| {
        let seen = Evidence { scopes: page.scopes(node), ..Evidence::default() };
        identity::is_in_its_record(recorded, &seen)
    };
    let mut hidden =
        page.dom.elements().filter(|node| node.tag() == recorded.tag && !is_shown(*node, page.names));
    hidden.any(|node| is_like_it(node) && is_in_its_row(node))
}
