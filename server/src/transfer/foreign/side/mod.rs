//! Selenium IDE's `.side` projects, as `@seleniumhq/side-model` defines them and `side-runtime` runs them.

mod checks;
mod commands;
mod context;
mod dialogs;
mod typing;

use std::collections::{HashMap, HashSet};

use cuecast_protocol::DialogAnswer;
use serde::Deserialize;
use serde_json::Value;

use self::context::Context;
use super::{Flow, incoming};
use crate::assets::plans::Policy;
use crate::text::text;
use crate::transfer::document::{Document, PlanEntry};
use crate::transfer::reading::{
    Incoming, MAX_FILE_BYTES, MAX_ITEMS, MAX_STEPS_IN_ALL, at_most, clean_name, refusal,
};
use crate::transfer::report::{Fate, FileFormat, Item, Kind, Remark};
use crate::{Error, Result};

/// Of tests that `run` other tests.
const MAX_CALL_DEPTH: usize = 10;

#[derive(Deserialize)]
pub(in crate::transfer) struct Project {
    #[serde(default)]
    id: String,
    #[serde(default)]
    name: String,
    url: Option<String>,
    tests: Vec<Test>,
    #[serde(default)]
    suites: Vec<Suite>,
}

#[derive(Deserialize)]
struct Test {
    id: String,
    name: String,
    commands: Vec<Command>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    name: String,
    tests: Vec<String>,
    #[serde(default)]
    persist_session: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Command {
    command: String,
    target: Option<String>,
    /// Each is a locator and the name of the strategy that made it.
    targets: Option<Vec<Value>>,
    value: Option<String>,
    values: Option<Vec<Value>>,
    #[serde(default)]
    skip: bool,
    #[serde(default)]
    opens_window: bool,
    window_handle_name: Option<String>,
}

impl Command {
    fn name(&self) -> &str {
        self.command.trim_start_matches("//")
    }

    fn is_disabled(&self) -> bool {
        self.skip || self.command.starts_with("//")
    }

    fn target(&self) -> &str {
        self.target.as_deref().unwrap_or_default()
    }

    fn value(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }
}

/// A test counts each time that another runs it, and a variable each time that it is used, so a small file can come to
/// a great deal.
#[derive(Default)]
struct Spent {
    commands: usize,
    bytes: usize,
}

struct Reader<'a> {
    project: &'a Project,
    by_name: &'a HashMap<&'a str, &'a Test>,
    flow: Flow,
    context: Context,
    /// The ids of the tests that are being read, outermost first.
    calls: Vec<&'a str>,
    spent: &'a mut Spent,
    /// How long the commands since the last step would have paused.
    paused_ms: f64,
    /// The number of the last step whose dialog a command has answered.
    answered_step: Option<usize>,
    /// What a command has chosen for the next dialog.
    chosen_answer: Option<DialogAnswer>,
    counted_steps: usize,
}

pub(in crate::transfer) fn read(project: Project) -> Result<Incoming> {
    at_most("file.tests", project.tests.len(), MAX_ITEMS)?;
    at_most("file.suites", project.suites.len(), MAX_ITEMS)?;
    let (mut cases, mut skipped, mut spent) = (Vec::new(), Vec::new(), Spent::default());
    let fresh = wanting_a_fresh_browser(&project.suites);
    // Of namesakes, Selenium runs the first.
    let by_name = project.tests.iter().rev().map(|test| (test.name.as_str(), test)).collect();
    for (index, test) in project.tests.iter().enumerate() {
        // A test's id may be as plain as `1` in a file that a script wrote.
        let flow = Flow::new(format!("{}\n{}", project.id, test.id), format!("file.tests[{index}].commands"));
        let (context, calls) = (Context::default(), Vec::new());
        let mut reader = Reader {
            project: &project,
            by_name: &by_name,
            flow,
            context,
            calls,
            spent: &mut spent,
            paused_ms: 0.0,
            answered_step: None,
            chosen_answer: None,
            counted_steps: 0,
        };
        reader.test(test)?;
        let Some((mut case, mut foreign)) = reader.flow.finish(&test.name, project.url.as_deref())? else {
            skipped.push(nothing_in(Kind::Case, &test.name));
            continue;
        };
        (case.key, case.group) = (test.id.clone(), vec![project.name.clone()]);
        case.incognito = fresh.contains(test.id.as_str());
        foreign.remarks.extend(case.incognito.then(|| Remark::new(text!("import-made-incognito"))));
        cases.push((case, foreign));
    }
    let imported = cases.iter().map(|(case, _)| case.key.as_str()).collect();
    let document = Document { plans: plans(&project, &imported, &mut skipped)?, ..Document::empty() };
    incoming(FileFormat::Side, document, cases, skipped)
}

/// A plan's cases share a browser, where each test of a suite gets its own unless the suite persists its session.
fn wanting_a_fresh_browser(suites: &[Suite]) -> HashSet<&str> {
    let tests = |persists: bool| -> HashSet<_> {
        let own = suites.iter().filter(|suite| suite.persist_session == persists && suite.tests.len() > 1);
        own.flat_map(|suite| &suite.tests).map(String::as_str).collect()
    };
    &tests(false) - &tests(true)
}

fn plans(project: &Project, imported: &HashSet<&str>, skipped: &mut Vec<Item>) -> Result<Vec<PlanEntry>> {
    let tests: HashSet<_> = project.tests.iter().map(|test| &test.id).collect();
    let mut plans = Vec::new();
    for (index, suite) in project.suites.iter().enumerate() {
        if let Some(place) = suite.tests.iter().position(|id| !tests.contains(id)) {
            return Err(Error::invalid(
                format!("file.suites[{index}].tests[{place}]"),
                text!("import-names-nothing"),
            ));
        }
        let cases: Vec<_> = suite.tests.iter().filter(|id| imported.contains(id.as_str())).cloned().collect();
        if cases.is_empty() {
            skipped.push(nothing_in(Kind::Plan, &suite.name));
        } else {
            let name = suite.name.clone();
            plans.push(PlanEntry { name, cases, policy: Policy::RunAll, environment: None, login: None });
        }
    }
    Ok(plans)
}

fn nothing_in(kind: Kind, name: &str) -> Item {
    Item::new(kind, &clean_name(name), None, Fate::Skipped)
}

impl<'a> Reader<'a> {
    fn test(&mut self, test: &'a Test) -> Result<()> {
        self.calls.push(&test.id);
        for (index, command) in test.commands.iter().enumerate() {
            // The commands of a test that is run by another stand at the place of that `run`.
            if self.calls.len() == 1 {
                self.flow.position = index + 1;
            }
            self.flow.is_disabled = command.is_disabled();
            match self.called_by(command) {
                Some(called) => self.test(called)?,
                None => self.command(command, &test.commands[index + 1..]),
            }
            self.count_command()?;
        }
        self.calls.pop();
        Ok(())
    }

    fn count_command(&mut self) -> Result<()> {
        let new = &self.flow.steps[self.counted_steps.min(self.flow.steps.len())..];
        self.spent.commands += 1;
        self.spent.bytes += serde_json::to_vec(new)?.len();
        self.counted_steps = self.flow.steps.len();
        if self.spent.commands > MAX_STEPS_IN_ALL {
            return Err(refusal(text!("import-too-many-steps", most = MAX_STEPS_IN_ALL)));
        }
        if self.spent.bytes > MAX_FILE_BYTES {
            return Err(refusal(text!("import-grows-too-large", most = MAX_FILE_BYTES >> 20)));
        }
        Ok(())
    }

    fn called_by(&self, command: &Command) -> Option<&'a Test> {
        if command.command != "run" || command.skip || self.calls.len() > MAX_CALL_DEPTH {
            return None;
        }
        let called = self.by_name.get(command.target().trim()).copied();
        called.filter(|test| !self.calls.contains(&test.id.as_str()))
    }
}
