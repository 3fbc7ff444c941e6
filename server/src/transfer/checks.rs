//! Checks that a document holds together, before anything is written. An origin that the project does not allow is no
//! fault: runs refuse it until an admin has added it.

use std::collections::HashSet;
use std::hash::BuildHasher;

use cuecast_protocol::template::is_name;
use cuecast_protocol::{Settings, validate_stored_url};
use url::Url;

use super::budget::Budget;
use super::document::{CaseEntry, LoginEntry, PlanEntry, SecretEntry};
use super::incoming::Incoming;
use super::packed::PackedSteps;
use super::reading::clean_name;
use crate::accounts::Caller;
use crate::cases::plans;
use crate::cases::rows::{RowTable, TableDraft};
use crate::projects::login::Login;
use crate::projects::urls::{checked_origin, checked_origins, start_of};
use crate::projects::{self, environments, groups};
use crate::text::text;
use crate::transfer::Transfer;
use crate::{Error, Result};

/// A group in the maps of a merge, and each name of its path there.
const GROUP_BYTES: usize = 600;
const PATH_NAME_BYTES: usize = 120;

struct Checker<'a> {
    transfer: &'a Transfer,
    caller: &'a Caller,
    budget: &'a mut Budget,
    keys: HashSet<String>,
    /// The keys of flows, which only a call may name.
    flows: HashSet<String>,
    environments: HashSet<String>,
    /// The hashes of their paths.
    groups: HashSet<u64>,
}

/// Also tidies its names and addresses.
pub(super) fn check(transfer: &Transfer, caller: &Caller, incoming: &mut Incoming) -> Result<()> {
    let Incoming { document, foreign, budget, steps, .. } = incoming;
    let [keys, flows, environments] = Default::default();
    let mut checker = Checker { transfer, caller, budget, keys, flows, environments, groups: HashSet::new() };
    if let Some(settings) = &mut document.settings {
        check_settings(settings).map_err(under("file.settings"))?;
    }
    for (index, path) in document.groups.iter_mut().enumerate() {
        checker.path(&format!("file.groups[{index}]"), path)?;
    }
    for (index, environment) in document.environments.iter_mut().enumerate() {
        environment.name = checker.listed(&environment.name)?;
        first_use(&mut checker.environments, &environment.name, format!("file.environments[{index}].name"))?;
    }
    for (index, case) in document.cases.iter_mut().enumerate() {
        let Some(foreign) = foreign.get(index) else {
            checker.case(case).map_err(under(format!("file.cases[{index}]")))?;
            continue;
        };
        checker.case(case).map_err(|error| foreign.place_of(error))?;
    }
    for (index, (case, steps)) in document.cases.iter().zip(steps.iter()).enumerate() {
        checker.calls(case, steps).map_err(under(format!("file.cases[{index}]")))?;
    }
    for (index, environment) in document.environments.iter_mut().enumerate() {
        let checked = environments::check_variables(&environment.variables)
            .and_then(|()| environment.base_url.iter_mut().try_for_each(|url| checker.base_url(url)))
            .and_then(|()| checker.secrets(&mut environment.secrets))
            .and_then(|()| checker.login(environment.login.as_ref()));
        checked.map_err(under(format!("file.environments[{index}]")))?;
    }
    for (index, plan) in document.plans.iter_mut().enumerate() {
        let list = if foreign.is_empty() { "plans" } else { "suites" };
        checker.plan(plan).map_err(under(format!("file.{list}[{index}]")))?;
    }
    let allowed = document.settings.iter().flat_map(|settings| settings.allowed_origins.clone());
    let urls = document.environments.iter().filter_map(|it| Some(start_of(it.base_url.as_ref()?).to_owned()));
    Vec::from_iter(allowed.chain(urls)).iter().try_for_each(|url| incoming.add_origin(url))?;
    incoming.budget.fits(incoming.steps.iter().map(PackedSteps::bytes_to_save).max().unwrap_or_default())
}

impl Checker<'_> {
    fn case(&mut self, case: &mut CaseEntry) -> Result<()> {
        first_use(&mut self.keys, &case.key, "key")?;
        case.name = clean_name(&case.name);
        if let Some(signature) = &case.flow {
            signature.validate().map_err(under("flow"))?;
            case.table
                .is_empty()
                .then_some(())
                .ok_or_else(|| Error::invalid("table", text!("must-be-absent")))?;
            case.group.clear();
            case.tags.clear();
            self.flows.insert(case.key.clone());
        }
        self.path("group", &mut case.group)?;
        case.tags = crate::cases::tags::checked_tags(&case.tags)?;
        self.environment(&mut case.environment)?;
        self.base_url(&mut case.base_url)?;
        validate_stored_url(&case.start_url).map_err(|problem| Error::invalid("start_url", problem))?;
        // A file's secret cells count for nothing, even if someone has filled them in.
        let table = TableDraft::from(std::mem::take(&mut case.table).without_keys());
        case.table = table.checked(&RowTable::default()).map_err(under("table"))?;
        self.secrets(&mut case.secrets)
    }

    fn calls(&mut self, case: &CaseEntry, steps: &PackedSteps) -> Result<()> {
        // All of the flows are read back together, to check the calls against them.
        self.budget.hold(if case.flow.is_some() { steps.bytes_to_save() } else { 0 })?;
        match steps.calls().iter().find(|(_, key)| !self.flows.contains(key)) {
            Some((index, _)) => {
                Err(Error::invalid(format!("steps[{index}].flow"), text!("import-names-nothing")))
            }
            None => Ok(()),
        }
    }

    fn plan(&mut self, plan: &mut PlanEntry) -> Result<()> {
        plan.name = self.listed(&plan.name)?;
        if !(1..=plans::MAX_CASES).contains(&plan.cases.len()) {
            return Err(Error::invalid("cases", text!("must-hold-cases", most = plans::MAX_CASES)));
        }
        let mut seen = HashSet::new();
        for (index, key) in plan.cases.iter().enumerate() {
            self.key(&format!("cases[{index}]"), key)?;
            first_use(&mut seen, key, format!("cases[{index}]"))?;
        }
        for (field, keys) in [("setup", &plan.setup), ("cleanup", &plan.cleanup)] {
            plans::check_section_size(field, keys.len())?;
            keys.iter()
                .enumerate()
                .try_for_each(|(index, key)| self.key(&format!("{field}[{index}]"), key))?;
        }
        self.environment(&mut plan.environment)?;
        self.login(plan.login.as_ref())
    }

    fn login(&self, login: Option<&LoginEntry>) -> Result<()> {
        let Some(LoginEntry { case, path, check }) = login else { return Ok(()) };
        self.key("login.case", case)?;
        Login { case_id: "".into(), path: path.clone(), check: check.clone() }.check_step().map(drop)
    }

    fn key(&self, place: &str, key: &str) -> Result<()> {
        if self.keys.contains(key) && !self.flows.contains(key) {
            Ok(())
        } else {
            Err(Error::invalid(place, text!("import-names-nothing")))
        }
    }

    fn environment(&self, name: &mut Option<String>) -> Result<()> {
        *name = name.as_deref().map(clean_name);
        match name {
            Some(name) if !self.environments.contains(name) => {
                Err(Error::invalid("environment", text!("import-names-nothing")))
            }
            _ => Ok(()),
        }
    }

    fn base_url(&self, url: &mut String) -> Result<()> {
        let start = start_of(url);
        let own = Url::parse(start).ok().map(|url| url.origin().ascii_serialization());
        let allowing = Settings { allowed_origins: own.into_iter().collect(), ..Settings::default() };
        let tidied = self.transfer.projects.checked_base_url(self.caller, &allowing, start)?;
        if start.len() == url.len() {
            *url = tidied;
        }
        Ok(())
    }

    /// The name of something that gets a line in the result.
    fn listed(&mut self, name: &str) -> Result<String> {
        let name = clean_name(name);
        self.budget.list(name.len()).map(|()| name)
    }

    fn path(&mut self, place: &str, path: &mut [String]) -> Result<()> {
        if path.len() > groups::MAX_DEPTH {
            return Err(Error::invalid(place, text!("group-too-deep", most = groups::MAX_DEPTH)));
        }
        let mut bytes = GROUP_BYTES;
        for depth in 0..path.len() {
            path[depth] = clean_name(&path[depth]);
            bytes += PATH_NAME_BYTES + 2 * path[depth].len();
            let hash = self.groups.hasher().hash_one(&path[..=depth]);
            if self.groups.insert(hash) {
                self.budget.hold(bytes)?;
            }
        }
        Ok(())
    }

    fn secrets(&mut self, secrets: &mut [SecretEntry]) -> Result<()> {
        let mut names = HashSet::new();
        for (index, SecretEntry { name, origins }) in secrets.iter_mut().enumerate() {
            let place = format!("secrets[{index}]");
            if !is_name(name) {
                return Err(Error::invalid(format!("{place}.name"), text!("must-be-plain-name")));
            }
            first_use(&mut names, name, format!("{place}.name"))?;
            for (index, origin) in origins.iter_mut().enumerate() {
                *origin = checked_origin(&format!("{place}.origins[{index}]"), origin)?;
            }
            origins.sort();
            origins.dedup();
            self.budget.list(name.len() + origins.iter().map(String::len).sum::<usize>())?;
        }
        Ok(())
    }
}

fn check_settings(settings: &mut Settings) -> Result<()> {
    settings.allowed_origins = checked_origins(&settings.allowed_origins)?;
    settings.time_zone =
        projects::time_zones::checked_time_zone(settings.time_zone.as_deref().unwrap_or_default())?;
    settings.ignored_addresses =
        projects::settings::checked_patterns("ignored_addresses", &settings.ignored_addresses)?;
    settings.ignored_messages =
        projects::settings::checked_patterns("ignored_messages", &settings.ignored_messages)?;
    settings.interruptions = projects::interruptions::checked_list("interruptions", &settings.interruptions)?;
    projects::settings::check_limits(Some(settings.viewport), Some(settings.step_timeout_ms))
}

fn first_use(seen: &mut HashSet<String>, name: &str, place: impl Into<String>) -> Result<()> {
    if seen.insert(name.to_owned()) { Ok(()) } else { Err(Error::invalid(place, text!("import-repeated"))) }
}

fn under(place: impl Into<String>) -> impl FnOnce(Error) -> Error {
    move |error| match error {
        Error::Invalid { field, problem } => Error::invalid(format!("{}.{field}", place.into()), problem),
        other => other,
    }
}
