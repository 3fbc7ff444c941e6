//! Clean-up, which an `afterEach` hook runs so that it follows a failure or a time-out too, and soft checks.

use std::collections::BTreeSet;

use cuecast_protocol::{Action, Step, Template};

use super::js;
use super::writer::Writer;

/// Goes above a test that has clean-up. The test sets `cleanUp`, which then sees its variables.
pub const CLEANUP_HOOK: &str =
    "let cleanUp = async () => {};\ntest.afterEach('Clean up', async () => {\n  await cleanUp();\n});";

/// One clean-up step's code.
struct Written<'s> {
    step: &'s Step,
    title: String,
    lines: Vec<String>,
    /// The constants that its templates use.
    uses: BTreeSet<String>,
}

impl Writer<'_> {
    /// Lets the check whose lines begin at `start` fail the test without stopping it.
    pub fn soften(&mut self, start: usize, title: &str) {
        let lines = self.body.lines.split_off(start);
        match &lines[..] {
            [only] if only.starts_with("await expect(") => {
                self.line(only.replacen("expect(", "expect.soft(", 1))
            }
            _ => {
                let call = self.softly(title, &lines);
                self.line(format!("{call};"));
            }
        }
    }

    fn softly(&mut self, title: &str, lines: &[String]) -> String {
        format!(
            "await {}({}, async () => {{\n{}}})",
            self.helper("softly"),
            js::string(title),
            indented(lines)
        )
    }

    /// Puts the clean-up ahead of the lines so far, as a function. `steps` come with their titles.
    pub fn clean_up<'s>(&mut self, steps: impl Iterator<Item = (&'s Step, String)>) {
        let mut own = std::mem::take(&mut self.body.lines);
        let mut written: Vec<_> = steps.map(|(step, title)| self.written(step, title)).collect();
        let (mut later, mut shared) = (BTreeSet::new(), Vec::new());
        for Written { lines, .. } in written.iter_mut().rev() {
            shared.extend(hoist(lines, &later));
            later.extend(lines.iter().flat_map(|line| words(line)).map(str::to_owned));
        }
        shared.extend(hoist(&mut own, &later));
        self.body.declarations.extend(shared.iter().map(|name| format!("let {name}: any;")));

        let on_course = self.new_name("on course");
        let (is_sound, mut lines) = (self.new_name("is sound"), Vec::new());
        let has_page_steps = written.iter().any(|each| !each.step.disabled && !is_request(each.step));
        if has_page_steps {
            self.body.declarations.push(format!("let {on_course} = false;"));
            own.push(format!("{on_course} = true;"));
            lines.push(format!("let {is_sound} = true;"));
        }
        let mut has_navigated = false;
        for Written { step, title, lines: code, uses } in written {
            if code.iter().all(|line| line.starts_with("//")) {
                lines.extend(code);
                continue;
            }
            let is_navigation = matches!(step.action, Action::Navigate { .. });
            let captured = uses.iter().filter(|name| shared.contains(name));
            let mut conditions: Vec<_> = captured.map(|name| format!("{name} !== undefined")).collect();
            let call = self.softly(&title, &code);
            if is_request(step) {
                let noted =
                    if has_page_steps { format!("{is_sound} = ({call}) && {is_sound}") } else { call };
                lines.push(match conditions.is_empty() {
                    true => format!("{noted};"),
                    false => format!("if ({}) {noted};", conditions.join(" && ")),
                });
                continue;
            }
            if !is_navigation && !has_navigated {
                self.cautions.push(format!(
                    "{title}: it is left out after a failure, unless a navigation goes before it."
                ));
            }
            has_navigated = true;
            conditions.splice(
                ..0,
                [is_sound.clone()].into_iter().chain((!is_navigation).then(|| on_course.clone())),
            );
            lines.push(format!("{on_course} = {};", conditions.join(" && ")));
            lines.push(format!("if ({on_course}) {is_sound} = {call};"));
        }
        self.body.lines =
            [vec![format!("cleanUp = async () => {{\n{}}};", indented(&lines)), String::new()], own].concat();
        self.has_cleanup = true;
    }

    fn written<'s>(&mut self, step: &'s Step, title: String) -> Written<'s> {
        let templates = step.templates();
        let references = templates.iter().flat_map(Template::references);
        let uses =
            references.filter_map(|each| self.body.constants.get(&each.to_string()).cloned()).collect();
        self.account_for(step, &title);
        Written { step, title, lines: std::mem::take(&mut self.body.lines), uses }
    }
}

fn is_request(step: &Step) -> bool {
    matches!(step.action, Action::Request(_))
}

fn indented(lines: &[String]) -> String {
    lines.iter().flat_map(|each| each.split('\n')).map(|line| format!("  {line}\n")).collect()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|each: char| !each.is_alphanumeric() && each != '_').filter(|word| !word.is_empty())
}

/// Turns each declaration of a name that is `wanted` elsewhere into an assignment. Gives the names to declare instead.
fn hoist(lines: &mut [String], wanted: &BTreeSet<String>) -> Vec<String> {
    let mut names = Vec::new();
    for line in lines {
        let Some((pattern, value)) = line.strip_prefix("const ").and_then(|rest| rest.split_once(" = "))
        else {
            continue;
        };
        if words(pattern).any(|name| wanted.contains(name)) {
            names.extend(words(pattern).map(str::to_owned));
            *line = format!("{pattern} = {value}");
        }
    }
    names
}
