//! `cuecast run`: runs a case, a group or a plan, for a CI job or a person.

use anyhow::Result;

use super::{Outcome, Reports, Run, Submission, Suite, worst};
use crate::client::lookup::{self, Kind};
use crate::terminal::counted;

#[derive(clap::Args)]
pub struct Args {
    /// The id or name of a case, a group or a plan. A name may have its groups in front: "Shop / Cart"
    #[arg(value_name = "WHAT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    wanted: String,
    /// Which of them is meant, where they share a name
    #[arg(long)]
    kind: Option<Kind>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    suite: super::Args,
}

pub async fn run(args: Args) -> Result<Outcome> {
    let (mut reports, json) = (Reports::begin(&args.suite.files)?, args.json);
    let outcome = find_and_run(args, &mut reports).await;
    let outcome = reports.end(outcome);
    if json {
        print!("{}", reports.json()?);
    } else {
        reports.runs.iter().for_each(print);
    }
    outcome
}

async fn find_and_run(args: Args, reports: &mut Reports) -> Result<Outcome> {
    let kinds = args.kind.map_or(Kind::ALL.to_vec(), |kind| vec![kind]);
    let api = args.suite.api()?;
    let (runnable, owning_project) = lookup::by_id(&api, &kinds, &args.wanted).await?.unzip();
    let suite = Suite::open(args.suite, api, owning_project.as_deref()).await?;
    let runnable = match runnable {
        Some(runnable) => runnable,
        None => lookup::by_name(&suite.api, &suite.project, &kinds, &args.wanted).await?,
    };
    let route = format!("/{}s/{}/runs", runnable.kind, runnable.id);
    suite.run(vec![Submission { title: runnable.to_string(), route, case_ids: None }], reports).await?;
    Ok(worst(&reports.runs))
}

fn print(run: &Run) {
    run.print();
    let Some(report) = run.report.complete() else { return };
    let mut parts: Vec<_> = report.counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
    let notes = [(run.healed_steps.len(), "repair"), (report.warning_count, "warning")];
    parts.extend(notes.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
    let seconds = report.duration_ms.unwrap_or_default() as f64 / 1000.0;
    println!("\n{} in {seconds:.1} s", parts.join(", "));
}
