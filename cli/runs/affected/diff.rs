//! A diff, cut to what the server takes and needs.

use std::cmp::Reverse;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex_lite::Regex;

pub const MAX_FILES: usize = 2000;
const MAX_BYTES: usize = 900_000;
const MAX_WATCHED_LINES: usize = 20_000;
const START: &str = "diff --git ";

static KEY_FILE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)(/\.env[^/]*|/\.npmrc|\.(pem|key))"?( "?b/|$)"#).unwrap());

pub struct Diff {
    files: Vec<FileDiff>,
}

struct FileDiff {
    text: String,
    added_lines: usize,
}

impl Diff {
    /// `bare` is the same diff with no context lines. Its headers stand in for a file that is too long, or holds keys.
    pub fn new(whole: &str, bare: &str) -> Result<Self> {
        let (whole, bare) = (sections(whole), sections(bare));
        ensure!(
            whole.len() <= MAX_FILES,
            "{} files changed, and {MAX_FILES} is the most. Check --base",
            whole.len()
        );
        ensure!(whole.len() == bare.len(), "the working tree changed while it was read. Try again");
        let mut files: Vec<_> = whole
            .iter()
            .map(|text| FileDiff { text: (*text).to_owned(), added_lines: added_lines(text) })
            .collect();
        let mut longest_first: Vec<_> = files.iter_mut().zip(bare).collect();
        longest_first.sort_by_key(|(file, _)| Reverse(file.text.len()));
        let mut bytes: usize = whole.iter().map(|text| text.len()).sum();
        for (file, bare) in longest_first {
            if bytes > MAX_BYTES || holds_keys(bare) {
                let headers = headers(bare);
                bytes = bytes - file.text.len() + headers.len();
                file.text = headers;
            }
        }
        Ok(Self { files })
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub fn text(&self) -> String {
        self.files.iter().map(|file| file.text.as_str()).collect()
    }

    /// As many files as a run can watch, and how many are left out: the longest, which are seldom written by hand.
    pub fn watchable(&self) -> (String, usize) {
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_key(|file| file.added_lines);
        while files.iter().map(|file| file.added_lines).sum::<usize>() > MAX_WATCHED_LINES {
            files.pop();
        }
        (files.iter().map(|file| file.text.as_str()).collect(), self.files.len() - files.len())
    }
}

/// One for each file. A line of a file's content has a prefix, and so cannot start one.
pub fn sections(diff: &str) -> Vec<&str> {
    let is_line_start = |at: &usize| *at == 0 || diff[..*at].ends_with('\n');
    let starts = diff.match_indices(START).map(|(at, _)| at).filter(is_line_start);
    let bounds: Vec<_> = starts.chain([diff.len()]).collect();
    bounds.windows(2).map(|pair| &diff[pair[0]..pair[1]]).collect()
}

pub fn holds_keys(section: &str) -> bool {
    section.lines().next().is_some_and(|first| KEY_FILE.is_match(first))
}

/// The lines after a file's own headers.
pub fn hunk_lines(section: &str) -> impl Iterator<Item = &str> {
    section.lines().skip_while(|line| !line.starts_with("@@ "))
}

fn added_lines(section: &str) -> usize {
    hunk_lines(section).filter(|line| line.starts_with('+')).count()
}

fn headers(section: &str) -> String {
    let kept = section.lines().filter(|line| !line.starts_with(['+', '-', ' ', '\\']));
    // Git follows a hunk's numbers with a line of the file.
    let bare = |line: &str| match line.split_once(" @@").filter(|_| line.starts_with("@@ ")) {
        Some((numbers, _)) => format!("{numbers} @@\n"),
        None => format!("{line}\n"),
    };
    kept.map(bare).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(path: &str, line: &str, count: usize) -> String {
        let lines = format!("+{line}\n").repeat(count);
        format!(
            "diff --git a/{path} b/{path}\nindex 1..2\n--- a/{path}\n+++ b/{path}\n@@ -1,0 +2,{count} @@ {line}\n{lines}"
        )
    }

    #[test]
    fn a_diff_inside_a_changed_file_starts_no_section() {
        let text = file("fix.patch", "diff --git a/x b/x", 2) + &file("购物 车.js", "a", 1);
        let diff = Diff::new(&text, &text).unwrap();
        assert_eq!((diff.file_count(), diff.text()), (2, text));
        assert_eq!(Diff::new("", "").unwrap().file_count(), 0);
    }

    #[test]
    fn only_the_longest_files_are_cut_to_their_headers_or_left_unwatched() {
        let source = file("cart.js", "total()", 3);
        let text = file("package-lock.json", &"x".repeat(40), 30_000) + &source;
        let diff = Diff::new(&text, &text).unwrap();
        let headers = "diff --git a/package-lock.json b/package-lock.json\nindex 1..2\n@@ -1,0 +2,30000 @@\n";
        assert_eq!(diff.text(), format!("{headers}{source}"));
        assert_eq!(diff.watchable(), (source, 1));
    }

    #[test]
    fn the_content_of_a_file_of_keys_is_not_sent() {
        for path in [".env", "web/.env.local", "tls/server.KEY"] {
            let text = file(path, "KEY=hunter2", 1);
            let sent = Diff::new(&text, &text).unwrap().text();
            assert!(sent.contains(path) && !sent.contains("hunter2"), "{sent}");
        }
        assert!(!holds_keys(&file("src/hot.keys.js", "a", 1)));
    }
}
