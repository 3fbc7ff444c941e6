//! The check of a downloaded file. The server turns the file into text, which keeps parsers out of the wasm.

use cuecast_protocol::{
    Failure, FailureKind, FileText, FileView, MAX_FILE_BYTES, Template, Text, contains_whole, text,
};
use regex_lite::Regex;

use super::StepRun;
use crate::host::{Download, DownloadState, Host, put};
use crate::page::AttemptError;

const MAX_FILE_MB: u32 = (MAX_FILE_BYTES >> 20) as u32;

pub(super) struct ExpectedFile<'a> {
    pub text: &'a Template,
    pub name: Option<&'a Template>,
    pub min_bytes: Option<u32>,
    pub max_bytes: Option<u32>,
}

/// The file that a check failed on. It holds no secret.
pub struct FailedFile {
    pub name: String,
    pub contents: Vec<u8>,
}

/// A complete download, and why it does not pass.
struct Rejected {
    download: Download,
    bytes: u64,
    failure: Failure,
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn check_download(
        &self,
        expected: ExpectedFile<'_>,
        awaited: Text,
    ) -> Result<(), Failure> {
        let mut rejected = None;
        let result =
            self.until(awaited, async || self.try_newest_download(&expected, &mut rejected).await).await;
        if let Some(rejected) = rejected.filter(|_| result.is_err() && self.recording().is_none()) {
            self.mark_checked(&rejected.download);
            self.keep_file(rejected).await;
        }
        result
    }

    /// A file that fails is not read again, but the step goes on waiting, since a newer one may come.
    async fn try_newest_download(
        &self,
        expected: &ExpectedFile<'_>,
        rejected: &mut Option<Rejected>,
    ) -> Result<(), AttemptError> {
        let download = self.page.host.newest_download().await?;
        rejected.take_if(|rejected| Some(&rejected.download) != download.as_ref());
        if let Some(Rejected { failure, .. }) = rejected {
            return Err(AttemptError::Retry(failure.clone()));
        }
        let download = download.ok_or_else(|| not_yet(text!("found-no-download")))?;
        let bytes = self.size_when_ready(&download)?;
        let outcome = self.compare(&download, bytes, expected).await;
        match &outcome {
            Ok(()) => {
                self.log(text!("log-download-checked", name = &download.name, bytes = bytes));
                self.mark_checked(&download);
            }
            Err(AttemptError::Retry(failure) | AttemptError::Fatal(failure)) => {
                let is_verdict = failure.kind == FailureKind::Assertion;
                *rejected = is_verdict.then(|| Rejected { download, bytes, failure: failure.clone() });
            }
        }
        outcome
    }

    fn mark_checked(&self, download: &Download) {
        let mut activity = self.page.activity();
        activity.checked_download = Some((download.id, activity.step.began_at));
    }

    fn size_when_ready(&self, Download { id, name, url, state }: &Download) -> Result<u64, AttemptError> {
        // Otherwise a second export that brings nothing would pass on the first one's file.
        let is_stale = {
            let activity = self.page.activity();
            activity
                .checked_download
                .is_some_and(|(checked, at)| checked == *id && at != activity.step.began_at)
        };
        if is_stale {
            return Err(not_yet(text!("found-download-checked", name = name)));
        }
        // A data URL has no origin, and only a page of the job can have made it.
        if !url.starts_with("data:") {
            self.page.admit(url)?;
        }
        match state {
            DownloadState::Complete { bytes } => Ok(*bytes),
            DownloadState::Unfinished => Err(not_yet(text!("found-download-unfinished", name = name))),
            DownloadState::Failed(cause) => {
                Err(not_yet(text!("found-download-failed", name = name, cause = cause)))
            }
        }
    }

    async fn compare(
        &self,
        download: &Download,
        bytes: u64,
        expected: &ExpectedFile<'_>,
    ) -> Result<(), AttemptError> {
        let name = &download.name;
        if let Some(pattern) = expected.name.map(|pattern| self.page.expand(pattern)).transpose()?
            && !name_fits(name, &pattern)
        {
            let failure = Failure::new(FailureKind::Assertion, text!("found-download-name", name = name));
            return Err(AttemptError::Retry(failure.with_values(pattern, name)));
        }
        let sizes = expected.min_bytes.map_or(0, u64::from)..=expected.max_bytes.map_or(u64::MAX, u64::from);
        if !sizes.contains(&bytes) {
            return Err(not_yet(text!("found-download-size", name = name, bytes = bytes)));
        }
        match self.page.expand(expected.text)? {
            wanted if wanted.trim().is_empty() => Ok(()),
            wanted => self.compare_text(download, bytes, &wanted).await,
        }
    }

    async fn compare_text(&self, download: &Download, bytes: u64, wanted: &str) -> Result<(), AttemptError> {
        let name = &download.name;
        let file_text = match bytes > MAX_FILE_BYTES as u64 {
            true => FileText::Unreadable(text!("file-too-large", most = MAX_FILE_MB)),
            false => {
                let contents = self.page.host.read_download(download.id).await?;
                self.text_of(name, &contents, view_for(name)).await?
            }
        };
        match file_text {
            FileText::Read { text, is_workbook } if holds(&text, is_workbook, wanted) => Ok(()),
            FileText::Read { text, .. } => {
                let actual = self.excerpt_near(&spaced(&text), wanted);
                let finding = text!("found-download-text", name = name, actual = &actual);
                let failure = Failure::new(FailureKind::Assertion, finding);
                Err(AttemptError::Retry(failure.with_values(self.excerpt(wanted), actual)))
            }
            FileText::Unreadable(cause) => {
                let message = text!("failed-download-unreadable", name = name, cause = cause);
                Err(Failure::new(FailureKind::Assertion, message).into())
            }
        }
    }

    async fn text_of(&self, name: &str, contents: &[u8], view: FileView) -> Result<FileText, AttemptError> {
        put(self.page.host, view.path(), contents).await.map_err(|cause| {
            AttemptError::retry(
                FailureKind::Browser,
                text!("found-download-unread", name = name, cause = cause),
            )
        })
    }

    async fn keep_file(&self, Rejected { download: Download { id, name, .. }, bytes, .. }: Rejected) {
        if bytes > MAX_FILE_BYTES as u64 {
            return self.log(text!("log-file-too-large", most = MAX_FILE_MB));
        }
        let Ok(contents) = self.page.host.read_download(id).await else { return };
        if self.is_free_of_secrets(&name, &contents).await {
            self.trace().file = Some(FailedFile { name, contents });
        } else {
            self.log(text!("log-file-withheld"));
        }
    }

    /// A file that cannot be searched counts as free only in a job that has no secret.
    async fn is_free_of_secrets(&self, name: &str, contents: &[u8]) -> bool {
        let redactor = self.page.values.borrow().redactor().clone();
        match self.text_of(name, contents, view_for(name)).await {
            Ok(FileText::Read { text, .. }) if self.page.redact(&text) == text => {}
            Ok(FileText::Unreadable(_)) => return redactor.is_empty(),
            _ => return false,
        }
        redactor.is_empty()
            || matches!(
                self.text_of(name, contents, FileView::Source).await,
                Ok(FileText::Read { text, .. }) if !redactor.holds_secret(&text)
            )
    }
}

fn not_yet(finding: Text) -> AttemptError {
    AttemptError::retry(FailureKind::Assertion, finding)
}

fn view_for(name: &str) -> FileView {
    let name = name.to_ascii_lowercase();
    if name.ends_with(".csv") || name.ends_with(".tsv") { FileView::Csv } else { FileView::Text }
}

/// `*` stands for any text.
fn name_fits(name: &str, pattern: &str) -> bool {
    let parts: Vec<_> = pattern.trim().split('*').map(regex_lite::escape).collect();
    Regex::new(&format!("^{}$", parts.join(".*"))).is_ok_and(|pattern| pattern.is_match(name))
}

fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        spaced.extend([if spaced.is_empty() { "" } else { " " }, word]);
    }
    spaced
}

/// `wanted` may run over several cells, with spaces between them or written as a line of CSV.
fn holds(text: &str, is_workbook: bool, wanted: &str) -> bool {
    // A workbook has no commas between its cells, so `1,188.50` is one number there.
    let may_be_csv = !is_workbook || wanted.contains(char::is_alphabetic);
    let holds_cells = |&delimiter: &char| {
        let cells = as_cells(wanted, delimiter);
        !cells.trim().is_empty() && contains_whole(text, &cells)
    };
    contains_whole(&spaced(text), &spaced(wanted)) || (may_be_csv && [',', ';', '|'].iter().any(holds_cells))
}

/// A part of a line of CSV, in the form that [`FileText`] has.
fn as_cells(line: &str, delimiter: char) -> String {
    let mut is_quoted = false;
    let cells = line.split(|character| {
        is_quoted ^= character == '"';
        character == delimiter && !is_quoted
    });
    let unquoted = |cell: &str| match cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) => spaced(&inside.replace("\"\"", "\"")),
        None => spaced(cell),
    };
    cells.map(unquoted).collect::<Vec<_>>().join("\t")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_fit_its_whole_pattern() {
        let fits = |pattern| name_fits("订单 (7).csv", pattern);
        assert_eq!(
            ["*.csv", "订单 (*).csv", "*", "订单", "*.cs", "订单 (7)xcsv"].map(fits),
            [true, true, true, false, false, false]
        );
    }

    #[test]
    fn text_is_found_in_one_cell_or_across_several_and_a_number_only_whole() {
        let text = "Smith, Ann\t1\t188.50\nBob\t\t2,300.00";
        for wanted in ["188.50", "Ann 1  188.50", "\"Smith, Ann\",1,188.50", "Bob;;2,300.00", "1,188.50"] {
            assert!(holds(text, false, wanted), "{wanted}");
        }
        for wanted in ["88.50", "Ann,1,18", "300.00", "Bob,2", "Smith,Ann", "\"\""] {
            assert!(!holds(text, false, wanted), "{wanted}");
        }
        assert!(holds(text, true, "Ann,1") && !holds(text, true, "1,188.50"));
    }
}
