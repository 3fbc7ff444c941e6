//! Proposals in the Review list, and the page that an agent's `review_url` opens.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};

use super::address;
use super::deciding::{PROPOSALS, fields};
use super::item::{self, Item};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::proposals::{Proposal, ProposalKind, ProposalState, ReviewItem};
use crate::console::run::{self, RunChoices};
use crate::console::ui::{self, Icon};
use crate::console::{Form, Section, Viewer, cases};
use crate::ids::ProposalId;
use crate::runs::RunRequest;
use crate::status::Status;
use crate::text::{Reads, t};

pub(super) async fn show(viewer: Viewer, Path(id): Path<ProposalId>) -> Result<Response> {
    draw(&viewer, &id, true).await
}

/// `with_alike`: it is followed by the others that make the same change, so that one link does for them all.
pub(super) async fn draw(viewer: &Viewer, id: &ProposalId, with_alike: bool) -> Result<Response> {
    let (cases, caller) = (&viewer.services.cases, &viewer.caller);
    let proposal = cases.proposal(caller, Scope::TestRead, id).await?;
    let project = proposal.project_id.clone();
    let items = if with_alike { cases.review_items(caller, &project).await? } else { Vec::new() };
    let own = items.into_iter().find_map(|item| match item {
        ReviewItem::Proposals(alike) if alike.iter().any(|each| each.id == *id) => Some(alike),
        _ => None,
    });
    let mut alike = own.unwrap_or_else(|| vec![proposal]);
    alike.sort_by_key(|each| each.id != *id);
    let choices = RunChoices::load(viewer, &project).await?;
    let card = card(viewer, &alike, &choices).await?;
    let name = t!(viewer, "review-proposal");
    let content = html! {
        (ui::heading(&[(address(&project), t!(viewer, "nav-review"))], &name, html! {}))
        (standing(viewer, &alike[0]))
        (card)
    };
    viewer.page(Some(&project), Section::Review, &format!("{name} · {}", alike[0].case_name), content).await
}

pub(super) async fn run(viewer: Viewer, Path(id): Path<ProposalId>, form: Form) -> Result<Response> {
    let proposal = viewer.services.cases.proposal(&viewer.caller, Scope::RunCreate, &id).await?;
    let started = async {
        let subject = viewer.services.runs.subject_of_proposal(&viewer.caller, &id).await?;
        let request = RunRequest { proposal_id: Some(id.clone()), ..RunRequest::default() };
        run::start_with(&viewer, &proposal.project_id, &subject, &form, request).await
    };
    match started.await {
        Err(error) => draw(&viewer.refused(form, error), &id, false).await,
        done => done,
    }
}

pub(super) fn title(viewer: &Viewer, alike: &[Proposal]) -> String {
    item::title(viewer, &alike[0].case_name, alike.iter().map(|each| &each.case_id))
}

pub(super) fn marks(viewer: &Viewer, proposal: &Proposal) -> Markup {
    html! {
        @if proposal.weakens { (cases::changes::weakened_mark(viewer.language())) " " }
        span.mark.active { (t!(viewer, if proposal.kind == ProposalKind::Archive { "review-archiving" } else { "review-proposal" })) }
    }
}

/// What became of it.
fn standing(viewer: &Viewer, proposal: &Proposal) -> Markup {
    let by = proposal.decided_by.as_deref().unwrap_or_default();
    let (tone, said) = match (proposal.state, proposal.accepted_in) {
        (ProposalState::Waiting, _) => return html! {},
        (ProposalState::Accepted, Some(revision)) => (
            "good",
            html! {
                a href={ "/cases/" (proposal.case_id) "/revisions?to=" (revision) } {
                    (t!(viewer, "repair-accepted-by", by = by, revision = revision))
                }
            },
        ),
        (ProposalState::Accepted, None) => ("good", html! { (t!(viewer, "review-accepted-by", by = by)) }),
        (ProposalState::Rejected, _) => ("quiet", html! { (t!(viewer, "review-rejected-by", by = by)) }),
        (ProposalState::Outdated, _) => ("warn", html! { (t!(viewer, "review-outdated")) }),
        (ProposalState::Replaced, _) => (
            "warn",
            html! {
                (t!(viewer, "review-replaced"))
                @if let Some(newer) = &proposal.replaced_by { " " a href={ "/proposals/" (newer) } { (t!(viewer, "review-open-newer")) } }
            },
        ),
    };
    html! { div.callout.(tone) { p { (said) } @if let Some(comment) = &proposal.comment { p.review-remark { (comment) } } } }
}

/// The steps shown are the first one's.
pub(super) async fn card(viewer: &Viewer, alike: &[Proposal], choices: &RunChoices) -> Result<Markup> {
    let first = &alike[0];
    let detail = viewer.services.cases.proposal_detail(&viewer.caller, &first.id).await?;
    let difference = cases::proposed::difference(viewer, &detail).await?;
    let change = html! {
        @if first.reason.is_empty() { p.review-reason.muted { (t!(viewer, "review-no-reason")) } }
        @else { p.review-reason.review-remark { (first.reason) } }
        (difference)
    };
    let time = ui::ago(viewer.language(), first.created_at, viewer.services.now());
    let member = |each: &Proposal| {
        let buttons = html! { @if alike.len() > 1 { (own_buttons(viewer, each)) } };
        (name(viewer, each, first), html! { (evidence(viewer, each, choices)) (buttons) })
    };
    let item = Item {
        id: first.id.as_str(),
        title: title(viewer, alike),
        marks: marks(viewer, first),
        byline: html! { (t!(viewer, "review-by", name = &first.author_name)) " · " (time) },
        change,
        members: alike.iter().map(member).collect(),
        decision: html! { @if first.state == ProposalState::Waiting { (buttons(viewer, alike)) } },
    };
    Ok(item.card(viewer))
}

/// With its author and its reason, where those are not the first one's.
fn name(viewer: &Viewer, proposal: &Proposal, first: &Proposal) -> Markup {
    html! {
        a.name href={ "/cases/" (proposal.case_id) } { (proposal.case_name) }
        @if proposal.is_flow { " " span.mark.quiet { (t!(viewer, "flow-mark")) } }
        span.muted {
            " · " (t!(viewer, "review-on-revision", number = proposal.base_revision))
            @if proposal.author_name != first.author_name { " · " (t!(viewer, "review-by", name = &proposal.author_name)) }
            @if proposal.id != first.id { " · " a href={ "/proposals/" (proposal.id) } { (t!(viewer, "review-own-steps")) } }
        }
        @if proposal.reason != first.reason { p.review-gist { (proposal.reason) } }
    }
}

/// The run that passed with it, and any later one that did not. A change that leaves the steps alone needs none.
fn evidence(viewer: &Viewer, proposal: &Proposal, choices: &RunChoices) -> Markup {
    if proposal.first_draft == proposal.base_revision {
        return html! {};
    }
    let language = viewer.language();
    let unpassed = proposal.last_run_id.as_ref().filter(|_| proposal.last_run_id != proposal.passed_run_id);
    let form = viewer.blank_form(&format!("/proposals/{}/run", proposal.id));
    let needs_a_run = proposal.passed_run_id.is_none() || unpassed.is_some() || form.error().is_some();
    html! {
        @match &proposal.passed_run_id {
            Some(run) => a.review-run href={ "/runs/" (run) } { (ui::named_status(Some(Status::Passed), &t!(viewer, "review-run-passed"))) },
            None => (ui::named_status(None, &t!(viewer, "review-run-none"))),
        }
        @if let Some(run) = unpassed {
            @let status = proposal.last_status;
            @let said = t!(viewer, "review-run-latest", status = ui::status_name(language, status));
            a.review-run href={ "/runs/" (run) } { (ui::named_status(status, &said)) }
        }
        @if needs_a_run && (proposal.state == ProposalState::Waiting || form.error().is_some()) {
            (choices.button(&format!("run-{}", proposal.id), &t!(viewer, "review-run-title"), &form, ""))
        }
    }
}

fn weakening_question(viewer: &Viewer, proposal: &Proposal) -> Option<String> {
    proposal.weakens.then(|| t!(viewer, "review-weakening-question"))
}

/// For one case of several.
fn own_buttons(viewer: &Viewer, proposal: &Proposal) -> Markup {
    let path = format!("/proposals/{}", proposal.id);
    let question = t!(viewer, "review-reject-question", name = &proposal.case_name);
    html! {
        (ui::post_button(&format!("{path}/accept"), "", t!(viewer, "repair-accept"), weakening_question(viewer, proposal)))
        (ui::post_button(&format!("{path}/reject"), "", t!(viewer, "repair-reject"), Some(question)))
    }
}

fn buttons(viewer: &Viewer, alike: &[Proposal]) -> Markup {
    let (first, count) = (&alike[0], alike.len());
    let action = |verb: &str| match count {
        1 => format!("/proposals/{}/{verb}", first.id),
        _ => address(&first.project_id),
    };
    let ids = |verb: &str| html! { @if count > 1 { (fields(verb, PROPOSALS, alike.iter().map(|each| each.id.as_str()))) } };
    let (accept, reject) = match count {
        1 => (t!(viewer, "repair-accept"), t!(viewer, "repair-reject")),
        _ => (t!(viewer, "review-accept-all", count = count), t!(viewer, "review-reject-all", count = count)),
    };
    // Every item of several posts to one address, whose refusal the list shows above them all.
    let form = match count {
        1 => viewer.blank_form(&action("reject")),
        _ => Form::new(&action("reject"), viewer.language(), []),
    };
    let dialog = format!("reject-{}", first.id);
    let comment =
        form.control("comment", t!(viewer, "review-comment")).hint(t!(viewer, "review-comment-hint"));
    let controls = html! { (ids("reject")) (comment.area(3)) };
    html! {
        form.inline method="post" action=(action("accept")) data-confirm=[weakening_question(viewer, first)] {
            (ids("accept"))
            button.primary { @if first.weakens { (Icon::WARNING) } (accept) }
        }
        button type="button" data-opens=(dialog) { (reject) }
        (ui::dialog(&dialog, &t!(viewer, "review-reject-title"), &form, controls, &reject))
        p.hint { (t!(viewer, "review-advice")) }
    }
}
