//! `match_cases`, and what the run tools and their reports have to do with a change.

use serde_json::{Value, json};

use super::budget::{clip, fitting, size};
use super::tool::Effect::Reads;
use super::views::PAGE_CONTENT;
use super::{Call, InProject, Tool};
use crate::changes::WatchedView;
use crate::coverage::MatchRequest;
use crate::page::Paging;
use crate::{Error, Result};

/// For cases and gaps together. It leaves room for the rest of an 8 KB reply.
const PAGE_BYTES: usize = 5_200;
/// Gaps come first, but never crowd the cases out.
const GAP_BYTES: usize = 2_200;
/// Two findings, each with a long path or text in Chinese.
const REASON_BYTES: usize = 1_000;

pub(super) fn tools() -> Vec<Tool> {
    vec![Tool::new(
        match_cases,
        Reads,
        "Find the cases that a code change touches, from the functions, pages and API calls that each ran when it \
             last passed. Returns them best first with reasons, and the gaps that no case reaches. Run all of them, \
             with the same diff as watch_diff. Runs nothing.",
    )]
}

/// Keeps the files that fit.
pub(super) fn fit_watched(watched: &mut WatchedView, max_bytes: usize) {
    clip(&mut watched.warning, 400);
    for file in &mut watched.files {
        clip([&mut file.path], 250);
        clip(
            [&mut file.ran, &mut file.threw, &mut file.never_ran, &mut file.not_observable]
                .into_iter()
                .flatten(),
            max_bytes / 8,
        );
    }
    let shown = fitting(watched.files.iter(), max_bytes).len();
    watched.more_files = Some(watched.files.len() - shown).filter(|&more| more > 0);
    watched.files.truncate(shown);
}

/// How many cases, and how many gaps, have been given.
fn offsets_in(cursor: &str) -> Result<(usize, usize)> {
    let counts = cursor.split_once('-').and_then(|(cases, gaps)| cases.parse().ok().zip(gaps.parse().ok()));
    counts.ok_or_else(|| Error::invalid("cursor", "is not a next_cursor of match_cases"))
}

async fn match_cases(
    Call { services, caller, .. }: Call,
    (project, request, paging): (InProject, MatchRequest, Paging),
) -> Result<Value> {
    let (cases_given, gaps_given) = paging.cursor.as_deref().map_or(Ok((0, 0)), offsets_in)?;
    let mut found = services.coverage.match_cases(&caller, project.id(), request).await?;
    clip(&mut found.notes, 350);
    let gaps = found.gaps.drain(..).skip(gaps_given).map(|mut gap| {
        clip(gap.path.iter_mut().chain(&mut gap.lines).chain(&mut gap.term).chain([&mut gap.reason]), 400);
        gap
    });
    let gaps = fitting(gaps, if cases_given < found.selected { GAP_BYTES } else { PAGE_BYTES });
    let cases = found.cases.drain(..).skip(cases_given).map(|mut case| {
        clip([&mut case.name], 120);
        clip([&mut case.reason], REASON_BYTES);
        case
    });
    let cases = fitting(cases, PAGE_BYTES.saturating_sub(size(&gaps)));
    let given = (cases_given + cases.len(), gaps_given + gaps.len());
    let has_more = given.0 < found.selected || given.1 < found.total_gaps;
    (found.cases, found.gaps) = (cases, gaps);
    let mut reply = json!(found);
    reply["notice"] = PAGE_CONTENT.into();
    reply["next_cursor"] = has_more.then(|| format!("{}-{}", given.0, given.1)).into();
    Ok(reply)
}
