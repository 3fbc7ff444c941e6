//! Which breakpoints one case has been given, and which of them have been hit.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use cuecast_protocol::footprint::{CodeUse, Mark, SourceUse, TrapPlan};

/// Of the scripts that could not be mapped, this many are named.
const MAX_NAMED: usize = 20;

#[derive(Default)]
pub struct HitLog {
    code: CodeUse,
    /// By signal. Signals are never used again, since the last case's page may still report.
    traps: HashMap<u32, (Rc<TrapPlan>, usize)>,
    last_signal: u32,
}

impl HitLog {
    pub fn begin_case(&mut self) {
        *self = Self { last_signal: self.last_signal, ..Self::default() };
    }

    /// A page has loaded a script. Gives the index and the signal of each breakpoint that still has something to tell.
    pub fn load(&mut self, plan: &Rc<TrapPlan>, signals: Vec<u32>) -> Vec<(usize, u32)> {
        self.note_hits(signals);
        for source in &plan.sources {
            self.code.sources.entry(source.clone()).or_default();
        }
        let mut wanted = Vec::new();
        for (index, trap) in plan.traps.iter().enumerate() {
            let has_run = |(source, mark): &(usize, Mark)| {
                plan.sources.get(*source).is_none_or(|id| self.code.sources[id].ran.contains(mark))
            };
            if !trap.marks.iter().all(has_run) {
                self.last_signal += 1;
                self.traps.insert(self.last_signal, (plan.clone(), index));
                wanted.push((index, self.last_signal));
            }
        }
        wanted
    }

    pub fn note_set(&mut self, signal: u32, is_sound: bool, is_late: bool) {
        if is_late || !is_sound {
            self.mark(signal, |source| &mut source.doubtful);
        }
        if is_sound {
            self.mark(signal, |source| &mut source.trapped);
        } else {
            self.traps.remove(&signal);
        }
    }

    pub fn note_mapless(&mut self, url: &str) {
        if self.code.mapless.len() < MAX_NAMED {
            self.code.mapless.insert(url.to_owned());
        }
    }

    pub fn note_unreadable(&mut self, url: &str, why: &str) {
        if self.code.unreadable.len() < MAX_NAMED {
            self.code.unreadable.insert(url.to_owned(), why.to_owned());
        }
    }

    pub fn close_case(&mut self, signals: Vec<u32>) -> CodeUse {
        self.note_hits(signals);
        let mut code = std::mem::take(&mut self.code);
        self.begin_case();
        // Only of a line does the server ask whether it could have been seen.
        code.sources.values_mut().for_each(|it| it.trapped.retain(|mark| matches!(mark, Mark::Line(_))));
        code
    }

    fn note_hits(&mut self, signals: Vec<u32>) {
        signals.into_iter().for_each(|signal| self.mark(signal, |source| &mut source.ran));
    }

    fn mark(&mut self, signal: u32, set: fn(&mut SourceUse) -> &mut BTreeSet<Mark>) {
        let Some((plan, index)) = self.traps.get(&signal) else { return };
        for (source, mark) in &plan.traps[*index].marks {
            if let Some(source) = plan.sources.get(*source).and_then(|id| self.code.sources.get_mut(id)) {
                set(source).insert(*mark);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::footprint::Trap;

    use super::*;

    fn plan() -> Rc<TrapPlan> {
        let trap =
            |number| Trap { at: (number, 0), until: (number, 9), marks: vec![(0, Mark::Function(number))] };
        Rc::new(TrapPlan { sources: vec!["cart".into()], traps: vec![trap(1), trap(2)] })
    }

    #[test]
    fn a_reload_is_not_given_the_traps_that_have_sprung() {
        let mut hits = HitLog::default();
        let first = hits.load(&plan(), vec![]);
        assert_eq!(hits.load(&plan(), vec![first[0].1]), [(1, 3)]);
    }

    #[test]
    fn the_last_case_s_page_does_not_count_for_the_next() {
        let mut hits = HitLog::default();
        let old = hits.load(&plan(), vec![]);
        hits.begin_case();
        hits.load(&plan(), vec![]);
        assert!(hits.close_case(vec![old[0].1]).sources["cart"].ran.is_empty());
    }

    #[test]
    fn a_trap_that_slid_out_of_its_function_proves_nothing() {
        let mut hits = HitLog::default();
        let signal = hits.load(&plan(), vec![])[0].1;
        hits.note_set(signal, false, false);
        let cart = &hits.close_case(vec![signal]).sources["cart"];
        assert!(cart.ran.is_empty() && cart.doubtful.contains(&Mark::Function(1)));
    }
}
