//! `match_cases`, and what the run tools and their reports have to do with a change.

use serde_json::{Value, json};

use super::Call;
use super::budget::{clip, fitting, size};
use super::views::PAGE_CONTENT;
use crate::changes::{ChangedFile, MAX_DIFF_BYTES, MAX_FILES, WatchedView};
use crate::coverage::{MAX_TERMS, MatchRequest};
use crate::fields::{Field, Fields};
use crate::json_schema::{schema, text};
use crate::{Error, Result};

/// For cases and gaps together. It leaves room for the rest of an 8 KB reply.
const PAGE_BYTES: usize = 5_200;
/// Gaps come first, but never crowd the cases out.
const GAP_BYTES: usize = 2_200;
/// Two findings, each with a long path or text in Chinese.
const REASON_BYTES: usize = 1_000;

pub(super) fn files_schema(description: &str) -> Value {
    let file = json!({
        "path": text("From the repository's root."),
        "lines": text("The changed lines as they are now, e.g. 12-14,40. Default: the whole file."),
        "old_lines": text("The lines that they replace."),
        "functions": {"type": "array", "items": {"type": "string"}, "description": "Names of the changed functions."},
        "status": {"type": "string", "enum": ["modified", "added", "deleted", "renamed", "binary"]},
        "old_path": text("Before a rename."),
        "blob": text("git hash-object PATH"),
        "old_blob": text("git rev-parse BASE:PATH"),
    });
    json!({"type": "array", "items": schema(&["path"], file), "description": description})
}

/// The length is checked with the rest of the diff, which gives better advice.
pub(super) fn diff(field: Field) -> Result<String> {
    field.text_up_to(MAX_DIFF_BYTES * 64)
}

pub(super) fn files(field: Field) -> Result<Vec<ChangedFile>> {
    let file = |fields: &mut Fields| {
        fields.ignore_if_blank("status");
        Ok(ChangedFile {
            path: fields.required("path", Field::text)?,
            lines: fields.optional("lines", Field::text)?,
            old_lines: fields.optional("old_lines", Field::text)?,
            functions: fields.optional("functions", |it| it.list(0, 1_000, Field::text))?.unwrap_or_default(),
            status: fields.optional("status", Field::choice)?.unwrap_or_default(),
            old_path: fields.optional("old_path", Field::text)?,
            blob: fields.optional("blob", Field::text)?,
            old_blob: fields.optional("old_blob", Field::text)?,
        })
    };
    field.list(0, MAX_FILES, |item| item.object(file))
}

/// Keeps the files that fit.
pub(super) fn fit_watched(watched: &mut WatchedView, max_bytes: usize) {
    clip(&mut watched.warning, 400);
    for file in &mut watched.files {
        clip([&mut file.path], 250);
        clip(file.ran.iter_mut().chain(&mut file.never_ran).chain(&mut file.not_observable), max_bytes / 6);
    }
    let shown = fitting(watched.files.iter(), max_bytes).len();
    watched.more_files = Some(watched.files.len() - shown).filter(|&more| more > 0);
    watched.files.truncate(shown);
}

/// How many cases, and how many gaps, have been given.
fn cursor(field: Field) -> Result<(usize, usize)> {
    let counts = |text: String| {
        text.split_once('-').and_then(|(cases, gaps)| cases.parse().ok().zip(gaps.parse().ok()))
    };
    counts(field.text()?).ok_or_else(|| Error::invalid("cursor", "is not a next_cursor of match_cases"))
}

impl Call<'_> {
    pub(super) async fn match_cases(&self, mut arguments: Fields) -> Result<Value> {
        let project = arguments.optional("project_id", Field::id)?;
        let request = MatchRequest {
            diff: arguments.optional("diff", diff)?,
            files: arguments.optional("files", files)?.unwrap_or_default(),
            terms: arguments.optional("terms", |it| it.list(0, MAX_TERMS, Field::text))?.unwrap_or_default(),
        };
        let (cases_given, gaps_given) = arguments.optional("cursor", cursor)?.unwrap_or_default();
        arguments.finish()?;

        let mut found = self.services.coverage.match_cases(self.caller, project.as_ref(), request).await?;
        clip(&mut found.notes, 350);
        let gaps = found.gaps.drain(..).skip(gaps_given).map(|mut gap| {
            clip(
                gap.path.iter_mut().chain(&mut gap.lines).chain(&mut gap.term).chain([&mut gap.reason]),
                400,
            );
            gap
        });
        let gaps = fitting(gaps, if cases_given < found.selected { GAP_BYTES } else { PAGE_BYTES });
        let cases = found.cases.drain(..).skip(cases_given).map(|mut case| {
            clip([&mut case.name], 120);
            clip([&mut case.reason], REASON_BYTES);
            case
        });
        let cases = fitting(cases, PAGE_BYTES.saturating_sub(size(&gaps)));
        let given = (cases_given + cases.len(), gaps_given + gaps.len());
        let has_more = given.0 < found.selected || given.1 < found.total_gaps;
        (found.cases, found.gaps) = (cases, gaps);
        let mut reply = json!(found);
        reply["notice"] = PAGE_CONTENT.into();
        reply["next_cursor"] = has_more.then(|| format!("{}-{}", given.0, given.1)).into();
        Ok(reply)
    }
}
