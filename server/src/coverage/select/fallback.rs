//! What the code that ran cannot settle: files that no footprint has, and cases whose footprint falls short.

use super::{Confidence, GapKind, Selection};
use crate::changes::change::{Change, FileStatus};
use crate::changes::paths::{self, Kind};
use crate::coverage::footprints::Mapping;
use crate::coverage::store::CaseRow;

fn mapping(case: &CaseRow) -> Option<&Mapping> {
    case.mapping.as_ref().map(|mapping| &mapping.0)
}

fn is_front_end(change: &Change) -> bool {
    !matches!(paths::kind(&change.path.new), Kind::Aside | Kind::Other)
}

impl Selection<'_> {
    pub(super) fn match_outdated_cases(&mut self, changes: &[Change], has_terms: bool) {
        let matters = has_terms || changes.iter().any(|it| paths::kind(&it.path.new) != Kind::Aside);
        let needs_code = changes.iter().any(is_front_end);
        let mut count = 0;
        for (index, case) in self.evidence.cases.iter().enumerate().filter(|_| matters) {
            let why = match (case.revision, mapping(case)) {
                (None, _) => "Has not passed yet, so it has no footprint.",
                (Some(revision), _) if revision < case.steps_revision => {
                    "Its footprint is stale: its steps have changed, or not all of its rows passed."
                }
                _ if !needs_code => continue,
                (_, None) => "Has had no mapping run, so the source that it runs is unknown.",
                (_, Some(it)) if it.revision < case.steps_revision => {
                    "Its mapping is stale: its steps have changed, or not all of its rows passed."
                }
                _ => continue,
            };
            self.choose(index, Confidence::Low, || why.to_owned());
            count += 1;
        }
        if count > 0 {
            self.notes.push(format!(
                "Cases selected for a missing or stale footprint: {count}. Run them with map: true."
            ));
        }
        if needs_code {
            self.note_blind_cases();
        }
    }

    pub(super) fn is_among_sources(&self, path: &str) -> bool {
        self.evidence.paths.iter().any(|source| paths::is_beside(path, source))
    }

    fn note_blind_cases(&mut self) {
        let mappings = || self.evidence.cases.iter().filter_map(mapping);
        let count = mappings().filter(|it| !it.has_sources).count();
        if count > 0 {
            self.notes.push(format!("The pages of {count} of the cases had no source maps, so they are matched by pages and terms."));
        }
        if let Some(script) = mappings().filter(|it| it.has_sources).find_map(|it| it.mapless.as_ref()) {
            self.notes.push(format!(
                "Some scripts have no source map or are not on an allowed origin, such as {script}."
            ));
        }
        if let Some(why) = mappings().find_map(|it| it.unreadable.as_ref()) {
            self.notes.push(format!("Some scripts could not be mapped, such as {why}."));
        }
    }

    /// The cases that ran scripts which could not be mapped, and in which the file may be.
    pub(super) fn match_blind_cases(&mut self, change: &Change, is_known: bool, has_terms: bool) {
        let (path, kind) = (&change.path.new, paths::kind(&change.path.new));
        if !matches!(kind, Kind::Script | Kind::Component | Kind::Asset) {
            return;
        }
        let cases_where = |is_meant: fn(&Mapping) -> bool| {
            let cases = self.evidence.cases.iter().enumerate();
            cases
                .filter(|(_, case)| mapping(case).is_some_and(is_meant))
                .map(|(index, _)| index)
                .collect::<Vec<_>>()
        };
        let unreadable = cases_where(|it| it.has_sources && it.unreadable.is_some());
        // A file that is new, or lies among mapped ones, is in no other script, such as a third party's.
        let is_placed = is_known || change.status == FileStatus::Added || self.is_among_sources(path);
        let mapless = if is_placed {
            cases_where(|it| !it.has_sources)
        } else {
            cases_where(|it| !it.has_sources || it.mapless.is_some())
        };
        for case in unreadable {
            self.choose(case, Confidence::Low, || {
                format!("Ran a script that could not be mapped, and may hold {path}.")
            });
        }
        if !self.match_name(path, mapless.iter().copied()) && !has_terms {
            for case in mapless {
                self.choose(case, Confidence::Low, || {
                    format!("Ran scripts with no source map, which may hold {path}.")
                });
            }
        }
    }

    pub(super) fn match_unknown_file(&mut self, change: &Change, has_terms: bool) {
        let (path, kind, all) =
            (&change.path.new, paths::kind(&change.path.new), 0..self.evidence.cases.len());
        let is_new = change.status == FileStatus::Added;
        let is_mapped_code = match kind {
            Kind::Component => !self.evidence.paths.is_empty(),
            Kind::Script => self.is_among_sources(path),
            _ => false,
        };
        let (gap, reason) = match kind {
            // A build finds a new `.env` or configuration by itself, whereas a new stylesheet must be imported.
            Kind::Build | Kind::Style if kind == Kind::Build || !is_new => {
                return all.for_each(|case| {
                    self.choose(case, Confidence::Low, || format!("{path} may affect any page."))
                });
            }
            _ if change.status == FileStatus::Deleted && is_mapped_code => return,
            Kind::Script if is_mapped_code => {
                (GapKind::NotReached, "No case loaded this file. If the browser does not run it, give terms.")
            }
            _ if is_mapped_code => (GapKind::NotReached, "No case loaded this file."),
            Kind::Aside => (GapKind::NotObservable, "It is no part of the running app."),
            Kind::Script | Kind::Component if self.evidence.paths.is_empty() => (
                GapKind::NotObservable,
                "No case has a footprint with source maps, so only pages and terms can match it.",
            ),
            _ if has_terms => {
                (GapKind::NotObservable, "No source map has it, so only terms and its name can match it.")
            }
            _ => (
                GapKind::NotObservable,
                "No source map has it. Give the routes and labels that it affects as terms.",
            ),
        };
        let may_be_fetched = kind == Kind::Asset && !is_new;
        if kind == Kind::Other || may_be_fetched || (kind == Kind::Script && !is_mapped_code) {
            self.match_name(path, all);
        }
        self.add_gap(gap, change, None, reason.to_owned());
    }
}
