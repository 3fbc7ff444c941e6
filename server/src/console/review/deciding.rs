//! Accepting and rejecting: one proposal, or every part of an item at once.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;

use super::{Filter, address, draw};
use crate::accounts::Scope;
use crate::console::{Form, Viewer};
use crate::ids::{ProjectId, ProposalId};
use crate::text::text;
use crate::{Error, Result};

pub(super) const PROPOSALS: &str = "proposal_ids";
pub(super) const REPAIRS: &str = "repair_ids";

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Accept,
    Reject,
}

/// For [`decide_all`]. It names each one that the page showed, so nothing that has joined the item since is decided unseen.
pub(super) fn fields<'a>(decision: &str, kind: &str, ids: impl Iterator<Item = &'a str>) -> Markup {
    html! {
        input type="hidden" name="do" value=(decision);
        @for id in ids { input type="hidden" name=(kind) value=(id); }
    }
}

pub(super) async fn accept(viewer: Viewer, Path(id): Path<ProposalId>) -> Result<Response> {
    viewer.services.cases.accept_proposal(&viewer.caller, &id).await?;
    Ok(viewer.done(&viewer.here(), "review-done-accepted"))
}

pub(super) async fn reject(viewer: Viewer, Path(id): Path<ProposalId>, form: Form) -> Result<Response> {
    match viewer.services.cases.reject_proposal(&viewer.caller, &id, form.text("comment")).await {
        Ok(_) => Ok(viewer.done(&viewer.here(), "review-done-rejected")),
        Err(error @ Error::Invalid { .. }) => {
            super::proposals::draw(&viewer.refused(form, error), &id, false).await
        }
        Err(error) => Err(error),
    }
}

/// Each case stands alone: one that has changed meanwhile does not hold up the others.
pub(super) async fn decide_all(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    form: Form,
) -> Result<Response> {
    viewer.services.projects.project(&viewer.caller, Scope::TestWrite, &project).await?;
    let decision: Decision = form.choice("do")?;
    let (mut done, mut refusals) = (0_usize, Vec::new());
    for kind in [PROPOSALS, REPAIRS] {
        for id in Vec::from_iter(form.all(kind)) {
            match decide(&viewer, decision, (kind, id), form.text("comment")).await {
                Ok(()) => done += 1,
                Err(error @ (Error::Conflict(_) | Error::Invalid { .. })) => refusals.push(error),
                Err(error) => return Err(error),
            }
        }
    }
    let Some(first) = refusals.first() else {
        let notice = match decision {
            Decision::Accept => "review-done-accepted",
            Decision::Reject => "review-done-rejected",
        };
        return Ok(viewer.done(&viewer.here(), notice));
    };
    let message = text!("review-partly-done", done = done, left = refusals.len(), problem = first.text());
    let form = viewer.blank_form(&address(&project));
    draw(&viewer.refused(form, Error::Conflict(message)), &project, &Filter::default()).await
}

async fn decide(viewer: &Viewer, decision: Decision, (kind, id): (&str, &str), comment: &str) -> Result<()> {
    let (cases, caller) = (&viewer.services.cases, &viewer.caller);
    match (kind, decision) {
        (PROPOSALS, Decision::Accept) => cases.accept_proposal(caller, &id.into()).await.map(drop),
        (PROPOSALS, Decision::Reject) => cases.reject_proposal(caller, &id.into(), comment).await.map(drop),
        (_, Decision::Accept) => cases.accept_repair(caller, &id.into()).await.map(drop),
        (_, Decision::Reject) => cases.reject_repair(caller, &id.into()).await.map(drop),
    }
}
