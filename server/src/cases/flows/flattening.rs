//! A case and its flows as steps that share one set of variables, for a reader that knows nothing of calls.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, Step, Template};

use super::renaming::{fresh_name, names_in, random_generator, rename_captured};
use super::{Flows, Source, called};
use crate::Result;

/// Gives each variable and generated value of a call a name that nothing else has.
pub(crate) struct Flattening<'a> {
    flows: &'a Flows,
    /// The names of the environment's secrets.
    shared: &'a [String],
    taken: BTreeSet<String>,
    /// The environment's, and one for each text that a call gives.
    pub variables: BTreeMap<String, String>,
}

/// The case, or one call of a flow.
#[derive(Default)]
struct Scope<'a> {
    flow: Option<&'a Source>,
    /// By the reference as its steps write it.
    meanings: BTreeMap<String, Template>,
    captures: BTreeMap<String, String>,
}

impl<'a> Flattening<'a> {
    pub fn new(flows: &'a Flows, shared: &'a [String], variables: BTreeMap<String, String>) -> Self {
        Self { flows, shared, taken: variables.keys().cloned().collect(), variables }
    }

    /// Each call stays ahead of its flow's steps, with nothing left to give or take. `columns` are the case's.
    pub fn flatten(&mut self, steps: &[Step], columns: &[String]) -> Result<Vec<Step>> {
        if steps.iter().all(|step| called(step).is_none()) {
            return Ok(steps.to_vec());
        }
        let flows = self.flows;
        self.taken.extend(names_in(steps.iter()).into_iter().chain(columns.iter().cloned()));
        let (mut scopes, mut flat) = (vec![Scope::default()], Vec::new());
        for origin in flows.walk(steps)? {
            while scopes.len() > origin.path.len() {
                leave(&mut scopes);
            }
            let mut step = flows.step_at(&origin);
            let scope = scopes.last_mut().expect("the case's own scope stays");
            if !step.disabled {
                step.rewrite_templates(|template| self.rewrite(scope, template));
            }
            match (&mut step.action, called(origin.step).and_then(|id| flows.get(&id))) {
                _ if origin.step.disabled => {}
                (Action::Call { with, captures, .. }, Some(flow)) => {
                    scopes.push(self.enter(flow, std::mem::take(with), std::mem::take(captures)));
                }
                (action, _) => rename_captured(action, |name| {
                    // A flow's steps end before its caller captures again, so the case's own names can stay.
                    let new = if scope.flow.is_some() {
                        fresh_name(name, &mut self.taken)
                    } else {
                        name.to_owned()
                    };
                    scope
                        .meanings
                        .insert(Reference::Variable(name).to_string(), Reference::Variable(&new).into());
                    new
                }),
            }
            flat.push(step);
        }
        Ok(flat)
    }

    fn enter(
        &mut self,
        flow: &'a Source,
        mut with: BTreeMap<String, Template>,
        captures: BTreeMap<String, String>,
    ) -> Scope<'a> {
        let (mut scope, mut inputs) = (Scope { flow: Some(flow), captures, ..Scope::default() }, Vec::new());
        for input in flow.script.0.inputs() {
            let value =
                with.remove(&input.name).or_else(|| Some(self.rewrite(&mut scope, input.default.as_ref()?)));
            // A pattern and a request escape a variable's value, and not their own text.
            let value = value.unwrap_or_default().map_text(|text| self.variable_for(&input.name, text));
            inputs.push((Reference::Variable(&input.name).to_string(), value));
        }
        scope.meanings.extend(inputs);
        scope
    }

    fn variable_for(&mut self, wish: &str, text: &str) -> Template {
        if text.is_empty() {
            return Template::default();
        }
        let name = fresh_name(wish, &mut self.taken);
        self.variables.insert(name.clone(), text.to_owned());
        Reference::Variable(&name).into()
    }

    fn rewrite(&mut self, scope: &mut Scope<'_>, template: &Template) -> Template {
        template.substitute(|reference| {
            let written = reference.to_string();
            if let Some(meaning) = scope.meanings.get(&written) {
                return Some(meaning.clone());
            }
            let flow = scope.flow?;
            let meaning = match (reference, reference.secret()) {
                (_, Some(name)) if self.shared.iter().any(|it| it == name) => return None,
                (_, Some(name)) => reference.with_secret(&secret_name(flow, name)),
                // The case may have a column or a variable of the same name.
                (Reference::Variable(name), _) => {
                    let value = self.variables.get(name)?.clone();
                    self.variable_for(name, &value)
                }
                _ => {
                    let spec =
                        format!("{}:{}", random_generator(reference)?, fresh_name("flow", &mut self.taken));
                    Reference::Generated(&spec).into()
                }
            };
            scope.meanings.insert(written, meaning.clone());
            Some(meaning)
        })
    }
}

fn leave(scopes: &mut Vec<Scope<'_>>) {
    let Some((inner, outer)) = scopes.pop().zip(scopes.last_mut()) else { return };
    for (variable, output) in inner.captures {
        let meaning = inner.meanings.get(&Reference::Variable(&output).to_string());
        outer.meanings.extend(meaning.map(|it| (Reference::Variable(&variable).to_string(), it.clone())));
    }
}

/// With as much of the flow's name as an environment variable can have, or else the end of its id.
fn secret_name(flow: &Source, name: &str) -> String {
    let is_plain = flow.name.len() <= 40 && flow.name.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ');
    let id = flow.id.as_str();
    let owner = if is_plain {
        flow.name.replace(' ', "_")
    } else {
        format!("flow_{}", &id[id.len().saturating_sub(6)..])
    };
    format!("{owner}.{}", &name[..name.floor_char_boundary(80)])
}
