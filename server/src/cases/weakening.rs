//! Whether a change lets a case, or a flow, pass where it would have failed. Such a change needs a person.
//!
//! It lists what is known to be harmless, and calls the rest a weakening: a needless review costs little.

mod targets;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};

use cuecast_protocol::template::Reference;
use cuecast_protocol::{
    Action, Category, Check, Effects, HttpRequest, Step, StepKind, StepOutcome, Target, Template, Text,
};

use self::targets::{depends_on_variables, of_targets};
use super::Script;
use super::editing::{assign_ids, inherit_ids};
use super::rows::{Cells, RowTable};
use super::store::revisions::Content;
use crate::text::text;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Weakening {
    /// Its number before the change. Absent for what is not about one step.
    pub step: Option<u32>,
    pub what: Text,
}

pub(crate) fn weakenings(before: &Content, after: &Content) -> Vec<Weakening> {
    let of_case = of_start(before, after).into_iter().chain(of_values(before, after));
    let mut found: Vec<_> = of_case.map(|what| Weakening { step: None, what }).collect();
    let (mut old, mut new) = (before.script.0.steps.clone(), after.script.0.steps.clone());
    assign_ids(&mut old, 0);
    inherit_ids(&old, &mut new);
    new.retain(|step| !step.disabled);
    let steps = Steps::paired(&old, &new);
    for (was, _) in old.iter().enumerate().filter(|(_, step)| !step.disabled) {
        let step = Some(was as u32 + 1);
        found.extend(steps.weakenings_of(was).into_iter().map(|what| Weakening { step, what }));
    }
    let of_added =
        steps.redefinitions(&before.script.0).into_iter().chain(steps.new_ending(&before.script.0));
    found.extend(of_added.chain(steps.detour()).map(|what| Weakening { step: None, what }));
    found
}

/// The steps before a change, and the enabled ones after it.
struct Steps<'a> {
    old: &'a [Step],
    new: &'a [Step],
    /// For each new step, its index among the old ones, unless it was added or enabled.
    origins: Vec<Option<usize>>,
}

impl<'a> Steps<'a> {
    fn paired(old: &'a [Step], new: &'a [Step]) -> Self {
        let origins = new.iter().map(|step| step.index_in(old).filter(|&was| !old[was].disabled)).collect();
        Self { old, new, origins }
    }

    fn weakenings_of(&self, was: usize) -> Vec<Text> {
        let old = &self.old[was];
        let Some(is) = self.origins.iter().position(|origin| *origin == Some(was)) else {
            return vec![if is_check(old) {
                text!("weak-check-removed")
            } else {
                text!("weak-step-removed")
            }];
        };
        let mut found = of_options(old, &self.new[is]);
        found.extend(of_action(&old.action, &self.new[is].action));
        found.extend(of_targets(old, &self.new[is]));
        if old.section != self.new[is].section || self.has_overtaken(was, is) {
            found.push(text!("weak-moved"));
        }
        if is_check(old) && self.is_prepared_for(is) {
            found.push(text!("weak-prepared"));
        }
        found
    }

    /// It now comes before a step that it followed. Only assertions may change places among themselves.
    fn has_overtaken(&self, was: usize, is: usize) -> bool {
        let is_assertion = |index: usize| self.old[index].action.kind().is_assertion();
        let mut overtaken = self.origins[is + 1..].iter().flatten().filter(|&&other| other < was);
        overtaken.any(|&other| !(is_assertion(was) && is_assertion(other)))
    }

    /// An added step could bring about what the check at `is` expects: one between the check and the action that it
    /// checks, or an earlier one that changes data behind the page's back.
    fn is_prepared_for(&self, is: usize) -> bool {
        let expects_absence = self.new.get(is).is_some_and(|check| {
            matches!(check.action.kind(), StepKind::Hidden | StepKind::TextLacks | StepKind::Count)
        });
        let acts = |step: &Step| match step.action.kind() {
            StepKind::Hover | StepKind::Scroll => expects_absence,
            _ => step.action.sends_input() || may_write_unseen(step),
        };
        let earlier = || self.new[..is].iter().zip(&self.origins[..is]);
        earlier().rfind(|(step, _)| acts(step)).is_some_and(|(_, origin)| origin.is_none())
            || earlier().any(|(step, origin)| origin.is_none() && may_write_unseen(step))
    }

    /// The checks that follow a flow are its callers'.
    fn new_ending(&self, before: &Script) -> Option<Text> {
        (before.flow.is_some() && self.is_prepared_for(self.new.len())).then(|| text!("weak-flow-ending"))
    }

    /// An added navigation takes the old steps after it to another page, as another start URL would.
    fn detour(&self) -> Option<Text> {
        let last_old = self.origins.iter().rposition(Option::is_some)?;
        let mut earlier = self.new[..last_old].iter().zip(&self.origins);
        earlier
            .any(|(step, origin)| origin.is_none() && step.action.kind() == StepKind::Navigate)
            .then(|| text!("weak-detour"))
    }

    fn redefinitions(&self, before: &Script) -> Vec<Text> {
        let mut taken = names_in(before, |_| true);
        taken.extend(before.outputs().into_iter().map(String::from));
        let mut redefined = BTreeSet::new();
        for (step, origin) in self.new.iter().zip(&self.origins) {
            let own = origin.map(|was| self.old[was].action.captured()).unwrap_or_default();
            let added = step.action.captured().into_iter().filter(|name| !own.contains(name));
            redefined.extend(added.filter(|name| taken.contains(*name)));
        }
        redefined.into_iter().map(|name| text!("weak-redefined", name = name)).collect()
    }
}

/// It states what the app must do. A call does so through its flow.
fn is_check(step: &Step) -> bool {
    match &step.action {
        Action::Request(request) => request.status.is_some() || !request.expect.is_empty(),
        action => matches!(action.kind().spec().category, Category::Assertion | Category::Call),
    }
}

fn may_write_unseen(step: &Step) -> bool {
    match &step.action {
        Action::Request(request) => !matches!(request.method.as_str(), "GET" | "HEAD"),
        action => action.kind() == StepKind::Call,
    }
}

fn those_that_hold<const N: usize>(rules: [(bool, Text); N]) -> Vec<Text> {
    rules.into_iter().filter_map(|(holds, what)| holds.then_some(what)).collect()
}

fn of_options(old: &Step, new: &Step) -> Vec<Text> {
    // Every field is named, so that a new one is either judged here or knowingly left out.
    let Step {
        dialog,
        dialog_says,
        effects,
        must_move,
        timeout_ms,
        healing,
        ignore_outcome,
        optional,
        soft,
        id: _,
        action: _,
        cut_off: _,
        awaits_evidence: _,
        context: _,
        screenshot: _,
        disabled: _,
        section: _,
        nesting: _,
    } = old;
    let accepts = dialog.as_ref().map(|answer| answer.accept);
    let is_dialog_changed = accepts != new.dialog.as_ref().map(|answer| answer.accept)
        || (dialog_says.is_some() && *dialog_says != new.dialog_says);
    let waits_no_longer =
        *timeout_ms == new.timeout_ms || timeout_ms.zip(new.timeout_ms).is_some_and(|(old, new)| new < old);
    those_that_hold([
        (new.optional && !optional, text!("weak-optional")),
        (new.soft && !soft, text!("weak-soft")),
        (new.ignore_outcome && !ignore_outcome, text!("weak-outcome-ignored")),
        (!keeps_outcome(effects, &new.effects) || (*must_move && !new.must_move), text!("weak-outcome")),
        (is_dialog_changed, text!("weak-dialog")),
        (*healing == Some(false) && new.healing != Some(false), text!("weak-healing")),
        (is_check(old) && !waits_no_longer, text!("weak-wait")),
    ])
}

/// Timings differ from run to run, and are no part of what a step expects.
pub(super) fn untimed_outcome(effects: &Effects) -> Option<Box<StepOutcome>> {
    let mut outcome = effects.outcome.clone()?;
    outcome.requests.iter_mut().for_each(|request| request.duration_ms = None);
    Some(outcome)
}

fn keeps_outcome(old: &Effects, new: &Effects) -> bool {
    (old.outcome.is_none() || untimed_outcome(old) == untimed_outcome(new)) && (new.moves() || !old.moves())
}

/// An input may get another element, or another text to type: its recorded outcome and the checks still judge it.
fn of_action(old: &Action, new: &Action) -> Option<Text> {
    let (old, new) = (&without_positions(old), &without_positions(new));
    match (old, new) {
        _ if old == new => None,
        (Action::Assert { target, check }, Action::Assert { target: new_target, check: new_check }) => {
            match is_as_strict(check, new_check) {
                true => (target != new_target).then(|| text!("weak-check-target")),
                false => Some(text!("weak-check-changed")),
            }
        }
        _ if old.kind() != new.kind() => Some(text!("weak-replaced")),
        (Action::Request(old), Action::Request(new)) => {
            (!asks_as_much(old, new)).then(|| text!("weak-request"))
        }
        (
            Action::Call { flow, with, captures },
            Action::Call { flow: called, with: given, captures: taken },
        ) => {
            let keeps_outputs = captures.iter().all(|(name, output)| taken.get(name) == Some(output));
            (flow != called || with != given || !keeps_outputs).then(|| text!("weak-call"))
        }
        (Action::Capture { .. }, _) => Some(text!("weak-capture")),
        (Action::Navigate { .. }, _) => Some(text!("weak-page")),
        _ => None,
    }
}

/// Two recordings of one element seldom agree on its box.
fn without_positions(action: &Action) -> Action {
    let mut action = action.clone();
    for target in action.targets_mut() {
        if let Target::Locator(locator) = target {
            locator.element.bounds = [0; 4];
            locator.frames.iter_mut().for_each(|frame| frame.bounds = [0; 4]);
        }
    }
    action
}

fn is_as_strict(old: &Check, new: &Check) -> bool {
    old == new || matches!((old, new), (Check::TextContains(part), Check::TextEquals(whole)) if part == whole)
}

/// It is the same request, which at most expects or captures more.
fn asks_as_much(old: &HttpRequest, new: &HttpRequest) -> bool {
    let names_a_success = old.status.is_none() && new.status.is_some_and(|it| (200..300).contains(&it));
    let HttpRequest { status, expect, captures, .. } = old.clone();
    (names_a_success || status == new.status)
        && expect.iter().all(|expected| new.expect.contains(expected))
        && captures.iter().all(|(name, path)| new.captures.get(name) == Some(path))
        && *old == HttpRequest { status, expect, captures, ..new.clone() }
}

fn of_start(before: &Content, after: &Content) -> Vec<Text> {
    let Script { base_url, start_url, incognito, opening, flow: _, steps: _ } = &before.script.0;
    let new = &after.script.0;
    let is_elsewhere = *base_url != new.base_url
        || before.environment_id != after.environment_id
        || before.keeps_base_url != after.keeps_base_url
        || *incognito != new.incognito;
    let is_same_page = *start_url == new.start_url;
    those_that_hold([
        (is_elsewhere, text!("weak-environment")),
        (!is_same_page, text!("weak-start-url")),
        (is_same_page && !keeps_outcome(opening, &new.opening), text!("weak-opening")),
    ])
}

/// Rows and a flow's inputs give the steps their values.
fn of_values(before: &Content, after: &Content) -> Vec<Text> {
    let (old, new) = (&before.script.0, &after.script.0);
    let (old_table, new_table) = (&before.row_table.0, &after.row_table.0);
    let expected = names_in(old, |step| {
        !step.action.sends_input() || step.action.destination().is_some() || depends_on_variables(step)
    });
    let keeps_inputs = old.inputs().iter().all(|input| new.inputs().contains(input));
    let mut found = those_that_hold([
        (!keeps_rows(old_table, new_table, &expected), text!("weak-rows")),
        (!keeps_inputs, text!("weak-inputs")),
    ]);
    // A new column or input takes the place of an environment's variable of that name.
    let (used, old_inputs, new_inputs) = (names_in(old, |_| true), old.input_names(), new.input_names());
    let is_new = |name: &&String| !old_table.has_column(name) && !old_inputs.contains(name);
    let added = new_table.columns.iter().chain(&new_inputs).filter(is_new);
    found.extend(added.filter(|name| used.contains(*name)).map(|name| text!("weak-redefined", name = name)));
    found
}

/// Each row is still there, with the same cells in the `expected` columns.
fn keeps_rows(old: &RowTable, new: &RowTable, expected: &BTreeSet<String>) -> bool {
    let columns: Vec<_> = old.columns.iter().filter(|column| expected.contains(*column)).collect();
    let cells = |row: &Cells| Vec::from_iter(columns.iter().map(|column| row.get(*column).cloned()));
    let mut surplus = HashMap::<_, isize>::new();
    new.rows.iter().for_each(|row| *surplus.entry(cells(row)).or_default() += 1);
    old.rows.iter().for_each(|row| *surplus.entry(cells(row)).or_default() -= 1);
    surplus.values().all(|count| *count >= 0)
}

/// The variables and secrets that the start URL, the expected dialogs and the wanted steps refer to.
fn names_in(script: &Script, is_wanted: impl Fn(&Step) -> bool) -> BTreeSet<String> {
    let steps = script.steps.iter().filter(|step| is_wanted(step) || step.dialog_says.is_some());
    let mut templates: Vec<_> = steps.flat_map(Step::templates).collect();
    templates.push(Template::new(&script.start_url));
    let name = |reference: Reference<'_>| match reference {
        Reference::Variable(name) => Some(name.to_owned()),
        other => other.secret().map(String::from),
    };
    templates.iter().flat_map(Template::references).filter_map(name).collect()
}
