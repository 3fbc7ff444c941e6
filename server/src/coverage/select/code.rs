//! Matching a changed file with the functions that cases ran.

use std::collections::{BTreeMap, BTreeSet};

use super::{Confidence, GapKind, Selection, Used};
use crate::changes::change::{Change, Excerpt, FileStatus, Hunk, Sides, Span, spell_spans};
use crate::changes::paths;
use crate::changes::source::{MODULE, Source};

/// What a change touches in one version of its file.
#[derive(Default)]
struct Reach {
    /// Each with the changed lines that lie in it, as they are numbered now.
    pieces: Vec<(Span, BTreeSet<u32>)>,
    /// Some of those lines are in the module's own code, outside its template.
    has_module_code: bool,
    /// Some could not be placed.
    is_whole: bool,
    is_older: bool,
}

/// A hunk's edits as spans of `source`, each beside its present lines.
fn place(source: &Source, change: &Change, hunk: &Hunk) -> Option<Vec<(Span, Span)>> {
    let Sides { old, new } = &hunk.excerpts;
    let shift =
        |excerpt: &Excerpt| source.find(excerpt).map(|start| i64::from(start) - i64::from(excerpt.start));
    let (is_old, shift) = match () {
        () if source.has_blob(change.blob.old.as_deref()) => (true, 0),
        () if source.has_blob(change.blob.new.as_deref()) => (false, 0),
        () => shift(old).map(|by| (true, by)).or_else(|| shift(new).map(|by| (false, by)))?,
    };
    let mut placed = Vec::new();
    for edit in &hunk.edits {
        let own = if is_old { edit.old } else { edit.new };
        let own = Span { start: (i64::from(own.start) + shift).max(1) as u32, ..own };
        if own.count == edit.new.count && own.count as usize <= source.lines.len() {
            let line = |start| Span { start, count: 1 };
            placed.extend(own.lines().map(line).zip(edit.new.lines().map(line)));
        } else {
            placed.push((own, edit.new));
        }
    }
    Some(placed)
}

fn reach(source: &Source, change: &Change) -> Reach {
    let blobs = [&change.blob.old, &change.blob.new];
    let is_whole = change.hunks.is_empty() || change.status == FileStatus::Deleted;
    let is_other =
        blobs.iter().any(|it| it.is_some()) && !blobs.iter().any(|it| source.has_blob(it.as_deref()));
    let is_older = is_other && !source.is_rewritten && !source.blobs.is_empty();
    let mut reach = Reach { is_older, is_whole, ..Reach::default() };
    for hunk in change.hunks.iter().filter(|_| !is_whole) {
        let Some(placed) = place(source, change, hunk) else {
            reach.is_whole = true;
            reach.is_older |= is_other && !hunk.excerpts.old.lines.is_empty();
            continue;
        };
        for (own, now) in placed {
            let owners = source.owners(own);
            reach.has_module_code |= owners.contains(&MODULE) && !source.is_in_template(own);
            reach.pieces.push((now, owners));
        }
    }
    let numbered = || (0..).zip(&source.functions);
    let is_known = |name: &String| !name.is_empty() && numbered().any(|(_, it)| it.name == *name);
    if reach.is_whole && !change.functions.is_empty() && change.functions.iter().all(is_known) {
        let named =
            numbered().filter(|(_, it)| change.functions.contains(&it.name)).map(|(number, _)| number);
        let named: BTreeSet<u32> = named.collect();
        let spans: Vec<_> = change.hunks.iter().flat_map(|hunk| &hunk.edits).map(|edit| edit.new).collect();
        let spans = if spans.is_empty() { vec![Span::default()] } else { spans };
        reach.pieces.extend(spans.into_iter().map(|span| (span, named.clone())));
        reach.is_whole = false;
    }
    reach
}

impl<'a> Selection<'a> {
    /// Says whether any case has loaded the file, or one that imports it.
    pub(super) fn match_code(&mut self, change: &'a Change) -> bool {
        let is_version = |source: &Source| {
            [(&change.path.old, &change.blob.old), (&change.path.new, &change.blob.new)].into_iter().any(
                |(path, blob)| {
                    let is_namesake = || paths::file_name(path) == paths::file_name(&source.path);
                    paths::is_same_file(path, &source.path)
                        || (is_namesake() && source.has_blob(blob.as_deref()))
                },
            )
        };
        let versions = self.evidence.used.iter().filter(|used| is_version(&used.source));
        let versions: Vec<_> = versions.map(|used| (used, reach(&used.source, change))).collect();
        for (used, reach) in &versions {
            self.match_version(change, used, reach);
        }
        let reaches_importers = versions.iter().any(|(_, reach)| reach.is_whole || reach.has_module_code);
        let is_imported = (versions.is_empty() || reaches_importers) && self.match_importers(change);
        self.find_gaps(change, &versions);
        is_imported || !versions.is_empty()
    }

    fn match_version(&mut self, change: &'a Change, Used { source, users }: &Used, reach: &Reach) {
        let path = change.path.new.as_str();
        let changed: BTreeSet<u32> = reach.pieces.iter().flat_map(|(_, owners)| owners).copied().collect();
        let is_unrun = !changed.contains(&MODULE) && users.iter().all(|(_, ran)| ran.is_disjoint(&changed));
        self.older.extend(reach.is_older.then_some(path));
        for (case, ran) in users {
            for &function in ran.intersection(&changed) {
                self.choose(*case, Confidence::High, || {
                    format!("Ran {} in {path}.", source.describe(function))
                });
            }
            let (confidence, verb) = if ran.is_empty() {
                (Confidence::Low, "Loaded")
            } else {
                (Confidence::Medium, "Ran code of")
            };
            let why = match change.status {
                FileStatus::Deleted => "which is deleted",
                FileStatus::Renamed
                    if !source.path.ends_with(paths::file_name(path)) || change.hunks.is_empty() =>
                {
                    "which is renamed"
                }
                _ if change.hunks.is_empty() && reach.is_whole => "which has changed",
                _ if reach.is_whole && reach.is_older => {
                    "in a stale footprint, where the change cannot be found"
                }
                _ if reach.is_whole => "whose lines cannot be matched without their text or old_blob",
                _ if reach.has_module_code => "whose code outside functions has changed",
                _ if changed.contains(&MODULE) && !ran.is_empty() => "whose template has changed",
                _ if reach.is_older && is_unrun => {
                    "in a stale footprint, and may run the changed function by now"
                }
                _ => continue,
            };
            self.choose(*case, confidence, || format!("{verb} {path}, {why}."));
        }
    }

    /// A stylesheet, an image or a constant that a build folds away runs no code of its own.
    fn match_importers(&mut self, change: &Change) -> bool {
        let (path, mut is_imported) = (&change.path.new, false);
        let is_it = |import: &String| {
            [&change.path.old, path].iter().any(|path| paths::is_same_file(paths::as_imported(path), import))
        };
        for Used { source, users } in
            self.evidence.used.iter().filter(|used| used.source.imports.iter().any(is_it))
        {
            is_imported = true;
            for (case, ran) in users {
                let (confidence, verb) = if ran.is_empty() {
                    (Confidence::Low, "Loaded")
                } else {
                    (Confidence::Medium, "Ran code of")
                };
                self.choose(*case, confidence, || format!("{verb} {}, which imports {path}.", source.path));
            }
        }
        is_imported
    }

    /// A line is reached if, in some version, a case ran every function on it. `onClick={() => save()}` is not
    /// reached by a case that only shows the button.
    fn find_gaps(&mut self, change: &Change, versions: &[(&Used, Reach)]) {
        let mut unrun = BTreeMap::<(u32, u32), Option<String>>::new();
        for (Used { source, users }, reach) in versions {
            let ran: BTreeSet<u32> = users.iter().flat_map(|(_, ran)| ran).copied().collect();
            for (span, owners) in &reach.pieces {
                let is_run = |it: &&u32| **it == MODULE || ran.contains(it);
                let missed = owners.iter().find(|it| !is_run(it)).map(|&it| source.describe(it));
                let known = unrun.entry((span.start, span.count)).or_insert(missed.clone());
                known.take_if(|_| missed.is_none());
            }
        }
        let mut by_function = BTreeMap::<String, Vec<Span>>::new();
        for ((start, count), name) in unrun {
            name.into_iter()
                .for_each(|name| by_function.entry(name).or_default().push(Span { start, count }));
        }
        for (name, spans) in by_function {
            let lines = spell_spans(spans.into_iter().filter(|span| span.start > 0));
            self.add_gap(GapKind::NotReached, change, lines, format!("No case ran {name}."));
        }
    }
}
