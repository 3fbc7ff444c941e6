//! `cuecast affected`: finds the cases that a branch's changes touch, and runs them watching the changed lines.

mod diff;
mod git;
mod print;
mod terms;
mod watched;

use std::collections::HashSet;

use anyhow::Result;
use cuecast_server::wire::{GapKind, MatchRequest, Matches, ProjectId, WatchedView};
use serde::Serialize;

use self::diff::Diff;
use self::git::WorkingTree;
use super::{Outcome, Reports, Run, Suite, worst};
use crate::terminal::counted;

const MAX_TERMS: usize = 100;
/// With these the server finds a change in a footprint that is older than the base.
const CONTEXT_LINES: u32 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// The branch or commit that this work started from, such as origin/main
    #[arg(long, value_name = "REF")]
    base: String,
    /// Also run the cases, and show which changed lines ran
    #[arg(long)]
    run: bool,
    /// A route, label or test id that the change affects, besides those found in it. May be repeated
    #[arg(long = "term", value_name = "TEXT")]
    terms: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    suite: super::Args,
}

#[derive(Serialize)]
struct Findings<'a> {
    project_id: ProjectId,
    merge_base: String,
    changed_files: usize,
    terms: Vec<String>,
    #[serde(flatten)]
    matches: Matches,
    runs: &'a [Run],
    watched: Option<WatchedView>,
    /// `None` if nothing was run.
    outcome: Option<Outcome>,
}

pub async fn run(args: Args) -> Result<Outcome> {
    let mut reports = Reports::begin(&args.suite.files)?;
    let outcome = find_and_run(args, &mut reports).await;
    reports.end(outcome)
}

async fn find_and_run(args: Args, reports: &mut Reports) -> Result<Outcome> {
    let tree = WorkingTree::since(&args.base)?;
    let diff = Diff::new(&tree.diff(CONTEXT_LINES)?, &tree.diff(0)?)?;
    let api = args.suite.api()?;
    let mut suite = Suite::open(args.suite, api, None).await?;
    let mut findings = find(&suite, &tree, &diff, args.terms).await?;
    let (watch_diff, unwatched) = diff.watchable();
    if args.run && unwatched > 0 {
        findings.matches.notes.push(format!("Too long to be watched: {}.", counted(unwatched, "file")));
    }
    if !args.json {
        print::matches(&findings, &args.base);
    }
    let case_ids: Vec<_> = findings.matches.cases.iter().map(|case| case.case_id.clone()).collect();
    if args.run && !case_ids.is_empty() {
        suite.options.watch_diff = Some(watch_diff);
        suite.run_cases(&case_ids, reports).await?;
        findings.add_runs(&reports.runs);
    }
    if args.json {
        println!("{}", serde_json::to_string_pretty(&findings)?);
    } else {
        print::results(&findings, args.run);
    }
    Ok(findings.outcome.unwrap_or(Outcome::Passed))
}

/// Words are weaker evidence than the code that ran, so they are taken only from files that no footprint knows.
async fn find(
    suite: &Suite,
    tree: &WorkingTree,
    diff: &Diff,
    mut terms: Vec<String>,
) -> Result<Findings<'static>> {
    let (route, text) = (format!("/projects/{}/match", suite.project.id), diff.text());
    let request =
        |terms: &[String]| MatchRequest { diff: Some(text.clone()), files: Vec::new(), terms: terms.into() };
    let mut matches: Matches = suite.api.post(&route, &request(&[])).await?;
    let unknown = matches.gaps.iter().filter(|gap| gap.kind == GapKind::NotObservable || gap.lines.is_none());
    let unknown: Vec<_> = unknown.filter_map(|gap| gap.path.as_deref()).collect();
    let (given, wide_diff) = (terms.len(), tree.diff(terms::CONTEXT_LINES)?);
    let mut derived = terms::of_files(&wide_diff, &unknown);
    derived.retain(|term| !terms.contains(term));
    let unused = derived.split_off(MAX_TERMS.saturating_sub(terms.len()).min(derived.len()));
    terms.extend(derived);
    if !terms.is_empty() {
        let mut narrowed: Matches = suite.api.post(&route, &request(&terms)).await?;
        // With no source maps the server lets terms rule cases out. Those that match nothing must not, and nor may
        // the words of one file speak for another.
        let is_matched = |term: &str| {
            terms.iter().any(|sent| sent == term)
                && narrowed.gaps.iter().all(|gap| gap.term.as_deref() != Some(term))
        };
        let may_narrow = terms[..given].iter().any(|term| is_matched(term))
            || terms.iter().any(|term| is_matched(term))
                && terms::each_file_has(&wide_diff, &unknown, is_matched);
        if !may_narrow {
            let chosen: HashSet<_> = narrowed.cases.iter().map(|case| case.case_id.clone()).collect();
            narrowed.cases.extend(matches.cases.into_iter().filter(|case| !chosen.contains(&case.case_id)));
            narrowed.selected = narrowed.cases.len();
        }
        matches = narrowed;
    }
    if !unused.is_empty() {
        matches.notes.push(format!(
            "Beyond the first {MAX_TERMS}, and not matched: {}.",
            counted(unused.len(), "term")
        ));
    }
    Ok(Findings {
        project_id: suite.project.id.clone(),
        merge_base: tree.merge_base.clone(),
        changed_files: diff.file_count(),
        terms,
        matches,
        runs: &[],
        watched: None,
        outcome: None,
    })
}

impl<'a> Findings<'a> {
    fn add_runs(&mut self, runs: &'a [Run]) {
        self.watched =
            runs.iter().filter_map(|run| run.report.complete()?.watched.clone()).reduce(watched::merged);
        // On another build, a failure says as little about the change as a pass.
        let is_stale = self.watched.as_ref().is_some_and(|watched| watched.stale);
        self.outcome = Some(if is_stale { Outcome::Error } else { worst(runs) });
        self.runs = runs;
    }
}
