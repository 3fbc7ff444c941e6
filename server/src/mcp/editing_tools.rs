//! The tools that keep a suite up to date. Whether a change applies or is proposed is not decided here.

use cuecast_protocol::{Action, Step};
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
    let warning = cut_off_warning(&case.script.0.steps, &content.script.0.steps);
    let change = Change::Edit { content, group: filing.group_id.map(Some), tags, secrets: Vec::new() };
    let changed = services.cases.change_case(&caller, &case, change, &why.reason.unwrap_or_default()).await?;
    Ok(reply(
        changed,
        warning,
        "Replay it with run_case and this proposal_id. Then give the user review_url.",
    ))
}

async fn archive_case(Call { services, caller, .. }: Call, (of, why): (OfCase, WhyGone)) -> Result<Value> {
    let case = services.cases.case(&caller, caller.authoring_scope(), &of.case_id).await?;
    let changed = services.cases.change_case(&caller, &case, Change::Archive, &why.reason).await?;
    Ok(reply(changed, None, "Give the user review_url."))
}

async fn create_group(
    Call { services, caller, .. }: Call,
    (project, draft): (InProject, GroupDraft),
) -> Result<Value> {
    let group = services.projects.create_group(&caller, project.id(), draft).await?;
    Ok(json!({"group_id": group.id, "name": group.name, "parent_id": group.parent_id}))
}

/// Saves the agent a replay that would only time out. The numbers are those that its edits use.
fn cut_off_warning(old: &[Step], new: &[Step]) -> Option<String> {
    let needs_page = |step: &Step| !matches!(step.action, Action::Navigate { .. } | Action::Request(_));
    let parted = new.iter().filter(|step| step.cut_off && needs_page(step));
    let indices = parted.filter_map(|step| step.index_in(old)).filter(|&was| !old[was].cut_off);
    let numbers: Vec<_> = indices.map(|was| (was + 1).to_string()).collect();
    (!numbers.is_empty()).then(|| {
        format!(
            "These steps no longer follow the step that opened their page, and fail on any other page: {}. \
             Delete those that are not needed, or insert a navigate before them.",
            numbers.join(", ")
        )
    })
}

fn reply(changed: Changed, warning: Option<String>, once_proposed: &str) -> Value {
    let mut warnings = Vec::from_iter(warning);
    let mut reply = match changed {
        Changed::Applied { revision } => json!({"revision": revision}),
        Changed::Proposed { proposal_id, review_url, weakens, replaced } => {
            warnings.extend(replaced.iter().map(|reason| {
                format!(
                    "This replaces your waiting proposal for the case, and keeps none of its edits. If any is \
                     still needed and was left out, send them all together. Its reason was: {reason}"
                )
            }));
            json!({"proposal_id": proposal_id, "review_url": review_url, "weakens": weakens, "next": once_proposed})
        }
    };
    if !warnings.is_empty() {
        reply["warnings"] = warnings.into();
    }
    reply
}
