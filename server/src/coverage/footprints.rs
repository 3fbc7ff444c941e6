//! Keeping what runners report of the pages, calls and code that a case touched.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::footprint::{
    BreakpointPlan, CodeUse, Footprint, MappedFrames, MappedScript, Mark, SourceLines, SourceUse, TextFilter,
};
use cuecast_protocol::{Action, ClueKind, LeaseId, PageUrl, Step, Target};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::{Coverage, analysis, store};
use crate::accounts::RunnerCaller;
use crate::changes::paths;
use crate::changes::source::short_hash;
use crate::db::Tx;
use crate::runs::store::RunCase;
use crate::tasks::{self, TaskRow};
use crate::{Error, Result, Timestamp, runs};

/// Longer than any run, whose runner may still name a source that it was given.
const UNUSED_SOURCE_MS: i64 = 2 * 3_600_000;
/// The revision of a footprint that lacks some of its case's rows. No case has it, so the footprint is stale.
const INCOMPLETE: u32 = 0;
const MAX_FRAMES: usize = 10_000;
const MAX_TEXTS: usize = 500;
const MAX_TEXT_BYTES: usize = 600;
const TELLING_CLUES: [ClueKind; 5] =
    [ClueKind::TestId, ClueKind::Placeholder, ClueKind::Caption, ClueKind::Column, ClueKind::Heading];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Touched {
    pub pages: Vec<String>,
    pub calls: Vec<String>,
    /// With test ids.
    pub texts: Vec<String>,
}

/// How far a case's last mapping can be relied on.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mapping {
    pub revision: u32,
    pub has_sources: bool,
    /// The first script that had no map.
    pub mapless: Option<String>,
    /// The first whose map could not be used, and why.
    pub unreadable: Option<String>,
    /// The text of its pages, if that is known.
    pub shown: Option<TextFilter>,
    #[serde(default)]
    pub renders_on_server: bool,
}

impl Touched {
    fn of(footprint: &Footprint, start_url: &str, steps: &[Step]) -> Self {
        // A page that redirects is asked for, and never shown.
        let navigations = steps.iter().filter(|step| matches!(step.action, Action::Navigate { .. }));
        let asked = navigations
            .filter_map(|step| Some(step.action.value()?.to_string()))
            .chain([start_url.to_owned()]);
        let asked = asked.filter(|url| url.starts_with('/') && !url.contains("{{"));
        let asked: Vec<_> =
            asked.filter_map(|url| Some(PageUrl::parse(&format!("http://app{url}"))?.pattern())).collect();
        let decoded = |text: &String| percent_decode_str(text).decode_utf8_lossy().replace('\0', "");
        Self {
            pages: kept(footprint.pages.iter().chain(&asked).map(decoded)),
            calls: kept(footprint.calls.iter().map(decoded)),
            texts: kept(steps.iter().filter(|step| !step.disabled).flat_map(texts_of)),
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            pages: kept([self.pages, other.pages].concat()),
            calls: kept([self.calls, other.calls].concat()),
            texts: kept([self.texts, other.texts].concat()),
        }
    }
}

impl Mapping {
    fn of(code: &CodeUse, revision: u32) -> Self {
        Self {
            revision,
            has_sources: !code.sources.is_empty(),
            mapless: code.mapless.first().cloned(),
            unreadable: code.unreadable.first_key_value().map(|(script, why)| format!("{script}: {why}")),
            shown: code.shown.clone(),
            renders_on_server: code.renders_on_server,
        }
    }

    fn union(self, earlier: Self) -> Self {
        Self {
            revision: self.revision,
            has_sources: earlier.has_sources || self.has_sources,
            mapless: earlier.mapless.or(self.mapless),
            unreadable: earlier.unreadable.or(self.unreadable),
            shown: earlier.shown.zip(self.shown).map(|(earlier, own)| own.union(earlier)),
            renders_on_server: earlier.renders_on_server || self.renders_on_server,
        }
    }
}

/// A text that is too long is left out whole, since part of a secret could not be scrubbed later.
fn kept(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let texts = texts.into_iter().filter(|text| (1..=MAX_TEXT_BYTES).contains(&text.len()));
    texts.collect::<BTreeSet<_>>().into_iter().take(MAX_TEXTS).collect()
}

/// What a step acts on or expects. What it types is the case's own, and no evidence about the app.
fn texts_of(step: &Step) -> Vec<String> {
    let mut texts = Vec::new();
    for target in step.action.targets() {
        match target {
            Target::Locator(locator) => {
                let element = &locator.element;
                texts.push(element.name.clone());
                texts.extend(TELLING_CLUES.into_iter().flat_map(|kind| element.all(kind)).map(str::to_owned));
                texts
                    .extend(element.scopes.iter().flat_map(|scope| &scope.key).map(|cell| cell.text.clone()));
            }
            other => texts.extend(other.clone().texts_mut().into_iter().map(std::mem::take)),
        }
    }
    if matches!(step.action, Action::Assert { .. } | Action::Select { .. }) {
        texts.extend(step.action.value().map(|value| value.to_string()));
    }
    texts.extend(step.dialog_says.iter().map(|says| says.to_string()));
    if let Some(outcome) = &step.effects.outcome {
        texts.extend(outcome.notices.iter().cloned());
        texts.extend(outcome.errors.iter().map(|error| error.message.clone()));
        texts.extend(outcome.requests.iter().filter_map(|request| request.message.clone()));
    }
    texts
}

fn functions(used: &SourceUse) -> BTreeSet<u32> {
    let marks = used.ran.iter().chain(&used.doubtful);
    marks.filter_map(|mark| if let Mark::Function(number) = mark { Some(*number) } else { None }).collect()
}

impl Coverage {
    pub(crate) async fn plan_breakpoints(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        script: MappedScript,
    ) -> Result<BreakpointPlan> {
        let job = self.queue.leased(self.db().reader(), caller, lease).await?;
        let task = tasks::store::reload(self.db().reader(), &job.task_id).await?;
        let watched = runs::store::watch(self.db().reader(), &task.id).await?.unwrap_or_default().files;
        let analysed = tokio::task::spawn_blocking(move || analysis::analyse(&script, &watched)).await;
        let (sources, breakpoints) = analysed
            .unwrap_or(Err("it could not be read"))
            .map_err(|why| Error::Conflict(why.to_owned().into()))?;
        let (mut tx, mut ids) = (self.db().begin().await?, Vec::new());
        for source in &sources {
            let id = self.vault().fingerprint("source", &(&task.project_id, source))?;
            store::save_source(&mut tx, &task, &id, source, self.now()).await?;
            for import in &source.imports {
                store::add_import(&mut tx, &task.org_id, &id, short_hash(paths::file_name(import))).await?;
            }
            ids.push(id);
        }
        tx.commit().await?;
        Ok(BreakpointPlan { sources: ids, breakpoints })
    }

    pub(crate) async fn source_lines(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        frames: MappedFrames,
    ) -> Result<SourceLines> {
        self.queue.leased(self.db().reader(), caller, lease).await?;
        if frames.positions.len() > MAX_FRAMES {
            return Err(Error::invalid("positions", format!("must be at most {MAX_FRAMES}")));
        }
        let lines = tokio::task::spawn_blocking(move || analysis::source_lines(&frames)).await;
        lines.ok().flatten().ok_or_else(|| Error::invalid("map", "is not a source map"))
    }

    /// A run's first passing row replaces its case's footprint, and each later one adds to it.
    pub(crate) async fn save_footprint(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        item: &RunCase,
        footprint: &Footprint,
    ) -> Result<()> {
        if let Some(code) = &footprint.code {
            note_watched(tx, task, item.position, code).await?;
        }
        // A login runs only its first row. A row that has its verdict is in a batch that was sent twice.
        let would_lose_rows = item.table_rows > 1 && (item.is_login() || item.verdict.is_some());
        if !footprint.passed || would_lose_rows || task.proposal().is_some() {
            return Ok(());
        }
        let passed_before = runs::store::passed_rows_before(&mut **tx, &task.id, item).await?;
        let revision = if passed_before + 1 < item.table_rows { INCOMPLETE } else { item.revision };
        let script = item.frozen(&mut **tx, &task.id).await?.into_script()?;
        let mut touched = Touched::of(footprint, &script.start_url, &script.steps);
        let mut mapping = footprint.code.as_ref().map(|code| Mapping::of(code, revision));
        if passed_before > 0
            && let Some(earlier) = store::footprint(tx, &item.case_id).await?
        {
            touched = touched.union(earlier.touched.0);
            mapping = mapping.map(|own| own.union(earlier.mapping.map(|it| it.0).unwrap_or_default()));
        }
        store::set_footprint(tx, &task.org_id, (&item.case_id, revision), &touched, mapping.as_ref()).await?;
        let Some(code) = &footprint.code else { return Ok(()) };
        let mut used = BTreeMap::new();
        if passed_before > 0 {
            used = store::case_sources(tx, &item.case_id).await?;
        }
        for (id, source) in &code.sources {
            used.entry(id.clone()).or_default().extend(functions(source));
        }
        store::set_case_sources(tx, task, &item.case_id, used).await?;
        let unused_since = Timestamp(self.now().0 - UNUSED_SOURCE_MS);
        store::delete_unused_sources(tx, &task.project_id, unused_since).await.map(drop)
    }
}

async fn note_watched(tx: &mut Tx, task: &TaskRow, position: u32, code: &CodeUse) -> Result<()> {
    let Some(mut watch) = runs::store::watch(&mut **tx, &task.id).await? else { return Ok(()) };
    let mut sources = Vec::new();
    for (id, used) in &code.sources {
        sources.extend(store::source(&mut **tx, &task.project_id, id).await?.map(|source| (source, used)));
    }
    watch.note(position, &sources, code);
    runs::store::set_watch(tx, &task.org_id, &task.id, &watch).await.map(drop)
}
