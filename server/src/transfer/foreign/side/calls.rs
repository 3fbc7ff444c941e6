//! A test that others `run` becomes a flow, and each `run` a call.
//!
//! Selenium shares everything with the test that it runs. Variables become inputs and outputs. Where more is shared,
//! such as a frame or an open dialog, the commands are written in place instead.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use cuecast_protocol::credential::is_named;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, MAX_STEPS, Step, Template};
use serde::Deserialize;

use super::super::{Foreign, web_origin};
use super::{Command, MAX_CALL_DEPTH, Reader, Test};
use crate::Result;
use crate::cases::flows::{Input, MAX_DEPTH, Signature};
use crate::transfer::document::CaseEntry;
use crate::transfer::json;

/// What a caller needs to know of a test that has become a flow.
pub(super) struct Callee {
    key: String,
    base_url: String,
    inputs: Vec<String>,
    /// The inputs that it types as passwords.
    passwords: BTreeSet<String>,
    outputs: BTreeSet<String>,
    /// What it has stored by its end.
    constants: HashMap<String, Template>,
    /// Its first step may type on in the caller's last field.
    begins_with_keys: bool,
    last_origin: Option<String>,
    paused_ms: f64,
    size: Size,
}

/// Of the flows that a test calls.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    depth: usize,
    steps: usize,
}

#[derive(Deserialize)]
struct Outline {
    #[serde(default)]
    command: String,
    target: Option<String>,
}

impl Callee {
    pub fn bytes(&self) -> usize {
        let names = self.inputs.iter().chain(&self.outputs).chain(self.constants.keys());
        let values = self.constants.values().map(|value| value.source().len());
        size_of::<Self>()
            + names.map(|name| 2 * (size_of::<String>() + name.len())).chain(values).sum::<usize>()
    }
}

/// The tests that others run, each after those that it runs itself.
pub(super) fn called_tests<'a>(
    tests: &'a [Test<'a>],
    by_name: &HashMap<&str, &'a Test<'a>>,
) -> Vec<&'a Test<'a>> {
    let mut search = Search { by_name, open: Vec::new(), seen: HashSet::new(), found: Vec::new() };
    tests.iter().for_each(|test| search.visit(test));
    search.found
}

struct Search<'s, 'a> {
    by_name: &'s HashMap<&'s str, &'a Test<'a>>,
    open: Vec<usize>,
    seen: HashSet<usize>,
    found: Vec<&'a Test<'a>>,
}

impl<'a> Search<'_, 'a> {
    fn visit(&mut self, test: &'a Test<'a>) {
        self.open.push(test.index);
        // What is malformed is refused, with its place, when the test is read.
        for command in json::items("", Some(test.commands)).into_iter().flatten() {
            let command =
                serde_json::from_str::<Outline>(command.get()).ok().filter(|it| it.command == "run");
            let called = command.and_then(|it| self.by_name.get(it.target?.trim()).copied());
            if let Some(called) = called.filter(|it| !self.open.contains(&it.index))
                && self.open.len() <= MAX_CALL_DEPTH
                && self.seen.insert(called.index)
            {
                self.visit(called);
                self.found.push(called);
            }
        }
        self.open.pop();
    }
}

/// The variables that `steps` use before they capture them.
fn inputs_of(steps: &[Step]) -> Vec<String> {
    let (mut inputs, mut captured) = (BTreeSet::new(), BTreeSet::new());
    for step in steps.iter().filter(|step| !step.disabled) {
        inputs.extend(
            step.templates().iter().flat_map(variables_in).filter(|name| !captured.contains(name.as_str())),
        );
        captured.extend(step.action.captured());
    }
    inputs.into_iter().collect()
}

fn variables_in(template: &Template) -> Vec<String> {
    let names = template.references().filter_map(|reference| match reference {
        Reference::Variable(name) => Some(name.to_owned()),
        _ => None,
    });
    names.collect()
}

impl<'a> Reader<'a> {
    /// `None` if the test means something only among its caller's commands.
    pub(super) fn into_flow(mut self, test: &'a Test<'a>) -> Result<Option<(CaseEntry, Foreign, Callee)>> {
        let home = self.project.url.as_deref();
        // A flow runs where its caller is, so even its first `open` is a step.
        self.flow.start = Some(Template::new("/"));
        self.test(test)?;
        let Self { flow, context, paused_ms, chosen_answer, mut passwords, size, closes_at_end, .. } = self;
        let enabled = || flow.steps.iter().filter(|step| !step.disabled);
        let size = Size { depth: size.depth + 1, steps: size.steps + flow.steps.len() };
        let stands_alone =
            context.is_at_top() && !context.has_handles() && chosen_answer.is_none() && !closes_at_end;
        if !stands_alone
            || enabled().next().is_none()
            || enabled().any(|step| matches!(step.action, Action::Unsupported { .. }))
            || (flow.first_origin.is_none() && home.and_then(web_origin).is_none())
            || size.depth > MAX_DEPTH
            || size.steps > MAX_STEPS
        {
            return Ok(None);
        }
        for step in enabled() {
            if let Action::Fill { target, value, .. } = &step.action
                && target.names_credential()
            {
                passwords.extend(variables_in(value));
            }
        }
        let inputs = inputs_of(&flow.steps);
        let outputs = enabled().flat_map(|step| step.action.captured()).map(str::to_owned).collect();
        let begins_with_keys = matches!(enabled().next().map(|it| &it.action), Some(Action::Fill { .. }));
        let last_origin = flow.origin.clone();
        let Some((mut entry, mut foreign)) = flow.finish(&test.name, home)? else { return Ok(None) };
        let input = |name: &String| Input { name: name.clone(), default: None };
        let signature = Signature { inputs: inputs.iter().map(input).collect() };
        if signature.validate().is_err() {
            return Ok(None);
        }
        (entry.key, entry.flow) = (format!("flow\n{}", test.id), Some(signature));
        foreign.id += "\nflow";
        let (key, base_url, constants) = (entry.key.clone(), entry.base_url.clone(), context.constants);
        let callee = Callee {
            key,
            base_url,
            inputs,
            passwords,
            outputs,
            constants,
            begins_with_keys,
            last_origin,
            paused_ms,
            size,
        };
        Ok(Some((entry, foreign, callee)))
    }

    /// Adds a call of `test`, if it is a flow and a call does what its commands would. `later` follow the `run`.
    pub(super) fn call(&mut self, test: &Test<'_>, later: &[Command]) -> bool {
        let callees = self.callees;
        let Some(callee) = callees.get(&test.index).filter(|callee| self.can_call(callee, later)) else {
            return false;
        };
        let mut with = BTreeMap::new();
        for name in &callee.inputs {
            let value = self.context.interpolate(&format!("${{{name}}}"));
            let is_password = is_named(name) || callee.passwords.contains(name);
            self.flow.note_typed(&value, is_password);
            self.passwords.extend(variables_in(&value).into_iter().filter(|_| is_password));
            with.insert(name.clone(), value);
        }
        self.context.constants.retain(|name, _| !callee.outputs.contains(name));
        let stored: Vec<_> = callee
            .constants
            .iter()
            .map(|(name, value)| (name.clone(), self.context.resolve(value)))
            .collect();
        self.flow.bytes +=
            stored.iter().map(|(name, value)| name.len() + value.source().len()).sum::<usize>();
        self.context.constants.extend(stored);

        if self.flow.steps.is_empty() && self.flow.start.is_none() {
            let home =
                self.project.url.clone().filter(|url| web_origin(url).as_ref() == Some(&callee.base_url));
            self.flow.start =
                Some(Template::literal(&home.unwrap_or_else(|| format!("{}/", callee.base_url))));
        }
        self.flow.first_origin.get_or_insert_with(|| callee.base_url.clone());
        callee.last_origin.iter().for_each(|origin| self.flow.arrive_at(origin));
        let captures = callee.outputs.iter().map(|name| (name.clone(), name.clone())).collect();
        self.flow.wait(None);
        self.flow.push(Action::Call { flow: callee.key.clone(), with, captures });
        self.size = Size {
            depth: self.size.depth.max(callee.size.depth),
            steps: self.size.steps + callee.size.steps,
        };
        self.paused_ms = callee.paused_ms;
        true
    }

    fn can_call(&self, callee: &Callee, later: &[Command]) -> bool {
        let (flow, home) = (&self.flow, self.project.url.as_deref().and_then(web_origin));
        // A flow's paths lie under its caller's base URL.
        let base_url = match (&flow.start, flow.steps.is_empty()) {
            (Some(_), _) => flow.first_origin.clone(),
            (None, false) => home.or(flow.first_origin.clone()),
            (None, true) => None,
        };
        let goes_on = |next: &Command| {
            ["Alert", "Confirmation", "Prompt", "sendKeys"].iter().any(|end| next.name().ends_with(end))
        };
        let is_typing = flow.steps.last().is_some_and(|last| matches!(last.action, Action::Fill { .. }));
        base_url.is_none_or(|own| own == callee.base_url)
            && self.context.is_at_top()
            && self.chosen_answer.is_none()
            && self.paused_ms == 0.0
            && !later.first().is_some_and(goes_on)
            && !(is_typing && callee.begins_with_keys)
            && self.size.steps + callee.size.steps <= MAX_STEPS
    }

    /// For the case of a test that is a flow too.
    pub(super) fn call_own_flow(&mut self, test: &Test<'_>) -> bool {
        self.flow.position = 1;
        self.callees.get(&test.index).is_some_and(|callee| callee.inputs.is_empty()) && self.call(test, &[])
    }
}
