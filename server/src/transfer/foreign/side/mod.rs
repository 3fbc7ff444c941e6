//! Selenium IDE's `.side` projects, as `@seleniumhq/side-model` defines them and `side-runtime` runs them.

mod calls;
mod checks;
mod commands;
mod context;
mod dialogs;
mod typing;

use std::collections::{BTreeSet, HashMap, HashSet};

use cuecast_protocol::DialogAnswer;
use serde::Deserialize;
use serde_json::Value;

use self::calls::{Callee, Size, called_tests};
use self::context::Context;
use super::{Flow, add_case, parse_source};
use crate::cases::plans::Policy;
use crate::text::text;
use crate::transfer::budget::Budget;
use crate::transfer::document::PlanEntry;
use crate::transfer::incoming::Incoming;
use crate::transfer::json::{self, RawValue};
use crate::transfer::reading::{MAX_FILE_BYTES, Outline, at_most, clean_name, refusal};
use crate::transfer::report::{Fate, FileFormat, Item, Kind, Remark};
use crate::{Error, Result};

/// Of tests that `run` other tests.
const MAX_CALL_DEPTH: usize = 10;
/// Of tests, and of suites.
const MAX_ITEMS: usize = 10_000;
const MAX_COMMANDS_IN_ALL: usize = 100_000;

struct Project<'a> {
    id: String,
    name: String,
    url: Option<String>,
    tests: Vec<Test<'a>>,
    suites: Vec<Suite>,
}

#[derive(Deserialize)]
struct TestOutline<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    name: &'a RawValue,
    commands: &'a RawValue,
}

struct Test<'a> {
    id: String,
    name: String,
    index: usize,
    /// Parsed each time that the test is read, so that only those under way are held.
    commands: &'a RawValue,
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

/// A test counts each time that another runs it, so a small file can come to a great deal.
#[derive(Default)]
struct Spent {
    commands: usize,
    called_bytes: usize,
}

struct Reader<'a> {
    project: &'a Project<'a>,
    by_name: &'a HashMap<&'a str, &'a Test<'a>>,
    budget: &'a mut Budget,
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
    /// The tests that have become flows, by index.
    callees: &'a HashMap<usize, Callee>,
    size: Size,
    /// The variables that its calls type as passwords.
    passwords: BTreeSet<String>,
    /// Its last command closes its window.
    closes_at_end: bool,
}

impl<'a> Project<'a> {
    fn read(file: &Outline<'a>, budget: &mut Budget) -> Result<Self> {
        let mut project = Self {
            id: json::label("file.id", file.id, budget)?,
            name: json::label("file.name", file.name, budget)?,
            url: file.url.map(|url| json::label("file.url", Some(url), budget)).transpose()?,
            tests: Vec::new(),
            suites: Vec::new(),
        };
        for (index, test) in json::items("file.tests", file.tests)?.enumerate() {
            at_most("file.tests", index + 1, MAX_ITEMS)?;
            let place = format!("file.tests[{index}]");
            let TestOutline { id, name, commands } = json::outline(&place, test.get())?;
            let id = json::label(&format!("{place}.id"), Some(id), budget)?;
            let name = json::label(&format!("{place}.name"), Some(name), budget)?;
            project.tests.push(Test { id, name, index, commands });
        }
        for (index, suite) in json::items("file.suites", file.suites)?.enumerate() {
            at_most("file.suites", index + 1, MAX_ITEMS)?;
            project.suites.push(json::hold(&format!("file.suites[{index}]"), suite, budget)?);
        }
        Ok(project)
    }
}

impl Test<'_> {
    fn place(&self) -> String {
        format!("file.tests[{}].commands", self.index)
    }
}

pub(in crate::transfer) fn read(file: &Outline<'_>, budget: Budget) -> Result<Incoming> {
    let (mut incoming, mut spent) = (Incoming::new(FileFormat::Side, budget), Spent::default());
    let project = Project::read(file, &mut incoming.budget)?;
    let fresh = wanting_a_fresh_browser(&project.suites);
    // Of namesakes, Selenium runs the first.
    let by_name: HashMap<_, _> = project.tests.iter().rev().map(|test| (test.name.as_str(), test)).collect();
    let mut callees = HashMap::new();
    for test in called_tests(&project.tests, &by_name) {
        let reader = Reader::new((&project, &by_name, &callees), test, &mut incoming.budget, &mut spent);
        if let Some((flow, foreign, callee)) = reader.into_flow(test)? {
            incoming.budget.hold(callee.bytes())?;
            callees.insert(test.index, callee);
            add_case(&mut incoming, flow, foreign)?;
        }
    }
    for test in &project.tests {
        let mut reader = Reader::new((&project, &by_name, &callees), test, &mut incoming.budget, &mut spent);
        if !reader.call_own_flow(test) {
            reader.test(test)?;
        }
        let Some((mut case, mut foreign)) = reader.flow.finish(&test.name, project.url.as_deref())? else {
            skip(&mut incoming, Kind::Case, &test.name)?;
            continue;
        };
        (case.key, case.group) = (test.id.clone(), vec![project.name.clone()]);
        case.incognito = fresh.contains(test.id.as_str());
        foreign.remarks.extend(case.incognito.then(|| Remark::new(text!("import-made-incognito"))));
        add_case(&mut incoming, case, foreign)?;
    }
    add_plans(project, &mut incoming).map(|()| incoming)
}

/// A plan's cases share a browser, where each test of a suite gets its own unless the suite persists its session.
fn wanting_a_fresh_browser(suites: &[Suite]) -> HashSet<&str> {
    let tests = |persists: bool| -> HashSet<_> {
        let own = suites.iter().filter(|suite| suite.persist_session == persists && suite.tests.len() > 1);
        own.flat_map(|suite| &suite.tests).map(String::as_str).collect()
    };
    &tests(false) - &tests(true)
}

fn add_plans(project: Project<'_>, incoming: &mut Incoming) -> Result<()> {
    let mut is_imported: HashMap<_, _> = project.tests.into_iter().map(|test| (test.id, false)).collect();
    is_imported.extend(incoming.document.cases.iter().map(|case| (case.key.clone(), true)));
    for (index, Suite { name, tests: mut cases, .. }) in project.suites.into_iter().enumerate() {
        if let Some(place) = cases.iter().position(|id| !is_imported.contains_key(id)) {
            return Err(Error::invalid(
                format!("file.suites[{index}].tests[{place}]"),
                text!("import-names-nothing"),
            ));
        }
        cases.retain(|id| is_imported[id]);
        let name = json::shortened(name);
        if cases.is_empty() {
            skip(incoming, Kind::Plan, &name)?;
        } else {
            let (setup, cleanup) = Default::default();
            let plan = PlanEntry {
                name,
                cases,
                setup,
                cleanup,
                policy: Policy::RunAll,
                environment: None,
                login: None,
            };
            incoming.document.plans.push(plan);
        }
    }
    Ok(())
}

/// For what has nothing in it to import.
fn skip(incoming: &mut Incoming, kind: Kind, name: &str) -> Result<()> {
    incoming.skipped.push(Item::new(kind, &clean_name(name), None, Fate::Skipped));
    incoming.list(name)
}

/// A project, its tests by name, and those that have become flows.
type Tests<'a> = (&'a Project<'a>, &'a HashMap<&'a str, &'a Test<'a>>, &'a HashMap<usize, Callee>);

impl<'a> Reader<'a> {
    fn new(
        (project, by_name, callees): Tests<'a>,
        test: &Test<'_>,
        budget: &'a mut Budget,
        spent: &'a mut Spent,
    ) -> Self {
        Self {
            project,
            by_name,
            budget,
            // A test's id may be as plain as `1` in a file that a script wrote.
            flow: Flow::new(format!("{}\n{}", project.id, test.id), test.place()),
            context: Context::default(),
            calls: Vec::new(),
            spent,
            paused_ms: 0.0,
            answered_step: None,
            chosen_answer: None,
            callees,
            size: Size::default(),
            passwords: BTreeSet::new(),
            closes_at_end: false,
        }
    }

    fn test(&mut self, test: &'a Test<'a>) -> Result<()> {
        let (commands, bytes) = self.commands_of(test)?;
        self.calls.push(&test.id);
        for (index, command) in commands.iter().enumerate() {
            // The commands of a test that is run by another stand at the place of that `run`.
            if self.calls.len() == 1 {
                self.flow.position = index + 1;
            }
            self.flow.is_disabled = command.is_disabled();
            match self.called_by(command) {
                Some(called) if self.call(called, &commands[index + 1..]) => {}
                Some(called) => self.test(called)?,
                None => self.command(command, &commands[index + 1..]),
            }
            self.flow.check_room(self.budget)?;
        }
        self.calls.pop();
        self.budget.release(bytes);
        Ok(())
    }

    /// With the bytes that the budget now holds for them.
    fn commands_of(&mut self, test: &Test<'_>) -> Result<(Vec<Command>, usize)> {
        self.spent.called_bytes += if self.calls.is_empty() { 0 } else { test.commands.get().len() };
        if self.spent.called_bytes > MAX_FILE_BYTES {
            return Err(refusal(text!("import-grows-too-large", most = MAX_FILE_BYTES >> 20)));
        }
        let (place, mut commands, mut held) = (test.place(), Vec::new(), 0);
        for (index, source) in json::items(&place, Some(test.commands))?.enumerate() {
            self.spent.commands += 1;
            if self.spent.commands > MAX_COMMANDS_IN_ALL {
                return Err(refusal(text!("import-too-many-steps", most = MAX_COMMANDS_IN_ALL)));
            }
            let (command, bytes) = parse_source(&format!("{place}[{index}]"), source, self.budget)?;
            self.budget.hold(bytes)?;
            held += bytes;
            commands.push(command);
        }
        Ok((commands, held))
    }

    fn called_by(&self, command: &Command) -> Option<&'a Test<'a>> {
        if command.command != "run" || command.skip || self.calls.len() > MAX_CALL_DEPTH {
            return None;
        }
        let called = self.by_name.get(command.target().trim()).copied();
        called.filter(|test| !self.calls.contains(&test.id.as_str()))
    }
}
