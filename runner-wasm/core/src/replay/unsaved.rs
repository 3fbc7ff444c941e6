//! Which fixed values a case that failed never saved. A record that has such a value is not of this run's making.

use std::sync::LazyLock;

use cuecast_protocol::request::Syntax;
use cuecast_protocol::template::{self, Reference};
use cuecast_protocol::{Action, HttpRequest, Section, Step, Template};
use percent_encoding::percent_decode_str;
use regex_lite::Regex;

use super::returning::writes;

/// The first group is a string, unless the second shows it to be a field's name. The third is a bare value.
static JSON_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""((?:[^"\\]|\\.)*)"(\s*:)?|(\{\{[^{}]+\}\}|\d[\d.]*)"#).expect("the pattern is valid")
});

/// The index of a step that was to save a value by which the clean-up step at `index` names its record, and did not pass.
pub(super) fn unsaved_by(steps: &[Step], index: usize, has_passed: impl Fn(usize) -> bool) -> Option<usize> {
    let (own, step) = (&steps[..Section::cleanup_start(steps)], &steps[index]);
    let templates = step.templates();
    if matches!(step.action, Action::Assert { .. })
        || templates.iter().any(|it| is_of_this_run(it, &steps[..index]))
    {
        return None;
    }
    let texts = spellings(&templates);
    let mut mentioned: Vec<(String, usize)> = Vec::new();
    for (at, earlier) in own.iter().enumerate().filter(|(_, earlier)| !earlier.disabled) {
        // A flow's variables are its own, whatever they are called.
        let shares_variables = earlier.depth() == 0 && step.depth() == 0;
        let is_mentioned = |value: &String| {
            (shares_variables || !value.contains("{{")) && texts.iter().any(|text| has_whole(text, value))
        };
        let values = entered(&earlier.action).into_iter().filter(is_mentioned);
        mentioned.extend(values.filter_map(|value| Some((value, saving_step(own, at)?))));
    }
    let is_saved = |value: &str| mentioned.iter().any(|(other, at)| other == value && has_passed(*at));
    // Beside a name that was saved, a number is the record's price or quantity.
    let is_name = |value: &str| value.contains(char::is_alphabetic);
    let has_saved_name = mentioned.iter().any(|(value, at)| is_name(value) && has_passed(*at));
    let unsaved = mentioned.iter().find(|(value, _)| !is_saved(value) && (is_name(value) || !has_saved_name));
    unsaved.map(|(_, at)| *at)
}

/// It holds a value that was made up or captured, which no record from before the run has.
fn is_of_this_run(template: &Template, earlier: &[Step]) -> bool {
    template.references().any(|reference| match reference {
        Reference::Generated(spec) => {
            matches!(template::generator(spec), Some("unique" | "digits" | "uuid" | "timestamp"))
        }
        Reference::Variable(name) => earlier.iter().any(|step| step.action.captured().contains(&name)),
        Reference::Secret(_) | Reference::Code(_) => false,
    })
}

/// Each as it is written, and as a URL or a form means it.
fn spellings(templates: &[Template]) -> Vec<String> {
    let decoded =
        |source: &str| percent_decode_str(&source.replace('+', " ")).decode_utf8_lossy().into_owned();
    templates.iter().flat_map(|it| [it.source().to_owned(), decoded(it.source())]).collect()
}

fn has_whole(text: &str, value: &str) -> bool {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric();
    text.match_indices(value)
        .any(|(at, _)| !text[..at].ends_with(is_in_word) && !text[at + value.len()..].starts_with(is_in_word))
}

/// The values that it gives to the app, as they are written.
fn entered(action: &Action) -> Vec<String> {
    let values = match action {
        Action::Fill { value, .. } => vec![value.source().to_owned()],
        Action::Call { with, .. } => with.values().map(|value| value.source().to_owned()).collect(),
        Action::Request(request) if request.is_write() => in_body(request),
        _ => Vec::new(),
    };
    let is_telling = |value: &&str| !value.is_empty() && !value.contains("{{secret:");
    values.iter().map(|value| value.trim()).filter(is_telling).map(str::to_owned).collect()
}

fn in_body(request: &HttpRequest) -> Vec<String> {
    let body = request.body.as_ref().map_or("", Template::source);
    match request.body_syntax() {
        Syntax::Json => (JSON_TOKEN.captures_iter(body))
            .filter(|groups| groups.get(2).is_none())
            .filter_map(|groups| Some(groups.get(1).or(groups.get(3))?.as_str().to_owned()))
            .collect(),
        Syntax::Form => {
            url::form_urlencoded::parse(body.as_bytes()).map(|(_, value)| value.into_owned()).collect()
        }
        Syntax::Xml => body.split('<').filter_map(|tag| Some(tag.split_once('>')?.1.to_owned())).collect(),
        _ => body.lines().map(str::to_owned).collect(),
    }
}

/// The step that saves what the step at `index` enters. Where no write was recorded, it is the next click or key.
fn saving_step(steps: &[Step], index: usize) -> Option<usize> {
    let enabled = || steps.iter().enumerate().skip(index).filter(|(_, step)| !step.disabled);
    let submits = |step: &Step| matches!(step.action, Action::Click { .. } | Action::Press { .. });
    let is_write = |step: &Step| match &step.action {
        Action::Request(request) => request.is_write(),
        _ => writes(step).next().is_some(),
    };
    let in_call = || enabled().skip(1).take_while(|(_, step)| step.depth() > steps[index].depth());
    let found = match &steps[index].action {
        Action::Request(_) => return Some(index),
        Action::Call { .. } => in_call().filter(|(_, step)| is_write(step)).last().or(in_call().last()),
        // A field may send a request of its own, as to see whether its name is free.
        _ => enabled().find(|(_, step)| submits(step) && is_write(step)),
    };
    let found = found.or_else(|| enabled().find(|(_, step)| is_write(step)));
    found.or_else(|| enabled().find(|(_, step)| submits(step))).map(|(at, _)| at)
}
