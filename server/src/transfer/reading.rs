//! From a file's bytes to a document, whichever tool wrote it. No refusal quotes the file.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::{Document, FORMAT, SCHEMA, VERSION};
use super::foreign::{self, Foreign};
use super::report::{FileFormat, Item};
use crate::text::{Text, text};
use crate::{Error, Result};

pub(crate) const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_NESTING: usize = 32;
/// Of cases, and of plans, groups and environments.
pub(super) const MAX_ITEMS: usize = 10_000;
pub(super) const MAX_STEPS_IN_ALL: usize = 100_000;
const MAX_NAME_CHARS: usize = 200;

/// Every name that a field within a step or a signed-in check can have.
static FIELD_NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let mut names = HashSet::from(["sensitive".to_owned()]);
    collect_properties(&SCHEMA, &mut names);
    names
});

pub(super) struct Incoming {
    pub format: FileFormat,
    pub document: Document,
    /// For each case of another tool's file. Their passwords are still in their steps.
    pub foreign: Vec<Foreign>,
    pub skipped: Vec<Item>,
}

pub(super) fn refusal(problem: Text) -> Error {
    Error::invalid("file", problem)
}

pub(crate) fn too_large() -> Error {
    refusal(text!("import-too-large", most = MAX_FILE_BYTES >> 20))
}

pub(super) fn read(bytes: &[u8]) -> Result<Incoming> {
    let file = parse(bytes)?;
    let has = |name: &str| file.get(name).is_some();
    if file.get("format").is_some_and(|format| format == FORMAT) {
        own_export(file)
    } else if has("tests") && (has("suites") || has("url")) {
        foreign::side::read(typed(&file)?)
    } else if has("steps") && has("title") {
        foreign::recorder::read(typed(&file)?)
    } else {
        Err(refusal(text!("import-foreign")))
    }
}

fn parse(bytes: &[u8]) -> Result<Value> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let problem =
        |key: &'static str, (line, column): (usize, usize)| refusal(text!(key, line = line, column = column));
    if text.trim().is_empty() {
        return Err(refusal(text!("import-empty")));
    }
    if let Some(at) = too_deep_at(&text).filter(|_| text.trim_start().starts_with(['{', '['])) {
        let (line, column) = place_of(&text, at);
        return Err(refusal(text!("import-too-deep", most = MAX_NESTING, line = line, column = column)));
    }
    let file = serde_json::from_str(&text).map_err(|error| match (error.line(), error.column()) {
        place if error.is_eof() => problem("import-truncated", place),
        (line, column) => {
            let said = error.to_string();
            let cause = said.split(" at line ").next().unwrap_or_default();
            refusal(text!("import-not-json", line = line, column = column, cause = cause))
        }
    })?;
    match text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_damaged) {
        Some(at) => Err(problem("import-bad-encoding", place_of(&text, at))),
        None => Ok(file),
    }
}

fn too_deep_at(json: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    json.bytes().position(|byte| {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = in_string,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })
}

/// Line and column, counted from 1.
fn place_of(text: &str, at: usize) -> (usize, usize) {
    let before = &text[..at];
    (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or_default().chars().count() + 1)
}

fn typed<T: DeserializeOwned>(file: &Value) -> Result<T> {
    serde_path_to_error::deserialize(file).map_err(|error| Error::malformed("file", &error))
}

fn own_export(mut file: Value) -> Result<Incoming> {
    if let Some(version) = file["version"].as_u64().filter(|version| *version > u64::from(VERSION)) {
        return Err(refusal(text!("import-too-new", version = version, known = VERSION)));
    }
    for (list, part) in [("cases", "/steps"), ("plans", "/login/check"), ("environments", "/login/check")] {
        let entries = file.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        entries.filter_map(|entry| entry.pointer_mut(part)).for_each(drop_unknown_fields);
    }
    Ok(Incoming {
        format: FileFormat::CueCast,
        document: typed(&file)?,
        foreign: Vec::new(),
        skipped: Vec::new(),
    })
}

/// A step's own reader is strict in places, since it also reads what programs write by hand.
fn drop_unknown_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_unknown_fields),
        Value::Object(fields) => {
            fields.retain(|name, _| FIELD_NAMES.contains(name));
            fields.values_mut().for_each(drop_unknown_fields);
        }
        _ => {}
    }
}

fn collect_properties(schema: &Value, names: &mut HashSet<String>) {
    names.extend(schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys().cloned()));
    let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(schema.as_array().into_iter().flatten()).for_each(|inner| collect_properties(inner, names));
}

/// A name that the console would accept, from any text.
pub(super) fn clean_name(name: &str) -> String {
    let name: String = name.replace(char::is_control, " ").trim().chars().take(MAX_NAME_CHARS).collect();
    if name.is_empty() { "Untitled".to_owned() } else { name.trim_end().to_owned() }
}

/// For what is added beside a namesake that differs.
pub(super) fn copy_name(name: &str) -> String {
    const MARK: &str = " (imported)";
    name.chars().take(MAX_NAME_CHARS - MARK.len()).chain(MARK.chars()).collect()
}

pub(super) fn at_most(place: impl Into<String>, count: usize, most: usize) -> Result<()> {
    if count > most { Err(Error::invalid(place, text!("must-be-at-most", most = most))) } else { Ok(()) }
}
