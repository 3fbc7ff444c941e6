//! The findings, for a person.

use cuecast_server::wire::{Build, Gap, LineCounts, Served, WatchedView};

use super::Findings;
use crate::runs::{Outcome, Run};
use crate::terminal::{counted, outln};

pub fn matches(findings: &Findings, base: &str) {
    let Findings { matches, changed_files, merge_base, terms, .. } = findings;
    outln!("{} changed since {base} ({merge_base:.7}).", counted(*changed_files, "file"));
    if *changed_files == 0 && terms.is_empty() {
        return;
    }
    if !terms.is_empty() {
        outln!("Terms: {}", terms.join(", "));
    }
    println!("\nAffected: {} of {}", matches.cases.len(), counted(matches.total_cases, "case"));
    for case in &matches.cases {
        outln!("  {:<6}  {} ({})", case.confidence, case.name, case.case_id);
        outln!("          {}", case.reason);
    }
    gaps(&matches.gaps);
    for note in &matches.notes {
        println!();
        outln!("Note: {note}");
    }
}

fn gaps(gaps: &[Gap]) {
    if !gaps.is_empty() {
        println!("\nGaps");
    }
    for gap in gaps {
        let Some(path) = &gap.path else { continue };
        outln!("  {path}{}", gap.lines.as_ref().map(|lines| format!(":{lines}")).unwrap_or_default());
        outln!("          {}", gap.reason);
    }
    let terms: Vec<_> = gaps.iter().filter_map(|gap| gap.term.as_deref()).collect();
    if !terms.is_empty() {
        outln!("  No case matches: {}", terms.join(", "));
    }
}

pub fn results(findings: &Findings, was_asked_to_run: bool) {
    findings.runs.iter().for_each(Run::print);
    findings.watched.iter().for_each(lines);
    let is_stale = findings.watched.as_ref().is_some_and(|watched| watched.stale);
    let verdict = match findings.outcome {
        Some(Outcome::Passed) => "Passed.",
        Some(Outcome::Failed) => "Failed.",
        Some(Outcome::Error) if is_stale => {
            "Not proved: the build is stale. Rebuild the app, or check its URL."
        }
        Some(Outcome::Error) => "Not proved: a run did not finish.",
        None if was_asked_to_run => "No case was matched, so nothing was run.",
        None if findings.matches.cases.is_empty() => return,
        None => "Add --run to run these cases.",
    };
    println!("\n{verdict}");
}

fn lines(watched: &WatchedView) {
    let LineCounts { ran, threw, never_ran, not_observable } = watched.counts;
    let threw = if threw > 0 { format!("{threw} threw, ") } else { String::new() };
    println!("\nChanged lines: {threw}{ran} ran, {never_ran} never ran, {not_observable} not observable");
    for file in &watched.files {
        let remark = match file.source {
            Served::Stale => " (STALE)",
            Served::Unverified => " (not compared with the working tree)",
            Served::Current | Served::NotLoaded => "",
        };
        outln!("  {}{remark}", file.path);
        for (state, lines) in [
            ("threw", &file.threw),
            ("ran", &file.ran),
            ("never ran", &file.never_ran),
            ("not observable", &file.not_observable),
        ] {
            if let Some(lines) = lines {
                outln!("      {state:<15} {lines}");
            }
        }
        file.reason.iter().for_each(|reason| outln!("      {reason}"));
    }
    outln!("{}", watched.note);
    if watched.build == Build::Unverified && !watched.stale {
        println!("It could not be checked that the app was built from the working tree.");
    }
    watched.warning.iter().for_each(|warning| outln!("Warning: {warning}"));
}
