//! The tools that keep a suite up to date. Whether a change applies or is proposed is not decided here.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list_tools::OfCase;
use super::tool::Effect::{Adds, Discards};
use super::{Call, InProject, Tool};
use crate::Result;
use crate::cases::editing::CaseUpdate;
use crate::cases::proposals::{Change, Changed};
use crate::cases::tags::checked_tags;
use crate::ids::GroupId;
use crate::projects::groups::GroupDraft;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            update_case,
            Discards,
            "Change a saved case or flow after an intended change to the app, without recording it again. Gives \
             revision if that took effect, or else proposal_id and review_url: the team's runs keep the old steps \
             until a person accepts. Never use it to hide a failure that you cannot explain.",
        ),
        Tool::new(
            archive_case,
            Discards,
            "Propose to retire a case whose feature is gone. It keeps running until a person accepts at review_url.",
        ),
        Tool::new(
            create_group,
            Adds,
            "Make a group: a folder for cases. If it is there already, gives that one.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Filing {
    /// Moves it into this group.
    group_id: Option<GroupId>,
    /// All of its tags: up to 20, of up to 40 characters each.
    tags: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
struct Why {
    /// For the reviewer: what changed in the app, and how you know that it was intended.
    reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct WhyGone {
    /// For the reviewer: what was removed from the app, and how you know that it was intended.
    reason: String,
}

async fn update_case(
    Call { services, caller, .. }: Call,
    (of, update, filing, why): (OfCase, CaseUpdate, Filing, Why),
) -> Result<Value> {
    let case = services.cases.case(&caller, caller.authoring_scope(), &of.case_id).await?;
    case.ensure_not_deleted()?;
    let tags = filing.tags.as_deref().map(checked_tags).transpose()?;
    let content = services.cases.updated_content(&caller, &case, update).await?;
    let change = Change::Edit { content, group: filing.group_id.map(Some), tags, secrets: Vec::new() };
    let changed = services.cases.change_case(&caller, &case, change, &why.reason.unwrap_or_default()).await?;
    Ok(reply(changed, "Replay it with run_case and this proposal_id. Then give the user review_url."))
}

async fn archive_case(Call { services, caller, .. }: Call, (of, why): (OfCase, WhyGone)) -> Result<Value> {
    let case = services.cases.case(&caller, caller.authoring_scope(), &of.case_id).await?;
    let changed = services.cases.change_case(&caller, &case, Change::Archive, &why.reason).await?;
    Ok(reply(changed, "Give the user review_url."))
}

async fn create_group(
    Call { services, caller, .. }: Call,
    (project, draft): (InProject, GroupDraft),
) -> Result<Value> {
    let group = services.projects.create_group(&caller, project.id(), draft).await?;
    Ok(json!({"group_id": group.id, "name": group.name, "parent_id": group.parent_id}))
}

fn reply(changed: Changed, once_proposed: &str) -> Value {
    match changed {
        Changed::Applied { revision } => json!({"revision": revision}),
        Changed::Proposed { proposal_id, review_url } => {
            json!({"proposal_id": proposal_id, "review_url": review_url, "next": once_proposed})
        }
    }
}
