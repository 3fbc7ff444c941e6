//! Gives each reference in a template its value.

use cuecast_protocol::date::RelativeDate;
use cuecast_protocol::template::{self, Reference};
use cuecast_protocol::totp::Seed;
use cuecast_protocol::{Failure, FailureKind, Secret, Template, Text, text};

use super::{Entropy, Values};
use crate::host::Millis;

impl Values {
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
