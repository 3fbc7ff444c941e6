//! `cuecast run`: runs a case, a group or a plan, for a CI job or a person.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::lookup::{self, Kind};
use crate::suite::{self, Order, Outcome, Reports, Run, Suite};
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
    suite: suite::Args,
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
    let api = args.suite.link()?;
    let (thing, home) = lookup::by_id(&api, &kinds, &args.wanted).await?.unzip();
    let suite = Suite::open(args.suite, api, home.as_deref()).await?;
    let thing = match thing {
        Some(thing) => thing,
        None => lookup::by_name(&suite.api, &suite.project, &kinds, &args.wanted).await?,
    };
    let route = format!("/{}s/{}/runs", thing.kind, thing.id);
    suite.run(vec![Order { title: thing.to_string(), route, case_ids: None, option: None }], reports).await?;
    Ok(suite::worst(&reports.runs))
}

fn print(run: &Run) {
    run.print();
    let Ok(counts) = serde_json::from_value::<BTreeMap<String, u32>>(run.report["counts"].clone()) else {
        return;
    };
    let mut parts: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
    let notes = [(run.healed_steps.len(), "repair"), (run.warning_count(), "warning")];
    parts.extend(notes.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
    let seconds = run.report["duration_ms"].as_f64().unwrap_or_default() / 1000.0;
    println!("\n{} in {seconds:.1} s", parts.join(", "));
}
