//! Projects, and the settings that all of their runs share.

use cuecast_protocol::{Interruption, MAX_STEP_TIMEOUT_MS, Settings, Viewport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::time_zones::checked_time_zone;
use super::{Project, Projects, interruptions, store, urls};
use crate::accounts::audit::AuditAction;
use crate::accounts::store::insert_project;
use crate::accounts::{Caller, Need, Role, Scope};
use crate::db::{Json, commit};
use crate::error::checked_name;
use crate::ids::{ProjectId, new_id};
use crate::text::text;
use crate::{Error, Result};

const VIEWPORT_SIDE: std::ops::RangeInclusive<u32> = 200..=4096;
const MAX_PATTERNS: usize = 100;
const MAX_PATTERN_CHARS: usize = 200;

/// What is left out stays as it is.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProjectEdit {
    pub name: Option<String>,
    /// `{width, height}`, in CSS pixels.
    pub viewport: Option<Viewport>,
    /// Gives the page the whole screen, in place of `viewport`.
    pub maximised: Option<bool>,
    pub step_timeout_ms: Option<u32>,
    pub healing: Option<bool>,
    /// The IANA zone that says what day `{{$today}}` is, such as `Asia/Shanghai`, or `""` for each runner's own.
    pub time_zone: Option<String>,
    /// The whole list: up to 100 patterns of up to 200 characters. A request whose URL holds one never fails a step or
    /// gives a warning. `*` stands for any text.
    pub ignored_addresses: Option<Vec<String>>,
    /// The same for messages, whose letter case is ignored.
    pub ignored_messages: Option<Vec<String>>,
    /// The whole list: up to 20 banners and dialogs to dismiss when they cover a step's element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interruptions: Option<Vec<Interruption>>,
}

impl Projects {
    pub(crate) async fn project(
        &self,
        caller: &Caller,
        need: impl Into<Need>,
        id: &ProjectId,
    ) -> Result<Project> {
        let project = store::project(self.db().reader(), &caller.org, id).await?;
        let project = project.ok_or_else(|| Error::unknown("project"))?;
        caller.authorise(need, Some(id))?;
        Ok(project)
    }

    /// The projects that the caller reaches.
    pub(crate) async fn projects(&self, caller: &Caller, scope: Scope) -> Result<Vec<Project>> {
        caller.authorise(scope, None)?;
        let mut projects = store::projects(self.db().reader(), &caller.org).await?;
        projects.retain(|project| caller.authorise(scope, Some(&project.id)).is_ok());
        Ok(projects)
    }

    /// The project that the caller names, or else the only one that they can mean.
    pub(crate) async fn meant_project(
        &self,
        caller: &Caller,
        scope: Scope,
        id: Option<&ProjectId>,
    ) -> Result<Project> {
        if let Some(id) = id {
            return self.project(caller, scope, id).await;
        }
        let mut projects = self.projects(caller, scope).await?;
        if projects.len() == 1 {
            return Ok(projects.remove(0));
        }
        let choices: Vec<_> =
            projects.iter().map(|project| format!("{} ({})", project.id, project.name)).collect();
        let problem = format!("is required. Which of these projects is meant? {}", choices.join(", "));
        Err(Error::invalid("project_id", problem))
    }

    pub(crate) async fn create_project(&self, caller: &Caller, name: &str) -> Result<Project> {
        caller.authorise(Role::Admin, None)?;
        let (id, name) = (new_id("proj"), checked_name("name", name)?);
        commit!(self.db(), |tx| insert_project(tx, &caller.org, &id, &name, self.now()))?;
        Ok(Project { id, name, settings: Json(Settings::default()) })
    }

    pub(crate) async fn edit_project(
        &self,
        caller: &Caller,
        id: &ProjectId,
        edit: ProjectEdit,
        seen: Option<&Project>,
    ) -> Result<Project> {
        self.project(caller, Scope::TestWrite, id).await?;
        let name = edit.name.map(|name| checked_name("name", &name)).transpose()?;
        check_limits(edit.viewport, edit.step_timeout_ms)?;
        self.change_project(caller, id, |project| {
            super::ensure_unchanged(seen, Some(&*project))?;
            let settings = &mut project.settings.0;
            settings.viewport = edit.viewport.unwrap_or(settings.viewport);
            settings.maximised = edit.maximised.unwrap_or(settings.maximised);
            settings.step_timeout_ms = edit.step_timeout_ms.unwrap_or(settings.step_timeout_ms);
            settings.healing = edit.healing.unwrap_or(settings.healing);
            if let Some(name) = &edit.time_zone {
                settings.time_zone = checked_time_zone(name)?;
            }
            if let Some(patterns) = &edit.ignored_addresses {
                settings.ignored_addresses = checked_patterns("ignored_addresses", patterns)?;
            }
            if let Some(patterns) = &edit.ignored_messages {
                settings.ignored_messages = checked_patterns("ignored_messages", patterns)?;
            }
            if let Some(list) = &edit.interruptions {
                settings.interruptions = interruptions::checked_list("interruptions", list)?;
            }
            if let Some(name) = name {
                project.name = name;
            }
            Ok(())
        })
        .await
    }

    pub(crate) async fn change_interruptions(
        &self,
        caller: &Caller,
        id: &ProjectId,
        change: impl FnOnce(&mut Vec<Interruption>),
    ) -> Result<Project> {
        self.project(caller, Scope::TestWrite, id).await?;
        self.change_project(caller, id, |project| {
            let list = &mut project.settings.0.interruptions;
            change(list);
            *list = interruptions::checked_list("interruptions", list)?;
            Ok(())
        })
        .await
    }

    pub(crate) async fn change_allowed_origins(
        &self,
        caller: &Caller,
        id: &ProjectId,
        change: impl FnOnce(&mut Vec<String>),
    ) -> Result<Project> {
        self.project(caller, Role::Admin, id).await?;
        self.change_project(caller, id, |project| {
            let allowed = &mut project.settings.0.allowed_origins;
            let before = allowed.clone();
            change(allowed);
            *allowed = urls::checked_origins(allowed)?;
            let added = allowed.iter().filter(|origin| !before.contains(origin));
            added
                .flat_map(|origin| url::Url::parse(origin))
                .try_for_each(|url| urls::check_host(caller, "origins", &url))
        })
        .await
    }

    pub(crate) async fn add_allowed_origin(
        &self,
        caller: &Caller,
        id: &ProjectId,
        origin: &str,
    ) -> Result<Project> {
        let origin = urls::checked_origin("origin", origin)?;
        let add = |origins: &mut Vec<String>| {
            origins.retain(|each| *each != origin);
            origins.push(origin);
        };
        self.change_allowed_origins(caller, id, add).await
    }

    /// Reads it again under the write lock, so that two edits of different settings both stay.
    async fn change_project(
        &self,
        caller: &Caller,
        id: &ProjectId,
        change: impl FnOnce(&mut Project) -> Result<()>,
    ) -> Result<Project> {
        let mut tx = self.db().begin().await?;
        let project = store::project(&mut *tx, &caller.org, id).await?;
        let mut project = project.ok_or_else(|| Error::unknown("project"))?;
        let old_origins = project.settings.0.allowed_origins.clone();
        change(&mut project)?;
        let origins = &project.settings.0.allowed_origins;
        if *origins != old_origins {
            let change = AuditAction::AllowedOriginsSet.of(id, &project.name).with_origins(origins);
            self.accounts.audit(&mut tx, caller, change).await?;
        }
        store::update_project(&mut tx, &project).await?;
        tx.commit().await?;
        Ok(project)
    }
}

/// Trimmed, and each once.
pub(crate) fn checked_patterns(field: &str, patterns: &[String]) -> Result<Vec<String>> {
    if patterns.len() > MAX_PATTERNS {
        return Err(Error::invalid(field, text!("must-be-few-patterns", most = MAX_PATTERNS)));
    }
    let mut checked = Vec::new();
    for (index, pattern) in patterns.iter().map(|pattern| pattern.trim().to_owned()).enumerate() {
        let refusal = |problem| Err(Error::invalid(format!("{field}[{index}]"), problem));
        if pattern.chars().count() > MAX_PATTERN_CHARS || pattern.contains(char::is_control) {
            return refusal(text!("must-be-short-pattern", most = MAX_PATTERN_CHARS));
        }
        if pattern.chars().all(|letter| letter == '*' || letter.is_whitespace()) {
            return refusal(text!("must-not-match-everything"));
        }
        if !checked.contains(&pattern) {
            checked.push(pattern);
        }
    }
    Ok(checked)
}

pub(crate) fn check_limits(viewport: Option<Viewport>, step_timeout_ms: Option<u32>) -> Result<()> {
    let sides = viewport.iter().flat_map(|size| [("width", size.width), ("height", size.height)]);
    if let Some((side, _)) = sides.into_iter().find(|(_, pixels)| !VIEWPORT_SIDE.contains(pixels)) {
        let (least, most) = VIEWPORT_SIDE.into_inner();
        return Err(Error::invalid(
            format!("viewport.{side}"),
            text!("must-be-between", least = least, most = most),
        ));
    }
    if step_timeout_ms.is_some_and(|wait| !(1..=MAX_STEP_TIMEOUT_MS).contains(&wait)) {
        return Err(Error::invalid(
            "step_timeout_ms",
            text!("must-be-between", least = 1, most = MAX_STEP_TIMEOUT_MS),
        ));
    }
    Ok(())
}
