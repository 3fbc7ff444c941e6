//! A text file of the user's, saved back in the form in which they keep it.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::os;

const BOM: &str = "\u{feff}";
const MAX_LINKS: usize = 40;

pub struct UserFile {
    /// Where any symbolic links lead, so that saving keeps them.
    path: PathBuf,
    stored: Option<String>,
    /// With no byte order mark, and with `\n` where the file has `\r\n` throughout.
    pub text: String,
}

impl UserFile {
    /// A file that does not exist is empty.
    pub fn read(path: PathBuf) -> Result<Self> {
        let path = link_target(std::path::absolute(path)?)?;
        let stored = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read {}", path.display()))?),
        };
        let text = stored.as_deref().unwrap_or_default().trim_start_matches(BOM);
        let text = if uses_crlf(text) { text.replace("\r\n", "\n") } else { text.to_owned() };
        Ok(Self { path, stored, text })
    }

    pub fn replaced(self, text: &str) -> Self {
        Self { text: text.to_owned(), ..self }
    }

    /// Saving replaces the file, which its own permissions would not prevent.
    pub fn check_writable(&self) -> Result<()> {
        ensure!(!self.path.metadata().is_ok_and(|file| file.permissions().readonly()), "{self} is read-only");
        Ok(())
    }

    /// Whether it is in a git working tree and not ignored there, as in a repository of dotfiles.
    pub fn could_be_committed(&self) -> bool {
        let mut git = Command::new("git");
        git.current_dir(self.path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&self.path));
        let answer = git.args(["check-ignore", "--quiet", "--"]).arg(&self.path).output();
        answer.is_ok_and(|answer| answer.status.code() == Some(1))
    }

    /// Writes all of it or nothing, for the user alone to read. Returns a line that says what happened.
    pub fn save(&self) -> Result<String> {
        let stored = self.stored.as_deref().unwrap_or_default();
        let mark = if stored.starts_with(BOM) { BOM } else { "" };
        let line_end = if uses_crlf(stored) { "\r\n" } else { "\n" };
        let contents = format!("{mark}{}", self.text.replace('\n', line_end));
        write_privately(&self.path, &contents).with_context(|| format!("cannot write {self}"))?;
        let outcome = match &self.stored {
            None => "created",
            Some(stored) if *stored == contents => "up to date",
            Some(_) => "updated",
        };
        Ok(format!("{self} ({outcome})"))
    }
}

impl fmt::Display for UserFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(out)
    }
}

fn uses_crlf(text: &str) -> bool {
    text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count()
}

/// Unlike `canonicalize`, this also follows a link to a file that is yet to be made.
fn link_target(mut path: PathBuf) -> Result<PathBuf> {
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    bail!("{} is a loop of links", path.display())
}

fn write_privately(path: &Path, contents: &str) -> Result<()> {
    let folder = path.parent().context("it is not a file")?;
    os::create_private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
