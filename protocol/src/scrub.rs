//! Takes secrets out of steps and results. The runner does so as it records, and the server when a value becomes a
//! secret later, so both leave the same text.

use crate::redact::Redactor;
use crate::template::Reference;
use crate::vocabulary::could_be_a_word;
use crate::{Locator, MASK, PlainSecret, Secret, Step, StepResult, Template, TextKind};

#[derive(Clone, Default)]
pub struct Scrubber {
    redactor: Redactor,
    /// Knows no secret that is a plain word or number. A case may well be called `admin`.
    of_names: Redactor,
    /// The name of each of the redactor's secrets, as far as they have one.
    names: Vec<String>,
}

impl Scrubber {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a Secret>) -> Self {
        Self::with_unnamed(secrets, &[])
    }

    /// No step can refer to an `unnamed` secret, such as another case's, so it is masked even in a value.
    pub fn with_unnamed<'a>(
        secrets: impl IntoIterator<Item = &'a Secret>,
        unnamed: &'a [PlainSecret],
    ) -> Self {
        let (names, mut values): (Vec<_>, Vec<_>) =
            secrets.into_iter().map(|secret| (secret.name.clone(), &secret.value)).unzip();
        values.extend(unnamed);
        let is_mixed =
            |plain: &str| plain.starts_with(char::is_alphabetic) && plain.ends_with(char::is_numeric);
        let unlike_names = values.iter().filter(|it| !could_be_a_word(it.expose()) || is_mixed(it.expose()));
        Self { of_names: Redactor::new(unlike_names.copied()), redactor: Redactor::new(values), names }
    }

    /// For text whose history is unknown, in which a secret that could be a word is more likely to be that word.
    pub fn of_distinctive(secrets: &[Secret]) -> Self {
        Self::new(secrets.iter().filter(|secret| !could_be_a_word(secret.value.expose())))
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Says whether they held a secret.
    pub fn scrub<'a>(&self, texts: impl IntoIterator<Item = (TextKind, &'a mut String)>) -> bool {
        let mut held = false;
        for (kind, text) in texts {
            let scrubbed = self.scrubbed(kind, text);
            held |= scrubbed != *text;
            *text = scrubbed;
        }
        held
    }

    /// A secret becomes a reference where replay needs its value, and a mask anywhere else.
    pub fn scrubbed(&self, kind: TextKind, text: &str) -> String {
        match kind {
            TextKind::Typed | TextKind::Url | TextKind::Template | TextKind::Selector => {
                rewrite(text, |part| self.with_references(part))
            }
            TextKind::Locator => rewrite(text, |part| Template::literal(&self.redactor.redact(part))),
            TextKind::Pattern => self.of_names.redact(text),
            TextKind::Observed => self.redactor.redact(text),
        }
    }

    fn with_references(&self, text: &str) -> Template {
        let stand_in = |index: usize| match self.names.get(index) {
            Some(name) => Reference::Secret(name).to_string(),
            None => MASK.to_owned(),
        };
        let found = self.redactor.find(text).into_iter();
        Template::spliced(text, found.map(|found| (found.range, stand_in(found.secret))))
    }

    pub fn step(&self, step: &mut Step) -> bool {
        self.scrub(step.texts_mut())
    }

    /// Only what the step types, opens or expects.
    pub fn values(&self, step: &mut Step) -> bool {
        self.scrub(step.texts_mut().into_iter().filter(|(kind, _)| kind.is_value()))
    }

    /// Only the step's element, page and outcome.
    pub fn details(&self, step: &mut Step) -> bool {
        self.scrub(step.texts_mut().into_iter().filter(|(kind, _)| !kind.is_value()))
    }

    /// Says whether it held a secret.
    pub fn result(&self, result: &mut StepResult) -> bool {
        let held = self.scrub(TextKind::Observed.of(result.texts_mut()));
        let locators = result.repairs.iter_mut().flat_map(|repair| [&mut repair.old, &mut repair.new]);
        held | self.scrub(TextKind::Locator.of(locators.flat_map(Locator::texts_mut)))
    }

    pub fn locator(&self, locator: &mut Locator) {
        self.scrub(TextKind::Locator.of(locator.texts_mut()));
    }

    /// A start URL.
    pub fn url(&self, source: &mut String) {
        *source = self.scrubbed(TextKind::Url, source);
    }

    /// Plain text, which is only ever shown.
    pub fn text(&self, text: &mut String) {
        self.redactor.redact_in_place(text);
    }

    /// Plain texts, which are only ever shown.
    pub fn texts<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        texts.into_iter().for_each(|text| self.text(text));
    }

    /// The name of a case or a run.
    pub fn name(&self, name: &mut String) {
        self.of_names.redact_in_place(name);
    }
}

/// A template that holds no secret stays as it was spelt.
fn rewrite(source: &str, rewrite: impl Fn(&str) -> Template) -> String {
    let template = Template::new(source);
    let rewritten = template.map_text(rewrite);
    if rewritten == template.map_text(Template::literal) { source } else { rewritten.source() }.to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::StepKind;
    use crate::step::tests::{css, sample, step};

    const KEY: &str = "fig-Harbour-12";

    fn scrubber() -> Scrubber {
        Scrubber::new(&[Secret { name: "1".into(), value: PlainSecret::new(KEY), origins: Vec::new() }])
    }

    #[test]
    fn no_kind_of_step_keeps_a_secret() {
        for &kind in StepKind::ALL {
            let mut step = sample(kind, KEY);
            assert!(scrubber().step(&mut step));
            assert!(!json!(step).to_string().contains(KEY), "{kind:?}");
        }
    }

    #[test]
    fn a_secret_becomes_a_reference_where_replay_needs_it_and_a_mask_elsewhere() {
        let drag = |query: &str, evidence: &str| {
            step(
                json!({"action": "drag", "target": css(query), "to": {"locator": {"element": {"name": evidence}}},
            "dialog_says": "{{ id }}", "effects": {"outcome": {"notices": [evidence]}}}),
            )
        };
        let mut scrubbed = drag(KEY, KEY);
        scrubber().step(&mut scrubbed);
        assert_eq!(scrubbed, drag("{{secret:1}}", MASK));
        assert!(!scrubber().step(&mut scrubbed));
    }
}
