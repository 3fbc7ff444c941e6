//! Telling passwords from selectors alone. A wrong guess only hides a value, so any hint counts. One that has no hint
//! is found by the first replay, which sees the field.

use std::collections::{BTreeSet, HashSet};

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Pick, PlainSecret, Secret, Step, Target, Template};

use super::{Foreign, without};
use crate::Result;
use crate::assets::scrub::Scrubber;
use crate::transfer::document::CaseEntry;
use crate::transfer::reading::{Incoming, at_most};

/// Each is searched for in every text of the file.
const MAX_PASSWORDS: usize = 500;

#[rustfmt::skip]
const ANYWHERE: [&str; 22] = [
    "password", "passwd", "pwd", "passphrase", "passcode", "secret", "apikey", "one-time-code", "密码", "密碼", "口令",
    "密钥", "passwort", "kennwort", "mot de passe", "contraseña", "wachtwoord", "hasło", "пароль", "パスワード",
    "비밀번호", "şifre",
];
/// These are parts of harmless words too, such as `passenger` and `shipping`.
const WHOLE_WORDS: [&str; 10] = ["pass", "pw", "psw", "pin", "otp", "totp", "token", "cvv", "cvc", "senha"];

pub(super) struct Typed {
    text: String,
    origin: Option<String>,
    is_password: bool,
}

impl Typed {
    /// The parts between references, so that a variable stays one.
    pub fn parts_of(value: &Template, origin: Option<&str>, is_password: bool) -> Vec<Self> {
        let mut parts = Vec::new();
        value.map_text(|text| {
            if !text.trim().is_empty() {
                parts.push(Self { text: text.to_owned(), origin: origin.map(str::to_owned), is_password });
            }
            Template::default()
        });
        parts
    }
}

pub(super) fn says_password(text: &str) -> bool {
    let (lower, mut spaced, mut last) = (text.to_lowercase(), String::new(), ' ');
    for letter in text.chars() {
        spaced.extend((letter.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        last = letter;
    }
    ANYWHERE.iter().any(|word| lower.contains(word))
        || spaced.split(|letter: char| !letter.is_alphabetic()).any(|word| WHOLE_WORDS.contains(&word))
}

pub(super) fn is_password_field(target: &Target) -> bool {
    let Target::Selectors(selectors) = target else { return false };
    selectors.alternatives.iter().any(|alternative| says_password(&alternative.to_string()))
}

/// A value that is a password anywhere in the file is one everywhere.
pub(super) fn gather(incoming: &mut Incoming) -> Result<()> {
    let typed = incoming.foreign.iter().flat_map(|foreign| &foreign.typed);
    let passwords: BTreeSet<_> = typed.filter(|typed| typed.is_password).map(|typed| &typed.text).collect();
    at_most("file (passwords)", passwords.len(), MAX_PASSWORDS)?;
    let secret = |(number, text): (usize, &&String)| Secret {
        name: number.to_string(),
        value: PlainSecret::new(text.as_str()),
        origins: Vec::new(),
    };
    let secrets: Vec<_> = passwords.iter().enumerate().map(secret).collect();
    let scrubber = Scrubber::new(&secrets);
    let document = &mut incoming.document;
    for case in &mut document.cases {
        std::iter::once(&mut case.name).chain(&mut case.group).for_each(|name| scrubber.name(name));
        case.steps.iter_mut().for_each(|step| drop_shown_passwords(step, &passwords));
    }
    document.plans.iter_mut().for_each(|plan| scrubber.name(&mut plan.name));
    for (case, foreign) in document.cases.iter().zip(&mut incoming.foreign) {
        let used = secrets_used(case, &scrubber);
        let own = secrets.iter().filter(|secret| used.contains(&secret.name));
        foreign.passwords = own.map(|secret| with_origins(secret, case, &foreign.typed)).collect();
    }
    incoming.skipped.iter_mut().for_each(|item| scrubber.name(&mut item.name));
    Ok(())
}

/// Chrome's Recorder names a field by what it holds, even by a part of a password.
fn drop_shown_passwords(step: &mut Step, passwords: &BTreeSet<&String>) {
    for target in step.action.targets_mut() {
        let Target::Selectors(selectors) = target else { continue };
        let is_part = |pick: &Pick| matches!(pick, Pick::Text(text) if passwords.iter().any(|whole| whole.contains(text)));
        let alternatives = std::mem::take(&mut selectors.alternatives);
        selectors.alternatives = without(alternatives, |alternative| alternative.0.iter().any(is_part));
    }
}

fn secrets_used(case: &CaseEntry, scrubber: &Scrubber) -> HashSet<String> {
    let mut case = case.clone();
    scrub(&mut case, scrubber);
    let templates: Vec<_> =
        case.steps.iter().flat_map(Step::templates).chain([Template::new(case.start_url)]).collect();
    let references = templates.iter().flat_map(Template::references);
    references
        .filter_map(|each| if let Reference::Secret(name) = each { Some(name.to_owned()) } else { None })
        .collect()
}

fn with_origins(secret: &Secret, case: &CaseEntry, typed: &[Typed]) -> Secret {
    let own = typed.iter().filter(|typed| typed.text.contains(secret.value.expose()));
    let mut origins: BTreeSet<_> = own.map(|typed| typed.origin.as_ref().unwrap_or(&case.base_url)).collect();
    if origins.is_empty() {
        origins.insert(&case.base_url);
    }
    Secret { origins: origins.into_iter().cloned().collect(), ..secret.clone() }
}

fn scrub(case: &mut CaseEntry, scrubber: &Scrubber) {
    scrubber.source(&mut case.start_url);
    for step in &mut case.steps {
        scrubber.step(step);
    }
}

/// Takes the passwords out of `case`, and gives those that are new. `known` are the secrets of the case that it
/// replaces: they keep their names, and one that was marked or found after the file was made does not come back as plain text.
pub(in crate::transfer) fn conceal(
    case: &mut CaseEntry,
    foreign: Option<&Foreign>,
    known: Vec<Secret>,
) -> Vec<Secret> {
    let is_known = |new: &&Secret| {
        let covers = |old: &Secret| new.origins.iter().all(|origin| old.origins.contains(origin));
        known.iter().any(|old| old.value.expose() == new.value.expose() && covers(old))
    };
    let numbers =
        (1_u32..).map(|number| number.to_string()).filter(|name| known.iter().all(|old| old.name != *name));
    let named =
        foreign.into_iter().flat_map(|foreign| &foreign.passwords).filter(|new| !is_known(new)).zip(numbers);
    let new: Vec<_> = named.map(|(secret, name)| Secret { name, ..secret.clone() }).collect();
    let is_superseded = |old: &Secret| new.iter().any(|each| each.value.expose() == old.value.expose());
    let all: Vec<_> = known.iter().filter(|old| !is_superseded(old)).chain(&new).cloned().collect();
    scrub(case, &Scrubber::new(&all));
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_in_any_selector_makes_a_password() {
        for hint in
            ["#loginPwd", "id=user_pass", "aria=登录密码", "input[type='password']", "name=txtPIN2", "#pw1"]
        {
            assert!(says_password(hint), "{hint}");
        }
        for harmless in ["#passenger", "name=shipping", "aria=Username", "#spinner"] {
            assert!(!says_password(harmless), "{harmless}");
        }
    }
}
