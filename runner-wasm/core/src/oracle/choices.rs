//! What a write asks for where one path serves several actions: its fields, and the values of those that decide.

use cuecast_elements::dom::fnv;
use cuecast_protocol::RequestOutcome;
use serde_json::Value;

use super::wording::{any_among, is_among, words_of};

/// The last word of a deciding field's name, but for an `id` or `code` after it.
const DECIDING_WORDS: &str = "action act op operation cmd command do fn func function method intent event eventtarget \
    type kind mode status state stage decision result verdict outcome resolution transition task";
/// The fields in which frameworks put their CSRF tokens.
const TOKEN_FIELDS: &str =
    "csrfmiddlewaretoken csrf_token _csrf _token authenticity_token __RequestVerificationToken";
const DELETING_WORDS: &str = "delete del remove destroy";
const MAX_CHOICES: usize = 500;
/// A case keeps this many of a write's, those with values first.
pub const MAX_KEPT_CHOICES: usize = 24;
const MAX_VALUE_CHARS: usize = 60;
const MAX_DEPTH: usize = 4;

#[derive(Clone, Debug)]
pub struct Choice {
    pub name: String,
    /// Empty for a field whose value is mere data. It counts by being there, as a submit button's name does.
    pub value: String,
}

impl Choice {
    fn new(name: &str, value: &str, is_deciding: bool) -> Self {
        Self { name: name.to_owned(), value: if is_deciding { value.to_owned() } else { String::new() } }
    }

    /// As [`cuecast_protocol::RequestOutcome::choices`] keeps it.
    pub fn digest(&self) -> u32 {
        (fnv(self.name.bytes()) & 0xffff_0000) | (fnv(self.value.bytes()) >> 16)
    }
}

pub fn is_same_field(one: u32, other: u32) -> bool {
    one >> 16 == other >> 16
}

/// Whether a write may be about one record: by its path, or by any field of its query or body that holds data. A
/// deletion is, even if nothing that was read of it says which.
pub fn may_name_record(write: &RequestOutcome) -> bool {
    let digest = |name: &str| Choice::new(name, "", false).digest();
    let is_data = |choice: &u32| {
        choice & 0xffff == digest("") & 0xffff && TOKEN_FIELDS.split(' ').all(|name| digest(name) != *choice)
    };
    write.path.split('/').any(|segment| segment == "*")
        || write.choices.iter().any(is_data)
        || any_among(&words_of(&write.to_string()), DELETING_WORDS)
}

/// `pairs` are those of the query and of a form.
pub fn among(path: &str, pairs: &[(String, String)], json: &Value) -> Vec<Choice> {
    let segments: Vec<_> = path.split('/').collect();
    // A number in a path is an id, except in `/status/2`.
    let in_path = segments
        .windows(2)
        .filter(|pair| pair[1].parse::<i8>().is_ok() && is_among(pair[0], "status state stage"));
    let mut choices: Vec<_> = in_path.map(|pair| Choice::new(pair[0], pair[1], true)).collect();
    let named = pairs.iter().filter(|(name, _)| is_wording(name)).take(MAX_CHOICES);
    choices.extend(named.map(|(name, value)| Choice::new(name, value, decides(name, value))));
    add_from_json(json, "", MAX_DEPTH, &mut choices);
    choices.sort_by_key(|choice| (choice.value.is_empty(), !choice.name.starts_with('_')));
    choices
}

fn add_from_json(value: &Value, name: &str, depth: usize, choices: &mut Vec<Choice>) {
    match value {
        _ if choices.len() >= MAX_CHOICES => {}
        Value::Object(fields) if depth > 0 => {
            let named = fields.iter().filter(|(name, _)| is_wording(name));
            named.for_each(|(name, value)| add_from_json(value, name, depth - 1, choices));
        }
        // The items of a batch are calls, where those of a field are data.
        Value::Array(calls) if name.is_empty() && depth > 0 => {
            calls.iter().for_each(|call| add_from_json(call, name, depth - 1, choices));
        }
        Value::String(query) if name == "query" && query.trim_start().starts_with("mutation") => {
            choices
                .extend(mutated_fields(query).into_iter().map(|field| Choice::new("mutation", field, true)));
        }
        Value::String(text) => choices.push(Choice::new(name, text, decides(name, text))),
        Value::Bool(_) | Value::Number(_) => {
            let text = value.to_string();
            choices.push(Choice::new(name, &text, value.is_boolean() || decides(name, &text)));
        }
        _ if name.is_empty() => {}
        _ => choices.push(Choice::new(name, "", false)),
    }
}

/// The fields at the root of a GraphQL mutation, without their aliases.
pub fn mutated_fields(query: &str) -> Vec<&str> {
    let (mut fields, mut braces, mut parentheses) = (Vec::new(), 0, 0);
    for piece in query.split_inclusive(['{', '}', '(', ')']) {
        if (braces, parentheses) == (1, 0) {
            let words = piece.split(|each: char| each.is_whitespace() || ",{}()".contains(each));
            fields.extend(
                words
                    .filter_map(|word| word.rsplit(':').next())
                    .filter(|word| word.starts_with(char::is_alphabetic)),
            );
        }
        match piece.chars().next_back() {
            Some('(') => parentheses += 1,
            Some(')') => parentheses -= 1,
            Some('{') if parentheses == 0 => braces += 1,
            Some('}') if parentheses == 0 && braces == 1 => break,
            Some('}') if parentheses == 0 => braces -= 1,
            _ => {}
        }
    }
    fields
}

fn decides(name: &str, value: &str) -> bool {
    let mut words = words_of(name);
    words.pop_if(|last| is_among(last, "id code"));
    words.last().is_some_and(|word| is_among(word, DECIDING_WORDS))
        && (value.parse::<i8>().is_ok() || is_wording(value))
}

/// Ids and tokens have more digits.
fn is_wording(text: &str) -> bool {
    text.chars().count() <= MAX_VALUE_CHARS
        && text.contains(char::is_alphabetic)
        && text.matches(char::is_numeric).count() <= 2
}
