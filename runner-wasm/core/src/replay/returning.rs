//! Which page of this run a clean-up step belongs on, when the steps before it have not led there.
//!
//! Its recorded URL may name the record that the recording made, so it is never opened as it is unless it names none.

use cuecast_protocol::{
    CaseJob, Failure, FailureKind, PageUrl, RequestOutcome, RequestRole, ScopeKind, Step, Target, Text, text,
};

use super::history::{Arrival, History, is_navigation, is_page_step};
use crate::urls;

/// The URL to open before the clean-up step at `index`.
pub(super) fn page_for(case: &CaseJob, history: &History, index: usize) -> Result<String, Failure> {
    let steps = up_to_first_write(&case.steps[index..]);
    let is_named = steps.iter().any(|step| names_record(step));
    let is_harmless = steps.iter().all(|step| !step.action.sends_input());
    if let Some(url) = reached_page(case, history, index) {
        // A page that shows one record at a time under one URL may open on another.
        let is_in_doubt =
            !has_ids(&url) && !is_named && steps.iter().flat_map(|step| writes(step)).any(is_about_record);
        return if is_in_doubt { Err(refusal(text!("cleanup-unnamed-record"))) } else { Ok(url) };
    }
    let recorded = &case.steps[index].context.url;
    let url = match recorded.is_empty() {
        true => Some(urls::resolve(&case.base_url, &case.start_url)),
        false => under_this_base(case, history, recorded).filter(|url| !has_ids(url)),
    };
    let is_visited = |url: &String| match recorded.is_empty() {
        true => history.visited.len() <= 1 && !case.steps[..index].iter().any(leaves_page),
        false => history.visited.contains(url),
    };
    url.filter(|url| is_named || is_harmless || is_visited(url))
        .ok_or_else(|| refusal(text!("cleanup-page-not-reached")))
}

/// "The last row" is the case's own record only if the case got as far as making it.
pub(super) fn refuse_order(step: &Step) -> Result<(), Failure> {
    let goes_by_order = |target: &&Target| matches!(target, Target::Query(query) if query.goes_by_order());
    match step.action.sends_input() && step.action.targets().iter().any(goes_by_order) && !names_record(step)
    {
        true => Err(refusal(text!("cleanup-goes-by-order"))),
        false => Ok(()),
    }
}

fn refusal(message: Text) -> Failure {
    Failure::new(FailureKind::Navigation, message)
}

/// Where this run was for the last step that was recorded on the same page.
fn reached_page(case: &CaseJob, history: &History, index: usize) -> Option<String> {
    let recorded = &case.steps[index].context.url;
    let recorded_page = PageUrl::parse(recorded)?;
    let mut arrivals =
        history.arrivals.iter().rev().filter(|(at, _)| case.steps[**at].context.url == *recorded);
    let (_, arrival) = arrivals.find(|(at, Arrival { url, is_confirmed })| {
        let is_alike = PageUrl::parse(url).is_some_and(|page| page.is_same_page_in_any_run(&recorded_page));
        // A step that looked for one of the case's own values and failed may have been on another record.
        *is_confirmed || (is_alike && !(has_ids(url) && has_references(&case.steps[**at])))
    })?;
    Some(arrival.url.clone())
}

/// The recording may have had another base URL, which shows in the pages that both have been on.
fn under_this_base(case: &CaseJob, history: &History, recorded: &str) -> Option<String> {
    let recorded_bases = history.arrivals.iter().filter_map(|(at, arrival)| {
        case.steps[*at].context.url.strip_suffix(arrival.url.strip_prefix(case.base_url.as_str())?)
    });
    let mut paths = recorded_bases.chain([case.base_url.as_str()]).map(|base| urls::relative(base, recorded));
    paths.find(|path| *path != recorded).map(|path| urls::resolve(&case.base_url, path))
}

/// The page steps that depend on the page of the first.
fn up_to_first_write(steps: &[Step]) -> Vec<&Step> {
    let page_steps = steps.iter().filter(|step| !step.disabled && is_page_step(step));
    let mut found: Vec<_> = page_steps.take_while(|step| !is_navigation(step)).collect();
    if let Some(first) = found.iter().position(|step| writes(step).next().is_some()) {
        found.truncate(first + 1);
    }
    found
}

fn writes(step: &Step) -> impl Iterator<Item = &RequestOutcome> {
    let requests = step.effects.outcome.iter().flat_map(|outcome| &outcome.requests);
    requests.filter(|request| request.role == RequestRole::Write)
}

fn leaves_page(step: &Step) -> bool {
    !step.disabled && (is_navigation(step) || step.effects.moves())
}

fn is_about_record(write: &RequestOutcome) -> bool {
    write.path.split('/').any(|segment| segment == "*")
}

/// A query may hold an id too.
fn has_ids(url: &str) -> bool {
    PageUrl::parse(url)
        .is_none_or(|page| page.without_ids().contains(&"*") || page.parameters().next().is_some())
}

fn has_references(step: &Step) -> bool {
    step.templates().iter().any(|template| template.references().next().is_some())
}

/// It holds one of the case's values, or finds its element by the text of a row.
fn names_record(step: &Step) -> bool {
    let is_in_record = |target: &&Target| match target {
        Target::Locator(locator) => locator.element.scopes.iter().any(|scope| {
            matches!(scope.kind, ScopeKind::Row | ScopeKind::Item | ScopeKind::Card) && !scope.key.is_empty()
        }),
        Target::Query(query) => query.levels().iter().any(|level| level.has_text.is_some()),
        Target::Selectors(_) => false,
    };
    has_references(step) || step.action.targets().iter().any(is_in_record)
}
