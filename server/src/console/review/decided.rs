//! The proposals and repairs that no longer wait.

use maud::{Markup, html};

use super::{proposals, repairs};
use crate::cases::proposals::{Proposal, ProposalFilter, ProposalState, ReviewItem};
use crate::cases::repairs::{RepairFilter, RepairItem, RepairState};
use crate::console::Viewer;
use crate::console::runs::repairs::decision;
use crate::console::ui::{self, Icon};
use crate::ids::ProjectId;
use crate::page::{PAGE_SIZE, unknown_cursor};
use crate::text::{Reads, t};
use crate::{Result, Timestamp};

/// Newest first. A cursor is the last proposal's id and the last repair's, either of which may be empty.
pub(super) async fn list(
    viewer: &Viewer,
    project: &ProjectId,
    state: RepairState,
    cursor: Option<&str>,
) -> Result<(Markup, Option<String>)> {
    let (cases, caller) = (&viewer.services.cases, &viewer.caller);
    let (mut last_proposal, mut last_repair) =
        cursor.unwrap_or(".").split_once('.').ok_or_else(unknown_cursor)?;
    let after = |id: &str| (!id.is_empty()).then(|| id.to_owned());
    let filter = ProposalFilter {
        state: Some(of_proposals(state)),
        cursor: after(last_proposal),
        ..ProposalFilter::default()
    };
    let proposals = cases.list_proposals(caller, Some(project), &filter).await?;
    let filter = RepairFilter { state: Some(state), cursor: after(last_repair) };
    let repairs = cases.list_repairs(caller, project, &filter).await?;

    let has_more = proposals.next_cursor.is_some()
        || repairs.next_cursor.is_some()
        || proposals.items.len() + repairs.items.len() > PAGE_SIZE;
    let mut items = Vec::from_iter(proposals.items.into_iter().map(|it| ReviewItem::Proposals(vec![it])));
    items.extend(repairs.items.into_iter().map(|it| ReviewItem::Repairs(vec![it])));
    items.sort_by_key(|item| std::cmp::Reverse(item.created_at().0));
    items.truncate(PAGE_SIZE);
    for item in &items {
        match item {
            ReviewItem::Proposals(_) => last_proposal = item.id(),
            ReviewItem::Repairs(_) => last_repair = item.id(),
        }
    }
    Ok((rows(viewer, &items), has_more.then(|| format!("{last_proposal}.{last_repair}"))))
}

fn of_proposals(state: RepairState) -> ProposalState {
    match state {
        RepairState::Waiting => ProposalState::Waiting,
        RepairState::Accepted => ProposalState::Accepted,
        RepairState::Rejected => ProposalState::Rejected,
        RepairState::Outdated => ProposalState::Outdated,
    }
}

fn rows(viewer: &Viewer, items: &[ReviewItem]) -> Markup {
    html! {
        div.card {
            @if items.is_empty() {
                (ui::empty(Icon::REVIEW, &t!(viewer, "review-none-decided"), &t!(viewer, "review-none-advice"), html! {}))
            } @else {
                ul.review-members {
                    @for item in items {
                        li id=(item.id()) {
                            @match item {
                                ReviewItem::Proposals(one) => (proposal(viewer, &one[0])),
                                ReviewItem::Repairs(one) => (repair(viewer, &one[0])),
                            }
                        }
                    }
                }
            }
        }
    }
}

fn proposal(viewer: &Viewer, proposal: &Proposal) -> Markup {
    html! {
        div {
            p { a.name href={ "/proposals/" (proposal.id) } { (proposal.case_name) } " " (proposals::marks(viewer, proposal)) }
            p.review-gist { (proposal.reason) }
        }
        div.actions { (decider(viewer, proposal.decided_by.as_deref(), proposal.decided_at)) }
    }
}

fn repair(viewer: &Viewer, repair: &RepairItem) -> Markup {
    let [before, after] = repairs::phrases(viewer, repair);
    html! {
        div {
            p { a.name href={ "/repairs/" (repair.id) } { (repair.case_name) } " " (repairs::mark(viewer)) }
            p.review-gist { (t!(viewer, "repair-where", step = repair.step, times = repair.times)) " · " (before) " → " (after) }
        }
        div.actions {
            (decider(viewer, repair.decided_by.as_deref(), repair.decided_at))
            @if repair.state == RepairState::Rejected { (decision(viewer.language(), repair, "reopen", "", "repair-reopen")) }
        }
    }
}

fn decider(viewer: &Viewer, name: Option<&str>, time: Option<Timestamp>) -> Markup {
    html! {
        @if let (Some(name), Some(time)) = (name, time) {
            span.muted { (name) " · " (ui::ago(viewer.language(), time, viewer.services.now())) }
        }
    }
}
