//! Holds a document to the rules for what people make in the console, before anything is written. An origin that the
//! project does not allow is no fault: runs refuse it until an admin has added it.

use std::collections::{BTreeSet, HashSet};

use cuecast_protocol::template::is_name;
use cuecast_protocol::{Action, FrameChoice, Settings, Target, Template};
use url::Url;

use super::document::{CaseEntry, Document, LoginEntry, PlanEntry, SecretEntry};
use super::reading::{Incoming, MAX_ITEMS, MAX_STEPS_IN_ALL, at_most, clean_name, refusal};
use crate::accounts::Caller;
use crate::assets::addresses::{checked_origins, is_loopback};
use crate::assets::login::Login;
use crate::assets::{environments, groups, plans, projects, steps};
use crate::fields::Field;
use crate::recordings::semantic;
use crate::text::text;
use crate::{Error, Result, Server};

const MAX_SECRETS: usize = 200;

struct Checker<'a> {
    server: &'a Server,
    caller: &'a Caller,
    keys: HashSet<String>,
    environments: HashSet<String>,
}

/// Also tidies its names and addresses.
pub(super) fn check(server: &Server, caller: &Caller, incoming: &mut Incoming) -> Result<()> {
    let Incoming { document, foreign, .. } = incoming;
    check_sizes(document)?;
    let mut checker = Checker { server, caller, keys: HashSet::new(), environments: HashSet::new() };
    if let Some(settings) = &mut document.settings {
        check_settings(settings).map_err(under("file.settings"))?;
    }
    for (index, path) in document.groups.iter_mut().enumerate() {
        check_path(&format!("file.groups[{index}]"), path)?;
    }
    for (index, environment) in document.environments.iter_mut().enumerate() {
        environment.name = clean_name(&environment.name);
        first_use(&mut checker.environments, &environment.name, format!("file.environments[{index}].name"))?;
    }
    for (index, case) in document.cases.iter_mut().enumerate() {
        let Some(foreign) = foreign.get(index) else {
            checker.case(case).map_err(under(format!("file.cases[{index}]")))?;
            continue;
        };
        checker.case(case).map_err(|error| foreign.place_of(error))?;
    }
    for (index, environment) in document.environments.iter_mut().enumerate() {
        let checked = environments::check_variables(&environment.variables)
            .and_then(|()| environment.base_url.iter_mut().try_for_each(|url| checker.base_url(url)))
            .and_then(|()| check_secrets(&mut environment.secrets))
            .and_then(|()| checker.login(environment.login.as_ref()));
        checked.map_err(under(format!("file.environments[{index}]")))?;
    }
    for (index, plan) in document.plans.iter_mut().enumerate() {
        let list = if foreign.is_empty() { "plans" } else { "suites" };
        checker.plan(plan).map_err(under(format!("file.{list}[{index}]")))?;
    }
    Ok(())
}

impl Checker<'_> {
    fn case(&mut self, case: &mut CaseEntry) -> Result<()> {
        first_use(&mut self.keys, &case.key, "key")?;
        case.name = clean_name(&case.name);
        check_path("group", &mut case.group)?;
        self.environment(&mut case.environment)?;
        self.base_url(&mut case.base_url)?;
        semantic::address(Field::new("start_url", case.start_url.as_str().into()))?;
        check_secrets(&mut case.secrets)?;
        if !(1..=steps::MAX_STEPS).contains(&case.steps.len()) {
            return Err(Error::invalid("steps", text!("import-step-count", most = steps::MAX_STEPS)));
        }
        if case.steps.iter().all(|step| step.disabled) {
            return Err(Error::invalid("steps", text!("case-needs-a-step")));
        }
        case.steps
            .iter()
            .enumerate()
            .try_for_each(|(index, step)| steps::check_one(&format!("steps[{index}]"), step))
    }

    fn plan(&self, plan: &mut PlanEntry) -> Result<()> {
        plan.name = clean_name(&plan.name);
        if !(1..=plans::MAX_CASES).contains(&plan.cases.len()) {
            return Err(Error::invalid("cases", text!("must-hold-cases", most = plans::MAX_CASES)));
        }
        let mut seen = HashSet::new();
        for (index, key) in plan.cases.iter().enumerate() {
            self.key(&format!("cases[{index}]"), key)?;
            first_use(&mut seen, key, format!("cases[{index}]"))?;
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
        if self.keys.contains(key) {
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
        let own = Url::parse(url).ok().map(|url| url.origin().ascii_serialization());
        let allowing = Settings { allowed_origins: own.into_iter().collect(), ..Settings::default() };
        *url = self.server.checked_base_url(self.caller, &allowing, url)?;
        Ok(())
    }
}

fn check_sizes(document: &Document) -> Result<()> {
    at_most("file.cases", document.cases.len(), MAX_ITEMS)?;
    at_most("file.plans", document.plans.len(), MAX_ITEMS)?;
    at_most("file.environments", document.environments.len(), MAX_ITEMS)?;
    at_most("file.groups", document.groups.len(), MAX_ITEMS)?;
    if document.cases.iter().map(|case| case.steps.len()).sum::<usize>() > MAX_STEPS_IN_ALL {
        return Err(refusal(text!("import-too-many-steps", most = MAX_STEPS_IN_ALL)));
    }
    Ok(())
}

fn check_settings(settings: &mut Settings) -> Result<()> {
    settings.allowed_origins = checked_origins(&settings.allowed_origins)?;
    settings.ignored_addresses =
        projects::checked_patterns("ignored_addresses", &settings.ignored_addresses)?;
    settings.ignored_messages = projects::checked_patterns("ignored_messages", &settings.ignored_messages)?;
    projects::check_limits(Some(settings.viewport), Some(settings.step_timeout_ms))
}

fn check_path(place: &str, path: &mut [String]) -> Result<()> {
    if path.len() > groups::MAX_DEPTH {
        return Err(Error::invalid(place, text!("group-too-deep", most = groups::MAX_DEPTH)));
    }
    path.iter_mut().for_each(|name| *name = clean_name(name));
    Ok(())
}

fn check_secrets(secrets: &mut [SecretEntry]) -> Result<()> {
    at_most("secrets", secrets.len(), MAX_SECRETS)?;
    let mut names = HashSet::new();
    for (index, secret) in secrets.iter_mut().enumerate() {
        let place = format!("secrets[{index}]");
        if !is_name(&secret.name) {
            return Err(Error::invalid(format!("{place}.name"), text!("must-be-plain-name")));
        }
        first_use(&mut names, &secret.name, format!("{place}.name"))?;
        secret.origins = checked_origins(&secret.origins).map_err(under(place))?;
    }
    Ok(())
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

/// The origins other than loopback that the file allows, or is known to lead to.
pub(super) fn origins_in(Incoming { document, foreign, .. }: &Incoming) -> BTreeSet<String> {
    let mut urls: Vec<&str> = Vec::new();
    urls.extend(document.settings.iter().flat_map(|settings| &settings.allowed_origins).map(String::as_str));
    urls.extend(document.environments.iter().filter_map(|environment| environment.base_url.as_deref()));
    urls.extend(foreign.iter().flat_map(|each| &each.origins).map(String::as_str));
    for case in document.cases.iter().filter(|case| !case.deleted) {
        urls.extend([case.base_url.as_str(), case.start_url.as_str()]);
        urls.extend(
            case.steps.iter().filter(|step| !step.disabled).flat_map(|step| addresses_of(&step.action)),
        );
    }
    let fixed = urls.into_iter().filter_map(|url| Url::parse(url).ok()).filter(|url| !is_loopback(url));
    let origins = fixed.map(|url| url.origin().ascii_serialization());
    origins
        .filter(|origin| origin.starts_with("http") && Template::new(origin).references().next().is_none())
        .collect()
}

fn addresses_of(action: &Action) -> Vec<&str> {
    if let Action::Navigate { url } = action {
        return vec![url.source()];
    }
    let frames = action.targets().into_iter().flat_map(|target| match target {
        Target::Selectors(selectors) => &selectors.frames[..],
        _ => &[],
    });
    frames
        .filter_map(|frame| if let FrameChoice::Url(url) = frame { Some(url.as_str()) } else { None })
        .collect()
}
