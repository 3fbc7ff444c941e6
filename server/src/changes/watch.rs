//! The changed lines that a run watches, and what became of them.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::PageException;
use cuecast_protocol::footprint::{CodeUse, Mark, SourceUse};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::{Change, Excerpt, FileStatus, Span, spell_spans};
use super::paths::{self, Kind};
use super::routes::{Route, is_server_component};
use super::source::{MODULE, Source};
use crate::text::{Text, text};
use crate::{Error, Result};

const MAX_WATCHED_LINES: u64 = 20_000;
/// The lines that ran at a failure are kept for this many of a run's cases, the earliest.
const MAX_FAILED_CASES: usize = 50;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Watch {
    pub(crate) files: Vec<WatchedFile>,
    has_sources: bool,
    /// Some script's map could not be used, so any file may have been in it.
    has_unreadable: bool,
    /// No case has told what it ran.
    is_unheard: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WatchedFile {
    path: String,
    /// The path that a current build no longer has, after a deletion or a rename.
    gone: Option<String>,
    is_deleted: bool,
    blob: Option<String>,
    excerpts: Vec<Excerpt>,
    is_whole: bool,
    lines: BTreeSet<u32>,
    served: Served,
    is_imported: bool,
    is_beside_sources: bool,
    ran: BTreeSet<u32>,
    /// The lines that had a breakpoint. Stored runs have it under this name.
    #[serde(rename = "trapped")]
    observable: BTreeSet<u32>,
    doubtful: BTreeSet<u32>,
    #[serde(default)]
    threw: BTreeSet<u32>,
    /// For each line, the functions on it that no case has run, such as the handler of a button that was only shown.
    #[serde(default)]
    unrun_functions: BTreeMap<u32, BTreeSet<u32>>,
    /// By the position of a case that failed.
    #[serde(default)]
    ran_at_failure: BTreeMap<u32, BTreeSet<u32>>,
}

/// How the file that the app served compares with the working tree's. Of several, the last here counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Served {
    #[default]
    NotLoaded,
    Current,
    Unverified,
    Stale,
}

/// What the watched files, taken together, say of the app that was served.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Build {
    Current,
    Unverified,
    Stale,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct LineCounts {
    pub ran: usize,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub threw: usize,
    pub never_ran: usize,
    pub not_observable: usize,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct WatchedView {
    pub counts: LineCounts,
    /// The app served other source than the working tree's.
    pub stale: bool,
    /// Whether that was checked. With `unverified`, `stale` is false only for want of evidence.
    pub build: Build,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    pub note: String,
    /// Those that need attention first.
    pub files: Vec<WatchedFileView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_files: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct WatchedFileView {
    pub path: String,
    pub source: Served,
    /// Such as `12-14,40`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ran: Option<String>,
    /// They ran, and an exception came from them or passed through them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threw: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub never_ran: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_observable: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The same, for a page in either language.
    #[serde(skip)]
    pub why: Option<Text>,
}

/// The watched lines of one file that ran from the last input before a failure on.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct ChangedLines {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ran: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threw: Option<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn lines_in(marks: &BTreeSet<Mark>) -> impl Iterator<Item = u32> {
    marks.iter().filter_map(|mark| if let Mark::Line(line) = mark { Some(*line) } else { None })
}

impl Build {
    pub fn of(files: &[WatchedFileView]) -> Self {
        match files.iter().map(|file| file.source).max().unwrap_or_default() {
            Served::Current => Self::Current,
            Served::NotLoaded | Served::Unverified => Self::Unverified,
            Served::Stale => Self::Stale,
        }
    }
}

impl WatchedFileView {
    pub fn spell(lines: impl IntoIterator<Item = u32>) -> Option<String> {
        spell_spans(lines.into_iter().map(|start| Span { start, count: 1 }))
    }
}

impl WatchedFile {
    fn new(change: Change) -> Self {
        let is_deleted = change.status == FileStatus::Deleted;
        let edits = change.hunks.iter().flat_map(|hunk| &hunk.edits);
        Self {
            gone: (is_deleted || change.status == FileStatus::Renamed).then_some(change.path.old),
            is_whole: change.hunks.is_empty()
                && matches!(change.status, FileStatus::Modified | FileStatus::Added),
            lines: edits.flat_map(|edit| edit.new.lines()).collect(),
            excerpts: change
                .hunks
                .into_iter()
                .map(|it| it.excerpts.new)
                .filter(|it| !it.lines.is_empty())
                .collect(),
            path: change.path.new,
            blob: change.blob.new,
            is_deleted,
            ..Self::default()
        }
    }

    pub fn watches(&self, line: u32) -> bool {
        self.is_whole || self.lines.contains(&line)
    }

    /// In a stale file, the numbers would be those of other lines.
    pub fn is_traceable_in(&self, source: &Source) -> bool {
        matches!(self.compare(source), Served::Current | Served::Unverified)
    }

    fn compare(&self, source: &Source) -> Served {
        let is_named = !self.is_deleted && paths::is_same_file(&self.path, &source.path);
        let has_same_name = paths::file_name(&self.path) == paths::file_name(&source.path);
        if (is_named || has_same_name) && source.has_blob(self.blob.as_deref()) {
            Served::Current
        } else if !is_named {
            let lingers = self.gone.as_ref().is_some_and(|gone| paths::is_same_file(gone, &source.path));
            if lingers { Served::Stale } else { Served::NotLoaded }
        } else if source.blobs.is_empty() {
            Served::Unverified
        } else if self.blob.is_some() && !source.is_rewritten {
            Served::Stale
        } else if self.excerpts.is_empty() {
            Served::Unverified
        } else if self.excerpts.iter().all(|excerpt| source.holds(excerpt, excerpt.start)) {
            Served::Current
        } else {
            Served::Stale
        }
    }

    fn note(&mut self, source: &Source, used: &SourceUse, served: Served) {
        self.served = self.served.max(served);
        if self.is_whole {
            self.lines.extend(1..=source.lines.len() as u32);
        }
        let sets = [
            (&mut self.ran, &used.ran),
            (&mut self.observable, &used.observable),
            (&mut self.doubtful, &used.doubtful),
        ];
        for (lines, marks) in sets {
            lines.extend(lines_in(marks));
        }
        let may_have_run = |mark: Mark| used.ran.contains(&mark) || used.doubtful.contains(&mark);
        self.doubtful.extend(self.lines.iter().filter(|&&line| may_have_run(Mark::AroundLine(line))));
        for line in lines_in(&used.ran) {
            let owners = || source.owners(Span { start: line, count: 1 });
            let unrun = self.unrun_functions.entry(line).or_insert_with(owners);
            unrun.retain(|&function| function != MODULE && !may_have_run(Mark::Function(function)));
        }
    }

    /// What went wrong in the case at `position`.
    fn note_trouble(&mut self, position: u32, source: &Source, used: &SourceUse, code: &CodeUse) {
        let threw = code.threw.iter().filter(|it| it.path == source.path && self.lines.contains(&it.line));
        self.threw.extend(threw.map(|it| it.line));
        if !used.ran_at_failure.is_empty() {
            self.ran_at_failure.entry(position).or_default().extend(lines_in(&used.ran_at_failure));
        }
        if self.ran_at_failure.len() > MAX_FAILED_CASES {
            self.ran_at_failure.pop_last();
        }
    }

    fn is_traced(&self) -> bool {
        matches!(self.served, Served::Current | Served::Unverified)
    }

    /// As with a gap in `match_cases`, a line has run only once every function on it has.
    fn has_unrun_function(&self, line: u32) -> bool {
        self.unrun_functions.get(&line).is_some_and(|functions| !functions.is_empty())
    }

    fn at_failure(&self, position: u32, exceptions: &[PageException]) -> Option<ChangedLines> {
        let frames = exceptions.iter().flat_map(PageException::frames).filter_map(|it| it.rsplit_once(':'));
        let own = frames.filter(|(path, _)| paths::file_name(path) == paths::file_name(&self.path));
        let threw: BTreeSet<u32> =
            own.filter_map(|(_, line)| line.parse().ok()).filter(|line| self.threw.contains(line)).collect();
        let ran = self.ran_at_failure.get(&position).into_iter().flatten().copied();
        let ran =
            WatchedFileView::spell(ran.filter(|&it| !threw.contains(&it) && !self.has_unrun_function(it)));
        let threw = WatchedFileView::spell(threw);
        (self.is_traced() && (ran.is_some() || threw.is_some())).then(|| ChangedLines {
            path: self.path.clone(),
            ran,
            threw,
        })
    }
}

impl Watch {
    pub(crate) fn new(changes: Vec<Change>, field: &str) -> Result<Self> {
        let edits = changes.iter().flat_map(|change| &change.hunks).flat_map(|hunk| &hunk.edits);
        if edits.map(|edit| u64::from(edit.new.count)).sum::<u64>() > MAX_WATCHED_LINES {
            return Err(Error::invalid(
                field,
                "has more than 20000 changed lines. Leave out generated files",
            ));
        }
        Ok(Self {
            files: changes.into_iter().map(WatchedFile::new).collect(),
            is_unheard: true,
            ..Self::default()
        })
    }

    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.files.iter_mut().flat_map(|file| std::iter::once(&mut file.path).chain(&mut file.gone))
    }

    /// For the failure of the case at `position`, which came with `exceptions`. The files that threw come first.
    pub(crate) fn at_failure(&self, position: u32, exceptions: &[PageException]) -> Vec<ChangedLines> {
        let mut files: Vec<_> =
            self.files.iter().filter_map(|it| it.at_failure(position, exceptions)).collect();
        files.sort_by_key(|file| file.threw.is_none());
        files
    }

    /// Adds what the case at `position` ran.
    pub(crate) fn note(&mut self, position: u32, sources: &[(Source, &SourceUse)], code: &CodeUse) {
        self.is_unheard = false;
        self.has_sources |= !sources.is_empty();
        self.has_unreadable |= !code.unreadable.is_empty();
        for (source, used) in sources {
            let compared: Vec<_> = self.files.iter().map(|file| file.compare(source)).collect();
            // Two apps of a monorepo may both have a `src/App.vue`, and only one of them is this.
            let is_claimed = compared.contains(&Served::Current);
            for (file, served) in self.files.iter_mut().zip(compared) {
                if served == Served::Current || (served != Served::NotLoaded && !is_claimed) {
                    file.note(source, used, served);
                    file.note_trouble(position, source, used, code);
                }
                file.is_beside_sources |= paths::is_beside(&file.path, &source.path);
                let own = paths::as_imported(&file.path);
                file.is_imported |= source.imports.iter().any(|import| paths::is_same_file(own, import));
            }
        }
    }

    /// Why lines may not be told apart, and whether those of a file that was not loaded can be said not to have run.
    fn explain(&self, file: &WatchedFile) -> (Option<Text>, bool) {
        let kind = paths::kind(&file.path);
        let why = match file.served {
            Served::Current => return (None, false),
            Served::Stale => text!("watched-stale"),
            Served::Unverified => text!("watched-unverified"),
            Served::NotLoaded if file.is_deleted => text!("watched-deleted"),
            Served::NotLoaded if !matches!(kind, Kind::Script | Kind::Component) => {
                text!("watched-not-script")
            }
            Served::NotLoaded if self.is_unheard => text!("watched-unheard"),
            Served::NotLoaded if !self.has_sources => text!("watched-no-maps"),
            Served::NotLoaded if file.is_imported => text!("watched-inlined"),
            Served::NotLoaded if self.has_unreadable => text!("watched-unreadable"),
            Served::NotLoaded if is_server_component(&file.path) || Route::of_file(&file.path).is_some() => {
                text!("watched-server")
            }
            Served::NotLoaded if kind == Kind::Script && !file.is_beside_sources => {
                text!("watched-elsewhere")
            }
            Served::NotLoaded => return (Some(text!("watched-not-loaded")), true),
        };
        (Some(why), false)
    }

    fn file_view(&self, file: &WatchedFile, counts: &mut LineCounts) -> WatchedFileView {
        let (why, was_never_loaded) = self.explain(file);
        let [mut threw, mut ran, mut never_ran, mut not_observable]: [Vec<u32>; 4] = Default::default();
        for &line in &file.lines {
            let list = match () {
                () if was_never_loaded => &mut never_ran,
                () if !file.is_traced() => &mut not_observable,
                () if file.threw.contains(&line) => &mut threw,
                () if file.has_unrun_function(line) => &mut never_ran,
                () if file.ran.contains(&line) => &mut ran,
                () if file.observable.contains(&line) && !file.doubtful.contains(&line) => &mut never_ran,
                () => &mut not_observable,
            };
            list.push(line);
        }
        let spell = |lines: Vec<u32>, count: &mut usize| {
            *count += lines.len();
            WatchedFileView::spell(lines)
        };
        WatchedFileView {
            path: file.path.clone(),
            source: file.served,
            ran: spell(ran, &mut counts.ran),
            threw: spell(threw, &mut counts.threw),
            never_ran: spell(never_ran, &mut counts.never_ran),
            not_observable: spell(not_observable, &mut counts.not_observable),
            reason: why.as_ref().map(Text::to_string),
            why,
        }
    }

    pub(crate) fn view(&self) -> WatchedView {
        let mut counts = LineCounts::default();
        let mut files: Vec<_> = self.files.iter().map(|file| self.file_view(file, &mut counts)).collect();
        files.sort_by_key(|file| {
            (file.source != Served::Stale, file.threw.is_none(), file.never_ran.is_none(), file.ran.is_none())
        });
        let warning = stale_warning(&files).map(|text| text.to_string());
        let note = text!("watched-note").to_string();
        let build = Build::of(&files);
        WatchedView { counts, stale: build == Build::Stale, build, warning, note, files, more_files: None }
    }
}

pub(crate) fn stale_warning(files: &[WatchedFileView]) -> Option<Text> {
    let mut stale = files.iter().filter(|file| file.source == Served::Stale);
    let path = stale.next()?.path.as_str();
    Some(text!("watched-warning", path = path, others = stale.count()))
}
