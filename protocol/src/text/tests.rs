use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fluent_syntax::{ast, parser, serializer};
use proc_macro2::{TokenStream, TokenTree};

use super::catalogue::sources;
use super::*;
use crate::redact::Redactor;
use crate::{MASK, PlainSecret, text};

type Names = BTreeSet<String>;

const SOURCE_FOLDERS: [&str; 5] = ["cli", "extension", "protocol", "runner-wasm", "server/src"];

/// Each key, with the arguments that its message uses.
fn messages(language: Language) -> BTreeMap<String, Names> {
    let mut messages = BTreeMap::new();
    for entry in sources(language).flat_map(|source| parser::parse(source).unwrap().body) {
        let ast::Entry::Message(mut message) = entry else { continue };
        let key = message.id.name.to_owned();
        message.comment = None;
        let written = serializer::serialize(&ast::Resource { body: vec![ast::Entry::Message(message)] });
        let name = |rest: &str| rest.chars().take_while(|c| c.is_ascii_lowercase() || *c == '_').collect();
        let arguments = written.split('$').skip(1).map(name).filter(|name: &String| !name.is_empty());
        assert!(messages.insert(key.clone(), arguments.collect()).is_none(), "{key} is defined twice");
    }
    messages
}

/// The contents of the product's files that have one of these extensions.
fn code(extensions: &[&str]) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (mut paths, mut files) = (SOURCE_FOLDERS.map(|folder| root.join(folder)).to_vec(), Vec::new());
    while let Some(path) = paths.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            paths.extend(entries.map(|entry| entry.unwrap().path()));
        } else if extensions.iter().any(|wanted| path.extension().is_some_and(|its| its == *wanted)) {
            files.push(fs::read_to_string(path).unwrap());
        }
    }
    files
}

/// Each `text!`, `t!` and `done` whose keys are written out, with the arguments that it passes.
fn calls(code: TokenStream, found: &mut Vec<(String, Names)>) {
    let tokens: Vec<_> = code.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        calls(group.stream(), found);
        let callee: Vec<_> = tokens[at.saturating_sub(2)..at].iter().map(ToString::to_string).collect();
        let inside: Vec<_> = group.stream().into_iter().map(|token| token.to_string()).collect();
        let parts: Vec<_> = inside.split(|token| token == ",").collect();
        let key = match callee.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["text", "!"] => parts.first(),
            ["t", "!"] | [.., "done"] => parts.get(1),
            _ => None,
        };
        let named = parts.iter().filter(|part| part.get(1).is_some_and(|token| token == "="));
        let names: Names = named.map(|part| part[0].clone()).collect();
        match key.map(|key| (key.len(), key.first().map_or("", String::as_str), key.join(" "))) {
            Some((1, key, _)) if key.starts_with('"') => {
                found.push((key.trim_matches('"').to_owned(), names))
            }
            Some((_, "if" | "match", choice)) => {
                let keys = choice.split('"').skip(1).step_by(2).filter(|key| key.contains('-'));
                found.extend(keys.map(|key| (key.to_owned(), names.clone())));
            }
            _ => {}
        }
    }
}

#[test]
fn neither_catalogue_lacks_a_key_or_an_argument_of_the_other() {
    let [english, chinese] = Language::ALL.map(messages);
    let keys = english.keys().chain(chinese.keys());
    let differing: BTreeSet<_> = keys.filter(|key| english.get(*key) != chinese.get(*key)).collect();
    assert!(differing.is_empty(), "{differing:?}");
}

#[test]
fn every_key_in_the_code_has_a_message_and_is_given_its_arguments() {
    let (messages, mut found) = (messages(Language::English), Vec::new());
    code(&["rs"]).iter().for_each(|file| calls(file.parse().unwrap(), &mut found));
    assert!(found.len() > 500);
    found.retain(|(key, given)| messages.get(key) != Some(given));
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn every_message_is_used() {
    let code = code(&["rs", "js", "html"]).concat();
    let catalogue: String = sources(Language::English).collect();
    let quoted = code.split(['"', '\'', '`']).chain(catalogue.split(['{', '}']).map(str::trim));
    let written: BTreeSet<_> = quoted.filter(|text| !text.contains(' ')).collect();
    let computed: Vec<_> =
        written.iter().filter_map(|text| Some(&text[..=text.find("-{").or(text.find("-${"))?])).collect();
    let mut unused = messages(Language::English);
    unused.retain(|key, _| {
        !written.contains(key.as_str()) && !computed.iter().any(|start| key.starts_with(start))
    });
    assert!(unused.is_empty(), "{:?}", unused.keys());
}

#[test]
fn a_stored_sentence_reads_the_same_in_every_language() {
    let stored: Text = serde_json::from_str(r#""The page did not load.""#).unwrap();
    assert_eq!(Language::ALL.map(|language| stored.say(language)), ["The page did not load."; 2]);
}

#[test]
fn a_message_is_stored_as_its_key_and_arguments() {
    let stored = r#"{"key":"join-and","with":{"first":"2","second":{"key":"join-comma","with":{"first":3,"second":0.5}}}}"#;
    let text = text!("join-and", first = "2", second = text!("join-comma", first = 3, second = 0.5));
    assert_eq!(serde_json::to_string(&text).unwrap(), stored);
    assert_eq!(serde_json::from_str::<Text>(stored).unwrap(), text);
    assert_eq!(Language::ALL.map(|language| text.say(language)), ["2 and 3, 0.5", "2和3、0.5"]);
}

#[test]
fn a_long_list_keeps_its_order_and_can_be_read_back() {
    let parts: Vec<_> = (0..500).map(|part| part.to_string()).collect();
    let stored = serde_json::to_string(&Text::join("join-sentences", &parts)).unwrap();
    assert_eq!(serde_json::from_str::<Text>(&stored).unwrap().to_string(), parts.join(" "));
}

#[test]
fn a_secret_is_masked_in_every_argument_and_never_in_a_key() {
    let secret = "pa\"ss{ $word }";
    let redactor = Redactor::new(&[secret, "join-clauses"].map(PlainSecret::new));
    let mut text = Text::join("join-clauses", [secret, "b", secret]);
    text.texts_mut().into_iter().for_each(|text| redactor.redact_in_place(text));
    assert_eq!(text.to_string(), format!("{MASK}; b; {MASK}"));
}

#[test]
fn a_message_of_a_newer_release_shows_its_key_and_arguments() {
    let text: Text =
        serde_json::from_str(r#"{"key":"row-missing","with":{"name":"Birch","rows":2}}"#).unwrap();
    assert_eq!(text.to_string(), "row-missing name=Birch rows=2");
}

#[test]
fn a_regional_tag_finds_its_language() {
    let found = ["zh_TW", "EN-gb", "fr"].map(Language::for_tag);
    assert_eq!(found, [Some(Language::Chinese), Some(Language::English), None]);
}
