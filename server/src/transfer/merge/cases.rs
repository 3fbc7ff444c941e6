//! Merging cases.
//!
//! A case of an export is its namesake in the same group. Another tool's test is the case that it was imported as
//! before, wherever that is now, and is unchanged while the test is: the case itself changes with its first pass.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, MASK, Secret, Step, Template};

use super::flows::{call_remark, flow_names};
use super::{Merge, pair_up};
use crate::Result;
use crate::cases::credentials::{conceal_new, origin_of};
use crate::cases::editing::{Note, inherit_ids};
use crate::cases::flows::{Flows, flow_mut, show_names};
use crate::cases::rows::RowTable;
use crate::cases::store::revisions;
use crate::cases::{self, Case, Script};
use crate::db::{Json, Tx};
use crate::ids::new_id;
use crate::text::text;
use crate::transfer::document::CaseEntry;
use crate::transfer::export::Snapshot;
use crate::transfer::foreign::{self, Foreign};
use crate::transfer::json::RawValue;
use crate::transfer::packed::PackedSteps;
use crate::transfer::reading::copy_name;
use crate::transfer::report::{Fate, Item, Kind, Remark};
use crate::transfer::store::{self, CaseRow, SourceRow};

/// Keyed hashes of what a test's file knows it by, and of what it does.
struct Stamp {
    source: String,
    digest: String,
}

impl Merge<'_> {
    /// `steps` are those of each entry.
    pub(super) async fn cases(
        &mut self,
        entries: Vec<CaseEntry>,
        steps: Vec<PackedSteps>,
        foreign: &[Foreign],
    ) -> Result<Vec<Item>> {
        let stamp = |index: usize| self.stamp(&entries[index], &steps[index], &foreign[index]);
        let stamps = (0..foreign.len()).map(stamp).collect::<Result<Vec<_>>>()?;
        let pairs = self.counterparts(&entries, &steps, &stamps).await?;
        let (mut items, mut namesakes, project) = (Vec::new(), HashMap::<_, u64>::new(), self.old);
        // A case may come before the flow that it calls.
        for (entry, packed) in entries.iter().zip(&steps).filter(|(entry, _)| entry.flow.is_some()) {
            for step in packed.iter() {
                self.inputs.note(&entry.key, &step?);
            }
        }
        for (entry, pair) in entries.iter().zip(&pairs) {
            let kept = pair.filter(|&(_, is_same)| is_same || self.fate_of_different(true) != Fate::Copied);
            let fresh = || new_id(if entry.flow.is_some() { "flow" } else { "case" });
            self.cases
                .insert(entry.key.clone(), kept.map_or_else(fresh, |(old, _)| project.cases[old].id.clone()));
        }
        for (index, ((mut entry, steps), pair)) in entries.into_iter().zip(steps).zip(pairs).enumerate() {
            let kind = if entry.flow.is_some() { Kind::Flow } else { Kind::Case };
            let old = pair.map(|(old, _)| &project.cases[old]);
            let fate = match pair {
                None => Fate::Created,
                Some((_, true)) => Fate::Unchanged,
                Some((_, false)) => self.fate_of_different(true),
            };
            if fate == Fate::Copied {
                entry.name = copy_name(&entry.name);
            }
            let (id, name) = match old.filter(|_| !fate.is_written()) {
                Some(old) => (old.id.clone(), old.name.clone()),
                None => {
                    let rank = *namesakes
                        .entry((entry.group.clone(), entry.name.clone()))
                        .and_modify(|it| *it += 1)
                        .or_default();
                    (entry.opening, entry.steps) = (steps.opening()?, steps.unpack()?);
                    drop(steps);
                    cases::editing::sort_sections(&mut entry.steps);
                    let case = self
                        .write_case(entry, foreign.get(index), old.filter(|_| fate == Fate::Replaced), rank)
                        .await?;
                    if let Some(Stamp { source, digest }) = stamps.get(index) {
                        let row = SourceRow {
                            case_id: case.id.clone(),
                            source: source.clone(),
                            digest: digest.clone(),
                        };
                        store::put_source(self.tx, &self.caller.org, &row).await?;
                    }
                    (case.id, case.name)
                }
            };
            items.push(Item::new(kind, &name, Some(id.as_str()), fate));
        }
        Ok(items)
    }

    fn stamp(&self, entry: &CaseEntry, steps: &PackedSteps, foreign: &Foreign) -> Result<Stamp> {
        let (vault, content) =
            (self.transfer.vault(), (&entry.name, &entry.base_url, &entry.start_url, steps.unpack()?));
        // Stored digests are of version 1 of the format, which had `must_move` at the end of `effects`.
        let content =
            serde_json::to_string(&content)?.replace(r#"},"must_move":true"#, r#","must_move":true}"#);
        let content = RawValue::from_string(content)?;
        Ok(Stamp {
            source: vault.fingerprint("import source", &foreign.id)?,
            digest: vault.secret_fingerprint("import content", &content)?,
        })
    }

    async fn counterparts(
        &mut self,
        entries: &[CaseEntry],
        steps: &[PackedSteps],
        stamps: &[Stamp],
    ) -> Result<Vec<Option<(usize, bool)>>> {
        let (project, sources) = (self.old, store::sources(self.tx, &self.old.project.id).await?);
        let old = &project.cases;
        let sources: HashMap<_, _> = sources.iter().map(|row| (&row.case_id, row)).collect();
        let (mut by_source, mut by_name) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, case) in old.iter().enumerate() {
            by_name.entry((project.path_of(case).to_vec(), case.name.clone())).or_default().push(index);
            sources
                .get(&case.id)
                .into_iter()
                .for_each(|row| by_source.entry(&row.source).or_default().push(index));
        }
        let source_of = |new: usize, case: usize| {
            Some((stamps.get(new)?, *sources.get(&old[case].id)?))
                .filter(|(stamp, row)| stamp.source == row.source)
        };
        let candidates = |new: usize| {
            let (entry, copy) = (&entries[new], copy_name(&entries[new].name));
            let named = |name: String| by_name.get(&(entry.group.clone(), name));
            let lists = [
                stamps.get(new).and_then(|it| by_source.get(&it.source)),
                named(entry.name.clone()),
                named(copy.clone()),
            ];
            let all = lists.into_iter().flatten().flatten().copied();
            let mut all: Vec<_> = all
                .filter(|case| {
                    old[*case].deleted_at.is_some() == entry.deleted
                        && old[*case].is_flow == entry.flow.is_some()
                })
                .collect();
            // A test may have been imported as a copy too.
            all.sort_by_key(|case| old[*case].name == copy);
            all
        };
        // For each of the project's cases, the entry that is the same.
        let (mut same, flows) = (HashMap::new(), flow_names(entries));
        for new in 0..entries.len() {
            for case in candidates(new) {
                let is_same = match source_of(new, case) {
                    _ if same.contains_key(&case) => false,
                    Some((stamp, row)) => stamp.digest == row.digest,
                    None => self.is_like(&entries[new], &steps[new], &old[case], &flows).await?,
                };
                if is_same {
                    same.insert(case, new);
                    break;
                }
            }
        }
        let in_file: HashSet<_> = stamps.iter().map(|stamp| &stamp.source).collect();
        let may_differ = |new: usize, case: usize| {
            // A namesake that another test of this file was imported as is that test's.
            let is_spoken_for = sources.get(&old[case].id).is_some_and(|row| in_file.contains(&row.source));
            source_of(new, case).is_some() || (old[case].name == entries[new].name && !is_spoken_for)
        };
        Ok(pair_up(entries.len(), candidates, |new, case| same.get(&case) == Some(&new), may_differ))
    }

    /// `flows` are the names of the file's flows.
    async fn is_like(
        &mut self,
        entry: &CaseEntry,
        steps: &PackedSteps,
        case: &CaseRow,
        flows: &HashMap<String, String>,
    ) -> Result<bool> {
        let mut script = cases::store::script(&mut **self.tx, &case.id, case.revision).await?;
        show_names(&mut **self.tx, &self.old.project.id, &mut script.steps).await?;
        let table = cases::store::row_table(&mut **self.tx, &case.id, case.revision).await?;
        let (key, name, secrets) = (entry.key.clone(), entry.name.clone(), entry.secrets.clone());
        let mut stored = CaseEntry { key, name, secrets, ..self.old.entry(case, script, &table) };
        let stored_steps = std::mem::take(&mut stored.steps);
        let (stored_opening, mut opening) = (std::mem::take(&mut stored.opening), steps.opening()?);
        // The outcomes that the case has learnt since it was imported are no difference.
        opening.learn(&stored_opening);
        if stored != *entry || opening != stored_opening || stored_steps.len() != steps.count() {
            return Ok(false);
        }
        for (step, stored) in steps.iter().zip(stored_steps) {
            let mut step = step?;
            step.effects.learn(&stored.effects);
            flow_mut(&mut step).into_iter().for_each(|flow| flow.clone_from(&flows[flow.as_str()]));
            if step != stored {
                return Ok(false);
            }
        }
        Ok(self.has_secrets(case.id.as_str(), &entry.secrets))
    }

    /// Makes secrets of the credentials that are still spelt out, as in an export that was edited by hand.
    fn conceal_spelt(&self, entry: &mut CaseEntry, mut taken: BTreeSet<String>) -> Vec<Secret> {
        taken.extend(entry.secrets.iter().map(|secret| secret.name.clone()));
        let environment = entry.environment.as_ref().filter(|_| !entry.keeps_base_url);
        let urls = environment.and_then(|name| self.base_urls.get(name)).into_iter().chain([&entry.base_url]);
        let usual: Vec<_> = urls.filter_map(|url| origin_of(url)).collect();
        let opening = Action::Navigate { url: Template::new(entry.start_url.as_str()) };
        entry.steps.push(opening.into());
        entry.steps.extend(entry.flow.as_ref().map(|signature| signature.defaults_as_call(&entry.key)));
        let secrets = conceal_new(&mut entry.steps, &self.inputs, (taken, &usual));
        if let Some(signature) = &mut entry.flow {
            signature.take_defaults_from(entry.steps.pop());
        }
        if let Some(Step { action: Action::Navigate { url }, .. }) = entry.steps.pop() {
            entry.start_url = url.source().to_owned();
        }
        secrets
    }

    /// `rank` is its place among the file's namesakes, whose order an export takes from their age.
    async fn write_case(
        &mut self,
        mut entry: CaseEntry,
        foreign: Option<&Foreign>,
        replaced: Option<&CaseRow>,
        rank: u64,
    ) -> Result<Case> {
        let id = self.cases[&entry.key].clone();
        if entry.flow.is_some() && !entry.deleted {
            entry.name = self.free_flow_name(&id, &entry.name).await?;
        }
        let known = self.transfer.projects.open_secrets(&mut **self.tx, id.as_str()).await?;
        let old_steps = match replaced {
            Some(old) => cases::store::script(&mut **self.tx, &id, old.revision).await?.steps,
            None => Vec::new(),
        };
        let mut taken: BTreeSet<_> = known.iter().map(|secret| secret.name.clone()).collect();
        let mut new = foreign::conceal(&mut entry, foreign, (known, &old_steps));
        taken.extend(new.iter().map(|secret| secret.name.clone()));
        new.extend(self.conceal_spelt(&mut entry, taken));
        for flow in entry.steps.iter_mut().filter_map(flow_mut) {
            *flow = self.cases[flow.as_str()].to_string();
        }
        keep_ids_and_screenshots(old_steps, &mut entry.steps);
        self.transfer.projects.save_secrets(self.tx, self.caller, id.as_str(), &new).await?;
        self.await_secrets(id.as_str(), &entry.secrets).await?;
        if let Some(old) = replaced {
            let table = cases::store::row_table(&mut **self.tx, &id, old.revision).await?;
            entry.table.inherit_keys(&table);
        }
        let CaseEntry {
            table,
            name,
            flow,
            group,
            tags,
            deleted,
            environment,
            keeps_base_url,
            base_url,
            start_url,
            incognito,
            opening,
            steps,
            ..
        } = entry;
        // Another tool's file says nothing of environments or tags.
        let (environment_id, keeps_base_url, tags) = match replaced.filter(|_| foreign.is_some()) {
            Some(old) => (old.environment_id.clone(), old.keeps_base_url, old.tags.0.clone()),
            None => {
                (environment.and_then(|name| self.environments.get(&name).cloned()), keeps_base_url, tags)
            }
        };
        let mut case = Case {
            id,
            project_id: self.old.project.id.clone(),
            group_id: match replaced {
                Some(old) => old.group_id.clone(),
                None => self.group(&group).await?,
            },
            tags: Json(tags),
            environment_id,
            keeps_base_url,
            name,
            revision: replaced.map_or(1, |old| old.revision + 1),
            verified_at: None,
            deleted_at: None,
            last_status: None,
            row_table: Json(table),
            script: Json(Script { base_url, start_url, incognito, opening, flow, steps }),
        };
        let now = self.transfer.now();
        match replaced {
            Some(_) => cases::store::revise(self.tx, self.caller, &mut case, now).await?,
            None => {
                cases::store::insert(self.tx, self.caller, &mut case, now + Duration::from_millis(rank))
                    .await?
            }
        };
        cases::store::set_tags(self.tx, &case.id, &case.tags.0).await?;
        revisions::set_note(self.tx, &case.id, case.revision, &Note::Imported).await?;
        if deleted {
            cases::store::set_deleted(self.tx, &case.id, Some(now)).await?;
        }
        Ok(case)
    }
}

/// A file has neither. A step that still does the same on the same page keeps its screenshot.
fn keep_ids_and_screenshots(mut old: Vec<Step>, new: &mut [Step]) {
    let mut screenshots: HashMap<_, _> = (0..)
        .zip(&mut old)
        .filter_map(|(was, step)| Some((step.id.clone(), (was, step.screenshot.take()?))))
        .collect();
    inherit_ids(&old, new);
    for step in new {
        let is_same =
            |(was, _): &(usize, _)| old[*was].action == step.action && old[*was].context == step.context;
        step.screenshot = screenshots.remove(&step.id).filter(is_same).map(|(_, screenshot)| screenshot);
    }
}

/// Says what keeps each case from running as the project now has it, and what became of the file's steps.
pub(super) async fn with_remarks(
    tx: &mut Tx,
    mut items: Vec<Item>,
    foreign: &[Foreign],
    project: &Snapshot,
) -> Result<Vec<Item>> {
    let cases: HashMap<_, _> = project.cases.iter().map(|case| (case.id.as_str(), case)).collect();
    let mut flows = Flows::default();
    let setup_variables = cases::plans::setup_variables(tx, &project.project.id).await?;
    for (index, item) in items.iter_mut().enumerate() {
        let Some(case) = item.id.as_deref().and_then(|id| cases.get(id)) else { continue };
        let script = cases::store::script(&mut **tx, &case.id, case.revision).await?;
        item.remarks.extend(call_remark(tx, &mut flows, (&project.project.id, &case.id), &script).await?);
        let table = cases::store::row_table(&mut **tx, &case.id, case.revision).await?;
        let lacking =
            table.secret_columns.iter().filter(|column| table.rows.iter().any(|row| row[*column] == MASK));
        item.remarks.extend(
            lacking.map(|column| Remark::blocking(text!("rows-import-lacks-secrets", column = column))),
        );
        let foreign = foreign.get(index).filter(|_| item.outcome.is_written());
        let at_step = |(index, remark): (usize, Remark)| Remark {
            step: Some(index + 1),
            position: foreign.and_then(|foreign| foreign.positions.get(index).copied()),
            ..remark
        };
        let of_setup = setup_variables.get(&case.id).map(Vec::as_slice).unwrap_or_default();
        item.remarks.extend(
            step_remarks((case, &table, of_setup), &script, project, foreign.is_some())
                .into_iter()
                .map(at_step),
        );
        item.remarks.extend(foreign.into_iter().flat_map(|foreign| foreign.remarks.clone()));
        item.remarks.sort_by_key(|remark| (!remark.blocks, remark.position, remark.step));
    }
    Ok(items)
}

/// Each with the index of its step.
fn step_remarks(
    (case, table, setup_variables): (&CaseRow, &RowTable, &[String]),
    script: &Script,
    project: &Snapshot,
    names_passwords: bool,
) -> Vec<(usize, Remark)> {
    let (steps, mut remarks) = (&script.steps, Vec::new());
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| !step.disabled) {
        match &step.action {
            Action::Unsupported { command, .. } => {
                let command = foreign::short(command);
                remarks.push((index, Remark::blocking(text!("import-unsupported", command = command))));
            }
            Action::Fill { value, .. }
                if names_passwords && value.references().any(|each| matches!(each, Reference::Secret(_))) =>
            {
                remarks.push((index, Remark::new(text!("import-made-secret"))));
            }
            _ => {}
        }
    }
    let owners = project.environments.iter().map(|it| it.id.as_str()).chain([case.id.as_str()]);
    let unknown = Step::first_unknown_reference(steps, |reference| match reference {
        Reference::Secret(name) | Reference::Variable(name) if table.has_column(name) => true,
        Reference::Variable(name) if setup_variables.iter().any(|it| it == name) => true,
        Reference::Variable(name) if script.inputs().iter().any(|input| input.name == name) => true,
        Reference::Secret(name) | Reference::Code(name) => {
            owners.clone().any(|owner| project.secrets_of(owner).any(|it| it.name == name))
        }
        Reference::Variable(name) => project.environments.iter().any(|it| it.variables.0.contains_key(name)),
        Reference::Generated(_) => false,
    });
    remarks.extend(
        unknown.map(|(index, name)| (index, Remark::blocking(text!("import-unknown-name", name = name)))),
    );
    remarks
}
