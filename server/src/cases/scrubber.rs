//! Takes secrets out of stored steps and results, leaving what the runner would have stored had it known them.

use cuecast_protocol::redact::Redactor;
use cuecast_protocol::template::Reference;
use cuecast_protocol::vocabulary::could_be_a_word;
use cuecast_protocol::{Action, Locator, MASK, Secret, Step, StepResult, Target, Template, Verdict};

pub(crate) struct Scrubber {
    redactor: Redactor,
    /// Knows no secret that is a plain word or number. A case may well be called `admin`.
    of_names: Redactor,
    secrets: Vec<Secret>,
}

impl Scrubber {
    pub fn new(secrets: &[Secret]) -> Self {
        let values = || secrets.iter().map(|secret| &secret.value);
        let is_mixed =
            |plain: &str| plain.starts_with(char::is_alphabetic) && plain.ends_with(char::is_numeric);
        Self {
            redactor: Redactor::new(values()),
            of_names: Redactor::new(
                values().filter(|it| !could_be_a_word(it.expose()) || is_mixed(it.expose())),
            ),
            secrets: secrets.to_vec(),
        }
    }

    /// For text whose history is unknown, in which a secret that could be a word is more likely to be that word.
    pub fn of_distinctive(secrets: &[Secret]) -> Self {
        Self::new(&Vec::from_iter(secrets.iter().filter(|it| !could_be_a_word(it.value.expose())).cloned()))
    }

    /// The first secret in `text`, with up to `context` bytes on each side.
    pub fn excerpt(&self, text: &str, context: usize) -> Option<String> {
        let range = self.redactor.find(text).into_iter().next()?.range;
        let start = text.floor_char_boundary(range.start.saturating_sub(context));
        let end = text.floor_char_boundary(range.end.min(range.start + context) + context);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        Some([dots(start > 0), &text[start..end], dots(end < text.len())].concat())
    }

    pub fn text(&self, text: &mut String) {
        self.redactor.redact_in_place(text);
    }

    /// Masks a secret only where a message quotes it whole, as a step's own failure does.
    pub fn quotes(&self, text: &mut String) {
        for plain in self.secrets.iter().map(|secret| secret.value.expose()) {
            *text = if text == plain {
                MASK.into()
            } else {
                text.replace(&format!("\"{plain}\""), &format!("\"{MASK}\""))
            };
        }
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
                concealed += &Reference::Secret(&self.secrets[found.secret].name).to_string();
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
        self.values(step) | self.details(step)
    }

    /// What the step types, opens or expects. Says whether that held a secret.
    pub fn values(&self, step: &mut Step) -> bool {
        let mut held = false;
        for value in values_of(step) {
            let mut source = value.source().to_owned();
            self.source(&mut source);
            held |= source != value.source();
            *value = Template::new(source);
        }
        held
    }

    /// The step's element, page and outcome. Says whether they held a secret.
    pub fn details(&self, step: &mut Step) -> bool {
        let before = step.clone();
        for target in step.action.targets_mut() {
            match target {
                Target::Locator(locator) => self.locator(locator),
                other => other.texts_mut().into_iter().for_each(|text| self.source(text)),
            }
        }
        if let Action::Capture { pattern: Some(pattern), .. } = &mut step.action {
            self.name(pattern);
        }
        let context = [&mut step.context.url, &mut step.context.title];
        step.effects.texts_mut().chain(context).for_each(|text| self.text(text));
        *step != before
    }

    /// Says whether it held a secret.
    pub fn result(&self, result: &mut StepResult) -> bool {
        let before = result.clone();
        result.texts_mut().into_iter().for_each(|text| self.text(text));
        for repair in &mut result.repairs {
            self.locator(&mut repair.old);
            self.locator(&mut repair.new);
        }
        *result != before
    }

    pub fn verdict(&self, verdict: &mut Verdict) {
        verdict.texts_mut().into_iter().for_each(|text| self.text(text));
    }
}

pub(crate) fn values_of(step: &mut Step) -> impl Iterator<Item = &mut Template> {
    let answer = step.dialog.iter_mut().filter_map(|dialog| dialog.text.as_mut());
    step.action.values_mut().into_iter().chain(answer).chain(&mut step.dialog_says)
}

pub(crate) fn details_of(step: &mut Step) -> impl Iterator<Item = &mut String> {
    let Step { action, context, effects, .. } = step;
    let of_targets = action.targets_mut().into_iter().flat_map(Target::texts_mut);
    of_targets.chain([&mut context.url, &mut context.title]).chain(effects.texts_mut())
}
