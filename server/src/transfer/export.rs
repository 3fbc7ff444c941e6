//! A project as it is stored, and as a document. Order comes from names, compared here and not by a database's
//! collation, so that the same project gives the same bytes anywhere.

use std::collections::{BTreeMap, HashMap, HashSet};

use cuecast_protocol::{CaseId, Step};
use sqlx::AnyConnection;

use super::document::{CaseEntry, Document, EnvironmentEntry, LoginEntry, PlanEntry, SecretEntry};
use super::store::{self, CaseRow, SecretRow};
use crate::cases::flows::{called, flow_mut};
use crate::cases::rows::RowTable;
use crate::cases::{self, Plan, Script};
use crate::db::Json;
use crate::ids::{EnvironmentId, GroupId, OrgId, ProjectId};
use crate::projects::login::Login;
use crate::projects::secrets::column_of;
use crate::projects::store::suites;
use crate::projects::{self, Environment, Group, Project};
use crate::{Error, Result};

pub(super) struct Snapshot {
    pub project: Project,
    pub paths: HashMap<GroupId, Vec<String>>,
    /// Oldest first, deleted ones too.
    pub cases: Vec<CaseRow>,
    pub environments: Vec<Environment>,
    pub plans: Vec<Plan>,
    /// By their owner's id, and then by name.
    pub secrets: HashMap<String, BTreeMap<String, SecretRow>>,
}

impl Snapshot {
    /// Whatever names another thing is read before that, so that a change meanwhile leaves no name dangling.
    /// Only a [`Self::document`] needs the cases' scripts.
    pub async fn read(
        db: &mut AnyConnection,
        org: &OrgId,
        id: &ProjectId,
        with_scripts: bool,
    ) -> Result<Self> {
        let project =
            projects::store::project(&mut *db, org, id).await?.ok_or_else(|| Error::unknown("project"))?;
        let plans = cases::store::plans::plans(&mut *db, id).await?;
        let environments = suites::environments(&mut *db, id).await?;
        let cases = store::cases(&mut *db, id, with_scripts).await?;
        let paths = paths(&suites::groups(&mut *db, id).await?);
        let mut secrets = HashMap::<_, BTreeMap<_, _>>::new();
        for row in
            store::secrets(&mut *db, id).await?.into_iter().filter(|row| column_of(&row.name).is_none())
        {
            secrets.entry(row.owner_id.clone()).or_default().insert(row.name.clone(), row);
        }
        Ok(Self { project, paths, cases, environments, plans, secrets })
    }

    pub fn document(&self) -> Document {
        let (cases, keys) = self.keyed_cases();
        let login = |login: &Option<Json<Login>>| {
            let Login { case_id, path, mut check } = login.clone()?.0;
            check.sort_all_objects();
            Some(LoginEntry { case: keys.get(&case_id)?.clone(), path, check })
        };
        let environments = self.environments.iter().map(|environment| EnvironmentEntry {
            name: environment.name.clone(),
            base_url: environment.base_url.clone(),
            variables: environment.variables.0.clone(),
            secrets: self.secret_entries(environment.id.as_str()),
            login: login(&environment.login),
        });
        let keys_of = |ids: &[CaseId]| ids.iter().filter_map(|id| keys.get(id).cloned()).collect();
        let plans = self.plans.iter().map(|plan| PlanEntry {
            name: plan.name.clone(),
            cases: keys_of(&plan.case_ids.0),
            setup: keys_of(&plan.setup_case_ids.0),
            cleanup: keys_of(&plan.cleanup_case_ids.0),
            policy: plan.policy,
            environment: self.environment_name(plan.environment_id.as_ref()),
            login: login(&plan.login),
        });
        let mut document = Document {
            settings: Some(self.project.settings.0.clone()),
            groups: self.paths.values().cloned().collect(),
            environments: environments.collect(),
            plans: plans.collect(),
            cases,
            ..Document::empty()
        };
        document.groups.sort();
        document.environments.sort_by(|one, other| one.name.cmp(&other.name));
        // Plans may share a name.
        document.plans.sort_by_cached_key(|plan| (plan.name.clone(), serde_json::to_string(plan).ok()));
        document
    }

    /// By group and name. Namesakes stay oldest first, so that editing one does not swap their keys.
    fn keyed_cases(&self) -> (Vec<CaseEntry>, HashMap<CaseId, String>) {
        let logins =
            self.plans.iter().map(|plan| &plan.login).chain(self.environments.iter().map(|it| &it.login));
        let planned = self.plans.iter().flat_map(Plan::all_cases).map(|(_, id)| id);
        let mut named: HashSet<_> =
            logins.flatten().map(|login| &login.0.case_id).chain(planned).cloned().collect();
        self.add_called(&mut named);
        let wanted = self.cases.iter().filter(|case| case.deleted_at.is_none() || named.contains(&case.id));
        let mut cases: Vec<_> = wanted
            .filter_map(|case| {
                Some((&case.id, self.entry(case, case.script.clone()?.0, &case.row_table.as_ref()?.0)))
            })
            .collect();
        cases.sort_by(|(_, one), (_, other)| {
            (&one.group, &one.name, one.flow.is_some()).cmp(&(
                &other.group,
                &other.name,
                other.flow.is_some(),
            ))
        });

        let (mut keys, mut taken) = (HashMap::new(), HashSet::new());
        for (id, entry) in &mut cases {
            let path = [&entry.group[..], std::slice::from_ref(&entry.name)].concat().join(" / ");
            let mut choices =
                std::iter::once(path.clone()).chain((2..).map(|number| format!("{path} #{number}")));
            entry.key = choices.find(|key| taken.insert(key.clone())).unwrap_or_default();
            keys.insert((*id).clone(), entry.key.clone());
        }
        for flow in cases.iter_mut().flat_map(|(_, entry)| &mut entry.steps).filter_map(flow_mut) {
            *flow = keys.get(&CaseId::from(flow.as_str())).cloned().unwrap_or_default();
        }
        (cases.into_iter().map(|(_, entry)| entry).collect(), keys)
    }

    /// Adds the flows that an exported case reaches. It may have been restored without them.
    fn add_called(&self, named: &mut HashSet<CaseId>) {
        let by_id: HashMap<_, _> = self.cases.iter().map(|case| (&case.id, case)).collect();
        let mut waiting: Vec<_> =
            self.cases.iter().filter(|it| it.deleted_at.is_none() || named.contains(&it.id)).collect();
        while let Some(case) = waiting.pop() {
            for flow in case.script.iter().flat_map(|script| &script.0.steps).filter_map(called) {
                waiting.extend(
                    by_id.get(&flow).copied().filter(|it| it.deleted_at.is_some() && !named.contains(&flow)),
                );
                named.insert(flow);
            }
        }
    }

    /// With no key yet.
    pub fn entry(&self, case: &CaseRow, script: Script, table: &RowTable) -> CaseEntry {
        CaseEntry {
            key: String::new(),
            name: case.name.clone(),
            flow: script.flow,
            group: self.path_of(case).to_vec(),
            tags: case.tags.0.clone(),
            deleted: case.deleted_at.is_some(),
            environment: self.environment_name(case.environment_id.as_ref()),
            keeps_base_url: case.keeps_base_url,
            base_url: script.base_url,
            start_url: script.start_url,
            incognito: script.incognito,
            secrets: self.secret_entries(case.id.as_str()),
            table: table.without_keys(),
            opening: script.opening,
            steps: script.steps.into_iter().map(|step| Step { id: None, screenshot: None, ..step }).collect(),
        }
    }

    pub fn path_of(&self, case: &CaseRow) -> &[String] {
        case.group_id.as_ref().and_then(|id| self.paths.get(id)).map_or(&[], Vec::as_slice)
    }

    fn environment_name(&self, id: Option<&EnvironmentId>) -> Option<String> {
        self.environments.iter().find(|each| Some(&each.id) == id).map(|each| each.name.clone())
    }

    pub fn secrets_of(&self, owner: &str) -> impl Iterator<Item = &SecretRow> {
        self.secrets.get(owner).into_iter().flat_map(BTreeMap::values)
    }

    fn secret_entries(&self, owner: &str) -> Vec<SecretEntry> {
        self.secrets_of(owner)
            .map(|row| SecretEntry { name: row.name.clone(), origins: row.origins.0.clone() })
            .collect()
    }
}

fn paths(groups: &[Group]) -> HashMap<GroupId, Vec<String>> {
    let by_id: HashMap<_, _> = groups.iter().map(|group| (&group.id, group)).collect();
    let path = |group: &Group| {
        let lineage = std::iter::successors(Some(group), |each| by_id.get(each.parent_id.as_ref()?).copied());
        let mut names: Vec<_> = lineage.map(|each| each.name.clone()).collect();
        names.reverse();
        names
    };
    groups.iter().map(|group| (group.id.clone(), path(group))).collect()
}
