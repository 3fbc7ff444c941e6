//! Matching files that a server renders, of which the browser runs nothing.

use super::{Confidence, GapKind, Selection};
use crate::changes::change::{Change, FileStatus};
use crate::changes::paths::{self, Kind};
use crate::changes::routes::{Route, is_server_component};

impl Selection<'_> {
    /// An Astro file may have a script, which is then all that the browser runs of it.
    fn may_run_on_server(&self, path: &str) -> bool {
        is_server_component(path)
            || !self.evidence.paths.iter().any(|source| paths::is_same_file(path, source))
    }

    /// Says whether the file's route has settled its cases.
    pub(super) fn match_routed_file(&mut self, change: &Change) -> bool {
        let path = change.path.new.as_str();
        let routes: Vec<_> =
            [&change.path.old, &change.path.new].into_iter().filter_map(|it| Route::of_file(it)).collect();
        if routes.is_empty() || !self.may_run_on_server(path) {
            return false;
        }
        let mut is_visited = false;
        for route in &routes {
            is_visited |= self.match_route(route, path);
        }
        if !is_visited && routes.iter().any(Route::is_root) {
            // The app has a base path, or the page redirects.
            for case in 0..self.evidence.cases.len() {
                self.choose(case, Confidence::Low, || {
                    format!("May have opened the home page, which {path} serves.")
                });
            }
            return true;
        }
        if !is_visited && is_server_component(path) {
            self.add_gap(GapKind::NotReached, change, None, "No case visited its page.".to_owned());
        }
        is_visited || is_server_component(path)
    }

    /// Nothing shows which pages use it. A new one matters only through the file that imports it.
    pub(super) fn match_server_component(&mut self, change: &Change, has_terms: bool) -> bool {
        let path = change.path.new.as_str();
        let may_be_rendered = match paths::kind(path) {
            Kind::Component => true,
            Kind::Script if paths::file_name(path).starts_with("middleware.") => true,
            Kind::Script => !has_terms && self.is_among_sources(path),
            _ => false,
        };
        let is_placed = change.status == FileStatus::Added || Route::of_file(path).is_some();
        if !may_be_rendered || is_placed || !self.may_run_on_server(path) {
            return false;
        }
        let (evidence, is_certain, mut is_found) = (self.evidence, is_server_component(path), false);
        for (index, case) in evidence.cases.iter().enumerate() {
            if is_certain || case.mapping.as_ref().is_some_and(|it| it.0.renders_on_server) {
                is_found = true;
                self.choose(index, Confidence::Low, || format!("The server may render {path} for any page."));
            }
        }
        if is_found {
            let reason = "The browser did not run it, and what the server renders cannot be traced.";
            self.add_gap(GapKind::NotObservable, change, None, reason.to_owned());
        }
        is_found
    }
}
