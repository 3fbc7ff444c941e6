//! `cuecast import` and `cuecast export`.

pub mod playwright;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cuecast_server::wire::{Fate, ImportOptions, ImportReport, ImportedItem, OnConflict, Project, Remark};

use crate::client::{Api, with_query};
use crate::config::ProjectArgs;
use crate::terminal::{counted, errln, outln};

/// The server's own limit. It would hang up on a larger file before its refusal could be read.
const MAX_FILE_MEGABYTES: u64 = 64;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Chrome DevTools Recorder files, Selenium IDE projects or exports. Each is imported whole or not at all
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    project: ProjectArgs,
    /// For what differs from the project's: keep that, replace it, or add the file's as a copy
    #[arg(long, default_value = "keep", value_parser = on_conflict())]
    on_conflict: OnConflict,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print each file's result as one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    #[command(flatten)]
    project: ProjectArgs,
    /// Write this file, and not standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn on_conflict() -> impl TypedValueParser<Value = OnConflict> {
    PossibleValuesParser::new(["keep", "replace", "copy"]).try_map(|name| serde_json::from_value(name.into()))
}

async fn open(args: &ProjectArgs) -> Result<(Api, Project)> {
    let api = Api::new(args.url.connection()?)?;
    let project = args.choose(&api.get::<Vec<Project>>("/projects").await?)?;
    Ok((api, project))
}

pub async fn import(args: ImportArgs) -> Result<()> {
    let (api, project) = open(&args.project).await?;
    let options = ImportOptions { on_conflict: Some(args.on_conflict), dry_run: args.dry_run };
    let path = with_query(&format!("/projects/{}/import", project.id), &options)?;
    let mut refused = 0;
    for file in &args.files {
        let sent = async { api.post_file::<ImportReport>(&path, read(file)?).await };
        match sent.await.with_context(|| format!("nothing was imported from {}", file.display())) {
            Ok(report) if args.json => outln!("{}", serde_json::to_string(&report)?),
            Ok(report) => print(&report, file, &project),
            Err(error) if args.files.len() == 1 => return Err(error),
            Err(error) => {
                errln!("error: {error:#}");
                refused += 1;
            }
        }
    }
    ensure!(refused == 0, "{refused} of the {} files could not be imported", args.files.len());
    Ok(())
}

fn read(file: &Path) -> Result<Vec<u8>> {
    ensure!(file.metadata()?.len() <= MAX_FILE_MEGABYTES << 20, "it is larger than {MAX_FILE_MEGABYTES} MB");
    Ok(std::fs::read(file)?)
}

pub async fn export(args: ExportArgs) -> Result<()> {
    let (api, project) = open(&args.project).await?;
    let json = api.get_file(&format!("/projects/{}/export", project.id)).await?;
    if json.len() as u64 > MAX_FILE_MEGABYTES << 20 {
        eprintln!("warning: the export is larger than the {MAX_FILE_MEGABYTES} MB that an import takes");
    }
    match args.output {
        Some(file) => std::fs::write(&file, json).with_context(|| format!("cannot write {}", file.display())),
        None => Ok(std::io::stdout().write_all(&json)?),
    }
}

fn print(report: &ImportReport, file: &Path, project: &Project) {
    let verb = if report.dry_run { "Would import" } else { "Imported" };
    outln!("{verb} {} into {}", file.display(), project.name);
    for ImportedItem { kind, name, id, outcome, remarks } in &report.items {
        let id = id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        outln!("  {:9} {kind} \"{name}\"{id}", outcome.to_string());
        for remark in remarks {
            outln!("    {} {}{}", if remark.blocks { "!" } else { "-" }, place(remark), remark.message);
        }
    }
    let count = |test: fn(&ImportedItem) -> bool| {
        Some(report.items.iter().filter(|item| test(item)).count()).filter(|it| *it > 0)
    };
    if let Some(count) = count(ImportedItem::is_blocked) {
        outln!(
            "{} cannot run until what is marked ! has been dealt with in the console.",
            counted(count, "item")
        );
    }
    if let Some(count) = count(|item| item.outcome == Fate::Differs) {
        outln!(
            "The project keeps its own version of {}. To take the file's, pass --on-conflict replace or copy.",
            counted(count, "item")
        );
    }
    if !report.origins_to_allow.is_empty() {
        outln!(
            "An admin must allow these origins in the project's settings: {}",
            report.origins_to_allow.join(", ")
        );
    }
}

fn place(remark: &Remark) -> String {
    match (remark.step, remark.position) {
        (Some(step), Some(position)) => format!("step {step} (no. {position} in the file): "),
        (Some(step), None) => format!("step {step}: "),
        (None, Some(position)) => format!("no. {position} in the file: "),
        (None, None) => String::new(),
    }
}
