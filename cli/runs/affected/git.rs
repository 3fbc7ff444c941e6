//! What changed between a branch's start and the working tree. Nothing in the repository is written.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::diff::MAX_FILES;
use crate::os;

/// Each undoes a setting with which a user's git would print something else, or start a program.
const DIFF: [&str; 10] = [
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--find-renames",
    "--full-index",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--inter-hunk-context=0",
    "--submodule=short",
];
const SETTINGS: [&str; 4] =
    ["core.quotePath=false", "core.splitIndex=false", "core.safecrlf=false", "diff.suppressBlankEmpty=false"];

pub struct WorkingTree {
    top: PathBuf,
    pub merge_base: String,
    /// Holds a copy of the index that also lists the untracked files, so that one diff has them, and their renames.
    scratch: TempDir,
}

impl WorkingTree {
    pub fn since(base: &str) -> Result<Self> {
        let top = line(Command::new("git").args(["rev-parse", "--show-toplevel"]))?;
        let git = |args: &[&str]| line(Command::new("git").current_dir(&top).args(args));
        let commit = git(&["rev-parse", "--verify", "--end-of-options", &format!("{base}^{{commit}}")]).ok();
        let commit = commit.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let commit =
            commit.with_context(|| format!("git knows no commit {base:?}. Check the name, or fetch it"))?;
        let merge_base = git(&["merge-base", &commit, "HEAD"]).ok().with_context(|| {
            format!("{base:?} and HEAD share no commit. In a shallow clone, run `git fetch --unshallow`")
        })?;
        let tree =
            Self { top: top.clone().into(), merge_base, scratch: os::private_temp_dir("cuecast-diff-")? };
        let own = |name| git(&["rev-parse", "--git-path", name]).map(|path| tree.top.join(path));
        tree.borrow(own("index")?, own("objects")?)?;
        tree.list_untracked()?;
        Ok(tree)
    }

    pub fn diff(&self, context_lines: u32) -> Result<String> {
        let mut git = self.git();
        git.args(DIFF).arg(format!("--unified={context_lines}")).args([&self.merge_base, "--"]);
        Ok(String::from_utf8_lossy(&output(&mut git)?).into_owned())
    }

    fn borrow(&self, index: PathBuf, objects: PathBuf) -> Result<()> {
        let (copy, info) = (self.scratch.path().join("index"), self.scratch.path().join("objects/info"));
        fs::create_dir_all(&info)?;
        fs::write(info.join("alternates"), objects.as_os_str().as_encoded_bytes())?;
        fs::write(&copy, fs::read(&index).context("cannot read git's index")?)?;
        // By the index's time, git knows which files may have changed just as it was written.
        Ok(File::options().write(true).open(copy)?.set_modified(index.metadata()?.modified()?)?)
    }

    fn list_untracked(&self) -> Result<()> {
        let listed = output(self.git().args(["ls-files", "--others", "--exclude-standard", "-z"]))?;
        // A folder in this list is another repository.
        let files: Vec<_> =
            listed.split_inclusive(|byte| *byte == 0).filter(|path| !path.ends_with(b"/\0")).collect();
        ensure!(
            files.len() <= MAX_FILES,
            "{} files are untracked. Add what is generated to .gitignore",
            files.len()
        );
        if !files.is_empty() {
            let list = self.scratch.path().join("untracked");
            fs::write(&list, files.concat())?;
            let add = [
                "--literal-pathspecs",
                "add",
                "--intent-to-add",
                "--pathspec-file-nul",
                "--pathspec-from-file",
            ];
            output(self.git().args(add).arg(list))?;
        }
        Ok(())
    }

    fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.top).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        git.env("GIT_INDEX_FILE", self.scratch.path().join("index")).env_remove("GIT_DIFF_OPTS");
        git.env("GIT_OBJECT_DIRECTORY", self.scratch.path().join("objects"));
        git
    }
}

fn line(git: &mut Command) -> Result<String> {
    Ok(String::from_utf8(output(git)?)?.trim_end_matches('\n').to_owned())
}

fn output(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("cannot start git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git says: {}", complaint.lines().next().unwrap_or_default());
    Ok(output.stdout)
}
