//! The files that a CI system reads. They are written however the command ends.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cuecast_server::wire::Project;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Outcome, Run, junit};
use crate::terminal::errln;

#[derive(Clone, Default, clap::Args)]
pub struct Files {
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json_report: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Reports {
    pub(super) outcome: Outcome,
    /// What ended the command early.
    pub(super) error: Option<String>,
    #[serde(serialize_with = "id_and_name")]
    pub(super) project: Option<Project>,
    pub runs: Vec<Run>,
    #[serde(skip)]
    files: Files,
}

impl Reports {
    /// Finds out now if a file cannot be written, and leaves none that an earlier command wrote.
    pub fn begin(files: &Files) -> Result<Self> {
        for path in [&files.junit, &files.json_report].into_iter().flatten() {
            write(path, "")?;
            if path.symlink_metadata()?.is_file() {
                fs::remove_file(path)?;
            }
        }
        Ok(Self {
            outcome: Outcome::Error,
            error: None,
            project: None,
            runs: Vec::new(),
            files: files.clone(),
        })
    }

    /// Writes the files, and hands `outcome` on.
    pub fn end(&mut self, outcome: Result<Outcome>) -> Result<Outcome> {
        self.outcome = *outcome.as_ref().unwrap_or(&Outcome::Error);
        self.error = outcome.as_ref().err().map(|error| format!("{error:#}"));
        match (self.save(), outcome) {
            (Ok(()), outcome) => outcome,
            (Err(error), Ok(Outcome::Passed)) => Err(error),
            (Err(error), outcome) => {
                errln!("error: {error:#}");
                outcome
            }
        }
    }

    pub fn json(&self) -> Result<String> {
        // It may go to a log, where CI systems obey `##[error]` and the like. A JSON reader gets the same text.
        Ok(serde_json::to_string_pretty(self)?.replace("##", r"#\u0023") + "\n")
    }

    fn save(&self) -> Result<()> {
        let junit = self.files.junit.iter().try_for_each(|path| write(path, &junit::xml(self)?));
        self.files.json_report.iter().try_for_each(|path| write(path, &self.json()?)).and(junit)
    }
}

fn id_and_name<S: Serializer>(project: &Option<Project>, serializer: S) -> Result<S::Ok, S::Error> {
    project.as_ref().map(|project| json!({"id": project.id, "name": project.name})).serialize(serializer)
}

fn write(path: &Path, text: &str) -> Result<()> {
    let folder_made = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder_made
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;
    use serde_json::Value;

    use super::*;

    #[test]
    fn the_json_gives_a_ci_system_no_command_and_keeps_its_text() {
        const TEXT: &str = "##[error]a ###vso[task.complete]b";
        let mut reports = Reports::begin(&Files::default()).unwrap();
        reports.end(Err(anyhow!(TEXT))).ok();
        let json = reports.json().unwrap();
        assert!(!json.contains("##"), "{json}");
        assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["error"], TEXT);
    }
}
