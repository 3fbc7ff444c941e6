//! Puts a checked document into a project. Things are matched by name, and nothing is ever deleted.

mod cases;
mod flows;
mod suites;

use std::collections::{HashMap, HashSet};

use cuecast_protocol::{CaseId, Settings};

use super::document::SecretEntry;
use super::export::Snapshot;
use super::incoming::Incoming;
use super::report::{Fate, FileFormat, ImportReport, Item, Kind, Remark};
use super::{ImportOptions, OnConflict, store};
use crate::Result;
use crate::accounts::Caller;
use crate::cases::credential_inputs::CredentialInputs;
use crate::db::{Json, Tx};
use crate::ids::{EnvironmentId, GroupId, ProjectId, new_id};
use crate::projects::{self, Group, Project};
use crate::text::text;
use crate::transfer::Transfer;

struct Merge<'a> {
    transfer: &'a Transfer,
    tx: &'a mut Tx,
    caller: &'a Caller,
    /// The project as it was.
    old: &'a Snapshot,
    on_conflict: OnConflict,
    groups: HashMap<Vec<String>, GroupId>,
    /// By name.
    environments: HashMap<String, EnvironmentId>,
    /// The project's case for each key of the file.
    cases: HashMap<String, CaseId>,
    /// The base URLs of the file's environments, by name.
    base_urls: HashMap<String, String>,
    /// Of the file's flows, by key.
    inputs: CredentialInputs,
}

pub(super) async fn merge(
    transfer: &Transfer,
    tx: &mut Tx,
    caller: &Caller,
    project: &ProjectId,
    incoming: Incoming,
    options: ImportOptions,
) -> Result<ImportReport> {
    let old = Snapshot::read(tx, &caller.org, project, false).await?;
    let Incoming { format, mut document, steps, foreign, skipped, mut origins, budget: _ } = incoming;
    origins.retain(|origin| !old.project.settings.0.allowed_origins.contains(origin));
    let mut merge = Merge {
        transfer,
        tx,
        caller,
        old: &old,
        on_conflict: options.on_conflict.unwrap_or(OnConflict::Keep),
        groups: old.paths.iter().map(|(id, path)| (path.clone(), id.clone())).collect(),
        environments: old.environments.iter().map(|each| (each.name.clone(), each.id.clone())).collect(),
        cases: HashMap::new(),
        base_urls: (document.environments.iter())
            .filter_map(|each| Some((each.name.clone(), each.base_url.clone()?)))
            .collect(),
        inputs: CredentialInputs::default(),
    };

    let mut items = Vec::from_iter(merge.settings(document.settings).await?);
    for path in &document.groups {
        merge.group(path).await?;
    }
    // A case names its environment, and an environment the case that signs in.
    merge.reserve_environments(&document.environments).await?;
    let home = document
        .cases
        .iter()
        .find(|case| case.flow.is_none())
        .filter(|_| format == FileFormat::Side)
        .map(|case| case.group.clone());
    let cases = merge.cases(document.cases, steps, &foreign).await?;
    items.extend(merge.environments(document.environments).await?);
    if let Some(home) = &home {
        merge.tell_suites_apart(&mut document.plans, home);
    }
    let plans = merge.plans(document.plans).await?;
    drop(merge);
    // PostgreSQL's connection keeps room for twice the largest case, which is about to be read back.
    sqlx::Connection::shrink_buffers(&mut **tx);

    let new = Snapshot::read(tx, &caller.org, project, false).await?;
    items.extend(cases::with_remarks(tx, cases, &foreign, &new).await?);
    items.extend(plans.into_iter().chain(skipped));
    for item in &mut items {
        item.remarks.extend(awaited_secrets(&new, item.id.as_deref().unwrap_or_default()));
        item.id.take_if(|_| options.dry_run && matches!(item.outcome, Fate::Created | Fate::Copied));
    }
    Ok(ImportReport {
        format,
        dry_run: options.dry_run,
        items,
        origins_to_allow: origins.into_iter().collect(),
    })
}

fn awaited_secrets(project: &Snapshot, owner: &str) -> impl Iterator<Item = Remark> {
    let awaited = project.secrets_of(owner).filter(|secret| secret.awaited);
    awaited.map(|it| {
        Remark::blocking(text!("import-secret-awaited", name = &it.name, origins = it.origins.0.join(", ")))
    })
}

impl Merge<'_> {
    /// For what has a namesake in the project that differs. There is only one of some things, so no copy.
    fn fate_of_different(&self, can_be_copied: bool) -> Fate {
        match self.on_conflict {
            OnConflict::Replace => Fate::Replaced,
            OnConflict::Copy if can_be_copied => Fate::Copied,
            OnConflict::Keep | OnConflict::Copy => Fate::Differs,
        }
    }

    /// A project with no cases has nothing that relies on its settings. Its allowed origins are an admin's to change.
    async fn settings(&mut self, new: Option<Settings>) -> Result<Option<Item>> {
        let old = &self.old.project;
        let Some(new) = new else { return Ok(None) };
        let new = Settings { allowed_origins: old.settings.0.allowed_origins.clone(), ..new };
        let fate = match () {
            () if new == old.settings.0 => Fate::Unchanged,
            () if self.old.cases.is_empty() => Fate::Replaced,
            () => self.fate_of_different(false),
        };
        if fate.is_written() {
            projects::store::update_project(self.tx, &Project { settings: Json(new), ..old.clone() }).await?;
        }
        Ok(Some(Item::new(Kind::Settings, &old.name, Some(old.id.as_str()), fate)))
    }

    /// Makes whatever part of the path is missing.
    async fn group(&mut self, path: &[String]) -> Result<Option<GroupId>> {
        let mut parent_id = None;
        for (depth, name) in path.iter().enumerate() {
            if !self.groups.contains_key(&path[..=depth]) {
                let project_id = self.old.project.id.clone();
                let group = Group { id: new_id("group"), project_id, parent_id, name: name.clone() };
                projects::store::suites::put_group(self.tx, &self.caller.org, &group).await?;
                self.groups.insert(path[..=depth].to_vec(), group.id);
            }
            parent_id = self.groups.get(&path[..=depth]).cloned();
        }
        Ok(parent_id)
    }

    /// Secrets that have a value stay as they are.
    async fn await_secrets(&mut self, owner: &str, secrets: &[SecretEntry]) -> Result<()> {
        projects::store::await_nothing(self.tx, owner).await?;
        for SecretEntry { name, origins } in secrets {
            store::await_secret(self.tx, &self.caller.org, owner, name, origins).await?;
        }
        Ok(())
    }

    /// Values and origins are the project's own, so only a missing name makes a difference.
    fn has_secrets(&self, owner: &str, secrets: &[SecretEntry]) -> bool {
        secrets.iter().all(|wanted| self.old.secrets_of(owner).any(|secret| secret.name == wanted.name))
    }
}

/// Gives each newcomer at most one counterpart, and each counterpart to one newcomer. Every newcomer gets its pick of
/// those that it `is_same` as before any gets one that merely `may_differ`. Says which of the two it was.
fn pair_up(
    count: usize,
    candidates: impl Fn(usize) -> Vec<usize>,
    is_same: impl Fn(usize, usize) -> bool,
    may_differ: impl Fn(usize, usize) -> bool,
) -> Vec<Option<(usize, bool)>> {
    let (mut pairs, mut taken) = (vec![None; count], HashSet::<usize>::new());
    for wants_same in [true, false] {
        for (new, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| pair.is_none()) {
            let fits = |old: usize| if wants_same { is_same(new, old) } else { may_differ(new, old) };
            let found = candidates(new).into_iter().find(|old| !taken.contains(old) && fits(*old));
            taken.extend(found);
            *pair = found.map(|old| (old, wants_same));
        }
    }
    pairs
}
