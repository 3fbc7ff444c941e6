//! Which breakpoints one case has been given, and which of them have been hit.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use cuecast_protocol::footprint::{BreakpointPlan, CodeUse, Mark, SourceUse};

use crate::host::Hit;

/// Of the scripts that could not be mapped, this many are named.
const MAX_NAMED: usize = 20;

#[derive(Default)]
pub struct HitLog {
    code: CodeUse,
    /// By tag. Tags are never used again, since the last case's page may still report.
    breakpoints: HashMap<u32, (Rc<BreakpointPlan>, usize)>,
    last_tag: u32,
    hits: BTreeSet<Hit>,
}

impl HitLog {
    pub fn begin_case(&mut self) {
        *self = Self { last_tag: self.last_tag, ..Self::default() };
    }

    /// Call when a page loads a script. Gives the index and the tag of each breakpoint that has not been hit yet,
    /// or is on a watched line.
    pub fn load(&mut self, plan: &Rc<BreakpointPlan>, hits: Vec<Hit>) -> Vec<(usize, u32)> {
        self.note_hits(hits);
        for source in &plan.sources {
            self.code.sources.entry(source.clone()).or_default();
        }
        let mut wanted = Vec::new();
        for (index, breakpoint) in plan.breakpoints.iter().enumerate() {
            let is_settled = |(source, mark): &(usize, Mark)| {
                !matches!(mark, Mark::Line(_))
                    && plan.sources.get(*source).is_none_or(|id| self.code.sources[id].ran.contains(mark))
            };
            if !breakpoint.marks.iter().all(is_settled) {
                self.last_tag += 1;
                self.breakpoints.insert(self.last_tag, (plan.clone(), index));
                wanted.push((index, self.last_tag));
            }
        }
        wanted
    }

    pub fn note_set(&mut self, tag: u32, is_sound: bool, is_late: bool) {
        if is_late || !is_sound {
            self.mark(tag, |source| &mut source.doubtful);
        }
        if is_sound {
            self.mark(tag, |source| &mut source.observable);
        } else {
            self.breakpoints.remove(&tag);
        }
    }

    pub fn note_mapless(&mut self, url: &str) {
        if self.code.mapless.len() < MAX_NAMED {
            self.code.mapless.insert(url.to_owned());
        }
    }

    pub fn note_server_rendering(&mut self) {
        self.code.renders_on_server = true;
    }

    pub fn note_unreadable(&mut self, url: &str, why: &str) {
        if self.code.unreadable.len() < MAX_NAMED {
            self.code.unreadable.insert(url.to_owned(), why.to_owned());
        }
    }

    pub fn close_case(&mut self, hits: Vec<Hit>, failed_input: Option<u32>) -> CodeUse {
        self.note_hits(hits);
        for hit in std::mem::take(&mut self.hits).into_iter().filter(|hit| Some(hit.input) == failed_input) {
            self.mark(hit.tag, |source| &mut source.ran_at_failure);
        }
        let mut code = std::mem::take(&mut self.code);
        self.begin_case();
        // The server asks these two only about lines.
        for marks in code.sources.values_mut().flat_map(|it| [&mut it.observable, &mut it.ran_at_failure]) {
            marks.retain(|mark| matches!(mark, Mark::Line(_)));
        }
        code
    }

    fn note_hits(&mut self, hits: Vec<Hit>) {
        hits.iter().for_each(|hit| self.mark(hit.tag, |source| &mut source.ran));
        self.hits.extend(hits);
    }

    fn mark(&mut self, tag: u32, set: fn(&mut SourceUse) -> &mut BTreeSet<Mark>) {
        let Some((plan, index)) = self.breakpoints.get(&tag) else { return };
        for (source, mark) in &plan.breakpoints[*index].marks {
            if let Some(source) = plan.sources.get(*source).and_then(|id| self.code.sources.get_mut(id)) {
                set(source).insert(*mark);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::footprint::Breakpoint;

    use super::*;

    fn plan() -> Rc<BreakpointPlan> {
        let breakpoint = |number| Breakpoint {
            at: (number, 0),
            until: (number, 9),
            marks: vec![(0, Mark::Function(number))],
        };
        Rc::new(BreakpointPlan {
            sources: vec!["cart".into()],
            breakpoints: vec![breakpoint(1), breakpoint(2)],
        })
    }

    fn hit(tag: u32) -> Vec<Hit> {
        vec![Hit { tag, input: 0 }]
    }

    #[test]
    fn a_reload_is_not_given_the_breakpoints_that_were_hit() {
        let mut hits = HitLog::default();
        let first = hits.load(&plan(), vec![]);
        assert_eq!(hits.load(&plan(), hit(first[0].1)), [(1, 3)]);
    }

    #[test]
    fn the_last_case_s_page_does_not_count_for_the_next() {
        let mut hits = HitLog::default();
        let old = hits.load(&plan(), vec![]);
        hits.begin_case();
        hits.load(&plan(), vec![]);
        assert!(hits.close_case(hit(old[0].1), None).sources["cart"].ran.is_empty());
    }

    #[test]
    fn a_breakpoint_that_slid_out_of_its_function_proves_nothing() {
        let mut hits = HitLog::default();
        let tag = hits.load(&plan(), vec![])[0].1;
        hits.note_set(tag, false, false);
        let cart = &hits.close_case(hit(tag), None).sources["cart"];
        assert!(cart.ran.is_empty() && cart.doubtful.contains(&Mark::Function(1)));
    }
}
