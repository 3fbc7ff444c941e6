//! What a proposal would make of its case, and the note on a case that has one waiting.

use cuecast_protocol::Step;
use maud::{Markup, html};

use super::frame::Frame;
use super::{changes, group_path};
use crate::Result;
use crate::cases::proposals::{Filing, ProposalDetail, ProposalFilter, ProposalKind, ProposalState};
use crate::cases::weakening::Weakening;
use crate::console::Viewer;
use crate::console::ui::Icon;
use crate::text::{Reads, t};

pub(in crate::console) async fn difference(viewer: &Viewer, detail: &ProposalDetail) -> Result<Markup> {
    let ProposalDetail { proposal, before, after, weakenings } = detail;
    let (frame, steps) = (Frame::load(viewer, &proposal.case_id).await?, &before.script.0.steps);
    let filing = filing(&frame, &proposal.filed_before.0, &proposal.filed_after.0).await?;
    let weakened = Vec::from_iter(weakenings.iter().filter_map(|it| Some(it.step? as usize - 1)));
    Ok(html! {
        @if !weakenings.is_empty() { (warning(&frame, steps, weakenings)) }
        (filing)
        @if proposal.kind == ProposalKind::Archive {
            details {
                summary { (t!(viewer, "review-archived-steps", count = steps.len())) }
                (changes::whole(viewer.language(), &frame.with_flow_names(steps)))
            }
        } @else if before != after { (changes::marking_weakened(&frame, before, after, &weakened)) }
    })
}

fn warning(frame: &Frame<'_>, steps: &[Step], weakenings: &[Weakening]) -> Markup {
    let viewer = frame.viewer;
    html! {
        div.callout.warn.weakenings {
            (Icon::WARNING)
            div {
                strong { (t!(viewer, "review-weakens")) }
                ul {
                    @for Weakening { step, what } in weakenings {
                        li {
                            (what.say(viewer.language()))
                            @if let Some(number) = *step && let Some(step) = steps.get(number as usize - 1) {
                                " " span.muted { (t!(viewer, "review-weakened-step", number = number, sentence = frame.sentence(step))) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Its group and its tags, where those change.
async fn filing(frame: &Frame<'_>, was: &Filing, is: &Filing) -> Result<Markup> {
    if was == is {
        return Ok(html! {});
    }
    let viewer = frame.viewer;
    let tree = viewer.services.cases.group_tree(&viewer.caller, &frame.project.id).await?;
    let or = |text: String, none: String| if text.is_empty() { none } else { text };
    let groups =
        [was, is].map(|it| or(group_path(&tree, it.group_id.as_ref()), t!(viewer, "cases-ungrouped")));
    let tags = [was, is].map(|it| or(it.tags.join(", "), t!(viewer, "case-no-tags")));
    Ok(html! {
        ul.changes {
            @if was.group_id != is.group_id { (changes::setting(viewer.language(), "case-group", &groups[0], &groups[1])) }
            @if was.tags != is.tags { (changes::setting(viewer.language(), "case-tags", &tags[0], &tags[1])) }
        }
    })
}

pub(super) async fn waiting(frame: &Frame<'_>) -> Result<Markup> {
    let (viewer, case_id) = (frame.viewer, Some(frame.case.id.clone()));
    let filter = ProposalFilter { state: Some(ProposalState::Waiting), case_id, ..ProposalFilter::default() };
    let waiting =
        viewer.services.cases.list_proposals(&viewer.caller, Some(&frame.project.id), &filter).await?;
    Ok(html! {
        @for proposal in &waiting.items {
            p.callout.active.review-note {
                span.review-gist {
                    strong { (t!(viewer, "review-case-has-proposal", name = &proposal.author_name)) } " " (proposal.reason)
                }
                @if proposal.weakens { (changes::weakened_mark(viewer.language())) }
                a.button href={ "/proposals/" (proposal.id) } { (t!(viewer, "review-open")) }
            }
        }
    })
}
