//! Matching a changed file with the functions that cases ran.

use std::collections::{BTreeMap, BTreeSet};

use super::{Confidence, GapKind, Selection, Used};
use crate::changes::change::{Change, Excerpt, FileStatus, Hunk, Sides, Span, spell_spans};
use crate::changes::source::{MODULE, Source};
use crate::changes::{imports, paths};

/// What a change touches in one version of its file.
#[derive(Default)]
struct Reach {
    /// Each with the changed lines that lie in it, as they are numbered now.
    pieces: Vec<(Span, BTreeSet<u32>)>,
    /// Some of those lines are in the module's own code, outside its template.
    has_module_code: bool,
    /// An import has gained or lost a name that the file's other code may use.
    has_rebinding: bool,
    has_new_import: bool,
    /// Some could not be placed.
    is_whole: bool,
    is_older: bool,
}

impl Reach {
    /// It may matter to a case that only loaded the file.
    fn is_wide(&self) -> bool {
        self.is_whole || self.has_module_code
    }

    /// Adds an edit, as a span of `source` and as its present lines.
    fn add(&mut self, source: &Source, own: Span, now: Span) {
        let line = |start| Span { start, count: 1 };
        let pieces: Vec<_> = if own.count == now.count && own.count as usize <= source.lines.len() {
            own.lines().map(line).zip(now.lines().map(line)).collect()
        } else {
            vec![(own, now)]
        };
        for (own, now) in pieces {
            let owners = source.owners(own);
            self.has_module_code |= owners.contains(&MODULE) && !source.is_in_template(own);
            self.pieces.push((now, owners));
        }
    }
}

/// A hunk's edits as spans of `source`.
fn place(source: &Source, change: &Change, hunk: &Hunk) -> Option<Vec<Span>> {
    let Sides { old, new } = &hunk.excerpts;
    let shift =
        |excerpt: &Excerpt| source.find(excerpt).map(|start| i64::from(start) - i64::from(excerpt.start));
    let (is_old, shift) = match () {
        () if source.has_blob(change.blob.old.as_deref()) => (true, 0),
        () if source.has_blob(change.blob.new.as_deref()) => (false, 0),
        () => shift(old).map(|by| (true, by)).or_else(|| shift(new).map(|by| (false, by)))?,
    };
    let spans = hunk.edits.iter().map(|edit| if is_old { edit.old } else { edit.new });
    Some(spans.map(|own| Span { start: (i64::from(own.start) + shift).max(1) as u32, ..own }).collect())
}

fn reach(source: &Source, change: &Change) -> Reach {
    let blobs = [&change.blob.old, &change.blob.new];
    let is_whole = change.hunks.is_empty() || change.status == FileStatus::Deleted;
    let is_other =
        blobs.iter().any(|it| it.is_some()) && !blobs.iter().any(|it| source.has_blob(it.as_deref()));
    let is_older = is_other && !source.is_rewritten && !source.blobs.is_empty();
    let mut reach = Reach { is_older, is_whole, ..Reach::default() };
    let mut imported = Sides::<BTreeSet<&str>>::default();
    for hunk in change.hunks.iter().filter(|_| !is_whole) {
        let placed = place(source, change, hunk);
        for (at, edit) in hunk.edits.iter().enumerate() {
            let own = placed.as_ref().map(|spans| spans[at]);
            let is_in_list = own.is_some_and(|own| source.is_in_import_list(own));
            if let Some(names) = hunk.texts.get(at).and_then(|it| imports::changed_names(it, is_in_list)) {
                imported.old.extend(names.old);
                imported.new.extend(names.new);
            } else if let Some(own) = own {
                reach.add(source, own, edit.new);
            } else {
                reach.is_whole = true;
                reach.is_older |= is_other && !hunk.excerpts.old.lines.is_empty();
            }
        }
    }
    // A name that now means something else may be used anywhere. A new one may hide a global.
    reach.has_module_code |= !imported.old.is_disjoint(&imported.new);
    reach.has_new_import = !imported.new.is_empty();
    reach.has_rebinding =
        !imported.old.is_empty() || imported.new.iter().any(|name| is_older || source.may_mention(name));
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

/// Whether a source has the changed file's path, or its name and its text.
fn is_version(source: &Source, change: &Change) -> bool {
    [(&change.path.old, &change.blob.old), (&change.path.new, &change.blob.new)].into_iter().any(
        |(path, blob)| {
            paths::is_same_file(path, &source.path)
                || (is_namesake(source, path) && source.has_blob(blob.as_deref()))
        },
    )
}

fn is_namesake(source: &Source, path: &str) -> bool {
    paths::file_name(path) == paths::file_name(&source.path)
}

impl<'a> Selection<'a> {
    /// Says whether any case has loaded the file, or one that imports it.
    pub(super) fn match_code(&mut self, change: &'a Change) -> bool {
        let used = &self.evidence.used;
        // What a map calls one version of the file, it also calls the others.
        let names: BTreeSet<_> =
            used.iter().filter(|it| is_version(&it.source, change)).map(|it| &it.source.path).collect();
        let versions = used.iter().filter(|it| names.contains(&it.source.path));
        let versions: Vec<_> = versions.map(|used| (used, reach(&used.source, change))).collect();
        for (used, reach) in &versions {
            self.match_version(change, used, reach);
        }
        self.match_new_imports(change, &versions);
        if versions.is_empty() {
            self.match_lookalikes(change);
        }
        // A stale footprint says nothing of other cases where a current one can.
        let has_current = versions.iter().any(|(_, reach)| !reach.is_older);
        let is_wide = versions.iter().any(|(_, reach)| reach.is_wide() && !(has_current && reach.is_older));
        let narrow = versions.iter().filter(|(_, reach)| !reach.is_wide());
        let settled: BTreeSet<_> = narrow.flat_map(|(used, _)| &used.users).map(|(case, _)| *case).collect();
        let is_imported = (versions.is_empty() || is_wide) && self.match_importers(change, &settled);
        self.find_gaps(change, &versions);
        is_imported || !versions.is_empty()
    }

    /// A file that imports a name which is not exported does not load. Any one case that loads it shows that.
    fn match_new_imports(&mut self, change: &Change, versions: &[(&Used, Reach)]) {
        let importing = versions.iter().filter(|(_, reach)| reach.has_new_import);
        let loaders: BTreeSet<_> =
            importing.flat_map(|(used, _)| &used.users).map(|(case, _)| *case).collect();
        if let Some(&case) = loaders.first()
            && loaders.iter().all(|case| self.findings[*case].is_none())
        {
            self.choose(case, Confidence::Low, || {
                format!("Loaded {}, so it shows whether the new import works.", change.path.new)
            });
        }
    }

    /// An older version, under a path that is not the repository's, still has the file's name and some of its lines.
    fn match_lookalikes(&mut self, change: &'a Change) {
        let evidence = self.evidence;
        for used in evidence.used.iter().filter(|it| is_namesake(&it.source, &change.path.old)) {
            if change.hunks.iter().any(|hunk| place(&used.source, change, hunk).is_some()) {
                self.match_version(change, used, &reach(&used.source, change));
            }
        }
    }

    fn match_version(&mut self, change: &'a Change, Used { source, users }: &Used, reach: &Reach) {
        let path = change.path.new.as_str();
        let changed: BTreeSet<u32> = reach.pieces.iter().flat_map(|(_, owners)| owners).copied().collect();
        let is_unrun = !changed.is_empty()
            && !changed.contains(&MODULE)
            && users.iter().all(|(_, ran)| ran.is_disjoint(&changed));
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
                _ if reach.has_rebinding && !ran.is_empty() => "whose imports have changed",
                _ if reach.is_older && is_unrun => {
                    "in a stale footprint, and may run the changed function by now"
                }
                _ => continue,
            };
            self.choose(*case, confidence, || format!("{verb} {path}, {why}."));
        }
    }

    /// A stylesheet, an image or a constant that a build folds away runs no code of its own. The footprints
    /// of the `settled` cases show where the change lies.
    fn match_importers(&mut self, change: &Change, settled: &BTreeSet<usize>) -> bool {
        let (path, mut is_imported) = (&change.path.new, false);
        let is_it = |import: &String| {
            [&change.path.old, path].iter().any(|path| paths::is_same_file(paths::as_imported(path), import))
        };
        for Used { source, users } in
            self.evidence.used.iter().filter(|used| used.source.imports.iter().any(is_it))
        {
            is_imported = true;
            for (case, ran) in users.iter().filter(|(case, _)| !settled.contains(case)) {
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
