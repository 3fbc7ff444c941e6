//! Decides which secrets are masked, and takes them out of text and steps.

use cuecast_elements::redact::Redactor;
use cuecast_protocol::template::Reference;
use cuecast_protocol::vocabulary::could_be_a_word;
use cuecast_protocol::{MASK, PlainSecret, Scrubber, Secret, Step, Template, TextKind, credential};

use super::Values;

impl Values {
    pub(super) fn refresh_scrubber(&mut self) {
        self.scrubber = Scrubber::with_unnamed(self.echoing(), &self.other_secrets);
    }

    /// Decides, for each secret in `template`, whether to mask its text wherever a page shows it from now on.
    pub fn begin_typing(&mut self, template: &Template) {
        for secret in self.secrets_in(std::slice::from_ref(template)) {
            if self.untyped.remove(&secret.name) && self.vocabulary.has(secret.value.expose()) {
                self.ordinary.insert(secret.name);
            }
        }
        self.refresh_scrubber();
    }

    /// Whether a value typed into an ordinary field is one of this case's secrets. If it only contains a secret that
    /// could be a word, that secret counts as an ordinary word: otherwise the value would change whenever the secret is
    /// replaced.
    pub fn is_secret_again(&mut self, text: &str) -> bool {
        let is_word_of_it = |plain: &PlainSecret| {
            could_be_a_word(plain.expose()) && Redactor::new([plain]).holds_secret(text)
        };
        if self.redactor().holds_secret(text) {
            let words = self.secrets.iter().filter(|secret| is_word_of_it(&secret.value));
            self.ordinary.extend(words.map(|secret| secret.name.clone()));
            self.other_secrets.retain(|plain| !is_word_of_it(plain));
            self.refresh_scrubber();
        }
        // Another case's secret has no name here, so no reference can stand for that part of the value.
        self.redactor().redact(text) == MASK || Redactor::new(&self.other_secrets).holds_secret(text)
    }

    pub(super) fn secrets_in(&self, templates: &[Template]) -> Vec<Secret> {
        let references: Vec<_> = templates.iter().flat_map(Template::references).collect();
        self.secrets
            .iter()
            .filter(|secret| references.contains(&Reference::Secret(&secret.name)))
            .cloned()
            .collect()
    }

    /// `text` with each echo of a secret that `step` uses spelt as that secret is, so that the two can be compared.
    pub fn respell(&self, text: &str, step: &Step) -> String {
        let secrets = self.secrets_in(&step.templates());
        Redactor::new(secrets.iter().map(|secret| &secret.value))
            .replace(text, |index| secrets[index].value.expose())
    }

    /// For text that is stored or shown, and never compared with the page.
    pub fn mask(&self, text: &str) -> String {
        credential::mask(&self.redactor().redact(text))
    }

    pub fn scrubber(&self) -> &Scrubber {
        &self.scrubber
    }

    pub fn redactor(&self) -> &Redactor {
        self.scrubber.redactor()
    }

    /// Those whose echoes are masked.
    pub fn plain_secrets(&self) -> Vec<PlainSecret> {
        self.echoing().map(|secret| &secret.value).chain(&self.other_secrets).cloned().collect()
    }

    /// Every secret, including those that are ordinary words.
    pub fn all_secrets(&self) -> Vec<PlainSecret> {
        self.secrets.iter().map(|secret| &secret.value).chain(&self.other_secrets).cloned().collect()
    }

    pub(super) fn echoing(&self) -> impl Iterator<Item = &Secret> {
        let is_masked = |name: &String| !self.ordinary.contains(name) && !self.untyped.contains(name);
        self.secrets.iter().filter(move |secret| is_masked(&secret.name))
    }

    /// Whether a frame of `origin` may be told every secret that has to be masked.
    pub fn all_belong_to(&self, origin: &str) -> bool {
        self.other_secrets.is_empty()
            && self.secrets.iter().all(|secret| secret.origins.iter().any(|each| each == origin))
    }

    /// Masks the secrets of rows that have yet to run. Nothing echoes one that could be a word until it is typed.
    pub fn mask_all(&mut self, secrets: Vec<PlainSecret>) {
        self.other_secrets.extend(secrets.into_iter().filter(|plain| !could_be_a_word(plain.expose())));
        self.refresh_scrubber();
    }

    /// Masks a value that no step stores, such as a generated password.
    pub fn mask_too(&mut self, plain: &str) {
        if self.redactor().redact(plain) != MASK && !self.vocabulary.has(plain) {
            self.other_secrets.push(PlainSecret::new(plain));
            self.refresh_scrubber();
        }
    }

    /// `template`, with a reference in place of each secret that its text spells out.
    pub fn conceal(&self, template: &Template) -> Template {
        Template::new(self.scrubber.scrubbed(TextKind::Template, template.source()))
    }

    /// Takes every known secret out of a step, and what merely looks like a credential out of its page's texts.
    pub fn conceal_step(&self, step: &mut Step) {
        self.scrubber.step(step);
        let observed = step.texts_mut().into_iter().filter(|(kind, _)| *kind == TextKind::Observed);
        observed.for_each(|(_, text)| *text = credential::mask(text));
    }
}
