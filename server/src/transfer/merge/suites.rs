//! Merging environments and plans.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::{Merge, pair_up};
use crate::Result;
use crate::cases::{self, Plan};
use crate::db::Json;
use crate::ids::{EnvironmentId, new_id};
use crate::projects::Environment;
use crate::projects::login::Login;
use crate::projects::store::suites;
use crate::transfer::document::{EnvironmentEntry, LoginEntry, PlanEntry};
use crate::transfer::reading::{clean_name, copy_name};
use crate::transfer::report::{Fate, Item, Kind};

impl Merge<'_> {
    /// Makes the new ones, without their login preparation.
    pub(super) async fn reserve_environments(&mut self, entries: &[EnvironmentEntry]) -> Result<()> {
        for entry in entries {
            if !self.environments.contains_key(&entry.name) {
                let environment = self.environment(new_id("env"), entry);
                suites::put_environment(self.tx, &self.caller.org, &environment).await?;
                self.environments.insert(environment.name, environment.id);
            }
        }
        Ok(())
    }

    pub(super) async fn environments(&mut self, entries: Vec<EnvironmentEntry>) -> Result<Vec<Item>> {
        let (mut items, project) = (Vec::new(), self.old);
        let by_id: HashMap<_, _> = project.environments.iter().map(|old| (&old.id, old)).collect();
        for entry in entries {
            let new = self.environment(self.environments[&entry.name].clone(), &entry);
            let fate = match by_id.get(&new.id) {
                None => Fate::Created,
                Some(old)
                    if json!(old) == json!(new) && self.has_secrets(old.id.as_str(), &entry.secrets) =>
                {
                    Fate::Unchanged
                }
                Some(_) => self.fate_of_different(false),
            };
            if fate.is_written() {
                suites::put_environment(self.tx, &self.caller.org, &new).await?;
                self.await_secrets(new.id.as_str(), &entry.secrets).await?;
            }
            items.push(Item::new(Kind::Environment, &new.name, Some(new.id.as_str()), fate));
        }
        Ok(items)
    }

    /// Every Selenium project has a "Default Suite". Where a suite's name is that of another project's plan, its own
    /// project's name goes after it. `home` is the group of that project's tests.
    pub(super) fn tell_suites_apart(&self, entries: &mut [PlanEntry], home: &[String]) {
        let grouped = self.old.cases.iter().filter(|case| self.old.path_of(case) == home);
        let own: HashSet<_> = grouped.map(|case| &case.id).chain(self.cases.values()).collect();
        let is_own = |plan: &Plan| plan.case_ids.0.iter().any(|id| own.contains(id));
        for entry in entries {
            let longer = clean_name(&format!("{} ({})", entry.name, home.join(" / ")));
            let namesakes: Vec<_> = self.old.plans.iter().filter(|plan| plan.name == entry.name).collect();
            let was_told_apart = self.old.plans.iter().any(|plan| plan.name == longer && is_own(plan));
            if !namesakes.iter().any(|plan| is_own(plan)) && (was_told_apart || !namesakes.is_empty()) {
                entry.name = longer;
            }
        }
    }

    pub(super) async fn plans(&mut self, entries: Vec<PlanEntry>) -> Result<Vec<Item>> {
        let project = self.old;
        let (old, new) =
            (&project.plans, entries.into_iter().map(|entry| self.plan(entry)).collect::<Vec<_>>());
        let content = |plan: &Plan| {
            json!([
                plan.case_ids,
                plan.setup_case_ids,
                plan.cleanup_case_ids,
                plan.policy,
                plan.login,
                plan.environment_id
            ])
        };
        let mut by_name = HashMap::<_, Vec<_>>::new();
        old.iter().enumerate().for_each(|(index, plan)| by_name.entry(&plan.name).or_default().push(index));
        let candidates = |index: usize| {
            let named = |name: &String| by_name.get(name).cloned().unwrap_or_default();
            [named(&new[index].name), named(&copy_name(&new[index].name))].concat()
        };
        let is_same = |index: usize, other: usize| content(&new[index]) == content(&old[other]);
        let pairs =
            pair_up(new.len(), candidates, is_same, |index, other| new[index].name == old[other].name);
        let mut items = Vec::new();
        for (mut plan, pair) in new.into_iter().zip(pairs) {
            let fate = match pair {
                None => Fate::Created,
                Some((_, true)) => Fate::Unchanged,
                Some((_, false)) => self.fate_of_different(true),
            };
            match pair {
                Some(_) if fate == Fate::Copied => plan.name = copy_name(&plan.name),
                Some((index, _)) => (plan.id, plan.name) = (old[index].id.clone(), old[index].name.clone()),
                None => {}
            }
            if fate.is_written() {
                cases::store::plans::put_plan(self.tx, &self.caller.org, &plan).await?;
            }
            items.push(Item::new(Kind::Plan, &plan.name, Some(plan.id.as_str()), fate));
        }
        Ok(items)
    }

    fn environment(&self, id: EnvironmentId, entry: &EnvironmentEntry) -> Environment {
        Environment {
            id,
            project_id: self.old.project.id.clone(),
            name: entry.name.clone(),
            base_url: entry.base_url.clone(),
            variables: Json(entry.variables.clone()),
            login: self.login(entry.login.clone()),
        }
    }

    fn plan(&self, entry: PlanEntry) -> Plan {
        let ids =
            |keys: &[String]| Json(keys.iter().filter_map(|key| self.cases.get(key).cloned()).collect());
        Plan {
            id: new_id("plan"),
            project_id: self.old.project.id.clone(),
            name: entry.name,
            case_ids: ids(&entry.cases),
            setup_case_ids: ids(&entry.setup),
            cleanup_case_ids: ids(&entry.cleanup),
            policy: entry.policy,
            login: self.login(entry.login),
            environment_id: entry.environment.and_then(|name| self.environments.get(&name).cloned()),
        }
    }

    fn login(&self, entry: Option<LoginEntry>) -> Option<Json<Login>> {
        let LoginEntry { case, path, check } = entry?;
        Some(Json(Login { case_id: self.cases.get(&case)?.clone(), path, check }))
    }
}
