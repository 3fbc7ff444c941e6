//! A run's cases, each in its setting, and the items that they come to.

use std::collections::BTreeMap;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Section, Step};

use super::store::{self, NewItem};
use super::{Preparation, Setting};
use crate::accounts::Caller;
use crate::cases::Case;
use crate::cases::flows::Freezer;
use crate::cases::plans::refuse_incognito;
use crate::db::Tx;
use crate::ids::{EnvironmentId, TaskId};
use crate::projects::Project;
use crate::projects::login::Login;
use crate::tasks::Options;
use crate::text::text;
use crate::{Error, Result};

const MAX_ITEMS: usize = 10_000;

/// What a run was asked for, in place of what its cases have.
pub(crate) struct Overrides<'a> {
    pub environment: Option<&'a str>,
    pub base_url: Option<&'a str>,
    pub login: Option<Login>,
    pub skips_login: &'a (dyn Fn(&Login) -> bool + Sync),
}

pub(crate) struct Entry {
    pub case: Case,
    /// Of its plan.
    pub section: Section,
    /// An index into [`Lineup::settings`].
    pub setting: usize,
}

pub(crate) struct Lineup {
    /// A lone one is the run's own. Where there are several, each item names one.
    pub settings: Vec<Setting>,
    pub entries: Vec<Entry>,
}

/// The case's environment, and the base URL that it keeps there.
fn home_of(case: &Case) -> Option<(EnvironmentId, Option<String>)> {
    Some((case.environment_id.clone()?, case.keeps_base_url.then(|| case.script.0.base_url.clone())))
}

impl Preparation {
    /// Unless the run names an environment, each case runs in its own: another's would send it to an app that it was
    /// not recorded on.
    pub(crate) async fn lineup(
        &self,
        caller: &Caller,
        project: &Project,
        cases: Vec<(Section, Case)>,
        overrides: Overrides<'_>,
    ) -> Result<Lineup> {
        let (mut homes, mut lineup) = (Vec::new(), Lineup { settings: Vec::new(), entries: Vec::new() });
        for (section, case) in cases {
            let home = home_of(&case).filter(|_| overrides.environment.is_none());
            let home = home.map(|(id, kept_url)| (id, kept_url.filter(|_| overrides.base_url.is_none())));
            let index = homes.iter().position(|each| *each == home).unwrap_or(homes.len());
            if index == homes.len() {
                let environment = overrides.environment.or(home.as_ref().map(|(id, _)| id.as_str()));
                let mut setting =
                    self.setting(caller, project.clone(), environment, overrides.login.clone()).await?;
                if let Some(url) = overrides.base_url.or(home.as_ref().and_then(|(_, url)| url.as_deref())) {
                    setting.base_url =
                        Some(self.projects.checked_base_url(caller, &project.settings.0, url)?);
                }
                setting.login.take_if(|(login, _)| (overrides.skips_login)(login));
                lineup.settings.push(setting);
                homes.push(home);
            }
            if lineup.settings[index].login.is_some() {
                refuse_incognito(std::slice::from_ref(&case))?;
            }
            lineup.entries.push(Entry { case, section, setting: index });
        }
        if lineup.entries.len() + lineup.further_rows() > MAX_ITEMS {
            return Err(Error::Conflict(text!("rows-run-too-large", most = MAX_ITEMS)));
        }
        Ok(lineup)
    }

    /// Checks where everything would run, and says whether any of that is loopback.
    pub(crate) fn check_lineup(&self, caller: &Caller, lineup: &Lineup) -> Result<bool> {
        let mut on_loopback = false;
        for Entry { case, setting, .. } in &lineup.entries {
            on_loopback |=
                self.check_addresses(caller, &lineup.settings[*setting], std::slice::from_ref(case))?;
        }
        Ok(on_loopback)
    }

    /// Refuses the names that nothing defines, rows that no step uses, and the secret cells that have no value.
    pub(crate) async fn check_values(&self, tx: &mut Tx, lineup: &Lineup) -> Result<()> {
        for (index, setting) in lineup.settings.iter().enumerate() {
            setting.check_login(tx).await?;
            let entries = lineup.entries.iter().filter(|entry| entry.setting == index);
            let cases: Vec<_> = entries.map(|entry| &entry.case).collect();
            setting.check_calls(tx, &cases).await?;
        }
        for (index, Entry { case, setting, .. }) in lineup.entries.iter().enumerate() {
            let steps = (case.script.0.steps.as_slice(), lineup.setup_variables(index)?);
            lineup.settings[*setting].check_steps(tx, case, steps, &case.name).await?;
            let table = &case.row_table.0;
            if let Some(problem) = table.all_unused(&case.script.0) {
                return Err(Error::Conflict(text!("rows-in-case", name = &case.name, problem = problem)));
            }
            if !table.secret_columns.is_empty() {
                let columns = self.cases.secret_columns(&mut **tx, case.id.as_str()).await?;
                let checked =
                    (1..=table.rows.len() as u32).try_for_each(|row| columns.row(table, row).map(drop));
                checked.map_err(|error| {
                    Error::Conflict(text!("rows-in-case", name = &case.name, problem = error.text()))
                })?;
            }
        }
        Ok(())
    }
}

impl Lineup {
    /// The setting that all of its cases have.
    pub fn shared(&self) -> Option<&Setting> {
        self.settings.first().filter(|_| self.settings.len() == 1)
    }

    pub fn options(&self) -> Options {
        match self.shared() {
            Some(setting) => setting.options(),
            None => Options {
                item_settings: self.settings.iter().map(|setting| setting.options().setting(None)).collect(),
                ..Options::default()
            },
        }
    }

    /// What the plan's set-up gives the entry at `index`, which gets nothing if it is one of the plan's own cases.
    /// Refuses the use of a name with several values, since the last could be another record's.
    fn setup_variables(&self, index: usize) -> Result<Vec<String>> {
        let Entry { case, section, setting } = &self.entries[index];
        if *section == Section::Main {
            return Ok(Vec::new());
        }
        let mut counts = BTreeMap::<&str, usize>::new();
        let setup = self.entries[..index].iter().take_while(|it| it.section == Section::Setup);
        for earlier in setup.filter(|it| it.setting == *setting) {
            for name in earlier.case.script.0.setup_variables() {
                *counts.entry(name).or_default() += earlier.case.row_table.0.rows.len().max(1);
            }
        }
        let is_clear = |reference: Reference<'_>| match reference {
            Reference::Variable(name) => {
                counts.get(name).is_none_or(|&count| count == 1 && !case.row_table.0.has_column(name))
            }
            _ => true,
        };
        if !counts.is_empty()
            && let Some((step, name)) = Step::first_unknown_reference(&case.script.0.steps, is_clear)
        {
            return Err(Error::Conflict(text!(
                "run-ambiguous-name",
                step = step + 1,
                title = &case.name,
                name = name
            )));
        }
        Ok(counts.into_keys().map(str::to_owned).collect())
    }

    /// How many more times cases run because they have rows.
    pub fn further_rows(&self) -> usize {
        self.entries.iter().map(|entry| entry.case.row_table.0.rows.len().saturating_sub(1)).sum()
    }

    /// Each row is an item. So is a setting's login, wherever the run comes to that setting from another.
    pub fn items(&self) -> Vec<NewItem<'_>> {
        let (mut items, mut previous) = (Vec::new(), None);
        for Entry { case, section, setting: index } in &self.entries {
            let setting = self.shared().is_none().then_some(*index as u32);
            // Each section signs in for itself, since the one before it may be skipped.
            let (section, place) = (*section, setting.map(|setting| (setting, *section)));
            if let Some((_, login)) = self.settings[*index].login.as_ref().filter(|_| place != previous) {
                items.push(NewItem { setting, section, ..NewItem::login(login) });
            }
            previous = place;
            let whole =
                NewItem { case, name: case.name.clone(), row: None, setting, section, signs_in: false };
            let rows = (1..).zip(case.row_table.0.labels());
            items.extend(rows.map(|(row, label)| NewItem {
                name: format!("{} [{label}]", case.name),
                row: Some(row),
                ..whole
            }));
            items.extend(case.row_table.0.is_empty().then_some(whole));
        }
        items
    }

    /// Ties a new run to the present revisions of its `items` and their flows, but for a draft that `flows` holds.
    pub async fn attach(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        run: &TaskId,
        items: &[NewItem<'_>],
        mut flows: Freezer,
    ) -> Result<()> {
        if let Some(setting) = self.shared() {
            setting.attach(tx, caller, run).await?;
        }
        let mut total_steps = 0;
        for (position, item) in (1..).zip(items) {
            let steps = flows.freeze(tx, (&caller.org, run), item.case).await?;
            store::insert_item(tx, &caller.org, run, position, item, steps).await?;
            total_steps += u64::from(steps);
        }
        store::set_totals(tx, run, total_steps, items.len() as u64).await.map(drop)
    }
}
