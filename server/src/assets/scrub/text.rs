//! Takes secrets out of stored steps and results, leaving what the runner would have stored had it known them.

use cuecast_protocol::redact::{Redactor, is_long};
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, Failure, Locator, Secret, Step, StepResult, Target, Template, Verdict};

pub(crate) struct Scrubber {
    redactor: Redactor,
    /// Knows only the long secrets. A case may well be called `admin`.
    of_names: Redactor,
    names: Vec<String>,
}

impl Scrubber {
    pub fn new(secrets: &[Secret]) -> Self {
        let values = || secrets.iter().map(|secret| &secret.value);
        Self {
            redactor: Redactor::new(values()),
            of_names: Redactor::new(values().filter(|value| is_long(value.expose()))),
            names: secrets.iter().map(|secret| secret.name.clone()).collect(),
        }
    }

    pub fn text(&self, text: &mut String) {
        self.redactor.redact_in_place(text);
    }

    /// The name of a case or a run.
    pub fn name(&self, name: &mut String) {
        self.of_names.redact_in_place(name);
    }

    /// Template source that replay expands: a secret in it becomes a reference.
    pub fn source(&self, source: &mut String) {
        self.rewrite(source, |text| {
            let (mut concealed, mut done) = (String::new(), 0);
            for found in self.redactor.find(text) {
                concealed += Template::literal(&text[done..found.range.start]).source();
                concealed += &Reference::Secret(&self.names[found.secret]).to_string();
                done = found.range.end;
            }
            Template::new(concealed + Template::literal(&text[done..]).source())
        });
    }

    /// Evidence is compared with the masked page, so a secret in it becomes a mask.
    pub fn locator(&self, locator: &mut Locator) {
        for source in locator.texts_mut() {
            self.rewrite(source, |text| Template::literal(&self.redactor.redact(text)));
        }
    }

    /// Source that holds no secret stays as it was spelt.
    fn rewrite(&self, source: &mut String, rewrite: impl Fn(&str) -> Template) {
        let template = Template::new(source.as_str());
        let rewritten = template.map_text(rewrite);
        if rewritten != template.map_text(Template::literal) {
            *source = rewritten.source().to_owned();
        }
    }

    /// Says whether it held a secret.
    pub fn step(&self, step: &mut Step) -> bool {
        let before = step.clone();
        let dialog_text = step.dialog.iter_mut().filter_map(|dialog| dialog.text.as_mut());
        for value in step.action.values_mut().into_iter().chain(dialog_text).chain(&mut step.dialog_says) {
            let mut source = value.source().to_owned();
            self.source(&mut source);
            *value = Template::new(source);
        }
        for target in step.action.targets_mut() {
            match target {
                Target::Locator(locator) => self.locator(locator),
                other => other.texts_mut().into_iter().for_each(|text| self.source(text)),
            }
        }
        if let Action::Capture { pattern: Some(pattern), .. } = &mut step.action {
            self.name(pattern);
        }
        let requests = step.effects.requests.iter_mut().chain(&mut step.effects.opening_requests);
        let context = [&mut step.context.url, &mut step.context.title];
        requests.map(|request| &mut request.path).chain(context).for_each(|text| self.text(text));
        *step != before
    }

    /// Says whether it held a secret.
    pub fn result(&self, result: &mut StepResult) -> bool {
        let before = result.clone();
        let requests = result.failed_requests.iter_mut().map(|request| &mut request.url);
        let lines = result.log.iter_mut().chain(&mut result.console_errors);
        lines.chain(requests).chain([&mut result.url]).for_each(|text| self.text(text));
        result.failure.iter_mut().for_each(|failure| self.failure(failure));
        for repair in &mut result.repairs {
            self.locator(&mut repair.old);
            self.locator(&mut repair.new);
            self.text(&mut repair.reason);
        }
        *result != before
    }

    pub fn verdict(&self, verdict: &mut Verdict) {
        match verdict {
            Verdict::Passed => {}
            Verdict::Failed { failure, .. } => self.failure(failure),
            Verdict::Skipped { reason } => self.text(reason),
        }
    }

    fn failure(&self, failure: &mut Failure) {
        let Failure { kind: _, message, expected, actual, candidates } = failure;
        let candidates = candidates
            .iter_mut()
            .flat_map(|each| std::iter::once(&mut each.description).chain(&mut each.rejected));
        candidates.chain([message]).chain(expected).chain(actual).for_each(|text| self.text(text));
    }
}
