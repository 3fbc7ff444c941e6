//! `cuecast map`: a mapping run of every case, whose footprints `cuecast affected` then matches.

use anyhow::{Result, ensure};

use super::{Args, Outcome, Reports, Run, Suite, worst};

pub async fn run(args: Args) -> Result<Outcome> {
    let mut reports = Reports::begin(&args.files)?;
    let outcome = map(args, &mut reports).await;
    reports.end(outcome)
}

async fn map(args: Args, reports: &mut Reports) -> Result<Outcome> {
    let api = args.api()?;
    let mut suite = Suite::open(args, api, None).await?;
    let cases = suite.api.cases(&suite.project.id, None).await?;
    ensure!(!cases.is_empty(), "the project {:?} has no cases. Record one first", suite.project.name);
    let ids: Vec<_> = cases.into_iter().map(|case| case.id).collect();
    suite.options.map = true;
    suite.run_cases(&ids, reports).await?;
    reports.runs.iter().for_each(Run::print);
    let outcome = worst(&reports.runs);
    if outcome != Outcome::Passed {
        println!("\nOnly the cases that passed were mapped.");
    }
    Ok(outcome)
}
