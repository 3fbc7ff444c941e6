//! A case's variables and secrets: putting them into templates, and taking them out of text.

mod calls;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cuecast_elements::redact::Redactor;
use cuecast_protocol::date::{Date, RelativeDate};
use cuecast_protocol::template::{self, Reference};
use cuecast_protocol::totp::Seed;
use cuecast_protocol::vocabulary::{Vocabulary, could_be_a_word};
use cuecast_protocol::{
    Day, Failure, FailureKind, Locator, MASK, PlainSecret, Scope, ScopeKind, Scrubber, Secret, Step,
    Template, Text, TextKind, credential, text,
};
use serde::{Deserialize, Serialize};

use crate::host::Millis;
use crate::urls;

/// A shorter number is too likely to stand in a page by chance.
const ID_CHARS: usize = 4;

/// Serialising it exposes its secrets.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Values {
    variables: BTreeMap<String, String>,
    /// The value of each variable and generator that a step has used, by its reference.
    used: BTreeMap<String, String>,
    /// The inputs that were given a secret, with what they were given. Their variables hold only a mask.
    #[serde(skip)]
    secret_inputs: BTreeMap<String, Template>,
    /// Those of the flow that is running, outermost first.
    #[serde(skip)]
    callers: Vec<calls::Caller>,
    secrets: Vec<Secret>,
    /// The names of the secrets that a recording has learnt.
    learnt: BTreeSet<String>,
    /// Masked too, though no step can use them: generated passwords, and the secrets of the job's other cases.
    other_secrets: Vec<PlainSecret>,
    /// The names of the secrets that merely equal an ordinary word, and so are masked only in their fields.
    ordinary: BTreeSet<String>,
    /// The names of those that could be a word, and that a step has yet to type. Until then nothing echoes them.
    untyped: BTreeSet<String>,
    /// The plain cells of the row that a recording is made with.
    #[serde(default)]
    pub row_cells: Vec<String>,
    /// The day on which the case began. Absent if the browser does not know the project's time zone.
    #[serde(skip)]
    pub today: Option<Date>,
    /// The one-time codes that the job has sent.
    #[serde(skip)]
    used_codes: Vec<String>,
    #[serde(skip)]
    pub vocabulary: Vocabulary,
    #[serde(skip)]
    scrubber: Scrubber,
}

/// What generated values are made from.
pub struct Entropy {
    pub now: Millis,
    /// 32 hex digits.
    pub random: String,
}

impl Values {
    /// Starts another case. The last one's secrets stay masked, since the pages may still show them.
    pub fn begin_case(
        &mut self,
        variables: BTreeMap<String, String>,
        secrets: Vec<Secret>,
        start_url: &str,
        steps: &[Step],
    ) {
        let used_codes = std::mem::take(&mut self.used_codes);
        *self = Self { variables, other_secrets: self.plain_secrets(), used_codes, ..Self::default() };
        // Each case brings its environment's again.
        self.other_secrets.sort_by(|one, other| one.expose().cmp(other.expose()));
        self.other_secrets.dedup_by(|one, other| one.expose() == other.expose());
        for Secret { name, value, .. } in &secrets {
            let is_typed = |text: &Template| text.references().any(|each| each == Reference::Secret(name));
            let first_use = steps.iter().position(|step| step.uses_secret(name));
            let typing =
                first_use.filter(|&index| steps[index].templates_of(TextKind::Typed).iter().any(is_typed));
            let before = typing.map(|index| Vocabulary::before(start_url, steps, index)).unwrap_or_default();
            if before.has(value.expose()) {
                self.ordinary.insert(name.clone());
            } else if typing.is_some() && could_be_a_word(value.expose()) {
                self.untyped.insert(name.clone());
            }
        }
        self.secrets = secrets;
        self.refresh_scrubber();
    }

    fn refresh_scrubber(&mut self) {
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

    fn secrets_in(&self, templates: &[Template]) -> Vec<Secret> {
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

    /// A copy that masks its secrets, as one that was just deserialised does not.
    pub fn revived(&self) -> Self {
        let mut copy = self.clone();
        copy.refresh_scrubber();
        copy
    }

    /// A copy that may be stored. Its secrets keep their names and origins, and are empty.
    pub fn without_secrets(&self) -> Self {
        let harmless = |texts: &BTreeMap<String, String>| {
            texts.clone().into_iter().filter(|(_, text)| self.mask(text) == *text).collect()
        };
        let emptied = |secret: &Secret| Secret { value: PlainSecret::new(""), ..secret.clone() };
        Self {
            variables: harmless(&self.variables),
            used: harmless(&self.used),
            secrets: self.secrets.iter().map(emptied).collect(),
            learnt: self.learnt.clone(),
            ordinary: self.ordinary.clone(),
            ..Self::default()
        }
    }

    /// Fills in one that [`Self::without_secrets`] emptied.
    pub fn supply_secret(&mut self, name: &str, value: PlainSecret) {
        let emptied =
            self.secrets.iter_mut().find(|secret| secret.name == name && secret.value.expose().is_empty());
        if let Some(secret) = emptied {
            secret.value = value;
            self.refresh_scrubber();
        }
    }

    /// Whether it holds any that came with a job, and that a recording therefore does not save.
    pub fn has_job_secrets(&self) -> bool {
        !self.other_secrets.is_empty()
            || self.secrets.iter().any(|secret| !self.learnt.contains(&secret.name))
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

    fn echoing(&self) -> impl Iterator<Item = &Secret> {
        let is_masked = |name: &String| !self.ordinary.contains(name) && !self.untyped.contains(name);
        self.secrets.iter().filter(move |secret| is_masked(&secret.name))
    }

    /// Whether a frame of `origin` may be told every secret that has to be masked.
    pub fn all_belong_to(&self, origin: &str) -> bool {
        self.other_secrets.is_empty()
            && self.secrets.iter().all(|secret| secret.origins.iter().any(|each| each == origin))
    }

    pub fn learnt_secrets(&self) -> Vec<Secret> {
        self.secrets.iter().filter(|secret| self.learnt.contains(&secret.name)).cloned().collect()
    }

    /// Makes `plain` a secret for `origin`, and returns the template that stands for it.
    pub fn learn_secret(&mut self, plain: &str, origin: &str) -> Template {
        let is_same = |secret: &&Secret| {
            secret.value.expose() == plain && secret.origins.iter().any(|each| each == origin)
        };
        if let Some(known) = self.secrets.iter().find(is_same) {
            return Reference::Secret(&known.name).into();
        }
        let is_free = |name: &String| self.secrets.iter().all(|secret| secret.name != *name);
        let name =
            (1..).map(|number: usize| number.to_string()).find(is_free).expect("the numbers never run out");
        let reference = Reference::Secret(&name).into();
        self.learnt.insert(name.clone());
        self.ordinary.extend(self.vocabulary.has(plain).then(|| name.clone()));
        self.secrets.push(Secret { name, value: PlainSecret::new(plain), origins: vec![origin.to_owned()] });
        self.refresh_scrubber();
        reference
    }

    /// The parts between references become the secrets, so that a generated password stays a fresh one.
    pub fn learn_secrets_in(&mut self, template: &Template, origin: &str) -> Template {
        template.map_text(
            |part| if part.is_empty() { Template::default() } else { self.learn_secret(part, origin) },
        )
    }

    /// Makes secrets of the credentials in a URL that a step opens or expects.
    pub fn learn_secrets_in_url(&mut self, url: &Template, base_url: &str) -> Template {
        let origin = urls::origin_of(&urls::resolve(base_url, url.source())).unwrap_or_default();
        url.map_text(|text| {
            let learn = |range: Range<usize>| {
                (range.clone(), self.learn_secret(&text[range], &origin).source().to_owned())
            };
            Template::spliced(text, credential::in_urls(text).into_iter().map(learn))
        })
    }

    /// Takes over the secrets that the server made of the start URL's credentials, since a manual recording saves its
    /// own.
    pub fn adopt_secrets_in(&mut self, start_url: &Template) {
        let secrets = self.secrets_in(std::slice::from_ref(start_url));
        self.learnt.extend(secrets.into_iter().map(|secret| secret.name));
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

    /// The value that a step last used or captured for `reference`.
    pub fn last_used(&self, reference: Reference<'_>) -> Option<&str> {
        self.used.get(&reference.to_string()).map(String::as_str)
    }

    pub fn capture(&mut self, name: &str, value: String) {
        self.used.insert(Reference::Variable(name).to_string(), value.clone());
        self.secret_inputs.remove(name);
        if let Some(caller) = self.callers.last_mut() {
            caller.outputs.insert(name.to_owned(), value.clone());
        }
        self.variables.insert(name.to_owned(), value);
    }

    pub fn expand(&mut self, template: &Template, entropy: impl Fn() -> Entropy) -> Result<String, Failure> {
        template.expand(|reference| {
            let key = reference.to_string();
            let value = match reference {
                Reference::Secret(name) => return Ok(self.secret(name)?.value.expose().to_owned()),
                Reference::Code(name) => return self.one_time_code(name, entropy().now),
                Reference::Variable(name) => self.variables.get(name).cloned(),
                Reference::Generated(spec) => match RelativeDate::parse(spec) {
                    Some(date) => date.text(self.today.ok_or_else(unknown_time_zone)?),
                    None => self.used.get(&key).cloned().or_else(|| generate(spec, &entropy())),
                },
            };
            let value = value.ok_or_else(|| undefined(reference))?;
            self.used.insert(key, value.clone());
            Ok(value)
        })
    }

    fn seed(&self, name: &str) -> Result<Seed, Failure> {
        let seed = Seed::parse(self.secret(name)?.value.expose());
        seed.ok_or_else(|| Failure::new(FailureKind::InvalidStep, text!("failed-bad-seed", name = name)))
    }

    fn one_time_code(&mut self, name: &str, now: Millis) -> Result<String, Failure> {
        let seed = self.seed(name)?;
        let code = seed.code(now);
        self.mask_too(&seed.key());
        self.mask_too(&code);
        Ok(code)
    }

    /// The moment from which a step may send the codes of these secrets. No later step gets the same ones.
    pub fn reserve_codes(&mut self, names: &[&str], now: Millis) -> Result<Millis, Failure> {
        let seeds: Vec<_> = names.iter().map(|name| self.seed(name)).collect::<Result<_, _>>()?;
        let due = seeds.iter().fold(now, |due, seed| seed.next_usable(due, &self.used_codes));
        self.used_codes.extend(seeds.iter().map(|seed| seed.code(due)));
        Ok(due)
    }

    /// Refuses to let a secret in `template` go to an origin that it was not saved for.
    pub fn check_destination(&self, template: &Template, origin: &str) -> Result<(), Failure> {
        for reference in template.references() {
            let Reference::Secret(name) = reference else { continue };
            let origins = &self.secret(name)?.origins;
            if !origins.iter().any(|each| each == origin) {
                let message = text!(
                    "failed-secret-origin",
                    origins = Text::join("join-comma", origins),
                    origin = origin
                );
                return Err(Failure::new(FailureKind::NotAllowed, message));
            }
        }
        Ok(())
    }

    fn secret(&self, name: &str) -> Result<&Secret, Failure> {
        self.secrets
            .iter()
            .find(|secret| secret.name == name)
            .ok_or_else(|| undefined(Reference::Secret(name)))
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

    /// A template for text from the page, with a reference wherever it shows a value that the case has used. The
    /// row that a case made with a unique name is then found again under the next run's name. A value that could
    /// stand there by chance counts only if its reference is among those `named` by the step.
    pub fn generalise(&self, text: &str, named: &[String]) -> Template {
        let is_meant = |(reference, value): &(&String, &String)| {
            let looks_like_an_id =
                value.chars().count() >= ID_CHARS && value.contains(|c: char| c.is_ascii_digit());
            let is_telling = is_generated(reference) || (looks_like_an_id && !is_date(reference));
            !value.is_empty() && (is_telling || named.contains(reference))
        };
        let mut longest_first: Vec<_> = self.used.iter().filter(is_meant).collect();
        longest_first.sort_by_key(|(_, value)| usize::MAX - value.len());
        longest_first.into_iter().fold(Template::literal(text), |template, (reference, value)| {
            template.map_text(|piece| {
                let stands_alone = |range: &Range<usize>| {
                    let neighbours =
                        [piece[..range.start].chars().next_back(), piece[range.end..].chars().next()];
                    is_generated(reference)
                        || !neighbours.into_iter().flatten().any(|c| c.is_ascii_alphanumeric())
                };
                let ranges = piece.match_indices(value.as_str()).map(|(at, _)| at..at + value.len());
                Template::spliced(piece, ranges.filter(stands_alone).map(|range| (range, reference.clone())))
            })
        })
    }

    /// A calendar's day or month that a step names by a date moves with that date, and so does the month or year
    /// around it.
    fn generalise_day(
        &self,
        Locator { element, .. }: &mut Locator,
        seen: (Option<String>, Option<Day>),
        named: &[String],
    ) {
        let (Some(today), (Some(shown), seen_day)) = (self.today, seen) else { return };
        for day in named.iter().filter_map(|reference| Some(Day::in_value(&Template::new(reference))?.0)) {
            let Some(date) = day.on(today).filter(|date| date.to_string().starts_with(&shown)) else {
                continue;
            };
            if !shown.contains('-') {
                let year = element.scopes.iter_mut().filter(|scope| scope.kind == ScopeKind::Month);
                year.for_each(|scope| scope.key = vec![day.written("YYYY").source().to_owned().into()]);
            } else if seen_day.is_none_or(|own| own == Day::Fixed(date)) {
                element.set_day(day);
            }
        }
    }

    pub fn generalise_locator(&self, locator: &mut Locator, named: &[String]) {
        let (seen_month, seen_day) =
            (locator.element.scope(ScopeKind::Month).map(Scope::label), locator.element.day());
        for text in locator.texts_mut() {
            *text = self.generalise(text, named).source().to_owned();
        }
        self.generalise_day(locator, (seen_month, seen_day), named);
    }
}

/// No page shows its value by chance.
fn is_generated(reference: &str) -> bool {
    reference.starts_with("{{$") && !is_date(reference)
}

fn is_date(reference: &str) -> bool {
    reference.starts_with("{{$today")
}

fn unknown_time_zone() -> Failure {
    Failure::new(FailureKind::Browser, text!("failed-time-zone"))
}

fn undefined(reference: Reference<'_>) -> Failure {
    Failure::new(FailureKind::InvalidStep, text!("failed-undefined", reference = reference.to_string()))
}

fn generate(spec: &str, Entropy { now, random }: &Entropy) -> Option<String> {
    let number = u128::from_str_radix(random, 16).ok()?;
    Some(match template::generator(spec)? {
        // Starting with a letter, it is also a valid user name, code or slug.
        "unique" => format!("u{}", &random[..9]),
        "digits" => (10_000_000 + number % 90_000_000).to_string(),
        "uuid" => {
            let part = |from: usize, to: usize| &random[from..to];
            format!("{}-{}-4{}-a{}-{}", part(0, 8), part(8, 12), part(13, 16), part(17, 20), part(20, 32))
        }
        _ => now.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn expand(values: &mut Values, source: &str) -> Result<String, Failure> {
        let count = Cell::new(0u128);
        values.expand(&Template::new(source), || {
            count.set(count.get() + 1);
            Entropy { now: 1_700, random: format!("{:x}{}", count.get(), "abcdef0123456789abcdef012345678") }
        })
    }

    #[test]
    fn a_generated_value_stays_the_same_within_a_case_and_differs_by_label() {
        let text = expand(&mut Values::default(), "{{$unique}} {{$unique:b}} {{$unique}} {{$timestamp}}");
        assert_eq!(text.unwrap(), "u1abcdef01 u2abcdef01 u1abcdef01 1700");
    }

    #[test]
    fn an_unknown_name_is_refused() {
        let failure = expand(&mut Values::default(), "{{order}}").unwrap_err();
        assert_eq!(failure.message.to_string(), "{{order}} is not defined. Write {{{{ for literal braces.");
    }

    #[test]
    fn page_text_that_shows_a_used_value_refers_to_it() {
        let mut values = Values::default();
        expand(&mut values, "{{$unique}}").unwrap();
        values.capture("order", "1042".into());
        values.capture("count", "3".into());
        let generalised = |text| values.generalise(text, &[]).source().to_owned();
        assert_eq!(generalised("Teau1abcdef01 订单1042 {{x}}"), "Tea{{$unique}} 订单{{order}} {{{{x}}");
        assert_eq!(generalised("Order 10421, page 3"), "Order 10421, page 3");
        assert_eq!(generalised("3"), "3");
        assert_eq!(values.generalise("3", &["{{count}}".into()]).source(), "{{count}}");
    }

    #[test]
    fn a_secret_goes_only_to_the_origin_that_it_was_saved_for() {
        let mut values = Values::default();
        let template = values.learn_secret("fig-Harbour-12", "http://localhost:3000");
        assert!(values.check_destination(&template, "http://localhost:3000").is_ok());
        assert_eq!(
            values.check_destination(&template, "http://localhost:3001").unwrap_err().kind,
            FailureKind::NotAllowed
        );
    }

    #[test]
    fn a_secret_spelt_out_in_a_value_becomes_a_reference() {
        let mut values = Values::default();
        values.learn_secret("fig-Harbour-12", "http://a.test");
        assert_eq!(values.conceal(&Template::new("{{a}} fig-Harbour-12!")).source(), "{{a}} {{secret:1}}!");
    }

    #[test]
    fn the_runner_takes_a_secret_out_of_the_same_places_as_the_server() {
        let mut values = Values::default();
        values.learn_secret("fig-Harbour-12", "http://a.test");
        let step = |pattern: &str, question: &str| -> Step {
            let written = serde_json::json!({
                "action": "capture", "variable": "a", "pattern": pattern, "dialog_says": question,
            });
            serde_json::from_value(written).unwrap()
        };
        let mut recorded = step("fig-Harbour-12 (.+)", "Revoke fig-Harbour-12?");
        values.conceal_step(&mut recorded);
        assert_eq!(recorded, step("•••••• (.+)", "Revoke {{secret:1}}?"));
    }

    #[test]
    fn a_word_is_masked_once_it_has_been_typed_unless_the_page_said_it_first() {
        let value = Template::new("{{secret:1}}");
        let target = cuecast_protocol::Target::Locator(Box::default());
        let steps =
            [cuecast_protocol::Action::Fill { target, value: value.clone(), keys: false, held: None }.into()];
        for (page, afterwards) in [("Sign in", MASK), ("Tulip shop", "tulip")] {
            let (mut values, origins) = (Values::default(), Vec::new());
            let secret = Secret { name: "1".into(), value: PlainSecret::new("tulip"), origins };
            values.begin_case(BTreeMap::new(), vec![secret], "/", &steps);
            assert_eq!(values.mask("tulip"), "tulip");
            values.vocabulary.note(page);
            values.begin_typing(&value);
            assert_eq!(values.mask("tulip"), afterwards);
        }
    }

    #[test]
    fn a_value_that_holds_a_word_which_is_a_password_too_stays_as_it_was_typed() {
        let mut values = Values::default();
        values.learn_secret("12345678", "http://a.test");
        values.learn_secret("fig-Harbour-12", "http://a.test");
        assert!(!values.is_secret_again("12345678") && values.is_secret_again("fig-Harbour-12"));
        assert_eq!(values.conceal(&Template::new("Order 12345678")).source(), "Order 12345678");
        values.begin_case(BTreeMap::new(), Vec::new(), "/", &[]);
        assert!(values.is_secret_again("Bearer fig-Harbour-12"));
    }

    #[test]
    fn a_token_in_a_url_becomes_a_secret_for_that_origin() {
        let mut values = Values::default();
        let url = values
            .learn_secrets_in_url(&Template::new("/in/{{id}}?token=k-5581-quartz&a=1"), "http://a.test");
        assert_eq!(url.source(), "/in/{{id}}?token={{secret:1}}&a=1");
        assert_eq!(values.learnt_secrets()[0].origins, ["http://a.test"]);
    }

    #[test]
    fn an_earlier_cases_secret_stays_masked() {
        let mut values = Values::default();
        values.learn_secret("fig-Harbour-12", "http://a.test");
        values.begin_case(BTreeMap::new(), Vec::new(), "/", &[]);
        assert_eq!(values.redactor().redact("fig-Harbour-12"), "••••••");
        assert!(expand(&mut values, "{{secret:1}}").is_err());
    }
}
