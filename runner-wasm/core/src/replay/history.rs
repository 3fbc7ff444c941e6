//! Where a case has been and what it has captured, which its clean-up depends on.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::template::{self, Reference};
use cuecast_protocol::{Action, Section, Step, Template};

use crate::host::Host;
use crate::page::Page;

#[derive(Default)]
pub(super) struct History {
    /// The URL of each page that the case was on.
    pub visited: BTreeSet<String>,
    /// For each page step that began: the page of this run that stands for the one that it was recorded on.
    pub arrivals: BTreeMap<usize, Arrival>,
    /// Each step that captured a variable, with that variable and its value.
    captures: BTreeMap<(usize, String), Option<String>>,
    /// The values that were captured after a step whose failure showed only later.
    disowned: BTreeSet<String>,
}

pub(super) struct Arrival {
    pub url: String,
    /// The step passed there.
    pub is_confirmed: bool,
}

/// How things stood when a step began.
pub(super) struct Before {
    url: String,
    captured: Vec<Option<String>>,
}

impl Before {
    pub fn of<H: Host>(page: &Page<'_, H>, step: &Step) -> Self {
        let values = page.values.borrow();
        let value_of = |name| values.variable(name).map(str::to_owned);
        Self {
            url: page.last_url.borrow().clone(),
            captured: step.action.captured().into_iter().map(value_of).collect(),
        }
    }
}

/// It reads or acts on the page that the tab is on, or opens another.
pub(super) fn is_page_step(step: &Step) -> bool {
    !matches!(step.action, Action::Request(_) | Action::Call { .. })
}

pub(super) fn is_navigation(step: &Step) -> bool {
    matches!(step.action, Action::Navigate { .. })
}

impl History {
    pub fn note_opening(&mut self, url: &str) {
        self.visited.insert(url.to_owned());
    }

    pub fn note_step<H: Host>(
        &mut self,
        page: &Page<'_, H>,
        (index, step): (usize, &Step),
        before: Before,
        has_passed: bool,
    ) {
        let after = Before::of(page, step);
        // A request that made a record may capture its id, and still fail on another value.
        let values = before.captured.iter().zip(&after.captured);
        for (name, (old, new)) in step.action.captured().into_iter().zip(values) {
            self.captures.extend((has_passed || old != new).then(|| ((index, name.to_owned()), new.clone())));
        }
        // A navigation's context is the page that it led to.
        let url = if is_navigation(step) { has_passed.then(|| after.url.clone()) } else { Some(before.url) };
        if let Some(url) = url.filter(|_| is_page_step(step)) {
            self.arrivals.insert(index, Arrival { url, is_confirmed: has_passed });
        }
        self.visited.insert(after.url);
    }

    /// The step at `failed`, or else the opening, has failed after all. If it made no record, the steps that ran in the
    /// meantime have read another's id. They are known by value, since a flow may hand one to its caller.
    pub fn disown_after(&mut self, failed: Option<usize>) {
        let values = |is_later: bool| -> BTreeSet<String> {
            let captures = self.captures.iter().filter(|((at, _), _)| (Some(*at) > failed) == is_later);
            captures.filter_map(|(_, value)| value.clone()).collect()
        };
        let only_later = &values(true) - &values(false);
        self.disowned.extend(only_later);
    }

    /// Each variable of the case itself that was captured by the last step before clean-up that was to capture it.
    pub fn captured<H: Host>(&self, page: &Page<'_, H>, steps: &[Step]) -> BTreeMap<String, String> {
        let (values, mut last_steps) = (page.values.borrow(), BTreeMap::new());
        for (index, step) in steps[..Section::cleanup_start(steps)].iter().enumerate() {
            if !step.disabled && step.depth() == 0 {
                last_steps.extend(step.action.captured().into_iter().map(|name| (name.to_owned(), index)));
            }
        }
        let with_value = |(name, index): (String, usize)| {
            let value = values.last_used(Reference::Variable(&name))?.to_owned();
            (self.captures.contains_key(&(index, name.clone())) && !self.disowned.contains(&value))
                .then_some((name, value))
        };
        last_steps.into_iter().filter_map(with_value).collect()
    }

    /// A value that the step at `index` uses, and that an earlier step was to capture or make up and did not. Whatever
    /// the variable held before that step would name another record.
    pub fn missing_value<H: Host>(&self, page: &Page<'_, H>, steps: &[Step], index: usize) -> Option<String> {
        // Each call of a flow has values of its own.
        let depth = steps[index].depth();
        let in_call =
            || steps[..index].iter().enumerate().rev().take_while(|(_, step)| step.depth() >= depth);
        let earlier = || in_call().filter(|(_, step)| !step.disabled && step.depth() == depth);
        let is_missing = |reference: &Reference<'_>| match *reference {
            Reference::Variable(name) => {
                earlier().find(|(_, step)| step.action.captured().contains(&name)).is_some_and(|(at, _)| {
                    // A call passes before its flow has captured anything.
                    !self.captures.contains_key(&(at, name.to_owned()))
                        || page
                            .values
                            .borrow()
                            .last_used(*reference)
                            .is_none_or(|it| self.disowned.contains(it))
                })
            }
            Reference::Generated(spec) => {
                matches!(template::generator(spec), Some("unique" | "digits" | "uuid" | "timestamp"))
                    && page.values.borrow().last_used(*reference).is_none()
                    && earlier().any(|(_, step)| uses(step, reference))
            }
            Reference::Secret(_) | Reference::Code(_) => false,
        };
        let templates = steps[index].templates();
        let missing = templates.iter().flat_map(Template::references).find(is_missing);
        missing.map(|reference| reference.to_string())
    }
}

fn uses(step: &Step, reference: &Reference<'_>) -> bool {
    let templates = step.templates();
    let mut references = templates.iter().flat_map(Template::references);
    references.any(|each| each.to_string() == reference.to_string())
}
