//! `cuecast map`: a mapping run of every case, whose footprints `cuecast affected` then matches.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{Args, Outcome, Reports, Run, Suite, worst};

#[derive(Deserialize)]
struct Case {
    id: String,
}

pub async fn run(args: Args) -> Result<Outcome> {
    let mut reports = Reports::begin(&args.files)?;
    let outcome = map(args, &mut reports).await;
    reports.end(outcome)
}

async fn map(args: Args, reports: &mut Reports) -> Result<Outcome> {
    let api = args.api()?;
    let suite = Suite::open(args, api, None).await?;
    let cases: Vec<Case> = suite.api.list(&format!("/projects/{}/cases", suite.project.id), None).await?;
    ensure!(!cases.is_empty(), "the project {:?} has no cases. Record one first", suite.project.name);
    let ids: Vec<_> = cases.iter().map(|case| case.id.as_str()).collect();
    suite.run_cases(&ids, ("map", true.into()), reports).await?;
    reports.runs.iter().for_each(Run::print);
    let outcome = worst(&reports.runs);
    if outcome != Outcome::Passed {
        println!("\nOnly the cases that passed were mapped.");
    }
    Ok(outcome)
}
