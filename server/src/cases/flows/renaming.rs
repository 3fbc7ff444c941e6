//! Carries steps across the edge of a flow, so that each of their references still means the same value.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cuecast_protocol::template::{GENERATORS, Reference, generator};
use cuecast_protocol::{Action, CaseId, Check, Section, Step, Template};

use super::signature::Input;
use crate::cases::{Case, Script};
use crate::text::text;
use crate::{Error, Result};

/// A case, with some of its steps chosen.
pub(super) struct Outside<'a> {
    pub before: &'a [Step],
    pub chosen: &'a [Step],
    pub after: &'a [Step],
    pub start_url: &'a str,
    /// Its columns, or its inputs.
    pub given: Vec<String>,
}

impl<'a> Outside<'a> {
    pub fn of(case: &'a Case, range: Range<usize>) -> Self {
        let Script { steps, start_url, .. } = &case.script.0;
        let given = [case.row_table.0.columns.clone(), case.script.0.input_names()].concat();
        let (before, after) = (&steps[..range.start], &steps[range.end..]);
        Self { before, chosen: &steps[range], after, start_url, given }
    }

    /// Whether the first of the chosen steps sees a variable of the case's own by this name.
    fn defines(&self, name: &str) -> bool {
        self.given.iter().any(|given| given == name)
            || self.before.iter().any(|step| !step.disabled && step.action.captured().contains(&name))
    }

    /// As written, such as `{{$unique}}`.
    fn references_around(&self) -> BTreeSet<String> {
        let mut references = references_in(self.before.iter().chain(self.after));
        references.extend(Template::new(self.start_url).references().map(|it| it.to_string()));
        references
    }

    /// Those of its variables and labels, which a new one must differ from.
    fn names(&self) -> BTreeSet<String> {
        let steps = || self.before.iter().chain(self.chosen).chain(self.after);
        let mut names = names_in(steps());
        names.extend(self.given.iter().cloned());
        names
    }
}

fn references_in<'a>(steps: impl Iterator<Item = &'a Step>) -> BTreeSet<String> {
    let templates: Vec<_> = steps.flat_map(Step::templates).collect();
    templates.iter().flat_map(Template::references).map(|it| it.to_string()).collect()
}

pub(super) fn names_in<'a>(steps: impl Iterator<Item = &'a Step>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for step in steps {
        names.extend(step.action.captured().into_iter().map(str::to_owned));
        let templates = step.templates();
        names.extend(templates.iter().flat_map(Template::references).filter_map(|it| match it {
            Reference::Variable(name) => Some(name.to_owned()),
            Reference::Generated(spec) => Some(spec.split_once(':')?.1.to_owned()),
            _ => None,
        }));
    }
    names
}

/// A date is the same in a flow and its caller, and any other generated value is not.
pub(super) fn random_generator(reference: Reference<'_>) -> Option<&'static str> {
    let Reference::Generated(spec) = reference else { return None };
    generator(spec).filter(|name| GENERATORS.contains(name))
}

/// Adds it to `taken`.
pub(super) fn fresh_name(wish: &str, taken: &mut BTreeSet<String>) -> String {
    let wish = &wish[..wish.floor_char_boundary(100)];
    let mut choices = std::iter::once(wish.to_owned()).chain((2..).map(|number| format!("{wish}{number}")));
    choices.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

/// The call that takes the place of the chosen steps, and its flow's inputs and steps. The flow has the secrets that
/// are `kept`, and is given any other.
pub(super) fn extracted(case: &Outside<'_>, flow: &CaseId, kept: &[String]) -> (Step, Vec<Input>, Vec<Step>) {
    let (around, mut taken) = (case.references_around(), case.names());
    let (mut with, mut renamed, mut captured) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
    let mut steps = case.chosen.to_vec();
    for (step, original) in steps.iter_mut().zip(case.chosen) {
        let mut as_input = |reference: Reference<'_>| {
            let wish = match (reference, reference.secret()) {
                (Reference::Variable(name), _) => {
                    if case.defines(name) && !captured.contains(name) {
                        with.insert(name.to_owned(), Template::from(reference));
                    }
                    return None;
                }
                (_, Some(secret)) => Some(secret).filter(|name| kept.iter().all(|it| it != name))?,
                _ => random_generator(reference).filter(|_| around.contains(&reference.to_string()))?,
            };
            let wish = if case.given.iter().any(|it| it == wish) {
                format!("{wish}_value")
            } else {
                wish.to_owned()
            };
            let name = renamed.entry(reference.to_string()).or_insert_with(|| fresh_name(&wish, &mut taken));
            with.insert(name.clone(), Template::from(reference));
            Some(Template::from(Reference::Variable(name)))
        };
        step.rewrite_templates(|template| template.substitute(&mut as_input));
        step.section = Section::Main;
        captured.extend(original.action.captured().into_iter().filter(|_| !original.disabled));
    }
    let later = references_in(case.after.iter());
    let is_wanted = |name: &&str| later.contains(&Reference::Variable(name).to_string());
    let captures =
        captured.into_iter().filter(is_wanted).map(|name| (name.to_owned(), name.to_owned())).collect();
    let inputs = with.keys().map(|name| Input { name: name.clone(), default: None }).collect();
    let call = Action::Call { flow: flow.to_string(), with, captures };
    (Step { section: case.chosen[0].section, ..call.into() }, inputs, steps)
}

/// The names of a flow's own secrets in its caller, and the names of the environments' secrets.
type SecretNames<'a> = (&'a BTreeMap<String, String>, &'a [String]);

/// What a flow's references become in its caller.
struct Inlining<'a> {
    case: &'a Outside<'a>,
    secrets: SecretNames<'a>,
    taken: BTreeSet<String>,
    /// By the reference as the flow writes it.
    meanings: BTreeMap<String, Template>,
    /// The first name that the caller would read otherwise than the flow does.
    clash: Option<String>,
}

/// The steps that take the place of the chosen call.
pub(super) fn inlined(case: &Outside<'_>, flow: &Script, secrets: SecretNames<'_>) -> Result<Vec<Step>> {
    let call = &case.chosen[0];
    let Action::Call { with, captures, .. } = &call.action else { return Ok(vec![call.clone()]) };
    let mut inlining =
        Inlining { case, secrets, taken: case.names(), meanings: BTreeMap::new(), clash: None };
    let value_of = |input: &Input| {
        let value =
            with.get(&input.name).cloned().or_else(|| Some(inlining.rewrite(input.default.as_ref()?, false)));
        Some((Reference::Variable(&input.name).to_string(), value?))
    };
    let inputs: Vec<_> = flow.inputs().iter().filter_map(value_of).collect();
    inlining.meanings.extend(inputs);
    let mut steps = flow.steps.clone();
    for step in &mut steps {
        inlining.rewrite_step(step);
        inlining.rename_captures(step, captures);
        (step.id, step.section, step.disabled) = (None, call.section, step.disabled || call.disabled);
    }
    inlining.clash.map_or(Ok(steps), |name| Err(Error::Conflict(text!("flow-cannot-inline", name = name))))
}

impl Inlining<'_> {
    fn rewrite_step(&mut self, step: &mut Step) {
        // A request escapes a variable's value, and takes its own text as it is.
        let is_request = matches!(step.action, Action::Request(_));
        for reference in references_in(std::iter::once(&*step)).into_iter().filter(|_| is_request) {
            let text =
                self.meanings.get(&reference).and_then(|it| it.expand(|_| Ok::<_, ()>(String::new())).ok());
            if text.is_some_and(|text| text.contains(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))) {
                self.clash.get_or_insert(reference);
            }
        }
        let pattern = match &mut step.action {
            Action::Assert { check: Check::TextMatches(pattern), .. } => {
                Some(self.rewrite(&std::mem::take(pattern), true))
            }
            _ => None,
        };
        step.rewrite_templates(|template| self.rewrite(template, false));
        if let (Action::Assert { check, .. }, Some(pattern)) = (&mut step.action, pattern) {
            *check = Check::TextMatches(pattern);
        }
    }

    fn rewrite(&mut self, template: &Template, is_pattern: bool) -> Template {
        template.substitute(|reference| {
            let meaning = self.meaning_of(reference)?;
            Some(if is_pattern {
                meaning.map_text(|text| Template::literal(&regex_lite::escape(text)))
            } else {
                meaning
            })
        })
    }

    /// `None` if it stays as it is.
    fn meaning_of(&mut self, reference: Reference<'_>) -> Option<Template> {
        let written = reference.to_string();
        if let Some(meaning) = self.meanings.get(&written) {
            return Some(meaning.clone());
        }
        if let Some(generator) = random_generator(reference) {
            let spec = format!("{generator}:{}", fresh_name("flow", &mut self.taken));
            return Some(self.meanings.entry(written).or_insert(Reference::Generated(&spec).into()).clone());
        }
        let is_shadowed = match (reference, reference.secret()) {
            (_, Some(name)) if self.secrets.0.contains_key(name) => {
                return Some(reference.with_secret(&self.secrets.0[name]));
            }
            (_, Some(name)) => {
                self.secrets.1.iter().all(|it| it != name) || self.case.given.iter().any(|it| it == name)
            }
            (Reference::Variable(name), _) => self.case.defines(name),
            _ => false,
        };
        if is_shadowed {
            self.clash.get_or_insert(written);
        }
        None
    }

    /// An output takes the name of the variable that asked for it, and any other a name that the caller does not use.
    fn rename_captures(&mut self, step: &mut Step, outputs: &BTreeMap<String, String>) {
        let is_enabled = !step.disabled;
        let rename = |name: &str| {
            let mut wanted =
                outputs.iter().filter(|(_, output)| *output == name).map(|(variable, _)| variable);
            let new = wanted.next().cloned().unwrap_or_else(|| fresh_name(name, &mut self.taken));
            let (own, target) = (Reference::Variable(name).to_string(), Reference::Variable(&new));
            let is_overwritten = |(key, meaning): (&String, &Template)| {
                *key != own && meaning.references().any(|it| it == target)
            };
            if wanted.next().is_some() || self.meanings.iter().any(is_overwritten) {
                self.clash.get_or_insert(target.to_string());
            }
            if is_enabled {
                self.meanings.insert(own, target.into());
            }
            new
        };
        rename_captured(&mut step.action, rename);
    }
}

pub(super) fn rename_captured(action: &mut Action, mut rename: impl FnMut(&str) -> String) {
    match action {
        Action::Capture { variable, .. } => *variable = rename(variable),
        Action::Request(request) => rename_keys(&mut request.captures, rename),
        Action::Call { captures, .. } => rename_keys(captures, rename),
        _ => {}
    }
}

fn rename_keys<T>(map: &mut BTreeMap<String, T>, mut rename: impl FnMut(&str) -> String) {
    *map = std::mem::take(map).into_iter().map(|(name, value)| (rename(&name), value)).collect();
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::Effects;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::Signature;
    use super::*;

    /// A capital captures that variable, a small letter opens it, and `$` opens a unique value.
    fn steps(letters: &str) -> Vec<Step> {
        let action = |letter: char| match letter {
            '$' => Action::Navigate { url: Template::new("{{$unique}}") },
            'a'..='z' => Action::Navigate { url: Reference::Variable(&letter.to_string()).into() },
            _ => {
                Action::Capture { target: None, variable: letter.to_ascii_lowercase().into(), pattern: None }
            }
        };
        letters.chars().map(|letter| action(letter).into()).collect()
    }

    fn outside(steps: &[Step], range: Range<usize>) -> Outside<'_> {
        let (before, after) = (&steps[..range.start], &steps[range.end..]);
        Outside { before, chosen: &steps[range], after, start_url: "/", given: Vec::new() }
    }

    fn flow(inputs: Vec<Input>, steps: Vec<Step>) -> Script {
        let (base_url, start_url, flow) = (String::new(), String::new(), Some(Signature { inputs }));
        Script { base_url, start_url, incognito: false, opening: Effects::default(), flow, steps }
    }

    /// For each step that opens something, the index of the step whose capture or generated value that is.
    fn sources(steps: &[Step]) -> Vec<Option<usize>> {
        let (mut known, mut sources) = (BTreeMap::new(), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            if let Action::Navigate { url } = &step.action {
                if url.source().starts_with("{{$") {
                    known.entry(url.source().to_owned()).or_insert(index);
                }
                sources.push(known.get(url.source()).copied());
            }
            known.extend(
                step.action.captured().into_iter().map(|name| (Reference::Variable(name).to_string(), index)),
            );
        }
        sources
    }

    #[test]
    fn only_what_crosses_the_edge_becomes_an_input_or_an_output() {
        let all = steps("A$aBCbce$b");
        let (call, inputs, inner) = extracted(&outside(&all, 2..9), &"f".into(), &[]);
        let expected = serde_json::json!({
            "action": "call", "flow": "f", "with": {"a": "{{a}}", "unique": "{{$unique}}"}, "captures": {"b": "b"},
        });
        assert_eq!(serde_json::json!(call), expected);
        assert_eq!((inputs.len(), inner[6].action.value()), (2, Some(Template::new("{{unique}}"))));
    }

    #[test]
    fn an_inlined_flow_keeps_its_own_variables_and_unique_values_apart() {
        let mut all = steps("A$_a$");
        all[2] = Action::Call { flow: "f".into(), with: BTreeMap::new(), captures: BTreeMap::new() }.into();
        let inner =
            inlined(&outside(&all, 2..3), &flow(Vec::new(), steps("Aa$")), (&BTreeMap::new(), &[])).unwrap();
        all.splice(2..3, inner);
        assert_eq!(sources(&all), [1, 2, 4, 0, 1].map(Some));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn extracting_and_inlining_again_keeps_what_each_reference_means(
            before in "[abAB$]{0,4}", chosen in "[abAB$]{1,5}", after in "[abAB$]{0,4}",
        ) {
            let original = steps(&format!("AB{before}{chosen}{after}"));
            let range = 2 + before.len()..2 + before.len() + chosen.len();
            let (call, inputs, inner) = extracted(&outside(&original, range.clone()), &"f".into(), &[]);
            let (mut all, at) = (original.clone(), range.start..range.start + 1);
            all.splice(range, [call]);
            let inner = inlined(&outside(&all, at.clone()), &flow(inputs, inner), (&BTreeMap::new(), &[])).unwrap();
            all.splice(at, inner);
            prop_assert_eq!(sources(&all), sources(&original));
        }
    }
}
