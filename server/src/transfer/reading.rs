//! From a file's bytes to a document, whichever tool wrote it. No refusal quotes the file.

use std::pin::pin;

use axum::body::Bytes;
use encoding_rs::{Encoding, UTF_8};
use futures::{Stream, StreamExt};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::budget::Budget;
use super::document::FORMAT;
use super::incoming::Incoming;
use super::json::{self, RawValue};
use super::{foreign, own};
use crate::json::text::too_deep_at;
use crate::text::{Text, text};
use crate::{Error, Result};

pub(crate) const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_NESTING: usize = 32;
const MAX_NAME_CHARS: usize = 200;

/// The top of a file in any of the formats.
#[derive(Deserialize)]
pub(super) struct Outline<'a> {
    #[serde(borrow)]
    format: Option<&'a RawValue>,
    pub version: Option<&'a RawValue>,
    pub settings: Option<&'a RawValue>,
    pub groups: Option<&'a RawValue>,
    pub environments: Option<&'a RawValue>,
    pub plans: Option<&'a RawValue>,
    pub cases: Option<&'a RawValue>,
    // Selenium IDE's.
    pub id: Option<&'a RawValue>,
    pub name: Option<&'a RawValue>,
    pub url: Option<&'a RawValue>,
    pub tests: Option<&'a RawValue>,
    pub suites: Option<&'a RawValue>,
    // The Recorder's.
    pub title: Option<&'a RawValue>,
    pub timeout: Option<&'a RawValue>,
    pub steps: Option<&'a RawValue>,
}

pub(super) fn refusal(problem: Text) -> Error {
    Error::invalid("file", problem)
}

pub(crate) fn too_large() -> Error {
    refusal(text!("import-too-large", most = MAX_FILE_BYTES >> 20))
}

/// Joins an upload's chunks as they arrive, so that it is never held twice.
pub(crate) async fn receive(chunks: impl Stream<Item = Result<Bytes>>) -> Result<Vec<u8>> {
    let (mut chunks, mut file) = (pin!(chunks), Vec::new());
    while let Some(chunk) = chunks.next().await.transpose()? {
        if file.len() + chunk.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        file.extend_from_slice(&chunk);
    }
    file.shrink_to_fit();
    Ok(file)
}

pub(super) fn read(file: Vec<u8>) -> Result<Incoming> {
    let mut budget = Budget::for_file(file.len());
    let text = valid_json(file)?;
    budget.hold(text.len())?;
    let mut incoming = read_any_format(text.trim_start(), budget)?;
    incoming.budget.release(text.len());
    drop(text);
    foreign::gather_passwords(&mut incoming).map(|()| incoming)
}

fn read_any_format(text: &str, budget: Budget) -> Result<Incoming> {
    if !text.starts_with('{') {
        return Err(refusal(text!("import-foreign")));
    }
    let file: Outline = json::outline("file", text)?;
    if file.format.is_some_and(|format| format.get().trim_matches('"') == FORMAT) {
        own::read(&file, budget)
    } else if file.tests.is_some() && file.suites.or(file.url).is_some() {
        foreign::side::read(&file, budget)
    } else if file.steps.and(file.title).is_some() {
        foreign::recorder::read(&file, budget)
    } else {
        Err(refusal(text!("import-foreign")))
    }
}

fn valid_json(file: Vec<u8>) -> Result<String> {
    let (bytes, damaged_at) = in_utf8(file);
    let problem =
        |key: &'static str, (line, column): (usize, usize)| refusal(text!(key, line = line, column = column));
    let first = *bytes.trim_ascii_start().first().ok_or_else(|| refusal(text!("import-empty")))?;
    if let Some(at) = too_deep_at(&bytes, MAX_NESTING).filter(|_| b"{[".contains(&first)) {
        let (line, column) = place_of(&bytes[..at]);
        return Err(refusal(text!("import-too-deep", most = MAX_NESTING, line = line, column = column)));
    }
    serde_json::from_slice::<IgnoredAny>(&bytes).map_err(|error| {
        problem(
            if error.is_eof() { "import-truncated" } else { "import-not-json" },
            (error.line(), error.column()),
        )
    })?;
    let bad_encoding = |before: &[u8]| problem("import-bad-encoding", place_of(before));
    if let Some(at) = damaged_at {
        return Err(bad_encoding(&bytes[..at]));
    }
    String::from_utf8(bytes)
        .map_err(|error| bad_encoding(&error.as_bytes()[..error.utf8_error().valid_up_to()]))
}

/// Without its byte order mark, and with the place where it was not valid UTF-16. UTF-8 is left unchecked, since
/// replacing its bad bytes could triple it.
fn in_utf8(mut file: Vec<u8>) -> (Vec<u8>, Option<usize>) {
    let (encoding, mark) = Encoding::for_bom(&file).unwrap_or((UTF_8, 0));
    if encoding == UTF_8 {
        file.drain(..mark);
        return (file, None);
    }
    let (text, is_damaged) = encoding.decode_without_bom_handling(&file[mark..]);
    let damaged_at = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_damaged);
    let mut bytes = text.into_owned().into_bytes();
    bytes.shrink_to_fit();
    (bytes, damaged_at)
}

/// The line and column that follow `before`, counted from 1.
fn place_of(before: &[u8]) -> (usize, usize) {
    let mut lines = before.rsplit(|byte| *byte == b'\n');
    let last = lines.next().unwrap_or_default();
    let column: usize = last.utf8_chunks().map(|chunk| chunk.valid().chars().count()).sum();
    (lines.count() + 1, column + 1)
}

/// A name that the console would accept, from any text.
pub(super) fn clean_name(name: &str) -> String {
    let start = name.trim_start_matches(|c: char| c.is_control() || c.is_whitespace()).chars();
    let name: String = start.take(MAX_NAME_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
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
