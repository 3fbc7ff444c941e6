//! The tools that propose a new outcome, and say what became of proposals.

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::Effect::{Adds, Reads};
use super::{Call, InProject, Tool};
use crate::Result;
use crate::cases::proposals::{Proposal, ProposalFilter, review_url};
use crate::ids::TaskId;
use crate::runs::Item;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            accept_outcome,
            Adds,
            "For a failure of kind regression that your change intends: propose that the step expects what it did in \
             this run. Nothing changes until a person accepts. After a proposal's run, it adds to that proposal.",
        ),
        Tool::new(
            list_proposals,
            Reads,
            "List proposed changes to cases, newest first: whether each is waiting, accepted, rejected (with the \
             reviewer's comment), outdated or replaced, and the run that passed with it.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct NewOutcome {
    /// The run that failed.
    run_id: TaskId,
    /// One of the run's cases. By default, the first that regressed.
    case_id: Option<CaseId>,
    /// In place of case_id: its position in the report, where 0 is the login.
    position: Option<u32>,
    /// Why the new behaviour is intended, for the person who reviews it.
    reason: String,
}

async fn accept_outcome(Call { services, caller, .. }: Call, (new,): (NewOutcome,)) -> Result<Value> {
    let item = Item::named(new.position, new.case_id);
    let id = services.runs.propose_outcome(&caller, &new.run_id, item.as_ref(), &new.reason).await?;
    Ok(json!({
        "proposal_id": id,
        "review_url": review_url(&caller, &id),
        "next": "Replay it with run_case and this proposal_id. Then give the user review_url.",
    }))
}

async fn list_proposals(call: Call, (project, filter): (InProject, ProposalFilter)) -> Result<Value> {
    let page = call.services.cases.list_proposals(&call.caller, project.id(), &filter).await?;
    let view = |it: &Proposal| {
        json!({
            "proposal_id": it.id,
            "case_id": it.case_id,
            "case_name": it.case_name,
            "kind": it.kind,
            "state": it.state,
            "reason": it.reason,
            "author": it.author_name,
            "weakens": it.weakens,
            "passed_run_id": it.passed_run_id,
            "decided_by": it.decided_by,
            "comment": it.comment,
            "accepted_in": it.accepted_in,
            "replaced_by": it.replaced_by,
            "review_url": review_url(&call.caller, &it.id),
        })
    };
    Ok(json!({"proposals": Vec::from_iter(page.items.iter().map(view)), "next_cursor": page.next_cursor}))
}
