//! `cuecast playwright`: a case as a Playwright test.

use std::fs;
use std::path::{Path, PathBuf, is_separator};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cuecast_server::wire::{PlaywrightRequest, PlaywrightTest, Project};

use crate::client::lookup::{self, Kind};
use crate::client::retry::RetryingApi;
use crate::client::with_query;
use crate::config::ProjectArgs;
use crate::terminal::errln;

#[derive(clap::Args)]
pub struct Args {
    /// The case's id or name
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    case: String,
    /// The file to write, or a folder to write it in [default: standard output]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The environment to take the base URL, variables and login from [default: the case's own]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    #[command(flatten)]
    project: ProjectArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let api = RetryingApi::new(args.project.url.connection()?, Duration::ZERO)?;
    let id = case_id(&api, &args.case, &args.project).await?;
    let request = PlaywrightRequest { environment: args.env };
    let export: PlaywrightTest = api.get(&with_query(&format!("/cases/{id}/playwright"), &request)?).await?;
    match args.output {
        Some(mut path) => {
            if path.is_dir() || path.to_string_lossy().ends_with(is_separator) {
                fs::create_dir_all(&path).with_context(|| format!("cannot make {}", path.display()))?;
                path.push(Path::new(&export.file_name).file_name().context("the server named no file")?);
                // It may be another case's, or have been edited since.
                ensure!(!path.exists(), "{} exists. To replace it, give it as --output", path.display());
            }
            fs::write(&path, &export.code).with_context(|| format!("cannot write {}", path.display()))?;
            errln!("Wrote {}", path.display());
        }
        None => print!("{}", export.code),
    }
    if !export.needs.is_empty() {
        errln!("To run it, set {}", export.needs.join(", "));
    }
    for gap in &export.unsupported {
        errln!("warning: the test fails until this is written by hand. {gap}");
    }
    export.cautions.iter().for_each(|caution| errln!("warning: {caution}"));
    Ok(())
}

async fn case_id(api: &RetryingApi, wanted: &str, project: &ProjectArgs) -> Result<String> {
    if let Some((case, _)) = lookup::by_id(api, &[Kind::Case], wanted).await? {
        return Ok(case.id);
    }
    let project = project.choose(&api.get::<Vec<Project>>("/projects").await?)?;
    Ok(lookup::by_name(api, &project, &[Kind::Case], wanted).await?.id)
}
